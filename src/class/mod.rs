//! Grades a whole class, and runs the other commands that need all of its hand-ins.
//!
//! A batch goes through these steps, which [`batch`] drives:
//!
//! - [`plan`] decides which assignment it is for, and whether it is a trial.
//! - [`gather`] reads the students ([`enrol`]), their lateness ([`deadlines`]) and the staff's rows.
//! - [`tasks`] has their [`attempts`] judged, here or in shards, and makes one result for each student and problem.
//!
//! The finished report goes to `gradebook/`, which decides whether it counts. Nothing here knows of terminals.

mod attempts;
mod batch;
mod deadlines;
mod enrol;
mod excerpts;
mod explain;
mod gather;
pub mod lookup;
mod merge;
mod plan;
pub mod regrade;
mod shard;
pub mod similar;
mod slurm;
mod tasks;
#[cfg(test)]
mod tests;
pub mod weak_tests;

use std::{path::PathBuf, time::Duration};

use crate::{course::Flags, gradebook::publish::Published};

pub use batch::grade;
pub use merge::merge;

/// The arguments of `grader batch`.
#[derive(Default)]
pub struct BatchRequest {
    pub flags: Flags,
    /// The students to grade, as a trial; the whole class if empty.
    pub students: Vec<String>,
    /// How long to search for each student's failing example, if `--explain` was given.
    pub explain: Option<Duration>,
    /// Whether the batch is to count whatever it does to the standing grades.
    pub replaces: bool,
    pub execution: Execution,
    pub out: Option<PathBuf>,
}

/// Where a batch's programs run.
#[derive(Default)]
pub enum Execution {
    /// This process grades every student.
    #[default]
    Here,
    /// This process grades share `index` of `count`. A Slurm task's report goes `into` a folder, and nowhere else.
    Shard {
        index: usize,
        count: usize,
        into: Option<PathBuf>,
    },
    /// A Slurm job array grades `count` shards, and this process merges them.
    Slurm { count: usize, sbatch: Vec<String> },
}

/// How a batch ended.
pub enum BatchOutcome {
    /// Its reports were written. If it was judged here, the pair says how many cases ran and how many came from the
    /// cache.
    Published(Box<Published>, Option<(usize, usize)>),
    /// It was a Slurm task, and left its shard for the submitting command to publish.
    Delivered { has_fault: bool },
}
