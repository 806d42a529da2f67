//! Collects the start of each case that someone fails, so that the class's page can show it without the problem's
//! files.

use std::collections::HashSet;

use crate::{
    model::{Excerpt, Report, case_label},
    problem::Problem,
};

pub fn of_failed_cases(report: &Report, problems: &[Problem]) -> Vec<Excerpt> {
    let mut excerpts = Vec::new();
    for problem in problems {
        let results = report.results_on(&problem.name);
        let failed: HashSet<(Option<usize>, &str)> = results
            .flat_map(|result| result.cases())
            .filter(|(_, case)| case.verdict.is_failure())
            .map(|(tier, case)| (tier, case.name.as_str()))
            .collect();
        for (tier, case) in problem.cases() {
            if case.test.is_none() && failed.contains(&(tier, &case.name)) {
                let [input, answer] = case.openings();
                excerpts.push(Excerpt {
                    problem: problem.name.clone(),
                    case: case_label(tier, &case.name),
                    input,
                    answer,
                });
            }
        }
    }
    excerpts.sort();
    excerpts
}
