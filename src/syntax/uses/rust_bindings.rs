//! Reads what opens a scope or binds a name in Rust.

use super::{
    nodes::Node,
    program::*,
    reader::{Reader, is_capitalised},
};

/// Binds the variables of a pattern. Only a pattern that is one word has the value.
fn pattern(reader: &mut Reader, scope: ScopeId, whole: Option<Node>, value: TermId, from: usize) {
    let mut waiting = Vec::from_iter(whole.map(|whole| (whole, value)));
    while let Some((part, value)) = waiting.pop() {
        match part.kind() {
            // A capital marks a constant or a variant.
            "identifier" | "shorthand_field_identifier" | "self"
                if !is_capitalised(reader.text(part)) =>
            {
                reader.bind(scope, part, Meaning::Value(value), VALUE, from)
            }
            "mut_pattern" | "ref_pattern" | "reference_pattern" => {
                waiting.extend(part.last().map(|inner| (inner, value)))
            }
            kind if kind.ends_with("_pattern") => {
                let inner = part
                    .children()
                    .filter(|inner| !matches!(inner.role(), "type" | "condition"));
                waiting.extend(inner.map(|inner| (inner, UNKNOWN)));
            }
            _ => {}
        }
    }
}

fn bind_name(reader: &mut Reader, item: Node, meaning: Meaning, spaces: Spaces) {
    if let Some(name) = item.field("name") {
        reader.bind(reader.scope, name, meaning, spaces, 0);
    }
}

fn bind_self(reader: &mut Reader, scope: ScopeId, of: TermId) {
    let (value, from) = (reader.program.add(Term::Instance(of)), reader.spot(0));
    reader
        .program
        .bind(scope, "Self", Meaning::Value(value), TYPE, from);
}

fn function(reader: &mut Reader, node: Node) {
    let function = Function::giving(reader.instance(node.field("return_type")));
    // A method is never found by its bare name.
    let spaces = if reader.kind(reader.scope) == Kind::Class {
        METHOD
    } else {
        VALUE
    };
    let is_foreign = node.parent().parent().kind() == "foreign_mod_item";
    match node.field("name") {
        // What an `extern` block declares is a library's.
        Some(name) if is_foreign => {
            let mention = reader.mention(name, TYPE);
            let term = reader.program.add(Term::Name(ROOT, mention));
            bind_name(reader, node, Meaning::Import(term), VALUE);
        }
        _ => bind_name(reader, node, Meaning::Function(function), spaces),
    }
    reader.open(node, Kind::Function);
}

fn own_type(reader: &mut Reader, node: Node) {
    let scope = reader.new_scope(Kind::Class, node.field("name"));
    reader.enter(node, scope);
    bind_name(reader, node, Meaning::Scope(scope), TYPE | VALUE);
    let own = reader.program.add(Term::Own(scope));
    bind_self(reader, scope, own);
    for bound in node.field("bounds").into_iter().flat_map(Node::children) {
        reader.program.bases.push((scope, reader.term(bound)));
    }
}

fn implementation(reader: &mut Reader, node: Node) {
    let (scope, of) = (
        reader.open(node, Kind::Class),
        reader.term(node.field("type")),
    );
    bind_self(reader, scope, of);
    reader.program.extensions.push((scope, of));
    if let Some(name) = node.field("trait") {
        reader.program.bases.push((scope, reader.term(name)));
    }
}

pub fn visit(reader: &mut Reader, node: Node) {
    let (scope, is_member) = (reader.scope, reader.kind(reader.scope) == Kind::Class);
    match node.kind() {
        "function_item" | "function_signature_item" => function(reader, node),
        "struct_item" | "enum_item" | "union_item" | "trait_item" => own_type(reader, node),
        "impl_item" => implementation(reader, node),
        "enum_variant" => {
            let value = reader.program.add(Term::This(scope));
            bind_name(reader, node, Meaning::Value(value), METHOD | VALUE);
        }
        "field_declaration" | "const_item" | "static_item" | "const_parameter" => {
            let value = reader.instance(node.field("type"));
            let spaces = match node.kind() {
                "field_declaration" => FIELD,
                "const_item" if is_member => METHOD,
                _ => VALUE,
            };
            bind_name(reader, node, Meaning::Value(value), spaces);
        }
        "type_item" | "associated_type" => {
            let meaning = Meaning::Value(reader.term(node.field("type")));
            bind_name(reader, node, meaning, if is_member { METHOD } else { TYPE });
            reader.open(node, Kind::Block);
        }
        "type_parameter" => bind_name(reader, node, Meaning::Value(UNKNOWN), TYPE),
        "type_binding" => reader.skip(node.field("name")),
        "macro_definition" => {
            bind_name(reader, node, Meaning::Value(UNKNOWN), MACRO);
            // `#[macro_use]` and `#[macro_export]` take it to other modules.
            if let Some(name) = node.field("name") {
                reader.bind(ROOT, name, Meaning::Value(UNKNOWN), MACRO, 0);
            }
        }
        "if_expression" if node.parent().kind() == "else_clause" => {}
        "block" | "if_expression" | "while_expression" | "closure_expression" | "function_type" => {
            reader.open(node, Kind::Block);
        }
        "let_declaration" | "let_condition" | "parameter" => {
            let value = match node.field("type") {
                Some(declared) => reader.instance(Some(declared)),
                None => reader.term(node.field("value")),
            };
            pattern(reader, scope, node.field("pattern"), value, node.end());
        }
        "self_parameter" => {
            let mention = Mention {
                name: "Self",
                ..reader.mention(node, TYPE)
            };
            let value = reader.program.add(Term::Name(scope, mention));
            pattern(reader, scope, node.last(), value, 0);
        }
        "closure_parameters" => {
            for parameter in node.children() {
                pattern(reader, scope, Some(parameter), UNKNOWN, 0);
            }
        }
        "for_expression" | "match_arm" => {
            let inner = reader.open(node, Kind::Block);
            let over = node
                .field("value")
                .filter(|_| node.kind() == "for_expression");
            reader.place(over, scope);
            let element = reader.element(over);
            pattern(reader, inner, node.field("pattern"), element, 0);
        }
        _ => {}
    }
}
