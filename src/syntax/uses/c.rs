//! Reads C and C++: their headers, macros and expressions.

use std::collections::{HashMap, HashSet};

use super::{
    Used,
    c_declarations::Declarer,
    directives::{self, Defined, Directive, Macro},
    library::is_c_header,
    nodes::Node,
    program::*,
    reader::{Reader, base_name},
    tokens,
};
use crate::syntax::legacy::Grammar;

/// For each macro of the program, how many arguments of a call it stands for: `all(v)` is often two.
pub type Widths<'t> = HashMap<&'t str, usize>;

fn width(definition: &Macro) -> usize {
    let (mut depth, mut width) = (0, 1);
    for token in definition.body {
        match token.text {
            "(" | "{" | "[" | "<" => depth += 1,
            ")" | "}" | "]" | ">" => depth -= 1,
            "," if depth == 0 => width += 1,
            _ => {}
        }
    }
    width
}

fn define<'t>(program: &mut Program<'t>, file: usize, home: ScopeId, definition: &Macro<'_, 't>) {
    let Macro {
        name,
        parameters,
        body,
    } = *definition;
    let scope = program.open(program.files[file].top, Kind::Macro, None, file);
    for parameter in parameters
        .into_iter()
        .flatten()
        .filter(|token| token.is_word)
    {
        program.bind(
            scope,
            parameter.text,
            Meaning::Value(UNKNOWN),
            PLAIN,
            Spot { file, offset: 0 },
        );
    }
    let last = tokens::read(program, file, scope, body, name.text);
    let is_alias =
        parameters.is_none() && body.iter().all(|token| token.is_word || token.text == "::");
    let was_declared = program.declared.contains(name.text);
    let meaning = Meaning::Value(if is_alias { last } else { UNKNOWN });
    program.bind(
        home,
        name.text,
        meaning,
        MACRO,
        Spot {
            file,
            offset: name.offset,
        },
    );
    // Or `#define sort(v) sort(v.begin(), v.end())` would excuse its own body.
    if !was_declared {
        program.declared.remove(name.text);
    }
}

fn call<'t>(reader: &mut Reader<'_, 't>, widths: &Widths<'t>, node: Node) {
    let callee = node.field("function");
    let arguments: Vec<_> = node
        .field("arguments")
        .into_iter()
        .flat_map(Node::children)
        .collect();
    let width = |argument: &Node| {
        let word = argument.field("function").unwrap_or(*argument);
        word.is_leaf()
            .then(|| widths.get(reader.text(word)).copied())
            .flatten()
    };
    let is_begin = |mut argument: Node| {
        while let Some(left) = argument.field("left") {
            argument = left;
        }
        argument
            .field("function")
            .is_some_and(|callee| reader.text(callee).ends_with("begin"))
    };
    // As in `a, a + n` and `a + 1, a + n + 1`.
    let origin = |mut sum: Node| {
        while let Some(left) = sum.field("left").filter(|_| sum.has_token("+")) {
            sum = left;
        }
        sum.is_leaf().then(|| reader.text(sum))
    };
    let passes_range = match &arguments[..] {
        [first, ..] if width(first) == Some(2) => true,
        [first, second, ..] => {
            is_begin(*first)
                || second.has_token("+")
                    && origin(*first).is_some()
                    && origin(*first) == origin(*second)
        }
        _ => false,
    };
    let is_countable = arguments
        .iter()
        .all(|one| !matches!(one.kind(), "parameter_pack_expansion" | "ERROR"));
    let count = arguments.iter().map(|one| width(one).unwrap_or(1)).sum();
    let how = match reader.program.grammar {
        Grammar::Cpp => Call {
            arguments: is_countable.then_some(count),
            passes_range,
            passes_iterator: arguments.first().is_some_and(|first| is_begin(*first)),
        },
        _ => Call::default(),
    };
    if callee.as_ref().and_then(width).is_some() {
        for word in arguments.iter().filter(|one| one.kind() == "identifier") {
            reader.program.macro_arguments.insert(reader.text(*word));
        }
    }
    reader.call(callee, how);
    reader.set(node, Term::Call(reader.term(callee), UNKNOWN));
}

/// The grammar nests `a::b::c` to the right, so each part hands the next its qualifier.
fn qualified(reader: &mut Reader, node: Node) {
    let (scope, name) = (node.field("scope"), node.fields("name").last());
    if let Some(outer) = reader
        .take_qualifier(node)
        .filter(|_| node.role() != "field")
    {
        reader.qualify(scope, outer);
    }
    if scope.is_some() {
        return reader.member(node, reader.term(scope), name);
    }
    reader.hand_down(node, name);
    // Only the name itself is looked up from the top, not its template's arguments.
    let mut word = name;
    while let Some(inner) = word.and_then(Node::first) {
        word = Some(inner);
    }
    reader.place(word, reader.program.files[reader.file].top);
}

fn selection(reader: &mut Reader, node: Node) {
    // A C library has no methods.
    if reader.program.grammar == Grammar::Cpp {
        let owner = node.field("argument");
        let owner = if node.has_token("->") {
            reader.element(owner)
        } else {
            reader.term(owner)
        };
        reader.member(node, owner, node.field("field"));
    }
}

fn visit<'t>(reader: &mut Reader<'_, 't>, declarer: &mut Declarer<'_, 't>, node: Node) {
    match node.kind() {
        // In C, `struct time` does not hide `time()`.
        "identifier" if reader.program.grammar == Grammar::C => {
            reader.use_word(node, VALUE | MACRO)
        }
        "identifier" | "type_identifier" => reader.use_word(node, PLAIN | MACRO),
        "namespace_identifier" => reader.use_word(node, TYPE | MACRO),
        "field_identifier" => {
            if let Some(owner) = reader.take_qualifier(node) {
                let mention = reader.mention(node, VALUE | METHOD);
                reader.set(node, Term::Member(owner, mention));
            }
        }
        "qualified_identifier" => qualified(reader, node),
        "nested_namespace_specifier" => {
            if let Some(outer) = reader.take_qualifier(node) {
                reader.qualify(node.first(), outer);
            }
            for (outer, inner) in node.children().zip(node.children().skip(1)) {
                reader.qualify(Some(inner), reader.term(outer));
            }
            reader.same(node, node.last());
        }
        "template_type" | "template_function" | "template_method" => {
            reader.generic(node, node.field("name"), node.field("arguments"))
        }
        "dependent_name" | "dependent_type" | "parenthesized_expression" => {
            reader.hand_down(node, node.first())
        }
        "type_descriptor" => {
            let named = node.field("type");
            if node.has_token("abstract_pointer_declarator") {
                let pointee = reader.instance(named);
                reader.set(node, Term::Literal("*", pointee));
            } else {
                reader.same(node, named);
            }
        }
        "call_expression" => call(reader, declarer.widths, node),
        "field_expression" => selection(reader, node),
        "pointer_expression" if node.has_token("&") => {
            reader.set(node, Term::Literal("*", reader.term(node.first())))
        }
        "subscript_expression" | "pointer_expression" => {
            reader.set(node, Term::Element(reader.term(node.first())))
        }
        "compound_literal_expression" | "cast_expression" => {
            reader.set(node, Term::Instance(reader.term(node.field("type"))))
        }
        "new_expression" => {
            let made = reader.instance(node.field("type"));
            reader.set(node, Term::Literal("*", made));
        }
        "this" => {
            let object = reader.program.add(Term::This(reader.scope));
            reader.set(node, Term::Literal("*", object));
        }
        "attribute_specifier" | "attribute_declaration" => reader.skip(node.children()),
        _ => declarer.visit(reader, node),
    }
}

/// `files` tells of each base name whether the last file that has it is given.
fn include<'t>(
    program: &mut Program<'t>,
    file: usize,
    files: &HashMap<&str, bool>,
    directive: &Directive<'t>,
) {
    let source = program.files[file].source;
    let Some((name, is_angled)) = directive.as_include(&source.text) else {
        return;
    };
    let is_systems = is_angled && (is_c_header(name) || name.starts_with("sys/"));
    let is_given = match files.get(base_name(name)).filter(|_| !is_systems) {
        Some(false) => return,
        found => found.is_some(),
    };
    let offset = directive.tokens[0].offset;
    program
        .plain_uses
        .push((Spot { file, offset }, Used::Header { name, is_given }));
}

pub fn read(program: &mut Program) -> Result<(), String> {
    let sources: Vec<_> = program.files.iter().map(|file| file.source).collect();
    let all: Vec<_> = sources
        .iter()
        .map(|source| directives::directives(&source.text))
        .collect();
    let names = sources.iter().map(|source| base_name(&source.name));
    let files: HashMap<_, _> = names
        .zip(program.files.iter().map(|file| file.is_given))
        .collect();
    let (mut defined, mut widths, mut included) = (Defined::new(), Widths::new(), HashSet::new());
    let mut lone = HashSet::new();
    for (source, directives) in sources.iter().zip(&all) {
        for directive in directives {
            included.extend(
                directive
                    .as_include(&source.text)
                    .map(|(name, _)| base_name(name)),
            );
            if let Some(definition) = directive.as_macro() {
                let is_zero = matches!(definition.body, [only] if only.text == "0");
                *defined.entry(definition.name.text).or_insert(true) &= is_zero;
                lone.extend(definition.stands_alone().then_some(definition.name.text));
                widths.insert(definition.name.text, width(&definition));
            }
        }
    }
    let is_included: Vec<_> = sources
        .iter()
        .map(|source| included.contains(base_name(&source.name)))
        .collect();
    let undefining: Vec<_> = (0..all.len())
        .filter(|&file| all[file].iter().any(Directive::undefines_judge))
        .collect();
    for (file, (source, directives)) in sources.into_iter().zip(all).enumerate() {
        // Another file's `#undef` may reach this one through an `#include`, either way round.
        let is_reached = undefining
            .iter()
            .any(|&other| other != file && (is_included[other] || is_included[file]));
        let (code, live) = directives::apply(
            &source.text,
            directives,
            &defined,
            (!is_reached).then_some(true),
            &mut program.files[file].doubts,
        );
        let code = directives::without(&code, &lone);
        let scope = program.open(ROOT, Kind::File, None, file);
        program.files[file].top = scope;
        // What a file keeps to itself is shared all the same if another includes it.
        let private = if is_included[file] { ROOT } else { scope };
        for directive in &live {
            include(program, file, &files, directive);
            if let Some(definition) = directive.as_macro() {
                define(program, file, private, &definition);
            }
        }
        let mut declarer = Declarer::new(private, &widths);
        Reader::read(program, file, &code, scope, |reader, node| {
            visit(reader, &mut declarer, node)
        })?;
    }
    Ok(())
}
