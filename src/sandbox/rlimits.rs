//! Checks the resource limits that the grader inherited from its shell and its cgroup.
//!
//! No run can go above those hard limits, whatever the problem allows. A run that may have failed on one of them is
//! therefore a fault of the machine, and gives the student no verdict.

use std::{fs, os::unix::fs::MetadataExt, path::Path};

use rustix::process::{Resource, getrlimit, getuid};

use super::{MAX_THREADS, RunLimits};
use crate::error::{Result, fault};

/// Fails if the shell's hard limit on `resource` is not enough. `option` is that limit's flag for `ulimit`.
fn check_hard_limit(
    resource: Resource,
    option: &str,
    is_enough: impl Fn(u64) -> bool,
) -> Result<()> {
    match getrlimit(resource).maximum {
        Some(hard_limit) if !is_enough(hard_limit) => Err(fault!(
            "this shell's `ulimit {option}` of {} KiB may have stopped the run; grade from a shell without it",
            hard_limit / 1024
        )),
        _ => Ok(()),
    }
}

impl RunLimits {
    /// Fails if the shell allows smaller files than the run may write.
    pub fn check_file_rlimit(&self) -> Result<()> {
        check_hard_limit(Resource::Fsize, "-f", |hard_limit| {
            hard_limit > self.file_bytes()
        })
    }

    /// Fails if the shell allows less memory than the run may use. Each thread's stack takes address space even when it
    /// is untouched, so this leaves room for a few.
    pub fn check_memory_rlimit(&self) -> Result<()> {
        let needed = self.memory_bytes + self.stack_bytes * 8;
        check_hard_limit(Resource::As, "-v", |hard_limit| hard_limit >= needed)?;
        check_hard_limit(Resource::Data, "-d", |hard_limit| hard_limit >= needed)
    }

    /// Fails if the shell allows a smaller stack than the run may use, unless the run's peak memory shows that it never
    /// came near that size.
    pub fn check_stack_rlimit(&self, peak_bytes: u64) -> Result<()> {
        check_hard_limit(Resource::Stack, "-s", |hard_limit| {
            hard_limit >= self.stack_bytes || peak_bytes < hard_limit / 2
        })
    }
}

/// Describes the shortage if the account is near its `ulimit -u`, toward which the kernel counts every thread.
fn account_shortage() -> Option<String> {
    if getuid().is_root() {
        return None;
    }
    let most = getrlimit(Resource::Nproc).current?;
    let is_ours = |process: &fs::DirEntry| {
        process
            .metadata()
            .is_ok_and(|metadata| metadata.uid() == getuid().as_raw())
    };
    let is_process =
        |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit();
    let processes = fs::read_dir("/proc")
        .ok()?
        .flatten()
        .filter(is_process)
        .filter(is_ours);
    let used = processes
        .flat_map(|process| fs::read_dir(process.path().join("task")))
        .map(Iterator::count)
        .sum::<usize>() as u64;
    (used + MAX_THREADS > most).then(|| format!("this account has {used} of the {most} processes and threads that its `ulimit -u` allows; end some, or raise the limit"))
}

/// Describes the shortage if the container or login session is near its cgroup's `pids.max`.
fn cgroup_shortage() -> Option<String> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = groups.lines().find_map(|line| line.strip_prefix("0::"))?;
    Path::new(own).ancestors().find_map(|group| {
        let read = |name| fs::read_to_string(format!("/sys/fs/cgroup{}/{name}", group.display())).ok()?.trim().parse::<u64>().ok();
        let (used, most) = (read("pids.current")?, read("pids.max")?);
        (used + MAX_THREADS > most).then(|| format!("this session has {used} of the {most} processes and threads that its cgroup's pids.max allows; end some, or raise the limit"))
    })
}

/// Returns a message if the machine would not let a run start as many threads as the sandbox allows.
pub fn process_shortage() -> Option<String> {
    account_shortage().or_else(cgroup_shortage)
}

/// Fails if the log of a failed run or build says that a thread or process could not start, and the machine is in fact
/// short of them.
pub fn check_process_rlimit(log: &[u8]) -> Result<()> {
    const SIGNS: [&str; 6] = [
        "thread",
        "Thread",
        "Resource temporarily unavailable",
        "fork",
        "EAGAIN",
        "VM",
    ];
    let log = String::from_utf8_lossy(log);
    let is_refusal = |line: &str| {
        SIGNS.iter().any(|sign| line.contains(sign))
            && ["unable", "can't", "annot", "ailed", "unavailable"]
                .iter()
                .any(|word| line.contains(word))
    };
    log.lines()
        .any(is_refusal)
        .then(process_shortage)
        .flatten()
        .map_or(Ok(()), |shortage| Err(fault!("{shortage}")))
}
