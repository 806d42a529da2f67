//! Turns a change on the page into the rows of marks to write. It reads and writes no file.

use serde::Deserialize;

use super::watch::{Statement, Statements, Topic, parts_of};
use crate::{
    gradebook::marks::{deductions_apart, scored},
    model::{Mark, Override, Place, Points, RubricItem, StudentResult},
};

/// A line as the page names it: by its file's position, and its number.
#[derive(Clone, Copy, Deserialize)]
pub struct Line(usize, usize);

impl From<Line> for Place {
    fn from(Line(file, line): Line) -> Self {
        Self { file, line }
    }
}

/// A comment that the page adds, edits or removes.
#[derive(Deserialize)]
pub struct Comment {
    /// The text; empty to remove the comment.
    pub text: String,
    item: String,
    pub place: Option<Line>,
    /// The id of the comment that it replaces.
    was: Option<String>,
}

/// A row to write into one of the staff's files.
pub enum Row {
    Mark(Mark),
    Override(Override),
}

/// A mark as it is written back. It states the version that it was about, so that writing it does not make it look
/// current.
fn rewritten(mark: &Mark) -> Mark {
    Mark {
        version: mark.version.clone().or(mark.earlier_version.clone()),
        ..mark.clone()
    }
}

fn without_points(mark: &Mark) -> Mark {
    Mark {
        points: None,
        ..rewritten(mark)
    }
}

fn without_place(mark: Mark) -> Mark {
    Mark {
        file: String::new(),
        line: None,
        ..mark
    }
}

/// Takes the place out of a row in which nothing is left that could stand at one.
fn tidied(mark: Mark) -> Mark {
    match mark.comment.is_empty() && mark.deduction.is_empty() {
        true => without_place(mark),
        false => mark,
    }
}

fn without_comment(mark: &Mark) -> Mark {
    tidied(Mark {
        comment: String::new(),
        ..rewritten(mark)
    })
}

fn without_deduction(mark: &Mark) -> Mark {
    tidied(Mark {
        deduction: String::new(),
        ..rewritten(mark)
    })
}

/// A stale mark, confirmed for the new version. The line that its comment named may hold other code now, so the place
/// moves into the comment's text.
pub fn confirmed(mark: &Mark, version: String) -> Mark {
    let comment = match mark.place().is_empty() || mark.comment.is_empty() {
        true => mark.comment.clone(),
        false => mark.comment_with_place(true),
    };
    without_place(Mark {
        version: Some(version),
        comment,
        ..mark.clone()
    })
}

/// A new row of the TA's own `sheet` that says nothing yet.
fn blank(result: &StudentResult, sheet: &str, place: Option<Place>) -> Mark {
    let place = place.and_then(|place| Some((&result.code().get(place.file)?.name, place.line)));
    Mark {
        sheet: sheet.into(),
        version: Some(result.version_for_marks()),
        file: place.map(|(name, _)| name.clone()).unwrap_or_default(),
        line: place.map(|(_, line)| line),
        ..Mark::default()
    }
}

/// The points that the rows give for an item. There are several if several TAs have marked it.
pub fn points_given(result: &StudentResult, item: &str) -> Vec<Points> {
    scored(item, &result.graded.marks)
        .map(|(points, _)| points)
        .collect()
}

/// The rows that give an item these points, or none. They change only the TA's own `sheet`, unless `settles` is set.
/// Points that settle a conflict also take off the other TAs' deductions.
pub fn point_rows(
    result: &StudentResult,
    item: &RubricItem,
    points: Option<Points>,
    sheet: &str,
    settles: bool,
) -> Vec<Mark> {
    let old = scored(&item.name, &result.graded.marks)
        .map(|(_, mark)| mark)
        .filter(|mark| settles || mark.sheet == sheet);
    let (mut rows, version) = (Vec::new(), result.version_for_marks());
    for mark in old {
        // The rest of the row is still about the earlier hand-in.
        rows.push(
            match result.is_stale(mark) && !without_points(mark).is_empty() {
                true => without_points(mark),
                false => Mark {
                    points,
                    out_of: Some(item.max_score),
                    version: Some(version.clone()),
                    ..mark.clone()
                },
            },
        );
    }
    if points.is_some() && rows.iter().all(|row| row.points.is_none()) {
        rows.push(Mark {
            item: item.name.clone(),
            points,
            out_of: Some(item.max_score),
            ..blank(result, sheet, None)
        });
    }
    if settles && points.is_some() {
        let others = deductions_apart(&item.name, &result.graded.marks);
        rows.extend(others.iter().map(without_deduction));
    }
    rows
}

/// The rows that apply a deduction at a line, or to the whole hand-in. Full marks in the TA's own `sheet` give way to
/// it. The error has any other points that the item was given, since those would keep the deduction from counting.
pub fn deducting(
    result: &StudentResult,
    (item, deduction): (&RubricItem, &str),
    place: Option<Place>,
    sheet: &str,
) -> Result<Vec<Mark>, Points> {
    let mut given = points_given(result, &item.name).into_iter();
    if let Some(points) = given.find(|&points| points != item.max_score) {
        return Err(points);
    }
    let mut rows = point_rows(result, item, None, sheet, false);
    let is_there = result.graded.marks.iter().any(|mark| {
        mark.applies(&item.name, deduction) && (place.is_none() || result.place_of(mark) == place)
    });
    rows.extend((!is_there).then(|| Mark {
        item: item.name.clone(),
        deduction: deduction.into(),
        ..blank(result, sheet, place)
    }));
    Ok(rows)
}

/// The rows that take a deduction off a line, or else off the whole hand-in, whichever TA applied it.
pub fn taking_off(
    result: &StudentResult,
    (item, deduction): (&RubricItem, &str),
    place: Option<Place>,
) -> Vec<Mark> {
    let marks = result.graded.marks.iter().filter(|mark| {
        mark.applies(&item.name, deduction) && (place.is_none() || result.place_of(mark) == place)
    });
    marks.map(without_deduction).collect()
}

impl Comment {
    /// Whether the change applies to a member of the group. An edit reaches only those who have the comment.
    pub fn is_for(&self, member: &StudentResult) -> bool {
        self.was.as_ref().is_none_or(|id| {
            member
                .comments()
                .iter()
                .any(|mark| mark.comment_id() == *id)
        })
    }

    /// The rows for one result, in whose code a new comment stands at `place`.
    pub fn rows(&self, result: &StudentResult, place: Option<Place>, sheet: &str) -> Vec<Mark> {
        let is_old = |mark: &&Mark| !mark.comment.is_empty() && self.was == Some(mark.comment_id());
        let old = Vec::from_iter(result.graded.marks.iter().filter(is_old));
        let said = |mark: Mark| Mark {
            comment: self.text.trim().into(),
            item: self.item.clone(),
            ..mark
        };
        let mut rows = Vec::new();
        for mark in &old {
            if mark.moves_score() && (mark.item != self.item || self.text.trim().is_empty()) {
                rows.extend([
                    without_comment(mark),
                    said(Mark {
                        row: 0,
                        deduction: String::new(),
                        ..without_points(mark)
                    }),
                ]);
            } else {
                rows.push(said(rewritten(mark)));
            }
        }
        if old.is_empty() {
            rows.push(said(blank(result, sheet, place)));
        }
        rows.retain(|row| row.row != 0 || !row.comment.is_empty());
        rows
    }
}

/// The rows that bring one topic of a result back to the statements in `wanted`.
pub fn restoring(result: &StudentResult, topic: &Topic, wanted: &Statements) -> Vec<Row> {
    let (mut rows, mut lacking) = (Vec::new(), wanted.clone());
    for mark in &result.graded.marks {
        for (_, description, _) in parts_of(mark).filter(|(own, ..)| own == topic) {
            match (wanted.contains_key(&description), topic) {
                (true, _) => drop(lacking.remove(&description)),
                (false, Topic::Points { .. }) => rows.push(Row::Mark(without_points(mark))),
                (false, Topic::Deduction { .. }) => rows.push(Row::Mark(without_deduction(mark))),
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
