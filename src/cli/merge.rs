//! `grader merge`: joins the reports of shards into one batch.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Outcome, batch};
use crate::{class, error::Result};

/// Join the parts of a class that was graded on several machines
#[derive(Args)]
#[command(after_help = "Examples:
  grader merge reports/shards/*-of-8.json
  grader merge a/report.json b/report.json")]
pub struct Merge {
    /// One report from each `grader batch --shard I/N`
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// The assignment [default: the shards' own]
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    /// Where the reports go [default: reports, or reports/NAME for an assignment]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the report as JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    /// Throw away the current grades, and use these shards in their place
    #[arg(long)]
    replace_class: bool,
}

impl Merge {
    pub fn execute(self) -> Result<Outcome> {
        let published = class::merge(
            Path::new(""),
            self.reports,
            self.assignment.as_deref(),
            self.out.as_deref(),
            self.replace_class,
        )?;
        Ok(batch::print_batch(&published, None, self.json))
    }
}
