//! What the staff state by hand, overrides and marks, beside the standing grades.

use std::path::{Path, PathBuf};

use super::{freshness::Standing, gather};
use crate::{
    course::{Known, marks::Marks, overrides::Overrides},
    error::Result,
    model::{Override, ProblemInfo, StudentResult},
    roster::Register,
};

#[derive(Default)]
pub struct ByHand {
    pub overrides: Overrides,
    pub marks: Marks,
}

impl ByHand {
    pub fn read(known: &Known, overrides: Option<&Path>) -> Result<Self> {
        let read = |file| Overrides::read(&known.course.root.join(file), known);
        Ok(Self {
            overrides: overrides.map(read).transpose()?.unwrap_or_default(),
            marks: Marks::read(known)?,
        })
    }

    pub fn warnings(&self) -> Vec<String> {
        [&self.overrides.warnings[..], &self.marks.warnings].concat()
    }
}

impl Standing<'_> {
    fn overrides_file(&self, info: &ProblemInfo) -> Option<PathBuf> {
        let named = self
            .assignment
            .map_or(&info.overrides, |assignment| &assignment.overrides);
        gather::overrides_file(self.course, named.clone())
            .filter(|path| self.course.root.join(path).exists())
    }

    /// Gives `read` what the files may name of one problem.
    pub fn with_known<T>(&self, info: &ProblemInfo, read: impl FnOnce(&Known) -> T) -> T {
        read(&Known {
            course: self.course,
            assignment: self.class.assignment_name(),
            students: &Register::new(self.class.results_on(&info.name).map(StudentResult::ids)),
            problems: std::slice::from_ref(info),
            all_problems: None,
            is_whole_class: self.assignment.is_some(),
        })
    }

    fn by_hand(&self, info: &ProblemInfo) -> Result<ByHand> {
        self.with_known(info, |known| {
            ByHand::read(known, self.overrides_file(info).as_deref())
        })
    }

    /// An overrides file that counted in the batch, and is gone.
    pub fn lost_overrides(&self) -> Vec<String> {
        let lost = |info: &ProblemInfo| {
            let file = info
                .overrides
                .as_ref()
                .filter(|_| self.overrides_file(info).is_none())?;
            Some(format!(
                "{} is gone, but the last batch's overrides on {} still count",
                file.display(),
                info.name
            ))
        };
        self.class.problems.iter().filter_map(lost).collect()
    }

    /// Says so, if the overrides would now give someone another score, or if the marks have changed.
    pub fn changed_by_hand(&self) -> Result<Option<String>> {
        for info in &self.class.problems {
            let now = self.by_hand(info)?;
            let rest = |by_hand: Option<&Override>| {
                by_hand
                    .map(|by_hand| (by_hand.add, by_hand.file.clone()))
                    .unwrap_or_default()
            };
            let has_other_override = |result: &StudentResult| {
                let now = now.overrides.of(&result.student, &info.name);
                (now.and_then(|now| now.points), rest(now))
                    != (result.final_points(), rest(result.by_hand.as_ref()))
            };
            let has_other_marks = |result: &StudentResult| {
                let (now, before) = (now.marks.of(&result.student, &info.name), &result.marks);
                let within = |some: &[_], all: &[crate::model::Mark]| {
                    some.iter()
                        .all(|mark| all.iter().any(|other| other.says_the_same(mark)))
                };
                !(within(&now, before) && within(before, &now))
            };
            let results = || self.class.results_on(&info.name);
            let what = match self.overrides_file(info) {
                Some(file) if results().any(has_other_override) => {
                    format!("{} has", file.display())
                }
                _ if results().any(has_other_marks) => "the marks have".into(),
                _ => continue,
            };
            return Ok(Some(format!(
                "{what} changed since the last batch; {}, which takes moments",
                self.regrade()
            )));
        }
        Ok(None)
    }
}
