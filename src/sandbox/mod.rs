//! Runs a command under limits, on what looks like an ordinary offline machine, and returns facts.
//! It knows nothing of problems, languages or verdicts, and it is the only place with `unsafe`.
//!
//! Runs start from small launchers (this binary, with a hidden argument), because Linux hands a
//! parent's memory peak down to its child. A launcher keeps its namespaces, mounts and seccomp
//! filter from one run to the next, since making them takes longer than a trivial case. Between two
//! runs it ends every process and removes every file, and where it cannot, it is replaced.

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
pub use crate::sandbox::interactive::{Talk, Talker};
pub use crate::sandbox::isolation::Isolation;
pub use crate::sandbox::rlimits::{check_process_ceiling, process_shortage};
pub use crate::sandbox::segments::{Lapped, Laps};
pub use crate::sandbox::stack_samples::Samples;
pub use access::is_system_path;
pub use command::{Bounds, Command, Place, Streams, Transfer, without_own_folders};
pub use facts::{Ending, Facts, Finished, Stop};
pub use folders::LINK_ENDING;
pub use input::Input;
pub use launcher::serve;
pub use refusal::{Ability, Refusals};
pub use session::Session;

/// The hidden first argument that turns this binary into a launcher.
pub const LAUNCHER_ARGUMENT: &str = "__launcher";
/// How many processes and threads one run may have at a time, in all.
pub const MAX_THREADS: u64 = 256;
const LOG_BYTES: u64 = 128 << 10;

/// A pool of launchers, one for each run in flight.
pub struct Sandbox {
    program: PathBuf,
    setup: LauncherSetup,
    isolation: Isolation,
    idle: Mutex<Vec<LauncherHandle>>,
    access_cache: Mutex<AccessCache>,
    /// Under separate users: the staff's folders, and those that all may write in.
    closed: Arc<Mutex<Vec<Lockout>>>,
    shared_temp_folders: Arc<Mutex<Vec<Lockout>>>,
}

fn sandbox_fault(cause: io::Error) -> Error {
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
                .map_err(sandbox_fault)?
        {
            return Ok(finished);
        }
        self.run_without_fork_server(command, input, streams)
            .map_err(sandbox_fault)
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
