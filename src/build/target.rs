//! What of a problem a build depends on.

use std::{collections::BTreeMap, path::PathBuf};

use super::{sanitize, template::Variables};
use crate::{
    cache::Key,
    languages::{BUILT_IN, Language},
    model::Program,
    problem::{File, LibFile, Library, Problem, interface::Interface, suite::Suite, with_files},
};

/// Tools are built for the default one.
#[derive(Debug, Clone, Default)]
pub struct Target<'a> {
    pub interface: Option<&'a Interface>,
    pub lib: &'a [LibFile],
    pub libraries: &'a [Library],
    pub driver: &'a [File],
    pub suite: Option<&'a Suite>,
    /// The programs are the staff's, so a compiler's words may quote the suite.
    pub is_for_staff: bool,
    /// More folders that its builds and programs may read.
    pub read: &'a [PathBuf],
    pub is_traced: bool,
    is_sanitized: bool,
    is_for_sampling: bool,
    requires_returns: bool,
    flags: Option<&'a BTreeMap<String, Vec<String>>>,
    pub lib_label: String,
    /// The libraries that a language builds once, and not with each program.
    pub library_files: Vec<File>,
    pub key: String,
}

impl<'a> Target<'a> {
    /// The problem's own, without the sanitizers'.
    pub fn stated_flags(&self, language: &Language) -> &'a [String] {
        self.flags
            .and_then(|flags| flags.get(&language.id))
            .map_or(&[], Vec::as_slice)
    }

    pub fn flags(&self, language: &Language, variables: &Variables) -> Vec<String> {
        let sampling = language
            .sampling_flags
            .iter()
            .filter(|_| self.is_for_sampling);
        let sanitizers = self.sanitizes(language).then(|| sanitize::flags(variables));
        let stated = self.stated_flags(language).iter().cloned();
        stated
            .chain(sanitizers.into_iter().flatten())
            .chain(self.requires_returns.then(|| "-Werror=return-type".into()))
            .chain(sampling.map(|flag| variables.fill(flag)))
            .collect()
    }

    pub fn sanitizes(&self, language: &Language) -> bool {
        self.is_sanitized && language.has_sanitizers()
    }

    /// The same, with the sanitizers in the languages that have them.
    pub fn sanitized(&self) -> Self {
        Self {
            is_sanitized: true,
            key: format!("{} sanitized", self.key),
            ..self.clone()
        }
    }

    /// The same, with its builds and runs traced, to tell the staff what the sandbox refused.
    pub fn traced(&self) -> Self {
        Self {
            is_traced: true,
            key: format!("{} traced", self.key),
            ..self.clone()
        }
    }

    /// The same, with the language's `sampling_flags`.
    pub fn for_sampling(&self) -> Self {
        Self {
            is_for_sampling: true,
            key: format!("{} for sampling", self.key),
            ..self.clone()
        }
    }

    /// The same, where a function that can end without its `return` does not build.
    pub fn requiring_returns(&self) -> Self {
        Self {
            requires_returns: true,
            key: format!("{} requiring returns", self.key),
            ..self.clone()
        }
    }

    /// The program, if its build lacks them.
    pub fn left_to_rebuild(&self, language: &Language, program: &Program) -> Option<Program> {
        (!self.is_for_sampling && !language.sampling_flags.is_empty()).then(|| program.clone())
    }

    /// With nothing of the problem but its flags, and what those may name.
    pub fn only_flags(&self) -> Self {
        Self {
            flags: self.flags,
            read: self.read,
            key: format!("{:?}", (self.flags, self.read)),
            ..Self::default()
        }
    }

    pub fn for_problem(problem: &'a Problem) -> Self {
        let mut target = Self {
            interface: problem.task.interface(),
            lib: &problem.task.lib,
            libraries: &problem.task.libraries,
            driver: &problem.task.driver,
            suite: problem.task.suite(),
            read: &problem.task.read,
            flags: Some(&problem.task.flags),
            lib_label: format!("problems/{}/lib/", problem.name),
            ..Self::default()
        };
        target.library_files = Vec::from_iter(
            BUILT_IN
                .iter()
                .flat_map(|language| language.library_files(&target)),
        );
        let key = with_files(
            Key::default().with_debug(&(
                target.interface,
                target.libraries,
                target.flags,
                target.read,
            )),
            target.driver,
        );
        let key = target
            .suite
            .iter()
            .fold(key, |key, suite| suite.with_content(key));
        let key = target.lib.iter().fold(key, |key, lib| {
            with_files(key.with_debug(&lib.include), [&lib.file])
        });
        target.key = with_files(key, &target.library_files).finish();
        target
    }
}
