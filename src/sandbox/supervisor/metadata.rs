//! Changes of a file's mode, owner, times or length, where the run has the grader's own user and no mounts.
//!
//! Landlock would let those reach any file of that user. So the supervisor opens the file, sees where it really lies,
//! and makes the change itself through that descriptor, which the run cannot swap for another.

use std::{
    fs, io,
    os::fd::{AsRawFd, OwnedFd},
    path::{Path, PathBuf},
};

use rustix::{
    fs::{
        AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, UTIME_NOW, chmod, ftruncate, open,
        utimensat,
    },
    io::Errno,
};

use super::{Ability, Answer, RunFolders, Supervisor, Syscall, paths::base_folder_link};

/// How a call names its file.
enum Target {
    /// By a path in its first argument.
    Path,
    /// By a descriptor in its first argument.
    Descriptor,
    /// By a folder's descriptor and a path. The number is the index of the flags argument, if there is one.
    PathAt(Option<usize>),
}

/// What a call changes. Each variant holds the index of the first argument with the new value.
enum Change {
    Mode(usize),
    Owner(usize),
    /// The second field is the nanoseconds in one unit of a time's fraction, or 0 if the call takes whole seconds.
    Times(usize, i64),
    Length,
}

fn parse(name: &str) -> Option<(Target, Change)> {
    Some(match name {
        "chmod" => (Target::Path, Change::Mode(1)),
        "fchmod" => (Target::Descriptor, Change::Mode(1)),
        "fchmodat" => (Target::PathAt(None), Change::Mode(2)),
        "chown" | "lchown" | "chown32" | "lchown32" => (Target::Path, Change::Owner(1)),
        "fchown" | "fchown32" => (Target::Descriptor, Change::Owner(1)),
        "fchownat" => (Target::PathAt(Some(4)), Change::Owner(2)),
        "utime" => (Target::Path, Change::Times(1, 0)),
        "utimes" => (Target::Path, Change::Times(1, 1000)),
        "futimesat" => (Target::PathAt(None), Change::Times(2, 1000)),
        "utimensat" | "utimensat_time64" => (Target::PathAt(Some(3)), Change::Times(2, 1)),
        "truncate" | "truncate64" => (Target::Path, Change::Length),
        _ => return None,
    })
}

fn link_to(descriptor: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", descriptor.as_raw_fd()).into()
}

/// Where an open file lies now.
pub fn path_of(descriptor: &OwnedFd) -> io::Result<PathBuf> {
    fs::read_link(link_to(descriptor))
}

/// The path by which the supervisor reaches the call's file, and whether a link at its end is followed.
fn locate(call: &Syscall, target: Target) -> io::Result<(PathBuf, bool)> {
    let (start, path, follows) = match target {
        Target::Descriptor => return Ok((base_folder_link(call, Some(0)), true)),
        Target::Path => (None, call.path(0)?, !call.name.starts_with('l')),
        Target::PathAt(flags) => {
            let follows =
                flags.is_none_or(|flags| call.int(flags) & libc::AT_SYMLINK_NOFOLLOW == 0);
            (Some(0), call.path(1)?, follows)
        }
    };
    let own = Path::new("/proc").join(call.pid.to_string());
    Ok(
        match (path.strip_prefix("/proc/self"), path.as_os_str().is_empty()) {
            (Ok(rest), _) => (own.join(rest), follows),
            (_, true) if start.is_some() => (base_folder_link(call, start), true),
            (_, true) => (path, follows),
            (_, false) => (base_folder_link(call, start).join(path), follows),
        },
    )
}

/// Reads a call's new access and modification times. Returns `None` for a bad pointer.
fn times(call: &Syscall, index: usize, unit: i64) -> io::Result<Option<Timestamps>> {
    let fields = match call.arguments[index] {
        0 => vec![0, UTIME_NOW, 0, UTIME_NOW],
        _ => {
            let bytes = call.bytes(index, if unit == 0 { 16 } else { 32 })?;
            let fields = Vec::from_iter(
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|word| i64::from_ne_bytes(*word)),
            );
            match fields[..] {
                [access, change] if unit == 0 => vec![access, 0, change, 0],
                [a, b, c, d] => vec![a, b.saturating_mul(unit), c, d.saturating_mul(unit)],
                _ => return Ok(None),
            }
        }
    };
    let time = |at: usize| Timespec {
        tv_sec: fields[at],
        tv_nsec: fields[at + 1],
    };
    Ok(Some(Timestamps {
        last_access: time(0),
        last_modification: time(2),
    }))
}

impl Supervisor<'_> {
    /// Makes a metadata change for the run, if the file is one of its own. Returns `None` for any other kind of call.
    pub(super) fn on_metadata(
        &mut self,
        call: &Syscall,
        folders: &RunFolders,
    ) -> io::Result<Option<Answer>> {
        let Some((target, change)) = parse(call.name) else {
            return Ok(None);
        };
        if call.is_32_bit && matches!(change, Change::Times(..) | Change::Length) {
            return Ok(Some(self.refuse(
                call.name,
                Some(Ability::ThirtyTwoBitCalls),
                libc::EPERM,
            )));
        }
        let (path, follows) = locate(call, target)?;
        let flags = if follows {
            OFlags::PATH
        } else {
            OFlags::PATH | OFlags::NOFOLLOW
        };
        let file = match open(path, flags | OFlags::CLOEXEC, Mode::empty()) {
            Ok(file) => file,
            Err(cause) => return Ok(Some(Answer::Fail(cause.raw_os_error()))),
        };
        let (real, link) = (path_of(&file)?, link_to(&file));
        if !folders.holds(&real) {
            return Ok(Some(self.refuse(
                &format!("{} {}", call.name, real.display()),
                None,
                libc::EPERM,
            )));
        }
        let made = match change {
            // A file of root's must never become setuid.
            Change::Mode(index) => {
                chmod(&link, Mode::from_raw_mode(call.int(index) as u32 & 0o1777))
            }
            Change::Owner(index) => rustix::fs::fstat(&file).and_then(|metadata| {
                let stays = |index, id: u32| [-1, id as i32].contains(&call.int(index));
                (stays(index, metadata.st_uid) && stays(index + 1, metadata.st_gid))
                    .then_some(())
                    .ok_or(Errno::PERM)
            }),
            Change::Times(index, unit) => times(call, index, unit)?
                .ok_or(Errno::FAULT)
                .and_then(|times| utimensat(CWD, &link, &times, AtFlags::empty())),
            Change::Length => open(
                &link,
                OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC,
                Mode::empty(),
            )
            .and_then(|file| ftruncate(file, call.arguments[1])),
        };
        Ok(Some(made.map_or_else(
            |cause| Answer::Fail(cause.raw_os_error()),
            |()| Answer::Done,
        )))
    }
}
