//! What keeps a run from the files, processes and network that are not its own. Each kind of confinement is a file.

mod landlock;
mod namespaces;
mod users;
mod view;

use std::{
    io,
    os::fd::OwnedFd,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use serde::{Deserialize, Serialize};

use super::{Isolation, access::Access, command::ROOT_MARK, folders::Folders};
use namespaces::Namespaces;
use users::Worker;
use view::View;

pub use landlock::{ABI_WITH_MOVES, ABI_WITH_UNIX_SOCKETS};
pub use users::{AsRunsUser, COMMONS, Identity, is_possible as may_change_user, workers_group};
pub use view::{CACHE_MOUNT, Entry, USER_NAME, accounts};

/// In the order in which they are tried.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Namespaces,
    Landlock,
    Users,
}

/// What all of a sandbox's launchers start from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Setup {
    /// With no kind, runs get only their folders and limits.
    pub kind: Option<Kind>,
    /// The grader is root, and each launcher has a user for its runs.
    pub has_other_users: bool,
    /// The cache's folder, which holds what runs share.
    pub area: PathBuf,
    /// An empty folder. Each launcher mounts its runs' own folders on it, or makes a folder for them in it.
    pub ground: PathBuf,
}

/// The step that failed in the child, and why.
pub type Failure = (&'static str, io::Error);

fn failed(step: &'static str) -> impl Fn(rustix::io::Errno) -> Failure {
    move |cause| (step, cause.into())
}

pub fn has_landlock() -> bool {
    landlock::abi().is_ok()
}

/// What the fence keeps a run from. The seccomp filter and the supervisor see to the rest.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    pub has_namespaces: bool,
    /// The version of Landlock, where it is used.
    pub landlock: Option<i32>,
    /// The run has the grader's user, and no mounts that keep it from changing the modes of that user's files.
    pub owns_outside_files: bool,
    pub confines_signals: bool,
    pub confines_unix_sockets: bool,
}

/// One launcher's confinement.
pub struct Fence {
    setup: Setup,
    namespaces: Option<Namespaces>,
    landlock: Option<i32>,
    worker: Option<Worker>,
}

/// What a spawning thread needs to take on the confinement for one [`Access`].
pub struct Plan {
    access: Arc<Access>,
    view: Option<View>,
    root: PathBuf,
    has_landlock: bool,
    identity: Option<Identity>,
    pub reach: Reach,
}

/// The last steps, which each run takes for itself. It is made ready so that the child need not allocate.
pub struct Gate {
    pub ruleset: Option<OwnedFd>,
    pub identity: Option<Identity>,
    kept: CapabilitySet,
}

impl Fence {
    /// The caller must have one thread. With namespaces, this returns in a new process. The error says what this machine lacks.
    pub fn new(setup: Setup) -> Result<(Self, Isolation), String> {
        let (mut namespaces, mut abi) = (None, None);
        let isolation = match setup.kind {
            None => Isolation::Unconfined("--no-sandbox".into()),
            Some(Kind::Namespaces) => {
                abi = landlock::abi().ok().filter(|&abi| abi >= ABI_WITH_MOVES);
                Isolation::Namespaces { landlock: abi }
            }
            Some(Kind::Landlock) => {
                let found = landlock::abi()
                    .map_err(|cause| format!("this kernel has no Landlock: {cause}"))?;
                abi = Some(found);
                Isolation::Landlock { abi: found }
            }
            Some(Kind::Users) => Isolation::Users,
        };
        let worker = match setup.kind {
            Some(Kind::Namespaces) if setup.has_other_users => Some(Worker::for_namespaces()),
            Some(_) if setup.has_other_users => Some(
                Worker::claim(&setup.area)
                    .map_err(|cause| format!("no other user can be had: {cause}"))?,
            ),
            _ => None,
        };
        if setup.kind == Some(Kind::Namespaces) {
            let entered = Namespaces::enter(&setup.ground, setup.has_other_users);
            namespaces =
                Some(entered.map_err(|cause| format!("user namespaces are not allowed: {cause}"))?);
        }
        let fence = Self {
            setup,
            namespaces,
            landlock: abi,
            worker,
        };
        Ok((fence, isolation))
    }

    /// The launcher's process id as the grader sees it.
    pub fn outer_pid(&self) -> i32 {
        self.namespaces
            .as_ref()
            .map_or(std::process::id() as i32, |own| own.outer_pid)
    }

    /// Whether the kernel counts its runs' processes apart from the rest of the account's.
    pub fn counts_own_processes(&self) -> bool {
        self.namespaces
            .as_ref()
            .is_some_and(|own| own.counts_own_processes)
    }

    /// Makes the folders that its runs have for themselves.
    pub fn folders(&self) -> io::Result<Folders> {
        match &self.namespaces {
            Some(_) => Folders::in_memory(&self.setup.ground),
            None => Folders::on_disk(&self.setup.ground, self.worker.as_ref().map(Worker::id)),
        }
    }

    /// `None` where runs are not confined.
    pub fn plan(&self, access: &Arc<Access>, folders: &mut Folders) -> io::Result<Option<Plan>> {
        if self.setup.kind.is_none() {
            return Ok(None);
        }
        let worker = self.worker.as_ref().filter(|_| access.is_other_user);
        let identity = worker.map(|worker| worker.lend(access)).transpose()?;
        let mut view = None;
        if self.namespaces.is_some() {
            let (user, group) = identity.as_ref().map_or_else(own_ids, Identity::ids);
            let made = View::of(access, &self.setup, (user, group))?;
            folders.add_skeleton(&made.skeleton)?;
            view = Some(made);
        }
        let (has_namespaces, abi) = (view.is_some(), self.landlock.unwrap_or(0));
        let has_scopes = landlock::has_scopes(abi);
        Ok(Some(Plan {
            reach: Reach {
                has_namespaces,
                landlock: self.landlock,
                owns_outside_files: !has_namespaces && identity.is_none(),
                confines_signals: has_namespaces || identity.is_some() || has_scopes,
                confines_unix_sockets: has_namespaces || has_scopes && abi >= ABI_WITH_UNIX_SOCKETS,
            },
            access: access.clone(),
            view,
            root: folders.root().to_owned(),
            has_landlock: self.landlock.is_some(),
            identity,
        }))
    }

    /// An argument or a variable as the run must get it: its paths are those that the run sees.
    pub fn translate(&self, word: &str, root: &Path) -> String {
        match &self.namespaces {
            Some(_) => word.replace(ROOT_MARK, "").replace(
                &format!("{}/", self.setup.area.display()),
                &format!("{}/", CACHE_MOUNT),
            ),
            None => word.replace(ROOT_MARK, &root.to_string_lossy()),
        }
    }

    /// Whether the network and the shared memory of its namespaces are as no run had used them.
    pub fn is_pristine(&self) -> bool {
        self.namespaces.as_ref().is_none_or(Namespaces::is_pristine)
    }

    /// The memory that the run holds in System V segments.
    pub fn shared_bytes(&self) -> u64 {
        self.namespaces.as_ref().map_or(0, Namespaces::shared_bytes)
    }

    /// Removes what a run left outside its own folders. Only separate users can leave anything.
    pub fn sweep(&mut self) -> io::Result<()> {
        match &mut self.worker {
            Some(worker) if self.setup.kind == Some(Kind::Users) => worker.sweep(),
            _ => Ok(()),
        }
    }
}

pub fn own_ids() -> (u32, u32) {
    (
        rustix::process::geteuid().as_raw(),
        rustix::process::getegid().as_raw(),
    )
}

impl Plan {
    /// Called by the thread that will start the runs, which from then on sees only their files.
    pub fn take_on(self) -> io::Result<Gate> {
        if let Some(view) = &self.view {
            view.enter(&self.root)?;
        }
        let ruleset = match (self.has_landlock, &self.view) {
            (false, _) => None,
            (true, Some(_)) => Some(landlock::inside_view()?),
            (true, None) => Some(landlock::for_machine(&self.access, &self.root)?),
        };
        // Root keeps only the right to pass through other users' folders, where a toolchain may lie. Landlock
        // still decides what is read.
        let kept = match self.reach.owns_outside_files {
            true => CapabilitySet::DAC_READ_SEARCH,
            false => CapabilitySet::empty(),
        };
        Ok(Gate {
            ruleset,
            identity: self.identity,
            kept,
        })
    }
}

impl Gate {
    /// Called by the child.
    pub fn enter(&self) -> Result<(), Failure> {
        if let Some(ruleset) = &self.ruleset {
            landlock::restrict(ruleset)?;
        }
        if let Some(identity) = &self.identity {
            identity.enter()?;
        }
        let mut sets = capabilities(None).map_err(failed("read its capabilities"))?;
        sets.permitted &= self.kept;
        sets.effective &= self.kept;
        sets.inheritable = CapabilitySet::empty();
        set_capabilities(None, sets).map_err(failed("drop its capabilities"))
    }
}
