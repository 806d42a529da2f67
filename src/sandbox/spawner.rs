//! A thread of the launcher that has taken on a confinement, and starts the runs that are to inherit it.
//!
//! A mount namespace, a root and a seccomp filter all belong to a thread. So the launcher's first thread stays free
//! to watch runs and to answer their calls, and a launcher can keep a spawner for each of several toolchains.

use std::{
    io,
    os::fd::OwnedFd,
    sync::{
        Arc,
        mpsc::{Receiver, Sender, channel},
    },
    thread,
};

use rustix::{
    event::{EventfdFlags, eventfd},
    process::Pid,
};

use super::{
    access::Access,
    confinement::{ChildRestrictions, Guarantees, ThreadPlan},
    folders::Owner,
    seccomp::{self, Listener},
    spawn::{SpawnRequest, spawn},
};

/// The launcher's handle on a spawning thread. Dropping it ends the thread, and any process that the thread started.
pub struct Spawner {
    pub access: Arc<Access>,
    pub is_traced: bool,
    /// This and the next two fields are `None` where runs are not confined.
    pub guarantees: Option<Guarantees>,
    pub restrictions: Option<Arc<ChildRestrictions>>,
    pub listener: Option<Listener>,
    starts: Sender<SpawnRequest>,
    outcomes: Receiver<io::Result<Pid>>,
    /// An eventfd that becomes readable when [`Self::outcome`] is ready.
    pub done: Arc<OwnedFd>,
}

/// Applies the confinement and the seccomp filter to the calling thread.
fn confine(
    plan: ThreadPlan,
    is_traced: bool,
) -> io::Result<(Arc<ChildRestrictions>, Option<Listener>)> {
    let guarantees = plan.guarantees;
    let restrictions = plan.apply_to_thread()?;
    let listener = seccomp::install(guarantees, is_traced)
        .map_err(|cause| io::Error::other(format!("this kernel has no seccomp: {cause}")))?;
    if listener.is_none() && guarantees.landlock.is_some() && !guarantees.has_namespaces {
        return Err(io::Error::other(
            "seccomp cannot pass calls to the grader here",
        ));
    }
    Ok((Arc::new(restrictions), listener))
}

fn gone<E>(_: E) -> io::Error {
    io::Error::other("the thread that starts programs is gone")
}

impl Spawner {
    pub fn new(access: Arc<Access>, is_traced: bool, plan: Option<ThreadPlan>) -> io::Result<Self> {
        let (guarantees, done) = (
            plan.as_ref().map(|plan| plan.guarantees),
            Arc::new(eventfd(0, EventfdFlags::CLOEXEC)?),
        );
        let ((starts, waiting), (report, outcomes), (send_setup, setup_outcome)) =
            (channel::<SpawnRequest>(), channel(), channel());
        let done_signal = done.clone();
        thread::Builder::new().spawn(move || {
            let confined = plan.map(|plan| confine(plan, is_traced)).transpose();
            let restrictions = confined
                .as_ref()
                .ok()
                .and_then(|confined| Some(confined.as_ref()?.0.clone()));
            let _ = send_setup.send(confined);
            for start in waiting {
                let _ = report.send(spawn(start, restrictions.as_deref()));
                let _ = rustix::io::write(&done_signal, &1u64.to_ne_bytes());
            }
        })?;
        let (restrictions, listener) = setup_outcome.recv().map_err(gone)??.unzip();
        Ok(Self {
            access,
            is_traced,
            guarantees,
            restrictions,
            listener: listener.flatten(),
            starts,
            outcomes,
            done,
        })
    }

    /// The user and the group of its runs, where they have their own.
    pub fn owner(&self) -> Option<Owner> {
        Some(self.restrictions.as_ref()?.identity.as_ref()?.ids())
    }

    /// Asks the thread to start a child. The caller must answer the listener until [`Self::done`] is readable, since
    /// the child's first calls go there too.
    pub fn begin(&self, start: SpawnRequest) -> io::Result<()> {
        self.starts.send(start).map_err(gone)
    }

    /// Waits for the result of [`Self::begin`], which is the child's id.
    pub fn outcome(&self) -> io::Result<Pid> {
        rustix::io::read(&self.done, &mut [0; 8])?;
        self.outcomes.recv().map_err(gone)?
    }
}
