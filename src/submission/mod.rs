//! Reads what students handed in, and chooses the files to grade for each problem.
//!
//! [`read_class`] turns a folder or a platform's download into one [`HandIn`] for each student. [`Selector::select`]
//! then turns a hand-in into a [`Work`] for each problem. This module never changes a student's files and runs nothing.

mod archive;
mod choose;
mod claims;
mod contents;
mod data;
mod download;
mod entry_names;
mod files;
mod given;
mod reader;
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

pub use choose::{language_of, program_for_suite, program_for_tool};
pub use claims::{Claim, names};
pub use contents::{MAX_SOURCE_BYTES, MAX_SOURCES};
pub use download::{Download, digest_of, read_class, read_one};
pub use files::{HandedFile, State};
pub use given::Given;
pub use reader::Reader;
pub use select::{Named, Selector};
pub use self_check::with_checksum;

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
    /// The id by which the platform knows this hand-in.
    pub address: Option<String>,
    /// The attempts before this one, oldest first.
    pub earlier: Vec<HandIn>,
    /// The path of the folders above the files, which may name a problem.
    pub context: String,
    /// The names of its sources that most hand-ins of its download have too.
    pub common: Vec<String>,
    /// Its platform gives every hand-in one file name, so an ending may not be the student's.
    pub has_forced_names: bool,
}

impl HandIn {
    /// The ids that the student may be known by, with the hand-in's id first.
    pub fn ids(&self) -> Vec<Id> {
        self.person.ids(&self.id)
    }

    /// A hash of each file's content. Names are left out, since a platform may rename files.
    pub fn contents(&self) -> BTreeSet<String> {
        let unnamed = |file: &HandedFile| HandedFile {
            name: String::new(),
            ..file.clone()
        };
        self.files
            .iter()
            .map(|file| unnamed(file).add_to_key(Key::default()).finish())
            .collect()
    }

    /// One hash of all the files' names and contents.
    pub fn digest(&self) -> String {
        self.files
            .iter()
            .fold(Key::default(), |key, file| file.add_to_key(key))
            .finish()
    }
}

/// What there is to grade of one hand-in on one problem.
#[derive(Debug, Clone)]
pub enum Work {
    /// Exactly one program, with no doubt about it.
    Program(Program),
    /// Several possible programs, or one with conditions.
    Choice(Choice),
    /// `.out` files, by their case's tier and name.
    Outputs(BTreeMap<(Option<usize>, String), PathBuf>),
    /// The student handed in nothing for this problem. There may be a remark for the report.
    Missing(Option<String>),
    /// The files cannot be graded as they are, for this reason. The TA is asked.
    Unreadable(String),
    /// No file is plainly for this problem, but some other file might be.
    Doubtful(String),
}

/// The programs that could be the work. The judge chooses among them by building and running.
#[derive(Debug, Clone)]
pub struct Choice {
    pub starts: Vec<CandidateProgram>,
}

impl Choice {
    /// Simplifies the choice to a plain program if there is nothing to choose or to check.
    fn into_work(mut self) -> Work {
        match &mut self.starts[..] {
            [only]
                if only.programs.len() == 1
                    && only.conditions.is_empty()
                    && only.attribution_doubt.is_none() =>
            {
                Work::Program(only.programs.remove(0))
            }
            _ => Work::Choice(self),
        }
    }
}

/// A doubt about whether a program is the whole of the student's work, and the result that would settle it.
#[derive(Debug, Clone)]
pub struct Condition {
    /// The doubt, worded for the TA.
    pub cause: String,
    pub proof: RequiredResult,
}

/// The result that a doubted program must reach for its score to stand.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RequiredResult {
    /// It builds.
    Build,
    /// It passes the samples.
    Samples,
    /// It earns every point.
    FullMarks,
}

impl Work {
    /// The same work, with no score unless it meets the condition.
    pub fn only_if(self, condition: Condition) -> Self {
        self.with_each_start(|start| start.conditions.push(condition.clone()))
    }

    /// Applies a change to each candidate. Work that has no program is returned unchanged.
    fn with_each_start(self, change: impl FnMut(&mut CandidateProgram)) -> Self {
        let mut starts = match self {
            Self::Program(program) => vec![CandidateProgram::new(vec![program])],
            Self::Choice(choice) => choice.starts,
            other => return other,
        };
        starts.iter_mut().for_each(change);
        Self::Choice(Choice { starts })
    }
}

/// One candidate of a [`Choice`]: a possible main file, the programs that start in it, and the doubts about them.
#[derive(Debug, Clone)]
pub struct CandidateProgram {
    /// The main file's path in the hand-in.
    pub name: String,
    /// The main file looks like neither a test nor a helper.
    pub is_likely: bool,
    pub is_called_main: bool,
    /// Alternative sets of files for this main file. The first that builds is graded.
    pub programs: Vec<Program>,
    /// The candidate gets no score unless it meets all of these.
    pub conditions: Vec<Condition>,
    /// Why its points may come from code that the student did not write or did not mean to hand in. If this is set,
    /// only a score of 0 stands.
    pub attribution_doubt: Option<String>,
    /// A note for the report about the files that were graded.
    pub remark: Option<String>,
}

impl CandidateProgram {
    fn new(programs: Vec<Program>) -> Self {
        Self {
            name: programs[0].files[0].name.clone(),
            is_likely: true,
            is_called_main: false,
            programs,
            conditions: Vec::new(),
            attribution_doubt: None,
            remark: None,
        }
    }
}
