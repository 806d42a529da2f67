//! Writes marks and overrides into the staff's own files, in the form that a person would have typed.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{
    RowScope,
    marks::{self, COMMENT, DEDUCTION, FILE, ITEM, LINE, Marks, OUT_OF, VERSION},
    overrides::{self, Overrides, REASON},
    rows::{POINTS, STUDENT},
};
use crate::{
    error::Result,
    model::{DEFAULT_ASSIGNMENT, Mark, Override},
    sheet::{Draft, id_in},
};

/// Collects changes to the marks and overrides of one problem. No file changes until [`RowWriter::save`].
pub struct RowWriter<'p> {
    scope: &'p RowScope<'p>,
    /// The file that takes new overrides.
    overrides_file: PathBuf,
    /// The rows that the files of overrides had.
    old_overrides: &'p Overrides,
    overrides: BTreeMap<PathBuf, Draft>,
    /// By their files' names.
    marks: BTreeMap<String, Draft>,
}

/// Adds a row for a student, under an id that fits nobody else. Returns its line.
fn start_row(draft: &mut Draft, scope: &RowScope, student: &str) -> u64 {
    let is_plain = !student.starts_with(['#', '`'])
        && matches!(scope.students.find(&id_in(student)), Ok(Some(found)) if scope.students.own_id(found) == student);
    let line = draft.add_row();
    draft.set_text(
        line,
        STUDENT,
        &format!("{}{student}", if is_plain { "" } else { "id:" }),
    );
    draft.set_text(line, &["problem"], &scope.problems[0].name);
    // A later assignment may take up the same problem, and `default` may later get a name.
    let is_shared = scope.course.having(&scope.problems[0].name).count() > 1;
    if scope.assignment != DEFAULT_ASSIGNMENT || is_shared {
        draft.set_text(line, &["assignment"], scope.assignment);
    }
    line
}

impl<'p> RowWriter<'p> {
    /// `scope` must have exactly one problem.
    pub fn new(
        scope: &'p RowScope<'p>,
        overrides_file: &Path,
        old_overrides: &'p Overrides,
    ) -> Self {
        Self {
            scope,
            overrides_file: scope.course.root.join(overrides_file),
            old_overrides,
            overrides: BTreeMap::new(),
            marks: BTreeMap::new(),
        }
    }

    /// Makes new overrides go to one TA's own file, which can be sent to another TA together with their marks.
    pub fn add_overrides_to_file_of(&mut self, marker: &str) {
        self.overrides_file = self
            .scope
            .course
            .root
            .join(format!("overrides-{marker}.csv"));
    }

    fn marks_draft(&mut self, sheet: &str) -> Result<&mut Draft> {
        let draft = match self.marks.remove(sheet) {
            Some(draft) => draft,
            None => Draft::open(
                &self.scope.course.root.join(sheet),
                marks::HEADER,
                marks::is_heading,
            )?,
        };
        Ok(self.marks.entry(sheet.to_owned()).or_insert(draft))
    }

    /// The file that has the student's override or is to get it, and the line of its row.
    fn override_row(&mut self, student: &str) -> Result<(&mut Draft, u64)> {
        let old = self
            .old_overrides
            .row_of(student, &self.scope.problems[0].name);
        let file = old.map_or(&self.overrides_file, |old| &old.file);
        let draft = match self.overrides.remove(file) {
            Some(draft) => draft,
            None => Draft::open(file, overrides::HEADER, overrides::is_heading)?,
        };
        let draft = self.overrides.entry(file.clone()).or_insert(draft);
        let line = old.map_or_else(|| start_row(draft, self.scope, student), |old| old.line);
        Ok((draft, line))
    }

    /// Writes what a batch has found out about a row: its version, and its item's maximum. Nothing else changes.
    pub fn complete_mark(&mut self, row: &Mark, graded: &Mark) -> Result<()> {
        let draft = self.marks_draft(&row.sheet)?;
        if let (None, Some(version)) = (&row.version, &graded.version) {
            draft.set_text(row.row, VERSION, version);
        }
        if row.out_of.is_none() {
            draft.set_points(row.row, OUT_OF, graded.out_of);
        }
        Ok(())
    }

    /// Writes the version and the maximum that a batch has given an override.
    pub fn complete_override(&mut self, student: &str, graded: &Override) -> Result<()> {
        let (draft, line) = self.override_row(student)?;
        draft.set_text(line, VERSION, graded.version.as_deref().unwrap_or_default());
        draft.set_points(line, OUT_OF, graded.out_of);
        Ok(())
    }

    /// Writes a mark into its row, or into a new one if its `row` is 0. A mark that says nothing
    /// removes the row.
    pub fn mark(&mut self, student: &str, mark: &Mark) -> Result<()> {
        let scope = self.scope;
        let draft = self.marks_draft(&mark.sheet)?;
        let line = match mark.row {
            0 => start_row(draft, scope, student),
            line => line,
        };
        draft.set_text(line, ITEM, &mark.item);
        draft.set_points(line, POINTS, mark.points);
        draft.set_note(line, DEDUCTION, &mark.deduction);
        draft.set_note(line, COMMENT, &mark.comment);
        draft.set_text(line, FILE, &mark.file);
        draft.set_text(
            line,
            LINE,
            &mark.line.map(|line| line.to_string()).unwrap_or_default(),
        );
        draft.set_text(line, VERSION, mark.version.as_deref().unwrap_or_default());
        draft.set_points(line, OUT_OF, mark.points.and(mark.out_of));
        if mark.is_empty() {
            draft.remove_row(line);
        }
        Ok(())
    }

    /// Replaces the student's override. An empty one removes the row.
    pub fn set_override(&mut self, student: &str, by_hand: &Override) -> Result<()> {
        let (draft, line) = self.override_row(student)?;
        // Further columns must show students no note that was the staff's own, and hide no comment.
        if let Some(column) = overrides::comment_as_reason(&draft.sheet) {
            draft.rename(column, REASON[0]);
        }
        draft.column(REASON);
        draft.set_points(line, POINTS, by_hand.points);
        draft.set_points(line, &["add"], by_hand.add);
        draft.set_note(line, REASON, &by_hand.reason);
        draft.set_note(line, &["comment"], &by_hand.comment);
        draft.set_text(line, &["file"], &by_hand.file);
        draft.set_text(
            line,
            VERSION,
            by_hand.version.as_deref().unwrap_or_default(),
        );
        draft.set_points(line, OUT_OF, by_hand.out_of);
        if *by_hand == Override::default() {
            draft.remove_row(line);
        }
        Ok(())
    }

    /// Saves the files, after checking that a batch would accept all of them.
    pub fn save(self) -> Result<()> {
        for draft in self.marks.values() {
            Marks::default().add_sheet(&draft.outcome()?, self.scope)?;
        }
        for draft in self.overrides.values() {
            Overrides::default().add_sheet(&draft.outcome()?, self.scope)?;
        }
        self.marks
            .values()
            .chain(self.overrides.values())
            .try_for_each(Draft::save)
    }
}
