//! Reads Java.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Used,
    library::is_java_root,
    nodes::Node,
    program::*,
    reader::{Reader, is_capitalised},
};
use crate::text::pattern;

/// The commonest of the packages that a file without a class, or `import module java.base`, brings in.
const BASE_PACKAGES: [&str; 5] = [
    "java.util",
    "java.util.function",
    "java.util.stream",
    "java.io",
    "java.math",
];

/// The name in an `import module` that starts at this node. The grammar does not know that form.
fn imported_module<'t>(reader: &Reader<'_, 't>, node: Node) -> Option<&'t str> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^import\s+module\s+([\w.]+)\s*;"));
    let source = reader.program.files[reader.file].source;
    Some(
        IMPORT
            .captures(source.text.get(node.start()..)?)?
            .get(1)?
            .as_str(),
    )
}

/// Puts the file's scope inside its package's.
fn file(reader: &mut Reader, root: Node) {
    let declaration = root
        .children()
        .find(|part| part.kind() == "package_declaration");
    let mut package = ROOT;
    for word in declaration.into_iter().flat_map(Node::descendants) {
        if word.kind() == "identifier" {
            package = reader
                .program
                .shared(package, reader.text(word), reader.file);
        }
    }
    // A package does not see into the one round it.
    reader.program.scopes[package].parent = ROOT;
    let scope = reader.program.open(package, Kind::File, None, reader.file);
    reader.enter(root, scope);
    reader.skip(declaration);
    let is_compact = root
        .children()
        .any(|part| part.kind() == "method_declaration");
    reader.program.files[reader.file].is_compact = is_compact;
    let mut imports_module = false;
    for part in root.children() {
        if let Some(module) = imported_module(reader, part) {
            let import = Used::Import {
                parts: module.split('.').collect(),
                is_wildcard: false,
            };
            let spot = reader.spot(part.start());
            reader.program.plain_uses.push((spot, import));
            imports_module = true;
        }
    }
    if is_compact || imports_module {
        for name in BASE_PACKAGES {
            let term = reader.program.add(Term::Library(name));
            reader.program.wildcards.push((scope, term));
        }
    }
}

fn import(reader: &mut Reader, node: Node) {
    reader.skip(node.children());
    let (mut term, mut last) = (None, node);
    for word in node
        .descendants()
        .filter(|word| word.kind() == "identifier")
    {
        let next = match term {
            Some(owner) => Term::Member(owner, reader.mention(word, PLAIN)),
            None => Term::Name(ROOT, reader.mention(word, TYPE)),
        };
        (term, last) = (Some(reader.program.add(next)), word);
    }
    let Some(term) = term.filter(|_| imported_module(reader, node).is_none()) else {
        return;
    };
    let is_wildcard = node.has_token("asterisk");
    reader.import(term, node, is_wildcard);
    if !is_wildcard {
        let spaces = if node.has_token("static") {
            PLAIN
        } else {
            TYPE
        };
        reader.bind(reader.scope, last, Meaning::Import(term), spaces, 0);
    }
}

/// `owner.name`, which stands for an import if it is a package and a class.
fn selection(reader: &mut Reader, node: Node, owner: Option<Node>, name: Option<Node>) {
    reader.member(node, reader.term(owner), name);
    let (Some(mut part), Some(name)) = (owner, name) else {
        return;
    };
    for _ in 0..MOST_PARTS {
        if part
            .last()
            .is_some_and(|word| is_capitalised(reader.text(word)))
            || part.kind() != node.kind()
        {
            break;
        }
        part = part.first().unwrap_or(part);
    }
    if is_capitalised(reader.text(name)) && is_java_root(reader.text(part)) {
        reader.import(reader.term(node), node, false);
    }
}

fn class(reader: &mut Reader, node: Node) {
    let (outer, name) = (reader.scope, node.field("name"));
    let scope = reader.new_scope(Kind::Class, name);
    reader.enter(node, scope);
    for part in node.children() {
        let bases: Vec<_> = match part.kind() {
            "superclass" => part.children().collect(),
            "super_interfaces" | "extends_interfaces" => {
                part.children().flat_map(Node::children).collect()
            }
            _ => continue,
        };
        for base in bases {
            reader.program.bases.push((scope, reader.term(base)));
        }
    }
    let is_outermost = reader.kind(outer) == Kind::File;
    let home = if is_outermost {
        reader.program.scopes[outer].parent
    } else {
        outer
    };
    if let Some(name) = name {
        reader.bind(home, name, Meaning::Scope(scope), TYPE, 0);
    }
}

fn method(reader: &mut Reader, node: Node) {
    let parameters = || {
        node.field("parameters")
            .into_iter()
            .flat_map(Node::children)
    };
    let count = parameters()
        .filter(|one| one.kind() == "formal_parameter")
        .count();
    let is_variadic = parameters().any(|one| one.kind() == "spread_parameter");
    let function = Function {
        arguments: count..=if is_variadic { usize::MAX } else { count },
        ..Function::giving(reader.instance(node.field("type")))
    };
    if let Some(name) = node.field("name") {
        reader.bind(reader.scope, name, Meaning::Function(function), METHOD, 0);
    }
    reader.open(node, Kind::Function);
}

fn array_of(reader: &mut Reader, element: TermId) -> TermId {
    reader.program.add(Term::Literal("[]", element))
}

fn variable(reader: &mut Reader, word: Option<Node>, value: TermId) {
    let Some(word) = word.filter(|word| word.kind() == "identifier") else {
        return;
    };
    let is_field = matches!(reader.kind(reader.scope), Kind::Class | Kind::File);
    let from = if is_field { 0 } else { word.start() };
    reader.bind(reader.scope, word, Meaning::Value(value), VALUE, from);
}

/// `named` has the variable's name, and `inferred` is its value if it is a `var`.
fn declare(reader: &mut Reader, declared: Option<Node>, named: Node, inferred: TermId) {
    let mut value = match declared {
        Some(declared) if reader.text(declared) == "var" => inferred,
        _ => reader.instance(declared),
    };
    if named.field("dimensions").is_some() {
        value = array_of(reader, value);
    }
    variable(reader, named.field("name"), value);
}

fn parameter(reader: &mut Reader, node: Node) {
    declare(
        reader,
        node.field("type"),
        node,
        reader.term(node.field("value")),
    );
    // A record has a method for each of its parts.
    if node.parent().parent().kind() == "record_declaration"
        && let Some(name) = node.field("name")
    {
        let accessor = Function::giving(reader.instance(node.field("type")));
        reader.bind(reader.scope, name, Meaning::Function(accessor), METHOD, 0);
    }
}

fn creation(reader: &mut Reader, node: Node, class: TermId) {
    let mut made = class;
    if let Some(body) = node.last().filter(|body| body.kind() == "class_body") {
        let scope = reader.new_scope(Kind::Class, None);
        reader.place(Some(body), scope);
        reader.program.bases.push((scope, class));
        made = reader.program.add(Term::Own(scope));
    }
    reader.set(node, Term::Instance(made));
}

fn word(reader: &mut Reader, node: Node) {
    let spaces = match (node.parent().kind(), node.role()) {
        ("labeled_statement" | "break_statement" | "continue_statement" | "switch_label", _)
        | (_, "key") => return,
        _ if reader.is_called(node) => METHOD,
        ("annotation" | "marker_annotation" | "record_pattern" | "scoped_identifier", _) => TYPE,
        ("method_reference", _) | (_, "object" | "field") => TYPE | VALUE,
        _ => VALUE,
    };
    reader.use_word(node, spaces);
}

fn declaration(reader: &mut Reader, node: Node) {
    match node.kind() {
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => class(reader, node),
        "method_declaration" | "annotation_type_element_declaration" => method(reader, node),
        "constructor_declaration" | "compact_constructor_declaration" => {
            reader.skip(node.field("name"));
            reader.open(node, Kind::Function);
        }
        "block"
        | "for_statement"
        | "catch_clause"
        | "try_with_resources_statement"
        | "switch_block"
        | "switch_rule" => {
            reader.open(node, Kind::Block);
        }
        "lambda_expression" => {
            reader.scope = reader.open(node, Kind::Block);
            variable(reader, node.field("parameters"), UNKNOWN);
        }
        "inferred_parameters" => node
            .children()
            .for_each(|word| variable(reader, Some(word), UNKNOWN)),
        "enhanced_for_statement" => {
            reader.place(node.field("value"), reader.scope);
            reader.scope = reader.open(node, Kind::Block);
            let element = reader.element(node.field("value"));
            declare(reader, node.field("type"), node, element);
        }
        "local_variable_declaration" | "field_declaration" | "constant_declaration" => {
            let declared = node.field("type");
            for named in node.fields("declarator") {
                declare(reader, declared, named, reader.term(named.field("value")));
            }
        }
        "formal_parameter" | "resource" | "catch_formal_parameter" => parameter(reader, node),
        "spread_parameter" => {
            let element = reader.instance(node.children().find(|part| part.kind() != "modifiers"));
            let array = array_of(reader, element);
            variable(
                reader,
                node.last().and_then(|named| named.field("name")),
                array,
            );
        }
        "instanceof_expression" => declare(reader, node.field("right"), node, UNKNOWN),
        "type_pattern" | "record_pattern_component" => {
            let value = reader.instance(node.first());
            variable(reader, node.last(), value);
        }
        "enum_constant" => {
            let class = reader.program.add(Term::Own(reader.scope));
            creation(reader, node, class);
            variable(reader, node.field("name"), reader.term(node));
        }
        "type_parameter" => {
            let bound = node.last().filter(|bound| bound.kind() == "type_bound");
            let value = reader.instance(bound.and_then(Node::first));
            if let Some(word) = node
                .children()
                .find(|word| word.kind() == "type_identifier")
            {
                reader.bind(reader.scope, word, Meaning::Value(value), TYPE, 0);
            }
        }
        _ => {}
    }
}

fn visit(reader: &mut Reader, node: Node) {
    match node.kind() {
        _ if node.index == 0 => file(reader, node),
        "import_declaration" => import(reader, node),
        "identifier" => word(reader, node),
        "type_identifier" => reader.use_word(node, TYPE),
        "field_access" | "scoped_type_identifier" | "scoped_identifier" => {
            selection(reader, node, node.first(), node.last())
        }
        "generic_type" => reader.generic(node, node.first(), node.last()),
        "array_type" => {
            let mut value = reader.instance(node.field("element"));
            let dimensions = node.field("dimensions").map_or("", |all| reader.text(all));
            for _ in dimensions.matches('[') {
                value = array_of(reader, value);
            }
            reader.set(node, Term::Same(value));
        }
        "method_invocation" => {
            let name = node.field("name");
            let arguments = node.field("arguments").map(|all| all.children().count());
            reader.call(
                name,
                Call {
                    arguments,
                    ..Call::default()
                },
            );
            if let Some(object) = node.field("object") {
                reader.qualify(name, reader.term(object));
            }
            reader.set(node, Term::Call(reader.term(name), UNKNOWN));
        }
        "method_reference" if !node.has_token("new") => {
            reader.call(node.last(), Call::default());
            reader.qualify(node.last(), reader.term(node.first()));
        }
        "object_creation_expression" => creation(reader, node, reader.term(node.field("type"))),
        "cast_expression" => reader.set(node, Term::Instance(reader.term(node.field("type")))),
        "array_access" => reader.set(node, Term::Element(reader.term(node.field("array")))),
        "parenthesized_expression" => reader.same(node, node.first()),
        "string_literal" => reader.set(node, Term::Same(STRING)),
        "this" => reader.set(node, Term::This(reader.scope)),
        "super" => reader.set(node, Term::Super(reader.scope)),
        _ => declaration(reader, node),
    }
}

pub fn read(program: &mut Program) -> Result<(), String> {
    for file in 0..program.files.len() {
        let source = program.files[file].source;
        Reader::read(program, file, &source.text, ROOT, visit)?;
    }
    Ok(())
}
