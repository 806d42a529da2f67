//! Builds what all programs of a language share, such as the grader's driver, once for all of them.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Builder, Target,
    builder::{make_executable, write_files},
    compile::CommandContext,
    toolchain::Toolchain,
};
use crate::{
    cache::{Key, store},
    error::{Result, fault},
    languages::{BuiltIn, Calls, Language},
    problem::{File, with_files},
};

/// The cache key of a folder that [`Builder::shared_folder`] makes from these files.
pub fn shared_key(toolchain: &Toolchain, what: &str, files: &[File]) -> Key {
    with_files(Key::default().with(&toolchain.key).with(what), files)
}

/// How widely a build that several programs use is kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Reuse {
    /// Until this command ends.
    Command,
    /// In the workspace's cache.
    Workspace,
    /// In the [`store`] too. The build must hold no test, and nothing of a student's.
    Anywhere,
}

impl<'a> Builder<'a> {
    /// Writes `files` into a cache folder, runs the build command there, and returns the folder. `what` names it in
    /// errors. The files are no student's work, so a failure is a fault.
    pub fn shared_folder(
        &self,
        what: &str,
        reuse: Reuse,
        setting: &CommandContext,
        files: &[File],
        build_command: &[String],
    ) -> Result<PathBuf> {
        let key = shared_key(&setting.toolchain, what, files);
        self.shared(key, reuse, |folder| {
            write_files(
                folder,
                files.iter().map(|file| (&file.name, file.bytes.as_slice())),
            )?;
            make_executable(folder)?;
            match self.compile(setting, build_command, folder, &[])? {
                None => make_executable(folder),
                Some(errors) => Err(fault!(
                    "{what} does not build; run `grader doctor`\n{errors}"
                )),
            }
        })
    }

    /// A folder in the cache that is filled once, however many workers ask for it.
    pub fn shared(
        &self,
        key: Key,
        reuse: Reuse,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let name = key.finish();
        let fill = |folder: &Path| match reuse {
            Reuse::Anywhere => store::fill(&key, folder, fill),
            _ => fill(folder),
        };
        let make = || self.cache.folder(&name, reuse != Reuse::Command, fill);
        self.shared_folders.get(&name, make)
    }

    /// A language's toolchain, with the folders that the problem's `read` adds.
    fn toolchain_for(&self, language: &Language, target: &Target) -> Result<Arc<Toolchain>> {
        let mut toolchain = self.toolchain_in(language, target)?;
        for path in target.read {
            let refusal = |cause: &str| {
                fault!(
                    "the problem's `read` names {}, which {cause}",
                    path.display()
                )
            };
            let real = path
                .canonicalize()
                .map_err(|_| refusal("is not on this machine; install it, or correct the path"))?;
            if self
                .private
                .iter()
                .any(|private| private.starts_with(&real))
            {
                return Err(refusal(
                    "holds the course or your home folder; name only the software's own folder",
                ));
            }
            let toolchain = Arc::make_mut(&mut toolchain);
            toolchain.read.push(path.clone());
            toolchain
                .path
                .splice(0..0, Some(path.join("bin")).filter(|bin| bin.is_dir()));
        }
        Ok(toolchain)
    }

    /// Makes the context for building a problem's programs in a language. It builds the language's support files and
    /// the problem's libraries, unless the cache has them.
    pub fn setting(&self, language: &'a Language, target: &Target) -> Result<CommandContext<'a>> {
        let toolchain = self.toolchain_for(language, target)?;
        let setting = CommandContext {
            language,
            variables: toolchain.variables.clone(),
            read: Vec::new(),
            flags: Vec::new(),
            is_traced: target.is_traced,
            is_relocated: false,
            is_shared: false,
            data: None,
            toolchain,
        };
        let support_files = language
            .built_in()
            .map_or(&[][..], BuiltIn::support_files)
            .iter();
        // The half of a driver that makes calls can take longer to build than most programs.
        let for_calls = language
            .calls()
            .map_or(&[][..], Calls::calls_only_support_files);
        let is_needed = |name: &str| target.interface.is_some() || !for_calls.contains(&name);
        let build_command = Vec::from_iter(
            language
                .support
                .iter()
                .filter(|word| is_needed(word))
                .cloned(),
        );
        let files: Vec<File> = support_files
            .filter(|(name, _)| is_needed(name))
            .map(|&(name, text)| File {
                name: name.into(),
                bytes: text.into(),
            })
            .collect();
        let mut support_setting = setting.clone();
        support_setting.variables = support_setting.variables.with_list(
            "sources",
            files.iter().map(|file| file.name.clone()).collect(),
        );
        let support = self.shared_folder(
            &format!("the {} driver", language.name),
            Reuse::Anywhere,
            &support_setting,
            &files,
            &build_command,
        )?;
        let setting = setting
            .with_folder("support", support.clone())
            .with_folder("precompiled", support);
        match language.built_in() {
            Some(built_in) => built_in.prepare(self, setting, target),
            None => Ok(setting),
        }
    }
}
