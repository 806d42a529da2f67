//! Works out which methods a failed case costs, under `scoring = "methods"`.
//!
//! A *query* is a call that has an answer. A crash or a hang in one ends the process, and hides how the other methods
//! would have done. So the case is run again without that method's queries, until a run ends well.
//!
//! Leaving out a query that changes the object changes the right answers too, so the reference gives the new ones.
//! Where it cannot, a loss is *doubtful*, and gives no score rather than a wrong one.

use std::collections::{BTreeMap, BTreeSet};

use super::{Attempt, Job, Run, calls::interface_and_script, comparison::Comparison, driver_time};
use crate::{
    error::{Error, Result, fault},
    model::{MethodLoss, Verdict},
    problem::{Case, Checker, Worth, interface::Interface},
};

/// The state of the search for the methods to blame for one failed case.
struct BlameSearch<'s, 'a> {
    job: Job<'s, 'a>,
    interface: &'s Interface,
    /// The methods whose queries are left out.
    left_out: Vec<usize>,
    /// The methods found at fault so far, by their index in the interface.
    losses: BTreeMap<usize, MethodLoss>,
    /// Whether any of the extra runs was unconfirmed, which then holds for the whole attempt.
    is_unconfirmed: bool,
}

/// A case without some methods' queries, and the program's run on it.
struct ReducedRun {
    case: Case,
    run: Run,
}

impl BlameSearch<'_, '_> {
    /// Runs the case without these methods' queries. A failure that is not the program's own is returned as a fault.
    fn run_without(&mut self, methods: &[usize]) -> Result<ReducedRun> {
        let case =
            self.job
                .case
                .without_queries(self.job.prepared.problem, self.interface, methods)?;
        let job = Job {
            case: &case,
            ..self.job
        };
        let run = job.run()?;
        if let Some(failure) = &run.failure {
            run.environment_fault.clone().map_or(Ok(()), Err)?;
            match failure.verdict {
                Verdict::JudgeError => return Err(fault!("{}", failure.message)),
                Verdict::TimeLimit => driver_time::check_timeout(job, Worth::ByMethod)?,
                _ => {}
            }
        }
        self.is_unconfirmed |= run.is_unconfirmed;
        Ok(ReducedRun { case, run })
    }

    /// Records that a method loses its share. The first loss stands, unless it was doubtful and this one is certain.
    fn record_loss(&mut self, method: usize, verdict: Verdict, message: &str, is_certain: bool) {
        let loss = MethodLoss {
            method: self.interface.methods[method].name.clone(),
            verdict,
            message: message.to_owned(),
            is_doubtful: !is_certain,
        };
        if self
            .losses
            .get(&method)
            .is_none_or(|earlier| earlier.is_doubtful && is_certain)
        {
            self.losses.insert(method, loss);
        }
    }

    /// Returns the right answers of a reduced case, or `None` if they are not known.
    fn answers(&self, case: &Case) -> Result<Option<Vec<u8>>> {
        let Job {
            judge, prepared, ..
        } = self.job;
        if !self.left_out.is_empty()
            && prepared
                .problem
                .staff_programs
                .solutions
                .iter()
                .any(|solution| solution.is_reference)
        {
            return match judge
                .reference(prepared)
                .and_then(|reference| judge.answer(prepared, &reference, case))
            {
                Err(Error::Usage(_)) => Ok(None),
                answer => Ok(Some(answer?.text)),
            };
        }
        // Nothing states whether a query changes its object, so the stored answers may no longer hold.
        if !self.left_out.is_empty() && self.interface.class.is_some() {
            return Ok(None);
        }
        Ok(Some(case.answer()?.into_owned()))
    }

    /// Records the wrong answers of a run, and returns whether a failure of that run is surely the program's own.
    fn note_mistakes(&mut self, case: &Case, run: &Run, has_failed: bool) -> Result<bool> {
        let Checker::BuiltIn(rule) = case.checker else {
            return Ok(true);
        };
        let problem = self.job.prepared.problem;
        let mistakes = |answer: &[u8]| {
            Ok::<_, Error>(
                Comparison::new(problem, case, rule, [answer, &run.output])?.mistakes(run),
            )
        };
        let mut found = mistakes(&case.answer()?)?;
        if found.is_empty() && !has_failed {
            return Ok(true);
        }
        let answers = self.answers(case)?;
        if let Some(answers) = &answers
            && !self.left_out.is_empty()
        {
            found = mistakes(answers)?;
        }
        let steps = interface_and_script(problem, case)?.1.steps()?;
        for (step, message) in found {
            self.record_loss(
                steps.at(step).method,
                Verdict::WrongAnswer,
                &message,
                answers.is_some(),
            );
        }
        Ok(answers.is_some())
    }

    /// Finds the method among `candidates` that uses up the time or the memory, by running the case without each. The
    /// `interrupted` method is only the first suspect, since a slow one before it may have left it little.
    fn costliest(
        &mut self,
        candidates: &[usize],
        interrupted: Option<usize>,
    ) -> Result<Option<usize>> {
        let all_but = |search: &Self, kept: Option<usize>| {
            Vec::from_iter(
                search
                    .left_out
                    .iter()
                    .chain(candidates)
                    .copied()
                    .filter(|&method| Some(method) != kept),
            )
        };
        if interrupted.is_none()
            && self
                .run_without(&all_but(self, None))?
                .run
                .failure
                .is_some()
        {
            return Ok(None);
        }
        let suspects = Vec::from_iter(
            interrupted.into_iter().chain(
                candidates
                    .iter()
                    .copied()
                    .filter(|&method| Some(method) != interrupted),
            ),
        );
        let mut quickest = None;
        for &method in &suspects {
            let run = self
                .run_without(&[&self.left_out[..], &[method]].concat())?
                .run;
            if let Some(usage) = run.usage
                && run.failure.is_none()
            {
                quickest = quickest.into_iter().chain([(usage.time, method)]).min();
                // Then it took more than all the others together.
                if usage.time * 2 <= self.job.limits().time {
                    break;
                }
            }
        }
        if let Some((_, method)) = quickest {
            return Ok(Some(method));
        }
        for &method in &suspects {
            if self
                .run_without(&all_but(self, Some(method)))?
                .run
                .failure
                .is_some()
            {
                return Ok(Some(method));
            }
        }
        Ok(suspects.first().copied())
    }

    /// Blames a failure on one method, or else on all that it kept from answering. Returns whether another run is
    /// needed.
    fn blame(
        &mut self,
        case: &Case,
        run: &Run,
        verdict: Verdict,
        message: &str,
        is_certain: bool,
    ) -> Result<bool> {
        let steps = interface_and_script(self.job.prepared.problem, case)?
            .1
            .steps()?;
        let queried_from = |first: usize| {
            let mut methods = BTreeSet::new();
            let queries = steps.iter().skip(first).filter(|step| step.is_query);
            methods.extend(queries.map(|step| step.method));
            Vec::from_iter(methods)
        };
        let interrupted = run
            .failed_step
            .map(|step| steps.at(step))
            .filter(|step| step.is_query)
            .map(|step| step.method);
        let queried = queried_from(0);
        // Where a limit strikes depends on the machine, so it costs even those that had answered.
        let unanswered = match run.failed_step {
            Some(step) if verdict == Verdict::RuntimeError => queried_from(step),
            _ => queried.clone(),
        };
        drop(steps);
        let culprit = match verdict {
            Verdict::RuntimeError if run.failed_step.is_some() => interrupted,
            _ => self.costliest(&queried, interrupted)?,
        };
        for method in culprit.map_or(unanswered, |method| vec![method]) {
            self.record_loss(method, verdict, message, is_certain);
        }
        self.left_out.extend(culprit);
        Ok(culprit.is_some() && queried.len() > 1)
    }
}

/// Adds to a failed attempt's result the methods that it costs.
pub fn blame_methods(job: Job, attempt: &mut Attempt) -> Result<()> {
    let (interface, _) = interface_and_script(job.prepared.problem, job.case)?;
    let mut search = BlameSearch {
        job,
        interface,
        left_out: Vec::new(),
        losses: BTreeMap::new(),
        is_unconfirmed: false,
    };
    let (result, has_failed) = (
        &attempt.result,
        attempt.result.verdict != Verdict::WrongAnswer,
    );
    search.note_mistakes(job.case, &attempt.run, has_failed)?;
    let mut needs_another_run = has_failed
        && search.blame(
            job.case,
            &attempt.run,
            result.verdict,
            &result.message,
            true,
        )?;
    while needs_another_run {
        let ReducedRun { case, run } = search.run_without(&search.left_out.clone())?;
        let is_certain = search.note_mistakes(&case, &run, run.failure.is_some())?;
        needs_another_run = match &run.failure {
            Some(failure) => search.blame(
                &case,
                &run,
                failure.verdict,
                &failure.message,
                is_certain
                    || failure
                        .hint
                        .as_ref()
                        .is_some_and(|hint| hint.as_str().starts_with("missing ")),
            )?,
            None => false,
        };
    }
    attempt.run.is_unconfirmed |= search.is_unconfirmed;
    attempt.result.lost_methods = search.losses.into_values().collect();
    Ok(())
}
