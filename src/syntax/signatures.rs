//! How each function and method is declared.

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::{
    Grammar, Outline,
    links::declared,
    tree::{Place, text_of},
};

/// Anything deeper is no part of an interface.
const DEEPEST: usize = 24;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    /// The classes, namespaces or modules round it; in Rust also the type of its `impl`.
    pub scopes: Vec<String>,
    /// On one line, without its body.
    pub text: String,
    /// What stands before its name.
    pub head: String,
    pub parameters: Vec<String>,
    pub has_body: bool,
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn scope_name(node: Node, text: &str) -> Option<String> {
    let field = match node.kind() {
        "impl_item" => "type",
        "mod_item"
        | "namespace_definition"
        | "class_specifier"
        | "struct_specifier"
        | "class_definition"
        | "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "function_item"
        | "function_definition" => "name",
        _ => return None,
    };
    let name = text_of(node.child_by_field_name(field)?, text);
    Some(name.split('<').next().unwrap_or(name).to_owned())
}

fn read(grammar: Grammar, Place { node, above }: Place, text: &str) -> Option<Signature> {
    let is_c = matches!(grammar, Grammar::C | Grammar::Cpp);
    let is_function = match node.kind() {
        "function_declarator" => !above
            .iter()
            .take(DEEPEST)
            .any(|kind| matches!(*kind, "compound_statement" | "parameter_list")),
        "method_declaration" | "function_item" | "function_definition" => !is_c,
        _ => false,
    };
    if !is_function || above.len() > DEEPEST {
        return None;
    }
    let name = if is_c {
        declared(node).0
    } else {
        node.child_by_field_name("name")?
    };
    let mut whole = node;
    while whole.kind().ends_with("declarator") {
        whole = whole.parent()?;
    }
    let body = whole.child_by_field_name("body");
    let end = body
        .filter(|_| !is_c)
        .map_or(node.end_byte(), |body| body.start_byte());
    let mut scopes = Vec::from_iter(
        std::iter::successors(whole.parent(), Node::parent)
            .filter_map(|outer| scope_name(outer, text)),
    );
    scopes.reverse();
    scopes.extend(
        text_of(name, text)
            .split("::")
            .map(|part| part.split('<').next().unwrap_or(part).trim().to_owned()),
    );
    let list = node.child_by_field_name("parameters")?;
    let parameters = list
        .named_children(&mut list.walk())
        .filter(|part| !part.is_extra())
        .map(|part| on_one_line(text_of(part, text)))
        .filter(|part| part != "void")
        .collect();
    Some(Signature {
        name: scopes.pop()?,
        scopes,
        text: on_one_line(text.get(whole.start_byte()..end)?),
        head: on_one_line(text.get(whole.start_byte()..name.start_byte())?),
        parameters,
        has_body: body.is_some(),
    })
}

pub fn note(outline: &mut Outline, grammar: Grammar, place: Place, text: &str) {
    outline.signatures.extend(read(grammar, place, text));
}
