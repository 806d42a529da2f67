//! A finished build, and the sandboxed commands that run it.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use regex::Regex;

use super::{data, sanitize, suite::Harness, template::Variables, toolchain::Toolchain};
use crate::{
    languages::Language,
    model::{Limits, MIB, Program, Source},
    problem::File,
    sandbox::{Command, Place, RunLimits, Streams, Transfer, is_system_path},
    text::pattern,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    Stdio,
    Calls,
    /// Calls of which some print their answers.
    Printing,
    /// Case after case in one process.
    Shared,
}

#[derive(Debug, Clone)]
pub struct Executable<'a> {
    pub language: &'a Language,
    pub folder: PathBuf,
    /// The student's own files as they were built, without the problem's.
    pub sources: Vec<Source>,
    /// Its program, where it takes another build to tell where its time goes.
    pub to_rebuild: Option<Program>,
    /// For each of the interface's methods, its name in this program.
    pub spellings: Vec<String>,
    pub is_sanitized: bool,
    /// Where it was built with a suite.
    pub harness: Option<Harness>,
    pub toolchain: Arc<Toolchain>,
    pub variables: Variables,
    /// What it may read beside the toolchain.
    pub read: Vec<PathBuf>,
    /// The folders with the problem's data files, and with the student's.
    pub lib: Option<PathBuf>,
    pub data: Option<PathBuf>,
    pub is_traced: bool,
}

/// What a case puts into the working folder.
#[derive(Default)]
pub struct CaseFiles<'c> {
    pub folder: Option<&'c Path>,
    /// The names that it gives or expects there.
    pub names: Vec<&'c str>,
}

impl Executable<'_> {
    pub fn memory_bound(&self, limits: Limits) -> u64 {
        (limits.memory_mib + self.language.memory_overhead) * MIB
    }

    pub fn streams(&self, mode: Mode) -> Streams {
        Streams {
            merged: matches!(mode, Mode::Calls | Mode::Shared),
            side: mode != Mode::Stdio || self.language.greets(),
        }
    }

    /// Whether its code forks or opens its own output by name. It was then tried on a terminal or a pipe, and may go
    /// wrong on the files that other programs get for their speed, and which some of those map or seek in.
    pub fn needs_pipes(&self) -> bool {
        static SIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bfork\s*\(|/dev/stdout"));
        self.sources
            .iter()
            .any(|source| SIGN.is_match(&source.text))
    }

    /// Whether its build lies in the working folder, as on the student's machine. Where a case has files of its own,
    /// a compiled program is kept apart from them. A script is only if the case needs one of its names, since it may
    /// look for those files by its own path.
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

    /// What its folders start with. The student's data comes first, so that all else takes its place.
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

    pub fn command(&self, mode: Mode, limits: Limits, arguments: &[String]) -> Command {
        self.command_among(&CaseFiles::default(), mode, limits, arguments)
    }

    pub fn command_among(
        &self,
        case: &CaseFiles,
        mode: Mode,
        limits: Limits,
        arguments: &[String],
    ) -> Command {
        let place = if self.runs_in_place(case) {
            Place::Work
        } else {
            Place::Build
        };
        let words = if mode == Mode::Shared {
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
            .resolve(variables.fill_command(words, &self.language.lists));
        argv.extend_from_slice(arguments);
        let mut env = self.toolchain.environment();
        env.extend(
            self.language
                .env
                .iter()
                .map(|(name, value)| format!("{name}={}", variables.fill(value))),
        );
        env.extend(
            sanitize::ENVIRONMENT
                .map(String::from)
                .into_iter()
                .filter(|_| self.is_sanitized),
        );
        Command {
            argv,
            env,
            read: [&self.toolchain.read[..], &self.read].concat(),
            software: self.toolchain.software.clone(),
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
        let place = if self.runs_in_place(&CaseFiles::default()) {
            Place::Work
        } else {
            Place::Build
        };
        let variables = self.variables.clone().with("dir", place.path());
        let mut argv = self
            .toolchain
            .resolve(variables.fill_command(&self.language.locate, &self.language.lists));
        let usual = format!("{}/program", place.path());
        // A case with files of its own ran the same build from another folder.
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
