//! Builds and applies Landlock rule sets, with which the kernel restricts a run to a list of paths.
//!
//! Without namespaces, Landlock is the main guard on files. With them, it is a second guard behind the mounts.

use std::{
    fs, io,
    os::fd::{AsRawFd, OwnedFd},
    path::{Path, PathBuf},
};

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, BitFlags, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

use super::{Access, SetupFailure};
use crate::sandbox::folders::WRITABLE;

/// The first version that lets a file move from one folder to another.
pub const ABI_WITH_MOVES: i32 = 2;
const ABI_WITH_SCOPES: i32 = 6;
/// The first version that governs connections to a Unix socket's path.
pub const ABI_WITH_UNIX_SOCKETS: i32 = 9;
const NEWEST: ABI = ABI::V9;

const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];
/// What `/proc` says of the machine as a whole. The supervisor hands a run its own entries.
const GLOBAL_PROC_FILES: &str =
    "cpuinfo meminfo stat loadavg uptime version filesystems sys/kernel sys/vm sys/fs";

/// Asks the kernel for its version of Landlock. It fails where Landlock is missing or turned off.
pub fn abi() -> io::Result<i32> {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call takes a null pointer and a zero size, and only returns a number.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            std::ptr::null::<u8>(),
            0usize,
            ASK_VERSION,
        )
    };
    if version < 1 {
        Err(io::Error::last_os_error())
    } else {
        Ok(version as i32)
    }
}

/// Whether Landlock keeps signals and abstract sockets within a run. RHEL 9 claims a version that does, and refuses to.
pub fn has_scopes(abi: i32) -> bool {
    abi >= ABI_WITH_SCOPES
        && Ruleset::default()
            .scope(Scope::from_all(NEWEST))
            .and_then(Ruleset::create)
            .is_ok()
}

/// Some paths, and the rights that a run has beneath them.
type Rule = (Vec<PathBuf>, BitFlags<AccessFs>);

/// Builds a rule set that lets a run write in its own folders under `root`, and do what `rules` allow elsewhere.
fn ruleset(root: &Path, rules: Vec<Rule>, forbids_tcp: bool) -> io::Result<OwnedFd> {
    let is_scoped = has_scopes(abi()?);
    let write = AccessFs::from_all(NEWEST) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    let own = (WRITABLE.map(|name| root.join(name)).into(), write);
    let build = || -> Result<Option<OwnedFd>, RulesetError> {
        let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(NEWEST))?;
        if forbids_tcp {
            ruleset = ruleset.handle_access(AccessNet::from_all(NEWEST))?;
        }
        if is_scoped {
            ruleset = ruleset.scope(Scope::from_all(NEWEST))?;
        }
        let mut ruleset = ruleset.create()?;
        for (paths, rights) in rules.into_iter().chain([own]) {
            ruleset = ruleset.add_rules(path_beneath_rules(paths, rights))?;
        }
        Ok(ruleset.into())
    };
    // The crate is best-effort: it gives no descriptor where nothing would be enforced.
    build()
        .map_err(io::Error::other)?
        .ok_or_else(|| io::Error::other("Landlock would enforce nothing"))
}

fn device_rights() -> BitFlags<AccessFs> {
    AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate | AccessFs::IoctlDev
}

/// Builds the rule set for runs whose root file system already holds only what they may read.
pub fn ruleset_inside_rootfs() -> io::Result<OwnedFd> {
    let queues = AccessFs::from_all(NEWEST);
    let rules = vec![
        (vec!["/".into()], AccessFs::from_read(NEWEST)),
        (vec!["/dev".into()], device_rights()),
        (vec!["/dev/mqueue".into()], queues),
    ];
    ruleset(Path::new("/"), rules, false)
}

/// Adds the largest parts of `path` that hold nothing hidden, since a rule cannot make exceptions.
fn add_parts(path: PathBuf, hidden: &[PathBuf], parts: &mut Vec<PathBuf>) {
    if !hidden.iter().any(|inner| inner.starts_with(&path)) {
        parts.push(path);
    } else if !hidden.contains(&path) {
        let children = fs::read_dir(path).into_iter().flatten().flatten();
        // A rule for a link would be one for its target.
        let children = children
            .map(|entry| entry.path())
            .filter(|path| !path.is_symlink());
        children.for_each(|child| add_parts(child, hidden, parts));
    }
}

/// Builds the rule set for runs that see the machine's own root file system.
pub fn ruleset_for_host(access: &Access, root: &Path) -> io::Result<OwnedFd> {
    let facts = GLOBAL_PROC_FILES
        .split(' ')
        .map(|name| Path::new("/proc").join(name));
    let mut parts = Vec::from_iter(facts);
    for path in &access.readable {
        add_parts(path.clone(), &access.hidden, &mut parts);
    }
    let folders = access.readable.iter().filter(|path| path.is_dir());
    let rules = vec![
        (parts, AccessFs::from_read(NEWEST)),
        (folders.cloned().collect(), AccessFs::ReadDir.into()),
        (DEVICES.map(PathBuf::from).into(), device_rights()),
    ];
    ruleset(root, rules, true)
}

/// Lets runs open a terminal that they were given again, as `/dev/stdin`. The rule is for this one terminal, and so
/// allows nothing once that is closed.
pub fn allow_terminal(ruleset: &OwnedFd, terminal: &OwnedFd) -> io::Result<()> {
    const PATH_BENEATH: libc::c_uint = 1;
    #[repr(C, packed)]
    struct PathBeneath {
        rights: u64,
        descriptor: i32,
    }
    let rule = PathBeneath {
        rights: (device_rights() & AccessFs::from_all(ABI::from(abi()?))).bits(),
        descriptor: terminal.as_raw_fd(),
    };
    // SAFETY: both descriptors are live, and `rule` has the kernel's layout and outlives the call.
    match unsafe {
        libc::syscall(
            libc::SYS_landlock_add_rule,
            ruleset.as_raw_fd(),
            PATH_BENEATH,
            &raw const rule,
            0,
        )
    } {
        ..0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Applies a rule set to the calling process. The child calls this before `exec`, so it allocates nothing.
pub fn restrict(ruleset: &OwnedFd) -> Result<(), SetupFailure> {
    // SAFETY: the call takes a live rule set descriptor and no pointers.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } {
        ..0 => Err(("apply Landlock", io::Error::last_os_error())),
        _ => Ok(()),
    }
}
