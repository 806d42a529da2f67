//! Gathers a hand-in's files and a suite's into one tree, and edits them so that they can be linked together.
//!
//! Each `main` that does not start tests is renamed. Catch2's includes and settings move into one shared header.

use std::{borrow::Cow, collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use crate::{
    build::suite::SuiteBuild,
    error::Result,
    file_name::base_name,
    languages::{
        Language, Linking,
        cpp::{
            frameworks::{self, Parts},
            units::{SourceTree, includes},
        },
    },
    text::{self, pattern},
};

/// The student's and the staff's files for one build, and which of them use the test framework.
pub struct Project<'p, 'a> {
    pub suite_build: &'p SuiteBuild<'p, 'a>,
    /// How to build the framework.
    pub parts: Parts,
    pub tree: SourceTree<'p>,
    /// The staff's files that start the tests: those that use the framework and have a `main`.
    pub mains: Vec<String>,
    /// The files that include the framework directly. The precompiled header does that for them.
    framework_users: BTreeSet<String>,
}

/// Returns a file's language, if it is a C or C++ source.
pub fn language_of<'a>(suite_build: &SuiteBuild<'_, 'a>, name: &str) -> Option<&'a Language> {
    let language = suite_build.builder.languages.of_file(name);
    language.filter(|language| language.linking() == Linking::Headers)
}

/// Renames each `main` in a source, so that it does not clash with the one that starts the tests.
fn without_main(language: &Language, mut text: String) -> String {
    for main in language.outline(&text).mains.iter().rev() {
        text.insert_str(main.offset, "unused_");
    }
    text
}

impl<'p, 'a> Project<'p, 'a> {
    pub fn new(suite_build: &'p SuiteBuild<'p, 'a>) -> Result<Self> {
        static SETTING: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^[ \t]*#[ \t]*define[ \t]+CATCH_CONFIG_(\w+).*$"));
        static CATCH: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?m)^[ \t]*#[ \t]*include[ \t]*["<](.*/)?catch(2|_amalgamated)?\.hpp[">].*$"#,
            )
        });
        static CATCH_3: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?m)^[ \t]*#[ \t]*include[ \t]*["<]catch2/.*$"#));
        let staff = suite_build.staff();
        let parts = frameworks::parts(&suite_build.setting, &suite_build.suite.framework, &staff)?;
        let mut project = Self {
            suite_build,
            parts,
            tree: SourceTree::default(),
            mains: Vec::new(),
            framework_users: BTreeSet::new(),
        };
        let (mut settings, mut may_have_main) = (BTreeSet::new(), Vec::new());
        let student_files = suite_build
            .own
            .iter()
            .map(|file| (&file.name, file.text.as_bytes(), true));
        for (name, bytes, is_students) in student_files.chain(
            staff
                .iter()
                .map(|file| (&file.name, &file.bytes[..], false)),
        ) {
            if project.is_vendored(name) || suite_build.builder.languages.of_source(name).is_none()
            {
                project.tree.0.insert(name.clone(), Cow::Borrowed(bytes));
                continue;
            }
            let mut text = text::decode(bytes);
            let is_framework = |header: &str| ["gtest.h", "gmock.h", "unity.h"].contains(&header);
            if CATCH.is_match(&text)
                || CATCH_3.is_match(&text)
                || includes(text.as_bytes()).flatten().any(is_framework)
            {
                project.framework_users.insert(name.clone());
            }
            let stated = SETTING
                .captures_iter(&text)
                .filter(|found| !is_students && !["MAIN", "RUNNER"].contains(&&found[1]));
            settings.extend(stated.map(|found| format!("{}\n", &found[0])));
            text = CATCH
                .replace_all(&SETTING.replace_all(&text, ""), "")
                .into_owned();
            if !project.parts.vendored.is_empty() {
                text = CATCH_3.replace_all(&text, "").into_owned();
            }
            if text.contains("main") {
                may_have_main.push((name, is_students));
            }
            project.tree.insert(name, text);
        }
        for (name, is_students) in may_have_main {
            let Some(language) = suite_build.builder.languages.of_source(name) else {
                continue;
            };
            let text = String::from_utf8_lossy(&project.tree.0[name]).into_owned();
            if is_students || !project.uses_framework(name) {
                project.tree.insert(name, without_main(language, text));
            } else if !language.outline(&text).mains.is_empty() {
                project.mains.push(name.clone());
            }
        }
        let settings = String::from_iter(settings);
        project.parts.opening.insert_str(0, &settings);
        project.parts.unit.insert_str(0, &settings);
        Ok(project)
    }

    /// Whether a file includes the framework, by itself or through others.
    pub fn uses_framework(&self, name: &str) -> bool {
        let mut reached = self.tree.reached_from(name).into_iter();
        reached.any(|name| self.framework_users.contains(name))
    }

    /// Whether a file belongs to the problem's own copy of the framework.
    fn is_vendored(&self, name: &str) -> bool {
        self.parts
            .vendored
            .iter()
            .any(|start| name.starts_with(start))
    }

    /// Lists the sources to compile, which are those that no other file includes.
    pub fn units(&self) -> Vec<&str> {
        let included = BTreeSet::from_iter(
            self.tree
                .0
                .values()
                .flat_map(|text| includes(text).flatten()),
        );
        let names = self.tree.0.keys().map(String::as_str);
        names
            .filter(|name| {
                language_of(self.suite_build, name).is_some()
                    && !self.is_vendored(name)
                    && !included.contains(base_name(name))
            })
            .collect()
    }

    /// Takes the files with Catch2's `main` out of those that are compiled separately, since its session is declared
    /// only in the framework's own source. Returns their names, and the lines that include them there. The first of
    /// them starts all tests.
    pub fn embed_mains(&mut self) -> (Vec<String>, String) {
        if !self.suite_build.suite.framework.is("catch2") {
            return Default::default();
        }
        let embedded = std::mem::take(&mut self.mains);
        let include = |(index, name): (usize, &String)| match index {
            0 => format!("#include \"{name}\"\n"),
            _ => format!("#define main unused_main_{index}\n#include \"{name}\"\n#undef main\n"),
        };
        let lines = embedded.iter().enumerate().map(include).collect();
        (embedded, lines)
    }
}
