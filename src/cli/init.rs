//! `grader init`

use std::{fs, path::Path};

use clap::Args;

use super::Outcome;
use crate::{
    cache::replace_file,
    error::{AtPath, Result},
    text::count,
    ui,
    workspace::built_in_files,
};

/// Write out the built-in problems, overwriting nothing
#[derive(Args)]
#[command(after_help = "Examples:\n  grader init")]
pub struct Init {}

impl Init {
    pub fn execute(self) -> Result<Outcome> {
        let files = built_in_files()?;
        let mut written = 0;
        for file in &files {
            let path = Path::new("problems").join(&file.name);
            if path.symlink_metadata().is_err() {
                replace_file(&path, &file.bytes)?;
                written += 1;
            }
        }
        fs::create_dir_all("submissions").writing(Path::new("submissions"))?;
        ui::say(format!(
            "Wrote {} to problems/, and left {} that were there. Put hand-ins in submissions/.",
            count(written, "file"),
            files.len() - written
        ));
        Ok(Outcome::Done)
    }
}
