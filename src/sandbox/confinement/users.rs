//! As root, each launcher runs its programs as a user of its own, who owns nothing.
//!
//! Without namespaces, each folder of the cache belongs to a group of its own, and a run is in the groups of its
//! folders alone. So it cannot enter another's, even one whose name it reads from a command line in `/proc`.

use std::{
    fs::{self, File, Permissions},
    io,
    os::{
        fd::OwnedFd,
        unix::fs::{MetadataExt, PermissionsExt, lchown},
    },
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rustix::{
    fs::{Gid, Uid, fchown},
    process::geteuid,
    thread::{
        CapabilitySet, capabilities, set_thread_groups, set_thread_res_gid, set_thread_res_uid,
    },
};
use walkdir::WalkDir;

use super::{Access, SetupFailure, failed};
use crate::sandbox::{access::outermost_restricted_part, spawner::Spawner};

/// The folders in which any user may leave files.
pub const SHARED_TEMP_FOLDERS: [&str; 4] = ["/tmp", "/var/tmp", "/dev/shm", "/run/lock"];
const MAX_RUN_USERS: u32 = 2000;

/// The range of user ids that no system gives to people, as its first id and its length. A container may have only
/// 65,536 ids in all.
fn spare_ids() -> (u32, u32) {
    let has_all = |map| {
        fs::read_to_string(map).map_or(true, |map| {
            map.split_whitespace().nth(2) == Some("4294967295")
        })
    };
    match has_all("/proc/self/uid_map") && has_all("/proc/self/gid_map") {
        true => (1_900_000_000, 200_000_000),
        false => (61_184, 4_336),
    }
}

/// The group that the users of all runs belong to, so that one change locks them all out of a folder.
pub fn workers_group() -> u32 {
    spare_ids().0
}

/// Whether the grader may act as other users. Root in a user namespace of one id has the rights, but no ids.
pub fn is_possible() -> bool {
    use CapabilitySet as Set;
    let needed =
        Set::SETUID | Set::SETGID | Set::CHOWN | Set::FOWNER | Set::DAC_OVERRIDE | Set::KILL;
    let (first, count) = spare_ids();
    let has_ids = |map| {
        fs::read_to_string(map).map_or(true, |map| {
            let ranges = map.lines().map(|line| Vec::from_iter(line.split_whitespace().flat_map(str::parse::<u64>)));
            ranges.into_iter().any(|range| {
                matches!(range[..], [start, _, length] if start <= first.into() && start + length >= (first + count).into())
            })
        })
    };
    geteuid().is_root()
        && capabilities(None).is_ok_and(|sets| sets.effective.contains(needed))
        && has_ids("/proc/self/uid_map")
        && has_ids("/proc/self/gid_map")
}

/// The user that one launcher starts its runs as. It is only a number, and has no entry in `/etc/passwd`.
pub struct RunUser {
    id: u32,
    /// Without namespaces: the cache's folder, and a lock that keeps every other launcher on this machine from the id.
    claim: Option<(PathBuf, File)>,
    swept_at: SystemTime,
}

/// The user and the groups that a run's processes switch to.
pub struct Credentials {
    user: Uid,
    group: Gid,
    groups: Vec<Gid>,
}

impl Credentials {
    pub fn ids(&self) -> (u32, u32) {
        (self.user.as_raw(), self.group.as_raw())
    }

    /// Switches the calling child to these credentials.
    pub fn enter(&self) -> Result<(), SetupFailure> {
        let Self { user, group, .. } = *self;
        // These are the bare calls: the C library's would act for the launcher, whose memory the child has.
        set_thread_groups(&self.groups)
            .and_then(|()| set_thread_res_gid(group, group, group))
            .and_then(|()| set_thread_res_uid(user, user, user))
            .map_err(failed("become another user"))
    }

    /// Makes the run's user the owner of its streams. Otherwise it could not reopen a pipe as `/dev/stdin`.
    pub fn take_over(&self, streams: &[OwnedFd]) {
        for stream in streams {
            let _ = fchown(stream, Some(self.user), None);
        }
    }
}

/// A guard that makes the calling thread access files as the run's user. Root in a container may not look into another
/// user's processes in `/proc`, but that user may.
pub struct RunUserGuard;

impl RunUserGuard {
    /// Switches to the run's user. Returns `None` where that is not needed.
    pub fn new(spawner: &Spawner) -> Option<Self> {
        if spawner.guarantees?.has_namespaces {
            return None;
        }
        Self::switch(spawner.owner()?);
        Some(Self)
    }

    fn switch((user, group): (u32, u32)) {
        // SAFETY: both calls take a number, and concern only the calling thread.
        unsafe {
            libc::setfsgid(group);
            libc::setfsuid(user);
        }
    }
}

impl Drop for RunUserGuard {
    fn drop(&mut self) {
        Self::switch(super::own_ids());
    }
}

/// Lets one group read a folder of the cache, and nobody else.
fn share_with(folder: &Path, group: u32) -> io::Result<()> {
    for entry in WalkDir::new(folder).contents_first(true) {
        let entry = entry?;
        let metadata = entry.path().symlink_metadata()?;
        let mode = if metadata.is_dir() || metadata.mode() & 0o100 != 0 {
            0o750
        } else {
            0o640
        };
        if !metadata.is_symlink() && (metadata.gid(), metadata.mode() & 0o7777) != (group, mode) {
            lchown(entry.path(), None, Some(group))?;
            fs::set_permissions(entry.path(), Permissions::from_mode(mode))?;
        }
    }
    Ok(())
}

impl RunUser {
    /// Picks a user for a launcher with namespaces. Those keep two launchers apart even if they get the same id, so no
    /// lock is needed.
    pub fn for_namespaces() -> Self {
        let (first, count) = spare_ids();
        Self {
            id: first + MAX_RUN_USERS + std::process::id() % (count - MAX_RUN_USERS),
            claim: None,
            swept_at: SystemTime::now(),
        }
    }

    /// Locks a user id that no other launcher on this machine is using.
    pub fn claim(area: &Path) -> io::Result<Self> {
        let (claims, (first, _)) = (area.join("users"), spare_ids());
        fs::create_dir_all(&claims)?;
        fs::set_permissions(&claims, Permissions::from_mode(0o700))?;
        // The first id is the group of all workers.
        for id in first + 1..first + MAX_RUN_USERS {
            let claim = File::create(claims.join(id.to_string()))?;
            if claim.try_lock().is_ok() {
                return Ok(Self {
                    id,
                    claim: Some((area.to_owned(), claim)),
                    swept_at: SystemTime::now(),
                });
            }
        }
        Err(io::Error::other(format!("{MAX_RUN_USERS} are in use")))
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    /// Returns credentials that can read all of `access`, and shares the cache's folders with their groups.
    pub fn grant_access(&self, access: &Access) -> io::Result<Credentials> {
        let mut identity = Credentials {
            user: Uid::from_raw(self.id),
            group: Gid::from_raw(self.id),
            groups: Vec::new(),
        };
        let Some((area, _)) = &self.claim else {
            return Ok(identity);
        };
        let (first, count) = spare_ids();
        identity.groups.push(Gid::from_raw(first));
        for path in &access.readable {
            if let Ok(inner) = path.strip_prefix(area) {
                let depth = if inner.starts_with(crate::cache::BUILDS) {
                    2
                } else {
                    3
                };
                let folder = area.join(PathBuf::from_iter(inner.iter().take(depth)));
                let group = first
                    + MAX_RUN_USERS
                    + (folder.metadata()?.ino() % u64::from(count - MAX_RUN_USERS)) as u32;
                share_with(&folder, group)?;
                identity.groups.push(Gid::from_raw(group));
            } else if let Some(closed) = outermost_restricted_part(path) {
                return Err(io::Error::other(format!(
                    "programs run as another user here, who may not enter {}; install the toolchain for all users, and put that one first in PATH",
                    closed.display()
                )));
            }
        }
        Ok(identity)
    }

    /// Removes what a run left in a shared temporary folder that could not be locked. The next student's run has the
    /// same user, and could read it.
    pub fn sweep(&mut self) -> io::Result<()> {
        // A file system's clock runs a little behind.
        let since =
            std::mem::replace(&mut self.swept_at, SystemTime::now()) - Duration::from_millis(50);
        let has_changed = |folder: &&str| {
            fs::metadata(folder)
                .and_then(|metadata| metadata.modified())
                .is_ok_and(|time| time >= since)
        };
        let entries = SHARED_TEMP_FOLDERS
            .into_iter()
            .filter(has_changed)
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        for entry in entries.filter(|entry| {
            entry
                .metadata()
                .is_ok_and(|metadata| metadata.uid() == self.id)
        }) {
            fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()))?;
        }
        Ok(())
    }
}
