//! Tries a student's cases in one JVM, which saves its start-up for each.
//!
//! That JVM may only award AC, and only under a quarter of the time and memory limits. After any
//! other outcome it is dropped, and the case runs again in a process of its own.

use std::{sync::PoisonError, time::Duration};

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

const START_PATIENCE: Duration = Duration::from_secs(10);
/// Java's definition adds this much to the heap.
const YOUNG_GENERATION_MIB: u64 = 32;
/// A larger case would be held whole on both sides, and gains little.
const MAX_SHARED_BYTES: usize = 8 << 20;

struct SharedProcess {
    session: Session,
    /// Charged to every case, as a process of its own would be.
    start_up: Duration,
}

/// Runs one program on case after case, by the quickest way that is fair.
pub struct Runner<'r, 'a> {
    judge: &'r Judge<'a>,
    prepared: &'r Prepared<'a>,
    executable: &'r Executable<'a>,
    process: Option<SharedProcess>,
    is_dropped: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn shares(&self, prepared: &Prepared, language: &Language) -> bool {
        let problem = prepared.problem;
        language.can_share()
            && problem
                .task
                .interface()
                .is_some_and(|interface| !interface.prints())
            && !self.options.strict_isolation
    }

    pub(super) fn forks(&self, language: &Language) -> bool {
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
            is_dropped: false,
        }
    }
}

impl Runner<'_, '_> {
    /// After a drop, cases run alone until this is called: a failure is seldom the only one in its tier.
    pub fn share_again(&mut self) {
        self.is_dropped = false;
    }

    pub fn can_share(&self) -> bool {
        self.judge.shares(self.prepared, self.executable.language)
    }

    pub fn attempt(&mut self, case: &Case) -> Attempt {
        let attempt = self.attempt_trusting(case, &[Verdict::Accepted]);
        self.judge
            .job(self.prepared, self.executable, case)
            .with_refusals(attempt)
    }

    /// For a search, which confirms what it finds: the shared JVM's WA is believed too.
    pub fn probe(&mut self, case: &Case) -> Attempt {
        self.attempt_trusting(case, &[Verdict::Accepted, Verdict::WrongAnswer])
    }

    fn attempt_trusting(&mut self, case: &Case, trusted: &[Verdict]) -> Attempt {
        if !self.is_dropped && self.can_share() {
            if let Some(attempt) = self
                .attempt_shared(case)
                .filter(|attempt| trusted.contains(&attempt.result.verdict))
            {
                return attempt;
            }
            (self.process, self.is_dropped) = (None, true);
        }
        self.judge
            .job(self.prepared, self.executable, case)
            .attempt()
    }

    fn start(&self, limits: Limits) -> Option<SharedProcess> {
        let memory_mib = (limits.memory_mib / 4)
            .saturating_sub(YOUNG_GENERATION_MIB)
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
        session.ask(&[], START_PATIENCE).ok()?;
        Some(SharedProcess {
            start_up: session.cpu().ok()?,
            session,
        })
    }

    fn attempt_shared(&mut self, case: &Case) -> Option<Attempt> {
        let script = case.script.as_ref().filter(|_| !case.setup.is_stated)?;
        let wire = (script.wire_length() <= MAX_SHARED_BYTES)
            .then(|| script.wire())?
            .ok()?;
        let limits = self
            .prepared
            .problem
            .limits_for(&self.executable.language.id);
        let (answer, time) = {
            let _beside_others = self
                .judge
                .floor
                .read()
                .unwrap_or_else(PoisonError::into_inner);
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
