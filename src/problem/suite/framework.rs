//! The test frameworks, and how a suite's files tell theirs.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::Commands;
use crate::{
    file_name::{base_name, extension},
    problem::File,
    text,
};

#[derive(Debug, Clone, PartialEq)]
pub enum Framework {
    Pytest,
    Unittest,
    Doctest,
    Junit,
    Catch2,
    GoogleTest,
    Unity,
    Rust,
    Other(Commands),
}

/// Its word in `problem.toml`, its name, the endings of its files, and what a file with tests holds.
type Sign = (
    Framework,
    &'static str,
    &'static str,
    &'static [&'static str],
    &'static str,
);

const CPP: &[&str] = &["cpp", "cc", "cxx"];

static SIGNS: [Sign; 8] = [
    (
        Framework::Pytest,
        "pytest",
        "pytest",
        &["py"],
        r"^\s*(async )?def test|^class \w+\(.*TestCase",
    ),
    (
        Framework::Unittest,
        "unittest",
        "unittest",
        &["py"],
        r"^\s*(async )?def (test|load_tests)|^class \w+\(.*TestCase",
    ),
    (
        Framework::Doctest,
        "doctest",
        "doctest",
        &["py", "txt", "md", "rst", "doctest"],
        r"^\s*>>> ",
    ),
    (
        Framework::Junit,
        "junit",
        "JUnit",
        &["java"],
        r"\borg\.junit\.|\bjunit\.framework\.",
    ),
    (
        Framework::Catch2,
        "catch2",
        "Catch2",
        CPP,
        r"^\s*(TEMPLATE_\w*)?(TEST_CASE|SCENARIO)(_METHOD)?\s*\(",
    ),
    (
        Framework::GoogleTest,
        "gtest",
        "GoogleTest",
        CPP,
        r"^\s*(TYPED_)?TEST(_F|_P)?\s*\(",
    ),
    (
        Framework::Unity,
        "unity",
        "Unity",
        &["c"],
        r"^\s*RUN_TEST\s*\(",
    ),
    (
        Framework::Rust,
        "rust",
        "Rust's #[test]",
        &["rs"],
        r"#\[test\]",
    ),
];

fn holds(file: &File, pattern: &str) -> bool {
    Regex::new(&format!("(?m-u){pattern}")).is_ok_and(|pattern| pattern.is_match(&file.bytes))
}

/// Whether a file has doctest's examples.
pub fn has_examples(file: &File) -> bool {
    Framework::Doctest.has_tests(file)
}

/// Whether a Python file imports this top-level package.
pub fn imports(file: &File, package: &str) -> bool {
    extension(&file.name) == "py"
        && memchr::memmem::find(&file.bytes, package.as_bytes()).is_some()
        && holds(file, &format!(r"^\s*(from|import( [\w.]+,)*) {package}\b"))
}

/// Whether pytest takes its settings or plugins from a file.
fn configures_pytest(file: &File) -> bool {
    match base_name(&file.name) {
        "conftest.py" | "pytest.ini" | ".pytest.ini" | "pytest.toml" | ".pytest.toml" => true,
        "pyproject.toml" | "tox.ini" | "setup.cfg" => holds(file, r"^\[(tool[.:])?pytest\b"),
        _ => false,
    }
}

impl Framework {
    pub fn is_for_python(&self) -> bool {
        matches!(self, Self::Pytest | Self::Unittest | Self::Doctest)
    }

    pub fn built_in() -> impl Iterator<Item = &'static Self> {
        SIGNS.iter().map(|sign| &sign.0)
    }

    pub(super) fn words() -> Vec<&'static str> {
        SIGNS.iter().map(|sign| sign.1).collect()
    }

    pub(super) fn named(word: &str) -> Option<Self> {
        let word = match &*text::squashed(word) {
            "junit4" | "junit5" => "junit".into(),
            "googletest" => "gtest".into(),
            "cargo" => "rust".into(),
            word => word.to_owned(),
        };
        SIGNS
            .iter()
            .find(|sign| sign.1 == word)
            .map(|sign| sign.0.clone())
    }

    pub fn name(&self) -> &'static str {
        SIGNS
            .iter()
            .find(|sign| sign.0 == *self)
            .map_or("the suite's own commands", |sign| sign.2)
    }

    pub fn has_tests(&self, file: &File) -> bool {
        static PATTERNS: LazyLock<Vec<Option<Regex>>> = LazyLock::new(|| {
            Vec::from_iter(
                SIGNS
                    .iter()
                    .map(|sign| Regex::new(&format!("(?m-u){}", sign.4)).ok()),
            )
        });
        let signs = SIGNS.iter().zip(PATTERNS.iter());
        let is_asked =
            |own: &Self| own == self || matches!(self, Self::Other(_)) && *own != Self::Doctest;
        signs
            .filter(|(sign, _)| is_asked(&sign.0))
            .any(|(sign, pattern)| {
                sign.3.contains(&extension(&file.name))
                    && base_name(&file.name) != "conftest.py"
                    && pattern
                        .as_ref()
                        .is_some_and(|pattern| pattern.is_match(&file.bytes))
            })
    }

    /// Where unittest can run every test, no pytest is needed. Should this be wrong, the listing refuses the suite.
    fn of_python(files: &[File]) -> Self {
        let needs_pytest = |file: &File| {
            configures_pytest(file)
                || Self::Pytest.has_tests(file)
                    && (imports(file, "pytest")
                        || holds(
                            file,
                            r"^(async )?def test|^class Test\w*(\(\)|\(object\))?:",
                        ))
        };
        let has_test_case = |file: &File| holds(file, r"TestCase|\bload_tests\b|\bunittest\b");
        let is_for_unittest = |file: &File| extension(&file.name) == "py" && has_test_case(file);
        if files.iter().any(needs_pytest) || !files.iter().any(is_for_unittest) {
            Self::Pytest
        } else {
            Self::Unittest
        }
    }

    pub(super) fn of(files: &[File]) -> Result<Self, String> {
        let includes = |pattern: &str| {
            files
                .iter()
                .any(|file| holds(file, &format!(r#"^\s*#\s*include\s*["<].*{pattern}"#)))
        };
        let is_used = |framework: &&Self| {
            // pytest's configuration can make a test of anything.
            let is_sign = |file: &File| {
                framework.has_tests(file) || **framework == Self::Pytest && configures_pytest(file)
            };
            files.iter().any(is_sign)
                && match framework {
                    Self::Pytest | Self::Unittest => **framework == Self::of_python(files),
                    Self::Catch2 => includes("catch"),
                    Self::GoogleTest => includes(r"(gtest|gmock)\.h"),
                    Self::Unity => includes(r"unity\.h"),
                    _ => true,
                }
        };
        let mut used = Vec::from_iter(Self::built_in().filter(is_used));
        // Macros may make every test, so that only the framework's header tells.
        if used.iter().all(|framework| **framework == Self::Doctest) {
            used.extend(Self::built_in().filter(|framework| match framework {
                Self::Catch2 => includes(r"\bcatch(2/|(2|_amalgamated)?\.hpp)"),
                Self::GoogleTest => includes(r"(gtest|gmock)\.h"),
                Self::Unity => includes(r"\bunity\.h"),
                _ => false,
            }));
        }
        // A helper or a note may have examples in it.
        if used.len() > 1 {
            used.retain(|framework| **framework != Self::Doctest);
        }
        match used[..] {
            [only] => Ok(only.clone()),
            [] => Err(format!(
                "there is no test here for {}; for any other framework, give `run` and `results` under [suite] in problem.toml",
                text::listed(Self::built_in().map(Self::name))
            )),
            _ => Err(format!(
                "there are tests for {}; keep one kind, or name the `framework` under [suite] in problem.toml",
                text::listed(used.iter().map(|framework| framework.name()))
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_tells_the_framework_of_tests_that_macros_make() {
        for (header, framework) in [
            ("<catch2/catch_all.hpp>", Some(Framework::Catch2)),
            ("<gtest/gtest.h>", Some(Framework::GoogleTest)),
            ("\"catcher.h\"", None),
        ] {
            let file = File {
                name: "checks.cpp".into(),
                bytes: format!("#include {header}\nADDS(1, 2)").into(),
            };
            assert_eq!(Framework::of(&[file]).ok(), framework);
        }
    }
}
