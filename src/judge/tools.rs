//! Builds and runs a problem's *tools*: the checkers, generators and validators that the staff wrote. They run in the
//! sandbox like any other program.

use std::{
    sync::{Arc, PoisonError},
    time::Duration,
};

use tempfile::TempDir;

use super::{Judge, Prepared, kind::Answer};
use crate::{
    build::{Build, CaseFiles, Executable, Mode, Target},
    error::{Result, fault, usage},
    file_name::stem,
    model::{Limits, Program, Verdict},
    problem::{Case, File, Problem, Solution, Tool},
    sandbox::{Command, Ending, Finished, Streams},
    submission::{program_for_suite, program_of_tool},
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
        let words = text::excerpt(
            if crash.words.is_empty() {
                crash.debug.trim()
            } else {
                &crash.words
            }
            .as_bytes(),
            600,
        );
        let told = if words.is_empty() {
            ending
        } else {
            format!("{ending}: {words}")
        };
        told + &run.refusals.remark()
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
    pub fn tool(&self, tool: &Tool) -> Result<BuiltTool<'a>> {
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
        let program = program_of_tool(self.builder.languages, tool, None, None)
            .map_err(|cause| usage!("{label}: {cause}"))?;
        let target = Target::default();
        match self.builder.build(&target, &program, true)? {
            Build::Ready(executable) => Ok(BuiltTool {
                label,
                key: self.builder.key(&target, &program)?,
                executable,
                files: tool.files.clone(),
            }),
            Build::Rejected(words) => Err(usage!("{label} does not build:\n{words}")),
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
            .then(|| self.folder_of(all()))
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
        let _beside_others = self.floor.read().unwrap_or_else(PoisonError::into_inner);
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
        let words = shlex::split(arguments)
            .ok_or_else(|| usage!("`{arguments}` has a quote that never closes"))?;
        let run = self.run_tool(tool, &words, input, &[])?;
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
            .kit
            .validators
            .iter()
            .map(|tool| self.tool(tool))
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
            let own_args = case.args_by_validator.get(stem(&validator.label));
            let run = self.run_tool(
                validator,
                own_args.unwrap_or(&case.validator_args),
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

    /// Turns one of the staff's solutions into a program that can be built and graded.
    pub fn program_of(&self, problem: &Problem, solution: &Solution) -> Result<Program> {
        if let Some(suite) = problem.task.suite() {
            let program = program_for_suite(self.builder.languages, problem, suite, solution);
            return program.map_err(|cause| usage!("{}: {cause}", solution.tool.path.display()));
        }
        program_of_tool(
            self.builder.languages,
            &solution.tool,
            Some(problem),
            solution.entry.as_deref(),
        )
        .map_err(|cause| usage!("{}: {cause}", solution.tool.path.display()))
    }

    /// Whether this machine has the toolchain for the program's language.
    pub fn can_run(&self, program: &Program) -> bool {
        self.builder
            .languages
            .get(&program.language)
            .and_then(|language| self.builder.version(language))
            .is_ok()
    }

    /// Returns the reference solution. Of several, it takes the first by name that this machine can run, or else the
    /// first.
    pub fn reference_program(&self, problem: &Problem) -> Result<Program> {
        let references = problem
            .kit
            .solutions
            .iter()
            .filter(|solution| solution.is_reference);
        let mut programs: Vec<Result<Program>> = references
            .map(|solution| self.program_of(problem, solution))
            .collect();
        let place = problem.conventions.reference_place;
        let runnable = programs
            .iter()
            .position(|program| program.as_ref().is_ok_and(|program| self.can_run(program)));
        match runnable.or((!programs.is_empty()).then_some(0)) {
            Some(index) => programs.swap_remove(index),
            None => Err(usage!(
                "{}: there is no reference solution; add {place}",
                problem.folder.display()
            )),
        }
    }

    /// Returns a fault if the problem's driver does not build with a reference solution in the language of the
    /// `rejected` program. Such a driver would fail every student.
    pub(super) fn check_driver(&self, prepared: &Prepared, rejected: &Program) -> Result<()> {
        let problem = prepared.problem;
        let references = problem
            .kit
            .solutions
            .iter()
            .filter(|solution| solution.is_reference && !problem.task.driver.is_empty());
        for program in references
            .flat_map(|solution| self.program_of(problem, solution))
            .filter(|program| program.language == rejected.language)
        {
            if let Build::Rejected(words) = self.builder.build(&prepared.target, &program, true)? {
                return Err(fault!(
                    "the driver of {} does not build with its reference solution:\n{words}",
                    problem.name
                ));
            }
        }
        Ok(())
    }

    /// Builds the reference solution.
    pub fn reference(&self, prepared: &Prepared) -> Result<Arc<Executable<'a>>> {
        match self.builder.build(
            &prepared.target,
            &self.reference_program(prepared.problem)?,
            true,
        )? {
            Build::Ready(executable) => Ok(executable),
            Build::Rejected(words) => Err(usage!(
                "the reference solution of {} does not build:\n{words}",
                prepared.problem.name
            )),
        }
    }

    /// Runs the reference on a case, and returns its output as the case's answer.
    pub fn answer(
        &self,
        prepared: &Prepared<'a>,
        reference: &Executable<'a>,
        case: &Case,
    ) -> Result<Answer> {
        let job = self.job(prepared, reference, case);
        let mut run = job.run()?;
        if let Some(excuse) = run.excuse.take() {
            return Err(fault!(
                "the reference solution of {} gives no sure answer here: {excuse}",
                prepared.problem.name
            ));
        }
        let answer = match run.failure.take() {
            Some(failure) if failure.verdict == Verdict::JudgeError => {
                return Err(fault!("{}", failure.message));
            }
            Some(failure) => Err(format!("{}, {}", failure.verdict, failure.message)),
            None => prepared.kind.answer(job, run),
        };
        answer.map_err(|cause| {
            usage!(
                "the reference solution of {} fails: {cause}",
                prepared.problem.name
            )
        })
    }
}
