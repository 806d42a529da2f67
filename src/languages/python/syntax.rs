//! The grammar of Python.

use crate::syntax::{EntryPoint, Grammar, LazyQuery};

pub static GRAMMAR: Grammar = Grammar {
    id: "python",
    parser: || tree_sitter_python::LANGUAGE.into(),
    structure: LazyQuery::new(&[include_str!("queries/syntax.scm")]),
    highlights: LazyQuery::new(&[tree_sitter_python::HIGHLIGHTS_QUERY]),
    entry_point: EntryPoint::Script,
    has_braces: false,
    type_keywords: &["class"],
    type_body_starts: &[],
    namespace_keyword: None,
    constructors: &["__init__"],
    input_words: &["raw_input", "fileinput"],
    set_up_words: &["setUp", "setup_method"],
    uncompiled_part: |_, _| None,
};
