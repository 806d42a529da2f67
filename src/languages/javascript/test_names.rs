//! Keeps values out of the names of hidden tests.
//!
//! `test.each` and loops make a test's name from its input and its answer. So a student sees only the start of a name
//! that the staff have written out in calls such as `describe("…")` and `test("…")`.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use regex::Regex;

use crate::{file_name::stem, problem::File, text::pattern};

/// The names of the files, and the plain strings that name their tests and groups.
fn written_names(files: &[File]) -> HashSet<String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"\b(?:test|it|describe|suite)(?:\.\w+)?\(\s*(?:"([^"\\]*)"|'([^'\\]*)'|`([^`\\$]*)`)\s*[,)]"#,
        )
    });
    let mut names = HashSet::new();
    for file in files
        .iter()
        .filter(|file| !file.name.contains("node_modules/"))
    {
        names.extend([file.name.clone(), stem(&file.name).to_owned()]);
        for found in NAME.captures_iter(&String::from_utf8_lossy(&file.bytes)) {
            names.extend(
                found
                    .iter()
                    .skip(1)
                    .flatten()
                    .map(|name| name.as_str().to_owned()),
            );
        }
    }
    names
}

/// For each name that `files` do not write out in full, the start that they do, and a number.
pub fn replacements(names: &[&String], files: &[File]) -> Vec<Option<String>> {
    let (written, mut counts) = (written_names(files), HashMap::new());
    let replacement = |name: &&String| {
        let parts = Vec::from_iter(name.split("::"));
        let kept = parts
            .iter()
            .take_while(|part| written.contains(**part))
            .count();
        let start = [&parts[..kept], &["test"]].concat().join("::");
        (kept < parts.len()).then(|| {
            let count = counts.entry(start.clone()).or_insert(0);
            *count += 1;
            format!("{start} #{count}")
        })
    };
    names.iter().map(replacement).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_written_start_of_a_name_is_kept() {
        let source = "describe('up', () => { it(\"works\", f); test.each([['secret']])('%s', f); check('other'); test('a' + b, f) })";
        let files = [File {
            name: "up.test.js".into(),
            bytes: source.into(),
        }];
        let rows = [
            ("up.test.js::up::works", None),
            ("up.test.js::up::secret", Some("up.test.js::up::test #1")),
            ("up.test.js::up::other", Some("up.test.js::up::test #2")),
            ("a::works", Some("test #1")),
        ];
        let names = rows.map(|(name, _)| name.to_owned());
        assert_eq!(
            replacements(&names.each_ref(), &files),
            rows.map(|(_, shown)| shown.map(String::from))
        );
    }
}
