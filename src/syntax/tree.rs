//! Parses with tree-sitter, and walks the tree without recursion: students' code may nest without end.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::Grammar;

/// The parser reports after every hundred steps. This is far more than the largest source needs, and
/// unlike a time it is the same on every machine.
const MOST_REPORTS: usize = 200_000;

pub fn parse(grammar: Grammar, text: &str) -> Option<Tree> {
    let language = match grammar {
        Grammar::Java => tree_sitter_java::LANGUAGE,
        Grammar::Python => tree_sitter_python::LANGUAGE,
        Grammar::Cpp => tree_sitter_cpp::LANGUAGE,
        Grammar::C => tree_sitter_c::LANGUAGE,
        Grammar::Rust => tree_sitter_rust::LANGUAGE,
    };
    let mut parser = Parser::new();
    parser.set_language(&language.into()).ok()?;
    let mut reports = 0;
    let mut within_bounds = |_: &ParseState| {
        reports += 1;
        if reports > MOST_REPORTS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(
        &mut read,
        None,
        Some(ParseOptions::new().progress_callback(&mut within_bounds)),
    )
}

pub fn text_of<'t>(node: Node, text: &'t str) -> &'t str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// A node with children, a comment or a literal, and where it lies.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    pub node: Node<'p>,
    /// The kinds of the nodes above it, outermost first.
    pub above: &'p [&'static str],
}

/// A word or a sign of the code itself.
#[derive(Clone, Copy, Default)]
pub struct Token<'t> {
    pub text: &'t str,
    pub offset: usize,
    /// The kind of the node that this token is the name of.
    pub names: Option<&'static str>,
}

/// Whether a node is text for people, or a literal, and so holds no code. Python's f-strings do hold some.
pub fn is_opaque(kind: &str) -> bool {
    kind.ends_with("comment")
        || matches!(
            kind,
            "string_literal"
                | "raw_string_literal"
                | "char_literal"
                | "character_literal"
                | "system_lib_string"
                | "string_content"
                | "string_start"
                | "string_end"
                | "preproc_arg"
        )
}

/// The tokens in order. Each node above them, each comment and each literal is shown to `visit` on the way.
pub fn tokens<'t>(tree: &Tree, text: &'t str, mut visit: impl FnMut(Place)) -> Vec<Token<'t>> {
    let (mut cursor, mut above, mut tokens) = (tree.walk(), Vec::new(), Vec::new());
    loop {
        let node = cursor.node();
        let kind = node.kind();
        if is_opaque(kind) {
            visit(Place {
                node,
                above: &above,
            });
        } else if cursor.goto_first_child() {
            visit(Place {
                node,
                above: &above,
            });
            above.push(kind);
            continue;
        } else if !node.is_missing() {
            let names = above
                .last()
                .copied()
                .filter(|_| node.is_named() && cursor.field_name() == Some("name"));
            tokens.push(Token {
                text: text_of(node, text),
                offset: node.start_byte(),
                names,
            });
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return tokens;
            }
            above.pop();
        }
    }
}
