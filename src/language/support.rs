//! What all of a language's programs share, built once: the driver, and Java's libraries.

use std::path::{Path, PathBuf};

use super::{
    Builder, Driver, Language, Target,
    build::{make_executable, write_files},
    compile::Setting,
};
use crate::{
    cache::Key,
    error::{Result, fault},
    problem::{File, with_files},
};

impl<'a> Builder<'a> {
    /// Something that all programs of a language use. It is no student's work, so a failure is a fault.
    pub(super) fn shared_folder(
        &self,
        what: &str,
        setting: &Setting,
        files: &[File],
        words: &[String],
    ) -> Result<PathBuf> {
        let key = with_files(
            Key::default().with(&setting.toolchain.key).with(what),
            files,
        )
        .finish();
        self.shared_folders.get(&key, || {
            self.cache.folder(&key, true, |folder| {
                write_files(
                    folder,
                    files.iter().map(|file| (&file.name, file.bytes.as_slice())),
                )?;
                make_executable(folder)?;
                match self.compile(setting, words, folder, &[])? {
                    None => make_executable(folder),
                    Some(words) => Err(fault!(
                        "{what} does not build; run `grader doctor`\n{words}"
                    )),
                }
            })
        })
    }

    pub(super) fn setting(&self, language: &'a Language, target: &Target) -> Result<Setting<'a>> {
        let toolchain = self.toolchain(language)?;
        let setting = Setting {
            language,
            variables: toolchain.variables.clone(),
            read: toolchain.read.clone(),
            toolchain,
        };
        let support_files = language
            .driver
            .map_or(&[][..], Driver::support_files)
            .iter();
        let files: Vec<File> = support_files
            .map(|&(name, text)| File {
                name: name.into(),
                bytes: text.into(),
            })
            .collect();
        let support = self.shared_folder(
            &format!("the {} driver", language.name),
            &setting,
            &files,
            &language.support,
        )?;
        let link = [
            format!("{}/calls.o", support.display()),
            "-Wl,--wrap=main,--allow-multiple-definition".into(),
        ];
        let mut setting = setting
            .with_folder("support", support.clone())
            .with_folder("precompiled", support);
        setting.variables = setting.variables.with_list(
            "driver_link",
            target.interface.map_or(Vec::new(), |_| link.into()),
        );
        if language.driver == Some(Driver::Java) {
            setting = self.with_java_libraries(setting, target)?;
        }
        Ok(setting)
    }

    /// The class path is the jars, then lib/'s own classes.
    fn with_java_libraries(
        &self,
        mut setting: Setting<'a>,
        target: &Target,
    ) -> Result<Setting<'a>> {
        let named = |ending| {
            target
                .java_files
                .iter()
                .map(|file| file.name.clone())
                .filter(move |name| name.ends_with(ending))
        };
        let class_path = |folder: &Path| {
            let entries = named(".jar")
                .map(|jar| folder.join(jar))
                .chain([folder.to_owned()]);
            entries
                .map(|entry| entry.display().to_string())
                .collect::<Vec<_>>()
                .join(":")
        };
        if self.cache.root().to_string_lossy().contains(':') {
            return Err(fault!(
                "{}: a Java class path cannot hold a colon; rename that folder",
                self.cache.root().display()
            ));
        }
        let sources: Vec<String> = named(".java").map(|name| format!("./{name}")).collect();
        let words = if sources.is_empty() {
            &[][..]
        } else {
            &setting.language.build
        };
        let mut own = setting.clone();
        own.variables = own
            .variables
            .with("libraries", class_path(Path::new(".")))
            .with_list("sources", sources);
        let folder = self.shared_folder(&target.lib_label, &own, &target.java_files, words)?;
        setting.variables = setting.variables.with("libraries", class_path(&folder));
        setting.read.push(folder);
        Ok(setting)
    }
}
