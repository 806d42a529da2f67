//! Overrides and late penalties. Both start from the raw score, so applying them again changes nothing.

use std::{collections::BTreeMap, path::Path};

use crate::{
    error::{Result, refuse_all, suggest, usage},
    model::{
        Adjustment, AdjustmentKind, LatePolicy, Penalty, Person, Points, ProblemInfo, Status,
        StudentResult,
    },
    roster::Directory,
    sheet::{Row, Sheet, half_width, id_in},
    submission::HandIn,
    text,
};

pub const DEFAULT_FILE: &str = "overrides.csv";
const COLUMNS: [&[&str]; 4] = [
    &["student", "id", "studentid"],
    &["problem"],
    &["points", "score"],
    &["reason", "note", "comment"],
];

/// By student and problem.
#[derive(Debug, Default)]
pub struct Overrides(BTreeMap<(String, String), (Points, String)>);

/// Whom and what an overrides file may name.
pub struct Known<'k> {
    /// Each student's ids, the report's own first.
    pub students: Vec<Vec<String>>,
    /// Those being graded.
    pub problems: &'k [ProblemInfo],
    /// The workspace's, where they are known.
    pub all_problems: Option<Vec<&'k str>>,
    /// False where only part of the class is at hand, so that an unknown student is no typing mistake.
    pub is_whole_class: bool,
}

/// The points in a row, or what is wrong with them.
fn points_in(sheet: &Sheet, row: &Row, column: usize, most: Points) -> Result<Points, String> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (written, next) = (&*half_width(row.cell(column)), row.cell(column + 1));
    if sheet.separator == b',' && is_digits(written) && is_digits(next) {
        return Err(format!(
            "`{written},{next}` is two cells; write {written}.{next}, or a reason in words"
        ));
    }
    let (whole, fraction) = written.split_once(['.', ',']).unwrap_or((written, "0"));
    if fraction.len() == 3 && most.value() >= 1000.0 {
        return Err(format!(
            "`{written}` may or may not have decimals; write {whole}{fraction}, or {whole}.{fraction}0"
        ));
    }
    let number = written
        .replace(',', ".")
        .parse::<f64>()
        .ok()
        .filter(|_| is_digits(whole));
    // A maximum of 33.3333 may be written 33.33, and one of 66.6667 as 66.67.
    let number = number.filter(|&number| number <= most.value() + 0.005);
    number.map(|number| Points::new(number.min(most.value()))).ok_or_else(|| {
        format!("`{written}` is no score; write the final points, from 0 to {most}, with a dot before any decimals")
    })
}

impl Overrides {
    pub fn read(path: &Path, known: Known) -> Result<Self> {
        let sheet = Sheet::read(path, |heading| COLUMNS.concat().contains(&heading))?;
        let mut overrides = Self::default();
        let [Some(student), Some(problem), Some(points), reason] =
            COLUMNS.map(|headings| sheet.column(headings))
        else {
            let is_empty = sheet.header.cells.is_empty() && sheet.rows.is_empty();
            return if is_empty {
                Ok(overrides)
            } else {
                Err(usage!(
                    "{}: start it with the line student,problem,points,reason",
                    path.display()
                ))
            };
        };
        let directory = Directory::new(known.students.clone());
        let mut findings = Vec::new();
        for row in sheet.rows.iter().filter(|row| !row.is_comment()) {
            let mut complain = |cause: String| findings.push(sheet.error(row, cause).to_string());
            let (id, name) = (&id_in(row.cell(student)), &half_width(row.cell(problem)));
            let Some(problem) = known
                .problems
                .iter()
                .find(|problem| problem.name.eq_ignore_ascii_case(name))
            else {
                if let Some(all) = known
                    .all_problems
                    .as_ref()
                    .filter(|all| !all.iter().any(|other| other.eq_ignore_ascii_case(name)))
                {
                    complain(format!(
                        "there is no problem called `{name}`; {}",
                        suggest(name, all)
                    ));
                }
                continue;
            };
            let most: Points = problem.tiers.iter().map(|tier| tier.max_score).sum();
            match (
                points_in(&sheet, row, points, most),
                &directory.find(id)[..],
            ) {
                (Err(cause), _) => complain(cause),
                (Ok(points), &[student]) => {
                    let reason = reason.map_or("", |reason| row.cell(reason));
                    let key = (known.students[student][0].clone(), problem.name.clone());
                    if overrides
                        .0
                        .insert(key, (points, text::visible_line(reason)))
                        .is_some()
                    {
                        complain(format!("{id} has an override for {name} above; keep one"));
                    }
                }
                (_, []) if !known.is_whole_class => {}
                (_, []) => complain(format!(
                    "there is no student `{id}` in this class; correct the id, or give the --roster that lists them"
                )),
                _ => complain(format!(
                    "`{id}` fits several students; write the id as the report has it"
                )),
            }
        }
        refuse_all(findings)?;
        Ok(overrides)
    }
}

impl LatePolicy {
    /// How many times the penalty applies. The due date, where there is one to compare with, beats the platform's mark.
    fn times(&self, person: &Person) -> u64 {
        let Some((due, submitted)) = self.due.zip(person.submitted_at) else {
            return person.late.into();
        };
        let days = ((submitted.as_second() - due.as_second()).max(0) as u64).div_ceil(24 * 60 * 60);
        if self.per_day { days } else { days.min(1) }
    }

    /// Refuses a rule that the hand-ins give nothing to apply to.
    pub fn check<'p>(&self, mut people: impl Iterator<Item = &'p Person>) -> Result<()> {
        if self.per_day && self.due.is_none() {
            return Err(usage!("--late-penalty: a penalty for each day needs --due"));
        } else if self.due.is_some() && !people.any(|person| person.submitted_at.is_some()) {
            return Err(usage!(
                "--due: these hand-ins carry no times; give --late-penalty again without it, for those that the platform marks late"
            ));
        }
        Ok(())
    }
}

fn late_adjustment(policy: &LatePolicy, result: &StudentResult) -> Option<Adjustment> {
    let raw = result
        .raw_score
        .filter(|_| result.status == Status::Graded)?
        .value();
    let times = Some(policy.times(&result.person)).filter(|&times| times > 0)?;
    let (lost, words) = match policy.penalty {
        Penalty::Percent(percent) => (
            raw * percent * times as f64 / 100.0,
            format!("{}%", Points::new(percent * times as f64)),
        ),
        Penalty::Points(points) => (
            points * times as f64,
            format!("{} points", Points::new(points * times as f64)),
        ),
    };
    let late = if policy.per_day {
        format!("{} late", text::count(times as usize, "day"))
    } else {
        "late".into()
    };
    Some(Adjustment {
        kind: AdjustmentKind::Late,
        score: Points::new((raw - lost).max(0.0)),
        reason: format!("{late}: {words} off"),
    })
}

/// An override is the final score: no late penalty comes off it.
pub fn apply(problem: &ProblemInfo, overrides: &Overrides, results: &mut [StudentResult]) {
    for result in results
        .iter_mut()
        .filter(|result| result.problem == problem.name)
    {
        let overridden = overrides
            .0
            .get(&(result.student.clone(), result.problem.clone()))
            .map(|(score, reason)| {
                let reason = if reason.is_empty() {
                    "override".into()
                } else {
                    format!("override: {reason}")
                };
                Adjustment {
                    kind: AdjustmentKind::Override,
                    score: *score,
                    reason,
                }
            });
        result.adjustment =
            overridden.or_else(|| late_adjustment(problem.late_policy.as_ref()?, result));
        result.score = result
            .adjustment
            .as_ref()
            .map(|adjustment| adjustment.score)
            .or(result.raw_score);
    }
}

/// Lateness that would otherwise pass unseen.
pub fn late_warnings(hand_ins: &[HandIn], problems: &[ProblemInfo]) -> Vec<String> {
    let count = |test: fn(&HandIn) -> bool| {
        let count = hand_ins.iter().filter(|hand_in| test(hand_in)).count();
        (count > 0).then(|| text::count(count, "hand-in"))
    };
    let policies = || problems.iter().map(|problem| problem.late_policy.as_ref());
    let mut warnings = Vec::new();
    if policies().any(|policy| policy.is_none()) {
        let late = count(|hand_in| hand_in.person.late);
        warnings.extend(
            late.map(|late| {
                format!("{late} marked late, with no penalty; --late-penalty sets one")
            }),
        );
    }
    if policies().flatten().any(|policy| policy.due.is_some()) {
        let untimed =
            count(|hand_in| !hand_in.files.is_empty() && hand_in.person.submitted_at.is_none());
        warnings.extend(
            untimed
                .map(|untimed| format!("{untimed} without a time, which --due takes as on time")),
        );
    } else if policies().any(|policy| policy.is_some())
        && count(|hand_in| hand_in.person.late).is_none()
    {
        warnings
            .push("no hand-in is marked late, so the penalty is not used; where hand-ins have times, add --due".into());
    }
    warnings
}
