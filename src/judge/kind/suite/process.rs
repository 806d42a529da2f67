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
const START_TIMEOUT: Duration = Duration::from_secs(30);
/// The number of tests that the total time limit allows for while the real number is not known.
const ASSUMED_TEST_COUNT: usize = 200;
/// With extra time, each segment gets this many times a test's limit, since an import may be slow without being wrong.
const EXTRA_TIME_FACTOR: u32 = 5;
/// The most output that is kept for one test.
const MAX_LOG_BYTES: usize = 128 << 10;

/// Which tests one process is to run, and how it is started.
#[derive(Clone, Copy, Default)]
pub struct TestRequest<'o> {
    /// The command line that starts the tests.
    pub argv: &'o [String],
    /// The ids of all tests in this test program. It is `None` for the reference's run, which finds them.
    pub known: Option<&'o [&'o str]>,
    /// The ids of the tests to run now, or `None` to run all.
    pub wanted: Option<&'o [&'o str]>,
    /// A notebook's steps as JSON, which the harness then runs in place of choosing tests.
    pub steps: Option<&'o str>,
    /// Whether the limits are raised, because an earlier try timed out before any test ended.
    pub has_extra_time: bool,
}

/// A test that ran to its end, with the outcome that the framework reported.
pub struct FinishedTest {
    pub test: Test,
    pub test_outcome: TestOutcome,
    /// The test's segment of the process, in the form of a process of its own.
    pub process: Process,
}

/// Where a process was when it ended early.
pub enum StopPoint {
    /// Inside this test.
    Test(Test),
    /// Outside any test, while preparing the tests whose ids have this prefix.
    Before(String),
}

/// Everything that one process of a suite reported, and how it ended.
pub struct TestProcess {
    /// The tests that ran to their end, in order.
    pub finished_tests: Vec<FinishedTest>,
    /// The failures and skips outside any test, such as in a fixture. Each has the id prefix of the tests that it
    /// affects, its outcome, and the peak memory in bytes.
    pub failures_outside_tests: Vec<(String, TestOutcome, u64)>,
    /// The reasons why the reported results may be incomplete or wrong.
    pub unclear: Vec<String>,
    /// The tests that the framework collected and the signs of tampering, to be compared with the reference's.
    pub observed: Baseline,
    /// A message for each of the suite's files that the framework cannot use.
    pub unusable: Vec<String>,
    /// Where the process ended early, or `None` if it ran all its tests.
    pub stopped_in: Option<StopPoint>,
    /// The last segment of the process, which has its exit status.
    pub last_segment: Process,
}

/// Returns the log between two offsets. Of a long part, only the start and the end are kept.
fn log_between(log: &[u8], from: usize, to: usize) -> Vec<u8> {
    let part = log.get(from..to.min(log.len())).unwrap_or_default();
    if part.len() <= MAX_LOG_BYTES {
        return part.to_vec();
    }
    let half = MAX_LOG_BYTES / 2;
    [&part[..half], &part[part.len() - half..]].concat()
}

impl TestProcess {
    /// Goes through a run's events in order, and gives each test its segment of the run.
    fn from_reports(
        run: &SegmentedRun,
        logged_events: Vec<LoggedEvent>,
        memory_bound: u64,
    ) -> Self {
        let is_ready = logged_events
            .first()
            .is_some_and(|first| first.event == Event::Ready);
        let process = |facts: Facts, from: usize, to: usize, refusals| Process {
            finished: Finished {
                facts,
                stdout: Vec::new(),
                refusals,
                samples: if facts.ending == run.facts.ending {
                    Vec::from_iter(run.samples.clone())
                } else {
                    Vec::new()
                },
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
        let (mut finished_tests, mut failures_outside_tests, mut unclear) =
            (Vec::new(), Vec::new(), Vec::new());
        let (mut observed, mut unusable) = (Baseline::default(), Vec::new());
        let mut running_test = None::<Test>;
        let mut current_prefix = String::new();
        let mut is_done = false;
        // Where the current segment starts, in the reports and in the log.
        let (mut report_start, mut log_start) = (0, 0);
        for LoggedEvent { event, at, printed } in logged_events {
            match event {
                Event::Enter(prefix) => current_prefix = prefix,
                Event::Broken(prefix, test_outcome) => failures_outside_tests.push((
                    prefix,
                    test_outcome,
                    run.between(report_start, Some(at)).peak_bytes,
                )),
                Event::Begin(test) => running_test = Some(test),
                Event::End(id, test_outcome) => {
                    let mut facts = run.between(report_start, Some(at));
                    // A memory reading over the bound belongs to a later test, which was stopped for it.
                    facts.peak_bytes = facts.peak_bytes.min(memory_bound);
                    // A report in a file says nothing of when a test ended.
                    let refusals = run.refusals.before(if at == 0 { usize::MAX } else { at });
                    let test = running_test.take().filter(|test| test.id == id);
                    finished_tests.extend(test.map(|test| FinishedTest {
                        test,
                        test_outcome,
                        process: process(facts, log_start, printed, refusals),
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
                    observed.tampering.insert(sign);
                    continue;
                }
                Event::Collected(ids) => observed.collected.extend(ids),
                Event::Unusable(cause) => unusable.push(cause),
                Event::Ready => {}
            }
            (report_start, log_start) = (at, printed);
        }
        Self {
            finished_tests,
            failures_outside_tests,
            unclear,
            observed,
            unusable,
            stopped_in: running_test
                .map(StopPoint::Test)
                .or((!is_done).then_some(StopPoint::Before(current_prefix))),
            last_segment: process(
                run.between(report_start, None),
                log_start,
                usize::MAX,
                run.refusals.clone(),
            ),
        }
    }

    /// Returns the facts that decide whether the process is run again: those of the test that went over the limit by
    /// the least, or else of the last segment.
    fn facts_for_rerun(&self, limit: Duration) -> Facts {
        let last_segment = self.last_segment.finished.facts;
        let tests = self
            .finished_tests
            .iter()
            .map(|finished_test| finished_test.process.finished.facts);
        let over = tests
            .filter(|facts| facts.time > limit)
            .min_by_key(|facts| facts.time);
        over.unwrap_or(if self.stopped_in.is_some() {
            last_segment
        } else {
            Facts {
                time: Duration::ZERO,
                ..last_segment
            }
        })
    }
}

impl Job<'_, '_> {
    /// Sets the command's time limits for the start, for each segment and for the whole process.
    fn set_bounds(
        &self,
        command: &mut Command,
        protocol: Protocol,
        request: TestRequest,
        grace: f64,
    ) {
        let limits = self.limits();
        let count = request.wanted.map_or(ASSUMED_TEST_COUNT, <[_]>::len) as u32;
        let segment_time = limits.time.mul_f64(grace);
        let segment_time = match protocol {
            Protocol::Printed(results)
                if request.has_extra_time || results == Results::JunitXml =>
            {
                segment_time * count
            }
            _ if request.has_extra_time => segment_time * EXTRA_TIME_FACTOR,
            _ => segment_time,
        };
        let first = if matches!(protocol, Protocol::Events) {
            START_TIMEOUT
        } else {
            segment_time
        };
        command.bounds.time = Some(segment_time);
        command.bounds.is_sampled = self.is_sampled();
        command.is_traced |= self.is_traced;
        command.bounds.laps = Some(SegmentLimits {
            first,
            total: first + segment_time + limits.time.mul_f64(grace) * 2 * count,
            on_stdout: matches!(protocol, Protocol::Printed(_)),
        });
    }

    /// The command line of the fork server that may start this run.
    fn fork_server_for(&self, harness: &Harness, command: &Command) -> Option<Vec<String>> {
        let preload = &harness.preload;
        if !self.may_fork || preload.is_empty() {
            return None;
        }
        Some(
            [
                self.executable.language.parent(&command.argv)?,
                preload.clone(),
            ]
            .concat(),
        )
    }

    /// Runs one process, in which each test is stopped at `grace` times its limit, and reads its reports by the
    /// harness's protocol.
    pub(super) fn run_tests_once(
        &self,
        harness: &Harness,
        request: TestRequest,
        grace: f64,
    ) -> Result<TestProcess> {
        let (limits, folder) = (self.limits(), self.judge.cache.temporary()?);
        let mut command = self.executable.suite_command(
            &self.prepared.target,
            request.argv,
            limits,
            folder.path(),
        )?;
        self.set_bounds(&mut command, harness.protocol, request, grace);
        let secret = Key::default()
            .with_debug(&(
                std::time::SystemTime::now(),
                std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0),
            ))
            .finish();
        let mut input = Vec::new();
        match harness.protocol {
            Protocol::Events => {
                input = match request.steps {
                    Some(steps) => format!("{secret}\nsteps\n{steps}").into(),
                    None => events::plan(&secret, request.wanted),
                }
            }
            Protocol::Log(_) => command.argv.extend(
                request
                    .wanted
                    .into_iter()
                    .flatten()
                    .map(|id| (*id).to_owned()),
            ),
            Protocol::Printed(_) => {}
        }
        let parent = self.fork_server_for(harness, &command);
        let mut run = self
            .judge
            .sandbox
            .run_in_segments(&command, parent, &input)?;
        if let Protocol::Printed(_) = harness.protocol {
            run.refusals.add_reported(&run.side);
        }
        let has_exited = matches!(run.facts.ending, Ending::Exited(_));
        let logged_events = match harness.protocol {
            Protocol::Events => events::read(&secret, &run.side),
            Protocol::Log(read) => read(&run.side, &run.log, request.wanted, has_exited),
            Protocol::Printed(results) => {
                printed::events(results, &run, request, folder.path(), limits.time)
            }
        };
        let test_process =
            TestProcess::from_reports(&run, logged_events, self.executable.memory_bound(limits));
        if test_process.stopped_in.is_some() {
            Self::check_rlimits(&command, &test_process.last_segment.finished)?;
        }
        Ok(test_process)
    }

    /// Runs one process with fair timing. If it times out before any test has ended, it runs once more with extra time,
    /// since it may only be slow to start.
    pub(super) fn run_tests(&self, harness: &Harness, request: TestRequest) -> Result<TestProcess> {
        let limit = self.limits().time;
        let execute = |job: Job, grace| {
            let test_process = job.run_tests_once(harness, request, grace)?;
            Ok((test_process.facts_for_rerun(limit), test_process))
        };
        let (mut test_process, is_rerun) =
            self.run_with_fair_timing(execute, |run| &mut run.last_segment.finished)?;
        let processes = test_process
            .finished_tests
            .iter_mut()
            .map(|finished_test| &mut finished_test.process)
            .chain([&mut test_process.last_segment]);
        processes.for_each(|process| {
            process.is_rerun = is_rerun && process.finished.facts.time > limit / 2
        });
        // Printed results may wait in a buffer, so that no test seems to have ended.
        let may_be_slow_start = match harness.protocol {
            Protocol::Printed(results) => {
                results == Results::Tap && request.wanted.is_none_or(|ids| ids.len() > 1)
            }
            _ => {
                request.steps.is_none()
                    && matches!(test_process.stopped_in, Some(StopPoint::Before(_)))
            }
        };
        if !request.has_extra_time
            && may_be_slow_start
            && test_process.finished_tests.is_empty()
            && test_process.last_segment.finished.facts.ending == Ending::Stopped(Stop::Time)
        {
            return self.run_tests(
                harness,
                TestRequest {
                    has_extra_time: true,
                    ..request
                },
            );
        }
        Ok(test_process)
    }
}
