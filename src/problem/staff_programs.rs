//! The programs that the staff wrote for a problem, and the results that their solutions are expected to get.

use std::{ops::RangeInclusive, path::Path};

use super::Tool;
use crate::model::Verdict;

/// A problem's solutions, validators and other tools. They serve to verify and stress-test the problem.
#[derive(Debug, Clone, Default)]
pub struct StaffPrograms {
    pub solutions: Vec<Solution>,
    /// The solutions that `problem.toml` lists but that are not in the folder.
    pub lost_solutions: Vec<String>,
    /// Programs that cannot be run, each with the reason.
    pub skipped_programs: Vec<String>,
    /// The programs that check whether an input is valid.
    pub validators: Vec<Tool>,
    /// The program that generates inputs.
    pub generator: Option<Tool>,
    /// The program that draws an input, to explain a failure.
    pub drawer: Option<Tool>,
    /// The generator's arguments for `grader stress`.
    pub stress: String,
    /// Why the problem is not ready for grading students, if that is so. The staff's programs can still be run on it.
    pub unfinished: Option<String>,
}

/// A solution of the staff's, which may be right or deliberately wrong.
#[derive(Debug, Clone)]
pub struct Solution {
    pub name: String,
    pub tool: Tool,
    /// Whether it is a right solution whose outputs may serve as answers.
    pub is_reference: bool,
    /// The file or class to start from, where a package names one.
    pub entry: Option<String>,
    /// Whether its times count towards a derived time limit.
    pub sets_time_limit: bool,
    pub expectations: Vec<Expectation>,
}

/// A result that a staff solution must get when the problem is verified.
#[derive(Debug, Clone, PartialEq)]
pub enum Expectation {
    FullMarks,
    /// Exactly these scores, one for each tier.
    TierScores(Vec<f64>),
    /// A score in this range, for the whole problem or for the groups that the glob `group` names.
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
