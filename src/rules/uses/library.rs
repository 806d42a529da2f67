//! Full names in a library, and which of them a name may be that the program does not define.

use super::program::{MACRO, Mention, TYPE};
use crate::rules::Vocabulary;

/// A longer path is a chain of values, and names nothing in a library.
pub const MAX_PARTS: usize = 16;

/// A full name that a word may stand for.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path<'t> {
    pub parts: Vec<&'t str>,
    /// How many of the parts come from a wildcard import, or from what the language imports unasked.
    pub implied: usize,
    /// The implied parts are one guess of several.
    pub is_guess: bool,
    /// The code spells it out from its root at this place, with no import.
    pub is_in_full: bool,
}

impl<'t> Path<'t> {
    pub fn new(parts: Vec<&'t str>) -> Self {
        Self {
            parts,
            ..Self::default()
        }
    }

    pub fn from_dotted(dotted: &'t str) -> Self {
        Self::new(dotted.split('.').collect())
    }

    pub fn last(&self) -> &'t str {
        self.parts.last().copied().unwrap_or_default()
    }

    pub fn with(&self, name: &'t str) -> Self {
        Self {
            parts: [&self.parts[..], &[name]].concat(),
            ..*self
        }
    }

    /// A member of this module that the code names without it.
    fn implying(&self, name: &'t str, is_guess: bool) -> Self {
        Self {
            implied: self.parts.len(),
            is_guess,
            is_in_full: false,
            ..self.with(name)
        }
    }

    /// Its usual name, if the library has it under two.
    pub fn usual(&self, vocabulary: &Vocabulary) -> Option<Self> {
        (1..=self.parts.len().min(3)).rev().find_map(|length| {
            let usual = vocabulary
                .synonyms
                .keys(&self.parts[..length].join("."))
                .first()?;
            let mut parts = Vec::from_iter(usual.split('.'));
            let implied = if self.implied < length {
                self.implied
            } else {
                self.implied + parts.len() - length
            };
            parts.extend(&self.parts[length..]);
            // A module of its own is not the one that its members have synonyms in.
            (length == 1 || length < self.parts.len()).then_some(Self {
                parts,
                implied,
                ..*self
            })
        })
    }
}

/// What a name is if it comes through one of the wildcard imports.
pub fn through<'t>(mut wildcards: Vec<Path<'t>>, name: &'t str, is_guess: bool) -> Vec<Path<'t>> {
    wildcards.sort();
    wildcards.dedup();
    let is_guess = is_guess || wildcards.len() > 1;
    wildcards
        .iter()
        .map(|module| module.implying(name, is_guess))
        .collect()
}

/// What a name may be that the program does not define. `has_bundle` says that its file imports the bundle unasked.
pub fn candidates<'t>(
    vocabulary: &Vocabulary,
    mention: Mention<'t>,
    mut wildcards: Vec<Path<'t>>,
    has_bundle: bool,
) -> Vec<Path<'t>> {
    let name = mention.name;
    let bare = Path::new(vec![name]);
    if vocabulary.roots.has(name) && (mention.is_owner || vocabulary.has_headers) {
        return vec![Path {
            is_in_full: true,
            ..bare
        }];
    }
    let implicit = Path::from_dotted(vocabulary.implicit_module);
    let (bundle, classes) = &vocabulary.bundle;
    let has_bundle = has_bundle || wildcards.contains(&Path::from_dotted(bundle));
    let is_type = mention.namespaces & TYPE != 0;
    let bundled = if has_bundle && is_type {
        classes.keys(name).last()
    } else {
        None
    };
    let mut paths = Vec::new();
    if mention.namespaces == MACRO {
        paths.push(implicit.implying(name, false));
    } else if let Some(module) = vocabulary.prelude.keys(name).first() {
        paths.push(Path::from_dotted(module).implying(name, false));
    } else if vocabulary.has_headers {
        wildcards.retain(|module| module.parts != implicit.parts);
        let plain = name
            .strip_prefix(vocabulary.intrinsic_prefix)
            .unwrap_or(name);
        paths.extend([bare, Path::new(vec![plain]), implicit.implying(plain, true)]);
    } else if let Some(package) = bundled {
        paths.push(Path::from_dotted(package).implying(name, !wildcards.is_empty()));
    } else if is_type && !name.starts_with(char::is_uppercase) {
        // It is a primitive type, or a top-level module unless a wildcard brings one in.
        let is_in_full = wildcards.is_empty() && !vocabulary.is_type(name);
        paths.push(Path { is_in_full, ..bare });
    } else if is_type {
        let mut paths = if wildcards.is_empty() {
            vec![bare]
        } else {
            through(wildcards, name, false)
        };
        paths.push(implicit.implying(name, true));
        return paths;
    }
    let is_guess = !paths.is_empty();
    paths.extend(through(wildcards, name, is_guess));
    paths
}
