//! The state of the marking page's server: the class under today's marks, kept in step with the files.
//!
//! Other programs may change those files at any time, so they are checked again on every request.

use std::{
    collections::HashMap,
    fs,
    os::unix::fs::MetadataExt,
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{ReviewRequest, watch::LossWatch};
use crate::{
    cache::Key,
    class::regrade,
    course::{self, Assignment, AssignmentQuery, Course, is_chosen, marks, problem_name},
    error::{Result, suggest, usage},
    export,
    gradebook::{
        Gradebook,
        marks::is_to_do,
        open::{AssignmentGrades, no_class},
        publish::amend,
        questions,
    },
    languages::Languages,
    model::{Messages, ProblemInfo, Report, StudentResult},
    notebook::Template,
    platforms::shared_name,
};

/// How long the typing must pause before the class's reports are written again.
const PAUSE: Duration = Duration::from_millis(700);

/// All that the server knows. There is one, behind a lock, for all tabs.
pub struct ReviewState {
    pub request: ReviewRequest,
    pub course: Course,
    assignment: Assignment,
    pub folder: PathBuf,
    /// The marks file that new rows go to.
    pub sheet: String,
    pub languages: Languages,
    /// The staff's notebooks of each problem that has any.
    pub templates: HashMap<String, Vec<Template>>,
    /// The standing grades, as `class.json` has them.
    pub graded: Report,
    /// The same grades under today's marks and overrides.
    pub class: Report,
    pub watch: LossWatch,
    /// Why the files cannot be read. Nothing is saved meanwhile.
    pub read_error: Option<String>,
    /// A number that grows with every change, so that a tab can tell whether it is up to date.
    pub revision: u64,
    /// Warnings about the problems and the hand-ins that have changed since the batch.
    outdated: Vec<String>,
    /// Why the reports could not be written, if the last try failed.
    unpublished: Option<String>,
    /// When the marks last changed, if `class.json` does not have them yet.
    due_since: Option<Instant>,
    /// Whether a score has moved since the page was started.
    has_moved: bool,
    /// Fingerprints of `class.json` and of the staff's files, as they were when they were last read.
    stamps: [String; 2],
}

/// Refuses grades that cannot be marked: those of an older release, and those with another rubric than today's.
fn check(standing: &Gradebook, typed: &[String]) -> Result<()> {
    let problems = &standing.class.problems;
    if let Some(name) = typed
        .iter()
        .find(|typed| standing.class.problem(problem_name(typed)).is_none())
    {
        let names = Vec::from_iter(problems.iter().map(|problem| &problem.name));
        return Err(usage!(
            "--problem {name}: the last batch has no such problem; {}",
            suggest(name, &names)
        ));
    }
    let mut of_problem = problems.iter().filter_map(|info| match info.inputs {
        None => Some("these grades are from an earlier version of the grader".into()),
        Some(_) => standing.has_other_rubric(info).then(|| {
            format!(
                "the rubric of {} has changed since the last batch",
                info.name
            )
        }),
    });
    match of_problem.next() {
        Some(cause) => Err(usage!(
            "{cause}; {} first, which takes moments",
            standing.regrade_advice()
        )),
        None => Ok(()),
    }
}

/// Whether one hand-in counts for both results, as it does for the members of a group.
pub fn share_a_hand_in(one: &StudentResult, other: &StudentResult) -> bool {
    let is_one_group = one.person.group.is_some() && one.person.group == other.person.group;
    let uploads = one.graded.upload.as_ref().zip(other.graded.upload.as_ref());
    let is_one_upload = uploads.is_some_and(|(a, b)| shared_name(a) == shared_name(b));
    (is_one_group || is_one_upload)
        && one.problem == other.problem
        && one.version() == other.version()
}

impl ReviewState {
    pub fn open(request: ReviewRequest) -> Result<Self> {
        let wanted = AssignmentQuery {
            name: request.assignment.as_deref(),
            problems: &request.problems,
            ..AssignmentQuery::default()
        };
        let grades = AssignmentGrades::open(&request.root, &wanted, request.out.as_deref())?;
        check(&grades.gradebook()?, &request.problems)?;
        let graded = grades.gradebook()?.class.clone();
        let gradebook = grades.gradebook()?;
        let of_problem = |info: &ProblemInfo| {
            let problem = gradebook.problem_now(info).ok()?;
            Some((
                info.name.clone(),
                problem.task.notebooks()?.templates.clone(),
            ))
        };
        let templates = graded.problems.iter().filter_map(of_problem).collect();
        let mut review = Self {
            templates,
            sheet: marks::file_of(request.marker.as_deref())?,
            languages: Languages::load(&request.root.join("languages"))?,
            watch: LossWatch::new(&graded),
            class: graded.clone(),
            graded,
            request,
            course: grades.course,
            assignment: grades.assignment,
            folder: grades.folder,
            read_error: None,
            revision: 0,
            outdated: Vec::new(),
            unpublished: None,
            due_since: None,
            has_moved: false,
            stamps: Default::default(),
        };
        review.read(false).map(|()| review)
    }

    pub fn gradebook(&self) -> Gradebook<'_> {
        self.gradebook_with(&self.graded)
    }

    fn gradebook_with<'s>(&'s self, class: &'s Report) -> Gradebook<'s> {
        Gradebook {
            course: &self.course,
            assignment: &self.assignment,
            class,
        }
    }

    fn read_graded(&mut self) -> Result<()> {
        let grades = AssignmentGrades::load(
            self.course.clone(),
            self.assignment.clone(),
            Some(&self.folder),
        )?;
        self.graded = grades.class.ok_or_else(|| no_class(&self.folder))?;
        Ok(())
    }

    /// The results on the problems that the command line chose.
    pub fn results(&self) -> impl Iterator<Item = &StudentResult> {
        self.class
            .results
            .iter()
            .filter(|result| is_chosen(&self.request.problems, &result.problem))
    }

    /// The paths of the files of marks and overrides.
    fn sheets(&self) -> Vec<PathBuf> {
        let mut names = Vec::from_iter(marks::files(&self.course).into_iter().map(PathBuf::from));
        names.push(self.assignment.overrides_file());
        names.extend(
            self.assignment
                .overrides_files(&self.course)
                .unwrap_or_default(),
        );
        names.dedup();
        names
            .iter()
            .map(|name| self.course.root.join(name))
            .collect()
    }

    /// Those of them that LibreOffice has open, as its lock files show.
    fn open_elsewhere(&self) -> Vec<PathBuf> {
        let is_open = |path: &PathBuf| {
            path.with_file_name(format!(
                ".~lock.{}#",
                path.file_name().unwrap_or_default().to_string_lossy()
            ))
            .exists()
        };
        self.sheets().into_iter().filter(is_open).collect()
    }

    fn stamps_now(&self) -> [String; 2] {
        let about = self.folder.join("class.json").metadata().ok();
        let files = self
            .sheets()
            .into_iter()
            .chain([course::FILE, course::confirmed::FILE].map(|name| self.course.root.join(name)));
        let key = files.fold(Key::default(), |key, path| {
            key.with_debug(&path)
                .with(fs::read(path).unwrap_or_default())
        });
        [
            format!(
                "{:?}",
                about.map(|about| (about.ino(), about.len(), about.modified().ok()))
            ),
            key.with_debug(&self.open_elsewhere()).finish(),
        ]
    }

    /// Whether the staff's files are unchanged since they were read, so that each row is still at its line.
    pub fn has_same_files(&self) -> bool {
        self.stamps_now()[1] == self.stamps[1]
    }

    /// Reads the files again if they have changed. `is_own` says that the page itself made the change.
    fn read(&mut self, is_own: bool) -> Result<()> {
        let stamps = self.stamps_now();
        if stamps == self.stamps {
            return self
                .read_error
                .clone()
                .map_or(Ok(()), |read_error| Err(usage!("{read_error}")));
        }
        let has_other_class = stamps[0] != self.stamps[0];
        let was_read = !self.stamps[0].is_empty();
        (self.stamps, self.revision) = (stamps, self.revision + 1);
        self.course = Course::read(&self.course.root)?;
        self.assignment = self.course.assignment(&self.assignment.name)?;
        if has_other_class {
            self.read_graded()?;
            self.outdated = self.gradebook().changes();
        }
        self.class = self.gradebook().with_current_rows()?;
        self.watch.observe(&self.class, is_own);
        if has_other_class && was_read {
            self.watch.accept_others();
        }
        let stated = |result: &'_ StudentResult| {
            let by_hand = result.graded.override_row.clone().unwrap_or_default();
            (
                result.graded.marks.clone(),
                result
                    .questions
                    .iter()
                    .filter(|question| question.is_answered)
                    .count(),
                crate::model::Override {
                    file: String::new(),
                    ..by_hand
                },
            )
        };
        let is_published = self.class.results.iter().map(stated).eq(self
            .graded
            .results
            .iter()
            .map(stated));
        (self.due_since, self.read_error) = ((!is_published).then(Instant::now), None);
        Ok(())
    }

    /// Takes in what others have saved.
    pub fn refresh(&mut self) {
        self.read_error = self.read(false).err().map(|error| error.to_string());
    }

    /// Reads the files again after the page has saved to them.
    pub fn take_in_own_change(&mut self) {
        self.read_error = self.read(true).err().map(|error| error.to_string());
    }

    /// Writes today's marks into the standing grades and their reports. `trial` has the hand-ins that were graded
    /// again.
    pub fn publish(&mut self, trial: Option<&Report>) -> Result<()> {
        self.has_moved |= amend((&self.course, &self.assignment), &self.folder, |graded| {
            let graded = trial.map_or(Ok(graded.clone()), |trial| {
                regrade::with_regraded(graded, trial)
            })?;
            self.gradebook_with(&graded)
                .with_current_rows_and_graded_files()
        })?;
        // The problems and hand-ins need no second look for a change of one's own.
        let stamp = self.stamps_now()[0].clone();
        self.read_graded()?;
        (self.stamps, self.unpublished) = ([stamp, String::new()], None);
        self.refresh();
        Ok(())
    }

    /// Whether there are changes to publish, and it is safe to do so. Marks that the files have lost stay in
    /// `class.json` until a person has said that they may go.
    fn may_publish(&mut self) -> bool {
        self.refresh();
        self.due_since.is_some() && self.read_error.is_none() && self.watch.lost().next().is_none()
    }

    /// Publishes once the typing has paused.
    pub fn publish_when_quiet(&mut self) {
        let is_quiet = |since: Option<Instant>| since.is_some_and(|since| since.elapsed() > PAUSE);
        if is_quiet(self.due_since)
            && self.may_publish()
            && is_quiet(self.due_since)
            && self.unpublished.is_none()
        {
            self.unpublished = self
                .publish(None)
                .err()
                .map(|error| format!("The marks are saved, but the reports lack them: {error}"));
            self.revision += 1;
        }
    }

    /// The warnings to show at the top of the page.
    pub fn notices(&self) -> Vec<String> {
        let mut pairs = self.class.results.iter().zip(&self.graded.results);
        let other_file = pairs
            .any(|(now, graded)| now.named_file() != graded.named_file())
            .then(|| {
                format!(
                    "The overrides name another file than was graded; {}.",
                    self.gradebook().regrade_advice()
                )
            });
        let open = self.open_elsewhere().into_iter().map(|path| {
            format!("{} is open in a spreadsheet, which does not see what is saved here. Close it, or reload it before you save there.", path.display())
        });
        self.outdated
            .iter()
            .chain(&self.unpublished)
            .cloned()
            .chain(other_file)
            .chain(open)
            .collect()
    }

    /// How many hand-ins have been read, and of how many.
    pub fn progress(&self) -> (usize, usize) {
        let to_read = || {
            self.results()
                .filter(|result| result.status != crate::Status::Missing || is_to_do(result))
        };
        (
            to_read().filter(|result| !is_to_do(result)).count(),
            to_read().count(),
        )
    }

    /// Publishes the last changes, and returns the closing messages.
    pub fn close(&mut self) -> Result<Messages> {
        if self.may_publish() {
            self.publish(None)?;
        }
        let (done, all) = self.progress();
        let behind = (self.due_since.is_some() || self.read_error.is_some()).then(|| {
            format!(
                "the reports lack the last changes; {}, and read what it says",
                self.gradebook().regrade_advice()
            )
        });
        let exports = if self.has_moved {
            export::outdated_exports(&self.folder)
        } else {
            None
        };
        let is_in_doubt = |result: &&StudentResult| {
            result.items().iter().any(|item| item.is_disputed)
                || result.open_questions().next().is_some()
        };
        let disputes = questions::unscored(&Report::new(
            "batch",
            self.results().filter(is_in_doubt).cloned().collect(),
        ));
        Ok(Messages {
            lines: vec![
                String::new(),
                format!(
                    "{done} of {all} hand-ins are marked. Open {}",
                    self.folder.join("index.html").display()
                ),
            ],
            warnings: self
                .notices()
                .into_iter()
                .chain(disputes)
                .chain(self.read_error.clone())
                .chain(behind)
                .chain(exports)
                .collect(),
        })
    }
}
