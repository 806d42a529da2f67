//! The data files that lie in a program's working folder: the problem's, and the student's own.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use super::{Builder, Target, builder::write_files};
use crate::{
    cache::{Key, write_file},
    error::{AtPath, Result, fault},
    model::{DataFile, Program},
};

/// In a folder of a student's data, the part that goes into the working folder. The rest goes beside that.
pub const WORK: &str = "work";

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
    /// The files of `lib/` and `driver/`, if there are any.
    pub fn lib_folder(&self, target: &Target) -> Result<Option<PathBuf>> {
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
    pub fn data_folder(&self, program: &Program) -> Result<Option<PathBuf>> {
        let fill = || {
            self.shared(
                Key::for_this_build().with("data").with(program.data_key()),
                true,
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
