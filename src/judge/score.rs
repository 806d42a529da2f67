//! From verdicts to points. A pure function, so the order in which runs end changes nothing.

use crate::{
    model::{CaseResult, Points, TierResult, Verdict},
    problem::{Scoring, Tier},
};

/// Also those that had already finished, so that the report does not depend on `--jobs`.
pub fn skip_after_timeout(cases: &mut [CaseResult]) {
    if let Some(first) = cases
        .iter()
        .position(|case| case.verdict == Verdict::TimeLimit)
    {
        let message = format!("the tier was already lost on {}", cases[first].name);
        for case in &mut cases[first + 1..] {
            *case = CaseResult::new(&case.name, Verdict::Skipped, &message);
        }
    }
}

pub fn all_pass(cases: &[CaseResult]) -> bool {
    cases.iter().all(|case| case.verdict == Verdict::Accepted)
}

/// Whether the tier counts as passed, and its points, unrounded.
pub fn earned(tier: &Tier, cases: &[CaseResult]) -> (bool, f64) {
    let each = |worth: f64| {
        cases.iter().map(move |case| {
            if case.verdict == Verdict::Accepted {
                case.score.unwrap_or(worth)
            } else {
                0.0
            }
        })
    };
    let points = match &tier.scoring {
        // A reject score is for a program that ran.
        _ if cases
            .iter()
            .any(|case| case.verdict == Verdict::CompileError) =>
        {
            0.0
        }
        Scoring::Tree(group) => {
            return group.evaluate(&|index| {
                (
                    cases[index].verdict == Verdict::Accepted,
                    cases[index].score,
                )
            });
        }
        Scoring::All | Scoring::Lowest => each(tier.points).fold(tier.points, f64::min),
        Scoring::Each => each(tier.points / cases.len() as f64).sum(),
    };
    (all_pass(cases), points)
}

/// `failed_need` names a group that had to pass first. The points are `None` after a fault.
pub fn tier_result(
    tier: &Tier,
    cases: Vec<CaseResult>,
    failed_need: Option<String>,
) -> (TierResult, Option<f64>) {
    let (_, points) = earned(tier, &cases);
    let mut message = failed_need
        .as_ref()
        .map(|need| format!("no points, since {need} did not pass"));
    let mut points = Some(if failed_need.is_some() { 0.0 } else { points });
    if points.is_some_and(|points| points > tier.points + 1e-6) {
        (points, message) = (
            None,
            Some(format!(
                "the checker's scores come to more than the tier's {} points",
                tier.points
            )),
        );
    } else if cases.iter().any(|case| case.verdict == Verdict::JudgeError) {
        points = None;
    }
    (
        TierResult {
            tier: tier.number,
            score: points.map(Points::new),
            max_score: Points::new(tier.points),
            message,
            cases,
        },
        points,
    )
}
