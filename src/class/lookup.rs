//! The work that a word on the command line names: a path, a student, or `reference`.

use std::path::{Path, PathBuf};

use super::{
    enrol::{self, Student},
    freshness::Standing,
    inputs, plan,
};
use crate::{
    Workspace,
    course::{Assignment, Course, Flags, is_chosen},
    error::{Result, usage},
    grading::{Grading, Handed},
    judge::Judge,
    model::{Report, Status, StudentResult},
    roster::Register,
    submission::{self, HandIn, Reader, Work},
};

pub const REFERENCE: &str = "reference";

/// Where students are looked up. Paths alone need no course.
#[derive(Default)]
pub struct Scope {
    course: Course,
    assignment: Assignment,
    /// The problems that the command line narrows the assignment to.
    flags: Flags,
    standing: Option<Report>,
}

/// The inner error suggests other ids for one that nobody has.
pub fn results_of<'r>(class: &'r Report, id: &str) -> Result<Result<&'r [StudentResult], String>> {
    let students: Vec<&[StudentResult]> = class.students().collect();
    let register = Register::new(
        students
            .iter()
            .map(|results| results.iter().flat_map(StudentResult::ids).collect()),
    );
    let found = register.find(id).map_err(|cause| usage!("{cause}"))?;
    Ok(found
        .map(|index| students[index])
        .ok_or_else(|| register.suggest(id)))
}

impl Scope {
    pub fn of(root: &Path, words: &[&Path], flags: Flags, out: Option<&Path>) -> Result<Self> {
        // A mistyped path is told as one, not as a student whom no assignment has.
        let names_a_student = |word: &&Path| {
            !word.exists() && *word != Path::new(REFERENCE) && word.components().count() == 1
        };
        let course = if flags.assignment.is_some() || words.iter().any(names_a_student) {
            Course::read(root)?
        } else {
            return Ok(Self {
                assignment: flags.unnamed(&Course::default()),
                flags,
                ..Self::default()
            });
        };
        let assignment = match course.find(&flags.wanted()) {
            Ok(Some(stated)) => flags.laid_over(&course, stated).0,
            Ok(None) => flags.unnamed(&course),
            Err(error) if flags.assignment.is_some() => return Err(error),
            Err(error) => {
                return Err(usage!(
                    "{} is no file; if it is a student, {error}",
                    words
                        .iter()
                        .find(|word| names_a_student(word))
                        .map_or(Path::new(""), |word| word)
                        .display()
                ));
            }
        };
        let name = assignment.name.as_deref();
        let out = out.filter(|folder| folder.join("class.json").exists());
        let standing = plan::standing(&course, name, out)?.1;
        Ok(Self {
            course,
            assignment,
            flags,
            standing,
        })
    }

    pub fn workspace(&self) -> Result<Workspace> {
        super::workspace_of(&self.course, &self.assignment, self.flags.time_limit)
    }

    pub fn accepts_outputs(&self) -> bool {
        self.assignment.accept_outputs
    }

    pub fn reports(&self, out: Option<&Path>) -> PathBuf {
        self.course.reports(self.assignment.name.as_deref(), out)
    }

    /// The student's hand-in in these downloads: the attempt that counted, or else the last.
    fn hand_in(
        &self,
        grading: &Grading,
        reader: &Reader,
        source: &Assignment,
        id: &str,
        counted: Option<usize>,
    ) -> Result<Option<HandIn>> {
        let downloads = inputs::read_downloads(&self.course, source, reader, &grading.selector())?;
        let mut roster = inputs::Lists::of(Some(source), None).read(&self.course)?;
        let mut students = enrol::enrol(&downloads, roster.as_mut())?.students;
        let register = Register::new(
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

    /// `class.json` holds the programs themselves; outputs and data files are read again from where they were.
    fn graded_work(
        &self,
        grading: &Grading,
        reader: &Reader,
        class: &Report,
        result: &StudentResult,
        index: usize,
    ) -> Result<Work> {
        let info = class.problem(&result.problem).cloned().unwrap_or_default();
        Ok(match (&result.program, result.status) {
            (Some(program), _) if program.data.is_empty() => Work::Program(program.clone()),
            (_, Status::Missing) => Work::Missing(None),
            (_, Status::Unreadable) => Work::Unreadable(result.message.clone().unwrap_or_default()),
            _ => {
                let mut source = self.assignment.clone();
                (source.hand_ins, source.roster, source.groups) =
                    (info.downloads(), info.roster, info.groups);
                let counted = result.attempts.iter().position(|attempt| attempt.counts);
                let hand_in = self.hand_in(
                    grading,
                    reader,
                    &source,
                    &format!("id:{}", result.student),
                    counted,
                )?;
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

    fn graded(
        &self,
        grading: &Grading,
        reader: &Reader,
        class: &Report,
        results: &[StudentResult],
    ) -> Result<Handed> {
        let mut works = Vec::new();
        for (index, problem) in grading.problems.iter().enumerate() {
            let result = results.iter().find(|result| result.problem == problem.name);
            works.push(result.map_or(Ok(Work::Missing(None)), |result| {
                self.graded_work(grading, reader, class, result, index)
            })?);
        }
        let standing = Standing {
            course: &self.course,
            assignment: self
                .assignment
                .name
                .as_deref()
                .and_then(|name| self.course.named(name)),
            class,
        };
        if standing.has_other_hand_ins() {
            grading.warn(format!("the hand-ins have changed since the last batch; this is {}'s work as it was graded then", results[0].student));
        }
        Ok(Handed {
            student: results[0].student.clone(),
            works,
            standing: results.to_vec(),
        })
    }

    fn student(&self, grading: &Grading, reader: &Reader, id: &str) -> Result<Handed> {
        let mut suggestion = "there is no batch yet".to_owned();
        if let Some(class) = &self.standing {
            match results_of(class, id)? {
                Ok(results) => return self.graded(grading, reader, class, results),
                Err(others) => suggestion = others,
            }
        }
        match self
            .hand_in(grading, reader, &self.assignment, id, None)
            .ok()
            .flatten()
        {
            Some(hand_in) => Ok(grading.handed(&hand_in)),
            None => Err(usage!(
                "{id}: this is no file, and no student of the last batch; {suggestion}"
            )),
        }
    }

    /// A path wins over a student of the same name.
    pub fn find(
        &self,
        grading: &Grading,
        judge: &Judge,
        reader: &Reader,
        word: &Path,
    ) -> Result<Handed> {
        let mut handed = if word.exists() || word.components().count() > 1 {
            grading.sorted_out(&submission::read_one(reader, word)?, word)?
        } else if word == Path::new(REFERENCE) {
            grading.references(judge)?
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
