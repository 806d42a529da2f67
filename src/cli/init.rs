//! `grader init`: writes out the built-in problems.

use clap::Args;

use super::Outcome;
use crate::{authoring::init::write_built_in, error::Result, ui};

/// Copy the built-in problems into problems/
#[derive(Args)]
#[command(after_help = "Examples:\n  grader init")]
pub struct Init {}

impl Init {
    pub fn execute(self) -> Result<Outcome> {
        ui::print_messages(&write_built_in()?);
        Ok(Outcome::Done)
    }
}
