//! Descriptions of the files that platforms take back: grades, feedback pages, and the result of one run.
//!
//! A platform describes only its own layout. `export/` decides which scores may go out, and writes the files.

use super::ALL;
use crate::{
    error::Result,
    model::{Messages, Report},
    sheet::Sheet,
};

/// How to fill in a platform's own sheet, so that the platform imports the grades from it.
pub struct GradebookFormat {
    /// The format's line in `grader export --help`.
    pub about: &'static str,
    /// The name of the filled copy, in the reports folder.
    pub file: &'static str,
    /// Where on the platform a TA gets the sheet.
    pub source: &'static str,
    pub columns: GradeColumns,
    /// What a column's grades are out of. It fails where the platform would not take points in that column.
    pub maximum: fn(&Sheet, usize) -> Result<Option<f64>>,
    /// Whether a column that is not filled stays in the file.
    pub is_kept: fn(&Sheet, usize) -> bool,
    /// What the platform does with a grade above the maximum.
    pub above_maximum: &'static str,
}

/// A column's position, and the title of the assignment that it is for.
pub type TitledColumn<'s> = (usize, &'s str);

/// Where the grades go in a sheet.
pub enum GradeColumns {
    /// The sheet has a column for each assignment of the course.
    PerAssignment {
        list: fn(&Sheet) -> Result<Vec<TitledColumn<'_>>>,
        /// Cuts the assignment's title out of a heading; `None` for a heading that is no assignment's.
        title_in: fn(&str) -> Option<&str>,
    },
    /// The sheet is for one assignment. In English, its column of grades has this heading.
    Single(&'static str),
}

/// How a platform takes back the students' feedback pages, as one zip.
pub struct FeedbackFormat {
    /// Makes a page's name in the zip from the hand-in's [address](super::naming::Owner::address).
    pub entry_name: fn(&str) -> String,
    /// A note at the top of each page.
    pub preface: Option<&'static str>,
    /// What the TA does with the zip.
    pub instructions: &'static str,
}

/// How a platform that runs the grader itself takes the result of one submission.
pub struct RunFormat {
    /// The format's line in `grader export --help`.
    pub about: &'static str,
    /// The name of the file, in the reports folder.
    pub file: &'static str,
    pub write: fn(&ScoredRun, &mut Messages) -> Result<Vec<u8>>,
}

/// One submission's run, in which every result has a score.
pub struct ScoredRun<'r> {
    pub report: &'r Report,
    /// Counts the problems that were set, handed in or not. It may load the workspace, so it is called only if needed.
    pub count_problems: &'r dyn Fn() -> Result<usize>,
}

/// The assignment's title in a heading of any platform's gradebook: `Lab 3` in `Lab 3 (60412)`.
pub fn assignment_title(heading: &str) -> Option<&str> {
    ALL.iter()
        .find_map(|platform| match platform.gradebook.as_ref()?.columns {
            GradeColumns::PerAssignment { title_in, .. } => title_in(heading),
            GradeColumns::Single(_) => None,
        })
}

/// A heading without what a platform has added to the assignment's title.
pub fn bare_title(heading: &str) -> &str {
    assignment_title(heading).unwrap_or(heading)
}

/// The number in a gradebook's cell. The last dot or comma is the decimal mark, as it is for Canvas.
pub fn number(cell: &str) -> Option<f64> {
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, ""));
    format!(
        "{}.{fraction}",
        whole.replace(['.', ',', ' ', '\u{a0}'], "")
    )
    .parse()
    .ok()
}
