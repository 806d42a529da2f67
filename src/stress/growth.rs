//! How the time of a program that timed out grows with its input, beside the reference's.

use std::time::Duration;

use super::{
    explain::Explainer,
    ladder::{Trend, climb, magnitude},
    sizes::{Input, Series},
};
use crate::{
    error::{Result, fault},
    judge::{Finding, Job, Validity},
    language::Executable,
    model::{Growth, StudentResult, Verdict},
    problem::Case,
};

/// Room for three sizes that are well above the noise, however short the problem's limit is.
const MEASURING_TIME: Duration = Duration::from_secs(3);
/// The measured growth must bring the case that timed out to this part of the limit. Else something else made it slow.
const LEAST_EXPLAINED: f64 = 0.25;

fn rounded(trend: Trend) -> f64 {
    (trend.factor * 10.0).round() / 10.0
}

impl<'a> Explainer<'_, 'a> {
    /// `None` where it failed, or mostly slept.
    fn cpu_time(&self, executable: &Executable<'a>, case: &Case) -> Result<Option<f64>> {
        let job = Job {
            measuring_time: Some(MEASURING_TIME),
            ..self.tools.judge.job(self.tools.prepared, executable, case)
        };
        let run = job.run()?;
        match run.failure {
            Some(failure) if failure.verdict == Verdict::JudgeError => {
                Err(fault!("{}", failure.message))
            }
            Some(_) => Ok(None),
            None => Ok(run
                .usage
                .filter(|usage| usage.time < usage.cpu * 2 + MEASURING_TIME / 10)
                .map(|usage| usage.cpu.as_secs_f64())),
        }
    }

    /// On valid inputs up to the size of the case that timed out.
    fn own_factor(
        &self,
        executable: &Executable<'a>,
        series: Series,
        timed_out: &Case,
    ) -> Result<Option<f64>> {
        let (tools, largest) = (&self.tools, magnitude(&timed_out.input()?));
        let problem = tools.prepared.problem;
        let admitted = |input: Result<Input>| {
            let (case, size) = input?;
            let is_admitted = size <= largest
                && matches!(
                    tools.judge.validate(problem, &tools.validators, &case)?,
                    Validity::Valid
                );
            Ok(is_admitted.then_some((case, size)))
        };
        let inputs = self.inputs_of(series)?.map(admitted);
        let trend = climb(inputs.map_while(Result::transpose), |case| {
            self.cpu_time(executable, case)
        })?;
        let limit = problem.limits_for(&executable.language.id).time;
        Ok(trend
            .filter(|trend| trend.time_at(largest) >= limit.as_secs_f64() * LEAST_EXPLAINED)
            .map(rounded))
    }

    /// It is mostly too quick to time within the problem's bounds, so it goes on for as long as it copes.
    fn reference_factor(&self, series: Series) -> Result<Option<f64>> {
        let (judge, prepared) = (self.tools.judge, self.tools.prepared);
        let question = self.key.clone().with("reference").with_debug(&series);
        let program = judge.reference_program(prepared.problem)?;
        self.factors.get((judge, prepared), &program, question, || {
            let time = |case: &Case| self.cpu_time(&self.tools.reference, case);
            Ok(Finding {
                value: climb(self.inputs_of(series)?, time)?.map(rounded),
                is_lasting: true,
            })
        })
    }

    /// On inputs like the largest case that timed out, or else on those of `grader stress`.
    pub fn growth(&self, result: &StudentResult) -> Result<Option<Growth>> {
        let (judge, prepared) = (self.tools.judge, self.tools.prepared);
        let timed_out = self.cases_with(result, |verdict| verdict == Verdict::TimeLimit);
        let largest = timed_out
            .into_iter()
            .max_by_key(|(_, case)| case.input().map_or(0, |input| magnitude(&input) as u64));
        let (Some(program), Some((tier, case)), Ok(_)) =
            (&result.program, largest, self.tools.generator())
        else {
            return Ok(None);
        };
        let mut tiers = prepared.problem.tiers.iter();
        let arguments = tiers
            .find(|own| Some(own.number) == tier)
            .and_then(|tier| tier.generate.get(&case.name));
        let like = arguments.map(|arguments| Series::Like(arguments));
        for series in like.into_iter().chain([Series::Stress]) {
            let question = self.key.clone().with_debug(&(series, &case.key));
            let factor = self.factors.get((judge, prepared), program, question, || {
                Ok(Finding {
                    value: self.own_factor(&*self.build(program)?, series, case)?,
                    is_lasting: true,
                })
            })?;
            if let Some(factor) = factor {
                return Ok(Some(Growth {
                    factor,
                    reference_factor: self.reference_factor(series)?,
                }));
            }
        }
        Ok(None)
    }
}
