//! The files of a hand-in, each with its path and whether its content can be read. Files from folders and from archives
//! look alike here.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use crate::{cache::Key, languages::notebooks::script_of, notebook, text};

/// One file or folder that a student handed in.
#[derive(Debug, Clone)]
pub struct HandedFile {
    /// Its path, with `/` between folders. An archive counts as a folder.
    pub name: String,
    pub state: State,
}

/// Where a handed-in file's content is, or why it is not available.
#[derive(Debug, Clone, PartialEq)]
pub enum State {
    /// The content is in this file on disk.
    At(PathBuf),
    Folder,
    /// The file is of a kind that the grader does not read, and was not unpacked.
    Unread,
    /// The grader does not read the file, but unpacked it to this path for the student's program.
    Data(PathBuf),
    /// A link or a special file, which is never followed.
    Link,
    /// The file cannot be read or unpacked, for this reason.
    Damaged(String),
    /// Clutter that may hold code, such as a backup or a hidden folder.
    Skipped,
    /// A handout's self-check with changes, which may be the work. It is read only if the TA names it.
    EditedCheck(PathBuf),
}

impl State {
    /// The state for a name that an archive has twice. If the contents differ, nothing tells which is meant, so neither
    /// is used.
    pub(super) fn merged_with(&self, other: &Self) -> Self {
        let are_same = |first, second| fs::read(first).ok() == fs::read(second).ok();
        match (self, other) {
            (Self::Folder, state) | (state, Self::Folder) => state.clone(),
            (Self::At(first), Self::At(second)) | (Self::Data(first), Self::Data(second))
                if are_same(first, second) =>
            {
                self.clone()
            }
            _ if self == other => self.clone(),
            (Self::Data(_) | Self::Unread, Self::Data(_) | Self::Unread) => Self::Unread,
            _ => Self::Damaged("the archive has two different files of this name".into()),
        }
    }
}

impl HandedFile {
    /// Adds the file's name and a hash of its content to the key.
    pub(super) fn add_to_key(&self, key: Key) -> Key {
        let hash = |path| {
            fs::File::open(path)
                .and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()))
                .ok()
        };
        match self.path().and_then(hash) {
            Some(hash) => key.with(&self.name).with(hash.as_bytes()),
            None => key.with(&self.name).with([]),
        }
    }

    /// The file's decoded text, or `None` if it is unreadable or too large for a source.
    pub(super) fn source_text(&self) -> Option<String> {
        let is_small = |path: &&Path| {
            path.metadata()
                .is_ok_and(|file| file.len() <= super::MAX_SOURCE_BYTES)
        };
        text::read(self.path().filter(is_small)?).ok()
    }

    /// The content of a notebook. Of one that is too large, only as much is read as shows that.
    pub(super) fn notebook_bytes(&self) -> Result<Vec<u8>, String> {
        let (path, mut bytes) = (self.path().ok_or("it was not read")?, Vec::new());
        let read = fs::File::open(path)
            .and_then(|file| file.take(notebook::MAX_BYTES + 1).read_to_end(&mut bytes));
        read.map(|_| bytes)
            .map_err(|cause| format!("it cannot be read ({cause})"))
    }

    /// The script of a notebook. The error names what is wrong with the file.
    pub fn script(&self) -> Result<String, String> {
        script_of(&self.name, &self.notebook_bytes()?)
    }

    /// Where the content is on disk, if the grader may read it.
    pub fn path(&self) -> Option<&Path> {
        if let State::At(path) = &self.state {
            Some(path)
        } else {
            None
        }
    }
}
