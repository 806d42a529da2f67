//! Puts the data files that a program needs into the cache, from where each run gets a copy. They are the problem's
//! files and those that the student handed in.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use super::Reuse;
use super::{Builder, Target, builder::write_files};
use crate::{
    cache::{Key, write_file},
    error::{AtPath, Result, fault},
    model::{DataFile, Program},
};

/// The subfolder of a student's data that becomes the working folder. The other files go into the folder above it.
pub const WORK: &str = "work";

/// Copies one of a hand-in's data files or folders to `place`.
fn copy(file: &DataFile, place: &Path) -> Result<()> {
    if file.is_folder() {
        return fs::create_dir_all(place).writing(place);
    }
    let gone = || {
        fault!(
            "the hand-in's {} is no longer in the cache; run `grader batch` again",
            file.name
        )
    };
    let path = file.path.as_ref().ok_or_else(gone)?;
    let bytes = fs::read(path).reading(path)?;
    write_file(place, &bytes)?;
    // Archives and platforms lose a script's mode.
    let mode = if bytes.starts_with(b"#!") {
        0o755
    } else {
        0o644
    };
    fs::set_permissions(place, fs::Permissions::from_mode(mode)).writing(place)
}

impl Builder<'_> {
    /// Returns a cache folder with the files of the problem's `lib/` and `driver/`, if there are any.
    pub fn lib_folder(&self, target: &Target) -> Result<Option<PathBuf>> {
        let files = || target.lib.iter().map(|lib| &lib.file).chain(target.driver);
        let fill = || {
            self.shared(
                Key::default().with("data of").with(&target.key),
                Reuse::Workspace,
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

    /// Returns a cache folder with the data files that were handed in with the program, if there are any.
    pub fn data_folder(&self, program: &Program) -> Result<Option<PathBuf>> {
        let fill = || {
            self.shared(
                Key::for_this_build().with("data").with(program.data_key()),
                Reuse::Workspace,
                |folder| {
                    fs::create_dir(folder.join(WORK)).writing(folder)?;
                    for file in &program.data {
                        let place = match file.name.strip_prefix("../") {
                            Some(above) => folder.join(above),
                            None => folder.join(WORK).join(&file.name),
                        };
                        copy(file, &place)?;
                    }
                    Ok(())
                },
            )
        };
        (!program.data.is_empty()).then(fill).transpose()
    }
}
