//! Locks runs out of folders by taking permissions away, where separate users are the only isolation.
//!
//! The folders are the TA's own, so their permissions must come back. Each change is first written to a record in the
//! cache. The last grader that needs the lockout restores the permissions, and if it is killed, the next grader does.

use std::{
    fs::{self, File, OpenOptions, Permissions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::cache::Key;

/// The folder of records, inside the cache.
const RECORDS: &str = "closed";
const OTHERS: u32 = 0o007;
/// The group keeps its right to traverse the folder, since a toolchain may lie below it.
const GROUP_READ_WRITE: u32 = 0o060;

/// One line of a record: the permission bits and the group that a path must get back.
#[derive(Serialize, Deserialize)]
struct RevokedRights {
    path: std::ffi::OsString,
    rights: u32,
    group: Option<u32>,
}

/// A guard that keeps runs out of one path. The permissions come back when the last grader drops its guard.
pub struct Lockout {
    pub path: PathBuf,
    record: PathBuf,
    /// The open record, on which each grader that needs the lockout holds a shared lock.
    lock: File,
}

/// Whether a lockout would keep other users from their own files, as in `/tmp`, or keep runs from the cache at `area`.
pub fn is_needed_by_all_users(path: &Path, area: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    area.starts_with(path)
        || path
            .metadata()
            .is_ok_and(|metadata| metadata.mode() & STICKY != 0)
}

/// Undoes the changes in a record and removes it. It fails if another grader still holds the record.
fn restore(record: &Path, lock: &File) -> io::Result<()> {
    lock.try_lock()?;
    for line in fs::read_to_string(record)?.lines().rev() {
        let RevokedRights {
            path,
            rights,
            group,
        } = serde_json::from_str(line)?;
        if let Ok(metadata) = fs::metadata(&path) {
            chown(&path, None, group)?;
            fs::set_permissions(&path, Permissions::from_mode(metadata.mode() | rights))?;
        }
    }
    fs::remove_file(record)
}

/// Restores the permissions that killed graders left revoked.
pub fn restore_abandoned(area: &Path) {
    for record in fs::read_dir(area.join(RECORDS))
        .into_iter()
        .flatten()
        .flatten()
    {
        let _ = File::open(record.path()).and_then(|lock| restore(&record.path(), &lock));
    }
}

impl Lockout {
    /// Records and then removes the permission bits `rights`, and gives the path to `new_group` if there is one.
    fn revoke(path: PathBuf, area: &Path, rights: u32, new_group: Option<u32>) -> io::Result<Self> {
        fs::create_dir_all(area.join(RECORDS))?;
        fs::set_permissions(area.join(RECORDS), Permissions::from_mode(0o700))?;
        let record = area.join(RECORDS).join(
            Key::default()
                .with(path.as_os_str().as_encoded_bytes())
                .finish(),
        );
        // The last holder may remove the record while this waits for it.
        let lock = loop {
            let lock = OpenOptions::new().append(true).create(true).open(&record)?;
            lock.lock_shared()?;
            if record.metadata().ok().map(|named| named.ino()) == Some(lock.metadata()?.ino()) {
                break lock;
            }
        };
        let (metadata, mut closed) = (path.metadata()?, Self { path, record, lock });
        let group = Some(metadata.gid()).filter(|&old| new_group.is_some_and(|new| new != old));
        let taken = RevokedRights {
            path: closed.path.clone().into(),
            rights: metadata.mode() & rights,
            group,
        };
        if taken.rights != 0 || group.is_some() {
            closed
                .lock
                .write_all((serde_json::to_string(&taken)? + "\n").as_bytes())?;
            chown(&closed.path, None, new_group)?;
            fs::set_permissions(
                &closed.path,
                Permissions::from_mode(metadata.mode() & !rights),
            )?;
        }
        // A folder that is shared with another system may take no mode.
        match closed.path.metadata()?.mode() & rights {
            0 => Ok(closed),
            _ => Err(io::Error::other("its file system keeps no permissions")),
        }
    }

    /// Locks out everyone but the owner and the group. `path` must be a real path.
    pub fn to_others(path: PathBuf, area: &Path) -> io::Result<Self> {
        Self::revoke(path, area, OTHERS, None)
    }

    /// Locks one group out of a world-writable folder, by making it the folder's group. The kernel gives that group's
    /// members the group's rights and no more, while everyone else keeps theirs.
    pub fn to_group(path: PathBuf, area: &Path, group: u32) -> io::Result<Self> {
        Self::revoke(path, area, GROUP_READ_WRITE, Some(group))
    }
}

impl Drop for Lockout {
    fn drop(&mut self) {
        let _ = restore(&self.record, &self.lock);
    }
}
