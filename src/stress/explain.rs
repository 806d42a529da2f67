//! An example for a student who has been graded.

use std::time::{Duration, Instant};

use super::{Failure, MOST_EXAMPLE_BYTES, Stress, can_shrink, size_of};
use crate::{
    error::Result,
    language::Build,
    model::{Example, StudentResult},
    problem::Case,
};

impl<'a> Stress<'_, 'a> {
    /// An example for a graded student: their smallest failing case, shrunk, or else a generated one.
    /// A stdin/stdout case cannot be shrunk, so there a hidden one is never used.
    pub fn explain(&self, result: &StudentResult, budget: Duration) -> Result<Option<Example>> {
        let problem = self.prepared.problem;
        let has_failed = |tier: Option<usize>, case: &Case| {
            result
                .cases()
                .any(|(own, ran)| own == tier && ran.name == case.name && can_shrink(ran.verdict))
        };
        let failed: Vec<_> = problem
            .cases()
            .filter(|(tier, case)| has_failed(*tier, case))
            .collect();
        let Some(program) = result.program.as_ref().filter(|_| !failed.is_empty()) else {
            return Ok(None);
        };
        let Build::Ready(executable) =
            self.judge
                .builder
                .build(&self.prepared.target, program, true)?
        else {
            return Ok(None);
        };
        let started = Instant::now();
        let is_shrinkable = problem.task.interface.is_some()
            && !self.validators.is_empty()
            && self.why_not_generated().is_none();
        let usable = failed
            .into_iter()
            .filter(|(tier, _)| is_shrinkable || problem.judging.show_cases || tier.is_none());
        if let Some((tier, case)) = usable.min_by_key(|(_, case)| size_of(case)) {
            let mut own = case.clone();
            own.validator_args.clear();
            let failure = Failure {
                attempt: self.judge.job(self.prepared, &executable, &own).attempt(),
                case: own,
            };
            if can_shrink(failure.attempt.result.verdict) {
                // Half of the time is kept for the generator, unless this case is well on its way by then.
                let (mut small, mut is_done) =
                    self.shrink(&executable, failure, started + budget / 2);
                if !is_done
                    && (size_of(&small.case) <= MOST_EXAMPLE_BYTES || self.generator.is_none())
                {
                    (small, is_done) = self.shrink(&executable, small, started + budget);
                }
                // One that did not shrink is still the hidden case itself.
                let (size, before) = (size_of(&small.case), size_of(case));
                let has_shrunk = is_done && size < before || size * 2 < before;
                if size <= MOST_EXAMPLE_BYTES
                    && (has_shrunk || problem.judging.show_cases || tier.is_none())
                {
                    return self.describe(&executable, small, is_done).map(Some);
                }
            }
        }
        if self.generator.is_none() || self.why_not_generated().is_some() {
            return Ok(None);
        }
        let (failure, _) = self.hunt(&executable, 1, started + budget, 1)?;
        let example = failure
            .map(|failure| self.example(&executable, failure, started + budget))
            .transpose()?;
        Ok(example.filter(|example| example.input.len() <= MOST_EXAMPLE_BYTES))
    }
}
