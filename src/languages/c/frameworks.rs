//! Describes the Unity test framework, and has the checks that the frameworks of C and C++ share. The code that builds
//! their suites is in `cpp/suite/`.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    languages::{
        cpp::Cpp,
        framework::{Evidence, LinePattern, TestFramework},
    },
    problem::{
        File,
        suite::{Framework, unreported_places},
    },
    text::{self, pattern},
};

pub static FRAMEWORKS: [TestFramework; 1] = [TestFramework {
    name: "Unity",
    keys: &["unity"],
    stored_name: "Unity",
    endings: &["c"],
    test_pattern: LinePattern::new(r"^\s*RUN_TEST\s*\("),
    telltale_words: &["TEST", "TEST_CASE"],
    evidence: |framework, files| evidence(framework, files, r"unity\.h", r"\bunity\.h"),
    is_support_file: |name| {
        is_one_of(
            name,
            &["unity.c", "unity.h", "unity_internals.h", "Makefile"],
        )
    },
    system_packages: &[],
    doctor_rows: &[],
    runner: &Cpp,
}];

/// Whether a file name is among `names`, in any letter case.
pub fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Rates how strongly a suite's files point to a framework. Tests count only beside an `#include` that matches
/// `header`. An `#include` that matches the stricter `sure_header` counts even without tests.
pub fn evidence(
    framework: &TestFramework,
    files: &[File],
    header: &str,
    sure_header: &str,
) -> Evidence {
    let includes = |header: &str| {
        let mut with_includes = files
            .iter()
            .filter(|file| memchr::memmem::find(&file.bytes, b"include").is_some())
            .peekable();
        with_includes.peek().is_some() && {
            let line = pattern(&format!(r#"(?m)^\s*#\s*include\s*["<].*{header}"#));
            with_includes.any(|file| line.is_match(&String::from_utf8_lossy(&file.bytes)))
        }
    };
    if framework.evidence_of_tests(files) == Evidence::Tests && includes(header) {
        Evidence::Tests
    } else if includes(sure_header) {
        Evidence::Import
    } else {
        Evidence::None
    }
}

/// Lists each test that is inside an `#if`, as its name and the conditions round it.
fn behind_directives(source: &str) -> Vec<(&str, String)> {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*#\s*(if|elif|else|endif)"));
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"^\s*(?:\w*(?:TEST_CASE|SCENARIO)\w*\s*\([^"]*"([^"\\]+)"|(?:TYPED_)?TEST(?:_F|_P)?\s*\(\s*\w+\s*,\s*(\w+)|RUN_TEST\s*\(\s*(\w+))"#,
        )
    });
    let (mut conditions, mut tests) = (Vec::<String>::new(), Vec::new());
    for line in source.lines() {
        match DIRECTIVE.captures(line).as_ref().map(|found| &found[1]) {
            Some("if") => conditions.push(line.trim().to_owned()),
            Some("endif") => drop(conditions.pop()),
            Some(_) => {
                if let Some(last) = conditions.last_mut() {
                    *last += &format!(" … {}", line.trim());
                }
            }
            None if conditions.is_empty() => {}
            None => tests.extend(TEST.captures(line).and_then(|found| {
                let name = found.iter().skip(1).flatten().next()?;
                Some((name.as_str(), conditions.join(", ")))
            })),
        }
    }
    tests
}

/// The conditions in a file that kept tests from the compiler. `reported` are the tests that the framework ran or skipped.
pub fn unreported_tests(framework: &Framework, file: &File, reported: &[&str]) -> Vec<String> {
    // The framework's own sources have such lines in their comments and macros.
    let mut parts = file.name.split(['/', '.', '-', '_']);
    if file.bytes.len() > 10_000
        && parts.any(|part| ["gtest", "gmock", "catch", "catch2", "unity"].contains(&part))
    {
        return Vec::new();
    }
    let is_reported = |name: &str| {
        reported.iter().any(|whole| match framework.is("catch2") {
            // It puts "Scenario: " before a name, or a template's type after it.
            true => {
                let bare_name = whole.strip_prefix("Scenario: ").unwrap_or(whole);
                bare_name == name || bare_name.starts_with(&format!("{name} - "))
            }
            false => text::words(whole).any(|word| word == name),
        })
    };
    let source = String::from_utf8_lossy(&file.bytes);
    unreported_places(file, &behind_directives(&source), is_reported)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_named_if_a_test_behind_it_was_not_reported() {
        #[rustfmt::skip]
        let rows = [
            ("catch2", "TEST_CASE(\"add\") {}\n#if defined(ALL)\nTEST_CASE(\"ad\", \"[x]\") {}\nSCENARIO(\"more\") {}\n#endif\n", "#if defined(ALL)"),
            ("catch2", "#ifdef ON\nTEST_CASE_METHOD(F, \"add\") {}\n#else\nint helper;\n#endif\nTEST_CASE(\"hidden\", \"[.]\") {}", ""),
            ("gtest", "#ifndef PART\nTEST(Calc, add) {}\n# else\n#if 0\nTEST_F(Calc, Sub) {}\n#endif\n#endif", "#ifndef PART … # else, #if 0"),
            ("unity", "#if LEVEL > 1\n  RUN_TEST(test_more);\n#endif", "#if LEVEL > 1"),
        ];
        for (framework, source, condition) in rows {
            let file = File {
                name: "t".into(),
                bytes: source.into(),
            };
            let expected =
                (!condition.is_empty()).then(|| format!("those behind `{condition}` in t"));
            assert_eq!(
                unreported_tests(&Framework::named(framework).unwrap(), &file, &["add"]),
                Vec::from_iter(expected)
            );
        }
    }

    #[test]
    fn a_header_tells_the_framework_of_tests_that_macros_make() {
        for (header, framework) in [
            ("<catch2/catch_all.hpp>", Framework::named("catch2")),
            ("<gtest/gtest.h>", Framework::named("gtest")),
            ("\"catcher.h\"", None),
        ] {
            let file = File {
                name: "checks.cpp".into(),
                bytes: format!("#include {header}\nADDS(1, 2)").into(),
            };
            assert_eq!(Framework::detect(&[file]).ok(), framework);
        }
    }
}
