//! The [`Builder`], which stages a program, compiles it in the sandbox and caches the result.
//!
//! A build is cached by its content, so two hand-ins with the same files are compiled once. A compile error is cached
//! too, but a fault of the machine or of the problem never is.

use std::{
    collections::HashMap,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use walkdir::WalkDir;

use super::{
    Executable, StaffDriver, Target,
    compile::CommandContext,
    precompile::IncludePrefix,
    stage::{Staged, stage},
    suite::InstalledFramework,
    toolchain::Toolchain,
    warm_compilers::WarmCompilers,
};
use crate::{
    cache::{Cache, Key, Memo, write_file},
    error::{AtPath, Result, fault},
    languages::{Language, Languages},
    model::Program,
    problem::Environment,
    sandbox::Sandbox,
    text,
};

/// The file in a cached build folder that holds the compiler's errors, if the build failed.
pub const REJECTION: &str = ".rejected";

/// The result of building a program. A fault that is not the student's is an `Err` instead.
#[derive(Debug, Clone)]
pub enum Build<'a> {
    Ready(Arc<Executable<'a>>),
    /// The program does not compile, and these are the compiler's errors.
    Rejected(String),
}

/// Builds programs for all workers of a run. It remembers what they share, such as toolchains and drivers, so that each
/// is found or built once. The other files of this module add their own methods to it.
pub struct Builder<'a> {
    pub sandbox: &'a Sandbox,
    pub cache: &'a Cache,
    pub languages: &'a Languages,
    /// The folders that no program may read, such as the course's and the user's home.
    pub private: Vec<PathBuf>,
    toolchains: Memo<Arc<Toolchain>>,
    /// The cache folders that all programs use, by their keys.
    pub shared_folders: Memo<PathBuf>,
    /// The self-tests that have already run.
    pub self_tests: Memo<()>,
    /// The test frameworks that have been looked up, for each language and problem.
    pub frameworks: Memo<InstalledFramework>,
    /// The ids of the languages whose fast path is switched on, each with the headers to precompile.
    pub fast_paths: Mutex<HashMap<String, Vec<IncludePrefix>>>,
    pub warm_compilers: WarmCompilers,
}

/// Writes each pair of a name and its bytes as a file under `folder`.
pub fn write_files<'f>(
    folder: &Path,
    files: impl IntoIterator<Item = (impl AsRef<Path>, &'f [u8])>,
) -> Result<()> {
    files
        .into_iter()
        .try_for_each(|(name, bytes)| write_file(&folder.join(name), bytes))
}

/// Makes every file under `folder` executable. A problem's files are read without their modes, and any of them may be a
/// script.
pub fn make_executable(folder: &Path) -> Result<()> {
    for entry in WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o755)).writing(folder)?;
    }
    Ok(())
}

/// Returns the name of a file of the problem's `driver/`, if the first error is in it and it has a syntax error. Such a
/// build fails whatever the student wrote.
fn broken_driver(language: &Language, target: &Target, errors: &str) -> Option<String> {
    let first = errors
        .lines()
        .find(|line| line.contains("rror") || line.contains("-->"))?;
    let sources = StaffDriver::in_language(language, target.driver)?
        .sources
        .into_iter();
    sources
        .filter(|source| first.contains(&format!("{}:", source.name)))
        .find(|source| language.outline(&source.text).has_errors)
        .map(|source| source.name)
}

impl<'a> Builder<'a> {
    /// `private` are the folders that no toolchain may open to programs.
    pub fn new(
        sandbox: &'a Sandbox,
        cache: &'a Cache,
        languages: &'a Languages,
        private: Vec<PathBuf>,
    ) -> Self {
        Self {
            sandbox,
            cache,
            languages,
            private,
            toolchains: Memo::new(),
            shared_folders: Memo::new(),
            self_tests: Memo::new(),
            frameworks: Memo::new(),
            fast_paths: Mutex::default(),
            warm_compilers: WarmCompilers::default(),
        }
    }

    /// Returns the machine's own toolchain of a language.
    pub fn toolchain(&self, language: &Language) -> Result<Arc<Toolchain>> {
        self.toolchain_in(language, &Target::default())
    }

    /// Returns a language's toolchain in the target's environment. It is probed on the first call.
    pub fn toolchain_in(&self, language: &Language, target: &Target) -> Result<Arc<Toolchain>> {
        let prefix = target.environment.map(Environment::installed).transpose()?;
        self.toolchains
            .get(&format!("{} {prefix:?}", language.id), || {
                Toolchain::find(language, prefix.as_deref(), &self.private).map(Arc::new)
            })
    }

    pub fn version(&self, language: &Language) -> Result<String> {
        Ok(self.toolchain(language)?.version.clone())
    }

    /// Returns the cache key of a build. It covers everything that the build depends on, the isolation included.
    pub fn key(&self, target: &Target, program: &Program) -> Result<String> {
        let toolchain = self.toolchain_in(self.languages.get(&program.language)?, target)?;
        let mut key = Key::default()
            .with(&toolchain.key)
            .with(&target.key)
            .with(self.sandbox.isolation().to_string());
        if let Some(suite) = target.suite {
            key = self.with_framework(key, target, suite, program)?;
        }
        Ok(program
            .files
            .iter()
            .fold(key.with(program.data_key()), |key, file| {
                key.with(&file.name).with(&file.text)
            })
            .finish())
    }

    /// Compiles the staged files in `folder`, and returns the compiler's errors if that fails. It tries the fast path
    /// first. While errors point at generated glue that has alternatives left, it tries again with those.
    fn compile_staged(
        &self,
        setting: &CommandContext,
        staged: &mut Staged,
        program: &Program,
        folder: &Path,
    ) -> Result<Option<String>> {
        if self.try_fast_path(setting, staged, folder).is_some() {
            return Ok(None);
        }
        loop {
            if let Some(glue) = &staged.glue {
                write_file(&folder.join(glue.file), glue.text().as_bytes())?;
            }
            let rejection =
                self.compile(setting, &setting.language.build, folder, &program.files)?;
            if !rejection
                .as_ref()
                .zip(staged.glue.as_mut())
                .is_some_and(|(errors, glue)| glue.fall_back(errors))
            {
                return Ok(rejection);
            }
        }
    }

    /// Builds a program for a problem, with the problem's suite if there is one. Unless `uses_cache`, the cache is neither
    /// read nor filled.
    pub fn build(&self, target: &Target, program: &Program, uses_cache: bool) -> Result<Build<'a>> {
        let language = self.languages.get(&program.language)?;
        if target.sanitizes(language) {
            self.prove_sanitizers(language)?;
        }
        match target.suite {
            Some(suite) => self.build_with_suite(target, suite, program, uses_cache),
            None => self.build_program(target, program, uses_cache, true),
        }
    }

    /// Builds a program without a suite.
    ///
    /// With `may_blame_student`, a compile error rejects the program, once the language has passed its self-test. The
    /// grader's own test programs are built without it, so that their compile errors are faults.
    pub fn build_program(
        &self,
        target: &Target,
        program: &Program,
        uses_cache: bool,
        may_blame_student: bool,
    ) -> Result<Build<'a>> {
        let language = self.languages.get(&program.language)?;
        let mut staged = match stage(language, target, program) {
            Ok(staged) => staged,
            Err(errors) => return Ok(Build::Rejected(text::visible(errors))),
        };
        let mut setting = self.setting(language, target)?;
        setting.flags = target.flags(language, &setting.variables);
        setting.data = self.data_folder(program)?;
        let variables = setting
            .variables
            .with("main", &staged.main)
            .with("entry", &staged.entry)
            .with("dir", ".");
        setting.variables = variables.with_list("sources", staged.sources.clone());
        let folder = self
            .cache
            .folder(&self.key(target, program)?, uses_cache, |folder| {
                write_files(
                    folder,
                    staged
                        .files
                        .iter()
                        .map(|(name, bytes)| (name, bytes.as_slice())),
                )?;
                if let Some(errors) = self.compile_staged(&setting, &mut staged, program, folder)? {
                    if let Some(message) = language
                        .built_in()
                        .and_then(|built_in| built_in.lacking_library(target, program, &errors))
                    {
                        return Err(fault!("{message}"));
                    }
                    if !may_blame_student {
                        return Err(fault!("{errors}"));
                    }
                    self.self_test_with(language, target)?;
                    if let Some(file) = broken_driver(language, target, &errors) {
                        return Err(fault!(
                            "the problem's driver/{file} does not build:\n{errors}"
                        ));
                    }
                    return write_files(folder, [(REJECTION, errors.as_bytes())]);
                }
                Ok(())
            })?;
        if folder.join(REJECTION).exists() {
            return Ok(Build::Rejected(
                fs::read_to_string(folder.join(REJECTION)).writing(&folder)?,
            ));
        }
        let CommandContext {
            toolchain,
            variables,
            read,
            data,
            ..
        } = setting;
        Ok(Build::Ready(Arc::new(Executable {
            language,
            folder,
            sources: staged.student_sources(target, program),
            extra_samples: Default::default(),
            to_rebuild: target.program_to_rebuild(language, program),
            spellings: staged.spellings,
            toolchain,
            variables,
            read,
            lib: self.lib_folder(target)?,
            data,
            is_traced: target.is_traced,
            is_sanitized: target.sanitizes(language),
            harness: None,
        })))
    }
}
