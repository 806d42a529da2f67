//! `grader run`: grades one submission, or the reference solutions.

use std::{ffi::OsString, path::PathBuf};

use clap::Args;

use super::{Outcome, options::SharedOptions};
use crate::{course::REPORTS, error::Result, gradebook::questions, report::Store, ui};

/// Grade one hand-in, or the reference solutions
#[derive(Args)]
#[command(after_help = "Examples:
  grader run --tier 5
  grader run BoardGame.java
  grader run 102 --assignment hw1
  grader run hw1.zip --problem diamond --verbose")]
pub struct Run {
    /// A file, folder or archive, or a student's id [default: the reference solutions]
    path: Option<PathBuf>,
    /// List every case with its time and memory, and explain every failure
    #[arg(long, short)]
    verbose: bool,
    /// The assignment in which to look up a student's id
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    #[command(flatten)]
    shared: SharedOptions,
}

impl Run {
    pub fn execute(mut self) -> Result<Outcome> {
        Store::begin_run(self.shared.out())?;
        let scope = self
            .shared
            .scope(self.assignment, &Vec::from_iter(self.path.as_deref()))?;
        self.shared.accept_outputs = scope.accepts_outputs();
        let workspace = scope.workspace()?;
        let grading = self.shared.grading(&workspace, self.path.is_some())?;
        self.shared.check_out()?;
        let (judge, reader) = (grading.judge()?, grading.reader()?);
        let handed = match &self.path {
            Some(word) => scope.find(&grading, &judge, &reader, word)?,
            None => grading.reference_work(&judge)?,
        };
        let report = grading.run(&judge, &handed)?;
        report
            .warnings
            .iter()
            .skip(grading.warnings.len())
            .for_each(ui::warn);
        let tables = report
            .results
            .iter()
            .map(|result| ui::results::submission(&report, result, self.verbose));
        let standing = handed
            .standing
            .iter()
            .filter(|result| report.problem(&result.problem).is_some())
            .map(ui::account::standing);
        self.shared.save_and_print(&report, &judge, || {
            tables.chain(standing).collect::<Vec<_>>().join("\n")
        })?;
        if self.shared.json {
            questions::unscored(&report).iter().for_each(ui::warn);
        }
        Ok(Outcome::new(
            report.has_fault(),
            !report.results.iter().all(|result| result.is_flawless()),
        ))
    }
}

/// Marks the last report as superseded when the arguments of a `run` are refused. A script's next `export` must not
/// take the last student's score for this one's.
pub fn begin_refused(arguments: &[OsString]) {
    let after_flag = arguments
        .windows(2)
        .find(|pair| pair[0] == "--out")
        .map(|pair| PathBuf::from(&pair[1]));
    let joined = || {
        arguments
            .iter()
            .find_map(|word| Some(PathBuf::from(word.to_str()?.strip_prefix("--out=")?)))
    };
    let _ = Store::begin_run(&after_flag.or_else(joined).unwrap_or(REPORTS.into()));
}
