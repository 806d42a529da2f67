//! The kinds of test. Each is one file, and a line in [`of`].

mod by_method;
mod calls;
mod driver_time;
mod interactive;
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

/// As a case's files hold it.
#[derive(Default)]
pub struct Answer {
    pub text: Vec<u8>,
    pub writes: Vec<File>,
}

pub trait Kind: Sync {
    /// Runs the program, and leaves its output unchecked.
    fn run(&self, job: Job) -> Result<Run>;

    /// Judges a run that ended well.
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

    /// One attempt for each case, in their order.
    fn attempt_together(&self, job: Job, cases: &[&Case]) -> Result<Vec<Attempt>> {
        cases
            .iter()
            .map(|case| self.attempt(Job { case, ..job }))
            .collect()
    }

    /// What the reference's run makes the case's answer, or why it makes none.
    fn answer(&self, job: Job, run: Run) -> Result<Answer, String>;

    /// Where two outputs part, if they do.
    fn difference(
        &self,
        problem: &Problem,
        case: &Case,
        first: &[u8],
        second: &[u8],
    ) -> Option<String>;
}

pub fn for_problem(problem: &Problem) -> &'static dyn Kind {
    match problem.task.tests {
        Tests::Io => &streams::Streams,
        Tests::Calls(_) => &calls::Calls,
        Tests::Interactive(_) => &interactive::Interactive,
        Tests::Suite(_) => &suite::Suite,
    }
}

impl<'a> Judge<'a> {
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
            measuring_time: None,
            may_fork: self.forks(executable.language),
            is_traced: false,
        }
    }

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
        self.excuse_for_the_disk(prepared.problem.allowance.limits, &mut run, &result);
        Ok(run.judged(case, result))
    }
}

impl Job<'_, '_> {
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
