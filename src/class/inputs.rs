//! The files that a batch reads: the downloads, the lists of students, and the overrides.

use std::path::PathBuf;

use crate::{
    cache::Key,
    course::{Assignment, Course, overrides},
    error::{Result, usage},
    model::ProblemInfo,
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
        match (path.exists(), &assignment.name) {
            (true, _) => submission::read_class(reader, selector, &path),
            (false, None) => Err(usage!(
                "{}: there is no such folder or archive; name the class's hand-ins, as in `grader batch submissions.zip`",
                path.display()
            )),
            (false, Some(_)) => Err(usage!(
                "{}there is no folder or archive {}; put the download there, or correct its name",
                assignment.at("hand_ins"),
                path.display()
            )),
        }
    };
    assignment.hand_ins.iter().map(read).collect()
}

pub fn digest_of(course: &Course, downloads: &[PathBuf]) -> Result<String> {
    let add =
        |key: Key, path: &PathBuf| Ok(key.with(submission::digest_of(&course.root.join(path))?));
    Ok(downloads.iter().try_fold(Key::default(), add)?.finish())
}

/// The file that is named, or else the usual one if it is there.
pub fn overrides_file(course: &Course, named: Option<PathBuf>) -> Option<PathBuf> {
    named.or_else(|| {
        Some(PathBuf::from(overrides::DEFAULT_FILE)).filter(|path| course.root.join(path).exists())
    })
}

/// The files that say who is in the class.
#[derive(Default)]
pub struct Lists {
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
}

impl Lists {
    /// The assignment's, or else those that a problem was graded with.
    pub fn of(assignment: Option<&Assignment>, graded: Option<&ProblemInfo>) -> Self {
        let stated = assignment.map(|own| (&own.roster, &own.groups));
        let paths = stated.or(graded.map(|info| (&info.roster, &info.groups)));
        paths
            .map(|(roster, groups)| Self {
                roster: roster.clone(),
                groups: groups.clone(),
            })
            .unwrap_or_default()
    }

    pub fn read(&self, course: &Course) -> Result<Option<Roster>> {
        Roster::with_groups(&course.root, self.roster.as_deref(), self.groups.as_deref())
    }
}
