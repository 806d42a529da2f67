//! Lists the files of a folder or an archive alike, without clutter and with their names decoded.

use std::{
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use encoding_rs::Encoding;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::archive::{self, Allowance, Content, Failure, Unpacker};
use crate::{
    cache::Key,
    error::{AtPath, Result, usage},
    language::{Languages, base_name, extension},
    text,
};

const MAX_ARCHIVE_DEPTH: usize = 4;

#[derive(Debug, Clone)]
pub struct HandedFile {
    /// With `/` between folders; an archive counts as a folder.
    pub name: String,
    pub state: State,
}

#[derive(Debug, Clone, PartialEq)]
pub enum State {
    At(PathBuf),
    Folder,
    /// Of a kind that the grader does not read.
    Unread,
    Link,
    Damaged(String),
}

impl HandedFile {
    pub(super) fn added_to(&self, key: Key) -> Key {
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

    pub fn path(&self) -> Option<&Path> {
        if let State::At(path) = &self.state {
            Some(path)
        } else {
            None
        }
    }
}

/// Names such as `bin`, `out` and `build` are no clutter: they may be a student's, or hold the work.
pub(super) fn is_clutter(part: &str) -> bool {
    const CLUTTER: [&str; 8] = [
        "__MACOSX",
        "__pycache__",
        "node_modules",
        "venv",
        "site-packages",
        "CMakeFiles",
        "Thumbs.db",
        "desktop.ini",
    ];
    // In Big5, GBK and Shift-JIS, the second byte of a character may be `~`.
    let is_backup = part.ends_with('~') && part.is_ascii();
    (part.starts_with('.') && part != "." && part != "..") || is_backup || CLUTTER.contains(&part)
}

/// Their second byte may be `\` too, which must not split a name even where the guess is wrong.
fn decode_legacy(raw: &[u8], encoding: &'static Encoding) -> String {
    let mut raw = raw.to_vec();
    for index in 1..raw.len() {
        if encoding.is_single_byte() && raw[index] == b'\\' && !raw[index - 1].is_ascii() {
            raw[index] = b'_';
        }
    }
    encoding.decode_without_bom_handling(&raw).0.into_owned()
}

/// One guess for all names, since a single name is too short to tell by.
fn with_decoded_names(entries: Vec<(Vec<u8>, State)>) -> Vec<HandedFile> {
    let legacy: Vec<&[u8]> = entries
        .iter()
        .map(|(name, _)| name.as_slice())
        .filter(|name| str::from_utf8(name).is_err())
        .collect();
    let encoding = text::guess_encoding(&legacy.join(&b'\n'));
    let decode = |(raw, state): (Vec<u8>, State)| {
        let name =
            String::from_utf8(raw).unwrap_or_else(|raw| decode_legacy(raw.as_bytes(), encoding));
        let parts: Vec<&str> = name
            .split(['/', '\\'])
            .filter(|part| !["", ".", ".."].contains(part))
            .collect();
        let state = if name.ends_with('\\') {
            State::Folder
        } else {
            state
        };
        let is_kept = !parts.is_empty() && !parts.iter().any(|part| is_clutter(part));
        is_kept.then(|| HandedFile {
            name: text::visible_line(parts.join("/")),
            state,
        })
    };
    let mut files: Vec<HandedFile> = entries.into_iter().filter_map(decode).collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}

/// Unpacked files live as long as it does.
pub struct Reader<'a> {
    pub languages: &'a Languages,
    pub scratch: TempDir,
    /// For a platform whose times name no zone.
    pub zone: jiff::tz::TimeZone,
}

impl Reader<'_> {
    fn unpacker<'u>(
        &'u self,
        is_wanted: &'u dyn Fn(&[u8]) -> bool,
        allowance: Allowance,
    ) -> Unpacker<'u> {
        Unpacker {
            into: self.scratch.path(),
            is_wanted,
            stated: allowance,
            left: allowance,
        }
    }

    fn is_wanted(&self, raw_name: &[u8]) -> bool {
        let name = String::from_utf8_lossy(raw_name);
        let is_read = self.languages.of_source(&name).is_some()
            || ["out", "txt", "yml"].contains(&extension(&name));
        (is_read || archive::strip_ending(&name).is_some()) && !name.split('/').any(is_clutter)
    }

    /// The inner error says what is wrong with the archive.
    fn unpack(
        &self,
        unpacker: &mut Unpacker,
        path: &Path,
    ) -> Result<Result<Vec<HandedFile>, String>> {
        let state = |content| match content {
            Content::Stored(path) => State::At(path),
            Content::Folder => State::Folder,
            Content::Link => State::Link,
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

    /// A class's download; the archives in it stay closed.
    pub(super) fn list_archive(&self, path: &Path) -> Result<Vec<HandedFile>> {
        let listed = self.unpack(
            &mut self.unpacker(&|name| self.is_wanted(name), archive::FOR_A_CLASS),
            path,
        )?;
        listed.map_err(|cause| {
            usage!(
                "{}: {cause}; download it again, or unpack it and name the folder",
                path.display()
            )
        })
    }

    pub(super) fn list_folder(folder: &Path) -> Result<Vec<HandedFile>> {
        fs::read_dir(folder).reading(folder)?;
        let raw_name = |path: &Path| {
            path.strip_prefix(folder)
                .unwrap_or(path)
                .as_os_str()
                .as_bytes()
                .to_vec()
        };
        let walk = WalkDir::new(folder).min_depth(1).into_iter();
        let entries = walk
            .filter_entry(|entry| !is_clutter(&entry.file_name().to_string_lossy()))
            .map(|entry| match entry {
                Err(error) => {
                    let cause = error
                        .io_error()
                        .map(ToString::to_string)
                        .unwrap_or_default();
                    (
                        raw_name(error.path().unwrap_or(folder)),
                        State::Damaged(format!("it cannot be read ({cause})")),
                    )
                }
                Ok(entry) if entry.file_type().is_dir() => (raw_name(entry.path()), State::Folder),
                Ok(entry) if entry.file_type().is_file() => {
                    (raw_name(entry.path()), State::At(entry.into_path()))
                }
                Ok(entry) => (raw_name(entry.path()), State::Link),
            });
        Ok(with_decoded_names(entries.collect()))
    }

    /// Opens one student's archives, and those inside them, under one allowance.
    pub(super) fn open_archives(&self, files: Vec<HandedFile>) -> Result<Vec<HandedFile>> {
        let is_wanted = |name: &[u8]| self.is_wanted(name);
        let mut unpacker = self.unpacker(&is_wanted, archive::FOR_A_STUDENT);
        let mut pending: Vec<(HandedFile, usize)> =
            files.into_iter().rev().map(|file| (file, 0)).collect();
        let mut opened = Vec::new();
        while let Some((file, depth)) = pending.pop() {
            let Some(path) = file
                .path()
                .filter(|_| archive::strip_ending(base_name(&file.name)).is_some())
            else {
                opened.extend((file.state != State::Folder).then_some(file));
                continue;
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
        Ok(opened)
    }
}
