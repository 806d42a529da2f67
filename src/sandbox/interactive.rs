//! Runs a program together with a *partner*, such as an interactor, with each reading what the other prints.
//!
//! The grader relays all of their output, which lets it keep the last turns for feedback and decide whose time is
//! passing. Waiting for the other side costs nothing. Sleeping is charged to the sleeper, and the time in which both
//! wait for each other is charged to the program.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::fd::AsFd,
    time::{Duration, Instant},
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{
    Command, Ending, Facts, Finished, LOG_BYTES, LauncherHandle, Refusals, Samples, Sandbox, Stop,
    Streams, memory_file,
    process_state::ProcessState,
    process_tree::ProcessTree,
    protocol::{LauncherReply, LauncherRequest},
    read_ends, sandbox_fault,
};
use crate::error::Result;

/// The time between two looks at what both sides are doing.
const TICK: Duration = Duration::from_millis(5);
/// Both sides must be seen blocked for this many ticks in a row before that counts as a deadlock.
const TICKS_OF_A_DEADLOCK: usize = 10;
/// A partner that times out after a longer silence has hung by itself, and was not kept busy by the program.
const LONGEST_TURN: Duration = Duration::from_secs(1);
const MAX_TURNS: usize = 12;
const MAX_TURN_BYTES: usize = 2000;

/// One of the two sides of an interactive run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Speaker {
    Program,
    Partner,
}

/// The result of an interactive run.
#[derive(Debug)]
pub struct InteractiveRun {
    pub program: Finished,
    pub partner: Finished,
    /// The partner ended without having been told that the program had.
    pub partner_ended_first: bool,
    /// The program was stopped while each waited for the other.
    pub is_deadlock: bool,
    /// The partner ran out of time while it was still answering the program, turn by turn.
    pub is_endless: bool,
    /// The end of the transcript. A turn is what one side printed before the other answered, and only its end is kept.
    pub turns: VecDeque<(Speaker, Vec<u8>)>,
}

/// One side while it runs: its launcher, its pipes, and what is known of it so far.
struct Participant<'c> {
    command: &'c Command,
    launcher: LauncherHandle,
    tree: ProcessTree,
    input: Option<PipeWriter>,
    output: Option<PipeReader>,
    /// The other side's output for which this side's pipe has had no room yet.
    unsent: VecDeque<u8>,
    printed: Vec<u8>,
    log: File,
    reports: Option<File>,
    slept: Duration,
    stop: Option<Stop>,
    facts: Option<Facts>,
    samples: Option<Samples>,
    refusals: Refusals,
}

impl<'c> Participant<'c> {
    fn start(sandbox: &Sandbox, command: &'c Command, streams: Streams) -> io::Result<Self> {
        let ((their_input, input), (output, their_output)) = (io::pipe()?, io::pipe()?);
        rustix::io::ioctl_fionbio(&input, true)?;
        rustix::io::ioctl_fionbio(&output, true)?;
        let (log, reports) = (memory_file()?, streams.side.then(memory_file).transpose()?);
        let mut descriptors = vec![their_input.as_fd(), their_output.as_fd(), log.as_fd()];
        descriptors.extend(reports.as_ref().map(File::as_fd));
        let mut launcher = sandbox.launch(command, None, &descriptors)?;
        let tree = launcher.started()?;
        Ok(Self {
            command,
            launcher,
            tree,
            input: Some(input),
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

    fn stop(&mut self, cause: Stop) -> io::Result<()> {
        if self.facts.is_none() && self.stop.is_none() {
            self.stop = Some(cause);
            self.launcher.channel.send(&LauncherRequest::Stop, &[])?;
        }
        Ok(())
    }

    /// Reads what it has printed since the last call into `chunk`, and returns the number of bytes.
    fn read_output(&mut self, chunk: &mut [u8]) -> io::Result<usize> {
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
    fn deliver(&mut self) {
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

    fn state(&mut self) -> ProcessState {
        if self.facts.is_some() {
            ProcessState::Idle
        } else {
            ProcessState::from_processes(&mut self.tree)
        }
    }

    /// Adds sleeping time, and stops it if that takes it over its time limit.
    fn charge(&mut self, time: Duration) -> io::Result<()> {
        self.slept += time;
        let used = self.slept + self.tree.cpu();
        if self.command.bounds.time.is_some_and(|most| used > most) {
            self.stop(Stop::Time)
        } else {
            Ok(())
        }
    }

    fn finish(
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

/// The event loop that passes output between the two sides and keeps their time.
struct Relay<'c> {
    /// The program, then its partner.
    participants: [Participant<'c>; 2],
    turns: VecDeque<(Speaker, Vec<u8>)>,
    chunk: Vec<u8>,
    /// Nothing has passed since the last tick.
    is_quiet: bool,
    stalled_ticks: usize,
    last_turn_at: Instant,
    partner_ended_first: bool,
    is_deadlock: bool,
}

impl Relay<'_> {
    /// Waits at most `most` for something to happen, and returns the indexes of the sides that have just ended.
    fn wait(&self, most: Duration) -> io::Result<Vec<usize>> {
        let running =
            Vec::from_iter((0..2).filter(|&index| self.participants[index].facts.is_none()));
        let mut watched = Vec::from_iter(running.iter().map(|&index| {
            PollFd::new(&self.participants[index].launcher.channel.0, PollFlags::IN)
        }));
        for side in &self.participants {
            watched.extend(
                side.output
                    .as_ref()
                    .map(|output| PollFd::new(output, PollFlags::IN)),
            );
            if !side.unsent.is_empty()
                && let Some(input) = &side.input
            {
                watched.push(PollFd::new(input, PollFlags::OUT));
            }
        }
        let timeout = Timespec::try_from(most).map_err(io::Error::other)?;
        rustix::io::retry_on_intr(|| poll(&mut watched, Some(&timeout)))?;
        Ok(running
            .into_iter()
            .zip(watched)
            .filter(|(_, watched)| !watched.revents().is_empty())
            .map(|(index, _)| index)
            .collect())
    }

    /// Passes one side's new output to the other, and adds it to the transcript.
    fn forward(&mut self, from: usize, talker: Speaker) -> io::Result<()> {
        let count = self.participants[from].read_output(&mut self.chunk)?;
        let bytes = &self.chunk[..count];
        self.participants[1 - from].unsent.extend(bytes);
        self.participants[1 - from].deliver();
        if count == 0 {
            return Ok(());
        }
        (self.is_quiet, self.stalled_ticks) = (false, 0);
        match self.turns.back_mut().filter(|(last, _)| *last == talker) {
            Some((_, turn)) => turn.extend_from_slice(bytes),
            None => {
                self.turns.push_back((talker, bytes.to_vec()));
                self.last_turn_at = Instant::now();
            }
        }
        self.turns
            .iter_mut()
            .rev()
            .take(1)
            .for_each(|(_, turn)| drop(turn.drain(..turn.len().saturating_sub(MAX_TURN_BYTES))));
        self.turns
            .drain(..self.turns.len().saturating_sub(MAX_TURNS));
        Ok(())
    }

    /// Charges the elapsed time, looks for a deadlock, and closes an input whose writer has ended.
    fn tick(&mut self, elapsed: Duration) -> io::Result<()> {
        let states = self.participants.each_mut().map(Participant::state);
        let [program, partner] = &mut self.participants;
        let is_stalled = self.is_quiet && states.iter().all(|state| state.waits_for_input());
        self.stalled_ticks = if is_stalled {
            self.stalled_ticks + 1
        } else {
            0
        };
        self.is_quiet = true;
        if self.stalled_ticks >= TICKS_OF_A_DEADLOCK && states == [ProcessState::Blocked; 2] {
            program.stop(Stop::Time)?;
        } else if is_stalled
            || states[0] == ProcessState::Asleep
            || states[0].waits_for_input() && program.input.is_none()
        {
            program.charge(elapsed)?;
        }
        self.is_deadlock |=
            self.stalled_ticks >= TICKS_OF_A_DEADLOCK && program.stop == Some(Stop::Time);
        if states[1] == ProcessState::Asleep
            || states[1].waits_for_input() && partner.input.is_none()
        {
            partner.charge(elapsed)?;
        }
        // The partner hears of the end only once it asks for more. So who ended first does not depend on the scheduler.
        if program.facts.is_some()
            && program.output.is_none()
            && partner.unsent.is_empty()
            && states[1].waits_for_input()
        {
            partner.input = None;
        }
        // A partner that is busy with no output is most likely on its way out.
        if partner.output.is_none() && program.unsent.is_empty() && states[1] != ProcessState::Busy
        {
            program.input = None;
        }
        Ok(())
    }

    /// Reads the launcher's report on a side that has ended.
    fn take_ending(&mut self, ended: usize) -> io::Result<Facts> {
        let mut reply = self.participants[ended].launcher.reply()?;
        // Nothing more passes, so that the partner cannot judge what was said after the time.
        if matches!(reply, LauncherReply::Sampling) {
            self.forward(ended, [Speaker::Program, Speaker::Partner][ended])?;
            reply = self.participants[ended].launcher.reply()?;
            self.participants[ended].output = None;
        }
        let LauncherReply::Ended { watched, .. } = reply else {
            return Err(reply.unexpected());
        };
        let side = &mut self.participants[ended];
        (side.facts, side.samples) = (Some(watched.facts), watched.samples);
        side.refusals = watched.refusals;
        Ok(watched.facts)
    }

    fn run(&mut self, may_continue: &dyn Fn(Ending) -> bool) -> io::Result<[Facts; 2]> {
        let mut ticked_at = Instant::now();
        loop {
            for ended in self.wait(TICK.saturating_sub(ticked_at.elapsed()))? {
                let facts = self.take_ending(ended)?;
                self.partner_ended_first |= ended == 1 && self.participants[1].input.is_some();
                // It flooded its partner, who would take long to read all that.
                if ended == 0
                    && matches!(facts.ending, Ending::Stopped(_))
                    && !self.participants[1].unsent.is_empty()
                {
                    self.participants[1].input = None;
                    self.participants[1].stop(Stop::Asked)?;
                }
                if ended == 1 && !may_continue(facts.ending) {
                    self.participants[0].stop(Stop::Asked)?;
                }
            }
            self.forward(0, Speaker::Program)?;
            self.forward(1, Speaker::Partner)?;
            if let [
                Participant {
                    facts: Some(program),
                    output: None,
                    ..
                },
                Participant {
                    facts: Some(partner),
                    output: None,
                    ..
                },
            ] = self.participants
            {
                return Ok([program, partner]);
            }
            if ticked_at.elapsed() >= TICK {
                // A long gap means that this thread was kept waiting, and saw nothing.
                self.tick(ticked_at.elapsed().min(TICK * 10))?;
                ticked_at = Instant::now();
            }
        }
    }
}

impl Sandbox {
    /// Runs a program and its partner, in that order in `commands`, until both have ended. `may_continue` is given the
    /// partner's ending, and says whether the program may go on running.
    pub fn talk(
        &self,
        mut commands: [(Command, Streams); 2],
        may_continue: &dyn Fn(Ending) -> bool,
    ) -> Result<InteractiveRun> {
        let times = commands
            .each_ref()
            .map(|(command, _)| command.bounds.time.unwrap_or_default());
        commands
            .iter_mut()
            .zip(times.into_iter().rev())
            .for_each(|((command, _), time)| command.bounds.partner_time = Some(time));
        self.try_talk(&commands, may_continue)
            .map_err(sandbox_fault)
    }

    fn try_talk(
        &self,
        commands: &[(Command, Streams); 2],
        may_continue: &dyn Fn(Ending) -> bool,
    ) -> io::Result<InteractiveRun> {
        let [program, partner] = commands
            .each_ref()
            .map(|(command, streams)| Participant::start(self, command, *streams));
        let mut relay = Relay {
            participants: [program?, partner?],
            turns: VecDeque::new(),
            chunk: vec![0; 1 << 16],
            is_quiet: false,
            stalled_ticks: 0,
            last_turn_at: Instant::now(),
            partner_ended_first: false,
            is_deadlock: false,
        };
        let facts = relay.run(may_continue)?;
        let [program, partner] = relay.participants;
        let partners_time = facts[1].time + partner.slept;
        let partner = partner.finish(self, facts[1], facts[0].time)?;
        let was_going_on =
            relay.turns.len() == MAX_TURNS && relay.last_turn_at.elapsed() < LONGEST_TURN;
        Ok(InteractiveRun {
            is_endless: was_going_on && partner.facts.ending == Ending::Stopped(Stop::Time),
            program: program.finish(self, facts[0], partners_time)?,
            partner,
            partner_ended_first: relay.partner_ended_first,
            is_deadlock: relay.is_deadlock,
            turns: relay.turns,
        })
    }
}
