//! Reads and writes the files in which the staff state a course's rules: `course.toml`, the overrides, the marks and
//! `confirmed.txt`. It also has the flags that say the same things.
//!
//! It knows nothing of running programs.

mod assignment;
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

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;

use crate::{
    error::{Result, suggest, usage},
    model::DEFAULT_ASSIGNMENT,
    text,
};
use late::LateRules;

pub use assignment::{Assignment, AttemptPolicy, StudentSetting};
pub use edit::Edit;
pub use file::check_name;
pub use file::parse_arrival;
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
    /// The file with the environment of each problem that states none of its own.
    pub environment: Option<PathBuf>,
    pub assignments: Vec<Assignment>,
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
