//! Checks a problem's settings against the languages: which may be handed in, and whether its flags and driver are
//! usable.

use super::StaffDriver;
use crate::{
    error::suggest,
    languages::{Language, Languages},
    problem::{Problem, interface::Interface},
};

impl Language {
    /// Why the interface cannot be graded in this language, if it cannot.
    pub fn cannot_take(&self, interface: &Interface) -> Option<String> {
        let unsupported = match self.calls() {
            None => Some("a class or functions"),
            Some(calls) => calls.cannot_take(self, interface),
        };
        unsupported.map(|unsupported| {
            format!(
                "this problem asks for {unsupported}, which cannot be graded in {}",
                self.name
            )
        })
    }

    /// Whether the problem's `languages` admits this language. An empty list admits all.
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
    /// Returns a message for each mistake in a problem's settings: an unknown language, flags that cannot be used, or a
    /// `driver/` that does not have exactly one main file.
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
        // A problem from another judge may name languages that only that judge has.
        if !problem.conventions.is_imported {
            for code in &task.languages {
                check(
                    "`languages`",
                    code,
                    self.all().iter().any(|language| language.is_called(code)),
                );
            }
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
                .and_then(|built_in| built_in.check_flags(flags, problem))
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
