//! Builds the root file system that runs see under namespaces.
//!
//! The files that they may read are mounted read-only, at their usual paths, on the file system that holds their own
//! folders. Because those folders share one file system, a run can move a file from `/tmp` to its working folder.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    fs, io,
    os::unix::ffi::OsStringExt,
    path::{Component, Path, PathBuf},
};

use rustix::{
    fs::{StatVfsMountFlags, statvfs},
    io::Errno,
    mount::{MountFlags, mount, mount_bind_recursive, mount_remount},
    process::{chdir, chroot},
    thread::{UnshareFlags, unshare_unsafe},
};

use super::{Access, LauncherSetup};

/// Where the cache's folders appear. Their real paths may lie in `/tmp`, which is to be empty.
pub const CACHE_MOUNT: &str = "/grader";
/// The name of the account that runs see themselves as.
pub const USER_NAME: &str = "student";
/// An empty file, which is mounted over each hidden one.
const BLANK: &str = "/grader/blank";
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
    ("stderr", "/proc/self/fd/2"),
    ("fd", "/proc/self/fd"),
    ("ptmx", "pts/ptmx"),
];
/// The number of symbolic links that the kernel follows in one path.
const MAX_LINKS: usize = 40;

/// An entry of the *skeleton*: the mount points, links and small files that the root needs before anything is mounted.
pub enum SkeletonEntry {
    Folder,
    /// A file with its content and its mode.
    File(String, u32),
    Link(PathBuf),
}

/// The layout of a run's root file system: what to create, what to mount and what to cover up.
pub struct RootFs {
    /// The entries to create, by their absolute paths in the new root.
    pub skeleton: BTreeMap<PathBuf, SkeletonEntry>,
    /// Each source on the machine, with its place in the new root.
    binds: Vec<(PathBuf, PathBuf)>,
    hidden: Vec<PathBuf>,
}

/// The texts of `/etc/passwd` and `/etc/group` for a run. The machine's own lack its user, or give it the TA's home folder.
pub fn accounts((user, group): (u32, u32), home: &Path) -> [String; 2] {
    let own = format!("{USER_NAME}:x:{user}:{group}::{}:/bin/sh", home.display());
    [
        format!("{own}\nroot:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n"),
        format!("root:x:0:\n{USER_NAME}:x:{group}:\nnogroup:x:65534:\n"),
    ]
}

/// Records each symbolic link on the way to `path`, and each folder that a `..` leaves again. The new root needs both
/// for the path to resolve as it does on the machine.
fn record_links(
    path: &Path,
    links: &mut BTreeMap<PathBuf, PathBuf>,
    folders: &mut BTreeSet<PathBuf>,
) {
    let parts = |path: &Path| {
        Vec::from_iter(
            path.components()
                .rev()
                .map(|part| part.as_os_str().to_owned()),
        )
    };
    let (mut here, mut ahead, mut followed) = (PathBuf::new(), parts(path), 0);
    while let Some(part) = ahead.pop() {
        if part == Component::ParentDir.as_os_str() {
            folders.extend(here.is_dir().then(|| here.clone()));
            here.pop();
            continue;
        }
        here.push(part);
        if here.starts_with("/proc") || followed > MAX_LINKS {
            return;
        } else if let Ok(target) = fs::read_link(&here) {
            ahead.extend(parts(&target).into_iter().filter(|part| part != "."));
            links.insert(here.clone(), target);
            here.pop();
            followed += 1;
        }
    }
}

/// Decodes a path from `mountinfo`, where the kernel writes a blank as `\040`.
fn unescaped(field: &[u8]) -> PathBuf {
    let mut parts = field.split(|&byte| byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at(part.len().min(3));
        bytes.extend(u8::from_str_radix(&String::from_utf8_lossy(digits), 8));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

fn mount_points() -> io::Result<BTreeSet<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let fields = table
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split(|&byte| byte == b' ').nth(4));
    Ok(fields.map(unescaped).collect())
}

/// Remounts a mount read-only. It repeats the mount's other flags, since the kernel refuses a change that drops one.
fn make_read_only(place: &Path) -> Result<(), Errno> {
    let had = statvfs(place)?.f_flag;
    let mut flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID;
    flags.set(MountFlags::NODEV, had.contains(StatVfsMountFlags::NODEV));
    flags.set(MountFlags::NOEXEC, had.contains(StatVfsMountFlags::NOEXEC));
    mount_remount(place, flags, c"")
}

fn under(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}

impl RootFs {
    /// Lays out the root for runs that may read `access`. `ids` are the run's user and group.
    pub fn new(access: &Access, setup: &LauncherSetup, ids: (u32, u32)) -> io::Result<Self> {
        let (mut links, mut folders) = (BTreeMap::new(), BTreeSet::new());
        let outside_cache = access
            .named
            .iter()
            .filter(|path| !path.starts_with(&setup.area));
        outside_cache.for_each(|path| record_links(path, &mut links, &mut folders));
        let devices = DEVICES.map(|name| Path::new("/dev").join(name));
        let sources = access
            .readable
            .iter()
            .cloned()
            .chain(devices)
            .chain(["/proc".into()]);
        let place = |source: PathBuf| match source.strip_prefix(&setup.area) {
            Ok(inner) => (source.clone(), Path::new(CACHE_MOUNT).join(inner)),
            Err(_) => (source.clone(), source),
        };
        let mut binds = Vec::from_iter(sources.filter(|source| source.exists()).map(place));

        let mut skeleton = BTreeMap::from_iter(
            folders
                .into_iter()
                .map(|path| (path, SkeletonEntry::Folder)),
        );
        let device_links =
            DEVICE_LINKS.map(|(name, target)| (Path::new("/dev").join(name), target.into()));
        let work = Path::new("/").join(crate::sandbox::Place::Work.name());
        let alias = access.work_alias.clone().map(|alias| (alias, work));
        let links = links.into_iter().chain(device_links).chain(alias);
        skeleton.extend(links.map(|(link, target)| (link, SkeletonEntry::Link(target))));
        skeleton.retain(|path, _| !binds.iter().any(|(_, place)| path.starts_with(place)));
        for (source, place) in &binds {
            let entry = match source.is_dir() {
                true => SkeletonEntry::Folder,
                false => SkeletonEntry::File(String::new(), 0),
            };
            skeleton.insert(place.clone(), entry);
        }
        skeleton.insert(BLANK.into(), SkeletonEntry::File(String::new(), 0));
        let home = Path::new("/").join(crate::sandbox::folders::HOME);
        for (name, text) in ["passwd", "group"].into_iter().zip(accounts(ids, &home)) {
            let (own, place) = (
                Path::new(CACHE_MOUNT).join(name),
                Path::new("/etc").join(name),
            );
            binds.extend(place.is_file().then(|| (under(&setup.ground, &own), place)));
            skeleton.insert(own, SkeletonEntry::File(text, 0o444));
        }
        Ok(Self {
            skeleton,
            binds,
            hidden: access.hidden.clone(),
        })
    }

    /// Makes this the root of the calling thread, in a mount namespace of that thread's own.
    pub fn enter(&self, root: &Path) -> io::Result<()> {
        // SAFETY: the descriptor table stays shared with the other threads.
        unsafe { unshare_unsafe(UnshareFlags::FS | UnshareFlags::NEWNS) }?;
        let failed = |path: &Path| {
            let path = path.to_owned();
            move |cause| io::Error::other(format!("cannot mount {}: {cause}", path.display()))
        };
        let mounts = mount_points()?;
        for (source, place) in &self.binds {
            let place = under(root, place);
            mount_bind_recursive(source, &place)
                .and_then(|()| make_read_only(&place))
                .map_err(failed(source))?;
            for inner in mounts
                .iter()
                .filter_map(|inner| inner.strip_prefix(source).ok())
            {
                match inner.as_os_str().is_empty() {
                    true => Ok(()),
                    false => make_read_only(&place.join(inner)),
                }
                // What cannot be reached needs no guard.
                .or_else(|cause| match cause {
                    Errno::NOENT | Errno::ACCESS | Errno::INVAL => Ok(()),
                    cause => Err(failed(source)(cause)),
                })?;
            }
        }
        for path in self.hidden.iter().filter(|path| path.exists()) {
            let place = under(root, path);
            match path.is_dir() {
                true => mount(c"none", &place, c"tmpfs", MountFlags::empty(), c"mode=0"),
                false => mount_bind_recursive(under(root, BLANK.as_ref()), &place),
            }
            .and_then(|()| make_read_only(&place))
            .map_err(failed(path))?;
        }
        // Terminals still open, but the folder's own mode cannot be changed for the next run.
        let _ = make_read_only(&root.join("dev/pts"));
        Ok(chroot(root).and_then(|()| chdir("/"))?)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn every_link_on_the_way_is_noted_and_a_loop_ends() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("v1/bin")).unwrap();
        for (link, target) in [
            ("now", "./v1"),
            ("v1/bin/cc", "../../now/gcc"),
            ("loop", "loop"),
        ] {
            symlink(target, root.join(link)).unwrap();
        }
        let (mut links, mut folders) = Default::default();
        record_links(&root.join("now/bin/cc"), &mut links, &mut folders);
        record_links(&root.join("loop"), &mut links, &mut folders);
        assert!(
            links
                .into_keys()
                .eq(["loop", "now", "v1/bin/cc"].map(|name| root.join(name)))
        );
        assert!(
            folders
                .into_iter()
                .eq(["v1", "v1/bin"].map(|name| root.join(name)))
        );
        assert_eq!(unescaped(br"/my\040disk"), Path::new("/my disk"));
    }
}
