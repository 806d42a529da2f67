//! A student's program: its source files, and the data files that it may read.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    file_name::{base_name, unnumbered},
    notebook::script::Script,
    text,
};

/// The sources that were graded, decoded to UTF-8. The first file is the one to start from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Program {
    pub language: String,
    pub files: Vec<Source>,
    /// The other files of the hand-in, which it may read as it runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data: Vec<DataFile>,
    /// The student's own tests, on a problem that grades them. A solution of the staff's has `None`, and is not scored
    /// on that part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<Source>>,
}

/// A file or folder of the hand-in that the program may read as it runs. A report holds only its name and hash, since
/// it may be large.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct DataFile {
    /// Its path from the working folder. It may start with one `../`, and a folder's ends with `/`.
    pub name: String,
    pub hash: String,
    /// Where it can be read now; `None` in a program that came from a report.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

impl DataFile {
    pub fn is_folder(&self) -> bool {
        self.name.ends_with('/')
    }
}

impl PartialEq for DataFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.hash) == (&other.name, &other.hash)
    }
}

impl Program {
    pub fn new(language: &str, files: Vec<Source>) -> Self {
        Self {
            language: language.to_owned(),
            files,
            data: Vec::new(),
            tests: None,
        }
    }

    /// A text that is equal only for programs with the same data, for use in a cache key.
    pub fn data_key(&self) -> String {
        String::from_iter(
            self.data
                .iter()
                .map(|file| format!("{}\0{}\0", file.name, file.hash)),
        )
    }

    /// The first line of the program that a crash report or a compiler's message names.
    pub fn place_in(&self, message: &str) -> Option<Place> {
        let names = self
            .files
            .iter()
            .filter_map(|file| file.name.rsplit('/').next());
        let in_notebook = self
            .scripts()
            .find_map(|(name, script)| Some((name, script.line_named_in(name, message)?)));
        let (name, line) = in_notebook.or_else(|| text::first_place(message, names))?;
        Place::find(&self.files, name, line)
    }

    /// The base name and the cells of each file that was a notebook.
    pub fn scripts(&self) -> impl Iterator<Item = (&str, Script)> {
        let files = self.files.iter();
        files.filter_map(|file| Some((base_name(&file.name), Script::read(&file.text)?)))
    }

    /// Rewrites the places that a message names in the program's notebooks as cells and lines.
    pub fn with_cells(&self, message: &str) -> String {
        let scripts = self.scripts();
        scripts.fold(message.to_owned(), |message, (name, script)| {
            script.with_cells(name, &message)
        })
    }

    pub fn line_at(&self, place: Place) -> &str {
        self.files[place.file]
            .text
            .lines()
            .nth(place.line - 1)
            .unwrap_or_default()
    }
}

/// One source file, decoded to UTF-8.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

/// The index of the one file that a typed name means. The name may have fewer folders than the file's, or more. It may
/// also differ by the number that a platform adds to a second upload.
pub(crate) fn file_named(files: &[Source], typed: &str) -> Option<usize> {
    let path = |name: &str| format!("/{}", name.replace('\\', "/").to_lowercase());
    let ends_alike = |a: &str, b: &str| path(a).ends_with(&path(b)) || path(b).ends_with(&path(a));
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = (0..files.len()).filter(|&index| fits(&files[index].name));
        match (fitting.next(), fitting.next()) {
            (only, None) => only,
            _ => None,
        }
    };
    only(&|name| name == typed || typed.is_empty())
        .or_else(|| only(&|name| ends_alike(name, typed)))
        .or_else(|| only(&|name| ends_alike(&unnumbered(name), &unnumbered(typed))))
}

/// A line that exists in a [`Program`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    /// An index into its files.
    pub file: usize,
    /// The line's number, from 1.
    pub line: usize,
}

impl Place {
    /// The place that a file's name and a line mean, if the files have it.
    pub fn find(files: &[Source], name: &str, line: usize) -> Option<Self> {
        let file = file_named(files, name)?;
        (1..=files[file].text.lines().count())
            .contains(&line)
            .then_some(Self { file, line })
    }
}
