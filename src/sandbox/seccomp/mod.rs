//! The seccomp filter: which system calls a run may make, and which of them the supervisor decides on.
//!
//! A launcher's spawning thread takes the filter on once and every run inherits it, since loading it takes longer
//! than starting a program.

mod bpf;
mod listener;
mod policy;

use std::{
    io,
    os::fd::{FromRawFd, OwnedFd},
};

use super::confinement::Guarantees;

pub use listener::{Answer, Listener, Syscall};

/// Confines the calling thread and all that it starts. There is no listener on kernels before 5.7, in gVisor, and
/// where the grader itself runs under one. The calls that would go to it then get a fixed answer.
pub fn install(guarantees: Guarantees, is_traced: bool) -> io::Result<Option<Listener>> {
    rustix::thread::set_no_new_privs(true)?;
    let load = |has_listener, flags: libc::c_ulong| {
        let mut instructions = bpf::compile(&policy::rules(guarantees, is_traced), has_listener);
        let program = libc::sock_fprog {
            len: instructions.len() as u16,
            filter: instructions.as_mut_ptr(),
        };
        // SAFETY: `program` points at `len` live instructions.
        match unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &program,
            )
        } {
            ..0 => Err(io::Error::last_os_error()),
            descriptor => Ok(descriptor as i32),
        }
    };
    // The second flag does nothing here, but a kernel that knows it can also let a call go on.
    let listening = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
    let loaded = load(
        true,
        listening | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
    )
    .or_else(|_| load(true, listening));
    match loaded {
        // SAFETY: with those flags the call returns a new descriptor, which nothing else owns.
        Ok(descriptor) => Ok(Some(Listener::new(unsafe {
            OwnedFd::from_raw_fd(descriptor)
        }))),
        Err(_) => load(false, 0).map(|_| None),
    }
}
