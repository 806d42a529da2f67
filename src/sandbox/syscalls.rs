//! Which system calls a run may make. The launcher takes on an allow-list that every run inherits;
//! each run adds a short filter that takes away what only the launcher needs.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp as Op,
    SeccompCondition, SeccompFilter, SeccompRule,
};

use super::Command;

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

/// Left out on purpose: sockets, chmod, chown, utime, extended attributes, links, truncate by
/// path, memfd and System V memory, io_uring, namespaces, keys, priorities and clone3, whose flags a
/// filter cannot see.
#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Descriptors.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_lseek,
    SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_flock,
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2,
    SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getsockopt,
    // Paths, which the fence governs.
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_umask,
    // Memory.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_membarrier,
    // Threads and processes.
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_getcpu,
    SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid,
    // Signals and time.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_restart_syscall, SYS_nanosleep, SYS_clock_nanosleep,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times, SYS_getitimer, SYS_setitimer,
    // Facts about itself.
    SYS_getpid, SYS_gettid, SYS_getppid, SYS_getpgid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
    SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_getrusage, SYS_getpriority, SYS_uname, SYS_sysinfo,
    SYS_getrandom,
    // These only ever take rights away.
    SYS_seccomp, SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
    // `make` resets its children's ids, which without capabilities changes nothing.
    SYS_setresuid, SYS_setresgid,
    // The launcher's own, narrowed for each run.
    SYS_kill, SYS_tgkill, SYS_setpgid, SYS_prctl,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_ON_THIS_ARCH: &[c_long] = &[
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename,
    SYS_renameat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_arch_prctl,
    SYS_time, SYS_alarm, SYS_pause, SYS_getpgrp, SYS_getrlimit, SYS_fork, SYS_vfork, SYS_sendfile, SYS_creat,
];
/// renameat, sendfile and getrlimit, by number since libc does not name them for every C library.
#[cfg(target_arch = "aarch64")]
const ALLOWED_ON_THIS_ARCH: &[c_long] = &[38, 71, 163];

/// Each call that opens a path, and the place of its flags.
#[cfg(target_arch = "x86_64")]
const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2), (SYS_open, 1)];
#[cfg(target_arch = "aarch64")]
const OPENS: &[(c_long, u8)] = &[(SYS_openat, 2)];

#[cfg(target_arch = "x86_64")]
const FORKS: &[c_long] = &[SYS_fork, SYS_vfork];
#[cfg(target_arch = "aarch64")]
const FORKS: &[c_long] = &[];

/// Stands for the run's process id, until that is known.
const OWN_PID: u32 = 0x7eed_face;

/// Makes a run's filter that process's own. It allocates nothing.
pub fn fill_in(filter: &mut BpfProgram, pid: rustix::process::Pid) {
    for step in filter.iter_mut().filter(|step| step.k == OWN_PID) {
        step.k = pid.as_raw_pid() as u32;
    }
}

fn rule(conditions: &[(u8, Op, c_int)]) -> Result<SeccompRule, BackendError> {
    let condition = |(argument, op, value): &(u8, Op, c_int)| {
        SeccompCondition::new(
            *argument,
            SeccompCmpArgLen::Dword,
            op.clone(),
            u64::from(*value as u32),
        )
    };
    SeccompRule::new(conditions.iter().map(condition).collect::<Result<_, _>>()?)
}

fn masked(mask: c_int) -> Op {
    Op::MaskedEq(u64::from(mask as u32))
}

fn one_of(argument: u8, values: &[c_int]) -> Result<Vec<SeccompRule>, BackendError> {
    values
        .iter()
        .map(|&value| rule(&[(argument, Op::Eq, value)]))
        .collect()
}

fn compile(
    rules: Rules,
    otherwise: SeccompAction,
    listed: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, otherwise, listed, std::env::consts::ARCH.try_into()?)?.try_into()
}

fn allow_list(fences: &[c_long]) -> Result<BpfProgram, BackendError> {
    let mut rules: Rules = ALLOWED
        .iter()
        .chain(ALLOWED_ON_THIS_ARCH)
        .chain(fences)
        .map(|&call| (call, Vec::new()))
        .collect();
    for &(call, flags) in OPENS {
        // Before its ABI 3, Landlock lets O_TRUNC empty a file that is not opened for writing.
        let for_writing = |mode| rule(&[(flags, masked(O_ACCMODE), mode)]);
        rules.insert(
            call,
            vec![
                rule(&[(flags, masked(O_TRUNC), 0)])?,
                for_writing(O_WRONLY)?,
                for_writing(O_RDWR)?,
            ],
        );
    }
    // Other requests change a file's flags, or send SIGIO to any process.
    rules.insert(
        SYS_ioctl,
        one_of(
            1,
            &[TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX].map(|op| op as c_int),
        )?,
    );
    let fcntls = [
        F_DUPFD,
        F_DUPFD_CLOEXEC,
        F_GETFD,
        F_SETFD,
        F_GETFL,
        F_SETFL,
        F_GETLK,
        F_SETLK,
        F_SETLKW,
    ];
    rules.insert(SYS_fcntl, one_of(1, &fcntls)?);
    rules.insert(SYS_prlimit64, one_of(0, &[0])?);
    // What a leak check needs, and no request that writes. Each other run's filter takes it away.
    const PTRACE_GET_REGISTERS: c_int = 12;
    let requests = [PTRACE_ATTACH, PTRACE_DETACH, PTRACE_GETREGSET].map(|request| request as c_int);
    rules.insert(
        SYS_ptrace,
        one_of(0, &[&requests[..], &[PTRACE_GET_REGISTERS]].concat())?,
    );
    // rustc and asyncio need a pair. A datagram pair could send to any address.
    let pair_of = |kind| rule(&[(0, Op::Eq, AF_UNIX), (1, masked(0xf), kind)]);
    rules.insert(
        SYS_socketpair,
        vec![pair_of(SOCK_STREAM)?, pair_of(SOCK_SEQPACKET)?],
    );
    let namespaces =
        CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS;
    rules.insert(
        SYS_clone,
        vec![rule(&[(
            0,
            masked(namespaces | CLONE_NEWCGROUP | CLONE_PARENT),
            0,
        )])?],
    );
    // ENOSYS makes libraries fall back, as from clone3 to clone.
    compile(
        rules,
        SeccompAction::Errno(ENOSYS as u32),
        SeccompAction::Allow,
    )
}

fn run_filter(may_spawn: bool, is_sanitized: bool) -> Result<BpfProgram, BackendError> {
    let another_process = || rule(&[(0, Op::Ne, OWN_PID as c_int)]);
    let sets_limit = |resource: c_int| {
        let names_it = SeccompCondition::new(1, SeccompCmpArgLen::Dword, Op::Eq, resource as u64)?;
        SeccompRule::new(vec![
            names_it,
            SeccompCondition::new(2, SeccompCmpArgLen::Qword, Op::Ne, 0)?,
        ])
    };
    // With no SIGKILL of its own, not even by way of a CPU limit, one that the launcher did not send
    // is the machine's doing.
    let mut rules = Rules::from([
        (
            SYS_kill,
            vec![another_process()?, rule(&[(1, Op::Eq, SIGKILL)])?],
        ),
        (
            SYS_tgkill,
            vec![another_process()?, rule(&[(2, Op::Eq, SIGKILL)])?],
        ),
        (
            SYS_prlimit64,
            vec![
                sets_limit(RLIMIT_CPU as c_int)?,
                sets_limit(RLIMIT_CORE as c_int)?,
            ],
        ),
        (SYS_setpgid, Vec::new()),
    ]);
    let mut other_options = vec![(0, Op::Ne, PR_SET_NAME), (0, Op::Ne, PR_GET_NAME)];
    if is_sanitized {
        other_options.extend([(0, Op::Ne, PR_SET_PTRACER), (0, Op::Ne, PR_GET_DUMPABLE)]);
    } else {
        rules.insert(SYS_ptrace, Vec::new());
    }
    rules.insert(SYS_prctl, vec![rule(&other_options)?]);
    if !may_spawn {
        // A leak check's tracer is no thread.
        let tracer = if is_sanitized { CLONE_UNTRACED } else { 0 };
        rules.insert(
            SYS_clone,
            vec![rule(&[(0, masked(CLONE_THREAD | tracer), 0)])?],
        );
        rules.extend(FORKS.iter().map(|&call| (call, Vec::new())));
    }
    compile(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(EPERM as u32),
    )
}

pub struct RunFilters {
    /// By whether the run may spawn, then by whether it is sanitized.
    usual: [[BpfProgram; 2]; 2],
    /// It makes the fence's own calls seem absent, as they do under a fence that has none.
    without_fences: Option<BpfProgram>,
}

impl RunFilters {
    pub fn get(&self, command: &Command) -> Vec<BpfProgram> {
        let usual = &self.usual[usize::from(command.may_spawn)][usize::from(command.is_sanitized)];
        [usual]
            .into_iter()
            .chain(&self.without_fences)
            .cloned()
            .collect()
    }
}

/// Confines the calling process, and sets its `no_new_privs`. `fences` are the calls that only it may make.
pub fn install_allow_list(fences: &[c_long]) -> Result<RunFilters, seccompiler::Error> {
    let absent = || {
        let rules = fences.iter().map(|&call| (call, Vec::new())).collect();
        compile(
            rules,
            SeccompAction::Allow,
            SeccompAction::Errno(ENOSYS as u32),
        )
    };
    let filters = RunFilters {
        usual: [
            [run_filter(false, false)?, run_filter(false, true)?],
            [run_filter(true, false)?, run_filter(true, true)?],
        ],
        without_fences: (!fences.is_empty()).then(absent).transpose()?,
    };
    seccompiler::apply_filter(&allow_list(fences)?)?;
    Ok(filters)
}
