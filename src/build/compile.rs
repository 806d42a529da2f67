//! One run of a compiler in the sandbox, and whose fault it is if that fails.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
    time::Duration,
};

use regex::Regex;

use super::{Builder, demands::with_flags, template::Variables, toolchain::Toolchain};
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

/// Generous, and apart from the problem's own limits.
pub const COMPILE: Limits = Limits {
    time: Duration::from_secs(30),
    memory_mib: 2048,
    output_mib: 256,
};
/// For all that a build writes.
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
const TOO_LARGE: [&str; 3] = ["File size limit exceeded", "File too large", "SIGXFSZ"];

const OUT_OF_REACH: [&str; 2] = ["relocation overflow", "relocation truncated to fit"];
const TOO_MUCH_DATA: &str = "the program's global and static variables take more than 2 GiB together; make its arrays smaller";

/// A language with its toolchain, and what its commands may use so far.
#[derive(Clone)]
pub struct Setting<'a> {
    pub language: &'a Language,
    pub toolchain: Arc<Toolchain>,
    pub variables: Variables,
    /// What they may read beside the toolchain.
    pub read: Vec<PathBuf>,
    /// The problem's, for the student's build alone.
    pub flags: Vec<String>,
    /// Its commands are traced, so that a failure tells what the sandbox refused.
    pub is_traced: bool,
    /// What it builds may hold the path of the folder that it was built in, and must find itself there in a run.
    pub is_relocated: bool,
    /// It builds a test framework for all hand-ins. That may take longer, and going over a limit is a fault.
    pub is_shared: bool,
    /// The folder of the student's data files, which code may include.
    pub data: Option<PathBuf>,
}

impl Setting<'_> {
    pub fn with_folder(mut self, name: &str, folder: PathBuf) -> Self {
        self.variables = self.variables.with(name, folder.display());
        self.read.push(folder);
        self
    }

    fn time_limit(&self) -> Duration {
        COMPILE.time * if self.is_shared { 5 } else { 1 }
    }

    /// It runs in an empty folder.
    pub fn command(&self, words: &[String]) -> Command {
        let mut env = self.toolchain.environment();
        env.extend(
            self.language
                .env
                .iter()
                .map(|(name, value)| format!("{name}={}", self.variables.fill(value))),
        );
        Command {
            argv: self.toolchain.resolve(with_flags(
                self.variables.fill_command(words, &self.language.lists),
                &self.flags,
            )),
            env,
            read: [&self.toolchain.read[..], &self.read].concat(),
            software: self.toolchain.software.clone(),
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

/// Students read the compiler's words, so a file of the toolchain or the cache goes by its name alone.
fn without_staff_paths(log: &str, toolchain: &[PathBuf], cache: &Path) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"/[^\s:'"`()]+"#));
    let is_ours = |path: &str| {
        Path::new(path).starts_with(CACHE_MOUNT)
            || is_system_path(path.as_ref())
            || toolchain
                .iter()
                .any(|folder| Path::new(path).starts_with(folder))
    };
    let shortened = |found: &regex::Captures| {
        if is_ours(&found[0]) {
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
fn says(words: &str, sign: &str, sources: &[Source]) -> bool {
    let quotable = sources
        .iter()
        .flat_map(|source| source.text.lines())
        .filter(|line| line.contains(sign));
    let is_quote = |said: &str| quotable.clone().any(|line| said.contains(line.trim()));
    words
        .lines()
        .any(|said| said.contains(sign) && !is_quote(said))
}

impl Builder<'_> {
    /// `None` where it built, else the compiler's words.
    pub fn compile(
        &self,
        setting: &Setting,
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
        let words = text::excerpt(
            RANDOM_NAME
                .replace_all(log.trim_end(), "object.o")
                .as_bytes(),
            MAX_MESSAGE_BYTES,
        );
        let over = |limit: String| {
            let words = format!("the compiler went over its limit of {limit}\n{words}");
            match setting.is_shared {
                true => Err(fault!("the test framework does not build here: {words}")),
                false => Ok(Some(words.trim_end().to_owned())),
            }
        };
        let says = |sign: &str| says(&log, sign, sources);
        let signs = || {
            MACHINE_FAULTS
                .into_iter()
                .chain(setting.language.machine_faults.iter().map(String::as_str))
        };
        let is_too_large =
            run.facts.ending == Ending::Stopped(Stop::Output) || TOO_LARGE.into_iter().any(says);
        if run.facts.ending != Ending::Exited(0)
            && let Some(excuse) = run.refusals.excuse(&run.log)
        {
            return Err(fault!("{excuse}\n{words}"));
        }
        match run.facts.ending {
            Ending::Exited(0) => Ok(None),
            Ending::Stopped(Stop::Time) => over(format!("{} s", setting.time_limit().as_secs())),
            Ending::Stopped(Stop::Memory) => over(format!("{} MiB of memory", COMPILE.memory_mib)),
            Ending::Stopped(Stop::Disk) => over(format!("{DISK_MIB} MiB for all files")),
            Ending::Stopped(Stop::Threads) => Err(fault!(
                "the compiler started over {MAX_THREADS} processes and threads"
            )),
            _ if is_too_large => {
                command.bounds.check_file_rlimit()?;
                over(format!("{} MiB for a file", COMPILE.output_mib))
            }
            _ if check_process_rlimit(&run.log).is_err() => {
                check_process_rlimit(&run.log).map(|()| None)
            }
            // The linker blames whichever file lies last, which is ours.
            Ending::Exited(_) if OUT_OF_REACH.into_iter().any(says) => {
                Ok(Some(TOO_MUCH_DATA.into()))
            }
            Ending::Exited(_) if !signs().any(says) => {
                command.bounds.check_memory_rlimit()?;
                // Students read the words of a build that is not traced.
                let remark = setting.is_traced.then(|| run.refusals.remark());
                Ok(Some(words + &remark.unwrap_or_default()))
            }
            ending => Err(fault!(
                "the {} compiler failed ({ending}); check the machine's disk and memory\n{words}",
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
        assert!(!says(quote, "Input/output error", &sources));
        assert!(says(
            &format!("{quote}ld: Input/output error"),
            "Input/output error",
            &sources
        ));
    }
}
