//! Keeps values out of the names that code makes up for its tests.
//!
//! Libraries such as ddt and parameterized put a test's input and answer into its name, each in a way of its own. So
//! only the start of a name that the staff have written out is kept.

use std::{
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use regex::Regex;

use crate::{
    file_name::{extension, stem},
    problem::File,
    text::pattern,
};

/// The names of the files and their folders, and those that the code gives with `def`, `class` or `=`.
fn written_names<'f>(files: impl Iterator<Item = &'f File>) -> BTreeSet<String> {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^\x{feff}?[ \t]*(?:(?:class|def|async[ \t]+def)[ \t]+(\w+)|(\w+)[ \t]*=[^=])")
    });
    let mut names = BTreeSet::new();
    for file in files {
        names.insert(file.name.clone());
        if extension(&file.name) == "py" {
            let folders = file.name.split('/').rev().skip(1);
            names.extend(folders.chain([stem(&file.name)]).map(String::from));
            let source = String::from_utf8_lossy(&file.bytes);
            let defined = DEFINITION.captures_iter(&source);
            let defined = defined.filter_map(|found| found.get(1).or(found.get(2)));
            names.extend(defined.map(|name| name.as_str().to_owned()));
        }
    }
    names
}

/// The longest start of a test's name that has only written names, with `.` or `::` between them.
fn written_start<'n>(name: &'n str, written: &BTreeSet<String>) -> &'n str {
    let (mut start, mut end) = (0, 0);
    loop {
        let rest = &name[start..];
        let breaks = rest.rmatch_indices(|letter: char| !letter.is_alphanumeric());
        let mut lengths = [rest.len()].into_iter().chain(breaks.map(|(at, _)| at));
        let Some(length) = lengths.find(|&length| written.contains(&rest[..length])) else {
            return &name[..end];
        };
        end = start + length;
        let mut separators = ["::", "."].into_iter();
        match separators.find(|separator| name[end..].starts_with(separator)) {
            Some(separator) => start = end + separator.len(),
            None => return &name[..end],
        }
    }
}

/// Returns the name to show in place of each test's: the start that `files` write out, and a number. A name that they
/// write out in full gets `None`.
pub fn replacements<'f>(
    names: &[&String],
    files: impl Iterator<Item = &'f File>,
) -> Vec<Option<String>> {
    let (written, mut counts) = (written_names(files), HashMap::new());
    let replacement = |name: &&String| {
        let start = written_start(name, &written);
        let shown = if start.is_empty() { "test" } else { start };
        let count = counts.entry(shown.to_owned()).or_insert(0);
        *count += 1;
        (start != *name).then(|| format!("{shown} #{count}"))
    };
    names.iter().map(replacement).collect()
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_written_start_of_a_name_is_kept() {
        let source = "class T:\n    @data('secret')  # secret\n    async def test_up(s): pass\n    def test_up_all(s): pass\ntest_made = make()\n";
        let files = [("tests/test_a.py", source), ("more-1.txt", "")].map(|(name, text)| File {
            name: name.into(),
            bytes: text.into(),
        });
        #[rustfmt::skip]
        let rows = [
            ("tests.test_a.T.test_up_all", None),
            ("tests/test_a.py::test_made", None),
            ("more-1.txt", None),
            ("test_a.T.test_up_1___secret____SECRET__", Some("test_a.T.test_up #1")),
            ("test_a.T.test_up(secret.T)", Some("test_a.T.test_up #2")),
            ("test_a.T.test_up.secret", Some("test_a.T.test_up #3")),
            ("test_a.T_0_secret.test_up", Some("test_a.T #1")),
            ("test_a.T.test_upper", Some("test_a.T #2")),
            ("tests/test_a.py::T::test_up[é::T]", Some("tests/test_a.py::T::test_up #1")),
            ("secret gives SECRET", Some("test #1")),
        ];
        let names = rows.map(|(name, _)| name.to_owned());
        assert_eq!(
            replacements(&names.each_ref(), files.iter()),
            rows.map(|(_, shown)| shown.map(String::from))
        );
    }
}
