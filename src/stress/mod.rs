//! Stress testing finds a small input on which a submission fails, to show a student or to add to the tests.
//!
//! The problem's generator makes inputs, its validators check them, and its reference solution answers them.
//! `counterexample` finds a failing input and shrinks it, and `describe` words it for a student. `search` and `class`
//! serve `grader stress`, while `explain` and `growth` add to a graded student's feedback. None of this changes a
//! score.

mod budget;
pub mod class;
mod counterexample;
mod describe;
pub mod explain;
mod growth;
mod scaled_inputs;
pub mod search;
mod set_cover;
mod shrink;
mod timing;

use std::{path::Path, sync::Arc};

use crate::{
    build::Executable,
    check::{Loose, Rule},
    error::{Result, usage},
    judge::{Attempt, BuiltTool, Judge, Prepared, Validity},
    model::Verdict,
    problem::{Case, Checker, interface::Interface},
};

const LARGEST_SIZE: usize = 100;
const CASES_OF_EACH_SIZE: usize = 3;
/// The number of cases in one sweep through the generator's sizes, from the smallest to the largest.
const CASES_PER_SWEEP: usize = LARGEST_SIZE * CASES_OF_EACH_SIZE;
/// Above this, an input is no example that anybody could follow, and may still be most of a hidden case.
pub const MAX_EXAMPLE_BYTES: usize = 2000;

/// The built tools of one problem that stress testing needs: its reference, generator, validators and drawer.
pub struct Stress<'s, 'a> {
    judge: &'s Judge<'a>,
    prepared: &'s Prepared<'a>,
    reference: Arc<Executable<'a>>,
    generator: Option<BuiltTool<'a>>,
    validators: Vec<BuiltTool<'a>>,
    drawer: Option<BuiltTool<'a>>,
}

/// A case with its answer, and the submission's attempt at it.
pub struct Failure {
    case: Case,
    attempt: Attempt,
}

fn input_size(case: &Case) -> usize {
    case.input().map_or(usize::MAX, |input| input.len())
}

/// Whether a failure with this verdict can be expected on a smaller input too, which a timeout cannot.
fn can_shrink(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError)
}

impl<'s, 'a> Stress<'s, 'a> {
    /// Builds the problem's tools.
    pub fn new(judge: &'s Judge<'a>, prepared: &'s Prepared<'a>) -> Result<Self> {
        let problem = prepared.problem;
        let tools: Vec<_> = problem
            .staff_programs
            .generator
            .iter()
            .chain(&problem.staff_programs.drawer)
            .chain(&problem.staff_programs.validators)
            .map(Some)
            .chain([None])
            .collect();
        // Built side by side first; the calls below then find them in the cache.
        judge.in_parallel(&tools, |tool| {
            tool.map_or_else(
                || judge.reference(prepared).is_ok(),
                |tool| judge.tool(prepared.problem, tool).is_ok(),
            )
        });
        Ok(Self {
            judge,
            prepared,
            reference: judge.reference(prepared)?,
            generator: problem
                .staff_programs
                .generator
                .as_ref()
                .map(|tool| judge.tool(prepared.problem, tool))
                .transpose()?,
            validators: judge.validators(problem)?,
            drawer: problem
                .staff_programs
                .drawer
                .as_ref()
                .map(|tool| judge.tool(prepared.problem, tool))
                .transpose()?,
        })
    }

    /// Validates a case and adds the reference's answer. The inner error is a validator's objection.
    fn validate_and_answer(&self, case: Case) -> Result<Result<Case, String>> {
        if let Validity::Invalid(cause) =
            self.judge
                .validate(self.prepared.problem, &self.validators, &case)?
        {
            return Ok(Err(cause));
        }
        let answer = self.judge.answer(self.prepared, &self.reference, &case)?;
        Ok(Ok(case.with_answer(answer.text)))
    }

    /// The reason why a generated case could fail a right program on this problem, if there is one.
    fn why_not_generated(&self) -> Option<&'static str> {
        let problem = self.prepared.problem;
        let is_text = problem.task.interface().is_none_or(Interface::prints);
        if problem.task.suite().is_some() {
            Some("its cases are unit tests")
        } else if problem.cases().any(|(_, case)| case.setup.is_stated) {
            Some("its cases have a `.toml` or files, and a generator gives only standard input")
        } else if is_text
            && matches!(
                problem.judging.checker,
                Checker::BuiltIn(Rule::Loose(Loose::Contains | Loose::Regex))
            )
        {
            Some("the reference's output does not tell what this checker leaves free")
        } else {
            (problem.task.interaction().is_live
                && problem.cases().any(|(_, case)| !case.has_empty_answer()))
            .then_some("the interactor's answers are written by hand")
        }
    }

    /// Returns the generator, or an error that says why no new cases can be made.
    pub fn generator(&self) -> Result<&BuiltTool<'a>> {
        let problem = self.prepared.problem;
        let (folder, fix) = (problem.folder.display(), problem.conventions.generator_fix);
        match (&self.generator, self.why_not_generated()) {
            (Some(generator), None) => Ok(generator),
            (None, _) if problem.task.suite().is_none() => Err(usage!(
                "{folder}: there is no generator to make cases with; {fix}"
            )),
            (_, cause) => Err(usage!(
                "{folder}: new cases cannot be made, since {}",
                cause.unwrap_or_default()
            )),
        }
    }

    fn stress_arguments(&self, seed: u64, size: usize) -> String {
        let pattern = &self.prepared.problem.staff_programs.stress;
        pattern
            .replace("{seed}", &seed.to_string())
            .replace("{size}", &size.to_string())
    }

    /// Runs the generator, and returns the case with the command that made it. The case is not yet validated or
    /// answered.
    fn generate(&self, arguments: &str) -> Result<(Case, String)> {
        let generator = self.generator()?;
        let origin = format!("{} {arguments}", generator.label);
        let input = self.judge.tool_output(generator, arguments, &[])?;
        let case = Case::from_input(self.prepared.problem, input, Path::new(&origin))?;
        Ok((case, origin))
    }

    /// Makes the case with this number in the series for `seed`, validated and answered.
    fn generated(&self, seed: u64, number: usize) -> Result<Case> {
        // It fits an `int`, whatever the generator is written in.
        let own_seed = seed.wrapping_mul(1_000_003).wrapping_add(number as u64) % (1 << 31);
        let size = number / CASES_OF_EACH_SIZE % LARGEST_SIZE + 1;
        let (case, origin) = self.generate(&self.stress_arguments(own_seed, size))?;
        self.validate_and_answer(case)?
            .map_err(|cause| usage!("{origin}: its output is invalid: {cause}"))
    }
}
