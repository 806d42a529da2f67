//! Fills in the TA's own Canvas gradebook or Moodle worksheet.

use std::collections::BTreeMap;

use super::columns::{self, Target, number};
use crate::{
    error::{Result, fault, usage},
    model::{Platform, Points, ProblemInfo, Report, Status, StudentResult},
    report::scores::{self, BOM, as_text},
    roster::Roster,
    sheet::{Row, Sheet},
    text,
};

pub struct Request<'r> {
    pub platform: Platform,
    pub class: &'r Report,
    pub roster: &'r Roster,
    pub column: Option<&'r str>,
    pub scale: bool,
}

#[derive(Default)]
pub struct Filled {
    pub bytes: Vec<u8>,
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
}

fn is_missing(result: &StudentResult) -> bool {
    result.status == Status::Missing && result.adjustment.is_none()
}

/// The cell's new text, or why it stays as it was.
fn new_cell(
    old: &str,
    results: &[&StudentResult],
    wanted: usize,
    factor: f64,
) -> Result<String, &'static str> {
    let has_grade = !old.is_empty() && old != "-";
    match scores::total(results.iter().copied()) {
        _ if results.len() < wanted => {
            Err("not in the last batch, which needs this --roster to count them as missing")
        }
        None => Err("no score, and need your attention"),
        Some(_) if results.iter().copied().all(is_missing) && has_grade => {
            Err("nothing handed in, and already graded")
        }
        Some(_) if old.eq_ignore_ascii_case("EX") || old == "N/A" => {
            Err("excused, or not given this assignment")
        }
        Some(score) => Ok(format!("{:.2}", score.value() * factor)),
    }
}

fn problem_names(target: &Target) -> String {
    target
        .problems
        .iter()
        .map(|problem| problem.name.as_str())
        .collect::<Vec<_>>()
        .join(" + ")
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

impl<'r> Request<'r> {
    fn refuse<T>(&self, cause: impl std::fmt::Display) -> Result<T> {
        Err(usage!("{}: {cause}", self.roster.sheet.path.display()))
    }

    /// The problems that somebody handed in: the others were not set.
    fn problems(&self, warnings: &mut Vec<String>) -> Result<Vec<&'r ProblemInfo>> {
        let was_set = |problem: &&ProblemInfo| {
            self.class
                .results
                .iter()
                .any(|result| result.problem == problem.name && result.status != Status::Missing)
        };
        let (problems, unset): (Vec<_>, Vec<_>) = self.class.problems.iter().partition(was_set);
        warnings.extend(
            unset
                .iter()
                .map(|problem| format!("nobody handed in {}, so it is left out", problem.name)),
        );
        if problems.is_empty() {
            return Err(usage!(
                "nobody handed anything in; grade the class with `grader batch`"
            ));
        }
        Ok(problems)
    }

    /// The results of each member of the roster.
    fn results(&self, warnings: &mut Vec<String>) -> Result<Vec<&'r [StudentResult]>> {
        const FIX: &str = "run `grader batch` with this --roster";
        let ids: Vec<Vec<String>> = self
            .class
            .students()
            .map(|results| results[0].ids())
            .collect();
        let mut by_member: Vec<&[StudentResult]> = vec![&[]; self.roster.members.len()];
        let mut strangers = Vec::new();
        for (results, member) in self
            .class
            .students()
            .zip(self.roster.identify(&ids, false).members)
        {
            let student = &results[0].student;
            match member
                .filter(|_| !self.class.unmatched.contains(student))
                .map(|member| &mut by_member[member])
            {
                None => strangers.push(student.as_str()),
                Some([first, ..]) => {
                    return self.refuse(format!(
                        "{} and {student} are one row of it; {FIX}",
                        first.student
                    ));
                }
                Some(place) => *place = results,
            }
        }
        if strangers.len() == ids.len() {
            return self.refuse(format!("none of the graded students is on it; {FIX}"));
        } else if !strangers.is_empty() {
            warnings.push(format!(
                "graded, but NOT ON THE SHEET: {}",
                strangers.join(", ")
            ));
        }
        Ok(by_member)
    }

    /// What a score is multiplied by to be out of the sheet's maximum.
    fn factor(&self, target: &Target) -> Result<f64> {
        let ours: Points = target
            .problems
            .iter()
            .flat_map(|problem| &problem.tiers)
            .map(|tier| tier.max_score)
            .sum();
        let Some(most) = target
            .most
            .filter(|most| (most - ours.value()).abs() > 0.005)
        else {
            return Ok(1.0);
        };
        let fix = match most > 0.0 && ours.value() > 0.0 {
            true if self.scale => return Ok(most / ours.value()),
            true => "add --scale, or choose with --problem",
            false => "give both the same points",
        };
        let (heading, names) = (
            self.roster.sheet.header.cell(target.column),
            problem_names(target),
        );
        self.refuse(format!(
            "`{heading}` is out of {most}, and {names} out of {ours}; {fix}"
        ))
    }

    fn fill_column(
        &self,
        target: &Target,
        by_member: &[&[StudentResult]],
        rows: &mut [Row],
        told: &mut Filled,
    ) -> Result<()> {
        let sheet = &self.roster.sheet;
        let (factor, decimal_mark) = (self.factor(target)?, decimal_mark(sheet, target));
        let counts = |result: &&StudentResult| {
            target
                .problems
                .iter()
                .any(|problem| problem.name == result.problem)
        };
        let mut left: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        let (mut filled, mut changed, mut missing) = (0, 0, Vec::new());
        for (member, results) in self.roster.members.iter().zip(by_member) {
            let row = &mut rows[member.row];
            let old = row.cell(target.column);
            match new_cell(
                old,
                &Vec::from_iter(results.iter().filter(counts)),
                target.problems.len(),
                factor,
            ) {
                Err(why) => {
                    left.entry(why).or_default().push(
                        results
                            .first()
                            .map_or(&member.ids[0], |result| &result.student),
                    );
                }
                Ok(cell) => {
                    filled += 1;
                    missing.extend(
                        results
                            .iter()
                            .filter(counts)
                            .all(is_missing)
                            .then(|| results[0].student.as_str()),
                    );
                    changed += usize::from(number(old).is_some() && number(old) != number(&cell));
                    row.cells
                        .resize(row.cells.len().max(sheet.header.cells.len()), String::new());
                    row.cells[target.column] = cell.replace('.', decimal_mark);
                }
            }
        }
        let (heading, scores) = (
            sheet.header.cell(target.column),
            text::count(filled, "score"),
        );
        told.summary.push(format!(
            "`{heading}`: {scores} from {}; {changed} of them replace another grade",
            problem_names(target)
        ));
        if !missing.is_empty() {
            told.warnings.push(format!(
                "given 0 in `{heading}`, since nothing was handed in: {}",
                missing.join(", ")
            ));
        }
        told.warnings.extend(left.into_iter().map(|(why, ids)| {
            format!(
                "left as they were in `{heading}` ({why}): {}",
                ids.join(", ")
            )
        }));
        Ok(())
    }

    fn write(&self, targets: &[Target], rows: &[Row]) -> csv::Result<Vec<u8>> {
        let sheet = &self.roster.sheet;
        // Canvas would take every other assignment's column as a change too.
        let last_of_identity = sheet
            .column(&["section"])
            .filter(|_| self.platform == Platform::Canvas);
        let is_kept = |&column: &usize| {
            last_of_identity.is_none_or(|last| column <= last)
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
                    .map(|&column| as_text(row.cells.get(column).map_or("", String::as_str))),
            )?;
        }
        Ok(csv.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }

    pub fn fill(&self) -> Result<Filled> {
        let (sheet, is_canvas) = (&self.roster.sheet, self.platform == Platform::Canvas);
        if self.roster.platform != Some(self.platform) {
            let source = if is_canvas {
                "Canvas's Grades > Export"
            } else {
                "Moodle's Download grading worksheet"
            };
            return self.refuse(format!(
                "this is not the platform's own sheet; give the file from {source}"
            ));
        }
        let mut filled = Filled::default();
        let problems = self.problems(&mut filled.warnings)?;
        let targets = if is_canvas {
            columns::canvas
        } else {
            columns::moodle
        }(sheet, self.column, problems)?;
        let by_member = self.results(&mut filled.warnings)?;
        let mut rows = sheet.rows.clone();
        for target in &targets {
            self.fill_column(target, &by_member, &mut rows, &mut filled)?;
        }
        filled.bytes = self
            .write(&targets, &rows)
            .map_err(|cause| fault!("cannot write the sheet: {cause}"))?;
        Ok(filled)
    }
}
