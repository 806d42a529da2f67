//! Which files a run may touch: Landlock rule sets.

use std::{
    io,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    path::PathBuf,
};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};

use super::Command;

/// What any dynamically linked program reads.
pub fn system_paths() -> impl Iterator<Item = PathBuf> {
    let paths = "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache /etc/localtime /usr/share/zoneinfo \
                 /dev/random /dev/urandom /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage";
    paths.split_whitespace().map(PathBuf::from)
}

pub fn landlock_abi() -> io::Result<i32> {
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
}

impl Rulesets {
    pub fn get(&mut self, command: &Command) -> io::Result<BorrowedFd<'_>> {
        let entry = match self.last.take() {
            Some(last) if last.0 == command.read && last.1 == command.write => last,
            _ => {
                // The crate is best-effort: it gives no descriptor where nothing would be enforced.
                let ruleset = build(command).map_err(io::Error::other)?;
                let ruleset =
                    ruleset.ok_or_else(|| io::Error::other("Landlock would enforce nothing"))?;
                (command.read.clone(), command.write.clone(), ruleset)
            }
        };
        Ok(self.last.insert(entry).2.as_fd())
    }
}

fn build(command: &Command) -> Result<Option<OwnedFd>, RulesetError> {
    let abi = ABI::V6;
    let read = AccessFs::from_read(abi);
    let write =
        AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSym);
    Ok(Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(&command.read, read))?
        .add_rules(path_beneath_rules(&command.write, write))?
        .add_rules(path_beneath_rules(
            ["/dev/null"],
            AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate,
        ))?
        .into())
}
