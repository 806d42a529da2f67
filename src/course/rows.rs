//! What the files of marks and overrides have in common: each row is about one student on one problem, and may give
//! points.

use super::Course;
use crate::{
    error::suggest,
    model::{DEFAULT_ASSIGNMENT, Points, ProblemInfo},
    roster::StudentIndex,
    sheet::{Row, Sheet, half_width, id_in, unguarded},
};

pub const STUDENT: &[&str] = &["student", "id", "studentid"];
pub const POINTS: &[&str] = &["points", "score"];

/// The students and the problems that a row may name.
pub struct RowScope<'k> {
    pub course: &'k Course,
    pub assignment: &'k str,
    pub students: &'k StudentIndex,
    /// The problems that are being graded. Rows for others are skipped.
    pub problems: &'k [ProblemInfo],
    /// All the workspace's problems, if they are known. A name that is none of them is a typing mistake.
    pub all_problems: Option<Vec<&'k str>>,
    /// False where only part of the class is at hand, so that an unknown student is no typing mistake.
    pub is_whole_class: bool,
}

/// The columns that say what a row is about.
pub struct Subject {
    pub student: usize,
    pub problem: usize,
    pub assignment: Option<usize>,
}

impl Subject {
    pub fn find(sheet: &Sheet) -> Option<Self> {
        Some(Self {
            student: sheet.column(STUDENT)?,
            problem: sheet.column(&["problem"])?,
            assignment: sheet.column(&["assignment"]),
        })
    }
}

pub fn cell(row: &Row, column: Option<usize>) -> &str {
    column.map_or("", |column| row.cell(column))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads a number without a sign; `None` for anything else. It fails on one such as `1,500`, which can be read in two
/// ways if the maximum is large.
pub fn number(written: &str, most: Points) -> Result<Option<f64>, String> {
    let (whole, fraction) = written.split_once(['.', ',']).unwrap_or((written, "0"));
    if fraction.len() == 3 && most.value() >= 1000.0 {
        return Err(format!(
            "`{written}` may or may not have decimals; write {whole}{fraction}, or {whole}.{fraction}0"
        ));
    }
    let first_digits = if whole.is_empty() { fraction } else { whole };
    if written.is_empty() || !first_digits.starts_with(|c: char| c.is_ascii_digit()) {
        return Ok(None);
    }
    Ok(written.replace(',', ".").parse().ok())
}

/// Reads a number from 0 to `most`; `None` for anything else.
pub fn points(written: &str, most: Points) -> Result<Option<Points>, String> {
    // A maximum of 33.3333 may be written 33.33, and one of 66.6667 as 66.67.
    let number =
        number(&half_width(written), most)?.filter(|&number| number <= most.value() + 0.005);
    Ok(number.map(|number| Points::new(number.min(most.value()))))
}

/// The text of a cell that is to hold a number. It fails if a decimal comma may have split the number over two cells.
pub fn number_cell<'r>(sheet: &Sheet, row: &'r Row, column: usize) -> Result<&'r str, String> {
    let (written, next) = (half_width(row.cell(column)), row.cell(column + 1));
    let digits = written.trim_start_matches(['\'', '+', '-', '−', '–', ' ']);
    // `out_of` holds a number anyway. A split decimal there differs from the maximum, and so is asked about.
    let is_maximum = sheet.column(super::marks::OUT_OF) == Some(column + 1);
    if sheet.separator == b',' && is_digits(digits) && is_digits(next) && !is_maximum {
        return Err(format!(
            "`{digits},{next}` is two cells; write {digits}.{next}, or leave the second one empty"
        ));
    }
    Ok(row.cell(column))
}

/// Refuses a row with more cells than the header. Without quotes, a comma in a text pushes its second half into the
/// next column.
pub fn check_width(sheet: &Sheet, row: &Row) -> Result<(), String> {
    match (sheet.header.cells.len()..row.cells.len()).all(|column| row.cell(column).is_empty()) {
        true => Ok(()),
        false => Err(
            "this row has more cells than the header; put text that holds a comma in double quotes"
                .into(),
        ),
    }
}

/// Reads a comment for a student, which may have several lines.
pub fn comment_in(row: &Row, column: Option<usize>) -> String {
    unguarded(cell(row, column)).replace(|c: char| c.is_control() && !"\n\t".contains(c), "")
}

impl RowScope<'_> {
    fn problem_named(&self, name: &str, assignment: &str) -> Result<Option<&ProblemInfo>, String> {
        let Some(problem) = self
            .problems
            .iter()
            .find(|problem| problem.name.eq_ignore_ascii_case(name))
        else {
            return match self
                .all_problems
                .as_ref()
                .filter(|all| !all.iter().any(|other| other.eq_ignore_ascii_case(name)))
            {
                Some(all) => Err(format!(
                    "there is no problem called `{name}`; {}",
                    suggest(name, all)
                )),
                None => Ok(None),
            };
        };
        let owners: Vec<&str> = self
            .course
            .having(&problem.name)
            .map(|owner| owner.name.as_str())
            .collect();
        let is_owner = |owner: &&str| owner.eq_ignore_ascii_case(assignment);
        if assignment.is_empty() && owners.len() > 1 {
            Err(format!(
                "{name} is a problem of {}; say which is meant, in a column headed `assignment`",
                owners.join(" and ")
            ))
        } else if assignment.is_empty() || is_owner(&self.assignment) {
            Ok(Some(problem))
        } else if owners.iter().any(is_owner) {
            Ok(None)
        } else if self.assignment == DEFAULT_ASSIGNMENT {
            // In a course without assignments, a column of this name is the TA's own note.
            Ok(Some(problem))
        } else {
            Err(format!(
                "no assignment `{assignment}` has the problem {name}; {}",
                suggest(assignment, &owners)
            ))
        }
    }

    /// The problem that a row is about; `None` for a row of another problem or assignment.
    pub fn problem_of(
        &self,
        sheet: &Sheet,
        row: &Row,
        subject: &Subject,
    ) -> Result<Option<&ProblemInfo>, String> {
        // A comment may mention the problem between commas, so a row also needs a student.
        let is_a_row = |line: &str| {
            let cells = Vec::from_iter(line.split(sheet.separator as char).map(str::trim));
            let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
            let mut problems = self.problems.iter();
            problems.any(|problem| problem.name == cell(subject.problem))
                && self.students.find(&id_in(cell(subject.student))) != Ok(None)
        };
        if row
            .cells
            .iter()
            .any(|cell| cell.lines().skip(1).any(is_a_row))
        {
            return Err(
                "a quote opens here and takes in the next row; close it, or remove it".into(),
            );
        }
        self.problem_named(
            &half_width(row.cell(subject.problem)),
            cell(row, subject.assignment),
        )
    }

    /// The student that a row is about, by the id that reports use. It is `None` for an unknown student if only a part
    /// of the class is at hand.
    pub fn student_of(&self, row: &Row, subject: &Subject) -> Result<Option<&str>, String> {
        let id = id_in(row.cell(subject.student));
        match self.students.find(&id)? {
            None if self.is_whole_class => Err(format!(
                "there is no student `{id}` in this class; correct the id, or grade with the roster that lists them"
            )),
            found => Ok(found.map(|student| self.students.own_id(student))),
        }
    }
}
