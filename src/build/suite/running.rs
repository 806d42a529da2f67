//! How a built suite is started, and what lies in the folder that it works in.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Bench, Built, Unbuilt, staff_files};
use crate::{
    build::{Executable, Mode, Target, builder::make_executable},
    cache::write_file,
    error::Result,
    file_name::extension,
    languages::Driver,
    model::{Limits, Program, Source},
    problem::suite::{Framework, Results},
    sandbox::{Command, Place},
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
    /// The hand-in that was built.
    pub program: Program,
    own: Vec<Source>,
}

impl Harness {
    pub(super) fn new(bench: &Bench, program: &Program, built: Built) -> Self {
        let (protocol, run_one) = match &bench.suite.framework {
            Framework::Other(commands) => (
                Protocol::Printed(commands.results),
                commands.run_one.clone(),
            ),
            Framework::Rust => (Protocol::Libtest, Vec::new()),
            _ => (Protocol::Events, Vec::new()),
        };
        Self {
            protocol,
            launches: built.launches,
            run_one,
            unbuilt: built.unbuilt,
            program: program.clone(),
            own: bench.own.clone(),
        }
    }
}

impl Executable<'_> {
    pub fn has_own_commands(&self) -> bool {
        matches!(
            self.harness,
            Some(Harness {
                protocol: Protocol::Printed(_),
                ..
            })
        )
    }

    /// The command that runs `words` among the suite's files. The empty `folder` takes those files or, where the
    /// results are XML files, all that the run leaves.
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
        let variables = self
            .variables
            .clone()
            .with("memory", limits.memory_mib)
            .with("dir", Place::Build.path());
        command.argv = self
            .toolchain
            .resolve(variables.fill_command(words, &self.language.lists));
        if let Protocol::Printed(results) = harness.protocol {
            command.given = Vec::from_iter(self.data.iter().map(|data| Place::Above.with(data)));
            let mut build = Place::Work.with(&self.folder);
            build.is_relocated = true;
            command.given.push(build);
            command.keep = (results == Results::JunitXml).then(|| Place::Work.with(folder));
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
        make_executable(folder)?;
        command.given.push(Place::Work.with(folder));
        Ok(command)
    }
}
