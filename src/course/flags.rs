//! The rules that a command line states, read into the same types as `course.toml`.

use std::{path::PathBuf, time::Duration};

use super::{
    Assignment, Course, FILE, Wanted,
    late::{LateRules, Moment, Rate},
    overrides,
};

const DEFAULT_HAND_INS: &str = "submissions";

#[derive(Debug, Clone, Default)]
pub struct Flags {
    pub assignment: Option<String>,
    pub problems: Vec<String>,
    pub hand_ins: Vec<PathBuf>,
    /// The hand-ins come on top of those that the class has.
    pub adds: bool,
    pub roster: Option<PathBuf>,
    pub groups: Option<PathBuf>,
    pub overrides: Option<PathBuf>,
    pub late_penalty: Option<Rate>,
    pub due: Option<Moment>,
    pub ignore_methods: Vec<String>,
    pub accept_outputs: bool,
    pub time_limit: Option<Duration>,
}

impl Flags {
    pub fn wanted(&self) -> Wanted<'_> {
        Wanted {
            name: self.assignment.as_deref(),
            problems: &self.problems,
            hand_ins: &self.hand_ins,
            column: None,
        }
    }

    pub fn hand_ins_or_default(&self) -> Vec<PathBuf> {
        if self.hand_ins.is_empty() {
            vec![DEFAULT_HAND_INS.into()]
        } else {
            self.hand_ins.clone()
        }
    }

    /// The assignment that the flags alone describe.
    pub fn unnamed(&self, course: &Course) -> Assignment {
        let zone = course
            .time_zone
            .clone()
            .unwrap_or_else(jiff::tz::TimeZone::system);
        Assignment {
            problems: self.problems.clone(),
            hand_ins: self.hand_ins_or_default(),
            roster: self.roster.clone().or(course.roster.clone()),
            groups: self.groups.clone(),
            overrides: self.overrides.clone(),
            ignore_methods: self.ignore_methods.clone(),
            accept_outputs: self.accept_outputs,
            late: LateRules {
                rate: self.late_penalty.unwrap_or_default(),
                due: self.due.map(|due| due.in_zone(&zone)),
                grace_minutes: 0,
                zone,
            },
            ..Assignment::default()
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

    /// The stated assignment with the flags laid over it, and each way in which they depart from it.
    pub fn laid_over(&self, course: &Course, stated: &Assignment) -> (Assignment, Vec<String>) {
        let (mut tried, mut departures) = (stated.clone(), Vec::new());
        let mut depart = |flag: &str, key: &str| {
            departures.push(format!(
                "{flag} differs from {}; to make it count, change it there",
                stated.setting(key)
            ))
        };
        if let Some(roster) = self
            .roster
            .as_ref()
            .filter(|path| !course.lists(stated.roster.as_slice(), path))
        {
            tried.roster = Some(roster.clone());
            depart("--roster", "roster");
        }
        if let Some(groups) = self
            .groups
            .as_ref()
            .filter(|path| !course.lists(stated.groups.as_slice(), path))
        {
            tried.groups = Some(groups.clone());
            depart("--groups", "groups");
        }
        let usual = stated
            .overrides
            .clone()
            .unwrap_or(overrides::DEFAULT_FILE.into());
        if let Some(file) = self
            .overrides
            .as_ref()
            .filter(|path| !course.is_same_file(path, &usual))
        {
            tried.overrides = Some(file.clone());
            depart("--overrides", "overrides");
        }
        if let Some(rate) = self.late_penalty.filter(|&rate| rate != stated.late.rate) {
            tried.late.rate = rate;
            depart("--late-penalty", "late_penalty");
        }
        let minute = |due: jiff::Timestamp| due.as_second().div_euclid(60);
        if let Some(due) = self
            .due
            .map(|due| due.in_zone(&stated.late.zone))
            .filter(|&due| Some(minute(due)) != stated.late.due.map(minute))
        {
            tried.late.due = Some(due);
            depart("--due", "due");
        }
        let more_ignored: Vec<&String> = self
            .ignore_methods
            .iter()
            .filter(|name| !stated.ignore_methods.contains(name))
            .collect();
        if !more_ignored.is_empty() {
            tried
                .ignore_methods
                .extend(more_ignored.into_iter().cloned());
            depart("--ignore-method", "ignore_methods");
        }
        if self.accept_outputs && !stated.accept_outputs {
            tried.accept_outputs = true;
            depart("--accept-outputs", "accept_outputs");
        }
        if self.time_limit.is_some() {
            departures.push("--time-limit is not the problem's own; to make it count, set `time_limit` in problem.toml".into());
        }
        // Naming some of the assignment's own downloads only says which assignment is meant.
        let new = self.new_hand_ins(course, stated);
        if !new.is_empty() {
            tried.hand_ins = self.hand_ins.clone();
            let names = crate::text::listed(new.iter().map(|path| path.to_string_lossy()));
            departures.push(format!(
                "{names} is not among the hand_ins of {} in {FILE}",
                stated.name.as_deref().unwrap_or_default()
            ));
        }
        (tried, departures)
    }
}
