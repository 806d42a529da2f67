//! Builds a Kattis program that brings its own `build` and `run` scripts. Its language is unknown, so the scripts may
//! use every toolchain of the machine.

use std::sync::{Arc, LazyLock};

use super::Reuse;
use super::{
    Builder, Executable, compile::CommandContext, template::Variables, toolchain::Toolchain,
};
use crate::{
    cache::Key,
    error::Result,
    languages::Language,
    problem::{Tool, with_files},
};

/// A stand-in language whose commands are the two scripts.
static SCRIPT: LazyLock<Language> = LazyLock::new(|| Language {
    name: "script".into(),
    build: vec!["./build".into()],
    run: vec!["{dir}/run".into()],
    ..Language::default()
});

impl<'a> Builder<'a> {
    /// Runs the tool's `build` script, if it has one. Returns the build's cache key and the executable.
    pub fn build_scripted(&self, tool: &Tool) -> Result<(String, Executable<'a>)> {
        let mut all = Toolchain::default();
        for toolchain in self
            .languages
            .all()
            .iter()
            .flat_map(|language| self.toolchain(language))
        {
            all.add(&toolchain);
            all.path.extend(toolchain.path.iter().cloned());
            all.key += &toolchain.key;
        }
        let files = &tool.files;
        all.path.insert(0, ".".into());
        let key = with_files(Key::default().with(&all.key), files).finish();
        let setting = CommandContext {
            language: &SCRIPT,
            toolchain: Arc::new(all),
            variables: Variables::default(),
            read: Vec::new(),
            flags: Vec::new(),
            is_traced: false,
            is_relocated: false,
            is_shared: false,
            data: None,
        };
        let build_command = if files.iter().any(|file| file.name == "build") {
            &SCRIPT.build[..]
        } else {
            &[]
        };
        let folder = self.shared_folder(
            &tool.path.display().to_string(),
            Reuse::Workspace,
            &setting,
            files,
            build_command,
        )?;
        Ok((
            key,
            Executable {
                language: &SCRIPT,
                folder,
                sources: Vec::new(),
                extra_samples: Default::default(),
                to_rebuild: None,
                spellings: Vec::new(),
                toolchain: setting.toolchain,
                variables: Variables::default(),
                read: Vec::new(),
                lib: None,
                data: None,
                is_traced: false,
                is_sanitized: false,
                harness: None,
            },
        ))
    }
}
