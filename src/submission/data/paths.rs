//! Works out the paths by which a student's program may look for a data file, from where the file lies and from the
//! strings in the code.

use crate::{
    file_name::unnumbered,
    source::{SourceFile, folder_of},
};

/// The relative paths by which a program in the folder `root` may look for `file`, each with a distance: the smaller,
/// the more plausible.
///
/// Students run their code from its folder or from one above it, and an IDE puts `resources/` on the class path.
/// `is_named` says whether the code mentions a folder, in a path or as its package.
pub(super) fn lookup_paths(
    root: &str,
    file: &str,
    is_named: impl Fn(&str) -> bool + Copy,
) -> Vec<(usize, String)> {
    let (mut above, mut steps) = (root, 0);
    while !file.starts_with(above) {
        above = above.trim_end_matches('/');
        (above, steps) = (folder_of(above), steps + 1);
    }
    let inner = &file[above.len()..];
    let mut names = vec![(steps, inner.to_owned())];
    names.extend((steps == 1).then(|| (steps, format!("../{inner}"))));
    names.extend(
        inner
            .rsplit_once("resources/")
            .map(|(_, resource)| (steps + 1, resource.to_owned())),
    );
    let starts = above.match_indices('/').map(|(at, _)| at + 1).chain([0]);
    let longer = starts.filter(|&at| at < above.len() && above[at..].split('/').all(is_named));
    names.extend(longer.map(|at| (steps + 1, file[at..].to_owned())));
    // A platform numbers a file that is handed in a second time.
    names.extend(
        Some(unnumbered(inner))
            .filter(|plain| plain != inner)
            .map(|plain| (steps + 1, plain)),
    );
    names
}

/// A program's sources, whose string literals show which files the program may open.
#[derive(Clone, Copy)]
pub(super) struct ProgramCode<'c>(pub(super) &'c [&'c SourceFile<'c>]);

impl ProgramCode<'_> {
    /// Whether a string literal has this name as a path component.
    pub(super) fn quotes(self, name: &str) -> bool {
        self.0.iter().any(|source| source.quotes(name))
    }

    /// Whether the code has this folder in a path, or as its package.
    pub(super) fn names_folder(self, name: &str) -> bool {
        name.is_empty() || self.quotes(name) || self.0.iter().any(|source| source.mentions(name))
    }

    /// The ways in which the code's strings spell this path that work only on Windows: in another letter case, or with
    /// `\`.
    pub(super) fn windows_spellings(self, path: &str) -> Vec<String> {
        let as_quoted = |part: &str| {
            if self.quotes(part) {
                return part.to_owned();
            }
            let mut quoted = self.0.iter().flat_map(|source| &source.outline.quoted);
            let in_other_case = quoted.find(|string| string.eq_ignore_ascii_case(part));
            in_other_case.cloned().unwrap_or(part.into())
        };
        let parts = Vec::from_iter(path.split('/').map(as_quoted));
        let is_written = |separator: &str| {
            let written = parts.join(separator);
            self.0.iter().any(|source| source.text.contains(&written))
        };
        let mut spellings = vec![parts.join("/")];
        spellings.extend((is_written("\\") || is_written("\\\\")).then(|| parts.join("\\")));
        spellings.retain(|spelling| spelling != path);
        spellings
    }

    /// Whether the code opens files at all. If so, it may compute their names in any way, or read them from another
    /// file.
    pub(super) fn opens_files(self) -> bool {
        const OPENERS: &str =
            "open fopen ifstream fstream File FileReader FileInputStream Files Path read_to_string";
        OPENERS
            .split(' ')
            .any(|word| self.0.iter().any(|source| source.mentions(word)))
    }

    /// Whether the code could build some component of this path from one of its strings.
    pub(super) fn may_open(self, path: &str) -> bool {
        let is_quoted = |part| self.0.iter().any(|source| source.quotes_stem_of(part));
        path.split('/').any(|part| part != ".." && is_quoted(part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_offered_under_each_path_that_the_student_may_have_used() {
        for (root, file, names) in [
            ("", "words.txt", "words.txt"),
            ("hw.zip/hw/", "hw.zip/hw/data/words.txt", "data/words.txt"),
            (
                "hw/src/",
                "hw/data/words.txt",
                "data/words.txt ../data/words.txt",
            ),
            ("src/main/java/", "words.txt", "words.txt"),
            (
                "main/java/app/",
                "main/resources/words.txt",
                "resources/words.txt words.txt",
            ),
            ("hw/app/", "hw/app/words.txt", "words.txt app/words.txt"),
            ("", "words-1.txt", "words-1.txt words.txt"),
        ] {
            let found = Vec::from_iter(
                lookup_paths(root, file, |folder| ["", "app"].contains(&folder))
                    .into_iter()
                    .map(|(_, name)| name),
            );
            assert_eq!(found.join(" "), names);
        }
    }
}
