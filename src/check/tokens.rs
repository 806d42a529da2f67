//! The checker that compares token by token, as the Kattis default validator does. A token is a run of bytes between
//! whitespace.

use super::{Mismatch, common_prefix};

/// How far a floating-point number may be from the expected one. The default allows no difference.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: Option<f64>,
    pub relative: Option<f64>,
}

impl Tolerance {
    /// Whether `given` is close enough to `wanted`. Meeting either the absolute or the relative bound is enough.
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

/// The options of the token checker.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tokens {
    pub ignore_case: bool,
    pub exact_spaces: bool,
    pub tolerance: Tolerance,
}

/// Whether a byte is whitespace as C's `isspace` has it. Unlike `is_ascii_whitespace`, this includes the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The run of whitespace, or else of other bytes, that begins at `start`.
fn span_at(text: &[u8], start: usize, spaces: bool) -> &[u8] {
    let rest = &text[start..];
    &rest[..rest
        .iter()
        .take_while(|&&byte| is_space(byte) == spaces)
        .count()]
}

/// Parses a token as a finite number. `inf`, `nan` and numbers too large for a double are compared as text.
fn number(token: &[u8]) -> Option<f64> {
    str::from_utf8(token)
        .ok()?
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

impl Tokens {
    /// The value of an expected token, if it is a number and a tolerance applies to it.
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

    /// Finds the first token that differs.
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
