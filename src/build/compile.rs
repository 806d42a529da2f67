//! Runs a compiler once in the sandbox, and decides whether a failure is the student's or the machine's.
//!
//! A full disk or a crashed compiler must never be graded as a compile error.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
    time::Duration,
};

use regex::Regex;

use super::{Builder, flags::with_flags, template::Variables, toolchain::Toolchain};
use crate::{
    error::{Result, fault},
    file_name::base_name,
    languages::Language,
    model::{Limits, MIB, Source},
    sandbox::{
        CACHE_MOUNT, Command, Ending, MAX_THREADS, Place, RunLimits, Stop, Streams,
        check_process_rlimit, is_system_path, without_own_folders,
    },
    text::{self, pattern},
};

/// The limits of a compiler. They are generous, and independent of the problem's limits.
pub const COMPILE: Limits = Limits {
    time: Duration::from_secs(30),
    memory_mib: 2048,
    output_mib: 256,
};
/// The limit for all files that a build writes.
const DISK_MIB: u64 = 2048;
const MAX_MESSAGE_BYTES: usize = 6000;

/// What a compiler says when the machine failed it.
const MACHINE_FAULTS: [&str; 7] = [
    "No space left on device",
    "Disk quota exceeded",
    "Input/output error",
    "Resource temporarily unavailable",
    "Killed signal terminated",
    "internal compiler error",
    "An exception has occurred in the compiler",
];
/// What a compiler says when one of its files goes over the size limit.
const TOO_LARGE: [&str; 3] = ["File size limit exceeded", "File too large", "SIGXFSZ"];

/// What a linker says when a program's static data is too large to address.
const RELOCATION_ERRORS: [&str; 2] = ["relocation overflow", "relocation truncated to fit"];
const TOO_MUCH_DATA: &str = "the program's global and static variables take more than 2 GiB together; make its arrays smaller";

/// The context in which a language's commands run: its toolchain, the values of placeholders, and readable folders.
///
/// [`Builder::setting`] makes one, and each step of a build adds what it needs.
#[derive(Clone)]
pub struct CommandContext<'a> {
    pub language: &'a Language,
    pub toolchain: Arc<Toolchain>,
    pub variables: Variables,
    /// The paths that the commands may read beside the toolchain.
    pub read: Vec<PathBuf>,
    /// The problem's compiler flags. Builds of the grader's own files leave them out.
    pub flags: Vec<String>,
    /// Whether the commands are traced, so that a failure tells what the sandbox refused.
    pub is_traced: bool,
    /// Whether the output may contain the path of the build folder, which must then be corrected for a run.
    pub is_relocated: bool,
    /// Whether this builds a test framework for all hand-ins. That may take longer, and going over a limit is a fault.
    pub is_shared: bool,
    /// The folder of the student's data files, which code may include.
    pub data: Option<PathBuf>,
}

impl CommandContext<'_> {
    /// Lets the commands read `folder`, and name it by the placeholder `{name}`.
    pub fn with_folder(mut self, name: &str, folder: PathBuf) -> Self {
        self.variables = self.variables.with(name, folder.display());
        self.read.push(folder);
        self
    }

    fn time_limit(&self) -> Duration {
        COMPILE.time * if self.is_shared { 5 } else { 1 }
    }

    /// Makes a sandbox command from `argv`, with its placeholders filled in and the flags added. It has a compiler's
    /// limits, and starts in an empty folder.
    pub fn command(&self, argv: &[String]) -> Command {
        let mut env = self.toolchain.environment();
        env.extend(
            self.language
                .env
                .iter()
                .map(|(name, value)| format!("{name}={}", self.variables.fill(value))),
        );
        Command {
            argv: self.toolchain.resolve(with_flags(
                self.variables.fill_command(argv, &self.language.lists),
                &self.flags,
            )),
            env,
            read: [&self.toolchain.read[..], &self.read].concat(),
            software: self.toolchain.software.clone(),
            work_alias: None,
            given: Vec::new(),
            keep: None,
            is_sanitized: false,
            is_traced: self.is_traced,
            has_pipes: false,
            bounds: RunLimits {
                time: Some(self.time_limit()),
                memory_bytes: COMPILE.memory_mib * MIB,
                stack_bytes: 64 * MIB,
                output_bytes: COMPILE.output_mib * MIB,
                disk_bytes: DISK_MIB * MIB,
                partner_time: None,
                orphan_time: None,
                laps: None,
                is_sampled: false,
            },
        }
    }
}

/// Shortens each path into the toolchain or the cache to its file name, since students read the compiler's output.
fn without_staff_paths(log: &str, toolchain: &[PathBuf], cache: &Path) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"/[^\s:'"`()]+"#));
    let is_staff_path = |path: &str| {
        Path::new(path).starts_with(CACHE_MOUNT)
            || is_system_path(path.as_ref())
            || toolchain
                .iter()
                .any(|folder| Path::new(path).starts_with(folder))
    };
    let shortened = |found: &regex::Captures| {
        if is_staff_path(&found[0]) {
            base_name(&found[0])
        } else {
            &found[0]
        }
        .to_owned()
    };
    // The cache's own path may hold blanks.
    PATH.replace_all(
        &log.replace(&*cache.to_string_lossy(), CACHE_MOUNT),
        shortened,
    )
    .into_owned()
}

/// Whether the compiler says `sign` itself. It also quotes the student's lines, which may say anything.
fn compiler_says(output: &str, sign: &str, sources: &[Source]) -> bool {
    let quotable = sources
        .iter()
        .flat_map(|source| source.text.lines())
        .filter(|line| line.contains(sign));
    let is_quote = |logged: &str| quotable.clone().any(|line| logged.contains(line.trim()));
    output
        .lines()
        .any(|logged| logged.contains(sign) && !is_quote(logged))
}

impl Builder<'_> {
    /// Runs a build command in `folder`, and keeps the files that it writes there. Returns `None` on success, the
    /// compiler's errors if the program is to blame, and `Err` if the machine is.
    ///
    /// `sources` are the student's files, so that a line quoted from them is not taken for the compiler's own message.
    pub fn compile(
        &self,
        setting: &CommandContext,
        command: &[String],
        folder: &Path,
        sources: &[Source],
    ) -> Result<Option<String>> {
        if command.is_empty() {
            return Ok(None);
        }
        let mut command = setting.command(command);
        let mut files = Place::Work.with(folder);
        files.is_relocated = setting.is_relocated;
        command
            .given
            .extend(setting.data.iter().map(|data| Place::Above.with(data)));
        command.given.push(files.clone());
        command.keep = Some(files);
        let run = self.sandbox.run(
            &command,
            &[],
            Streams {
                merged: true,
                side: false,
            },
        )?;
        static RANDOM_NAME: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(/[^\n:]*/)?cc[A-Za-z0-9]{6}\.o"));
        let log = String::from_utf8_lossy(&run.log);
        let installed = [&command.read[..], &command.software].concat();
        let log = without_staff_paths(&without_own_folders(&log), &installed, self.cache.area());
        let output = text::excerpt(
            RANDOM_NAME
                .replace_all(log.trim_end(), "object.o")
                .as_bytes(),
            MAX_MESSAGE_BYTES,
        );
        let over_limit = |limit: String| {
            let output = format!("the compiler went over its limit of {limit}\n{output}");
            match setting.is_shared {
                true => Err(fault!("the test framework does not build here: {output}")),
                false => Ok(Some(output.trim_end().to_owned())),
            }
        };
        let compiler_says = |sign: &str| compiler_says(&log, sign, sources);
        let signs = || {
            MACHINE_FAULTS
                .into_iter()
                .chain(setting.language.machine_faults.iter().map(String::as_str))
        };
        let is_too_large = run.facts.ending == Ending::Stopped(Stop::Output)
            || TOO_LARGE.into_iter().any(compiler_says);
        if run.facts.ending != Ending::Exited(0)
            && let Some(excuse) = run.refusals.excuse(&run.log)
        {
            return Err(fault!("{excuse}\n{output}"));
        }
        match run.facts.ending {
            Ending::Exited(0) => Ok(None),
            Ending::Stopped(Stop::Time) => {
                over_limit(format!("{} s", setting.time_limit().as_secs()))
            }
            Ending::Stopped(Stop::Memory) => {
                over_limit(format!("{} MiB of memory", COMPILE.memory_mib))
            }
            Ending::Stopped(Stop::Disk) => over_limit(format!("{DISK_MIB} MiB for all files")),
            Ending::Stopped(Stop::Threads) => Err(fault!(
                "the compiler started over {MAX_THREADS} processes and threads"
            )),
            _ if is_too_large => {
                command.bounds.check_file_rlimit()?;
                over_limit(format!("{} MiB for a file", COMPILE.output_mib))
            }
            _ if check_process_rlimit(&run.log).is_err() => {
                check_process_rlimit(&run.log).map(|()| None)
            }
            // The linker blames whichever file lies last, which is ours.
            Ending::Exited(_) if RELOCATION_ERRORS.into_iter().any(compiler_says) => {
                Ok(Some(TOO_MUCH_DATA.into()))
            }
            Ending::Exited(_) if !signs().any(compiler_says) => {
                command.bounds.check_memory_rlimit()?;
                // Students read the words of a build that is not traced.
                let remark = setting.is_traced.then(|| run.refusals.remark());
                Ok(Some(output + &remark.unwrap_or_default()))
            }
            ending => Err(fault!(
                "the {} compiler failed ({ending}); check the machine's disk and memory\n{output}",
                setting.language.name
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_line_is_not_the_compilers_own_word() {
        let sources = [Source {
            name: "a.c".into(),
            text: "\tputs(\"Input/output error\")\n".into(),
        }];
        let quote = "a.c:1:2: error: expected ';'\n    1 |   puts(\"Input/output error\")\n";
        assert!(!compiler_says(quote, "Input/output error", &sources));
        assert!(compiler_says(
            &format!("{quote}ld: Input/output error"),
            "Input/output error",
            &sources
        ));
    }
}
