//! Compares word by word, as the Kattis default validator does.

use super::{Mismatch, common_prefix};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
}

impl Tolerance {
    /// Meeting either bound is enough.
    pub fn accepts(self, wanted: f64, given: f64) -> bool {
        // Decimals are rounded as they are read, which must not push a difference on the bound over it.
        let rounding = wanted.abs().max(given.abs()) * f64::EPSILON;
        let error = (wanted - given).abs();
        let is_within = |bound: f64| {
            error <= bound
                || (bound > 0.0 && error.is_finite() && error - rounding <= bound * (1.0 + 1e-12))
        };
        is_within(self.absolute.unwrap_or(0.0))
            || self
                .relative
                .is_some_and(|relative| is_within(relative * wanted.abs()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tokens {
    pub ignore_case: bool,
    pub exact_spaces: bool,
    pub tolerance: Tolerance,
}

/// Unlike `is_ascii_whitespace`, this has the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn span_at(text: &[u8], start: usize, spaces: bool) -> &[u8] {
    let rest = &text[start..];
    &rest[..rest
        .iter()
        .take_while(|&&byte| is_space(byte) == spaces)
        .count()]
}

/// `inf`, `nan` and numbers too large for a double are words.
fn number(token: &[u8]) -> Option<f64> {
    str::from_utf8(token)
        .ok()?
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

impl Tokens {
    /// The value of an answer's word, where any number close to it will do.
    pub fn tolerant_number(&self, wanted: &[u8]) -> Option<f64> {
        (self.tolerance != Tolerance::default()).then(|| number(wanted))?
    }

    fn same(&self, wanted: &[u8], given: &[u8]) -> bool {
        if let Some(wanted) = self.tolerant_number(wanted) {
            return number(given).is_some_and(|given| self.tolerance.accepts(wanted, given));
        }
        if self.ignore_case {
            wanted.eq_ignore_ascii_case(given)
        } else {
            wanted == given
        }
    }

    pub fn compare(&self, expected: &[u8], actual: &[u8]) -> Option<Mismatch> {
        let mut at = Mismatch {
            expected: 0,
            actual: 0,
        };
        while at.expected < expected.len() || at.actual < actual.len() {
            for spaces in [true, false] {
                let (wanted, given) = (
                    span_at(expected, at.expected, spaces),
                    span_at(actual, at.actual, spaces),
                );
                let same = if spaces {
                    !self.exact_spaces || wanted == given
                } else {
                    self.same(wanted, given)
                };
                if !same {
                    let shared = common_prefix(wanted, given);
                    return Some(Mismatch {
                        expected: at.expected + shared,
                        actual: at.actual + shared,
                    });
                }
                at.expected += wanted.len();
                at.actual += given.len();
            }
        }
        None
    }
}
