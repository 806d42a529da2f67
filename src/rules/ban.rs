//! Whether one entry of `ban` forbids a use.

use std::collections::HashSet;

use super::{
    entry::{Entry, Form},
    spelled,
};
use crate::syntax::{
    legacy::Grammar,
    uses::{self, Path, Receiver, Used, Uses},
};

pub struct Ban<'b> {
    pub entry: Entry<'b>,
    grammar: Grammar,
    /// It is one word for a Python builtin or a C++ container, and so means no method.
    is_builtin: bool,
    /// It is one word that a library or the student has too, and so means nothing of the given files'.
    is_common: bool,
    /// For `Type.method`, where the program has values of that type: what else they may be declared as.
    held_as: Option<HashSet<&'static str>>,
}

pub struct Hit {
    /// What is used, as the student would write it.
    pub name: String,
    pub is_doubtful: bool,
}

impl<'b> Ban<'b> {
    pub fn new(entry: Entry<'b>, grammar: Grammar, uses: &Uses) -> Self {
        let word = entry.word();
        let owner = entry.parts.split_last().map_or(&[][..], |(_, owner)| owner);
        let held = uses
            .held_types
            .iter()
            .find(|held| !owner.is_empty() && held.parts.ends_with(owner));
        Self {
            grammar,
            is_builtin: word.is_some_and(|word| match grammar {
                Grammar::Python => uses::is_python_builtin(word),
                Grammar::Cpp => uses::is_type(grammar, word),
                _ => false,
            }),
            is_common: word.is_some_and(|word| {
                uses::is_standard(grammar, word) || uses.own_functions.contains(word)
            }),
            held_as: held.map(|held| {
                uses::supertypes(grammar, held.last())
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
        let is_c = matches!(self.grammar, Grammar::C | Grammar::Cpp);
        // One header may include another, so what a header declares is banned with it. But a bare
        // `queue` means the type, not `priority_queue` too.
        if let (Some(header), ["std", name, ..]) = (header, &path.parts[..])
            && is_c
            && !self.is_builtin
            && uses::is_in_header(header, name)
        {
            return true;
        }
        match form {
            Form::Header => false,
            Form::Macro => is_macro && path.parts.ends_with(parts),
            Form::Method => {
                matches!(path.parts[..], [.., owner, name] if name == parts[0] && uses::is_type(self.grammar, owner))
            }
            Form::Name if parts[..] == [path.last()] && uses::is_limit(self.grammar, path) => false,
            // Parts that nobody wrote count only from the start, and only where they are certain.
            Form::Name => {
                self.places(&path.parts)
                    .any(|at| at + parts.len() > path.implied || at == 0 && !path.is_guess)
                    || self.is_inherited(path)
            }
        }
    }

    /// `ArrayList::sort` is `List.sort`.
    fn is_inherited(&self, path: &Path) -> bool {
        match (&path.parts[..], self.entry.parts.split_last()) {
            ([.., named, method], Some((last, owner))) if method == last && !owner.is_empty() => {
                uses::supertypes(self.grammar, named)
                    .iter()
                    .any(|above| above.parts.ends_with(owner))
            }
            _ => false,
        }
    }

    /// Whether a library's method of that name makes a stream that it forbids.
    fn covers_stream_from(&self, method: &str) -> bool {
        uses::streams_from(self.grammar, method).any(|stream| self.covers(&stream, false))
    }

    /// For a method that it forbids, whether that is in doubt.
    fn forbids_method(&self, name: &str, receiver: &Receiver) -> Option<bool> {
        if self.covers_stream_from(name) {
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
            let above = uses::supertypes(self.grammar, path.last());
            above
                .iter()
                .chain([path])
                .any(|one| one.parts.ends_with(owner))
        };
        match receiver {
            Receiver::Known(types) if types.iter().any(is_owner) => Some(false),
            Receiver::Known(types) => {
                let held_as = self.held_as.as_ref()?;
                types
                    .iter()
                    .any(|one| held_as.contains(one.last()))
                    .then_some(true)
            }
            Receiver::Unknown(types) if types.iter().any(is_owner) => Some(types.len() > 1),
            Receiver::Unknown(_) => self.held_as.as_ref().map(|_| true),
        }
    }

    pub fn hit(&self, used: &Used) -> Option<Hit> {
        let mut is_doubtful = false;
        let name = match used {
            Used::Keyword(word) => self.entry.word().filter(|own| own == word)?.into(),
            Used::Name { paths, is_macro } => {
                let makes_stream = |path: &Path| matches!(path.parts[..], [.., owner, name] if uses::is_type(self.grammar, owner) && self.covers_stream_from(name));
                let path = paths
                    .iter()
                    .find(|path| self.covers(path, *is_macro) || makes_stream(path))?;
                // A guess is shown only as far as the entry confirms it.
                let confirmed = self.places(&path.parts).next().unwrap_or(path.implied);
                let hidden = if path.is_guess || *is_macro {
                    confirmed.min(path.implied)
                } else {
                    0
                };
                spelled(self.grammar, &path.parts[hidden..]) + if *is_macro { "!" } else { "" }
            }
            Used::Method { name, receiver } => {
                is_doubtful = self.forbids_method(name, receiver)?;
                format!("the method {name}")
            }
            Used::Given(parts) if self.entry.form == Form::Name && !self.is_common => {
                self.places(parts).next()?;
                spelled(self.grammar, parts)
            }
            Used::Header { name, is_given } => {
                let header = self.entry.header.as_deref()?;
                let is_named = header == uses::header_name(name)
                    || *is_given && name.rsplit('/').next() == Some(header);
                is_named.then(|| format!("<{}>", spelled(self.grammar, &[name])))?
            }
            Used::Given(_) | Used::Import { .. } => return None,
        };
        Some(Hit { name, is_doubtful })
    }
}
