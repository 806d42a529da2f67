//! One process of a suite: what it told of each test, and how it ended.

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

/// For the runtime and the framework, before any of the student's code.
const START: Duration = Duration::from_secs(30);
/// How many tests' time a run gets while their number is not known.
const UNCOUNTED: usize = 200;
/// A patient run gives each lap this many times a test's limit, since an import may be slow without being wrong.
const PATIENCE: u32 = 5;
const MAX_LOG_BYTES: usize = 128 << 10;

/// What to run.
#[derive(Clone, Copy)]
pub struct Order<'o> {
    pub words: &'o [String],
    /// The ids of all of the program's tests, and of those to run now. `None` while they are not known.
    pub known: Option<&'o [&'o str]>,
    pub wanted: Option<&'o [&'o str]>,
    pub is_patient: bool,
}

pub struct Ended {
    pub test: Test,
    pub told: TestOutcome,
    pub process: Process,
}

/// Where a run was when it ended before its time.
pub enum Place {
    Test(Test),
    /// Outside any test, but for those whose ids start so.
    Before(String),
}

pub struct TestProcess {
    pub ended: Vec<Ended>,
    /// Each with the most memory that was held meanwhile.
    pub broken: Vec<(String, TestOutcome, u64)>,
    /// Each reason why its results may not be the whole truth.
    pub unclear: Vec<String>,
    /// What it collected, and its signs of tampering.
    pub seen: Baseline,
    /// Each of the suite's files that it cannot use, with the cause.
    pub unusable: Vec<String>,
    /// `None` where it ran all that it had.
    pub stopped_in: Option<Place>,
    /// What came after the last test that ended.
    pub rest: Process,
}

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

    /// The part that decides whether the machine may have had a hand in a timeout.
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

    /// It runs again alone where a test was close to its limit.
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
