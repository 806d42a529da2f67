//! How a built suite is started, and what lies in the folder that it works in.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{BuildFailure, SuiteBuild, SuiteOutput, events::LoggedEvent, staff_files};
use crate::{
    build::{Executable, Mode, Target, builder::make_executable},
    cache::write_file,
    error::Result,
    languages::BUILT_IN,
    model::{Limits, Program, Source},
    notebook::{Notebook, script::Script},
    problem::suite::{Framework, Results},
    sandbox::{Command, Place},
};

/// How a suite's run reports the results of its tests.
#[derive(Debug, Clone, Copy)]
pub enum Protocol {
    /// Our harness reads a plan, and reports on descriptor 3.
    Events,
    /// The framework's own program takes the names of tests as arguments, and logs to descriptor 3. This reads its log.
    Log(ReadLog),
    /// The suite's own commands print the results, or write them to files.
    Printed(Results),
}

/// A parser for a framework's log. It takes the log, the printed output, the ids of the tests that were to run, and
/// whether the process exited normally.
pub type ReadLog = fn(&[u8], &[u8], Option<&[&str]>, bool) -> Vec<LoggedEvent>;

/// The command that starts one program of tests.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Launch {
    /// The file with its tests, where there can be several programs.
    pub file: String,
    /// The program and its arguments, which may have placeholders.
    pub words: Vec<String>,
}

/// What an [`Executable`] needs in order to run the suite that it was built with.
#[derive(Debug, Clone)]
pub struct Harness {
    pub protocol: Protocol,
    pub launches: Vec<Launch>,
    /// The command that runs one test alone, if the suite has its own commands and states one.
    pub run_one: Vec<String>,
    /// The files of tests that did not build.
    pub unbuilt: Vec<BuildFailure>,
    /// Whether a built-in framework built it, and not the suite's own commands.
    is_built_in: bool,
    /// The hand-in that was built.
    pub program: Program,
    /// The arguments that tell a fork server what to load ahead. If there are none, each run starts by itself.
    pub preload: Vec<String>,
    /// As [`SuiteBuild::prepared`].
    pub prepared: Option<PathBuf>,
    /// The student's sources, which each run gets in its working folder.
    student_sources: Vec<Source>,
}

impl Harness {
    pub(super) fn new(suite_build: &SuiteBuild, program: &Program, built: SuiteOutput) -> Self {
        let (protocol, run_one) = match &suite_build.suite.framework {
            Framework::Other(commands) => (
                Protocol::Printed(commands.results),
                commands.run_one.clone(),
            ),
            framework => (framework.runner().protocol(), Vec::new()),
        };
        Self {
            protocol,
            launches: built.launches,
            run_one,
            unbuilt: built.unbuilt,
            is_built_in: suite_build.suite.framework.is_built_in(),
            program: program.clone(),
            preload: suite_build.suite.framework.runner().preload(suite_build),
            prepared: suite_build.prepared.clone(),
            student_sources: suite_build.own.clone(),
        }
    }
}

impl Executable<'_> {
    /// Whether it was built by a suite's own commands, and not by a built-in framework.
    pub fn has_own_commands(&self) -> bool {
        self.harness
            .as_ref()
            .is_some_and(|harness| !harness.is_built_in)
    }

    /// Makes the sandbox command that runs `argv` among the suite's files. `folder` must be empty. It receives those
    /// files or, where the results are XML files, all that the run leaves.
    pub fn suite_command(
        &self,
        target: &Target,
        argv: &[String],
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
            .resolve(variables.fill_command(argv, &self.language.lists));
        if let Protocol::Printed(results) = harness.protocol {
            command.given = Vec::from_iter(self.data.iter().map(|data| Place::Above.with(data)));
            let mut build = Place::Work.with(&self.folder);
            build.is_relocated = true;
            command.given.push(build);
            command.keep = (results == Results::JunitXml).then(|| Place::Work.with(folder));
            // Output is unbuffered, since a crash would lose the buffer with earlier tests' results in it.
            let unbuffered = BUILT_IN
                .iter()
                .flat_map(|language| language.unbuffered_environment());
            command
                .env
                .extend(unbuffered.map(|&setting| setting.to_owned()));
            let by_lines = self.toolchain.resolve(super::words(["stdbuf", "-oL"]));
            if by_lines[0].contains('/') {
                command.argv.splice(0..0, by_lines);
            }
            return Ok(command);
        }
        for file in &harness.student_sources {
            // A notebook's cells come with the plan. Its file is for tests that read it.
            let script = suite
                .notebooks
                .as_ref()
                .and_then(|_| Script::read(&file.text));
            let notebook =
                script.map(|script| Notebook::from_cells(script.cells).without_outputs());
            write_file(
                &folder.join(&file.name),
                notebook.as_deref().unwrap_or(file.text.as_bytes()),
            )?;
        }
        for (name, file) in suite
            .framework
            .runner()
            .work_files(suite, &staff_files(target, suite))
        {
            write_file(&folder.join(name), &file.bytes)?;
        }
        make_executable(folder)?;
        command.given.push(Place::Work.with(folder));
        Ok(command)
    }
}
