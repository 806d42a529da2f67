//! The grammar of C++.

use crate::{
    languages::c,
    syntax::{EntryPoint, Grammar, LazyQuery},
};

pub static GRAMMAR: Grammar = Grammar {
    id: "cpp",
    parser: || tree_sitter_cpp::LANGUAGE.into(),
    structure: LazyQuery::new(&[c::syntax::STRUCTURE, include_str!("queries/syntax.scm")]),
    highlights: LazyQuery::new(&[
        tree_sitter_c::HIGHLIGHT_QUERY,
        tree_sitter_cpp::HIGHLIGHT_QUERY,
    ]),
    entry_point: EntryPoint::Function(None),
    has_braces: true,
    type_keywords: &["class", "struct"],
    type_body_starts: &["{", ":", "final"],
    namespace_keyword: Some("namespace"),
    constructors: &[],
    input_words: &["scanf", "getchar", "gets", "cin"],
    set_up_words: &["SetUp"],
    uncompiled_part: c::syntax::uncompiled_part,
};
