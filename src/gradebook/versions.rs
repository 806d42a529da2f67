//! Ties each mark and override to the version of the work that it was written for.
//!
//! The first batch that counts a row writes the version into it. So any TA who has the course's files is asked
//! whether the row still holds, once the student has handed in other work.

use crate::course::marks::DEFAULT_FILE;
use crate::model::{Mark, Override, Points, StudentResult};

/// The version of a row that may have been written before or after a download was added.
pub const UNKNOWN: &str = "unknown";

/// The version for a row of a student who has no standing result, so that nothing shows what its writer could read.
fn first_version(new: &StudentResult) -> String {
    match has_had_other_work(new) {
        true => UNKNOWN.into(),
        false => new.version(),
    }
}

/// Whether a TA with an older copy of the course may have read other work than this.
fn has_had_other_work(result: &StudentResult) -> bool {
    result.graded.added_in.is_some() || result.graded.is_replacement
}

/// The version that the same row had in the standing result. A spreadsheet that had the file open saves the row without
/// the version that a batch gave it.
fn version_it_had(mark: &Mark, old: &StudentResult) -> Option<String> {
    let is_the_row = |known: &&Mark| known.has_the_same_content(mark);
    old.graded.marks.iter().find(is_the_row)?.version.clone()
}

/// The maximum that a row's points were given out of: the one in force when the row was written, unless the points
/// exceed that.
fn maximum_of(mark: &Mark, new: &StudentResult, old: Option<&StudentResult>) -> Option<Points> {
    let points = mark.points?;
    let in_result = |result: &StudentResult| {
        let item = result.items().iter().find(|item| item.name == mark.item)?;
        Some(item.max_score)
    };
    let earlier = old.and_then(|old| {
        let known = old
            .graded
            .marks
            .iter()
            .find(|own| own.has_the_same_content(mark));
        known.and_then(|known| known.out_of).or(in_result(old))
    });
    earlier.filter(|&most| points <= most).or(in_result(new))
}

/// The version of the work that an override without one was written for. That is usually the standing work, but a new
/// row may be about work that arrives with it, if there was none to read before.
fn version_for_override(row: &Override, old: &StudentResult, new: &StudentResult) -> String {
    let known = old
        .graded
        .override_row
        .as_ref()
        .filter(|known| (known.points, known.add) == (row.points, row.add));
    if let Some(version) = known.and_then(|known| known.version.clone()) {
        return version;
    }
    // An older release stored no version, and the row may be from before the download that was added last.
    // So may one that comes from another TA.
    if (known.is_some() || row.may_predate_hand_in)
        && old.version() == new.version()
        && has_had_other_work(new)
    {
        return UNKNOWN.into();
    }
    let is_about_old = known.is_some() || old.judged.program.is_some() || row.points.is_some();
    let is_same_choice = old.named_file() == new.named_file();
    if is_about_old && is_same_choice {
        old.version()
    } else {
        new.version()
    }
}

/// Gives a version to each of the new result's rows that has none, and a maximum to each mark.
/// `old` is the student's standing result.
pub fn add_versions(new: &mut StudentResult, old: Option<&StudentResult>) {
    new.graded.is_replacement = old.is_some_and(|old| {
        let is_other_work = old.judged.program.is_some()
            && old.named_file() == new.named_file()
            && old.version() != new.version();
        old.graded.is_replacement || is_other_work
    });
    let mut marks = match old {
        Some(old) => super::marks::with_earlier_versions(new.graded.marks.clone(), old, new),
        None => new.graded.marks.clone(),
    };
    for mark in marks.iter_mut().filter(|mark| mark.version.is_none()) {
        // Another TA may have marked in a copy of the course that lacked the last download.
        let read = mark
            .earlier_version
            .take()
            .unwrap_or(match mark.sheet == DEFAULT_FILE {
                true => new.version_for_marks(),
                false => first_version(new),
            });
        mark.version = Some(old.map_or(first_version(new), |old| {
            version_it_had(mark, old).unwrap_or(read)
        }));
    }
    for mark in marks.iter_mut().filter(|mark| mark.out_of.is_none()) {
        mark.out_of = maximum_of(mark, new, old);
    }
    new.graded.marks = marks;
    if let Some(mut row) = new
        .graded
        .override_row
        .clone()
        .filter(|row| row.version.is_none() && row.moves_score())
    {
        row.version = Some(old.map_or(first_version(new), |old| {
            version_for_override(&row, old, new)
        }));
        row.may_predate_hand_in = false;
        new.graded.override_row = Some(row);
    }
    let most = new.max_score;
    if let Some(row) = new
        .graded
        .override_row
        .as_mut()
        .filter(|row| row.out_of.is_none() && row.moves_score())
    {
        let known = old.and_then(|old| {
            let known = old
                .graded
                .override_row
                .as_ref()
                .filter(|own| (own.points, own.add) == (row.points, row.add))?;
            known.out_of.or(Some(old.max_score))
        });
        row.out_of = known.or(Some(most));
    }
}
