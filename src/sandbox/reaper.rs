//! Reaps the launcher's children, adds up what they used, and kills what is left of a run.
//!
//! The launcher is a subreaper, so a run's orphans become its children too, and none can outlive the run.

use std::{
    io,
    os::fd::{FromRawFd, OwnedFd},
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Pid, Signal, kill_process},
};

use super::process_tree::ProcessTree;

/// A signalfd that becomes readable when a child ends. Unlike a pidfd, it exists on old kernels too.
pub struct ChildExits(pub OwnedFd);

impl ChildExits {
    /// Blocks `SIGCHLD` and opens the descriptor. Call it before starting any thread, so that all threads block the
    /// signal.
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

/// The resources used by a run's processes that have been reaped, including the children that those had reaped.
#[derive(Default)]
pub struct ReapedUsage {
    pub count: u64,
    pub cpu: Duration,
    pub system_time: Duration,
    /// The peak memory of the largest single process.
    pub peak_bytes: u64,
    /// The `wait` status of the run's first process, once that has ended.
    pub status: Option<i32>,
}

impl ReapedUsage {
    /// Reaps every child that has ended, and returns whether the launcher has any left. `first` is the run's first
    /// process.
    pub fn collect(
        &mut self,
        first: Option<Pid>,
        tree: &mut ProcessTree,
        exits: &ChildExits,
    ) -> bool {
        let _ = rustix::io::read(&exits.0, &mut [0; 128]);
        loop {
            // SAFETY: all zeros is a valid rusage, and both pointers are to live locals.
            let (pid, status, usage) = unsafe {
                let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
                (
                    libc::wait4(-1, &mut status, libc::WNOHANG | libc::__WALL, &mut usage),
                    status,
                    usage,
                )
            };
            if pid <= 0 {
                return pid == 0;
            } else if libc::WIFSTOPPED(status) {
                // It has asked its parent to trace it, and has not ended.
                continue;
            } else if tree
                .fork_server_pid
                .take_if(|fork_server_pid| *fork_server_pid == pid)
                .is_some()
            {
                continue;
            }
            let duration =
                |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            self.count += 1;
            self.cpu += duration(usage.ru_utime) + duration(usage.ru_stime);
            self.system_time += duration(usage.ru_stime);
            self.peak_bytes = self.peak_bytes.max(usage.ru_maxrss as u64 * 1024);
            if first == Pid::from_raw(pid) {
                self.status.get_or_insert(status);
            }
        }
    }

    /// Kills and reaps every process of the run. Returns the largest number that it found alive at once.
    pub fn end_all(
        &mut self,
        first: Option<Pid>,
        tree: &mut ProcessTree,
        exits: &ChildExits,
    ) -> usize {
        const PAUSE: Timespec = Timespec {
            tv_sec: 0,
            tv_nsec: 2_000_000,
        };
        let mut most = 0;
        // A process that slips through one search becomes the launcher's own child once its parents are dead, and
        // only the launcher takes entries off that list. So an empty search is the truth.
        while self.collect(first, tree, exits) {
            let left = tree.find();
            if left.is_empty() {
                break;
            }
            most = most.max(left.len());
            for pid in left.into_iter().filter_map(Pid::from_raw) {
                let _ = kill_process(pid, Signal::KILL);
            }
            let _ = poll(&mut [PollFd::new(&exits.0, PollFlags::IN)], Some(&PAUSE));
        }
        most
    }
}
