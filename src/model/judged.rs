//! The part of a result that follows from building and running the student's program.

use serde::{Deserialize, Serialize};

use super::{Breach, CaseResult, Growth, Points, Program, Source, Verdict};

/// What the judge found, beside the tiers' verdicts. It depends only on the hand-in and the problem.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Judged {
    /// A remark for the staff, such as why nothing was run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The compiler's errors, where the program does not build.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compile_output: Option<String>,
    /// What the student reads instead, where the compiler may have quoted hidden tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compile_output_for_student: Option<String>,
    /// The places that break the problem's `[rules]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub breaches: Vec<Breach>,
    /// What they cost. It is off the raw score already, and not off the tiers'.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules_penalty: Option<Points>,
    /// The results of the samples, which earn no points.
    pub samples: Vec<CaseResult>,
    /// What `--explain` found for a wrong answer or a crash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Example>,
    /// One was searched for, and none was found.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_example: bool,
    /// What `--explain` found for a timeout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth: Option<Growth>,
    /// The rubric items whose cells the student left as they got them. Each gets 0 unless it is marked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unanswered: Vec<String>,
    /// The files that were graded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<Program>,
    /// The hand-in's source files, where a person may have to say which is meant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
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
    /// Whether those lines go at the end of the student's file, since the language has no `main`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_script: bool,
    /// False where the search ran out while it was still getting smaller.
    pub fully_shrunk: bool,
}
