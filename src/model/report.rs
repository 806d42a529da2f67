//! The versioned result of a grading command: what `report.json` holds.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Adjustment, LatePolicy, Person, Points, Verdict};

pub(crate) const REPORT_FORMAT: u32 = 1;

/// The results of one grading command.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    pub(crate) format: u32,
    #[serde(default)]
    pub(crate) grader: String,
    #[serde(default)]
    pub(crate) command: String,
    #[serde(default)]
    pub(crate) isolation: String,
    /// True where some tiers or students were left out.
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
    pub(crate) warnings: Vec<String>,
    /// From `compare`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) differences: Option<Vec<Difference>>,
    /// From `verify`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) findings: Option<Vec<Finding>>,
    /// One for each student and problem, ordered by student, then problem.
    pub results: Vec<StudentResult>,
}

impl Report {
    pub(crate) fn has_fault(&self) -> bool {
        self.results
            .iter()
            .any(|result| result.status == Status::Error)
    }

    /// Each student's results.
    pub(crate) fn students(&self) -> impl Iterator<Item = &[StudentResult]> {
        self.results.chunk_by(|a, b| a.student == b.student)
    }

    pub(crate) fn problem(&self, name: &str) -> Option<&ProblemInfo> {
        self.problems.iter().find(|problem| problem.name == name)
    }

    /// Results that were joined name every isolation that was in force, so none is lowered silently.
    pub(crate) fn add_isolation(&mut self, other: &str) {
        for isolation in other.split("; ") {
            if !self.isolation.contains(isolation) {
                self.isolation += &format!("; {isolation}");
            }
        }
    }

    pub(crate) fn sort(&mut self) {
        self.problems.sort_by(|a, b| a.name.cmp(&b.name));
        self.results
            .sort_by(|a, b| (&a.student, &a.problem).cmp(&(&b.student, &b.problem)));
    }
}

/// A case on which two submissions part.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Difference {
    pub problem: String,
    pub case: String,
    pub verdicts: [Verdict; 2],
    pub messages: [String; 2],
    /// `-` is the first submission's, `+` the second's.
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub problem: String,
    /// Otherwise a warning.
    pub fails: bool,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
    /// A hash of the whole class's hand-ins, the same in every shard of one batch.
    pub class: String,
    /// Whether the batch leaves out tiers or students even with all its shards.
    pub is_partial: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ProblemInfo {
    pub name: String,
    pub title: String,
    /// A hash of the cases, limits, checker and scoring.
    pub fingerprint: String,
    pub time_limit: f64,
    pub memory_limit: u64,
    pub show_cases: bool,
    pub tiers: Vec<TierInfo>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored_methods: Vec<String>,
    /// Where the class's hand-ins were read from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hand_ins: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overrides: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_policy: Option<LatePolicy>,
}

impl ProblemInfo {
    pub fn tier_title(&self, number: usize) -> &str {
        self.tiers
            .iter()
            .find(|tier| tier.tier == number)
            .map_or("", |tier| &tier.title)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TierInfo {
    pub tier: usize,
    pub title: String,
    pub max_score: Points,
}

/// How far grading got for one student and problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The score stands.
    Graded,
    /// Nothing was handed in.
    Missing,
    /// A broken archive, or no way to tell which file is meant.
    Unreadable,
    /// A fault of the grader, the checker or the machine.
    Error,
}

impl Status {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Graded => "graded",
            Self::Missing => "missing",
            Self::Unreadable => "unreadable",
            Self::Error => "error",
        }
    }
}

/// One student's result on one problem.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StudentResult {
    /// The student's id.
    pub student: String,
    #[serde(flatten)]
    pub(crate) person: Person,
    /// The problem's folder name.
    pub problem: String,
    /// How far grading got.
    pub status: Status,
    /// The score after overrides and late penalties; `None` where it is unknown.
    pub score: Option<Points>,
    /// The points of the selected tiers.
    pub max_score: Points,
    #[serde(default)]
    pub(crate) raw_score: Option<Points>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) adjustment: Option<Adjustment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) compile_output: Option<String>,
    /// The selected tiers; empty where nothing was run.
    #[serde(default)]
    pub tiers: Vec<TierResult>,
    #[serde(default)]
    pub(crate) samples: Vec<CaseResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) example: Option<Example>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) program: Option<Program>,
}

impl StudentResult {
    /// Without a score, until grading gives it one.
    pub(crate) fn new(student: String, person: Person, problem: &str, max_score: Points) -> Self {
        Self {
            student,
            person,
            problem: problem.to_owned(),
            status: Status::Error,
            score: None,
            max_score,
            raw_score: None,
            adjustment: None,
            message: None,
            compile_output: None,
            tiers: Vec::new(),
            samples: Vec::new(),
            example: None,
            program: None,
        }
    }

    /// Samples first, under `None`, then each tier's cases under its number.
    pub(crate) fn cases(&self) -> impl Iterator<Item = (Option<usize>, &CaseResult)> {
        let scored = self
            .tiers
            .iter()
            .flat_map(|tier| tier.cases.iter().map(|case| (Some(tier.tier), case)));
        self.samples.iter().map(|case| (None, case)).chain(scored)
    }

    /// The report's own id first.
    pub(crate) fn ids(&self) -> Vec<String> {
        [&self.student]
            .into_iter()
            .chain(&self.person.other_ids)
            .cloned()
            .collect()
    }

    /// One line on why the score is as it is, beyond the cases.
    pub(crate) fn note(&self) -> String {
        let adjusted = self
            .adjustment
            .as_ref()
            .map(|adjustment| adjustment.reason.as_str())
            .or(self.person.late.then_some("late"));
        let cause = self
            .message
            .as_deref()
            .and_then(|message| message.lines().next());
        let parts = [
            adjusted,
            cause,
            self.compile_output.as_ref().map(|_| "does not compile"),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    pub(crate) fn is_flawless(&self) -> bool {
        self.raw_score == Some(self.max_score)
            && self
                .cases()
                .all(|(_, case)| case.verdict == Verdict::Accepted)
    }

    pub(crate) fn tier(&self, number: usize) -> Option<&TierResult> {
        self.tiers.iter().find(|tier| tier.tier == number)
    }
}

/// "tier3/ring-01" or "samples/example-1".
pub(crate) fn case_label(tier: Option<usize>, name: &str) -> String {
    tier.map_or_else(
        || format!("samples/{name}"),
        |tier| format!("tier{tier}/{name}"),
    )
}

/// One tier's part of a result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TierResult {
    /// Counted from 1.
    pub tier: usize,
    /// `None` where a case is a JE.
    pub score: Option<Points>,
    /// The tier's points.
    pub max_score: Points,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
    /// Ordered bytewise by path.
    pub cases: Vec<CaseResult>,
}

impl TierResult {
    /// The case that explains the tier: a JE if there is one, else the first that did not pass.
    pub(crate) fn first_failure(&self) -> Option<&CaseResult> {
        let first =
            |wanted: fn(Verdict) -> bool| self.cases.iter().find(|case| wanted(case.verdict));
        first(|verdict| verdict == Verdict::JudgeError)
            .or_else(|| first(|verdict| verdict != Verdict::Accepted))
    }
}

/// One case's part of a result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseResult {
    /// The path under the tier's folder, without its ending.
    pub name: String,
    /// What the case came to.
    pub verdict: Verdict,
    /// The time charged; `None` where nothing ran.
    pub time_ms: Option<u64>,
    /// The peak resident size; `None` where nothing ran.
    pub memory_kib: Option<u64>,
    /// What went wrong, for staff. It may quote hidden input.
    #[serde(default)]
    pub message: String,
    /// What a student may be told even of a hidden case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) hint: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) debug: Option<String>,
    /// Of a wrong output, so that identical ones can be grouped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) output_hash: Option<String>,
    /// Points that a checker gave, where it gave any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) score: Option<f64>,
    /// The message is a checker's note to staff, which no student sees even of an open case.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) for_staff_only: bool,
    /// It ended just over the limit, and this is its second run, alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) rerun: bool,
}

impl CaseResult {
    pub(crate) fn new(name: &str, verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            verdict,
            time_ms: None,
            memory_kib: None,
            message: message.into(),
            hint: None,
            diff: None,
            debug: None,
            output_hash: None,
            score: None,
            for_staff_only: false,
            rerun: false,
        }
    }
}

/// A small input on which a submission fails.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Example {
    pub verdict: Verdict,
    pub input: String,
    pub answer: String,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub drawing: Option<String>,
    /// Lines in the student's language that make the same calls.
    pub snippet: Option<String>,
    /// False where the time ran out while it was still getting smaller.
    pub fully_shrunk: bool,
}

/// The sources that were graded, decoded to UTF-8. The first file is the one to start from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Program {
    pub language: String,
    pub files: Vec<Source>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}
