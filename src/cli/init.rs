//! `grader init`: writes out the built-in problems.

use clap::Args;

use super::Outcome;
use crate::{authoring::init::write_built_in, error::Result, ui};

/// Write out the built-in problems, overwriting nothing
#[derive(Args)]
#[command(after_help = "Examples:\n  grader init")]
pub struct Init {}

impl Init {
    pub fn execute(self) -> Result<Outcome> {
        ui::print_messages(&write_built_in()?);
        Ok(Outcome::Done)
    }
}
