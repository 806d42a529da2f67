//! Warnings for the TA. Each names the entry of `docs/troubleshooting.md` that explains it, so a warning can be made
//! only from a [`Topic`] or a [`QuestionKind`].

use std::fmt;

use serde::{Deserialize, Serialize};

use super::QuestionKind;

/// What a warning is about, unless that is a kind of question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Topic {
    JudgeError,
    Unmarked,
    MarksFile,
    CostlyOverride,
    HardCase,
    Trial,
    WrongDownload,
    RosterMatch,
    NotAHandIn,
    NoPenalty,
    OutOfDate,
    CellUnchanged,
    NotOnSheet,
    ZeroExported,
    AboveMaximum,
    NoPage,
    NotGraded,
    NoExample,
    NewCases,
    NotCompared,
    ManyAlike,
    ProblemFiles,
    TestPoints,
    WeakProblem,
    ImportedCases,
    HandoutFiles,
    Autograder,
    NoSandbox,
    Cluster,
}

impl Topic {
    pub fn warning(self, text: impl Into<String>) -> Warning {
        let name = serde_json::to_value(self).unwrap_or_default();
        Warning {
            entry: name.as_str().map(Into::into),
            text: text.into(),
        }
    }
}

impl QuestionKind {
    pub fn warning(self, text: impl Into<String>) -> Warning {
        Warning {
            entry: Some(self.word()),
            text: text.into(),
        }
    }
}

/// One warning. It is shown and stored as `[entry] text`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", from = "StoredWarning")]
pub(crate) struct Warning {
    /// The name of its entry, which the reports of earlier releases lack.
    entry: Option<String>,
    text: String,
}

impl Warning {
    pub fn entry(&self) -> Option<&str> {
        self.entry.as_deref()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The warnings' texts, one on each line, for an error message.
    pub fn joined(warnings: &[Self]) -> String {
        Vec::from_iter(warnings.iter().map(Self::text)).join("\n")
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.entry {
            Some(entry) => write!(f, "[{entry}] {}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

impl From<Warning> for String {
    fn from(warning: Warning) -> Self {
        warning.to_string()
    }
}

/// A warning as a report has it. The type is private, so that no other code can make a warning of plain text.
#[derive(Deserialize)]
struct StoredWarning(String);

impl From<StoredWarning> for Warning {
    fn from(StoredWarning(stored): StoredWarning) -> Self {
        let parts = stored
            .strip_prefix('[')
            .and_then(|rest| rest.split_once("] "));
        match parts {
            Some((entry, text)) => Self {
                entry: Some(entry.into()),
                text: text.into(),
            },
            None => Self {
                entry: None,
                text: stored,
            },
        }
    }
}
