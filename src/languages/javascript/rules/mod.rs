//! What `[rules]` needs to know of JavaScript: its query, how it scopes names, and its library's well-known names.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::syntax::GRAMMAR;
use crate::{
    rules::{Code, Table, Vocabulary},
    text::{self, pattern},
};

const GLOBALS: &str = "Array ArrayBuffer BigInt Boolean Buffer Date Error Float64Array Function Int32Array Intl JSON Map Math
     Number Object Promise Proxy RangeError Reflect RegExp Set String Symbol TypeError Uint8Array WeakMap WeakSet console
     eval global globalThis isFinite isNaN parseFloat parseInt process require setInterval setTimeout structuredClone";

/// Spells each imported path as a module's name: `node:fs` as `fs`, and `./util.js` as `./util`.
fn with_plain_paths(text: &str) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"\b((?:require|import|from)[ (]*["'])(?:node:)?([^"'\n]*?)(?:\.[cm]?js)?(["'])"#)
    });
    PATH.replace_all(text, "$1$2$3").into_owned()
}

/// Writes `const {max} = Math` as `const {max: max} = Math`, since one node cannot both use a name and define it.
fn with_keys(text: &str) -> String {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b((?:const|let|var)\s*\{)([^{}]*)\}"));
    let with_key = |part: &str| match text::words(part).eq([part.trim()]) {
        true => format!("{part}: {}", part.trim()),
        false => part.to_owned(),
    };
    let expanded = |found: &Captures| {
        format!(
            "{}{}}}",
            &found[1],
            Vec::from_iter(found[2].split(',').map(with_key)).join(",")
        )
    };
    PATTERN.replace_all(text, expanded).into_owned()
}

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    Vocabulary {
    query: &[include_str!("../queries/uses.scm")],
    prepare: |texts| texts.iter().map(|text| Code::whole(&with_keys(&with_plain_paths(text)))).collect(),
    files_are_modules: true,
    folder_files: Table::new(&["index"]),
    is_dynamic: true,
    prelude: Table::new(&["globalThis:", GLOBALS]),
    module_omitted_in_messages: "globalThis",
    synonyms: Table::new(&["globalThis: globalThis.globalThis globalThis.global"]),
    capitalises_types: true,
    types: Table::new(&["Array BigInt Map Number RegExp Set String"]),
    methods: Table::new(&["globalThis.Array: at concat every fill filter find findIndex flat flatMap forEach includes indexOf
               join map pop push reduce reverse shift slice some sort splice toReversed toSorted unshift
             globalThis.String: at charAt concat endsWith includes indexOf match padEnd padStart repeat replace
               replaceAll slice split startsWith substring toLowerCase toUpperCase trim
             globalThis.Map: clear delete forEach get has set
             globalThis.Set: add clear delete forEach has"]),
    never_methods: Table::new(&[GLOBALS]),
    ..Vocabulary::new(&GRAMMAR)
}
});
