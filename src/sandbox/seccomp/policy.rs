//! The allow-list of system calls, which depends on what the confinement already guarantees.
//!
//! A call that is not named here fails with `ENOSYS`, as if the kernel lacked it, and the staff are told of it.
//!
//! A signal can interrupt a call that waits for the supervisor, even one that is never interrupted otherwise. So with
//! namespaces no ordinary call goes to the supervisor, unless the run is traced.

use std::collections::HashMap;

use libc::*;

use super::bpf::{
    Action::{self, Allow, Fail, Observe, Supervise},
    Condition, Rule, Rules,
};
use crate::sandbox::confinement::Guarantees;

/// Calls that affect only the run, or only what the confinement lets it reach. Some exist on one architecture alone.
const HARMLESS: &str = "
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek _llseek close close_range dup dup2 dup3
    pipe pipe2 ftruncate ftruncate64 fsync fdatasync sync_file_range flock sendfile sendfile64 copy_file_range
    splice tee fadvise64 fadvise64_64 readahead poll ppoll ppoll_time64 select _newselect pselect6 pselect6_time64
    epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2 signalfd signalfd4
    timerfd_create timerfd_settime timerfd_gettime inotify_init inotify_init1 inotify_rm_watch
    accept accept4 recvfrom sendmsg recvmsg sendmmsg recvmmsg shutdown getpeername getsockopt
    fstat fstat64 statfs statfs64 fstatfs fstatfs64 readlink readlinkat getdents getdents64 getcwd fchdir rmdir unlink
    unlinkat umask
    brk mmap mmap2 munmap mremap mprotect madvise msync mincore membarrier mlock mlock2 munlock mlockall munlockall
    get_mempolicy set_mempolicy mbind pkey_alloc pkey_free pkey_mprotect
    futex futex_time64 futex_waitv set_robust_list set_tid_address set_thread_area get_thread_area arch_prctl rseq
    sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_getattr sched_get_priority_max
    sched_get_priority_min sched_rr_get_interval getcpu nice fork vfork exit exit_group wait4 waitid waitpid setsid prctl
    pidfd_open process_vm_readv process_vm_writev
    rt_sigaction sigaction signal rt_sigprocmask sigprocmask rt_sigreturn sigreturn rt_sigsuspend rt_sigpending
    rt_sigtimedwait rt_sigtimedwait_time64 sigaltstack restart_syscall pause alarm nanosleep clock_nanosleep
    clock_nanosleep_time64 clock_gettime clock_gettime64 clock_getres clock_getres_time64 gettimeofday time times getitimer
    setitimer timer_settime timer_gettime timer_getoverrun timer_delete
    getpid gettid getppid getpgid getpgrp getsid getuid geteuid getgid getegid getuid32 geteuid32 getgid32 getegid32
    getresuid getresgid getresuid32 getresgid32 getgroups getgroups32 getrusage getpriority getrlimit ugetrlimit ioprio_get
    capget uname sysinfo getrandom personality
    seccomp landlock_create_ruleset landlock_add_rule landlock_restrict_self";
/// Calls that change credentials, which gain nothing without capabilities. A run starts with some, and `make` uses
/// others.
const IDENTITY: &str =
    "setuid setgid setreuid setregid setresuid setresgid setresuid32 setresgid32 setgroups capset";
/// Calls that libraries try and can do without, so they fail quietly. A filter cannot see the flags of the first two.
const OPTIONAL: &str = "clone3 openat2 fchmodat2 io_uring_setup cachestat map_shadow_stack mseal";
/// Calls on extended attributes. They fail as unsupported, since a default ACL on a folder would pass to the next run.
const ATTRIBUTES: &str =
    "setxattr lsetxattr fsetxattr getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    removexattr lremovexattr fremovexattr";

/// Calls that the confinement may refuse because of their path.
const ON_PATHS: &str = "creat mkdir mkdirat mknod mknodat link linkat symlink symlinkat rename renameat renameat2 execve execveat";
/// Calls that only look a path up, which fails if it is not mounted.
const PATH_QUERIES: &str = "stat lstat stat64 lstat64 newfstatat fstatat fstatat64 statx access faccessat faccessat2 chdir";
/// Calls that change a file's metadata. Landlock does not govern them, or not in its first versions.
const ON_METADATA: &str = "chmod fchmod fchmodat chown lchown fchown fchownat chown32 lchown32 fchown32 utime utimes futimesat
    utimensat utimensat_time64 truncate truncate64";
/// Calls that make or watch something that only namespaces keep apart from the machine's.
const MAKING_SHARED: &str = "shmget semget msgget mq_open ipc memfd_create inotify_add_watch";
const USING_SHARED: &str =
    "shmat shmdt shmctl semop semtimedop semctl msgsnd msgrcv msgctl mq_unlink mq_timedsend
    mq_timedreceive mq_notify mq_getsetattr";
/// Scheduling calls, whose first argument is a process, or 0 for the caller.
const SCHEDULING: &str = "sched_setaffinity sched_setparam sched_setscheduler sched_setattr";
/// Calls that send a signal, each with the index of the argument that holds the signal.
const SIGNALLING: [(&str, u32); 5] = [
    ("kill", 1),
    ("tkill", 1),
    ("tgkill", 2),
    ("rt_sigqueueinfo", 1),
    ("rt_tgsigqueueinfo", 2),
];

fn masked(argument: u32, mask: c_int, value: c_int) -> Condition {
    Condition {
        half: 2 * argument,
        mask: mask as u32,
        value: value as u32,
    }
}

fn equals(argument: u32, value: c_int) -> Condition {
    masked(argument, -1, value)
}

fn is_null(argument: u32) -> Vec<Condition> {
    let low = equals(argument, 0);
    vec![
        low,
        Condition {
            half: low.half + 1,
            ..low
        },
    ]
}

fn always(action: Action) -> Rule {
    Rule {
        exceptions: Vec::new(),
        otherwise: action,
    }
}

impl Rule {
    fn except(mut self, tests: impl Into<Vec<Condition>>, action: Action) -> Self {
        self.exceptions.push((tests.into(), action));
        self
    }

    fn except_values(self, argument: u32, values: &[c_int], action: Action) -> Self {
        let add = |rule: Self, &value| rule.except([equals(argument, value)], action);
        values.iter().fold(self, add)
    }
}

/// The rules by call name, while they are being put together.
struct Table(HashMap<&'static str, Rule>);

impl Table {
    fn set(&mut self, names: &'static str, rule: Rule) {
        self.0
            .extend(names.split_whitespace().map(|name| (name, rule.clone())));
    }

    fn add_files(&mut self, guarantees: Guarantees, is_traced: bool) {
        let shown_if = |is_shown| if is_shown { Observe } else { Allow };
        let on_paths = shown_if(is_traced || !guarantees.has_namespaces);
        self.set(ON_PATHS, always(on_paths));
        self.set(PATH_QUERIES, always(shown_if(is_traced)));
        self.set(
            ON_METADATA,
            always(if guarantees.owns_outside_files {
                Supervise(EPERM)
            } else {
                Allow
            }),
        );
        // On a disk, this mode alone takes space past the limit on a file's size.
        let unseen = [masked(
            1,
            FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE,
            FALLOC_FL_KEEP_SIZE,
        )];
        self.set(
            "fallocate",
            always(Allow).except(
                unseen,
                if guarantees.has_namespaces {
                    Allow
                } else {
                    Fail(EOPNOTSUPP)
                },
            ),
        );
        self.set(ATTRIBUTES, always(Fail(EOPNOTSUPP)));
        for (name, flags) in [("open", 1), ("openat", 2)] {
            // Before its version 3, Landlock lets O_TRUNC empty a file that is not opened for writing.
            let empties = |mode| [masked(flags, O_ACCMODE | O_TRUNC, mode | O_TRUNC)];
            let rule = always(on_paths).except(empties(O_RDONLY), Fail(EACCES));
            self.set(name, rule.except(empties(O_ACCMODE), Fail(EACCES)));
        }
        // Other requests change a file's flags, or send SIGIO to any process.
        const TERMINALS_AND_STREAMS: c_int = 0x5400;
        const INTERFACES: c_int = 0x8900;
        let mut requests = always(Fail(ENOTTY))
            .except_values(
                1,
                &[TIOCSTI, TIOCLINUX, TIOCSETD].map(|request| request as c_int),
                Fail(EPERM),
            )
            .except([masked(1, 0xff00, TERMINALS_AND_STREAMS)], Allow);
        let mut controls = always(Allow);
        if guarantees.has_namespaces {
            requests = requests.except([masked(1, 0xff00, INTERFACES)], Allow);
        } else {
            const F_SETOWN_EX: c_int = 15;
            controls = controls.except_values(1, &[F_SETOWN, F_SETOWN_EX], Fail(EPERM));
        }
        self.set("ioctl", requests);
        // A lease would hold up everyone else who opens the file.
        self.set(
            "fcntl fcntl64",
            controls.except_values(1, &[F_SETLEASE], Fail(EACCES)),
        );
    }

    fn add_sockets(&mut self, guarantees: Guarantees) {
        let unix = |kind| [equals(0, AF_UNIX), masked(1, 0xf, kind)];
        let (making, using) = if guarantees.has_namespaces {
            (Allow, Allow)
        } else {
            (Supervise(EACCES), Fail(ENOSYS))
        };
        self.set(MAKING_SHARED, always(making));
        self.set(USING_SHARED, always(using));
        self.set("bind connect listen", always(making));
        self.set(
            "getsockname",
            always(if guarantees.has_namespaces {
                Allow
            } else {
                Observe
            }),
        );
        self.set("sendto", always(making).except(is_null(4), Allow));
        // A datagram socket could send to any address, even as one of a pair.
        let pairs = always(if guarantees.confines_unix_sockets {
            Allow
        } else {
            Supervise(EACCES)
        });
        self.set(
            "socketpair",
            pairs
                .except(unix(SOCK_STREAM), Allow)
                .except(unix(SOCK_SEQPACKET), Allow),
        );
        // Some other families, such as a virtual machine's sockets, are in no namespace.
        let sockets =
            always(Fail(EAFNOSUPPORT)).except_values(0, &[AF_UNIX, AF_INET, AF_INET6], making);
        if guarantees.has_namespaces {
            self.set(
                "socket",
                sockets.except([equals(0, AF_NETLINK), equals(2, NETLINK_ROUTE)], Allow),
            );
            self.set("setsockopt", always(Allow));
            // It stands for all socket calls of a 32-bit program, whose family a filter then cannot see.
            const MAKING: [c_int; 2] = [1, 8];
            self.set(
                "socketcall",
                always(Allow).except_values(0, &MAKING, Supervise(EACCES)),
            );
        } else {
            self.set("socket", sockets);
            // The supervisor's stand-in for an internet socket must seem to take its options.
            self.set(
                "setsockopt",
                always(Fail(0)).except([equals(1, SOL_SOCKET)], Allow),
            );
            self.set("socketcall", always(Supervise(EACCES)));
        }
    }

    fn add_processes(&mut self, guarantees: Guarantees, is_traced: bool) {
        let namespaces =
            CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS;
        let is_plain = [masked(0, namespaces | CLONE_NEWCGROUP | CLONE_PARENT, 0)];
        self.set("clone", always(Supervise(EPERM)).except(is_plain, Allow));
        // By these a run may kill itself, which a traced run tells from the machine's doing.
        let fatal = if is_traced { Observe } else { Allow };
        self.set("ptrace timer_create", always(fatal));
        for (name, signal) in SIGNALLING {
            self.set(
                name,
                match guarantees.confines_signals {
                    true => always(Allow).except([equals(signal, SIGKILL)], fatal),
                    false => always(Supervise(EPERM)),
                },
            );
        }
        self.set(
            "pidfd_send_signal",
            always(if guarantees.confines_signals {
                fatal
            } else {
                Fail(ENOSYS)
            }),
        );
        self.set(
            "setpgid",
            always(if guarantees.confines_signals {
                Allow
            } else {
                Supervise(EPERM)
            })
            .except([equals(1, 0)], Allow),
        );
        // A limit or a priority that was given to the launcher, or to the fork server, would pass to later runs.
        self.set(
            SCHEDULING,
            always(Supervise(EPERM)).except([equals(0, 0)], Allow),
        );
        self.set(
            "setpriority",
            always(Supervise(EPERM))
                .except([equals(0, PRIO_PROCESS as c_int), equals(1, 0)], Allow),
        );
        // The limit on core dumps is 1, which alone means none even where they are piped to a collector.
        let [core, cpu] = [RLIMIT_CORE, RLIMIT_CPU].map(|limit| limit as c_int);
        self.set(
            "setrlimit",
            always(Allow)
                .except([equals(0, core)], Fail(0))
                .except([equals(0, cpu)], fatal),
        );
        let limits = always(Supervise(EPERM))
            .except([is_null(2), vec![equals(0, 0)]].concat(), Allow)
            .except([equals(0, 0), equals(1, core)], Fail(0))
            .except([equals(0, 0), equals(1, cpu)], fatal);
        self.set("prlimit64", limits.except([equals(0, 0)], Allow));
    }
}

/// Builds the filter's rules for runs with these guarantees.
pub fn rules(guarantees: Guarantees, is_traced: bool) -> Rules {
    let mut table = Table(HashMap::new());
    table.set(HARMLESS, always(Allow));
    table.set(IDENTITY, always(Allow));
    table.set(OPTIONAL, always(Fail(ENOSYS)));
    table.add_files(guarantees, is_traced);
    table.add_sockets(guarantees);
    table.add_processes(guarantees, is_traced);
    Rules {
        named: table.0,
        unnamed: always(Supervise(ENOSYS)),
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_that_of_a_call() {
        let guarantees = Guarantees {
            has_namespaces: true,
            landlock: None,
            owns_outside_files: false,
            confines_signals: true,
            confines_unix_sockets: true,
        };
        let is_unknown = |name: &&str| {
            name.parse::<syscalls::Sysno>().is_err()
                && name.parse::<syscalls::x86::Sysno>().is_err()
        };
        let unknown = Vec::from_iter(
            rules(guarantees, false)
                .named
                .into_keys()
                .filter(is_unknown),
        );
        // That is aarch64's name for newfstatat.
        assert_eq!(unknown, ["fstatat"]);
    }
}
