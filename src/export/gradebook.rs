//! Fills in a copy of the TA's own sheet, and says what becomes of every cell.

use std::collections::BTreeMap;

use super::{
    Class,
    columns::{self, Target},
    titles,
};
use crate::{
    error::{Result, fault, usage},
    model::{IdKind, ProblemInfo, QuestionKind, Status, StudentResult, Told},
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
pub struct Gradebook {
    pub platform: &'static Platform,
    pub format: &'static GradebookFormat,
}

/// The columns that take the problems' scores.
fn targets<'r>(
    class: &Class,
    format: &GradebookFormat,
    sheet: &Sheet,
    problems: Vec<&'r ProblemInfo>,
) -> Result<Vec<Target<'r>>> {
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
    Ok(vec![Target {
        column,
        problems,
        most: maximum(column)?,
    }])
}

fn is_missing(result: &StudentResult) -> bool {
    result.status == Status::Missing && result.final_points().is_none()
}

fn has_grade(cell: &str) -> bool {
    !cell.is_empty() && cell != "-"
}

/// The cell's new value, or why it stays as it was.
fn new_value(
    gradebook: &Gradebook,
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
        gradebook.platform.habits.may_deduct_for_lateness
            && open.any(|question| question.kind == QuestionKind::CanvasLatePolicy)
    };
    match scores::total(results.iter().copied()) {
        _ if results.len() < wanted => Err("not in the last batch, which needs this sheet as its roster to count them as missing".into()),
        _ if has_new_upload => Err("the sheet shows an upload that the batch did not have; download the hand-ins again, make this sheet the roster, and run the batch".into()),
        None if results
            .iter()
            .all(|result| result.score.is_some() || result.open_marks().is_some()) =>
        {
            Err("not marked yet, or their marks conflict".into())
        }
        None => Err("no score, and need your attention".into()),
        Some(_) if results.iter().any(may_be_deducted_twice) => {
            Err(format!("late, and {} may deduct for that too", gradebook.platform.title))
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

/// The sheet's own: a grade or the maximum beside it shows it.
fn decimal_mark(sheet: &Sheet, target: &Target) -> &'static str {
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

/// The results of each member of the roster on the target's problems.
fn by_member<'c>(
    class: &'c Class,
    roster: &Roster,
    target: &Target,
    told: &mut Told,
) -> Result<Vec<Vec<&'c StudentResult>>> {
    let refuse = |cause: String| {
        Err(usage!(
            "{}: {cause}; download this assignment's own sheet, and make that its roster",
            roster.sheet.path.display()
        ))
    };
    let counts = |result: &&StudentResult| {
        target
            .problems
            .iter()
            .any(|problem| problem.name == result.problem)
    };
    let students = class
        .report
        .students()
        .map(|results| Vec::from_iter(results.iter().filter(counts)));
    let students: Vec<Vec<&StudentResult>> =
        students.filter(|results| !results.is_empty()).collect();
    let ids = Vec::from_iter(students.iter().map(|results| results[0].ids()));
    if ids.iter().any(|ids| ids[0].kind == IdKind::Anonymous) {
        return Err(usage!(
            "{}: {}",
            roster.sheet.path.display(),
            crate::roster::ANONYMOUS
        ));
    } else if class
        .report
        .problems
        .iter()
        .all(|problem| problem.roster.is_none())
        && ids
            .iter()
            .any(|ids| matches!(&ids[..], [only] if only.kind.is_in_download_only()))
    {
        return Err(usage!(
            "{}: Brightspace's download has no id that its sheet has; run the batch again with this sheet as its roster, which matches the names",
            roster.sheet.path.display()
        ));
    }
    let members = roster.identify(&ids).members;
    let mut by_member: Vec<Vec<&StudentResult>> = vec![Vec::new(); roster.members.len()];
    let mut strangers = Vec::new();
    for (results, member) in students.into_iter().zip(members) {
        let student = &results[0].student;
        // One whom the batch's roster lacked may be on this sheet only by an id of the platform's own.
        let is_sure = !class.report.unmatched.contains(student)
            || results[0].ids()[0].kind == roster.kinds[0];
        // A Moodle team's number may be some student's too.
        let is_theirs = |&member: &usize| {
            let (kind, name) = (results[0].ids()[0].kind, results[0].person.name.as_ref());
            !kind.is_per_assignment()
                || name
                    .is_none_or(|name| !roster.is_other_name(&roster.members[member], kind, name))
        };
        match member
            .filter(|member| is_sure && is_theirs(member))
            .map(|member| &mut by_member[member])
        {
            None => strangers.push(student.as_str()),
            Some(place) if place.is_empty() => *place = results,
            Some(taken) => {
                return refuse(format!(
                    "{} and {student} are one row of it",
                    taken[0].student
                ));
            }
        }
    }
    if !strangers.is_empty()
        && by_member
            .iter()
            .flatten()
            .all(|result| result.status == Status::Missing)
    {
        return refuse("none of the graded students is on it".into());
    } else if !strangers.is_empty() {
        told.warnings.push(format!(
            "graded, but NOT ON THE SHEET: {}",
            strangers.join(", ")
        ));
    }
    Ok(by_member)
}

/// What became of one column's cells, each student with the values.
#[derive(Default)]
struct Outcome {
    scores: usize,
    filled: Vec<String>,
    replaced: Vec<String>,
    missing: Vec<String>,
    too_high: Vec<String>,
    left: BTreeMap<String, Vec<String>>,
}

impl Outcome {
    fn tell(self, gradebook: &Gradebook, heading: &str, target: &Target, told: &mut Told) {
        let (scores, replaced) = (text::count(self.scores, "score"), self.replaced.len());
        told.lines.extend(self.filled);
        told.lines.push(format!(
            "`{heading}`: {scores} from {}; {replaced} of them replace another grade{}",
            target.problem_names(),
            if replaced > 0 { ":" } else { "" }
        ));
        told.lines.extend(self.replaced);
        let mut warn = |what: String, who: Vec<String>| {
            told.warnings
                .extend((!who.is_empty()).then(|| format!("{what}: {}", who.join(", "))))
        };
        warn(
            format!("given 0 in `{heading}`, since nothing was handed in"),
            self.missing,
        );
        warn(
            format!(
                "above the maximum of `{heading}`, {}",
                gradebook.format.above_maximum.unwrap_or_default()
            ),
            self.too_high,
        );
        self.left
            .into_iter()
            .for_each(|(why, who)| warn(format!("left as they were in `{heading}` ({why})"), who));
    }
}

fn fill_column(
    class: &Class,
    gradebook: &Gradebook,
    roster: &Roster,
    target: &Target,
    rows: &mut [Row],
    told: &mut Told,
) -> Result<()> {
    let sheet = &roster.sheet;
    let (factor, decimal_mark) = (target.factor(class, sheet)?, decimal_mark(sheet, target));
    // The batch's roster may be gone, of which the export warns.
    let of_batch = class.assignment.roster.as_ref();
    let of_batch = of_batch.map(|path| class.course.root.join(path));
    let of_batch = of_batch.filter(|path| path.exists());
    let of_batch = of_batch.map(|path| Roster::read(&path)).transpose()?;
    let mut outcome = Outcome::default();
    for (member, results) in roster
        .members
        .iter()
        .zip(by_member(class, roster, target, told)?)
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
                roster.says_submitted(member) && results.iter().all(|own| own.hand_in.is_none())
            }
            false => of_batch
                .as_ref()
                .is_some_and(|earlier| roster.has_other_upload_than(earlier, member)),
        };
        let wanted = target.problems.len();
        let value = match new_value(gradebook, old, &results, wanted, has_new_upload) {
            Ok(value) => value * factor,
            Err(why) => {
                outcome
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
            outcome.filled.push(format!("  {who}: empty → {new}"));
        } else if number(old) != number(&new) {
            outcome
                .replaced
                .push(format!("  {who}: {} → {new}", text::visible_line(old)));
        }
        outcome.scores += 1;
        outcome
            .missing
            .extend((value == 0.0 && results.iter().copied().all(is_missing)).then(|| id.clone()));
        outcome.too_high.extend(
            (gradebook.format.above_maximum.is_some()
                && target.most.is_some_and(|most| value > most + 0.005))
            .then(|| format!("{id} ({new})")),
        );
        row.cells
            .resize(row.cells.len().max(sheet.header.cells.len()), String::new());
        row.cells[target.column] = new;
    }
    outcome.tell(gradebook, sheet.header.cell(target.column), target, told);
    Ok(())
}

fn write(
    gradebook: &Gradebook,
    sheet: &Sheet,
    targets: &[Target],
    rows: &[Row],
) -> csv::Result<Vec<u8>> {
    let is_kept = |&column: &usize| {
        (gradebook.format.is_kept)(sheet, column)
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

fn read_sheet(class: &Class, gradebook: &Gradebook) -> Result<Roster> {
    let stated = &class.assignment.roster;
    let lack = || {
        usage!(
            "give the platform's sheet with --roster; it comes from {}",
            gradebook.format.source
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
    } else if roster.platform != Some(gradebook.platform) {
        Err(usage!(
            "{}: this is not the platform's own sheet; with --roster, give the file from {}",
            path.display(),
            gradebook.format.source
        ))
    } else {
        Ok(roster)
    }
}

pub fn fill(class: &Class, gradebook: &Gradebook, told: &mut Told) -> Result<Vec<u8>> {
    let roster = read_sheet(class, gradebook)?;
    let (sheet, problems) = (
        &roster.sheet,
        columns::problems_to_export(class, &mut told.warnings)?,
    );
    let targets = targets(class, gradebook.format, sheet, problems)?;
    let mut rows = sheet.rows.clone();
    for target in &targets {
        fill_column(class, gradebook, &roster, target, &mut rows, told)?;
    }
    write(gradebook, sheet, &targets, &rows)
        .map_err(|cause| fault!("cannot write the sheet: {cause}"))
}
