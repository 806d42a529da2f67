//! A column of a platform's sheet, the problems whose scores it takes, and the scale between them.

use super::Class;
use crate::{
    error::{Result, suggest, usage},
    model::{Points, ProblemInfo, Status},
    sheet::{Sheet, assignment_title, heading_key, without_number},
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

pub fn named_column(sheet: &Sheet, name: &str) -> Result<usize> {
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

/// An assignment's problems, or else those that somebody handed in: the others were not set.
pub fn problems_to_export<'c>(
    class: &'c Class,
    warnings: &mut Vec<String>,
) -> Result<Vec<&'c ProblemInfo>> {
    let is_handed_in = |problem: &ProblemInfo| {
        class
            .report
            .results_on(&problem.name)
            .any(|result| result.status != Status::Missing)
    };
    if !class.report.problems.iter().any(is_handed_in) {
        return Err(usage!(
            "nobody handed in anything for these problems; check that the batch was of the right download"
        ));
    }
    let (problems, unset): (Vec<_>, Vec<_>) = class
        .report
        .problems
        .iter()
        .partition(|problem| class.assignment.is_some() || is_handed_in(problem));
    warnings.extend(
        unset
            .iter()
            .map(|problem| format!("nobody handed in {}, so it is left out", problem.name)),
    );
    Ok(problems)
}

impl Target<'_> {
    pub fn problem_names(&self) -> String {
        self.problems
            .iter()
            .map(|problem| problem.name.as_str())
            .collect::<Vec<_>>()
            .join(" + ")
    }

    fn ours(&self) -> Points {
        self.problems
            .iter()
            .map(|problem| problem.max_score())
            .sum()
    }

    /// The sheet's maximum, where it is not ours.
    fn other_maximum(&self) -> Option<f64> {
        self.most
            .filter(|most| (most - self.ours().value()).abs() > 0.005)
    }

    /// Whether somebody said that these problems count together.
    fn is_stated(&self, class: &Class) -> bool {
        self.problems.len() == 1 || class.assignment.is_some() || !class.request.problems.is_empty()
    }

    /// Problems from different downloads are different assignments, unless they add up to the column's
    /// maximum. The column then takes the download that has its name.
    pub fn of_one_assignment(mut self, class: &Class, sheet: &Sheet) -> Result<Self> {
        let source = |problem: &ProblemInfo| {
            (
                problem.downloads(),
                problem
                    .inputs
                    .as_ref()
                    .map(|inputs| inputs.hand_ins.clone()),
            )
        };
        let is_one = |problems: &[&ProblemInfo]| {
            problems
                .iter()
                .all(|problem| source(problem) == source(problems[0]))
        };
        if self.is_stated(class) || is_one(&self.problems) {
            return Ok(self);
        }
        let heading = sheet.header.cell(self.column);
        let is_named = |problem: &&ProblemInfo| {
            problem
                .hand_ins
                .as_ref()
                .and_then(|path| path.file_name())
                .is_some_and(|name| names(&name.to_string_lossy(), without_number(heading)))
        };
        let named: Vec<&ProblemInfo> = self.problems.iter().copied().filter(is_named).collect();
        if !named.is_empty() && is_one(&named) {
            self.problems = named;
        } else if self.most.is_none() || self.other_maximum().is_some() {
            return Err(usage!(
                "{}: {} were graded from different hand-ins, so they may be different assignments; name the problems that count in `{heading}` with --problem",
                sheet.path.display(),
                self.problem_names()
            ));
        }
        Ok(self)
    }

    /// What a score is multiplied by to be out of the sheet's maximum.
    pub fn factor(&self, class: &Class, sheet: &Sheet) -> Result<f64> {
        let Some(most) = self.other_maximum() else {
            return Ok(1.0);
        };
        let (ours, scales) = (
            self.ours(),
            class.request.scale || class.assignment.is_some_and(|assignment| assignment.scale),
        );
        let fix = match most > 0.0 && ours.value() > 0.0 {
            true if scales => return Ok(most / ours.value()),
            true if self.is_stated(class) => "add --scale, if this is the column for these scores",
            true => "name the problems that count in it with --problem",
            false => "give both the same points",
        };
        Err(usage!(
            "{}: `{}` is out of {most}, and {} out of {ours}; {fix}",
            sheet.path.display(),
            sheet.header.cell(self.column),
            self.problem_names()
        ))
    }
}
