//! The descriptor on which a seccomp filter passes calls to the supervisor, and takes its answers.

use std::{
    fs::File,
    io,
    os::{
        fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd},
        unix::{ffi::OsStringExt, fs::FileExt},
    },
    path::PathBuf,
};

use super::bpf::syscall_name;

/// The supervisor's end of a seccomp filter's user notifications.
pub struct Listener(OwnedFd);

/// A system call that is suspended until the supervisor answers it.
pub struct Syscall {
    id: u64,
    /// The thread that made it.
    pub pid: i32,
    pub name: &'static str,
    pub arguments: [u64; 6],
    pub is_32_bit: bool,
}

/// The supervisor's decision on a system call.
pub enum Answer {
    /// The kernel makes the call. What its pointers lead to may have changed meanwhile, so this must be safe whatever it is.
    Proceed,
    Fail(i32),
    /// It returns 0 without being made.
    Done,
    /// It returns a copy of this descriptor, which is closed on `exec` if the flag is set.
    Descriptor(OwnedFd, bool),
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Listener {
    pub fn new(descriptor: OwnedFd) -> Self {
        // Since Linux 6.6 the supervisor can be woken on the caller's own core, which is several times quicker.
        const SYNC_WAKE_UP: u64 = 1;
        // SAFETY: this request takes its flags by value.
        unsafe {
            libc::ioctl(
                descriptor.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS,
                SYNC_WAKE_UP,
            )
        };
        Self(descriptor)
    }

    /// Takes the next call, once the listener is readable. Returns `None` if the caller has been interrupted since.
    pub fn receive(&self) -> Option<Syscall> {
        // SAFETY: the kernel wants a zeroed notification, and fills in no more than that.
        let (status, notice) = unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            (
                libc::ioctl(
                    self.0.as_raw_fd(),
                    libc::SECCOMP_IOCTL_NOTIF_RECV,
                    &mut notice,
                ),
                notice,
            )
        };
        let (name, is_32_bit) = syscall_name(notice.data.arch, notice.data.nr);
        (status == 0).then(|| Syscall {
            id: notice.id,
            pid: notice.pid as i32,
            name,
            arguments: notice
                .data
                .args
                .map(|word| if is_32_bit { word & 0xffff_ffff } else { word }),
            is_32_bit,
        })
    }

    /// Resumes a call. Returns `false` if a descriptor could not be handed over, as before Linux 5.9. The call then
    /// fails.
    pub fn answer(&self, call: &Syscall, answer: Answer) -> bool {
        let mut response = libc::seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: 0,
            flags: 0,
        };
        let mut is_whole = true;
        match answer {
            Answer::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Answer::Fail(error) => response.error = -error,
            Answer::Done => {}
            Answer::Descriptor(descriptor, closes_on_exec) => {
                let request = libc::seccomp_notif_addfd {
                    id: call.id,
                    flags: 0,
                    srcfd: descriptor.as_raw_fd() as u32,
                    newfd: 0,
                    newfd_flags: if closes_on_exec {
                        libc::O_CLOEXEC as u32
                    } else {
                        0
                    },
                };
                // SAFETY: the request and both descriptors are live during the call.
                match unsafe {
                    libc::ioctl(
                        self.0.as_raw_fd(),
                        libc::SECCOMP_IOCTL_NOTIF_ADDFD,
                        &request,
                    )
                } {
                    ..0 => (response.error, is_whole) = (-libc::EACCES, false),
                    number => response.val = number.into(),
                }
            }
        }
        // SAFETY: the response is live during the call, which fails harmlessly if the caller is gone.
        unsafe {
            libc::ioctl(
                self.0.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_SEND,
                &response,
            )
        };
        is_whole
    }
}

impl Syscall {
    /// An argument of C's type `int`.
    pub fn int(&self, index: usize) -> i32 {
        self.arguments[index] as i32
    }

    /// Up to `most` bytes from where an argument points; fewer where the caller's memory ends.
    pub fn bytes(&self, index: usize, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; most];
        let memory = File::open(format!("/proc/{}/mem", self.pid))?;
        let length = memory
            .read_at(&mut bytes, self.arguments[index])
            .unwrap_or(0);
        bytes.truncate(length);
        Ok(bytes)
    }

    /// The text that an argument points at, which is empty for a bad pointer.
    pub fn path(&self, index: usize) -> io::Result<PathBuf> {
        let mut bytes = self.bytes(index, libc::PATH_MAX as usize)?;
        bytes.truncate(memchr::memchr(0, &bytes).unwrap_or(0));
        Ok(std::ffi::OsString::from_vec(bytes).into())
    }
}
