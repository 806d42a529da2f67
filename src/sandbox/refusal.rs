//! Records what the sandbox refused a run, and whether an ordinary offline machine would have allowed it.
//!
//! A student must not lose points to a gap in the sandbox. So if a run fails after such a refusal, the failure is
//! *excused*: it becomes a fault, whose message says what would allow the call.

use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, fault},
    text,
};

const MAX_LISTED: usize = 12;
const MAX_CHARACTERS: usize = 200;
/// What a program prints when a call has been refused.
const DENIALS: [&str; 3] = [
    "Permission denied",
    "Operation not permitted",
    "Function not implemented",
];

/// Something that an ordinary machine has, and that the sandbox cannot give everywhere.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Ability {
    /// `/tmp`, `/var/tmp` and `/dev/shm`, by those names.
    TemporaryFolders,
    Loopback,
    UnixSockets,
    Terminals,
    /// With message queues, and watches on files.
    SharedMemory,
    /// Moving a file to another folder, which the first version of Landlock forbids.
    MovingFiles,
    /// Any of the above, where only the program's own report tells of the refusal.
    Unseen,
    /// Software that is installed outside the system's folders and the toolchain's.
    OtherSoftware,
    /// The calls whose arguments the sandbox reads only in their 64-bit form.
    ThirtyTwoBitCalls,
}

impl Ability {
    /// What gives a run all of them but the last two.
    pub const HOW_TO_GET_ALL: &str = "allow user namespaces (on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0; for a container, see docs/internals/sandbox.md)";

    fn remedy(self) -> &'static str {
        match self {
            Self::OtherSoftware => "add its folder to `read` in problem.toml",
            Self::ThirtyTwoBitCalls => "build the program for 64 bits",
            _ => Self::HOW_TO_GET_ALL,
        }
    }
}

/// One system call that the sandbox refused.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Refusal {
    /// The call, with its path or address.
    what: String,
    /// The ability that the call needed. It is `None` if an ordinary offline machine might refuse the call too.
    ability: Option<Ability>,
    /// How much the run had written to descriptor 3 by then, which places the refusal in a segment of the run.
    side_bytes: u64,
}

/// The distinct refusals of one run, up to [`MAX_LISTED`] for each ability.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Refusals {
    all: Vec<Refusal>,
    /// Whether the sandbox lacks abilities here and also could not see all of the run's calls.
    pub(super) is_incomplete: bool,
}

impl Refusals {
    pub(super) fn add(&mut self, what: &str, ability: Option<Ability>, side_bytes: u64) {
        let what = text::shorten(&text::visible_line(what), MAX_CHARACTERS);
        let alike = self.all.iter().filter(|known| known.ability == ability);
        if alike.clone().count() < MAX_LISTED && alike.clone().all(|known| known.what != what) {
            self.all.push(Refusal {
                what,
                ability,
                side_bytes,
            });
        }
    }

    /// The refusals that came before descriptor 3 had grown to this size.
    pub fn before(&self, side_bytes: usize) -> Self {
        let mut earlier = self.clone();
        earlier
            .all
            .retain(|refusal| refusal.side_bytes < side_bytes as u64);
        earlier
    }

    /// Describes each refusal, for the staff to read.
    pub fn list(&self) -> Vec<String> {
        Vec::from_iter(self.all.iter().map(|refusal| refusal.what.clone()))
    }

    /// The list as a line to add to a message; empty if nothing was refused.
    pub fn remark(&self) -> String {
        match self.all.is_empty() {
            true => String::new(),
            false => format!("\nthe sandbox refused: {}", self.list().join("; ")),
        }
    }

    /// Where the sandbox could not see the run's calls: the first line that reports a denial, and its offset.
    fn denial_in(&self, printed: &[u8]) -> Option<(String, usize)> {
        if !self.is_incomplete {
            return None;
        }
        let find = |denial| memchr::memmem::find(printed, str::as_bytes(denial));
        let found = DENIALS.into_iter().filter_map(find).min()?;
        let start = memchr::memrchr(b'\n', &printed[..found]).map_or(0, |end| end + 1);
        let line = printed[start..].split(|&byte| byte == b'\n').next()?;
        let line = text::visible_line(line);
        Some((
            format!("a call ({})", text::shorten(&line, MAX_CHARACTERS)),
            start,
        ))
    }

    /// Records a denial that the run itself reported on descriptor 3 as a refusal at that offset. A suite's own
    /// commands print there.
    pub fn add_reported(&mut self, side: &[u8]) {
        if let Some((what, offset)) = self.denial_in(side) {
            self.add(&what, Some(Ability::Unseen), offset as u64);
        }
    }

    /// Returns a fault if the sandbox may have caused a failure of this run. The run's output, `printed`, is consulted
    /// only where the sandbox could not see its calls.
    pub fn excuse(&self, printed: &[u8]) -> Option<Error> {
        let excusing = self
            .all
            .iter()
            .filter_map(|one| Some((&one.what, one.ability?)));
        // A library may look for software that it can do without, so any other refusal is the likelier cause.
        let (what, remedy) =
            match excusing.min_by_key(|(_, ability)| *ability == Ability::OtherSoftware) {
                Some((what, ability)) => (what.clone(), ability.remedy()),
                None => (self.denial_in(printed)?.0, Ability::HOW_TO_GET_ALL),
            };
        Some(fault!(
            "the run failed after the sandbox refused {what}, which an ordinary machine allows; {remedy}"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_other_refusals_does_not_crowd_out_an_excuse() {
        let mut refusals = Refusals::default();
        for number in 0..100 {
            refusals.add(&format!("open /secret/{number}"), None, 0);
        }
        assert!(refusals.excuse(b"Permission denied").is_none());
        refusals.add("bind 127.0.0.1:80", Some(Ability::Loopback), 7);
        assert_eq!(refusals.list().len(), MAX_LISTED + 1);
        let excuse = refusals.before(8).excuse(b"").unwrap().to_string();
        assert!(excuse.contains("bind 127.0.0.1:80") && excuse.contains("user namespaces"));
        assert!(refusals.before(7).excuse(b"").is_none());
    }

    #[test]
    fn a_denial_among_printed_results_excuses_the_tests_after_it() {
        for is_incomplete in [false, true] {
            let mut refusals = Refusals {
                is_incomplete,
                ..Refusals::default()
            };
            refusals.add_reported(b"not ok 1\nbind: Permission denied\nnot ok 2\n");
            assert!(refusals.before(9).excuse(b"").is_none());
            assert_eq!(refusals.before(42).excuse(b"").is_some(), is_incomplete);
        }
    }
}
