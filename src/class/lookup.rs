//! Finds the work that an argument of `run`, `compare` or `stress` names: a path, a student's id, or `reference`.

use std::path::{Path, PathBuf};

use super::enrol::{self, Student};
use crate::{
    Workspace,
    course::{Course, Flags, REPORTS, is_chosen},
    error::{Result, usage},
    gradebook::{
        account::results_of,
        inputs,
        open::{AssignmentGrades, open_course},
    },
    grading::{Grading, StudentWork},
    judge::Judge,
    model::{Report, Status, StudentResult, Topic},
    roster::StudentIndex,
    submission::{self, HandIn, Reader, Work},
};

pub const REFERENCE: &str = "reference";

/// Finds work by an argument. It opens the course and its grades only if an argument may be a student's id, or an
/// assignment is named.
pub struct WorkFinder {
    grades: AssignmentGrades,
    /// The command's flags, which may narrow the assignment to some problems.
    flags: Flags,
}

impl WorkFinder {
    pub fn new(root: &Path, arguments: &[&Path], flags: Flags, out: Option<&Path>) -> Result<Self> {
        // A mistyped path is told as one, not as a student whom no assignment has.
        let names_a_student = |word: &&Path| {
            !word.exists() && *word != Path::new(REFERENCE) && word.components().count() == 1
        };
        let out = out.filter(|folder| folder.join("class.json").exists());
        let student = arguments.iter().copied().find(names_a_student);
        let needs_course = flags.assignment.is_some() || student.is_some();
        let course = if needs_course {
            open_course(root, out)?
        } else {
            Course::default()
        };
        let stated = course.find(&flags.query()).map_err(|error| match student {
            Some(word) if flags.assignment.is_none() => {
                usage!(
                    "{} is not a file; if it is a student, {error}",
                    word.display()
                )
            }
            _ => error,
        })?;
        let (assignment, _) = flags.laid_over(&course, &stated);
        let grades = if needs_course {
            AssignmentGrades::load(course, assignment, out)?
        } else {
            AssignmentGrades {
                folder: REPORTS.into(),
                class: None,
                course,
                assignment,
            }
        };
        Ok(Self { grades, flags })
    }

    /// The workspace with the assignment's problems.
    pub fn workspace(&self) -> Result<Workspace> {
        Workspace::of_assignment(
            &self.grades.course,
            &self.grades.assignment,
            self.flags.time_limit,
        )
    }

    pub fn accepts_outputs(&self) -> bool {
        self.grades.assignment.accept_outputs
    }

    /// The folder that the command's report goes to.
    pub fn reports(&self, out: Option<&Path>) -> PathBuf {
        out.unwrap_or(&self.grades.folder).to_owned()
    }

    /// Reads the student's hand-in from the downloads: the attempt at position `counted`, or else the last.
    fn hand_in(
        &self,
        grading: &Grading,
        reader: &Reader,
        id: &str,
        counted: Option<usize>,
    ) -> Result<Option<HandIn>> {
        let AssignmentGrades {
            course, assignment, ..
        } = &self.grades;
        let downloads = inputs::read_downloads(course, assignment, reader, &grading.selector())?;
        let mut roster = inputs::read_roster(course, assignment)?;
        let mut students = enrol::enrol(&downloads, roster.as_mut())?.students;
        let register = StudentIndex::new(
            students
                .iter()
                .map(|student| student.person.ids(&student.id)),
        );
        let Some(index) = register.find(id).map_err(|cause| usage!("{cause}"))? else {
            return Ok(None);
        };
        let Student {
            id, mut attempts, ..
        } = students.swap_remove(index);
        attempts.truncate(counted.map_or(usize::MAX, |position| position + 1));
        Ok(Some(HandIn {
            id,
            ..attempts.pop().unwrap_or_default().hand_in
        }))
    }

    /// The work that a standing result is for. `class.json` holds a program's sources, but outputs and data files must
    /// be read from the download again.
    fn graded_work(
        &self,
        grading: &Grading,
        reader: &Reader,
        result: &StudentResult,
        index: usize,
    ) -> Result<Work> {
        Ok(match (&result.judged.program, result.status) {
            (Some(program), _) if program.data.is_empty() => Work::Program(program.clone()),
            (_, Status::Missing) => Work::Missing(None),
            (_, Status::Unreadable) => {
                Work::Unreadable(result.judged.message.clone().unwrap_or_default())
            }
            _ => {
                let counted = result
                    .graded
                    .attempts
                    .iter()
                    .position(|attempt| attempt.counts);
                let hand_in =
                    self.hand_in(grading, reader, &format!("id:{}", result.student), counted)?;
                match hand_in.map(|hand_in| grading.selector().select(&hand_in).swap_remove(index))
                {
                    Some(Work::Missing(_) | Work::Doubtful(_)) | None => Work::Unreadable(
                        "the hand-in has moved since the last batch; name its folder".into(),
                    ),
                    Some(work) => work,
                }
            }
        })
    }

    /// A student's work on every problem, as the last batch graded it.
    fn graded(
        &self,
        grading: &Grading,
        reader: &Reader,
        class: &Report,
        results: &[StudentResult],
    ) -> Result<StudentWork> {
        let mut works = Vec::new();
        for (index, problem) in grading.problems.iter().enumerate() {
            let result = results.iter().find(|result| result.problem == problem.name);
            works.push(result.map_or(Ok(Work::Missing(None)), |result| {
                self.graded_work(grading, reader, result, index)
            })?);
        }
        if self.grades.gradebook_with(class).has_other_hand_ins() {
            grading.warn(Topic::OutOfDate.warning(format!("the hand-ins have changed since the last batch; this is {}'s work as it was graded then", results[0].student)));
        }
        Ok(StudentWork {
            student: results[0].student.clone(),
            works,
            standing: results.to_vec(),
        })
    }

    /// The work of the student with this id: from the standing grades if they are there, or else from the downloads.
    fn student(&self, grading: &Grading, reader: &Reader, id: &str) -> Result<StudentWork> {
        let mut suggestion = "there is no batch yet".to_owned();
        if let Some(class) = &self.grades.class {
            match results_of(class, id)? {
                Ok(results) => return self.graded(grading, reader, class, results),
                Err(others) => suggestion = others,
            }
        }
        match self.hand_in(grading, reader, id, None).ok().flatten() {
            Some(hand_in) => Ok(grading.select_work(&hand_in)),
            None => Err(usage!(
                "{id}: this is neither a file nor a student of the last batch; {suggestion}"
            )),
        }
    }

    /// The work that an argument names. A path wins over a student of the same name.
    pub fn find(
        &self,
        grading: &Grading,
        judge: &Judge,
        reader: &Reader,
        word: &Path,
    ) -> Result<StudentWork> {
        let mut handed = if word.exists() || word.components().count() > 1 {
            grading.require_work(&submission::read_one(reader, word)?, word)?
        } else if word == Path::new(REFERENCE) {
            grading.reference_work(judge)?
        } else {
            self.student(grading, reader, &word.to_string_lossy())?
        };
        for (work, _) in handed
            .works
            .iter_mut()
            .zip(&grading.problems)
            .filter(|(_, problem)| !is_chosen(&self.flags.problems, &problem.name))
        {
            *work = Work::Missing(None);
        }
        Ok(handed)
    }
}
