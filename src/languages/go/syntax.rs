//! The grammar of Go.

use crate::syntax::{EntryPoint, Grammar, LazyQuery};

pub static GRAMMAR: Grammar = Grammar {
    id: "go",
    parser: || tree_sitter_go::LANGUAGE.into(),
    structure: LazyQuery::new(&[include_str!("queries/syntax.scm")]),
    highlights: LazyQuery::new(&[tree_sitter_go::HIGHLIGHTS_QUERY]),
    entry_point: EntryPoint::Function(Some("func")),
    has_braces: true,
    type_keywords: &["type"],
    type_body_starts: &[],
    namespace_keyword: None,
    constructors: &["init", "New"],
    input_words: &["Stdin", "Scan", "Scanf", "Scanln"],
    set_up_words: &["TestMain"],
    uncompiled_part: |_, _| None,
};
