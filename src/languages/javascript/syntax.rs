//! The grammar of JavaScript.

use crate::syntax::{EntryPoint, Grammar, LazyQuery};

pub static GRAMMAR: Grammar = Grammar {
    id: "javascript",
    parser: || tree_sitter_javascript::LANGUAGE.into(),
    structure: LazyQuery::new(&[include_str!("queries/syntax.scm")]),
    highlights: LazyQuery::new(&[tree_sitter_javascript::HIGHLIGHT_QUERY]),
    entry_point: EntryPoint::Script,
    has_braces: true,
    type_keywords: &["class"],
    type_body_starts: &[],
    namespace_keyword: None,
    constructors: &["constructor"],
    input_words: &["readFileSync", "readFile", "createInterface"],
    set_up_words: &["beforeEach", "beforeAll", "before"],
    uncompiled_part: |_, _| None,
};
