//! A session is a confined program that stays alive and answers many requests, such as a compiler server.
//!
//! Requests go to its standard input and replies come from descriptor 3, each as a length and that many bytes. Its
//! usage is measured from outside, so it cannot lie about it.

use std::{
    fs::File,
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::fd::AsFd,
    time::{Duration, Instant},
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{
    Command, LOG_BYTES, LauncherHandle, Sandbox, memory_file, procfs,
    protocol::{LauncherReply, LauncherRequest},
    read_ends,
};

/// The grader's handle on a running session. Dropping it kills the program.
pub struct Session {
    launcher: LauncherHandle,
    pid: i32,
    requests: PipeWriter,
    replies: PipeReader,
    log: File,
    log_seen: u64,
    most_bytes: u64,
}

/// A session's reply to one request, with what the request cost.
pub struct Answer {
    pub body: Vec<u8>,
    /// What the program printed since its last answer.
    pub log: Vec<u8>,
    /// The CPU time that the request took.
    pub cpu: Duration,
    pub peak_bytes: u64,
}

impl Sandbox {
    /// Starts a command as a session. Its time limit is ignored, since each request has a timeout of its own.
    pub fn open(&self, command: &Command) -> io::Result<Session> {
        let (their_input, requests) = io::pipe()?;
        let (replies, their_output) = io::pipe()?;
        rustix::io::ioctl_fionbio(&requests, true)?;
        let log = memory_file()?;
        let mut command = command.clone();
        command.bounds.time = None;
        let most_bytes = command.bounds.output_bytes;
        let streams = [
            their_input.as_fd(),
            log.as_fd(),
            log.as_fd(),
            their_output.as_fd(),
        ];
        let mut launcher = self.launch(&command, None, &streams)?;
        let pid = *launcher.started()?.find().first().ok_or_else(ended)?;
        Ok(Session {
            launcher,
            pid,
            requests,
            replies,
            log,
            log_seen: 0,
            most_bytes,
        })
    }
}

fn ended() -> io::Error {
    io::Error::other("the program ended")
}

impl Session {
    /// Sends a request and waits for the reply. It fails if the program ends, prints too much, or takes longer than
    /// `timeout` by the wall clock.
    pub fn ask(&mut self, request: &[u8], timeout: Duration) -> io::Result<Answer> {
        let deadline = Instant::now() + timeout;
        let cpu_before = self.cpu()?;
        let frame = [&(request.len() as u32).to_le_bytes()[..], request].concat();
        let mut unsent = frame.as_slice();
        let mut reply = Vec::new();
        let mut chunk = [0; 1 << 16];
        loop {
            if let Some((length, body)) = reply.split_first_chunk() {
                let length = u32::from_le_bytes(*length) as usize;
                if length as u64 > self.most_bytes || body.len() > length {
                    return Err(io::Error::other("a malformed reply"));
                } else if body.len() == length {
                    break;
                }
            }
            let left = deadline
                .checked_duration_since(Instant::now())
                .ok_or(io::ErrorKind::TimedOut)?;
            let writable = if unsent.is_empty() {
                PollFlags::empty()
            } else {
                PollFlags::OUT
            };
            let mut watched = [
                PollFd::new(&self.launcher.channel.0, PollFlags::IN),
                PollFd::new(&self.replies, PollFlags::IN),
                PollFd::new(&self.requests, writable),
            ];
            poll(
                &mut watched,
                Some(&Timespec::try_from(left).map_err(io::Error::other)?),
            )?;
            match watched.map(|watched| !watched.revents().is_empty()) {
                [true, _, _] => return Err(ended()),
                [_, true, _] => {
                    let read = self.replies.read(&mut chunk)?;
                    reply.extend_from_slice(&chunk[..read]);
                }
                [_, _, true] => unsent = &unsent[self.requests.write(unsent)?..],
                _ => {}
            }
        }
        let log_size = self.log.metadata()?.len();
        if log_size > self.most_bytes {
            return Err(io::Error::other("too much output"));
        }
        let log = read_ends(&self.log, self.log_seen, LOG_BYTES)?;
        self.log_seen = log_size;
        let cpu = self.cpu()?.saturating_sub(cpu_before);
        Ok(Answer {
            body: reply.split_off(4),
            log,
            cpu,
            peak_bytes: self.peak_bytes()?,
        })
    }

    /// All the CPU time so far.
    pub fn cpu(&self) -> io::Result<Duration> {
        procfs::cpu_time(self.pid).ok_or_else(ended)
    }

    fn peak_bytes(&self) -> io::Result<u64> {
        procfs::size_in(&procfs::process_folder(self.pid).join("status"), "VmHWM:")
            .ok_or_else(ended)
    }

    /// Whether it has so far started no process, written no file and used no network. If it has, its next request
    /// could find the traces, and its time and memory are not all counted.
    pub fn is_untouched(&mut self) -> bool {
        let asked = self.launcher.channel.send(&LauncherRequest::Inspect, &[]);
        let reply = asked.and_then(|()| self.launcher.reply());
        matches!(reply, Ok(LauncherReply::Inspected { is_untouched: true }))
    }
}
