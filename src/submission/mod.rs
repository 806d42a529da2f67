//! Finds the students and their files. It changes no original and knows nothing of running.

mod archive;
mod candidate;
mod claims;
mod download;

mod files;

mod outputs;
mod platform;

mod select;

mod sources;

use std::{collections::BTreeMap, path::PathBuf};

use crate::model::{Person, Program};

pub use claims::{Claim, names};
pub use download::{Class, read_class, read_one};

pub use files::{HandedFile, Reader};

pub use select::Selector;
pub use sources::program_of_tool;

/// All that one student handed in.
#[derive(Debug, Clone, Default)]
pub struct HandIn {
    pub id: String,
    pub person: Person,
    pub files: Vec<HandedFile>,
    /// The files of earlier attempts, which are never graded.
    pub earlier_files: Vec<HandedFile>,
    /// The folders above the files, nearest last, for the problem that they may name.
    pub context: String,
}

impl HandIn {
    /// Its own id first.
    pub fn ids(&self) -> Vec<String> {
        [&self.id]
            .into_iter()
            .chain(&self.person.other_ids)
            .cloned()
            .collect()
    }
}

/// What there is to grade of one hand-in on one problem.
#[derive(Debug, Clone)]
pub enum Work {
    Program(Program),
    /// `.out` files, by their case's tier and name.
    Outputs(BTreeMap<(Option<usize>, String), PathBuf>),
    /// With a remark, where there is one to make.
    Missing(Option<String>),
    Unreadable(String),
    /// No file is plainly for this problem, but some other file might be.
    Doubtful(String),
}
