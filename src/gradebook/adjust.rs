//! Works out the score from the raw score, the late penalty, the override and the open questions.
//!
//! It always starts from the raw score, so doing it again changes nothing.

use crate::model::{Adjustment, AdjustmentKind, Lateness, Points, StudentResult};

/// The raw score less any late penalty. It stops at 0.
pub fn less_penalty(raw: Points, lateness: Option<&Lateness>) -> Points {
    let lost = match lateness {
        Some(Lateness::Late {
            penalty: Some(penalty),
            ..
        }) => penalty.of(raw.value()),
        _ => 0.0,
    };
    Points::new((raw.value() - lost).max(0.0))
}

/// The score that the result has without its override, once its questions are answered.
pub fn earned(result: &StudentResult) -> Option<Points> {
    let raw = result.raw_score?;
    let is_in_doubt =
        matches!(result.graded.lateness, Some(Lateness::Unknown { .. })) && raw.value() > 0.0;
    (!is_in_doubt).then(|| less_penalty(raw, result.graded.lateness.as_ref()))
}

/// The most that a result without a score could earn.
pub fn at_most(result: &StudentResult) -> Points {
    less_penalty(
        result.raw_score.unwrap_or(result.max_score),
        result.graded.lateness.as_ref(),
    )
}

/// Sets the result's score, and the adjustment that explains it. There is no score while a question is open.
///
/// An override's `points` are the final score, so no late penalty comes off them. Its `add` comes after the penalty,
/// and stops at 0.
pub fn settle(result: &mut StudentResult) {
    let by_hand = result.graded.override_row.clone().unwrap_or_default();
    let added = |earned: Points| {
        Points::new((earned.value() + by_hand.add.unwrap_or_default().value()).max(0.0))
    };
    let is_settled = result.open_questions().next().is_none();
    result.score = if is_settled {
        by_hand.points.or(earned(result).map(added))
    } else {
        None
    };

    let costs = |lateness: &&Lateness| {
        matches!(
            lateness,
            Lateness::Late {
                penalty: Some(_),
                ..
            }
        ) && by_hand.points.is_none()
    };
    let (late, overridden) = (
        result
            .graded
            .lateness
            .as_ref()
            .filter(costs)
            .map(Lateness::describe),
        by_hand.describe(true),
    );
    let kind = if overridden.is_some() {
        AdjustmentKind::Override
    } else {
        AdjustmentKind::Late
    };
    let reason = Vec::from_iter(late.into_iter().chain(overridden)).join("; ");
    result.graded.adjustment = match result.score {
        Some(score) if !reason.is_empty() => Some(Adjustment {
            kind,
            score,
            reason,
        }),
        _ => None,
    };
}
