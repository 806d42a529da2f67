//! Jupyter notebooks: their files, the script that stands for one in the rest of the grader, and how a student's cells
//! are joined with the staff's.
//!
//! This module runs nothing, and knows nothing of problems or scores.

mod alignment;
mod file;
pub mod otter_calls;
mod readings;
pub mod script;
mod template;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use alignment::Alignment;
pub use file::{MAX_BYTES, Notebook, joined};
pub use readings::Step;
pub use template::{Role, StaffCell, Template};

/// Whether a file's name ends as a notebook's does.
pub fn is_notebook(name: &str) -> bool {
    crate::file_name::extension(name).eq_ignore_ascii_case("ipynb")
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CellKind {
    #[default]
    Code,
    Markdown,
    Raw,
}

/// One cell, with as much of its metadata as grading needs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cell {
    pub kind: CellKind,
    #[serde(skip)]
    pub source: String,
    /// The id that an editor gives each cell. It is empty if there is none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// nbgrader's name for the cell. It is empty if there is none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub grade_id: String,
    /// Whether it has the tag with which otter leaves a cell out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_ignored: bool,
}

impl Cell {
    pub fn new(kind: CellKind, source: impl Into<String>) -> Self {
        Self {
            kind,
            source: source.into(),
            ..Self::default()
        }
    }

    /// Whether it is a code cell with something in it.
    pub fn has_code(&self) -> bool {
        self.kind == CellKind::Code && !self.source.trim().is_empty()
    }
}
