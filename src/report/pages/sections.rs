//! A result's samples and tiers, as a page shows them.

use super::{case::CaseView, out_of, score_class};
use crate::model::{CaseResult, ProblemInfo, ScoringRule, StudentResult, TierResult, Verdict};

/// The samples of a result, or one of its tiers.
pub struct Section<'r> {
    /// `None` for the samples.
    pub tier: Option<&'r TierResult>,
    pub title: String,
    pub rule: Option<ScoringRule>,
    pub cases: Vec<CaseView<'r>>,
}

impl<'r> Section<'r> {
    pub fn all(
        problem: Option<&ProblemInfo>,
        result: &'r StudentResult,
        for_staff: bool,
    ) -> Vec<Self> {
        let section = |tier: Option<&'r TierResult>, cases: &'r [CaseResult]| {
            let number = tier.map(|tier| tier.tier);
            let info = problem
                .zip(number)
                .and_then(|(problem, number)| problem.tier(number));
            let view = |case: &'r CaseResult| CaseView {
                case,
                tier: number,
                for_staff,
                program: result.judged.program.as_ref(),
                heading: "",
            };
            Self {
                tier,
                title: match (number, info.filter(|info| !info.title.is_empty())) {
                    (None, _) => "Samples".into(),
                    (Some(number), None) => format!("Tier {number}"),
                    (Some(number), Some(info)) => format!("Tier {number}: {}", info.title),
                },
                rule: info.and_then(|info| info.scoring),
                cases: cases.iter().map(view).collect(),
            }
        };
        let samples =
            (!result.judged.samples.is_empty()).then(|| section(None, &result.judged.samples));
        let tiers = result
            .tiers
            .iter()
            .map(|tier| section(Some(tier), &tier.cases));
        samples.into_iter().chain(tiers).collect()
    }

    /// The name by which a link leads to it.
    pub fn anchor(&self) -> String {
        self.tier
            .map_or("samples".into(), |tier| format!("tier{}", tier.tier))
    }

    pub fn score(&self) -> String {
        self.tier.map_or("not scored".into(), |tier| {
            out_of(tier.score, tier.max_score)
        })
    }

    pub fn score_class(&self) -> &'static str {
        self.tier
            .map_or("", |tier| score_class(tier.score, tier.max_score))
    }

    pub fn message(&self) -> Option<&'r str> {
        self.tier?.message.as_deref()
    }

    /// The points that the tier loses, if it loses any.
    pub fn lost(&self) -> Option<crate::Points> {
        let tier = self.tier?;
        Some(crate::Points::new(
            tier.max_score.value() - tier.score?.value(),
        ))
        .filter(|lost| lost.value() > 0.0)
    }

    /// A summary such as "11 of 12 cases pass; every case must pass".
    pub fn tally(&self) -> String {
        let count = |verdict| {
            self.cases
                .iter()
                .filter(|view| view.case.verdict == verdict)
                .count()
        };
        let mut text = format!(
            "{} of {} cases pass",
            count(Verdict::Accepted),
            self.cases.len()
        );
        if let skipped @ 1.. = count(Verdict::Skipped) {
            text += &format!(", and {skipped} were not run after a timeout");
        }
        if let Some(rule) = self.rule
            && self.lost().is_some()
        {
            text += &format!("; {}", rule.describe());
        }
        text
    }

    /// The cases to list: all but those that simply passed.
    pub fn noteworthy(&self) -> impl Iterator<Item = &CaseView<'r>> {
        self.cases.iter().filter(|view| {
            view.case.verdict != Verdict::Accepted || view.case.rerun || view.case.score.is_some()
        })
    }

    /// The most that a case can earn.
    fn worth(&self, case: &CaseResult) -> f64 {
        let Some(tier) = self.tier else {
            return 0.0;
        };
        match (&case.test, self.rule) {
            (Some(test), _) => test.points,
            (None, Some(ScoringRule::Each)) => tier.max_score.value() / self.cases.len() as f64,
            _ => tier.max_score.value(),
        }
    }

    /// What a case that failed or was cut short loses, where each case has points of its own.
    pub fn lost_on(&self, case: &CaseResult) -> f64 {
        let may_earn = case.test.is_some() || case.verdict == Verdict::Accepted;
        let earned = if may_earn { case.score } else { None };
        self.worth(case) - earned.unwrap_or_default()
    }

    /// Whether a case passes, and a checker still gave it less than it is worth.
    pub fn is_cut_short(&self, case: &CaseResult) -> bool {
        let is_less = |score| score < self.worth(case) - 1e-4;
        case.verdict == Verdict::Accepted
            && self.lost().is_some()
            && case.score.is_some_and(is_less)
    }
}
