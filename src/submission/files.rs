//! The files of a hand-in, each with its path and whether its content can be read. Files from folders and from archives
//! look alike here.

use std::{
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use encoding_rs::Encoding;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{
    archive::{self, Content, Failure, Kind, UnpackLimits, Unpacker, Want},
    data::may_be_data,
    self_check,
};
use crate::{
    cache::Key,
    error::{AtPath, Result, usage},
    file_name::{base_name, extension},
    languages::Languages,
    problem::Pattern,
    text,
};

const MAX_ARCHIVE_DEPTH: usize = 4;
/// The extensions of files that are known not to be text.
const NO_TEXT: &str =
    "pdf docx xlsx pptx doc odt png jpg jpeg gif mp4 mov mp3 wav jar class exe dll so o a pyc bin";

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
    fn merged_with(&self, other: &Self) -> Self {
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

    /// Where the content is on disk, if the grader may read it.
    pub fn path(&self) -> Option<&Path> {
        if let State::At(path) = &self.state {
            Some(path)
        } else {
            None
        }
    }
}

/// Whether a path component is the metadata of an operating system or a tool, which never holds a student's work.
fn is_metadata(part: &str) -> bool {
    const METADATA: [&str; 10] = [
        "__MACOSX",
        "__pycache__",
        "Thumbs.db",
        "desktop.ini",
        ".DS_Store",
        ".git",
        ".gitignore",
        ".gitkeep",
        ".idea",
        ".vscode",
    ];
    part.starts_with("._") || METADATA.contains(&part)
}

/// Whether the path component `part`, in a folder called `above`, is hidden, a backup, or a part of an installed
/// environment. Names such as `bin`, `out` and `build` do not count, since they may hold the work.
fn is_clutter(above: &str, part: &str) -> bool {
    // In Big5, GBK and Shift-JIS, the second byte of a character may be `~`.
    let is_backup = part.ends_with('~') && part.is_ascii();
    let is_of_an_environment = match part {
        "bin" | "Scripts" => above.ends_with("env"),
        "lib" | "lib64" | "Lib" | "include" | "Include" | "share" => above.ends_with("venv"),
        _ => ["node_modules", "site-packages", "CMakeFiles"].contains(&part),
    };
    (part.starts_with('.') && part != "." && part != "..")
        || is_backup
        || is_of_an_environment
        || is_metadata(part)
}

/// The number of a path's components up to and including the first that is clutter, if any is.
fn clutter_in(parts: &[&str]) -> Option<usize> {
    (0..parts.len())
        .find(|&index| {
            is_clutter(
                index.checked_sub(1).map_or("", |above| parts[above]),
                parts[index],
            )
        })
        .map(|index| index + 1)
}

/// Makes a file with a normalised path. A path inside clutter is cut off there and marked as skipped, so that messages
/// can mention it. For metadata such as `.DS_Store` it returns `None`.
pub(super) fn without_clutter(name: &str, state: State) -> Option<HandedFile> {
    let parts: Vec<&str> = name
        .split(['/', '\\'])
        .filter(|part| !["", ".", ".."].contains(part))
        .collect();
    let (parts, state) = clutter_in(&parts).map_or((&parts[..], state), |length| {
        (&parts[..length], State::Skipped)
    });
    let is_kept = parts.last().is_some_and(|last| !is_metadata(last));
    is_kept.then(|| HandedFile {
        name: text::visible_line(parts.join("/")),
        state,
    })
}

/// Decodes a name that is not UTF-8. In Big5, GBK and Shift-JIS the second byte of a character may be `\`, which must
/// not split the name even if the encoding was guessed wrongly.
fn decode_legacy(raw: &[u8], encoding: &'static Encoding) -> String {
    let mut raw = raw.to_vec();
    for index in 1..raw.len() {
        if encoding.is_single_byte() && raw[index] == b'\\' && !raw[index - 1].is_ascii() {
            raw[index] = b'_';
        }
    }
    encoding.decode_without_bom_handling(&raw).0.into_owned()
}

/// Decodes the entries' raw names, drops clutter, sorts the files and merges duplicates. One encoding is guessed for
/// all names, since a single name is too short to tell by.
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
        without_clutter(
            &name,
            if name.ends_with('\\') {
                State::Folder
            } else {
                state
            },
        )
    };
    let mut files: Vec<HandedFile> = entries.into_iter().filter_map(decode).collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files.dedup_by(|later, kept| {
        let have_one_name = later.name == kept.name;
        if have_one_name {
            kept.state = kept.state.merged_with(&later.state);
        }
        have_one_name
    });
    files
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
        let is_read = self.languages.of_source(&name).is_some()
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
                        state => opened.push(HandedFile { state, ..file }),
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
