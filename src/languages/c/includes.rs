//! Points a student's `#include "…"` lines at the files that they mean.
//!
//! A header may not lie where the student had it: a platform drops folders, and a suite or a driver expects it in a
//! place of its own. Windows and macOS also ignore the letter case of its name.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{file_name::base_name, model::Source, text::pattern};

fn folder_of(path: &str) -> &str {
    &path[..path.len() - base_name(path).len()]
}

/// The path without its `.` and `..` parts. `None` if it leaves the top folder.
fn resolved(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Returns the path that `includer` must use, if `written` finds no file and just one of `files` has that base name.
fn corrected(written: &str, includer: &str, files: &[&str]) -> Option<String> {
    let path = written.replace('\\', "/");
    let beside_includer = resolved(&format!("{}{written}", folder_of(includer)));
    let is_found = |file: &&str| {
        Some(*file) == beside_includer.as_deref()
            || *file == written
            || file.ends_with(&format!("/{written}"))
    };
    let has_its_name = |file: &&&str| base_name(file).eq_ignore_ascii_case(base_name(&path));
    let namesakes = Vec::from_iter(files.iter().filter(has_its_name));
    match namesakes[..] {
        [only] if *only != includer && !files.iter().any(is_found) => {
            Some("../".repeat(includer.matches('/').count()) + only)
        }
        _ => None,
    }
}

/// Rewrites the includes that would find no file. `others` are the names of the problem's files, which lie beside the
/// student's. Every line keeps its number.
pub fn correct_includes(sources: &mut [Source], others: &[&str]) {
    static INCLUDE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)^([ \t]*#[ \t]*include[ \t]*")([^"\n]+)""#));
    let names = Vec::from_iter(sources.iter().map(|source| source.name.clone()));
    let mut files = Vec::from_iter(
        names
            .iter()
            .map(String::as_str)
            .chain(others.iter().copied()),
    );
    files.sort_unstable();
    files.dedup();
    for source in sources {
        let line = |found: &Captures| match corrected(&found[2], &source.name, &files) {
            Some(path) => format!("{}{path}\"", &found[1]),
            None => found[0].to_owned(),
        };
        source.text = INCLUDE.replace_all(&source.text, line).into_owned();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_include_that_finds_nothing_is_corrected() {
        #[rustfmt::skip]
        let rows: [(_, _, &[_], _); 9] = [
            ("../include/q.h", "q.c", &["q.h"], Some("q.h")),
            ("include/q.h", "src/q.c", &["q.h"], Some("../q.h")),
            ("..\\include\\Q.h", "src/q.c", &["include/q.h"], Some("../include/q.h")),
            ("Q.h", "q.c", &["q.h"], Some("q.h")),
            ("../include/q.h", "src/q.c", &["include/q.h"], None),
            ("q.h", "src/q.c", &["include/q.h"], None),
            ("gtest/gtest.h", "q.c", &["include/gtest/gtest.h"], None),
            ("c/q.h", "q.c", &["a/q.h", "b/q.h"], None),
            ("sys/time.h", "time.h", &["time.h"], None),
        ];
        for (written, includer, files, expected) in rows {
            assert_eq!(
                corrected(written, includer, files).as_deref(),
                expected,
                "{written}"
            );
        }
    }
}
