//! Turns a change on the page into the rows of marks and overrides to write. It reads and writes no file.

use serde::Deserialize;

use super::watch::{Statement, Statements, Topic, parts_of};
use crate::{
    gradebook::marks::scored,
    model::{Mark, Override, Points, RubricItem, StudentResult},
};

/// A comment that the page adds, edits or removes.
#[derive(Deserialize)]
pub struct Comment {
    /// The text; empty to remove the comment.
    text: String,
    item: String,
    /// A file's position, and a line.
    place: Option<(usize, usize)>,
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

fn without_comment(mark: &Mark) -> Mark {
    Mark {
        comment: String::new(),
        file: String::new(),
        line: None,
        ..rewritten(mark)
    }
}

/// A stale mark, confirmed for the new version. The line that its comment named may hold other code now, so the place
/// moves into the comment's text.
pub fn confirmed(mark: &Mark, version: String) -> Mark {
    let comment = match mark.place().is_empty() || mark.comment.is_empty() {
        true => mark.comment.clone(),
        false => mark.comment_with_place(true),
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

/// The points that the rows give for an item. There are several if several TAs have marked it.
pub fn points_given(result: &StudentResult, item: &str) -> Vec<Points> {
    scored(item, &result.graded.marks)
        .map(|(points, _)| points)
        .collect()
}

/// The rows that give an item these points, or none. They change only the TA's own `sheet`, unless `settles` is set.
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
    let (mut rows, version) = (Vec::new(), result.version());
    for mark in old {
        // Its comment is still about the earlier hand-in.
        rows.push(match mark.is_stale(&version) && !mark.comment.is_empty() {
            true => without_points(mark),
            false => Mark {
                points,
                out_of: Some(item.max_score),
                version: Some(version.clone()),
                ..mark.clone()
            },
        });
    }
    if points.is_some() && rows.iter().all(|row| row.points.is_none()) {
        rows.push(Mark {
            item: item.name.clone(),
            points,
            out_of: Some(item.max_score),
            ..blank(result, sheet)
        });
    }
    rows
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

    pub fn rows(&self, result: &StudentResult, sheet: &str) -> Vec<Mark> {
        let is_old = |mark: &&Mark| !mark.comment.is_empty() && self.was == Some(mark.comment_id());
        let old = Vec::from_iter(result.graded.marks.iter().filter(is_old));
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
                rows.push(said(rewritten(mark)));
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

/// The rows that bring one topic of a result back to the statements in `wanted`.
pub fn restoring(result: &StudentResult, topic: &Topic, wanted: &Statements) -> Vec<Row> {
    let (mut rows, mut lacking) = (Vec::new(), wanted.clone());
    for mark in &result.graded.marks {
        for (_, description, _) in parts_of(mark).filter(|(own, ..)| own == topic) {
            match (wanted.contains_key(&description), topic) {
                (true, _) => drop(lacking.remove(&description)),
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
