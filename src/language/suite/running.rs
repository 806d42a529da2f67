//! How a built suite is started, and what lies in the folder that it works in.

use std::{fs, path::Path, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::{Bench, Built, Unbuilt, staff_files};
use crate::{
    cache::write_file,
    error::{AtPath, Result},
    file_name::extension,
    language::{Driver, Executable, Mode, Target},
    model::{Limits, Source},
    problem::suite::{Framework, Results},
    sandbox::Command,
    text,
};

/// How a run tells of its tests.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Protocol {
    /// Our harness reads a plan, and reports on descriptor 3.
    Events,
    /// Rust's test program takes names, and logs to descriptor 3.
    Libtest,
    Printed(Results),
}

/// One program with tests in it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Launch {
    /// The file with its tests, where there can be several programs.
    pub file: String,
    pub words: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Harness {
    pub protocol: Protocol,
    pub launches: Vec<Launch>,
    /// For the suite's own commands: the one that runs a test alone, if there is one.
    pub run_one: Vec<String>,
    pub unbuilt: Vec<Unbuilt>,
    pub(super) may_spawn: bool,
    own: Vec<Source>,
}

impl Harness {
    pub(super) fn new(bench: &Bench, built: Built) -> Self {
        static SPAWNS: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(
                r"\b(subprocess|multiprocessing|pexpect|ProcessBuilder|process::Command|(EXPECT|ASSERT)_(DEATH|EXIT)\w*)\b|\b(system|popen|fork)\(|\)\.exec\(",
            )
        });
        let (protocol, run_one) = match &bench.suite.framework {
            Framework::Other(commands) => (
                Protocol::Printed(commands.results),
                commands.run_one.clone(),
            ),
            Framework::Rust => (Protocol::Libtest, Vec::new()),
            _ => (Protocol::Events, Vec::new()),
        };
        let helpers = bench
            .suite
            .files
            .iter()
            .filter(|file| ["py", "java", "rs"].contains(&extension(&file.name)));
        let mut texts = helpers
            .map(|file| String::from_utf8_lossy(&file.bytes))
            .chain(bench.suite.test_texts().map(|(_, text)| text));
        Self {
            may_spawn: matches!(protocol, Protocol::Printed(_))
                || texts.any(|text| SPAWNS.is_match(&text)),
            protocol,
            launches: built.launches,
            run_one,
            unbuilt: built.unbuilt,
            own: bench.own.clone(),
        }
    }
}

/// With its modes and times, which `make` goes by.
fn copy_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir(copy)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), &copy)?;
            fs::File::open(copy)?.set_modified(entry.metadata()?.modified()?)?;
        }
    }
    Ok(())
}

impl Executable<'_> {
    /// Fills `folder`, and gives the command that runs `words` in it.
    pub fn suite_command(
        &self,
        target: &Target,
        words: &[String],
        limits: Limits,
        folder: &Path,
    ) -> Result<Command> {
        let mut command = self.command(Mode::Stdio, limits, &[]);
        let Some((harness, suite)) = self.harness.as_ref().zip(target.suite) else {
            return Ok(command);
        };
        let variables = self.variables.clone().with("memory", limits.memory_mib);
        command.argv = self
            .toolchain
            .resolve(variables.fill_command(words, &self.language.lists));
        command.cwd = folder.to_owned();
        command.write.push(folder.to_owned());
        command
            .env
            .extend(["TMPDIR", "HOME"].map(|name| format!("{name}={}", folder.display())));
        if matches!(harness.protocol, Protocol::Printed(_)) {
            copy_folder(&self.folder, folder).writing(folder)?;
            // What waits in a buffer is lost in a crash, and earlier tests' results with it.
            command.env.push("PYTHONUNBUFFERED=1".into());
            let by_lines = self.toolchain.resolve(super::words(["stdbuf", "-oL"]));
            if by_lines[0].contains('/') {
                command.argv.splice(0..0, by_lines);
            }
            return Ok(command);
        }
        for file in &harness.own {
            write_file(&folder.join(&file.name), file.text.as_bytes())?;
        }
        let is_python = self.language.driver == Some(Driver::Python);
        let is_needed = |name: &str, is_lib: bool| match extension(name) {
            "py" => is_python && !is_lib,
            "c" | "cc" | "cpp" | "cxx" | "h" | "hpp" | "java" | "jar" | "class" | "rs" | "rlib"
            | "so" | "whl" => false,
            _ => !name.contains(".dist-info/"),
        };
        for (index, file) in staff_files(target, suite).into_iter().enumerate() {
            if is_needed(&file.name, index >= suite.files.len()) {
                write_file(&folder.join(&file.name), &file.bytes)?;
            }
        }
        for file in suite.stand_ins.iter().filter(|_| is_python) {
            write_file(&folder.join(".examples").join(&file.name), &file.bytes)?;
        }
        Ok(command)
    }
}
