//! Extracts the signature of each function and method from a syntax tree, for a file's outline.

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::{Capture, Parsed, tree::Visit};

/// Declarations that are nested deeper in the tree than this are no part of an interface, and are skipped.
const DEEPEST: usize = 24;

/// The declaration of one function or method.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    /// The classes, namespaces or modules round it, or the type that its block adds methods to.
    pub scopes: Vec<String>,
    /// The declaration on one line, without the body.
    pub text: String,
    /// What stands before the name, such as modifiers and the return type.
    pub head: String,
    pub parameters: Vec<String>,
    pub has_body: bool,
}

fn on_one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn without_type_arguments(name: &str) -> String {
    name.split('<').next().unwrap_or(name).trim().to_owned()
}

/// The name of the class, namespace or function that this node defines, if it does.
fn scope_name(parsed: &Parsed, node: Node) -> Option<String> {
    let captures = parsed.captures(node);
    let name = if captures.has(Capture::Members) {
        parsed.name_of(node)
    } else if captures.has_any([Capture::Type, Capture::Namespace, Capture::Function]) {
        node.child_by_field_name("name")
    } else {
        None
    };
    Some(without_type_arguments(parsed.text_of(name?)))
}

/// Reads the signature at the visited node, if that node is one.
pub fn read(parsed: &Parsed, visit: Visit) -> Option<Signature> {
    let Visit {
        node,
        captures,
        depth,
        ..
    } = visit;
    if !captures.has(Capture::Signature) || depth > DEEPEST {
        return None;
    }
    let outer_nodes = || std::iter::successors(node.parent(), Node::parent);
    let is_declarator = captures.has(Capture::Declarator);
    // Inside a function or a list of parameters, a declarator with parentheses declares a variable.
    let is_local = |outer: Node| {
        let is_body = outer
            .parent()
            .is_some_and(|owner| parsed.is(owner, Capture::Type));
        parsed.is(outer, Capture::Local) && !is_body
    };
    if is_declarator && outer_nodes().any(is_local) {
        return None;
    }
    let (name, whole) = match is_declarator {
        true => (
            parsed.declared(node).0,
            outer_nodes().find(|&outer| !parsed.is(outer, Capture::Declarator))?,
        ),
        false => (node.child_by_field_name("name")?, node),
    };
    let body = whole.child_by_field_name("body");
    let end = match body {
        Some(body) if !is_declarator => body.start_byte(),
        _ => node.end_byte(),
    };
    let outer_scopes = std::iter::successors(whole.parent(), Node::parent);
    let mut scopes = Vec::from_iter(outer_scopes.filter_map(|outer| scope_name(parsed, outer)));
    scopes.reverse();
    scopes.extend(parsed.text_of(name).split("::").map(without_type_arguments));
    let list = node.child_by_field_name("parameters")?;
    let parameters = list
        .named_children(&mut list.walk())
        .filter(|part| !part.is_extra())
        .map(|part| on_one_line(parsed.text_of(part)))
        .filter(|part| part != "void")
        .collect();
    Some(Signature {
        name: scopes.pop()?,
        scopes,
        text: on_one_line(parsed.text.get(whole.start_byte()..end)?),
        head: on_one_line(parsed.text.get(whole.start_byte()..name.start_byte())?),
        parameters,
        has_body: body.is_some(),
    })
}
