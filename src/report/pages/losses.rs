//! Accounts for every point between a result's maximum and its score. The losses, as a page shows them, add up to
//! exactly that difference.

use super::{
    causes::{self, Cause},
    sections::Section,
};
use crate::model::{ItemResult, Lateness, Points, ScoringRule, Status, StudentResult};

/// Differences below this come from storing scores to four decimals.
const NOISE: f64 = 0.002;

/// What points were lost to.
pub enum Reason<'r> {
    NoHandIn,
    /// The compiler's errors.
    DoesNotCompile(&'r str),
    Cases(Cause<'r>),
    /// Something that no single case shows, as a heading and an explanation.
    Other(String, String),
    BrokenRule,
    Item(&'r ItemResult),
}

/// One entry of the account.
pub struct Loss<'r> {
    pub reason: Reason<'r>,
    /// The points lost, which are negative for a bonus; `None` while they are unknown.
    pub points: Option<f64>,
    /// The same in hundredths, rounded so that all entries add up.
    pub hundredths: i64,
}

impl Loss<'_> {
    /// The amount as a page shows it, such as "−12.5".
    pub fn amount(&self) -> String {
        let size = Points::new(self.hundredths.abs() as f64 / 100.0);
        match (self.points, self.hundredths) {
            (None, _) => "?".into(),
            (_, 0) => "no points off".into(),
            (_, 1..) => format!("−{size}"),
            _ => format!("+{size}"),
        }
    }

    pub fn class(&self) -> &'static str {
        match (self.points, self.hundredths) {
            (None, _) => "unknown",
            (_, 1..) => "none",
            (_, 0) => "faint",
            _ => "full",
        }
    }
}

/// The entries so far.
#[derive(Default)]
struct Account<'r>(Vec<Loss<'r>>);

impl<'r> Account<'r> {
    fn add(&mut self, reason: Reason<'r>, points: Option<f64>) {
        self.0.push(Loss {
            reason,
            points,
            hundredths: Points::new(points.unwrap_or_default()).hundredths(),
        });
    }

    fn add_other(&mut self, heading: &str, text: &str, points: Option<f64>) {
        self.add(Reason::Other(heading.into(), text.into()), points);
    }

    /// What the entries so far leave unexplained of the way from `most` down to `score`.
    fn rest(&self, most: Points, score: Option<Points>) -> Option<f64> {
        let explained: f64 = self.0.iter().filter_map(|loss| loss.points).sum();
        Some(most.value() - score?.value() - explained)
    }

    /// Adds the causes of lost cases, and what each tier loses or gains beyond those.
    fn add_tiers(&mut self, sections: &[Section<'r>]) {
        let causes = causes::causes(sections);
        let beyond_causes = |section: &Section| {
            let tier = section.tier?;
            let lost = tier.max_score.value() - tier.score?.value();
            let own = causes.iter().filter(|cause| cause.is_in(section));
            let explained = match section.rule {
                Some(ScoringRule::Each) => own.map(|cause| cause.cost_in(section)).sum(),
                _ if own.count() > 0 => lost.max(0.0),
                _ => 0.0,
            };
            let rest = lost - explained;
            let text = match rest < 0.0 {
                true => "its tests give extra points",
                false => section
                    .message()
                    .unwrap_or("it earns only a part of its points"),
            };
            (rest.abs() > NOISE).then(|| (section.title.clone(), text.to_owned(), rest))
        };
        let others = Vec::from_iter(sections.iter().filter_map(beyond_causes));
        for cause in causes {
            let is_unknown = |section: &Section| {
                cause.is_in(section) && section.tier.is_some_and(|tier| tier.score.is_none())
            };
            let points = (!sections.iter().any(is_unknown)).then_some(cause.cost);
            self.add(Reason::Cases(cause), points);
        }
        for (heading, text, points) in others {
            self.add_other(&heading, &text, Some(points));
        }
    }

    fn add_tests(&mut self, result: &'r StudentResult, sections: &[Section<'r>]) {
        let (most, score) = (result.max_test_score(), result.test_score());
        let penalty = result.judged.rules_penalty.unwrap_or_default().value();
        match &result.judged.compile_output {
            Some(errors) => {
                let lost = self.rest(most, score).map(|lost| lost - penalty);
                self.add(Reason::DoesNotCompile(errors), lost);
            }
            None => self.add_tiers(sections),
        }
        if result.breach_remark().is_some() {
            self.add(Reason::BrokenRule, Some(penalty));
        }
        if let Some(rest) = self.rest(most, score).filter(|&rest| rest < -NOISE) {
            self.add_other(
                "Lowest score",
                "the tests cannot give less than 0",
                Some(rest),
            );
        }
    }

    /// Adds the late penalty and the override, which lead from the raw score to the score.
    fn add_adjustments(&mut self, result: &StudentResult, for_staff: bool) {
        if let (Some(lateness), None) = (&result.graded.lateness, result.final_points()) {
            let points = match lateness {
                Lateness::Late {
                    penalty: Some(penalty),
                    ..
                } => result.raw_score.map(|raw| penalty.of(raw.value())),
                Lateness::Unknown { .. } => result.score.map(|_| 0.0),
                _ => Some(0.0),
            };
            self.add_other(&lateness.describe(), "", points);
        }
        let by_hand = result.graded.override_row.as_ref();
        let rest = self.rest(result.max_score, result.score);
        // A result that the first release stored has only its adjustment.
        let adjustment = result.graded.adjustment.as_ref();
        let adjustment =
            adjustment.filter(|_| by_hand.is_none() && result.graded.lateness.is_none());
        let words = by_hand.and_then(|row| row.describe(for_staff));
        if let Some(words) = words.or(adjustment.map(|own| own.reason.clone())) {
            self.add_other(&words, "", rest);
        }
    }

    /// Moves single hundredths among the entries that were rounded, until they add up to `total`.
    fn round_to(&mut self, total: i64) {
        let sum: i64 = self.0.iter().map(|loss| loss.hundredths).sum();
        let step = (total - sum).signum();
        let shortfall = |loss: &Loss| {
            (loss.points.unwrap_or_default() * 100.0 - loss.hundredths as f64) * step as f64
        };
        let mut entries = Vec::from_iter(
            self.0
                .iter_mut()
                .filter(|loss| loss.points.is_some_and(|points| points != 0.0)),
        );
        entries.sort_by(|a, b| shortfall(b).total_cmp(&shortfall(a)));
        for loss in entries.into_iter().take(total.abs_diff(sum) as usize) {
            loss.hundredths += step;
        }
    }
}

/// The points lost in all, in hundredths, as the difference of the two numbers that a page shows.
pub fn total(result: &StudentResult) -> Option<i64> {
    Some(result.max_score.hundredths() - result.score?.hundredths())
}

/// Every loss of a result, in the order in which its score is worked out. `is_listed` chooses among the rubric items
/// that lose nothing.
pub fn losses<'r>(
    result: &'r StudentResult,
    sections: &[Section<'r>],
    for_staff: bool,
    is_listed: impl Fn(&ItemResult) -> bool,
) -> Vec<Loss<'r>> {
    let mut account = Account::default();
    if result.status == Status::Missing {
        account.add(
            Reason::NoHandIn,
            account.rest(result.max_score, result.raw_score),
        );
    } else {
        account.add_tests(result, sections);
        for item in result.items() {
            let lost = item
                .score
                .map(|score| item.max_score.value() - score.value());
            if lost.is_some_and(|lost| lost > 0.0) || is_listed(item) {
                account.add(Reason::Item(item), lost);
            }
        }
    }
    account.add_adjustments(result, for_staff);
    if let Some(total) = total(result) {
        account.round_to(total);
    }
    account.0
}
