//! Finds tests that the compiler never saw, since they stand behind a condition such as `#if`. No framework can report those.

use std::sync::LazyLock;

use regex::Regex;

use super::{Framework, Listing, Suite};
use crate::{
    problem::File,
    text::{self, pattern},
};

/// Each test of a C or C++ source that has conditions round it, as its name and those conditions.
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

/// `reported` are the names of the tests that the framework ran or skipped.
fn in_file(framework: &Framework, file: &File, reported: &[&str]) -> Vec<String> {
    let source = String::from_utf8_lossy(&file.bytes);
    let tests = match framework {
        Framework::Catch2 | Framework::GoogleTest | Framework::Unity => behind_directives(&source),
        Framework::Rust => behind_attributes(&source),
        _ => Vec::new(),
    };
    let is_reported = |name: &str| {
        reported.iter().any(|whole| match framework {
            // It puts "Scenario: " before a name, or a template's type after it.
            Framework::Catch2 => {
                let own = whole.strip_prefix("Scenario: ").unwrap_or(whole);
                own == name || own.starts_with(&format!("{name} - "))
            }
            _ => text::words(whole).any(|word| word == name),
        })
    };
    let lost = tests.into_iter().filter(|(name, _)| !is_reported(name));
    let mut places = Vec::from_iter(lost.map(|(_, condition)| {
        text::visible_line(format!("those behind `{condition}` in {}", file.name))
    }));
    places.dedup();
    places
}

/// Where the suite has tests that the reference's run did not report, in words for the warning about skipped tests.
pub fn places(suite: &Suite, listing: &Listing) -> Vec<String> {
    let ran = listing.tests.iter().map(|test| &test.name);
    let reported = Vec::from_iter(ran.chain(&listing.skipped).map(String::as_str));
    // The framework's own sources have such lines in their comments and macros.
    let is_frameworks = |file: &File| {
        let mut parts = file.name.split(['/', '.', '-', '_']);
        let is_named =
            parts.any(|part| ["gtest", "gmock", "catch", "catch2", "unity"].contains(&part));
        is_named && file.bytes.len() > 10_000
    };
    let files = suite.files.iter().filter(|file| !is_frameworks(file));
    let mut places =
        Vec::from_iter(files.flat_map(|file| in_file(&suite.framework, file, &reported)));
    // They are taken for the student's own tests.
    let has_tests = |file: &&File| {
        suite.framework == Framework::Rust
            && memchr::memmem::find(&file.bytes, b"#[test]").is_some()
    };
    let inner = suite.expected.iter().filter(has_tests);
    places.extend(inner.map(|file| format!("those inside the reference's {}", file.name)));
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_named_if_a_test_behind_it_was_not_reported() {
        #[rustfmt::skip]
        let rows = [
            (Framework::Catch2, "TEST_CASE(\"add\") {}\n#if defined(ALL)\nTEST_CASE(\"ad\", \"[x]\") {}\nSCENARIO(\"more\") {}\n#endif\n", "#if defined(ALL)"),
            (Framework::Catch2, "#ifdef ON\nTEST_CASE_METHOD(F, \"add\") {}\n#else\nint helper;\n#endif\nTEST_CASE(\"hidden\", \"[.]\") {}", ""),
            (Framework::GoogleTest, "#ifndef PART\nTEST(Calc, add) {}\n# else\n#if 0\nTEST_F(Calc, Sub) {}\n#endif\n#endif", "#ifndef PART … # else, #if 0"),
            (Framework::Unity, "#if LEVEL > 1\n  RUN_TEST(test_more);\n#endif", "#if LEVEL > 1"),
            (Framework::Rust, "#[cfg(test)]\nmod m {\n#[test]\n#[cfg(feature = \"more\")]\nfn sub() {}\n#[test] fn add() {} }", "#[cfg(feature = \"more\")]"),
            (Framework::Rust, "#[cfg(unix)]\n#[test]\nfn add() {}", ""),
        ];
        for (framework, source, condition) in rows {
            let file = File {
                name: "t".into(),
                bytes: source.into(),
            };
            let expected =
                (!condition.is_empty()).then(|| format!("those behind `{condition}` in t"));
            assert_eq!(
                in_file(&framework, &file, &["add"]),
                Vec::from_iter(expected)
            );
        }
    }
}
