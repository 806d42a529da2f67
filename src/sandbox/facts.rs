//! The result of a run: how it ended, what it used and what it printed.
//!
//! These are observations only. Turning them into a verdict is the judge's job.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Refusals, Samples};
use crate::error::Error;

/// How a run ended, which is how its first process did unless the sandbox stopped it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Stopped(Stop),
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with {status}"),
            Self::Signalled(signal) => write!(f, "crashed with signal {signal}"),
            Self::Stopped(Stop::Time | Stop::Starved) => f.write_str("ran out of time"),
            Self::Stopped(Stop::Memory) => f.write_str("ran out of memory"),
            Self::Stopped(Stop::Output) => f.write_str("printed too much"),
            Self::Stopped(Stop::Disk) => f.write_str("wrote too much"),
            Self::Stopped(Stop::Threads) => f.write_str("started too many processes or threads"),
            Self::Stopped(Stop::Asked) => f.write_str("was stopped"),
            Self::Stopped(Stop::Killed) => f.write_str("was killed"),
        }
    }
}

/// The reason why a run did not end by itself. Most are limits that it went over.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stop {
    Time,
    Memory,
    Output,
    /// Its files together went over their cap.
    Disk,
    Threads,
    /// The wall clock ran out while the program waited for a core.
    Starved,
    /// The grader asked the launcher to stop it.
    Asked,
    /// It died of a `SIGKILL` that it was not seen to cause. Only a traced run can be seen to.
    Killed,
}

/// The measurements of one run.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Facts {
    pub ending: Ending,
    /// The *charged time*, which the time limit applies to: CPU time, plus the time in which all threads slept.
    pub time: Duration,
    /// The CPU time, in user and kernel mode together.
    pub cpu: Duration,
    /// The part of the CPU time that was spent in the kernel.
    pub system_time: Duration,
    /// The time spent waiting for a free core, which is not charged.
    pub waited: Duration,
    /// The peak resident memory.
    pub peak_bytes: u64,
    /// Whether the run changed anything in its folders.
    pub has_written: bool,
}

/// A finished run, with its measurements and its output.
#[derive(Debug)]
pub struct Finished {
    pub facts: Facts,
    pub stdout: Vec<u8>,
    /// Standard error. If there was a great deal, only its start and its end are kept.
    pub log: Vec<u8>,
    /// What the run wrote to the side channel, descriptor 3.
    pub side: Vec<u8>,
    /// The stack samples of a run that timed out, one set for each time that it was sampled.
    pub samples: Vec<Samples>,
    pub refusals: Refusals,
}

impl Finished {
    /// Returns a fault if the sandbox may have caused this run's failure. A program may report a denial on any stream,
    /// so all are searched.
    pub fn excuse(&self) -> Option<Error> {
        [&self.log, &self.stdout, &self.side]
            .into_iter()
            .find_map(|printed| self.refusals.excuse(printed))
    }
}
