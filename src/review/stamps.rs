//! Tells when the files behind the marking page have changed. Other programs may write to them at any time.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use crate::{
    cache::Key,
    course::{self, Assignment, Course, marks},
};

/// Fingerprints of the files that the page shows.
#[derive(Clone, Default, PartialEq)]
pub struct Stamps {
    /// Of `class.json`.
    pub class: String,
    /// Of the marks, the overrides, `course.toml` and `confirmed.txt`.
    pub rows: String,
    /// Of each `problem.toml`.
    pub problems: String,
}

fn of_contents(paths: impl IntoIterator<Item = PathBuf>) -> Key {
    paths.into_iter().fold(Key::default(), |key, path| {
        key.with_debug(&path)
            .with(fs::read(path).unwrap_or_default())
    })
}

/// The paths of the files of marks and overrides.
fn sheets(course: &Course, assignment: &Assignment) -> Vec<PathBuf> {
    let mut names = Vec::from_iter(marks::files(course).into_iter().map(PathBuf::from));
    names.push(assignment.overrides_file());
    names.extend(assignment.overrides_files(course).unwrap_or_default());
    names.dedup();
    names.iter().map(|name| course.root.join(name)).collect()
}

/// The files of marks and overrides that LibreOffice has open, as its lock files show.
pub fn open_elsewhere(course: &Course, assignment: &Assignment) -> Vec<PathBuf> {
    let is_open = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        path.with_file_name(format!(".~lock.{name}#")).exists()
    };
    let sheets = sheets(course, assignment).into_iter();
    sheets.filter(is_open).collect()
}

impl Stamps {
    /// `reports` is the folder of the standing grades, and `problem_files` are the paths of each `problem.toml`.
    pub fn now(
        (course, assignment): (&Course, &Assignment),
        reports: &Path,
        problem_files: impl IntoIterator<Item = PathBuf>,
    ) -> Self {
        let about = reports.join("class.json").metadata().ok();
        let class = about.map(|about| (about.ino(), about.len(), about.modified().ok()));
        let others = [course::FILE, course::confirmed::FILE].map(|name| course.root.join(name));
        let rows = of_contents(sheets(course, assignment).into_iter().chain(others));
        Self {
            class: format!("{class:?}"),
            rows: rows
                .with_debug(&open_elsewhere(course, assignment))
                .finish(),
            problems: of_contents(problem_files).finish(),
        }
    }
}
