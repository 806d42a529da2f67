//! The state of the marking page's server: the class under today's marks, kept in step with the files.
//!
//! Other programs may change those files at any time, so they are checked again on every request.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, HashMap},
    fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{
    ReviewRequest,
    mask::NameMask,
    number_keys::NumberKeys,
    parts::{self, Part},
    stamps::{Stamps, open_elsewhere},
    watch::{Journal, LossWatch},
};
use crate::{
    cache::replace_file,
    class::regrade,
    course::{Assignment, AssignmentQuery, Course, is_chosen, marks, problem_name},
    error::{AtPath, Result, suggest, usage},
    export,
    gradebook::{
        Gradebook, inputs,
        open::{AssignmentGrades, no_class},
        publish::amend,
        questions,
    },
    languages::Languages,
    model::{Messages, Override, Report, StudentResult, Topic, Warning},
    notebook::Template,
    platforms::shared_name,
    problem::rubric,
};

/// How long the typing must pause before the class's reports are written again.
const PAUSE: Duration = Duration::from_millis(700);

/// All that the server knows. There is one, behind a lock, for all tabs.
pub struct ReviewState {
    pub request: ReviewRequest,
    pub course: Course,
    pub assignment: Assignment,
    pub folder: PathBuf,
    /// The marks file that new rows go to.
    pub sheet: String,
    pub languages: Languages,
    /// The staff's notebooks of each problem that has any.
    pub templates: HashMap<String, Vec<Template>>,
    /// The folder of each problem that the course has.
    pub problem_folders: BTreeMap<String, PathBuf>,
    /// The standing grades as `class.json` has them, but with today's deductions in each rubric.
    pub graded: Report,
    /// Whether those deductions differ from the ones in `class.json`.
    has_other_deductions: bool,
    pub number_keys: NumberKeys,
    /// The same grades under today's marks and overrides.
    pub class: Report,
    /// The sections, the shares and the sets of alike hand-ins.
    pub parts: Vec<Part>,
    /// The mask for the whole class's names, which is made when a tab first hides them.
    class_mask: OnceCell<NameMask>,
    pub watch: LossWatch,
    /// Why the files cannot be read. Nothing is saved meanwhile.
    pub read_error: Option<String>,
    /// A number that grows with every change, so that a tab can tell whether it is up to date.
    pub revision: u64,
    /// Warnings about the problems and the hand-ins that have changed since the batch.
    pub outdated: Vec<String>,
    /// Why the reports could not be written, if the last try failed.
    unpublished: Option<String>,
    /// When the marks last changed, if `class.json` does not have them yet.
    due_since: Option<Instant>,
    /// Whether a score has moved since the page was started.
    pub has_moved: bool,
    /// The files' fingerprints when they were last read.
    stamps: Stamps,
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
            "{cause}; {} first, which runs only what has changed",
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
        let (mut templates, mut problem_folders) = (HashMap::new(), BTreeMap::new());
        for info in &graded.problems {
            if let Ok(problem) = gradebook.problem_now(info) {
                let notebooks = problem.task.notebooks();
                templates.extend(notebooks.map(|own| (info.name.clone(), own.templates.clone())));
                problem_folders.insert(info.name.clone(), problem.folder);
            }
        }
        let mut review = Self {
            templates,
            problem_folders,
            has_other_deductions: false,
            number_keys: NumberKeys::default(),
            parts: Vec::new(),
            class_mask: OnceCell::new(),
            sheet: marks::file_of(request.marker.as_deref())?,
            languages: Languages::load(&request.root.join("languages"))?,
            watch: LossWatch::default(),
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
        review.watch = LossWatch::new(&review.graded, review.stored_journal());
        review.read(false)?;
        parts::check_request(&review.request, &review.parts)?;
        Ok(review)
    }

    fn journal_file(&self) -> PathBuf {
        self.folder.join(format!(".{}.journal", self.sheet))
    }

    /// The journal that the last page left. Without one, only the standing grades show what was lost.
    fn stored_journal(&self) -> Journal {
        let bytes = fs::read(self.journal_file()).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn store_journal(&self) -> Result<()> {
        let path = self.journal_file();
        replace_file(
            &path,
            &serde_json::to_vec(&self.watch.journal).writing(&path)?,
        )
    }

    pub fn class_mask(&self) -> &NameMask {
        self.class_mask
            .get_or_init(|| NameMask::of_class(&self.class))
    }

    /// Gives each rubric the deductions that its `problem.toml` has now. Returns whether any differ.
    fn refresh_deductions(&self, class: &mut Report) -> Result<bool> {
        let before = class.problems.clone();
        for info in &mut class.problems {
            if let Some(folder) = self.problem_folders.get(&info.name) {
                rubric::refresh_deductions(folder, &mut info.rubric)?;
            }
        }
        Ok(before != class.problems)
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
        // The freshness check reports a roster that cannot be read.
        let roster = inputs::read_roster(&self.course, &self.assignment).unwrap_or_default();
        self.parts = parts::all(&self.graded, roster.as_ref(), &self.request);
        self.has_other_deductions = false;
        Ok(())
    }

    /// The results on the problems that the command line chose.
    pub fn results(&self) -> impl Iterator<Item = &StudentResult> {
        self.class
            .results
            .iter()
            .filter(|result| is_chosen(&self.request.problems, &result.problem))
    }

    fn stamps_now(&self) -> Stamps {
        let folders = self.problem_folders.values();
        let problem_files = folders.map(|folder| rubric::file_in(folder));
        Stamps::now(
            (&self.course, &self.assignment),
            &self.folder,
            problem_files,
        )
    }

    /// Whether the staff's files are unchanged since they were read, so that each row is still at its line.
    pub fn has_same_files(&self) -> bool {
        self.stamps_now().rows == self.stamps.rows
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
        let has_other_class = stamps.class != self.stamps.class;
        let has_other_problems = stamps.problems != self.stamps.problems;
        let was_read = !self.stamps.class.is_empty();
        (self.stamps, self.revision) = (stamps, self.revision + 1);
        self.course = Course::read(&self.course.root)?;
        self.assignment = self.course.assignment(&self.assignment.name)?;
        if has_other_class {
            self.read_graded()?;
            self.class_mask.take();
        }
        let mut graded = self.graded.clone();
        self.has_other_deductions |= self.refresh_deductions(&mut graded)?;
        self.graded = graded;
        let keys_file = self.folder.join(format!(".{}.keys", self.sheet));
        self.number_keys = NumberKeys::refreshed(&keys_file, &self.graded.problems)?;
        if has_other_class || (has_other_problems && !is_own) {
            let changes = self.gradebook().changes();
            self.outdated = Vec::from_iter(changes.iter().map(|change| change.text().into()));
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
                Override {
                    file: String::new(),
                    ..by_hand
                },
            )
        };
        let is_published = !self.has_other_deductions
            && self
                .class
                .results
                .iter()
                .map(stated)
                .eq(self.graded.results.iter().map(stated));
        if is_published && self.watch.lost().next().is_none() {
            self.watch.note_published();
        }
        (self.due_since, self.read_error) = ((!is_published).then(Instant::now), None);
        Ok(())
    }

    /// Takes in what others have saved.
    pub fn refresh(&mut self) {
        self.read_error = self.read(false).err().map(|error| error.to_string());
    }

    /// Reads the files again after the page has saved to them.
    pub fn take_in_own_change(&mut self) -> Result<()> {
        self.read_error = self.read(true).err().map(|error| error.to_string());
        self.store_journal()
    }

    /// Writes today's marks into the standing grades and their reports. `trial` has the hand-ins that were graded
    /// again.
    pub fn publish(&mut self, trial: Option<&Report>) -> Result<()> {
        self.has_moved |= amend((&self.course, &self.assignment), &self.folder, |graded| {
            let mut graded = graded.clone();
            self.refresh_deductions(&mut graded)?;
            if let Some(trial) = trial {
                graded = regrade::with_regraded(&graded, trial)?;
            }
            self.gradebook_with(&graded)
                .with_current_rows_and_graded_files()
        })?;
        // The problems and hand-ins need no second look for a change of one's own.
        let class = self.stamps_now().class;
        self.read_graded()?;
        (self.stamps.class, self.stamps.rows) = (class, String::new());
        self.unpublished = None;
        self.refresh();
        self.store_journal()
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
    pub fn notices(&self) -> Vec<Warning> {
        let mut pairs = self.class.results.iter().zip(&self.graded.results);
        let other_file = pairs
            .any(|(now, graded)| now.named_file() != graded.named_file())
            .then(|| {
                Topic::OutOfDate.warning(format!(
                    "Another file is named than was graded; {}.",
                    self.gradebook().regrade_advice()
                ))
            });
        let open = open_elsewhere(&self.course, &self.assignment).into_iter().map(|path| {
            Topic::MarksFile.warning(format!("{} is open in a spreadsheet, which does not see what is saved here. Close it, or reload it before you save there.", path.display()))
        });
        self.outdated
            .iter()
            .chain(&self.unpublished)
            .map(|cause| Topic::OutOfDate.warning(cause))
            .chain(other_file)
            .chain(open)
            .collect()
    }

    /// Publishes the last changes, and returns the closing messages.
    pub fn close(&mut self) -> Result<Messages> {
        if self.may_publish() {
            self.publish(None)?;
        }
        let part = parts::first(&self.request, &self.parts);
        let (done, all) = parts::progress(self.results(), part);
        let scope = part.map(|part| format!(" of {}", part.name));
        let behind = (self.due_since.is_some() || self.read_error.is_some()).then(|| {
            Topic::OutOfDate.warning(format!(
                "the reports lack the last changes; {}, and read what it says",
                self.gradebook().regrade_advice()
            ))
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
                    "{done} of {all} hand-ins{} are marked. Open {}",
                    scope.unwrap_or_default(),
                    self.folder.join("index.html").display()
                ),
            ],
            warnings: self
                .notices()
                .into_iter()
                .chain(disputes)
                .chain(
                    self.read_error
                        .iter()
                        .map(|error| Topic::MarksFile.warning(error)),
                )
                .chain(behind)
                .chain(exports)
                .collect(),
        })
    }
}
