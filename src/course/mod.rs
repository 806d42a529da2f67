//! A course's rules: `course.toml`, `overrides.csv`, `marks.csv`, and the flags that say the same things.
//! It knows nothing of running.

mod edit;
mod file;
mod flags;
pub mod late;
pub mod marks;
pub mod overrides;
pub mod pen;
pub mod rows;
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
    sheet::heading_key,
    stored_form::{StoredForm, tuple},
    text,
};
use late::{Arrival, Extension, LateRules};

pub use edit::Edit;
pub use flags::Flags;
pub use rows::Known;

pub const FILE: &str = "course.toml";
pub const REPORTS: &str = "reports";

#[derive(Debug, Clone, Default)]
pub struct Course {
    /// Every path of the course starts here.
    pub root: PathBuf,
    pub roster: Option<PathBuf>,
    pub time_zone: Option<TimeZone>,
    pub assignments: Vec<Assignment>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Counting {
    #[default]
    Last,
    /// After penalties.
    Best,
}

impl StoredForm for Counting {
    fn stored_form(&self) -> String {
        match self {
            Self::Last => "Last",
            Self::Best => "Best",
        }
        .into()
    }
}

/// What `course.toml` says of one student.
#[derive(Debug, Clone, PartialEq)]
pub struct Stated<T> {
    pub student: String,
    pub value: T,
    /// "course.toml:12"
    pub place: String,
}

#[derive(Debug, Clone, Default)]
pub struct Assignment {
    /// `None` for the one that flags alone describe.
    pub name: Option<String>,
    /// All, if empty.
    pub problems: Vec<String>,
    pub hand_ins: Vec<PathBuf>,
    pub roster: Option<PathBuf>,
    /// A file, or `none`.
    pub groups: Option<PathBuf>,
    pub overrides: Option<PathBuf>,
    pub column: Option<String>,
    pub scale: bool,
    pub ignore_methods: Vec<String>,
    pub accept_outputs: bool,
    pub late: LateRules,
    /// Whether `time_zone` is stated, and not taken from the deadline or the machine.
    pub has_time_zone: bool,
    pub due_has_offset: bool,
    pub extensions: Vec<Stated<Extension>>,
    /// When an attempt came, by "ID" or "ID in DOWNLOAD".
    pub handed_in: Vec<Stated<Arrival>>,
    pub attempt: Counting,
    /// Where each key stands.
    places: BTreeMap<&'static str, String>,
}

impl Assignment {
    /// "course.toml:7: ", to start a message with; empty where flags made the assignment.
    pub fn at(&self, key: &str) -> String {
        self.places
            .get(key)
            .map(|place| format!("{place}: "))
            .unwrap_or_default()
    }

    /// A key, or the flag that stands for it.
    pub fn setting(&self, key: &str) -> String {
        match &self.name {
            Some(name) => format!("`{key}` under [assignment.{name}] in {FILE}"),
            None => format!("--{}", key.replace('_', "-")),
        }
    }

    /// A hash of the rules that can move a score; `None` where no file holds them.
    pub fn digest(&self) -> Option<String> {
        self.name.as_ref()?;
        let LateRules {
            rate,
            due,
            grace_minutes,
            zone,
        } = &self.late;
        let zone = due
            .filter(|_| self.has_time_zone)
            .map(|due| (zone.iana_name(), zone.to_offset(due).seconds()));
        let mut problems = self.problems.clone();
        problems.sort();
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
        Some(key.finish())
    }

    /// Whether a column of a gradebook with this title is this assignment's.
    pub fn has_column(&self, title: &str) -> bool {
        let own = self.column.as_ref().or(self.name.as_ref());
        own.is_some_and(|own| {
            heading_key(crate::sheet::without_number(own))
                == heading_key(crate::sheet::without_number(title))
        })
    }
}

/// All that a command line says about which assignment it means.
#[derive(Debug, Default)]
pub struct Wanted<'w> {
    pub name: Option<&'w str>,
    pub problems: &'w [String],
    pub hand_ins: &'w [PathBuf],
    pub column: Option<&'w str>,
}

/// A shell completes `sum` as `problems/sum/`.
pub fn problem_name(typed: &str) -> &str {
    typed.trim_start_matches("problems/").trim_end_matches('/')
}

/// Whether a problem is among those that were typed. With none typed, all are.
pub fn is_chosen(typed: &[String], problem: &str) -> bool {
    typed.is_empty() || typed.iter().any(|typed| problem_name(typed) == problem)
}

impl Course {
    /// `root` may be empty, which no call that opens a folder takes.
    pub fn folder(&self) -> PathBuf {
        Path::new(".").join(&self.root)
    }

    pub fn names(&self) -> Vec<&str> {
        self.assignments
            .iter()
            .filter_map(|assignment| assignment.name.as_deref())
            .collect()
    }

    pub fn named(&self, name: &str) -> Option<&Assignment> {
        self.assignments
            .iter()
            .find(|assignment| assignment.name.as_deref() == Some(name))
    }

    pub fn having<'c>(&'c self, problem: &'c str) -> impl Iterator<Item = &'c Assignment> {
        self.assignments.iter().filter(move |assignment| {
            assignment
                .problems
                .iter()
                .any(|own| own == problem_name(problem))
        })
    }

    /// `--out`, or else `reports/NAME`.
    pub fn reports(&self, name: Option<&str>, out: Option<&Path>) -> PathBuf {
        let usual = || {
            [self.root.as_path(), Path::new(REPORTS)]
                .into_iter()
                .chain(name.map(Path::new))
                .collect()
        };
        out.map_or_else(usual, Path::to_owned)
    }

    pub fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        let whole = |path: &Path| self.root.join(path).canonicalize().ok();
        a == b || whole(a).is_some_and(|a| Some(a) == whole(b))
    }

    pub fn lists(&self, paths: &[PathBuf], path: &Path) -> bool {
        paths.iter().any(|listed| self.is_same_file(listed, path))
    }

    /// `None` stands for the unnamed assignment: there is no other, or the problems belong to no other.
    pub fn find(&self, wanted: &Wanted) -> Result<Option<&Assignment>> {
        let has = |assignment: &Assignment, problem: &String| {
            assignment
                .problems
                .iter()
                .any(|own| own == problem_name(problem))
        };
        let has_problems = |assignment: &&Assignment| {
            wanted
                .problems
                .iter()
                .all(|problem| has(assignment, problem))
        };
        if let Some(name) = wanted.name {
            let found = self.named(name).ok_or_else(|| {
                usage!(
                    "--assignment {name}: {FILE} has no such assignment; {}",
                    suggest(name, &self.names())
                )
            })?;
            return match has_problems(&found) {
                true => Ok(Some(found)),
                false => Err(usage!(
                    "{}--problem names a problem that is not {name}'s; its problems are: {}",
                    found.at("problems"),
                    text::listed(&found.problems)
                )),
            };
        }
        let are_all_free = wanted
            .problems
            .iter()
            .all(|problem| self.having(problem).next().is_none());
        if self.assignments.is_empty() || (!wanted.problems.is_empty() && are_all_free) {
            return Ok(None);
        }
        let mut fitting: Vec<&Assignment> = self.assignments.iter().filter(has_problems).collect();
        if fitting.len() > 1 && (!wanted.hand_ins.is_empty() || wanted.column.is_some()) {
            fitting.retain(|assignment| {
                wanted
                    .hand_ins
                    .iter()
                    .all(|path| self.lists(&assignment.hand_ins, path))
                    && wanted
                        .column
                        .is_none_or(|title| assignment.has_column(title))
            });
        }
        match fitting[..] {
            [only] => Ok(Some(only)),
            _ => Err(usage!(
                "say which assignment is meant, with --assignment; {FILE} has: {}",
                self.names().join(", ")
            )),
        }
    }
}
