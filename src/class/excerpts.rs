//! Collects each case that someone fails, so that the pages can show it without the problem's files: a sample whole,
//! the start of any other case, and a unit test's source.

use std::collections::{BTreeSet, HashSet};

use crate::{
    languages::Languages,
    model::{Excerpt, Report, case_label},
    problem::{Case, Problem},
    syntax::with_only_chosen_tests,
    text,
};

const MAX_BYTES: usize = 10_000;

/// The input and the answer of a sample, without their middles if they are very long.
fn whole(case: &Case) -> Option<[String; 2]> {
    let texts = [case.input().ok()?, case.answer().ok()?];
    Some(texts.map(|bytes| text::excerpt(&bytes, MAX_BYTES)))
}

/// The source of a unit test with the helpers that it uses, after its file's name. If the test cannot be cut out of its
/// file, that is given whole.
fn source_of(case: &Case, problem: &Problem, languages: &Languages) -> Option<String> {
    let (suite, (id, _)) = (problem.task.suite()?, case.test.as_ref()?);
    let test = suite.tests.iter().find(|test| test.id == *id)?;
    let names = BTreeSet::from_iter(test.source_names());
    let mut files = Vec::from_iter(suite.test_texts());
    files.sort_by_key(|(name, _)| !id.starts_with(name));
    let cut = files.iter().find_map(|(name, source)| {
        let grammar = languages.of_source(name)?.grammar()?;
        Some((*name, with_only_chosen_tests(grammar, source, &names)?))
    });
    let (name, source) = cut.or_else(|| {
        let has_it = |source: &str| names.iter().any(|name| source.contains(name));
        let (name, source) = files.iter().find(|(_, source)| has_it(source))?;
        Some((*name, source.to_string()))
    })?;
    let lines = Vec::from_iter(source.lines().filter(|line| !line.trim().is_empty()));
    Some(text::excerpt(
        format!("{name}\n\n{}", lines.join("\n")).as_bytes(),
        MAX_BYTES,
    ))
}

pub fn of_failed_cases(
    report: &Report,
    problems: &[Problem],
    languages: &Languages,
) -> Vec<Excerpt> {
    let mut excerpts = Vec::new();
    for problem in problems {
        let results = report.results_on(&problem.name);
        let failed: HashSet<(Option<usize>, &str)> = results
            .flat_map(|result| result.cases())
            .filter(|(_, case)| case.verdict.is_failure())
            .map(|(tier, case)| (tier, case.name.as_str()))
            .collect();
        let cases = problem.cases();
        for (tier, case) in cases.filter(|(tier, case)| failed.contains(&(*tier, &case.name))) {
            let texts = match (&case.test, tier) {
                (Some(_), _) => {
                    source_of(case, problem, languages).map(|source| [source, String::new()])
                }
                (None, None) => whole(case),
                (None, Some(_)) => Some(case.openings()),
            };
            excerpts.extend(texts.map(|[input, answer]| Excerpt {
                problem: problem.name.clone(),
                case: case_label(tier, &case.name),
                input,
                answer,
                is_test: case.test.is_some(),
            }));
        }
    }
    excerpts.sort();
    excerpts
}
