//! The class's page.

use std::io::{self, Write};

use askama::Template;

use super::{
    feedback_name,
    grid::{GridCell, cells_of, score_cell},
    result::ResultView,
};
use crate::{
    model::{ProblemInfo, Report, StudentResult},
    report::{
        scores,
        statistics::{self, Distribution, HardCase, SharedMistake},
    },
};

const MOST_HARD_CASES: usize = 10;
const MOST_SHARED_MISTAKES: usize = 200;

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
