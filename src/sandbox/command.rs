//! What to run, with which files, and where to stop it.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Laps;
use crate::text::pattern;

/// Stands for the root of the run's own folders in a command's words, until a launcher fills it in.
/// No real argument can hold this character.
pub(super) const ROOT_MARK: char = '\0';

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub argv: Vec<String>,
    /// As `NAME=value`. The sandbox adds `HOME`, `TMPDIR`, `USER`, `LOGNAME`, `SHELL` and `PWD`.
    pub env: Vec<String>,
    /// What it may read whole, beside the system's software.
    #[serde(skip)]
    pub read: Vec<PathBuf>,
    /// More folders of installed software, of which it may read what any account could.
    #[serde(skip)]
    pub software: Vec<PathBuf>,
    /// Copied in before the run, each over the earlier ones. These paths must not change while the grader
    /// runs, unless the command has `keep`: a launcher uses its last copy again if no run has touched it.
    pub given: Vec<Transfer>,
    /// One of the run's folders, whose content replaces that of a folder outside once the run has ended.
    pub keep: Option<Transfer>,
    /// It has a sanitizer, which maps terabytes.
    pub is_sanitized: bool,
    /// Every path that it names and every `SIGKILL` that it sends is looked at, to explain a failure. That is slower.
    pub is_traced: bool,
    /// Its standard input and output are pipes. Otherwise they are files, which is quicker.
    pub has_pipes: bool,
    pub bounds: Bounds,
}

impl Command {
    /// Whether it is a talk or a session, whose processes the grader looks at while they run.
    pub(super) fn is_monitored_by_grader(&self) -> bool {
        self.bounds.partner_time.is_some() || self.bounds.time.is_none()
    }
}

/// A folder that each run has for itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    /// The folder that holds the next three.
    Above,
    /// Where it starts.
    Work,
    /// For a compiled program, which does not belong among its data.
    Build,
    /// For the files that a checker is given and leaves.
    Exchange,
    Temporary,
}

impl Place {
    /// Its path under the root.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Above => "sandbox",
            Self::Work => "sandbox/work",
            Self::Build => "sandbox/build",
            Self::Exchange => "sandbox/exchange",
            Self::Temporary => "tmp",
        }
    }

    /// Its absolute path, for use in a command's arguments and environment.
    pub fn path(self) -> String {
        format!("{ROOT_MARK}/{}", self.name())
    }

    /// Pairs the whole of it with a folder outside.
    pub fn with(self, outside: &Path) -> Transfer {
        Transfer {
            outside: outside.to_owned(),
            inside: self.name().into(),
            is_relocated: false,
        }
    }
}

/// A folder of the grader's, and the place of its copy among the run's own folders.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Transfer {
    pub outside: PathBuf,
    pub(super) inside: PathBuf,
    /// Its files may spell out the path of the run's folders, as CMake's do. Without namespaces each launcher has
    /// another, so there the path is replaced on the way out and in. All such paths in one cache have one length.
    pub is_relocated: bool,
}

/// Makes the paths that a run printed relative to its working folder or its build, wherever those lay.
pub fn without_own_folders(text: &str) -> Cow<'_, str> {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(/[^\n"':]*/scratch/[^\s/]+/[^\s/]+/run-[^\s/]+)?/(sandbox/(work|build))/"#)
    });
    OWN.replace_all(text, "")
}

/// The points at which a run is stopped. They hold for all of its processes together.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// `None` for a session, whose owner keeps the time.
    pub time: Option<Duration>,
    pub memory_bytes: u64,
    pub stack_bytes: u64,
    /// For each stream.
    pub output_bytes: u64,
    /// For all files that it writes.
    pub disk_bytes: u64,
    /// For a program that talks to another: how long that one may take. Its owner then keeps the time that it sleeps.
    pub partner_time: Option<Duration>,
    /// Up to what time the processes that outlive its first may go on. Without it they end with the first.
    pub orphan_time: Option<Duration>,
    /// Where set, `time` holds for each lap.
    pub laps: Option<Laps>,
    /// Once its time is over, it is asked where it is before it is killed.
    pub is_sampled: bool,
}

impl Bounds {
    /// The size at which the kernel stops any one file. The streams are held to their own limit by the samples.
    pub(super) fn file_bytes(&self) -> u64 {
        self.output_bytes.max(self.disk_bytes.min(256 << 20))
    }
}

/// Which streams a run gets.
#[derive(Debug, Clone, Copy)]
pub struct Streams {
    /// Standard output goes to the log, with standard error.
    pub merged: bool,
    /// Descriptor 3 is open for a driver's reports.
    pub side: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runs_folders_are_taken_off_paths_wherever_they_lay() {
        let on_disk = "/my course/.grader/scratch/1a-b/.tmpc/run-d/sandbox/work/a.py";
        for path in ["/sandbox/work/a.py", "/sandbox/build/a.py", on_disk] {
            let line = format!("File \"{path}\", in /usr/lib/b.py");
            assert_eq!(
                without_own_folders(&line),
                "File \"a.py\", in /usr/lib/b.py"
            );
        }
    }
}
