//! Holds a program against a problem's `[rules]`. It knows nothing of scores or of files on disk.

mod ban;
mod entry;
#[cfg(test)]
pub mod tests;
mod uses;
mod vocabulary;

use std::{cmp::Reverse, collections::BTreeMap};

use ban::{Ban, Hit};
use entry::Entry;
use uses::{File, Used};
pub use vocabulary::{Code, Table, Vocabulary};

use crate::{
    model::{Breach, Source},
    text::{shorten, visible_line},
};

pub const ALLOW_IMPORTS: &str = "allow_imports";
const MAX_LETTERS: usize = 80;

/// The lists of a problem's `[rules]`.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub ban: Vec<String>,
    /// An empty list allows none.
    pub allow_imports: Option<Vec<String>>,
}

/// The parts of a name that follow a module, if the name is in that module and not in one below it.
fn directly_in<'p, 't>(
    vocabulary: &Vocabulary,
    module: &str,
    parts: &'p [&'t str],
) -> Option<&'p [&'t str]> {
    let (start, rest) = parts.split_at_checked(module.split('.').count())?;
    let is_member = |name: &&str| vocabulary.is_type(name) || vocabulary.prelude.has(name);
    (start.join(".") == module && rest.first().is_none_or(is_member)).then_some(rest)
}

/// A name as the language writes it, fit for a message.
fn spelled(vocabulary: &Vocabulary, parts: &[&str]) -> String {
    let parts = match directly_in(vocabulary, vocabulary.module_omitted_in_messages, parts) {
        Some(rest @ [_, ..]) => rest,
        _ => parts,
    };
    let separator = vocabulary.separator;
    let letters = parts
        .iter()
        .flat_map(|part| separator.chars().chain(part.chars()));
    let start: String = letters
        .skip(separator.len())
        .take(MAX_LETTERS + 1)
        .collect();
    visible_line(shorten(&start, MAX_LETTERS))
}

fn ban_message(rule: &str, Hit { name, .. }: &Hit, used: &Used) -> String {
    let verb = if matches!(used, Used::Header { .. }) {
        "includes"
    } else {
        "uses"
    };
    let bare = |text: &str| {
        text.replace("::", ".")
            .trim_matches(['<', '>', '.', '!'])
            .to_owned()
    };
    if bare(name.strip_prefix("the method ").unwrap_or(name)) == bare(rule) {
        format!("{verb} {name}, which is banned")
    } else {
        format!("{verb} {name}, and {rule} is banned")
    }
}

fn allows(vocabulary: &Vocabulary, entry: &Entry, parts: &[&str]) -> bool {
    // A short form starts at a type, or after the standard library's root: `random` must not allow `numpy.random`.
    let may_start = |at: usize| {
        at == 0
            || at == 1 && parts[0] == vocabulary.implicit_module
            || parts[at].starts_with(char::is_uppercase)
    };
    let (bundle, classes) = &vocabulary.bundle;
    let package = parts
        .iter()
        .copied()
        .take_while(|part| part.starts_with(char::is_lowercase));
    entry.parts.join(".") == *bundle && classes.has_key(&Vec::from_iter(package).join("."))
        || !entry.parts.is_empty()
            && (0..parts.len()).any(|at| may_start(at) && parts[at..].starts_with(&entry.parts))
}

/// What to tell the student, if the use is an import that is not allowed.
fn import_message(vocabulary: &Vocabulary, allowed: &[Entry], used: &Used) -> Option<String> {
    let what = match used {
        Used::Import { parts, is_wildcard } => {
            let is_implicit = directly_in(vocabulary, vocabulary.allowed_module, parts).is_some();
            if is_implicit || allowed.iter().any(|entry| allows(vocabulary, entry, parts)) {
                return None;
            }
            let star = is_wildcard.then_some("*");
            let parts: Vec<_> = parts.iter().copied().chain(star).collect();
            format!("imports {}", spelled(vocabulary, &parts))
        }
        Used::Header {
            name,
            is_given: false,
        } => {
            let header = vocabulary.usual_header(name);
            // `math` allows `math.h`, unless the language has a header that is called just that.
            let stem = header
                .strip_suffix(".h")
                .filter(|stem| !vocabulary.headers.has_key(stem));
            let mut headers = allowed
                .iter()
                .filter_map(|entry| Some(vocabulary.usual_header(entry.header?)));
            if headers.any(|one| one == header || Some(one) == stem) {
                return None;
            }
            format!("includes <{}>", spelled(vocabulary, &[name]))
        }
        _ => return None,
    };
    Some(format!("{what}, which is not among the allowed imports"))
}

impl Rules {
    /// The breaches in `files`, ordered by file and line, one for each file, line and rule.
    ///
    /// `given` are the staff's own files. They are not checked, and may be used unless a ban names
    /// them. `is_called` says that the staff's code calls the student's, whose main block then may not run.
    /// The error is the name of a file that is too large to read.
    pub(crate) fn breaches(
        &self,
        vocabulary: &'static Vocabulary,
        files: &[Source],
        given: &[Source],
        is_called: bool,
    ) -> Result<Vec<Breach>, String> {
        if self.ban.is_empty() && self.allow_imports.is_none() {
            return Ok(Vec::new());
        }
        let sources = Vec::from_iter(given.iter().chain(files));
        let code =
            (vocabulary.prepare)(&Vec::from_iter(sources.iter().map(|source| &*source.text)));
        let files = Vec::from_iter(sources.iter().zip(&code).enumerate().map(
            |(index, (source, code))| File {
                name: &source.name,
                code,
                is_given: index < given.len(),
            },
        ));
        let uses = uses::find(vocabulary, &files).map_err(|file| files[file].name)?;
        let entries = self.ban.iter().filter_map(|written| Entry::parse(written));
        let bans: Vec<_> = entries
            .map(|entry| Ban::new(entry, vocabulary, &uses))
            .collect();
        let allowed: Option<Vec<_>> = self.allow_imports.as_ref().map(|all| {
            all.iter()
                .filter_map(|written| Entry::parse(written))
                .collect()
        });
        let mut found = BTreeMap::new();
        for one in &uses.all {
            let may_not_count = one.is_doubtful || is_called && one.place.is_in_main;
            // Of several on a line, a certain one speaks for them, and then the fullest name.
            let mut keep = |rule, message: String, length, is_doubtful: bool| {
                let next = (is_doubtful || may_not_count, Reverse(length), message);
                let kept = found
                    .entry((files[one.place.file].name, one.place.point.row + 1, rule))
                    .or_insert_with(|| next.clone());
                if next < *kept {
                    *kept = next;
                }
            };
            for ban in &bans {
                if let Some(hit) = ban.hit(&one.used) {
                    let rule = ban.entry.written;
                    keep(
                        rule,
                        ban_message(rule.trim(), &hit, &one.used),
                        hit.name.len(),
                        hit.is_doubtful,
                    );
                }
            }
            if let Some(message) = allowed
                .as_ref()
                .and_then(|allowed| import_message(vocabulary, allowed, &one.used))
            {
                keep(ALLOW_IMPORTS, message, 0, false);
            }
        }
        let breaches = found
            .into_iter()
            .map(|((file, line, rule), (is_doubtful, _, message))| Breach {
                file: file.into(),
                line,
                rule: rule.into(),
                message: if is_doubtful {
                    format!("perhaps {message}")
                } else {
                    message
                },
                is_doubtful,
                cell: None,
                is_in_starter: false,
            });
        Ok(breaches.collect())
    }

    /// Why an entry of either list can never match anything, and what to write instead.
    pub fn check_entry(entry: &str) -> Result<(), String> {
        entry::check(entry)
    }
}
