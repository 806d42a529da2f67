//! One result, as the student or the staff may see it.

use askama::Template;

use super::{shown, standing, told_to_student};
use crate::model::{
    Adjustment, AdjustmentKind, CaseResult, Lateness, Report, Status, StudentResult, Verdict,
};

/// One tier, or the samples, as a page shows it.
struct Section<'r> {
    title: String,
    score: String,
    standing: &'static str,
    message: Option<&'r str>,
    cases: &'r [CaseResult],
    /// Whether inputs, answers and debug output may be shown.
    is_open: bool,
    is_for_staff: bool,
}

impl Section<'_> {
    fn shows(&self, case: &CaseResult) -> bool {
        self.is_for_staff || case.is_open(self.is_open)
    }

    /// A note for staff alone may come with what several tests printed.
    fn shows_debug(&self, case: &CaseResult) -> bool {
        self.is_for_staff || !(case.test.is_some() && case.for_staff_only)
    }

    fn name<'c>(&self, case: &'c CaseResult) -> &'c str {
        case.name_for_student(self.shows(case))
    }

    fn passed(&self) -> usize {
        self.cases
            .iter()
            .filter(|case| case.verdict == Verdict::Accepted)
            .count()
    }

    fn noteworthy(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases
            .iter()
            .filter(|case| case.verdict != Verdict::Accepted || case.rerun || case.score.is_some())
    }
}

#[derive(Template)]
#[template(path = "result.html")]
pub struct ResultView<'r> {
    result: &'r StudentResult,
    title: &'r str,
    sections: Vec<Section<'r>>,
    for_staff: bool,
}

impl askama::filters::HtmlSafe for ResultView<'_> {}

impl<'r> ResultView<'r> {
    pub fn new(report: &'r Report, result: &'r StudentResult, for_staff: bool) -> Self {
        let problem = report.problem(&result.problem);
        let mut sections = Vec::new();
        if !result.samples.is_empty() {
            sections.push(Section {
                title: "Samples".into(),
                score: "not scored".into(),
                standing: "",
                message: None,
                cases: &result.samples,
                is_open: true,
                is_for_staff: for_staff,
            });
        }
        for tier in &result.tiers {
            let title = problem.map_or("", |problem| problem.tier_title(tier.tier));
            sections.push(Section {
                title: format!(
                    "Tier {}{}{title}",
                    tier.tier,
                    if title.is_empty() { "" } else { ": " }
                ),
                score: format!("{} / {}", shown(tier.score), tier.max_score),
                standing: standing(tier.score, tier.max_score),
                message: tier.message.as_deref(),
                cases: &tier.cases,
                is_open: problem.is_some_and(|problem| problem.show_cases),
                is_for_staff: for_staff,
            });
        }
        sections.retain(|_| result.compile_output.is_none());
        Self {
            result,
            title: problem.map_or(&result.problem, |problem| &problem.title),
            sections,
            for_staff,
        }
    }

    fn message<'c>(&self, case: &'c CaseResult, section: &Section) -> &'c str {
        if self.for_staff {
            &case.message
        } else {
            told_to_student(case, section.shows(case))
        }
    }

    /// How the score came from the raw score.
    fn steps(&self) -> Option<String> {
        let result = self.result;
        let steps = [
            result
                .lateness
                .as_ref()
                .filter(|_| result.final_points().is_none())
                .map(Lateness::words),
            result
                .by_hand
                .as_ref()
                .and_then(|by_hand| by_hand.words(self.for_staff)),
        ];
        let steps: Vec<String> = steps.into_iter().flatten().collect();
        match &result.adjustment {
            _ if !steps.is_empty() => Some(steps.join("; ")),
            // A result that the first release stored has only its adjustment.
            Some(Adjustment {
                kind: AdjustmentKind::Override,
                ..
            }) if !self.for_staff => Some("the staff set the final score".into()),
            adjustment => adjustment
                .as_ref()
                .map(|adjustment| adjustment.reason.clone()),
        }
    }

    fn comment(&self) -> Option<&str> {
        self.result
            .by_hand
            .as_ref()
            .map(|by_hand| by_hand.comment.as_str())
            .filter(|comment| !comment.is_empty())
    }

    fn counted_attempt(&self) -> Option<String> {
        let attempts = &self.result.attempts;
        let position = attempts.iter().position(|attempt| attempt.counts)?;
        Some(format!(
            "Attempt {} of {} counts.",
            position + 1,
            attempts.len()
        ))
    }

    fn status_line(&self) -> Option<&str> {
        match self.result.status {
            Status::Error if !self.for_staff => Some(
                "The grader could not finish. That is no fault of yours, and the staff will look at it.",
            ),
            Status::Unreadable if !self.for_staff && self.result.program.is_some() => {
                Some("The staff have yet to settle this score.")
            }
            Status::Unreadable if !self.for_staff => Some(
                "The grader could not open your hand-in, or tell which file to grade. The staff will look at it.",
            ),
            Status::Missing if !self.for_staff || self.result.message.is_none() => {
                Some("Nothing was handed in for this problem.")
            }
            Status::Graded if !self.for_staff && self.result.score.is_none() => {
                Some("The staff have yet to settle whether this was late.")
            }
            _ => self.result.cause(),
        }
    }
}

fn diff_class(line: &str) -> &'static str {
    match line.bytes().next() {
        Some(b'-') => "expected",
        Some(b'+') => "actual",
        _ => "same",
    }
}
