//! Which column of a platform's sheet takes which problems' scores.

use std::collections::BTreeMap;

use crate::{
    error::{Result, suggest, usage},
    model::ProblemInfo,
    sheet::{Row, Sheet, heading_key},
    submission::names,
};

/// A column to fill with the sum of some problems.
pub struct Target<'r> {
    pub column: usize,
    pub problems: Vec<&'r ProblemInfo>,
    /// What the sheet says that it is out of.
    pub most: Option<f64>,
}

/// As Canvas reads one: the last dot or comma is the decimal mark.
pub fn number(cell: &str) -> Option<f64> {
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, ""));
    format!(
        "{}.{fraction}",
        whole.replace(['.', ',', ' ', '\u{a0}'], "")
    )
    .parse()
    .ok()
}

/// `Lab 3 (60412)` is `Lab 3`.
fn assignment_title(heading: &str) -> Option<&str> {
    let (title, id) = heading.trim().strip_suffix(')')?.rsplit_once(" (")?;
    id.parse::<u64>().ok().map(|_| title)
}

fn named_column(sheet: &Sheet, name: &str) -> Result<usize> {
    let headings = &sheet.header.cells;
    let fits = |heading: &str| {
        heading.trim() == name
            || assignment_title(heading)
                .is_some_and(|title| heading_key(title) == heading_key(name))
    };
    match (0..headings.len())
        .filter(|&column| fits(&headings[column]))
        .collect::<Vec<_>>()[..]
    {
        [column] => Ok(column),
        _ => Err(usage!(
            "{}: no single column is headed `{name}`; {}",
            sheet.path.display(),
            suggest(name, headings)
        )),
    }
}

fn points_row(sheet: &Sheet) -> Option<&Row> {
    sheet
        .rows
        .iter()
        .find(|row| heading_key(row.cell(0)) == "pointspossible")
}

/// The problems by the one assignment that names each, if each has one.
fn by_title<'r>(
    assignments: &[(usize, &str)],
    problems: &[&'r ProblemInfo],
) -> Option<BTreeMap<usize, Vec<&'r ProblemInfo>>> {
    let mut columns: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &problem in problems {
        let names_it = |(_, title): &&(usize, &str)| {
            names(title, &problem.name) || names(title, &problem.title)
        };
        let [(column, _)] = assignments.iter().filter(names_it).collect::<Vec<_>>()[..] else {
            return None;
        };
        columns.entry(*column).or_default().push(problem);
    }
    Some(columns)
}

pub fn canvas<'r>(
    sheet: &Sheet,
    chosen: Option<&str>,
    problems: Vec<&'r ProblemInfo>,
) -> Result<Vec<Target<'r>>> {
    let points = |column| points_row(sheet).map_or("", |row| row.cell(column));
    let target = |(column, problems)| Target {
        column,
        problems,
        most: number(points(column)),
    };
    let headings = sheet
        .header
        .cells
        .iter()
        .enumerate()
        .filter(|&(column, _)| !points(column).contains("read only"));
    let assignments: Vec<(usize, &str)> = headings
        .filter_map(|(column, heading)| Some((column, assignment_title(heading)?)))
        .collect();
    let (path, titles) = (
        sheet.path.display(),
        Vec::from_iter(assignments.iter().map(|&(_, title)| title)).join(", "),
    );
    let column = match (chosen, &assignments[..]) {
        (_, []) => {
            return Err(usage!(
                "{path}: it has no assignment; create one in Canvas, and export the gradebook again"
            ));
        }
        (Some(name), _) => named_column(sheet, name)?,
        (None, [(only, _)]) => *only,
        (None, _) => {
            let columns = by_title(&assignments, &problems).ok_or_else(|| {
                usage!("{path}: it has several assignments; choose with --column, among: {titles}")
            })?;
            return Ok(columns.into_iter().map(target).collect());
        }
    };
    if assignments
        .iter()
        .all(|&(assignment, _)| assignment != column)
    {
        return Err(usage!(
            "{path}: `{}` is no assignment; choose among: {titles}",
            sheet.header.cell(column)
        ));
    }
    Ok(vec![target((column, problems))])
}

pub fn moodle<'r>(
    sheet: &Sheet,
    chosen: Option<&str>,
    problems: Vec<&'r ProblemInfo>,
) -> Result<Vec<Target<'r>>> {
    let path = sheet.path.display();
    let lack = || {
        usage!(
            "{path}: no column is headed Grade; name it with --column, as the worksheet's language has it"
        )
    };
    let column = chosen.map_or_else(
        || sheet.column(&["grade"]).ok_or_else(lack),
        |name| named_column(sheet, name),
    )?;
    // The maximum follows the grade, in any language. A scale stands there in its place.
    let maximum = sheet.column(&["maximumgrade"]).unwrap_or(column + 1);
    let most = sheet
        .rows
        .first()
        .and_then(|row| number(row.cell(maximum)))
        .filter(|_| sheet.column(&["scale"]).is_none());
    if most.is_none() {
        return Err(usage!(
            "{path}: no maximum follows `{}`; if the assignment is graded on a scale, set it to points in Moodle, and \
             download the worksheet again",
            sheet.header.cell(column)
        ));
    }
    Ok(vec![Target {
        column,
        problems,
        most,
    }])
}
