//! The grader's side of the launchers: it starts them, hands them runs, and keeps the idle ones.

use std::{
    io,
    os::{
        fd::{BorrowedFd, OwnedFd},
        unix::{net::UnixStream, process::CommandExt},
    },
    path::Path,
    process::{self, Child, Stdio},
    sync::{Arc, PoisonError},
};

use super::{
    Command, Isolation, LAUNCHER_ARGUMENT, Sandbox, Transfer,
    access::Access,
    confinement::LauncherSetup,
    process_tree::ProcessTree,
    protocol::{Channel, LauncherReply, LauncherRequest},
};

/// The grader's handle on one launcher process. Dropping it ends the launcher and its run.
pub struct LauncherHandle {
    pub channel: Channel,
    process: Child,
    /// The process that runs descend from. With namespaces, that is a child of `process`.
    pid: i32,
    /// What its last run could read and was given. Another run with the same starts sooner here.
    access: Option<Arc<Access>>,
    given: Vec<Transfer>,
    /// Whether it could not clean up after a run, and so must not be used again.
    is_spent: bool,
}

impl LauncherHandle {
    /// Starts a launcher, and returns it with the isolation that it achieved.
    pub fn start(program: &Path, setup: &LauncherSetup) -> io::Result<(Self, Isolation)> {
        let (ours, theirs) = UnixStream::pair()?;
        let process = process::Command::new(program)
            .arg0("grader")
            .arg(LAUNCHER_ARGUMENT)
            .env_clear()
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let mut launcher = Self {
            channel: Channel(ours),
            process,
            pid: 0,
            access: None,
            given: Vec::new(),
            is_spent: false,
        };
        launcher
            .channel
            .send(&LauncherRequest::Prepare(setup.clone()), &[])?;
        match launcher.reply()? {
            LauncherReply::Prepared { isolation, pid } => {
                launcher.pid = pid;
                Ok((launcher, isolation))
            }
            other => Err(other.unexpected()),
        }
    }

    pub fn reply(&mut self) -> io::Result<LauncherReply> {
        let (reply, _) = self.channel.receive()?;
        self.is_spent |= matches!(
            reply,
            LauncherReply::Ended { is_spent: true, .. }
                | LauncherReply::Unforked { is_spent: true }
        );
        Ok(reply)
    }

    /// Waits until an interactive run or a session has started, and returns its process tree.
    pub fn started(&mut self) -> io::Result<ProcessTree> {
        match self.reply()? {
            LauncherReply::Started => Ok(ProcessTree::below(self.pid, None)),
            other => Err(other.unexpected()),
        }
    }

    /// Closes the channel, at which the launcher kills its run and exits.
    fn dismiss(&self) {
        let _ = self.channel.0.shutdown(std::net::Shutdown::Both);
    }
}

impl Drop for LauncherHandle {
    fn drop(&mut self) {
        self.dismiss();
        let _ = self.process.wait();
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // Leaving namespaces takes each launcher some milliseconds, so they all do it at once.
        let idle = self.idle.get_mut().unwrap_or_else(PoisonError::into_inner);
        idle.iter().for_each(LauncherHandle::dismiss);
    }
}

impl Sandbox {
    /// Takes an idle launcher, preferably one that already holds this command's files, or else starts a new one.
    fn take(&self, command: &Command) -> io::Result<LauncherHandle> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let fitting = idle
            .iter()
            .rposition(|idle| idle.given.first() == command.given.first());
        if let Some(index) = fitting.or(idle.len().checked_sub(1)) {
            return Ok(idle.remove(index));
        }
        drop(idle);
        let (launcher, isolation) = LauncherHandle::start(&self.program, &self.setup)?;
        if self.setup.kind.is_some() && isolation != self.isolation {
            return Err(io::Error::other(format!(
                "the isolation dropped to {isolation}"
            )));
        }
        Ok(launcher)
    }

    /// Hands a run to a launcher, whose replies the caller then reads.
    pub(super) fn launch(
        &self,
        command: &Command,
        parent: Option<Vec<String>>,
        streams: &[BorrowedFd],
    ) -> io::Result<LauncherHandle> {
        let mut access_cache = self
            .access_cache
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let access = access_cache.get(command, &self.setup);
        drop(access_cache);
        let mut launcher = self.take(command)?;
        let last = launcher.access.replace(access.clone());
        launcher.given.clone_from(&command.given);
        let request = LauncherRequest::Run {
            command: command.clone().into(),
            access: last
                .is_none_or(|last| !Arc::ptr_eq(&last, &access))
                .then_some(access),
            parent,
        };
        launcher.channel.send(&request, streams)?;
        Ok(launcher)
    }

    /// Returns a launcher to the pool, unless it is spent.
    pub(super) fn give_back(&self, launcher: LauncherHandle) {
        if !launcher.is_spent {
            let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
            idle.push(launcher);
        }
    }

    /// Touches and frees that much memory, so that a virtual machine's host has backed it when the
    /// next run asks for it. A throwaway launcher does it, since a peak would pass to later runs.
    pub fn warm_memory(&self, bytes: u64) {
        let setup = LauncherSetup {
            kind: None,
            ..self.setup.clone()
        };
        if let Ok((mut launcher, _)) = LauncherHandle::start(&self.program, &setup) {
            let _ = launcher
                .channel
                .send(&LauncherRequest::TouchMemory { bytes }, &[])
                .and_then(|()| launcher.reply());
        }
    }
}
