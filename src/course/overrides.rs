//! `overrides.csv`: scores that the staff set or move by hand.

use std::{collections::BTreeMap, path::Path};

use super::Course;
use crate::{
    error::{Result, refuse_all, suggest, usage},
    model::{Override, Points, ProblemInfo},
    roster::Register,
    sheet::{Row, Sheet, half_width, id_in},
    text,
};

pub const DEFAULT_FILE: &str = "overrides.csv";
const STUDENT: &[&str] = &["student", "id", "studentid"];
const POINTS: &[&str] = &["points", "score"];
const REASON: &[&str] = &["reason", "note"];
const OTHERS: &[&str] = &["problem", "add", "comment", "assignment", "file"];

#[derive(Debug, Default)]
pub struct Overrides {
    /// By student and problem.
    rows: BTreeMap<(String, String), Override>,
    pub warnings: Vec<String>,
}

/// Whom and what an overrides file may name.
pub struct Known<'k> {
    pub course: &'k Course,
    pub assignment: Option<&'k str>,
    pub students: &'k Register,
    /// Those being graded.
    pub problems: &'k [ProblemInfo],
    /// The workspace's, where they are known.
    pub all_problems: Option<Vec<&'k str>>,
    /// False where only part of the class is at hand, so that an unknown student is no typing mistake.
    pub is_whole_class: bool,
}

struct Columns {
    student: usize,
    problem: usize,
    points: Option<usize>,
    add: Option<usize>,
    reason: Option<usize>,
    comment: Option<usize>,
    assignment: Option<usize>,
    file: Option<usize>,
}

impl Columns {
    fn of(sheet: &Sheet) -> Option<Self> {
        let [add, comment, assignment, file] =
            ["add", "comment", "assignment", "file"].map(|heading| sheet.column(&[heading]));
        let (points, reason) = (sheet.column(POINTS), sheet.column(REASON));
        points.or(add).or(comment).or(file)?;
        // The first release took `comment` for the reason, which students must not see.
        let is_reason = points.is_some() && reason.is_none() && add.is_none();
        Some(Self {
            student: sheet.column(STUDENT)?,
            problem: sheet.column(&["problem"])?,
            points,
            add,
            reason: reason.or(comment.filter(|_| is_reason)),
            comment: comment.filter(|_| !is_reason),
            assignment,
            file,
        })
    }
}

fn cell(row: &Row, column: Option<usize>) -> &str {
    column.map_or("", |column| row.cell(column))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A number without a sign; `None` for anything else. The error is for one that can be read in two ways.
fn number_in(
    written: &str,
    next: &str,
    sheet: &Sheet,
    most: Points,
) -> Result<Option<f64>, String> {
    if sheet.separator == b',' && is_digits(written) && is_digits(next) {
        return Err(format!(
            "`{written},{next}` is two cells; write {written}.{next}, or leave the second one empty"
        ));
    }
    let (whole, fraction) = written.split_once(['.', ',']).unwrap_or((written, "0"));
    if fraction.len() == 3 && most.value() >= 1000.0 {
        return Err(format!(
            "`{written}` may or may not have decimals; write {whole}{fraction}, or {whole}.{fraction}0"
        ));
    }
    Ok(written
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|_| whole.starts_with(|c: char| c.is_ascii_digit())))
}

fn points_in(sheet: &Sheet, row: &Row, column: usize, most: Points) -> Result<Points, String> {
    let written = half_width(row.cell(column));
    // A maximum of 33.3333 may be written 33.33, and one of 66.6667 as 66.67.
    let number = number_in(&written, row.cell(column + 1), sheet, most)?
        .filter(|&number| number <= most.value() + 0.005);
    number.map(|number| Points::new(number.min(most.value()))).ok_or_else(|| format!(
        "`{written}` is no score; write the final points, from 0 to {most}, with a dot before any decimals; points to add or take off go in a column headed `add`"))
}

fn addition_in(sheet: &Sheet, row: &Row, column: usize, most: Points) -> Result<Points, String> {
    let written = half_width(row.cell(column));
    // A spreadsheet may guard the sign with an apostrophe, or make a dash of it.
    let bare = written.trim_start_matches('\'');
    let (sign, digits) = bare
        .strip_prefix(['-', '−', '–'])
        .map_or((1.0, bare.strip_prefix('+').unwrap_or(bare)), |digits| {
            (-1.0, digits)
        });
    let number = number_in(digits.trim(), row.cell(column + 1), sheet, most)?
        .filter(|&number| number <= 1e6);
    number
        .map(|number| Points::new(sign * number))
        .ok_or_else(|| format!("`{written}` is no number to add; write points, such as 5 or -2.5"))
}

fn override_in(
    sheet: &Sheet,
    row: &Row,
    columns: &Columns,
    most: Points,
) -> Result<Override, String> {
    let filled = |column: Option<usize>| column.filter(|&column| !row.cell(column).is_empty());
    // Without quotes, a comma in a reason would push its second half into the comment.
    if columns.comment.is_some()
        && (sheet.header.cells.len()..row.cells.len()).any(|column| !row.cell(column).is_empty())
    {
        return Err(
            "this row has more cells than the header; put text that holds a comma in double quotes"
                .into(),
        );
    }
    let by_hand = Override {
        points: filled(columns.points)
            .map(|column| points_in(sheet, row, column, most))
            .transpose()?,
        add: filled(columns.add)
            .map(|column| addition_in(sheet, row, column, most))
            .transpose()?,
        reason: text::visible_line(cell(row, columns.reason)),
        file: text::visible_line(cell(row, columns.file)),
        comment: cell(row, columns.comment).replace(|c: char| c.is_control() && c != '\n', ""),
    };
    match (by_hand.points, by_hand.add) {
        (Some(_), Some(add)) if add.value() != 0.0 => Err("`points` is the final score, so nothing can be added to it; fill in `points` or `add`, not both".into()),
        (None, None) if by_hand.comment.is_empty() && by_hand.file.is_empty() => Err("`` is no score; fill in `points`, `add`, `comment` or `file`, or remove the row".into()),
        _ => Ok(by_hand),
    }
}

impl Known<'_> {
    /// `None` for a row of another problem or assignment.
    fn problem_of(&self, name: &str, assignment: &str) -> Result<Option<&ProblemInfo>, String> {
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
            .filter_map(|owner| owner.name.as_deref())
            .collect();
        match self.assignment {
            // A column of this name in an older file is the TA's own note.
            None => Ok(Some(problem)),
            Some(_) if assignment.is_empty() && owners.len() > 1 => Err(format!(
                "{name} is a problem of {}; say which is meant, in a column headed `assignment`",
                owners.join(" and ")
            )),
            Some(own) if assignment.is_empty() || own.eq_ignore_ascii_case(assignment) => {
                Ok(Some(problem))
            }
            Some(_)
                if owners
                    .iter()
                    .any(|owner| owner.eq_ignore_ascii_case(assignment)) =>
            {
                Ok(None)
            }
            Some(_) => Err(format!(
                "no assignment `{assignment}` has the problem {name}; {}",
                suggest(assignment, &owners)
            )),
        }
    }
}

impl Overrides {
    pub fn of(&self, student: &str, problem: &str) -> Option<&Override> {
        self.rows.get(&(student.to_owned(), problem.to_owned()))
    }

    fn take(
        &mut self,
        sheet: &Sheet,
        row: &Row,
        columns: &Columns,
        known: &Known,
    ) -> Result<(), String> {
        let (id, name) = (
            id_in(row.cell(columns.student)),
            half_width(row.cell(columns.problem)),
        );
        let is_a_row = |line: &str| {
            line.split(sheet.separator as char)
                .nth(columns.problem)
                .is_some_and(|cell| {
                    known
                        .problems
                        .iter()
                        .any(|problem| problem.name == cell.trim())
                })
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
        let Some(problem) = known.problem_of(&name, cell(row, columns.assignment))? else {
            return Ok(());
        };
        let by_hand = override_in(sheet, row, columns, problem.max_score())?;
        let student = match known.students.find(&id)? {
            Some(student) => known.students.own_id(student).to_owned(),
            None if known.is_whole_class => {
                return Err(format!(
                    "there is no student `{id}` in this class; correct the id, or grade with the roster that lists them"
                ));
            }
            None => return Ok(()),
        };
        match self.rows.insert((student, problem.name.clone()), by_hand) {
            Some(_) => Err(format!(
                "{id} has an override for {name} above; make the two rows one"
            )),
            None => Ok(()),
        }
    }

    pub fn read(path: &Path, known: &Known) -> Result<Self> {
        let sheet = Sheet::read(path, |heading| {
            [STUDENT, POINTS, REASON, OTHERS]
                .concat()
                .contains(&heading)
        })?;
        let mut overrides = Self::default();
        if sheet.header.cells.is_empty() && sheet.rows.is_empty() {
            return Ok(overrides);
        }
        let columns = Columns::of(&sheet).ok_or_else(|| {
            usage!(
                "{}: start it with the line student,problem,points,add,reason,comment",
                path.display()
            )
        })?;
        if columns.reason.is_some() && columns.reason == sheet.column(&["comment"]) {
            overrides.warnings.push(format!("{}: with no `reason` column, `comment` is taken for the staff's own note; to show comments to students, add a `reason` column", path.display()));
        }
        let mut findings = Vec::new();
        for row in sheet.rows.iter().filter(|row| !row.is_comment()) {
            findings.extend(
                overrides
                    .take(&sheet, row, &columns, known)
                    .err()
                    .map(|cause| sheet.error(row, cause).to_string()),
            );
        }
        refuse_all(findings).map(|()| overrides)
    }
}
