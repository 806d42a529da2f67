//! Reads the rubric points, deductions and comments in `marks.csv`, and in each TA's own `marks-NAME.csv`.

use std::collections::BTreeMap;

use super::{
    Course,
    rows::{
        POINTS, RowScope, STUDENT, Subject, cell, check_width, comment_in, number_cell, points,
    },
    sheets::{StaffFiles, refusal},
};
use crate::{
    error::{Result, refuse_all, suggest, usage},
    model::{Deduction, Mark, Points, ProblemInfo, RubricItem, Topic, Warning},
    sheet::{Draft, Row, Sheet, half_width, id_in, unguarded},
    text,
};

pub const DEFAULT_FILE: &str = "marks.csv";
pub const HEADER: &str = "student,problem,item,points,deduction,comment,file,line";
pub const ITEM: &[&str] = &["item"];
pub const DEDUCTION: &[&str] = &["deduction", "deductions"];
pub const COMMENT: &[&str] = &["comment", "comments", "feedback"];
pub const FILE: &[&str] = &["file"];
pub const LINE: &[&str] = &["line"];
pub const VERSION: &[&str] = &["version"];
pub const OUT_OF: &[&str] = &["out_of", "outof"];
const MAX_COMMENT_CHARS: usize = 10_000;

/// The rows of all the marks files.
#[derive(Debug, Default)]
pub struct Marks {
    /// The rows, by student and problem.
    rows: BTreeMap<(String, String), Vec<Mark>>,
    pub warnings: Vec<Warning>,
}

pub fn is_heading(heading: &str) -> bool {
    [
        STUDENT,
        ITEM,
        POINTS,
        DEDUCTION,
        COMMENT,
        FILE,
        LINE,
        VERSION,
        OUT_OF,
        &["problem", "assignment"],
    ]
    .concat()
    .contains(&heading)
}

/// The file of the TA with this name, or else the common one.
pub fn file_of(marker: Option<&str>) -> Result<String> {
    let is_plain = |name: &str| {
        (1..=60).contains(&name.len())
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    match marker {
        None => Ok(DEFAULT_FILE.into()),
        Some(name) if is_plain(name) => Ok(format!("marks-{name}.csv")),
        Some(name) => Err(usage!(
            "--as {name}: this becomes a part of a file's name; use up to 60 letters, digits, dots, - and _"
        )),
    }
}

/// The marks files of a course.
pub fn files(course: &Course) -> Vec<String> {
    StaffFiles::find(course, "marks").read
}

/// Where each column of a marks file is.
struct Columns {
    subject: Subject,
    item: Option<usize>,
    points: Option<usize>,
    deduction: Option<usize>,
    comment: Option<usize>,
    file: Option<usize>,
    line: Option<usize>,
    version: Option<usize>,
    out_of: Option<usize>,
}

impl Columns {
    fn find(sheet: &Sheet) -> Option<Self> {
        let [item, points, comment, file, line, version] =
            [ITEM, POINTS, COMMENT, FILE, LINE, VERSION].map(|headings| sheet.column(headings));
        let deduction = sheet.column(DEDUCTION);
        item.or(comment).or(deduction)?;
        Some(Self {
            subject: Subject::find(sheet)?,
            item,
            points,
            deduction,
            comment,
            file,
            line,
            version,
            out_of: sheet.column(OUT_OF),
        })
    }
}

fn item_named<'p>(typed: &str, problem: &'p ProblemInfo) -> Result<&'p RubricItem, String> {
    let names = Vec::from_iter(problem.rubric.iter().map(|item| &item.name));
    let is_meant = |item: &&RubricItem| item.is_called(typed) || item.is_called(&half_width(typed));
    problem.rubric.iter().find(is_meant).ok_or_else(|| match names[..] {
        [] => format!("{} has no rubric, so `{typed}` cannot be marked; add a [[rubric]] to its problem.toml, and run the batch", problem.name),
        _ => format!("the rubric of {} has no item `{typed}`; {}", problem.name, suggest(typed, &names)),
    })
}

/// Finds a deduction among those of `item`, or of all items if the row names none.
fn deduction_named<'p>(
    typed: &str,
    item: Option<&'p RubricItem>,
    problem: &'p ProblemInfo,
) -> Result<(&'p RubricItem, &'p Deduction), String> {
    let items = item.map_or(&problem.rubric[..], std::slice::from_ref);
    let with_deduction = |item: &'p RubricItem| {
        let deduction = item.deduction(typed);
        Some((item, deduction.or(item.deduction(&half_width(typed)))?))
    };
    let known = items.iter().flat_map(|item| &item.deductions);
    let names = Vec::from_iter(known.map(|deduction| &deduction.name));
    let owner = item.map_or(&problem.name, |item| &item.name);
    let advice = "list it under `deductions` in the [[rubric]] of problem.toml, and run the batch";
    match Vec::from_iter(items.iter().filter_map(with_deduction))[..] {
        [only] => Ok(only),
        [] if names.is_empty() => Err(format!("{owner} has no deduction `{typed}`; {advice}")),
        [] => Err(format!(
            "{owner} has no deduction `{typed}` ({}); if it is new, {advice}",
            suggest(typed, &names)
        )),
        _ => Err(format!(
            "several items have the deduction `{typed}`; name one under `item`"
        )),
    }
}

/// Reads the points for a rubric item, which must lie between 0 and its maximum.
pub fn points_for(item: &RubricItem, written: &str) -> Result<Points, String> {
    let (name, max_score) = (&item.name, &item.max_score);
    points(written, *max_score)?.ok_or_else(|| {
        format!("`{written}` is not a mark for {name}; write the points that it earns, from 0 to {max_score}")
    })
}

/// Reads a cell under `out_of`.
pub fn maximum_in(written: &str) -> Result<Points, String> {
    let number = half_width(written)
        .replace(',', ".")
        .parse()
        .map(Points::new);
    number.map_err(|_| {
        format!("`{written}` under `out_of` is not a number; write the maximum, or leave it empty")
    })
}

fn mark_in(
    sheet: &Sheet,
    row: &Row,
    columns: &Columns,
    problem: &ProblemInfo,
) -> Result<Mark, String> {
    check_width(sheet, row)?;
    let filled = |column| Some(unguarded(cell(row, column))).filter(|cell| !cell.is_empty());
    let item = filled(columns.item)
        .map(|typed| item_named(typed, problem))
        .transpose()?;
    let (item, deduction) = match filled(columns.deduction) {
        Some(typed) => Some(deduction_named(typed, item, problem)?).unzip(),
        None => (item, None),
    };
    let points = match (columns.points.zip(filled(columns.points)), item) {
        (None, _) => None,
        (Some((_, written)), None) => {
            return Err(format!(
                "`{written}` points are for no item; name one of the rubric, or leave `points` empty; to move a score, use `add` in overrides.csv"
            ));
        }
        (Some((column, _)), Some(item)) => {
            Some(points_for(item, number_cell(sheet, row, column)?)?)
        }
    };
    if let Some((item, Deduction { name, points: cost })) = item.zip(deduction)
        && points == Some(*cost)
        && cost.value() * 2.0 != item.max_score.value()
    {
        return Err(format!(
            "`points` is what {} earns, and {cost} is what {name} takes off; leave `points` empty",
            item.name
        ));
    }
    let line = filled(columns.line).map(|written| {
        let number = id_in(written).parse().ok().filter(|&line| line > 0);
        number.ok_or_else(|| format!("`{written}` is not a line number; write one number from 1, and put text that holds a comma in double quotes"))
    });
    let out_of = points.and(filled(columns.out_of)).map(maximum_in);
    let comment = comment_in(row, columns.comment);
    if comment.chars().count() > MAX_COMMENT_CHARS {
        return Err(format!(
            "a comment may have {MAX_COMMENT_CHARS} characters at most; make it two"
        ));
    }
    Ok(Mark {
        item: item.map(|item| item.name.clone()).unwrap_or_default(),
        points,
        out_of: out_of.transpose()?,
        deduction: deduction.map(|own| own.name.clone()).unwrap_or_default(),
        comment,
        file: text::visible_line(filled(columns.file).unwrap_or_default()),
        line: line.transpose()?,
        sheet: sheet
            .path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        row: row.line,
        version: filled(columns.version).map(str::to_lowercase),
        earlier_version: None,
    })
}

impl Marks {
    pub fn get(&self, student: &str, problem: &str) -> Vec<Mark> {
        self.rows
            .get(&(student.to_owned(), problem.to_owned()))
            .cloned()
            .unwrap_or_default()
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
        let mark = mark_in(sheet, row, columns, problem)?;
        let student = scope.student_of(row, &columns.subject)?;
        if let Some(student) = student
            && !mark.is_empty()
        {
            self.rows
                .entry((student.to_owned(), problem.name.clone()))
                .or_default()
                .push(mark);
        }
        Ok(())
    }

    pub fn add_sheet(&mut self, sheet: &Sheet, scope: &RowScope) -> Result<()> {
        let Some(columns) = Columns::find(sheet) else {
            // A course may have had a file of this name for something else.
            self.warnings.extend((!sheet.rows.is_empty()).then(|| {
                Topic::MarksFile.warning(format!(
                    "{} is NOT READ; if it holds marks, start it with the line {HEADER}",
                    sheet.path.display()
                ))
            }));
            return Ok(());
        };
        sheet.read_rows(|row| self.take(sheet, row, &columns, scope))
    }

    /// Reads all the course's marks files, and reports every mistake in them at once.
    pub fn read(scope: &RowScope) -> Result<Self> {
        let course = scope.course;
        let (
            StaffFiles {
                read: names,
                misnamed,
            },
            mut marks,
        ) = (StaffFiles::find(course, "marks"), Self::default());
        let mut findings = Vec::new();
        for name in &names {
            let sheet = Sheet::read(&course.root.join(name), is_heading);
            findings.extend(
                sheet
                    .and_then(|sheet| marks.add_sheet(&sheet, scope))
                    .err()
                    .map(|error| error.to_string()),
            );
        }
        let has_rubric = scope
            .problems
            .iter()
            .any(|problem| !problem.rubric.is_empty());
        // A course without marks may have such a file for something else.
        if has_rubric || !names.is_empty() {
            findings.extend(misnamed.iter().map(|name| refusal(name, "marks")));
        }
        refuse_all(findings).map(|()| marks)
    }
}

/// Makes a draft of each marks file that applies one of an item's deductions, in which those rows have `new_name`. It
/// takes the rows of every assignment, since they all share the problem's rubric.
pub fn with_renamed_deduction(
    course: &Course,
    (problem, item): (&str, &RubricItem),
    old: &Deduction,
    new_name: &str,
) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    for name in files(course) {
        let sheet = Sheet::read(&course.root.join(name), is_heading)?;
        let Some(columns) = Columns::find(&sheet) else {
            continue;
        };
        let applies = |row: &&Row| {
            let [own_item, own] =
                [columns.item, columns.deduction].map(|column| unguarded(cell(row, column)));
            half_width(row.cell(columns.subject.problem)).eq_ignore_ascii_case(problem)
                && (own_item.is_empty() || item.is_called(own_item))
                && item.deduction(own).is_some_and(|own| own.name == old.name)
        };
        let rows = Vec::from_iter(
            sheet
                .rows
                .iter()
                .filter(|row| !row.is_comment())
                .filter(applies),
        );
        if !rows.is_empty() {
            let mut draft = Draft::open(&sheet.path, HEADER, is_heading)?;
            for row in rows {
                draft.set_note(row.line, DEDUCTION, new_name);
                draft.set_text(row.line, ITEM, &item.name);
            }
            drafts.push(draft);
        }
    }
    Ok(drafts)
}
