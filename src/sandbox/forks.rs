//! Runs that are forked from a parent which has already started their runtime.
//!
//! A launcher keeps one parent, under Landlock but without a run's own filter. It is our code, and is never given a
//! program's. Each fork becomes the launcher's child and takes on all that any run has, so it is watched as any other.
//! Whatever goes wrong here is no fault: the program is then started as usual.
//!
//! The parent has a packet socket as descriptor 3, and first sends the microseconds that its runtime took to start.
//! For each run it gets the folder and the arguments, parted by zero bytes, with these attached: a socket for that run
//! alone, the rule set and the streams. It forks twice, and answers once the process in between has ended. On its own
//! socket the fork sends its id, gets its seccomp filter, and answers once it is confined.

use std::{
    io,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    str::FromStr,
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    net::{AddressFamily, SocketFlags, SocketType, socketpair},
    process::{Pid, Signal, getpid, kill_process, set_child_subreaper},
};

use super::{
    Command, Ending, Facts, Stop,
    channel::{Channel, send_with},
    fence::Gate,
    procfs::Reading,
    spawn::{Confinement, spawn},
    syscalls::fill_in,
    watch::{ChildExits, Watched, end, watch},
};

const PATIENCE: Timespec = Timespec {
    tv_sec: 10,
    tv_nsec: 0,
};
/// As much as the parent reads at once.
const MOST_REQUEST_BYTES: usize = 1 << 16;

impl Command {
    /// What the parent of this run is started as, which is the same for all builds in one folder. A run that may do
    /// more than read has none.
    pub(super) fn of_parent(&self, argv: Vec<String>) -> Option<Self> {
        let builds = self.cwd.parent()?.to_owned();
        let mut parent = Self {
            argv,
            cwd: "/".into(),
            ..self.clone()
        };
        parent.read.retain(|path| *path != self.cwd);
        parent.read.push(builds);
        // It could load a program's code from there as it starts.
        let own = self.cwd.to_str()?;
        let mut words = parent.argv.iter().chain(&parent.env);
        let names_build = words.any(|word| word.contains(own));
        (self.write.is_empty() && !self.may_spawn && !self.is_sanitized && !names_build)
            .then_some(parent)
    }
}

pub struct Parent {
    pid: Pid,
    socket: OwnedFd,
    /// Charged to every run, as a start of its own would be.
    start_up: Duration,
    resident_bytes: u64,
}

impl Drop for Parent {
    fn drop(&mut self) {
        let _ = end(self.pid);
    }
}

fn packet_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    Ok(socketpair(
        AddressFamily::UNIX,
        SocketType::SEQPACKET,
        SocketFlags::CLOEXEC,
        None,
    )?)
}

/// The next packet, unless the sender has ended or the grader has something to say.
fn receive<T: FromStr>(socket: &OwnedFd, owner: &Channel) -> io::Result<T> {
    let mut watched = [socket.as_fd(), owner.0.as_fd()]
        .map(|socket| PollFd::from_borrowed_fd(socket, PollFlags::IN));
    poll(&mut watched, Some(&PATIENCE))?;
    let mut packet = [0; 32];
    let length = match watched[0].revents().is_empty() {
        true => 0,
        false => rustix::io::read(socket, &mut packet)?,
    };
    let text = str::from_utf8(&packet[..length])
        .ok()
        .filter(|_| length > 0);
    text.and_then(|text| text.parse().ok())
        .ok_or_else(|| io::Error::other("no answer"))
}

impl Parent {
    /// It borrows the first run's streams, since a runtime sets its buffers up by their kind, and then lets go of them.
    pub fn start(
        command: &Command,
        gate: Gate,
        first: &[OwnedFd],
        owner: &Channel,
    ) -> io::Result<Self> {
        let (socket, theirs) = packet_pair()?;
        let standard = first.iter().take(3).map(OwnedFd::try_clone);
        let mut streams = standard.collect::<io::Result<Vec<_>>>()?;
        streams.push(theirs);
        let filters = Vec::new();
        let mut parent = Self {
            pid: spawn(command, &streams, Some(Confinement { gate, filters }))?,
            socket,
            start_up: Duration::ZERO,
            resident_bytes: 0,
        };
        streams.pop();
        parent.start_up = Duration::from_micros(receive(&parent.socket, owner)?);
        let reading = Reading::take(parent.pid, false);
        parent.resident_bytes = reading.resident_bytes;
        let is_unused = |file| rustix::fs::tell(file) == Ok(0);
        if reading.threads != 1 || !streams.iter().all(is_unused) {
            return Err(io::Error::other("a fork would lack part of its start"));
        }
        Ok(parent)
    }

    /// Returns once the fork is confined.
    fn fork(
        &self,
        command: &Command,
        streams: &[OwnedFd],
        confinement: Confinement,
        owner: &Channel,
    ) -> io::Result<Pid> {
        let arguments = command.argv.iter().map(String::as_bytes);
        let words = [command.cwd.as_os_str().as_encoded_bytes()].into_iter();
        let request = Vec::from_iter(words.chain(arguments)).join(&0);
        let (Some(ruleset), [filter], ..MOST_REQUEST_BYTES) = (
            confinement.gate.ruleset(),
            &confinement.filters[..],
            request.len(),
        ) else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        let (line, theirs) = packet_pair()?;
        let mut attached: Vec<BorrowedFd> = vec![theirs.as_fd(), ruleset];
        attached.extend(streams.iter().map(AsFd::as_fd));

        // Only for now, or a compiler's orphans would be ours too.
        set_child_subreaper(Some(getpid()))?;
        let forked = send_with(self.socket.as_fd(), &request, &attached)
            .and_then(|_| receive::<String>(&self.socket, owner));
        set_child_subreaper(None)?;
        forked?;
        drop(theirs);

        let pid = receive::<u32>(&line, owner)?;
        let pid = Pid::from_raw(pid as i32).ok_or(io::ErrorKind::InvalidData)?;
        let mut filter = filter.clone();
        fill_in(&mut filter, pid);
        let steps = filter.iter().flat_map(|step| {
            let ([a, b], [c, d, e, f]) = (step.code.to_ne_bytes(), step.k.to_ne_bytes());
            [a, b, step.jt, step.jf, c, d, e, f]
        });
        let confined = send_with(line.as_fd(), &Vec::from_iter(steps), &[])
            .and_then(|_| receive::<String>(&line, owner));
        if confined.is_err() {
            let _ = kill_process(pid, Signal::KILL);
            end(pid)?;
        }
        confined.map(|_| pid)
    }

    /// `None` where a start of its own might have ended otherwise.
    pub fn run(
        &self,
        command: &Command,
        streams: &[OwnedFd],
        confinement: Confinement,
        owner: &Channel,
        exits: &ChildExits,
    ) -> io::Result<Option<Watched>> {
        let pid = self.fork(command, streams, confinement, owner)?;
        let mut watched = watch(pid, command, &streams[1..], owner, exits)?;
        let own = watched.facts;
        watched.facts = Facts {
            time: own.time + self.start_up,
            cpu: own.cpu + self.start_up,
            peak_bytes: own.peak_bytes.max(self.resident_bytes),
            ..own
        };
        // A fork's size lacks the pages of the runtime's files that it has not touched itself.
        let is_well_within = own.peak_bytes + self.resident_bytes <= command.bounds.memory_bytes;
        let is_plain = matches!(own.ending, Ending::Exited(_) | Ending::Stopped(Stop::Time));
        Ok((is_plain && is_well_within).then_some(watched))
    }
}
