//! One case of a result, with no more than its reader may see.

use askama::Template;

use super::told_to_student;
use crate::model::{CaseResult, Place, Program, case_label};

#[derive(Clone, Copy, Template)]
#[template(path = "case.html")]
pub struct CaseView<'r> {
    pub case: &'r CaseResult,
    /// `None` for a sample.
    pub tier: Option<usize>,
    /// Whether its input, its answer and what the program printed may be shown.
    pub is_open: bool,
    pub for_staff: bool,
    pub program: Option<&'r Program>,
    /// Words that stand above it already.
    pub heading: &'r str,
}

impl askama::filters::HtmlSafe for CaseView<'_> {}

impl<'r> CaseView<'r> {
    pub fn label(&self) -> String {
        case_label(self.tier, self.case.name_for_student(self.is_open))
    }

    pub fn message(&self) -> &'r str {
        match self.for_staff {
            true => &self.case.message,
            false => told_to_student(self.case, self.is_open),
        }
    }

    /// What any student may be told of it.
    pub fn hint(&self) -> &'r str {
        told_to_student(self.case, false)
    }

    pub fn place(&self) -> Option<Place> {
        let program = self.program?;
        program
            .place_in(self.hint())
            .or_else(|| program.place_in(self.message()))
    }

    /// A note for staff alone may come with what several tests printed.
    pub fn shows_output(&self) -> bool {
        self.for_staff || self.is_open && !(self.case.test.is_some() && self.case.for_staff_only)
    }
}

fn diff_class(line: &str) -> &'static str {
    match line.bytes().next() {
        Some(b'-') => "expected",
        Some(b'+') => "actual",
        _ => "same",
    }
}
