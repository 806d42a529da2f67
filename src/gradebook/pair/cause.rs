//! Explains why one student's score has moved, for the history and for the batch's summary.

use super::{ResultPair, Side, has_hand_in};
use crate::model::{
    Deduction, HAND_IN_GONE, ItemResult, Lateness, Override, Status, StudentResult,
};

/// Lists the deductions that were applied to an item, taken off it, or given other points.
fn deduction_changes(old: &ItemResult, new: &ItemResult) -> String {
    let points_in = |item: &ItemResult, name: &str| {
        let own = item.deductions.iter().find(|own| own.name == name);
        own.map(|own| own.points)
    };
    let mut changes = Vec::new();
    for Deduction { name, points } in &new.deductions {
        changes.extend(match points_in(old, name) {
            None => Some(format!("“{name}” takes off {points}")),
            Some(before) if before == *points => None,
            Some(before) => Some(format!("“{name}” now takes off {points}, not {before}")),
        });
    }
    let gone = old.deductions.iter();
    let gone = gone.filter(|own| points_in(new, &own.name).is_none());
    changes.extend(gone.map(|own| format!("“{}” no longer counts", own.name)));
    changes.join(", ")
}

impl ResultPair<'_> {
    /// The question that has been opened or closed between the two results.
    fn cause_in_questions(&self) -> Option<String> {
        let open =
            |side: Side| Vec::from_iter(side.result.open_questions().map(|question| question.kind));
        let (before, now) = (open(self.old), open(self.new));
        match now.iter().find(|kind| !before.contains(kind)) {
            Some(kind) => Some(format!("a question is open: {}", kind.word())),
            None => {
                let kind = before.iter().find(|kind| !now.contains(kind))?;
                let mut asked = self.new.result.questions.iter();
                Some(match asked.any(|question| question.kind == *kind) {
                    true => "a question was answered".into(),
                    false => format!("a question no longer arises: {}", kind.word()),
                })
            }
        }
    }

    /// The change in the rubric or in its marks.
    fn cause_in_rubric(&self) -> Option<String> {
        let (old, new) = (self.old.result.items(), self.new.result.items());
        if !self
            .old
            .problem
            .has_the_same_items(&self.new.problem.rubric)
        {
            return Some("the rubric changed".into());
        }
        let moved = old
            .iter()
            .zip(new)
            .filter(|(old, new)| old.score != new.score);
        let changes = moved.map(
            |(old, item)| match (item.score, deduction_changes(old, item)) {
                (Some(score), changes) if changes.is_empty() => {
                    format!("{} marked {score}", item.name)
                }
                (Some(score), changes) => format!("{} is {score}: {changes}", item.name),
                (None, _) if item.is_disputed => format!("the marks for {} conflict", item.name),
                (None, _) => format!("{} is not marked", item.name),
            },
        );
        Some(Vec::from_iter(changes).join(", ")).filter(|text| !text.is_empty())
    }

    /// The change in the work, the problem or the verdicts. The first cause that applies is given.
    fn cause_of_test_score(&self) -> Option<String> {
        let (old, new) = (self.old.result, self.new.result);
        let counting = |result: &StudentResult| {
            result
                .graded
                .attempts
                .iter()
                .position(|attempt| attempt.counts)
        };
        let (before, now) = (self.old.problem, self.new.problem);
        Some(
            match new.status {
                Status::Missing if has_hand_in(old) => HAND_IN_GONE,
                Status::Missing if old.status != Status::Missing => {
                    "they are known to have handed in nothing"
                }
                _ if old.status == Status::Missing && new.status != Status::Missing => {
                    "the hand-in arrived"
                }
                _ if !self.is_unchanged()
                    && new.graded.attempts.len() > old.graded.attempts.len() =>
                {
                    "a new attempt"
                }
                _ if old.named_file() != new.named_file() => "the overrides name another file",
                _ if !self.is_unchanged() => "the hand-in changed",
                _ if counting(old).is_some() && counting(old) != counting(new) => {
                    "another attempt counts"
                }
                _ if old.test_score() == new.test_score() => return None,
                _ if before.ignored_methods != now.ignored_methods => "other methods are ignored",
                _ if before.time_limit != now.time_limit => "the time limit changed",
                _ if before.fingerprint != now.fingerprint
                    || old
                        .graded
                        .kept
                        .as_ref()
                        .is_some_and(|kept| kept.is_outdated) =>
                {
                    "the problem changed"
                }
                Status::Error => "a fault of the grader",
                // The fault may have lain in the problem's reference, which is no part of its fingerprint.
                _ if old.status == Status::Error => {
                    let fault = old
                        .judged
                        .message
                        .as_deref()
                        .unwrap_or_default()
                        .lines()
                        .next();
                    return Some(format!(
                        "it can now be graded; before, {}",
                        fault.unwrap_or("there was a fault")
                    ));
                }
                _ => "the same hand-in got other verdicts",
            }
            .to_owned(),
        )
    }

    /// Why the score moved.
    pub fn cause(&self) -> String {
        let (old, new) = (self.old.result, self.new.result);
        let score_override = |result: &StudentResult| {
            (
                result.final_points(),
                result
                    .graded
                    .override_row
                    .as_ref()
                    .and_then(|by_hand| by_hand.add),
            )
        };
        let describe = |by_hand: &Override| by_hand.describe(true);
        let overridden = (score_override(old) != score_override(new)).then(|| {
            new.graded
                .override_row
                .as_ref()
                .and_then(describe)
                .unwrap_or("the override was removed".into())
        });
        let late = (old.graded.lateness != new.graded.lateness).then(|| {
            new.graded
                .lateness
                .as_ref()
                .map_or("on time".into(), Lateness::describe)
        });
        let mut causes = Vec::new();
        if new.final_points().is_none() {
            causes.extend(self.cause_of_test_score());
            causes.extend(self.cause_in_rubric());
            causes.extend(late);
        }
        causes.extend(overridden);
        if causes.is_empty() {
            self.cause_in_questions()
                .unwrap_or("the late penalty changed".into())
        } else {
            causes.join("; ")
        }
    }
}
