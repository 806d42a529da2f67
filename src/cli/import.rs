//! `grader import`: turns a course's JSON test file into cases.

use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use crate::{authoring::import::Request, error::Result, ui};

/// Turn a course's JSON test file into cases
#[derive(Args)]
#[command(after_help = "Examples:
  grader import tests-2020.json --problem boardgame
  grader import tests-2022.json --problem boardgame --tier 3")]
pub struct Import {
    /// A list of tiers, or a bare list of cases
    file: PathBuf,
    /// The class problem that the cases are for
    #[arg(long, short, value_name = "NAME")]
    problem: String,
    /// The tier for a bare list [default: the samples], or the one tier to take from a list of tiers
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..1000))]
    tier: Option<u16>,
    /// Replace cases of the same name
    #[arg(long)]
    force: bool,
}

impl Import {
    pub fn execute(self) -> Result<Outcome> {
        let request = Request {
            file: self.file,
            problem: self.problem,
            tier: self.tier,
            force: self.force,
        };
        ui::print_messages(&request.import()?);
        Ok(Outcome::Done)
    }
}
