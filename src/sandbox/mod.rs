//! Runs a command under limits and returns facts. It knows nothing of problems, languages or
//! verdicts, and it is the only place with `unsafe`.
//!
//! Runs start from small single-threaded launchers (this binary, with a hidden argument), because
//! Linux hands a parent's memory peak down to its child.

#![allow(unsafe_code)]

mod ceilings;
mod channel;
mod choice;
mod closing;
mod fence;
mod forks;
mod input;
mod laps;
mod launcher;
mod procfs;
mod samples;
mod session;
mod spawn;
mod state;
mod syscalls;
mod talk;
mod watch;

use std::{
    fs::File,
    io,
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        unix::{fs::FileExt, net::UnixStream, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::{self, Child, Stdio},
    sync::{Arc, Mutex},
    time::Duration,
};

use rustix::fs::{MemfdFlags, memfd_create};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, fault};
use channel::{Channel, Reply, Request};
use closing::Closed;
use fence::Kind;
use watch::Watched;

pub use ceilings::{check_process_ceiling, process_shortage};
pub use choice::Isolation;
pub use fence::system_paths;
pub use input::Input;
pub use laps::{Lapped, Laps};
pub use launcher::serve;
pub use samples::Samples;
pub use session::Session;
pub use talk::{Talk, Talker};

/// The hidden first argument that turns this binary into a launcher.
pub const LAUNCHER_ARGUMENT: &str = "__launcher";
pub const MAX_THREADS: u64 = 256;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub argv: Vec<String>,
    /// The whole environment, as `NAME=value`.
    pub env: Vec<String>,
    pub cwd: PathBuf,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Compilers start processes; programs start threads only.
    pub may_spawn: bool,
    /// It may read its own `/proc/self/maps`, to find its stack.
    pub reads_own_maps: bool,
    /// It has a sanitizer, which maps terabytes, and stops the program's threads by ptrace to look for leaks.
    pub is_sanitized: bool,
    pub bounds: Bounds,
}

/// The points at which a run is stopped.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// `None` for a session, whose owner keeps the time.
    pub time: Option<Duration>,
    pub memory_bytes: u64,
    pub stack_bytes: u64,
    /// For each stream or file.
    pub output_bytes: u64,
    /// For all that lies in the working folder.
    pub folder_bytes: Option<u64>,
    /// For a program that talks to another: how long that one may take. Its owner then keeps the time that it sleeps.
    pub partner_time: Option<Duration>,
    /// Where set, `time` holds for each lap.
    pub laps: Option<Laps>,
    /// Once its time is over, it is asked where it is before it is killed.
    pub is_sampled: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Stopped(Stop),
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with {status}"),
            Self::Signalled(signal) => write!(f, "crashed with signal {signal}"),
            Self::Stopped(Stop::Time | Stop::Starved) => f.write_str("ran out of time"),
            Self::Stopped(Stop::Memory) => f.write_str("ran out of memory"),
            Self::Stopped(Stop::Output) => f.write_str("printed too much"),
            Self::Stopped(Stop::Folder) => f.write_str("wrote too much"),
            Self::Stopped(Stop::Threads) => f.write_str("started too many threads"),
            Self::Stopped(Stop::Asked) => f.write_str("was stopped"),
        }
    }
}

/// Why the launcher ended a run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stop {
    Time,
    Memory,
    Output,
    /// The working folder went over its cap.
    Folder,
    Threads,
    /// The wall clock ran out while the program waited for a core.
    Starved,
    Asked,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Facts {
    pub ending: Ending,
    /// CPU time, plus the time in which no thread could run.
    pub time: Duration,
    /// The part of it in which it ran.
    pub cpu: Duration,
    /// The part of that which the kernel spent.
    pub system_time: Duration,
    /// For a core, which is not charged.
    pub waited: Duration,
    pub peak_bytes: u64,
}

/// Which streams a run gets.
#[derive(Debug, Clone, Copy)]
pub struct Streams {
    /// Standard output goes to the log, with standard error.
    pub merged: bool,
    /// Descriptor 3 is open for a driver's reports.
    pub side: bool,
}

#[derive(Debug)]
pub struct Finished {
    pub facts: Facts,
    pub stdout: Vec<u8>,
    /// Standard error; only the start and the end of a flood.
    pub log: Vec<u8>,
    pub side: Vec<u8>,
    /// One for each moment at which it was asked where it was.
    pub samples: Vec<Samples>,
}

struct Launcher {
    channel: Channel,
    process: Child,
}

impl Launcher {
    fn start(program: &Path, kind: Option<Kind>) -> io::Result<(Self, Isolation)> {
        let (ours, theirs) = UnixStream::pair()?;
        let process = process::Command::new(program)
            .arg0("grader")
            .arg(LAUNCHER_ARGUMENT)
            .env_clear()
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let launcher = Self {
            channel: Channel(ours),
            process,
        };
        launcher.channel.send(&Request::Prepare(kind), &[])?;
        match launcher.reply()? {
            Reply::Prepared(isolation) => Ok((launcher, isolation)),
            other => Err(other.unexpected()),
        }
    }

    fn reply(&self) -> io::Result<Reply> {
        Ok(self.channel.receive()?.0)
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // On end of input a launcher kills its run and exits.
        let _ = self.channel.0.shutdown(std::net::Shutdown::Both);
        let _ = self.process.wait();
    }
}

/// A pool of launchers, one for each run in flight.
pub struct Sandbox {
    program: PathBuf,
    kind: Option<Kind>,
    isolation: Isolation,
    idle: Mutex<Vec<Launcher>>,
    /// Under separate users: the staff's folders, and those that all may write in.
    closed: Arc<Mutex<Vec<Closed>>>,
    commons: Arc<Mutex<Vec<Closed>>>,
}

fn broken(cause: io::Error) -> Error {
    fault!("the sandbox failed: {cause}; run `grader doctor`")
}

impl Sandbox {
    pub fn isolation(&self) -> &Isolation {
        &self.isolation
    }

    fn take(&self) -> io::Result<Launcher> {
        if let Some(launcher) = self.idle.lock().ok().and_then(|mut idle| idle.pop()) {
            return Ok(launcher);
        }
        let (launcher, isolation) = Launcher::start(&self.program, self.kind.clone())?;
        if self.kind.is_some() && isolation != self.isolation {
            return Err(io::Error::other(format!(
                "the isolation dropped to {isolation}"
            )));
        }
        Ok(launcher)
    }

    fn give_back(&self, launcher: Launcher) {
        if let Ok(mut idle) = self.idle.lock() {
            idle.push(launcher);
        }
    }

    /// Touches and frees that much memory, so that a virtual machine's host has backed it when the
    /// next run asks for it. A throwaway launcher does it, since a peak would pass to later runs.
    pub fn warm_memory(&self, bytes: u64) {
        if let Ok((launcher, _)) = Launcher::start(&self.program, None) {
            let _ = launcher
                .channel
                .send(&Request::TouchMemory { bytes }, &[])
                .and_then(|()| launcher.reply());
        }
    }

    pub fn run(&self, command: &Command, input: &[u8], streams: Streams) -> Result<Finished> {
        self.run_on(command, None, &Input::of(input)?, streams)
    }

    /// Where that is as safe and as fair, the run is forked from a program that `parent` starts once.
    pub fn run_on(
        &self,
        command: &Command,
        parent: Option<Vec<String>>,
        input: &Input,
        streams: Streams,
    ) -> Result<Finished> {
        let parent = parent.filter(|_| matches!(self.kind, Some(Kind::Landlock)));
        if let Some(parent) = parent.and_then(|parent| command.of_parent(parent)) {
            let request = Request::Fork {
                command: command.clone().into(),
                parent: parent.into(),
            };
            if let Some(finished) = self.try_run(&request, input, streams).map_err(broken)? {
                return Ok(finished);
            }
        }
        self.start_anew(command, input, streams).map_err(broken)
    }

    fn start_anew(
        &self,
        command: &Command,
        input: &Input,
        streams: Streams,
    ) -> io::Result<Finished> {
        self.try_run(&Request::Run(command.clone().into()), input, streams)?
            .ok_or_else(|| Reply::Unforked.unexpected())
    }

    fn try_run(
        &self,
        request: &Request,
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

        let launcher = self.take()?;
        launcher.channel.send(request, &descriptors)?;
        let watched = match launcher.reply()? {
            Reply::Ended(watched) => Some(watched),
            Reply::Unforked => None,
            other => return Err(other.unexpected()),
        };
        self.give_back(launcher);
        let Some(Watched { facts, samples, .. }) = watched else {
            return Ok(None);
        };
        let flooded = facts.ending == Ending::Stopped(Stop::Output);
        let whole = |file: Option<File>| match file {
            Some(file) => read_ends(&file, 0, if flooded { LOG_BYTES } else { u64::MAX }),
            None => Ok(Vec::new()),
        };
        Ok(Some(Finished {
            facts,
            stdout: whole(stdout)?,
            log: read_ends(&log, 0, LOG_BYTES)?,
            side: whole(side)?,
            samples: Vec::from_iter(samples),
        }))
    }
}

const LOG_BYTES: u64 = 128 << 10;

/// Files in memory cannot fill up and block as pipes do, and need no reader thread.
fn memory_file() -> io::Result<File> {
    Ok(memfd_create("grader", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// The file from `start` on, or the two ends of that where it is longer than `most`.
fn read_ends(file: &File, start: u64, most: u64) -> io::Result<Vec<u8>> {
    let end = file.metadata()?.len();
    let mut bytes = vec![0; end.saturating_sub(start).min(most) as usize];
    let half = bytes.len() / 2;
    let (head, tail) = bytes.split_at_mut(half);
    file.read_exact_at(head, start)?;
    file.read_exact_at(tail, end - tail.len() as u64)?;
    Ok(bytes)
}
