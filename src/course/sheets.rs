//! Finds the files that hold the staff's overrides and marks, and refuses those that would be passed over unseen.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Assignment, Course, overrides};
use crate::error::{Result, refuse_all};

/// The tables in the course's folder whose names have a word such as `marks`.
pub struct StaffFiles {
    /// Those that are read: `WORD.csv` and `WORD-NAME.csv`.
    pub read: Vec<String>,
    /// Copies, workbooks and misspellings, such as `WORD (1).csv`. They are refused, since their rows would not count.
    pub misnamed: Vec<String>,
}

impl StaffFiles {
    /// Lists the files for one word. It leaves out those that `course.toml` names, which have another job or are one
    /// assignment's own.
    pub fn find(course: &Course, word: &str) -> Self {
        let stated = course
            .assignments
            .iter()
            .flat_map(|own| [&own.overrides, &own.roster, &own.groups]);
        let stated = Vec::from_iter(stated.chain([&course.roster]).flatten().cloned());
        // `mark` is also a part of words such as `marking` and `benchmarks`, which are for something else.
        let has_word = |name: &str| match word {
            "overrides" => name.contains("overrid") || name.contains("overid"),
            _ => {
                name.starts_with(word)
                    || name
                        .split(|own: char| !own.is_alphabetic())
                        .any(|own| own == word)
            }
        };
        let is_table = |name: &String| {
            let name = name.to_lowercase();
            let endings = [
                ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers", ".csv.txt",
            ];
            let has_ending = endings.iter().any(|ending| name.ends_with(ending));
            (has_word(&name) && has_ending) || name == format!("{word}.txt")
        };
        let entries = fs::read_dir(course.folder())
            .into_iter()
            .flatten()
            .flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let mut names = Vec::from_iter(names.filter(is_table));
        names.retain(|name| !course.lists(&stated, Path::new(name)));
        names.sort();
        let (read, misnamed) = names.into_iter().partition(|name| {
            let name = name.to_lowercase();
            let rest = name.strip_prefix(word).unwrap_or_default();
            rest == ".csv" || (rest.starts_with('-') && rest.ends_with(".csv"))
        });
        Self { read, misnamed }
    }
}

pub fn refusal(name: &str, word: &str) -> String {
    format!(
        "{name}: this file would NOT be read; {word} count only in {word}.csv and {word}-NAME.csv, saved as CSV. Rename it, or move it out of this folder"
    )
}

impl Assignment {
    /// The file that new overrides go to, whether or not it is there.
    pub fn overrides_file(&self) -> PathBuf {
        self.overrides
            .clone()
            .unwrap_or(overrides::DEFAULT_FILE.into())
    }

    /// All the files of overrides that count: the assignment's own first, and then each TA's. It fails on a misnamed
    /// file, and if a required one is missing.
    pub fn overrides_files(&self, course: &Course) -> Result<Vec<PathBuf>> {
        let StaffFiles { read, mut misnamed } = StaffFiles::find(course, "overrides");
        // Another spelling would be the same file on one TA's machine, and a second file on another's.
        let (read, misspelt): (Vec<_>, Vec<_>) = read
            .into_iter()
            .partition(|name| name.starts_with("overrides") && name.ends_with(".csv"));
        misnamed.extend(misspelt);
        let mut findings = Vec::from_iter(misnamed.iter().map(|name| refusal(name, "overrides")));
        let is_gone = |path: &&PathBuf| !course.root.join(path).exists();
        findings.extend(self.required_files.iter().filter(is_gone).map(|path| {
            format!(
                "{}{} is missing, and the grades of {} depend on it; get it from whoever graded last, or take it out of `required_files`",
                self.at("required_files"),
                path.display(),
                self.name
            )
        }));
        refuse_all(findings)?;
        let main = self.overrides_file();
        let has_main = self.overrides.is_some() || !is_gone(&&main);
        let others = read
            .into_iter()
            .filter(|name| name != overrides::DEFAULT_FILE);
        Ok(has_main
            .then_some(main)
            .into_iter()
            .chain(others.map(PathBuf::from))
            .collect())
    }
}
