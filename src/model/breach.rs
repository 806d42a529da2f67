//! A place where a hand-in breaks one of a problem's rules, such as a ban on a library.

use serde::{Deserialize, Serialize};

use crate::notebook::script::CellLine;

/// One use of something that the problem does not allow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Breach {
    pub file: String,
    /// The line's number, from 1.
    pub line: usize,
    /// The same line in a notebook, for which `line` counts the lines of its script.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<CellLine>,
    /// The entry of `ban` as written, or `allow_imports`.
    pub rule: String,
    /// What the code does, in one line for the student.
    pub message: String,
    /// Whether the syntax leaves it open that this is a breach at all. A doubtful one costs nothing, and the TA is
    /// asked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_doubtful: bool,
    /// The starter has the same line, so it may be the staff's own. Such a breach is doubtful.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_in_starter: bool,
}

impl std::fmt::Display for Breach {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.cell {
            Some(place) => write!(f, "{}, {place}: {}", self.file, self.message),
            None => write!(f, "{}:{}: {}", self.file, self.line, self.message),
        }
    }
}
