//! Fills the class's scores into a copy of a platform's own sheet, and tells the TA what became of every cell.
//!
//! The platform imports whatever the sheet holds. So a cell stays as it was whenever the new value is in any doubt.

use std::collections::BTreeMap;

use super::{
    ClassExport,
    columns::{self, TargetColumn},
    members::results_by_member,
    titles,
};
use crate::{
    error::{Result, fault, usage},
    model::{Messages, ProblemInfo, QuestionKind, Status, StudentResult, Topic},
    platforms::{
        Platform,
        formats::{GradeColumns, GradebookFormat, number},
    },
    report::scores,
    roster::Roster,
    sheet::{BOM, Row, Sheet, heading_key},
    text,
};

/// A platform that imports grades, with the layout of its sheet.
#[derive(Clone, Copy)]
pub struct GradeSheet {
    pub platform: &'static Platform,
    pub format: &'static GradebookFormat,
}

/// The columns that take the problems' scores.
fn targets<'r>(
    class: &ClassExport,
    format: &GradebookFormat,
    sheet: &Sheet,
    problems: Vec<&'r ProblemInfo>,
) -> Result<Vec<TargetColumn<'r>>> {
    let maximum = |column| (format.maximum)(sheet, column);
    let heading = match format.columns {
        GradeColumns::PerAssignment { list, .. } => {
            return titles::targets(class, sheet, problems, &list(sheet)?, maximum);
        }
        GradeColumns::Single(heading) => heading,
    };
    let usual = sheet.column(&[&heading_key(heading)]);
    let column = match (&class.request.column, usual, &class.assignment.column) {
        (Some(name), ..) | (None, None, Some(name)) => columns::named_column(sheet, name)?,
        (None, Some(column), _) => column,
        (None, None, None) => {
            return Err(usage!(
                "{}: no column is headed {heading}; name it with --column, as the worksheet's language has it",
                sheet.path.display()
            ));
        }
    };
    Ok(vec![TargetColumn {
        column,
        problems,
        maximum: maximum(column)?,
    }])
}

/// Whether the result is a 0 only because nothing was handed in.
fn is_missing(result: &StudentResult) -> bool {
    result.status == Status::Missing && result.final_points().is_none()
}

fn has_grade(cell: &str) -> bool {
    !cell.is_empty() && cell != "-"
}

/// The cell's new value, or why it stays as it was. `wanted` is how many results the column needs.
fn new_value(
    grade_sheet: &GradeSheet,
    old: &str,
    results: &[&StudentResult],
    wanted: usize,
    has_new_upload: bool,
) -> Result<f64, String> {
    let may_be_deducted_twice = |result: &&StudentResult| {
        let mut open = result
            .questions
            .iter()
            .filter(|question| !question.is_answered);
        grade_sheet.platform.habits.may_deduct_for_lateness
            && open.any(|question| question.kind == QuestionKind::CanvasLatePolicy)
    };
    match scores::total(results.iter().copied()) {
        _ if results.len() < wanted => Err("not in the last batch; to give 0 to those who handed in nothing, make this sheet the assignment's `roster` in course.toml".into()),
        _ if has_new_upload => Err("the sheet shows an upload that the batch did not have; download the hand-ins again, make this sheet the roster, and run the batch".into()),
        None if results
            .iter()
            .all(|result| result.score.is_some() || result.open_marks().is_some()) =>
        {
            Err("not marked yet, or their marks conflict".into())
        }
        None => Err("no score, and need your attention".into()),
        Some(_) if results.iter().any(may_be_deducted_twice) => {
            Err(format!("late, and {} may deduct for that too", grade_sheet.platform.title))
        }
        Some(_)
            if results.iter().copied().all(is_missing)
                && has_grade(old)
                && number(old) != Some(0.0) =>
        {
            Err("nothing handed in, and already graded".into())
        }
        Some(_) if has_grade(old) && number(old).is_none() => {
            Err("the cell holds text, as for one who is excused".into())
        }
        Some(score) => Ok(score.value()),
    }
}

/// The decimal mark that the sheet uses, as a grade in the column or the maximum beside it shows.
fn decimal_mark(sheet: &Sheet, target: &TargetColumn) -> &'static str {
    let mut cells = sheet
        .rows
        .iter()
        .flat_map(|row| [row.cell(target.column), row.cell(target.column + 1)]);
    let has_decimal_comma = |cell: &str| {
        number(cell).is_some()
            && cell
                .rsplit_once(',')
                .is_some_and(|(_, decimals)| decimals.len() <= 2)
    };
    if cells.any(has_decimal_comma) {
        ","
    } else {
        "."
    }
}

/// What became of one column's cells, as lines and lists of students for the TA.
#[derive(Default)]
struct ColumnChanges {
    scores: usize,
    filled: Vec<String>,
    replaced: Vec<String>,
    /// Those who got 0 for handing in nothing.
    missing: Vec<String>,
    too_high: Vec<String>,
    /// Those whose cells stay as they were, by the reason.
    left: BTreeMap<String, Vec<String>>,
}

impl ColumnChanges {
    fn report(
        self,
        grade_sheet: &GradeSheet,
        heading: &str,
        target: &TargetColumn,
        messages: &mut Messages,
    ) {
        let (scores, replaced) = (text::count(self.scores, "score"), self.replaced.len());
        messages.lines.extend(self.filled);
        messages.lines.push(format!(
            "`{heading}`: {scores} from {}; {replaced} of them replace another grade{}",
            target.problem_names(),
            if replaced > 0 { ":" } else { "" }
        ));
        messages.lines.extend(self.replaced);
        let mut warn = |topic: Topic, what: String, who: Vec<String>| {
            messages.warnings.extend(
                (!who.is_empty()).then(|| topic.warning(format!("{what}: {}", who.join(", ")))),
            )
        };
        warn(
            Topic::ZeroExported,
            format!("given 0 in `{heading}`, since nothing was handed in"),
            self.missing,
        );
        warn(
            Topic::AboveMaximum,
            format!(
                "above the maximum of `{heading}`, {}",
                grade_sheet.format.above_maximum
            ),
            self.too_high,
        );
        self.left.into_iter().for_each(|(why, who)| {
            warn(
                Topic::CellUnchanged,
                format!("left as they were in `{heading}` ({why})"),
                who,
            )
        });
    }
}

/// Writes the scores of one column into `rows`.
fn fill_column(
    class: &ClassExport,
    grade_sheet: &GradeSheet,
    roster: &Roster,
    target: &TargetColumn,
    rows: &mut [Row],
    messages: &mut Messages,
) -> Result<()> {
    let sheet = &roster.sheet;
    let (factor, decimal_mark) = (target.factor(class, sheet)?, decimal_mark(sheet, target));
    // The batch's roster may be gone, of which the export warns.
    let of_batch = class.assignment.roster.as_ref();
    let of_batch = of_batch.map(|path| class.course.root.join(path));
    let of_batch = of_batch.filter(|path| path.exists());
    let of_batch = of_batch.map(|path| Roster::read(&path)).transpose()?;
    let mut changes = ColumnChanges::default();
    for (member, results) in roster
        .members
        .iter()
        .zip(results_by_member(class, roster, target, messages)?)
    {
        let row = &mut rows[member.row];
        let (old, id) = (
            row.cell(target.column),
            results
                .first()
                .map_or(member.id().unwrap_or(&member.ids[0]), |result| {
                    &result.student
                }),
        );
        let has_new_upload = match results.iter().copied().all(is_missing) {
            true => {
                roster.says_submitted(member)
                    && results.iter().all(|own| own.graded.hand_in.is_none())
            }
            false => of_batch
                .as_ref()
                .is_some_and(|earlier| roster.has_other_upload_than(earlier, member)),
        };
        let wanted = target.problems.len();
        let value = match new_value(grade_sheet, old, &results, wanted, has_new_upload) {
            Ok(value) => value * factor,
            Err(why) => {
                changes
                    .left
                    .entry(why)
                    .or_default()
                    .push(if has_grade(old) {
                        format!("{id} ({old})")
                    } else {
                        id.clone()
                    });
                continue;
            }
        };
        let new = format!("{value:.2}").replace('.', decimal_mark);
        let who = text::visible_line(format!(
            "{id}{}",
            member
                .name
                .as_ref()
                .map(|name| format!(" {name}"))
                .unwrap_or_default()
        ));
        if !has_grade(old) {
            changes.filled.push(format!("  {who}: empty → {new}"));
        } else if number(old) != number(&new) {
            changes
                .replaced
                .push(format!("  {who}: {} → {new}", text::visible_line(old)));
        }
        changes.scores += 1;
        changes
            .missing
            .extend((value == 0.0 && results.iter().copied().all(is_missing)).then(|| id.clone()));
        changes.too_high.extend(
            target
                .maximum
                .is_some_and(|maximum| value > maximum + 0.005)
                .then(|| format!("{id} ({new})")),
        );
        row.cells
            .resize(row.cells.len().max(sheet.header.cells.len()), String::new());
        row.cells[target.column] = new;
    }
    changes.report(
        grade_sheet,
        sheet.header.cell(target.column),
        target,
        messages,
    );
    Ok(())
}

/// The sheet as CSV, with its own separator, and without the columns that the platform must not import.
fn write(
    grade_sheet: &GradeSheet,
    sheet: &Sheet,
    targets: &[TargetColumn],
    rows: &[Row],
) -> csv::Result<Vec<u8>> {
    let is_kept = |&column: &usize| {
        (grade_sheet.format.is_kept)(sheet, column)
            || targets.iter().any(|target| target.column == column)
    };
    let kept: Vec<usize> = (0..sheet.header.cells.len()).filter(is_kept).collect();
    let start = if sheet.has_bom {
        BOM.to_vec()
    } else {
        Vec::new()
    };
    let mut csv = csv::WriterBuilder::new()
        .delimiter(sheet.separator)
        .from_writer(start);
    for row in [&sheet.header].into_iter().chain(rows) {
        csv.write_record(
            kept.iter()
                .map(|&column| row.cells.get(column).map_or("", String::as_str)),
        )?;
    }
    Ok(csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

/// Reads the sheet that `--roster` or the assignment names, and checks that it is this platform's.
fn read_sheet(class: &ClassExport, grade_sheet: &GradeSheet) -> Result<Roster> {
    let stated = &class.assignment.roster;
    let lack = || {
        usage!(
            "give the platform's sheet with --roster; it comes from {}",
            grade_sheet.format.source
        )
    };
    let path = class.course.root.join(
        class
            .request
            .roster
            .as_ref()
            .or(stated.as_ref())
            .ok_or_else(lack)?,
    );
    let roster = Roster::read(&path)?;
    if path.canonicalize().ok()
        == class
            .folder
            .join(class.request.format.file)
            .canonicalize()
            .ok()
    {
        Err(usage!(
            "{}: the export would overwrite this file; move or rename it",
            path.display()
        ))
    } else if roster.platform != Some(grade_sheet.platform) {
        Err(usage!(
            "{}: this is not the platform's own sheet; with --roster, give the file from {}",
            path.display(),
            grade_sheet.format.source
        ))
    } else {
        Ok(roster)
    }
}

/// The content of the filled sheet.
pub fn fill(
    class: &ClassExport,
    grade_sheet: &GradeSheet,
    messages: &mut Messages,
) -> Result<Vec<u8>> {
    let roster = read_sheet(class, grade_sheet)?;
    let (sheet, problems) = (
        &roster.sheet,
        columns::problems_to_export(class, &mut messages.warnings)?,
    );
    let targets = targets(class, grade_sheet.format, sheet, problems)?;
    let mut rows = sheet.rows.clone();
    for target in &targets {
        fill_column(class, grade_sheet, &roster, target, &mut rows, messages)?;
    }
    write(grade_sheet, sheet, &targets, &rows)
        .map_err(|cause| fault!("cannot write the sheet: {cause}"))
}
