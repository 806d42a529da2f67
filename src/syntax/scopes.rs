//! Which lines a source's functions and loops take up.

use std::ops::RangeInclusive;

use tree_sitter::Node;

use super::{Grammar, tree};

const FUNCTIONS: [&str; 4] = [
    "function_definition",
    "function_item",
    "method_declaration",
    "constructor_declaration",
];
const LOOPS: [&str; 8] = [
    "for_statement",
    "enhanced_for_statement",
    "for_range_loop",
    "while_statement",
    "do_statement",
    "for_expression",
    "while_expression",
    "loop_expression",
];

#[derive(Debug, PartialEq)]
pub struct Scope {
    /// Counted from 1. A function's start at its name.
    pub lines: RangeInclusive<usize>,
    /// `None` for a loop.
    pub function: Option<String>,
}

/// C and C++ wrap it in declarators.
fn name_of(function: Node) -> Option<Node> {
    if let Some(name) = function.child_by_field_name("name") {
        return Some(name);
    }
    let mut node = function.child_by_field_name("declarator")?;
    while node.kind().ends_with("_declarator") {
        node = node
            .child_by_field_name("declarator")
            .or(node.named_child(0))?;
    }
    Some(node)
}

/// Each comes before those inside it.
pub fn scopes(grammar: Grammar, text: &str) -> Vec<Scope> {
    let mut scopes = Vec::new();
    if let Some(tree) = tree::parse(grammar, text) {
        tree::tokens(&tree, text, |tree::Place { node, .. }| {
            let name = FUNCTIONS
                .contains(&node.kind())
                .then(|| name_of(node))
                .flatten();
            if name.is_some() || LOOPS.contains(&node.kind()) {
                scopes.push(Scope {
                    lines: name.unwrap_or(node).start_position().row + 1
                        ..=node.end_position().row + 1,
                    function: name.map(|name| tree::text_of(name, text).to_owned()),
                });
            }
        });
    }
    scopes
}
