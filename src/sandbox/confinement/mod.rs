//! Confinement keeps a run away from the files, processes and network that are not its own.
//!
//! Each mechanism has a file here. Linux applies them at three levels, so there are three types. A [`Confinement`]
//! belongs to a whole launcher, a [`ThreadPlan`] is applied by each thread that starts runs, and [`ChildRestrictions`]
//! are applied by each child just before `exec`.

mod landlock;
mod namespaces;
mod rootfs;
mod users;

use std::{
    io,
    os::fd::OwnedFd,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use serde::{Deserialize, Serialize};

use super::{
    Isolation, access::Access, command::ROOT_MARK, confinement::rootfs::RootFs, folders::RunFolders,
};
use namespaces::Namespaces;
use users::RunUser;

pub use super::confinement::rootfs::{CACHE_MOUNT, SkeletonEntry, USER_NAME, accounts};
pub use landlock::{ABI_WITH_MOVES, ABI_WITH_UNIX_SOCKETS};
pub use users::{
    Credentials, RunUserGuard, SHARED_TEMP_FOLDERS, is_possible as may_change_user, workers_group,
};

/// The main mechanism that isolates runs. They are listed from the strongest, in the order in which they are tried.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mechanism {
    Namespaces,
    Landlock,
    Users,
}

/// The settings that the grader sends to each new launcher. They are the same for all launchers of a sandbox.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LauncherSetup {
    /// With `None`, runs get only their own folders and resource limits.
    pub kind: Option<Mechanism>,
    /// Whether the grader is root, so that each launcher can start its runs as a user of their own.
    pub has_other_users: bool,
    /// The cache's folder, which holds what runs share.
    pub area: PathBuf,
    /// An empty folder. Each launcher mounts its runs' own folders on it, or makes a folder for them in it.
    pub ground: PathBuf,
}

/// The step that failed in a child before `exec`, and its error.
pub type SetupFailure = (&'static str, io::Error);

fn failed(step: &'static str) -> impl Fn(rustix::io::Errno) -> SetupFailure {
    move |cause| (step, cause.into())
}

pub fn has_landlock() -> bool {
    landlock::abi().is_ok()
}

/// What the confinement already guarantees for a run. The seccomp filter and the supervisor must cover the rest.
#[derive(Debug, Clone, Copy)]
pub struct Guarantees {
    pub has_namespaces: bool,
    /// The version of Landlock, where it is used.
    pub landlock: Option<i32>,
    /// The run has the grader's user, and no mounts that keep it from changing the modes of that user's files.
    pub owns_outside_files: bool,
    /// The kernel keeps the run from signalling other processes than its own.
    pub confines_signals: bool,
    /// The kernel keeps the run from connecting to other Unix sockets than its own.
    pub confines_unix_sockets: bool,
}

/// The part of the confinement that lasts as long as a launcher: its namespaces and its runs' user.
pub struct Confinement {
    setup: LauncherSetup,
    namespaces: Option<Namespaces>,
    landlock: Option<i32>,
    worker: Option<RunUser>,
}

/// What a spawning thread needs to confine itself, and so its children, to one [`Access`].
pub struct ThreadPlan {
    access: Arc<Access>,
    rootfs: Option<RootFs>,
    root: PathBuf,
    has_landlock: bool,
    identity: Option<Credentials>,
    pub guarantees: Guarantees,
}

/// The restrictions that each child applies to itself before `exec`: Landlock, a change of user and the loss of
/// capabilities. They are prepared beforehand, because the child must not allocate.
pub struct ChildRestrictions {
    pub ruleset: Option<OwnedFd>,
    pub identity: Option<Credentials>,
    /// The capabilities that the run keeps.
    kept: CapabilitySet,
}

impl Confinement {
    /// Confines the calling process, which must have one thread. With namespaces, this returns in a new process. The
    /// error says what this machine lacks.
    pub fn new(setup: LauncherSetup) -> Result<(Self, Isolation), String> {
        let (mut namespaces, mut abi) = (None, None);
        let isolation = match setup.kind {
            None => Isolation::Unconfined("--no-sandbox".into()),
            Some(Mechanism::Namespaces) => {
                abi = landlock::abi().ok().filter(|&abi| abi >= ABI_WITH_MOVES);
                Isolation::Namespaces { landlock: abi }
            }
            Some(Mechanism::Landlock) => {
                let found = landlock::abi()
                    .map_err(|cause| format!("this kernel has no Landlock: {cause}"))?;
                abi = Some(found);
                Isolation::Landlock { abi: found }
            }
            Some(Mechanism::Users) => Isolation::Users,
        };
        let worker = match setup.kind {
            Some(Mechanism::Namespaces) if setup.has_other_users => Some(RunUser::for_namespaces()),
            Some(_) if setup.has_other_users => Some(
                RunUser::claim(&setup.area)
                    .map_err(|cause| format!("no other user is available: {cause}"))?,
            ),
            _ => None,
        };
        if setup.kind == Some(Mechanism::Namespaces) {
            let entered = Namespaces::enter(&setup.ground, setup.has_other_users);
            namespaces =
                Some(entered.map_err(|cause| format!("user namespaces are not allowed: {cause}"))?);
        }
        let confinement = Self {
            setup,
            namespaces,
            landlock: abi,
            worker,
        };
        Ok((confinement, isolation))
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
    pub fn folders(&self) -> io::Result<RunFolders> {
        match &self.namespaces {
            Some(_) => RunFolders::in_memory(&self.setup.ground),
            None => RunFolders::on_disk(&self.setup.ground, self.worker.as_ref().map(RunUser::id)),
        }
    }

    /// Prepares the confinement of a new spawning thread. Returns `None` where runs are not confined.
    pub fn plan(
        &self,
        access: &Arc<Access>,
        folders: &mut RunFolders,
    ) -> io::Result<Option<ThreadPlan>> {
        if self.setup.kind.is_none() {
            return Ok(None);
        }
        let worker = if access.is_other_user {
            self.worker.as_ref()
        } else {
            None
        };
        let identity = worker
            .map(|worker| worker.grant_access(access))
            .transpose()?;
        let mut rootfs = None;
        if self.namespaces.is_some() {
            let (user, group) = identity.as_ref().map_or_else(own_ids, Credentials::ids);
            let made = RootFs::new(access, &self.setup, (user, group))?;
            folders.add_skeleton(&made.skeleton)?;
            rootfs = Some(made);
        }
        let (has_namespaces, abi) = (rootfs.is_some(), self.landlock.unwrap_or(0));
        let has_scopes = landlock::has_scopes(abi);
        Ok(Some(ThreadPlan {
            guarantees: Guarantees {
                has_namespaces,
                landlock: self.landlock,
                owns_outside_files: !has_namespaces && identity.is_none(),
                confines_signals: has_namespaces || identity.is_some() || has_scopes,
                confines_unix_sockets: has_namespaces || has_scopes && abi >= ABI_WITH_UNIX_SOCKETS,
            },
            access: access.clone(),
            rootfs,
            root: folders.root().to_owned(),
            has_landlock: self.landlock.is_some(),
            identity,
        }))
    }

    /// Rewrites the paths in an argument or an environment variable to those that the run sees.
    pub fn translate(&self, argument: &str, root: &Path) -> String {
        match &self.namespaces {
            Some(_) => argument.replace(ROOT_MARK, "").replace(
                &format!("{}/", self.setup.area.display()),
                &format!("{}/", CACHE_MOUNT),
            ),
            None => argument.replace(ROOT_MARK, &root.to_string_lossy()),
        }
    }

    /// Whether the namespaces' network and shared memory show no trace of any run.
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
            Some(worker) if self.setup.kind == Some(Mechanism::Users) => worker.sweep(),
            _ => Ok(()),
        }
    }
}

/// The effective user and group of this process.
pub fn own_ids() -> (u32, u32) {
    (
        rustix::process::geteuid().as_raw(),
        rustix::process::getegid().as_raw(),
    )
}

impl ThreadPlan {
    /// Confines the calling thread, which will start the runs. With namespaces, it sees only their files from here on.
    pub fn apply_to_thread(self) -> io::Result<ChildRestrictions> {
        if let Some(rootfs) = &self.rootfs {
            rootfs.enter(&self.root)?;
        }
        let ruleset = match (self.has_landlock, &self.rootfs) {
            (false, _) => None,
            (true, Some(_)) => Some(landlock::ruleset_inside_rootfs()?),
            (true, None) => Some(landlock::ruleset_for_host(&self.access, &self.root)?),
        };
        // Root keeps only the right to pass through other users' folders, where a toolchain may lie. Landlock
        // still decides what is read.
        let kept = match self.guarantees.owns_outside_files {
            true => CapabilitySet::DAC_READ_SEARCH,
            false => CapabilitySet::empty(),
        };
        Ok(ChildRestrictions {
            ruleset,
            identity: self.identity,
            kept,
        })
    }
}

impl ChildRestrictions {
    /// If this stream of a run is a terminal, lets the run open it again.
    pub fn allow_if_terminal(&self, stream: &OwnedFd) -> io::Result<()> {
        match &self.ruleset {
            Some(ruleset) if rustix::termios::isatty(stream) => {
                landlock::allow_terminal(ruleset, stream)
            }
            _ => Ok(()),
        }
    }

    /// Applies the restrictions. The child calls this between `clone` and `exec`.
    pub fn enter(&self) -> Result<(), SetupFailure> {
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
