//! x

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

/// Standing grades, and the files that they should follow from.
pub struct Gradebook<'s> {
    pub course: &'s Course,
    pub assignment: &'s Assignment,
    pub class: &'s Report,
}

impl Gradebook<'_> {
    /// The advice that brings the grades up to date.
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
