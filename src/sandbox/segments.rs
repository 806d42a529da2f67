//! Times one run in segments, or *laps*, as when a single process runs many unit tests with a time limit for each.
//!
//! A segment ends whenever the run's side channel, descriptor 3, grows. The launcher notes the usage at each such
//! point, and the caller later asks for the usage between two offsets of that output.

use std::{io, os::fd::AsFd, time::Duration};

use serde::{Deserialize, Serialize};

use super::{
    Command, Ending, Facts, Input, Refusals, Samples, Sandbox, memory_file, monitor::RunReport,
    protocol::LauncherReply, read_ends,
};
use crate::error::Result;

/// The extra limits of a run that is timed in segments.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SegmentLimits {
    /// The time limit of the first segment, which replaces the run's `time` there.
    pub first: Duration,
    /// The time limit of all segments together, which is needed because a program can end segments at will.
    pub total: Duration,
    /// Standard output goes to descriptor 3, and not to the log.
    pub on_stdout: bool,
}

/// The run's usage at the end of a segment, as the next sample saw it.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The size of descriptor 3.
    pub bytes: u64,
    /// The charged time since the run's start. The other times count from there too.
    pub time: Duration,
    pub cpu: Duration,
    pub system_time: Duration,
    pub wall: Duration,
    /// The peak resident memory within this segment.
    pub peak_bytes: u64,
}

/// A finished run that was timed in segments.
#[derive(Debug)]
pub struct SegmentedRun {
    pub facts: Facts,
    pub side: Vec<u8>,
    pub log: Vec<u8>,
    pub samples: Option<Samples>,
    pub refusals: Refusals,
    marks: Vec<Checkpoint>,
}

impl SegmentedRun {
    /// The usage between the moments at which descriptor 3 reached the sizes `from` and `to`. Without `to`, it is the
    /// usage up to the run's end.
    pub fn between(&self, from: usize, to: Option<usize>) -> Facts {
        let end = Checkpoint {
            bytes: u64::MAX,
            time: self.facts.time,
            cpu: self.facts.cpu,
            system_time: self.facts.system_time,
            wall: self.facts.time + self.facts.waited,
            peak_bytes: self.facts.peak_bytes,
        };
        let at = |size: usize| {
            let index = self.marks.partition_point(|mark| mark.bytes < size as u64);
            match size {
                0 => Checkpoint::default(),
                _ => self.marks.get(index).copied().unwrap_or(end),
            }
        };
        let (start, stop) = (at(from), to.map_or(end, at));
        let time = stop.time.saturating_sub(start.time);
        Facts {
            ending: to.map_or(self.facts.ending, |_| Ending::Exited(0)),
            time,
            cpu: stop.cpu.saturating_sub(start.cpu),
            system_time: stop.system_time.saturating_sub(start.system_time),
            waited: stop.wall.saturating_sub(start.wall).saturating_sub(time),
            // A process that is on its way out shows no memory.
            peak_bytes: if stop.peak_bytes > 0 {
                stop.peak_bytes
            } else {
                end.peak_bytes
            },
            has_written: self.facts.has_written,
        }
    }
}

impl Sandbox {
    /// Runs a command whose limits have [`SegmentLimits`]. `parent` is as for [`Self::run_on`].
    pub fn run_in_segments(
        &self,
        command: &Command,
        parent: Option<Vec<String>>,
        input: &[u8],
    ) -> Result<SegmentedRun> {
        let input = Input::from_bytes(input)?;
        self.forked_if_possible(command, parent, |parent| {
            self.try_laps(command, parent, &input)
        })
    }

    /// Returns `None` if the fork server could not serve the run.
    fn try_laps(
        &self,
        command: &Command,
        parent: Option<Vec<String>>,
        input: &Input,
    ) -> io::Result<Option<SegmentedRun>> {
        let (stdin, log, side) = (input.rewound()?, memory_file()?, memory_file()?);
        let on_stdout = command.bounds.laps.is_some_and(|laps| laps.on_stdout);
        let stdout = if on_stdout { &side } else { &log };
        let streams = [stdin, stdout, &log, &side].map(AsFd::as_fd);
        let mut launcher = self.launch(command, parent, &streams)?;
        let RunReport {
            facts,
            marks,
            samples,
            refusals,
        } = match launcher.reply()? {
            LauncherReply::Ended { watched, .. } => watched,
            LauncherReply::Unforked { .. } => {
                self.give_back(launcher);
                return Ok(None);
            }
            other => return Err(other.unexpected()),
        };
        self.give_back(launcher);
        Ok(Some(SegmentedRun {
            facts,
            side: read_ends(&side, 0, u64::MAX)?,
            log: read_ends(&log, 0, u64::MAX)?,
            samples,
            refusals,
            marks,
        }))
    }
}
