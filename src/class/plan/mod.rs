//! Which assignment a batch is for, whether it is a trial, and what it writes into `course.toml`.
//!
//! A named assignment's first batch writes its flags there, and a later batch with other flags is a trial.
//! The flags of `default` are written there each time.

mod first_batch;

use std::path::{Path, PathBuf};

use super::BatchRequest;
use crate::{
    course::{Assignment, Course, Edit, FILE, Flags, is_chosen, late::Rate, problem_name},
    error::{Result, usage},
    gradebook::open::{AssignmentGrades, open_course},
    model::{DEFAULT_ASSIGNMENT, Report, Status},
    text,
};

/// What a batch is going to do, worked out from its flags and `course.toml` before anything is written.
pub struct Plan {
    /// The course as it will be once `edits` are saved.
    pub course: Course,
    /// The assignment, with the flags laid over it.
    pub assignment: Assignment,
    /// The problems to grade; all of the assignment's, if empty.
    pub problems: Vec<String>,
    /// Each way in which the flags differ from the assignment. Any of them makes the batch a trial.
    pub departures: Vec<String>,
    /// Whether the hand-ins would count if only `--add` were given.
    pub could_add: bool,
    /// The changes to `course.toml`.
    pub edits: Vec<Edit>,
    /// Whether the edits start a named assignment.
    pub is_first_batch: bool,
    /// The downloads of `default` that the edits take out.
    pub dropped: Vec<PathBuf>,
    /// The reports folder.
    pub out: PathBuf,
    /// The standing grades, if there are any.
    pub standing: Option<Report>,
}

/// The problems that `default` is in use for: those that its table lists, or else those that somebody handed in.
pub fn problems_of_default(course: &Course, out: Option<&Path>) -> Result<Vec<String>> {
    let stated = course.assignment(DEFAULT_ASSIGNMENT)?;
    if !stated.problems.is_empty() {
        return Ok(stated.problems);
    }
    let class = AssignmentGrades::load(course.clone(), stated, out)?.class;
    let results = class.into_iter().flat_map(|class| class.results);
    let handed_in = results.filter(|result| result.status != Status::Missing);
    let mut problems = Vec::from_iter(handed_in.map(|result| result.problem));
    problems.sort();
    problems.dedup();
    problems.retain(|problem| course.having(problem).next().is_none());
    Ok(problems)
}

impl Plan {
    pub fn new(root: &Path, request: &BatchRequest) -> Result<Self> {
        let (course, flags) = (open_course(root, request.out.as_deref())?, &request.flags);
        // A slip of the finger must not start an assignment.
        let is_new = |name: &&String| {
            let mut known = course.names().into_iter().chain([DEFAULT_ASSIGNMENT]);
            known.all(|known| text::squashed(known) != text::squashed(name))
                && (course.assignments.iter().all(Assignment::is_default)
                    || !flags.hand_ins.is_empty())
        };
        if let Some(name) = flags.assignment.as_ref().filter(is_new) {
            return Self::starting(course, name, request);
        }
        let mut wanted = flags.query();
        if flags.adds {
            wanted.hand_ins = &[];
        }
        // No download is named, so a batch of `default` can spoil nothing.
        if flags.hand_ins.is_empty()
            && flags.problems.is_empty()
            && course.named(DEFAULT_ASSIGNMENT).is_some()
        {
            wanted.name = wanted.name.or(Some(DEFAULT_ASSIGNMENT));
        }
        let stated = course.find(&wanted)?;
        let added = flags.new_hand_ins(&course, &stated);
        let has_one = |other: &&Assignment| {
            flags.adds && added.iter().any(|path| course.lists(&other.hand_ins, path))
        };
        if let Some(other) = course.assignments.iter().find(has_one) {
            return Err(usage!(
                "{}these are the hand-ins of {}, so they are not added to {}; check the download's name",
                other.at("hand_ins"),
                other.name,
                stated.name
            ));
        }
        if stated.is_default() {
            return Self::of_default(course, request);
        }
        let edit = (flags.adds && !added.is_empty())
            .then(|| course.appending(&stated.name, "hand_ins", &added));
        Self::with_edits(course, &stated.name, Vec::from_iter(edit), request)
    }

    /// The plan for the first batch of a named assignment.
    fn starting(course: Course, name: &str, request: &BatchRequest) -> Result<Self> {
        let edits = first_batch::edits(&course, name, &request.flags)?;
        Ok(Self {
            is_first_batch: true,
            ..Self::with_edits(course, name, edits, request)?
        })
    }

    /// The plan for a batch of `default`, whose flags become its rules.
    fn of_default(course: Course, request: &BatchRequest) -> Result<Self> {
        let (flags, stated) = (&request.flags, &course.assignment(DEFAULT_ASSIGNMENT)?);
        let mut changes = flags.changes_to(&course, stated);
        if flags.adds && !changes.hand_ins.is_empty() {
            if !stated
                .hand_ins
                .iter()
                .all(|path| course.root.join(path).exists())
                && course.named(&stated.name).is_none()
            {
                return Err(usage!(
                    "--add: there are no grades to add to; name all downloads, oldest first, as in `grader batch hw1.zip late.zip`"
                ));
            }
            changes.hand_ins =
                [stated.hand_ins.clone(), flags.new_hand_ins(&course, stated)].concat();
        } else if request.replaces
            && !flags.hand_ins.is_empty()
            && flags.hand_ins != stated.hand_ins
        {
            changes.hand_ins = flags.hand_ins.clone();
        }
        let has_new_rules = changes != Flags::default();
        if let [first, ..] = &flags.problems[..] {
            let taken = problems_of_default(&course, request.out.as_deref())?;
            let is_apart =
                !taken.is_empty() && !taken.iter().any(|name| is_chosen(&flags.problems, name));
            if is_apart && has_new_rules && flags.assignment.is_none() {
                // Other problems under other rules are another assignment, and must not change the grades of this one.
                let name = problem_name(first);
                return match course.named(name) {
                    None => Self::starting(course, name, request),
                    Some(_) => Err(usage!("give this assignment a name, with --assignment")),
                };
            }
            let typed = flags
                .problems
                .iter()
                .map(|typed| problem_name(typed).to_owned());
            let mut problems = Vec::from_iter(typed);
            if changes.hand_ins.is_empty() || flags.adds {
                problems.retain(|name| !taken.contains(name));
                problems.splice(0..0, taken);
            }
            if (has_new_rules || !stated.problems.is_empty()) && problems != stated.problems {
                changes.problems = problems;
            }
        }
        let edit = (changes != Flags::default()).then(|| course.setting(&stated.name, &changes));
        let listed = course
            .named(&stated.name)
            .into_iter()
            .flat_map(|own| &own.hand_ins);
        let is_dropped = |path: &&PathBuf| {
            !changes.hand_ins.is_empty() && !course.lists(&changes.hand_ins, path)
        };
        Ok(Self {
            dropped: listed.filter(is_dropped).cloned().collect(),
            ..Self::with_edits(course, &stated.name, Vec::from_iter(edit), request)?
        })
    }

    /// Refuses to drop a download of `default` unless the loss can be checked. Standing grades show what the batch
    /// would lose by it, so without them the TA must say what is meant. So must they for a shard, which writes its
    /// flags before anything is compared.
    pub fn check_dropped(&self, is_shard: bool) -> Result<()> {
        if self.dropped.is_empty() || (self.standing.is_some() && !is_shard) {
            return Ok(());
        }
        Err(usage!(
            "{FILE} has {} as this class's hand-ins. If these are more hand-ins for it, run the same command with --add; if they take its place, with --replace-class; if they are another assignment's, with --assignment NAME",
            text::listed(self.dropped.iter().map(|path| path.to_string_lossy()))
        ))
    }

    fn with_edits(
        course: Course,
        name: &str,
        edits: Vec<Edit>,
        request: &BatchRequest,
    ) -> Result<Self> {
        let flags = &request.flags;
        let has_due =
            flags.due.is_some() || course.named(name).is_some_and(|own| own.late.due.is_some());
        if matches!(flags.late_penalty, Some(Rate::Daily(_))) && !has_due {
            return Err(usage!(
                "--late-penalty: a penalty for each day needs --due, as in --due 2031-03-09T21:00-05:00"
            ));
        }
        let course = course.edited(&edits)?;
        let stated = course.find(&crate::course::AssignmentQuery {
            name: Some(name),
            ..flags.query()
        })?;
        let (assignment, departures) = flags.laid_over(&course, &stated);
        let could_add = departures.len() == 1 && !flags.new_hand_ins(&course, &stated).is_empty();
        let problems = flags
            .problems
            .iter()
            .map(|typed| problem_name(typed).to_owned());
        let grades = AssignmentGrades::load(course, assignment, request.out.as_deref())?;
        Ok(Self {
            course: grades.course,
            assignment: grades.assignment,
            problems: problems.collect(),
            departures,
            could_add,
            edits,
            is_first_batch: false,
            dropped: Vec::new(),
            out: grades.folder,
            standing: grades.class,
        })
    }

    /// Tells a TA who gave no flags that `default` still has those of earlier batches.
    pub fn note_on_rules(&self) -> Option<String> {
        let is_stated =
            self.assignment.is_default() && self.course.named(DEFAULT_ASSIGNMENT).is_some();
        is_stated.then(|| {
            format!(
                "Grading by [assignment.{DEFAULT_ASSIGNMENT}] in {FILE}: {}.",
                self.assignment.summary()
            )
        })
    }
}
