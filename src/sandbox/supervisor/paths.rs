//! Handles the system calls that name a path.
//!
//! The confinement decides on these calls. The supervisor only predicts what it will refuse, so that the refusal can be
//! reported, and opens for the run the few files that Landlock cannot allow.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    os::unix::fs::MetadataExt,
    path::{Component, Path, PathBuf},
};

use rustix::fs::{Mode, OFlags, ResolveFlags, open, openat2};

use super::{Ability, Answer, ProcessTree, RunFolders, Supervisor, Syscall};
use crate::sandbox::{
    access::outermost_restricted_part,
    confinement::{ABI_WITH_MOVES, Guarantees, SHARED_TEMP_FOLDERS, accounts, own_ids},
    folders::HOME,
    memory_file,
};

/// Paths that a runtime tries to write and does without, as every JVM does with its counters. Refusing them excuses
/// no failure.
const OPTIONAL_TEMP_PREFIX: &str = "/tmp/hsperfdata_";

/// Where a system call has one of its paths, and whether it writes there.
#[derive(Clone, Copy)]
pub struct PathArgument {
    /// The index of the descriptor that a relative path starts from, if that is not the working folder.
    pub start: Option<usize>,
    /// The index of the path itself.
    pub path: usize,
    writes: bool,
}

/// The flags of a call that opens a file.
fn open_flags(call: &Syscall) -> Option<i32> {
    match call.name {
        "open" => Some(call.int(1)),
        "openat" => Some(call.int(2)),
        _ => None,
    }
}

/// Lists the paths that a call takes. The list is empty for a call that this module does not handle.
pub fn path_arguments(call: &Syscall) -> Vec<PathArgument> {
    let plain = |path, writes| PathArgument {
        start: None,
        path,
        writes,
    };
    let at = |path: usize, writes| PathArgument {
        start: Some(path - 1),
        path,
        writes,
    };
    let opens_to_write =
        open_flags(call).is_some_and(|flags| flags & (libc::O_ACCMODE | libc::O_CREAT) != 0);
    match call.name {
        "open" => vec![plain(0, opens_to_write)],
        "openat" => vec![at(1, opens_to_write)],
        "creat" | "mkdir" | "mknod" => vec![plain(0, true)],
        "mkdirat" | "mknodat" => vec![at(1, true)],
        "symlink" => vec![plain(1, true)],
        "symlinkat" => vec![at(2, true)],
        "link" | "rename" => vec![plain(0, true), plain(1, true)],
        "linkat" | "renameat" | "renameat2" => vec![at(1, true), at(3, true)],
        "execve" | "chdir" | "access" | "stat" | "lstat" | "stat64" | "lstat64" => {
            vec![plain(0, false)]
        }
        "execveat" | "faccessat" | "faccessat2" | "statx" | "newfstatat" | "fstatat"
        | "fstatat64" => vec![at(1, false)],
        _ => Vec::new(),
    }
}

/// The link in `/proc` to the folder that a relative path of the call starts from.
pub fn base_folder_link(call: &Syscall, start: Option<usize>) -> PathBuf {
    match start.map(|index| call.int(index)) {
        None | Some(libc::AT_FDCWD) => format!("/proc/{}/cwd", call.pid).into(),
        Some(descriptor) => format!("/proc/{}/fd/{descriptor}", call.pid).into(),
    }
}

/// Takes out `.` and `..` without asking the file system.
fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

/// Where an existing path leads, in fewer calls than `canonicalize` takes.
fn real_path(path: &Path) -> Option<PathBuf> {
    let opened = open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?;
    super::metadata::path_of(&opened).ok()
}

/// A file of `/proc` about one of the run's own processes, opened for it. Landlock's rules cannot name those, since
/// they do not exist yet.
fn own_proc_file(call: &Syscall, path: &Path, tree: &ProcessTree) -> Option<File> {
    let inner = match path.strip_prefix("/dev/fd") {
        _ if path == Path::new("/proc/mounts") || path == Path::new("/etc/mtab") => {
            "self/mounts".into()
        }
        Ok(rest) => Path::new("self/fd").join(rest),
        Err(_) => path.strip_prefix("/proc").ok()?.to_owned(),
    };
    let mut parts = inner.iter();
    let process = match parts.next()?.to_str()? {
        "self" | "thread-self" => call.pid,
        number => number.parse().ok().filter(|&pid| tree.contains(pid))?,
    };
    let folder = File::open(format!("/proc/{process}")).ok()?;
    let (rest, flags) = (
        Path::new(".").join(parts.as_path()),
        OFlags::RDONLY | OFlags::CLOEXEC,
    );
    // Its links lead out of /proc, where Landlock decides.
    let within = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
    let file = File::from(openat2(folder, &rest, flags, Mode::empty(), within).ok()?);
    // Some files tell more to the root that opens them.
    let is_plain = ["environ", "auxv", "io", "fd", "fdinfo"]
        .iter()
        .any(|name| rest.ends_with(name));
    (is_plain || file.metadata().ok()?.mode() & 0o4 != 0).then_some(file)
}

/// One of the system's top folders, opened for the run to list. A rule of Landlock's would cover all below it too.
fn top_folder(path: &Path) -> Option<File> {
    let is_top = ["/", "/usr", "/usr/local", "/proc"]
        .map(Path::new)
        .contains(&path);
    is_top.then(|| File::open(path).ok())?
}

impl Supervisor<'_> {
    /// Returns a stand-in for `/etc/passwd` or `/etc/group`, which gives the run its user name and its home folder.
    fn own_accounts(&self, path: &Path, folders: &RunFolders) -> Option<File> {
        let index = ["/etc/passwd", "/etc/group"]
            .iter()
            .position(|name| path == Path::new(name))?;
        let mut file = memory_file().ok()?;
        let texts = accounts(
            self.spawner.owner().unwrap_or_else(own_ids),
            &folders.root().join(HOME),
        );
        file.write_all(texts[index].as_bytes())
            .and_then(|()| file.rewind())
            .ok()?;
        Some(file)
    }

    /// The ability that this path needs, if a run cannot have it without namespaces.
    fn lacking_ability(
        &self,
        path: &Path,
        writes: bool,
        guarantees: Guarantees,
        folders: &RunFolders,
    ) -> Option<Ability> {
        let is_private = || {
            self.spawner
                .access
                .private
                .iter()
                .any(|private| path.starts_with(private))
        };
        let is_common = |common: &&str| {
            path == Path::new(common) || writes && path.starts_with(common) && !is_private()
        };
        if folders.holds(path) || path.to_string_lossy().starts_with(OPTIONAL_TEMP_PREFIX) {
            None
        } else if SHARED_TEMP_FOLDERS.iter().any(is_common) {
            Some(Ability::TemporaryFolders)
        } else {
            (path == Path::new("/dev/ptmx") && guarantees.landlock.is_some())
                .then_some(Ability::Terminals)
        }
    }

    /// Notes a file that the machine has, and that the run may not read.
    fn note_if_unreadable(&mut self, path: &Path, guarantees: Guarantees, folders: &RunFolders) {
        let access = &self.spawner.access;
        let is_own = |path: &Path| {
            ["/proc", "/dev", "/sys"]
                .iter()
                .any(|top| path.starts_with(top))
        };
        let Some(real) = real_path(path).filter(|real| !is_own(path) && !is_own(real)) else {
            return;
        };
        let is_for_all = || outermost_restricted_part(&real).is_none();
        let is_readable = match (guarantees.has_namespaces, guarantees.landlock) {
            (false, None) => is_for_all(),
            _ => access.allows(&real),
        };
        // Under namespaces, the run's own folders have the names of some of the machine's.
        let is_mounted = || {
            guarantees.has_namespaces
                && folders
                    .root()
                    .join(path.strip_prefix("/").unwrap_or(path))
                    .symlink_metadata()
                    .is_ok()
                && !access.allows(path)
        };
        let leads_on = || {
            access.readable.iter().any(|inner| inner.starts_with(&real))
                || folders.root().starts_with(&real)
        };
        if is_readable || folders.holds(&real) || is_mounted() || leads_on() {
            return;
        }
        let is_software = ["/opt", "/usr"].iter().any(|top| real.starts_with(top))
            && !access
                .private
                .iter()
                .any(|private| real.starts_with(private) || private.starts_with(&real))
            && is_for_all();
        let what = format!("reading {}", real.display());
        self.note(&what, is_software.then_some(Ability::OtherSoftware));
    }

    /// Answers a call that names paths, and records those that the run will be refused.
    pub(super) fn on_paths(
        &mut self,
        call: &Syscall,
        guarantees: Guarantees,
        folders: &RunFolders,
        tree: &ProcessTree,
    ) -> io::Result<Answer> {
        let flags = open_flags(call);
        let mut parents = Vec::new();
        for PathArgument {
            start,
            path,
            writes,
        } in path_arguments(call)
        {
            let mut path = call.path(path)?;
            if path.as_os_str().is_empty() || flags.is_some_and(|flags| flags & libc::O_PATH != 0) {
                continue;
            } else if path.is_relative() {
                let Ok(folder) = fs::read_link(base_folder_link(call, start)) else {
                    continue;
                };
                let seen = match folder.strip_prefix(folders.root()) {
                    Ok(inner) if guarantees.has_namespaces => inner,
                    _ => &folder,
                };
                path = Path::new("/").join(seen).join(path);
            }
            let path = normalized(&path);
            if !guarantees.has_namespaces {
                let verb = if writes { "writing" } else { "reading" };
                if let Some(ability) = self.lacking_ability(&path, writes, guarantees, folders)
                    && (writes || flags.is_some())
                {
                    // Making a folder that is there already is no refusal.
                    if call.name.starts_with("mkdir") && path.is_dir() {
                        continue;
                    }
                    return Ok(self.refuse(
                        &format!("{verb} {}", path.display()),
                        Some(ability),
                        libc::EACCES,
                    ));
                }
                if !writes
                    && let Some(flags) = flags
                    && let Some(file) = own_proc_file(call, &path, tree)
                        .or_else(|| top_folder(&path))
                        .or_else(|| self.own_accounts(&path, folders))
                {
                    return Ok(Answer::Descriptor(
                        file.into(),
                        flags & libc::O_CLOEXEC != 0,
                    ));
                }
                // Landlock lets it list a hidden folder that lies in a readable one.
                if flags.is_some()
                    && self
                        .spawner
                        .access
                        .hidden
                        .iter()
                        .any(|hidden| path.starts_with(hidden))
                {
                    return Ok(self.refuse(
                        &format!("{verb} {}", path.display()),
                        None,
                        libc::EACCES,
                    ));
                }
            }
            let is_own = |path: &Path| match guarantees.has_namespaces {
                true => folders.holds(&folders.root().join(path.strip_prefix("/").unwrap_or(path))),
                false => folders.holds(path),
            };
            if !writes {
                self.note_if_unreadable(&path, guarantees, folders);
            } else if !is_own(&path)
                && !path.starts_with("/dev")
                && !path.starts_with("/proc")
                && !path.is_dir()
            {
                self.note(&format!("writing {}", path.display()), None);
            }
            parents.push(path.parent().map(Path::to_owned));
        }
        if guarantees.landlock.is_some_and(|abi| abi < ABI_WITH_MOVES)
            && parents.len() == 2
            && parents[0] != parents[1]
        {
            self.note(
                &format!("{} to another folder", call.name),
                Some(Ability::MovingFiles),
            );
        }
        Ok(Answer::Proceed)
    }
}
