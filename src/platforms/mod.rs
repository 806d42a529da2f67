//! The course platforms, such as Canvas and Moodle: how each names its downloads, which files it takes back, and how it
//! behaves.
//!
//! Each platform is one file that fills in a [`Platform`], and one entry in [`ALL`]. Other modules ask a platform about
//! its [`Habits`] and formats, and never test which platform it is. This module sees only names, sheets and finished
//! reports, so the code that reads hand-ins and the code that writes exports can both build on it.

mod autolab;
mod blackboard;
mod brightspace;
mod canvas;
pub mod formats;
pub mod gradescope;
mod habits;
mod moodle;
pub mod naming;
pub mod sheets;

use crate::model::Upload;
use formats::{FeedbackFormat, GradebookFormat, RunFormat};
use naming::Naming;
use sheets::RosterFormat;

pub use habits::Habits;

/// Every platform, in the order in which `--help` lists them.
pub static ALL: &[&Platform] = &[
    &canvas::PLATFORM,
    &moodle::PLATFORM,
    &brightspace::PLATFORM,
    &blackboard::PLATFORM,
    &gradescope::PLATFORM,
    &autolab::PLATFORM,
];

/// All that the grader knows about one course platform.
pub struct Platform {
    /// Its name on the command line and in reports. Stored reports hold it, so it must not change.
    pub name: &'static str,
    /// Its name in messages.
    pub title: &'static str,
    pub habits: Habits,
    /// How it names the entries of a bulk download.
    pub naming: Naming,
    /// How to read its sheet of students as a roster.
    pub roster: Option<RosterFormat>,
    /// How to fill in that sheet with grades.
    pub gradebook: Option<GradebookFormat>,
    /// How it takes back a zip of feedback pages.
    pub feedback: Option<FeedbackFormat>,
    /// How it takes the result of one submission's run.
    pub run: Option<RunFormat>,
}

impl Platform {
    /// The platform that a stored upload came through.
    pub fn of_upload(upload: &Upload) -> Option<&'static Self> {
        ALL.iter()
            .copied()
            .find(|platform| platform.name == upload.platform)
    }

    /// Whether its sheet is a [`sheets::Worksheet`], which gives the times and the teams that its download lacks.
    pub fn has_worksheet(&self) -> bool {
        self.roster
            .as_ref()
            .is_some_and(|roster| roster.worksheet.is_some())
    }
}

impl PartialEq for Platform {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Platform {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.title)
    }
}

/// The part of an upload's name that is equal for all students who share the upload.
pub fn shared_name(upload: &Upload) -> &str {
    match Platform::of_upload(upload).and_then(|platform| platform.naming.shared_part) {
        Some(shared_part) => shared_part(&upload.name),
        None => &upload.name,
    }
}
