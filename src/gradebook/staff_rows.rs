//! Applies the rows that the staff write, marks and overrides, to the standing grades without a new batch.
//!
//! The marking page uses that to show today's scores, and an export to tell whether the stored ones are out of date.

use std::{collections::BTreeSet, path::PathBuf};

use super::{
    Gradebook, marks,
    questions::{self, Answers},
    upgrade,
};
use crate::{
    course::{
        Assignment, RowScope, confirmed, marks::Marks, overrides::Overrides, row_writer::RowWriter,
    },
    error::Result,
    model::{Mark, Override, ProblemInfo, Report, StudentResult},
    roster::StudentIndex,
    text,
};

/// The overrides and the marks, as the course's files have them now.
#[derive(Default)]
pub struct StaffRows {
    pub overrides: Overrides,
    pub marks: Marks,
}

impl StaffRows {
    /// Reads all the assignment's files of overrides and marks. The standing grades show which notes have been private
    /// so far; see [`upgrade::read_overrides`].
    pub fn read(
        scope: &RowScope,
        assignment: &Assignment,
        standing: Option<&Report>,
    ) -> Result<Self> {
        let mut overrides = Overrides::default();
        for file in assignment.overrides_files(scope.course)? {
            let sheet = upgrade::read_overrides(&scope.course.root.join(file), standing)?;
            overrides.add_sheet(&sheet, scope)?;
        }
        let marks = Marks::read(scope)?;
        Ok(Self { overrides, marks })
    }
}

fn are_the_same(some: &[Mark], others: &[Mark]) -> bool {
    let within = |some: &[Mark], all: &[Mark]| {
        some.iter()
            .all(|mark| all.iter().any(|other| other.says_the_same(mark)))
    };
    within(some, others) && within(others, some)
}

impl Gradebook<'_> {
    /// Reads the rows of one problem, and calls `work` with them and a writer for changing them.
    pub fn with_rows<T>(
        &self,
        info: &ProblemInfo,
        work: impl FnOnce(&StaffRows, RowWriter) -> Result<T>,
    ) -> Result<T> {
        let scope = RowScope {
            course: self.course,
            assignment: &self.assignment.name,
            students: &StudentIndex::new(self.class.results_on(&info.name).map(StudentResult::ids)),
            problems: std::slice::from_ref(info),
            all_problems: None,
            is_whole_class: true,
        };
        let rows = StaffRows::read(&scope, self.assignment, Some(self.class))?;
        work(
            &rows,
            RowWriter::new(&scope, &self.assignment.overrides_file(), &rows.overrides),
        )
    }

    /// The grades under today's marks, overrides and answers. If an override names another file now, the verdicts are
    /// still those of the file that was graded.
    pub fn with_current_rows(&self) -> Result<Report> {
        let mut class = self.class.clone();
        let files = self.assignment.overrides_files(self.course)?;
        for info in &mut class.problems {
            info.overrides = files.first().cloned();
            self.with_rows(info, |now, _| {
                for result in class
                    .results
                    .iter_mut()
                    .filter(|result| result.problem == info.name)
                {
                    result.graded.override_row =
                        now.overrides.get(&result.student, &info.name).cloned();
                    let marks = marks::with_earlier_versions(
                        now.marks.get(&result.student, &info.name),
                        result,
                        result,
                    );
                    marks::apply(result, &info.rubric, marks);
                }
                Ok(())
            })?;
        }
        questions::settle(&mut class, &Answers::read(self.course, self.assignment)?);
        Ok(class)
    }

    /// Like [`Self::with_current_rows`], but each override goes on naming the file that was graded, so the result can
    /// be stored.
    pub fn with_current_rows_and_graded_files(&self) -> Result<Report> {
        let mut class = self.with_current_rows()?;
        for (result, graded) in class.results.iter_mut().zip(&self.class.results) {
            let by_hand = Override {
                file: graded.named_file().into(),
                ..result.graded.override_row.take().unwrap_or_default()
            };
            result.graded.override_row =
                Some(by_hand).filter(|by_hand| *by_hand != Override::default());
        }
        Ok(class)
    }

    /// A message if an override now has another comment for its student than the pages have.
    pub fn changed_comments(&self) -> Result<Option<String>> {
        let comments = |class: &Report| {
            Vec::from_iter(class.results.iter().map(|result| {
                result
                    .graded
                    .override_row
                    .clone()
                    .unwrap_or_default()
                    .comment
            }))
        };
        Ok(
            (comments(&self.with_current_rows()?) != comments(self.class)).then(|| {
                format!(
                    "the overrides' comments have changed since the last batch; {}",
                    self.regrade_advice()
                )
            }),
        )
    }

    /// A message if the marks have changed, or if the overrides or the answers would now give someone another grade.
    pub fn changed_staff_rows(&self) -> Result<Option<String>> {
        let now = self.with_current_rows()?;
        let pairs = || now.results.iter().zip(&self.class.results);
        let score_override = |result: &StudentResult| {
            let add = result.graded.override_row.as_ref().and_then(|row| row.add);
            (result.final_points(), add, result.named_file().to_owned())
        };
        let waiting = |result: &StudentResult| {
            result
                .questions
                .iter()
                .any(|question| !question.is_answered)
        };
        // The first release stored too little to work a score out again.
        let is_whole = self.class.problems.iter().all(|info| info.inputs.is_some());
        let change = if pairs().any(|(now, then)| score_override(now) != score_override(then)) {
            match &self.assignment.overrides_files(self.course)?[..] {
                [] => "the overrides are gone".into(),
                [only] => format!("{} has changed", only.display()),
                files => {
                    let names = text::listed(files.iter().map(|file| file.to_string_lossy()));
                    format!("the overrides ({names}) have changed")
                }
            }
        } else if pairs().any(|(now, then)| !are_the_same(&now.graded.marks, &then.graded.marks)) {
            "the marks have changed".into()
        } else if is_whole
            && pairs()
                .any(|(now, then)| now.score != then.score || (waiting(then) && !waiting(now)))
        {
            format!(
                "the open questions, or their answers in {}, have changed",
                confirmed::FILE
            )
        } else {
            return Ok(None);
        };
        Ok(Some(format!(
            "{change} since the last batch; {}, which runs only what has changed",
            self.regrade_advice()
        )))
    }

    /// Writes into the course's files what the next TA needs to get these grades: the versions that the batch gave to
    /// rows, and the names of the files of overrides. Says what it added to `course.toml`.
    pub fn record_in_course_files(&self) -> Result<Option<String>> {
        let mut files = BTreeSet::new();
        let has_rows = |info: &&ProblemInfo| {
            let mut results = self.class.results_on(&info.name);
            results.any(|result| {
                result.graded.override_row.is_some() || !result.graded.marks.is_empty()
            })
        };
        for info in self.class.problems.iter().filter(has_rows) {
            self.with_rows(info, |rows, mut writer| {
                for result in self.class.results_on(&info.name) {
                    write_versions(result, rows, &mut writer)?;
                }
                files.extend(rows.overrides.files().map(|file| {
                    file.strip_prefix(&self.course.root)
                        .unwrap_or(file)
                        .to_owned()
                }));
                writer.save()
            })?;
        }
        let own = self.assignment;
        let listed = [own.overrides.as_slice(), &own.required_files].concat();
        let new: Vec<PathBuf> = files
            .into_iter()
            .filter(|file| !self.course.lists(&listed, file))
            .collect();
        let edit = self.course.appending(&own.name, "required_files", &new);
        (!new.is_empty())
            .then(|| self.course.save(&[edit]))
            .transpose()
    }
}

/// Writes the version and the maximum that the batch gave to each row that lacks them. The staff may have changed the
/// files while the batch ran, so only a row that still says the same is touched.
fn write_versions(result: &StudentResult, rows: &StaffRows, writer: &mut RowWriter) -> Result<()> {
    for row in rows
        .marks
        .get(&result.student, &result.problem)
        .iter()
        .filter(|row| row.version.is_none() || row.points.is_some() && row.out_of.is_none())
    {
        let is_the_row = |mark: &&Mark| {
            (&mark.sheet, mark.row) == (&row.sheet, row.row) && mark.has_the_same_content(row)
        };
        if let Some(graded) = result.graded.marks.iter().find(is_the_row) {
            writer.complete_mark(row, graded)?;
        }
    }
    if let (Some(row), Some(graded)) = (
        rows.overrides.get(&result.student, &result.problem),
        &result.graded.override_row,
    ) && row.moves_score()
        && (row.version.is_none() || row.out_of.is_none())
        && (row.points, row.add) == (graded.points, graded.add)
    {
        writer.complete_override(&result.student, graded)?;
    }
    Ok(())
}
