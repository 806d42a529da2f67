//! What keeps a run from the files that are not its own. Each kind is a file, and they are tried in this order.

mod landlock;
mod namespaces;
mod users;
mod view;

use std::{
    io,
    os::fd::{BorrowedFd, OwnedFd},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::{Command, Isolation};

pub use users::{COMMONS, is_possible as may_change_user, workers_group};

/// What any dynamically linked program reads.
pub fn system_paths() -> impl Iterator<Item = PathBuf> {
    let paths = "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache /etc/localtime /usr/share/zoneinfo \
                 /dev/random /dev/urandom /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage";
    paths.split_whitespace().map(PathBuf::from)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Kind {
    Landlock,
    /// Each run's files are mounted on this empty folder, for it alone to see.
    Namespaces {
        ground: PathBuf,
    },
    /// All that runs are given, beside toolchains, lies in this folder's `builds/` and `scratch/`.
    Users {
        area: PathBuf,
    },
}

/// The step that failed in the child, and why.
pub type Failure = (&'static str, io::Error);

/// A launcher's.
pub enum Fence {
    Landlock(landlock::Rulesets),
    Namespaces(view::Views),
    Users(users::Worker),
}

/// One run's way in, made ready so that the child need not allocate.
pub enum Gate<'g> {
    Landlock(landlock::Rules<'g>),
    Namespaces(&'g view::View),
    Users(users::Identity),
}

impl Fence {
    /// The error says what this machine lacks.
    pub fn new(kind: Kind) -> Result<(Self, Isolation), String> {
        Ok(match kind {
            Kind::Landlock => {
                let abi = landlock::abi()
                    .map_err(|cause| format!("this kernel has no Landlock: {cause}"))?;
                landlock::drop_capabilities()
                    .map_err(|cause| format!("root's capabilities cannot be dropped: {cause}"))?;
                (
                    Self::Landlock(landlock::Rulesets::default()),
                    Isolation::Landlock { abi },
                )
            }
            Kind::Namespaces { ground } => {
                namespaces::enter_own()
                    .map_err(|cause| format!("user namespaces are not allowed: {cause}"))?;
                (
                    Self::Namespaces(view::Views::on(ground)),
                    Isolation::Namespaces,
                )
            }
            Kind::Users { area } => {
                let worker = users::Worker::new(area)
                    .map_err(|cause| format!("no other user can be had: {cause}"))?;
                (Self::Users(worker), Isolation::Users)
            }
        })
    }

    /// The calls that it takes, and that no program gets.
    pub fn own_calls(&self) -> &'static [libc::c_long] {
        match self {
            Self::Landlock(_) => &[],
            Self::Namespaces(_) => namespaces::CALLS,
            Self::Users(_) => users::CALLS,
        }
    }

    pub fn open(&mut self, command: &Command, streams: &[OwnedFd]) -> io::Result<Gate<'_>> {
        Ok(match self {
            Self::Landlock(rulesets) => Gate::Landlock(rulesets.get(command)?),
            Self::Namespaces(views) => Gate::Namespaces(views.get(command)?),
            Self::Users(worker) => Gate::Users(worker.lend(command, streams)?),
        })
    }

    /// After each run, even one that did not start.
    pub fn close(&mut self, command: &Command) -> io::Result<()> {
        match self {
            Self::Users(worker) => worker.take_back(command),
            _ => Ok(()),
        }
    }
}

impl Gate<'_> {
    /// For a process that is not our child yet, and enters by itself. Only Landlock can be entered so.
    pub fn ruleset(&self) -> Option<BorrowedFd<'_>> {
        match self {
            Self::Landlock(rules) => Some(rules.ruleset),
            _ => None,
        }
    }

    /// Called by the child.
    pub fn enter(&self) -> Result<(), Failure> {
        match self {
            Self::Landlock(rules) => rules.enter(),
            Self::Namespaces(view) => namespaces::enter(view),
            Self::Users(identity) => identity.enter(),
        }
    }
}

fn failed(step: &'static str) -> impl Fn(rustix::io::Errno) -> Failure {
    move |cause| (step, cause.into())
}
