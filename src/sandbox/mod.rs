//! The sandbox runs a command under limits, on what looks like an ordinary offline machine, and reports what it did. It
//! knows nothing of problems, languages or verdicts, and it is the only module with `unsafe` code.
//!
//! Three kinds of process take part. The *grader* owns a [`Sandbox`], which keeps a pool of *launchers*. A launcher is
//! this same binary, started with a hidden argument, and it starts and monitors one *run* at a time. A run is the
//! command's process with all of its descendants. Launchers exist because Linux hands a parent's memory peak down to
//! its child, so a run must start from a small process.
//!
//! A launcher keeps its namespaces, mounts and seccomp filter from one run to the next, since making them takes longer
//! than a trivial case. Between two runs it kills every process and removes every file. Where it cannot, it is
//! replaced.
//!
//! To follow a run, read `pool` (the grader's side), `protocol`, `launcher`, `spawn` and `monitor`. What holds a run in
//! is in `confinement`, `seccomp` and `supervisor`. Besides its standard streams, a run may get descriptor 3, the *side
//! channel*, on which a driver or a test framework reports results.

#![allow(unsafe_code)]

mod access;
mod command;
mod confinement;
mod facts;
mod folders;
mod fork_server;
mod input;
mod interactive;
mod isolation;
mod launcher;
mod lockout;
mod meter;
mod monitor;
mod participant;
mod pipes;
mod pool;
mod process_state;
mod process_tree;
mod procfs;
mod protocol;
mod reaper;
mod refusal;
mod rlimits;
mod seccomp;
mod segments;
mod session;
mod spawn;
mod spawner;
mod stack_samples;
mod supervisor;
mod terminal;

use std::{
    fs::File,
    io,
    os::{
        fd::{AsFd, BorrowedFd},
        unix::fs::FileExt,
    },
    path::PathBuf,
    sync::{Arc, Mutex},
};

use rustix::fs::{MemfdFlags, memfd_create};

use crate::{
    error::{Error, Result, fault},
    sandbox::{confinement::LauncherSetup, lockout::Lockout, protocol::LauncherReply},
};
use access::AccessCache;
use pool::LauncherHandle;

pub use crate::sandbox::confinement::CACHE_MOUNT;
pub use crate::sandbox::interactive::{InteractiveRun, Speaker};
pub use crate::sandbox::isolation::Isolation;
pub use crate::sandbox::rlimits::{check_process_rlimit, process_shortage};
pub use crate::sandbox::segments::{SegmentLimits, SegmentedRun};
pub use crate::sandbox::stack_samples::Samples;
pub use access::is_system_path;
pub use command::{Command, Place, RunLimits, Streams, Transfer, without_own_folders};
pub use facts::{Ending, Facts, Finished, Stop};
pub use folders::LINK_ENDING;
pub use input::Input;
pub use launcher::serve;
pub use refusal::{Ability, Refusals};
pub use session::Session;
pub use terminal::Wait;

/// The hidden first argument that turns this binary into a launcher.
pub const LAUNCHER_ARGUMENT: &str = "__launcher";
/// How many processes and threads one run may have at a time, in all.
pub const MAX_THREADS: u64 = 256;
/// How much of a run's standard error is kept.
const LOG_BYTES: u64 = 128 << 10;

/// The grader's handle on the sandbox: a pool of launchers, one for each run in progress. Threads may share it.
pub struct Sandbox {
    /// The `grader` binary that launchers are started from.
    program: PathBuf,
    setup: LauncherSetup,
    isolation: Isolation,
    idle: Mutex<Vec<LauncherHandle>>,
    access_cache: Mutex<AccessCache>,
    /// Under separate users, the staff's folders, which runs are locked out of.
    closed: Arc<Mutex<Vec<Lockout>>>,
    /// Under separate users, the world-writable folders such as `/tmp`, which runs are locked out of too.
    shared_temp_folders: Arc<Mutex<Vec<Lockout>>>,
}

/// Turns a failure of the sandbox itself into a fault, which never becomes a student's verdict.
fn sandbox_fault(cause: io::Error) -> Error {
    fault!("the sandbox failed: {cause}; run `grader doctor`")
}

impl Sandbox {
    pub fn isolation(&self) -> &Isolation {
        &self.isolation
    }

    /// Runs a command to its end, with `input` as its standard input.
    pub fn run(&self, command: &Command, input: &[u8], streams: Streams) -> Result<Finished> {
        self.run_on(command, None, &Input::from_bytes(input)?, streams)
    }

    /// As [`Self::run`], but it forks the run from a fork server where that is as safe and as fair. `parent` is the
    /// command line that starts the server.
    pub fn run_on(
        &self,
        command: &Command,
        parent: Option<Vec<String>>,
        input: &Input,
        streams: Streams,
    ) -> Result<Finished> {
        self.forked_if_possible(command, parent, |parent| {
            self.try_run(command, parent, input, streams)
        })
    }

    /// Calls `run` with the fork server's command, and again without it if the server could not serve the run.
    fn forked_if_possible<T>(
        &self,
        command: &Command,
        parent: Option<Vec<String>>,
        run: impl Fn(Option<Vec<String>>) -> io::Result<Option<T>>,
    ) -> Result<T> {
        let may_fork = self.setup.kind.is_some() && command.may_be_forked();
        if may_fork
            && parent.is_some()
            && let Some(finished) = run(parent).map_err(sandbox_fault)?
        {
            return Ok(finished);
        }
        let finished = run(None).map_err(sandbox_fault)?;
        finished
            .ok_or_else(|| sandbox_fault(io::Error::other("the launcher took the run for a fork")))
    }

    fn run_without_fork_server(
        &self,
        command: &Command,
        input: &Input,
        streams: Streams,
    ) -> io::Result<Finished> {
        self.try_run(command, None, input, streams)?
            .ok_or_else(|| io::Error::other("the launcher took the run for a fork"))
    }

    /// Hands one run to a launcher and collects its output. Returns `None` if the fork server could not serve it.
    fn try_run(
        &self,
        command: &Command,
        parent: Option<Vec<String>>,
        input: &Input,
        streams: Streams,
    ) -> io::Result<Option<Finished>> {
        let stdin = input.rewound()?;
        let log = memory_file()?;
        let stdout = (!streams.merged).then(memory_file).transpose()?;
        let side = streams.side.then(memory_file).transpose()?;
        let mut descriptors: Vec<BorrowedFd> = vec![
            stdin.as_fd(),
            stdout.as_ref().unwrap_or(&log).as_fd(),
            log.as_fd(),
        ];
        descriptors.extend(side.as_ref().map(File::as_fd));

        let piped_stdout = if command.has_pipes {
            stdout.as_ref()
        } else {
            None
        };
        let watched = std::thread::scope(|scope| {
            let ends = piped_stdout
                .map(|file| pipes::connect(scope, stdin, file, command.bounds.output_bytes))
                .transpose()?;
            let mut descriptors = descriptors.clone();
            if let Some([input, output]) = &ends {
                (descriptors[0], descriptors[1]) = (input.as_fd(), output.as_fd());
            }
            let mut launcher = self.launch(command, parent, &descriptors)?;
            // With the run gone, the copying must see the pipes close.
            drop(descriptors);
            drop(ends);
            let watched = match launcher.reply()? {
                LauncherReply::Ended { watched, .. } => Some(watched),
                LauncherReply::Unforked { .. } => None,
                other => return Err(other.unexpected()),
            };
            self.give_back(launcher);
            Ok(watched)
        })?;
        let Some(mut watched) = watched else {
            return Ok(None);
        };
        // The launcher cannot see how much went through a pipe.
        if let Some(file) = piped_stdout
            && file.metadata()?.len() > command.bounds.output_bytes
        {
            watched.facts.ending = Ending::Stopped(Stop::Output);
        }
        let flooded = watched.facts.ending == Ending::Stopped(Stop::Output);
        let whole = |file: Option<File>| match file {
            Some(file) => read_ends(&file, 0, if flooded { LOG_BYTES } else { u64::MAX }),
            None => Ok(Vec::new()),
        };
        Ok(Some(Finished {
            facts: watched.facts,
            stdout: whole(stdout)?,
            log: read_ends(&log, 0, LOG_BYTES)?,
            side: whole(side)?,
            samples: Vec::from_iter(watched.samples),
            refusals: watched.refusals,
        }))
    }
}

/// Makes an anonymous file in memory. Unlike a pipe, it cannot fill up and block, so it needs no reader thread.
fn memory_file() -> io::Result<File> {
    Ok(memfd_create("grader", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// Reads a file from `start` on. If that is more than `most` bytes, it leaves out the middle.
fn read_ends(file: &File, start: u64, most: u64) -> io::Result<Vec<u8>> {
    let end = file.metadata()?.len();
    let mut bytes = vec![0; end.saturating_sub(start).min(most) as usize];
    let half = if end.saturating_sub(start) > most {
        bytes.len() / 2
    } else {
        0
    };
    let (head, tail) = bytes.split_at_mut(half);
    file.read_exact_at(head, start)?;
    file.read_exact_at(tail, end - tail.len() as u64)?;
    Ok(bytes)
}
