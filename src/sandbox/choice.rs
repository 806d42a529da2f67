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
    Bounds, Command, Ending, Input, Launcher, Sandbox, Streams, broken,
    closing::{Closed, is_everyones, open_abandoned},
    fence::{self, Kind},
    system_paths,
};
use crate::{
    cache::Cache,
    error::{Result, fault},
    interrupt,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Isolation {
    Landlock {
        abi: i32,
    },
    Namespaces,
    Users,
    /// With the reason.
    Unconfined(String),
}

impl std::fmt::Display for Isolation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Landlock { abi } => write!(f, "landlock (ABI {abi}) + seccomp + rlimits"),
            Self::Namespaces => f.write_str("user and mount namespaces + seccomp + rlimits"),
            Self::Users => f.write_str("separate users + seccomp + rlimits"),
            Self::Unconfined(reason) => write!(f, "none, rlimits only ({reason})"),
        }
    }
}

impl Isolation {
    pub const HOW_TO_GET_ONE: &str = "use Linux 5.13 or later with Landlock on, allow user namespaces, or grade as root in a container";
}

/// A shell that does nothing.
fn trial(may_spawn: bool) -> Command {
    const PLENTY: u64 = 256 << 20;
    Command {
        argv: ["/bin/sh", "-c", ":"].map(Into::into).into(),
        env: Vec::new(),
        cwd: "/".into(),
        read: system_paths().chain(["/bin/sh".into()]).collect(),
        write: Vec::new(),
        may_spawn,
        reads_own_maps: false,
        is_sanitized: false,
        bounds: Bounds {
            time: Some(Duration::from_secs(30)),
            memory_bytes: PLENTY,
            stack_bytes: PLENTY,
            output_bytes: PLENTY,
            folder_bytes: None,
            partner_time: None,
            laps: None,
            is_sampled: false,
        },
    }
}

impl Sandbox {
    fn of_kind(program: &Path, kind: Option<Kind>) -> Result<Self> {
        let (launcher, isolation) = Launcher::start(program, kind.clone()).map_err(broken)?;
        Ok(Self {
            program: program.to_owned(),
            kind,
            isolation,
            idle: Mutex::new(vec![launcher]),
            closed: Arc::default(),
            commons: Arc::default(),
        })
    }

    /// A machine may grant a namespace or a user, and refuse what comes after.
    fn lack(&self) -> Option<String> {
        let streams = Streams {
            merged: true,
            side: false,
        };
        let failure = |may_spawn| match Input::of(&[])
            .map_err(io::Error::other)
            .and_then(|input| self.start_anew(&trial(may_spawn), &input, streams))
        {
            Ok(run) => (run.facts.ending != Ending::Exited(0))
                .then(|| format!("/bin/sh {}", run.facts.ending)),
            Err(cause) => Some(cause.to_string()),
        };
        match &self.isolation {
            Isolation::Unconfined(lack) => Some(lack.clone()),
            Isolation::Landlock { .. } => None,
            Isolation::Namespaces => failure(false)
                .or_else(|| failure(true))
                .map(|cause| format!("namespaces do not work: {cause}")),
            Isolation::Users => {
                failure(false).map(|cause| format!("separate users do not work: {cause}"))
            }
        }
    }

    /// Confines where asked to and able to; the caller decides whether [`Self::isolation`] is enough.
    pub fn new(program: &Path, confine: bool, cache: &Cache) -> Result<Self> {
        let kinds: [&dyn Fn() -> Result<Kind>; 3] = [
            &|| Ok(Kind::Landlock),
            &|| {
                Ok(Kind::Namespaces {
                    ground: cache.temporary()?.keep(),
                })
            },
            &|| match fence::may_change_user() {
                true => Ok(Kind::Users {
                    area: Cache::machines_area()?,
                }),
                false => Err(fault!("the grader cannot act as other users")),
            },
        ];
        let mut lacks = Vec::new();
        for kind in kinds.into_iter().filter(|_| confine) {
            let sandbox = match kind() {
                Ok(kind) => Self::of_kind(program, Some(kind))?,
                Err(lack) => {
                    lacks.push(lack.to_string());
                    continue;
                }
            };
            match sandbox.lack() {
                Some(lack) => lacks.push(lack),
                None if sandbox.isolation == Isolation::Users => {
                    cache.move_to_machines_area()?;
                    sandbox.close_the_commons(cache.area());
                    return Ok(sandbox);
                }
                None => return Ok(sandbox),
            }
        }
        let mut sandbox = Self::of_kind(program, None)?;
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
            .filter(|_| self.isolation == Isolation::Users)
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

    /// Puts files out of the programs' reach until this ends. Only separate users need it: the others see only what they are given.
    pub fn keep_from_programs(&self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let Some(Kind::Users { area }) = &self.kind else {
            return Ok(());
        };
        let mut real = Vec::from_iter(paths.into_iter().flat_map(std::fs::canonicalize));
        real.sort();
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
