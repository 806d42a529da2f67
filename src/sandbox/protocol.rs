//! The protocol between the grader and a launcher.
//!
//! Messages are length-prefixed JSON on a Unix socket. A run's streams travel with its request as attached file
//! descriptors, so its input and output never pass through the launcher.

use std::{
    io::{self, IoSlice, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        unix::net::UnixStream,
    },
    sync::Arc,
};

use rustix::{
    io::retry_on_intr,
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Command, Isolation, access::Access, confinement::LauncherSetup, monitor::RunReport};

/// A message from the grader to a launcher.
#[derive(Debug, Serialize, Deserialize)]
pub enum LauncherRequest {
    /// Sets up the launcher's confinement. It is always the first request.
    Prepare(LauncherSetup),
    /// Starts a run, whose streams are attached to the message.
    Run {
        command: Box<Command>,
        /// `None` where it is the same as for the last run.
        access: Option<Arc<Access>>,
        /// The command line of the fork server that the run is to be forked from, if any.
        parent: Option<Vec<String>>,
    },
    /// Asks whether a session has so far left anything that its next request could find.
    Inspect,
    /// Ends the run, if it has not ended. There is no reply of its own.
    Stop,
    /// Has the launcher touch this much memory. It then exits instead of replying.
    TouchMemory { bytes: u64 },
}

/// A message from a launcher to the grader.
#[derive(Debug, Serialize, Deserialize)]
pub enum LauncherReply {
    /// The launcher is ready. `pid` is its process id as the grader sees it.
    Prepared { isolation: Isolation, pid: i32 },
    /// The program is running. It is sent only for sessions and interactive runs.
    Started,
    /// The answer to [`LauncherRequest::Inspect`].
    Inspected { is_untouched: bool },
    /// An interactive run's time is up and its stack is being sampled, so its further output must be ignored.
    Sampling,
    /// The run is over. A *spent* launcher could not undo all that the run did, and must not get another run.
    Ended { watched: RunReport, is_spent: bool },
    /// The fork failed, or its result cannot be trusted. The grader must start the program normally, with new streams.
    Unforked { is_spent: bool },
    /// The program never started, so this is no verdict.
    Failed(String),
}

impl LauncherReply {
    /// Makes the error for a reply that the protocol does not allow at this point.
    pub fn unexpected(self) -> io::Error {
        match self {
            Self::Failed(cause) => io::Error::other(cause),
            other => io::Error::other(format!("the launcher answered {other:?}")),
        }
    }
}

/// One end of the socket between the grader and a launcher.
pub struct Channel(pub UnixStream);

const DESCRIPTOR_SPACE: usize = rustix::cmsg_space!(ScmRights(6));

/// Sends bytes with descriptors attached, and returns how many of the bytes were sent.
pub fn send_with(
    socket: BorrowedFd,
    bytes: &[u8],
    descriptors: &[BorrowedFd],
) -> io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        attached.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    let bytes = [IoSlice::new(bytes)];
    Ok(retry_on_intr(|| {
        sendmsg(socket, &bytes, &mut attached, SendFlags::NOSIGNAL)
    })?)
}

impl Channel {
    pub fn send(&self, message: &impl Serialize, descriptors: &[BorrowedFd]) -> io::Result<()> {
        let body = serde_json::to_vec(message)?;
        let frame = [&(body.len() as u32).to_le_bytes()[..], &body].concat();
        let sent = send_with(self.0.as_fd(), &frame, descriptors)?;
        (&self.0).write_all(&frame[sent..])
    }

    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        let mut length = [0; 4];
        let mut space = [MaybeUninit::uninit(); DESCRIPTOR_SPACE];
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::WAITALL;
        let received = retry_on_intr(|| {
            recvmsg(
                &self.0,
                &mut [IoSliceMut::new(&mut length)],
                &mut attached,
                flags,
            )
        })?;
        if received.bytes != length.len() {
            return Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "the launcher process is gone",
            ));
        }
        let mut descriptors = Vec::new();
        for message in attached.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                descriptors.extend(rights);
            }
        }
        let mut body = vec![0; u32::from_le_bytes(length) as usize];
        (&self.0).read_exact(&mut body)?;
        Ok((serde_json::from_slice(&body)?, descriptors))
    }
}
