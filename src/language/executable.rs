//! A finished build, and the sandboxed commands that run it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Language, sanitize, suite::Harness, template::Variables, toolchain::Toolchain};
use crate::{
    model::{Limits, MIB, Program, Source},
    sandbox::{Bounds, Command, Streams},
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
    /// The student's own files, as messages name them.
    pub file_names: Vec<String>,
    /// The student's own files as they were built, without the problem's.
    pub sources: Vec<Source>,
    /// Its program, where it takes another build to tell where its time goes.
    pub to_rebuild: Option<Program>,
    /// For each of the interface's methods, its name in this program.
    pub spellings: Vec<String>,
    pub is_sanitized: bool,
    /// Where it was built with a suite.
    pub harness: Option<Harness>,
    pub(super) toolchain: Arc<Toolchain>,
    pub(super) variables: Variables,
    pub(super) read: Vec<PathBuf>,
    /// It starts other programs, as a package's `run` script does.
    pub(super) is_script: bool,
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

    pub fn command(&self, mode: Mode, limits: Limits, arguments: &[String]) -> Command {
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
            .with("mode", mode);
        let mut argv = self
            .toolchain
            .resolve(variables.fill_command(words, &self.language.lists));
        argv.extend_from_slice(arguments);
        let mut env = vec!["LANG=C.UTF-8".to_owned()];
        env.extend(self.toolchain.library_path.clone());
        env.extend(
            self.language
                .env
                .iter()
                .map(|(name, value)| format!("{name}={}", variables.fill(value))),
        );
        env.extend(self.is_script.then(|| self.toolchain.path_variable()));
        env.extend(
            sanitize::ENVIRONMENT
                .map(String::from)
                .into_iter()
                .filter(|_| self.is_sanitized),
        );
        Command {
            argv,
            env,
            cwd: self.folder.clone(),
            read: self.read.clone(),
            write: Vec::new(),
            may_spawn: self.is_script,
            reads_own_maps: self.toolchain.reads_own_maps,
            is_sanitized: self.is_sanitized,
            bounds: Bounds {
                time: Some(limits.time),
                memory_bytes: self.memory_bound(limits),
                // Room for a million frames. Only the part that is touched counts as memory.
                stack_bytes: self
                    .language
                    .stack
                    .unwrap_or(limits.memory_mib.clamp(256, 1024))
                    * MIB,
                output_bytes: limits.output_mib * MIB,
                folder_bytes: None,
                partner_time: None,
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
        let mut argv = self.toolchain.resolve(
            self.variables
                .fill_command(&self.language.locate, &self.language.lists),
        );
        let usual = self.folder.join("program");
        if let Some((word, program)) = argv
            .iter_mut()
            .find(|word| usual == Path::new(word))
            .zip(program)
        {
            program.clone_into(word);
        }
        let mut command = self.command(Mode::Stdio, limits, &[]);
        command.read.push(argv.first()?.into());
        command.is_sanitized = false;
        command.argv = [argv, addresses.to_vec()].concat();
        Some(command)
    }
}
