//! `grader merge`

use std::path::PathBuf;

use clap::Args;

use super::{Outcome, batch};
use crate::{Report, class::shard, error::Result};

/// Join the reports of shards into the class's report
#[derive(Args)]
#[command(after_help = "Examples:
  grader merge reports/shards/*-of-8.json
  grader merge a/report.json b/report.json")]
pub struct Merge {
    /// One report from each `grader batch --shard I/N`
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// Where the reports go
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    /// Print the report as JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    /// Update class.json even though the shards lack hand-ins that it has
    #[arg(long)]
    replace_class: bool,
}

impl Merge {
    pub fn execute(self) -> Result<Outcome> {
        let read = |path: PathBuf| Report::read(&path).map(|report| (path, report));
        let mut merged = shard::merge(self.reports.into_iter().map(read).collect::<Result<_>>()?)?;
        batch::publish(&mut merged, &self.out, self.json, self.replace_class, "")
    }
}
