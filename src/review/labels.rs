//! The keys and labels by which a tab of the marking page knows students, with their names shown or hidden.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{mask::NameMask, state::ReviewState};
use crate::{cache::Key, model::StudentResult, text};

/// A short hash of a value. It is compared only within one run of the server.
pub fn token(parts: &impl std::fmt::Debug) -> String {
    Key::default().with_debug(parts).finish()[..16].to_owned()
}

/// The key by which the page knows a result. It names nobody, and stays the same across batches.
pub fn key_of(result: &StudentResult) -> String {
    token(&(&result.student, &result.problem))
}

/// Each student's position in the list, and their label. With names hidden, the order is shuffled too, so that it tells
/// nothing.
pub struct Labels<'r> {
    students: HashMap<&'r str, (usize, String)>,
    /// The class's mask, while names are hidden.
    pub mask: Option<&'r NameMask>,
    has_several_problems: bool,
}

impl<'r> Labels<'r> {
    pub fn new(review: &'r ReviewState, hides_names: bool) -> Self {
        let mut students = Vec::from_iter(review.class.students().map(|results| &results[0]));
        if hides_names {
            students.sort_by_cached_key(|result| {
                token(&(&result.student, review.class.assignment_title()))
            });
        }
        let label = |(index, result): (usize, &'r StudentResult)| {
            let label = match hides_names {
                true => format!("Student {}", index + 1),
                false => result.id_and_name(),
            };
            (result.student.as_str(), (index, text::visible_line(label)))
        };
        let mut problems = review.results().map(|result| &result.problem);
        let first = problems.next();
        Self {
            students: students.into_iter().enumerate().map(label).collect(),
            mask: hides_names.then(|| review.class_mask()),
            has_several_problems: problems.any(|other| Some(other) != first),
        }
    }

    pub fn position(&self, student: &str) -> usize {
        self.students.get(student).map_or(0, |(place, _)| *place)
    }

    pub fn name(&self, student: &str) -> &str {
        self.students.get(student).map_or("", |(_, name)| name)
    }

    /// The student's label, after the problem's name if the page has several.
    pub fn of_result(&self, result: &StudentResult) -> String {
        match self.has_several_problems {
            true => format!("{}: {}", result.problem, self.name(&result.student)),
            false => self.name(&result.student).into(),
        }
    }

    /// What the page needs for a button that opens the result.
    pub fn link(&self, result: &StudentResult) -> Value {
        json!({"key": key_of(result), "label": self.of_result(result)})
    }

    /// As [`Self::masked`], for a text about one result. That student's name is hidden in any letter case.
    pub fn masked_for(&self, result: &StudentResult, text: &str) -> String {
        match self.mask {
            Some(_) => self.masked(&NameMask::new(&[result]).prose(text)),
            None => text.into(),
        }
    }

    /// A text of the grader's or the staff's, in which nobody is named while names are hidden.
    pub fn masked(&self, text: &str) -> String {
        self.mask.map_or(text.into(), |mask| mask.prose(text))
    }
}
