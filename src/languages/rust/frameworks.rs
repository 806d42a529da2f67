//! Describes Rust's `#[test]` as a test framework, and finds the tests that a `cfg` attribute kept from the compiler.

use std::sync::LazyLock;

use regex::Regex;

use super::Rust;
use crate::{
    languages::framework::{LinePattern, TestFramework},
    problem::{File, suite::unreported_places},
    text::{self, pattern},
};

pub static FRAMEWORKS: [TestFramework; 1] = [TestFramework {
    name: "Rust's #[test]",
    keys: &["rust", "cargo"],
    stored_name: "Rust",
    endings: &["rs"],
    test_pattern: LinePattern::new(r"#\[test\]"),
    telltale_words: &[],
    evidence: TestFramework::evidence_of_tests,
    is_support_file: |name| name.eq_ignore_ascii_case("Cargo.toml"),
    system_packages: &[],
    doctor_rows: &[("Rust's #[test]", "", "")],
    runner: &Rust,
}];

/// Each test of a Rust source that comes after a `cfg` attribute, as its name and the nearest such attribute.
fn behind_attributes(source: &str) -> Vec<(&str, String)> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^\s*(#!?\[cfg\(.*?\)\])|^\s*#\[test\]\s*(#\[cfg\(.*?\)\])?[^{]*?\bfn\s+(\w+)")
    });
    let (mut condition, mut tests) = (None, Vec::new());
    for found in MARK.captures_iter(source) {
        let stated = found.get(1).or(found.get(2)).map(|text| text.as_str());
        condition = stated.filter(|text| *text != "#[cfg(test)]").or(condition);
        if let Some((name, condition)) = found.get(3).zip(condition) {
            tests.push((name.as_str(), condition.to_owned()));
        }
    }
    tests
}

/// The conditions in a file that kept tests from the compiler. `reported` are the tests that the framework ran or skipped.
pub fn unreported_tests(file: &File, reported: &[&str]) -> Vec<String> {
    let source = String::from_utf8_lossy(&file.bytes);
    let is_reported = |name: &str| {
        reported
            .iter()
            .flat_map(|whole| text::words(whole))
            .any(|word| word == name)
    };
    unreported_places(file, &behind_attributes(&source), is_reported)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_named_if_a_test_behind_it_was_not_reported() {
        let places = |source: &str| {
            unreported_tests(
                &File {
                    name: "t".into(),
                    bytes: source.into(),
                },
                &["add"],
            )
        };
        let partly = "#[cfg(test)]\nmod m {\n#[test]\n#[cfg(feature = \"more\")]\nfn sub() {}\n#[test] fn add() {} }";
        assert_eq!(
            places(partly),
            ["those behind `#[cfg(feature = \"more\")]` in t"]
        );
        assert!(places("#[cfg(unix)]\n#[test]\nfn add() {}").is_empty());
    }
}
