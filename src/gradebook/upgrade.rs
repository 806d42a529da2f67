//! Brings what older releases stored up to date.
//!
//! The `class.json` of a batch without an assignment alone held the downloads, the roster and the late penalty, and each problem could have its own.
//! They move into `course.toml` once: the first problems become the assignment `default`, and any that were graded
//! under other rules become an assignment that is named after them. Where `default` is another class, one that
//! `--out` kept apart is named after its folder.

use std::{
    cell::LazyCell,
    path::{Path, PathBuf},
};

use super::{
    history::{self, History},
    inputs, pair,
};
use crate::{
    cache::replace_file,
    course::{
        Assignment, Course, Edit, Flags, check_name,
        late::{LateRules, WrittenTime},
        overrides,
    },
    error::{AtPath, Result},
    model::{
        AssignmentInfo, Change, DEFAULT_ASSIGNMENT, HAND_IN_GONE, ProblemInfo, Report, Status,
        StudentResult,
    },
    report::Store,
    sheet::{Draft, Sheet},
};

/// The file that an old class's students are written to. The first release stored the students of its roster, and not
/// the roster's name.
const RECOVERED_ROSTER: &str = "default-roster.csv";

/// Where a problem's downloads are now. The stored paths are absolute, and the course's folder may have been moved or
/// copied since.
fn downloads(course: &Course, info: &ProblemInfo) -> Vec<PathBuf> {
    let stored = info.downloads();
    let moved_here = |path: &PathBuf| {
        let parts = Vec::from_iter(path.iter());
        let mut endings = (1..parts.len()).map(|start| PathBuf::from_iter(&parts[start..]));
        let found = endings.find(|ending| course.root.join(ending).exists());
        found.unwrap_or(path.clone())
    };
    let here = Vec::from_iter(stored.iter().map(moved_here));
    let is_the_same = || {
        let digest = inputs::digest_of(course, &here).ok();
        info.inputs.as_ref().map(|inputs| &inputs.hand_ins) == digest.as_ref()
    };
    let is_here = !stored.iter().all(|path| path.exists()) || is_the_same();
    let paths = if is_here { &here } else { &stored };
    paths.iter().map(|path| course.spell(path).into()).collect()
}

fn has_hand_ins(class: &Report, problem: &str) -> bool {
    let mut results = class.results_on(problem);
    results.any(|result| result.status != Status::Missing)
}

/// The flags that the problem was graded with, less those that `default` has without any.
fn rules_of(course: &Course, class: &Report, info: &ProblemInfo) -> Flags {
    let late = info.late_policy.as_ref().map(LateRules::from_policy);
    let had_roster = info.inputs.is_none()
        && class.students().any(|results| {
            results
                .iter()
                .all(|result| result.status == Status::Missing)
        });
    let flags = Flags {
        hand_ins: downloads(course, info),
        roster: info
            .roster
            .clone()
            .or(had_roster.then(|| RECOVERED_ROSTER.into())),
        groups: info.groups.clone(),
        overrides: info
            .overrides
            .clone()
            .filter(|path| path != Path::new(overrides::DEFAULT_FILE)),
        late_penalty: late.as_ref().map(|late| late.rate),
        due: late.and_then(|late| Some(WrittenTime::at(late.due?, &late.zone))),
        ignore_methods: info.ignored_methods.clone(),
        accept_outputs: class
            .results_on(&info.name)
            .any(|result| result.status == Status::Graded && result.judged.program.is_none()),
        ..Flags::default()
    };
    flags.changes_to(course, &course.blank_default())
}

/// The problems of an old `class.json` that were graded under one set of rules, and so become one assignment.
struct OldAssignment {
    name: String,
    rules: Flags,
    problems: Vec<String>,
}

/// Divides an old class into assignments, and names them. It leaves out problems that have since joined an assignment,
/// and assignments that nobody handed in.
fn parts(course: &Course, class: &Report, folder: &Path) -> Vec<OldAssignment> {
    let mut parts: Vec<OldAssignment> = Vec::new();
    let usual_folder = course.reports(DEFAULT_ASSIGNMENT, None);
    let is_apart = folder.canonicalize().ok() != usual_folder.canonicalize().ok();
    let is_free = |info: &&ProblemInfo| {
        // Classes that were kept apart may share their problems.
        let has_its_downloads = |owner: &Assignment| {
            downloads(course, info)
                .iter()
                .any(|path| course.lists(&owner.hand_ins, path))
        };
        course
            .having(&info.name)
            .all(|owner| owner.is_default() || (is_apart && !has_its_downloads(owner)))
    };
    for info in class.problems.iter().filter(is_free) {
        let rules = rules_of(course, class, info);
        match parts.iter_mut().find(|part| part.rules == rules) {
            Some(part) => part.problems.push(info.name.clone()),
            None => parts.push(OldAssignment {
                name: info.name.clone(),
                rules,
                problems: vec![info.name.clone()],
            }),
        }
    }
    parts.retain(|part| part.problems.iter().any(|name| has_hand_ins(class, name)));
    // `submissions/` comes first, and hw1.zip before hw2.zip.
    parts.sort_by(|a, b| a.rules.hand_ins.cmp(&b.rules.hand_ins));
    let is_default_taken = parts.first().is_some_and(|first| {
        let own = class
            .problem(&first.problems[0])
            .map(|info| downloads(course, info));
        let stated = course.named(DEFAULT_ASSIGNMENT);
        is_apart
            && (usual_folder.join("class.json").exists()
                || stated.is_some_and(|stated| own.as_ref() != Some(&stated.hand_ins)))
    });
    if let Some(first) = parts.first_mut()
        && is_default_taken
    {
        first.name = folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
    }
    for part in &mut parts {
        if course.named(&part.name).is_some() || check_name(&part.name).is_err() {
            let letters = part.name.chars().filter(|c| c.is_alphanumeric()).take(20);
            let stem = String::from_iter(letters);
            let mut names = (2..).map(|number| format!("{stem}{number}"));
            part.name = names
                .find(|name| course.named(name).is_none())
                .unwrap_or_default();
        }
    }
    if let Some(first) = parts.first_mut()
        && !is_default_taken
    {
        first.name = DEFAULT_ASSIGNMENT.into();
    }
    parts
}

impl OldAssignment {
    /// Whether it is `default` with no rules of its own, so that `course.toml` need not mention it.
    fn needs_no_table(&self) -> bool {
        self.rules == Flags::default() && self.name == DEFAULT_ASSIGNMENT
    }

    fn edit(&self, course: &Course) -> Edit {
        let mut flags = Flags {
            problems: self.problems.clone(),
            ..self.rules.clone()
        };
        if flags.hand_ins.is_empty() {
            flags.hand_ins = course.blank_default().hand_ins;
        }
        course.setting(&self.name, &flags)
    }

    /// The part's results, as a batch of its assignment would have stored them.
    fn class(&self, course: &Course, whole: &Report) -> Result<Report> {
        let name = self.name.clone();
        let assignment = if self.needs_no_table() {
            course.blank_default()
        } else {
            let edits = [Edit::Remove { name: name.clone() }, self.edit(course)];
            course.edited(&edits)?.assignment(&name)?
        };
        let mut class = whole.clone();
        class.keep_problems(|problem| self.problems.iter().any(|own| own == problem));
        for info in &mut class.problems {
            info.hand_ins = assignment.hand_ins.first().cloned();
            info.more_hand_ins = assignment.hand_ins[1..].to_vec();
            if let Some(inputs) = &mut info.inputs {
                inputs.rules = Some(assignment.digest());
            }
        }
        let problems = self.problems.clone();
        class.assignment = Some(AssignmentInfo { name, problems });
        Ok(class)
    }
}

/// Writes the old class's students to [`RECOVERED_ROSTER`].
fn recover_roster(course: &Course, class: &Report) -> Result<()> {
    let path = course.root.join(RECOVERED_ROSTER);
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(["id", "name", "email", "student number", "login"])
        .writing(&path)?;
    for result in class.students().map(|results| &results[0]) {
        let ids = result.person.other_ids.iter().map(String::as_str);
        let (emails, others): (Vec<_>, Vec<_>) = ids.partition(|id| id.contains('@'));
        let name = result.person.name.as_deref();
        let cells = [
            name,
            emails.first().copied(),
            others.first().copied(),
            others.get(1).copied(),
        ];
        let row = [&*result.student]
            .into_iter()
            .chain(cells.map(Option::unwrap_or_default));
        csv.write_record(row).writing(&path)?;
    }
    replace_file(&path, &csv.into_inner().writing(&path)?)
}

/// Writes one assignment's grades, pages and share of the history into its folder.
fn store(class: &Report, mut history: History, folder: &Path) -> Result<()> {
    history
        .changes
        .retain(|change| class.problem(&change.problem).is_some());
    let mut store = Store::open(folder)?;
    store.add_json(history::FILE, &history)?;
    store.add_json("class.json", class)?;
    store.add_pages("", class)?;
    store.commit()
}

/// Moves the rules that an old `class.json` kept into `course.toml`, and returns the course as it is then. The old
/// `class.json` is replaced last, so after a kill at any point the next command does the work again.
pub fn move_rules_into_course(course: Course, out: Option<&Path>) -> Result<Course> {
    let folder = course.reports(DEFAULT_ASSIGNMENT, out);
    let Some(whole) = Store::class(&folder)?.filter(|class| class.assignment.is_none()) else {
        return Ok(course);
    };
    let parts = parts(&course, &whole, &folder);
    if parts.iter().all(OldAssignment::needs_no_table) {
        return Ok(course);
    }
    let history = History::read(&folder)?;
    for part in &parts[1..] {
        let folder = course.reports(&part.name, None);
        store(&part.class(&course, &whole)?, history.clone(), &folder)?;
    }
    if parts
        .iter()
        .any(|part| part.rules.roster == Some(RECOVERED_ROSTER.into()))
    {
        recover_roster(&course, &whole)?;
    }
    let class = parts[0].class(&course, &whole)?;
    let unstated = parts
        .iter()
        .filter(|part| course.named(&part.name).is_none());
    let mut edits = Vec::new();
    for part in unstated {
        edits.push(part.edit(&course));
        let mut results = whole
            .results
            .iter()
            .filter(|result| part.problems.contains(&result.problem));
        let has_overrides = results.any(|result| result.graded.override_row.is_some());
        let usual = PathBuf::from(overrides::DEFAULT_FILE);
        if has_overrides && part.rules.overrides.is_none() {
            edits.push(course.appending(&part.name, "required_files", &[usual]));
        }
    }
    course.save(&edits)?;
    store(&class, history, &folder)?;
    Course::read(&course.root)
}

/// Reads the standing grades in a reports folder, in today's form.
pub fn read_class(course: &Course, folder: &Path) -> Result<Option<Report>> {
    let Some(mut class) = Store::class(folder)? else {
        return Ok(None);
    };
    ask_about_lost_hand_ins(&mut class, folder);
    if class.assignment.is_none()
        && let [only] = &parts(course, &class, folder)[..]
    {
        return only.class(course, &class).map(Some);
    }
    Ok(Some(class))
}

/// Older releases stored a 0 for a hand-in that had gone, and only their history tells it from another 0.
fn ask_about_lost_hand_ins(class: &mut Report, folder: &Path) {
    let is_zero = |result: &&mut StudentResult| {
        result.status == Status::Missing
            && result.questions.is_empty()
            && result.final_points().is_none()
    };
    let history = LazyCell::new(|| History::read(folder).unwrap_or_default());
    for result in class.results.iter_mut().filter(is_zero) {
        let is_own = |change: &&Change| {
            (&change.student, &change.problem) == (&result.student, &result.problem)
        };
        if history
            .changes
            .iter()
            .rfind(is_own)
            .is_some_and(|change| change.cause.starts_with(HAND_IN_GONE))
        {
            result.questions.push(pair::hand_in_gone());
            result.score = None;
        }
    }
}

/// Reads a file of overrides. The first release took `comment` for the staff's own note, and later ones show it to
/// students once the file has further columns. So that heading is changed to `reason` before any column is added.
/// A spreadsheet may save the old heading again, which the notes in `standing` then give away.
pub fn read_overrides(path: &Path, standing: Option<&Report>) -> Result<Sheet> {
    let sheet = Sheet::read(path, overrides::is_heading)?;
    let notes = standing
        .into_iter()
        .flat_map(|class| &class.results)
        .filter_map(|result| {
            let messages = result
                .graded
                .adjustment
                .as_ref()
                .and_then(|own| own.reason.strip_prefix("override: "));
            result
                .graded
                .override_row
                .as_ref()
                .map(|row| &*row.reason)
                .or(messages)
        });
    let notes = Vec::from_iter(notes.filter(|note| !note.is_empty()));
    let is_private = overrides::comment_as_reason(&sheet);
    let Some(column) = is_private.or_else(|| overrides::comment_with_note(&sheet, &notes)) else {
        return Ok(sheet);
    };
    let mut draft = Draft::open(path, overrides::HEADER, overrides::is_heading)?;
    draft.rename(column, overrides::REASON[0]);
    match draft.save() {
        // A file that cannot be written is safe for as long as it has the old columns.
        Err(_) if is_private.is_some() => Ok(sheet),
        saved => saved.and_then(|()| draft.outcome()),
    }
}
