//! Lays the class out as one table, with a row for each student and a column for each tier and rubric item.
//! `scores.csv` and the workbook both hold it.

use std::io::{self, Write};

use crate::{
    model::{Points, Report, Status, StudentResult},
    sheet::{BOM, as_text},
};

/// One cell of the table. Text and scores are kept apart, so that a spreadsheet takes no id for a number.
pub enum Cell {
    Text(String),
    /// Empty where the score is unknown.
    Score(Option<Points>),
}

/// The sum of the scores; `None` if any of them is unknown.
pub fn total<'r>(results: impl IntoIterator<Item = &'r StudentResult>) -> Option<Points> {
    results.into_iter().map(|result| result.score).sum()
}

/// Like [`total`], but also `None` if the student lacks a result for one of the report's problems.
pub fn total_of_all(report: &Report, results: &[StudentResult]) -> Option<Points> {
    if results.len() == report.problems.len() {
        total(results)
    } else {
        None
    }
}

pub fn header(report: &Report) -> Vec<String> {
    let mut header = vec!["student".to_owned(), "name".to_owned()];
    for problem in &report.problems {
        let tiers = problem
            .tiers
            .iter()
            .map(|tier| format!("tier {}", tier.tier));
        let items = problem.rubric.iter().map(|item| item.name.clone());
        let columns = tiers
            .chain(items)
            .chain(["raw score", "score", "status", "note"].map(Into::into));
        header.extend(columns.map(|column| format!("{} {column}", problem.name)));
    }
    header.push("total".into());
    header
}

pub fn row(report: &Report, results: &[StudentResult]) -> Vec<Cell> {
    let mut row = vec![
        Cell::Text(results[0].student.clone()),
        Cell::Text(results[0].person.name.clone().unwrap_or_default()),
    ];
    for problem in &report.problems {
        let result = results.iter().find(|result| result.problem == problem.name);
        let tier_score = |number| {
            result.and_then(|result| {
                if result.status == Status::Missing {
                    result.test_score()
                } else {
                    result.tier(number)?.score
                }
            })
        };
        row.extend(
            problem
                .tiers
                .iter()
                .map(|tier| Cell::Score(tier_score(tier.tier))),
        );
        let item_score = |index: usize| result.and_then(|result| result.items().get(index)?.score);
        row.extend((0..problem.rubric.len()).map(item_score).map(Cell::Score));
        row.extend(
            [
                result.and_then(|result| result.raw_score),
                result.and_then(|result| result.score),
            ]
            .map(Cell::Score),
        );
        row.push(Cell::Text(
            result.map_or("", |result| result.status.word()).into(),
        ));
        row.push(Cell::Text(
            result.map(StudentResult::note).unwrap_or_default(),
        ));
    }
    row.push(Cell::Score(total_of_all(report, results)));
    row
}

pub fn write_csv(report: &Report, file: &mut impl Write) -> io::Result<()> {
    file.write_all(BOM)?;
    let mut csv = csv::Writer::from_writer(file);
    csv.write_record(header(report).iter().map(|heading| as_text(heading)))?;
    for results in report.students() {
        csv.write_record(row(report, results).iter().map(|cell| match cell {
            Cell::Text(text) => as_text(text),
            Cell::Score(score) => score.map(|score| score.to_string()).unwrap_or_default(),
        }))?;
    }
    csv.flush()
}
