//! Lays out a hand-in for a course's own checker, and makes the commands that run it.
//!
//! `[[test]]` commands get one folder with all files. A whole checker gets Gradescope's layout, which also serves
//! check50: its own files in `source/`, the student's in `submission/`, and `results/` for its report.

use std::{fs, path::Path};

use super::{
    InstalledFramework, Launch, SuiteBuild, SuiteOutput,
    commands::{OwnCommands, build_in_one_folder, find_programs},
    staff_files, words,
};
use crate::{
    build::{
        Builder, Executable, Mode,
        builder::{make_executable, write_files},
        compile::CommandContext,
        data,
    },
    cache::write_file,
    error::{AtPath, Result, fault},
    file_name::{base_name, extension},
    languages::{file_kinds, framework::Runner},
    model::Limits,
    problem::{
        File,
        suite::{CourseChecker, Framework, RUN_AUTOGRADER},
    },
    sandbox::{Command, Isolation, Place},
};

/// The name of a whole checker's report, in the folder that its command keeps.
pub const REPORT: &str = "results.json";
const SOURCE: &str = "source";
const SUBMISSION: &str = "submission";
const RESULTS: &str = "results";
/// The absolute path under which an autograder expects its layout.
const AUTOGRADER: &str = "/autograder";
/// `--dev` takes the checks from a folder, and keeps check50 offline.
const CHECK50: &str = "cd submission && exec check50 --dev ../source --output json --output-file ../results/results.json";

/// What an autograder reads of every hand-in: a first submission, on time. It is the same for all students, so that a
/// score follows from the files alone.
const METADATA: &str = r#"{
  "id": 1,
  "created_at": "2000-01-02T00:00:00.000000+00:00",
  "assignment": {
    "id": 1, "course_id": 1, "title": "Assignment", "total_points": "100.0",
    "release_date": "2000-01-01T00:00:00.000000+00:00", "due_date": "2000-01-03T00:00:00.000000+00:00",
    "late_due_date": null, "group_size": null, "group_submission": false
  },
  "submission_method": "upload",
  "users": [{ "id": 1, "name": "Student", "email": "student@example.com" }],
  "previous_submissions": []
}
"#;

/// The [`Runner`] for a [`CourseChecker`].
pub struct CheckerRunner;

fn checker_of(framework: &Framework) -> Result<&CourseChecker> {
    let checker = framework.course_checker();
    checker.ok_or_else(|| fault!("{} is not one of the course's checkers", framework.name()))
}

/// Writes the layout of a whole checker.
fn lay_out(suite_build: &SuiteBuild, folder: &Path) -> Result<()> {
    let (suite, own) = (suite_build.suite, &suite_build.own);
    // The checker's own copy of a source would be tested in place of one that the student lacks.
    let is_safe = |file: &&File| {
        let mut names = own.iter().map(|source| base_name(&source.name));
        file_kinds::is_header(&file.name) || names.any(|name| name == base_name(&file.name))
    };
    let mut staff = staff_files(suite_build.target, suite);
    staff.extend(suite.staff_copies.iter().filter(is_safe));
    let files = staff.iter().map(|file| (&file.name, &*file.bytes));
    write_files(&folder.join(SOURCE), files)?;
    let files = own.iter().map(|file| (&file.name, file.text.as_bytes()));
    write_files(&folder.join(SUBMISSION), files)?;
    if let Some(script) = staff.iter().find(|file| file.name == RUN_AUTOGRADER) {
        write_file(&folder.join(RUN_AUTOGRADER), &script.bytes)?;
        write_file(
            &folder.join("submission_metadata.json"),
            METADATA.as_bytes(),
        )?;
    }
    fs::create_dir(folder.join(RESULTS)).writing(folder)?;
    make_executable(folder)
}

impl Runner for CheckerRunner {
    fn find(
        &self,
        builder: &Builder,
        setting: &CommandContext,
        framework: &Framework,
        files: &[&File],
    ) -> Result<InstalledFramework> {
        let mut commands = match checker_of(framework)? {
            CourseChecker::Commands { build, tests } => {
                let runs = tests.iter().map(|test| test.run.clone());
                Vec::from_iter(runs.chain([build.clone()]))
            }
            CourseChecker::Check50 => vec![words(["check50"])],
            CourseChecker::Gradescope => match builder.sandbox.isolation() {
                Isolation::Namespaces { .. } => Vec::new(),
                _ => {
                    return Err(fault!(
                        "an autograder needs the folder {AUTOGRADER}, which the sandbox can give only with user namespaces; allow those, or name the `framework` of its tests under [suite]"
                    ));
                }
            },
        };
        let is_script =
            |file: &&&File| file.name == RUN_AUTOGRADER || extension(&file.name) == "sh";
        let as_command = |file: &&File| words(["sh", &String::from_utf8_lossy(&file.bytes)]);
        commands.extend(files.iter().filter(is_script).map(as_command));
        find_programs(setting, &commands)
    }

    fn prepare(&self, suite_build: &mut SuiteBuild) -> Result<()> {
        OwnCommands.prepare(suite_build)
    }

    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<SuiteOutput> {
        let words = match checker_of(&suite_build.suite.framework)? {
            CourseChecker::Commands { build, .. } => {
                if let Some(output) = build_in_one_folder(suite_build, build, &[], folder)? {
                    return Ok(suite_build.rejected(output));
                }
                Vec::new()
            }
            CourseChecker::Gradescope => {
                lay_out(suite_build, folder)?;
                words([
                    "sh",
                    "-c",
                    &format!("cd {AUTOGRADER} && ./{RUN_AUTOGRADER}"),
                ])
            }
            CourseChecker::Check50 => {
                lay_out(suite_build, folder)?;
                words(["sh", "-c", CHECK50])
            }
        };
        let file = String::new();
        Ok(SuiteOutput {
            launches: vec![Launch { file, words }],
            unbuilt: Vec::new(),
        })
    }
}

impl Executable<'_> {
    /// Makes the sandbox command that runs `argv` in a new copy of the build. The report of a whole checker is left in
    /// the empty folder `results`.
    pub fn checker_command(
        &self,
        checker: &CourseChecker,
        argv: &[String],
        limits: Limits,
        results: &Path,
    ) -> Command {
        let mut command = self.command(Mode::Stdio, limits, &[]);
        command.argv = self.toolchain.resolve(argv.to_vec());
        command.has_pipes = true;
        let mut build = Place::Work.with(&self.folder);
        build.is_relocated = true;
        let data = self.data.iter().map(|data| match checker.is_whole() {
            true => Place::Work.with(&data.join(data::WORK)).under(SUBMISSION),
            false => Place::Above.with(data),
        });
        // A whole checker gets the student's own bytes in place of the decoded text.
        command.given = match checker.is_whole() {
            true => [build].into_iter().chain(data).collect(),
            false => data.chain([build]).collect(),
        };
        if checker.is_whole() {
            command.keep = Some(Place::Work.with(results).under(RESULTS));
        }
        if *checker == CourseChecker::Gradescope {
            command.work_alias = Some(AUTOGRADER.into());
        }
        command
    }
}
