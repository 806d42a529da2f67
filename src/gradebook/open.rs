//! Opens a course, and the standing grades of one of its assignments.
//!
//! Every command goes through here, so that none sees the files of an older release before they are upgraded.

use std::path::{Path, PathBuf};

use super::{Gradebook, upgrade};
use crate::{
    course::{Assignment, AssignmentQuery, Course},
    error::{Error, Result, usage},
    model::Report,
};

/// One assignment, with its standing grades if it has any.
pub struct AssignmentGrades {
    pub course: Course,
    pub assignment: Assignment,
    /// The assignment's reports folder.
    pub folder: PathBuf,
    /// The content of `class.json`; `None` before the first batch.
    pub class: Option<Report>,
}

/// Reads `course.toml`, once any rules that an older release kept in `class.json` have been moved there.
pub fn open_course(root: &Path, out: Option<&Path>) -> Result<Course> {
    upgrade::move_rules_into_course(Course::read(root)?, out)
}

/// The error for a command that needs grades, where there are none yet.
pub fn no_class(folder: &Path) -> Error {
    usage!(
        "{}: there is no class.json here; grade the whole class with `grader batch` first, since a trial does not count",
        folder.display()
    )
}

impl AssignmentGrades {
    /// Opens the assignment that a command line means. `out` is the folder that `--out` names in place of the
    /// assignment's own.
    pub fn open(root: &Path, wanted: &AssignmentQuery, out: Option<&Path>) -> Result<Self> {
        let course = open_course(root, out)?;
        let assignment = course.find(wanted)?;
        Self::load(course, assignment, out)
    }

    /// Reads the grades of an assignment that is already known.
    pub fn load(course: Course, assignment: Assignment, out: Option<&Path>) -> Result<Self> {
        let folder = course.reports(&assignment.name, out);
        let class = upgrade::read_class(&course, &folder)?;
        if let Some(other) = class.as_ref().map(Report::assignment_name)
            && out.is_some()
            && other != assignment.name
        {
            return Err(usage!(
                "{}: it holds the grades of {other}; add --assignment {other} if that is meant, leave out --out, or give each assignment a folder of its own",
                folder.display(),
            ));
        }
        Ok(Self {
            course,
            assignment,
            folder,
            class,
        })
    }

    /// A gradebook of another report of the same assignment, such as one narrowed to some problems.
    pub fn gradebook_with<'s>(&'s self, class: &'s Report) -> Gradebook<'s> {
        Gradebook {
            course: &self.course,
            assignment: &self.assignment,
            class,
        }
    }

    /// The gradebook of the standing grades. It fails before the first batch.
    pub fn gradebook(&self) -> Result<Gradebook<'_>> {
        let class = self.class.as_ref().ok_or_else(|| no_class(&self.folder))?;
        Ok(self.gradebook_with(class))
    }
}
