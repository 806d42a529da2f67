//! `grader starter`: prints the code that students start from.

use clap::Args;

use super::Outcome;
use crate::{authoring::starter::starter, error::Result, ui};

/// Print the empty code that students start from
#[derive(Args)]
#[command(after_help = "Examples:
  grader starter boardgame java > BoardGame.java
  grader starter diamond python")]
pub struct Starter {
    /// The problem
    name: String,
    /// java, python, cpp, c or rust
    #[arg(value_name = "LANG")]
    language: String,
}

impl Starter {
    pub fn execute(self) -> Result<Outcome> {
        ui::say(starter(self.name, &self.language)?.trim_end());
        Ok(Outcome::Done)
    }
}
