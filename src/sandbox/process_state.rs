//! Tells from `/proc` whether a running program is computing, sleeping or waiting for input.
//!
//! Interactive runs need this to decide whose time is passing, and to detect a deadlock.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    process_tree::ProcessTree,
    procfs::{process_folder, stat, threads},
};

/// What a thread or a whole program is doing. The variants are ordered so that a program's state is the greatest of its
/// threads' states.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProcessState {
    /// It waits for a child, or has ended.
    Idle,
    /// Only input can wake it.
    Blocked,
    Asleep,
    /// It waits for input, but may wake by itself.
    Listening,
    /// It runs, or waits for a core.
    Busy,
}

/// The polling calls, each with the index of its descriptor count among the fields of `/proc/PID/syscall`.
#[cfg(target_arch = "x86_64")]
const POLLS: [(i64, usize); 4] = [
    (libc::SYS_poll, 2),
    (libc::SYS_select, 1),
    (libc::SYS_ppoll, 2),
    (libc::SYS_pselect6, 1),
];
#[cfg(target_arch = "aarch64")]
const POLLS: [(i64, usize); 2] = [(libc::SYS_ppoll, 2), (libc::SYS_pselect6, 1)];

/// Classifies a thread by the system call that it is in.
fn thread_state(folder: &Path) -> ProcessState {
    let Ok(line) = fs::read_to_string(folder.join("syscall")) else {
        // This kernel does not tell reading from sleeping.
        return stat(folder).map_or(ProcessState::Idle, |thread| {
            if thread.busy {
                ProcessState::Busy
            } else {
                ProcessState::Listening
            }
        });
    };
    let fields = Vec::from_iter(line.split_whitespace());
    // With no descriptors to watch, a poll is a sleep.
    let is_polling = |call| {
        POLLS
            .iter()
            .any(|&(poll, count)| poll == call && fields.get(count) != Some(&"0x0"))
    };
    match fields.first().and_then(|call| call.parse::<i64>().ok()) {
        // A child that has ended, and that its parent has not waited for yet, shows no call either.
        Some(-1)
            if stat(folder).is_some_and(|thread| thread.virtual_bytes == 0 && !thread.busy) =>
        {
            ProcessState::Idle
        }
        None | Some(-1) => ProcessState::Busy,
        Some(libc::SYS_read | libc::SYS_readv) => ProcessState::Blocked,
        Some(libc::SYS_wait4 | libc::SYS_waitid) => ProcessState::Idle,
        Some(call) if is_polling(call) || call == libc::SYS_epoll_pwait => ProcessState::Listening,
        Some(libc::SYS_write | libc::SYS_writev | libc::SYS_exit | libc::SYS_exit_group) => {
            ProcessState::Busy
        }
        Some(_) => ProcessState::Asleep,
    }
}

/// Whether every thread waits in a call that only another process can end, as a server that is left behind does.
pub fn is_stuck(tree: &mut ProcessTree) -> bool {
    const WAITS: &str =
        "read readv recvfrom recvmsg accept accept4 pause rt_sigsuspend wait4 waitid msgrcv";
    let mut tasks = tree
        .members()
        .iter()
        .flat_map(|&pid| threads(&process_folder(pid)));
    tasks.all(|task| {
        let line = fs::read_to_string(task.join("syscall")).unwrap_or_default();
        let call = line
            .split(' ')
            .next()
            .and_then(|number| syscalls::Sysno::new(number.parse().ok()?));
        call.is_some_and(|call| WAITS.split(' ').any(|name| name == call.name()))
            || thread_state(&task) == ProcessState::Idle
    })
}

/// Whether a thread's file descriptor is a terminal, or `None` if `/proc` does not tell.
fn is_terminal(task: &Path, descriptor: u32) -> Option<bool> {
    let file = fs::read_link(task.join(format!("fd/{descriptor}"))).ok()?;
    Some(file.starts_with("/dev/pts"))
}

/// The system call that a thread is in, and its first argument as a file descriptor.
fn call_and_descriptor(task: &Path) -> Option<(i64, u32)> {
    let line = fs::read_to_string(task.join("syscall")).ok()?;
    let mut fields = line.split(' ');
    let call = fields.next()?.parse().ok()?;
    let descriptor = u32::from_str_radix(fields.next()?.strip_prefix("0x")?, 16).ok()?;
    Some((call, descriptor))
}

/// Whether a thread is known to wait in an event loop that does not watch the terminal, as a runtime does while it starts.
fn polls_other_files(task: &Path) -> bool {
    let Some((libc::SYS_epoll_pwait, descriptor)) = call_and_descriptor(task) else {
        return false;
    };
    fs::read_to_string(task.join(format!("fdinfo/{descriptor}"))).is_ok_and(|about| {
        let watched = about.lines().filter_map(|line| line.strip_prefix("tfd:"));
        let mut watched = watched.filter_map(|line| line.split_whitespace().next()?.parse().ok());
        watched.all(|descriptor| is_terminal(task, descriptor) == Some(false))
    })
}

/// Whether a program waits for a line from its terminal. A thread that reads the terminal settles that. A poll may be
/// for other things too, so it counts only while no thread computes.
pub fn waits_for_terminal(tree: &mut ProcessTree) -> bool {
    let members = tree.members().iter();
    let tasks = Vec::from_iter(members.flat_map(|&pid| threads(&process_folder(pid))));
    let reads_terminal = |task: &PathBuf| match call_and_descriptor(task) {
        Some((libc::SYS_read | libc::SYS_readv, descriptor)) => {
            is_terminal(task, descriptor).unwrap_or(descriptor == 0)
        }
        _ => false,
    };
    let states = tasks
        .iter()
        .filter(|task| !polls_other_files(task))
        .map(|task| thread_state(task));
    tasks.iter().any(reads_terminal) || states.max() == Some(ProcessState::Listening)
}

impl ProcessState {
    /// The state of all of a run's threads together.
    pub fn from_processes(tree: &mut ProcessTree) -> Self {
        let tasks = tree
            .members()
            .iter()
            .flat_map(|&pid| threads(&process_folder(pid)));
        let states = Vec::from_iter(tasks.map(|task| thread_state(&task)));
        match states.iter().copied().max().unwrap_or(Self::Idle) {
            Self::Asleep if states.contains(&Self::Blocked) => Self::Listening,
            state => state,
        }
    }

    pub fn waits_for_input(self) -> bool {
        matches!(self, Self::Blocked | Self::Listening)
    }
}
