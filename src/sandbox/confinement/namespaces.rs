//! Gives a launcher a machine of its own: users, processes, mounts, network, shared memory and host name.
//!
//! Bubblewrap does the same, but it would have to be installed, it would do it anew for each run, and it stands
//! between the launcher and the program that is to be measured.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    os::{fd::AsRawFd, unix::fs::FileExt},
    path::Path,
};

use rustix::{
    mount::{MountFlags, MountPropagationFlags, mount, mount_change},
    net::{AddressFamily, SocketType, socket},
    process::{Pid, Signal, WaitOptions, getpid, set_parent_process_death_signal, waitpid},
    thread::{UnshareFlags, unshare_unsafe},
};

/// The id that runs have where the grader has no other user to give them.
const ORDINARY_ID: u32 = 1000;
/// Files in `/proc` that change once a run has sent a packet, and while a System V object exists. A closed socket can
/// hold its port for a minute, so any packet counts as a trace.
const TABLES: [&str; 4] = ["sysvipc/shm", "sysvipc/msg", "sysvipc/sem", "net/dev"];

/// The namespaces that a launcher has entered, with what it needs to tell whether a run left anything in them.
pub struct Namespaces {
    /// The launcher's process id outside its PID namespace.
    pub outer_pid: i32,
    /// Since Linux 5.14, the limit on processes holds for each user namespace alone.
    pub counts_own_processes: bool,
    /// The first content of each of [`TABLES`], with the open file to compare it against.
    tables: Vec<(Vec<u8>, File)>,
    /// The folder of message queues, and the size that it has when it is empty.
    queues: (File, u64),
}

/// Forks, and returns the child's id in the parent and `None` in the child.
fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: the launcher still has one thread, so the child may do all that its parent could.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}

fn unshare_all() -> io::Result<()> {
    use UnshareFlags as Flags;
    let all = Flags::NEWUSER
        | Flags::NEWNS
        | Flags::NEWPID
        | Flags::NEWNET
        | Flags::NEWIPC
        | Flags::NEWUTS;
    // SAFETY: the descriptor table stays shared, and the launcher has one thread.
    Ok(unsafe { unshare_unsafe(all) }?)
}

/// Enters new namespaces as an ordinary user, who may map only their own id.
fn unshare_as_one_user() -> io::Result<()> {
    let (user, group) = super::own_ids();
    unshare_all()?;
    // Not every kernel has this file; one that needs it refuses the last map below.
    let _ = fs::write("/proc/self/setgroups", "deny");
    fs::write("/proc/self/uid_map", format!("{ORDINARY_ID} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{ORDINARY_ID} {group} 1"))
}

/// Enters new namespaces as root, and maps every id to itself. Only a process that has stayed outside may write such a
/// map, so a short-lived helper does it.
fn unshare_with_all_users() -> io::Result<()> {
    let (launcher, (mut wait_for_unshare, mut signal_unshared)) =
        (getpid().as_raw_pid(), io::pipe()?);
    let Some(helper) = fork()? else {
        drop(signal_unshared);
        let copy = |name| {
            let ranges = fs::read_to_string(format!("/proc/self/{name}"))?;
            let same = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
                [first, _, count] => format!("{first} {first} {count}\n"),
                _ => String::new(),
            };
            fs::write(
                format!("/proc/{launcher}/{name}"),
                String::from_iter(ranges.lines().map(same)),
            )
        };
        let mapped = wait_for_unshare
            .read_exact(&mut [0])
            .and_then(|()| copy("uid_map"))
            .and_then(|()| copy("gid_map"));
        std::process::exit(
            mapped
                .err()
                .map_or(0, |cause| cause.raw_os_error().unwrap_or(libc::EPERM)),
        );
    };
    let unshared = unshare_all().and_then(|()| signal_unshared.write_all(&[0]));
    drop(signal_unshared);
    let status =
        waitpid(Some(helper), WaitOptions::empty())?.and_then(|(_, status)| status.exit_status());
    unshared?;
    match status {
        Some(0) => Ok(()),
        code => Err(io::Error::from_raw_os_error(code.unwrap_or(libc::EPERM))),
    }
}

fn bring_up_loopback() -> io::Result<()> {
    let socket = socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: all zeros is a valid request, and the call reads only that request, which is live.
    let status = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = (libc::IFF_UP | libc::IFF_RUNNING) as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    };
    if status < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}

fn read_table(file: &File) -> Vec<u8> {
    let mut text = vec![0; 4096];
    let length = file.read_at(&mut text, 0).unwrap_or(0);
    text.truncate(length);
    text
}

impl Namespaces {
    /// Returns in a child that is process 1 of the new machine, while the caller waits for it and then exits. So the
    /// launcher adopts every orphan, no run can signal it, and the kernel ends all runs if it dies.
    pub fn enter(ground: &Path, has_other_users: bool) -> io::Result<Self> {
        match has_other_users {
            true => unshare_with_all_users()?,
            false => unshare_as_one_user()?,
        }
        if let Some(init) = fork()? {
            // The grader must see the channel close as soon as the child is gone.
            // SAFETY: this process only waits from here on, and never returns to the owners of its descriptors.
            let _ = unsafe { [0, 3].map(|channel| libc::close(channel)) };
            let _ = waitpid(Some(init), WaitOptions::empty());
            std::process::exit(0);
        }
        set_parent_process_death_signal(Some(Signal::KILL))?;
        let guarded = MountFlags::NOSUID | MountFlags::NODEV;
        mount_change(
            c"/",
            MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC,
        )?;
        mount(
            c"none",
            ground,
            c"tmpfs",
            guarded | MountFlags::NOATIME,
            c"mode=555",
        )?;
        // A kernel may lack terminals or message queues, and then so do its runs.
        let special = [
            ("pts", "devpts", c"newinstance,ptmxmode=666"),
            ("mqueue", "mqueue", c""),
        ];
        for (name, kind, options) in special {
            let place = ground.join("dev").join(name);
            fs::create_dir_all(&place)?;
            let _ = mount(kind, &place, kind, MountFlags::NOSUID, options);
        }
        // A machine's own name may stand for an address that is not there.
        rustix::system::sethostname(b"localhost")?;
        bring_up_loopback()?;
        let outer_pid = fs::read_link("/proc/self")?
            .to_string_lossy()
            .parse()
            .map_err(io::Error::other)?;
        let release = rustix::system::uname()
            .release()
            .to_string_lossy()
            .into_owned();
        let version = Vec::from_iter(
            release
                .split(['.', '-'])
                .take(2)
                .flat_map(str::parse::<u32>),
        );
        mount(
            c"proc",
            c"/proc",
            c"proc",
            guarded | MountFlags::NOEXEC,
            None,
        )?;
        let tables = TABLES
            .into_iter()
            .flat_map(|name| File::open(format!("/proc/{name}")));
        let queues = File::open(ground.join("dev/mqueue"))?;
        Ok(Self {
            outer_pid,
            counts_own_processes: version >= vec![5, 14],
            tables: tables.map(|file| (read_table(&file), file)).collect(),
            queues: (queues.try_clone()?, queues.metadata()?.len()),
        })
    }

    /// Whether no run has sent a packet, or left a System V object or a message queue.
    pub fn is_pristine(&self) -> bool {
        self.tables
            .iter()
            .all(|(first, file)| read_table(file) == *first)
            && self
                .queues
                .0
                .metadata()
                .is_ok_and(|now| now.len() == self.queues.1)
    }

    /// The size of the shared memory segments that no process has attached. Attached ones count in their processes'
    /// sizes.
    pub fn shared_bytes(&self) -> u64 {
        const ATTACHED: usize = 6;
        const RESIDENT: usize = 14;
        if self
            .tables
            .first()
            .is_none_or(|(first, file)| read_table(file) == *first)
        {
            return 0;
        }
        let table = fs::read_to_string("/proc/sysvipc/shm").unwrap_or_default();
        let rows = table
            .lines()
            .map(|line| Vec::from_iter(line.split_whitespace()));
        let detached = rows.filter(|row| row.get(ATTACHED) == Some(&"0"));
        detached
            .filter_map(|row| row.get(RESIDENT)?.parse::<u64>().ok())
            .sum()
    }
}
