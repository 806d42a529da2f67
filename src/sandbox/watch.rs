//! Starts one run, measures all of its processes, and stops it at its bounds.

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
    Command, Ending, Facts, MAX_THREADS, Place, Refusals, Stop,
    channel::{Channel, Reply, Request},
    children::{ChildExits, Reaped},
    command::ROOT_MARK,
    fence::{Fence, USER_NAME},
    folders::{Folders, HOME},
    laps::Mark,
    meter::{Meter, PROGRAM_INTERVAL, size},
    samples::{Sampler, Samples, own_peak, peak_so_far, was_waiting},
    spawn::Start,
    supervisor::Supervisor,
    tree::Tree,
};

/// Between two looks at the files that a run holds open.
const FILES_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Debug, Serialize, Deserialize)]
pub struct Watched {
    pub facts: Facts,
    pub marks: Vec<Mark>,
    pub samples: Option<Samples>,
    pub refusals: Refusals,
}

/// One run in the launcher, with all that it is started and watched by.
pub struct Run<'r> {
    pub owner: &'r Channel,
    pub exits: &'r ChildExits,
    pub fence: &'r Fence,
    pub folders: &'r mut Folders,
    pub supervisor: Supervisor<'r>,
    pub tree: Tree,
    pub reaped: Reaped,
    pub started: Instant,
}

impl Run<'_> {
    pub fn translate(&self, word: &str) -> String {
        self.fence.translate(word, self.folders.root())
    }

    /// Waits for one of the descriptors, at most until a call has been answered. Says which are readable.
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

    /// Answers the run's calls until `descriptor` is readable. With a `patience`, it gives up after that, or once the
    /// grader has something to say.
    pub fn wait_for(&mut self, descriptor: BorrowedFd, patience: Option<Duration>) -> bool {
        let Some(deadline) = patience.map(|patience| Instant::now() + patience) else {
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

    /// Returns once the program has started in `folder`, or a little later.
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
        let has_own_count = spawner.owner().is_some() || self.fence.counts_own_processes();
        spawner.begin(Start::new(
            &command,
            folder,
            streams,
            has_own_count,
            |word| self.translate(word),
        )?)?;
        self.started = Instant::now();
        let is_plain =
            spawner.reach.is_some_and(|reach| reach.has_namespaces) && !spawner.is_traced;
        if is_plain && !command.is_watched_by_grader() {
            // Most cases end before their first sample, and being woken for their start as well costs a tenth of one.
            self.poll([self.exits.0.as_fd()], Some(PROGRAM_INTERVAL));
        }
        self.wait_for(spawner.done.as_fd(), None);
        if !is_plain {
            self.supervisor.forget_the_start();
        }
        spawner.outcome()
    }

    /// Kills every process of the run. Gives the most that it found at once.
    pub fn end_all(&mut self, first: Option<Pid>) -> usize {
        self.reaped.end_all(first, &mut self.tree, self.exits)
    }

    /// Reads what the grader has sent, and says whether the run may go on.
    fn obey(&mut self) -> bool {
        let Ok((Request::Inspect, _)) = self.owner.receive() else {
            return false;
        };
        let is_untouched = !self.folders.is_touched()
            && self.fence.is_pristine()
            && self.reaped.count == 0
            && self.tree.is_one_childless_process();
        self.owner
            .send(&Reply::Inspected { is_untouched }, &[])
            .is_ok()
    }

    /// The nameless files that the run holds open, but for its streams and what its folders count already.
    fn nameless_bytes(&self, streams: &[(u64, u64)]) -> u64 {
        let is_counted =
            |file| streams.contains(&file) || self.folders.counts_deleted_files_on(file.0);
        self.tree.nameless_bytes(is_counted)
    }

    /// Asks a run whose time is over where it is. Its facts are fixed first, so that the sampling is no part of them.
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
        let sampler = Sampler::new(
            pid,
            bounds,
            outputs,
            was_waiting(&facts, meter.marks.last())?,
        )?;
        if bounds.partner_time.is_some() {
            let _ = self.owner.send(&Reply::Sampling, &[]);
        }
        sampler.ask(self.owner.0.as_fd());
        self.end_all(Some(pid));
        Some((facts, sampler.collect(command.argv.first()?)))
    }

    /// Waits for the run's first process to end, and then ends the others. The end of the grader's input stops it too.
    /// The `streams` from `first_output` on are the files that it prints to.
    pub fn watch(
        &mut self,
        pid: Pid,
        command: &Command,
        streams: &[OwnedFd],
        first_output: usize,
    ) -> io::Result<Watched> {
        let (bounds, outputs) = (command.bounds, &streams[first_output..]);
        let flooded = || outputs.iter().any(|file| size(file) > bounds.output_bytes);
        let (mut meter, mut files_seen_at, mut nameless_bytes) =
            (Meter::new(bounds, self.started), Instant::now(), 0);
        let stop = loop {
            let pause = meter.interval().saturating_sub(meter.sampled_at.elapsed());
            let [is_asked, has_exits] =
                self.poll([self.owner.0.as_fd(), self.exits.0.as_fd()], Some(pause));
            if is_asked && !self.obey() {
                break Some(Stop::Asked);
            } else if !has_exits && meter.sampled_at.elapsed() < meter.interval() {
                continue;
            }
            self.reaped.collect(Some(pid), &mut self.tree, self.exits);
            if self.reaped.status.is_some() {
                break None;
            } else if meter.sampled_at.elapsed() < meter.interval() {
                continue;
            }
            let mut reading = self.tree.read(bounds.memory_bytes);
            reading.resident_bytes += self.fence.shared_bytes();
            // A call that waits for the supervisor is no sleep of the program's.
            reading.busy |= self.supervisor.is_wanted();
            if files_seen_at.elapsed() >= FILES_INTERVAL {
                let own = streams
                    .iter()
                    .flat_map(rustix::fs::fstat)
                    .map(|file| (file.st_dev, file.st_ino));
                (files_seen_at, nameless_bytes) =
                    (Instant::now(), self.nameless_bytes(&Vec::from_iter(own)));
            }
            match meter.add(reading, &self.reaped, outputs.last()) {
                stop @ Some(Stop::Memory | Stop::Threads) => break stop,
                _ if flooded() => break Some(Stop::Output),
                _ if self.folders.written_bytes() + nameless_bytes > bounds.disk_bytes => {
                    break Some(Stop::Disk);
                }
                None => {}
                stop => break stop,
            }
        };
        let wall = meter.started.elapsed();
        let is_sampled = bounds.is_sampled && stop == Some(Stop::Time) && meter.last.processes == 1;
        let (mut facts, samples) = match is_sampled
            .then(|| self.sample(pid, command, outputs, &meter))
            .flatten()
        {
            Some(sampled) => sampled,
            None => {
                let left = self.end_all(Some(pid));
                let stop = stop
                    .or((left as u64 > MAX_THREADS).then_some(Stop::Threads))
                    .or_else(|| flooded().then_some(Stop::Output))
                    .or_else(|| {
                        (self.folders.written_bytes() > bounds.disk_bytes).then_some(Stop::Disk)
                    });
                let (
                    ending,
                    Reaped {
                        cpu, system_time, ..
                    },
                ) = (self.ending(stop)?, &self.reaped);
                let peak = own_peak(self.reaped.peak_bytes, bounds.memory_bytes);
                (meter.facts(ending, wall, [*cpu, *system_time], peak), None)
            }
        };
        facts.has_written = self.folders.is_touched();
        Ok(Watched {
            facts,
            marks: meter.marks,
            samples,
            refusals: std::mem::take(&mut self.supervisor.refusals),
        })
    }

    fn ending(&self, stop: Option<Stop>) -> io::Result<Ending> {
        let status = self
            .reaped
            .status
            .ok_or_else(|| io::Error::other("its ending was lost"))?;
        Ok(match stop {
            Some(stop) => Ending::Stopped(stop),
            None if libc::WIFEXITED(status) => Ending::Exited(libc::WEXITSTATUS(status)),
            None => match libc::WTERMSIG(status) {
                libc::SIGXFSZ => Ending::Stopped(Stop::Output),
                libc::SIGKILL if !self.supervisor.may_have_killed => Ending::Stopped(Stop::Killed),
                signal => Ending::Signalled(signal),
            },
        })
    }
}
