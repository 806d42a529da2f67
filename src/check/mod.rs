//! The built-in checkers, which decide whether an output matches the expected one.
//!
//! A checker alone decides, and the diff only explains its decision. These are pure functions of two texts, and know
//! nothing of processes.

pub mod diff;
pub mod loose;
mod tokens;
pub mod values;

use serde_json::Value;

pub use loose::Loose;
pub use tokens::{Tokens, Tolerance};

/// A built-in checker: the way in which an output is compared with the expected one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rule {
    /// Compares line by line, and ignores CR, blanks at a line's end, and empty lines at the end.
    Lines,
    /// Compares byte by byte.
    Exact,
    Tokens(Tokens),
    Loose(Loose),
}

/// The kind of value that a call gave as its answer, which decides how a [`Rule`] applies to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    /// The text that the call printed.
    Printed,
    /// An array or a list, whose order a checker may ignore.
    Sequence,
    /// Any other value. A record is a JSON array too, but its fields always keep their order.
    Other,
}

/// The first place where two texts differ, as a byte offset into each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mismatch {
    pub expected: usize,
    pub actual: usize,
}

pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

/// Removes blanks and line breaks from the end of a text.
pub fn trim_line(line: &[u8]) -> &[u8] {
    &line[..line
        .iter()
        .rposition(|byte| !b" \t\r\n".contains(byte))
        .map_or(0, |last| last + 1)]
}

fn compare_lines(expected: &[u8], actual: &[u8]) -> Option<Mismatch> {
    let mut lines = [expected, actual].map(|text| text.split_inclusive(|&byte| byte == b'\n'));
    let mut at = Mismatch {
        expected: 0,
        actual: 0,
    };
    loop {
        let [wanted, given] = match lines.each_mut().map(Iterator::next) {
            [None, None] => return None,
            pair => pair.map(Option::unwrap_or_default),
        };
        let content = |line| trim_line(line).iter().filter(|&&byte| byte != b'\r');
        if wanted != given && !content(wanted).eq(content(given)) {
            let column = common_prefix(trim_line(wanted), trim_line(given));
            return Some(Mismatch {
                expected: at.expected + column,
                actual: at.actual + column,
            });
        }
        at.expected += wanted.len();
        at.actual += given.len();
    }
}

impl Rule {
    /// Finds the first difference that counts under this rule, in a single scan.
    fn mismatch(&self, expected: &[u8], actual: &[u8]) -> Option<Mismatch> {
        match self {
            _ if expected == actual => None,
            Self::Lines | Self::Loose(_) => compare_lines(expected, actual),
            Self::Exact => Some(common_prefix(expected, actual)).map(|at| Mismatch {
                expected: at,
                actual: at,
            }),
            Self::Tokens(tokens) => tokens.compare(expected, actual),
        }
    }

    /// Checks an output. Returns `None` if it is right, and otherwise a one-sentence message and a diff.
    pub fn rejection(&self, expected: &[u8], actual: &[u8]) -> Option<(String, String)> {
        if let Self::Loose(loose) = self {
            return loose.rejection(expected, actual);
        }
        let counts_spaces = matches!(
            self,
            Self::Exact
                | Self::Tokens(Tokens {
                    exact_spaces: true,
                    ..
                })
        );
        Some(diff::explain_mismatch(
            expected,
            actual,
            self.mismatch(expected, actual)?,
            counts_spaces,
        ))
    }

    /// Checks one call's answer, with both sides given as JSON. Printed text is judged as a program's output is.
    pub fn accepts_answer(&self, wanted: &[u8], given: &[u8], form: Form) -> bool {
        if wanted == given && *self != Self::Loose(Loose::Regex) {
            return true;
        }
        let tolerance = match self {
            Self::Tokens(tokens) => tokens.tolerance,
            _ => Tolerance::default(),
        };
        let is_unordered = *self == Self::Loose(Loose::Unordered) && form == Form::Sequence;
        if form != Form::Printed && !is_unordered {
            return values::texts_are_same(wanted, given, tolerance);
        }
        let Some((mut wanted, mut given)) = values::parse(wanted).zip(values::parse(given)) else {
            return false;
        };
        match (&mut wanted, &mut given) {
            (Value::String(wanted), Value::String(given)) if form == Form::Printed => {
                return self
                    .rejection(wanted.as_bytes(), given.as_bytes())
                    .is_none();
            }
            (Value::Array(wanted), Value::Array(given)) if is_unordered => {
                wanted.sort_by(values::order);
                given.sort_by(values::order);
            }
            _ => {}
        }
        values::are_same(&wanted, &given, tolerance)
    }
}

/// Splits the output of a case of calls into its answers, one on each line that is not empty.
pub fn answer_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests;
