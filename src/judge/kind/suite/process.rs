//! Runs one process of a suite, and gathers what it reported of each test and how it ended.
//!
//! The sandbox measures the process in *segments*, from one report to the next, so that each test has its own time,
//! memory and output.

use std::time::Duration;

use super::printed;
use crate::{
    build::suite::{
        Harness, Protocol,
        events::{self, Event, LoggedEvent, TestOutcome},
    },
    cache::Key,
    error::Result,
    judge::{
        Job,
        job::{GREETING, Process},
    },
    problem::suite::{Baseline, Results, Test},
    sandbox::{Command, Ending, Facts, Finished, SegmentLimits, SegmentedRun, Stop},
};

/// The time allowed for the runtime and the framework to start, before any of the student's code runs.
const START: Duration = Duration::from_secs(30);
/// The number of tests that the total time limit allows for while the real number is not known.
const UNCOUNTED: usize = 200;
/// With extra time, each segment gets this many times a test's limit, since an import may be slow without being wrong.
const PATIENCE: u32 = 5;
/// The most output that is kept for one test.
const MAX_LOG_BYTES: usize = 128 << 10;

/// Which tests one process is to run, and how it is started.
#[derive(Clone, Copy)]
pub struct Order<'o> {
    /// The command line that starts the tests.
    pub words: &'o [String],
    /// The ids of all tests in this test program. It is `None` for the reference's run, which finds them.
    pub known: Option<&'o [&'o str]>,
    /// The ids of the tests to run now, or `None` to run all.
    pub wanted: Option<&'o [&'o str]>,
    /// Whether the limits are raised, because an earlier try timed out before any test ended.
    pub is_patient: bool,
}

/// A test that ran to its end, with the outcome that the framework reported.
pub struct Ended {
    pub test: Test,
    pub told: TestOutcome,
    /// The test's segment of the process, in the form of a process of its own.
    pub process: Process,
}

/// Where a process was when it ended early.
pub enum Place {
    /// Inside this test.
    Test(Test),
    /// Outside any test, while preparing the tests whose ids have this prefix.
    Before(String),
}

/// Everything that one process of a suite reported, and how it ended.
pub struct TestProcess {
    /// The tests that ran to their end, in order.
    pub ended: Vec<Ended>,
    /// The failures and skips outside any test, such as in a fixture. Each has the id prefix of the tests that it
    /// affects, its outcome, and the peak memory in bytes.
    pub broken: Vec<(String, TestOutcome, u64)>,
    /// The reasons why the reported results may be incomplete or wrong.
    pub unclear: Vec<String>,
    /// The tests that the framework collected and the signs of tampering, to be compared with the reference's.
    pub seen: Baseline,
    /// A message for each of the suite's files that the framework cannot use.
    pub unusable: Vec<String>,
    /// Where the process ended early, or `None` if it ran all its tests.
    pub stopped_in: Option<Place>,
    /// The last segment of the process, which has its exit status.
    pub rest: Process,
}

/// Returns the log between two offsets. Of a long part, only the start and the end are kept.
fn log_between(log: &[u8], from: usize, to: usize) -> Vec<u8> {
    let part = log.get(from..to.min(log.len())).unwrap_or_default();
    match part
        .len()
        .checked_sub(MAX_LOG_BYTES / 2)
        .filter(|_| part.len() > MAX_LOG_BYTES)
    {
        Some(tail) => [&part[..MAX_LOG_BYTES / 2], &part[tail..]].concat(),
        None => part.to_vec(),
    }
}

impl TestProcess {
    /// Goes through a run's events in order, and gives each test its segment of the run.
    fn from_reports(run: &SegmentedRun, all: Vec<LoggedEvent>, memory_bound: u64) -> Self {
        let is_ready = all.first().is_some_and(|said| said.event == Event::Ready);
        let process = |facts: Facts, from: usize, to: usize, refusals| Process {
            finished: Finished {
                facts,
                stdout: Vec::new(),
                refusals,
                samples: Vec::from_iter(
                    run.samples
                        .clone()
                        .filter(|_| facts.ending == run.facts.ending),
                ),
                log: log_between(&run.log, from, to),
                side: if is_ready {
                    GREETING.into()
                } else {
                    Vec::new()
                },
            },
            is_rerun: false,
            folder: None,
        };
        let (mut ended, mut broken, mut unclear) = (Vec::new(), Vec::new(), Vec::new());
        let (mut seen, mut unusable) = (Baseline::default(), Vec::new());
        let (mut open, mut within, mut is_done, mut since) =
            (None::<Test>, String::new(), false, (0, 0));
        for LoggedEvent { event, at, printed } in all {
            match event {
                Event::Enter(start) => within = start,
                Event::Broken(start, told) => {
                    broken.push((start, told, run.between(since.0, Some(at)).peak_bytes))
                }
                Event::Begin(test) => open = Some(test),
                Event::End(id, told) => {
                    let mut facts = run.between(since.0, Some(at));
                    // A sample that was over the bound belongs to a later test, which it stopped.
                    facts.peak_bytes = facts.peak_bytes.min(memory_bound);
                    // A report in a file says nothing of when a test ended.
                    let refusals = run.refusals.before(if at == 0 { usize::MAX } else { at });
                    let test = open.take().filter(|test| test.id == id);
                    ended.extend(test.map(|test| Ended {
                        test,
                        told,
                        process: process(facts, since.1, printed, refusals),
                    }));
                }
                Event::Done => {
                    is_done = true;
                    continue;
                }
                Event::Unclear(cause) => {
                    unclear.push(cause);
                    continue;
                }
                Event::Tampering(sign) => {
                    seen.tampering.insert(sign);
                    continue;
                }
                Event::Collected(ids) => seen.collected.extend(ids),
                Event::Unusable(cause) => unusable.push(cause),
                Event::Ready => {}
            }
            since = (at, printed);
        }
        Self {
            ended,
            broken,
            unclear,
            seen,
            unusable,
            stopped_in: open
                .map(Place::Test)
                .or((!is_done).then_some(Place::Before(within))),
            rest: process(
                run.between(since.0, None),
                since.1,
                usize::MAX,
                run.refusals.clone(),
            ),
        }
    }

    /// Returns the facts that decide whether the process is run again: those of the test that went over the limit by
    /// the least, or else of the last segment.
    fn slowest(&self, limit: Duration) -> Facts {
        let rest = self.rest.finished.facts;
        let tests = self.ended.iter().map(|ended| ended.process.finished.facts);
        let over = tests
            .filter(|facts| facts.time > limit)
            .min_by_key(|facts| facts.time);
        over.unwrap_or(if self.stopped_in.is_some() {
            rest
        } else {
            Facts {
                time: Duration::ZERO,
                ..rest
            }
        })
    }
}

impl Job<'_, '_> {
    /// Sets the command's time limits for the start, for each segment and for the whole process.
    fn set_bounds(&self, command: &mut Command, protocol: Protocol, order: Order, grace: f64) {
        let limits = self.limits();
        let count = order.wanted.map_or(UNCOUNTED, <[_]>::len) as u32;
        let lap = limits.time.mul_f64(grace);
        let lap = match protocol {
            Protocol::Printed(results) if order.is_patient || results == Results::JunitXml => {
                lap * count
            }
            _ if order.is_patient => lap * PATIENCE,
            _ => lap,
        };
        let first = if matches!(protocol, Protocol::Events) {
            START
        } else {
            lap
        };
        command.bounds.time = Some(lap);
        command.bounds.is_sampled = self.is_sampled();
        command.is_traced |= self.is_traced;
        command.bounds.laps = Some(SegmentLimits {
            first,
            total: first + lap + limits.time.mul_f64(grace) * 2 * count,
            on_stdout: matches!(protocol, Protocol::Printed(_)),
        });
    }

    /// Runs one process, in which each test is stopped at `grace` times its limit, and reads its reports by the
    /// harness's protocol.
    pub(super) fn run_tests_once(
        &self,
        harness: &Harness,
        order: Order,
        grace: f64,
    ) -> Result<TestProcess> {
        let (limits, folder) = (self.limits(), self.judge.cache.temporary()?);
        let mut command = self.executable.suite_command(
            &self.prepared.target,
            order.words,
            limits,
            folder.path(),
        )?;
        self.set_bounds(&mut command, harness.protocol, order, grace);
        let secret = Key::default()
            .with_debug(&(
                std::time::SystemTime::now(),
                std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0),
            ))
            .finish();
        let mut input = Vec::new();
        match harness.protocol {
            Protocol::Events => input = events::plan(&secret, order.wanted),
            Protocol::Log(_) => command.argv.extend(
                order
                    .wanted
                    .into_iter()
                    .flatten()
                    .map(|id| (*id).to_owned()),
            ),
            Protocol::Printed(_) => {}
        }
        let mut run = self.judge.sandbox.run_in_segments(&command, &input)?;
        if let Protocol::Printed(_) = harness.protocol {
            run.refusals.add_reported(&run.side);
        }
        let has_exited = matches!(run.facts.ending, Ending::Exited(_));
        let said = match harness.protocol {
            Protocol::Events => events::read(&secret, &run.side),
            Protocol::Log(read) => read(&run.side, &run.log, order.wanted, has_exited),
            Protocol::Printed(results) => {
                printed::events(results, &run, order, folder.path(), limits.time)
            }
        };
        let sitting = TestProcess::from_reports(&run, said, self.executable.memory_bound(limits));
        if sitting.stopped_in.is_some() {
            Self::check_rlimits(&command, &sitting.rest.finished)?;
        }
        Ok(sitting)
    }

    /// Runs one process with fair timing. If it times out before any test has ended, it runs once more with extra time,
    /// since it may only be slow to start.
    pub(super) fn run_tests(&self, harness: &Harness, order: Order) -> Result<TestProcess> {
        let limit = self.limits().time;
        let execute = |job: Job, grace| {
            let sitting = job.run_tests_once(harness, order, grace)?;
            Ok((sitting.slowest(limit), sitting))
        };
        let (mut sitting, is_rerun) = self.fairly(execute, |run| &mut run.rest.finished)?;
        let processes = sitting
            .ended
            .iter_mut()
            .map(|ended| &mut ended.process)
            .chain([&mut sitting.rest]);
        processes.for_each(|process| {
            process.is_rerun = is_rerun && process.finished.facts.time > limit / 2
        });
        // Printed results may wait in a buffer, so that no test seems to have ended.
        let may_be_slow_start = match harness.protocol {
            Protocol::Printed(results) => {
                results == Results::Tap && order.wanted.is_none_or(|ids| ids.len() > 1)
            }
            _ => matches!(sitting.stopped_in, Some(Place::Before(_))),
        };
        if !order.is_patient
            && may_be_slow_start
            && sitting.ended.is_empty()
            && sitting.rest.finished.facts.ending == Ending::Stopped(Stop::Time)
        {
            return self.run_tests(
                harness,
                Order {
                    is_patient: true,
                    ..order
                },
            );
        }
        Ok(sitting)
    }
}
