//! `--explain`: finds a small failing example for each student who was wrong, and measures how the time grows for each
//! who was slow.

use std::time::Duration;

use std::collections::BTreeSet;

use crate::{
    grading::Grading,
    judge::{Judge, Prepared},
    model::{StudentResult, Topic},
    stress::{
        Stress,
        explain::{Explained, Explainer},
    },
    text,
};

/// Adds the examples and the measurements to the failing results. They are a help and no part of the grade, so an error
/// here is only a warning.
pub fn add_examples<'a>(
    grading: &Grading,
    effort: Duration,
    judge: &Judge<'a>,
    prepared: &[Prepared<'a>],
    results: &mut [StudentResult],
) {
    let has_failed = |result: &StudentResult| {
        // A bug that the student's own tests miss is no failure of their program.
        let problems = prepared.iter().map(|prepared| prepared.problem);
        let mut own = problems.filter(|problem| problem.name == result.problem);
        let last = own.next().map(|problem| problem.tiers.len());
        result
            .cases()
            .any(|(tier, case)| case.verdict.is_failure() && tier <= last)
    };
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
            .and_then(|tools| Explainer::new(tools, effort))
            .map_err(|error| grading.warn(Topic::NoExample.warning(format!("--explain: {error}"))))
            .ok()
    };
    let explainers: Vec<_> = prepared
        .iter()
        .filter(is_needed)
        .filter_map(|prepared| Some((&prepared.problem.name, ready(prepared)?)))
        .collect();
    let found = judge.stage("explaining", &failing, |result| {
        let (_, explainer) = explainers
            .iter()
            .find(|(name, _)| **name == result.problem)?;
        Some((explainer.example(result), explainer.growth(result)))
    });
    let (all, mut lacking) = (text::count(failing.len(), "failing result"), 0);
    let mut unsearched = BTreeSet::new();
    for (result, found) in failing.into_iter().zip(found) {
        let Some((example, growth)) = found else {
            continue;
        };
        let warn = |error| {
            grading.warn(
                Topic::NoExample.warning(format!("--explain, for {}: {error}", result.student)),
            )
        };
        match example {
            Ok(Explained::By(example)) => result.judged.example = Some(*example),
            Ok(Explained::NoneFound) => {
                (result.judged.lacks_example, lacking) = (true, lacking + 1)
            }
            Ok(Explained::NotSearched) => drop(unsearched.insert(result.problem.clone())),
            Err(error) => warn(error),
        }
        result.judged.growth = growth.map_err(warn).unwrap_or_default();
    }
    for problem in prepared.iter().map(|prepared| prepared.problem) {
        let lacks_generator =
            problem.staff_programs.generator.is_none() && problem.task.suite().is_none();
        if lacks_generator && unsearched.contains(&problem.name) {
            grading.warn(Topic::NoExample.warning(format!(
                "--explain has no small example for some students, since {} has no generator",
                problem.name
            )));
        }
    }
    if lacking > 0 {
        grading.warn(Topic::NoExample.warning(format!(
            "--explain has no small example for {lacking} of {all}; more --explain-time may find some"
        )));
    }
}
