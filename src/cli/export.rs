//! `grader export`

use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use crate::{
    error::Result,
    export::{Format, Request},
    text::visible_line,
    ui,
};

/// Write the class's scores as a gradebook, or one submission's for another tool
#[derive(Args)]
#[command(after_help = "Examples:
  grader export canvas --roster gradebook.csv
  grader export moodle --roster worksheet.csv --problem boardgame --scale
  grader export xlsx
  grader run hand-in/; grader export gradescope")]
pub struct Export {
    /// What to write
    format: Format,
    /// The sheet that the platform exported, for canvas and moodle
    #[arg(long, value_name = "FILE", required_if_eq_any = [("format", "canvas"), ("format", "moodle")])]
    roster: Option<PathBuf>,
    /// The column to fill, where the sheet has several or is not in English
    #[arg(long, value_name = "HEADING")]
    column: Option<String>,
    /// Scale the scores to the sheet's maximum
    #[arg(long)]
    scale: bool,
    /// Only this problem (repeatable; all by default)
    #[arg(long = "problem", short, value_name = "NAME")]
    problems: Vec<String>,
    /// Where the reports are
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
}

impl Export {
    pub fn execute(self) -> Result<Outcome> {
        let request = Request {
            format: self.format,
            roster: self.roster,
            column: self.column,
            scale: self.scale,
            problems: self.problems,
            out: self.out,
            warn: &|warning| ui::warn(warning),
        };
        request
            .write()?
            .iter()
            .for_each(|line| ui::say(visible_line(line)));
        Ok(Outcome::Done)
    }
}
