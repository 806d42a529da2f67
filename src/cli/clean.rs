//! `grader clean`: empties the cache.

use std::path::Path;

use clap::Args;
use indicatif::HumanBytes;

use super::Outcome;
use crate::{cache::eviction, error::Result, text::count, ui};

/// Empty the cache
#[derive(Args)]
#[command(after_help = "Examples:
  grader clean

No grade, report or mark is in the cache. The next batch builds and runs everything again.")]
pub struct Clean {}

impl Clean {
    pub fn execute(self) -> Result<Outcome> {
        for freed in eviction::clean(Path::new(""))? {
            ui::say(format!(
                "Freed {} in {}: {}, and the results of {}.",
                HumanBytes(freed.bytes),
                freed.place.display(),
                count(freed.builds, "build"),
                count(freed.results, "program")
            ));
        }
        Ok(Outcome::Done)
    }
}
