//! Measures a running child and stops it at its bounds.
//!
//! Time is CPU time plus the sampled time in which no thread could run. Waiting for a core is free,
//! so a busy machine changes no verdict, while sleeping is charged.

use std::{
    io,
    os::fd::{AsFd, FromRawFd, OwnedFd},
    path::Path,
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid},
};
use serde::{Deserialize, Serialize};

use super::{
    Command, Ending, Facts, MAX_THREADS, Stop,
    channel::{Channel, Reply},
    laps::Mark,
    procfs::Reading,
    samples::{Sampler, Samples, own_peak, peak_so_far, was_waiting},
};

const PROGRAM_INTERVAL: Duration = Duration::from_millis(5);
/// Finding a compiler's helpers takes a walk over all processes; a session's owner keeps its own time.
const SLOW_INTERVAL: Duration = Duration::from_millis(100);
/// For students' code that may start processes, which takes that walk too.
const GROUP_INTERVAL: Duration = Duration::from_millis(20);

/// Becomes readable when a child ends. Unlike a pidfd, it exists on old kernels too.
pub struct ChildExits(OwnedFd);

impl ChildExits {
    pub fn new() -> io::Result<Self> {
        // SAFETY: the set is initialised before use, and signalfd returns a new descriptor that we own.
        unsafe {
            let mut set: libc::sigset_t = std::mem::zeroed();
            libc::sigaddset(&mut set, libc::SIGCHLD);
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_BLOCK, &set, std::ptr::null_mut());
            match libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
                ..0 => Err(io::Error::last_os_error()),
                descriptor => Ok(Self(OwnedFd::from_raw_fd(descriptor))),
            }
        }
    }
}

/// A file counts as at least a block, which bounds their number too.
fn holds_more_than(folder: &Path, most: u64) -> bool {
    let sizes = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.metadata().map_or(0, |about| about.len()).max(4096));
    let mut totals = sizes.scan(0, |total, size| {
        *total += size;
        Some(*total)
    });
    totals.any(|total| total > most)
}

/// Sampling errs both ways, so the sum is held to what the wall clock allows.
fn charge(cpu: Duration, slept: Duration, wall: Duration) -> Duration {
    (cpu + slept).min(cpu.max(wall))
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Watched {
    pub facts: Facts,
    pub marks: Vec<Mark>,
    pub samples: Option<Samples>,
}

/// Waits for the run to end. Anything readable on `owner`, its end of input included, stops the run.
pub fn watch(
    pid: Pid,
    command: &Command,
    outputs: &[OwnedFd],
    owner: &Channel,
    exits: &ChildExits,
) -> io::Result<Watched> {
    let bounds = command.bounds;
    let is_group = command.may_spawn || command.is_sanitized;
    let interval = if command.is_sanitized || is_group && bounds.laps.is_some() {
        GROUP_INTERVAL
    } else if is_group || bounds.time.is_none() {
        SLOW_INTERVAL
    } else {
        PROGRAM_INTERVAL
    };
    let timeout = Timespec {
        tv_sec: 0,
        tv_nsec: interval.subsec_nanos().into(),
    };
    let flooded = || {
        outputs
            .iter()
            .flat_map(rustix::fs::fstat)
            .any(|file| file.st_size as u64 > bounds.output_bytes)
    };
    let overfull = || {
        bounds
            .folder_bytes
            .is_some_and(|most| holds_more_than(&command.cwd, most))
    };
    let started = Instant::now();
    let (mut sampled_at, mut slept, mut last) = (started, Duration::ZERO, Reading::default());
    let (mut marks, mut lap_peak) = (Vec::<Mark>::new(), 0);
    let stop = loop {
        let mut watched = [
            PollFd::new(&owner.0, PollFlags::IN),
            PollFd::new(&exits.0, PollFlags::IN),
        ];
        if poll(&mut watched, Some(&timeout)).is_ok() && !watched[0].revents().is_empty() {
            break Some(Stop::Asked);
        }
        let _ = rustix::io::read(&exits.0, &mut [0; 128]);
        // The child stays a zombie for now, so its group's id cannot be reused before the kill below.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        if !matches!(waitid(WaitId::Pid(pid), options), Ok(None)) {
            break None;
        }
        if sampled_at.elapsed() < interval {
            continue;
        }
        last = Reading::take(pid, is_group);
        if !last.busy && bounds.partner_time.is_none() {
            // A long gap means that the launcher itself was kept waiting, and saw nothing.
            slept += sampled_at.elapsed().min(interval * 10);
        }
        sampled_at = Instant::now();
        let wall = started.elapsed();
        let mut now = Mark {
            bytes: 0,
            time: charge(last.cpu, slept, wall),
            cpu: last.cpu,
            system_time: last.system_time,
            wall,
            peak_bytes: lap_peak.max(last.resident_bytes),
        };
        lap_peak = now.peak_bytes;
        if let Some(side) = bounds.laps.and(outputs.last()) {
            now.bytes = rustix::fs::fstat(side).map_or(0, |file| file.st_size as u64);
        }
        if now.bytes > marks.last().map_or(0, |mark| mark.bytes) {
            marks.push(now);
            lap_peak = 0;
        }
        let lap = marks.last().copied().unwrap_or_default();
        let first_lap = bounds.laps.filter(|_| marks.is_empty());
        match first_lap.map(|laps| laps.first).or(bounds.time) {
            _ if last.resident_bytes > bounds.memory_bytes => break Some(Stop::Memory),
            _ if last.threads > MAX_THREADS => break Some(Stop::Threads),
            _ if flooded() => break Some(Stop::Output),
            _ if overfull() => break Some(Stop::Folder),
            _ if bounds.laps.is_some_and(|laps| now.time > laps.total) => break Some(Stop::Time),
            Some(time) if now.time.saturating_sub(lap.time) > time => break Some(Stop::Time),
            Some(time)
                if wall - lap.wall
                    > (time + bounds.partner_time.unwrap_or_default()) * 16
                        + Duration::from_secs(5) =>
            {
                break Some(Stop::Starved);
            }
            _ => {}
        }
    };
    let wall = started.elapsed();
    let facts = |ending, cpu: Duration, system_time, peak_bytes: u64| {
        let cpu = cpu.max(last.cpu);
        let time = charge(cpu, slept, wall);
        Facts {
            ending,
            time,
            cpu,
            system_time,
            waited: wall.saturating_sub(time),
            peak_bytes: peak_bytes.max(last.resident_bytes),
        }
    };
    // The facts are fixed first, so that the sampling is no part of them.
    let is_sampled = bounds.is_sampled && stop == Some(Stop::Time) && !command.may_spawn;
    if is_sampled
        && let Some((cpu, peak)) = cpu_time(pid.as_raw_pid())
            .ok()
            .zip(peak_so_far(pid, bounds.memory_bytes))
        && let facts = facts(Ending::Stopped(Stop::Time), cpu, last.system_time, peak)
        && let Some(sampler) = was_waiting(&facts, marks.last())
            .and_then(|waits| Sampler::new(pid, bounds, outputs, waits))
    {
        if bounds.partner_time.is_some() {
            let _ = owner.send(&Reply::Sampling, &[]);
        }
        sampler.ask(owner.0.as_fd());
        end(pid)?;
        return Ok(Watched {
            facts,
            marks,
            samples: command
                .argv
                .first()
                .and_then(|program| sampler.collect(program)),
        });
    }
    let (status, usage) = end(pid)?;
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    let ending = match stop
        .or_else(|| flooded().then_some(Stop::Output))
        .or_else(|| overfull().then_some(Stop::Folder))
    {
        Some(stop) => Ending::Stopped(stop),
        None if libc::WIFEXITED(status) => Ending::Exited(libc::WEXITSTATUS(status)),
        None if libc::WTERMSIG(status) == libc::SIGXFSZ => Ending::Stopped(Stop::Output),
        None => Ending::Signalled(libc::WTERMSIG(status)),
    };
    let [user_time, system_time] = [usage.ru_utime, usage.ru_stime].map(duration);
    Ok(Watched {
        facts: facts(
            ending,
            user_time + system_time,
            system_time,
            own_peak(usage.ru_maxrss as u64 * 1024, bounds.memory_bytes),
        ),
        marks,
        samples: None,
    })
}

/// Kills what is left of the run, and reaps it.
pub fn end(pid: Pid) -> io::Result<(i32, libc::rusage)> {
    let _ = kill_process_group(pid, Signal::KILL);
    // SAFETY: all zeros is a valid rusage, and both pointers are to live locals.
    unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed());
        match libc::wait4(pid.as_raw_pid(), &mut status, 0, &mut usage) {
            ..0 => Err(io::Error::last_os_error()),
            _ => Ok((status, usage)),
        }
    }
}

/// The CPU time of all of a live process's threads.
pub fn cpu_time(pid: i32) -> io::Result<Duration> {
    // SAFETY: all zeros is a valid timespec, and both pointers are to live locals.
    unsafe {
        let (mut clock, mut time): (libc::clockid_t, libc::timespec) = (0, std::mem::zeroed());
        if libc::clock_getcpuclockid(pid, &mut clock) != 0
            || libc::clock_gettime(clock, &mut time) != 0
        {
            return Err(io::Error::other("the process is gone"));
        }
        Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}
