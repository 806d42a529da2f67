//! What a language's folder says of each of its test frameworks: how to recognise a suite, and how to build and run it.

use std::{path::Path, sync::OnceLock};

use regex::bytes::Regex;

use super::file_kinds;
use crate::{
    build::{
        Builder,
        compile::CommandContext,
        suite::{
            InstalledFramework, Protocol, SuiteBuild, SuiteOutput, checker::CheckerRunner,
            commands::OwnCommands,
        },
    },
    error::Result,
    file_name::extension,
    model::Hint,
    problem::{
        File,
        suite::{Framework, Suite},
    },
};

/// One built-in test framework.
pub struct TestFramework {
    /// Its name in messages.
    pub name: &'static str,
    /// What `framework` in `problem.toml` may call it. The first is the one that the docs show.
    pub keys: &'static [&'static str],
    /// Its name in the fingerprint of a problem, which must never change.
    pub stored_name: &'static str,
    /// The endings of its files of tests.
    pub endings: &'static [&'static str],
    /// A pattern that some line of such a file matches if the file has tests.
    pub test_pattern: LinePattern,
    /// The names of which a student's own file of tests for it mentions one.
    pub telltale_words: &'static [&'static str],
    /// How strongly a suite's files point to this framework. Of all frameworks, the strongest is taken.
    pub evidence: fn(&TestFramework, &[File]) -> Evidence,
    /// Whether a file of a suite is the framework's own or its settings, and so holds no test's values.
    pub is_support_file: fn(name: &str) -> bool,
    /// The Debian and Ubuntu packages that have it.
    pub system_packages: &'static [&'static str],
    /// The lines that `grader doctor` has for it: each one's label, and the name and text of a suite's file to try.
    pub doctor_rows: &'static [(&'static str, &'static str, &'static str)],
    pub runner: &'static dyn Runner,
}

/// How strongly a suite's files point to a framework, from the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    None,
    /// Examples in documentation, which a helper or a note may have too.
    Examples,
    /// The framework is imported, but macros may make every test.
    Import,
    Tests,
}

/// A regular expression for the lines of a file. It is compiled when it is first needed.
pub struct LinePattern(&'static str, OnceLock<Option<Regex>>);

impl LinePattern {
    pub const fn new(pattern: &'static str) -> Self {
        Self(pattern, OnceLock::new())
    }

    pub fn is_in(&self, file: &File) -> bool {
        let compiled = self
            .1
            .get_or_init(|| Regex::new(&format!("(?m-u){}", self.0)).ok());
        compiled
            .as_ref()
            .is_some_and(|pattern| pattern.is_match(&file.bytes))
    }
}

impl TestFramework {
    pub fn has_tests(&self, file: &File) -> bool {
        self.endings.contains(&extension(&file.name))
            && !file_kinds::is_configuration(&file.name)
            && self.test_pattern.is_in(file)
    }

    /// The `evidence` function for a framework that is recognised by its `test_pattern` alone.
    pub fn evidence_of_tests(&self, files: &[File]) -> Evidence {
        match files.iter().any(|file| self.has_tests(file)) {
            true => Evidence::Tests,
            false => Evidence::None,
        }
    }
}

impl Framework {
    /// Returns the code that builds and runs this framework's suites.
    pub fn runner(&self) -> &'static dyn Runner {
        match self {
            Self::BuiltIn(framework) => framework.runner,
            Self::Other(_) => &OwnCommands,
            Self::Checker(_) => &CheckerRunner,
        }
    }
}

/// Why the code under test raised an error.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ErrorCause {
    /// It does not parse, which in a compiled language would be a compile error.
    Syntax,
    /// Something that it imports is not there.
    Import,
    Other,
}

/// Builds and runs the suites of one or more frameworks. Only `build` is required.
pub trait Runner: Sync {
    /// Finds the framework on this machine or among `files`, the suite's and `lib/`'s. The error says what to install.
    /// By default, the framework is part of the language's toolchain.
    fn find(
        &self,
        _builder: &Builder,
        setting: &CommandContext,
        _framework: &Framework,
        _files: &[&File],
    ) -> Result<InstalledFramework> {
        Ok(InstalledFramework {
            version: setting.toolchain.version.clone(),
            paths: Vec::new(),
        })
    }

    /// Builds what all hand-ins share, such as the harness, and adds it to the build's setting.
    fn prepare(&self, _suite_build: &mut SuiteBuild) -> Result<()> {
        Ok(())
    }

    /// Builds one hand-in with the tests, into `folder`.
    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<SuiteOutput>;

    /// What the language's fork server is to load for this suite. If that is nothing, runs are not forked.
    fn preload(&self, _suite_build: &SuiteBuild) -> Vec<String> {
        Vec::new()
    }

    /// How a run of the built suite reports its results.
    fn protocol(&self) -> Protocol {
        Protocol::Events
    }

    /// The staff's files that a run has in its working folder, each with its name there. `staff` are the suite's
    /// files, and then those of `lib/`.
    fn work_files<'f>(&self, _suite: &'f Suite, staff: &[&'f File]) -> Vec<(String, &'f File)> {
        data_files(staff)
    }

    /// Takes out of a suite's `files` those that are leftovers, and refuses any that could not be used.
    fn check_files(
        &self,
        _files: &mut Vec<File>,
        _expected: &[File],
        _folder: &Path,
    ) -> Result<()> {
        Ok(())
    }

    /// Whether a file of the reference that is no source is one that students hand in, given that the suite names it.
    fn may_ask_for(&self, _file: &File, _suite_files: &[File]) -> bool {
        false
    }

    /// Whether the framework collects a file by this name, whatever its text.
    fn collects(&self, _name: &str) -> bool {
        false
    }

    /// Whether the suite's own copy of a file that students hand in has tests in it.
    fn tests_staff_copy(&self, _framework: &Framework, _file: &File) -> bool {
        false
    }

    /// Describes each place where a suite has tests that the framework did not report, such as behind an `#if`.
    /// `reported` are the names of the tests that it did.
    fn unreported_tests(&self, _suite: &Suite, _reported: &[&str]) -> Vec<String> {
        Vec::new()
    }

    /// A test's name without the parameters that the framework adds to it.
    fn without_parameters<'n>(&self, _framework: &Framework, name: &'n str) -> &'n str {
        without_brackets(name)
    }

    /// Returns the name that students see in place of each test's, for a framework whose names may hold hidden values
    /// anywhere. An inner `None` keeps the name.
    fn public_names(&self, _suite: &Suite, _names: &[&String]) -> Option<Vec<Option<String>>> {
        None
    }

    /// The first line of a student's source that gets at one of these files of tests, and that file.
    fn use_of_tests<'n>(&self, source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
        mention_of_file(source, names)
    }

    /// The names under which a run can read this file of tests.
    fn readable_names(&self, file: &File) -> Vec<String> {
        vec![crate::file_name::base_name(&file.name).to_owned()]
    }

    /// Classifies an exception by the name of its class.
    fn cause_of_error(&self, _class: &str) -> ErrorCause {
        ErrorCause::Other
    }

    /// How to keep code at the top of a file from running when the tests import it.
    fn advice_on_import(&self) -> Option<Hint> {
        None
    }
}

/// Picks the staff's files that are neither code nor a library, each with its name.
pub fn data_files<'f>(staff: &[&'f File]) -> Vec<(String, &'f File)> {
    let is_code = |name: &str| {
        let is_source = file_kinds::language_of(name).is_some_and(|language| {
            language
                .extensions
                .iter()
                .any(|ending| ending == extension(name))
                || extension(name).starts_with('h')
        });
        is_source || file_kinds::is_library(name) || file_kinds::is_compiled(name)
    };
    let data = staff.iter().filter(|file| !is_code(&file.name));
    data.map(|&file| (file.name.clone(), file)).collect()
}

/// The first line outside a comment with a string that ends in one of the names.
pub fn mention_of_file<'n>(source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
    let lines = (1..).zip(source.lines().map(str::trim_start));
    let mut code = lines.filter(|(_, line)| {
        !["//", "/*", "* ", "# "]
            .iter()
            .any(|mark| line.starts_with(mark))
    });
    code.find_map(|(number, line)| {
        let is_quoted = |name: &&String| {
            ['"', '\'']
                .iter()
                .any(|quote| line.contains(&format!("{name}{quote}")))
        };
        Some((number, names.iter().find(is_quoted)?))
    })
}

/// A test's name without the parameters that most frameworks put in brackets at its end.
pub fn without_brackets(name: &str) -> &str {
    match name.split_once('[') {
        Some((start, _)) if name.ends_with(']') => start,
        _ => name,
    }
}
