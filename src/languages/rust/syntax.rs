//! The grammar of Rust.

use crate::syntax::{EntryPoint, Grammar, LazyQuery};

pub static GRAMMAR: Grammar = Grammar {
    id: "rust",
    parser: || tree_sitter_rust::LANGUAGE.into(),
    structure: LazyQuery::new(&[include_str!("queries/syntax.scm")]),
    highlights: LazyQuery::new(&[tree_sitter_rust::HIGHLIGHTS_QUERY]),
    entry_point: EntryPoint::Function(Some("fn")),
    has_braces: true,
    type_keywords: &["struct"],
    type_body_starts: &[],
    namespace_keyword: Some("mod"),
    constructors: &["new"],
    input_words: &[],
    set_up_words: &[],
    uncompiled_part: |_, _| None,
};
