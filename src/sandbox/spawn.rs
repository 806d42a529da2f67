//! Starts one confined child of the launcher.

use std::{
    ffi::{CString, c_char, c_int, c_void},
    io,
    mem::MaybeUninit,
    os::fd::{AsRawFd, OwnedFd},
    ptr,
};

use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions, getrlimit, setrlimit};
use seccompiler::BpfProgram;

use super::{
    Command,
    fence::{Failure, Gate},
    syscalls::fill_in,
};

pub struct Confinement<'a> {
    pub gate: Gate<'a>,
    pub filters: Vec<BpfProgram>,
}

/// All that the child needs, made beforehand: it borrows the launcher's memory and must not allocate.
struct Plan<'a> {
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    cwd: CString,
    streams: &'a [OwnedFd],
    limits: Vec<(Resource, Rlimit)>,
    confinement: Option<Confinement<'a>>,
    failure: Option<Failure>,
}

fn limits(command: &Command) -> Vec<(Resource, Rlimit)> {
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
    let mut limits = vec![
        // The kernel takes 1 to mean no dump at all, even where dumps are piped to a collector.
        fixed(Resource::Core, 1),
        fixed(Resource::Fsize, bounds.output_bytes + 1),
        fixed(Resource::Nofile, 1024),
        // Memory is judged by resident size. This only bounds the kernel's page tables.
        fixed(Resource::As, address_space + bounds.memory_bytes),
        fixed(Resource::Data, u64::MAX),
        // Threads are capped for each run; the kernel's count is for the whole account.
        fixed(Resource::Nproc, u64::MAX),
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

fn c_strings(texts: &[String]) -> io::Result<Vec<CString>> {
    texts
        .iter()
        .map(|text| Ok(CString::new(text.as_str())?))
        .collect()
}

fn pointers(texts: &[CString]) -> Vec<*const c_char> {
    texts
        .iter()
        .map(|text| text.as_ptr())
        .chain([ptr::null()])
        .collect()
}

/// Returns once the program has replaced the child, so a set-up error is never taken for a crash.
pub fn spawn(
    command: &Command,
    streams: &[OwnedFd],
    confinement: Option<Confinement>,
) -> io::Result<Pid> {
    let (argv, env) = (c_strings(&command.argv)?, c_strings(&command.env)?);
    let mut plan = Plan {
        argv: pointers(&argv),
        env: pointers(&env),
        cwd: CString::new(command.cwd.as_os_str().as_encoded_bytes())?,
        streams,
        limits: limits(command),
        confinement,
        failure: None,
    };
    let mut stack = [MaybeUninit::<u128>::uninit(); 4096];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the launcher has one thread, and CLONE_VFORK suspends it until the child execs or
    // exits, so the child alone uses `plan` and `stack`, which outlive the call.
    let raw = unsafe {
        libc::clone(
            child,
            stack.as_mut_ptr_range().end.cast(),
            flags,
            (&raw mut plan).cast(),
        )
    };
    let pid = Pid::from_raw(raw.max(0)).ok_or_else(io::Error::last_os_error)?;
    match plan.failure {
        None => Ok(pid),
        Some((step, cause)) => {
            rustix::process::waitpid(Some(pid), WaitOptions::empty())?;
            Err(io::Error::other(format!("cannot {step}: {cause}")))
        }
    }
}

extern "C" fn child(plan: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its own live `Plan` and is suspended meanwhile.
    let plan = unsafe { &mut *plan.cast::<Plan>() };
    plan.failure = become_program(plan).err();
    127
}

fn become_program(plan: &mut Plan) -> Result<(), Failure> {
    let checked = |step, status: i64| {
        if status < 0 {
            Err((step, io::Error::last_os_error()))
        } else {
            Ok(())
        }
    };
    let failed = |step| move |cause: rustix::io::Errno| (step, cause.into());

    rustix::process::setpgid(None, None).map_err(failed("make a process group"))?;
    for &(resource, limit) in &plan.limits {
        setrlimit(resource, limit).map_err(failed("set its limits"))?;
    }
    for (number, stream) in (0..).zip(plan.streams) {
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
    if let Some(confinement) = &plan.confinement {
        confinement.gate.enter()?;
    }
    // Only now, since a change of user undoes the first, and a change of root the second.
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))
        .map_err(failed("tie it to the launcher"))?;
    rustix::process::chdir(plan.cwd.as_c_str()).map_err(failed("enter its folder"))?;
    for filter in plan
        .confinement
        .iter_mut()
        .flat_map(|confinement| &mut confinement.filters)
    {
        fill_in(filter, rustix::process::getpid());
        let program = libc::sock_fprog {
            len: filter.len() as u16,
            filter: filter.as_mut_ptr().cast(),
        };
        // SAFETY: `program` points at `len` live instructions, which have the kernel's layout.
        checked("apply seccomp", unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                0,
                &program,
            )
        })?;
    }
    // SAFETY: both lists end in null and point at strings that `spawn` keeps alive.
    checked(
        "start it",
        unsafe { libc::execve(plan.argv[0], plan.argv.as_ptr(), plan.env.as_ptr()) }.into(),
    )
}
