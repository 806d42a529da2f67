//! The library's two ways to grade: one hand-in, or a class.
//!
//! They are methods of [`Workspace`] for the caller's convenience. They live here because they use the modules that
//! are built on top of the workspace.

use std::path::Path;

use crate::{
    Workspace,
    class::{self, BatchOutcome, BatchRequest},
    course::Flags,
    error::{Result, usage},
    gradebook::open::open_course,
    grading::{Grading, Settings},
    model::{Report, Warning},
    submission,
};

impl Workspace {
    /// Grades one hand-in (a file, a folder or an archive) on each problem that it has files for.
    /// `launcher` is the path of a `grader` binary of this version, which starts the runs.
    pub fn grade(&self, hand_in: &Path, launcher: &Path) -> Result<Report> {
        let grading = Grading::new(self, Settings::for_library(launcher))?;
        let reader = grading.reader()?;
        let handed = grading.require_work(&submission::read_one(&reader, hand_in)?, hand_in)?;
        grading.run(&grading.judge()?, &handed)
    }

    /// Grades a class and writes its reports, as `grader batch --assignment NAME` does. Without a name, it
    /// takes the only assignment of `course.toml`, or else `default`. A batch that does not stand is
    /// an error. `launcher` is as for [`Workspace::grade`].
    pub fn grade_class(&self, assignment: Option<&str>, launcher: &Path) -> Result<Report> {
        let request = BatchRequest {
            flags: Flags {
                assignment: assignment.map(Into::into),
                ..Flags::default()
            },
            ..BatchRequest::default()
        };
        open_course(&self.root, None)?.find(&request.flags.query())?;
        match class::grade(&self.root, &request, Settings::for_library(launcher))? {
            BatchOutcome::Published(published, _) if !published.report.partial => {
                Ok(published.report)
            }
            BatchOutcome::Published(published, _) => Err(usage!(
                "{}",
                Warning::joined(&[published.attention, published.conclusion].concat())
            )),
            BatchOutcome::Delivered { .. } => Err(usage!("a shard is not a whole class")),
        }
    }
}
