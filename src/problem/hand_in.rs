//! The `hand_in` setting, with which a problem lists the files that students hand in, and the files that students were
//! given.

use globset::{GlobBuilder, GlobMatcher};

use super::{
    File, Problem, Solution,
    files::read_whole_folder,
    notebooks::Notebooks,
    suite::{self, Suite, is_configuration},
};
use crate::{
    error::{Result, usage},
    file_name::extension,
    languages::notebooks::script_of,
    notebook::is_notebook,
    section::Section,
};

/// One entry of `hand_in`: a path or a glob, from the top folder of the student's work.
#[derive(Debug, Clone)]
pub struct Pattern {
    pub text: String,
    glob: GlobMatcher,
}

impl Pattern {
    /// Parses an entry of `hand_in`. The error says what is wrong with it.
    pub fn new(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches("./");
        if text.split('/').any(|part| ["", ".."].contains(&part)) || text.starts_with("**") {
            return Err(
                "write a path inside the hand-in, such as \"bits.c\" or \"src/**/*.c\"".into(),
            );
        } else if text.split('/').any(|part| part.starts_with('.')) {
            return Err("names that start with a dot are never read".into());
        }
        let glob = GlobBuilder::new(text).literal_separator(true).build();
        let glob = glob.map_err(|error| error.kind().to_string())?;
        Ok(Self {
            text: text.to_owned(),
            glob: glob.compile_matcher(),
        })
    }

    /// Whether it names one file, and is no glob.
    pub fn is_literal(&self) -> bool {
        !self.text.contains(['*', '?', '[', '{'])
    }

    /// If the end of the path matches, splits the path into the folders before the match and the match itself.
    pub fn split<'p>(&self, path: &'p str) -> Option<(&'p str, &'p str)> {
        let after_slashes = path.match_indices('/').map(|(at, _)| at + 1);
        let mut splits = [0]
            .into_iter()
            .chain(after_slashes)
            .map(|at| path.split_at(at));
        splits.find(|(_, rest)| self.glob.is_match(rest))
    }

    /// Whether a file of this name could match, if it were renamed and kept its ending.
    pub fn takes_ending_of(&self, name: &str) -> bool {
        let ending = extension(&self.text);
        ending.eq_ignore_ascii_case(extension(name))
            || ending.contains(['*', '?', '[', '{'])
            || self.text.ends_with('*')
    }
}

/// Reads a list of files that students hand in, such as `hand_in`.
pub fn read_patterns(table: &mut Section, key: &str) -> Vec<Pattern> {
    const FORM: &str = "a list such as [\"bits.c\", \"queries/*.sql\"]";
    let Some(texts) = table.texts(key, FORM) else {
        return Vec::new();
    };
    if texts.is_empty() {
        table.complain(key, format!("`{key}` must be {FORM}"));
    }
    let mut patterns = Vec::new();
    for text in texts {
        match Pattern::new(&text) {
            Ok(pattern) => patterns.push(pattern),
            Err(cause) => table.complain(key, format!("`{key}` has `{text}`: {cause}")),
        }
    }
    patterns
}

/// Reads the problem's suite. If the problem has a `hand_in` list, exactly the reference's files that match it are
/// expected from students.
pub fn read_suite(problem: &mut Problem, stated: suite::SuiteSettings) -> Result<Suite> {
    let patterns = problem.task.hand_in.clone();
    let mut solutions = problem.staff_programs.solutions.iter_mut();
    let reference = solutions.find(|solution| solution.is_reference && solution.tool.path.is_dir());
    let (Some(Solution { tool, .. }), [_, ..]) = (reference, &patterns[..]) else {
        return Suite::read(problem, stated);
    };
    let has_match = |pattern: &&Pattern| {
        tool.files
            .iter()
            .any(|file| pattern.split(&file.name).is_some())
    };
    if let Some(lacking) = patterns.iter().find(|pattern| !has_match(pattern)) {
        return Err(usage!(
            "{}: it has no file for `{}`, which `hand_in` states; add one, or correct `hand_in`",
            tool.path.display(),
            lacking.text
        ));
    }
    // A glob such as `*.py` does not make the reference's `conftest.py` the students' to write.
    let is_stated = |name: &str| {
        let may_be_globbed = !is_configuration(name) || extension(name) == "md";
        let mut fitting = patterns
            .iter()
            .filter(|pattern| pattern.is_literal() || may_be_globbed);
        fitting.any(|pattern| pattern.split(name).is_some())
    };
    tool.files
        .retain(|file| is_stated(&file.name) || is_configuration(&file.name));
    let mut configuration = tool.files.clone();
    configuration.retain(|file| is_stated(&file.name) && is_configuration(&file.name));
    let mut suite = Suite::read(problem, stated)?;
    for file in configuration {
        suite.files.retain(|other| other.name != file.name);
        suite.expected.retain(|other| other.name != file.name);
        suite.expected.push(file);
    }
    Ok(suite)
}

impl Problem {
    /// The patterns of the problem in this folder, even where the rest of the problem is broken.
    pub fn hand_in_of(folder: &std::path::Path) -> Vec<Pattern> {
        #[derive(serde::Deserialize)]
        struct Manifest {
            hand_in: Vec<String>,
        }
        let text = crate::text::read(&folder.join("problem.toml")).unwrap_or_default();
        let texts = toml::from_str(&text).map_or(Vec::new(), |manifest: Manifest| manifest.hand_in);
        texts.iter().flat_map(|text| Pattern::new(text)).collect()
    }

    /// The files of every reference.
    pub fn reference_files(&self) -> impl Iterator<Item = &File> {
        let references = self
            .staff_programs
            .solutions
            .iter()
            .filter(|solution| solution.is_reference);
        references.flat_map(|solution| &solution.tool.files)
    }

    /// Whether a reference has a file of this name.
    pub fn is_in_reference(&self, name: &str) -> bool {
        self.reference_files().any(|file| file.name == name)
    }

    pub fn starter_files(&self) -> Result<Vec<File>> {
        read_whole_folder(&self.folder.join("starter"))
    }

    /// The problem's own files that students may have seen: `starter/`, `lib/`, `driver/` and the suite. A notebook
    /// comes as its script.
    pub fn given_files(&self) -> Result<Vec<File>> {
        let task = &self.task;
        let suite = task.suite().into_iter();
        let of_suite = suite.flat_map(|suite| suite.files.iter().chain(&suite.staff_copies));
        let lib = task.lib.iter().map(|lib| &lib.file);
        let mut files = Vec::from_iter(lib.chain(&task.driver).chain(of_suite).cloned());
        files.extend(self.starter_files()?);
        for file in files.iter_mut().filter(|file| is_notebook(&file.name)) {
            if let Ok(script) = script_of(&file.name, &file.bytes) {
                file.bytes = script.into();
            }
        }
        files.extend(
            task.notebooks()
                .into_iter()
                .flat_map(Notebooks::released_scripts),
        );
        Ok(files)
    }
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn a_pattern_matches_the_end_of_a_path() {
        for (pattern, path, folders) in [
            ("bits.c", "bits.c", Some("")),
            ("./bits.c", "hw.zip/lab/bits.c", Some("hw.zip/lab/")),
            ("bits.c", "my_bits.c", None),
            ("q/*.sql", "hw/q/1.sql", Some("hw/")),
            ("q/*.sql", "q/old/1.sql", None),
            ("src/**/*.c", "hw/src/a/b.c", Some("hw/")),
        ] {
            let found = Pattern::new(pattern).unwrap().split(path);
            assert_eq!(found.map(|(folders, _)| folders), folders, "{path}");
        }
    }

    #[test]
    fn a_pattern_that_can_match_nothing_is_refused() {
        for pattern in ["", "/a.c", "../a.c", "src/", "**/a.c", "[a.c", ".env"] {
            assert!(Pattern::new(pattern).is_err(), "{pattern}");
        }
    }
}
