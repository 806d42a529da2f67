//! What the staff state by hand, overrides and marks, beside the standing grades.

use std::path::{Path, PathBuf};

use super::{freshness::Standing, marks};
use crate::{
    course::{
        Known,
        marks::Marks,
        overrides::{self, Overrides},
    },
    error::Result,
    model::{Override, ProblemInfo, Report, StudentResult},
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
    /// Whether or not it is there.
    pub fn overrides_path(&self) -> PathBuf {
        let named = self.assignment.overrides.clone();
        named.unwrap_or(overrides::DEFAULT_FILE.into())
    }

    fn overrides_file(&self) -> Option<PathBuf> {
        Some(self.overrides_path()).filter(|path| self.course.root.join(path).exists())
    }

    /// Gives `read` what the files may name of one problem.
    pub fn with_known<T>(&self, info: &ProblemInfo, read: impl FnOnce(&Known) -> T) -> T {
        read(&Known {
            course: self.course,
            assignment: self.class.assignment_name(),
            students: &Register::new(self.class.results_on(&info.name).map(StudentResult::ids)),
            problems: std::slice::from_ref(info),
            all_problems: None,
            is_whole_class: true,
        })
    }

    fn by_hand(&self, info: &ProblemInfo) -> Result<ByHand> {
        self.with_known(info, |known| {
            ByHand::read(known, self.overrides_file().as_deref())
        })
    }

    /// The grades under today's marks and overrides, as if the files that they name were those that were graded.
    pub fn restated(&self) -> Result<Report> {
        let mut class = self.class.clone();
        for info in &mut class.problems {
            let now = self.by_hand(info)?;
            info.overrides = self.overrides_file();
            for result in class
                .results
                .iter_mut()
                .filter(|result| result.problem == info.name)
            {
                result.by_hand = now.overrides.of(&result.student, &info.name).cloned();
                let marks = marks::dated(now.marks.of(&result.student, &info.name), result, result);
                marks::apply(result, &info.rubric, marks);
            }
        }
        Ok(class)
    }

    /// As [`Self::restated`], but each result goes on naming the file that it is for.
    pub fn restated_as_graded(&self) -> Result<Report> {
        let mut class = self.restated()?;
        for (result, graded) in class.results.iter_mut().zip(&self.class.results) {
            let by_hand = Override {
                file: graded.named_file().into(),
                ..result.by_hand.take().unwrap_or_default()
            };
            result.by_hand = Some(by_hand).filter(|by_hand| *by_hand != Override::default());
        }
        Ok(class)
    }

    /// Says so, if an override has another comment for its student than the pages have.
    pub fn changed_comments(&self) -> Result<Option<String>> {
        let comment = |result: &StudentResult| result.by_hand.clone().unwrap_or_default().comment;
        let is_same = self.restated()?.results.iter().map(comment).eq(self
            .class
            .results
            .iter()
            .map(comment));
        Ok((!is_same).then(|| {
            format!(
                "the overrides' comments have changed since the last batch; {}",
                self.regrade()
            )
        }))
    }

    /// An overrides file that counted in the batch, and is gone.
    pub fn lost_overrides(&self) -> Vec<String> {
        let lost = |info: &ProblemInfo| {
            let file = info
                .overrides
                .as_ref()
                .filter(|_| self.overrides_file().is_none())?;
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
            let what = match self.overrides_file() {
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
