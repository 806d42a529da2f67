//! Rust's `#[test]`, built as cargo builds it: the hand-in as a library, and each file of tests as a program.

use std::{borrow::Cow, collections::BTreeSet, path::Path, sync::LazyLock};

use regex::Regex;

use super::{Rust, frameworks::unreported_tests, libtest, test_targets::test_targets};
use crate::{
    build::{
        builder::write_files,
        suite::{Launch, Protocol, SuiteBuild, SuiteOutput, words},
    },
    cache::write_file,
    error::{AtPath, Result},
    file_name::{base_name, stem},
    languages::framework::Runner,
    model::Source,
    problem::{File, suite::Suite},
    text::{self, pattern},
};

/// What the staff's `Cargo.toml` says, with defaults where there is none.
pub struct Package {
    pub name: Option<String>,
    pub version: String,
    pub edition: Option<String>,
    /// The features that are on by default.
    features: BTreeSet<String>,
}

/// The feature `default`, and all that it switches on.
fn default_features(manifest: &toml::Table) -> BTreeSet<String> {
    let (mut found, mut open) = (BTreeSet::new(), vec!["default"]);
    while let Some(name) = open.pop() {
        let others = manifest
            .get("features")
            .and_then(|all| all.get(name)?.as_array());
        if let Some(others) = others
            && found.insert(name.to_owned())
        {
            open.extend(others.iter().filter_map(toml::Value::as_str));
        }
    }
    found
}

impl Package {
    /// Reads the `Cargo.toml` among these files.
    pub fn from_files(files: &[&File]) -> Self {
        let manifest = files
            .iter()
            .find(|file| base_name(&file.name) == "Cargo.toml");
        let manifest =
            manifest.and_then(|file| text::decode(&file.bytes).parse::<toml::Table>().ok());
        let get = |table: &str, key: &str| {
            Some(
                manifest
                    .as_ref()?
                    .get(table)?
                    .get(key)?
                    .as_str()?
                    .replace('-', "_"),
            )
        };
        Self {
            name: get("lib", "name").or(get("package", "name")),
            version: get("package", "version").unwrap_or("0.1.0".into()),
            edition: get("package", "edition"),
            features: manifest.as_ref().map(default_features).unwrap_or_default(),
        }
    }
}

/// Finds the first crate that a file of tests uses, other than the standard ones and its own modules.
fn crate_used_by(test: &str) -> Option<String> {
    static USE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:use|extern crate) +(\w+)"));
    let is_other = |name: &String| {
        !["std", "core", "alloc", "self", "super", "crate"].contains(&name.as_str())
            && !test.contains(&format!("mod {name}"))
    };
    USE.captures_iter(test)
        .map(|found| found[1].to_owned())
        .find(is_other)
}

impl Runner for Rust {
    fn protocol(&self) -> Protocol {
        Protocol::Log(libtest::read_log)
    }

    fn unreported_tests(&self, suite: &Suite, reported: &[&str]) -> Vec<String> {
        let behind_conditions = suite
            .files
            .iter()
            .flat_map(|file| unreported_tests(file, reported));
        // Tests inside the reference's files are never run, since they count as a student's own.
        let has_tests = |file: &&File| memchr::memmem::find(&file.bytes, b"#[test]").is_some();
        let inner = suite.expected.iter().filter(has_tests);
        behind_conditions
            .chain(inner.map(|file| format!("those inside the reference's {}", file.name)))
            .collect()
    }

    /// Builds in the staff's edition. If they state none, it tries 2021 and then 2024.
    fn build(&self, suite_build: &SuiteBuild, folder: &Path) -> Result<SuiteOutput> {
        let package = Package::from_files(&suite_build.staff());
        let built = package.build(
            suite_build,
            package.edition.as_deref().unwrap_or("2021"),
            folder,
        )?;
        if built.launches.is_empty() && package.edition.is_none() {
            return package.build(suite_build, "2024", folder).map(|newer| {
                if newer.launches.is_empty() {
                    built
                } else {
                    newer
                }
            });
        }
        Ok(built)
    }
}

/// Whether a file of tests is a module of the hand-in, and not a program of its own.
pub fn is_module(test: &str, student_sources: &[Source]) -> bool {
    static IS_MODULE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^use (?:super|crate)::(\w*)"));
    // A program of tests reaches its own modules by `crate::` too.
    let is_outside = |found: regex::Captures| {
        found[1].is_empty() || !pattern(&format!(r"\bmod\s+{}\b", &found[1])).is_match(test)
    };
    let is_declared = |source: &Source| test.contains(&format!("mod {};", stem(&source.name)));
    IS_MODULE.captures_iter(test).any(is_outside) && !student_sources.iter().any(is_declared)
}

impl Package {
    /// The name under which these tests use the hand-in as a library, if they do.
    pub fn library_used_by(&self, tests: &[(&str, Cow<str>)]) -> Option<String> {
        let name = self
            .name
            .clone()
            .or_else(|| tests.iter().find_map(|(_, text)| crate_used_by(text)));
        name.filter(|name| {
            tests.iter().any(|(_, text)| {
                text::words(text).any(|word| word == name)
                    && !text.contains(&format!("mod {name};"))
            })
        })
    }

    /// Builds the hand-in as a library, with the student's own tests switched off, and then a program for each file of
    /// tests.
    fn build(&self, suite_build: &SuiteBuild, edition: &str, folder: &Path) -> Result<SuiteOutput> {
        static STUDENT_TEST: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"#\[(cfg\(test\)|test)\]"));
        let (staff, draft) = (suite_build.staff(), suite_build.builder.cache.temporary()?);
        let student_sources = Vec::from_iter(suite_build.own.iter().map(|file| {
            Source {
                name: file.name.clone(),
                text: STUDENT_TEST
                    .replace_all(&file.text, "#[cfg(any())]")
                    .into_owned(),
            }
        }));
        write_files(
            draft.path(),
            student_sources
                .iter()
                .map(|file| (&file.name, file.text.as_bytes())),
        )?;
        write_files(
            draft.path(),
            staff.iter().map(|file| (&file.name, file.bytes.as_slice())),
        )?;
        let called = |name| {
            student_sources
                .iter()
                .find(|file| base_name(&file.name) == name)
        };
        let root = called("lib.rs")
            .or(called("main.rs"))
            .unwrap_or(&student_sources[0]);
        let environment = [
            format!(
                "CARGO_PKG_NAME={}",
                self.name.as_deref().unwrap_or_default()
            ),
            format!("CARGO_PKG_VERSION={}", self.version),
        ];
        // The lints that deny stay on: with a literal that overflows, a test would pass for too small a type.

        let mut common = words([
            "env",
            &environment[0],
            &environment[1],
            "CARGO_MANIFEST_DIR=.",
            "{rustc}",
            &format!("--edition={edition}"),
            "-Awarnings",
            "-Clinker={linker}",
            "-Cdebug-assertions=on",
            "-Cstrip=debuginfo",
            "-L.",
        ]);
        common.extend(
            self.features
                .iter()
                .map(|name| format!("--cfg=feature=\"{name}\"")),
        );
        for crate_file in staff.iter().filter(|file| file.name.ends_with(".rlib")) {
            let name = stem(&crate_file.name)
                .trim_start_matches("lib")
                .split('-')
                .next()
                .unwrap_or_default();
            common.push(format!("--extern={name}={}", crate_file.name));
        }
        let compile = |more: Vec<String>| {
            suite_build.compile(
                &suite_build.setting,
                &[common.clone(), more].concat(),
                draft.path(),
            )
        };

        let tests = test_targets(&suite_build.suite.files, &suite_build.suite.expected);
        let tests = Vec::from_iter(
            tests
                .into_iter()
                .map(|(name, text)| (name, Cow::Owned(text))),
        );
        // A test may reach the library through a helper alone.
        let sources = suite_build
            .suite
            .files
            .iter()
            .filter(|file| file.name.ends_with(".rs"));
        let helpers =
            sources.map(|file| (file.name.as_str(), String::from_utf8_lossy(&file.bytes)));
        let name = self
            .library_used_by(&tests)
            .or_else(|| self.library_used_by(&Vec::from_iter(helpers)));
        if let Some(name) = &name
            && let Some(errors) = compile(words([
                "-Copt-level=2",
                "--crate-type=rlib",
                "--crate-name",
                name,
                "-o",
                "libhandin.rlib",
                &root.name,
            ]))?
        {
            return Ok(suite_build.rejected(errors));
        }
        let mut built = SuiteOutput::default();
        for (number, (file, text)) in tests.iter().enumerate() {
            let program = format!("tests{number}");
            let mut more = words(["--test", "--crate-name=tests", "-o", &program]);
            if is_module(text, &student_sources) {
                let up = "../".repeat(root.name.matches('/').count());
                let joined = format!(
                    "{}\n#[path = \"{up}{file}\"] mod {};\n",
                    root.text,
                    stem(file).replace('-', "_")
                );
                write_file(&draft.path().join(&root.name), joined.as_bytes())?;
                more.extend(words(["-Copt-level=2", &root.name]));
            } else {
                write_file(&draft.path().join(&root.name), root.text.as_bytes())?;
                more.push(name.as_ref().map_or("-Copt-level=2".into(), |name| {
                    format!("--extern={name}=libhandin.rlib")
                }));
                more.push((*file).to_owned());
            }
            if let Some(errors) = compile(more)? {
                built.unbuilt.push(suite_build.unbuilt(file, errors));
                continue;
            }
            let made = draft.path().join(&program);
            std::fs::rename(&made, folder.join(&program)).writing(folder)?;
            let argv = words([
                &format!("{{dir}}/{program}"),
                "--test-threads=1",
                "--nocapture",
                "--logfile=/proc/self/fd/3",
                "--exact",
            ]);
            built.launches.push(Launch {
                file: (*file).to_owned(),
                words: argv,
            });
        }
        Ok(built)
    }
}
