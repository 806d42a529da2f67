//! Decides whether an output is right. The diff only explains. Nothing here knows of processes.

pub mod diff;
mod tokens;

use serde_json::Value;

pub use tokens::{Tokens, Tolerance};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rule {
    /// Ignores CR, blanks at a line's end, and empty lines at the end.
    Lines,
    Exact,
    Tokens(Tokens),
}

/// Where two texts first part, as a byte offset into each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mismatch {
    pub expected: usize,
    pub actual: usize,
}

pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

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
    pub fn counts_spaces(&self) -> bool {
        matches!(
            self,
            Self::Exact
                | Self::Tokens(Tokens {
                    exact_spaces: true,
                    ..
                })
        )
    }
    /// One scan, however much differs.
    pub fn compare(&self, expected: &[u8], actual: &[u8]) -> Option<Mismatch> {
        match self {
            _ if expected == actual => None,
            Self::Lines => compare_lines(expected, actual),
            Self::Exact => Some(common_prefix(expected, actual)).map(|at| Mismatch {
                expected: at,
                actual: at,
            }),
            Self::Tokens(tokens) => tokens.compare(expected, actual),
        }
    }

    /// The index of the first answer of a class problem that is wrong, lacking or one too many.
    pub fn compare_answers(&self, expected: &[u8], actual: &[u8]) -> Option<usize> {
        if expected == actual {
            return None;
        }
        let tolerance = match self {
            Self::Tokens(tokens) => tokens.tolerance,
            _ => Tolerance::default(),
        };
        let (expected, actual) = (answer_lines(expected), answer_lines(actual));
        let is_right = |wanted: &[u8], given: &[u8]| match (
            serde_json::from_slice(wanted),
            serde_json::from_slice(given),
        ) {
            (Ok(wanted), Ok(given)) => same_value(&wanted, &given, tolerance),
            _ => false,
        };
        let wrong = expected
            .iter()
            .zip(&actual)
            .position(|(wanted, given)| wanted != given && !is_right(wanted, given));
        wrong.or((expected.len() != actual.len()).then(|| expected.len().min(actual.len())))
    }
}

pub fn answer_lines(text: &[u8]) -> Vec<&[u8]> {
    text.split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
        .collect()
}

/// The tolerance applies to doubles alone: whole numbers and text are exact.
fn same_value(wanted: &Value, given: &Value, tolerance: Tolerance) -> bool {
    match (wanted, given) {
        (Value::Array(wanted), Value::Array(given)) => {
            wanted.len() == given.len()
                && wanted
                    .iter()
                    .zip(given)
                    .all(|(wanted, given)| same_value(wanted, given, tolerance))
        }
        (Value::Number(wanted), Value::Number(given)) if wanted.is_f64() => wanted
            .as_f64()
            .zip(given.as_f64())
            .is_some_and(|(wanted, given)| tolerance.accepts(wanted, given)),
        _ => wanted == given,
    }
}

#[cfg(test)]
mod tests;
