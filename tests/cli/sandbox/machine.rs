//! Makes this kernel seem to lack things, so that the grader has to choose another kind of confinement.

use std::io::Write;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::workspace::has;

pub const LANDLOCK: i64 = libc::SYS_landlock_create_ruleset;
pub const NAMESPACES: i64 = libc::SYS_unshare;
pub const OTHER_USERS: i64 = libc::SYS_setgroups;

/// The filter stays with one thread and its children.
pub fn without(calls: &[i64], test: impl FnOnce() + Send) {
    let lacking = || {
        let rules = calls.iter().map(|&call| (call, Vec::new())).collect();
        let (absent, arch) = (
            SeccompAction::Errno(libc::ENOSYS as u32),
            std::env::consts::ARCH.try_into().unwrap(),
        );
        let filter = SeccompFilter::new(rules, SeccompAction::Allow, absent, arch).unwrap();
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
        test();
    };
    std::thread::scope(|scope| scope.spawn(lacking).join().unwrap());
}

pub fn with_namespaces(test: impl FnOnce() + Send) {
    if has("a kernel that allows user namespaces", "unshare -Urm true") {
        without(&[LANDLOCK], test);
    }
}

/// As in a container.
pub fn with_separate_users(test: impl FnOnce() + Send) {
    if rustix::process::geteuid().is_root() {
        without(&[LANDLOCK, NAMESPACES], test);
    } else {
        let _ = writeln!(
            std::io::stderr(),
            "skipped {}: it takes root",
            std::thread::current().name().unwrap()
        );
    }
}
