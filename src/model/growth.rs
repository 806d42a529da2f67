//! How a program's time grows with its input.

use serde::{Deserialize, Serialize};

/// By how much a doubled input multiplies the CPU time, start-up aside.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Growth {
    pub factor: f64,
    /// `None` where the reference's figures are unclear, as when it is too quick to be timed.
    pub reference_factor: Option<f64>,
}

impl Growth {
    /// The measurement as a sentence for the student.
    pub(crate) fn describe(&self) -> String {
        let own = format!("doubling the input takes you {:.1}× as long", self.factor);
        match self.reference_factor {
            Some(factor) => format!("{own}; the reference {factor:.1}×"),
            None => own,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_is_told_where_it_is_known() {
        let words = |reference_factor| {
            Growth {
                factor: 4.1,
                reference_factor,
            }
            .describe()
        };
        assert_eq!(
            words(Some(2.0)),
            "doubling the input takes you 4.1× as long; the reference 2.0×"
        );
        assert_eq!(words(None), "doubling the input takes you 4.1× as long");
    }
}
