//! `grader show`: explains one student's scores.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::{Outcome, options};
use crate::{
    course::AssignmentQuery, error::Result, gradebook::account::accounts, model::REPORT_FORMAT, ui,
};

/// Show how a student's score came about
#[derive(Args)]
#[command(after_help = "Examples:
  grader show 102
  grader show a@uni.example --assignment hw1")]
pub struct Show {
    /// Any of the student's ids
    id: String,
    /// Only this assignment [default: all]
    #[arg(long, short, value_name = "NAME")]
    assignment: Option<String>,
    /// Only this problem (repeatable; all by default)
    #[arg(long = "problem", short, value_name = "NAME")]
    problems: Vec<String>,
    /// Print the results and their history as JSON
    #[arg(long)]
    json: bool,
    /// Where the reports are [default: reports, or reports/NAME for an assignment]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Show {
    pub fn execute(self) -> Result<Outcome> {
        let wanted = AssignmentQuery {
            name: self.assignment.as_deref(),
            problems: &self.problems,
            ..AssignmentQuery::default()
        };
        let accounts = accounts(Path::new(""), &self.id, &wanted, self.out.as_deref())?;
        options::print(
            self.json,
            &json!({"format": REPORT_FORMAT, "assignments": accounts}),
            || {
                Vec::from_iter(accounts.iter().map(ui::account::account))
                    .join("\n")
                    .trim_end()
                    .into()
            },
        );
        accounts
            .iter()
            .flat_map(|account| &account.warnings)
            .for_each(ui::warn);
        Ok(Outcome::Done)
    }
}
