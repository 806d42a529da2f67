//! The versioned result of a grading command: what `report.json` holds.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{LatePolicy, Points, RubricItem, Status, StudentResult, TierResult, Verdict, Warning};

pub(crate) const REPORT_FORMAT: u32 = 1;
/// The assignment of a batch that names none.
pub(crate) const DEFAULT_ASSIGNMENT: &str = "default";

/// The results of one grading command.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    pub(crate) format: u32,
    #[serde(default)]
    pub(crate) grader: String,
    #[serde(default)]
    pub(crate) command: String,
    /// A description of the sandbox that the programs ran in.
    #[serde(default)]
    pub(crate) isolation: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) assignment: Option<AssignmentInfo>,
    /// The reasons why a batch is a trial, which changes no grade; empty if it is none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) trial: Vec<String>,
    /// Whether some tiers or students were left out, or the batch does not count for another reason.
    #[serde(default)]
    pub(crate) partial: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shard: Option<Shard>,
    #[serde(default)]
    pub(crate) problems: Vec<ProblemInfo>,
    /// Hand-ins that match nobody on the roster.
    #[serde(default)]
    pub(crate) unmatched: Vec<String>,
    #[serde(default)]
    pub(crate) warnings: Vec<Warning>,
    /// What a person should look at before the grades go out. Unlike a [`super::Question`], a notice withholds no
    /// score.
    #[serde(default, rename = "questions", skip_serializing_if = "Vec::is_empty")]
    pub(crate) notices: Vec<Warning>,
    /// The cases on which the two sides of `grader compare` differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) differences: Option<Vec<Difference>>,
    /// What `grader verify` found wrong with the problems.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) findings: Option<Vec<Finding>>,
    /// The starts of the cases that someone in a batch fails.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) excerpts: Vec<Excerpt>,
    /// One for each student and problem, ordered by student, then problem.
    pub results: Vec<StudentResult>,
}

impl Report {
    pub(crate) fn new(command: &str, results: Vec<StudentResult>) -> Self {
        Self {
            format: REPORT_FORMAT,
            grader: env!("CARGO_PKG_VERSION").into(),
            command: command.into(),
            isolation: String::new(),
            assignment: None,
            trial: Vec::new(),
            partial: false,
            shard: None,
            problems: Vec::new(),
            unmatched: Vec::new(),
            warnings: Vec::new(),
            notices: Vec::new(),
            differences: None,
            findings: None,
            excerpts: Vec::new(),
            results,
        }
    }

    pub(crate) fn assignment_name(&self) -> &str {
        self.assignment_title().unwrap_or(DEFAULT_ASSIGNMENT)
    }

    /// The assignment's name, where that means something to a reader.
    pub(crate) fn assignment_title(&self) -> Option<&str> {
        let name = &self.assignment.as_ref()?.name;
        (name != DEFAULT_ASSIGNMENT).then_some(name)
    }

    pub(crate) fn results_on<'r>(
        &'r self,
        problem: &'r str,
    ) -> impl Iterator<Item = &'r StudentResult> {
        self.results
            .iter()
            .filter(move |result| result.problem == problem)
    }

    pub(crate) fn tiers(&self) -> impl Iterator<Item = (&ProblemInfo, &TierResult)> {
        let with_problem = |result: &'_ StudentResult| self.problem(&result.problem);
        let results = self
            .results
            .iter()
            .filter_map(move |result| Some((with_problem(result)?, result)));
        results.flat_map(|(problem, result)| result.tiers.iter().map(move |tier| (problem, tier)))
    }

    pub(crate) fn keep_problems(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.problems.retain(|problem| is_kept(&problem.name));
        self.results.retain(|result| is_kept(&result.problem));
        self.excerpts.retain(|excerpt| is_kept(&excerpt.problem));
    }

    /// Whether a fault of the grader kept any result from being graded in this run.
    pub(crate) fn has_fault(&self) -> bool {
        self.results
            .iter()
            .any(|result| result.status == Status::Error || result.graded.kept.is_some())
    }

    /// Each student's results.
    pub(crate) fn students(&self) -> impl Iterator<Item = &[StudentResult]> {
        self.results.chunk_by(|a, b| a.student == b.student)
    }

    pub(crate) fn problem(&self, name: &str) -> Option<&ProblemInfo> {
        self.problems.iter().find(|problem| problem.name == name)
    }

    /// Adds the isolation of another report whose results are joined with these. The joined report names every kind
    /// that was used, so that a weaker one cannot go unnoticed.
    pub(crate) fn add_isolation(&mut self, other: &str) {
        for isolation in other.split("; ") {
            if !self.isolation.contains(isolation) {
                self.isolation += &format!("; {isolation}");
            }
        }
    }

    pub(crate) fn sort(&mut self) {
        self.problems.sort_by(|a, b| a.name.cmp(&b.name));
        self.excerpts.sort();
        self.excerpts.dedup();
        self.results
            .sort_by(|a, b| (&a.student, &a.problem).cmp(&(&b.student, &b.problem)));
    }
}

/// The assignment that a batch is for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AssignmentInfo {
    pub name: String,
    /// All of its problems, whichever of them the batch graded.
    pub problems: Vec<String>,
}

/// A case on which two submissions differ.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Difference {
    pub problem: String,
    pub case: String,
    pub verdicts: [Verdict; 2],
    pub messages: [String; 2],
    /// `-` is the first submission's, `+` the second's.
    pub diff: Option<String>,
}

/// Something that `grader verify` found wrong with a problem.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub problem: String,
    /// Whether it is a failure, and not only a warning.
    pub fails: bool,
    pub message: String,
}

/// Which share of a class a report holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shard {
    /// The shard's number, from 1.
    pub index: usize,
    pub count: usize,
    /// A hash of the whole class's hand-ins, the same in every shard of one batch.
    pub class: String,
    /// Whether the batch leaves out tiers or students even with all its shards.
    pub is_partial: bool,
}

/// A problem as it was when it was graded. In a batch it also records the files and the rules that the grades came
/// from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ProblemInfo {
    pub name: String,
    pub title: String,
    /// A hash of the cases, limits, checker and scoring.
    pub fingerprint: String,
    /// A hash of `starter/`, which decides which of a student's files are their own. Older releases stored none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub starter: Option<String>,
    pub time_limit: f64,
    /// Whether the time limit came from `--time-limit`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub time_limit_given: bool,
    pub memory_limit: u64,
    pub show_cases: bool,
    pub tiers: Vec<TierInfo>,
    /// The items that are marked by hand. They count in a batch, and not in a run of one submission.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rubric: Vec<RubricItem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored_methods: Vec<String>,
    /// The first download that the class's hand-ins were read from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hand_ins: Option<PathBuf>,
    /// The downloads after the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more_hand_ins: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roster: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overrides: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_policy: Option<LatePolicy>,
    /// Whether each student's best attempt counts, and not the last.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub takes_best_attempt: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Inputs>,
}

/// Hashes of what a batch read, so that an export can tell when its grades are out of date.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub hand_ins: String,
    pub roster: Option<String>,
    pub rules: Option<String>,
}

impl ProblemInfo {
    pub fn downloads(&self) -> Vec<PathBuf> {
        self.hand_ins
            .iter()
            .chain(&self.more_hand_ins)
            .cloned()
            .collect()
    }

    pub fn max_score(&self) -> Points {
        let items = self.rubric.iter().map(|item| item.max_score);
        self.tiers
            .iter()
            .map(|tier| tier.max_score)
            .chain(items)
            .sum()
    }

    /// Whether another rubric has the same items with the same points, whatever their deductions are.
    pub fn has_the_same_items(&self, rubric: &[RubricItem]) -> bool {
        let [own, other] = [&self.rubric[..], rubric]
            .map(|items| items.iter().map(|item| (&item.name, item.max_score)));
        own.eq(other)
    }

    /// A sentence to go with a score that lacks the rubric's points, if the problem has a rubric.
    pub fn rubric_left_out(&self) -> Option<String> {
        let items = self
            .rubric
            .iter()
            .map(|item| format!("{} ({} points)", item.name, item.max_score));
        (!self.rubric.is_empty()).then(|| {
            format!(
                "Marked by hand, and not in this score: {}.",
                Vec::from_iter(items).join(", ")
            )
        })
    }

    pub fn tier(&self, number: usize) -> Option<&TierInfo> {
        self.tiers.iter().find(|tier| tier.tier == number)
    }

    pub fn tier_title(&self, number: usize) -> &str {
        self.tier(number).map_or("", |tier| &tier.title)
    }
}

/// A tier as it was when it was graded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TierInfo {
    pub tier: usize,
    pub title: String,
    pub max_score: Points,
    /// `None` in reports of the first release, which did not store it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scoring: Option<ScoringRule>,
}

/// How a tier's points follow from its cases. [`Self::describe`] says what each rule means.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ScoringRule {
    All,
    Each,
    Methods,
    Lowest,
    Groups,
}

impl ScoringRule {
    pub fn describe(self) -> &'static str {
        match self {
            Self::All => "every case must pass",
            Self::Each => "each case earns its share",
            Self::Methods => "each method earns its share if all its answers are right",
            Self::Lowest => "the case with the lowest score counts",
            Self::Groups => "the cases count in groups",
        }
    }
}

/// The start of the input and of the answer of a case that someone fails. Unless the case is a sample, it is for the
/// staff alone.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub problem: String,
    /// As [`super::case_label`] gives it.
    pub case: String,
    pub input: String,
    pub answer: String,
    /// Whether `input` is the source of a unit test, which has no answer. Students never see that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_test: bool,
}
