//! `--explain`: a small failing example for each failing student.

use std::time::Duration;

use crate::{
    grading::Grading,
    judge::{Judge, Prepared},
    model::StudentResult,
    stress::Stress,
    text,
};

/// An example is a help, not a grade: where none can be made, the scores stand and a warning says so.
pub fn add_examples<'a>(
    grading: &Grading,
    time: Duration,
    judge: &Judge<'a>,
    prepared: &[Prepared<'a>],
    results: &mut [StudentResult],
) {
    let has_failed =
        |result: &StudentResult| result.cases().any(|(_, case)| case.verdict.is_failure());
    let failing: Vec<&mut StudentResult> = results
        .iter_mut()
        .filter(|result| has_failed(result))
        .collect();
    let is_needed = |prepared: &&Prepared| {
        failing
            .iter()
            .any(|result| result.problem == prepared.problem.name)
    };
    let ready = |prepared| {
        Stress::new(judge, prepared)
            .map_err(|error| grading.warn(format!("--explain: {error}")))
            .ok()
    };
    let searches: Vec<_> = prepared
        .iter()
        .filter(is_needed)
        .filter_map(|prepared| Some((&prepared.problem.name, ready(prepared)?)))
        .collect();
    let examples = judge.stage("explaining", &failing, |result| {
        let share = time
            / failing
                .iter()
                .filter(|other| other.student == result.student)
                .count() as u32;
        searches
            .iter()
            .find(|(name, _)| **name == result.problem)
            .map_or(Ok(None), |(_, search)| search.explain(result, share))
    });
    let lacking = examples
        .iter()
        .filter(|example| matches!(example, Ok(None)))
        .count();
    if lacking > 0 {
        let all = text::count(failing.len(), "failing result");
        grading.warn(format!(
                "--explain has no small example for {lacking} of {all}; more --explain-time may find some"
            ));
    }
    for (result, example) in failing.into_iter().zip(examples) {
        result.example = example
            .inspect_err(|error| {
                grading.warn(format!("--explain, for {}: {error}", result.student))
            })
            .unwrap_or_default();
    }
}
