//! `grader autograde`, which only the scripts of `grader export gradescope-autograder` call.

use std::path::PathBuf;

use clap::Args;

use super::{Outcome, options::SharedOptions};
use crate::{autograder, error::Result, model::Visibility};

pub fn parse_visibility(text: &str) -> Result<Visibility, String> {
    let choices = [
        Visibility::Visible,
        Visibility::AfterDueDate,
        Visibility::AfterPublished,
    ];
    let found = choices
        .into_iter()
        .find(|choice| choice.word() == text.replace('-', "_"));
    found.ok_or(format!(
        "write one of {}",
        choices.map(Visibility::word).join(", ")
    ))
}

/// Grade one submission inside Gradescope
#[derive(Args)]
#[command(after_help = "Examples:
  grader autograde /autograder/submission --results /autograder/results/results.json")]
pub struct Autograde {
    #[arg(required_unless_present = "check_tests")]
    path: Option<PathBuf>,
    #[arg(long, value_name = "FILE", required_unless_present = "check_tests")]
    results: Option<PathBuf>,
    /// Only check that this machine finds the unit tests that the export found
    #[arg(long, conflicts_with_all = ["path", "results"])]
    check_tests: bool,
    #[arg(long, value_name = "WHEN", default_value = "visible", value_parser = parse_visibility)]
    visibility: Visibility,
    #[command(flatten)]
    shared: SharedOptions,
}

impl Autograde {
    pub fn execute(self) -> Result<Outcome> {
        let Self {
            path,
            results,
            visibility,
            shared,
            check_tests: _,
        } = self;
        let Some((path, results)) = path.zip(results) else {
            autograder::check_tests(&shared.workspace()?, shared.settings(false))?;
            return Ok(Outcome::Done);
        };
        autograder::grade(
            || shared.workspace(),
            shared.settings(true),
            &path,
            &results,
            visibility,
        )?;
        Ok(Outcome::Done)
    }
}
