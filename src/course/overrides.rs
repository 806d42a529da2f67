//! Reads the scores that the staff set or move by hand, in `overrides.csv` and in each TA's own `overrides-NAME.csv`.

use std::{collections::BTreeMap, path::PathBuf};

use super::marks::{OUT_OF, VERSION, maximum_in};
use super::rows::{
    POINTS, RowScope, STUDENT, Subject, cell, check_width, comment_in, number, number_cell, points,
};
use crate::{
    error::{Result, usage},
    model::{Override, Points},
    sheet::{Row, Sheet, half_width, unguarded},
    text,
};

pub const DEFAULT_FILE: &str = "overrides.csv";
pub const HEADER: &str = "student,problem,points,add,reason,comment";
pub const REASON: &[&str] = &["reason", "note"];
const OTHERS: &[&str] = &[
    "problem",
    "add",
    "comment",
    "assignment",
    "file",
    "version",
    "outof",
];

/// An override, and where it stands.
#[derive(Debug)]
pub struct Entry {
    pub by_hand: Override,
    pub file: PathBuf,
    pub line: u64,
}

/// The rows of all the files of overrides. A student has one at most for each problem.
#[derive(Debug, Default)]
pub struct Overrides {
    /// The rows, by student and problem.
    rows: BTreeMap<(String, String), Entry>,
}

pub fn is_heading(heading: &str) -> bool {
    [STUDENT, POINTS, REASON, OTHERS]
        .concat()
        .contains(&heading)
}

/// The `comment` column of a file that has no `reason`, where it holds one of the staff's own notes.
pub fn comment_with_note(sheet: &Sheet, notes: &[&str]) -> Option<usize> {
    if sheet.column(REASON).is_some() {
        return None;
    }
    let column = sheet.column(&["comment"])?;
    let is_note = |row: &Row| notes.contains(&&*text::visible_line(row.cell(column)));
    sheet.rows.iter().any(is_note).then_some(column)
}

/// The `comment` column, where the file's headings make it the staff's own notes.
pub fn comment_as_reason(sheet: &Sheet) -> Option<usize> {
    Columns::find(sheet)?
        .reason
        .filter(|&reason| Some(reason) == sheet.column(&["comment"]))
}

/// Where each column of a file of overrides is.
struct Columns {
    subject: Subject,
    points: Option<usize>,
    add: Option<usize>,
    reason: Option<usize>,
    comment: Option<usize>,
    file: Option<usize>,
}

impl Columns {
    fn find(sheet: &Sheet) -> Option<Self> {
        let [add, comment, file] =
            ["add", "comment", "file"].map(|heading| sheet.column(&[heading]));
        let (points, reason) = (sheet.column(POINTS), sheet.column(REASON));
        points.or(add).or(comment).or(file)?;
        // The first release took `comment` for the reason, which students must not see.
        let is_reason = points.is_some() && reason.is_none() && add.is_none();
        Some(Self {
            subject: Subject::find(sheet)?,
            points,
            add,
            reason: if is_reason { comment } else { reason },
            comment: if is_reason { None } else { comment },
            file,
        })
    }
}

/// Reads a cell under `points`.
pub fn final_score(written: &str, most: Points) -> Result<Points, String> {
    points(written, most)?.ok_or_else(|| format!(
        "`{}` is not a score; write the final points, from 0 to {most}, with a dot before any decimals; points to add or take off go in a column headed `add`", half_width(written)))
}

/// Reads a cell under `add`, which may have a sign.
pub fn addition(written: &str, most: Points) -> Result<Points, String> {
    let written = half_width(written);
    // A spreadsheet may guard the sign with an apostrophe, or make a dash of it.
    let bare = written.trim_start_matches('\'');
    let (sign, digits) = bare
        .strip_prefix(['-', '−', '–'])
        .map_or((1.0, bare.strip_prefix('+').unwrap_or(bare)), |digits| {
            (-1.0, digits)
        });
    let number = number(digits.trim(), most)?.filter(|&number| number <= 1e6);
    number
        .map(|number| Points::new(sign * number))
        .ok_or_else(|| {
            format!("`{written}` is not a number to add; write points, such as 5 or -2.5")
        })
}

/// Whether a comma in the reason has pushed its end into the comment. A sentence has a blank after its comma, and
/// the row's other cells then have none before them.
fn runs_on(row: &Row, reason: usize, comment: usize) -> bool {
    let is_spaced = |column: usize| {
        row.cells
            .get(column)
            .is_some_and(|cell| cell.starts_with(' '))
    };
    let are_filled = !row.cell(reason).is_empty() && !row.cell(comment).is_empty();
    comment > reason && are_filled && is_spaced(comment) && !(0..=reason).any(is_spaced)
}

fn override_in(
    sheet: &Sheet,
    row: &Row,
    columns: &Columns,
    most: Points,
) -> Result<Override, String> {
    let filled = |column: Option<usize>| column.filter(|&column| !row.cell(column).is_empty());
    if let Some(comment) = columns.comment {
        check_width(sheet, row)?;
        if columns
            .reason
            .is_some_and(|reason| runs_on(row, reason, comment))
        {
            return Err(format!(
                "`{}` would be shown to the student, and looks like the rest of the reason; put a reason that holds a comma in double quotes, or remove the blank before the comment",
                row.cell(comment)
            ));
        }
    }
    let file_name = sheet.path.file_name().unwrap_or_default().to_string_lossy();
    let by_hand = Override {
        out_of: filled(sheet.column(OUT_OF))
            .map(|column| maximum_in(row.cell(column)))
            .transpose()?,
        may_predate_hand_in: file_name.starts_with("overrides-")
            && filled(sheet.column(VERSION)).is_none(),
        points: filled(columns.points)
            .map(|column| final_score(number_cell(sheet, row, column)?, most))
            .transpose()?,
        add: filled(columns.add)
            .map(|column| addition(number_cell(sheet, row, column)?, most))
            .transpose()?,
        reason: text::visible_line(unguarded(cell(row, columns.reason))),
        file: text::visible_line(cell(row, columns.file)),
        comment: comment_in(row, columns.comment),
        version: filled(sheet.column(VERSION)).map(|column| row.cell(column).to_lowercase()),
    };
    check(&by_hand).map(|()| by_hand)
}

/// Refuses an override that says nothing, or that contradicts itself.
pub fn check(by_hand: &Override) -> Result<(), String> {
    match (by_hand.points, by_hand.add) {
        (Some(_), Some(add)) if add.value() != 0.0 => Err("`points` is the final score, so nothing can be added to it; fill in `points` or `add`, not both".into()),
        (None, None) if by_hand.comment.is_empty() && by_hand.file.is_empty() => Err("`` is not a score; fill in `points`, `add`, `comment` or `file`, or remove the row".into()),
        (None, None) if by_hand.reason.parse::<f64>().is_ok() => Err(format!("the reason is `{}`, and the row has no score; move the number to `points` or `add`", by_hand.reason)),
        _ => Ok(()),
    }
}

impl Overrides {
    pub fn get(&self, student: &str, problem: &str) -> Option<&Override> {
        self.row_of(student, problem).map(|entry| &entry.by_hand)
    }

    pub fn row_of(&self, student: &str, problem: &str) -> Option<&Entry> {
        self.rows.get(&(student.to_owned(), problem.to_owned()))
    }

    fn take(
        &mut self,
        sheet: &Sheet,
        row: &Row,
        columns: &Columns,
        scope: &RowScope,
    ) -> Result<(), String> {
        let Some(problem) = scope.problem_of(sheet, row, &columns.subject)? else {
            return Ok(());
        };
        let by_hand = override_in(sheet, row, columns, problem.max_score())?;
        let Some(student) = scope.student_of(row, &columns.subject)? else {
            return Ok(());
        };
        let (key, typed) = (
            (student.to_owned(), problem.name.clone()),
            row.cell(columns.subject.student),
        );
        match self.rows.get(&key) {
            Some(other) if other.file == sheet.path => Err(format!(
                "{typed} has an override for {} above; make the two rows one",
                problem.name
            )),
            Some(other) => Err(format!(
                "{typed} has an override for {} in {}:{} too; make the two rows one",
                problem.name,
                other.file.display(),
                other.line
            )),
            None => {
                let (file, line) = (sheet.path.clone(), row.line);
                self.rows.insert(
                    key,
                    Entry {
                        by_hand,
                        file,
                        line,
                    },
                );
                Ok(())
            }
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.rows.values().map(|entry| &entry.file)
    }

    pub fn add_sheet(&mut self, sheet: &Sheet, scope: &RowScope) -> Result<()> {
        if sheet.header.cells.is_empty() && sheet.rows.is_empty() {
            return Ok(());
        }
        let columns = Columns::find(sheet)
            .ok_or_else(|| usage!("{}: start it with the line {HEADER}", sheet.path.display()))?;
        sheet.read_rows(|row| self.take(sheet, row, &columns, scope))
    }
}
