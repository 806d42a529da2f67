//! Questions: doubts about a score, which only the staff can settle.
//! They are stored on the result, so that every command, page and export shows the same ones.

use serde::{Deserialize, Serialize};

/// What a question is about. The kind decides which line of the course's files answers it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum QuestionKind {
    /// It is unclear which of the hand-in's files are the work.
    WhichFile,
    /// The hand-in cannot be read, or it is unclear whose it is.
    Unreadable,
    /// The code may have changed how it is tested.
    Tampering,
    /// The tests' own report can be read in more than one way.
    UnclearResults,
    /// One output passes cases that have different answers.
    SameOutput,
    /// A setting of the problem may have cost points that the work deserves.
    ProblemSetting,
    /// A case was a little too slow while the machine was busy.
    BusyMachine,
}

/// A doubt about one result. The result has no score while the question is open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Question {
    pub kind: QuestionKind,
    /// What is in doubt, and what to look at. It is for the staff alone.
    pub text: String,
    /// The line that answers it, and the file where that goes. A batch fills it in, since only a class has such files.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub answer: String,
    /// Whether the course's files have that line.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_answered: bool,
}

impl Question {
    pub fn new(kind: QuestionKind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            answer: String::new(),
            is_answered: false,
        }
    }
}
