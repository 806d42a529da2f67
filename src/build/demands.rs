//! What a problem asks of the languages: which may be handed in, and with what flags and driver.

use std::path::{Path, PathBuf};

use super::StaffDriver;
use crate::{
    error::suggest,
    languages::{Language, Languages},
    problem::{Problem, interface::Interface},
};

/// A compiler's words that hide the warnings which a problem's flags ask for.
const SILENCERS: [&str; 3] = ["-w", "-nowarn", "--cap-lints=allow"];

/// So that `src` and `./src/` are equal.
fn from_here(folder: &str) -> PathBuf {
    Path::new(".").join(folder)
}

/// Those that `-Ifolder` or `-I folder` names.
fn include_folders(flags: &[String]) -> impl Iterator<Item = PathBuf> {
    let folder = |(index, flag): (usize, &String)| match flag.strip_prefix("-I")? {
        "" => flags.get(index + 1).map(|next| from_here(next)),
        joined => Some(from_here(joined)),
    };
    flags.iter().enumerate().filter_map(folder)
}

/// A build command with a problem's flags, and without the words that would undo them or be given twice.
pub fn with_flags(mut command: Vec<String>, flags: &[String]) -> Vec<String> {
    let asks_for_warnings = flags.iter().any(|flag| {
        [
            "-W",
            "-pedantic",
            "-Xlint",
            "-Dwarnings",
            "--deny",
            "--forbid",
        ]
        .iter()
        .any(|start| flag.starts_with(start))
            && !flag.starts_with("-Wl,")
            || flag == "-D"
    });
    let has_edition = flags.iter().any(|flag| flag.starts_with("--edition"));
    command.retain(|word| {
        !(asks_for_warnings && SILENCERS.contains(&word.as_str())
            || has_edition && word.starts_with("--edition="))
    });
    // GCC ignores -I for a folder that is also to be searched last.
    for folder in include_folders(flags) {
        let is_last = |pair: &[String]| pair[0] == "-idirafter" && from_here(&pair[1]) == folder;
        if let Some(at) = command.windows(2).position(is_last) {
            command.drain(at..at + 2);
        }
    }
    [command, flags.to_vec()].concat()
}

impl Language {
    /// Why the interface cannot be graded in this language, if it cannot.
    pub fn cannot_take(&self, interface: &Interface) -> Option<String> {
        let lack = match self.calls() {
            None => Some("a class or functions"),
            Some(calls) => calls.cannot_take(self, interface),
        };
        lack.map(|lack| {
            format!(
                "this problem asks for {lack}, which cannot be graded in {}",
                self.name
            )
        })
    }

    pub fn is_allowed_in(&self, problem: &Problem) -> bool {
        problem.task.languages.is_empty()
            || problem
                .task
                .languages
                .iter()
                .any(|code| self.is_called(code))
    }
}

impl Languages {
    /// What is wrong with a problem's settings, given these languages.
    pub fn findings_on(&self, problem: &Problem) -> Vec<String> {
        let (task, file) = (&problem.task, problem.folder.join("problem.toml"));
        let (ids, file) = (
            Vec::from_iter(self.all().iter().map(|language| &language.id)),
            file.display(),
        );
        let mut findings = Vec::new();
        let mut check = |key: &str, name: &String, is_known: bool| {
            findings.extend((!is_known).then(|| {
                format!(
                    "{file}: {key} names no language `{name}`; {}",
                    suggest(name, &ids)
                )
            }));
        };
        problem
            .allowance
            .time_multipliers
            .keys()
            .for_each(|id| check("[time_multiplier]", id, ids.contains(&id)));
        task.flags
            .keys()
            .for_each(|id| check("[flags]", id, ids.contains(&id)));
        // Another judge knows more languages.
        for code in task
            .languages
            .iter()
            .filter(|_| !problem.conventions.is_borrowed)
        {
            check(
                "`languages`",
                code,
                self.all().iter().any(|language| language.is_called(code)),
            );
        }
        for language in self.all() {
            let flags = task.flags.get(&language.id).map_or(&[][..], Vec::as_slice);
            if !flags.is_empty() && (language.build.is_empty() || language.is_script()) {
                findings.push(format!(
                    "{file}: [flags] has words for {}, which has no compiler; remove them",
                    language.name
                ));
            } else if let Some(finding) = language
                .built_in()
                .and_then(|own| own.check_flags(flags, problem))
            {
                findings.push(format!("{file}: {finding}"));
            }
        }
        let drivers = Vec::from_iter(self.all().iter().filter_map(|language| {
            Some((language, StaffDriver::in_language(language, &task.driver)?))
        }));
        let folder = problem.folder.join("driver");
        if drivers.is_empty() && !task.driver.is_empty() {
            findings.push(format!(
                "{}: it has no source in a known language; add the file with your `main`",
                folder.display()
            ));
        }
        for (language, driver) in drivers.iter().filter(|(_, driver)| driver.starts != 1) {
            findings.push(format!("{}: {} of its {} files could start the program; keep one with a `main`, and put helpers that students use in lib/", folder.display(), driver.starts, language.name));
        }
        findings
    }
}
