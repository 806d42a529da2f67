//! What the class as a whole did.

use std::collections::BTreeMap;

use crate::model::{CaseResult, Report, Status, Verdict, case_label};

pub struct HardCase<'r> {
    pub problem: &'r str,
    pub case: String,
    pub failed: usize,
    pub ran: usize,
}

/// The cases that most students fail, worst first.
pub fn hardest_cases(report: &Report) -> Vec<HardCase<'_>> {
    let mut counts: BTreeMap<(&str, Option<usize>, &str), (usize, usize)> = BTreeMap::new();
    for result in &report.results {
        for (tier, case) in result
            .cases()
            .filter(|(_, case)| case.verdict == Verdict::Accepted || case.verdict.is_failure())
        {
            let (failed, ran) = counts
                .entry((&result.problem, tier, &case.name))
                .or_default();
            *failed += usize::from(case.verdict.is_failure());
            *ran += 1;
        }
    }
    let hard = |((problem, tier, name), (failed, ran))| HardCase {
        problem,
        case: case_label(tier, name),
        failed,
        ran,
    };
    let mut cases: Vec<HardCase> = counts
        .into_iter()
        .map(hard)
        .filter(|case| case.failed > 0)
        .collect();
    cases.sort_by_key(|case| std::cmp::Reverse(case.failed));
    cases
}

pub struct SharedMistake<'r> {
    pub problem: &'r str,
    pub students: Vec<&'r str>,
    pub cases: Vec<String>,
    pub first: &'r CaseResult,
}

/// Students whose wrong outputs are identical, smallest group first; then the group that shares most cases.
pub fn shared_mistakes(report: &Report) -> Vec<SharedMistake<'_>> {
    let mut by_output: BTreeMap<_, (Vec<&str>, &CaseResult)> = BTreeMap::new();
    for result in &report.results {
        for (tier, case) in result.cases() {
            if let Some(hash) = &case.output_hash {
                by_output
                    .entry((result.problem.as_str(), tier, &case.name, hash))
                    .or_insert((Vec::new(), case))
                    .0
                    .push(&result.student);
            }
        }
    }
    let mut groups: BTreeMap<_, SharedMistake> = BTreeMap::new();
    for ((problem, tier, name, _), (students, first)) in by_output
        .into_iter()
        .filter(|(_, (students, _))| students.len() > 1)
    {
        let group = groups
            .entry((problem, students.clone()))
            .or_insert(SharedMistake {
                problem,
                students,
                cases: Vec::new(),
                first,
            });
        group.cases.push(case_label(tier, name));
    }
    let mut groups: Vec<SharedMistake> = groups.into_values().collect();
    groups.sort_by_key(|group| (group.students.len(), std::cmp::Reverse(group.cases.len())));
    groups
}

pub struct Distribution {
    /// How many scores lie in each tenth of the maximum; full marks stand alone, last.
    pub counts: [usize; 11],
    pub mean: f64,
    pub median: f64,
}

/// Of the graded hand-ins; `None` where there are none.
pub fn distribution(report: &Report, problem: &str) -> Option<Distribution> {
    let graded = || {
        report
            .results
            .iter()
            .filter(|result| result.problem == problem && result.status == Status::Graded)
    };
    let most = graded().next()?.max_score.value();
    let mut scores: Vec<f64> = graded()
        .filter_map(|result| Some(result.score?.value()))
        .collect();
    scores.sort_by(f64::total_cmp);
    let mut counts = [0; 11];
    scores
        .iter()
        .for_each(|score| counts[((score * 10.0 / most) as usize).min(10)] += 1);
    let median = (scores.get(scores.len() / 2)? + scores[(scores.len() - 1) / 2]) / 2.0;
    Some(Distribution {
        counts,
        mean: scores.iter().sum::<f64>() / scores.len() as f64,
        median,
    })
}
