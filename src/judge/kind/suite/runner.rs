//! Takes one program through a suite's tests, in as many processes as it takes to give each test a result.
//!
//! If a process ends early, the test that it was in fails, and a new process goes on with the next test. `recording`
//! turns each process's reports into results.

use super::{
    messages::absent,
    process::{Ended, Order, Place, TestProcess},
};
use crate::{
    build::suite::{Harness, Protocol, events::Outcome},
    error::{Result, fault},
    judge::{Attempt, Job, attempt::Run},
    model::{CaseResult, Question, QuestionKind, Verdict},
    problem::suite::{Baseline, Test},
    sandbox::{Ending, Stop},
};

/// What is known so far about one test with this program.
#[derive(Clone, Default)]
pub struct Settled {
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
    company_from: usize,
}

/// The state of running one test program's tests on one student's code. Tests are referred to by their index in
/// `tests`.
pub struct SuiteRunner<'c, 'j, 'a> {
    pub job: Job<'j, 'a>,
    pub harness: &'c Harness,
    /// The command line that starts the tests.
    pub words: &'c [String],
    /// The tests in the order in which they run, with the ids that they have in this test program.
    tests: &'c [Test],
    /// The id of each test.
    pub known: Vec<&'c str>,
    /// The state of each test.
    pub settled: Vec<Settled>,
    /// The reasons why the results so far may be incomplete or wrong.
    unclear: Vec<String>,
    /// The name of the first test that ran under the id that another test had in the reference's run.
    moved: Option<String>,
    /// The first sign of tampering that the reference does not have.
    tampering: Option<String>,
}

impl<'c, 'j, 'a> SuiteRunner<'c, 'j, 'a> {
    pub fn new(
        job: Job<'j, 'a>,
        harness: &'c Harness,
        words: &'c [String],
        tests: &'c [Test],
    ) -> Self {
        Self {
            job,
            harness,
            words,
            tests,
            known: tests.iter().map(|test| test.id.as_str()).collect(),
            settled: vec![Settled::default(); tests.len()],
            unclear: Vec::new(),
            moved: None,
            tampering: None,
        }
    }

    /// Runs the chosen tests in one process, and records nothing.
    fn run_tests(&self, words: &[String], chosen: &[usize]) -> Result<TestProcess> {
        let wanted = Vec::from_iter(chosen.iter().map(|&index| self.known[index]));
        self.job.run_tests(
            self.harness,
            Order {
                words,
                known: Some(&self.known),
                wanted: Some(&wanted),
                is_patient: false,
            },
        )
    }

    /// Returns those of the given tests that have no result yet.
    pub fn open(&self, among: &[usize]) -> Vec<usize> {
        among
            .iter()
            .copied()
            .filter(|&index| self.settled[index].result.is_none())
            .collect()
    }

    /// Gives each of these tests the attempt's result.
    fn settle(&mut self, indexes: &[usize], Attempt { result, run }: Attempt) {
        for &index in indexes {
            self.settled[index].result = Some(result.clone());
            self.settled[index].is_unconfirmed = run.is_unconfirmed;
        }
    }

    /// Judges a finished test. Its weight and texts are taken from the reference's run, since a student's code could
    /// change them.
    fn attempt_of(&self, index: usize, ended: Ended) -> Result<Attempt> {
        let test = self.tests[index].clone();
        self.job.attempt_of(Ended { test, ..ended })
    }

    /// Returns those of the given tests that have no result yet, and whose ids have this prefix.
    fn starting_with(&self, start: &str, among: &[usize]) -> Vec<usize> {
        let mut open = self.open(among);
        open.retain(|&index| self.known[index].starts_with(start));
        open
    }

    /// Runs the chosen tests in one process, and records a result for at least one of them.
    pub fn run(&mut self, words: &[String], chosen: &[usize]) -> Result<()> {
        let sitting = self.run_tests(words, chosen)?;
        let mut printed = sitting.rest.finished.log.clone();
        printed.extend(
            sitting
                .broken
                .iter()
                .flat_map(|(_, told, _)| told.message.bytes()),
        );
        let excuse = sitting.rest.finished.refusals.excuse(&printed);
        // A test that ended has had the refusals before its end weighed. Any of them may be why another never did.
        let has_ended = |index: &usize| {
            sitting
                .ended
                .iter()
                .any(|ended| ended.test.id == self.known[*index])
        };
        let unended = Vec::from_iter(chosen.iter().copied().filter(|index| !has_ended(index)));
        self.take_in(sitting, chosen)?;
        if let Some(excuse) = excuse {
            for index in unended {
                if let Some(result) = &mut self.settled[index].result {
                    *result = Attempt::fault(self.job.case, &excuse).result;
                }
            }
        }
        Ok(())
    }

    /// Notes the tests and signs of tampering that a run had and the reference's did not. Returns whether it had any
    /// such tests.
    fn compare_with_reference(&mut self, seen: &Baseline) -> bool {
        let Some(suite) = self.job.prepared.problem.task.suite() else {
            return false;
        };
        let sign = seen.tampering.difference(&suite.baseline.tampering).next();
        self.tampering = self.tampering.take().or(sign.cloned());
        let other = seen.collected.difference(&suite.baseline.collected).next();
        self.unclear.extend(other.map(|id| {
            format!(
                "with this code the suite has the test {id}, which it lacks with the reference, so the tests cannot be matched; see what the suite makes its tests from"
            )
        }));
        other.is_some()
    }

    fn take_in(&mut self, sitting: TestProcess, chosen: &[usize]) -> Result<()> {
        let TestProcess {
            ended,
            broken,
            unclear,
            seen,
            stopped_in,
            rest,
            ..
        } = sitting;
        self.unclear.extend(unclear);
        let has_other_tests = self.compare_with_reference(&seen);
        let is_silent = ended.is_empty()
            && !has_other_tests
            && broken.is_empty()
            && stopped_in.is_none()
            && self.harness.unbuilt.is_empty();
        if is_silent && chosen.len() == self.tests.len() && !self.job.prepared.target.is_for_staff {
            let printed = crate::text::excerpt(rest.finished.log.trim_ascii(), 600);
            return Err(fault!(
                "the framework ran none of the tests with this code; see whether it has tests of its own with the suite's names\n{printed}"
            ));
        }
        let (job, can_choose) = (
            self.job,
            !matches!(self.harness.protocol, Protocol::Printed(_)),
        );
        chosen
            .iter()
            .for_each(|&index| self.settled[index].company_from = chosen[0]);
        let find = |known: &[&str], test: &Test| {
            chosen
                .iter()
                .copied()
                .find(|&index| known[index] == test.id)
        };
        let has_progress = |course: &Self| course.open(chosen).len() < chosen.len();
        let (mut has_run_one, mut put_off) = (false, Vec::new());
        for ended in ended {
            let Some(index) = find(&self.known, &ended.test) else {
                continue;
            };
            // Parameters are matched by their positions, which is wrong where the student's code reorders them.
            let name = &ended.test.name;
            if !self.tests[index].name.starts_with(name)
                && self.tests.iter().any(|own| own.name == *name)
            {
                self.moved.get_or_insert_with(|| name.clone());
            }
            self.settled[index].is_reported = true;
            self.settled[index].is_skipped = ended.told.outcome == Outcome::Skip;
            // What earlier tests left in memory is not this one's.
            if ended.told.outcome == Outcome::Memory && has_run_one && can_choose {
                put_off.push(index);
            } else if self.settled[index]
                .result
                .as_ref()
                .is_none_or(|earlier| earlier.verdict == Verdict::Accepted)
            {
                self.settled[index].has_ended =
                    !matches!(ended.told.outcome, Outcome::Memory | Outcome::Timeout);
                self.settle(&[index], self.attempt_of(index, ended)?);
                has_run_one = true;
            }
        }
        for (start, told, peak_bytes) in broken {
            let under = Vec::from_iter(
                chosen
                    .iter()
                    .filter(|&&index| self.known[index].starts_with(&start)),
            );
            let has_passed = |&&index: &&usize| {
                let result = self.settled[index].result.as_ref();
                result.is_some_and(|result| result.verdict == Verdict::Accepted)
            };
            if told.outcome != Outcome::Skip && !under.is_empty() && under.iter().all(has_passed) {
                self.unclear.push(format!(
                    "the tests passed, but what runs after them failed, and no one test is to blame: {}",
                    told.message.lines().next().unwrap_or_default()
                ));
            }
            let result = job.result_of(&told, &[], peak_bytes)?;
            self.settle(
                &self.starting_with(&start, chosen),
                Attempt {
                    result,
                    run: Run::default(),
                },
            );
        }
        let is_full = matches!(
            rest.finished.facts.ending,
            Ending::Stopped(Stop::Memory | Stop::Output | Stop::Disk | Stop::Threads)
        );
        let open_test = match &stopped_in {
            Some(Place::Test(test)) => find(&self.known, test),
            _ => None,
        };
        match (stopped_in, open_test) {
            (_, Some(_)) if is_full && has_run_one && can_choose => {}
            (_, Some(index)) => {
                self.settle(&[index], job.attempt_of_stop(self.harness, rest, true)?)
            }
            (Some(_), _) if has_progress(self) && can_choose => {}
            (Some(place), _) => {
                let start = if let Place::Before(start) = &place {
                    start.as_str()
                } else {
                    ""
                };
                let lost = Some(self.starting_with(start, chosen)).filter(|lost| !lost.is_empty());
                self.settle(
                    &lost.unwrap_or(self.open(chosen)),
                    job.attempt_of_stop(self.harness, rest, false)?,
                );
            }
            (None, _) => {
                // A leak is found only as the process ends.
                if job.executable.is_sanitized
                    && job.executable.read_crash(&rest.finished.log).is_sanitizers
                {
                    let has_passed = |&&index: &&usize| {
                        self.settled[index]
                            .result
                            .as_ref()
                            .is_some_and(|result| result.verdict == Verdict::Accepted)
                    };
                    let passed = Vec::from_iter(chosen.iter().filter(has_passed).copied());
                    let mut rest = rest;
                    rest.finished.facts.ending = Ending::Exited(1);
                    self.settle(&passed, job.attempt_of_stop(self.harness, rest, true)?);
                }
                for index in self
                    .open(chosen)
                    .into_iter()
                    .filter(|index| !put_off.contains(index))
                {
                    self.settled[index].result = Some(absent(self.harness, &self.tests[index]));
                }
            }
        }
        Ok(())
    }

    /// Retries each test that failed in a process without the earlier tests, this time after them, since a test may
    /// depend on state that they leave behind. Only a pass replaces the first result.
    fn retry_in_company(&mut self) -> Result<()> {
        let has_missed_some = |&index: &usize| {
            let Settled {
                result,
                company_from,
                ..
            } = &self.settled[index];
            result.as_ref().is_some_and(|result| {
                [Verdict::WrongAnswer, Verdict::RuntimeError].contains(&result.verdict)
            }) && self.settled[..*company_from]
                .iter()
                .any(|earlier| earlier.has_ended)
        };
        let mut doubtful = Vec::from_iter((0..self.tests.len()).filter(has_missed_some));
        while let Some(&last) = doubtful.last() {
            let chosen = Vec::from_iter(
                (0..=last)
                    .filter(|index| self.settled[*index].has_ended || doubtful.contains(index)),
            );
            let (sitting, count) = (self.run_tests(self.words, &chosen)?, doubtful.len());
            self.compare_with_reference(&sitting.seen);
            let mut take = |known: &[&str], test: &Test| {
                doubtful
                    .extract_if(.., |index| known[*index] == test.id)
                    .next()
            };
            for ended in sitting.ended {
                if let Some(index) = take(&self.known, &ended.test) {
                    let attempt = self.attempt_of(index, ended)?;
                    self.settled[index].has_ended = true;
                    if attempt.result.verdict == Verdict::Accepted {
                        self.settle(&[index], attempt);
                    }
                }
            }
            if let Some(Place::Test(test)) = &sitting.stopped_in
                && let Some(index) = take(&self.known, test)
            {
                self.settled[index].has_ended = false;
            }
            if doubtful.len() == count {
                break;
            }
        }
        Ok(())
    }

    /// Runs the wanted tests, adds any questions to their results, and returns the state of every test. Where tests
    /// share a process, those before a wanted one run too, so that a result does not depend on which tests are wanted.
    pub fn finish(mut self, wanted: &[usize]) -> Result<Vec<Settled>> {
        let needed = Vec::from_iter(0..wanted.iter().max().map_or(0, |last| last + 1));
        if let Protocol::Printed(_) = self.harness.protocol {
            self.run_printed(wanted)?;
        } else if self.job.executable.is_sanitized {
            // Alone, so that a leak is one test's.
            for &index in wanted {
                self.run(self.words, &[index])?;
            }
        } else {
            while !self.open(&needed).is_empty() {
                self.run(self.words, &self.open(&needed))?;
            }
            self.retry_in_company()?;
        }
        let passes = |own: &Settled| {
            own.result
                .as_ref()
                .is_some_and(|result| result.verdict == Verdict::Accepted)
        };
        if let Some(name) = self
            .moved
            .as_ref()
            .filter(|_| !self.settled.iter().all(passes))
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
            let results = self.settled.iter_mut().flat_map(|own| &mut own.result);
            // Tampering that earned nothing leaves no doubt about the score.
            for result in results.filter(|own| {
                own.verdict == Verdict::Accepted || own.score.is_some_and(|score| score > 0.0)
            }) {
                result.doubt = Some(Question::new(QuestionKind::Tampering, &text).into());
            }
        }
        if let Some(cause) = self.unclear.first() {
            let question = Question::new(
                QuestionKind::UnclearResults,
                crate::text::visible_line(cause),
            );
            for result in self.settled.iter_mut().flat_map(|own| &mut own.result) {
                result.doubt.get_or_insert_with(|| question.clone().into());
            }
        }
        Ok(self.settled)
    }
}
