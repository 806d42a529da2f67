//! Reads Python: its modules, imports and expressions.

use super::{
    nodes::Node,
    program::*,
    python_bindings::Binder,
    reader::{Reader, base_name},
};

/// Where the node being read lies, as offsets at which those places end.
#[derive(Default)]
struct Context {
    annotation_end: usize,
    /// Of the outermost loop.
    loop_end: usize,
}

/// Makes the file a module in its folder.
fn register(program: &mut Program, file: usize) -> ScopeId {
    let name = program.files[file].source.name.as_str();
    let base = base_name(name);
    let stem = base.rsplit_once('.').map_or(base, |(stem, _)| stem);
    let folders = name[..name.len() - base.len()].split('/');
    let folder = folders
        .filter(|part| !matches!(*part, "" | "."))
        .fold(ROOT, |outer, part| program.shared(outer, part, file));
    program.files[file].top = folder;
    let is_package = stem == "__init__";
    let module = program.open(folder, Kind::Module, (!is_package).then_some(stem), file);
    let from = Spot { file, offset: 0 };
    if is_package {
        let term = program.add(Term::Own(module));
        program.wildcards.push((folder, term));
    } else {
        program.bind(folder, stem, Meaning::Scope(module), TYPE, from);
        // The given files are put beside the student's, wherever the problem keeps them.
        if program.files[file].is_given && folder != ROOT {
            program.bind(ROOT, stem, Meaning::Scope(module), TYPE, from);
        }
    }
    module
}

/// The terms of each part of a dotted name, under `owner` or else among the modules.
fn dotted(reader: &mut Reader, name: Node, mut owner: Option<TermId>) -> (TermId, TermId) {
    let (folder, mut first) = (reader.program.files[reader.file].top, None);
    for part in name.children() {
        let mention = reader.mention(part, PLAIN);
        let term = owner.map_or(Term::Module(folder, mention), |owner| {
            Term::Member(owner, mention)
        });
        owner = Some(reader.program.add(term));
        first = first.or(owner);
    }
    (first.unwrap_or(UNKNOWN), owner.unwrap_or(UNKNOWN))
}

fn source_module(reader: &mut Reader, name: Node) -> TermId {
    if name.kind() != "relative_import" {
        return dotted(reader, name, None).1;
    }
    let dots = name
        .first()
        .map_or(1, |prefix| reader.text(prefix).matches('.').count());
    let own = reader.program.files[reader.file].top;
    let folder = (1..dots).fold(own, |folder, _| reader.program.scopes[folder].parent);
    let package = reader.program.add(Term::Own(folder));
    match name.children().nth(1) {
        Some(rest) => dotted(reader, rest, Some(package)).1,
        None => package,
    }
}

fn import<'t>(reader: &mut Reader<'_, 't>, binder: &mut Binder<'t>, node: Node) {
    reader.skip(node.children());
    let module = node
        .field("module_name")
        .map(|name| source_module(reader, name));
    if let Some(module) = module
        && node.has_token("wildcard_import")
    {
        reader.import(module, node, true);
    }
    for item in node.fields("name") {
        let name = item.field("name").unwrap_or(item);
        let (first, whole) = dotted(reader, name, module);
        reader.import(whole, item, false);
        let bound = item.field("alias").map(|alias| (alias, whole));
        if let Some((word, term)) = bound.or(name.first().map(|word| (word, first))) {
            binder.bind(reader, word, Meaning::Import(term), node.end());
        }
    }
}

fn call(reader: &mut Reader, node: Node) {
    let callee = node.field("function");
    let is_called = reader.is_called(node);
    reader.call(callee, Call::default());
    let mut arguments = node.field("arguments").into_iter().flat_map(Node::children);
    let (first, second) = (arguments.next(), arguments.next());
    let string = [first, second].into_iter().flatten().find_map(|argument| {
        let string = argument
            .field("value")
            .filter(|_| argument.kind() == "keyword_argument")
            .unwrap_or(argument);
        let is_plain = string.kind() == "string" && string.children().count() == 3;
        string
            .children()
            .nth(1)
            .filter(|content| is_plain && content.kind() == "string_content")
    });
    let term = match string {
        _ if callee.is_some_and(|callee| reader.text(callee) == "super") => {
            Term::Super(reader.scope)
        }
        Some(content) => {
            let mut mention = reader.mention(content, PLAIN | FIELD);
            mention.call = is_called.then(Call::default);
            Term::CallByName(reader.term(callee), reader.term(first), mention)
        }
        None => Term::Call(reader.term(callee), reader.term(first)),
    };
    reader.set(node, term);
}

fn word(reader: &mut Reader, context: &Context, node: Node) {
    if matches!(node.previous().kind(), "def" | "class") {
        return;
    }
    let is_attribute = node.role() == "attribute";
    let mut mention = reader.mention(node, if is_attribute { PLAIN | FIELD } else { PLAIN });
    mention.is_quiet = node.start() < context.annotation_end;
    // In a loop, `x > max` may read what a later line set the time before.
    if mention.call.is_none() && node.parent().kind() != "keyword_argument" {
        mention.sees = mention.sees.max(context.loop_end);
    }
    reader.refer(node, mention);
}

fn visit<'t>(
    reader: &mut Reader<'_, 't>,
    binder: &mut Binder<'t>,
    context: &mut Context,
    node: Node,
) {
    let literal = |name| Term::Literal(name, UNKNOWN);
    match node.kind() {
        "identifier" => word(reader, context, node),
        "import_statement" | "import_from_statement" => import(reader, binder, node),
        "future_import_statement" => reader.skip(node.children()),
        "attribute" => reader.member(
            node,
            reader.term(node.field("object")),
            node.field("attribute"),
        ),
        "member_type" => reader.member(node, reader.term(node.first()), node.last()),
        "call" => call(reader, node),
        "keyword_argument" => reader.skip(node.field("name")),
        "parenthesized_expression" => reader.hand_down(node, node.first()),
        "type" => {
            context.annotation_end = context.annotation_end.max(node.end());
            reader.same(node, node.first());
        }
        "generic_type" => reader.generic(node, node.first(), node.last()),
        "subscript" if node.start() < context.annotation_end => {
            reader.generic(node, node.first(), Some(node))
        }
        "subscript" if node.has_token("slice") => reader.same(node, node.first()),
        "subscript" => reader.set(node, Term::Element(reader.term(node.first()))),
        "for_statement" | "while_statement" => context.loop_end = context.loop_end.max(node.end()),
        "none" | "integer" | "float" | "true" | "false" => reader.set(node, Term::Nothing),
        // In an annotation, a string names a type.
        "string" | "concatenated_string" if node.start() >= context.annotation_end => {
            reader.set(node, Term::Same(STRING))
        }
        "list" | "list_comprehension" => {
            let is_uniform = node.kind() != "list" || node.children().count() == 1;
            let element = reader.term(node.first().filter(|_| is_uniform));
            reader.set(node, Term::Literal("builtins.list", element));
        }
        "dictionary" | "dictionary_comprehension" => reader.set(node, literal("builtins.dict")),
        "set" | "set_comprehension" => reader.set(node, literal("builtins.set")),
        "tuple" => reader.set(node, literal("builtins.tuple")),
        "lambda" => reader.set(node, Term::Lambda),
        _ => {}
    }
    binder.visit(reader, node);
}

pub fn read(program: &mut Program) -> Result<(), String> {
    for file in 0..program.files.len() {
        let (module, source) = (register(program, file), program.files[file].source);
        let (mut binder, mut context) = (Binder::default(), Context::default());
        Reader::read(program, file, &source.text, module, |reader, node| {
            visit(reader, &mut binder, &mut context, node)
        })?;
    }
    Ok(())
}
