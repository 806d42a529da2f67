//! A finished build, and the sandboxed commands that run it.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex},
};

use regex::Regex;

use super::{data, sanitize, suite::Harness, template::Variables, toolchain::Toolchain};
use crate::{
    languages::Language,
    model::{Limits, MIB, Program, Source},
    problem::File,
    sandbox::{Command, Place, RunLimits, Samples, Streams, Transfer, is_system_path},
    text::pattern,
};

/// How a run gets its test cases and gives its answers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// The program reads standard input and prints its answer.
    Stdio,
    /// A driver calls the student's class or functions.
    Calls,
    /// As `Calls`, but some of the calls print their answers.
    Printing,
    /// One process runs case after case, which saves the runtime's start.
    Shared,
}

/// A program that has been built, with all that is needed to run it in the sandbox.
#[derive(Debug, Clone)]
pub struct Executable<'a> {
    pub language: &'a Language,
    /// The cache folder that holds the build.
    pub folder: PathBuf,
    /// The student's own files as they were built, without the problem's.
    pub sources: Vec<Source>,
    /// The program, if it must be built again with other flags before its call stacks can be sampled.
    pub to_rebuild: Option<Program>,
    /// The call stacks from the extra runs that have been made to explain its timeouts.
    pub extra_samples: Arc<Mutex<Vec<Samples>>>,
    /// For each of the interface's methods, its name in this program.
    pub spellings: Vec<String>,
    pub is_sanitized: bool,
    /// How to start the tests, if it was built with a suite.
    pub harness: Option<Harness>,
    pub toolchain: Arc<Toolchain>,
    pub variables: Variables,
    /// The paths that it may read beside the toolchain.
    pub read: Vec<PathBuf>,
    /// The folder with the problem's data files.
    pub lib: Option<PathBuf>,
    /// The folder with the student's data files.
    pub data: Option<PathBuf>,
    pub is_traced: bool,
}

/// The files that a test case puts into the working folder.
#[derive(Default)]
pub struct CaseFiles<'c> {
    pub folder: Option<&'c Path>,
    /// The names of the files that the case gives or expects there.
    pub names: Vec<&'c str>,
}

impl Executable<'_> {
    /// The memory that a run may use, in bytes: the problem's limit plus the runtime's overhead.
    pub fn memory_bound(&self, limits: Limits) -> u64 {
        (limits.memory_mib + self.language.memory_overhead) * MIB
    }

    /// Whether a run in this mode has its output and errors merged, and whether it has a side channel for the driver.
    pub fn streams(&self, mode: Mode) -> Streams {
        Streams {
            merged: matches!(mode, Mode::Calls | Mode::Shared),
            side: mode != Mode::Stdio || self.language.announces_ready(),
        }
    }

    /// Whether the program needs pipes as its standard streams, because it forks or opens `/dev/stdout`.
    ///
    /// Such code works on a terminal or a pipe, but may go wrong on a plain file. Other programs get files, which are
    /// faster and which some of them map or seek in.
    pub fn needs_pipes(&self) -> bool {
        static SIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bfork\s*\(|/dev/stdout"));
        self.sources
            .iter()
            .any(|source| SIGN.is_match(&source.text))
    }

    /// Whether the build lies in the working folder, as on the student's machine.
    ///
    /// A compiled program is moved to a separate folder if the case has files. A script may look for those files by its
    /// own path, so it is moved only if one of their names clashes with its own files.
    fn runs_in_place(&self, case: &CaseFiles) -> bool {
        let is_script = self.language.built_in().is_none() || self.language.is_script();
        let is_taken = |name: &&str| {
            self.folder.join(name).exists()
                && !self.lib.as_ref().is_some_and(|lib| lib.join(name).exists())
        };
        self.harness.is_none()
            && (is_script || case.folder.is_none())
            && !case.names.iter().any(is_taken)
    }

    /// The folder of the sandbox in which a run finds the build.
    fn build_place(&self, case: &CaseFiles) -> Place {
        if self.runs_in_place(case) {
            Place::Work
        } else {
            Place::Build
        }
    }

    /// Lists the folders to copy into the sandbox. The student's data comes first, so that all else overwrites it.
    fn given(&self, case: &CaseFiles) -> Vec<Transfer> {
        let mut given = Vec::from_iter(self.data.iter().map(|data| Place::Above.with(data)));
        if self.runs_in_place(case) {
            given.push(Place::Work.with(&self.folder));
        } else {
            // A program may look for its data beside its own files, as Java's resources are found.
            given.extend(
                self.data
                    .iter()
                    .map(|data| Place::Build.with(&data.join(data::WORK))),
            );
            given.push(Place::Build.with(&self.folder));
            given.extend(self.lib.iter().map(|lib| Place::Work.with(lib)));
        }
        given.extend(case.folder.map(|folder| Place::Work.with(folder)));
        given
    }

    /// Whether its working folder has this file before the program has written anything.
    pub fn starts_with_file(&self, file: &File) -> bool {
        let data = self.data.as_ref().map(|data| data.join(data::WORK));
        let mut folders = [&self.folder].into_iter().chain(&self.lib).chain(&data);
        folders.any(|folder| {
            std::fs::read(folder.join(&file.name)).is_ok_and(|bytes| bytes == file.bytes)
        })
    }

    /// Makes the sandbox command that runs the program on a case without files.
    pub fn command(&self, mode: Mode, limits: Limits, arguments: &[String]) -> Command {
        self.command_among(&CaseFiles::default(), mode, limits, arguments)
    }

    /// Makes the sandbox command that runs the program among a case's files.
    pub fn command_among(
        &self,
        case: &CaseFiles,
        mode: Mode,
        limits: Limits,
        arguments: &[String],
    ) -> Command {
        let place = self.build_place(case);
        let argv_template = if mode == Mode::Shared {
            &self.language.shared_run
        } else {
            &self.language.run
        };
        let mode = match mode {
            Mode::Stdio => "stdio",
            Mode::Calls | Mode::Printing => "calls",
            Mode::Shared => "shared",
        };
        let variables = self
            .variables
            .clone()
            .with("memory", limits.memory_mib)
            .with("dir", place.path())
            .with("mode", mode);
        let mut argv = self
            .toolchain
            .resolve(variables.fill_command(argv_template, &self.language.lists));
        argv.extend_from_slice(arguments);
        let mut env = self.toolchain.environment();
        env.extend(
            self.language
                .env
                .iter()
                .map(|(name, value)| format!("{name}={}", variables.fill(value))),
        );
        if self.is_sanitized {
            env.extend(sanitize::ENVIRONMENT.map(String::from));
        }
        Command {
            argv,
            env,
            read: [&self.toolchain.read[..], &self.read].concat(),
            software: self.toolchain.software.clone(),
            work_alias: None,
            given: self.given(case),
            keep: None,
            is_traced: self.is_traced,
            is_sanitized: self.is_sanitized,
            has_pipes: false,
            bounds: RunLimits {
                time: Some(limits.time),
                memory_bytes: self.memory_bound(limits),
                // Room for a million frames. Only the part that is touched counts as memory.
                stack_bytes: self
                    .language
                    .stack
                    .unwrap_or(limits.memory_mib.clamp(256, 1024))
                    * MIB,
                output_bytes: limits.output_mib * MIB,
                disk_bytes: limits.disk_mib() * MIB,
                partner_time: None,
                orphan_time: None,
                laps: None,
                is_sampled: false,
            },
        }
    }

    /// The command that turns a crash's addresses into lines, where the language has one. `program` replaces the usual file.
    pub fn locator(
        &self,
        limits: Limits,
        program: Option<&str>,
        addresses: &[String],
    ) -> Option<Command> {
        let place = self.build_place(&CaseFiles::default());
        let variables = self.variables.clone().with("dir", place.path());
        let mut argv = self
            .toolchain
            .resolve(variables.fill_command(&self.language.locate, &self.language.lists));
        let usual = format!("{}/program", place.path());
        // A case with files ran the same build from another folder, so the usual path serves for it too.
        let program =
            program.filter(|program| self.harness.is_some() || !program.ends_with("/program"));
        if let Some((word, program)) = argv.iter_mut().find(|word| **word == usual).zip(program) {
            program.clone_into(word);
        }
        let mut command = self.command(Mode::Stdio, limits, &[]);
        let locator = Path::new(argv.first()?);
        command
            .read
            .extend((!is_system_path(locator)).then(|| locator.to_owned()));
        command.is_sanitized = false;
        command.argv = [argv, addresses.to_vec()].concat();
        Some(command)
    }
}
