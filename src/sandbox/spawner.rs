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
    fence::{Gate, Plan, Reach},
    folders::Owner,
    seccomp::{self, Listener},
    spawn::{Start, spawn},
};

/// Dropping it ends the thread, and with it any process that the thread started.
pub struct Spawner {
    pub access: Arc<Access>,
    pub is_traced: bool,
    /// These three are `None` where runs are not confined.
    pub reach: Option<Reach>,
    pub gate: Option<Arc<Gate>>,
    pub listener: Option<Listener>,
    starts: Sender<Start>,
    outcomes: Receiver<io::Result<Pid>>,
    /// Becomes readable when an outcome is there.
    pub done: Arc<OwnedFd>,
}

fn confine(plan: Plan, is_traced: bool) -> io::Result<(Arc<Gate>, Option<Listener>)> {
    let reach = plan.reach;
    let gate = plan.take_on()?;
    let listener = seccomp::install(reach, is_traced)
        .map_err(|cause| io::Error::other(format!("this kernel has no seccomp: {cause}")))?;
    if listener.is_none() && reach.landlock.is_some() && !reach.has_namespaces {
        return Err(io::Error::other(
            "seccomp cannot pass calls to the grader here",
        ));
    }
    Ok((Arc::new(gate), listener))
}

fn gone<E>(_: E) -> io::Error {
    io::Error::other("the thread that starts programs is gone")
}

impl Spawner {
    pub fn new(access: Arc<Access>, is_traced: bool, plan: Option<Plan>) -> io::Result<Self> {
        let (reach, done) = (
            plan.as_ref().map(|plan| plan.reach),
            Arc::new(eventfd(0, EventfdFlags::CLOEXEC)?),
        );
        let ((starts, waiting), (report, outcomes), (greet, greeting)) =
            (channel::<Start>(), channel(), channel());
        let bell = done.clone();
        thread::Builder::new().spawn(move || {
            let confined = plan.map(|plan| confine(plan, is_traced)).transpose();
            let gate = confined
                .as_ref()
                .ok()
                .and_then(|confined| Some(confined.as_ref()?.0.clone()));
            let _ = greet.send(confined);
            for start in waiting {
                let _ = report.send(spawn(start, gate.as_deref()));
                let _ = rustix::io::write(&bell, &1u64.to_ne_bytes());
            }
        })?;
        let (gate, listener) = greeting.recv().map_err(gone)??.unzip();
        Ok(Self {
            access,
            is_traced,
            reach,
            gate,
            listener: listener.flatten(),
            starts,
            outcomes,
            done,
        })
    }

    /// The user and the group of its runs, where they have their own.
    pub fn owner(&self) -> Option<Owner> {
        Some(self.gate.as_ref()?.identity.as_ref()?.ids())
    }

    /// The caller must answer the listener until [`Self::done`] is readable, since the child's first calls go there too.
    pub fn begin(&self, start: Start) -> io::Result<()> {
        self.starts.send(start).map_err(gone)
    }

    pub fn outcome(&self) -> io::Result<Pid> {
        rustix::io::read(&self.done, &mut [0; 8])?;
        self.outcomes.recv().map_err(gone)?
    }
}
