//! The `grader handout` command, which writes the folder that students get.

use std::path::PathBuf;

use clap::Args;

use super::{Outcome, options::LAUNCHER};
use crate::{error::Result, handout, ui};

/// Write the students' starter code, samples and self-check
#[derive(Args)]
#[command(after_help = "Examples:
  grader handout boardgame java --out hw1-java
  grader handout diamond python --out hw2 --force")]
pub struct Handout {
    /// The problem
    name: String,
    /// java, python, cpp, c or rust
    #[arg(value_name = "LANG")]
    language: String,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace files that are there and differ
    #[arg(long)]
    force: bool,
}

impl Handout {
    pub fn execute(self) -> Result<Outcome> {
        ui::print_messages(&handout::write(&handout::Request {
            problem: self.name,
            language: self.language,
            out: self.out,
            may_replace: self.force,
            launcher: LAUNCHER.into(),
        })?);
        Ok(Outcome::Done)
    }
}
