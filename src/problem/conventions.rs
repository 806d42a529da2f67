//! What a folder's format promises its programs, so that nothing outside `problem/` knows of formats.

use std::time::Duration;

use crate::text;

#[derive(Debug, Clone, Copy)]
pub struct Conventions {
    pub checker_time: Duration,
    /// A checker may give a score only where the case takes one; not even 0 with a rejection.
    pub has_strict_scores: bool,
    /// The exit statuses with which a validator accepts an input.
    pub valid_statuses: &'static [i32],
    /// It was made for another judge: it is never changed, and what cannot run here only warns.
    pub is_borrowed: bool,
    /// Its solutions say what every case may get, also those after a timeout.
    pub verifies_every_case: bool,
    /// Where to add a reference solution.
    pub reference_place: &'static str,
    pub generator_fix: &'static str,
    /// Undoes what editors do to a case's file.
    pub(super) clean: fn(Vec<u8>) -> Vec<u8>,
}

impl Conventions {
    pub(super) const OWN: Self = Self {
        checker_time: Duration::from_secs(10),
        has_strict_scores: false,
        valid_statuses: &[0, 42],
        is_borrowed: false,
        verifies_every_case: false,
        reference_place: "solutions/reference.<ext>",
        generator_fix: "add tools/generator.<ext>",
        clean: text::clean_case_file,
    };

    pub(super) const KATTIS: Self = Self {
        checker_time: Duration::from_secs(60),
        has_strict_scores: true,
        valid_statuses: &[42],
        is_borrowed: true,
        verifies_every_case: true,
        reference_place: "one to submissions/accepted/",
        generator_fix: "a Kattis package has none",
        clean: text::clean_package_file,
    };
}
