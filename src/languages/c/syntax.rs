//! The grammar of C.

use std::ops::Range;

use tree_sitter::Node;

use crate::syntax::{EntryPoint, Grammar, LazyQuery, tree::text_of};

pub static GRAMMAR: Grammar = Grammar {
    id: "c",
    parser: || tree_sitter_c::LANGUAGE.into(),
    structure: LazyQuery::new(&[STRUCTURE]),
    highlights: LazyQuery::new(&[tree_sitter_c::HIGHLIGHT_QUERY]),
    entry_point: EntryPoint::Function(None),
    has_braces: true,
    type_keywords: &[],
    type_body_starts: &[],
    namespace_keyword: None,
    constructors: &[],
    input_words: &["scanf", "getchar", "gets", "cin"],
    set_up_words: &["setUp"],
    uncompiled_part,
};

/// The query that finds C's declarations. C++ adds its own to it.
pub const STRUCTURE: &str = include_str!("queries/syntax.scm");

/// Returns the bytes of an `#if` branch that the grader's build skips, such as `#if 0` or `#ifdef TEST`.
pub fn uncompiled_part(node: Node, text: &str) -> Option<Range<usize>> {
    let field = match node.kind() {
        "preproc_if" => "condition",
        "preproc_ifdef" if node.child(0)?.kind() == "#ifdef" => "name",
        _ => return None,
    };
    let condition = text_of(node.child_by_field_name(field)?, text);
    let mut words = crate::text::words(condition).filter(|word| *word != "defined");
    let name = words.next()?;
    if words.next().is_some() || condition.contains('!') {
        return None;
    }
    let is_set = name == "1"
        || name == "ONLINE_JUDGE"
        || name.starts_with('_')
        || text.contains(&format!("define {name}"));
    let end = node
        .child_by_field_name("alternative")
        .map_or(node.end_byte(), |alternative| alternative.start_byte());
    (!is_set).then(|| node.start_byte()..end)
}
