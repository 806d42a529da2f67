//! Compiles the sources of a C or C++ suite and a hand-in into object files.
//!
//! The framework is compiled once for all hand-ins, and so are tests that include nothing of the student's. The
//! student's files are optimised as usual. The tests are not, since that would take longer than they run.

use std::{borrow::Cow, collections::BTreeSet, path::PathBuf, sync::LazyLock};

use regex::Regex;

use super::project::{Project, language_of};
use crate::{
    build::Reuse,
    build::suite::words,
    error::{Result, fault},
    languages::cpp::{frameworks::LISTENERS, units::Unit},
    model::Source,
    text::pattern,
};

/// The precompiled header that includes the framework.
const OPENING: &str = "grader_opening.h";
/// The start of the names of the grader's own sources, which take none of the problem's flags.
pub const REPORTER: &str = "grader_suite.";

/// Wraps a student's file so that the framework's macros which it redefines, such as `CHECK`, are restored after it.
/// Returns `None` if it redefines none.
fn with_macros_restored(file: &Source, text: &[u8]) -> Option<String> {
    static CLASH: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"#\s*(?:define|undef)\s+((?:REQUIRE|CHECK|FAIL|SECTION|INTERNAL_CATCH|EXPECT|ASSERT|GTEST|TEST|UNITY|RUN_TEST)\w*)",
        )
    });
    let is_guard = |name: &&str| file.text.contains(&format!("#ifndef {name}"));
    let names = CLASH
        .captures_iter(&file.text)
        .filter_map(|found| Some(found.get(1)?.as_str()));
    let names = BTreeSet::from_iter(names.filter(|name| !is_guard(name)));
    let pragmas = |verb: &str| {
        String::from_iter(
            names
                .iter()
                .map(|name| format!("#pragma {verb}_macro(\"{name}\")\n")),
        )
    };
    (!names.is_empty()).then(|| {
        format!(
            "{}#line 1\n{}\n{}",
            pragmas("push"),
            String::from_utf8_lossy(text),
            pragmas("pop")
        )
    })
}

impl Project<'_, '_> {
    /// Compiles `text` as the file `name`, and returns the path of the output `made`. All hand-ins share it, so a
    /// failure is a fault.
    pub fn shared_object(
        &self,
        name: &str,
        text: String,
        options: &[&str],
        made: &str,
    ) -> Result<PathBuf> {
        let mut tree = self.tree.clone();
        LISTENERS
            .iter()
            .for_each(|(name, text)| tree.insert(name, (*text).into()));
        tree.insert(name, text);
        let options = ["-O0"]
            .iter()
            .chain(options)
            .map(|word| (*word).into())
            .collect();
        let unit = Unit {
            name,
            tree: &tree,
            options,
            made,
            reuse: Reuse::Anywhere,
        };
        let mut setting = self.suite_build.setting.clone();
        setting.is_shared = true;
        // The course's warnings are not meant for the framework's code.
        setting.flags.retain(|flag| {
            !flag.starts_with("-W") && !flag.starts_with("-pedantic") && !name.starts_with(REPORTER)
        });
        let compiled = unit.compile(self.suite_build, &setting)?;
        compiled.map_err(|errors| {
            fault!(
                "{} does not build here:\n{errors}",
                self.suite_build.suite.framework.name()
            )
        })
    }

    fn is_cpp(&self) -> bool {
        self.suite_build.setting.language.is_based_on("cpp")
    }

    pub fn ending(&self) -> &'static str {
        if self.is_cpp() { "cpp" } else { "c" }
    }

    /// Compiles the framework, with `main` appended to it, and the grader's reporter.
    pub fn framework(&self, main: &str) -> Result<[PathBuf; 2]> {
        let ending = self.ending();
        let unit = format!("{}{main}", self.parts.unit);
        Ok([
            self.shared_object(
                &format!("grader_framework.{ending}"),
                unit,
                &["-g0"],
                "unit.o",
            )?,
            self.shared_object(
                &format!("{REPORTER}{ending}"),
                include_str!("../../c/driver/suite.c").into(),
                &["-g0"],
                "unit.o",
            )?,
        ])
    }

    /// Compiles one source. Returns its object file, or else the compiler's errors.
    pub fn object(&self, name: &str) -> Result<Result<PathBuf, String>> {
        let suite_build = self.suite_build;
        let mut setting = suite_build.setting.clone();
        if let Some(language) =
            language_of(suite_build, name).filter(|language| language.id != setting.language.id)
        {
            setting = suite_build.builder.setting(language, suite_build.target)?;
            setting.flags = suite_build.target.flags(language, &setting.variables);
        }
        let (mut tree, mut options) = (Cow::Borrowed(&self.tree), Vec::new());
        if self.uses_framework(name) {
            let kind = if self.is_cpp() {
                "-xc++-header"
            } else {
                "-xc-header"
            };
            let precompiled = self.shared_object(
                OPENING,
                self.parts.opening.clone(),
                &[kind],
                &format!("{OPENING}.gch"),
            )?;
            let folder = precompiled.parent().unwrap_or(&precompiled);
            options = words([
                "-O0",
                "-include",
                &folder.join(OPENING).display().to_string(),
            ]);
            setting.read.push(folder.to_owned());
            for file in &suite_build.own {
                if let Some(text) = with_macros_restored(file, &self.tree.0[&file.name]) {
                    tree.to_mut().insert(&file.name, text);
                }
            }
        }
        Unit {
            name,
            tree: &tree,
            options,
            made: "unit.o",
            reuse: match suite_build.uses_cache {
                true => Reuse::Workspace,
                false => Reuse::Command,
            },
        }
        .compile(suite_build, &setting)
    }
}
