//! The messages between the grader and a launcher: length-prefixed JSON, with descriptors attached.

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

#[derive(Debug, Serialize, Deserialize)]
pub enum LauncherRequest {
    /// Always the first.
    Prepare(LauncherSetup),
    Run {
        command: Box<Command>,
        /// `None` where it is the same as for the last run.
        access: Option<Arc<Access>>,
        /// The words that start a program from which the run is to be forked.
        parent: Option<Vec<String>>,
    },
    /// Asks whether a session has so far left anything that its next request could find.
    Inspect,
    /// Ends the run, if it has not ended. There is no reply of its own.
    Stop,
    /// The launcher exits in place of a reply.
    TouchMemory { bytes: u64 },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum LauncherReply {
    /// `pid` is the launcher's own, as the grader sees it.
    Prepared {
        isolation: Isolation,
        pid: i32,
    },
    /// Sent for sessions and talks only.
    Started,
    Inspected {
        is_untouched: bool,
    },
    /// Sent for talks only: the time is over, and what the program says from here on is of no account.
    Sampling,
    /// A spent launcher could not undo all that the run did, and must not get another.
    Ended {
        watched: RunReport,
        is_spent: bool,
    },
    /// The fork failed, or its ending is not to be trusted. The program is to be started as usual, with new streams.
    Unforked {
        is_spent: bool,
    },
    /// The program never started, so this is no verdict.
    Failed(String),
}

impl LauncherReply {
    pub fn unexpected(self) -> io::Error {
        match self {
            Self::Failed(cause) => io::Error::other(cause),
            other => io::Error::other(format!("the launcher answered {other:?}")),
        }
    }
}

pub struct Channel(pub UnixStream);

const DESCRIPTOR_SPACE: usize = rustix::cmsg_space!(ScmRights(6));

/// Returns how many of the bytes went.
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
