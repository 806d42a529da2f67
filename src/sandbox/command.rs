//! The description of a run: its command line, the files that it gets, and its limits.
//!
//! These are plain values, so that the grader can send them to a launcher.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::SegmentLimits;
use crate::text::pattern;

/// A placeholder for the root of the run's own folders in arguments and environment variables. The launcher replaces
/// it, since only the launcher knows the path. No real argument can hold this character.
pub(super) const ROOT_MARK: char = '\0';

/// Everything that the sandbox needs to know to start one run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// The program and its arguments. The program is a path, because the sandbox searches no `PATH`.
    pub argv: Vec<String>,
    /// The environment, as `NAME=value`. The sandbox adds `HOME`, `TMPDIR`, `USER`, `LOGNAME`, `SHELL` and `PWD`.
    pub env: Vec<String>,
    /// Files and folders that the run may read in full, in addition to the system's software.
    #[serde(skip)]
    pub read: Vec<PathBuf>,
    /// More folders of installed software, of which it may read what any account could.
    #[serde(skip)]
    pub software: Vec<PathBuf>,
    /// A second absolute path of the working folder, for a program that has one written into it. Only runs with
    /// namespaces get it.
    #[serde(skip)]
    pub work_alias: Option<PathBuf>,
    /// Folders that are copied in before the run, each over the earlier ones. Unless the command has `keep`, they must
    /// not change while the grader runs, because a launcher reuses its last copy if no run has touched it.
    pub given: Vec<Transfer>,
    /// One of the run's folders, whose content replaces that of a folder outside once the run has ended.
    pub keep: Option<Transfer>,
    /// Whether the program has a sanitizer, which needs terabytes of address space.
    pub is_sanitized: bool,
    /// Whether the supervisor sees every path that the run names and every `SIGKILL` that it sends. That is slower, and
    /// serves to explain a failure.
    pub is_traced: bool,
    /// Whether standard input and output are pipes. Otherwise they are files, which is quicker.
    pub has_pipes: bool,
    pub bounds: RunLimits,
}

impl Command {
    /// Whether this is an interactive run or a session. The grader itself looks at the processes of those while they
    /// run.
    pub(super) fn is_monitored_by_grader(&self) -> bool {
        self.bounds.partner_time.is_some() || self.bounds.time.is_none()
    }
}

/// One of the folders that each run has for itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    /// The parent of the working, build and exchange folders.
    Above,
    /// The working folder, in which the run starts.
    Work,
    /// The folder for a compiled program, which keeps it apart from the run's data.
    Build,
    /// The folder for the files that a checker is given and leaves behind.
    Exchange,
    /// The run's `TMPDIR`.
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

    /// Describes a copy between this folder and the grader's folder `outside`.
    pub fn with(self, outside: &Path) -> Transfer {
        Transfer {
            outside: outside.to_owned(),
            inside: self.name().into(),
            is_relocated: false,
        }
    }
}

/// A copy into a run or out of it: a folder of the grader's, and the matching folder of the run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Transfer {
    pub outside: PathBuf,
    pub(super) inside: PathBuf,
    /// Whether its files may hold the absolute path of the run's folders, as CMake's do. Without namespaces that path
    /// differs between launchers, so it is replaced on the way out and in. All such paths in one cache have the same
    /// length, which makes that safe in binary files too.
    pub is_relocated: bool,
}

impl Transfer {
    /// The same copy, with a subfolder of the run's folder in that one's place.
    pub fn under(mut self, subfolder: &str) -> Self {
        self.inside.push(subfolder);
        self
    }
}

/// Makes the paths that a run printed relative to its working folder or its build, wherever those lay.
pub fn without_own_folders(text: &str) -> Cow<'_, str> {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(/[^\n"':]*/scratch/[^\s/]+/[^\s/]+/run-[^\s/]+)?/(sandbox/(work|build))/"#)
    });
    OWN.replace_all(text, "")
}

/// The limits at which a run is stopped. They apply to all of its processes together.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RunLimits {
    /// The limit on charged time. It is `None` for a session, whose caller keeps the time.
    pub time: Option<Duration>,
    pub memory_bytes: u64,
    pub stack_bytes: u64,
    /// The limit on each output stream.
    pub output_bytes: u64,
    /// The limit on all files that the run writes, together.
    pub disk_bytes: u64,
    /// For an interactive run, the other program's time limit. When this is set, the grader accounts for the time that
    /// the run sleeps, since the launcher cannot tell sleeping from waiting for the other program.
    pub partner_time: Option<Duration>,
    /// The charged time up to which other processes may go on after the first has ended. With `None`, they are killed
    /// as soon as it ends.
    pub orphan_time: Option<Duration>,
    /// When this is set, the run is timed in segments, and `time` applies to each of them.
    pub laps: Option<SegmentLimits>,
    /// Whether a run that times out has its stack sampled before it is killed.
    pub is_sampled: bool,
}

impl RunLimits {
    /// The size at which the kernel stops any one file. The streams are held to their own limit by the samples.
    pub(super) fn file_bytes(&self) -> u64 {
        self.output_bytes.max(self.disk_bytes.min(256 << 20))
    }
}

/// How a run's output streams are connected.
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
