//! The kinds of test: standard input and output, calls, interactive problems and unit-test suites.
//!
//! Each implements [`Kind`] in its own module, and has one line in [`for_problem`].

mod by_method;
mod calls;
mod comparison;
mod driver_time;
mod interactive;
mod prompts;
pub mod replies;
mod streams;
pub(super) mod suite;

use super::{Attempt, Job, Judge, Prepared, attempt::Run, same_output};
use crate::{
    build::Executable,
    error::Result,
    model::{CaseResult, Verdict},
    problem::{Case, File, Problem, Tests},
};

/// The expected output of a case, in the form in which the case's files store it.
#[derive(Default)]
pub struct Answer {
    /// The contents of the answer file.
    pub text: Vec<u8>,
    /// The files that a program must write.
    pub writes: Vec<File>,
}

/// How one kind of test runs a program and checks what it did.
pub trait Kind: Sync {
    /// Runs the program, and leaves its output unchecked.
    fn run(&self, job: Job) -> Result<Run>;

    /// Checks the output of a run that neither crashed nor went over a limit.
    fn check<'a>(
        &self,
        judge: &Judge<'a>,
        prepared: &Prepared<'a>,
        case: &Case,
        run: &mut Run,
    ) -> Result<CaseResult>;

    /// Runs the program and judges it.
    fn attempt(&self, job: Job) -> Result<Attempt> {
        job.judge.judge_run(job.prepared, job.case, self.run(job)?)
    }

    /// Whether one process takes all of a program's cases.
    fn runs_together(&self) -> bool {
        false
    }

    /// Runs and judges several cases, and returns one attempt for each, in the same order.
    fn attempt_together(&self, job: Job, cases: &[&Case]) -> Result<Vec<Attempt>> {
        cases
            .iter()
            .map(|case| self.attempt(Job { case, ..job }))
            .collect()
    }

    /// Turns the reference's run into the case's answer. The error says why the run cannot serve as one.
    fn answer(&self, job: Job, run: Run) -> Result<Answer, String>;

    /// Returns a diff of two programs' outputs on a case, or `None` if they agree.
    fn difference(
        &self,
        problem: &Problem,
        case: &Case,
        first: &[u8],
        second: &[u8],
    ) -> Option<String>;
}

/// Returns the kind of test that a problem uses.
pub fn for_problem(problem: &Problem) -> &'static dyn Kind {
    match problem.task.tests {
        Tests::Io => &streams::Streams,
        Tests::Calls(_) => &calls::Calls,
        Tests::Interactive(_) => &interactive::Interactive,
        Tests::Suite(_) => &suite::Suite,
    }
}

impl<'a> Judge<'a> {
    /// Returns a job with the options for ordinary grading.
    pub fn job<'j>(
        &'j self,
        prepared: &'j Prepared<'a>,
        executable: &'j Executable<'a>,
        case: &'j Case,
    ) -> Job<'j, 'a> {
        Job {
            judge: self,
            prepared,
            executable,
            case,
            own_time_limit: None,
            measuring_time: None,
            may_fork: self.uses_fork_server(executable.language),
            is_traced: false,
        }
    }

    /// Checks a run's output, unless the run has already failed, and returns the finished attempt.
    pub(super) fn judge_run(
        &self,
        prepared: &Prepared<'a>,
        case: &Case,
        mut run: Run,
    ) -> Result<Attempt> {
        let mut result = match run.failure.take() {
            Some(failure) => failure,
            None => prepared.kind.check(self, prepared, case, &mut run)?,
        };
        if result.verdict == Verdict::Accepted {
            result.passing_output = same_output::identify(prepared.problem, case, &run)?;
        }
        self.note_disk_shortage(prepared.problem.allowance.limits, &mut run, &result);
        Ok(run.judged(case, result))
    }
}

impl Job<'_, '_> {
    /// Runs the case, and leaves its output unchecked.
    pub fn run(self) -> Result<Run> {
        self.prepared.kind.run(self)
    }

    /// Runs the case and checks its output. A fault becomes a JE.
    pub fn attempt(self) -> Attempt {
        self.prepared
            .kind
            .attempt(self)
            .unwrap_or_else(|error| Attempt::fault(self.case, &error))
    }
}
