//! Fills in the TA's own Canvas gradebook or Moodle worksheet.

use crate::{
    error::{Result, fault, suggest, usage},
    model::{Points, ProblemInfo, Report, Status, StudentResult},
    report::scores::{self, BOM, as_text},
    submission::{
        Platform,
        roster::Roster,
        sheet::{Row, Sheet, heading_key},
    },
    text,
};

pub struct Request<'r> {
    pub class: &'r Report,
    pub roster: &'r Roster,
    pub column: Option<&'r str>,
    pub scale: bool,
}

pub struct Filled {
    pub bytes: Vec<u8>,
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
}

/// A column to fill with the sum of some problems.
struct Target<'r> {
    column: usize,
    problems: Vec<&'r ProblemInfo>,
    /// What the sheet says that it is out of.
    most: Option<f64>,
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

fn max_score(problems: &[&ProblemInfo]) -> Points {
    problems.iter().flat_map(|problem| &problem.tiers).map(|tier| tier.max_score).sum()
}

/// `Lab 3 (60412)` is `Lab 3`.
fn assignment_title(heading: &str) -> Option<&str> {
    let (title, id) = heading.trim().strip_suffix(')')?.rsplit_once(" (")?;
    id.parse::<u64>().ok().map(|_| title)
}

fn named_column(sheet: &Sheet, name: &str) -> Result<usize> {
    let headings = &sheet.header.cells;
    let fits = |heading: &str| {
        heading.trim() == name || assignment_title(heading).is_some_and(|title| heading_key(title) == heading_key(name))
    };
    match (0..headings.len()).filter(|&column| fits(&headings[column])).collect::<Vec<_>>()[..] {
        [column] => Ok(column),
        _ => Err(usage!("{}: no single column is headed `{name}`; {}", sheet.path.display(), suggest(name, headings))),
    }
}

fn points_row(sheet: &Sheet) -> Option<&Row> {
    sheet.rows.iter().find(|row| row.cell(0).contains("Points Possible"))
}

fn canvas_targets<'r>(request: &Request<'r>, problems: Vec<&'r ProblemInfo>) -> Result<Vec<Target<'r>>> {
    let sheet = &request.roster.sheet;
    let target = |column, problems| Target {
        column,
        problems,
        most: points_row(sheet).and_then(|row| number(row.cell(column))),
    };
    let is_read_only = |column| points_row(sheet).is_some_and(|row| row.cell(column).contains("read only"));
    let headings = sheet.header.cells.iter().enumerate().filter(|&(column, _)| !is_read_only(column));
    let assignments: Vec<(usize, &str)> =
        headings.filter_map(|(column, heading)| Some((column, assignment_title(heading)?))).collect();
    let own_column = |problem: &ProblemInfo| {
        let names = |title: &str| {
            [&problem.name, &problem.title].iter().any(|name| heading_key(title).contains(&heading_key(name)))
        };
        if let [(column, _)] = assignments.iter().filter(|(_, title)| names(title)).collect::<Vec<_>>()[..] {
            Some(*column)
        } else {
            None
        }
    };
    let own_columns: Option<Vec<usize>> = problems.iter().map(|problem| own_column(problem)).collect();
    match (request.column, &assignments[..], own_columns) {
        (Some(name), ..) => Ok(vec![target(named_column(sheet, name)?, problems)]),
        (None, [(column, _)], _) => Ok(vec![target(*column, problems)]),
        (None, _, Some(columns)) => {
            let mut distinct = columns.clone();
            distinct.sort_unstable();
            distinct.dedup();
            let sharing = |column| {
                problems.iter().zip(&columns).filter(|(_, own)| **own == column).map(|(problem, _)| *problem).collect()
            };
            Ok(distinct.into_iter().map(|column| target(column, sharing(column))).collect())
        }
        (None, [], _) => Err(usage!(
            "{}: it has no assignment; create one in Canvas, and export the gradebook again",
            sheet.path.display()
        )),
        _ => {
            let titles: Vec<&str> = assignments.iter().map(|&(_, title)| title).collect();
            Err(usage!(
                "{}: it has several assignments; choose with --column, among: {}",
                sheet.path.display(),
                titles.join(", ")
            ))
        }
    }
}

fn moodle_target<'r>(request: &Request<'r>, problems: Vec<&'r ProblemInfo>) -> Result<Target<'r>> {
    let sheet = &request.roster.sheet;
    let lack = || {
        usage!(
            "{}: no column is headed Grade; name it with --column, as the worksheet's language has it",
            sheet.path.display()
        )
    };
    let column =
        request.column.map_or_else(|| sheet.column(&["grade"]).ok_or_else(lack), |name| named_column(sheet, name))?;
    // The maximum follows the grade, in any language.
    let most =
        sheet.rows.first().and_then(|row| number(row.cell(sheet.column(&["maximumgrade"]).unwrap_or(column + 1))));
    if sheet.column(&["scale"]).is_some() {
        return Err(usage!(
            "{}: this assignment is graded on a scale; set it to points in Moodle, and download the worksheet again",
            sheet.path.display()
        ));
    }
    Ok(Target { column, problems, most })
}

/// The cell's new text, or why it stays as it was.
fn new_cell(old: &str, results: &[&StudentResult], wanted: usize, factor: f64) -> Result<String, &'static str> {
    let is_missing = |result: &&StudentResult| result.status == Status::Missing && result.adjustment.is_none();
    let has_grade = !old.is_empty() && old != "-";
    match scores::total(results.iter().copied()) {
        _ if results.len() < wanted => Err("not in the last batch, which needs this --roster to count them as missing"),
        None => Err("no score, and need your attention"),
        Some(_) if results.iter().all(is_missing) && has_grade => Err("nothing handed in, and already graded"),
        Some(_) if old.eq_ignore_ascii_case("EX") || old == "N/A" => Err("excused, or not given this assignment"),
        Some(score) => Ok(format!("{:.2}", score.value() * factor)),
    }
}

pub fn fill(platform: Platform, request: &Request) -> Result<Filled> {
    let Request { class, roster, .. } = request;
    let (sheet, path) = (&roster.sheet, roster.sheet.path.display());
    if roster.platform != Some(platform) {
        let source = if platform == Platform::Canvas {
            "Canvas's Grades > Export"
        } else {
            "Moodle's Download grading worksheet"
        };
        return Err(usage!("{path}: this is not the platform's own sheet; give the file from {source}"));
    }
    let (mut summary, mut warnings) = (Vec::new(), Vec::new());
    let was_set = |problem: &&ProblemInfo| {
        class.results.iter().any(|result| result.problem == problem.name && result.status != Status::Missing)
    };
    let (problems, unset): (Vec<_>, Vec<_>) = class.problems.iter().partition(was_set);
    warnings.extend(unset.iter().map(|problem| format!("nobody handed in {}, so it is left out", problem.name)));
    if problems.is_empty() {
        return Err(usage!("nobody handed anything in; grade the class with `grader batch`"));
    }
    let targets = if platform == Platform::Canvas {
        canvas_targets(request, problems)?
    } else {
        vec![moodle_target(request, problems)?]
    };

    let students: Vec<&[StudentResult]> = class.students().collect();
    let ids: Vec<Vec<String>> = students.iter().map(|results| results[0].ids()).collect();
    let people: Vec<Vec<&str>> = ids.iter().map(|ids| ids.iter().map(String::as_str).collect()).collect();
    let (members, _) = roster.identify(&people, false);
    let mut by_member: Vec<&[StudentResult]> = vec![&[]; roster.members.len()];
    let mut strangers = Vec::new();
    for (results, member) in students.into_iter().zip(members) {
        match member.filter(|_| !class.unmatched.contains(&results[0].student)) {
            None => strangers.push(results[0].student.as_str()),
            Some(member) if by_member[member].is_empty() => by_member[member] = results,
            Some(member) => {
                let (first, second) = (&by_member[member][0].student, &results[0].student);
                return Err(usage!(
                    "{path}: {first} and {second} are one row of it; run `grader batch` with this --roster"
                ));
            }
        }
    }
    if by_member.iter().all(|results| results.is_empty()) {
        return Err(usage!("{path}: none of the graded students is on it; run `grader batch` with this --roster"));
    } else if !strangers.is_empty() {
        warnings.push(format!("graded, but NOT ON THE SHEET: {}", strangers.join(", ")));
    }

    let mut rows = sheet.rows.clone();
    let has_decimal_comma = |row: &Row| {
        targets.iter().any(|target| {
            (0..2).any(|next| {
                row.cell(target.column + next).contains(',') && number(row.cell(target.column + next)).is_some()
            })
        })
    };
    let decimal_mark = if rows.iter().any(has_decimal_comma) { "," } else { "." };
    for target in &targets {
        let (heading, ours) = (sheet.header.cell(target.column), max_score(&target.problems));
        let names = target.problems.iter().map(|problem| problem.name.as_str()).collect::<Vec<_>>().join(" + ");
        let factor = target.most.map_or(1.0, |most| most / ours.value());
        if !factor.is_finite() || (factor - 1.0).abs() > 1e-6 && !request.scale {
            let most = target.most.unwrap_or_default();
            return Err(usage!(
                "{path}: `{heading}` is out of {most}, and {names} out of {ours}; add --scale, or choose with --problem"
            ));
        }
        let mut left: std::collections::BTreeMap<&str, Vec<&str>> = std::collections::BTreeMap::new();
        let (mut filled, mut changed) = (0, 0);
        for (member, results) in roster.members.iter().zip(&by_member) {
            let counted: Vec<_> = results
                .iter()
                .filter(|result| target.problems.iter().any(|problem| problem.name == result.problem))
                .collect();
            let row = &mut rows[member.row];
            match new_cell(row.cell(target.column), &counted, target.problems.len(), factor) {
                Err(why) => {
                    left.entry(why).or_default().push(results.first().map_or(&member.ids[0], |result| &result.student))
                }
                Ok(cell) => {
                    changed +=
                        usize::from(number(row.cell(target.column)).is_some_and(|old| Some(old) != number(&cell)));
                    filled += 1;
                    row.cells.resize(row.cells.len().max(sheet.header.cells.len()), String::new());
                    row.cells[target.column] = cell.replace('.', decimal_mark);
                }
            }
        }
        summary.push(format!(
            "`{heading}`: {} from {names}; {changed} of them replace another grade",
            text::count(filled, "score")
        ));
        warnings.extend(left.into_iter().map(|(why, ids)| format!("left as they were ({why}): {}", ids.join(", "))));
    }

    // Canvas would take every other assignment's column as a change too.
    let identity = sheet
        .column(&["section"])
        .filter(|_| platform == Platform::Canvas)
        .map_or(sheet.header.cells.len(), |section| section + 1);
    let kept: Vec<usize> =
        (0..identity).chain(targets.iter().map(|target| target.column).filter(|&column| column >= identity)).collect();
    let mut csv = csv::WriterBuilder::new().delimiter(sheet.separator).from_writer(if sheet.has_bom {
        BOM.to_vec()
    } else {
        Vec::new()
    });
    for row in [&sheet.header].into_iter().chain(&rows) {
        let cells = kept.iter().map(|&column| as_text(row.cells.get(column).map_or("", String::as_str)));
        csv.write_record(cells).map_err(|cause| fault!("cannot write the sheet: {cause}"))?;
    }
    Ok(Filled {
        bytes: csv.into_inner().map_err(|cause| fault!("cannot write the sheet: {cause}"))?,
        summary,
        warnings,
    })
}
