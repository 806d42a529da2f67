//! A fork server starts a language's runtime once, and forks each run from it, which saves the start-up time.
//!
//! A launcher keeps one server, confined as a run is. The server runs only the grader's code and installed libraries, never a
//! student's. Each
//! fork becomes the launcher's child, so it is monitored like any other run. It cannot look into the server: either it
//! applies Landlock's rules a second time, or the server has made itself undumpable. Nothing that goes wrong here is a
//! fault, because the program is then started normally.
//!
//! The server has a packet socket as descriptor 3, with this protocol:
//!
//! 1. The launcher says whether there is Landlock. The server sends the microseconds that its runtime took to start.
//!
//! 2. For each run, the launcher sends the folder and the arguments, separated by zero bytes. It attaches a socket for
//!    that run alone, the rule set if there is one, and the streams.
//!
//! 3. The server forks twice, and answers once the process in between has ended.
//!
//! 4. On its own socket, the fork sends its id, waits for a reply, and answers once it is confined.

use std::{
    io,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    str::FromStr,
    time::{Duration, Instant},
};

use rustix::{
    net::{AddressFamily, SocketFlags, SocketType, socketpair},
    process::{Pid, Signal, WaitOptions, kill_process, waitpid},
};

use super::{
    Command, Ending, Facts, Place, RunLimits, SegmentLimits, Stop,
    command::ROOT_MARK,
    monitor::{Run, RunReport},
    procfs,
    protocol::send_with,
};

const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_RUN: Duration = Duration::from_secs(24 * 3600);
/// The size of the server's receive buffer.
const MAX_REQUEST_BYTES: usize = 1 << 16;

impl Command {
    /// Whether a fork server may serve this command. An environment variable that names the run's own folders rules it
    /// out, since the server could then load a student's code as it starts.
    pub(super) fn may_be_forked(&self) -> bool {
        !self.is_sanitized
            && !self.is_traced
            && !self.has_pipes
            && !self.env.iter().any(|text| text.contains(ROOT_MARK))
    }

    /// The command that starts this run's fork server, which is the same for all programs of a problem.
    pub(super) fn fork_server_command(&self, argv: Vec<String>) -> Self {
        Self {
            argv,
            given: Vec::new(),
            keep: None,
            // These grow with the number of tests to run. In the server they only set the limit on CPU time, which is a last resort.
            bounds: RunLimits {
                laps: self.bounds.laps.map(|laps| SegmentLimits {
                    total: LONGEST_RUN.max(laps.total),
                    ..laps
                }),
                ..self.bounds
            },
            ..self.clone()
        }
    }
}

/// The launcher's handle on a running fork server.
pub struct ForkServer {
    pub pid: Pid,
    socket: OwnedFd,
    /// The runtime's start-up time. It is charged to every fork, as it would be to a run that started normally.
    start_up: Duration,
    resident_bytes: u64,
}

fn packet_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    Ok(socketpair(
        AddressFamily::UNIX,
        SocketType::SEQPACKET,
        SocketFlags::CLOEXEC,
        None,
    )?)
}

/// Reads and parses the next packet. It fails if the sender has ended or is silent, or if the grader sends a request.
fn receive<T: FromStr>(socket: &OwnedFd, run: &mut Run) -> io::Result<T> {
    let mut packet = [0; 32];
    let length = match run.wait_for(socket.as_fd(), Some(REPLY_TIMEOUT)) {
        true => rustix::io::read(socket, &mut packet)?,
        false => 0,
    };
    let text = str::from_utf8(&packet[..length])
        .ok()
        .filter(|text| !text.is_empty());
    text.and_then(|text| text.parse().ok())
        .ok_or_else(|| io::Error::other("no answer"))
}

fn ruleset<'s>(run: &Run<'s>) -> Option<BorrowedFd<'s>> {
    Some(
        run.supervisor
            .spawner
            .restrictions
            .as_ref()?
            .ruleset
            .as_ref()?
            .as_fd(),
    )
}

impl ForkServer {
    /// Starts the server. It borrows the first run's streams, since a runtime sets its buffers up by their kind, and
    /// then lets go of them. After an error, the caller kills it along with the run.
    pub fn start(command: &Command, first: &[OwnedFd], run: &mut Run) -> io::Result<Self> {
        let (socket, theirs) = packet_pair()?;
        let standard = first.iter().take(3).map(OwnedFd::try_clone);
        let mut streams = standard.collect::<io::Result<Vec<_>>>()?;
        streams.push(theirs);
        send_with(
            socket.as_fd(),
            if ruleset(run).is_some() {
                b"landlock"
            } else {
                b"none"
            },
            &[],
        )?;
        // In the working folder it would find a student's modules.
        let pid = run.spawn(command, "/", &streams)?;
        streams.pop();
        let start_up = Duration::from_micros(receive(&socket, run)?);
        run.supervisor.reset();
        let process = procfs::stat(&procfs::process_folder(pid.as_raw_pid()))
            .filter(|process| process.threads == 1);
        let is_unused = |file| rustix::fs::tell(file) == Ok(0);
        match process {
            Some(process) if streams.iter().all(is_unused) => Ok(Self {
                pid,
                socket,
                start_up,
                resident_bytes: process.resident_bytes,
            }),
            _ => Err(io::Error::other("a fork would lack part of its start")),
        }
    }

    /// Kills and reaps the server. The launcher must not have reaped it yet, or its id could be another process's.
    pub fn end(self) {
        let _ = kill_process(self.pid, Signal::KILL);
        let _ = waitpid(Some(self.pid), WaitOptions::empty());
    }

    /// Asks the server for a fork, and returns the fork's id once it is confined.
    fn fork(&self, command: &Command, streams: &[OwnedFd], run: &mut Run) -> io::Result<Pid> {
        let folder = Place::Work.path();
        let fields = [&folder].into_iter().chain(&command.argv);
        let request = Vec::from_iter(fields.map(|text| run.translate(text))).join("\0");
        if request.len() >= MAX_REQUEST_BYTES {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let (run_socket, theirs) = packet_pair()?;
        let mut attached = vec![theirs.as_fd()];
        attached.extend(ruleset(run));
        attached.extend(streams.iter().map(AsFd::as_fd));
        // Where signals are not scoped, the last run may have stopped it.
        kill_process(self.pid, Signal::CONT)?;
        send_with(self.socket.as_fd(), request.as_bytes(), &attached)?;
        receive::<String>(&self.socket, run)?;
        drop(theirs);

        let pid = receive::<u32>(&run_socket, run)?;
        let pid = Pid::from_raw(pid as i32).ok_or(io::ErrorKind::InvalidData)?;
        send_with(run_socket.as_fd(), b"adopted", &[])?;
        receive::<String>(&run_socket, run).map(|_| pid)
    }

    /// Forks a run and monitors it to its end. Returns `None` if a normal start might have ended differently.
    pub fn run(
        &self,
        command: &Command,
        streams: &[OwnedFd],
        run: &mut Run,
    ) -> io::Result<Option<RunReport>> {
        let pid = self.fork(command, streams, run)?;
        run.started = Instant::now();
        let mut watched = run.watch(pid, command, streams, 1)?;
        let own = watched.facts;
        watched.facts = Facts {
            time: own.time + self.start_up,
            cpu: own.cpu + self.start_up,
            peak_bytes: own.peak_bytes.max(self.resident_bytes),
            ..own
        };
        for checkpoint in &mut watched.marks {
            checkpoint.time += self.start_up;
            checkpoint.cpu += self.start_up;
            checkpoint.wall += self.start_up;
        }
        // A fork's size lacks the pages of the runtime's files that it has not touched itself.
        let is_well_within = own.peak_bytes + self.resident_bytes <= command.bounds.memory_bytes;
        let is_plain = matches!(own.ending, Ending::Exited(_) | Ending::Stopped(Stop::Time));
        Ok((is_plain && is_well_within).then_some(watched))
    }
}
