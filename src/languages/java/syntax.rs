//! The grammar of Java.

use crate::syntax::{EntryPoint, Grammar, LazyQuery};

pub static GRAMMAR: Grammar = Grammar {
    id: "java",
    parser: || tree_sitter_java::LANGUAGE.into(),
    structure: LazyQuery::new(&[include_str!("queries/syntax.scm")]),
    highlights: LazyQuery::new(&[tree_sitter_java::HIGHLIGHTS_QUERY]),
    entry_point: EntryPoint::Method("void"),
    has_braces: true,
    type_keywords: &["class", "interface", "enum"],
    type_body_starts: &[],
    namespace_keyword: None,
    constructors: &[],
    input_words: &["Scanner", "BufferedReader"],
    set_up_words: &["setUp", "Before", "BeforeEach"],
    uncompiled_part: |_, _| None,
};
