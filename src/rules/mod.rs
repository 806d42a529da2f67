//! Holds a program against a problem's `[rules]`. It knows nothing of scores or of files on disk.

mod ban;
mod entry;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, collections::BTreeMap};

use crate::{
    model::{Breach, Source},
    syntax::{
        legacy::Grammar,
        uses::{self, Used, Uses},
    },
    text::{shorten, visible_line},
};
use ban::{Ban, Hit};
use entry::Entry;

pub const ALLOW_IMPORTS: &str = "allow_imports";
const MOST_LETTERS: usize = 80;

/// What the rules need to know of one language.
pub struct Vocabulary {
    pub grammar: Grammar,
}

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub ban: Vec<String>,
    /// An empty list allows none.
    pub allow_imports: Option<Vec<String>>,
}

/// A name as the language writes it, fit for a message.
fn spelled(grammar: Grammar, parts: &[&str]) -> String {
    let (parts, separator) = match (grammar, parts) {
        (Grammar::Python, ["builtins", rest @ ..])
        | (Grammar::Java, ["java", "lang", rest @ ..])
            if rest
                .first()
                .is_some_and(|name| grammar == Grammar::Python || uses::is_type(grammar, name)) =>
        {
            (rest, ".")
        }
        (Grammar::Python | Grammar::Java, _) => (parts, "."),
        _ => (parts, "::"),
    };
    let letters = parts
        .iter()
        .flat_map(|part| separator.chars().chain(part.chars()));
    let start: String = letters
        .skip(separator.len())
        .take(MOST_LETTERS + 1)
        .collect();
    visible_line(shorten(&start, MOST_LETTERS))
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

fn allows(grammar: Grammar, entry: &Entry, parts: &[&str]) -> bool {
    // A short form starts at a type, or after Rust's `std`: `random` must not allow `numpy.random`.
    let may_start = |at: usize| match grammar {
        Grammar::Rust if at == 1 && parts[0] == "std" => true,
        _ => at == 0 || parts[at].starts_with(char::is_uppercase),
    };
    let is_its_module = grammar == Grammar::Java && entry.parts == ["java", "base"];
    is_its_module && uses::is_in_java_base(parts)
        || !entry.parts.is_empty()
            && (0..parts.len()).any(|at| may_start(at) && parts[at..].starts_with(&entry.parts))
}

/// What to tell the student, if the use is an import that is not allowed.
fn import_message(grammar: Grammar, allowed: &[Entry], used: &Used) -> Option<String> {
    let what = match used {
        Used::Import { parts, is_wildcard } => {
            let is_implicit = match (grammar, &parts[..]) {
                (Grammar::Java, ["java", "lang", rest @ ..]) => {
                    rest.first().is_none_or(|name| uses::is_type(grammar, name))
                }
                (Grammar::Python, ["__future__", ..]) => true,
                _ => false,
            };
            if is_implicit || allowed.iter().any(|entry| allows(grammar, entry, parts)) {
                return None;
            }
            let star = is_wildcard.then_some("*");
            let parts: Vec<_> = parts.iter().copied().chain(star).collect();
            format!("imports {}", spelled(grammar, &parts))
        }
        Used::Header {
            name,
            is_given: false,
        } => {
            let header = uses::header_name(name);
            // `math` allows `math.h`, but C++ has a `<string>` of its own.
            let stem = header
                .strip_suffix(".h")
                .filter(|stem| grammar == Grammar::C || *stem != "string");
            let mut headers = allowed.iter().filter_map(|entry| entry.header.as_deref());
            if headers.any(|one| one == header || Some(one) == stem) {
                return None;
            }
            format!("includes <{}>", spelled(grammar, &[name]))
        }
        _ => return None,
    };
    Some(format!("{what}, which is not among the allowed imports"))
}

impl Rules {
    /// The breaches in `files`, ordered by file and line, one for each file, line and rule.
    ///
    /// `given` are the staff's own files. They are not checked, and may be used unless a ban names
    /// them. The error is the name of a file that is too large to read.
    pub(crate) fn breaches(
        &self,
        grammar: Grammar,
        files: &[Source],
        given: &[Source],
    ) -> Result<Vec<Breach>, String> {
        if self.ban.is_empty() && self.allow_imports.is_none() {
            return Ok(Vec::new());
        }
        let uses = Uses::of(grammar, files, given)?;
        let entries = self.ban.iter().filter_map(|written| Entry::parse(written));
        let bans: Vec<_> = entries
            .map(|entry| Ban::new(entry, grammar, &uses))
            .collect();
        let allowed: Option<Vec<_>> = self.allow_imports.as_ref().map(|all| {
            all.iter()
                .filter_map(|written| Entry::parse(written))
                .collect()
        });
        let mut found = BTreeMap::new();
        for one in &uses.all {
            // Of several on a line, a certain one speaks for them, and then the fullest name.
            let mut keep = |rule, message: String, length, is_doubtful: bool| {
                let next = (is_doubtful || one.is_doubtful, Reverse(length), message);
                let kept = found
                    .entry((&files[one.file].name, one.line, rule))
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
                .and_then(|allowed| import_message(grammar, allowed, &one.used))
            {
                keep(ALLOW_IMPORTS, message, 0, false);
            }
        }
        let breaches = found
            .into_iter()
            .map(|((file, line, rule), (is_doubtful, _, message))| Breach {
                file: file.clone(),
                line,
                rule: rule.into(),
                message: if is_doubtful {
                    format!("perhaps {message}")
                } else {
                    message
                },
                is_doubtful,
                is_in_starter: false,
            });
        Ok(breaches.collect())
    }

    /// Why an entry of either list can never match anything, and what to write instead.
    pub fn check_entry(entry: &str) -> Result<(), String> {
        entry::check(entry)
    }
}
