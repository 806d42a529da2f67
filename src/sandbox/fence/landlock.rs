//! The kernel holds each run to a list of paths.

use std::{
    ffi::CStr,
    io,
    os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd},
    path::PathBuf,
};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};

use rustix::{
    fs::{Mode, OFlags},
    thread::{CapabilitySet, capabilities, set_capabilities},
};

use super::{Command, Failure};

pub fn abi() -> io::Result<i32> {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call takes a null pointer and a zero size, and only returns a number.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            std::ptr::null::<u8>(),
            0usize,
            ASK_VERSION,
        )
    };
    if version < 1 {
        Err(io::Error::last_os_error())
    } else {
        Ok(version as i32)
    }
}

/// Keeps the last rule set, since one submission's cases follow each other.
#[derive(Default)]
pub struct Rulesets {
    last: Option<(Vec<PathBuf>, Vec<PathBuf>, OwnedFd)>,
    /// That run added a rule for `/proc` to it.
    is_widened: bool,
}

impl Rulesets {
    pub fn get(&mut self, command: &Command) -> io::Result<Rules<'_>> {
        let entry = match self.last.take() {
            Some(last) if !self.is_widened && last.0 == command.read && last.1 == command.write => {
                last
            }
            _ => {
                // The crate is best-effort: it gives no descriptor where nothing would be enforced.
                let ruleset = with_scopes_or_without(|is_scoped| build(command, is_scoped))
                    .map_err(io::Error::other)?;
                let ruleset =
                    ruleset.ok_or_else(|| io::Error::other("Landlock would enforce nothing"))?;
                (command.read.clone(), command.write.clone(), ruleset)
            }
        };
        self.is_widened = own_proc(command).is_some();
        Ok(Rules {
            ruleset: self.last.insert(entry).2.as_fd(),
            own_proc: own_proc(command),
        })
    }
}

pub struct Rules<'r> {
    pub(super) ruleset: BorrowedFd<'r>,
    own_proc: Option<&'static CStr>,
}

impl Rules<'_> {
    pub fn enter(&self) -> Result<(), Failure> {
        if let Some(path) = self.own_proc {
            allow_reading(self.ruleset, path).map_err(|cause| ("open its maps to it", cause))?;
        }
        // SAFETY: the call takes a live rule set descriptor and no pointers.
        match unsafe {
            libc::syscall(
                libc::SYS_landlock_restrict_self,
                self.ruleset.as_raw_fd(),
                0,
            )
        } {
            ..0 => Err(("apply Landlock", io::Error::last_os_error())),
            _ => Ok(()),
        }
    }
}

/// Root keeps only the right to pass through other users' folders, where a workspace may lie.
/// Landlock still decides what is read.
pub fn drop_capabilities() -> io::Result<()> {
    let mut sets = capabilities(None)?;
    sets.permitted &= CapabilitySet::DAC_READ_SEARCH;
    sets.effective &= CapabilitySet::DAC_READ_SEARCH;
    sets.inheritable = CapabilitySet::empty();
    Ok(set_capabilities(None, sets)?)
}

/// RHEL 9 claims an ABI with scopes, and refuses them. The seccomp filters forbid the same.
fn with_scopes_or_without<T, E>(build: impl Fn(bool) -> Result<T, E>) -> Result<T, E> {
    build(true).or_else(|_| build(false))
}

/// What of `/proc` a run may read. A sanitizer reads its options, maps and threads there, in each process.
fn own_proc(command: &Command) -> Option<&'static CStr> {
    match (command.is_sanitized, command.may_spawn) {
        (true, true) => Some(c"/proc/"),
        (true, false) => Some(c"/proc/self/"),
        _ => command.reads_own_maps.then_some(c"/proc/self/maps"),
    }
}

/// Called by the child, since `/proc/self` is another folder for each process. It allocates nothing.
fn allow_reading(ruleset: BorrowedFd, path: &CStr) -> io::Result<()> {
    #[repr(C, packed)]
    struct PathBeneath {
        allowed_access: u64,
        parent_fd: i32,
    }
    const RULE_PATH_BENEATH: libc::c_int = 1;
    let opened = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let listing = if path.to_bytes().ends_with(b"/") {
        AccessFs::ReadDir as u64
    } else {
        0
    };
    let rule = PathBeneath {
        allowed_access: AccessFs::ReadFile as u64 | listing,
        parent_fd: opened.as_raw_fd(),
    };
    // SAFETY: `rule` has the kernel's layout, and it and both descriptors are live during the call.
    let outcome = unsafe {
        libc::syscall(
            libc::SYS_landlock_add_rule,
            ruleset.as_raw_fd(),
            RULE_PATH_BENEATH,
            &raw const rule,
            0,
        )
    };
    if outcome < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}

fn build(command: &Command, is_scoped: bool) -> Result<Option<OwnedFd>, RulesetError> {
    let abi = ABI::V6;
    let read = AccessFs::from_read(abi);
    let write =
        AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSym);
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?;
    let ruleset = if is_scoped {
        ruleset.scope(Scope::from_all(abi))?
    } else {
        ruleset
    };
    Ok(ruleset
        .create()?
        .add_rules(path_beneath_rules(&command.read, read))?
        .add_rules(path_beneath_rules(&command.write, write))?
        .add_rules(path_beneath_rules(
            ["/dev/null"],
            AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate,
        ))?
        .into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_kernel_that_refuses_scopes_gets_rules_without() {
        let refusing = |is_scoped| {
            if is_scoped {
                Err("EINVAL")
            } else {
                Ok("plain")
            }
        };
        assert_eq!(super::with_scopes_or_without(refusing), Ok("plain"));
        assert_eq!(super::with_scopes_or_without(Ok::<bool, ()>), Ok(true));
    }
}
