//! The class's page and the students' feedback pages. Each is one file that works offline, and the
//! templates escape every value.

use std::io::{self, Write};

use askama::Template;

use super::{
    scores,
    statistics::{self, Distribution, HardCase, SharedMistake},
};
use crate::{
    cache::Key,
    model::{
        Adjustment, AdjustmentKind, CaseResult, Lateness, Points, ProblemInfo, Report, Status,
        StudentResult, Verdict,
    },
};

const MOST_HARD_CASES: usize = 10;
const MOST_SHARED_MISTAKES: usize = 200;

/// Ids that are no safe file name get a hash too, so that two never share a page.
pub fn feedback_name(student: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "-_.@ ".contains(c);
    let safe: String = student
        .trim_start_matches(['.', '-'])
        .chars()
        .take(60)
        .map(|c| if is_safe(c) { c } else { '_' })
        .collect();
    if safe == student {
        format!("{safe}.html")
    } else {
        format!(
            "{safe}-{}.html",
            &Key::default().with(student).finish()[..8]
        )
    }
}

/// Whether the grader wrote this page.
pub fn is_feedback(page: &[u8]) -> bool {
    String::from_utf8_lossy(&page[..page.len().min(1000)]).contains("<title>Feedback for ")
}

/// Of a hidden case, nothing that could quote its input or its answer.
pub fn told_to_student(case: &CaseResult, is_open: bool) -> &str {
    match case.verdict {
        Verdict::JudgeError => "",
        Verdict::Skipped => &case.message,
        _ if is_open && !case.for_staff_only => &case.message,
        _ => case.hint.as_deref().unwrap_or_default(),
    }
}

fn shown(score: Option<Points>) -> String {
    score.map_or("?".into(), |score| score.to_string())
}

/// The style of a score.
fn standing(score: Option<Points>, most: Points) -> &'static str {
    match score {
        None => "unknown",
        Some(score) if score >= most => "full",
        Some(score) if score.value() > 0.0 => "some",
        Some(_) => "none",
    }
}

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
struct ResultView<'r> {
    result: &'r StudentResult,
    title: &'r str,
    sections: Vec<Section<'r>>,
    for_staff: bool,
}

impl askama::filters::HtmlSafe for ResultView<'_> {}

impl<'r> ResultView<'r> {
    fn new(report: &'r Report, result: &'r StudentResult, for_staff: bool) -> Self {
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

#[derive(Template)]
#[template(path = "feedback.html")]
struct Feedback<'r> {
    first: &'r StudentResult,
    views: Vec<ResultView<'r>>,
}

pub fn write_feedback(
    report: &Report,
    results: &[StudentResult],
    file: &mut impl Write,
) -> io::Result<()> {
    Feedback {
        first: &results[0],
        views: results
            .iter()
            .map(|result| ResultView::new(report, result, false))
            .collect(),
    }
    .write_into(file)
}

struct GridCell {
    text: String,
    /// What the column sorts by.
    value: f64,
    class: String,
    remark: String,
}

fn score_cell(score: Option<Points>, most: Points, remark: String) -> GridCell {
    GridCell {
        text: shown(score),
        value: score.map_or(-1.0, Points::value),
        class: standing(score, most).into(),
        remark,
    }
}

fn cells_of(problem: &ProblemInfo, result: Option<&StudentResult>) -> Vec<GridCell> {
    let blank = || GridCell {
        text: "–".into(),
        value: -2.0,
        class: "faint".into(),
        remark: String::new(),
    };
    let tier_cell = |tier: &crate::TierResult| {
        score_cell(
            tier.score,
            tier.max_score,
            tier.first_failure()
                .map(|case| case.verdict.to_string())
                .unwrap_or_default(),
        )
    };
    let mut cells: Vec<GridCell> = problem
        .tiers
        .iter()
        .map(|tier| {
            result
                .and_then(|result| result.tier(tier.tier))
                .map_or_else(blank, tier_cell)
        })
        .collect();
    let mut total = result.map_or_else(blank, |result| {
        let remark = match (&result.adjustment, result.status) {
            (
                Some(Adjustment {
                    kind: AdjustmentKind::Late,
                    ..
                }),
                _,
            ) => {
                format!("late, raw {}", shown(result.raw_score))
            }
            (Some(_), _) => format!("override, raw {}", shown(result.raw_score)),
            (None, _) => result.short_remark(),
        };
        score_cell(result.score, result.max_score, remark)
    });
    total.class += " total";
    cells.push(total);
    cells
}

#[derive(Template)]
#[template(path = "index.html")]
struct Index<'r> {
    report: &'r Report,
    has_names: bool,
    /// Results without a score; those of one student with one cause stand together.
    attention: Vec<Vec<&'r StudentResult>>,
    distributions: Vec<(&'r ProblemInfo, Distribution)>,
    hardest: Vec<HardCase<'r>>,
    shared: Vec<SharedMistake<'r>>,
    shared_count: usize,
}

impl<'r> Index<'r> {
    fn cells(&self, results: &[StudentResult]) -> Vec<(&'r str, GridCell)> {
        let of_problem = |problem: &'r ProblemInfo| {
            let cells = cells_of(
                problem,
                results.iter().find(|result| result.problem == problem.name),
            );
            cells.into_iter().map(|cell| (problem.name.as_str(), cell))
        };
        let mut cells: Vec<_> = self.report.problems.iter().flat_map(of_problem).collect();
        if self.report.problems.len() > 1 {
            let total = score_cell(
                scores::total_of_all(self.report, results),
                results.iter().map(|result| result.max_score).sum(),
                String::new(),
            );
            cells.push((
                "",
                GridCell {
                    class: "total".into(),
                    ..total
                },
            ));
        }
        cells
    }

    fn view(&self, result: &'r StudentResult) -> ResultView<'r> {
        ResultView::new(self.report, result, true)
    }

    /// What the search box looks through, beside the row.
    fn other_ids(&self, results: &[StudentResult]) -> String {
        results[0].person.other_ids.join(" ")
    }

    fn percent(&self, part: &usize, whole: &usize) -> usize {
        part * 100 / whole.max(&1)
    }
}

pub fn write_index(report: &Report, file: &mut impl Write) -> io::Result<()> {
    let mut shared = statistics::shared_mistakes(report);
    let shared_count = shared.len();
    shared.truncate(MOST_SHARED_MISTAKES);
    let unscored: Vec<&StudentResult> = report
        .results
        .iter()
        .filter(|result| result.score.is_none())
        .collect();
    let index = Index {
        report,
        has_names: report
            .results
            .iter()
            .any(|result| result.person.name.is_some()),
        attention: unscored
            .chunk_by(|a, b| a.student == b.student && a.cause() == b.cause())
            .map(Vec::from)
            .collect(),
        distributions: report
            .problems
            .iter()
            .filter_map(|problem| Some((problem, statistics::distribution(report, &problem.name)?)))
            .collect(),
        hardest: statistics::hardest_cases(report)
            .into_iter()
            .take(MOST_HARD_CASES)
            .collect(),
        shared,
        shared_count,
    };
    index.write_into(file)
}
