//! The grades of an assignment that count, and every way in which they change.
//!
//! The *standing* grades are those in `class.json`. They come from the last batch that graded the whole class under the
//! assignment's own rules. A *trial* is any other batch, and changes nothing.
//!
//! - [`open`] finds an assignment and reads its grades, which [`upgrade`] brings up to date if they are an older
//!   release's.
//! - [`reconcile`] decides whether a batch replaces them, and [`publish`] writes the outcome and the [`history`].
//! - [`marks`] and [`adjust`] work out a score, and [`questions`] withhold it while it is in doubt.
//!
//! This module runs no programs, and knows nothing of terminals or exports.

pub mod account;
pub mod adjust;
pub mod comparison;
mod freshness;
pub mod history;
pub mod inputs;
pub mod marks;
pub mod open;
mod pair;
pub mod publish;
pub mod questions;
pub mod reconcile;
pub mod staff_rows;
mod upgrade;
mod versions;

use crate::{
    course::{Assignment, Course},
    model::Report,
};

/// An assignment's grades, beside the course's files that they should follow from. Its methods compare the two.
pub struct Gradebook<'s> {
    pub course: &'s Course,
    pub assignment: &'s Assignment,
    pub class: &'s Report,
}

impl Gradebook<'_> {
    /// The advice that brings the grades up to date, such as "run `grader batch`".
    pub fn regrade_advice(&self) -> String {
        let name = &self.assignment.name;
        if self.assignment.is_default()
            && self.course.assignments.iter().all(Assignment::is_default)
        {
            return "run `grader batch`".into();
        }
        let name = shlex::try_quote(name).unwrap_or(name.into());
        format!("run `grader batch --assignment {name}`")
    }
}
