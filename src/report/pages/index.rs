//! The page of the whole class, `index.html`, which is for the staff alone.

use std::collections::BTreeMap;

use askama::Template;

use super::{
    feedback_name,
    grid::{self, GridCell, cells_of, score_cell},
    result::{Audience, ResultView},
};
use crate::{
    model::{Excerpt, ProblemInfo, Report, StudentResult},
    report::{
        scores,
        statistics::{self, Distribution, HardCase, SharedCrash, SharedMistake},
    },
};

/// How many of the hardest cases are shown at once. The others are a click away.
const HARD_CASES_IN_SIGHT: usize = 8;
const MAX_SHARED_MISTAKES: usize = 200;
const WITHOUT_SIMILAR: &str = "<code>grader similar</code> looks for copied code.";

/// The template of the class's page.
#[derive(Template)]
#[template(path = "index.html")]
struct Index<'r> {
    report: &'r Report,
    has_names: bool,
    /// Each student's id and name, by their id.
    labels: BTreeMap<&'r str, String>,
    /// The results without a score, unless they only wait to be marked. Those of one student with one cause are
    /// grouped.
    attention: Vec<Vec<&'r StudentResult>>,
    distributions: Vec<(&'r ProblemInfo, Distribution)>,
    hardest: Vec<HardCase<'r>>,
    shared: Vec<SharedMistake<'r>>,
    shared_count: usize,
    crashes: Vec<SharedCrash<'r>>,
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
        ResultView::new(self.report, result, Audience::Staff)
    }

    /// What the search box looks through, beside the row.
    fn other_ids(&self, results: &[StudentResult]) -> String {
        let person = &results[0].person;
        Vec::from_iter(person.other_ids.iter().chain(&person.group).cloned()).join(" ")
    }

    /// How many students are in each state that has any.
    fn counts(&self) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::new();
        for state in self.report.students().flat_map(grid::states) {
            *counts.entry(state).or_default() += 1;
        }
        let counts = counts.into_iter();
        counts.map(|((_, words), count)| (words, count)).collect()
    }

    /// The states of one student's row, which the filters compare whole.
    fn states(&self, results: &[StudentResult]) -> String {
        Vec::from_iter(grid::states(results).into_iter().map(|(_, words)| words)).join("|")
    }

    fn label(&self, student: &str) -> &str {
        self.labels.get(student).map_or("", String::as_str)
    }

    fn excerpt(&self, case: &HardCase) -> Option<&'r Excerpt> {
        let mut excerpts = self.report.excerpts.iter();
        excerpts.find(|excerpt| excerpt.problem == case.problem && excerpt.case == case.case)
    }

    /// How many of the cases out of sight are as hard as the last one in sight.
    fn ties(&self) -> usize {
        let (seen, rest) = self
            .hardest
            .split_at(HARD_CASES_IN_SIGHT.min(self.hardest.len()));
        rest.iter()
            .filter(|case| Some(case.failed) == seen.last().map(|last| last.failed))
            .count()
    }

    fn percent(&self, part: &usize, whole: &usize) -> usize {
        part * 100 / whole.max(&1)
    }
}

/// The class's page with a link to `similar.html` in place of the advice on how to make that.
pub fn with_link_to_similar(page: &str) -> String {
    page.replacen(
        WITHOUT_SIMILAR,
        "<a href=\"similar.html\">Similar hand-ins</a>",
        1,
    )
}

pub fn index(report: &Report) -> String {
    let mut shared = statistics::shared_mistakes(report);
    let shared_count = shared.len();
    shared.truncate(MAX_SHARED_MISTAKES);
    let unscored: Vec<&StudentResult> = report
        .results
        .iter()
        .filter(|result| result.score.is_none())
        .filter(|result| {
            result.open_marks().is_none()
                || result.open_questions().next().is_some()
                || result.items().iter().any(|item| item.is_disputed)
        })
        .collect();
    let index = Index {
        report,
        labels: report
            .results
            .iter()
            .map(|result| (&*result.student, result.id_and_name()))
            .collect(),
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
        hardest: statistics::hardest_cases(report),
        crashes: statistics::shared_crashes(report),
        shared,
        shared_count,
    };
    index.to_string()
}
