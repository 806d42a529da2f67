//! The budget that ends a search.
//!
//! `grader stress` gives a search an amount of time. Feedback instead counts *steps*, a fixed price for each thing that
//! the search does, so that a student gets the same example on any machine. The prices decide only how long a search
//! goes on, and never a score.

use std::{
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    time::{Duration, Instant},
};

use crate::{
    error::{Error, Result},
    judge::Attempt,
    model::Verdict,
};

/// The steps that one second of stated effort buys. It is about what a compiled program's search does on an idle
/// machine.
const STEPS_PER_SECOND: f64 = 400.0;
const BYTES_PER_STEP: usize = 8000;
const GENERATOR_STEPS: usize = 9;
const RUN_STEPS: usize = 3;
/// The price of a run that must start a slow runtime, such as a JVM, because it cannot use the shared one.
const RUNTIME_START_STEPS: usize = 15;
/// A run that takes longer is charged as slow. This is far from what a small input takes, so a busy machine seldom
/// moves a run across it.
const SLOW_RUN: Duration = Duration::from_millis(500);
const SLOW_RUN_STEPS: usize = 200;

/// What a search may still spend, in steps or in time. Threads may share it.
pub struct Budget {
    deadline: Option<Instant>,
    steps: usize,
    spent: AtomicUsize,
    is_disturbed: AtomicBool,
}

/// Converts a stated effort into steps.
pub fn steps_in(time: Duration) -> usize {
    (time.as_secs_f64() * STEPS_PER_SECOND) as usize
}

impl Budget {
    pub fn from_steps(steps: usize) -> Self {
        Self {
            deadline: None,
            steps,
            spent: AtomicUsize::new(0),
            is_disturbed: AtomicBool::new(false),
        }
    }

    pub fn from_time(time: Duration) -> Self {
        Self {
            deadline: Some(Instant::now() + time),
            ..Self::from_steps(usize::MAX)
        }
    }

    pub fn is_spent(&self) -> bool {
        self.spent.load(Relaxed) >= self.steps
            || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    /// Whether a fault of the machine affected the search. It may go differently next time, so its result is not
    /// cached.
    pub fn is_disturbed(&self) -> bool {
        self.is_disturbed.load(Relaxed)
    }

    /// Charges for generating, validating and answering an input of this size.
    pub fn charge_generated(&self, bytes: usize) {
        self.spent.fetch_add(GENERATOR_STEPS, Relaxed);
        self.charge_input(bytes);
    }

    /// Charges for validating and answering an input of this size.
    pub fn charge_input(&self, bytes: usize) {
        self.spent.fetch_add(1 + bytes / BYTES_PER_STEP, Relaxed);
    }

    /// Charges for one run of the submission.
    pub fn charge_run(&self, Attempt { result, run }: &Attempt, starts_runtime: bool) {
        let is_slow = result.verdict == Verdict::TimeLimit
            || run.usage.is_some_and(|usage| usage.time > SLOW_RUN);
        let steps = match (is_slow, starts_runtime) {
            (true, _) => SLOW_RUN_STEPS,
            (false, true) => RUNTIME_START_STEPS,
            (false, false) => RUN_STEPS,
        };
        self.spent.fetch_add(steps, Relaxed);
        let is_doubtful = result.verdict == Verdict::JudgeError || run.is_unconfirmed;
        self.is_disturbed.fetch_or(is_doubtful, Relaxed);
    }

    /// Drops the error of a step that the search can skip, and notes a disturbance if the machine caused it.
    pub fn unless_fault<T>(&self, outcome: Result<T>) -> Option<T> {
        let is_machine_fault = !matches!(outcome, Ok(_) | Err(Error::Usage(_)));
        self.is_disturbed.fetch_or(is_machine_fault, Relaxed);
        outcome.ok()
    }
}
