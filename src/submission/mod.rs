//! Finds the students and their files. It changes no original and knows nothing of running.

mod archive;
mod choose;
mod claims;
mod contents;
mod data;
mod download;
mod files;
mod given;
mod select;
mod self_check;
mod uploads;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use crate::{
    cache::Key,
    model::{Id, Person, Program},
};

pub use choose::{program_for_suite, program_of_tool};
pub use claims::{Claim, names};
pub use contents::{MAX_SOURCE_BYTES, MAX_SOURCES};
pub use download::{Download, digest_of, read_class, read_one};
pub use files::{HandedFile, Reader, State};
pub use given::Given;
pub use select::{Named, Selector};
pub use self_check::sealed;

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
    /// The names of its sources that most hand-ins of its download have too.
    pub common: Vec<String>,
    /// Its platform gives every hand-in one file name, so an ending may not be the student's.
    pub has_forced_names: bool,
}

impl HandIn {
    /// Its own id first.
    pub fn ids(&self) -> Vec<Id> {
        self.person.ids(&self.id)
    }

    /// A hash of each file's content, whatever a platform has renamed it to.
    pub fn contents(&self) -> BTreeSet<String> {
        let unnamed = |file: &HandedFile| HandedFile {
            name: String::new(),
            ..file.clone()
        };
        self.files
            .iter()
            .map(|file| unnamed(file).added_to(Key::default()).finish())
            .collect()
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
}

impl Choice {
    /// A plain program, if there is nothing to choose or to check.
    fn into_work(mut self) -> Work {
        match &mut self.starts[..] {
            [only]
                if only.programs.len() == 1
                    && only.conditions.is_empty()
                    && only.borrowed.is_none() =>
            {
                Work::Program(only.programs.remove(0))
            }
            _ => Work::Choice(self),
        }
    }
}

/// Why a program may not be all of the work, and what would show that it is.
#[derive(Debug, Clone)]
pub struct Condition {
    pub cause: String,
    pub proof: Proof,
}

/// What a program must do to show that nothing of the work is lacking.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Proof {
    Build,
    Samples,
    FullMarks,
}

impl Work {
    /// The same work, with no score unless it meets the condition.
    pub fn only_if(self, condition: Condition) -> Self {
        self.with_each_start(|start| start.conditions.push(condition.clone()))
    }

    fn with_each_start(self, change: impl FnMut(&mut Start)) -> Self {
        let mut starts = match self {
            Self::Program(program) => vec![Start::new(vec![program])],
            Self::Choice(choice) => choice.starts,
            other => return other,
        };
        starts.iter_mut().for_each(change);
        Self::Choice(Choice { starts })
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
    /// It has no score unless it meets them all.
    pub conditions: Vec<Condition>,
    /// Why its points may come from code that is not the student's. It then has no score unless it earns none.
    pub borrowed: Option<String>,
    /// What its result says about the files that were graded.
    pub remark: Option<String>,
}

impl Start {
    fn new(programs: Vec<Program>) -> Self {
        Self {
            name: programs[0].files[0].name.clone(),
            is_likely: true,
            is_called_main: false,
            programs,
            conditions: Vec::new(),
            borrowed: None,
            remark: None,
        }
    }
}
