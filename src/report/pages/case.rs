//! Shows one case of a result on a page.

use askama::Template;

use crate::model::{CaseResult, Place, Program, case_label};

/// The template of one case.
#[derive(Clone, Copy, Template)]
#[template(path = "case.html")]
pub struct CaseView<'r> {
    pub case: &'r CaseResult,
    /// The tier's number; `None` for a sample.
    pub tier: Option<usize>,
    pub for_staff: bool,
    pub program: Option<&'r Program>,
    /// The text that stands above the case already, and need not be repeated.
    pub heading: &'r str,
}

impl askama::filters::HtmlSafe for CaseView<'_> {}

impl<'r> CaseView<'r> {
    pub fn label(&self) -> String {
        case_label(self.tier, &self.case.name)
    }

    /// What any student may be told of it.
    pub fn hint(&self) -> &'r str {
        self.case.message_for_student(false)
    }

    /// The line of the program that its hint or its message names.
    pub fn place(&self) -> Option<Place> {
        let program = self.program?;
        program
            .place_in(self.hint())
            .or_else(|| program.place_in(&self.case.message))
    }

    /// Whether it has more to show than its name and its hint.
    pub fn has_details(&self) -> bool {
        self.case.time_ms.is_some() || self.case.message != self.hint()
    }
}

fn diff_class(line: &str) -> &'static str {
    match line.bytes().next() {
        Some(b'-') => "expected",
        Some(b'+') => "actual",
        _ => "same",
    }
}
