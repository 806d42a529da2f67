//! Runs a program together with a *partner*, such as an interactor, with each reading what the other prints.
//!
//! The grader relays all of their output, which lets it keep the last turns for feedback and decide whose time is
//! passing. Waiting for the other side costs nothing. Sleeping is charged to the sleeper, and the time in which both
//! wait for each other is charged to the program.

use std::{
    collections::VecDeque,
    io,
    time::{Duration, Instant},
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{
    Command, Ending, Facts, Finished, Sandbox, Stop, Streams, participant::Participant,
    process_state::ProcessState, protocol::LauncherReply, sandbox_fault,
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
        self.participants[ended].take_ending(reply)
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
