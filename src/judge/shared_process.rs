//! Runs one program's cases in a single long-lived process, for a language whose runtime is slow to start, such as
//! Java.
//!
//! Cases can affect each other there, so the shared process may only award AC, and only within a quarter of the time
//! and memory limits. After any other outcome it is dropped, and the case runs again in a process of its own.

use std::time::Duration;

use super::{
    Attempt, Judge, Prepared,
    attempt::{Run, Usage},
    kind::replies,
};
use crate::{
    build::{Executable, Mode},
    languages::Language,
    model::{Limits, Verdict},
    problem::Case,
    sandbox::Session,
};

/// How long the shared process may take to start.
const START_TIMEOUT: Duration = Duration::from_secs(10);
/// The memory that a language's definition adds to the heap that it is given, as Java's does for new objects.
const EXTRA_HEAP_MIB: u64 = 32;
/// A larger case runs in its own process, since sharing would hold all of it in memory twice and save little time.
const MAX_SHARED_BYTES: usize = 8 << 20;

/// A running driver that answers one case after another.
struct SharedProcess {
    session: Session,
    /// The CPU time of the process's start. It is charged to every case, as it would be in a process of its own.
    start_up: Duration,
}

/// Runs one program on case after case: in a shared process where that is allowed, and otherwise in one process each.
pub struct Runner<'r, 'a> {
    judge: &'r Judge<'a>,
    prepared: &'r Prepared<'a>,
    executable: &'r Executable<'a>,
    process: Option<SharedProcess>,
    /// Whether sharing is switched off, because the shared process failed on a case.
    is_sharing_paused: bool,
}

impl<'a> Judge<'a> {
    /// Whether programs in this language may run this problem's cases in a shared process.
    pub(super) fn uses_shared_process(&self, prepared: &Prepared, language: &Language) -> bool {
        let problem = prepared.problem;
        language.can_share()
            && problem
                .task
                .interface()
                .is_some_and(|interface| !interface.prints())
            && !self.options.strict_isolation
    }

    /// Whether programs in this language may be forked from a runtime that is already running.
    pub(super) fn uses_fork_server(&self, language: &Language) -> bool {
        language.can_fork() && !self.options.strict_isolation
    }

    pub fn runner<'r>(
        &'r self,
        prepared: &'r Prepared<'a>,
        executable: &'r Executable<'a>,
    ) -> Runner<'r, 'a> {
        Runner {
            judge: self,
            prepared,
            executable,
            process: None,
            is_sharing_paused: false,
        }
    }
}

impl Runner<'_, '_> {
    /// Switches sharing back on. It stays off after a failure until this is called, since a failure is seldom the only
    /// one in its tier.
    pub fn resume_sharing(&mut self) {
        self.is_sharing_paused = false;
    }

    pub fn can_share(&self) -> bool {
        self.judge
            .uses_shared_process(self.prepared, self.executable.language)
    }

    /// Runs and judges a case for a grade.
    pub fn attempt(&mut self, case: &Case) -> Attempt {
        let attempt = self.attempt_trusting(case, &[Verdict::Accepted]);
        self.judge
            .job(self.prepared, self.executable, case)
            .with_refusals(attempt)
    }

    /// Runs and judges a case for a search that confirms its findings later. Unlike [`Self::attempt`], it also trusts a
    /// WA from the shared process.
    pub fn probe(&mut self, case: &Case) -> Attempt {
        self.attempt_trusting(case, &[Verdict::Accepted, Verdict::WrongAnswer])
    }

    /// Tries the case in the shared process, and keeps that attempt if its verdict is `trusted`. Otherwise it runs the
    /// case in a process of its own.
    fn attempt_trusting(&mut self, case: &Case, trusted: &[Verdict]) -> Attempt {
        if !self.is_sharing_paused && self.can_share() {
            if let Some(attempt) = self
                .attempt_shared(case)
                .filter(|attempt| trusted.contains(&attempt.result.verdict))
            {
                return attempt;
            }
            (self.process, self.is_sharing_paused) = (None, true);
        }
        self.judge
            .job(self.prepared, self.executable, case)
            .attempt()
    }

    /// Starts a shared process with a quarter of the memory limit, and waits until it is ready.
    fn start(&self, limits: Limits) -> Option<SharedProcess> {
        let memory_mib = (limits.memory_mib / 4)
            .saturating_sub(EXTRA_HEAP_MIB)
            .max(4);
        let command = self.executable.command(
            Mode::Shared,
            Limits {
                memory_mib,
                ..limits
            },
            &[],
        );
        let mut session = self.judge.sandbox.open(&command).ok()?;
        session.ask(&[], START_TIMEOUT).ok()?;
        Some(SharedProcess {
            start_up: session.cpu().ok()?,
            session,
        })
    }

    /// Runs and judges a case in the shared process. Returns `None` if the case does not suit sharing, or if the run
    /// did not finish cleanly within a quarter of the time limit.
    fn attempt_shared(&mut self, case: &Case) -> Option<Attempt> {
        if case.setup.is_stated {
            return None;
        }
        let script = case.script.as_ref()?;
        let wire = (script.wire_length() <= MAX_SHARED_BYTES)
            .then(|| script.wire())?
            .ok()?;
        let limits = self
            .prepared
            .problem
            .limits_for(&self.executable.language.id);
        let (answer, time) = {
            let _shared_lock = self.judge.lock_shared();
            if self.process.is_none() {
                self.process = self.start(limits);
            }
            let process = self.process.as_mut()?;
            let allowed = (limits.time / 4).checked_sub(process.start_up)?;
            let answer = process
                .session
                .ask(&wire, allowed)
                .ok()
                .filter(|answer| answer.cpu <= allowed)?;
            process.session.is_untouched().then_some(())?;
            let time = process.start_up + answer.cpu;
            (answer, time)
        };
        let replied = replies::read(
            self.prepared.problem.task.interface()?,
            &script.steps().ok()?,
            &answer.body,
            &[],
        );
        let finished_calls = replied.finished_steps;
        let usage = Some(Usage {
            time,
            cpu: time,
            peak_bytes: answer.peak_bytes,
            is_rerun: false,
            was_crowded: false,
        });
        let run = Run {
            usage,
            debug: answer.log,
            ..replied
        };
        let checked = self.judge.judge_run(self.prepared, case, run).ok()?;
        let is_whole = finished_calls == script.calls && checked.result.score.is_none();
        is_whole.then_some(checked)
    }
}
