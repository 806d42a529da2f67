//! Starts one run in the launcher, samples the usage of all of its processes, and stops it at its limits.
//!
//! One thread does all of this in a poll loop, in which it also answers the run's supervised system calls and the
//! grader's requests.

use std::{
    io,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::Pid,
};
use serde::{Deserialize, Serialize};

use super::{
    Command, Ending, Facts, MAX_THREADS, Place, Refusals, RunLimits, Stop,
    command::ROOT_MARK,
    confinement::{Confinement, USER_NAME},
    folders::{HOME, RunFolders},
    meter::{Meter, PROGRAM_INTERVAL, size},
    process_state::is_stuck,
    process_tree::ProcessTree,
    protocol::{Channel, LauncherReply, LauncherRequest},
    reaper::{ChildExits, ReapedUsage},
    segments::Checkpoint,
    spawn::SpawnRequest,
    stack_samples::{Samples, StackSampler, own_peak, peak_so_far, was_waiting},
    supervisor::Supervisor,
};

/// The time between two looks at the files that a run holds open.
const FILES_INTERVAL: Duration = Duration::from_millis(50);

/// A run's orphans are given up once all have been seen stuck for this many samples in a row.
const IDLE_SAMPLES_BEFORE_ABANDONING: usize = 3;

/// What a launcher reports of a finished run. The output is not in it, since the grader holds those files itself.
#[derive(Debug, Serialize, Deserialize)]
pub struct RunReport {
    pub facts: Facts,
    pub marks: Vec<Checkpoint>,
    pub samples: Option<Samples>,
    pub refusals: Refusals,
}

/// Why the monitoring of a run ended.
enum Outcome {
    Ended,
    Stopped(Stop),
    /// Its first process ended with these facts, and left others that will not end in time, such as a server.
    Abandoned(Facts),
}

/// One run in progress, with the parts of the launcher that start and monitor it.
pub struct Run<'r> {
    /// The channel to the grader.
    pub owner: &'r Channel,
    pub exits: &'r ChildExits,
    pub confinement: &'r Confinement,
    pub folders: &'r mut RunFolders,
    pub supervisor: Supervisor<'r>,
    pub tree: ProcessTree,
    pub reaped: ReapedUsage,
    pub started: Instant,
}

impl Run<'_> {
    pub fn translate(&self, word: &str) -> String {
        self.confinement.translate(word, self.folders.root())
    }

    /// Waits until one of the descriptors is readable, a supervised call has been answered, or the timeout passes.
    /// Returns which descriptors are readable.
    fn poll<const N: usize>(
        &mut self,
        descriptors: [BorrowedFd; N],
        timeout: Option<Duration>,
    ) -> [bool; N] {
        let listener = self.supervisor.spawner.listener.as_ref().map(AsFd::as_fd);
        let all = descriptors.into_iter().chain(listener);
        let mut watched =
            Vec::from_iter(all.map(|one| PollFd::from_borrowed_fd(one, PollFlags::IN)));
        let _ = poll(
            &mut watched,
            timeout
                .and_then(|time| Timespec::try_from(time).ok())
                .as_ref(),
        );
        if watched
            .get(N)
            .is_some_and(|listener| listener.revents().contains(PollFlags::IN))
        {
            self.supervisor.serve(self.folders, &self.tree);
        }
        std::array::from_fn(|index| !watched[index].revents().is_empty())
    }

    /// Answers the run's calls until `descriptor` is readable, and returns whether it is. With a `timeout`, it gives up
    /// after that long, or once the grader sends a request.
    pub fn wait_for(&mut self, descriptor: BorrowedFd, timeout: Option<Duration>) -> bool {
        let Some(deadline) = timeout.map(|timeout| Instant::now() + timeout) else {
            while self.poll([descriptor], None) != [true] {}
            return true;
        };
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match self.poll([descriptor, self.owner.0.as_fd()], Some(left)) {
                [false, false] => {}
                [is_readable, _] => return is_readable,
            }
        }
        false
    }

    /// Starts the program in `folder`, with the environment of an ordinary account, and returns its id.
    pub fn spawn(
        &mut self,
        command: &Command,
        folder: &str,
        streams: &[OwnedFd],
    ) -> io::Result<Pid> {
        let spawner = self.supervisor.spawner;
        let mut command = command.clone();
        let usual = [
            ("HOME", format!("{ROOT_MARK}/{HOME}")),
            ("TMPDIR", Place::Temporary.path()),
            ("PWD", Place::Work.path()),
            ("SHELL", "/bin/sh".into()),
            ("USER", USER_NAME.into()),
            ("LOGNAME", USER_NAME.into()),
        ];
        for (name, value) in usual {
            if !command
                .env
                .iter()
                .any(|own| own.split('=').next() == Some(name))
            {
                command.env.push(format!("{name}={value}"));
            }
        }
        let has_own_count = spawner.owner().is_some() || self.confinement.counts_own_processes();
        spawner.begin(SpawnRequest::new(
            &command,
            folder,
            streams,
            has_own_count,
            |word| self.translate(word),
        )?)?;
        self.started = Instant::now();
        let is_plain = spawner
            .guarantees
            .is_some_and(|guarantees| guarantees.has_namespaces)
            && !spawner.is_traced;
        // Only there does the filter let the start pass unseen.
        self.supervisor.is_starting = !is_plain;
        if is_plain && !command.is_monitored_by_grader() {
            // Most cases end before their first sample, and being woken for their start as well costs a tenth of one.
            self.poll([self.exits.0.as_fd()], Some(PROGRAM_INTERVAL));
        }
        self.wait_for(spawner.done.as_fd(), None);
        spawner.outcome()
    }

    /// Kills every process of the run. Returns the largest number that it found alive at once.
    pub fn end_all(&mut self, first: Option<Pid>) -> usize {
        self.reaped.end_all(first, &mut self.tree, self.exits)
    }

    /// Handles a request from the grader, and returns whether the run may go on. Anything but an inspection stops it.
    fn handle_request(&mut self) -> bool {
        let Ok((LauncherRequest::Inspect, _)) = self.owner.receive() else {
            return false;
        };
        let is_untouched = !self.folders.is_touched()
            && self.confinement.is_pristine()
            && self.reaped.count == 0
            && self.tree.is_one_childless_process();
        self.owner
            .send(&LauncherReply::Inspected { is_untouched }, &[])
            .is_ok()
    }

    /// The size of the unlinked files that the run holds open, apart from its streams and what its folders count
    /// already.
    fn unlinked_bytes(&self, streams: &[OwnedFd]) -> u64 {
        let streams = streams.iter().flat_map(rustix::fs::fstat);
        let streams = Vec::from_iter(streams.map(|file| (file.st_dev, file.st_ino)));
        let is_counted =
            |file| streams.contains(&file) || self.folders.counts_deleted_files_on(file.0);
        self.tree.unlinked_bytes(is_counted)
    }

    /// Samples the stack of a run that has timed out, and kills it. Its usage is fixed first, so the sampling adds
    /// nothing.
    fn sample(
        &mut self,
        pid: Pid,
        command: &Command,
        outputs: &[OwnedFd],
        meter: &Meter,
    ) -> Option<(Facts, Option<Samples>)> {
        let (bounds, wall) = (command.bounds, meter.started.elapsed());
        let peak = peak_so_far(pid, bounds.memory_bytes)?;
        let facts = meter.facts(
            Ending::Stopped(Stop::Time),
            wall,
            [meter.cpu, meter.last.system_time],
            peak,
        );
        let sampler = StackSampler::new(
            pid,
            bounds,
            outputs,
            was_waiting(&facts, meter.marks.last())?,
        )?;
        if bounds.partner_time.is_some() {
            let _ = self.owner.send(&LauncherReply::Sampling, &[]);
        }
        sampler.take_samples(self.owner.0.as_fd());
        self.end_all(Some(pid));
        Some((facts, sampler.collect(command.argv.first()?)))
    }

    /// The facts of a run whose first process has ended, by what has been waited for so far.
    fn facts(&self, meter: &Meter, stop: Option<Stop>, wall: Duration) -> io::Result<Facts> {
        let peak = own_peak(self.reaped.peak_bytes, meter.bounds.memory_bytes);
        let times = [self.reaped.cpu, self.reaped.system_time];
        Ok(meter.facts(self.ending(stop)?, wall, times, peak))
    }

    /// Samples the run until it is over.
    fn monitor_until_end(
        &mut self,
        pid: Pid,
        meter: &mut Meter,
        streams: &[OwnedFd],
        outputs: &[OwnedFd],
    ) -> io::Result<Outcome> {
        let bounds = meter.bounds;
        let (mut files_seen_at, mut unlinked_bytes) = (Instant::now(), 0);
        let (mut at_first_exit, mut idle_samples) = (None, 0);
        loop {
            let is_due = |meter: &Meter| meter.sampled_at.elapsed() >= meter.interval();
            let pause = meter.interval().saturating_sub(meter.sampled_at.elapsed());
            let [is_asked, has_exits] =
                self.poll([self.owner.0.as_fd(), self.exits.0.as_fd()], Some(pause));
            if is_asked && !self.handle_request() {
                return Ok(Outcome::Stopped(Stop::Asked));
            } else if !has_exits && !is_due(meter) {
                continue;
            }
            let has_children = self.reaped.collect(Some(pid), &mut self.tree, self.exits);
            if self.reaped.status.is_some() {
                if !has_children || bounds.orphan_time.is_none() || self.tree.find().is_empty() {
                    return Ok(Outcome::Ended);
                } else if at_first_exit.is_none() {
                    at_first_exit = Some(self.facts(meter, None, meter.started.elapsed())?);
                }
            }
            if !is_due(meter) {
                continue;
            }
            let mut reading = self.tree.read(bounds.memory_bytes);
            reading.resident_bytes += self.confinement.shared_bytes();
            // A call that waits for the supervisor is no sleep of the program's.
            reading.busy |= self.supervisor.has_pending_call();
            if files_seen_at.elapsed() >= FILES_INTERVAL {
                (files_seen_at, unlinked_bytes) = (Instant::now(), self.unlinked_bytes(streams));
            }
            let stop = match meter.add(reading, &self.reaped, outputs.last()) {
                stop @ Some(Stop::Memory | Stop::Threads) => stop,
                time => self
                    .exceeded_size_limit(bounds, outputs, unlinked_bytes)
                    .or(time),
            };
            if let Some(facts) = at_first_exit
                && matches!(stop, None | Some(Stop::Time))
            {
                idle_samples = if is_stuck(&mut self.tree) {
                    idle_samples + 1
                } else {
                    0
                };
                if idle_samples >= IDLE_SAMPLES_BEFORE_ABANDONING
                    || Some(meter.time()) > bounds.orphan_time
                {
                    return Ok(Outcome::Abandoned(facts));
                }
            }
            if let Some(stop) = stop {
                return Ok(Outcome::Stopped(stop));
            }
        }
    }

    /// Whether the run has printed or written too much.
    fn exceeded_size_limit(
        &mut self,
        bounds: RunLimits,
        outputs: &[OwnedFd],
        unlinked_bytes: u64,
    ) -> Option<Stop> {
        if outputs.iter().any(|file| size(file) > bounds.output_bytes) {
            Some(Stop::Output)
        } else {
            (self.folders.written_bytes() + unlinked_bytes > bounds.disk_bytes)
                .then_some(Stop::Disk)
        }
    }

    /// Monitors the run to its end, and leaves none of its processes. It also stops the run if the grader goes away.
    /// The `streams` from index `first_output` on are the files that it prints to.
    pub fn watch(
        &mut self,
        pid: Pid,
        command: &Command,
        streams: &[OwnedFd],
        first_output: usize,
    ) -> io::Result<RunReport> {
        let (bounds, outputs) = (command.bounds, &streams[first_output..]);
        let mut meter = Meter::new(bounds, self.started);
        let outcome = self.monitor_until_end(pid, &mut meter, streams, outputs)?;
        let wall = meter.started.elapsed();
        let is_sampled = bounds.is_sampled
            && matches!(outcome, Outcome::Stopped(Stop::Time))
            && meter.last.processes == 1;
        let (mut facts, samples) = match is_sampled
            .then(|| self.sample(pid, command, outputs, &meter))
            .flatten()
        {
            Some(sampled) => sampled,
            None => {
                let has_too_many_processes = self.end_all(Some(pid)) as u64 > MAX_THREADS;
                let late = has_too_many_processes
                    .then_some(Stop::Threads)
                    .or(self.exceeded_size_limit(bounds, outputs, 0));
                let facts = match (outcome, late) {
                    (Outcome::Stopped(stop), _) => self.facts(&meter, Some(stop), wall)?,
                    (Outcome::Abandoned(facts), None) => facts,
                    _ => self.facts(&meter, late, wall)?,
                };
                (facts, None)
            }
        };
        facts.has_written = self.folders.is_touched();
        Ok(RunReport {
            facts,
            marks: meter.marks,
            samples,
            refusals: std::mem::take(&mut self.supervisor.refusals),
        })
    }

    /// Turns the first process's wait status into an [`Ending`], unless the sandbox stopped the run.
    fn ending(&self, stop: Option<Stop>) -> io::Result<Ending> {
        let status = self
            .reaped
            .status
            .ok_or_else(|| io::Error::other("its ending was lost"))?;
        Ok(match stop {
            Some(stop) => Ending::Stopped(stop),
            None if libc::WIFEXITED(status) => Ending::Exited(libc::WEXITSTATUS(status)),
            None => match libc::WTERMSIG(status) {
                libc::SIGXFSZ => Ending::Stopped(Stop::Disk),
                libc::SIGKILL if !self.supervisor.may_have_killed => Ending::Stopped(Stop::Killed),
                signal => Ending::Signalled(signal),
            },
        })
    }
}
