//! Records what one process of a suite reported as results in a [`SuiteRunner`].
//!
//! It decides which tests a crash or a failed fixture costs. A test that may have failed only because of earlier tests
//! stays pending, so that the runner tries it in a new process.

use super::{
    messages::unreported_result,
    process::{FinishedTest, StopPoint, TestProcess},
    runner::SuiteRunner,
};
use crate::{
    build::suite::{
        Protocol,
        events::{Outcome, TestOutcome},
    },
    error::{Result, fault},
    judge::{Attempt, attempt::Run, job::Process},
    model::Verdict,
    problem::suite::Test,
    sandbox::{Ending, Stop},
};

/// What became of the tests that finished in one process.
struct Progress {
    /// Whether any of them got a result.
    has_run_one: bool,
    /// The tests that ran out of memory after other tests had run. They stay pending.
    postponed: Vec<usize>,
}

impl SuiteRunner<'_, '_, '_> {
    /// Records the results of a process that was to run the `chosen` tests. It is a fault if the process was to run
    /// every test on a student's code, and ended well without reporting any.
    pub(super) fn record_process(
        &mut self,
        test_process: TestProcess,
        chosen: &[usize],
    ) -> Result<()> {
        let TestProcess {
            finished_tests,
            failures_outside_tests,
            unclear,
            observed,
            stopped_in,
            last_segment,
            ..
        } = test_process;
        self.unclear.extend(unclear);
        let has_other_tests = self.compare_with_reference(&observed);
        let is_silent = finished_tests.is_empty()
            && !has_other_tests
            && failures_outside_tests.is_empty()
            && stopped_in.is_none()
            && self.harness.unbuilt.is_empty();
        if is_silent && chosen.len() == self.tests.len() && !self.job.prepared.target.is_for_staff {
            let printed = crate::text::excerpt(last_segment.finished.log.trim_ascii(), 600);
            return Err(fault!(
                "the framework ran none of the tests with this code; see whether it has tests of its own with the suite's names\n{printed}"
            ));
        }
        for &index in chosen {
            self.states[index].first_in_process = chosen[0];
        }
        let progress = self.record_finished_tests(finished_tests, chosen)?;
        self.record_failures_outside_tests(failures_outside_tests, chosen)?;
        self.record_ending(stopped_in, last_segment, chosen, progress)
    }

    /// Whether a process can be told which tests to run. A suite's own command always runs them all.
    fn can_select_tests(&self) -> bool {
        !matches!(self.harness.protocol, Protocol::Printed(_))
    }

    /// Returns the index of a reported test, if it is one of the chosen tests.
    fn index_among(&self, chosen: &[usize], test: &Test) -> Option<usize> {
        chosen
            .iter()
            .copied()
            .find(|&index| self.known[index] == test.id)
    }

    /// Records each test that ran to its end. If a test is reported again, only a pass is replaced.
    fn record_finished_tests(
        &mut self,
        finished_tests: Vec<FinishedTest>,
        chosen: &[usize],
    ) -> Result<Progress> {
        let (mut has_run_one, mut postponed) = (false, Vec::new());
        for finished_test in finished_tests {
            let Some(index) = self.index_among(chosen, &finished_test.test) else {
                continue;
            };
            // Parameters are matched by their positions, which is wrong where the student's code reorders them.
            let name = &finished_test.test.name;
            if !self.tests[index].name.starts_with(name)
                && self.tests.iter().any(|test| test.name == *name)
            {
                self.misplaced_test.get_or_insert_with(|| name.clone());
            }
            self.states[index].is_reported = true;
            self.states[index].is_skipped = finished_test.test_outcome.outcome == Outcome::Skip;
            // Earlier tests may have filled the memory, so this test is tried again in a new process.
            if finished_test.test_outcome.outcome == Outcome::Memory
                && has_run_one
                && self.can_select_tests()
            {
                postponed.push(index);
            } else if self.states[index]
                .result
                .as_ref()
                .is_none_or(|earlier| earlier.verdict == Verdict::Accepted)
            {
                self.states[index].has_ended = !matches!(
                    finished_test.test_outcome.outcome,
                    Outcome::Memory | Outcome::Timeout
                );
                self.set_result(&[index], self.judge_finished_test(index, finished_test)?);
                has_run_one = true;
            }
        }
        Ok(Progress {
            has_run_one,
            postponed,
        })
    }

    /// Gives each failure outside a test, such as in a fixture, to the pending tests that it affects.
    fn record_failures_outside_tests(
        &mut self,
        failures_outside_tests: Vec<(String, TestOutcome, u64)>,
        chosen: &[usize],
    ) -> Result<()> {
        for (prefix, test_outcome, peak_bytes) in failures_outside_tests {
            let affected = Vec::from_iter(
                chosen
                    .iter()
                    .filter(|&&index| self.known[index].starts_with(&prefix)),
            );
            let has_passed = |&&index: &&usize| self.states[index].has_passed();
            if test_outcome.outcome != Outcome::Skip
                && !affected.is_empty()
                && affected.iter().all(has_passed)
            {
                self.unclear.push(format!(
                    "the tests passed, but what runs after them failed, and no one test is to blame: {}",
                    test_outcome.message.lines().next().unwrap_or_default()
                ));
            }
            let result = self
                .job
                .result_from_outcome(&test_outcome, &[], peak_bytes)?;
            self.set_result(
                &self.starting_with(&prefix, chosen),
                Attempt {
                    result,
                    run: Run::default(),
                },
            );
        }
        Ok(())
    }

    /// Records what the way in which the process ended means for the chosen tests.
    fn record_ending(
        &mut self,
        stopped_in: Option<StopPoint>,
        last_segment: Process,
        chosen: &[usize],
        Progress {
            has_run_one,
            postponed,
        }: Progress,
    ) -> Result<()> {
        let job = self.job;
        let has_progress = self.pending(chosen).len() < chosen.len();
        let hit_cumulative_limit = matches!(
            last_segment.finished.facts.ending,
            Ending::Stopped(Stop::Memory | Stop::Output | Stop::Disk | Stop::Threads)
        );
        let running_test = match &stopped_in {
            Some(StopPoint::Test(test)) => self.index_among(chosen, test),
            _ => None,
        };
        match (stopped_in, running_test) {
            // Earlier tests may have used up the limit, so this test is tried again in a new process.
            (_, Some(_)) if hit_cumulative_limit && has_run_one && self.can_select_tests() => {}
            (_, Some(index)) => self.set_result(
                &[index],
                job.judge_early_end(self.harness, last_segment, true)?,
            ),
            // The process ended between tests, and a new one goes on with the rest.
            (Some(_), _) if has_progress && self.can_select_tests() => {}
            (Some(stop_point), _) => {
                let prefix = if let StopPoint::Before(prefix) = &stop_point {
                    prefix.as_str()
                } else {
                    ""
                };
                let lost = Some(self.starting_with(prefix, chosen)).filter(|lost| !lost.is_empty());
                self.set_result(
                    &lost.unwrap_or(self.pending(chosen)),
                    job.judge_early_end(self.harness, last_segment, false)?,
                );
            }
            (None, _) => {
                // A leak is found only as the process ends.
                if job.executable.is_sanitized
                    && job
                        .executable
                        .read_crash(&last_segment.finished.log)
                        .is_sanitizer_report
                {
                    let has_passed = |&&index: &&usize| self.states[index].has_passed();
                    let passed = Vec::from_iter(chosen.iter().filter(has_passed).copied());
                    let mut last_segment = last_segment;
                    last_segment.finished.facts.ending = Ending::Exited(1);
                    self.set_result(
                        &passed,
                        job.judge_early_end(self.harness, last_segment, true)?,
                    );
                }
                for index in self
                    .pending(chosen)
                    .into_iter()
                    .filter(|index| !postponed.contains(index))
                {
                    self.states[index].result =
                        Some(unreported_result(self.harness, &self.tests[index]));
                }
            }
        }
        Ok(())
    }
}
