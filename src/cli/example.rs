//! `grader example`: writes the course that the tutorial uses.

use std::path::PathBuf;

use clap::Args;

use super::Outcome;
use crate::{authoring::example::write_course, error::Result, ui};

/// Write a small example course, for the tutorial
#[derive(Args)]
#[command(after_help = "Examples:
  grader example course")]
pub struct Example {
    /// The new folder to write it to
    #[arg(value_name = "DIR", default_value = "example-course")]
    folder: PathBuf,
}

impl Example {
    pub fn execute(self) -> Result<Outcome> {
        ui::print_messages(&write_course(&self.folder)?);
        Ok(Outcome::Done)
    }
}
