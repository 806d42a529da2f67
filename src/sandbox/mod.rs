//! Runs a command under limits, on what looks like an ordinary offline machine, and returns facts.
//! It knows nothing of problems, languages or verdicts, and it is the only place with `unsafe`.
//!
//! Runs start from small launchers (this binary, with a hidden argument), because Linux hands a
//! parent's memory peak down to its child. A launcher keeps its namespaces, mounts and seccomp
//! filter from one run to the next, since making them takes longer than a trivial case. Between two
//! runs it ends every process and removes every file, and where it cannot, it is replaced.

#![allow(unsafe_code)]

mod access;
mod ceilings;
mod channel;
mod children;
mod choice;
mod closing;
mod command;
mod facts;
mod fence;
mod folders;
mod forks;
mod input;
mod laps;
mod launcher;
mod meter;
mod pipes;
mod pool;
mod procfs;
mod refusal;
mod samples;
mod seccomp;
mod session;
mod spawn;
mod spawner;
mod state;
mod supervisor;
mod talk;
mod tree;
mod watch;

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

use crate::error::{Error, Result, fault};
use access::Accesses;
use channel::Reply;
use closing::Closed;
use fence::Setup;
use pool::Launcher;

pub use access::is_system_path;
pub use ceilings::{check_process_ceiling, process_shortage};
pub use choice::Isolation;
pub use command::{Bounds, Command, Place, Streams, Transfer, without_own_folders};
pub use facts::{Ending, Facts, Finished, Stop};
pub use fence::CACHE_MOUNT;
pub use folders::LINK_ENDING;
pub use input::Input;
pub use laps::{Lapped, Laps};
pub use launcher::serve;
pub use refusal::{Ability, Refusals};
pub use samples::Samples;
pub use session::Session;
pub use talk::{Talk, Talker};

/// The hidden first argument that turns this binary into a launcher.
pub const LAUNCHER_ARGUMENT: &str = "__launcher";
/// How many processes and threads one run may have at a time, in all.
pub const MAX_THREADS: u64 = 256;
const LOG_BYTES: u64 = 128 << 10;

/// A pool of launchers, one for each run in flight.
pub struct Sandbox {
    program: PathBuf,
    setup: Setup,
    isolation: Isolation,
    idle: Mutex<Vec<Launcher>>,
    accesses: Mutex<Accesses>,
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
        let may_fork = self.setup.kind.is_some() && command.may_be_forked();
        if may_fork
            && parent.is_some()
            && let Some(finished) = self
                .try_run(command, parent, input, streams)
                .map_err(broken)?
        {
            return Ok(finished);
        }
        self.start_anew(command, input, streams).map_err(broken)
    }

    fn start_anew(
        &self,
        command: &Command,
        input: &Input,
        streams: Streams,
    ) -> io::Result<Finished> {
        self.try_run(command, None, input, streams)?
            .ok_or_else(|| io::Error::other("the launcher took the run for a fork"))
    }

    /// Gives `None` where a fork did not work out.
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

        let watched = std::thread::scope(|scope| {
            let printed = stdout.as_ref().filter(|_| command.has_pipes);
            let ends = printed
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
                Reply::Ended { watched, .. } => Some(watched),
                Reply::Unforked { .. } => None,
                other => return Err(other.unexpected()),
            };
            self.give_back(launcher);
            Ok(watched)
        })?;
        let Some(mut watched) = watched else {
            return Ok(None);
        };
        // The launcher cannot see how much went through a pipe.
        if let Some(file) = stdout.as_ref().filter(|_| command.has_pipes)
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

/// Files in memory cannot fill up and block as pipes do, and need no reader thread.
fn memory_file() -> io::Result<File> {
    Ok(memfd_create("grader", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

/// The file from `start` on, or the two ends of that where it is longer than `most`.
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
