//! Ties each mark and override to the version of the work that it was written for.
//!
//! A row needs no version while its student has handed in one thing. Once there is other work, a batch writes the
//! version into the row, so that any TA who has the files is asked whether the row still holds.

use crate::model::{Mark, Override, StudentResult};

/// The version of a row that may have been written before or after a download was added.
pub const UNKNOWN: &str = "unknown";

/// The version to write into a row that has none, if it needs one. `read` is the version that its writer could read.
fn to_write(read: Option<String>, new: &StudentResult) -> Option<String> {
    let is_added = new.added_in.is_some();
    match read {
        Some(read) => (is_added || read != new.version()).then_some(read),
        None => is_added.then(|| UNKNOWN.into()),
    }
}

/// A spreadsheet that had the file open saves a row without the version that a batch gave it.
fn version_it_had(mark: &Mark, old: &StudentResult) -> Option<String> {
    let is_the_row = |known: &&Mark| {
        let version = known.version.clone();
        known.says_the_same(&Mark {
            version,
            ..mark.clone()
        })
    };
    old.marks.iter().find(is_the_row)?.version.clone()
}

/// A new row may also be about work that arrives with it, if there was none to read before.
fn read_by_override(row: &Override, old: &StudentResult, new: &StudentResult) -> String {
    let known = old
        .by_hand
        .as_ref()
        .filter(|known| (known.points, known.add) == (row.points, row.add));
    if let Some(version) = known.and_then(|known| known.version.clone()) {
        return version;
    }
    let is_about_old = known.is_some() || old.program.is_some() || row.points.is_some();
    let is_same_choice = old.named_file() == new.named_file();
    if is_about_old && is_same_choice {
        old.version()
    } else {
        new.version()
    }
}

/// Gives a version to those of the new result's rows that need one. `old` is the student's standing result.
pub fn add_versions(new: &mut StudentResult, old: Option<&StudentResult>) {
    let mut marks = match old {
        Some(old) => super::marks::dated(new.marks.clone(), old, new),
        None => new.marks.clone(),
    };
    for mark in marks.iter_mut().filter(|mark| mark.version.is_none()) {
        let read = mark.earlier_version.take().or(old.map(|_| new.version()));
        let read = old.and_then(|old| version_it_had(mark, old)).or(read);
        mark.version = to_write(read, new);
    }
    new.marks = marks;
    if let Some(mut row) = new
        .by_hand
        .clone()
        .filter(|row| row.version.is_none() && row.moves_score())
    {
        row.version = to_write(old.map(|old| read_by_override(&row, old, new)), new);
        new.by_hand = Some(row);
    }
}
