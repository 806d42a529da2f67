//! The data files that lie in a program's working folder: the problem's, and the student's own.

use std::{fs, path::PathBuf};

use super::{Builder, Target, build::write_files};
use crate::{
    cache::{Key, write_file},
    error::{AtPath, Result, fault},
    model::Program,
};

/// In a folder of a student's data, the part that goes into the working folder. The rest goes beside that.
pub const WORK: &str = "work";

impl Builder<'_> {
    /// The files of `lib/` and `driver/`, if there are any.
    pub(super) fn lib_folder(&self, target: &Target) -> Result<Option<PathBuf>> {
        let files = || target.lib.iter().map(|lib| &lib.file).chain(target.driver);
        let fill = || {
            self.shared(
                Key::default().with("data of").with(&target.key),
                true,
                |folder| {
                    write_files(
                        folder,
                        files().map(|file| (&file.name, file.bytes.as_slice())),
                    )
                },
            )
        };
        files().next().is_some().then(fill).transpose()
    }

    /// The data files that were handed in with the program, if there are any.
    pub(super) fn data_folder(&self, program: &Program) -> Result<Option<PathBuf>> {
        let fill = || {
            self.shared(Key::default().with("data").with(program.data_key()), true, |folder| {
                fs::create_dir(folder.join(WORK)).writing(folder)?;
                for file in &program.data {
                    let path = file.path.as_ref().ok_or_else(|| {
                        fault!("the hand-in's {} is no longer in the cache; run `grader batch` again", file.name)
                    })?;
                    let place = match file.name.strip_prefix("../") {
                        Some(above) => folder.join(above),
                        None => folder.join(WORK).join(&file.name),
                    };
                    write_file(&place, &fs::read(path).reading(path)?)?;
                }
                Ok(())
            })
        };
        (!program.data.is_empty()).then(fill).transpose()
    }
}
