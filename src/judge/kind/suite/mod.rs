//! The kind of test in which the cases are the unit tests of a suite, which run together in one process.
//!
//! `listing` finds the tests by running the reference. `runner` takes a student's program through them, with `process`
//! for each process and `messages` for each result. `open_tests` and `feedback` keep hidden tests out of what students
//! read. A suite that is a course's own checker is run by `checker` instead, and one of notebooks by `notebook`.

mod checker;
mod feedback;
mod listing;
mod messages;
mod notebook;
pub mod open_tests;
mod printed;
mod process;
mod recording;
mod runner;

use super::{Answer, Attempt, Job, Judge, Kind, Prepared, Run, suite::runner::SuiteRunner};
use crate::{
    build::suite::{Launch, events},
    error::{Error, Result, usage},
    model::CaseResult,
    problem::{
        Case, Problem,
        suite::{IN_FILE, Test},
    },
};

/// The [`Kind`] of a problem with a suite. Its cases can only be run together, and have no inputs or answers.
pub struct Suite;

/// Returns the error for an operation that needs a case's input or answer.
fn no_outputs_error(problem: &Problem) -> Error {
    usage!(
        "{}: its cases are the tests in suite/, which have no inputs or answers",
        problem.name
    )
}

/// Returns the test with the id that it has inside this launch's test program, or `None` if it belongs to another
/// launch.
fn test_in_launch(launch: &Launch, test: &Test) -> Option<Test> {
    let (file, id) = test.id.split_once(IN_FILE).unwrap_or(("", &test.id));
    (file == launch.file).then(|| Test {
        id: id.to_owned(),
        ..test.clone()
    })
}

impl Kind for Suite {
    fn run(&self, job: Job) -> Result<Run> {
        Err(no_outputs_error(job.prepared.problem))
    }

    fn check<'a>(
        &self,
        _: &Judge<'a>,
        prepared: &Prepared<'a>,
        _: &Case,
        _: &mut Run,
    ) -> Result<CaseResult> {
        Err(no_outputs_error(prepared.problem))
    }

    fn runs_together(&self) -> bool {
        true
    }

    fn attempt_together(&self, job: Job, cases: &[&Case]) -> Result<Vec<Attempt>> {
        let problem = job.prepared.problem;
        let (harness, suite) = job
            .executable
            .harness
            .as_ref()
            .zip(problem.task.suite())
            .ok_or_else(|| no_outputs_error(problem))?;
        let decided = match suite.framework.course_checker() {
            Some(checker) => Some(job.attempt_with_checker(checker, cases)?),
            None if suite.notebooks.is_some() => Some(job.attempt_notebooks(harness, cases)?),
            None => None,
        };
        if let Some(mut attempts) = decided {
            for (Attempt { result, .. }, case) in attempts.iter_mut().zip(cases) {
                let scale = case.test.as_ref().map_or(0.0, |(_, about)| about.scale);
                result.score = result.score.map(|score| score * scale);
            }
            return Ok(attempts);
        }
        let is_case_of =
            |case: &Case, test: &Test| case.test.as_ref().is_some_and(|(id, _)| *id == test.id);
        let mut states = Vec::new();
        for launch in &harness.launches {
            let (listed, launch_tests): (Vec<&Test>, Vec<Test>) = suite
                .tests
                .iter()
                .filter_map(|test| Some((test, test_in_launch(launch, test)?)))
                .unzip();
            let wanted = Vec::from_iter(
                (0..launch_tests.len())
                    .filter(|&index| cases.iter().any(|case| is_case_of(case, listed[index]))),
            );
            if !wanted.is_empty() {
                states.extend(listed.into_iter().zip(
                    SuiteRunner::new(job, harness, &launch.words, &launch_tests).finish(&wanted)?,
                ));
            }
        }
        let attempt = |case: &&Case| {
            let (id, about) = case.test.clone().unwrap_or_default();
            let state = states
                .iter()
                .find(|(test, _)| test.id == id)
                .map(|(_, state)| state.clone())
                .unwrap_or_default();
            let mut result = state
                .result
                .unwrap_or_else(|| messages::unreported_result(harness, &events::named(&id)));
            result.score = result.score.map(|score| score * about.scale);
            Attempt {
                result,
                run: Run {
                    is_unconfirmed: state.is_unconfirmed,
                    ..Run::default()
                },
            }
        };
        Ok(cases.iter().map(attempt).collect())
    }

    fn answer(&self, job: Job, _: Run) -> Result<Answer, String> {
        Err(no_outputs_error(job.prepared.problem).to_string())
    }

    fn difference(&self, _: &Problem, _: &Case, _: &[u8], _: &[u8]) -> Option<String> {
        None
    }
}
