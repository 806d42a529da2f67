//! Starts one confined child of the launcher, from a spawning thread.
//!
//! As with `vfork`, the child shares the launcher's memory until it calls `exec`. That makes a start cheap, but the
//! child must not allocate, so all that it needs is prepared beforehand.

use std::{
    ffi::{CString, c_char, c_int, c_void},
    io,
    mem::MaybeUninit,
    os::fd::{AsRawFd, OwnedFd},
    ptr,
};

use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions, getrlimit, setrlimit};

use super::{
    Command, MAX_THREADS,
    confinement::{ChildRestrictions, SetupFailure},
};

/// A command in the form that the kernel takes: C strings, descriptors and resource limits.
pub struct SpawnRequest {
    argv: Vec<CString>,
    env: Vec<CString>,
    cwd: CString,
    streams: Vec<OwnedFd>,
    may_have_pipes: bool,
    limits: Vec<(Resource, Rlimit)>,
}

impl SpawnRequest {
    /// Converts a command. `translate` rewrites the paths in a string to those that the run sees. `has_own_count` says
    /// whether the kernel counts the run's processes apart from the rest of the account's.
    pub fn new(
        command: &Command,
        cwd: &str,
        streams: &[OwnedFd],
        has_own_count: bool,
        translate: impl Fn(&str) -> String,
    ) -> io::Result<Self> {
        let c_string = |text: &str| CString::new(translate(text));
        let c_strings = |texts: &[String]| {
            texts
                .iter()
                .map(|text| c_string(text))
                .collect::<Result<Vec<_>, _>>()
        };
        Ok(Self {
            argv: c_strings(&command.argv)?,
            env: c_strings(&command.env)?,
            cwd: c_string(cwd)?,
            streams: streams
                .iter()
                .map(OwnedFd::try_clone)
                .collect::<io::Result<_>>()?,
            may_have_pipes: command.has_pipes || command.is_monitored_by_grader(),
            limits: limits(command, has_own_count),
        })
    }
}

/// What the child reads between `clone` and `exec`, and where it leaves its error if a step fails.
struct ChildContext<'a> {
    start: &'a SpawnRequest,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    restrictions: Option<&'a ChildRestrictions>,
    failure: Option<SetupFailure>,
}

/// The kernel's resource limits for a run. Most are only a backstop, since the monitor enforces the real limits.
fn limits(command: &Command, has_own_count: bool) -> Vec<(Resource, Rlimit)> {
    let capped = |resource, wanted: u64| {
        getrlimit(resource)
            .maximum
            .map_or(wanted, |most| most.min(wanted))
    };
    let fixed = |resource, wanted| {
        let value = Some(capped(resource, wanted));
        (
            resource,
            Rlimit {
                current: value,
                maximum: value,
            },
        )
    };
    let bounds = command.bounds;
    let stack = Rlimit {
        current: Some(capped(Resource::Stack, bounds.stack_bytes)),
        ..getrlimit(Resource::Stack)
    };
    let address_space = if command.is_sanitized {
        1 << 48
    } else {
        1 << 40
    };
    // A run is stopped at MAX_THREADS. This only keeps a fork bomb small until the next sample sees it.
    let most_threads = match has_own_count {
        true => 2 * MAX_THREADS,
        false => u64::from(rustix::system::sysinfo().procs) + 16 * MAX_THREADS,
    };
    let mut limits = vec![
        fixed(Resource::Fsize, bounds.file_bytes() + 1),
        fixed(Resource::Nofile, 1024),
        // Memory is judged by resident size. This only bounds the kernel's page tables.
        fixed(Resource::As, address_space + bounds.memory_bytes),
        fixed(Resource::Data, u64::MAX),
        fixed(Resource::Nproc, most_threads),
        // Programs may raise their own stack, which counts as memory.
        (Resource::Stack, stack),
    ];
    // The last resort, should the launcher itself be killed.
    limits.extend(
        bounds
            .laps
            .map(|laps| laps.total)
            .or(bounds.time)
            .map(|time| fixed(Resource::Cpu, time.as_secs() * 2 + 10)),
    );
    limits
}

fn pointers(texts: &[CString]) -> Vec<*const c_char> {
    texts
        .iter()
        .map(|text| text.as_ptr())
        .chain([ptr::null()])
        .collect()
}

/// Starts the child, and returns once `exec` has succeeded, so that a set-up error is never taken for a crash.
pub fn spawn(start: SpawnRequest, restrictions: Option<&ChildRestrictions>) -> io::Result<Pid> {
    if start.may_have_pipes
        && let Some(restrictions) = restrictions
    {
        restrictions.allow_if_terminal(&start.streams[0])?;
        if let Some(identity) = &restrictions.identity {
            identity.take_over(&start.streams);
        }
    }
    let mut context = ChildContext {
        argv: pointers(&start.argv),
        env: pointers(&start.env),
        start: &start,
        restrictions,
        failure: None,
    };
    let mut stack = [MaybeUninit::<u128>::uninit(); 4096];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: CLONE_VFORK suspends this thread until the child execs or
    // exits, so the child alone uses `context` and `stack`, which outlive the call.
    let raw = unsafe {
        libc::clone(
            child,
            stack.as_mut_ptr_range().end.cast(),
            flags,
            (&raw mut context).cast(),
        )
    };
    let pid = Pid::from_raw(raw.max(0)).ok_or_else(io::Error::last_os_error)?;
    match context.failure {
        None => Ok(pid),
        Some((step, cause)) => {
            rustix::process::waitpid(Some(pid), WaitOptions::empty())?;
            Err(io::Error::other(format!("cannot {step}: {cause}")))
        }
    }
}

extern "C" fn child(context: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its own live `ChildContext` and is suspended meanwhile.
    let context = unsafe { &mut *context.cast::<ChildContext>() };
    context.failure = exec_program(context).err();
    127
}

/// Sets the child up and replaces it with the program. It returns only if a step fails.
fn exec_program(context: &mut ChildContext) -> Result<(), SetupFailure> {
    let checked = |step, status: i64| {
        if status < 0 {
            Err((step, io::Error::last_os_error()))
        } else {
            Ok(())
        }
    };
    let failed = |step| move |cause: rustix::io::Errno| (step, cause.into());

    rustix::process::setpgid(None, None).map_err(failed("make a process group"))?;
    for &(resource, limit) in &context.start.limits {
        setrlimit(resource, limit).map_err(failed("set its limits"))?;
    }
    for (number, stream) in (0..).zip(&context.start.streams) {
        // SAFETY: the child has its own descriptor table, and the streams lie above the launcher's 0 to 3.
        let outcome = unsafe { libc::dup2(stream.as_raw_fd(), number) };
        checked("pass its streams", outcome.into())?;
    }
    // SAFETY: an all-zero set is empty, and the child has its own signal mask and dispositions.
    unsafe {
        let none: libc::sigset_t = std::mem::zeroed();
        libc::sigprocmask(libc::SIG_SETMASK, &none, ptr::null_mut());
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
    }
    if let Some(restrictions) = context.restrictions {
        restrictions.enter()?;
    }
    // Only now, since a change of user undoes it.
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))
        .map_err(failed("tie it to the launcher"))?;
    rustix::process::chdir(context.start.cwd.as_c_str()).map_err(failed("enter its folder"))?;
    // SAFETY: both lists end in null and point at strings that `spawn` keeps alive.
    checked(
        "start it",
        unsafe { libc::execve(context.argv[0], context.argv.as_ptr(), context.env.as_ptr()) }
            .into(),
    )
}
