//! `grader compare`: shows where two submissions differ.

use std::path::Path;

use clap::Args;

use super::{Outcome, options::SharedOptions};
use crate::{compare, error::Result, gradebook::questions, grading::StudentWork, text, ui};

/// Show where two students, programs or folders of outputs differ
#[derive(Args)]
#[command(after_help = "Examples:
  grader compare 102 103
  grader compare 102 reference --assignment hw1
  grader compare submissions/right-java submissions/wrong-answer --tier 1
  grader compare outputs/ BoardGame.java --problem boardgame --side-by-side")]
pub struct Compare {
    /// A student's id, a file, folder or archive, or `reference`
    a: String,
    /// The same, for the other side
    b: String,
    /// Show the diffs in two columns
    #[arg(long, short = 'y')]
    side_by_side: bool,
    /// The assignment in which to look up a student's id
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    #[command(flatten)]
    shared: SharedOptions,
}

impl Compare {
    pub fn execute(mut self) -> Result<Outcome> {
        let scope = self
            .shared
            .scope(self.assignment, &[Path::new(&self.a), Path::new(&self.b)])?;
        (self.shared.all_cases, self.shared.accept_outputs) = (true, true);
        self.shared.out = Some(scope.reports(self.shared.out.as_deref()));
        let workspace = scope.workspace()?;
        let grading = self.shared.grading(&workspace, true)?;
        self.shared.check_out()?;
        let (judge, reader) = (grading.judge()?, grading.reader()?);
        let side = |word: &str| {
            scope
                .find(&grading, &judge, &reader, Path::new(word))
                .map(|handed| StudentWork {
                    student: text::visible_line(word),
                    ..handed
                })
        };
        let report = compare::compare(&grading, &judge, [side(&self.a)?, side(&self.b)?])?;
        self.shared.save_and_print(&report, &judge, || {
            ui::comparison::all(&report, self.side_by_side)
        })?;
        questions::unscored(&report).iter().for_each(ui::warn);
        Ok(Outcome::new(
            report.has_fault(),
            !compare::are_alike(&report),
        ))
    }
}
