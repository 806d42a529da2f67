//! Chooses the strongest isolation that this machine allows, and builds the [`Sandbox`] with it.
//!
//! It tries namespaces, then Landlock, then separate users. Each must pass a trial run, because a machine may grant the
//! first step of a mechanism and refuse a later one.

use std::{
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{
    Ability, Command, Ending, Input, LauncherHandle, RunLimits, Sandbox, Streams,
    confinement::{self, LauncherSetup, Mechanism},
    lockout::{Lockout, is_needed_by_all_users, restore_abandoned},
    sandbox_fault,
};
use crate::{
    cache::Cache,
    error::{Result, fault},
    interrupt,
};

/// A folder inside installed packages that the runtime can do without, so programs need not be able to read it.
const OPTIONAL_PACKAGE_CACHE: &str = "__pycache__";

/// The isolation that runs really get on this machine. Reports and `grader doctor` show it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Isolation {
    /// Runs have namespaces of their own. `landlock` is Landlock's version, if that is used on top.
    Namespaces { landlock: Option<i32> },
    /// Runs share the machine's namespaces, and Landlock of this version restricts their files.
    Landlock { abi: i32 },
    /// Runs are started as other users, and only file permissions restrict them.
    Users,
    /// Runs have resource limits and nothing more. The text says why.
    Unconfined(String),
}

impl std::fmt::Display for Isolation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Namespaces { landlock: None } => f.write_str("namespaces + seccomp + rlimits"),
            Self::Namespaces {
                landlock: Some(abi),
            } => {
                write!(f, "namespaces + landlock (ABI {abi}) + seccomp + rlimits")
            }
            Self::Landlock { abi } => write!(f, "landlock (ABI {abi}) + seccomp + rlimits"),
            Self::Users => f.write_str("separate users + seccomp + rlimits"),
            Self::Unconfined(reason) => write!(f, "none, rlimits only ({reason})"),
        }
    }
}

impl Isolation {
    pub const HOW_TO_GET_ONE: &str = "allow user namespaces, use Linux 5.13 or later with Landlock on, or grade as root in a container";

    /// Whether runs have an ability. Without a sandbox they share the machine's own with each other.
    pub fn gives(&self, ability: Ability) -> bool {
        match (self, ability) {
            (Self::Namespaces { .. } | Self::Unconfined(_), _) => true,
            (Self::Landlock { abi }, Ability::UnixSockets) => {
                *abi >= confinement::ABI_WITH_UNIX_SOCKETS
            }
            (Self::Landlock { abi }, Ability::MovingFiles) => *abi >= confinement::ABI_WITH_MOVES,
            (Self::Users, Ability::MovingFiles | Ability::Terminals) => true,
            _ => false,
        }
    }

    /// Whether the files that runs write lie on the cache's disk, and not in memory.
    pub fn writes_to_disk(&self) -> bool {
        !matches!(self, Self::Namespaces { .. })
    }
}

/// A shell that does nothing, which shows whether a mechanism can start a program at all.
fn trial_command() -> Command {
    const PLENTY: u64 = 256 << 20;
    Command {
        argv: ["/bin/sh", "-c", ":"].map(Into::into).into(),
        env: Vec::new(),
        read: Vec::new(),
        software: Vec::new(),
        work_alias: None,
        given: Vec::new(),
        keep: None,
        is_sanitized: false,
        is_traced: false,
        has_pipes: false,
        bounds: RunLimits {
            time: Some(Duration::from_secs(30)),
            memory_bytes: PLENTY,
            stack_bytes: PLENTY,
            output_bytes: PLENTY,
            disk_bytes: PLENTY,
            partner_time: None,
            orphan_time: None,
            laps: None,
            is_sampled: false,
        },
    }
}

impl Sandbox {
    /// Starts a sandbox and its first launcher. With no mechanism, runs are unconfined.
    fn with_mechanism(program: &Path, kind: Option<Mechanism>, cache: &Cache) -> Result<Self> {
        let has_other_users = match kind {
            None => false,
            Some(Mechanism::Namespaces) => confinement::may_change_user(),
            // Without mounts, another user reaches only a cache that lies outside the workspace.
            Some(Mechanism::Landlock) => {
                confinement::has_landlock()
                    && confinement::may_change_user()
                    && cache.move_to_system_area().is_ok()
            }
            Some(Mechanism::Users) => {
                if !confinement::may_change_user() {
                    return Err(fault!("the grader cannot act as other users"));
                }
                cache.move_to_system_area().map(|()| true)?
            }
        };
        let setup = LauncherSetup {
            kind,
            has_other_users,
            area: cache.area().to_owned(),
            ground: cache.temporary()?.keep(),
        };
        let (launcher, isolation) =
            LauncherHandle::start(program, &setup).map_err(sandbox_fault)?;
        Ok(Self {
            program: program.to_owned(),
            setup,
            isolation,
            idle: Mutex::new(vec![launcher]),
            access_cache: Mutex::default(),
            closed: Arc::default(),
            shared_temp_folders: Arc::default(),
        })
    }

    /// Makes a trial run, and returns the reason if this sandbox does not work.
    fn why_unusable(&self) -> Option<String> {
        let name = match &self.isolation {
            Isolation::Unconfined(reason) => return Some(reason.clone()),
            Isolation::Namespaces { .. } => "namespaces do",
            Isolation::Landlock { .. } => "Landlock does",
            Isolation::Users => "separate users do",
        };
        let streams = Streams {
            merged: true,
            side: false,
        };
        let run = Input::from_bytes(&[])
            .map_err(io::Error::other)
            .and_then(|input| self.run_without_fork_server(&trial_command(), &input, streams));
        match run.map(|run| run.facts.ending) {
            Ok(Ending::Exited(0)) => None,
            Ok(ending) => Some(format!("{name} not work: /bin/sh {ending}")),
            Err(cause) => Some(format!("{name} not work: {cause}")),
        }
    }

    /// Makes the strongest sandbox that works, or an unconfined one if none does or `confine` is false. The caller
    /// decides whether [`Self::isolation`] is enough.
    pub fn new(program: &Path, confine: bool, cache: &Cache) -> Result<Self> {
        if !confine {
            return Self::with_mechanism(program, None, cache);
        }
        let mut reasons = Vec::new();
        for kind in [Mechanism::Namespaces, Mechanism::Landlock, Mechanism::Users] {
            let sandbox = match Self::with_mechanism(program, Some(kind), cache) {
                Ok(sandbox) => sandbox,
                Err(reason) => {
                    reasons.push(reason.to_string());
                    continue;
                }
            };
            if let Some(reason) = sandbox.why_unusable() {
                reasons.push(reason);
                continue;
            }
            if kind == Mechanism::Users {
                sandbox.lock_shared_temp_folders(cache.area());
            }
            return Ok(sandbox);
        }
        let mut sandbox = Self::with_mechanism(program, None, cache)?;
        reasons.dedup();
        sandbox.isolation = Isolation::Unconfined(reasons.join(", and "));

        Ok(sandbox)
    }

    /// Locks runs out of `/tmp` and its like. Otherwise a program that writes there could pass or fail depending on
    /// what ran beside it.
    fn lock_shared_temp_folders(&self, area: &Path) {
        restore_abandoned(area);
        let is_common = |path: &PathBuf| {
            path.metadata().is_ok_and(|metadata| {
                metadata.mode() & 0o777 == 0o777 || metadata.gid() == confinement::workers_group()
            })
        };
        let shared_temp_folders = confinement::SHARED_TEMP_FOLDERS
            .into_iter()
            .flat_map(std::fs::canonicalize)
            .filter(is_common);
        let closed = Vec::from_iter(
            shared_temp_folders
                .flat_map(|path| Lockout::to_group(path, area, confinement::workers_group())),
        );
        self.shared_temp_folders
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(closed);
        for list in [&self.shared_temp_folders, &self.closed].map(Arc::downgrade) {
            interrupt::on_interrupt(move || {
                if let Some(closed) = list.upgrade() {
                    closed
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .clear();
                }
            });
        }
    }

    /// Fails if runs, as other users, could not read a file of an installed package. Programs that import the package
    /// would crash through no fault of their own.
    pub fn check_open(&self, packages: &[PathBuf]) -> Result<()> {
        if !self.setup.has_other_users {
            return Ok(());
        }
        let walks = packages.iter().map(WalkDir::new);
        let entries = walks
            .flat_map(|walk| {
                walk.into_iter()
                    .filter_entry(|entry| entry.file_name() != OPTIONAL_PACKAGE_CACHE)
            })
            .flatten();
        match entries.map(|entry| entry.into_path()).find(|path| {
            path.metadata()
                .is_ok_and(|metadata| metadata.mode() & 0o4 == 0)
        }) {
            Some(path) => Err(fault!(
                "programs run as other users here, who may not read {}; open it with `chmod -R a+rX`",
                path.display()
            )),
            None => Ok(()),
        }
    }

    /// Keeps runs from reading these paths for as long as the sandbox lives. That matters where they lie among
    /// installed software, and under separate users, who see all that any account does.
    pub fn keep_from_programs(&self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut real = Vec::from_iter(paths.into_iter().flat_map(std::fs::canonicalize));
        real.sort();
        let mut access_cache = self
            .access_cache
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        access_cache.add_private(&real);
        if self.isolation != Isolation::Users {
            return Ok(());
        }
        let area = &self.setup.area;
        let mut closed = self.closed.lock().unwrap_or_else(PoisonError::into_inner);
        for path in real {
            let refusal = |cause| {
                fault!(
                    "{}: programs run as other users here, and this cannot be closed to them: {cause}; keep the course in a folder of its own, on the machine's own disk",
                    path.display()
                )
            };
            if closed.iter().any(|outer| path.starts_with(&outer.path)) {
                continue;
            } else if is_needed_by_all_users(&path, area) {
                return Err(refusal("all users need it".into()));
            }
            closed.push(
                Lockout::to_others(path.clone(), area)
                    .map_err(|cause| refusal(cause.to_string()))?,
            );
        }
        Ok(())
    }
}
