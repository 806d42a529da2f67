//! The rules in which the grader's own problem format and Kattis packages differ. They are kept as data, so that no
//! code outside `problem/` has to know the formats.

use std::time::Duration;

use crate::text;

/// The rules of one problem format.
#[derive(Debug, Clone, Copy)]
pub struct Conventions {
    /// The time limit for a checker program.
    pub checker_time: Duration,
    /// Whether two harmless scores from a checker are judge errors too: a 0 for a rejected output, and a multiplier of 1
    /// for an all-or-nothing case.
    pub has_strict_scores: bool,
    /// The exit statuses with which a validator accepts an input.
    pub valid_statuses: &'static [i32],
    /// The problem was made for another judge. Its files are never changed, and what cannot run here causes only a
    /// warning.
    pub is_imported: bool,
    /// The solutions' expected verdicts cover every case, so cases after a timeout must be run too.
    pub verifies_every_case: bool,
    /// Where to add a reference solution.
    pub reference_place: &'static str,
    /// What to advise when the problem has no generator.
    pub generator_fix: &'static str,
    /// Undoes what editors do to a case's file, such as changing its line ends.
    pub(super) clean: fn(Vec<u8>) -> Vec<u8>,
}

impl Conventions {
    pub(super) const NATIVE: Self = Self {
        checker_time: Duration::from_secs(10),
        has_strict_scores: false,
        valid_statuses: &[0, 42],
        is_imported: false,
        verifies_every_case: false,
        reference_place: "solutions/reference.<ext>",
        generator_fix: "add tools/generator.<ext>",
        clean: text::clean_case_file,
    };

    pub(super) const KATTIS: Self = Self {
        checker_time: Duration::from_secs(60),
        has_strict_scores: true,
        valid_statuses: &[42],
        is_imported: true,
        verifies_every_case: true,
        reference_place: "one to submissions/accepted/",
        generator_fix: "a Kattis package has none",
        clean: text::clean_package_file,
    };
}
