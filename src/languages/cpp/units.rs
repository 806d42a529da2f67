//! Compiles one C or C++ file among only the files that it includes, so that its object serves every hand-in with
//! the same ones.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    sync::LazyLock,
};

use regex::bytes::Regex;

use crate::{
    build::Reuse,
    build::{
        builder::{REJECTION, write_files},
        compile::CommandContext,
        suite::{SuiteBuild, words},
    },
    cache::{Key, write_file},
    error::{AtPath, Result},
    file_name::base_name,
};

/// The content of each source and header, by its path.
#[derive(Clone, Default)]
pub struct SourceTree<'t>(pub BTreeMap<String, Cow<'t, [u8]>>);

/// Lists the base name of each file that a source includes. An include that a macro names gives `None`.
pub fn includes(text: &[u8]) -> impl Iterator<Item = Option<&str>> {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m-u)^[ \t]*#[ \t]*include[ \t]*(?:["<]([^">\n]*))?"#)
            .expect("a valid built-in pattern")
    });
    INCLUDE
        .captures_iter(text)
        .map(|found| Some(base_name(str::from_utf8(found.get(1)?.as_bytes()).ok()?)))
}

impl SourceTree<'_> {
    pub fn insert(&mut self, name: &str, text: String) {
        self.0.insert(name.to_owned(), text.into_bytes().into());
    }

    /// Returns the file `start` and all files that it may include, directly or not.
    pub fn reached_from(&self, start: &str) -> BTreeSet<&str> {
        let all = || self.0.keys().map(String::as_str);
        let mut open = Vec::from_iter(all().filter(|name| *name == start));
        let mut reached = BTreeSet::from_iter(open.clone());
        while let Some(name) = open.pop() {
            for included in includes(&self.0[name]) {
                let fitting = all()
                    .filter(|name| included.is_none_or(|included| base_name(name) == included));
                open.extend(fitting.filter(|name| reached.insert(name)));
            }
        }
        reached
    }
}

/// One source file to compile.
pub struct Unit<'u> {
    pub name: &'u str,
    pub tree: &'u SourceTree<'u>,
    /// The options to add to the language's usual ones.
    pub options: Vec<String>,
    /// The name of the output file.
    pub made: &'u str,
    pub reuse: Reuse,
}

impl Unit<'_> {
    /// Compiles the file, or takes the result from the cache. Returns the output's path, or else the compiler's errors.
    pub fn compile(
        &self,
        suite_build: &SuiteBuild,
        setting: &CommandContext,
    ) -> Result<Result<PathBuf, String>> {
        let files = self.tree.reached_from(self.name);
        let mut command = [words(["{compiler}", "{options}"]), self.options.clone()].concat();
        let folders = files
            .iter()
            .flat_map(|name| name.match_indices('/').map(|(end, _)| &name[..end]));
        for folder in BTreeSet::from_iter(folders.chain(["."])) {
            // The problem's own GoogleTest is included as the system's would be.
            let holds_framework = ["gtest", "gmock"].iter().any(|name| {
                files.contains(format!("{folder}/{name}/{name}.h").trim_start_matches("./"))
            });
            command.extend(words([
                "-iquote",
                folder,
                if holds_framework {
                    "-isystem"
                } else {
                    "-idirafter"
                },
                folder,
            ]));
        }
        command.extend(words(["-c", self.name, "-o", self.made]));
        let key = Key::default().with(&setting.toolchain.key).with_debug(&(
            &command,
            &setting.flags,
            &suite_build.found,
        ));
        let key = files
            .iter()
            .fold(key, |key, name| key.with(name).with(&self.tree.0[*name]));
        let folder = suite_build.builder.shared(key, self.reuse, |folder| {
            write_files(
                folder,
                files.iter().map(|name| (name, &*self.tree.0[*name])),
            )?;
            match suite_build.compile(setting, &command, folder)? {
                Some(errors) => write_file(&folder.join(REJECTION), errors.as_bytes()),
                None => Ok(()),
            }
        })?;
        Ok(match folder.join(REJECTION) {
            rejection if rejection.exists() => Err(fs::read_to_string(rejection).writing(&folder)?),
            _ => Ok(folder.join(self.made)),
        })
    }
}
