//! The rules that a command line states, and how they differ from those in `course.toml`.

use std::{path::PathBuf, time::Duration};

use super::{
    Assignment, AssignmentQuery, Course, FILE,
    late::{Rate, WrittenTime},
};
use crate::text;

/// The rules and the files that a command line states. Most have a key of the same name in `course.toml`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Flags {
    pub assignment: Option<String>,
    pub problems: Vec<String>,
    pub hand_ins: Vec<PathBuf>,
    /// Whether the hand-ins come on top of those that the class has (`--add`).
    pub adds: bool,
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
    pub overrides: Option<PathBuf>,
    pub late_penalty: Option<Rate>,
    pub due: Option<WrittenTime>,
    pub ignore_methods: Vec<String>,
    pub accept_outputs: bool,
    pub time_limit: Option<Duration>,
}

impl Flags {
    pub fn query(&self) -> AssignmentQuery<'_> {
        AssignmentQuery {
            name: self.assignment.as_deref(),
            problems: &self.problems,
            hand_ins: &self.hand_ins,
            column: None,
        }
    }

    /// The hand-ins that are not among the assignment's.
    pub fn new_hand_ins(&self, course: &Course, stated: &Assignment) -> Vec<PathBuf> {
        self.hand_ins
            .iter()
            .filter(|path| !course.lists(&stated.hand_ins, path))
            .cloned()
            .collect()
    }

    /// Only those of the flags that would change a key of the assignment, each with that key's new value.
    /// Naming some of the assignment's own downloads changes nothing: it says which assignment is meant.
    pub fn changes_to(&self, course: &Course, stated: &Assignment) -> Self {
        let other_file = |given: &Option<PathBuf>, own: &Option<PathBuf>| {
            given
                .clone()
                .filter(|path| !course.lists(own.as_slice(), path))
        };
        let usual_overrides = Some(stated.overrides_file());
        let minute = |due: jiff::Timestamp| due.as_second().div_euclid(60);
        let is_other_due = |due: &WrittenTime| {
            Some(minute(due.in_zone(&stated.late.zone))) != stated.late.due.map(minute)
        };
        let mut changes = Self {
            roster: other_file(&self.roster, &stated.roster),
            groups: other_file(&self.groups, &stated.groups),
            overrides: other_file(&self.overrides, &usual_overrides),
            late_penalty: self.late_penalty.filter(|&rate| rate != stated.late.rate),
            due: self.due.filter(is_other_due),
            accept_outputs: self.accept_outputs && !stated.accept_outputs,
            ..Self::default()
        };
        let is_new = |name: &&String| !stated.ignore_methods.contains(name);
        let more_ignored = Vec::from_iter(self.ignore_methods.iter().filter(is_new).cloned());
        if !more_ignored.is_empty() {
            changes.ignore_methods = [stated.ignore_methods.clone(), more_ignored].concat();
        }
        if !self.new_hand_ins(course, stated).is_empty() {
            changes.hand_ins = self.hand_ins.clone();
        }
        changes
    }

    /// The stated assignment with the flags laid over it, and each way in which they depart from it.
    pub fn laid_over(&self, course: &Course, stated: &Assignment) -> (Assignment, Vec<String>) {
        let changes = self.changes_to(course, stated);
        let (mut tried, mut departures) = (stated.clone(), Vec::new());
        let mut depart = |flag: &str, key: &str| {
            departures.push(format!(
                "{flag} differs from {}; to make it count, change it there",
                stated.setting(key)
            ))
        };
        for (key, changed, own) in [
            ("roster", changes.roster, &mut tried.roster),
            ("groups", changes.groups, &mut tried.groups),
            ("overrides", changes.overrides, &mut tried.overrides),
        ] {
            if changed.is_some() {
                *own = changed;
                depart(&format!("--{key}"), key);
            }
        }
        if let Some(rate) = changes.late_penalty {
            tried.late.rate = rate;
            depart("--late-penalty", "late_penalty");
        }
        if let Some(due) = changes.due {
            tried.late.due = Some(due.in_zone(&stated.late.zone));
            depart("--due", "due");
        }
        if !changes.ignore_methods.is_empty() {
            tried.ignore_methods = changes.ignore_methods;
            depart("--ignore-method", "ignore_methods");
        }
        if changes.accept_outputs {
            tried.accept_outputs = true;
            depart("--accept-outputs", "accept_outputs");
        }
        if self.time_limit.is_some() {
            departures.push("--time-limit is not the problem's own; to make it count, set `time_limit` in problem.toml".into());
        }
        if !changes.hand_ins.is_empty() {
            let new = self.new_hand_ins(course, stated);
            departures.push(format!(
                "{} is not among the hand_ins of {} in {FILE}",
                text::listed(new.iter().map(|path| path.to_string_lossy())),
                stated.name
            ));
            tried.hand_ins = changes.hand_ins;
            tried.places.remove("hand_ins");
        }
        (tried, departures)
    }
}
