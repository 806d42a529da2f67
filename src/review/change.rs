//! The changes that the page may ask for, and how each is checked and saved.

use serde::Deserialize;

use super::{
    rows::{Comment, Row, confirmed, point_rows, points_given, restoring},
    state::{ReviewState, share_a_hand_in},
    view::{self, TabView},
};
use crate::{
    cache::lock_folder,
    class::regrade,
    course::{marks::points_for, overrides},
    error::{AtPath, Error, Result, usage},
    model::{Override, Points, ProblemInfo, StudentResult},
};

/// One change from the page. A field `seen` holds what the tab showed before it. If the files now say something else,
/// the change is refused, so that it overwrites nobody's work.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    /// Gives points for a rubric item, or takes them back if `points` is empty. With `settles`, every TA's row for the
    /// item gets them, which ends a conflict.
    Points {
        item: String,
        points: String,
        seen: Vec<Points>,
        settles: bool,
    },
    Comment(Comment),
    Override {
        points: String,
        add: String,
        reason: String,
        comment: String,
        seen: String,
    },
    /// Names the files to grade, by their positions among the hand-in's sources. With none, the grader chooses.
    Files {
        files: Vec<usize>,
    },
    /// Confirms that the marks and the override hold for the hand-in as it is now.
    Confirm,
    /// Writes back the rows that the files have lost.
    Restore,
    /// Accepts that those rows are gone.
    Forget,
}

/// Writes rows for some students of one problem, unless the files have changed since they were read.
fn save(review: &mut ReviewState, problem: &str, rows: &[(String, Row)]) -> Result<()> {
    let standing = review.gradebook();
    let info = review.graded.problem(problem).ok_or_else(no_longer_there)?;
    standing.with_rows(info, |_, mut writer| {
        for (student, row) in rows {
            match row {
                Row::Mark(mark) => writer.mark(student, mark)?,
                Row::Override(by_hand) => writer.set_override(student, by_hand)?,
            }
        }
        match review.has_same_files() {
            true => writer.save(),
            false => Err(usage!(
                "another program saved the files just now; try again"
            )),
        }
    })?;
    review.take_in_own_change();
    Ok(())
}

fn no_longer_there() -> Error {
    usage!("a batch has taken this hand-in out of the class")
}

fn changed_elsewhere(what: &str) -> Error {
    usage!(
        "{what} was changed in another tab or in the file; this is what it is now, so type yours again if it is to count"
    )
}

/// Writes the lost rows back. It saves one subject at a time, since each may move the rows of the next.
fn restore(review: &mut ReviewState) -> Result<()> {
    let lost = Vec::from_iter(
        review
            .watch
            .lost()
            .map(|(subject, wanted)| (subject.clone(), wanted.clone())),
    );
    for (subject, wanted) in lost {
        let result = review
            .class
            .results_on(&subject.problem)
            .find(|result| result.student == subject.student);
        let rows = restoring(result.ok_or_else(no_longer_there)?, &subject.topic, &wanted);
        save(
            review,
            &subject.problem,
            &Vec::from_iter(rows.into_iter().map(|row| (subject.student.clone(), row))),
        )?;
    }
    Ok(())
}

/// Reads a field of the page; `None` if it is empty.
fn parse_field<T>(text: &str, read: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>> {
    Some(text.trim())
        .filter(|text| !text.is_empty())
        .map(read)
        .transpose()
        .map_err(Error::Usage)
}

/// The student's override with the page's four fields filled in. It is empty if they take it back.
fn typed_override(
    [points, add, reason, comment]: [&String; 4],
    member: &StudentResult,
    info: &ProblemInfo,
) -> Result<Override> {
    let mut new = Override {
        points: parse_field(points, |points| {
            overrides::final_score(points, info.max_score())
        })?,
        add: parse_field(add, |add| overrides::addition(add, info.max_score()))?,
        reason: String::new(),
        comment: comment.trim().into(),
        version: None,
        out_of: None,
        ..member.graded.override_row.clone().unwrap_or_default()
    };
    if new != Override::default() {
        new.version = new.moves_score().then(|| member.version());
        new.out_of = new.moves_score().then(|| info.max_score());
        new.reason = reason.trim().into();
        overrides::check(&new).map_err(Error::Usage)?;
    }

    Ok(new)
}

impl Change {
    /// The rows that the change writes for `member`, who is the student shown or shares their hand-in. If another
    /// member has a mark of their own that differs, that stays.
    fn rows(
        &self,
        shown: &StudentResult,
        member: &StudentResult,
        info: &ProblemInfo,
        sheet: &str,
    ) -> Result<Vec<Row>> {
        let is_shown = member.student == shown.student;
        let by_hand = member.graded.override_row.clone().unwrap_or_default();
        let marks = match self {
            Self::Points {
                item,
                points,
                seen,
                settles,
            } => {
                let item = info
                    .rubric
                    .iter()
                    .find(|own| own.name == *item)
                    .ok_or_else(|| changed_elsewhere("The rubric"))?;
                let points = parse_field(points, |points| points_for(item, points))?;
                match (points_given(member, &item.name), is_shown) {
                    (now, true) if now != *seen => return Err(changed_elsewhere(&item.name)),
                    (now, false) if now != *seen && !now.is_empty() => Vec::new(),
                    _ => point_rows(member, item, points, sheet, *settles),
                }
            }
            Self::Comment(comment) if is_shown || comment.is_for(member) => {
                comment.rows(member, sheet)
            }
            Self::Confirm => {
                let stale = member
                    .graded
                    .marks
                    .iter()
                    .filter(|mark| mark.is_stale(&member.version()));
                let mut rows =
                    Vec::from_iter(stale.map(|mark| Row::Mark(confirmed(mark, member.version()))));
                let version = Some(member.version());
                if member.has_stale_override() {
                    rows.push(Row::Override(Override { version, ..by_hand }));
                }
                return Ok(rows);
            }
            Self::Override {
                points,
                add,
                reason,
                comment,
                seen,
            } if is_shown => {
                if *seen != view::override_token(member) {
                    return Err(changed_elsewhere("The override"));
                }
                return Ok(vec![Row::Override(typed_override(
                    [points, add, reason, comment],
                    member,
                    info,
                )?)]);
            }
            Self::Files { files } => {
                let names = files
                    .iter()
                    .filter_map(|&file| Some(shown.judged.sources.get(file)?.name.as_str()));
                let new = Override {
                    file: Vec::from_iter(names).join(";"),
                    ..by_hand
                };
                let is_idle = Override {
                    reason: String::new(),
                    version: None,
                    ..new.clone()
                } == Override::default();
                return Ok(vec![Row::Override(if is_idle {
                    Override::default()
                } else {
                    new
                })]);
            }
            _ => Vec::new(),
        };
        Ok(marks.into_iter().map(Row::Mark).collect())
    }

    /// Checks the change against the files as they are now, and saves it. A choice of files also grades the hand-in
    /// again.
    pub fn carry_out(self, sight: &TabView, review: &mut ReviewState) -> Result<()> {
        let lock = lock_folder(&review.course.folder()).writing(&review.course.folder())?;
        review.refresh();
        if let Some(read_error) = &review.read_error {
            return Err(usage!("{read_error}"));
        }
        review.revision += 1;
        match self {
            Self::Restore => return restore(review),
            Self::Forget => {
                review.watch.accept_all();
                return Ok(());
            }
            _ => {}
        }
        let shown = sight.result(review).ok_or_else(no_longer_there)?;
        if sight.version.as_ref() != Some(&shown.version()) {
            return Err(usage!(
                "a batch has brought in other code for this student; read it first"
            ));
        }
        let info = review
            .graded
            .problem(&shown.problem)
            .ok_or_else(no_longer_there)?
            .clone();
        let is_meant = |other: &&StudentResult| {
            other.student == shown.student || (!sight.is_alone && share_a_hand_in(shown, other))
        };
        let (mut rows, mut students) = (Vec::new(), Vec::new());
        for member in review.class.results_on(&info.name).filter(is_meant) {
            rows.extend(
                self.rows(shown, member, &info, &review.sheet)?
                    .into_iter()
                    .map(|row| (member.student.clone(), row)),
            );
            students.push(member.student.clone());
        }
        save(review, &info.name, &rows)?;
        drop(lock);
        if let Self::Files { .. } = self {
            let trial = regrade::grade_again(
                &review.gradebook(),
                &students,
                &review.folder,
                (review.request.settings)(),
            );
            trial
                .and_then(|trial| review.publish(Some(&trial)))
                .map_err(|error| {
                    usage!(
                        "the grade, though your choice of files is: {error}; {}",
                        review.gradebook().regrade_advice()
                    )
                })?;
        }
        Ok(())
    }
}
