//! What `[rules]` needs to know of Go: its query, and the names that need no import.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::syntax::GRAMMAR;
use crate::{
    rules::{Code, Table, Vocabulary},
    syntax::Outline,
    text::pattern,
};

const BUILTINS: &str = "append cap clear close complex copy delete imag len make max min new panic print println real recover";

/// The folders of the standard library that have packages below them.
const STANDARD_FOLDERS: &str =
    "archive compress container crypto database debug encoding go hash html image index io log math
     mime net os path regexp runtime sync testing text time unicode";

/// Spells the import of one of the program's own packages as `./name`, whatever its module is called, and takes the
/// version off a path such as `math/rand/v2`.
fn with_plain_paths(texts: &[&str]) -> Vec<Code> {
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(([\w.~-]+)/(?:[\w.~-]+/)*?(\w+))(?:/v\d+)?""#));
    let own = Vec::from_iter(
        texts
            .iter()
            .flat_map(|text| Outline::parse(&GRAMMAR, text).package),
    );
    let plain = |path: &Captures| {
        let is_standard = STANDARD_FOLDERS
            .split_whitespace()
            .any(|folder| *folder == path[2]);
        match !is_standard && own.iter().any(|package| *package == path[3]) {
            true => format!("\"./{}\"", &path[3]),
            false => format!("\"{}\"", &path[1]),
        }
    };
    texts
        .iter()
        .map(|text| Code::whole(&PATH.replace_all(text, plain)))
        .collect()
}

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary {
    query: &[include_str!("../queries/uses.scm")],
    prepare: with_plain_paths,
    prelude: Table::new(&["builtin:", BUILTINS]),
    module_omitted_in_messages: "builtin",
    never_methods: Table::new(&[BUILTINS]),
    well_known: Table::new(&["heap list maps math slices sort strings"]),
    ..Vocabulary::new(&GRAMMAR)
});
