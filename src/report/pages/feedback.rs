//! The feedback page that one student gets.

use std::io::{self, Write};

use askama::Template;

use super::{
    out_of,
    result::{Audience, ResultView},
    score_class,
};
use crate::{
    model::{Points, Report, StudentResult},
    report::scores,
};

/// The template of a feedback page. It holds only copies of the results that [`StudentResult::for_student`] made, so it
/// cannot show what is hidden.
#[derive(Template)]
#[template(path = "feedback.html")]
pub struct Feedback<'r> {
    /// A student's id or a group's name.
    pub whom: &'r str,
    pub name: Option<&'r str>,
    /// A note for the top of the page.
    pub preface: Option<&'r str>,
    assignment: Option<&'r str>,
    total: Option<Points>,
    most: Points,
    report: &'r Report,
    /// Only what the student may see of each.
    results: Vec<StudentResult>,
}

impl<'r> Feedback<'r> {
    /// `results` are one student's.
    pub fn new(report: &'r Report, results: &'r [StudentResult]) -> Self {
        let shown = |result: &StudentResult| result.for_student(report.problem(&result.problem));
        Self {
            whom: &results[0].student,
            name: results[0].person.name.as_deref(),
            preface: None,
            assignment: report.assignment_title(),
            total: scores::total(results),
            most: results.iter().map(|result| result.max_score).sum(),
            report,
            results: results.iter().map(shown).collect(),
        }
    }

    fn views(&self) -> Vec<ResultView<'_>> {
        let view = |result| ResultView::new(self.report, result, Audience::Student);
        self.results.iter().map(view).collect()
    }
}

pub fn write_feedback(
    report: &Report,
    results: &[StudentResult],
    file: &mut impl Write,
) -> io::Result<()> {
    Feedback::new(report, results).write_into(file)
}
