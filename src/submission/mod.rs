//! Finds the students and their files. It changes no original and knows nothing of running.

mod archive;
mod candidate;
mod claims;
mod data;
mod download;
mod files;
mod for_suite;
mod outputs;
mod platform;
mod search;
mod select;
mod self_check;
mod sources;
mod starts;
#[cfg(test)]
mod tests;
mod unread;
mod untouched;
mod uploads;

use std::{collections::BTreeMap, path::PathBuf};

use crate::{
    cache::Key,
    model::{Id, Person, Program},
};

pub use claims::{Claim, names};
pub use download::{Download, digest_of, read_class, read_one};

pub use files::{HandedFile, Reader, State};

pub use for_suite::program_for_suite;
pub use select::{MAX_SOURCE_BYTES, MAX_SOURCES, NAME_THE_FILE, Named, Selector};
pub use self_check::sealed;
pub use starts::program_of_tool;

/// What one student handed in at one time.
#[derive(Debug, Clone, Default)]
pub struct HandIn {
    pub id: String,
    pub person: Person,
    pub files: Vec<HandedFile>,
    /// The names of its folders. A program may count on an empty one, which no file shows.
    pub folders: Vec<String>,
    /// The platform's own count, which grows from one attempt to the next; 0 where it has none.
    pub number: i128,
    /// What its platform knows it by.
    pub address: Option<String>,
    /// The attempts before this one, oldest first.
    pub earlier: Vec<HandIn>,
    /// The folders above the files, nearest last, for the problem that they may name.
    pub context: String,
}

impl HandIn {
    /// Its own id first.
    pub fn ids(&self) -> Vec<Id> {
        self.person.ids(&self.id)
    }

    pub fn digest(&self) -> String {
        self.files
            .iter()
            .fold(Key::default(), |key, file| file.added_to(key))
            .finish()
    }
}

/// What there is to grade of one hand-in on one problem.
#[derive(Debug, Clone)]
pub enum Work {
    Program(Program),
    Choice(Choice),
    /// `.out` files, by their case's tier and name.
    Outputs(BTreeMap<(Option<usize>, String), PathBuf>),
    /// With a remark, where there is one to make.
    Missing(Option<String>),
    Unreadable(String),
    /// No file is plainly for this problem, but some other file might be.
    Doubtful(String),
}

/// Programs among which only building and running can tell.
#[derive(Debug, Clone)]
pub struct Choice {
    pub starts: Vec<Start>,
    pub condition: Option<Condition>,
}

/// Why even an only start may not be the work, and what would show that it is.
#[derive(Debug, Clone)]
pub struct Condition {
    pub cause: String,
    /// Or else only the samples.
    pub needs_full_marks: bool,
}

impl Work {
    /// The same work, with no score unless it meets the condition.
    pub fn only_if(self, condition: Condition) -> Self {
        let starts = match self {
            Self::Program(program) => vec![Start {
                name: program.files[0].name.clone(),
                is_likely: true,
                is_called_main: false,
                programs: vec![program],
            }],
            Self::Choice(Choice {
                starts,
                condition: None,
            }) => starts,
            other => return other,
        };
        Self::Choice(Choice {
            starts,
            condition: Some(condition),
        })
    }
}

/// A file that the program could start in.
#[derive(Debug, Clone)]
pub struct Start {
    pub name: String,
    /// It looks like no test and no helper.
    pub is_likely: bool,
    pub is_called_main: bool,
    /// The first that builds counts.
    pub programs: Vec<Program>,
}
