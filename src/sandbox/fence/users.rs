//! As root, each launcher runs its programs as a user of its own, who owns nothing.
//!
//! A build or a scratch folder belongs to a group of its own, and a run is in the groups of its folders alone. So
//! it cannot enter another's, even one whose name it reads from a command line in `/proc`.

use std::{
    fs::{self, File, Permissions},
    io,
    os::{
        fd::OwnedFd,
        unix::fs::{MetadataExt, PermissionsExt},
    },
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rustix::{
    fs::{AtFlags, CWD, Gid, Mode, Uid, chmodat, chownat, fchown},
    process::geteuid,
    thread::{
        CapabilitySet, capabilities, set_thread_groups, set_thread_res_gid, set_thread_res_uid,
    },
};
use walkdir::WalkDir;

use super::{Command, Failure, failed};

pub const CALLS: &[libc::c_long] = &[
    libc::SYS_setgroups,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_fchmodat,
];

/// Where any user may leave files.
pub const COMMONS: [&str; 4] = ["/tmp", "/var/tmp", "/dev/shm", "/run/lock"];
const MOST_WORKERS: u32 = 2000;

/// The first id that no system gives to people, and how many follow. A container may have only 65,536.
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

/// Every worker is in it.
pub fn workers_group() -> u32 {
    spare_ids().0
}

pub fn is_possible() -> bool {
    use CapabilitySet as Set;
    let needed =
        Set::SETUID | Set::SETGID | Set::CHOWN | Set::FOWNER | Set::DAC_OVERRIDE | Set::KILL;
    geteuid().is_root() && capabilities(None).is_ok_and(|sets| sets.effective.contains(needed))
}

pub struct Worker {
    area: PathBuf,
    id: u32,
    /// The first id for a folder's group, and how many there are.
    groups: (u32, u32),
    lent_at: SystemTime,
    /// No other launcher on this machine has the id while this is held.
    _claim: File,
}

pub struct Identity {
    user: Uid,
    group: Gid,
    groups: Vec<Gid>,
}

impl Identity {
    pub fn enter(&self) -> Result<(), Failure> {
        let Self { user, group, .. } = *self;
        // These are the bare calls: the C library's would act for the launcher, whose memory the child has.
        set_thread_groups(&self.groups)
            .and_then(|()| set_thread_res_gid(group, group, group))
            .and_then(|()| set_thread_res_uid(user, user, user))
            .map_err(failed("become another user"))
    }
}

/// The first folder or file on the way that not every user may use.
fn closed_part(path: &Path) -> Option<PathBuf> {
    let real = path.canonicalize().ok()?;
    let is_closed = |part: &&Path| {
        part.metadata()
            .is_ok_and(|about| about.mode() & if about.is_dir() { 0o1 } else { 0o4 } == 0)
    };
    real.ancestors()
        .filter(is_closed)
        .last()
        .map(Path::to_owned)
}

/// `owner` gets all that is inside. The folder itself stays root's, so that only its group can enter it.
fn hand_over(folder: &Path, owner: u32, group: u32) -> io::Result<()> {
    for entry in WalkDir::new(folder).contents_first(true) {
        let entry = entry?;
        let about = entry.path().symlink_metadata()?;
        let is_top = entry.depth() == 0;
        let usable = if about.is_dir() || about.mode() & 0o100 != 0 {
            0o750
        } else {
            0o640
        };
        let (owner, mode) = if is_top && owner != 0 {
            (0, 0o770)
        } else {
            (owner, usable)
        };
        if !about.is_symlink()
            && (about.uid(), about.gid(), about.mode() & 0o7777) != (owner, group, mode)
        {
            chownat(
                CWD,
                entry.path(),
                Some(Uid::from_raw(owner)),
                Some(Gid::from_raw(group)),
                AtFlags::SYMLINK_NOFOLLOW,
            )?;
            chmodat(
                CWD,
                entry.path(),
                Mode::from_raw_mode(mode),
                AtFlags::empty(),
            )?;
        }
    }
    Ok(())
}

impl Worker {
    pub fn new(area: PathBuf) -> io::Result<Self> {
        let (claims, (first, count)) = (area.join("users"), spare_ids());
        fs::create_dir_all(&claims)?;
        fs::set_permissions(&claims, Permissions::from_mode(0o700))?;
        for id in first..first + MOST_WORKERS {
            let claim = File::create(claims.join(id.to_string()))?;
            if claim.try_lock().is_ok() {
                let groups = (first + MOST_WORKERS, count - MOST_WORKERS);
                return Ok(Self {
                    area,
                    id,
                    groups,
                    lent_at: SystemTime::now(),
                    _claim: claim,
                });
            }
        }
        Err(io::Error::other(format!("{MOST_WORKERS} are in use")))
    }

    /// The build or the temporary folder that holds a path, and its group; `None` for a toolchain's path.
    fn holder(&self, path: &Path) -> Option<(PathBuf, u32)> {
        let inner = path.strip_prefix(&self.area).ok()?;
        let depth = if inner.starts_with(crate::cache::BUILDS) {
            2
        } else {
            3
        };
        let folder = self.area.join(
            inner
                .ancestors()
                .find(|part| part.iter().count() == depth)?,
        );
        let (first, count) = self.groups;
        let group = first + (folder.metadata().ok()?.ino() % u64::from(count)) as u32;
        Some((folder, group))
    }

    pub fn lend(&mut self, command: &Command, streams: &[OwnedFd]) -> io::Result<Identity> {
        let (user, mut groups) = (
            Uid::from_raw(self.id),
            vec![Gid::from_raw(self.groups.0 - MOST_WORKERS)],
        );
        let program = command.argv.first().map(PathBuf::from);
        let read = command
            .read
            .iter()
            .chain(&program)
            .chain([&command.cwd])
            .map(|path| (path, 0));
        for (path, owner) in read.chain(command.write.iter().map(|path| (path, self.id))) {
            if let Some((folder, group)) = self.holder(path) {
                hand_over(&folder, owner, group)?;
                groups.push(Gid::from_raw(group));
            } else if let Some(closed) = closed_part(path) {
                return Err(io::Error::other(format!(
                    "programs run as another user here, who may not enter {}; install the toolchain for all users, and put that one first in PATH",
                    closed.display()
                )));
            }
        }
        // Else it could not open a pipe again as /dev/stdin.
        for stream in streams {
            let _ = fchown(stream, Some(user), None);
        }
        self.lent_at = SystemTime::now();
        Ok(Identity {
            user,
            group: Gid::from_raw(self.id),
            groups,
        })
    }

    /// Nothing that a run wrote stays its user's, who will be the next student's too.
    pub fn take_back(&self, command: &Command) -> io::Result<()> {
        for (folder, group) in command.write.iter().filter_map(|path| self.holder(path)) {
            hand_over(&folder, 0, group)?;
        }
        // One of the commons may not have let itself be closed. A file system's clock runs a little behind.
        let since = self.lent_at - Duration::from_millis(50);
        let has_changed = |folder: &&str| {
            fs::metadata(folder)
                .and_then(|about| about.modified())
                .is_ok_and(|time| time >= since)
        };
        let entries = COMMONS
            .into_iter()
            .filter(has_changed)
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        for entry in
            entries.filter(|entry| entry.metadata().is_ok_and(|about| about.uid() == self.id))
        {
            fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()))?;
        }
        Ok(())
    }
}
