//! Builds programs in the sandbox, once for each content.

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
    compile::Setting,
    precompile::Opening,
    stage::{Staged, stage},
    suite::Found,
    toolchain::Toolchain,
    warm_compilers::WarmCompilers,
};
use crate::{
    cache::{Cache, Key, Memo, write_file},
    error::{AtPath, Result, fault},
    languages::{Language, Languages},
    model::Program,
    sandbox::Sandbox,
    text,
};

const REJECTION: &str = ".rejected";

#[derive(Debug, Clone)]
pub enum Build<'a> {
    Ready(Arc<Executable<'a>>),
    /// The compiler's words.
    Rejected(String),
}

pub struct Builder<'a> {
    pub sandbox: &'a Sandbox,
    pub cache: &'a Cache,
    pub languages: &'a Languages,
    pub private: Vec<PathBuf>,
    toolchains: Memo<Arc<Toolchain>>,
    pub shared_folders: Memo<PathBuf>,
    pub self_tests: Memo<()>,
    pub frameworks: Memo<Found>,
    /// The languages that have a fast path for now, each with what it precompiles.
    pub warmed: Mutex<HashMap<String, Vec<Opening>>>,
    pub warm_compilers: WarmCompilers,
}

pub fn write_files<'f>(
    folder: &Path,
    files: impl IntoIterator<Item = (impl AsRef<Path>, &'f [u8])>,
) -> Result<()> {
    files
        .into_iter()
        .try_for_each(|(name, bytes)| write_file(&folder.join(name), bytes))
}

/// A problem's files are read without their modes, and any of them may be a script.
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

/// The driver's file that the compiler names first, if that is no valid code whatever the student wrote.
fn broken_driver(language: &Language, target: &Target, words: &str) -> Option<String> {
    let first = words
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
            warmed: Mutex::default(),
            warm_compilers: WarmCompilers::default(),
        }
    }

    pub fn toolchain(&self, language: &Language) -> Result<Arc<Toolchain>> {
        self.toolchains.get(&language.id, || {
            Toolchain::find(language, &self.private).map(Arc::new)
        })
    }

    pub fn version(&self, language: &Language) -> Result<String> {
        Ok(self.toolchain(language)?.version.clone())
    }

    /// Covers everything that the build depends on, the isolation included.
    pub fn key(&self, target: &Target, program: &Program) -> Result<String> {
        let toolchain = self.toolchain(self.languages.get(&program.language)?)?;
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

    /// `None` where it built, else the compiler's words.
    fn compile_staged(
        &self,
        setting: &Setting,
        staged: &mut Staged,
        program: &Program,
        folder: &Path,
    ) -> Result<Option<String>> {
        if self.compile_quickly(setting, staged, folder).is_some() {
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
                .is_some_and(|(words, glue)| glue.fall_back(words))
            {
                return Ok(rejection);
            }
        }
    }

    /// Unless `lasting`, the cache is neither read nor filled.
    pub fn build(&self, target: &Target, program: &Program, lasting: bool) -> Result<Build<'a>> {
        let language = self.languages.get(&program.language)?;
        if target.sanitizes(language) {
            self.prove_sanitizers(language)?;
        }
        match target.suite {
            Some(suite) => self.build_with_suite(target, suite, program, lasting),
            None => self.build_checked(target, program, lasting, true),
        }
    }

    pub fn build_checked(
        &self,
        target: &Target,
        program: &Program,
        lasting: bool,
        test_first: bool,
    ) -> Result<Build<'a>> {
        let language = self.languages.get(&program.language)?;
        let mut staged = match stage(language, target, program) {
            Ok(staged) => staged,
            Err(words) => return Ok(Build::Rejected(text::visible(words))),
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
            .folder(&self.key(target, program)?, lasting, |folder| {
                write_files(
                    folder,
                    staged
                        .files
                        .iter()
                        .map(|(name, bytes)| (name, bytes.as_slice())),
                )?;
                if let Some(words) = self.compile_staged(&setting, &mut staged, program, folder)? {
                    if let Some(lack) = language
                        .built_in()
                        .and_then(|own| own.lacking_library(target, program, &words))
                    {
                        return Err(fault!("{lack}"));
                    }
                    if !test_first {
                        return Err(fault!("{words}"));
                    }
                    self.self_test_with(language, target)?;
                    if let Some(file) = broken_driver(language, target, &words) {
                        return Err(fault!(
                            "the problem's driver/{file} does not build:\n{words}"
                        ));
                    }
                    return write_files(folder, [(REJECTION, words.as_bytes())]);
                }
                Ok(())
            })?;
        if folder.join(REJECTION).exists() {
            return Ok(Build::Rejected(
                fs::read_to_string(folder.join(REJECTION)).writing(&folder)?,
            ));
        }
        let Setting {
            toolchain,
            variables,
            read,
            data,
            ..
        } = setting;
        Ok(Build::Ready(Arc::new(Executable {
            language,
            folder,
            sources: staged.own_sources(target, program),
            to_rebuild: target.left_to_rebuild(language, program),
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
