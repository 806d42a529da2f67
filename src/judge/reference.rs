//! Finds, builds and runs the staff's solutions, above all the reference solution, whose outputs are the cases'
//! answers.

use std::sync::Arc;

use super::{Judge, Prepared, kind::Answer};
use crate::{
    build::{Build, Executable},
    error::{Result, fault, usage},
    model::{Program, Verdict},
    problem::{Case, Problem, Solution},
    submission::{program_for_suite, program_for_tool},
};

impl<'a> Judge<'a> {
    /// Turns one of the staff's solutions into a program that can be built and graded.
    pub fn program_of(&self, problem: &Problem, solution: &Solution) -> Result<Program> {
        if let Some(suite) = problem.task.suite() {
            let program = program_for_suite(self.builder.languages, problem, suite, solution);
            return program.map_err(|cause| usage!("{}: {cause}", solution.tool.path.display()));
        }
        program_for_tool(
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
            .staff_programs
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
            .staff_programs
            .solutions
            .iter()
            .filter(|solution| solution.is_reference && !problem.task.driver.is_empty());
        for program in references
            .flat_map(|solution| self.program_of(problem, solution))
            .filter(|program| program.language == rejected.language)
        {
            if let Build::Rejected(errors) = self.builder.build(&prepared.target, &program, true)? {
                return Err(fault!(
                    "the driver of {} does not build with its reference solution:\n{errors}",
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
            Build::Rejected(errors) => Err(usage!(
                "the reference solution of {} does not build:\n{errors}",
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
        if let Some(environment_fault) = run.environment_fault.take() {
            return Err(fault!(
                "the reference solution of {} gives no reliable answer here: {environment_fault}",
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
