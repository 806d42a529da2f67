//! Answers the system calls that the seccomp filter passes on, and notes what a run is refused.
//!
//! With namespaces it has little to do. Without them, it makes the calls that the kernel cannot confine, where they
//! stay within the run, and it sees when a run asks for something that an ordinary machine would give.

mod metadata;
mod paths;
mod processes;
mod sockets;

use std::{io, os::fd::OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{
    Ability, Refusals,
    folders::RunFolders,
    process_tree::ProcessTree,
    seccomp::{Answer, Syscall},
    spawner::Spawner,
};

/// The launcher's handler for the system calls of one run.
pub struct Supervisor<'s> {
    pub spawner: &'s Spawner,
    /// The run's descriptor 3. Its size at each refusal tells in which segment of the run that happened.
    side: Option<&'s OwnedFd>,
    pub refusals: Refusals,
    /// Whether the run has made a call that can end in a `SIGKILL` for one of its own processes.
    pub may_have_killed: bool,
    /// The calls up to the next `execve` are the launcher's own, by which it starts the run.
    pub is_starting: bool,
    has_internet_socket: bool,
    /// A `bind` to any free loopback port, for which success was faked. It counts as refused once the run asks for the
    /// port.
    unused_bind: Option<String>,
}

impl<'s> Supervisor<'s> {
    pub fn new(spawner: &'s Spawner, side: Option<&'s OwnedFd>) -> Self {
        let mut refusals = Refusals::default();
        let lacks_abilities = spawner
            .guarantees
            .is_some_and(|guarantees| !guarantees.has_namespaces);
        refusals.is_incomplete = lacks_abilities && spawner.listener.is_none();
        Self {
            spawner,
            side,
            refusals,
            may_have_killed: false,
            is_starting: false,
            has_internet_socket: false,
            unused_bind: None,
        }
    }

    /// Forgets all calls so far. They were the fork server's, and are no part of the run.
    pub fn reset(&mut self) {
        *self = Self::new(self.spawner, self.side);
    }

    fn note(&mut self, what: &str, ability: Option<Ability>) {
        let side = self.side.and_then(|side| rustix::fs::fstat(side).ok());
        self.refusals
            .add(what, ability, side.map_or(0, |side| side.st_size as u64));
    }

    fn refuse(&mut self, what: &str, ability: Option<Ability>, error: i32) -> Answer {
        self.note(what, ability);
        Answer::Fail(error)
    }

    /// Whether a call is waiting for an answer.
    pub fn has_pending_call(&self) -> bool {
        self.spawner.listener.as_ref().is_some_and(|listener| {
            poll(
                &mut [PollFd::new(listener, PollFlags::IN)],
                Some(&Timespec::default()),
            ) == Ok(1)
        })
    }

    /// Answers one call. The listener must be readable.
    pub fn serve(&mut self, folders: &RunFolders, tree: &ProcessTree) {
        let Some(listener) = &self.spawner.listener else {
            return;
        };
        let Some(call) = listener.receive() else {
            return;
        };
        if self.is_starting {
            self.is_starting = call.name != "execve";
            listener.answer(&call, Answer::Proceed);
            return;
        }
        // An error means that the caller's memory is closed to us. Only the calls on paths are safe to make unseen.
        let answer = self.decide(&call, folders, tree).unwrap_or_else(|_| {
            self.refusals.is_incomplete |= self
                .spawner
                .guarantees
                .is_some_and(|guarantees| !guarantees.has_namespaces);
            match paths::path_arguments(&call).is_empty() {
                true => Answer::Fail(libc::EPERM),
                false => Answer::Proceed,
            }
        });
        self.refusals.is_incomplete |= !listener.answer(&call, answer);
    }

    /// Passes a call to the handler for its kind. It fails if the caller's memory cannot be read.
    fn decide(
        &mut self,
        call: &Syscall,
        folders: &RunFolders,
        tree: &ProcessTree,
    ) -> io::Result<Answer> {
        let Some(guarantees) = self.spawner.guarantees else {
            return Ok(Answer::Proceed);
        };
        if !paths::path_arguments(call).is_empty() {
            return self.on_paths(call, guarantees, folders, tree);
        } else if let Some(answer) = self.on_metadata(call, folders)? {
            return Ok(answer);
        } else if let Some(answer) = self.on_sockets(call, guarantees, folders)? {
            return Ok(answer);
        }
        Ok(match call.name {
            "shmget" | "semget" | "msgget" | "mq_open" | "ipc" | "memfd_create"
            | "inotify_add_watch" => {
                self.refuse(call.name, Some(Ability::SharedMemory), libc::ENOSYS)
            }
            "clone" => self.refuse("clone with a new namespace or parent", None, libc::EPERM),
            name => match self.on_processes(call, guarantees, tree) {
                Some(answer) => answer,
                None => self.refuse(name, None, libc::ENOSYS),
            },
        })
    }
}
