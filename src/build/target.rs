//! The [`Target`] of a build: the parts of a problem that a build depends on.

use std::{collections::BTreeMap, path::PathBuf};

use super::{sanitize, template::Variables};
use crate::{
    cache::Key,
    languages::{BUILT_IN, Language},
    model::Program,
    problem::{
        Environment, File, LibFile, Library, Problem, interface::Interface, suite::Suite,
        with_files,
    },
};

/// What a program is built for: a problem's interface, files, suite and flags, and the kind of build.
///
/// It leaves out the test cases, so that editing those rebuilds nothing.
#[derive(Debug, Clone, Default)]
pub struct Target<'a> {
    pub interface: Option<&'a Interface>,
    pub lib: &'a [LibFile],
    pub libraries: &'a [Library],
    pub driver: &'a [File],
    pub suite: Option<&'a Suite>,
    /// Whether the programs are the staff's, so that compile errors may quote the suite.
    pub is_for_staff: bool,
    /// More folders that its builds and programs may read.
    pub read: &'a [PathBuf],
    pub environment: Option<&'a Environment>,
    pub is_traced: bool,
    is_sanitized: bool,
    is_for_sampling: bool,
    requires_returns: bool,
    flags: Option<&'a BTreeMap<String, Vec<String>>>,
    /// How messages name the problem's `lib/` folder.
    pub lib_label: String,
    /// The libraries that a language builds once, and not with each program.
    pub library_files: Vec<File>,
    /// The part of a build's cache key that stands for this target.
    pub key: String,
}

impl<'a> Target<'a> {
    /// The problem's `[flags]` for a language.
    pub fn stated_flags(&self, language: &Language) -> &'a [String] {
        self.flags
            .and_then(|flags| flags.get(&language.id))
            .map_or(&[], Vec::as_slice)
    }

    /// All extra compiler flags: the problem's, and those that this kind of build needs.
    pub fn flags(&self, language: &Language, variables: &Variables) -> Vec<String> {
        let sampling = if self.is_for_sampling {
            &language.sampling_flags[..]
        } else {
            &[]
        };
        let sanitizers = self.sanitizes(language).then(|| sanitize::flags(variables));
        let stated = self.stated_flags(language).iter().cloned();
        stated
            .chain(sanitizers.into_iter().flatten())
            .chain(self.requires_returns.then(|| "-Werror=return-type".into()))
            .chain(sampling.iter().map(|flag| variables.fill(flag)))
            .collect()
    }

    pub fn sanitizes(&self, language: &Language) -> bool {
        self.is_sanitized && language.has_sanitizers()
    }

    /// Returns a copy that builds with the sanitizers, in the languages that have them.
    pub fn sanitized(&self) -> Self {
        Self {
            is_sanitized: true,
            key: format!("{} sanitized", self.key),
            ..self.clone()
        }
    }

    /// Returns a copy whose builds and runs are traced, to tell the staff what the sandbox refused.
    pub fn traced(&self) -> Self {
        Self {
            is_traced: true,
            key: format!("{} traced", self.key),
            ..self.clone()
        }
    }

    /// Returns a copy that builds with the language's `sampling_flags`.
    pub fn for_sampling(&self) -> Self {
        Self {
            is_for_sampling: true,
            key: format!("{} for sampling", self.key),
            ..self.clone()
        }
    }

    /// Returns a copy in which a function that can end without its `return` is a compile error.
    pub fn requiring_returns(&self) -> Self {
        Self {
            requires_returns: true,
            key: format!("{} requiring returns", self.key),
            ..self.clone()
        }
    }

    /// Returns the program if it must be built again, with the language's `sampling_flags`, before it can be sampled.
    pub fn program_to_rebuild(&self, language: &Language, program: &Program) -> Option<Program> {
        (!self.is_for_sampling && !language.sampling_flags.is_empty()).then(|| program.clone())
    }

    /// Returns a target with only the problem's flags and the folders that they may name, for a self-test.
    pub fn only_flags(&self) -> Self {
        Self {
            flags: self.flags,
            read: self.read,
            key: format!("{:?}", (self.flags, self.read)),
            ..Self::in_environment(self.environment)
        }
    }

    /// A target for a program that needs nothing of a problem but its environment, such as a checker.
    pub fn in_environment(environment: Option<&'a Environment>) -> Self {
        Self {
            environment,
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
            environment: problem.task.environment.as_ref(),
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
