//! Reads and writes the files in which the staff state a course's rules: `course.toml`, the overrides, the marks and
//! `confirmed.txt`. It also has the flags that say the same things.
//!
//! It knows nothing of running programs.

pub mod confirmed;
mod edit;
mod file;
mod flags;
pub mod late;
pub mod marks;
pub mod overrides;
pub mod row_writer;
pub mod rows;
mod sheets;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use jiff::tz::TimeZone;

use crate::{
    cache::Key,
    error::{Result, suggest, usage},
    model::DEFAULT_ASSIGNMENT,
    platforms::formats::bare_title,
    roster::NO_GROUPS,
    sheet::heading_key,
    stored_form::{StoredForm, tuple},
    text,
};
use late::{Arrival, Extension, LateRules};

pub use edit::Edit;
pub use file::check_name;
pub use flags::Flags;
pub use rows::RowScope;

pub const FILE: &str = "course.toml";
pub const REPORTS: &str = "reports";
const DEFAULT_HAND_INS: &str = "submissions";

/// The content of `course.toml`. A course without that file has no assignments, and uses a blank `default`.
#[derive(Debug, Clone, Default)]
pub struct Course {
    /// The course's folder, which every path of the course is relative to.
    pub root: PathBuf,
    /// The roster of each assignment that names none of its own.
    pub roster: Option<PathBuf>,
    pub time_zone: Option<TimeZone>,
    pub assignments: Vec<Assignment>,
}

/// Which of a student's attempts counts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum AttemptPolicy {
    #[default]
    Last,
    /// The one with the highest score after its late penalty.
    Best,
}

impl StoredForm for AttemptPolicy {
    fn stored_form(&self) -> String {
        match self {
            Self::Last => "Last",
            Self::Best => "Best",
        }
        .into()
    }
}

/// A line of `course.toml` about one student, such as an extension.
#[derive(Debug, Clone, PartialEq)]
pub struct StudentSetting<T> {
    /// The student's id, as it was typed.
    pub student: String,
    pub value: T,
    /// Where the line is, as in "course.toml:12".
    pub place: String,
}

/// One `[assignment.NAME]` table: its problems, its downloads and its rules.
#[derive(Debug, Clone, Default)]
pub struct Assignment {
    pub name: String,
    /// Only `default` may list no problems. It then has all those that no other assignment has.
    pub problems: Vec<String>,
    /// The downloads, oldest first.
    pub hand_ins: Vec<PathBuf>,
    pub roster: Option<PathBuf>,
    /// The file of groups, or the word `none`.
    pub groups: Option<PathBuf>,
    pub overrides: Option<PathBuf>,
    /// The files of overrides that a batch has used. They must be there, since grading without one would lose its rows
    /// unnoticed.
    pub required_files: Vec<PathBuf>,
    /// The heading of its column in the platform's gradebook.
    pub column: Option<String>,
    pub scale: bool,
    pub ignore_methods: Vec<String>,
    pub accept_outputs: bool,
    pub late: LateRules,
    /// Whether `time_zone` is stated, and not taken from the deadline or the machine.
    pub has_time_zone: bool,
    pub due_has_offset: bool,
    pub extensions: Vec<StudentSetting<Extension>>,
    /// The times that the staff state for attempts, by "ID" or "ID in DOWNLOAD".
    pub handed_in: Vec<StudentSetting<Arrival>>,
    pub attempt: AttemptPolicy,
    /// Where each key stands in the file, for messages.
    places: BTreeMap<&'static str, String>,
}

impl Assignment {
    pub fn is_default(&self) -> bool {
        self.name == DEFAULT_ASSIGNMENT
    }

    /// Whether a file lists the students. A file of groups serves as a roster too.
    pub fn has_roster(&self) -> bool {
        self.roster.is_some()
            || self
                .groups
                .as_ref()
                .is_some_and(|path| path != Path::new(NO_GROUPS))
    }

    /// Where a key stands, as in "course.toml:7: ", to start a message with. It is empty if the file does not have the
    /// key yet.
    pub fn at(&self, key: &str) -> String {
        self.places
            .get(key)
            .map(|place| format!("{place}: "))
            .unwrap_or_default()
    }

    /// Where a key belongs, for a message.
    pub fn setting(&self, key: &str) -> String {
        format!("`{key}` under [assignment.{}] in {FILE}", self.name)
    }

    /// The keys that flags can set, in a few words.
    pub fn summary(&self) -> String {
        let paths =
            |paths: &[PathBuf]| text::listed(paths.iter().map(|path| path.to_string_lossy()));
        let has_penalty = self.late.rate != late::Rate::None;
        let keys = [
            ("hand_ins", paths(&self.hand_ins)),
            ("roster", paths(self.roster.as_slice())),
            ("groups", paths(self.groups.as_slice())),
            ("overrides", paths(self.overrides.as_slice())),
            (
                "late_penalty",
                String::from_iter(has_penalty.then(|| self.late.rate.to_string())),
            ),
            ("ignore_methods", text::listed(&self.ignore_methods)),
        ];
        let given = keys.iter().filter(|(_, value)| !value.is_empty());
        Vec::from_iter(given.map(|(key, value)| format!("{key} {value}"))).join("; ")
    }

    /// A hash of the rules that can move a score. Reports store it.
    pub fn digest(&self) -> String {
        let LateRules {
            rate,
            due,
            grace_minutes,
            zone,
        } = &self.late;
        let zone = match *due {
            Some(due) if self.has_time_zone => {
                Some((zone.iana_name(), zone.to_offset(due).seconds()))
            }
            _ => None,
        };
        let mut problems = self.problems.clone();
        problems.sort();
        // Which problems `default` grades changes none of their scores, and a batch may extend the list.
        if self.is_default() {
            problems.clear();
        }
        let mut key = Key::default()
            .with(rate.to_string())
            .with(tuple(&[due, grace_minutes, &zone, &self.attempt]))
            .with(tuple(&[
                &problems,
                &self.ignore_methods,
                &self.accept_outputs,
            ]));
        if let Some(groups) = &self.groups {
            key = key.with(groups.stored_form());
        }
        for extension in &self.extensions {
            key = key
                .with(&extension.student)
                .with(extension.value.stored_form());
        }
        for arrival in &self.handed_in {
            key = key.with(&arrival.student).with(arrival.value.stored_form());
        }
        key.finish()
    }

    fn has_download_called(&self, title: &str) -> bool {
        let title = heading_key(bare_title(title));
        let mut stems = self.hand_ins.iter().filter_map(|path| path.file_stem());
        stems.any(|stem| heading_key(&stem.to_string_lossy()) == title)
    }

    /// Whether a column of a gradebook with this title is this assignment's.
    pub fn has_column(&self, title: &str) -> bool {
        let own = self.column.as_ref().unwrap_or(&self.name);
        heading_key(bare_title(own)) == heading_key(bare_title(title))
    }
}

/// All that a command line says about which assignment it means; see [`Course::find`].
#[derive(Debug, Default)]
pub struct AssignmentQuery<'w> {
    pub name: Option<&'w str>,
    pub problems: &'w [String],
    pub hand_ins: &'w [PathBuf],
    pub column: Option<&'w str>,
}

/// The problem that a typed name means. A shell completes `sum` as `problems/sum/`.
pub fn problem_name(typed: &str) -> &str {
    typed.trim_start_matches("problems/").trim_end_matches('/')
}

/// Whether a problem is among those that were typed. With none typed, all are.
pub fn is_chosen(typed: &[String], problem: &str) -> bool {
    typed.is_empty() || typed.iter().any(|typed| problem_name(typed) == problem)
}

impl Course {
    /// The course's folder in a form that can be opened. `root` itself may be the empty path.
    pub fn folder(&self) -> PathBuf {
        Path::new(".").join(&self.root)
    }

    pub fn names(&self) -> Vec<&str> {
        self.assignments
            .iter()
            .map(|assignment| assignment.name.as_str())
            .collect()
    }

    pub fn named(&self, name: &str) -> Option<&Assignment> {
        self.assignments
            .iter()
            .find(|assignment| assignment.name == name)
    }

    /// The assignments that list this problem.
    pub fn having<'c>(&'c self, problem: &'c str) -> impl Iterator<Item = &'c Assignment> {
        self.assignments.iter().filter(move |assignment| {
            assignment
                .problems
                .iter()
                .any(|own| own == problem_name(problem))
        })
    }

    /// The problems of a `default` that lists none: those that no other assignment has, or all if there are none such.
    pub fn unassigned(&self, problems: impl Iterator<Item = String>) -> Vec<String> {
        let (free, taken): (Vec<_>, Vec<_>) =
            problems.partition(|name| self.having(name).next().is_none());
        if free.is_empty() { taken } else { free }
    }

    /// `default` as it is while the file has no table for it.
    pub fn blank_default(&self) -> Assignment {
        Assignment {
            name: DEFAULT_ASSIGNMENT.into(),
            hand_ins: vec![DEFAULT_HAND_INS.into()],
            roster: self.roster.clone(),
            late: LateRules {
                zone: self.time_zone.clone().unwrap_or_else(TimeZone::system),
                ..LateRules::default()
            },
            has_time_zone: self.time_zone.is_some(),
            ..Assignment::default()
        }
    }

    /// The assignment with this name. `default` exists even if the file has no table for it.
    pub fn assignment(&self, name: &str) -> Result<Assignment> {
        match self.named(name) {
            Some(stated) => Ok(stated.clone()),
            None if name == DEFAULT_ASSIGNMENT => Ok(self.blank_default()),
            None => Err(usage!(
                "--assignment {name}: {FILE} has no such assignment; {}",
                suggest(name, &self.names())
            )),
        }
    }

    /// An assignment's reports folder: `--out`, or else `reports/NAME`. That of `default` is `reports/` itself, unless
    /// an older release stored a class under that name.
    pub fn reports(&self, name: &str, out: Option<&Path>) -> PathBuf {
        let own = self.root.join(REPORTS).join(name);
        match out {
            Some(out) => out.to_owned(),
            None if name == DEFAULT_ASSIGNMENT && !own.join("class.json").exists() => {
                self.root.join(REPORTS)
            }
            None => own,
        }
    }

    pub fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        let whole = |path: &Path| self.root.join(path).canonicalize().ok();
        a == b || whole(a).is_some_and(|a| Some(a) == whole(b))
    }

    /// Whether `paths` has this file, under any spelling of its path.
    pub fn lists(&self, paths: &[PathBuf], path: &Path) -> bool {
        paths.iter().any(|listed| self.is_same_file(listed, path))
    }

    /// The assignment that a command line means. Without a name, that is the only one that fits, or `default` for
    /// problems that no assignment has. `default` then has just those problems.
    pub fn find(&self, wanted: &AssignmentQuery) -> Result<Assignment> {
        let has_problems = |assignment: &&Assignment| {
            let mut problems = wanted.problems.iter();
            problems.all(|typed| {
                assignment
                    .problems
                    .iter()
                    .any(|own| own == problem_name(typed))
            })
        };
        let are_all_free = !wanted.problems.is_empty()
            && wanted
                .problems
                .iter()
                .all(|problem| self.having(problem).next().is_none());
        let is_default = self.assignments.is_empty() || are_all_free;
        if let Some(name) = wanted.name.or(is_default.then_some(DEFAULT_ASSIGNMENT)) {
            let mut found = self.assignment(name)?;
            if found.is_default() && !has_problems(&&found) {
                let typed = wanted.problems.iter();
                found.problems = typed.map(|typed| problem_name(typed).to_owned()).collect();
                found.places.remove("problems");
            } else if !has_problems(&&found) {
                return Err(usage!(
                    "{}--problem names a problem that is not {name}'s; its problems are: {}",
                    found.at("problems"),
                    text::listed(&found.problems)
                ));
            }
            return Ok(found);
        }
        let mut fitting: Vec<&Assignment> = self.assignments.iter().filter(has_problems).collect();
        if fitting.len() > 1 {
            fitting.retain(|assignment| {
                let mut hand_ins = wanted.hand_ins.iter();
                let is_meant =
                    |title| assignment.has_column(title) || assignment.has_download_called(title);
                hand_ins.all(|path| self.lists(&assignment.hand_ins, path))
                    && wanted.column.is_none_or(is_meant)
            });
        }
        match fitting[..] {
            [only] => Ok(only.clone()),
            _ => Err(usage!(
                "say which assignment is meant, with --assignment; {FILE} has: {}",
                self.names().join(", ")
            )),
        }
    }
}
