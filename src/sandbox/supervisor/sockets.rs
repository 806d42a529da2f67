//! Handles the socket calls of a run that has no network namespace.
//!
//! Such a run gets a dummy in place of a real internet socket. That way it goes on to say which address it wants, which
//! decides whose fault the failure is: an offline machine allows listening on loopback, but not reaching the internet.

use std::{
    ffi::OsStr,
    io,
    net::{IpAddr, SocketAddr},
    os::unix::ffi::OsStrExt,
    path::Path,
};

use rustix::net::{AddressFamily, SocketFlags, SocketType, socketpair};

use super::{Ability, Answer, RunFolders, Supervisor, Syscall};
use crate::sandbox::confinement::Guarantees;

/// The longest root of a run's folders that leaves room for a Unix socket. A socket's path may have 107 bytes, of which
/// libraries take about half for a name in `TMPDIR`.
const LONGEST_ROOT: usize = 60;

/// The socket address that a call names.
enum Address {
    Internet(SocketAddr),
    /// A Unix socket's path, and whether it lies where this run could have made it.
    Unix(String, bool),
    /// A Unix socket's name that lies in no folder, and that the whole machine shares.
    Abstract(String),
    Other,
}

/// Reads the address at argument `index`, whose length is the next argument.
fn address(call: &Syscall, index: usize, folders: &RunFolders) -> io::Result<Address> {
    let bytes = call.bytes(index, (call.arguments[index + 1] as usize).min(128))?;
    let Some((family, rest)) = bytes.split_first_chunk() else {
        return Ok(Address::Other);
    };
    let internet = |host: Option<IpAddr>| {
        let port = rest.first_chunk().copied().map(u16::from_be_bytes);
        host.zip(port)
            .map_or(Address::Other, |pair| Address::Internet(pair.into()))
    };
    Ok(match (i32::from(u16::from_ne_bytes(*family)), rest) {
        (libc::AF_INET, [_, _, host @ ..]) => {
            internet(host.first_chunk::<4>().map(|&host| host.into()))
        }
        (libc::AF_INET6, [_, _, _, _, _, _, host @ ..]) => {
            internet(host.first_chunk::<16>().map(|&host| host.into()))
        }
        (libc::AF_UNIX, []) => Address::Abstract(String::new()),
        (libc::AF_UNIX, [0, name @ ..]) => Address::Abstract(String::from_utf8_lossy(name).into()),
        (libc::AF_UNIX, name) => {
            let path = Path::new(OsStr::from_bytes(
                name.split(|&byte| byte == 0).next().unwrap_or(name),
            ));
            Address::Unix(
                path.display().to_string(),
                path.is_relative() || folders.holds(path),
            )
        }
        _ => Address::Other,
    })
}

/// Makes a socket whose peer is closed, so nothing that is sent on it arrives anywhere.
fn dummy_socket(kind: i32) -> io::Result<Answer> {
    let mut flags = SocketFlags::CLOEXEC;
    flags.set(SocketFlags::NONBLOCK, kind & libc::SOCK_NONBLOCK != 0);
    let (end, _) = socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, flags, None)?;
    Ok(Answer::Descriptor(end, kind & libc::SOCK_CLOEXEC != 0))
}

impl Supervisor<'_> {
    fn make_socket(
        &mut self,
        call: &Syscall,
        guarantees: Guarantees,
        folders: &RunFolders,
    ) -> io::Result<Answer> {
        let (family, kind) = (call.int(0), call.int(1));
        if family != libc::AF_UNIX {
            self.has_internet_socket = true;
            return dummy_socket(kind);
        }
        // A library that finds its path too long makes no further call. The C library's own sockets never block.
        if folders.root().as_os_str().len() > LONGEST_ROOT && kind & libc::SOCK_NONBLOCK == 0 {
            self.note("a short path for a Unix socket", Some(Ability::UnixSockets));
        }
        match guarantees.confines_unix_sockets
            || [libc::SOCK_STREAM, libc::SOCK_SEQPACKET].contains(&(kind & 0xf))
        {
            true => Ok(Answer::Proceed),
            false => dummy_socket(kind),
        }
    }

    fn use_address(&mut self, name: &str, address: Address, guarantees: Guarantees) -> Answer {
        let binds = name == "bind";
        match address {
            Address::Internet(address) => {
                let (what, host) = (format!("{name} {address}"), address.ip().to_canonical());
                match (host.is_loopback() || host.is_unspecified(), name) {
                    // Had it tried to listen there, that would have been noted. So nobody would answer anywhere.
                    (true, "connect") => self.refuse(&what, None, libc::ECONNREFUSED),
                    // Libraries do this to see whether there is IPv6. It matters only to a program that asks for the port.
                    (true, "bind") if address.port() == 0 => {
                        self.unused_bind = Some(what);
                        Answer::Done
                    }
                    (true, _) => self.refuse(&what, Some(Ability::Loopback), libc::EACCES),
                    (false, "bind") => self.refuse(&what, None, libc::EADDRNOTAVAIL),
                    (false, _) => self.refuse(&what, None, libc::ENETUNREACH),
                }
            }
            Address::Unix(_, true) if guarantees.confines_unix_sockets => Answer::Proceed,
            Address::Unix(path, _) if binds => self.refuse(
                &format!("bind {path}"),
                Some(Ability::UnixSockets),
                libc::EACCES,
            ),
            // The C library looks for services of the machine's this way.
            Address::Unix(..) => Answer::Fail(libc::ENOENT),
            Address::Abstract(own) => self.refuse(
                &format!("{name} @{own}"),
                binds.then_some(Ability::Loopback),
                libc::ECONNREFUSED,
            ),
            Address::Other => Answer::Fail(libc::EAFNOSUPPORT),
        }
    }

    /// Answers a socket call. Returns `None` for any other kind of call.
    pub(super) fn on_sockets(
        &mut self,
        call: &Syscall,
        guarantees: Guarantees,
        folders: &RunFolders,
    ) -> io::Result<Option<Answer>> {
        Ok(Some(match call.name {
            "socketcall" => self.refuse("a socket", Some(Ability::ThirtyTwoBitCalls), libc::EACCES),
            "socket" => self.make_socket(call, guarantees, folders)?,
            "socketpair" => self.refuse(
                "a pair of datagram sockets",
                Some(Ability::UnixSockets),
                libc::EACCES,
            ),
            "bind" | "connect" => {
                self.use_address(call.name, address(call, 1, folders)?, guarantees)
            }
            "sendto" => self.use_address(call.name, address(call, 4, folders)?, guarantees),
            "getsockname" => {
                if let Some(what) = self.unused_bind.take() {
                    self.note(&what, Some(Ability::Loopback));
                }
                Answer::Proceed
            }
            "listen" => {
                // An internet socket may listen without a bind. No socket that the run can have then listens anywhere.
                if self.has_internet_socket {
                    self.note("listen", Some(Ability::Loopback));
                }
                Answer::Proceed
            }
            _ => return Ok(None),
        }))
    }
}
