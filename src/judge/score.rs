//! Turns the verdicts of a tier's cases into its points. These are pure functions, so the order in which runs end
//! changes nothing.

use crate::{
    model::{CaseResult, Points, TierResult, Verdict},
    problem::{Scoring, Tier},
};

/// Marks every case after the first timeout as skipped. That includes cases that had already finished, so that the
/// report does not depend on `--jobs`.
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

/// One method's equal share of a tier's points, under `scoring = "methods"`.
struct Share<'t> {
    method: &'t str,
    /// The name and verdict of the first case that cost the method its share.
    lost: Option<(&'t str, Verdict)>,
    /// Whether the method failed a case whose right answers are not known for sure.
    is_doubtful: bool,
}

/// Returns the share of each method that the tier's cases test, in the order in which they first appear.
fn shares<'t>(tier: &'t Tier, results: &'t [CaseResult]) -> Vec<Share<'t>> {
    let mut shares: Vec<Share> = Vec::new();
    for (case, result) in tier.cases.iter().zip(results) {
        for method in case.script.iter().flat_map(|script| &script.asked) {
            let index = shares
                .iter()
                .position(|share| share.method == method)
                .unwrap_or_else(|| {
                    shares.push(Share {
                        method,
                        lost: None,
                        is_doubtful: false,
                    });
                    shares.len() - 1
                });
            let verdict = match result
                .lost_methods
                .iter()
                .find(|loss| loss.method == *method)
            {
                Some(loss) if loss.is_doubtful => {
                    shares[index].is_doubtful = true;
                    None
                }
                Some(loss) => Some(loss.verdict),
                None => Some(result.verdict).filter(|&verdict| {
                    verdict != Verdict::Accepted && result.lost_methods.is_empty()
                }),
            };
            shares[index].lost = shares[index]
                .lost
                .or(verdict.map(|verdict| (result.name.as_str(), verdict)));
        }
    }
    shares
}

/// Returns a message that says what each method earns or loses. The error says why that is not known.
fn describe_method_shares(tier: &Tier, cases: &[CaseResult]) -> Result<String, String> {
    let shares = shares(tier, cases);
    if let Some(share) = shares
        .iter()
        .find(|share| share.is_doubtful && share.lost.is_none())
    {
        return Err(format!(
            "tier {}: another method crashed or hung, and without its calls the right answers of {} are not known; add a reference solution that can give them, or give the score as an override",
            tier.number, share.method
        ));
    }
    let worth = Points::new(tier.points / shares.len() as f64).rounded();
    let line = |share: &Share| match share.lost {
        Some((case, verdict)) => {
            format!("{} loses its {worth} ({verdict} on {case})", share.method)
        }
        None => format!("{} earns its {worth}", share.method),
    };
    Ok(Vec::from_iter(shares.iter().map(line)).join("; "))
}

/// Returns whether the tier counts as passed, and its unrounded points.
pub fn earned(tier: &Tier, cases: &[CaseResult]) -> (bool, f64) {
    let each = |worth: f64| {
        cases.iter().map(move |case| {
            // A unit test has a share of its own, and may earn a part of it without passing.
            let test = if tier.scoring == Scoring::Each {
                case.test.as_ref()
            } else {
                None
            };
            match (case.verdict == Verdict::Accepted, test) {
                (true, Some(test)) => case.score.unwrap_or(test.points),
                (false, Some(_)) => case.score.unwrap_or(0.0),
                (true, None) if case.test.is_some() => worth,
                (true, None) => case.score.unwrap_or(worth),
                (false, None) => 0.0,
            }
        })
    };
    let points = match &tier.scoring {
        // A group's score for a rejected case is only for a program that built and ran.
        Scoring::Tree(_)
            if cases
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
        Scoring::Methods => {
            let shares = shares(tier, cases);
            tier.points * shares.iter().filter(|share| share.lost.is_none()).count() as f64
                / shares.len() as f64
        }
        Scoring::Each => each(tier.points / cases.len() as f64).sum(),
    };
    (all_pass(cases), points)
}

/// Returns a tier's result and its unrounded points, which are `None` after a fault. `failed_need` names a group that
/// had to pass first and did not, in which case the tier earns 0.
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
    // A unit test may give a bonus, as it does on Gradescope.
    let is_bounded = cases.iter().all(|case| case.test.is_none());
    if is_bounded && points.is_some_and(|points| points > tier.points + 1e-6) {
        (points, message) = (
            None,
            Some(format!(
                "the checker's scores come to more than the tier's {} points",
                tier.points
            )),
        );
    } else if cases.iter().any(|case| case.verdict == Verdict::JudgeError) {
        points = None;
    } else if tier.scoring == Scoring::Methods
        && cases.iter().any(|case| !case.lost_methods.is_empty())
    {
        let description = describe_method_shares(tier, &cases);
        if description.is_err() {
            points = None;
        }
        message = Some(description.unwrap_or_else(|doubt| doubt));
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
