//! The staff's own programs, and what each must get.

use std::{ops::RangeInclusive, path::Path};

use super::Tool;
use crate::model::Verdict;

#[derive(Debug, Clone, Default)]
pub struct Kit {
    pub solutions: Vec<Solution>,
    /// Declared, but not in the folder.
    pub lost_solutions: Vec<String>,
    /// Programs that cannot be run, each with the reason.
    pub skipped_programs: Vec<String>,
    pub validators: Vec<Tool>,
    pub generator: Option<Tool>,
    pub drawer: Option<Tool>,
    /// The generator's arguments for `grader stress`.
    pub stress: String,
    /// Why only the staff's own programs may be run on the problem so far.
    pub unfinished: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Solution {
    pub name: String,
    pub tool: Tool,
    pub is_reference: bool,
    /// The file or class to start from, where a package names one.
    pub entry: Option<String>,
    /// Whether its times count towards a derived time limit.
    pub sets_time_limit: bool,
    pub expectations: Vec<Expectation>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expectation {
    FullMarks,
    TierScores(Vec<f64>),
    /// Of the whole problem, or of the groups that a glob names.
    Total {
        group: Option<String>,
        range: RangeInclusive<f64>,
    },
    /// Some points, but not all.
    Partial,
    /// Every case has a permitted verdict, and one has a required one. `cases` is a glob under `data/`.
    Verdicts {
        cases: Option<String>,
        permitted: Vec<Verdict>,
        required: Vec<Verdict>,
    },
}

/// Whether a package's glob names `path` or a folder above it.
pub fn glob_matches(glob: &str, path: &str) -> bool {
    let matcher = globset::GlobBuilder::new(glob)
        .literal_separator(true)
        .build()
        .map(|glob| glob.compile_matcher());
    matcher.is_ok_and(|matcher| {
        Path::new(path)
            .ancestors()
            .any(|above| matcher.is_match(above))
    })
}
