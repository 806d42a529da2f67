//! Finds a generated case that a program fails, and shrinks it to a smaller one that fails in the same way.

use std::{
    collections::HashSet,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
};

use super::{Failure, Stress, budget::Budget, can_shrink, input_size, shrink::Shrinker};
use crate::{
    build::Executable,
    error::{Result, fault},
    judge::Attempt,
    model::Verdict,
    problem::{Case, calls},
    text,
};

impl<'a> Stress<'_, 'a> {
    /// Returns the first generated case that fails, and the number of cases tried. It is the same case for any number
    /// of workers.
    pub(super) fn find_failure(
        &self,
        executable: &Executable<'a>,
        seed: u64,
        budget: &Budget,
        workers: usize,
    ) -> Result<(Option<Failure>, usize)> {
        let (next, first_failed) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let search = || {
            let mut runner = self.judge.runner(self.prepared, executable);
            while !budget.is_spent() || next.load(Ordering::SeqCst) == 0 {
                let number = next.fetch_add(1, Ordering::SeqCst);
                if number > first_failed.load(Ordering::SeqCst) {
                    break;
                }
                runner.resume_sharing();
                let outcome = self.generated(seed, number).map(|case| Failure {
                    attempt: runner.attempt(&case),
                    case,
                });
                if !outcome
                    .as_ref()
                    .is_ok_and(|tried| tried.attempt.result.verdict == Verdict::Accepted)
                {
                    first_failed.fetch_min(number, Ordering::SeqCst);
                    return Some((number, outcome));
                }
            }
            None
        };
        let found = if workers == 1 {
            vec![search()]
        } else {
            self.judge.in_parallel(&vec![(); workers], |()| search())
        };
        match found
            .into_iter()
            .flatten()
            .min_by_key(|&(number, _)| number)
        {
            None => Ok((None, next.into_inner())),
            Some((_, Ok(failure))) if failure.attempt.result.verdict == Verdict::JudgeError => {
                Err(fault!("{}", failure.attempt.result.message))
            }
            Some((number, outcome)) => Ok((Some(outcome?), number + 1)),
        }
    }

    /// Shrinks a failing case of calls, and returns it with whether the shrinking finished. Without a validator,
    /// nothing tells a smaller input from an invalid one, so only the calls after the failure are removed.
    pub(super) fn shrink(
        &self,
        executable: &Executable<'a>,
        failure: Failure,
        budget: &Budget,
    ) -> (Failure, bool) {
        let (problem, verdict) = (self.prepared.problem, failure.attempt.result.verdict);
        if !can_shrink(verdict) || self.why_not_generated().is_some() {
            return (failure, true);
        }
        let Some(interface) = problem.task.interface() else {
            return (failure, true);
        };
        let Some(mut start) = failure
            .case
            .input()
            .ok()
            .and_then(|input| calls::parse(interface, &text::decode(&input)).ok())
        else {
            return (failure, false);
        };
        start.truncate(
            failure
                .attempt
                .run
                .failed_step
                .map_or(usize::MAX, |step| step + 1),
        );
        let mut runner = self.judge.runner(self.prepared, executable);
        let mut tried = HashSet::new();
        // The hint names the method or the exception, except that a checker's may quote the input.
        let hint_is_from_checker =
            verdict == Verdict::WrongAnswer && !problem.judging.checker_tools.is_empty();
        let kind = |attempt: &Attempt| {
            (
                attempt.result.verdict,
                (!hint_is_from_checker).then(|| attempt.result.hint.clone()),
            )
        };
        // A shared runtime can serve only the search for a wrong answer. Any other needs a new runtime for each run.
        let starts_runtime = executable.language.can_share()
            && !(verdict == Verdict::WrongAnswer && runner.can_share());
        let mut still_fails = |calls: &[calls::Call]| {
            let input = calls::render(interface, calls).into_bytes();
            let case = Case::from_input(problem, input, Path::new("")).ok()?;
            budget.charge_input(input_size(&case));
            tried
                .insert(blake3::hash(&case.input().ok()?))
                .then_some(())?;
            let case = budget.unless_fault(self.validate_and_answer(case))?.ok()?;
            let attempt = runner.probe(&case);
            budget.charge_run(&attempt, starts_runtime);
            if verdict == Verdict::WrongAnswer {
                runner.resume_sharing();
            }
            (kind(&attempt) == kind(&failure.attempt))
                .then(|| attempt.run.failed_step.map_or(calls.len(), |step| step + 1))
        };
        let mut shrinker = Shrinker {
            interface,
            calls: start,
            still_fails: &mut still_fails,
            budget,
        };
        let is_done = !self.validators.is_empty() && shrinker.shrink();
        // The shrunk case is parsed again for its line numbers, and confirmed in a process of its own.
        let input = calls::render(interface, &shrinker.calls).into_bytes();
        let case = Case::from_input(problem, input, Path::new(""))
            .and_then(|case| self.validate_and_answer(case));
        let case = budget.unless_fault(case).and_then(Result::ok);
        let confirmed = case.map(|case| Failure {
            attempt: self.judge.job(self.prepared, executable, &case).attempt(),
            case,
        });
        confirmed
            .inspect(|small| budget.charge_run(&small.attempt, starts_runtime))
            .filter(|small| small.attempt.result.verdict == verdict)
            .map_or((failure, false), |small| (small, is_done))
    }
}
