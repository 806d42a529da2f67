//! Lists the files of folders and archives, and unpacks nested archives, so that later steps see only a flat list of
//! files.

use std::{fs, os::unix::ffi::OsStrExt, path::Path};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::{
    HandedFile, State,
    archive::{self, Content, Failure, Kind, UnpackLimits, Unpacker, Want},
    data::may_be_data,
    entry_names::{clutter_in, with_decoded_names},
    self_check,
};
use crate::{
    error::{AtPath, Result, usage},
    file_name::{base_name, extension},
    languages::Languages,
    notebook::is_notebook,
    problem::Pattern,
};

const MAX_ARCHIVE_DEPTH: usize = 4;

/// The extensions of files that are known not to be text.
const NO_TEXT: &str =
    "pdf docx xlsx pptx doc odt png jpg jpeg gif mp4 mov mp3 wav jar class exe dll so o a pyc bin";

/// A file's name without the `.json` or `.txt` that a browser adds when it saves a notebook.
fn as_notebook(name: &str) -> &str {
    let bare = name.strip_suffix(".json").or(name.strip_suffix(".txt"));
    bare.filter(|bare| is_notebook(bare)).unwrap_or(name)
}

/// Lists folders and unpacks archives into a scratch folder. The unpacked files are deleted when it is dropped.
pub struct Reader<'a> {
    pub languages: &'a Languages,
    pub scratch: TempDir,
    /// The time zone for a platform whose timestamps have none.
    pub zone: jiff::tz::TimeZone,
    /// Whether to unpack everything that may be text, and not only what can be graded.
    pub reads_any_text: bool,
    /// The patterns in the problems' `hand_in`. Files with those extensions are unpacked too.
    pub stated: Vec<&'a Pattern>,
}

impl Reader<'_> {
    fn unpacker<'u>(
        &'u self,
        is_wanted: &'u dyn Fn(&[u8]) -> Want,
        limits: UnpackLimits,
    ) -> Unpacker<'u> {
        Unpacker {
            into: self.scratch.path(),
            is_wanted,
            limits,
            left: limits,
            data_bytes_left: limits.bytes,
        }
    }

    pub(super) fn is_of_a_stated_type(&self, name: &str) -> bool {
        self.stated
            .iter()
            .any(|pattern| pattern.takes_ending_of(name))
    }

    /// Decides from an entry's name whether to unpack it.
    fn is_wanted(&self, raw_name: &[u8]) -> Want {
        let name = String::from_utf8_lossy(raw_name);
        let is_read = self.languages.of_source(as_notebook(&name)).is_some()
            || ["out", "txt", "yml"].contains(&extension(&name))
            || self.is_of_a_stated_type(&name)
            || self.reads_any_text
                && !NO_TEXT
                    .split(' ')
                    .any(|ending| ending.eq_ignore_ascii_case(extension(&name)));
        if clutter_in(&Vec::from_iter(name.split('/'))).is_some() {
            Want::Nothing
        } else if is_read || archive::strip_ending(&name).is_some() {
            Want::Whole
        } else if may_be_data(&name) {
            Want::IfSmall
        } else {
            Want::Nothing
        }
    }

    /// Unpacks an archive and lists its files. The inner error says what is wrong with the archive; the outer is a
    /// fault of the grader's disk.
    fn unpack(
        &self,
        unpacker: &mut Unpacker,
        path: &Path,
    ) -> Result<Result<Vec<HandedFile>, String>> {
        let state = |content| match content {
            Content::Stored(path) => State::At(path),
            Content::Folder => State::Folder,
            Content::Link => State::Link,
            Content::Data(path) => State::Data(path),
            Content::Skipped => State::Unread,
            Content::Damaged(cause) => State::Damaged(cause),
        };
        match unpacker.unpack(path) {
            Ok(entries) => Ok(Ok(with_decoded_names(
                entries
                    .into_iter()
                    .map(|(name, content)| (name, state(content)))
                    .collect(),
            ))),
            Err(Failure::Archive(cause)) => Ok(Err(cause)),
            Err(Failure::Disk(cause)) => Err(cause).writing(self.scratch.path()),
        }
    }

    /// Unpacks a class's download. The students' archives inside it stay closed.
    pub(super) fn list_archive(&self, path: &Path) -> Result<Vec<HandedFile>> {
        let listed = self.unpack(
            &mut self.unpacker(&|name| self.is_wanted(name), archive::CLASS_LIMITS),
            path,
        )?;
        listed.map_err(|cause| {
            usage!(
                "{}: {cause}; download it again, or unpack it and name the folder",
                path.display()
            )
        })
    }

    /// Lists everything under a folder, without following links or descending into clutter.
    pub(super) fn list_folder(folder: &Path) -> Result<Vec<HandedFile>> {
        fs::read_dir(folder).reading(folder)?;
        let raw_name = |path: &Path| {
            path.strip_prefix(folder)
                .unwrap_or(path)
                .as_os_str()
                .as_bytes()
                .to_vec()
        };
        let (mut walk, mut entries) = (WalkDir::new(folder).min_depth(1).into_iter(), Vec::new());
        while let Some(entry) = walk.next() {
            let name = raw_name(
                entry
                    .as_ref()
                    .map_or_else(|error| error.path().unwrap_or(folder), |entry| entry.path()),
            );
            let state = match entry {
                Err(error) => State::Damaged(format!(
                    "it cannot be read ({})",
                    error
                        .io_error()
                        .map(ToString::to_string)
                        .unwrap_or_default()
                )),
                Ok(entry) if entry.file_type().is_dir() => State::Folder,
                Ok(entry) if entry.file_type().is_file() => State::At(entry.into_path()),
                Ok(_) => State::Link,
            };
            if state == State::Folder
                && clutter_in(&Vec::from_iter(String::from_utf8_lossy(&name).split('/'))).is_some()
            {
                walk.skip_current_dir();
            }
            entries.push((name, state));
        }
        Ok(with_decoded_names(entries))
    }

    /// Whether a file is an archive, a binary or neither. A file with a source's extension is checked by its magic
    /// bytes, since a platform such as Autolab forces that name on any upload.
    fn kind_of(&self, name: &str, path: &Path) -> Kind {
        match archive::strip_ending(base_name(name)) {
            Some(_) => Kind::Zip,
            None if self.languages.of_source(name).is_some() || extension(name) == "txt" => {
                fs::File::open(path).map_or(Kind::Other, |file| Kind::detect(&file))
            }
            None => Kind::Other,
        }
    }

    /// Replaces one student's archives, and those nested in them, by their content. Returns the files, and the names of
    /// the folders.
    pub(super) fn open_archives(
        &self,
        files: Vec<HandedFile>,
    ) -> Result<(Vec<HandedFile>, Vec<String>)> {
        let is_wanted = |name: &[u8]| self.is_wanted(name);
        let mut unpacker = self.unpacker(&is_wanted, archive::STUDENT_LIMITS);
        let mut pending: Vec<(HandedFile, usize)> =
            files.into_iter().rev().map(|file| (file, 0)).collect();
        let (mut opened, mut folders) = (Vec::new(), Vec::new());
        while let Some((file, depth)) = pending.pop() {
            let path = match file
                .path()
                .map(|path| (path, self.kind_of(&file.name, path)))
            {
                None | Some((_, Kind::Other)) => {
                    let state = self_check::state_of(&file).unwrap_or(file.state);
                    match state {
                        State::Folder => folders.push(file.name),
                        state => opened.push(HandedFile {
                            name: as_notebook(&file.name).to_owned(),
                            state,
                        }),
                    }
                    continue;
                }
                Some((_, Kind::Binary)) => {
                    opened.push(HandedFile {
                        state: State::Unread,
                        ..file
                    });
                    continue;
                }
                Some((path, _)) => path,
            };
            let inside = match depth {
                MAX_ARCHIVE_DEPTH => Err(format!(
                    "archives are nested more than {MAX_ARCHIVE_DEPTH} deep"
                )),
                _ => self.unpack(&mut unpacker, path)?,
            };
            let nested = |inner: HandedFile| {
                (
                    HandedFile {
                        name: format!("{}/{}", file.name, inner.name),
                        ..inner
                    },
                    depth + 1,
                )
            };
            match inside {
                Ok(inner) if inner.iter().all(|inner| inner.state == State::Folder) => {
                    opened.push(HandedFile {
                        state: State::Unread,
                        ..file
                    })
                }
                Ok(inner) => pending.extend(inner.into_iter().rev().map(nested)),
                Err(cause) => opened.push(HandedFile {
                    state: State::Damaged(cause),
                    ..file
                }),
            }
        }
        Ok((opened, folders))
    }
}
