//! Reads Rust: its modules, paths and expressions.

use std::collections::HashMap;

use super::{
    library::is_rust_root,
    nodes::Node,
    program::*,
    reader::{Reader, base_name},
    rust_bindings,
    tokens::{self, Token},
};

/// The files of a crate, and which of them a `mod` names.
struct Modules<'t> {
    scopes: Vec<ScopeId>,
    by_name: HashMap<&'t str, Vec<usize>>,
    is_named: Vec<bool>,
}

/// The folder that a file's module is in, and that module's name.
fn module_of(file: &str) -> (&str, &str) {
    let path = file
        .strip_suffix("/mod.rs")
        .or(file.strip_suffix(".rs"))
        .unwrap_or(file);
    path.split_at(path.len() - base_name(path).len())
}

fn bind_scope<'t>(program: &mut Program<'t>, module: ScopeId, name: &'t str, scope: ScopeId) {
    let from = Spot {
        file: program.scopes[module].file,
        offset: 0,
    };
    program.bind(module, name, Meaning::Scope(scope), TYPE, from);
}

fn open_module<'t>(
    program: &mut Program<'t>,
    parent: ScopeId,
    name: &'t str,
    file: usize,
) -> ScopeId {
    let module = program.open(parent, Kind::Module, Some(name), file);
    bind_scope(program, module, "self", module);
    bind_scope(program, module, "crate", ROOT);
    module
}

impl Modules<'_> {
    /// The file of a `mod name;`. Of several, it is the one nearest to where Rust looks.
    fn file_of(&mut self, reader: &Reader, item: Node) -> Option<usize> {
        let files = &reader.program.files;
        let (folder, own) = module_of(&files[reader.file].source.name);
        let name = reader.text(item.field("name")?);
        let file = self
            .by_name
            .get(name)?
            .iter()
            .copied()
            .max_by_key(|&file| {
                let rest = module_of(&files[file].source.name).0.strip_prefix(folder);
                (
                    file != reader.file,
                    rest.is_some_and(|rest| rest.trim_end_matches('/') == own),
                    rest == Some(""),
                )
            })?;
        self.is_named[file] = true;
        Some(file)
    }

    fn declare(&mut self, reader: &mut Reader, item: Node) {
        let Some(name) = item.field("name") else {
            return;
        };
        let module = match item
            .field("body")
            .is_none()
            .then(|| self.file_of(reader, item))
            .flatten()
        {
            Some(file) => self.scopes[file],
            None => open_module(reader.program, reader.scope, reader.text(name), reader.file),
        };
        let outer = reader
            .program
            .nearest(reader.scope, |kind| kind == Kind::Module);
        bind_scope(reader.program, module, "super", outer);
        reader.bind(reader.scope, name, Meaning::Scope(module), TYPE, 0);
        reader.enter(item, module);
    }

    /// Leaves out what is built only for tests.
    fn attribute(&mut self, reader: &mut Reader, node: Node) {
        let text = node.first().map_or("", |attribute| reader.text(attribute));
        let text: String = text.split_whitespace().collect();
        if !text.starts_with("derive(") {
            reader.skip(node.children());
        }
        if !(matches!(&*text, "test" | "cfg(test)") || text.starts_with("cfg(all(test,")) {
            return;
        }
        let is_inner = node.kind() == "inner_attribute_item";
        for item in node.later_siblings() {
            reader.skip([item]);
            if item.kind() == "mod_item"
                && item.field("body").is_none()
                && let Some(file) = self.file_of(reader, item)
            {
                reader.program.files[file].is_checked = false;
            }
            if !is_inner && item.kind() != "attribute_item" {
                break;
            }
        }
    }
}

/// The term of a path in a `use`, and its last word.
fn use_path<'n>(
    reader: &mut Reader,
    path: Node<'n>,
    mut owner: Option<TermId>,
) -> (Option<TermId>, Node<'n>) {
    let mut last = path;
    for word in [path]
        .into_iter()
        .chain(path.descendants())
        .filter(|word| word.is_named() && word.is_leaf())
    {
        let is_last = word.end() == path.end()
            && matches!(
                path.parent().kind(),
                "use_declaration" | "use_list" | "use_as_clause"
            );
        let term = match owner {
            Some(_) if word.kind() == "self" => continue,
            Some(owner) => Term::Member(
                owner,
                reader.mention(word, if is_last { PLAIN | MACRO } else { TYPE }),
            ),
            None => Term::Name(
                reader.scope,
                reader.mention(word, if is_last { TYPE | MACRO } else { TYPE }),
            ),
        };
        (owner, last) = (Some(reader.program.add(term)), word);
    }
    (owner, last)
}

fn use_tree(reader: &mut Reader, node: Node) {
    reader.skip(node.children());
    // Each with the path before it, and that path's last word, which `self` binds.
    let mut waiting = Vec::from_iter(node.field("argument").map(|tree| (tree, None, tree)));
    while let Some((tree, owner, before)) = waiting.pop() {
        let path = match tree.kind() {
            "use_list" => None,
            "scoped_use_list" | "use_as_clause" => tree.field("path"),
            "use_wildcard" => tree.first(),
            _ => Some(tree),
        };
        let (term, mut word) = path.map_or((owner, before), |path| use_path(reader, path, owner));
        if word.kind() == "self" {
            word = before;
        }
        match (tree.kind(), term) {
            ("use_list", _) => waiting.extend(tree.children().map(|item| (item, term, word))),
            ("scoped_use_list", _) => {
                waiting.extend(tree.field("list").map(|list| (list, term, word)))
            }
            ("use_wildcard", Some(term)) => reader.import(term, tree, true),
            (_, Some(term)) => {
                reader.import(term, tree, false);
                let word = tree.field("alias").unwrap_or(word);
                reader.bind(
                    reader.scope,
                    word,
                    Meaning::Import(term),
                    TYPE | VALUE | MACRO,
                    0,
                );
            }
            _ => {}
        }
    }
}

fn extern_crate(reader: &mut Reader, node: Node) {
    if let Some(name) = node.field("name") {
        let mention = reader.mention(name, TYPE);
        let term = reader.program.add(Term::Name(ROOT, mention));
        reader.skip([name]);
        if !is_rust_root(mention.name) {
            reader.import(term, node, false);
        }
        reader.bind(
            reader.scope,
            node.field("alias").unwrap_or(name),
            Meaning::Import(term),
            TYPE,
            0,
        );
    }
}

/// A path written in full stands for an import.
fn path(reader: &mut Reader, node: Node) {
    let name = node.field("name");
    match node.field("path") {
        Some(owner) => reader.member(node, reader.term(owner), name),
        None => reader.hand_down(node, name),
    }
    if node.role() != "path" {
        let root = node
            .descendants()
            .take(2 * MOST_PARTS)
            .find(|part| part.is_named() && !part.kind().starts_with("scoped"));
        if root.is_some_and(|root| is_rust_root(reader.text(root))) {
            reader.import(reader.term(node), node, false);
        }
    }
}

fn word(reader: &mut Reader, node: Node) {
    let parent = node.parent();
    let is_last = node.role() == "name" && parent.kind().starts_with("scoped");
    let whole = if is_last { parent } else { node };
    let spaces = match whole.role() {
        _ if matches!(parent.kind(), "label" | "lifetime" | "attribute")
            || node.previous().kind() == "fn" =>
        {
            return;
        }
        _ if reader.text(node) == "_" => return,
        "macro" => MACRO,
        "path" => TYPE,
        _ if is_last => PLAIN,
        _ if node.kind() == "self" => VALUE,
        _ if node.kind() == "identifier" => TYPE | VALUE,
        _ => TYPE,
    };
    let mut mention = reader.mention(node, spaces);
    // As a type it has been noted as a keyword.
    mention.is_quiet = node.kind() == "primitive_type";
    reader.refer(node, mention);
}

fn token_tree(reader: &mut Reader, node: Node) {
    let leaves = node.descendants().filter(|part| part.is_leaf());
    let token = |leaf: Node| Token {
        text: if leaf.kind() == "string_content" {
            "\""
        } else {
            reader.text(leaf)
        },
        offset: leaf.start(),
        is_word: matches!(
            leaf.kind(),
            "identifier" | "self" | "super" | "crate" | "primitive_type"
        ),
    };
    let tokens: Vec<_> = leaves.map(token).collect();
    let scope = reader.new_scope(Kind::Block, None);
    tokens::read(reader.program, reader.file, scope, &tokens, "");
}

fn visit(reader: &mut Reader, modules: &mut Modules, node: Node) {
    match node.kind() {
        // Its keywords are noted one by one, and its words with the outermost tree.
        _ if matches!(node.parent().kind(), "token_tree" | "token_repetition") => {}
        "token_tree" => token_tree(reader, node),
        "macro_rule" => reader.skip(node.field("left")),
        "attribute_item" | "inner_attribute_item" => modules.attribute(reader, node),
        "visibility_modifier" => reader.skip(node.children()),
        "mod_item" => modules.declare(reader, node),
        "use_declaration" => use_tree(reader, node),
        "extern_crate_declaration" => extern_crate(reader, node),
        "identifier" | "type_identifier" | "primitive_type" | "self" | "super" | "crate" => {
            word(reader, node)
        }
        "scoped_identifier" | "scoped_type_identifier" => path(reader, node),
        "field_expression" => {
            reader.member(node, reader.term(node.field("value")), node.field("field"))
        }
        "field_identifier" if node.parent().kind() == "field_expression" => reader.use_word(
            node,
            if reader.is_called(node) {
                METHOD
            } else {
                FIELD
            },
        ),
        "generic_type" | "generic_type_with_turbofish" => {
            reader.generic(node, node.first(), node.last())
        }
        "generic_function" | "parenthesized_expression" => reader.hand_down(node, node.first()),
        "reference_type"
        | "pointer_type"
        | "reference_expression"
        | "unary_expression"
        | "bracketed_type"
        | "qualified_type"
        | "dynamic_type"
        | "abstract_type" => reader.same(node, node.last()),
        "array_type" | "array_expression" => {
            let element = reader.instance(node.first().filter(|_| node.kind() == "array_type"));
            reader.set(node, Term::Literal("std.slice", element));
        }
        "call_expression" | "macro_invocation" => {
            let argument = node.field("arguments").and_then(Node::first);
            reader.call(node.first(), Call::default());
            reader.set(
                node,
                Term::Call(reader.term(node.first()), reader.term(argument)),
            );
        }
        "struct_expression" => reader.set(node, Term::Instance(reader.term(node.field("name")))),
        "index_expression" if node.has_token("range_expression") => reader.same(node, node.first()),
        "index_expression" | "try_expression" => {
            reader.set(node, Term::Element(reader.term(node.first())))
        }
        "string_literal" => reader.set(node, Term::Literal("std.str", UNKNOWN)),
        _ => rust_bindings::visit(reader, node),
    }
}

pub fn read(program: &mut Program) -> Result<(), String> {
    let count = program.files.len();
    let mut modules = Modules {
        scopes: Vec::new(),
        by_name: HashMap::new(),
        is_named: vec![false; count],
    };
    for file in 0..count {
        let (_, name) = module_of(&program.files[file].source.name);
        modules.scopes.push(open_module(program, ROOT, name, file));
        modules.by_name.entry(name).or_default().push(file);
    }
    for file in 0..count {
        let (source, scope) = (program.files[file].source, modules.scopes[file]);
        Reader::read(program, file, &source.text, scope, |reader, node| {
            visit(reader, &mut modules, node)
        })?;
    }
    // Any file that no `mod` names may be the crate's root, or be put into it by a driver.
    for file in (0..count).filter(|&file| !modules.is_named[file]) {
        let scope = modules.scopes[file];
        let term = program.add(Term::Own(scope));
        program.wildcards.insert(0, (ROOT, term));
        bind_scope(program, scope, "super", ROOT);
    }
    Ok(())
}
