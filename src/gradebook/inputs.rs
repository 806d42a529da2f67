//! Reads and hashes an assignment's downloads and roster. A batch stores the hashes, so that later commands can tell
//! when its grades are out of date.

use std::path::PathBuf;

use crate::{
    cache::Key,
    course::{Assignment, Course, late::Rate},
    error::{Result, usage},
    roster::Roster,
    submission::{self, Download, Reader, Selector},
};

pub fn read_downloads(
    course: &Course,
    assignment: &Assignment,
    reader: &Reader,
    selector: &Selector,
) -> Result<Vec<Download>> {
    let read = |path: &PathBuf| {
        let path = course.root.join(path);
        if path.exists() {
            return submission::read_class(reader, selector, &path);
        }
        Err(match &*assignment.at("hand_ins") {
            "" => usage!(
                "{}: there is no such folder or archive; name the class's hand-ins, as in `grader batch submissions.zip`",
                path.display()
            ),
            at => usage!(
                "{at}there is no folder or archive {}; put the download there, or correct its name",
                path.display()
            ),
        })
    };
    assignment.hand_ins.iter().map(read).collect()
}

/// One hash of all the downloads, as they lie on the disk.
pub fn digest_of(course: &Course, downloads: &[PathBuf]) -> Result<String> {
    let add =
        |key: Key, path: &PathBuf| Ok(key.with(submission::digest_of(&course.root.join(path))?));
    Ok(downloads.iter().try_fold(Key::default(), add)?.finish())
}

/// The assignment's roster, with its groups.
pub fn read_roster(course: &Course, assignment: &Assignment) -> Result<Option<Roster>> {
    let (roster, groups) = (assignment.roster.as_deref(), assignment.groups.as_deref());
    Roster::with_groups(&course.root, roster, groups)
}

pub fn roster_digest(roster: Option<&Roster>, assignment: &Assignment) -> Option<String> {
    Some(roster?.digest(assignment.late.rate != Rate::None))
}
