//! What the page may ask for, and the rows that each such change comes to.

use serde::Deserialize;

use super::{
    desk::Desk,
    view::{self, Sight},
    watch::{Statement, Statements, Topic, parts_of},
};
use crate::{
    cache::lock_folder,
    class::marks::scored,
    course::{marks::points_for, overrides, pen::Pen},
    error::{AtPath, Error, Result, usage},
    model::{Mark, Override, Points, ProblemInfo, RubricItem, StudentResult},
};

/// Each `seen` is what the tab showed. Where the files now say something else, nothing is saved over it.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    /// Empty `points` take the mark back. With `settles`, every TA's file gets them.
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
    /// By their positions among the hand-in's sources; none leaves it to the grader.
    Files {
        files: Vec<usize>,
    },
    /// The marks hold for the hand-in as it is now.
    Confirm,
    Restore,
    Forget,
}

#[derive(Deserialize)]
pub struct Comment {
    /// Empty to take it out.
    text: String,
    item: String,
    /// A file's position, and a line.
    place: Option<(usize, usize)>,
    /// The id of the comment that it takes the place of.
    was: Option<String>,
}

enum Row {
    Mark(Mark),
    Override(Override),
}

/// A row keeps its age when it is written again.
fn kept(mark: &Mark) -> Mark {
    Mark {
        version: mark.version.clone().or(mark.earlier_version.clone()),
        ..mark.clone()
    }
}

fn without_points(mark: &Mark) -> Mark {
    Mark {
        points: None,
        ..kept(mark)
    }
}

fn without_comment(mark: &Mark) -> Mark {
    Mark {
        comment: String::new(),
        file: String::new(),
        line: None,
        ..kept(mark)
    }
}

/// The line that a comment named may hold other code now, so the comment itself says what it was about.
fn confirmed(mark: &Mark, version: String) -> Mark {
    let comment = match mark.place().is_empty() || mark.comment.is_empty() {
        true => mark.comment.clone(),
        false => mark.told(true),
    };
    Mark {
        version: Some(version),
        comment,
        ..without_comment(mark)
    }
}

fn blank(result: &StudentResult, sheet: &str) -> Mark {
    Mark {
        sheet: sheet.into(),
        version: Some(result.version()),
        ..Mark::default()
    }
}

fn given(result: &StudentResult, item: &str) -> Vec<Points> {
    scored(item, &result.marks)
        .map(|(points, _)| points)
        .collect()
}

fn point_rows(
    result: &StudentResult,
    item: &RubricItem,
    points: Option<Points>,
    sheet: &str,
    settles: bool,
) -> Vec<Mark> {
    let old = scored(&item.name, &result.marks)
        .map(|(_, mark)| mark)
        .filter(|mark| settles || mark.sheet == sheet);
    let (mut rows, version) = (Vec::new(), result.version());
    for mark in old {
        // Its comment is still about the earlier hand-in.
        rows.push(match mark.is_stale(&version) && !mark.comment.is_empty() {
            true => without_points(mark),
            false => Mark {
                points,
                version: Some(version.clone()),
                ..mark.clone()
            },
        });
    }
    if points.is_some() && rows.iter().all(|row| row.points.is_none()) {
        rows.push(Mark {
            item: item.name.clone(),
            points,
            ..blank(result, sheet)
        });
    }
    rows
}

impl Comment {
    /// An edit reaches only those members of a group who have the comment.
    fn is_for(&self, member: &StudentResult) -> bool {
        self.was.as_ref().is_none_or(|id| {
            member
                .comments()
                .iter()
                .any(|mark| mark.comment_id() == *id)
        })
    }

    fn rows(&self, result: &StudentResult, sheet: &str) -> Vec<Mark> {
        let is_old = |mark: &&Mark| !mark.comment.is_empty() && self.was == Some(mark.comment_id());
        let old = Vec::from_iter(result.marks.iter().filter(is_old));
        let said = |mark: Mark| Mark {
            comment: self.text.trim().into(),
            item: self.item.clone(),
            ..mark
        };
        let mut rows = Vec::new();
        for mark in &old {
            if mark.points.is_some() && (mark.item != self.item || self.text.trim().is_empty()) {
                rows.extend([
                    without_comment(mark),
                    said(Mark {
                        row: 0,
                        ..without_points(mark)
                    }),
                ]);
            } else {
                rows.push(said(kept(mark)));
            }
        }
        if old.is_empty() {
            let place = self
                .place
                .and_then(|(file, line)| Some((result.code().get(file)?.name.clone(), line)));
            let (file, line) = place.unzip();
            rows.push(said(Mark {
                file: file.unwrap_or_default(),
                line,
                ..blank(result, sheet)
            }));
        }
        rows.retain(|row| row.row != 0 || !row.comment.is_empty());
        rows
    }
}

/// The rows that make a topic of a result say what it did before.
fn restoring(result: &StudentResult, topic: &Topic, wanted: &Statements) -> Vec<Row> {
    let (mut rows, mut lacking) = (Vec::new(), wanted.clone());
    for mark in &result.marks {
        for (_, words, _) in parts_of(mark).filter(|(own, ..)| own == topic) {
            match (wanted.contains_key(&words), topic) {
                (true, _) => drop(lacking.remove(&words)),
                (false, Topic::Points { .. }) => rows.push(Row::Mark(without_points(mark))),
                (false, _) => rows.push(Row::Mark(without_comment(mark))),
            }
        }
    }
    rows.extend(
        (*topic == Topic::Override && wanted.is_empty())
            .then(|| Row::Override(Override::default())),
    );
    rows.extend(lacking.into_values().map(|statement| match statement {
        Statement::Mark(mark) => Row::Mark(mark),
        Statement::Override(by_hand) => Row::Override(by_hand),
    }));
    rows
}

fn save(desk: &mut Desk, problem: &str, rows: &[(String, Row)]) -> Result<()> {
    let standing = desk.standing();
    let info = desk.graded.problem(problem).ok_or_else(no_longer_there)?;
    standing.with_known(info, |known| {
        let mut pen = Pen::new(known, &standing.overrides_path(info));
        for (student, row) in rows {
            match row {
                Row::Mark(mark) => pen.mark(student, mark)?,
                Row::Override(by_hand) => pen.set_override(student, by_hand)?,
            }
        }
        match desk.has_same_files() {
            true => pen.save(),
            false => Err(usage!(
                "another program saved the files just now; try again"
            )),
        }
    })?;
    desk.take_in_own_change();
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

/// One at a time, since each may move the rows of the next.
fn restore(desk: &mut Desk) -> Result<()> {
    let undone = Vec::from_iter(
        desk.watch
            .undone()
            .map(|(subject, wanted)| (subject.clone(), wanted.clone())),
    );
    for (subject, wanted) in undone {
        let result = desk
            .class
            .results_on(&subject.problem)
            .find(|result| result.student == subject.student);
        let rows = restoring(result.ok_or_else(no_longer_there)?, &subject.topic, &wanted);
        save(
            desk,
            &subject.problem,
            &Vec::from_iter(rows.into_iter().map(|row| (subject.student.clone(), row))),
        )?;
    }
    Ok(())
}

fn typed<T>(text: &str, read: impl FnOnce(&str) -> Result<T, String>) -> Result<Option<T>> {
    Some(text.trim())
        .filter(|text| !text.is_empty())
        .map(read)
        .transpose()
        .map_err(Error::Usage)
}

impl Change {
    /// For `member`, who is the student in sight or shares their hand-in. A member's own differing mark stays.
    fn rows(
        &self,
        shown: &StudentResult,
        member: &StudentResult,
        info: &ProblemInfo,
        sheet: &str,
    ) -> Result<Vec<Row>> {
        let is_shown = member.student == shown.student;
        let by_hand = member.by_hand.clone().unwrap_or_default();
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
                let points = typed(points, |points| points_for(item, points))?;
                match (given(member, &item.name), is_shown) {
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
                    .marks
                    .iter()
                    .filter(|mark| mark.is_stale(&member.version()));
                stale
                    .map(|mark| confirmed(mark, member.version()))
                    .collect()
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
                let mut new = Override {
                    points: typed(points, |points| {
                        overrides::final_score(points, info.max_score())
                    })?,
                    add: typed(add, |add| overrides::addition(add, info.max_score()))?,
                    reason: String::new(),
                    comment: comment.trim().into(),
                    ..by_hand
                };
                if new != Override::default() {
                    new.reason = reason.trim().into();
                    overrides::check(&new).map_err(Error::Usage)?;
                }
                return Ok(vec![Row::Override(new)]);
            }
            Self::Files { files } => {
                let names = files
                    .iter()
                    .filter_map(|&file| Some(shown.sources.get(file)?.name.as_str()));
                let new = Override {
                    file: Vec::from_iter(names).join(";"),
                    ..by_hand
                };
                let is_idle = Override {
                    reason: String::new(),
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

    pub fn carry_out(self, sight: &Sight, desk: &mut Desk) -> Result<()> {
        let lock = lock_folder(&desk.course.folder()).writing(&desk.course.folder())?;
        desk.refresh();
        if let Some(trouble) = &desk.trouble {
            return Err(usage!("{trouble}"));
        }
        desk.revision += 1;
        match self {
            Self::Restore => return restore(desk),
            Self::Forget => {
                desk.watch.accept_all();
                return Ok(());
            }
            _ => {}
        }
        let shown = sight.result(desk).ok_or_else(no_longer_there)?;
        if sight.version.as_ref() != Some(&shown.version()) {
            return Err(usage!(
                "a batch has brought in other code for this student; read it first"
            ));
        }
        let info = desk
            .graded
            .problem(&shown.problem)
            .ok_or_else(no_longer_there)?
            .clone();
        let is_meant = |other: &&StudentResult| {
            other.student == shown.student || (!sight.is_alone && shown.is_shared_with(other))
        };
        let (mut rows, mut students) = (Vec::new(), Vec::new());
        for member in desk.class.results_on(&info.name).filter(is_meant) {
            rows.extend(
                self.rows(shown, member, &info, &desk.sheet)?
                    .into_iter()
                    .map(|row| (member.student.clone(), row)),
            );
            students.push(member.student.clone());
        }
        save(desk, &info.name, &rows)?;
        drop(lock);
        if let Self::Files { .. } = self {
            let trial = desk.standing().grade_again(
                &info,
                &students,
                &desk.folder,
                (desk.request.settings)(),
            );
            trial
                .and_then(|trial| desk.publish(Some(&trial)))
                .map_err(|error| {
                    usage!(
                        "the grade, though your choice of files is: {error}; {}",
                        desk.standing().regrade()
                    )
                })?;
        }
        Ok(())
    }
}
