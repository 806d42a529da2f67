//! Opens a course, and the standing grades of one of its assignments. Every command goes through here.

use std::path::{Path, PathBuf};

use super::{Gradebook, upgrade};
use crate::{
    course::{Assignment, AssignmentQuery, Course},
    error::{Error, Result, usage},
    model::Report,
};

/// One assignment, with the grades that its last whole batch gave.
pub struct AssignmentGrades {
    pub course: Course,
    pub assignment: Assignment,
    /// Where its reports are.
    pub folder: PathBuf,
    /// `None` before the first batch.
    pub class: Option<Report>,
}

/// Reads `course.toml`, once any rules that an older release kept in `class.json` have been moved there.
pub fn open_course(root: &Path, out: Option<&Path>) -> Result<Course> {
    upgrade::move_rules_into_course(Course::read(root)?, out)
}

pub fn no_class(folder: &Path) -> Error {
    usage!(
        "{}: there is no class.json here; grade the whole class with `grader batch` first, since a trial does not count",
        folder.display()
    )
}

impl AssignmentGrades {
    /// `out` is the folder that `--out` names in place of the assignment's own.
    pub fn open(root: &Path, wanted: &AssignmentQuery, out: Option<&Path>) -> Result<Self> {
        let course = open_course(root, out)?;
        let assignment = course.find(wanted)?;
        Self::load(course, assignment, out)
    }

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

    /// Another report of the same assignment, beside the files that it should follow from.
    pub fn gradebook_with<'s>(&'s self, class: &'s Report) -> Gradebook<'s> {
        Gradebook {
            course: &self.course,
            assignment: &self.assignment,
            class,
        }
    }

    pub fn gradebook(&self) -> Result<Gradebook<'_>> {
        let class = self.class.as_ref().ok_or_else(|| no_class(&self.folder))?;
        Ok(self.gradebook_with(class))
    }
}
