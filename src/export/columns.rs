//! Which problems' scores go into a column of a platform's sheet, and how they are scaled to its maximum.

use super::ClassExport;
use crate::{
    error::{Result, suggest, usage},
    model::{Points, ProblemInfo, Status, Topic, Warning},
    platforms::formats::assignment_title,
    sheet::{Sheet, heading_key},
    submission::names,
};

/// A column to fill with the sum of some problems' scores.
pub struct TargetColumn<'r> {
    pub column: usize,
    pub problems: Vec<&'r ProblemInfo>,
    /// What the sheet says that the column is out of.
    pub maximum: Option<f64>,
}

/// The one column with this heading or this assignment's title.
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

/// The problems whose scores go out. If the assignment lists none, a problem that nobody handed in is taken not to have
/// been set, and is left out.
pub fn problems_to_export<'c>(
    class: &'c ClassExport,
    warnings: &mut Vec<Warning>,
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
        .partition(|problem| !class.assignment.problems.is_empty() || is_handed_in(problem));
    warnings.extend(unset.iter().map(|problem| {
        Topic::CellUnchanged.warning(format!(
            "nobody handed in {}, so it is left out",
            problem.name
        ))
    }));
    Ok(problems)
}

impl TargetColumn<'_> {
    pub fn problem_names(&self) -> String {
        self.problems
            .iter()
            .map(|problem| problem.name.as_str())
            .collect::<Vec<_>>()
            .join(" + ")
    }

    fn our_maximum(&self) -> Points {
        self.problems
            .iter()
            .map(|problem| problem.max_score())
            .sum()
    }

    /// The sheet's maximum, if it differs from that of the problems.
    fn other_maximum(&self) -> Option<f64> {
        self.maximum
            .filter(|maximum| (maximum - self.our_maximum().value()).abs() > 0.005)
    }

    /// Whether it is certain that these problems belong in one column: there is only one, or the assignment lists them.
    fn is_stated(&self, class: &ClassExport) -> bool {
        self.problems.len() == 1 || !class.assignment.problems.is_empty()
    }

    /// What a score is multiplied by to be out of the sheet's maximum. It fails if the two maxima differ and the TA has
    /// not asked for scaling, or if a part of an assignment would fill the column for all of it.
    pub fn factor(&self, class: &ClassExport, sheet: &Sheet) -> Result<f64> {
        let heading = sheet.header.cell(self.column);
        let (request, assignment) = (class.request, class.assignment);
        let is_a_part =
            !request.problems.is_empty() && self.problems.len() < assignment.problems.len();
        let is_its_column = request.column.is_some()
            || self
                .problems
                .iter()
                .all(|own| names(heading, &own.name) || names(heading, &own.title));
        // The problems of `default` need not be one assignment.
        if is_a_part
            && !is_its_column
            && (!assignment.is_default() || self.other_maximum().is_some())
        {
            return Err(usage!(
                "{}: `{heading}` seems to be for the whole assignment; leave out --problem, or name the column for {} with --column",
                sheet.path.display(),
                self.problem_names()
            ));
        }
        let Some(maximum) = self.other_maximum() else {
            return Ok(1.0);
        };
        let (ours, scales) = (
            self.our_maximum(),
            class.request.scale || class.assignment.scale,
        );
        let fix = match maximum > 0.0 && ours.value() > 0.0 {
            true if scales => return Ok(maximum / ours.value()),
            true if self.is_stated(class) => "add --scale, if this is the column for these scores",
            true => "name the problems that count in it with --problem",
            false => "give both the same points",
        };
        Err(usage!(
            "{}: `{}` is out of {maximum}, and {} out of {ours}; {fix}",
            sheet.path.display(),
            sheet.header.cell(self.column),
            self.problem_names()
        ))
    }
}
