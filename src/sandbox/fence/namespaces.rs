//! Each run gets a mount namespace whose root holds only its own files.
//!
//! Bubblewrap does the same, but it would have to be installed, and it stands between the launcher and the
//! program that is to be measured.

use std::{ffi::CStr, fs, io};

use rustix::{
    fs::{Mode, OFlags, StatVfsMountFlags, mkdir, open, statvfs, symlink},
    io::Errno,
    mount::{
        MountFlags, MountPropagationFlags, mount, mount_bind_recursive, mount_change, mount_remount,
    },
    process::{chdir, chroot, getegid, geteuid},
    thread::{CapabilitySet, CapabilitySets, UnshareFlags, set_capabilities, unshare_unsafe},
};

use super::{
    Failure, failed,
    view::{Step, View},
};

pub const CALLS: &[libc::c_long] = &[
    libc::SYS_unshare,
    libc::SYS_mount,
    libc::SYS_chroot,
    libc::SYS_symlinkat,
    libc::SYS_capset,
];

/// A folder that only leads to a run's files can be passed through, but not listed.
const PASSAGE: Mode = Mode::from_raw_mode(0o111);

/// The launcher gets a user namespace, in which its children may mount. No process in it can look into one outside.
pub fn enter_own() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    // SAFETY: the descriptor table stays shared, and the launcher has one thread.
    unsafe { unshare_unsafe(UnshareFlags::NEWUSER) }?;
    // Not every kernel has this file; one that needs it refuses the last map below.
    let _ = fs::write("/proc/self/setgroups", "deny");
    fs::write("/proc/self/uid_map", format!("1000 {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("1000 {group} 1"))
}

/// The kernel refuses a change that would drop a flag which the mount came with.
fn make_read_only(place: &CStr) -> Result<(), Errno> {
    let had = statvfs(place)?.f_flag;
    let mut flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID;
    flags.set(MountFlags::NODEV, had.contains(StatVfsMountFlags::NODEV));
    flags.set(MountFlags::NOEXEC, had.contains(StatVfsMountFlags::NOEXEC));
    mount_remount(place, flags, c"")
}

fn take(step: &Step) -> Result<(), Errno> {
    match step {
        Step::Folder(place) => mkdir(place.as_c_str(), PASSAGE),
        Step::File(place) => open(
            place.as_c_str(),
            OFlags::CREATE | OFlags::CLOEXEC,
            Mode::empty(),
        )
        .map(drop),
        Step::Link { place, target } => symlink(target.as_c_str(), place.as_c_str()),
        Step::Bind { place, source } => mount_bind_recursive(source.as_c_str(), place.as_c_str()),
        Step::ReadOnly(place) => make_read_only(place),
        // What cannot be reached needs no guard.
        Step::InnerReadOnly(place) => make_read_only(place).or_else(|cause| match cause {
            Errno::NOENT | Errno::ACCESS => Ok(()),
            cause => Err(cause),
        }),
    }
}

pub fn enter(view: &View) -> Result<(), Failure> {
    // SAFETY: the child has one thread, and a descriptor table of its own already.
    unsafe { unshare_unsafe(UnshareFlags::NEWNS) }.map_err(failed("make a mount namespace"))?;
    let (ground, guarded) = (
        view.ground.as_c_str(),
        MountFlags::NOSUID | MountFlags::NODEV,
    );
    mount_change(
        c"/",
        MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC,
    )
    .and_then(|()| mount(c"none", ground, c"tmpfs", guarded, c"mode=111"))
    .and_then(|()| chdir(ground))
    .map_err(failed("mount its root"))?;
    view.steps
        .iter()
        .try_for_each(take)
        .map_err(failed("mount its files"))?;
    make_read_only(c".")
        .and_then(|()| chroot(c"."))
        .map_err(failed("enter its root"))?;
    let none = CapabilitySet::empty();
    set_capabilities(
        None,
        CapabilitySets {
            effective: none,
            permitted: none,
            inheritable: none,
        },
    )
    .map_err(failed("drop its capabilities"))
}
