//! One student's own page.

use std::io::{self, Write};

use askama::Template;

use super::result::ResultView;
use crate::model::{Report, StudentResult};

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
