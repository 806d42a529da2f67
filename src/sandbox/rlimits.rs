//! The hard limits of the shell that started the grader. No run can go above them, so a run that
//! may have failed on one gives no verdict.

use std::{fs, os::unix::fs::MetadataExt, path::Path};

use rustix::process::{Resource, getrlimit, getuid};

use super::{Bounds, MAX_THREADS};
use crate::error::{Result, fault};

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

impl Bounds {
    pub fn check_file_ceiling(&self) -> Result<()> {
        check_hard_limit(Resource::Fsize, "-f", |hard_limit| {
            hard_limit > self.file_bytes()
        })
    }

    /// Each thread's stack takes address space, touched or not; this leaves room for a few.
    pub fn check_memory_ceiling(&self) -> Result<()> {
        let needed = self.memory_bytes + self.stack_bytes * 8;
        check_hard_limit(Resource::As, "-v", |hard_limit| hard_limit >= needed)?;
        check_hard_limit(Resource::Data, "-d", |hard_limit| hard_limit >= needed)
    }

    /// A run that never held much has not filled its stack.
    pub fn check_stack_ceiling(&self, peak_bytes: u64) -> Result<()> {
        check_hard_limit(Resource::Stack, "-s", |hard_limit| {
            hard_limit >= self.stack_bytes || peak_bytes < hard_limit / 2
        })
    }
}

/// The kernel counts every thread of the account.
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

/// A container's or a login session's own count.
fn cgroup_shortage() -> Option<String> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = groups.lines().find_map(|line| line.strip_prefix("0::"))?;
    Path::new(own).ancestors().find_map(|group| {
        let read = |name| fs::read_to_string(format!("/sys/fs/cgroup{}/{name}", group.display())).ok()?.trim().parse::<u64>().ok();
        let (used, most) = (read("pids.current")?, read("pids.max")?);
        (used + MAX_THREADS > most).then(|| format!("this session has {used} of the {most} processes and threads that its cgroup's pids.max allows; end some, or raise the limit"))
    })
}

/// Says so where a program could not start all the threads that it may.
pub fn process_shortage() -> Option<String> {
    account_shortage().or_else(cgroup_shortage)
}

/// For a failed run or build, by what it printed.
pub fn check_process_ceiling(log: &[u8]) -> Result<()> {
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
