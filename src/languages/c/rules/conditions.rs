//! Follows `#if` and its relatives through a file, to tell which lines are compiled. It knows only conditions on a
//! constant or on one macro. Under any other, both branches count.

use std::collections::HashMap;

/// The languages' definitions pass this macro to the compiler.
pub const JUDGE: &str = "ONLINE_JUDGE";

/// Whether code is compiled. The lesser of two holds for what lies in both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Built {
    No,
    /// It depends on a flag of the compiler.
    Doubtful,
    Yes,
}

/// An open `#if`.
struct Branches {
    current: Built,
    /// The most that a later branch can be.
    later: Built,
    /// It, or one around it, may go either way.
    is_undecided: bool,
}

/// The state of the conditions at one line of a file.
pub struct Conditions<'m> {
    /// For each macro of the program, whether it is only ever defined as 0.
    is_zero: &'m HashMap<&'m str, bool>,
    /// Whether [`JUDGE`] is defined, if that is known.
    has_judge: Option<bool>,
    open: Vec<Branches>,
}

impl<'m> Conditions<'m> {
    pub fn new(is_zero: &'m HashMap<&'m str, bool>, may_lack_judge: bool) -> Self {
        Self {
            is_zero,
            has_judge: (!may_lack_judge).then_some(true),
            open: Vec::new(),
        }
    }

    pub fn built(&self) -> Built {
        self.open.last().map_or(Built::Yes, |open| open.current)
    }

    fn is_undecided(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_undecided)
    }

    /// What a condition means for its own branch, and for those after it.
    fn test(&self, directive: &str, condition: &[&str]) -> (Built, Built) {
        let words = Vec::from_iter(
            condition
                .iter()
                .copied()
                .filter(|word| !matches!(*word, "(" | ")" | "defined")),
        );
        let (name, is_negated) = match words[..] {
            [] => return (Built::Yes, Built::No),
            [name] => (name, directive.ends_with("ndef")),
            ["!", name] => (name, true),
            _ => return (Built::Yes, Built::Yes),
        };
        let is_compilers =
            name.starts_with("__") || name.starts_with(|first: char| first.is_ascii_digit());
        let tests_value = directive.ends_with("if") && !condition.contains(&"defined");
        let (if_set, if_unset) = match (name, self.has_judge, self.is_zero.get(name)) {
            ("0" | "false", ..) | (JUDGE, Some(false), _) => (Built::No, Built::Yes),
            ("1" | "true", ..) | (JUDGE, Some(true), _) => (Built::Yes, Built::No),
            (JUDGE, None, _) => (Built::Doubtful, Built::Doubtful),
            (.., None) if !is_compilers => (Built::Doubtful, Built::Yes),
            (.., Some(true)) if tests_value => (Built::Doubtful, Built::Yes),
            _ => (Built::Yes, Built::Yes),
        };
        if is_negated {
            (if_unset, if_set)
        } else {
            (if_set, if_unset)
        }
    }

    /// Takes in a directive, given as its words after the `#`.
    pub fn follow(&mut self, words: &[&str]) {
        match *words {
            [directive @ ("if" | "ifdef" | "ifndef"), ref condition @ ..] => {
                self.enter(self.built(), self.is_undecided(), directive, condition);
            }
            [
                directive @ ("elif" | "elifdef" | "elifndef" | "else"),
                ref condition @ ..,
            ] => {
                if let Some(Branches {
                    later,
                    is_undecided,
                    ..
                }) = self.open.pop()
                {
                    self.enter(later, is_undecided, directive, condition);
                }
            }
            ["endif", ..] => drop(self.open.pop()),
            [directive @ ("define" | "undef"), JUDGE, ref body @ ..]
                if self.built() != Built::No =>
            {
                // As 0 it holds for `#ifdef`, but not for `#if`.
                let after = (body != ["0"]).then_some(directive == "define");
                self.has_judge = if self.is_undecided() && after != self.has_judge {
                    None
                } else {
                    after
                };
            }
            _ => {}
        }
    }

    fn enter(&mut self, most: Built, is_undecided: bool, directive: &str, condition: &[&str]) {
        let (own, later) = self.test(directive, condition);
        self.open.push(Branches {
            current: own.min(most),
            later: later.min(most),
            is_undecided: is_undecided || own.min(later) != Built::No,
        });
    }
}
