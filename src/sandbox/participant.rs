//! A run whose input and output the grader handles while it goes on, as in an interactive run or on a terminal.
//!
//! The launcher cannot tell such a run's sleep from its waits for input, so the grader charges the sleep.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, PipeWriter, Read, Write},
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    time::Duration,
};

use super::{
    Command, Ending, Facts, Finished, LOG_BYTES, LauncherHandle, Refusals, Samples, Sandbox, Stop,
    Streams, memory_file,
    process_state::ProcessState,
    process_tree::ProcessTree,
    protocol::{LauncherReply, LauncherRequest},
    read_ends,
};

/// A run in progress: its launcher, its streams, and what is known of it so far.
pub(super) struct Participant<'c> {
    command: &'c Command,
    pub launcher: LauncherHandle,
    pub tree: ProcessTree,
    pub input: Option<PipeWriter>,
    pub output: Option<File>,
    /// The input for which its pipe has had no room yet.
    pub unsent: VecDeque<u8>,
    printed: Vec<u8>,
    log: File,
    reports: Option<File>,
    pub slept: Duration,
    pub stop: Option<Stop>,
    pub facts: Option<Facts>,
    samples: Option<Samples>,
    refusals: Refusals,
}

impl<'c> Participant<'c> {
    /// Starts a run with pipes as its standard input and output.
    pub fn start(sandbox: &Sandbox, command: &'c Command, streams: Streams) -> io::Result<Self> {
        let ((their_input, input), (output, their_output)) = (io::pipe()?, io::pipe()?);
        rustix::io::ioctl_fionbio(&input, true)?;
        rustix::io::ioctl_fionbio(&output, true)?;
        let ends = [their_input.as_fd(), their_output.as_fd()];
        let output = OwnedFd::from(output).into();
        Ok(Self {
            input: Some(input),
            ..Self::start_on(sandbox, command, streams, ends, output)?
        })
    }

    /// Starts a run with `ends` as its standard input and output. What it prints is read from `output`, which must not
    /// block.
    pub fn start_on(
        sandbox: &Sandbox,
        command: &'c Command,
        streams: Streams,
        ends: [BorrowedFd; 2],
        output: File,
    ) -> io::Result<Self> {
        let (log, reports) = (memory_file()?, streams.side.then(memory_file).transpose()?);
        let mut descriptors = vec![ends[0], ends[1], log.as_fd()];
        descriptors.extend(reports.as_ref().map(File::as_fd));
        let mut launcher = sandbox.launch(command, None, &descriptors)?;
        let tree = launcher.started()?;
        Ok(Self {
            command,
            launcher,
            tree,
            input: None,
            output: Some(output),
            unsent: VecDeque::new(),
            printed: Vec::new(),
            log,
            reports,
            slept: Duration::ZERO,
            stop: None,
            facts: None,
            samples: None,
            refusals: Refusals::default(),
        })
    }

    pub fn stop(&mut self, cause: Stop) -> io::Result<()> {
        if self.facts.is_none() && self.stop.is_none() {
            self.stop = Some(cause);
            self.launcher.channel.send(&LauncherRequest::Stop, &[])?;
        }
        Ok(())
    }

    /// Reads what it has printed since the last call into `chunk`, and returns the number of bytes.
    pub fn read_output(&mut self, chunk: &mut [u8]) -> io::Result<usize> {
        let Some(output) = &mut self.output else {
            return Ok(0);
        };
        let count = match output.read(chunk) {
            Err(cause) if cause.kind() == io::ErrorKind::WouldBlock && self.facts.is_none() => {
                return Ok(0);
            }
            read => read.unwrap_or(0),
        };
        if count == 0 {
            self.output = None;
        }
        self.printed.extend_from_slice(&chunk[..count]);
        if self.printed.len() as u64 > self.command.bounds.output_bytes {
            self.stop(Stop::Output)?;
        }
        Ok(count)
    }

    /// Writes as much of the pending input as its pipe takes.
    pub fn deliver(&mut self) {
        while !self.unsent.is_empty()
            && let Some(input) = &mut self.input
        {
            match input.write(self.unsent.as_slices().0) {
                Ok(count) => drop(self.unsent.drain(..count)),
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => return,
                // It reads no more, which is no fault of the other's.
                Err(_) => break,
            }
        }
        self.unsent.clear();
    }

    pub fn state(&mut self) -> ProcessState {
        if self.facts.is_some() {
            ProcessState::Idle
        } else {
            ProcessState::from_processes(&mut self.tree)
        }
    }

    /// Adds sleeping time, and stops it if that takes it over its time limit.
    pub fn charge(&mut self, time: Duration) -> io::Result<()> {
        self.slept += time;
        let used = self.slept + self.tree.cpu();
        if self.command.bounds.time.is_some_and(|most| used > most) {
            self.stop(Stop::Time)
        } else {
            Ok(())
        }
    }

    /// How many bytes it has written to standard output, as far as that has been read, and to standard error.
    pub fn bytes_printed(&self) -> io::Result<[usize; 2]> {
        Ok([self.printed.len(), self.log.metadata()?.len() as usize])
    }

    /// Records the launcher's report that the run has ended.
    pub fn take_ending(&mut self, reply: LauncherReply) -> io::Result<Facts> {
        let LauncherReply::Ended { watched, .. } = reply else {
            return Err(reply.unexpected());
        };
        (self.facts, self.samples) = (Some(watched.facts), watched.samples);
        self.refusals = watched.refusals;
        Ok(watched.facts)
    }

    /// Returns the finished run. `others_time` is how long it was kept waiting for its input.
    pub fn finish(
        self,
        sandbox: &Sandbox,
        mut facts: Facts,
        others_time: Duration,
    ) -> io::Result<Finished> {
        sandbox.give_back(self.launcher);
        if let Some(stop) = self
            .stop
            .filter(|&stop| stop == Stop::Output || facts.ending == Ending::Stopped(Stop::Asked))
        {
            facts.ending = Ending::Stopped(stop);
        }
        facts.time += self.slept;
        facts.waited = facts.waited.saturating_sub(self.slept + others_time);
        Ok(Finished {
            facts,
            stdout: self.printed,
            samples: Vec::from_iter(self.samples),
            refusals: self.refusals,
            log: read_ends(&self.log, 0, LOG_BYTES)?,
            side: self
                .reports
                .map_or(Ok(Vec::new()), |file| read_ends(&file, 0, LOG_BYTES))?,
        })
    }
}
