//! Takes one program through a suite's tests, in as many processes as it takes to give each test a result.
//!
//! If a process ends early, the test that it was in fails, and a new process goes on with the next test. `recording`
//! turns each process's reports into results.

use super::process::{FinishedTest, StopPoint, TestProcess, TestRequest};
use crate::{
    build::suite::{Harness, Protocol},
    error::Result,
    judge::{Attempt, Job},
    model::{CaseResult, Question, QuestionKind, Verdict},
    problem::suite::{Baseline, Test},
};

/// What is known so far about one test with this program.
#[derive(Clone, Default)]
pub struct TestState {
    /// `None` while the test is pending.
    pub result: Option<CaseResult>,
    /// Whether the result is a timeout that a busy machine may have caused.
    pub is_unconfirmed: bool,
    /// Whether the test ran to its end and its process lived on, so that it can safely be run before another.
    pub has_ended: bool,
    /// Whether the framework reported an outcome for the test.
    pub is_reported: bool,
    /// Whether the framework reported the test as skipped.
    pub is_skipped: bool,
    /// The index of the first test that was chosen for the same process. The tests before that one did not run there.
    pub first_in_process: usize,
}

impl TestState {
    pub fn has_passed(&self) -> bool {
        self.result
            .as_ref()
            .is_some_and(|result| result.verdict == Verdict::Accepted)
    }
}

/// The state of running one test program's tests on one student's code. Tests are referred to by their index in
/// `tests`.
pub struct SuiteRunner<'c, 'j, 'a> {
    pub job: Job<'j, 'a>,
    pub harness: &'c Harness,
    /// The command line that starts the tests.
    pub argv: &'c [String],
    /// The tests in the order in which they run, with the ids that they have in this test program.
    pub tests: &'c [Test],
    /// The id of each test.
    pub known: Vec<&'c str>,
    /// The state of each test.
    pub states: Vec<TestState>,
    /// The reasons why the results so far may be incomplete or wrong.
    pub unclear: Vec<String>,
    /// The name of the first test that ran under the id that another test had in the reference's run.
    pub misplaced_test: Option<String>,
    /// The first sign of tampering that the reference does not have.
    tampering: Option<String>,
}

impl<'c, 'j, 'a> SuiteRunner<'c, 'j, 'a> {
    pub fn new(
        job: Job<'j, 'a>,
        harness: &'c Harness,
        argv: &'c [String],
        tests: &'c [Test],
    ) -> Self {
        Self {
            job,
            harness,
            argv,
            tests,
            known: tests.iter().map(|test| test.id.as_str()).collect(),
            states: vec![TestState::default(); tests.len()],
            unclear: Vec::new(),
            misplaced_test: None,
            tampering: None,
        }
    }

    /// Runs the chosen tests in one process, and records nothing.
    fn run_tests(&self, argv: &[String], chosen: &[usize]) -> Result<TestProcess> {
        let wanted = Vec::from_iter(chosen.iter().map(|&index| self.known[index]));
        self.job.run_tests(
            self.harness,
            TestRequest {
                argv,
                known: Some(&self.known),
                wanted: Some(&wanted),
                ..TestRequest::default()
            },
        )
    }

    /// Returns those of the given tests that have no result yet.
    pub fn pending(&self, among: &[usize]) -> Vec<usize> {
        among
            .iter()
            .copied()
            .filter(|&index| self.states[index].result.is_none())
            .collect()
    }

    /// Gives each of these tests the attempt's result.
    pub fn set_result(&mut self, indexes: &[usize], Attempt { result, run }: Attempt) {
        for &index in indexes {
            self.states[index].result = Some(result.clone());
            self.states[index].is_unconfirmed = run.is_unconfirmed;
        }
    }

    /// Judges a finished test. Its weight and texts are taken from the reference's run, since a student's code could
    /// change them.
    pub fn judge_finished_test(
        &self,
        index: usize,
        finished_test: FinishedTest,
    ) -> Result<Attempt> {
        let test = self.tests[index].clone();
        self.job.judge_finished_test(FinishedTest {
            test,
            ..finished_test
        })
    }

    /// Returns those of the given tests that have no result yet, and whose ids have this prefix.
    pub fn starting_with(&self, prefix: &str, among: &[usize]) -> Vec<usize> {
        let mut pending = self.pending(among);
        pending.retain(|&index| self.known[index].starts_with(prefix));
        pending
    }

    /// Runs the chosen tests in one process, and records a result for at least one of them.
    pub fn run(&mut self, argv: &[String], chosen: &[usize]) -> Result<()> {
        let test_process = self.run_tests(argv, chosen)?;
        let mut printed = test_process.last_segment.finished.log.clone();
        printed.extend(
            test_process
                .failures_outside_tests
                .iter()
                .flat_map(|(_, test_outcome, _)| test_outcome.message.bytes()),
        );
        let environment_fault = test_process.last_segment.finished.refusals.excuse(&printed);
        // A finished test is judged with the sandbox's refusals up to its end. Any refusal may be the reason why
        // another test did not finish.
        let has_ended = |index: &usize| {
            test_process
                .finished_tests
                .iter()
                .any(|finished_test| finished_test.test.id == self.known[*index])
        };
        let unfinished = Vec::from_iter(chosen.iter().copied().filter(|index| !has_ended(index)));
        self.record_process(test_process, chosen)?;
        if let Some(environment_fault) = environment_fault {
            for index in unfinished {
                if let Some(result) = &mut self.states[index].result {
                    *result = Attempt::fault(self.job.case, &environment_fault).result;
                }
            }
        }
        Ok(())
    }

    /// Notes the tests and signs of tampering that a run had and the reference's did not. Returns whether it had any
    /// such tests.
    pub fn compare_with_reference(&mut self, observed: &Baseline) -> bool {
        let Some(suite) = self.job.prepared.problem.task.suite() else {
            return false;
        };
        let sign = observed
            .tampering
            .difference(&suite.baseline.tampering)
            .next();
        self.tampering = self.tampering.take().or(sign.cloned());
        let other = observed
            .collected
            .difference(&suite.baseline.collected)
            .next();
        self.unclear.extend(other.map(|id| {
            format!(
                "with this code the suite has the test {id}, which it lacks with the reference, so the tests cannot be matched; see what the suite makes its tests from"
            )
        }));
        other.is_some()
    }

    /// Retries each test that failed in a process without the earlier tests, this time after them, since a test may
    /// depend on state that they leave behind. Only a pass replaces the first result.
    fn retry_after_earlier_tests(&mut self) -> Result<()> {
        let failed_without_earlier_tests = |&index: &usize| {
            let TestState {
                result,
                first_in_process,
                ..
            } = &self.states[index];
            result.as_ref().is_some_and(|result| {
                [Verdict::WrongAnswer, Verdict::RuntimeError].contains(&result.verdict)
            }) && self.states[..*first_in_process]
                .iter()
                .any(|earlier| earlier.has_ended)
        };
        let mut to_retry =
            Vec::from_iter((0..self.tests.len()).filter(failed_without_earlier_tests));
        while let Some(&last) = to_retry.last() {
            let chosen = Vec::from_iter(
                (0..=last)
                    .filter(|index| self.states[*index].has_ended || to_retry.contains(index)),
            );
            let (test_process, count) = (self.run_tests(self.argv, &chosen)?, to_retry.len());
            self.compare_with_reference(&test_process.observed);
            let mut take = |known: &[&str], test: &Test| {
                to_retry
                    .extract_if(.., |index| known[*index] == test.id)
                    .next()
            };
            for finished_test in test_process.finished_tests {
                if let Some(index) = take(&self.known, &finished_test.test) {
                    let attempt = self.judge_finished_test(index, finished_test)?;
                    self.states[index].has_ended = true;
                    if attempt.result.verdict == Verdict::Accepted {
                        self.set_result(&[index], attempt);
                    }
                }
            }
            if let Some(StopPoint::Test(test)) = &test_process.stopped_in
                && let Some(index) = take(&self.known, test)
            {
                self.states[index].has_ended = false;
            }
            if to_retry.len() == count {
                break;
            }
        }
        Ok(())
    }

    /// Runs the wanted tests, adds any questions to their results, and returns the state of every test. Where tests
    /// share a process, those before a wanted one run too, so that a result does not depend on which tests are wanted.
    pub fn finish(mut self, wanted: &[usize]) -> Result<Vec<TestState>> {
        let needed = Vec::from_iter(0..wanted.iter().max().map_or(0, |last| last + 1));
        if let Protocol::Printed(_) = self.harness.protocol {
            self.run_printed(wanted)?;
        } else if self.job.executable.is_sanitized {
            // Each test runs alone, so that a leak can be blamed on one test.
            for &index in wanted {
                self.run(self.argv, &[index])?;
            }
        } else {
            while !self.pending(&needed).is_empty() {
                self.run(self.argv, &self.pending(&needed))?;
            }
            self.retry_after_earlier_tests()?;
        }
        if let Some(name) = &self.misplaced_test
            && !self.states.iter().all(TestState::has_passed)
        {
            self.unclear.push(format!(
                "with this code {name} runs in another test's place, so the tests cannot be matched; see what the suite makes its tests from"
            ));
        }
        if let Some(sign) = &self.tampering {
            let text = format!(
                "the code may pass tests without being right, since {}; read it",
                crate::text::visible_line(sign)
            );
            let results = self.states.iter_mut().flat_map(|state| &mut state.result);
            // Tampering that earned nothing leaves no doubt about the score.
            for result in results.filter(|result| {
                result.verdict == Verdict::Accepted || result.score.is_some_and(|score| score > 0.0)
            }) {
                result.doubt = Some(Question::new(QuestionKind::Tampering, &text).into());
            }
        }
        if let Some(cause) = self.unclear.first() {
            let question = Question::new(
                QuestionKind::UnclearResults,
                crate::text::visible_line(cause),
            );
            for result in self.states.iter_mut().flat_map(|state| &mut state.result) {
                result.doubt.get_or_insert_with(|| question.clone().into());
            }
        }
        Ok(self.states)
    }
}
