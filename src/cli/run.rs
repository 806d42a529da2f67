//! `grader run`

use std::path::PathBuf;

use clap::Args;

use super::{Outcome, options::Shared};
use crate::{error::Result, ui};

/// Grade one submission, or the reference solutions
#[derive(Args)]
#[command(after_help = "Examples:
  grader run --tier 5
  grader run BoardGame.java
  grader run hw1.zip --problem diamond --verbose")]
pub struct Run {
    /// A file, folder or archive [default: the reference solutions]
    path: Option<PathBuf>,
    /// List every case with its time and memory, and explain every failure
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    shared: Shared,
}

impl Run {
    pub fn execute(self) -> Result<Outcome> {
        let workspace = self.shared.workspace()?;
        let grading = self.shared.grading(&workspace, self.path.is_some())?;
        self.shared.check_out()?;
        let judge = grading.judge()?;
        let report = grading.run(&judge, self.path.as_deref())?;
        report
            .warnings
            .iter()
            .skip(grading.warnings.len())
            .for_each(ui::warn);
        let tables = report
            .results
            .iter()
            .map(|result| ui::results::submission(&report, result, self.verbose));
        self.shared
            .conclude(&report, &judge, || tables.collect::<Vec<_>>().join("\n"))?;
        if self.shared.json {
            ui::results::attention(&report).iter().for_each(ui::warn);
        }
        Ok(Outcome::of(
            report.has_fault(),
            !report.results.iter().all(|result| result.is_flawless()),
        ))
    }
}
