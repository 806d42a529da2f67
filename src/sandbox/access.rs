//! Works out which of the machine's files a run may read.
//!
//! A run may read the installed software, but only the parts that any other account could read, and never the course's
//! own folders. Finding those parts walks whole directory trees, so the grader does it once for each toolchain and
//! sends the result to the launchers.

use std::{
    collections::HashMap,
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{
    Command,
    confinement::{LauncherSetup, Mechanism},
};

/// Where distributions and package managers install software. `/opt` and the rest of `/usr` are left out, since
/// courses keep their own files there too.
fn system_paths() -> &'static [PathBuf] {
    const PARTS: &str = "bin sbin lib lib32 lib64 libx32 libexec include share games etc x86_64-linux-gnu aarch64-linux-gnu";
    const OTHERS: &str = "/nix/store /gnu/store /snap /var/lib/gems /var/lib/ghc /var/lib/texmf /var/cache/fontconfig \
        /sys/devices/system/cpu /sys/devices/system/node /sys/kernel/mm/transparent_hugepage";
    static PATHS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let prefixes = ["/", "/usr", "/usr/local"].map(Path::new).into_iter();
        let parts = prefixes.flat_map(|prefix| PARTS.split(' ').map(|part| prefix.join(part)));
        // At the top, these names are as likely to be a department's shared folders.
        let is_usual = |path: &PathBuf| {
            !["/share", "/include", "/games"]
                .map(Path::new)
                .contains(&&**path)
        };
        let all = parts.chain(OTHERS.split_whitespace().map(PathBuf::from));
        all.filter(|path| is_usual(path) && path.exists()).collect()
    });
    &PATHS
}

/// Whether a path lies in the system's software, which every run may read without asking for it.
pub fn is_system_path(path: &Path) -> bool {
    system_paths().iter().any(|folder| path.starts_with(folder))
}

/// Whether an account that is neither its owner nor in its group may use a file or folder.
fn is_world_accessible(metadata: &fs::Metadata) -> bool {
    metadata.mode() & if metadata.is_dir() { 0o1 } else { 0o4 } != 0
}

/// The outermost folder or file on the way to `path` that not every account may use.
pub fn outermost_restricted_part(path: &Path) -> Option<PathBuf> {
    let real = path.canonicalize().ok()?;
    let is_closed = |part: &&Path| {
        part.metadata()
            .is_ok_and(|metadata| !is_world_accessible(&metadata))
    };
    real.ancestors()
        .filter(is_closed)
        .last()
        .map(Path::to_owned)
}

/// The files that a run may read, in the form that a launcher needs to confine it.
///
/// A launcher reuses the mounts and rules that it has built from one `Access` for the next equal one.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Access {
    /// The paths as commands spell them, which may lead through links.
    pub named: Vec<PathBuf>,
    /// Their real paths, sorted, and none inside another.
    pub readable: Vec<PathBuf>,
    /// Real paths inside the readable ones that runs may not read.
    pub hidden: Vec<PathBuf>,
    /// The course's own folders, wherever they lie.
    pub private: Vec<PathBuf>,
    /// A link to the working folder.
    pub work_alias: Option<PathBuf>,
    /// Whether runs get a user of their own, in which case the kernel keeps them from root's files.
    pub is_other_user: bool,
}

impl Access {
    /// Whether a run may read the file at this real path.
    pub fn allows(&self, real: &Path) -> bool {
        let is_in = |folders: &[PathBuf]| folders.iter().any(|folder| real.starts_with(folder));
        is_in(&self.readable) && !is_in(&self.hidden)
    }
}

/// The [`Access`] for each set of a command's `read`, `software` and `work_alias`, computed on first use.
#[derive(Default)]
pub struct AccessCache {
    private: Vec<PathBuf>,
    known: HashMap<[Vec<PathBuf>; 3], Arc<Access>>,
    /// For each folder that was searched, the entries in it that not every account may use.
    closed: HashMap<PathBuf, Vec<PathBuf>>,
}

fn real_paths<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Vec<PathBuf> {
    let mut real = Vec::from_iter(paths.into_iter().flat_map(fs::canonicalize));
    real.sort();
    real
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// Lists the entries under `folder` that the grader could read and other accounts could not. It also lists sockets and
/// pipes, which lead to running programs. It does not look into `skipped`.
fn restricted_entries(folder: &Path, skipped: &[PathBuf]) -> Vec<PathBuf> {
    let mut walk = WalkDir::new(folder).min_depth(1).into_iter();
    let mut closed = Vec::new();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| !entry.path_is_symlink()) else {
            continue;
        };
        let (path, kind) = (entry.path(), entry.file_type());
        let is_skipped = skipped.iter().any(|own| own == path);
        let is_closed = !is_skipped
            && (!kind.is_dir() && !kind.is_file()
                || path
                    .metadata()
                    .is_ok_and(|metadata| !is_world_accessible(&metadata)));
        if is_closed && rustix::fs::access(path, rustix::fs::Access::READ_OK).is_ok() {
            closed.push(path.to_owned());
        }
        if kind.is_dir() && (is_skipped || is_closed) {
            walk.skip_current_dir();
        }
    }
    closed
}

/// Adds `path` to `hidden`. If one of `kept` lies inside it, only the entries off the way to that one are added.
fn hide(path: PathBuf, kept: &[PathBuf], hidden: &mut Vec<PathBuf>) {
    if !kept.iter().any(|own| own.starts_with(&path)) {
        hidden.push(path);
    } else if !kept.contains(&path) {
        children(&path)
            .filter(|child| !child.is_symlink())
            .for_each(|child| hide(child, kept, hidden));
    }
}

/// Lets every account read a folder of the cache, whatever umask it was made under. The folders above it still
/// keep other accounts out, since runs reach it by a mount.
fn make_world_readable(folder: &Path) {
    for entry in WalkDir::new(folder).into_iter().flatten() {
        if let Some(metadata) = entry
            .path()
            .symlink_metadata()
            .ok()
            .filter(|metadata| !is_world_accessible(metadata))
        {
            let mode = metadata.mode() | (metadata.mode() & 0o500) >> 6;
            let _ = fs::set_permissions(entry.path(), fs::Permissions::from_mode(mode));
        }
    }
}

impl AccessCache {
    /// Marks folders as the course's own, which no run may read. `paths` must be real paths.
    pub fn add_private(&mut self, paths: &[PathBuf]) {
        self.private.extend_from_slice(paths);
        self.known.clear();
    }

    pub fn get(&mut self, command: &Command, setup: &LauncherSetup) -> Arc<Access> {
        let key = [
            command.read.clone(),
            command.software.clone(),
            Vec::from_iter(command.work_alias.clone()),
        ];
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let access = Arc::new(match setup.kind {
            Some(kind) => self.compute(command, kind, setup),
            None => Access::default(),
        });
        self.known.insert(key, access.clone());
        access
    }

    fn compute(&mut self, command: &Command, kind: Mechanism, setup: &LauncherSetup) -> Access {
        let software = || system_paths().iter().chain(&command.software);
        let is_cached = |path: &Path| path.starts_with(&setup.area);
        let mut named = Vec::from_iter(software().chain(&command.read).cloned());
        // Without mounts, a toolchain under /root is out of another user's reach, so its programs stay root's.
        let is_other_user = setup.has_other_users
            && (kind != Mechanism::Landlock
                || named
                    .iter()
                    .all(|path| is_cached(path) || outermost_restricted_part(path).is_none()));
        if is_other_user && kind == Mechanism::Namespaces {
            let is_closed = |path: &PathBuf| {
                path.metadata()
                    .is_ok_and(|metadata| metadata.is_dir() && !is_world_accessible(&metadata))
            };
            named
                .iter()
                .filter(|path| is_cached(path))
                .for_each(|path| make_world_readable(path));
            // A folder that was named is meant to be entered, so its entries are given one by one.
            let closed = Vec::from_iter(named.extract_if(.., |path| is_closed(path)));
            named.extend(
                closed
                    .iter()
                    .flat_map(|folder| children(folder))
                    .filter(|path| !path.is_symlink()),
            );
        }
        let mut readable = real_paths(&named);
        readable.dedup_by(|inner, outer| inner.starts_with(outer));

        let own = real_paths(&command.read);
        let mut closed = Vec::from_iter(self.private.iter().cloned());
        if !is_other_user {
            let user = rustix::process::geteuid().as_raw();
            let is_ours = |folder: &Path| {
                folder
                    .metadata()
                    .is_ok_and(|metadata| metadata.uid() == user)
            };
            // Root could read anything, even in the folders that a language names.
            let (searched, skipped) = match user {
                0 => (readable.clone(), &[][..]),
                _ => (real_paths(software()), &own[..]),
            };
            for folder in searched {
                // In /etc, a group of ours may have rights too.
                let may_hold_any = is_ours(&folder) || folder.ends_with("etc");
                if may_hold_any
                    && !is_cached(&folder)
                    && !skipped.contains(&folder)
                    && !folder.starts_with("/sys")
                {
                    let found = self.closed.entry(folder);
                    closed.extend_from_slice(
                        found.or_insert_with_key(|folder| restricted_entries(folder, skipped)),
                    );
                }
            }
        }
        let mut hidden = Vec::new();
        for path in closed {
            if readable
                .iter()
                .any(|outer| path.starts_with(outer) && path != *outer)
            {
                hide(path, &own, &mut hidden);
            }
        }
        hidden.sort();
        hidden.dedup_by(|inner, outer| inner.starts_with(outer));
        Access {
            named,
            readable,
            hidden,
            private: self.private.clone(),
            work_alias: command.work_alias.clone(),
            is_other_user,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_folder_is_hidden_but_for_the_way_to_what_a_language_names() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["share/open", "share/token", "env/lib/module", "env/notes"] {
            crate::cache::write_file(&path(name), b"").unwrap();
        }
        let modes = [
            ("share", 0o755),
            ("share/open", 0o644),
            ("share/token", 0o600),
            ("env", 0o700),
        ];
        for (name, mode) in modes {
            fs::set_permissions(path(name), fs::Permissions::from_mode(mode)).unwrap();
        }
        let (kept, mut hidden) = ([path("env/lib")], Vec::new());
        for closed in restricted_entries(folder.path(), &kept) {
            hide(closed, &kept, &mut hidden);
        }
        hidden.sort();
        assert_eq!(hidden, [path("env/notes"), path("share/token")]);
    }
}
