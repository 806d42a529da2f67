//! Lists and reads the files of a problem's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use crate::{
    cache::Key,
    error::{AtPath, Result},
    languages::file_kinds,
};

/// A file of a problem, held in memory. Its name is a relative path.
#[derive(Debug, Clone, PartialEq)]
pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl File {
    /// Whether the file is UTF-8 without zero bytes. Other files are compared byte for byte.
    pub fn is_text(&self) -> bool {
        !self.bytes.contains(&0) && str::from_utf8(&self.bytes).is_ok()
    }
}

/// The source of one of the staff's programs, such as a checker or a solution: one file, or a folder of them.
#[derive(Debug, Clone)]
pub struct Tool {
    pub path: PathBuf,
    pub files: Vec<File>,
}

impl Tool {
    pub fn read(path: &Path) -> Result<Self> {
        let files = if path.is_dir() {
            read_folder(path)?
        } else {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            vec![File {
                name,
                bytes: fs::read(path).reading(path)?,
            }]
        };
        Ok(Self {
            path: path.to_owned(),
            files,
        })
    }

    /// Whether this is a Kattis program that brings its own `build` or `run` script.
    pub fn is_scripted(&self) -> bool {
        self.path.is_dir()
            && self
                .files
                .iter()
                .any(|file| file.name == "build" || file.name == "run")
    }
}

/// Reads every file under a folder, except hidden files and backups.
pub fn read_folder(folder: &Path) -> Result<Vec<File>> {
    read_all(files_under(folder)?)
}

/// Reads every file under a folder, including hidden files, which a program may be meant to read. Only the metadata of
/// operating systems and tools is skipped.
pub fn read_whole_folder(folder: &Path) -> Result<Vec<File>> {
    let is_metadata = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with("._")
            || [".DS_Store", ".gitkeep", "Thumbs.db", "__pycache__"].contains(&&*name)
    };
    read_all(files_without(folder, is_metadata)?)
}

fn read_all(files: Vec<(String, PathBuf)>) -> Result<Vec<File>> {
    let read = |(name, path): (String, PathBuf)| {
        Ok(File {
            name,
            bytes: fs::read(&path).reading(&path)?,
        })
    };
    files.into_iter().map(read).collect()
}

/// Adds each file's name and content to the key.
pub fn with_files<'a>(key: Key, files: impl IntoIterator<Item = &'a File>) -> Key {
    files
        .into_iter()
        .fold(key, |key, file| key.with(&file.name).with(&file.bytes))
}

fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && (name.starts_with('.')
            || name == "__MACOSX"
            || name == "__pycache__"
            || name.ends_with('~'))
}

/// Lists each file under `folder` with its relative name, ordered bytewise. Hidden files and backups are skipped, and a
/// missing folder counts as empty.
pub fn files_under(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    files_without(folder, is_clutter)
}

fn files_without(
    folder: &Path,
    is_clutter: fn(&DirEntry) -> bool,
) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    if folder.is_dir() {
        for entry in WalkDir::new(folder)
            .follow_links(true)
            .into_iter()
            .filter_entry(|entry| !is_clutter(entry))
        {
            let entry = entry.reading(folder)?;
            if entry.file_type().is_file() {
                let name = entry
                    .path()
                    .strip_prefix(folder)
                    .unwrap_or(entry.path())
                    .to_string_lossy()
                    .into_owned();
                files.push((name, entry.into_path()));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Lists what lies directly in `folder`, in order. A missing folder counts as empty.
pub fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.reading(folder)?;
    paths.sort();
    Ok(paths)
}

/// The source files in `folder` that are called `<stem>.<extension>`, in any letter case.
pub fn named_file(folder: &Path, stem: &str) -> Vec<PathBuf> {
    let is_named = |path: &PathBuf| {
        path.extension().is_some()
            && path
                .file_stem()
                .is_some_and(|actual| actual.eq_ignore_ascii_case(stem))
    };
    let is_source = |path: &PathBuf| !is_note_or_header(&path.to_string_lossy());
    sorted_entries(folder)
        .into_iter()
        .flatten()
        .filter(is_named)
        .filter(is_source)
        .collect()
}

/// Whether a file cannot be a program by itself: it is a note, a backup, a header or compiled code.
pub fn is_note_or_header(name: &str) -> bool {
    [".md", ".txt", ".o", "~"]
        .iter()
        .any(|ending| name.ends_with(ending))
        || file_kinds::is_header(name)
        || file_kinds::is_compiled(name)
}
