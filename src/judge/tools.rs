//! Builds and runs a problem's own programs. They are sandboxed like any other.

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

#[derive(Debug, Clone)]
pub struct BuiltTool<'a> {
    pub label: String,
    pub key: String,
    executable: Arc<Executable<'a>>,
    files: Vec<File>,
}

impl BuiltTool<'_> {
    pub fn streams(&self) -> Streams {
        self.executable.streams(Mode::Stdio)
    }
    /// How a run ended, and its last words, to follow "it" or "but".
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

pub enum Validity {
    Valid,
    /// With the validator's words.
    Invalid(String),
}

impl<'a> Judge<'a> {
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

    pub fn knows_language_of(&self, tool: &Tool) -> bool {
        tool.is_scripted()
            || tool
                .files
                .iter()
                .any(|file| self.builder.languages.of_file(&file.name).is_some())
    }

    /// With `files`, it works in a folder that holds them and its own.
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

    /// What a generator or a drawing program prints.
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

    pub fn validators(&self, problem: &Problem) -> Result<Vec<BuiltTool<'a>>> {
        problem
            .kit
            .validators
            .iter()
            .map(|tool| self.tool(tool))
            .collect()
    }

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

    pub fn can_run(&self, program: &Program) -> bool {
        self.builder
            .languages
            .get(&program.language)
            .and_then(|language| self.builder.version(language))
            .is_ok()
    }

    /// Of several, the first by name that this machine can run.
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

    /// A driver that does not build with the staff's own solution would fail every student.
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

    /// What the reference makes of a case.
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
