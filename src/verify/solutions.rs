//! Checks that each of the staff's solutions gets the scores and verdicts that the problem declares for it.

use super::Findings;
use crate::{
    model::{CaseResult, Points, Status, StudentResult, Verdict, case_label},
    problem::{Expectation, Problem, Solution, glob_matches},
};

/// Describes the first case that was not accepted.
fn first_failure(result: &StudentResult) -> String {
    let failed = result
        .cases()
        .find(|(_, case)| case.verdict != Verdict::Accepted);
    failed.map_or("every case is accepted".into(), |(tier, case)| {
        format!(
            "{} is {}: {}",
            case_label(tier, &case.name),
            case.verdict,
            case.message
        )
    })
}

/// Describes how a result differs from an expectation, or returns `None` if it meets it.
fn unmet_expectation(
    problem: &Problem,
    expectation: &Expectation,
    result: &StudentResult,
) -> Option<String> {
    let score = result.raw_score?;
    let is_whole = result.tiers.len() == problem.tiers.len();
    let group_of =
        |tier: Option<usize>| tier.map_or("sample", |tier| &problem.tiers[tier - 1].title);
    let listed = |scores: &mut dyn Iterator<Item = Points>| {
        scores
            .map(|score| score.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let scores = listed(&mut result.tiers.iter().flat_map(|tier| tier.score));
    match expectation {
        Expectation::FullMarks => (!result.is_flawless()).then(|| {
            format!(
                "must get full marks, but gets [{scores}]: {}",
                first_failure(result)
            )
        }),
        Expectation::TierScores(declared) if declared.len() != problem.tiers.len() => {
            Some(format!(
                "is declared with {}, but there are {} tiers",
                crate::text::count(declared.len(), "score"),
                problem.tiers.len()
            ))
        }
        Expectation::TierScores(declared) => {
            let is_off = |tier: &crate::TierResult| {
                tier.score
                    .is_some_and(|score| (score.value() - declared[tier.tier - 1]).abs() > 0.005)
            };
            let wanted = listed(
                &mut result
                    .tiers
                    .iter()
                    .map(|tier| Points::new(declared[tier.tier - 1])),
            );
            result
                .tiers
                .iter()
                .any(is_off)
                .then(|| format!("must get [{wanted}], but gets [{scores}]"))
        }
        Expectation::Total { group, range } => {
            let named = result.tiers.iter().filter(|tier| {
                group
                    .as_ref()
                    .is_none_or(|glob| glob_matches(glob, group_of(Some(tier.tier))))
            });
            let score = named.flat_map(|tier| tier.score).sum::<Points>();
            let wanted = if range.start() == range.end() {
                range.start().to_string()
            } else {
                format!("{} to {}", range.start(), range.end())
            };
            (is_whole && !(range.start() - 0.005..=range.end() + 0.005).contains(&score.value()))
                .then(|| format!("must get {wanted}, but gets {score}"))
        }
        Expectation::Partial => (is_whole && (score.value() <= 0.0 || score >= result.max_score))
            .then(|| format!("must get some points but not all, and gets {score}")),
        Expectation::Verdicts {
            cases,
            permitted,
            required,
        } => {
            let path = |tier, case: &CaseResult| {
                format!("{}/{}", group_of(tier), case.name)
                    .trim_start_matches('/')
                    .to_owned()
            };
            let named: Vec<_> = result
                .cases()
                .filter(|(tier, case)| {
                    cases
                        .as_ref()
                        .is_none_or(|glob| glob_matches(glob, &path(*tier, case)))
                })
                .collect();
            if let Some((tier, case)) = named
                .iter()
                .find(|(_, case)| !permitted.contains(&case.verdict))
            {
                return Some(format!(
                    "may not get {} on {}: {}",
                    case.verdict,
                    path(*tier, case),
                    case.message
                ));
            }
            let is_met = !is_whole
                || named
                    .iter()
                    .any(|(_, case)| required.contains(&case.verdict));
            if is_met {
                return None;
            }
            required.first().map(|verdict| {
                format!(
                    "must get {verdict} on some case, but {}",
                    first_failure(result)
                )
            })
        }
    }
}

/// Whether an imported package's solution could not be graded because this machine lacks a library that it may use.
pub fn is_skipped(problem: &Problem, result: &StudentResult) -> bool {
    problem.conventions.is_imported
        && result
            .judged
            .message
            .as_ref()
            .is_some_and(|message| message.contains("were promised"))
}

/// Adds the findings for one solution. It also warns if a right one uses over half of a limit.
pub(super) fn check_solution(solution: &Solution, result: &StudentResult, findings: &mut Findings) {
    let (problem, name) = (findings.problem, &solution.name);

    if result.status == Status::Error {
        return findings.add(
            !is_skipped(problem, result),
            format!(
                "{name} could not be graded: {}",
                result.judged.message.as_deref().unwrap_or_default()
            ),
        );
    } else if let Some(compile_output) = &result.judged.compile_output {
        return findings.add(true, format!("{name} does not build:\n{compile_output}"));
    } else if solution.is_reference
        && !problem.conventions.is_imported
        && result.cases().any(|(_, case)| case.verdict.is_failure())
    {
        for (tier, case) in result.cases().filter(|(_, case)| case.verdict.is_failure()) {
            findings.add(
                true,
                format!(
                    "{name} disagrees with {}: {} {}",
                    case_label(tier, &case.name),
                    case.verdict,
                    case.message
                ),
            );
        }
    } else {
        for unmet_expectation in solution
            .expectations
            .iter()
            .filter_map(|expectation| unmet_expectation(problem, expectation, result))
        {
            findings.add(true, format!("{name} {unmet_expectation}"));
        }
    }
    if solution.is_reference {
        for breach in &result.judged.breaches {
            findings.add(
                !breach.is_doubtful,
                format!("{name} breaks a rule: {breach}"),
            );
        }
    }
    if result.is_flawless()
        && let Some(program) = &result.judged.program
    {
        let limits = problem.limits_for(&program.language);
        let slowest = result
            .cases()
            .filter_map(|(_, case)| case.time_ms)
            .max()
            .unwrap_or(0);
        let peak = result
            .cases()
            .filter_map(|(_, case)| case.memory_kib)
            .max()
            .unwrap_or(0)
            / 1024;
        for (used, limit, unit) in [
            (slowest, limits.time.as_millis() as u64, "ms"),
            (peak, limits.memory_mib, "MiB"),
        ] {
            if used * 2 > limit {
                findings.add(
                    false,
                    format!(
                        "{name} is right, and uses over half of a limit: {used} of {limit} {unit}"
                    ),
                );
            }
        }
    }
}
