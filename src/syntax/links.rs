//! What ties a file to others: its imports, its strings, and what it gives the linker.

use tree_sitter::Node;

use super::{
    Grammar, Outline,
    tree::{Place, text_of},
};
use crate::text::words;

fn owned_words<'t>(node: Node, text: &'t str) -> impl Iterator<Item = String> + use<'t> {
    words(text_of(node, text)).map(Into::into)
}

fn python(outline: &mut Outline, Place { node, above }: Place, text: &str) {
    /// The functions that take a module's name, or an import statement, as a string.
    const IMPORTERS: [&str; 4] = ["import_module", "__import__", "run_module", "exec"];
    if node.kind() == "call"
        && let Some(function) = node.child_by_field_name("function")
        && let Some(name) = text_of(function, text).rsplit('.').next()
    {
        outline.imports_at_run_time |= IMPORTERS.contains(&name);
    }
    match node.kind() {
        "import_prefix" => outline.has_relative_import = true,
        // What follows `import` in `from itertools import product` is no module; after `from .` it may be.
        "import_statement" | "import_from_statement" => {
            let module = node
                .child_by_field_name("module_name")
                .filter(|&module| words(text_of(module, text)).next().is_some());
            let names = node
                .children_by_field_name("name", &mut node.walk())
                .map(|name| name.child_by_field_name("name").unwrap_or(name))
                .collect();
            let named: Vec<Node> = module.map_or(names, |module| vec![module]);
            outline
                .imports
                .extend(named.into_iter().flat_map(|name| owned_words(name, text)));
        }
        "print_statement" | "exec_statement" => (outline.is_python2, outline.runs) = (true, true),
        "call" | "await" if above == ["module", "expression_statement"] || above == ["module"] => {
            outline.runs = true
        }
        "if_statement" | "for_statement" | "while_statement" | "try_statement"
        | "with_statement" | "match_statement" | "raise_statement" | "ERROR"
            if above.len() <= 1 =>
        {
            outline.runs = true
        }
        _ => {}
    }
}

fn rust(outline: &mut Outline, node: Node, text: &str) {
    let names_a_file = match node.kind() {
        "mod_item" => node.child_by_field_name("body").is_none(),
        "attribute_item" => text_of(node, text).starts_with("#[path"),
        "macro_invocation" => text_of(node, text).starts_with("include!"),
        _ => false,
    };
    if names_a_file {
        outline.imports.extend(owned_words(node, text));
    }
}

/// The name inside a declarator such as `*add(int, int)`, and whether it is a function's.
pub fn declared<'n>(mut declarator: Node<'n>) -> (Node<'n>, bool) {
    let mut is_function = false;
    while declarator.kind().ends_with("declarator") {
        is_function |= declarator.kind() == "function_declarator";
        match declarator
            .child_by_field_name("declarator")
            .or_else(|| declarator.named_child(0))
        {
            Some(inner) => declarator = inner,
            None => break,
        }
    }
    (declarator, is_function)
}

fn c_family(outline: &mut Outline, Place { node, above }: Place, text: &str) {
    let field = |name| node.child_by_field_name(name);
    let is_linked = || {
        let is_local = above
            .iter()
            .rev()
            .take(50)
            .any(|kind| matches!(*kind, "compound_statement" | "field_declaration_list"));
        let hides = |part: Node| {
            part.kind() == "storage_class_specifier"
                && (text_of(part, text) != "extern" || node.kind() == "declaration")
        };
        !is_local && !node.children(&mut node.walk()).any(hides)
    };
    let name_of = |name: Node| text_of(name, text).replace(char::is_whitespace, "");
    match node.kind() {
        "preproc_include" => outline.imports.extend(
            field("path")
                .and_then(|path| {
                    text_of(path, text)
                        .trim_matches(['"', '<', '>'])
                        .rsplit(['/', '\\'])
                        .next()
                })
                .map(Into::into),
        ),
        "preproc_def" | "preproc_function_def" => {
            outline.macros.extend(field("name").map(name_of));
            outline.words.extend(
                field("value")
                    .into_iter()
                    .flat_map(|value| owned_words(value, text)),
            );
        }
        "function_declarator" => outline
            .functions
            .extend(owned_words(declared(node).0, text).last()),
        "function_definition" if is_linked() => outline
            .linked_functions
            .extend(field("declarator").map(|declarator| name_of(declared(declarator).0))),
        "declaration" if is_linked() => {
            let names: Vec<_> = node
                .children_by_field_name("declarator", &mut node.walk())
                .map(declared)
                .collect();
            outline.linked_variables.extend(
                names
                    .into_iter()
                    .filter(|&(_, is_function)| !is_function)
                    .map(|(name, _)| name_of(name)),
            );
        }
        _ => {}
    }
}

pub fn note(outline: &mut Outline, grammar: Grammar, place: Place, text: &str) {
    let is_string = match place.node.kind() {
        // A Python string that is a statement by itself is documentation.
        "string_content" => !place.above.ends_with(&["expression_statement", "string"]),
        "string_literal" | "raw_string_literal" => true,
        "preproc_arg" => text_of(place.node, text).contains('"'),
        _ => false,
    };
    if is_string {
        outline.add_string(text_of(place.node, text));
    }
    match grammar {
        Grammar::Java if place.node.kind() == "package_declaration" => {
            let name = place
                .node
                .named_children(&mut place.node.walk())
                .find(|part| part.kind().ends_with("identifier"));
            outline.package = name
                .into_iter()
                .flat_map(|name| text_of(name, text).split('.'))
                .map(|part| part.trim().to_owned())
                .collect();
        }
        Grammar::Java => {}
        Grammar::Python => python(outline, place, text),
        Grammar::Rust => rust(outline, place.node, text),
        Grammar::C | Grammar::Cpp => c_family(outline, place, text),
    }
}
