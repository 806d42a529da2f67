//! Judges a hand-in by a course's own checker.
//!
//! `commands` runs the `[[test]]` commands one by one. `whole` runs a checker that decides all tests at once, and
//! `gradescope` and `check50` read the reports of the two that there are.

mod check50;
mod commands;
mod gradescope;
mod whole;

use tempfile::TempDir;

use crate::{
    error::Result,
    judge::{
        Attempt, Job,
        attempt::Run,
        job::{GREETING, Process},
    },
    problem::{
        Case,
        suite::{CourseChecker, Test},
    },
    sandbox::{Ending, Streams},
};

/// One run of a checker's command.
struct CheckerRun {
    /// Its `failure` is set only if the command was killed. Its `debug` is all that the command printed.
    run: Run,
    exit_status: i32,
    /// The folder with a whole checker's report.
    results: TempDir,
}

impl Job<'_, '_> {
    /// Runs one of a checker's commands, with fair timing.
    fn run_checker_command(&self, checker: &CourseChecker, argv: &[String]) -> Result<CheckerRun> {
        let execute = |job: Job, grace| {
            let (limits, results) = (job.limits(), job.judge.cache.temporary()?);
            let mut command = job
                .executable
                .checker_command(checker, argv, limits, results.path());
            command.bounds.time = Some(limits.time.mul_f64(grace));
            command.is_traced |= job.is_traced;
            let streams = Streams {
                merged: false,
                side: false,
            };
            let finished = job.judge.sandbox.run(&command, &[], streams)?;
            Self::check_rlimits(&command, &finished)?;
            Ok((finished.facts, (finished, results)))
        };
        let ((mut finished, results), is_rerun) =
            self.run_with_fair_timing(execute, |(finished, _)| finished)?;
        // An exit status is the command's answer, and no crash.
        let mut exit_status = 0;
        if let Ending::Exited(status) = &mut finished.facts.ending {
            exit_status = std::mem::take(status);
        }
        // No driver takes part, so there is none whose start could be missed.
        finished.side = GREETING.into();
        let printed = [&*finished.stdout, &finished.log].join(&b'\n');
        let mut run = self.interpret(
            Process {
                finished,
                is_rerun,
                folder: None,
            },
            true,
        )?;
        run.environment_fault = run.environment_fault.or(run.refusals.excuse(&printed));
        run.debug = printed.trim_ascii().to_vec();
        Ok(CheckerRun {
            run,
            exit_status,
            results,
        })
    }

    /// Lists the checker's tests. This job's program is the reference.
    pub(super) fn checker_tests(&self, checker: &CourseChecker) -> Result<Vec<Test>> {
        match checker {
            CourseChecker::Commands { tests, .. } => {
                Ok(tests.iter().map(commands::listed).collect())
            }
            _ => self.list_whole(checker),
        }
    }

    /// Returns one attempt for each case, in the same order. A score is in the units of its test's weight.
    pub(super) fn attempt_with_checker(
        &self,
        checker: &CourseChecker,
        cases: &[&Case],
    ) -> Result<Vec<Attempt>> {
        let tests = cases.iter().flat_map(|case| &case.test);
        let ids = Vec::from_iter(tests.map(|(id, _)| id.as_str()));
        match checker {
            CourseChecker::Commands { tests, .. } => self.attempt_commands(checker, tests, &ids),
            _ => self.attempt_whole(checker, &ids),
        }
    }
}

/// Copies an attempt, with as much of its run as is looked at later.
pub(super) fn copy_of(attempt: &Attempt) -> Attempt {
    Attempt {
        result: attempt.result.clone(),
        run: Run {
            is_unconfirmed: attempt.run.is_unconfirmed,
            ..Run::default()
        },
    }
}
