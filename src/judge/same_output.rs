//! Finds a program that passes a lenient checker by printing many answers at once.
//!
//! `contains` and `regex` leave a part of the output free, so one output can pass cases that have different answers.
//! A right program's output depends on its input, so such a pass is a question for the staff.

use std::collections::HashMap;

use super::attempt::Run;
use crate::{
    cache::Key,
    check::{Loose, Rule},
    error::Result,
    model::{StudentResult, case_label},
    problem::{Case, Checker, Problem, with_files},
};

/// The identifier of every output that passes all cases of the problem, however those outputs differ otherwise.
const PASSES_EVERY_CASE: &str = "every answer";

/// Returns the checker's rule, if that rule ignores a part of the output.
fn lenient_rule(checker: &Checker) -> Option<Rule> {
    match checker {
        Checker::BuiltIn(rule @ Rule::Loose(Loose::Contains | Loose::Regex)) => Some(*rule),
        _ => None,
    }
}

/// Adds every case with a lenient checker to a cache key, since [`identify`] makes one case's result depend on the
/// others.
pub fn with_other_cases(key: Key, problem: &Problem) -> Key {
    problem
        .cases()
        .filter(|(_, case)| lenient_rule(&case.checker).is_some())
        .fold(key, |key, (_, case)| key.with(&case.key))
}

/// Returns an identifier for the output of a passed run, by which [`question`] finds equal outputs. It is `None` if the
/// case's checker is not lenient.
pub fn identify(problem: &Problem, case: &Case, run: &Run) -> Result<Option<String>> {
    let Some(rule) = lenient_rule(&case.checker) else {
        return Ok(None);
    };
    let mut key = Key::default().with(&run.output);
    for expected in &case.setup.writes {
        let path = run
            .folder
            .as_ref()
            .map(|folder| folder.path().join(&expected.name));
        key = key.with(
            path.and_then(|path| std::fs::read(path).ok())
                .unwrap_or_default(),
        );
    }
    let hash = key.finish()[..16].to_owned();
    if case.script.is_some() || !case.setup.writes.is_empty() {
        return Ok(Some(hash));
    }
    for (_, other) in problem.cases() {
        if rule.rejection(&other.answer()?, &run.output).is_some() {
            return Ok(Some(hash));
        }
    }
    Ok(Some(PASSES_EVERY_CASE.into()))
}

/// Whether two cases differ both in their inputs and in their expected outputs.
fn differ(cases: [&Case; 2]) -> Result<bool> {
    let hashes = |case: &Case| -> Result<[String; 2]> {
        let given = case.setup.args.iter().fold(Key::default(), Key::with);
        let given = with_files(given.with(case.input()?), &case.setup.files);
        let asked = with_files(Key::default().with(case.answer()?), &case.setup.writes);
        Ok([given.finish(), asked.finish()])
    };
    let (first, second) = (hashes(cases[0])?, hashes(cases[1])?);
    Ok(first[0] != second[0] && first[1] != second[1])
}

/// Returns the text of a question for the staff, if one output passed two cases with different answers.
pub fn question(problem: &Problem, result: &StudentResult) -> Option<String> {
    let mut first_passes = HashMap::new();
    for (tier, passed) in result.cases() {
        let Some(output) = &passed.passing_output else {
            continue;
        };
        let is_passed_case = |(case_tier, case): &(Option<usize>, &Case)| {
            *case_tier == tier && case.name == passed.name
        };
        let Some((_, case)) = problem.cases().find(is_passed_case) else {
            continue;
        };
        let (first_tier, first) = *first_passes.entry(output).or_insert((tier, case));
        // A case that can no longer be read leaves the doubt standing.
        if first.key != case.key && differ([first, case]).unwrap_or(true) {
            return Some(format!(
                "one output passes both {} and {}, whose answers differ; see whether the program prints more than its answer",
                case_label(first_tier, &first.name),
                case_label(tier, &case.name)
            ));
        }
    }
    None
}
