//! Builds a test suite that states its own `build` and `run` commands, which is how any framework without built-in
//! support is used.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use walkdir::WalkDir;

use super::{super::Reuse, InstalledFramework, Launch, SuiteBuild, SuiteOutput};
use crate::{
    build::{
        Builder,
        builder::{make_executable, write_files},
        compile::CommandContext,
        sanitize, software,
        toolchain::Toolchain,
    },
    error::{AtPath, Result, fault},
    languages::{BUILT_IN, framework::Runner},
    problem::{
        File,
        suite::{Commands, Framework, Results, is_program},
    },
};

/// The [`Runner`] for a suite with its own commands.
pub struct OwnCommands;

fn commands(framework: &Framework) -> Result<&Commands> {
    match framework {
        Framework::Other(commands) => Ok(commands),
        known => Err(fault!("{} has no commands of its own", known.name())),
    }
}

/// Splits a command into everything that may name a program or a file. An argument may be a whole shell line, so it is
/// split at the shell's separators too.
fn mentioned_names(argv: &[String]) -> impl Iterator<Item = &str> {
    let is_separator = |letter: char| letter.is_whitespace() || ";&|()<>`'\"".contains(letter);
    argv.iter().flat_map(move |word| word.split(is_separator))
}

/// Makes a folder of wrapper scripts with the compilers' usual names. First on the `PATH`, they add the sanitizers
/// whatever a Makefile says.
fn sanitizing_compilers(suite_build: &SuiteBuild) -> Result<PathBuf> {
    // The cache has another path inside the sandbox, so the scripts take the flags' object from their own folder.
    let variables = &suite_build.setting.variables;
    let object = PathBuf::from(variables.fill("{leak_support}")).join(sanitize::LEAK_SUPPORT);
    let flags = sanitize::flags(&variables.clone().with("leak_support", "\"${0%/*}\"")).join(" ");
    let script = |name: &str| {
        let real = suite_build
            .setting
            .toolchain
            .resolve(vec![name.to_owned()])
            .remove(0);
        let text = format!(
            "#!/bin/sh\nexec {} \"$@\" -no-pie {flags}\n",
            shlex::try_quote(&real).ok()?,
        );
        real.contains('/').then(|| File {
            name: name.into(),
            bytes: text.into(),
        })
    };
    let names = BUILT_IN
        .iter()
        .flat_map(|language| language.compiler_names());
    let mut files = Vec::from_iter(names.copied().filter_map(script));
    files.push(File {
        name: sanitize::LEAK_SUPPORT.into(),
        bytes: fs::read(&object).reading(&object)?,
    });
    suite_build.builder.shared_folder(
        "the sanitizing compilers",
        Reuse::Workspace,
        &suite_build.setting,
        &files,
        &[],
    )
}

/// Makes the compiled programs among the suite's files older than the sources, and returns their new times.
///
/// Such a program may be what the staff's own solution built to, so `make` must see it as out of date.
fn backdate_staff_programs(suite_build: &SuiteBuild, folder: &Path) -> Result<Vec<SystemTime>> {
    let yesterday = SystemTime::now() - Duration::from_secs(24 * 3600);
    let backdate = |file: &File| {
        let program = fs::File::open(folder.join(&file.name))?;
        program.set_modified(yesterday)?;
        // The file system may round the time.
        program.metadata()?.modified()
    };
    let programs = suite_build
        .staff()
        .into_iter()
        .filter(|file| is_program(file));
    programs
        .map(|file| backdate(file).writing(folder))
        .collect()
}

/// Runs the suite's build command. Returns `None` if it built, and otherwise the build's output.
///
/// A build that goes on to run the tests, as `make test` often does, fails when any test does. So a failed build still
/// counts if it made a program that `run` starts, and left none of those as the staff shipped it.
fn run_build(
    suite_build: &SuiteBuild,
    build: &[String],
    run: &[String],
    folder: &Path,
) -> Result<Option<String>> {
    let programs = Vec::from_iter(
        mentioned_names(run).filter(|name| name.contains('/') && !name.starts_with('/')),
    );
    let times = || {
        let made_at = |name: &&str| {
            fs::metadata(folder.join(name))
                .and_then(|metadata| metadata.modified())
                .ok()
        };
        Vec::from_iter(programs.iter().map(made_at))
    };
    let mut argv = build.to_vec();
    if !build.is_empty() && !programs.is_empty() {
        // Else `make` would delete a program that crashes as its rule runs it.
        let precious = programs
            .iter()
            .map(|name| format!("--eval=.PRECIOUS:{name} "));
        argv.splice(
            0..0,
            [
                "env".into(),
                format!("MAKEFLAGS={}", String::from_iter(precious)),
            ],
        );
    }
    let staff_times = backdate_staff_programs(suite_build, folder)?;
    let before = times();
    let setting = CommandContext {
        data: suite_build.data.clone(),
        ..suite_build.setting.clone()
    };
    let rejection = suite_build.compile(&setting, &argv, folder)?;
    let after = times();
    let has_built_program = after
        .iter()
        .zip(before)
        .any(|(now, before)| now.is_some() && *now != before);
    let would_run_staff_program = after
        .iter()
        .flatten()
        .any(|time| staff_times.contains(time));
    Ok(if has_built_program && !would_run_staff_program {
        None
    } else {
        rejection
    })
}

/// Writes the student's files into `folder` with the staff's over them, and goes on as [`run_build`].
pub(super) fn build_in_one_folder(
    suite_build: &SuiteBuild,
    build: &[String],
    run: &[String],
    folder: &Path,
) -> Result<Option<String>> {
    write_files(
        folder,
        suite_build
            .own
            .iter()
            .map(|file| (&file.name, file.text.as_bytes())),
    )?;
    write_files(
        folder,
        suite_build
            .staff()
            .into_iter()
            .map(|file| (&file.name, file.bytes.as_slice())),
    )?;
    make_executable(folder)?;
    run_build(suite_build, build, run, folder)
}

/// Finds the installed programs that these commands name. It fails if one of them starts with a program that is not.
pub(super) fn find_programs(
    setting: &CommandContext,
    commands: &[Vec<String>],
) -> Result<InstalledFramework> {
    let find = |name: &str| software::find_program(name, &setting.toolchain.path);
    let mut found = InstalledFramework::default();
    for argv in commands {
        if let Some(name) = argv
            .first()
            .filter(|name| !name.contains('/') && find(name).is_none())
        {
            return Err(fault!(
                "the suite's command {name} is not installed; install it, or write ./{name} for a file of the suite's"
            ));
        }
        let is_installed =
            |name: &&str| !name.is_empty() && (!name.contains('/') || name.starts_with('/'));
        found
            .paths
            .extend(mentioned_names(argv).filter(is_installed).filter_map(find));
    }
    Ok(found)
}

impl Runner for OwnCommands {
    fn find(
        &self,
        _: &Builder,
        setting: &CommandContext,
        framework: &Framework,
        _: &[&File],
    ) -> Result<InstalledFramework> {
        let Commands {
            build,
            run,
            run_one,
            ..
        } = commands(framework)?;
        find_programs(setting, &[build, run, run_one].map(Vec::clone))
    }

    /// The commands may use the languages of the suite's files, and each program that they name.
    fn prepare(&self, suite_build: &mut SuiteBuild) -> Result<()> {
        let builder = suite_build.builder;
        let mut toolchain = Toolchain::clone(&suite_build.setting.toolchain);
        let mut languages = Vec::from_iter(
            suite_build
                .suite
                .files
                .iter()
                .filter_map(|file| builder.languages.of_file(&file.name)),
        );
        languages.dedup_by_key(|language| &language.id);
        for language in languages {
            if let Ok(other) = builder.toolchain_in(language, suite_build.target) {
                toolchain.add(&other);
                if language.id != suite_build.setting.language.id {
                    toolchain.add_variables_of(language, &other);
                }
            }
        }
        for program in &suite_build.found.paths {
            toolchain.add_program(program, &builder.private);
        }
        if suite_build.target.sanitizes(suite_build.setting.language) {
            let compilers = sanitizing_compilers(suite_build)?;
            toolchain.path.insert(0, compilers.clone());
            toolchain.read.push(compilers);
        }
        suite_build.setting.toolchain = Arc::new(toolchain);
        suite_build.setting.flags.clear();
        suite_build.setting.is_relocated = true;
        Ok(())
    }

    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<SuiteOutput> {
        let Commands {
            build,
            run,
            results,
            ..
        } = commands(&suite_build.suite.framework)?;
        if let Some(build_output) = build_in_one_folder(suite_build, build, run, folder)? {
            return Ok(suite_build.rejected(build_output));
        }
        if *results == Results::JunitXml {
            remove_reports(folder)?;
        }
        Ok(SuiteOutput {
            launches: vec![Launch {
                file: String::new(),
                words: run.clone(),
            }],
            unbuilt: Vec::new(),
        })
    }
}

/// Lists the XML files under a folder, in the order of their names.
pub fn xml_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let paths = entries.map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "xml"))
}

/// Removes the test reports that exist before the run, so that they are not taken for its results.
fn remove_reports(folder: &Path) -> Result<()> {
    let is_report = |path: &PathBuf| {
        fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"<testcase").is_some())
    };
    xml_files(folder)
        .filter(is_report)
        .try_for_each(|path| fs::remove_file(&path).writing(&path))
}
