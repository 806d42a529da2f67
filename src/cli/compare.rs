//! `grader compare`

use clap::Args;

use super::{Outcome, options::Shared};
use crate::{
    class::lookup,
    compare::{self, Side},
    error::{Error, Result},
    text, ui,
};

/// Show where two students, programs or folders of outputs differ
#[derive(Args)]
#[command(after_help = "Examples:
  grader compare b0429 b0431
  grader compare submissions/right-java submissions/wrong-answer --tier 1
  grader compare outputs/ BoardGame.java --problem boardgame --side-by-side")]
pub struct Compare {
    /// A student of the last batch, or a file, folder or archive
    a: String,
    /// The other one
    b: String,
    /// Show the diffs in two columns
    #[arg(long, short = 'y')]
    side_by_side: bool,
    #[command(flatten)]
    shared: Shared,
}

impl Compare {
    pub fn execute(mut self) -> Result<Outcome> {
        (self.shared.all_cases, self.shared.accept_outputs) = (true, true);
        let workspace = self.shared.workspace()?;
        let grading = self.shared.grading(&workspace, true)?;
        self.shared.check_out()?;
        let (judge, reader) = (grading.judge()?, grading.reader()?);
        let side = |name: &str| {
            let works = lookup::works_of(&self.shared.out, &grading, &reader, name)?;
            Ok::<_, Error>(Side {
                name: text::visible_line(name),
                works,
            })
        };
        let sides = [side(&self.a)?, side(&self.b)?];
        let report = compare::compare(&grading, &judge, &sides)?;
        self.shared.conclude(&report, &judge, || {
            ui::comparison::all(&report, self.side_by_side)
        })?;
        ui::results::attention(&report).iter().for_each(ui::warn);
        Ok(Outcome::of(
            report.has_fault(),
            !compare::are_alike(&report),
        ))
    }
}
