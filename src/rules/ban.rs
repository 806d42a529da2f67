//! Whether one entry of `ban` forbids a use.

use std::collections::HashSet;

use super::{
    Vocabulary,
    entry::{Entry, Form},
    spelled,
    uses::{Path, Used, Uses},
};

/// An entry of `ban`, as it applies to one program.
pub struct Ban<'b> {
    pub entry: Entry<'b>,
    vocabulary: &'b Vocabulary,
    /// It is one word for a builtin or a container, and so means no method.
    is_builtin: bool,
    /// It is one word that a library or the student has too, and so means nothing of the given files'.
    is_common: bool,
    /// For `Type.method`, where the program has values of that type: what else they may be declared as.
    held_as: Option<HashSet<&'static str>>,
    /// The program may have values of a rarer type with a method of that name.
    has_rare_owner: bool,
}

/// A use that a ban forbids.
pub struct Hit {
    /// What is used, as the student would write it.
    pub name: String,
    pub is_doubtful: bool,
}

fn paths(dotted: &[&'static str]) -> Vec<Path<'static>> {
    dotted.iter().map(|name| Path::from_dotted(name)).collect()
}

impl<'b> Ban<'b> {
    pub fn new(entry: Entry<'b>, vocabulary: &'b Vocabulary, uses: &Uses) -> Self {
        let word = entry.word();
        let owner = entry.parts.split_last().map_or(&[][..], |(_, owner)| owner);
        let held = uses
            .held_types
            .iter()
            .find(|held| !owner.is_empty() && held.parts.ends_with(owner));
        let rare = vocabulary
            .rare_methods
            .keys(entry.parts.last().unwrap_or(&""));
        Self {
            vocabulary,
            has_rare_owner: uses
                .held_types
                .iter()
                .any(|held| rare.contains(&held.last())),
            is_builtin: word.is_some_and(|word| vocabulary.never_methods.has(word)),
            is_common: word.is_some_and(|word| {
                vocabulary.is_well_known(word) || uses.own_functions.contains(word)
            }),
            held_as: held.map(|held| {
                paths(vocabulary.subtypes.keys(held.last()))
                    .iter()
                    .map(Path::last)
                    .collect()
            }),
            entry,
        }
    }

    /// Where in the name the entry's parts stand.
    fn places(&self, name: &[&str]) -> impl Iterator<Item = usize> {
        let parts = &self.entry.parts;
        let windows = name.windows(parts.len().max(1)).enumerate();
        windows
            .filter(move |(_, window)| window == parts)
            .map(|(at, _)| at)
    }

    fn covers(&self, path: &Path, is_macro: bool) -> bool {
        let Entry {
            form,
            parts,
            header,
            ..
        } = &self.entry;
        let vocabulary = self.vocabulary;
        // One header may include another, so what a header declares is banned with it. But a bare
        // `queue` means the type, not `priority_queue` too.
        if let (Some(header), [root, name, ..]) = (header, &path.parts[..])
            && *root == vocabulary.implicit_module
            && !self.is_builtin
            && vocabulary
                .headers
                .keys(name)
                .contains(&vocabulary.usual_header(header))
        {
            return true;
        }
        match form {
            Form::Header => !parts.is_empty() && path.parts.starts_with(parts),
            Form::Macro => is_macro && path.parts.ends_with(parts),
            Form::Method => {
                matches!(path.parts[..], [.., owner, name] if name == parts[0] && self.vocabulary.is_type(owner))
            }
            Form::Name if parts[..] == [path.last()] && self.is_limit(path) => false,
            // Parts that nobody wrote count only from the start, and only where they are certain.
            Form::Name => {
                self.places(&path.parts)
                    .any(|at| at + parts.len() > path.implied || at == 0 && !path.is_guess)
                    || self.is_inherited(path)
            }
        }
    }

    /// Whether it is a type's greatest or least value, which only shares its name with a function.
    fn is_limit(&self, path: &Path) -> bool {
        let mut parts = path.parts.iter();
        parts.any(|owner| self.vocabulary.limits.keys(owner).contains(&path.last()))
    }

    /// `ArrayList::sort` is `List.sort`.
    fn is_inherited(&self, path: &Path) -> bool {
        match (&path.parts[..], self.entry.parts.split_last()) {
            ([.., named, method], Some((last, owner))) if method == last && !owner.is_empty() => {
                paths(self.vocabulary.subtypes.keys(named))
                    .iter()
                    .any(|above| above.parts.ends_with(owner))
            }
            _ => false,
        }
    }

    /// Whether a library's method of that name makes a value of a type that it forbids.
    fn covers_result(&self, method: &str) -> bool {
        paths(self.vocabulary.factories.keys(method))
            .iter()
            .any(|made| self.covers(made, false))
    }

    /// For a method that it forbids, whether that is in doubt.
    fn forbids_method(&self, name: &str, receiver: Option<&[Path]>) -> Option<bool> {
        if self.covers_result(name) {
            return Some(false);
        }
        let (&last, owner) = self.entry.parts.split_last()?;
        if last != name || self.entry.form == Form::Macro {
            return None;
        }
        if owner.is_empty() {
            return (!self.is_builtin).then_some(false);
        }
        let is_owner = |path: &Path| {
            let above = paths(self.vocabulary.subtypes.keys(path.last()));
            above
                .iter()
                .chain([path])
                .any(|one| one.parts.ends_with(owner))
        };
        match receiver {
            Some(types) if types.iter().any(is_owner) => Some(false),
            Some(types) => {
                let held_as = self.held_as.as_ref()?;
                types
                    .iter()
                    .any(|one| held_as.contains(one.last()))
                    .then_some(true)
            }
            None => {
                let types = paths(self.vocabulary.methods.keys(name));
                if types.iter().any(is_owner) {
                    Some(types.len() > 1 || self.has_rare_owner)
                } else {
                    self.held_as.as_ref().map(|_| true)
                }
            }
        }
    }

    pub fn hit(&self, used: &Used) -> Option<Hit> {
        let mut is_doubtful = false;
        let name = match used {
            Used::Keyword(word) => self.entry.word().filter(|own| own == word)?.into(),
            Used::Name { paths, is_macro } => {
                let is_factory = |path: &Path| matches!(path.parts[..], [.., owner, name] if self.vocabulary.is_type(owner) && self.covers_result(name));
                let path = paths
                    .iter()
                    .find(|path| self.covers(path, *is_macro) || is_factory(path))?;
                // A guess is shown only as far as the entry confirms it.
                let confirmed = self.places(&path.parts).next().unwrap_or(path.implied);
                let hidden = if path.is_guess || *is_macro {
                    confirmed.min(path.implied)
                } else {
                    0
                };
                spelled(self.vocabulary, &path.parts[hidden..]) + if *is_macro { "!" } else { "" }
            }
            Used::Method { name, receiver } => {
                is_doubtful = self.forbids_method(name, receiver.as_deref())?;
                format!("the method {name}")
            }
            Used::Given(parts) if self.entry.form == Form::Name && !self.is_common => {
                self.places(parts).next()?;
                spelled(self.vocabulary, parts)
            }
            Used::Header { name, is_given } => {
                let header = self.vocabulary.usual_header(self.entry.header?);
                let is_named = header == self.vocabulary.usual_header(name)
                    || *is_given && name.rsplit('/').next() == Some(header);
                is_named.then(|| format!("<{}>", spelled(self.vocabulary, &[name])))?
            }
            Used::Given(_) | Used::Import { .. } => return None,
        };
        Some(Hit { name, is_doubtful })
    }
}
