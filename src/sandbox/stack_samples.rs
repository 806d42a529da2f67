//! Samples the stack of a run that has timed out, so that feedback can say where the time went.
//!
//! The sampler sends `SIGQUIT` several times, and the program answers each with a stack trace on standard error. By
//! then the run's usage has been measured, and what it prints meanwhile is cut off its streams again. So nothing that a
//! program does under sampling can change its result.

use std::{
    os::fd::{BorrowedFd, OwnedFd},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Pid, Signal, kill_process},
};
use serde::{Deserialize, Serialize};

use super::{
    Facts, MAX_THREADS, RunLimits,
    procfs::{self, cpu_time, stat},
    segments::Checkpoint,
};

const SAMPLES: u32 = 20;
const TICK: Timespec = Timespec {
    tv_sec: 0,
    tv_nsec: 1_000_000,
};
/// How much of the program's own time it may take to answer one signal.
const REPLY_TIMEOUT: Duration = Duration::from_millis(300);
/// How much of the program's own time all samples may take together.
const MAX_TIME: Duration = Duration::from_secs(1);
const MAX_WALL_TIME: Duration = Duration::from_secs(8);
const MAX_BYTES: u64 = 4 << 20;

/// The unparsed stack traces of a run that timed out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Samples {
    /// The file that was run.
    pub program: String,
    /// What came on standard error in answer to the SIGQUITs, along with whatever the program printed.
    pub log: String,
    /// Whether the run spent its time waiting, and so was sampled only while it waited. Otherwise it was sampled only
    /// while it ran.
    pub was_waiting: bool,
    /// Whether they stand in for a run that was not sampled. The sandbox never sets this.
    pub is_from_other_case: bool,
}

/// The peak memory so far of the process with this name in `/proc`, which is an id or `self`.
fn peak_bytes(process: &str) -> Option<u64> {
    procfs::size_in(&Path::new("/proc").join(process).join("status"), "VmHWM:")
}

/// Returns a run's peak memory, or 0 if it is over `bound` and may be just the peak inherited from the launcher. Only
/// the usage samples then tell the run's memory.
pub fn own_peak(inherited_or_own: u64, bound: u64) -> u64 {
    match inherited_or_own > bound && peak_bytes("self") >= Some(inherited_or_own) {
        true => 0,
        false => inherited_or_own,
    }
}

/// The peak memory that `wait4` would report if the process ended now.
pub fn peak_so_far(pid: Pid, bound: u64) -> Option<u64> {
    Some(peak_bytes(&pid.as_raw_pid().to_string())?.max(own_peak(peak_bytes("self")?, bound)))
}

/// Whether the run mostly waited or mostly ran since the checkpoint `lap`. With much of both it returns `None`, since
/// no one place then accounts for the time.
pub fn was_waiting(facts: &Facts, lap: Option<&Checkpoint>) -> Option<bool> {
    let lap = lap.copied().unwrap_or_default();
    let cpu = facts.cpu.saturating_sub(lap.cpu);
    match cpu.div_duration_f64(facts.time.saturating_sub(lap.time)) {
        ..0.35 => Some(true),
        0.75.. => Some(false),
        _ => None,
    }
}

fn size(file: &OwnedFd) -> u64 {
    rustix::fs::fstat(file).map_or(0, |metadata| metadata.st_size as u64)
}

/// Lists a process's threads, oldest first, each with whether it is running.
fn threads(process: &Path) -> Vec<(Pid, bool)> {
    let thread = |task: PathBuf| {
        let id = Pid::from_raw(task.file_name()?.to_str()?.parse().ok()?)?;
        Some((id, stat(&task)?.busy))
    };
    procfs::threads(process).filter_map(thread).collect()
}

/// Takes the stack samples of one process, and restores its output afterwards.
pub struct StackSampler<'s> {
    pid: Pid,
    bounds: RunLimits,
    /// Each output file, with its size when the time ran out.
    outputs: Vec<(&'s OwnedFd, u64)>,
    log: (&'s OwnedFd, u64),
    was_waiting: bool,
}

impl<'s> StackSampler<'s> {
    pub fn new(
        pid: Pid,
        bounds: RunLimits,
        outputs: &'s [OwnedFd],
        was_waiting: bool,
    ) -> Option<Self> {
        let outputs = Vec::from_iter(outputs.iter().map(|file| (file, size(file))));
        // An interactive run's standard output is a pipe, and is not among these files.
        let log = *outputs.get(usize::from(bounds.partner_time.is_none()))?;
        Some(Self {
            pid,
            bounds,
            outputs,
            log,
            was_waiting,
        })
    }

    /// Sends the signals, 3 ms of the program's time apart, or closer under a very short limit. It stops early
    /// if the grader's channel, `owner`, becomes readable.
    pub fn take_samples(&self, owner: BorrowedFd) {
        let _ = self.try_sampling(owner);
    }

    fn try_sampling(&self, owner: BorrowedFd) -> Option<()> {
        let step = (self.bounds.time? / SAMPLES / 10).min(Duration::from_millis(3));
        let folder = PathBuf::from(format!("/proc/{}", self.pid.as_raw_pid()));
        let (started, first_cpu) = (Instant::now(), cpu_time(self.pid.as_raw_pid())?);
        let (mut asked, mut asked_at, mut size_then) = (0, Duration::ZERO, None);
        let (mut slept, mut ticked_at) = (Duration::ZERO, started);
        while poll(&mut [PollFd::new(&owner, PollFlags::IN)], Some(&TICK)) == Ok(0) {
            let process = stat(&folder)?;
            let resident = process.resident_bytes;
            if resident == 0 || resident > self.bounds.memory_bytes || process.threads > MAX_THREADS
            {
                return None;
            }
            let threads = threads(&folder);
            let running = Vec::from_iter(threads.iter().filter(|(_, is_busy)| *is_busy));
            if running.is_empty() {
                slept += ticked_at.elapsed().min(Duration::from_millis(10));
            }
            ticked_at = Instant::now();
            // Waiting for a core does not count, so a busy machine gets as many samples.
            let now = cpu_time(self.pid.as_raw_pid())?.saturating_sub(first_cpu) + slept;
            let since = now.saturating_sub(asked_at);
            if since > REPLY_TIMEOUT || now > MAX_TIME || started.elapsed() > MAX_WALL_TIME {
                break;
            }
            if since < step || size_then == Some(size(self.log.0)) {
                continue;
            } else if asked == SAMPLES {
                break;
            }
            // Older threads mostly wait for the newest. A signal to a thread's id goes to that thread, if it takes it.
            let chosen = match (self.was_waiting, running.len()) {
                (true, 0) => threads.last(),
                (false, count @ 1..) => running.get(asked as usize % count).copied(),
                _ => None,
            };
            if let Some(&(thread, _)) = chosen {
                (asked, asked_at, size_then) = (asked + 1, now, Some(size(self.log.0)));
                let _ = kill_process(thread, Signal::QUIT);
            }
        }
        Some(())
    }

    /// Reads the traces, and truncates the streams to their sizes when the time ran out. The program must be dead by
    /// now.
    pub fn collect(self, program: &str) -> Option<Samples> {
        let (log, start) = self.log;
        let mut bytes = vec![0; size(log).saturating_sub(start).min(MAX_BYTES) as usize];
        let read = rustix::io::pread(log, &mut bytes[..], start);
        for (file, size) in self.outputs {
            let _ = rustix::fs::ftruncate(file, size);
        }
        Some(Samples {
            is_from_other_case: false,
            program: program.to_owned(),
            log: String::from_utf8_lossy(bytes.get(..read.ok()?)?).into_owned(),
            was_waiting: self.was_waiting,
        })
        .filter(|samples| !samples.log.is_empty())
    }
}
