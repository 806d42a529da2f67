//! What a run did: how it ended, what it used and what it printed.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Refusals, Samples};
use crate::error::Error;

/// How the run's first process ended, which ends the run.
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

/// Why a run did not end by itself.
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
    Asked,
    /// It died of a `SIGKILL` that it was not seen to cause. Only a traced run can be seen to.
    Killed,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Facts {
    pub ending: Ending,
    /// CPU time, plus the time in which no thread could run.
    pub time: Duration,
    /// The part of it in which it ran.
    pub cpu: Duration,
    /// The part of that which the kernel spent.
    pub system_time: Duration,
    /// For a core, which is not charged.
    pub waited: Duration,
    pub peak_bytes: u64,
    /// It changed something in its folders.
    pub has_written: bool,
}

#[derive(Debug)]
pub struct Finished {
    pub facts: Facts,
    pub stdout: Vec<u8>,
    /// Standard error; only the start and the end of a flood.
    pub log: Vec<u8>,
    pub side: Vec<u8>,
    /// One for each moment at which it was asked where it was.
    pub samples: Vec<Samples>,
    pub refusals: Refusals,
}

impl Finished {
    /// Why a failure of this run is not the program's fault, if it is not. A program may report a denial on any stream.
    pub fn excuse(&self) -> Option<Error> {
        [&self.log, &self.stdout, &self.side]
            .into_iter()
            .find_map(|printed| self.refusals.excuse(printed))
    }
}
