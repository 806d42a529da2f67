//! Builds a hand-in together with a problem's test suite.
//!
//! This module has the steps that all frameworks share. Each framework's [`Runner`] is in its language's folder.

pub mod checker;
pub mod commands;
pub mod events;
mod messages;
pub mod notebooks;
mod running;
mod without_suite;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{Build, Builder, Executable, Target, compile::CommandContext, stage::safe_path};
use crate::{
    cache::{Key, write_file},
    error::{AtPath, Result, fault},
    file_name::base_name,
    languages::{Language, file_kinds},
    model::{Hint, Program, Source},
    problem::{
        File,
        suite::{Framework, Suite},
    },
};

pub use commands::xml_files;
pub use messages::blames;
pub use messages::{hint_for_build, lacking_name};
pub use running::{Harness, Launch, Protocol};

/// The file in a cached build folder that holds the build's result as JSON.
const OUTCOME: &str = ".outcome";

/// An installed test framework, as its runner found it on this machine or among the problem's files.
#[derive(Debug, Clone, Default)]
pub struct InstalledFramework {
    pub version: String,
    /// The framework's installed files. It is empty if the problem supplies them.
    pub paths: Vec<PathBuf>,
}

/// A file of tests that does not build with one hand-in. The other files' tests may still run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BuildFailure {
    /// The name of the file, or an empty string if the whole build failed.
    pub file: String,
    /// The compiler's errors, which may quote hidden tests.
    pub words: String,
    /// What a student may be told in place of the errors.
    pub hint: Hint,
}

/// The result of building a suite with one hand-in: the test programs that can run, and the files that failed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SuiteOutput {
    /// The programs to run. It is empty if nothing could be built.
    pub launches: Vec<Launch>,
    pub unbuilt: Vec<BuildFailure>,
}

/// The inputs for building one hand-in with one suite. A framework's [`Runner`] gets it.
pub struct SuiteBuild<'b, 'a> {
    pub builder: &'b Builder<'a>,
    pub target: &'b Target<'b>,
    pub suite: &'b Suite,
    pub setting: CommandContext<'a>,
    /// The installed framework.
    pub found: InstalledFramework,
    /// The student's sources.
    pub own: Vec<Source>,
    /// The folder of the student's data files.
    pub data: Option<PathBuf>,
    /// The folder in which the course's tool has prepared the tests of its notebooks. No run may read it.
    pub prepared: Option<PathBuf>,
    /// Whether the build is kept in the cache.
    pub uses_cache: bool,
}

/// The suite's files, then those of `lib/` that neither the suite nor a student has.
fn staff_files<'t>(target: &Target<'t>, suite: &'t Suite) -> Vec<&'t File> {
    let is_taken = |lib: &File| {
        suite.files.iter().any(|other| other.name == lib.name)
            || suite
                .expected
                .iter()
                .any(|other| base_name(&other.name) == lib.name)
    };
    let lib = target
        .lib
        .iter()
        .map(|lib| &lib.file)
        .filter(|lib| !is_taken(lib));
    suite.files.iter().chain(lib).collect()
}

impl<'b> SuiteBuild<'b, '_> {
    /// Lists the staff's files for this build: the suite's, those of `lib/`, and the staff's copy of each header that
    /// the student did not hand in.
    pub fn staff(&self) -> Vec<&'b File> {
        let is_lacking = |file: &&File| {
            !file_kinds::language_of(&file.name).is_some_and(Language::is_script)
                && self
                    .own
                    .iter()
                    .all(|other| base_name(&other.name) != base_name(&file.name))
        };
        let mut files = staff_files(self.target, self.suite);
        files.extend(self.suite.staff_copies.iter().filter(is_lacking));
        // A file that both `lib/` and the reference have is added too, if the student lacks it.
        let lib = self.target.lib.iter().map(|lib| &lib.file);
        let is_new = |file: &&File| {
            files
                .iter()
                .all(|other| base_name(&other.name) != base_name(&file.name))
        };
        let lib = Vec::from_iter(lib.filter(|file| is_lacking(file) && is_new(file)));
        files.extend(lib);
        files
    }

    /// Records that a file of tests failed to build, with a hint for the student.
    pub fn unbuilt(&self, file: &str, errors: String) -> BuildFailure {
        BuildFailure {
            file: file.to_owned(),
            hint: hint_for_build(self.suite, self.setting.language, &self.own, &errors),
            words: errors,
        }
    }

    /// Makes the result of a build in which nothing can run.
    pub fn rejected(&self, errors: String) -> SuiteOutput {
        SuiteOutput {
            launches: Vec::new(),
            unbuilt: vec![self.unbuilt("", errors)],
        }
    }

    /// Runs a build command in `folder`, and returns the compiler's errors if it fails.
    pub fn compile(
        &self,
        setting: &CommandContext,
        argv: &[String],
        folder: &Path,
    ) -> Result<Option<String>> {
        self.builder.compile(setting, argv, folder, &self.own)
    }
}

/// Makes an argument list from string slices.
pub fn words<const N: usize>(argv: [&str; N]) -> Vec<String> {
    argv.map(String::from).into()
}

impl<'a> Builder<'a> {
    /// Picks the language to build a suite in: the hand-in's if the framework supports it, or else the first that it
    /// does.
    fn language_for(&self, framework: &Framework, handed_in: &str) -> Result<&'a Language> {
        let Some(id) = framework.language_id() else {
            return self.languages.get(handed_in);
        };
        let fitting = || {
            self.languages
                .all()
                .iter()
                .filter(|language| language.is_based_on(id))
        };
        let found = fitting()
            .find(|language| language.id == handed_in)
            .or(fitting().next());
        found.ok_or_else(|| {
            fault!(
                "no language here can run {}; give yours a `driver`",
                framework.name()
            )
        })
    }

    /// Looks up the suite's framework, once for each language and problem.
    fn find(
        &self,
        language: &'a Language,
        target: &Target,
        suite: &Suite,
    ) -> Result<InstalledFramework> {
        self.frameworks.get(
            &format!(
                "{} {}",
                self.toolchain_in(language, target)?.key,
                target.key
            ),
            || {
                let setting = self.setting(language, target)?;
                suite.framework.runner().find(
                    self,
                    &setting,
                    &suite.framework,
                    &staff_files(target, suite),
                )
            },
        )
    }

    /// Lists the frameworks for `grader doctor`, each with its version or else what to install.
    pub fn frameworks(&self) -> Vec<(&'static str, Result<String>)> {
        let find = |framework: &Framework, file: File| {
            let setting = self.setting(self.language_for(framework, "")?, &Target::default())?;
            Ok(framework
                .runner()
                .find(self, &setting, framework, &[&file])?
                .version)
        };
        let mut rows = Vec::new();
        for framework in Framework::built_in() {
            for &(label, name, text) in framework.doctor_rows {
                let file = File {
                    name: name.into(),
                    bytes: text.into(),
                };
                rows.push((label, find(&Framework::BuiltIn(framework), file)));
            }
        }
        rows
    }

    /// Adds the installed framework to a build's cache key, so that an upgrade makes the suite build again.
    pub fn with_framework(
        &self,
        key: Key,
        target: &Target,
        suite: &Suite,
        program: &Program,
    ) -> Result<Key> {
        let language = self.language_for(&suite.framework, &program.language)?;
        let found = self.find(language, target, suite)?;
        let stamps = found
            .paths
            .iter()
            .flat_map(fs::metadata)
            .map(|metadata| (metadata.len(), metadata.modified().ok()));
        Ok(key
            .with(&self.toolchain_in(language, target)?.key)
            .with([u8::from(suite.is_framework_stated)])
            // A build is relocated only between paths of one length.
            .with(self.cache.area().as_os_str().len().to_le_bytes())
            .with_debug(&(&found, Vec::from_iter(stamps))))
    }

    /// Builds a hand-in with the suite, or takes that build from the cache. It is rejected only if no tests can run.
    pub fn build_with_suite(
        &self,
        target: &Target,
        suite: &Suite,
        program: &Program,
        uses_cache: bool,
    ) -> Result<Build<'a>> {
        let language = self.language_for(&suite.framework, &program.language)?;
        let sources = program.files.iter().map(|file| Source {
            name: safe_path(&file.name),
            text: file.text.clone(),
        });
        let mut sources = Vec::from_iter(sources);
        if let Some(built_in) = language.built_in() {
            let others = suite
                .files
                .iter()
                .chain(target.lib.iter().map(|lib| &lib.file));
            built_in.correct_paths(
                &mut sources,
                &Vec::from_iter(others.map(|file| &*file.name)),
            );
        }
        let mut suite_build = SuiteBuild {
            builder: self,
            target,
            suite,
            setting: self.setting(language, target)?,
            found: self.find(language, target, suite)?,
            own: sources,
            data: self.data_folder(program)?,
            prepared: None,
            uses_cache,
        };
        suite_build.setting.flags = target.flags(language, &suite_build.setting.variables);
        let runner = suite.framework.runner();
        runner.prepare(&mut suite_build)?;
        let folder = self
            .cache
            .folder(&self.key(target, program)?, uses_cache, |folder| {
                let built = runner.build(&suite_build, folder)?;
                if !built.unbuilt.is_empty() {
                    self.self_test(language, target)?;
                }
                write_file(
                    &folder.join(OUTCOME),
                    &serde_json::to_vec(&built).writing(folder)?,
                )
            })?;
        let built: SuiteOutput =
            serde_json::from_slice(&fs::read(folder.join(OUTCOME)).writing(&folder)?)
                .writing(&folder)?;
        if built.launches.is_empty() {
            let errors = built.unbuilt.into_iter().map(|unbuilt| unbuilt.words);
            return Ok(Build::Rejected(Vec::from_iter(errors).join("\n")));
        }
        let harness = Harness::new(&suite_build, program, built);
        let CommandContext {
            toolchain,
            variables,
            read,
            ..
        } = suite_build.setting;
        Ok(Build::Ready(Arc::new(Executable {
            language,
            folder,
            sources: suite_build.own,
            extra_samples: Default::default(),
            to_rebuild: target.program_to_rebuild(language, program),
            spellings: Vec::new(),
            is_sanitized: target.sanitizes(language),
            lib: None,
            data: suite_build.data,
            is_traced: target.is_traced,
            harness: Some(harness),
            toolchain,
            variables,
            read,
        })))
    }
}
