//! Finds the right column in a gradebook that has one for each assignment.
//!
//! Filling the wrong column would overwrite another assignment's grades, so anything but a single plain match is
//! refused.

use std::collections::BTreeMap;

use super::{
    ClassExport,
    columns::{TargetColumn, named_column},
};
use crate::{
    course::Assignment,
    error::{Result, usage},
    model::ProblemInfo,
    sheet::{Sheet, heading_key},
    submission::names,
    text::words,
};

/// Groups the problems by the column whose title names them. It is `None` unless each problem has exactly one.
fn by_title<'r>(
    assignments: &[(usize, &str)],
    problems: &[&'r ProblemInfo],
    fits: fn(&str, &str) -> bool,
) -> Option<BTreeMap<usize, Vec<&'r ProblemInfo>>> {
    let mut columns: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &problem in problems {
        let names_it =
            |(_, title): &&(usize, &str)| fits(title, &problem.name) || fits(title, &problem.title);
        let [(column, _)] = assignments.iter().filter(names_it).collect::<Vec<_>>()[..] else {
            return None;
        };
        columns.entry(*column).or_default().push(problem);
    }
    Some(columns)
}

/// The column whose title is the assignment's name, or else starts with it as "HW1: Stacks" does.
fn by_name(titles: &[(usize, &str)], assignment: &Assignment) -> Option<usize> {
    let only = |part: fn(&str) -> &str| match Vec::from_iter(
        titles
            .iter()
            .filter(|(_, title)| assignment.has_column(part(title))),
    )[..]
    {
        [&(column, _)] => Some(column),
        _ => None,
    };
    let namesakes = titles
        .iter()
        .filter(|(_, title)| words(title).any(|word| word.eq_ignore_ascii_case(&assignment.name)))
        .count();
    only(|title| title).or_else(|| {
        if namesakes > 1 {
            return None;
        }
        only(|title| {
            title
                .split_once(':')
                .or(title.split_once(" - "))
                .map_or("", |(start, _)| start)
        })
    })
}

/// The columns to fill: the one that the TA named, or else the one with the assignment's name, or else those with the
/// problems' names. `all` are the assignments' columns, with their titles.
pub fn targets<'r>(
    class: &ClassExport,
    sheet: &Sheet,
    problems: Vec<&'r ProblemInfo>,
    all: &[(usize, &str)],
    maximum: impl Fn(usize) -> Result<Option<f64>>,
) -> Result<Vec<TargetColumn<'r>>> {
    let target = |(column, problems)| {
        Ok(TargetColumn {
            column,
            problems,
            maximum: maximum(column)?,
        })
    };
    let (path, titles) = (
        sheet.path.display(),
        Vec::from_iter(all.iter().map(|&(_, title)| title)).join(", "),
    );
    if all.is_empty() {
        return Err(usage!(
            "{path}: it has no assignment; create one that is graded in points, and export the gradebook again"
        ));
    }
    let (own, others) = (class.assignment, || {
        class
            .course
            .assignments
            .iter()
            .filter(|other| other.name != class.assignment.name)
    });
    let owner =
        |title: &str| others().find(|other| other.has_column(title) && !own.has_column(title));
    let free: Vec<(usize, &str)> = all
        .iter()
        .copied()
        .filter(|(_, title)| owner(title).is_none())
        .collect();
    let stated = class.request.column.as_ref().or(own.column.as_ref());
    let column = match (stated, by_name(&free, own), all) {
        (Some(name), ..) => named_column(sheet, name)?,
        (None, Some(column), _) => column,
        // In a course of several assignments, an only column may be last week's.
        (None, None, [(only, _)]) if others().next().is_none() => *only,
        _ => {
            let how = own.setting("column");
            let lack = || {
                usage!(
                    "{path}: no column is clearly the one for these scores; export the gradebook again if it is not among these, and choose with --column or {how}: {titles}"
                )
            };
            // A named assignment can state its column, so a word in a title is not enough.
            let fits = if !own.is_default() {
                |title: &str, name: &str| heading_key(title) == heading_key(name)
            } else {
                names
            };
            return by_title(&free, &problems, fits)
                .ok_or_else(lack)?
                .into_iter()
                .map(target)
                .collect();
        }
    };
    let heading = sheet.header.cell(column);
    if all.iter().all(|&(assignment, _)| assignment != column) {
        return Err(usage!(
            "{path}: `{heading}` is not an assignment's column; choose among: {titles}"
        ));
    } else if let Some(other) = owner(heading) {
        return Err(usage!(
            "{}`{heading}` is the column of {}; say which assignment is meant with --assignment, and give it its own column",
            other.at("column"),
            other.name
        ));
    }
    Ok(vec![target((column, problems))?])
}
