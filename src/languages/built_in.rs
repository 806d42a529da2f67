//! The trait that a built-in language implements. Shared code learns all that it knows of a language from here.

use super::{Language, Modules, snippet::SnippetSyntax, starter::StarterSpec};
use crate::{
    build::{
        Builder, Target, compile::Setting, stacks::StackReader, stage::Staging,
        suite::framework::TestFramework,
    },
    error::Result,
    handout::SelfCheck,
    model::{Program, Source},
    problem::{
        File, Problem,
        interface::{Interface, Wanted},
    },
    rules::Vocabulary,
    source::SourceFile,
    syntax::Grammar,
    text,
};

/// The name and text of each file of a language's driver.
pub type SupportFiles = &'static [(&'static str, &'static str)];

/// What a built-in language has beyond the commands in its definition.
///
/// The first six methods are required. Each of the others is a feature that a language may do without.
pub trait BuiltIn: Sync {
    /// Its `definition.toml`.
    fn definition(&self) -> &'static str;

    /// Its syntax, which also has its id.
    fn grammar(&self) -> &'static Grammar;

    /// How its files find each other.
    fn modules(&self) -> &'static Modules;

    /// What `[rules]` needs to know of it.
    fn vocabulary(&self) -> &'static Vocabulary;

    /// The starter of a stdin/stdout problem.
    fn empty_program(&self) -> &'static str;

    /// The Debian and Ubuntu packages that have its toolchain.
    fn system_packages(&self) -> &'static [&'static str];

    /// Its driver for problems with an `[interface]`.
    fn calls(&self) -> Option<&'static dyn Calls> {
        None
    }

    /// The test frameworks that a suite in this language may use.
    fn frameworks(&self) -> &'static [TestFramework] {
        &[]
    }

    /// How to read the call stacks that its programs print when they are sampled.
    fn stack_reader(&self) -> Option<StackReader> {
        None
    }

    /// The program that students run to check their work on the samples.
    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        None
    }

    /// The files that its tools keep beside the sources.
    fn project_files(&self) -> &'static ProjectFiles {
        &ProjectFiles::NONE
    }

    /// Those of a hand-in's files that have its ending, and that a tool has made beside work in another language.
    fn generated_files<'n>(&self, _names: &[&'n str]) -> Vec<&'n str> {
        Vec::new()
    }

    /// Turns a source file's bytes into text.
    fn decode(&self, bytes: &[u8]) -> String {
        text::decode(bytes)
    }

    /// The id of the language that a file may really be in, where its ending misleads.
    fn other_language_of(&self, _file: &SourceFile, _wanted: &Wanted) -> Option<&'static str> {
        None
    }

    /// The name of the older version of this language that a program is in, if it is in one that cannot be run.
    /// `code` is the language that a Kattis package states for it.
    fn obsolete_version(&self, _code: Option<&str>, _files: &[File]) -> Option<&'static str> {
        None
    }

    /// The sources that all its programs share. The definition's `support` command builds them once.
    fn support_files(&self) -> SupportFiles {
        &[]
    }

    /// The problem's libraries for this language, which are built once and not with each program.
    fn library_files(&self, _target: &Target) -> Vec<File> {
        Vec::new()
    }

    /// Adds the placeholders and folders that its commands need for this problem.
    fn prepare<'a>(
        &self,
        _builder: &Builder<'a>,
        setting: Setting<'a>,
        _target: &Target,
    ) -> Result<Setting<'a>> {
        Ok(setting)
    }

    /// Corrects the paths by which sources name each other. `others` are the names of the problem's files.
    fn correct_paths(&self, _sources: &mut [Source], _others: &[&str]) {}

    /// Fits the sources to the compiler and the driver. `Err` is the student's compile error.
    fn stage(&self, _staging: &mut Staging) -> Result<(), String> {
        Ok(())
    }

    /// Lets sources that have no `main` get through the compiler.
    fn add_empty_main(&self, _sources: &mut Vec<Source>) {}

    /// What is wrong with the `[flags]` that a problem gives it.
    fn check_flags(&self, _flags: &[String], _problem: &Problem) -> Option<String> {
        None
    }

    /// The fault to report, if a build failed for want of a library that students were promised.
    fn lacking_library(
        &self,
        _target: &Target,
        _program: &Program,
        _errors: &str,
    ) -> Option<String> {
        None
    }

    /// The text of a question, if these errors may come from how the grader builds the code, and not from the code.
    /// Each word of `errors` has one blank after it.
    fn doubt_about_build(&self, _program: &Program, _errors: &str) -> Option<String> {
        None
    }

    /// Whether a function in the source may end without its `return`, in a language where that compiles.
    fn may_lack_return(&self, _source: &str) -> bool {
        false
    }

    /// Returns a program that leaks memory when it has arguments, to test the sanitizers with. A language without
    /// sanitizers has none.
    fn leaking_program(&self) -> Option<&'static str> {
        None
    }

    /// The names by which a Makefile calls its compiler. A suite with its own commands gets a wrapper under each name,
    /// which adds the sanitizers.
    fn compiler_names(&self) -> &'static [&'static str] {
        &[]
    }

    /// Given the command that runs a program, returns the command that starts a parent process which forks such runs.
    fn parent(&self, _run: &[String]) -> Option<Vec<String>> {
        None
    }

    /// Whether its driver says "ready" before the student's code runs.
    fn greets(&self) -> bool {
        false
    }

    /// The environment that keeps its programs from buffering their output.
    fn unbuffered_environment(&self) -> &'static [&'static str] {
        &[]
    }

    /// What else a machine must install for this problem.
    fn more_packages(&self, _problem: &Problem) -> Packages {
        Packages::default()
    }
}

/// A language's driver for problems with an `[interface]`, which calls the student's class or functions.
pub trait Calls {
    /// The empty class or functions that students start from. It builds as it is.
    fn starter(&self, start: &StarterSpec) -> String;

    /// How the language writes a call, for the lines that a student can paste.
    fn phrases(&self) -> &'static dyn SnippetSyntax;

    /// Whether a call can throw, and whether a case can name what is thrown.
    fn exceptions(&self) -> Exceptions;

    /// How many times as fast as the slowest driver it passes values. docs/sandbox.md has the measurements.
    fn speed(&self) -> u32 {
        10
    }

    /// What of the interface this language cannot express, if anything.
    fn cannot_take(&self, _language: &Language, _interface: &Interface) -> Option<&'static str> {
        None
    }

    /// The words, with blanks between, that an interface may use as names and that no method can have here.
    fn forbidden_names(&self) -> &'static str {
        ""
    }

    /// The names of the support files that only problems with an `[interface]` need.
    fn calls_only_support_files(&self) -> &'static [&'static str] {
        &[]
    }
}

/// How a call in a language can fail.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Exceptions {
    None,
    /// A failure has no class that a case could name.
    Unnamed,
    Named,
}

/// The files that a language's tools keep beside its sources.
pub struct ProjectFiles {
    /// The names of the files that tell how to build or test. `*.ending` stands for all with that ending.
    pub configuration: &'static [&'static str],
    /// The parts of a path by which a file is known to set up the test framework.
    pub plugin_paths: &'static [&'static str],
    /// The endings of its packed libraries.
    pub library_endings: &'static [&'static str],
    /// The endings of the files that it compiles a source to.
    pub compiled_endings: &'static [&'static str],
    /// The folders that its tools fill. One that starts with `/` counts only at the top.
    pub build_folders: &'static [&'static str],
}

impl ProjectFiles {
    pub const NONE: Self = Self {
        configuration: &[],
        plugin_paths: &[],
        library_endings: &[],
        compiled_endings: &[],
        build_folders: &[],
    };
}

/// Software to install on Debian or Ubuntu.
#[derive(Default)]
pub struct Packages {
    pub system: Vec<&'static str>,
    /// From the language's own registry.
    pub registry: Vec<&'static str>,
}

/// Writes the question for the TA when the compiler cannot find a `part` that the hand-in does have.
pub fn not_found_in_layout(part: &str) -> String {
    format!(
        "the compiler does not find {part}, although the hand-in has it, so the code may build only in the student's own layout; try it there, and set the score"
    )
}
