//! x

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

#[derive(Default)]
pub struct BatchRequest {
    pub flags: Flags,
    /// All, if empty.
    pub students: Vec<String>,
    /// How long to search for each student's example.
    pub explain: Option<Duration>,
    /// Lets the batch stand whatever it does to the standing grades.
    pub replaces: bool,
    pub execution: Execution,
    pub out: Option<PathBuf>,
}

/// Where the grading happens.
#[derive(Default)]
pub enum Execution {
    #[default]
    Here,
    /// A Slurm task's report goes `into` a folder, and nowhere else.
    Shard {
        index: usize,
        count: usize,
        into: Option<PathBuf>,
    },
    Slurm {
        count: usize,
        sbatch: Vec<String>,
    },
}

pub enum BatchOutcome {
    /// With how many cases ran here, and how many results came from the cache.
    Published(Box<Published>, Option<(usize, usize)>),
    /// A Slurm task's shard, which the submitting command publishes.
    Delivered { has_fault: bool },
}
