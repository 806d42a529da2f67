//! One assignment of `course.toml`: its problems, its downloads, and the rules that its scores follow.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{
    FILE,
    late::{self, Arrival, Extension, LateRules},
};
use crate::{
    cache::Key,
    model::DEFAULT_ASSIGNMENT,
    platforms::formats::bare_title,
    roster::NO_GROUPS,
    sheet::heading_key,
    stored_form::{StoredForm, tuple},
    text,
};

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
    pub(super) places: BTreeMap<&'static str, String>,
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

    pub(super) fn has_download_called(&self, title: &str) -> bool {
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
