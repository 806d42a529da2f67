//! Which of a suite's files are built as programs of tests. The compiler then finds the tests in each.

use crate::{
    file_name::{base_name, stem},
    problem::File,
    text::{self, pattern},
};

/// Whether `source` declares this file as a module, or includes it. A module under `#[cfg(test)]` does not count.
fn includes_module(source: &str, file: &str) -> bool {
    let name = match file.strip_suffix("/mod.rs") {
        Some(folder) => base_name(folder),
        None => stem(file),
    };
    let declaration = pattern(&format!(
        r#"(#\[cfg\(test\)\]\s*)?(?:pub(?:\(\w+\))?\s+)?\bmod\s+(?:r#)?{}\s*;|["/]{}""#,
        regex::escape(name),
        regex::escape(base_name(file))
    ));
    let mut declarations = declaration.captures_iter(source);
    declarations.any(|found| found.get(1).is_none())
}

/// Whether cargo takes a file for a test by its place alone.
fn is_cargo_test(name: &str) -> bool {
    matches!(
        Vec::from_iter(name.split('/'))[..],
        [.., "tests", _] | [.., "tests", _, "main.rs"]
    ) && base_name(name) != "mod.rs"
}

/// Returns the name and text of each file to build as a test program. A file is one unless it is part of another
/// program, so that tests which a macro or a module brings in are never overlooked. `expected` are the reference's
/// files.
pub fn test_targets<'f>(files: &'f [File], expected: &[File]) -> Vec<(&'f str, String)> {
    let is_source = |file: &&File| file.name.ends_with(".rs");
    let decoded = |file: &'f File| (file.name.as_str(), text::decode(&file.bytes));
    let sources = Vec::from_iter(files.iter().filter(is_source).map(decoded));
    let reference_sources = expected.iter().filter(is_source);
    let reference_sources = Vec::from_iter(reference_sources.map(|file| text::decode(&file.bytes)));
    let is_target = |(name, text): &&(&str, String)| {
        let mut others = sources.iter().filter(|(other, _)| other != name);
        let has_own_tests = text.contains("test]");
        if others.any(|(_, other)| {
            // Among the staff's files, a module for tests is a module like any other.
            includes_module(&other.replace("#[cfg(test)]", ""), name)
        }) {
            // Cargo builds a helper in tests/ by itself too, which only matters if there are tests in it.
            return is_cargo_test(name) && has_own_tests;
        }
        let mut folders = name.split('/').rev().skip(1);
        let is_aside = folders.any(|folder| ["tests", "benches", "examples"].contains(&folder));
        let is_given_code = text.contains("fn main(")
            || reference_sources
                .iter()
                .any(|source| includes_module(source, name));
        is_cargo_test(name) || has_own_tests || !is_aside && !is_given_code
    };
    sources.iter().filter(is_target).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_that_is_no_part_of_another_program_is_a_target() {
        let file = |(name, text): (&str, &str)| File {
            name: name.into(),
            bytes: text.into(),
        };
        let files = [
            (
                "tests/by_macro.rs",
                "mod common; mod shared; mod both; cases!(a, b);",
            ),
            (
                "tests/common/mod.rs",
                "pub mod deep; macro_rules! cases { () => { #[test] fn a() {} } }",
            ),
            ("tests/common/deep.rs", "#[test] fn deep() {}"),
            ("tests/shared.rs", "pub fn help() {}"),
            ("tests/both.rs", "#[test] fn own() {}"),
            ("tests/folder/main.rs", "include!(\"cases.rs\");"),
            ("tests/folder/cases.rs", "#[test] fn included() {}"),
            ("tests/data/sample.rs", "not even Rust"),
            ("benches/speed.rs", "criterion_main!(all);"),
            ("src/given.rs", "pub fn given() {}"),
            ("src/checks.rs", "use super::*; cases!(c);"),
            ("src/main.rs", "fn main() {}"),
        ]
        .map(file);
        let expected = [file((
            "src/lib.rs",
            "pub mod given;\n#[cfg(test)]\nmod checks;",
        ))];
        let targets = test_targets(&files, &expected);
        assert_eq!(
            Vec::from_iter(targets.iter().map(|(name, _)| *name)),
            [
                "tests/by_macro.rs",
                "tests/both.rs",
                "tests/folder/main.rs",
                "src/checks.rs"
            ]
        );
    }
}
