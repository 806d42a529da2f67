//! Builds and runs a problem's *tools*: the checkers, generators and validators that the staff wrote. They run in the
//! sandbox like any other program.

use std::{sync::Arc, time::Duration};

use tempfile::TempDir;

use super::Judge;
use crate::{
    build::{Build, CaseFiles, Executable, Mode, Target},
    error::{Result, usage},
    file_name::stem,
    model::Limits,
    problem::{Case, File, Problem, Tool},
    sandbox::{Command, Ending, Finished, Streams},
    submission::program_for_tool,
    text,
};

const TOOL_LIMITS: Limits = Limits {
    time: Duration::from_secs(60),
    memory_mib: 2048,
    output_mib: 256,
};

/// One of a problem's tools, built and ready to run.
#[derive(Debug, Clone)]
pub struct BuiltTool<'a> {
    /// The tool's path, which names it in messages.
    pub label: String,
    /// The cache key of the tool's build.
    pub key: String,
    executable: Arc<Executable<'a>>,
    files: Vec<File>,
}

impl BuiltTool<'_> {
    pub fn streams(&self) -> Streams {
        self.executable.streams(Mode::Stdio)
    }

    /// Describes how a run of this tool ended, with its error output. The text starts with a verb, to follow "it" or
    /// "but".
    pub fn ending(&self, run: &Finished) -> String {
        let ending = run.facts.ending.to_string();
        let crash = self.executable.read_crash(&run.log);
        let error_output = text::excerpt(
            if crash.words.is_empty() {
                crash.debug.trim()
            } else {
                &crash.words
            }
            .as_bytes(),
            600,
        );
        let description = if error_output.is_empty() {
            ending
        } else {
            format!("{ending}: {error_output}")
        };
        description + &run.refusals.remark()
    }
}

/// What a problem's validators say about a case's input.
pub enum Validity {
    Valid,
    /// The text names the validator that rejected the input, and gives its message.
    Invalid(String),
}

impl<'a> Judge<'a> {
    /// Builds a tool. One that does not build is an error in the problem.
    pub fn tool(&self, problem: &Problem, tool: &Tool) -> Result<BuiltTool<'a>> {
        let label = tool.path.display().to_string();
        if tool.is_scripted() {
            let (key, executable) = self.builder.build_scripted(tool)?;
            return Ok(BuiltTool {
                label,
                key,
                executable: Arc::new(executable),
                files: tool.files.clone(),
            });
        }
        let program = program_for_tool(self.builder.languages, tool, None, None)
            .map_err(|cause| usage!("{label}: {cause}"))?;
        let target = Target::in_environment(problem.task.environment.as_ref());
        match self.builder.build(&target, &program, true)? {
            Build::Ready(executable) => Ok(BuiltTool {
                label,
                key: self.builder.key(&target, &program)?,
                executable,
                files: tool.files.clone(),
            }),
            Build::Rejected(errors) => Err(usage!("{label} does not build:\n{errors}")),
        }
    }

    /// Whether the tool has its own scripts, or a source file in a known language.
    pub fn knows_language_of(&self, tool: &Tool) -> bool {
        tool.is_scripted()
            || tool
                .files
                .iter()
                .any(|file| self.builder.languages.of_file(&file.name).is_some())
    }

    /// Returns the command that runs a tool. If there are `files`, it also returns a working folder with those and the
    /// tool's own files, which the caller must keep until the command has run.
    pub(super) fn tool_command(
        &self,
        tool: &BuiltTool,
        arguments: &[String],
        time: Duration,
        files: &[File],
    ) -> Result<(Command, Option<TempDir>)> {
        let all = || tool.files.iter().chain(files);
        let working = (!files.is_empty())
            .then(|| self.temporary_folder_with(all()))
            .transpose()?;
        let files = CaseFiles {
            folder: working.as_ref().map(TempDir::path),
            names: files.iter().map(|file| &*file.name).collect(),
        };
        let limits = Limits {
            time,
            ..TOOL_LIMITS
        };
        let command = tool
            .executable
            .command_among(&files, Mode::Stdio, limits, arguments);
        Ok((command, working))
    }

    /// Runs a tool's command in the sandbox, with `input` on its standard input.
    pub(super) fn run_command(
        &self,
        tool: &BuiltTool,
        command: &Command,
        input: &[u8],
    ) -> Result<Finished> {
        let _shared_lock = self.lock_shared();
        self.sandbox.run(command, input, tool.streams())
    }

    fn run_tool(
        &self,
        tool: &BuiltTool,
        arguments: &[String],
        input: &[u8],
        files: &[File],
    ) -> Result<Finished> {
        let (command, _working) = self.tool_command(tool, arguments, TOOL_LIMITS.time, files)?;
        self.run_command(tool, &command, input)
    }

    /// Runs a tool such as a generator, and returns its standard output. `arguments` is split as a shell would split
    /// it.
    pub fn tool_output(&self, tool: &BuiltTool, arguments: &str, input: &[u8]) -> Result<Vec<u8>> {
        let argv = shlex::split(arguments)
            .ok_or_else(|| usage!("`{arguments}` has a quote that never closes"))?;
        let run = self.run_tool(tool, &argv, input, &[])?;
        match run.facts.ending {
            Ending::Exited(0) => Ok(run.stdout),
            _ => Err(usage!(
                "{} {arguments}: it {}",
                tool.label,
                tool.ending(&run)
            )),
        }
    }

    /// Builds the problem's input validators.
    pub fn validators(&self, problem: &Problem) -> Result<Vec<BuiltTool<'a>>> {
        problem
            .staff_programs
            .validators
            .iter()
            .map(|tool| self.tool(problem, tool))
            .collect()
    }

    /// Runs each validator on a case's input, and stops at the first that rejects it.
    pub fn validate(
        &self,
        problem: &Problem,
        validators: &[BuiltTool],
        case: &Case,
    ) -> Result<Validity> {
        for validator in validators {
            let specific_args = case.args_by_validator.get(stem(&validator.label));
            let run = self.run_tool(
                validator,
                specific_args.unwrap_or(&case.validator_args),
                &case.input()?,
                &case.setup.files,
            )?;
            match run.facts.ending {
                Ending::Exited(status) if problem.conventions.valid_statuses.contains(&status) => {}
                _ => {
                    return Ok(Validity::Invalid(format!(
                        "{} {}",
                        validator.label,
                        validator.ending(&run)
                    )));
                }
            }
        }
        Ok(Validity::Valid)
    }
}
