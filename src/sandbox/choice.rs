//! Finds the strongest confinement that this machine allows.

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
    Ability, Bounds, Command, Ending, Input, Launcher, Sandbox, Streams, broken,
    closing::{Closed, is_everyones, open_abandoned},
    fence::{self, Kind, Setup},
};
use crate::{
    cache::Cache,
    error::{Result, fault},
    interrupt,
};

/// The confinement in force.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Isolation {
    /// With the version of Landlock, where that is used too.
    Namespaces {
        landlock: Option<i32>,
    },
    Landlock {
        abi: i32,
    },
    Users,
    /// With the reason.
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
            (Self::Landlock { abi }, Ability::UnixSockets) => *abi >= fence::ABI_WITH_UNIX_SOCKETS,
            (Self::Landlock { abi }, Ability::MovingFiles) => *abi >= fence::ABI_WITH_MOVES,
            (Self::Users, Ability::MovingFiles | Ability::Terminals) => true,
            _ => false,
        }
    }

    /// Whether the files that runs write lie on the cache's disk, and not in memory.
    pub fn writes_to_disk(&self) -> bool {
        !matches!(self, Self::Namespaces { .. })
    }
}

/// A shell that does nothing.
fn trial() -> Command {
    const PLENTY: u64 = 256 << 20;
    Command {
        argv: ["/bin/sh", "-c", ":"].map(Into::into).into(),
        env: Vec::new(),
        read: Vec::new(),
        software: Vec::new(),
        given: Vec::new(),
        keep: None,
        is_sanitized: false,
        is_traced: false,
        has_pipes: false,
        bounds: Bounds {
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
    fn of_kind(program: &Path, kind: Option<Kind>, cache: &Cache) -> Result<Self> {
        let has_other_users = match kind {
            None => false,
            Some(Kind::Namespaces) => fence::may_change_user(),
            // Without mounts, another user reaches only a cache that lies outside the workspace.
            Some(Kind::Landlock) => {
                fence::has_landlock()
                    && fence::may_change_user()
                    && cache.move_to_machines_area().is_ok()
            }
            Some(Kind::Users) => {
                if !fence::may_change_user() {
                    return Err(fault!("the grader cannot act as other users"));
                }
                cache.move_to_machines_area().map(|()| true)?
            }
        };
        let setup = Setup {
            kind,
            has_other_users,
            area: cache.area().to_owned(),
            ground: cache.temporary()?.keep(),
        };
        let (launcher, isolation) = Launcher::start(program, &setup).map_err(broken)?;
        Ok(Self {
            program: program.to_owned(),
            setup,
            isolation,
            idle: Mutex::new(vec![launcher]),
            accesses: Mutex::default(),
            closed: Arc::default(),
            commons: Arc::default(),
        })
    }

    /// Why this sandbox is of no use. A machine may grant a namespace or a user, and refuse what comes after.
    fn lack(&self) -> Option<String> {
        let name = match &self.isolation {
            Isolation::Unconfined(lack) => return Some(lack.clone()),
            Isolation::Namespaces { .. } => "namespaces do",
            Isolation::Landlock { .. } => "Landlock does",
            Isolation::Users => "separate users do",
        };
        let streams = Streams {
            merged: true,
            side: false,
        };
        let run = Input::of(&[])
            .map_err(io::Error::other)
            .and_then(|input| self.start_anew(&trial(), &input, streams));
        match run.map(|run| run.facts.ending) {
            Ok(Ending::Exited(0)) => None,
            Ok(ending) => Some(format!("{name} not work: /bin/sh {ending}")),
            Err(cause) => Some(format!("{name} not work: {cause}")),
        }
    }

    /// Confines where asked to and able to; the caller decides whether [`Self::isolation`] is enough.
    pub fn new(program: &Path, confine: bool, cache: &Cache) -> Result<Self> {
        let kinds = [Kind::Namespaces, Kind::Landlock, Kind::Users];
        let mut lacks = Vec::new();
        for kind in kinds.into_iter().filter(|_| confine) {
            let sandbox = match Self::of_kind(program, Some(kind), cache) {
                Ok(sandbox) => sandbox,
                Err(lack) => {
                    lacks.push(lack.to_string());
                    continue;
                }
            };
            if let Some(lack) = sandbox.lack() {
                lacks.push(lack);
                continue;
            }
            if kind == Kind::Users {
                sandbox.close_the_commons(cache.area());
            }
            return Ok(sandbox);
        }
        let mut sandbox = Self::of_kind(program, None, cache)?;
        if confine {
            lacks.dedup();
            sandbox.isolation = Isolation::Unconfined(lacks.join(", and "));
        }
        Ok(sandbox)
    }

    /// A program that writes in `/tmp` would else pass or fail by what ran beside it.
    fn close_the_commons(&self, area: &Path) {
        open_abandoned(area);
        let is_common = |path: &PathBuf| {
            path.metadata().is_ok_and(|about| {
                about.mode() & 0o777 == 0o777 || about.gid() == fence::workers_group()
            })
        };
        let commons = fence::COMMONS
            .into_iter()
            .flat_map(std::fs::canonicalize)
            .filter(is_common);
        let closed = Vec::from_iter(
            commons.flat_map(|path| Closed::to_group(path, area, fence::workers_group())),
        );
        self.commons
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(closed);
        for list in [&self.commons, &self.closed].map(Arc::downgrade) {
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

    /// A package that programs could not read, which would crash those that import it.
    pub fn check_open(&self, packages: &[PathBuf]) -> Result<()> {
        let walks = packages
            .iter()
            .filter(|_| self.setup.has_other_users)
            .map(WalkDir::new);
        let entries = walks
            .flat_map(|walk| {
                walk.into_iter()
                    .filter_entry(|entry| entry.file_name() != "__pycache__")
            })
            .flatten();
        match entries
            .map(|entry| entry.into_path())
            .find(|path| path.metadata().is_ok_and(|about| about.mode() & 0o4 == 0))
        {
            Some(path) => Err(fault!(
                "programs run as other users here, who may not read {}; open it with `chmod -R a+rX`",
                path.display()
            )),
            None => Ok(()),
        }
    }

    /// Puts files out of the programs' reach until this ends. That matters where they lie among installed software, and
    /// under separate users, who see all that any account does.
    pub fn keep_from_programs(&self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut real = Vec::from_iter(paths.into_iter().flat_map(std::fs::canonicalize));
        real.sort();
        let mut accesses = self.accesses.lock().unwrap_or_else(PoisonError::into_inner);
        accesses.add_private(&real);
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
            } else if is_everyones(&path, area) {
                return Err(refusal("all users need it".into()));
            }
            closed.push(
                Closed::to_others(path.clone(), area)
                    .map_err(|cause| refusal(cause.to_string()))?,
            );
        }
        Ok(())
    }
}
