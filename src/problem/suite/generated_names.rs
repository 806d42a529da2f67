//! Tells a test name that the staff wrote out from one that was generated from the test's data.
//!
//! A generated name may give away a hidden test's values, so students are shown a number instead.

use std::sync::LazyLock;

use regex::Regex;

use crate::{file_name::extension, problem::File, text::pattern};

/// Whether a string with this code before and after it stands where frameworks take a test's name: first in a call
/// such as `test("…", …)`, or last after a condition, as in `ok(add(1, 2) == 3, "…")`.
fn is_in_place_of_name(before: &str, after: &str) -> bool {
    static DECLARATION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\b(test|it|describe|suite|subtest|run|test_case)\(\s*$"));
    let line = before
        .rsplit(['\n', ';'])
        .next()
        .unwrap_or_default()
        .trim_end();
    let follows_condition =
        line.ends_with(',') && (line.contains("==") || line.matches('(').count() > 1);
    DECLARATION.is_match(line) || follows_condition && after.starts_with(')')
}

/// Whether the suite's code has each part of a test's name in a place where names stand: as a function, as the string
/// that names a test, or after the dash of a result line. Anywhere else it may be data. This is for suites with their
/// own commands.
pub(super) fn is_written_out(name: &str, files: &[File]) -> bool {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    const DATA: [&str; 9] = [
        "txt", "csv", "tsv", "dat", "in", "ans", "json", "yml", "yaml",
    ];
    let has = |part: &str| {
        let mut code = files
            .iter()
            .filter(|file| !DATA.contains(&extension(&file.name)));
        code.any(|file| {
            let text = String::from_utf8_lossy(&file.bytes);
            let is_name = |(at, _): (usize, &str)| {
                let (before, after) = (&text[..at], &text[at + part.len()..]);
                match before.strip_suffix(QUOTES).zip(after.strip_prefix(QUOTES)) {
                    Some((before, after)) => is_in_place_of_name(before, after),
                    None => after.starts_with(['(', '.']) || before.ends_with("- "),
                }
            };
            let is_value = |(at, _): (usize, &str)| {
                text[..at].ends_with(QUOTES)
                    && text[at + part.len()..].starts_with(QUOTES)
                    && !is_name((at, part))
            };
            let places = || text.match_indices(part);
            file.name.contains(part) || places().any(is_name) && !places().any(is_value)
        })
    };
    let is_path = |part: &str| !part.contains(' ') && part.split(['.', '/']).all(has);
    name.split("::").all(|part| has(part) || is_path(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_a_tests_data_is_not_written_out() {
        let code = "const rows = [['racecar', f(1)], ('abca', 0)];\ndescribe('words', () => { test('takes nothing', run) })\nchk('zebra', 5); test('emu', () => up('emu')); ok(one() == 1, 'is one')\ncheck lemur \"a b\"";
        let files = [("a.js", code), ("more.txt", "level")].map(|(name, text)| File {
            name: name.into(),
            bytes: text.into(),
        });
        let names = [
            "words::takes nothing",
            "racecar",
            "words::abca",
            "level",
            "adds 1",
            "lemur",
            "a b",
            "zebra",
            "emu",
            "is one",
        ];
        assert_eq!(
            names.map(|name| is_written_out(name, &files)),
            [
                true, false, false, false, false, false, false, false, false, true
            ]
        );
    }
}
