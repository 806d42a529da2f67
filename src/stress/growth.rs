//! Measures how the time of a program that timed out grows with its input, and the reference's for comparison.
//!
//! The result is a *factor*: how many times longer the program takes when its input doubles.

use std::time::Duration;

use super::{
    explain::Explainer,
    scaled_inputs::{Input, Series},
    timing::{Trend, magnitude, measure_growth},
};
use crate::{
    build::Executable,
    error::{Result, fault},
    judge::{Finding, Job, Validity},
    model::{Growth, StudentResult, Verdict},
    problem::Case,
};

/// The time limit of a measuring run. It leaves room for three sizes that are well above the noise, however short the
/// problem's limit is.
const MEASURING_TIME: Duration = Duration::from_secs(3);
/// No run starts once those of one series have taken this long together.
const MAX_TOTAL_TIME: Duration = Duration::from_secs(6);
/// The measured growth must predict at least this share of the time limit for the case that timed out. Otherwise
/// something else made it slow.
const MIN_EXPLAINED_SHARE: f64 = 0.25;

impl<'a> Explainer<'_, 'a> {
    /// Measures a program's factor, to one decimal. An unclear result on a busy machine is not cached, unless it cost
    /// much time, since a later try may do better.
    fn measure(
        &self,
        executable: &Executable<'a>,
        inputs: impl Iterator<Item = Result<Input>>,
        is_wanted: impl Fn(&Trend) -> bool,
    ) -> Result<Finding<Option<f64>>> {
        let (mut was_crowded, mut spent) = (false, Duration::ZERO);
        let trend = measure_growth(inputs, |case| {
            if spent > MAX_TOTAL_TIME {
                return Ok(None);
            }
            let job = Job {
                // A program that hangs on the smallest input needs no more time.
                measuring_time: Some(if spent.is_zero() {
                    Duration::ZERO
                } else {
                    MEASURING_TIME
                }),
                ..self.tools.judge.job(self.tools.prepared, executable, case)
            };
            let run = job.run()?;
            spent += match &run.failure {
                Some(failure) if failure.verdict == Verdict::TimeLimit => MEASURING_TIME,
                _ => run.usage.map_or(Duration::ZERO, |usage| usage.time),
            };
            was_crowded |= run.usage.is_some_and(|usage| usage.was_crowded);
            // A program that mostly sleeps has no growth to tell.
            let working = run
                .usage
                .filter(|usage| usage.time < usage.cpu * 2 + MEASURING_TIME / 10);
            match run.failure {
                Some(failure) if failure.verdict == Verdict::JudgeError => {
                    Err(fault!("{}", failure.message))
                }
                Some(_) => Ok(None),
                None => Ok(working.map(|usage| usage.cpu.as_secs_f64())),
            }
        })?;
        Ok(Finding {
            is_lasting: trend.is_some() || !was_crowded || spent >= MEASURING_TIME,
            value: trend
                .filter(is_wanted)
                .map(|trend| (trend.factor * 10.0).round() / 10.0),
        })
    }

    /// Measures the student's factor, on valid inputs up to the size of the case that timed out.
    fn own_factor(
        &self,
        executable: &Executable<'a>,
        series: Series,
        timed_out: &Case,
    ) -> Result<Finding<Option<f64>>> {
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
        let inputs = self.series_inputs(series)?.map(admitted);
        let limit = problem.limits_for(&executable.language.id).time;
        self.measure(executable, inputs.map_while(Result::transpose), |trend| {
            trend.time_at(largest) >= limit.as_secs_f64() * MIN_EXPLAINED_SHARE
        })
    }

    /// Measures the reference's factor. It is mostly too quick to time on valid inputs, so these grow for as long as it
    /// copes.
    fn reference_factor(&self, series: Series) -> Result<Option<f64>> {
        let (judge, prepared) = (self.tools.judge, self.tools.prepared);
        let question = self.key.clone().with("reference").with_debug(&series);
        let program = judge.reference_program(prepared.problem)?;
        self.factors.get((judge, prepared), &program, question, || {
            self.measure(&self.tools.reference, self.series_inputs(series)?, |_| true)
        })
    }

    /// Measures both factors for a student who timed out. It uses inputs like the largest case that timed out, or else
    /// those of `grader stress`.
    pub fn growth(&self, result: &StudentResult) -> Result<Option<Growth>> {
        let (judge, prepared) = (self.tools.judge, self.tools.prepared);
        let timed_out = self.cases_with(result, |verdict| verdict == Verdict::TimeLimit);
        let largest = timed_out
            .into_iter()
            .max_by_key(|(_, case)| case.input().map_or(0, |input| magnitude(&input) as u64));
        let (Some(program), Some((tier, case)), Ok(_)) =
            (&result.judged.program, largest, self.tools.generator())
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
                self.own_factor(&*self.build(program)?, series, case)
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
