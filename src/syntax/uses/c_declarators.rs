//! Takes apart the declarators of C and C++.

use super::{nodes::Node, program::*, reader::Reader};

/// A declarator such as `*add(int, int)`, taken apart.
pub struct Declarator<'n> {
    pub name: Node<'n>,
    /// A variable's value, or a function's result.
    pub value: TermId,
    /// Only of a function, not of a pointer to one.
    pub parameters: Option<Node<'n>>,
}

pub fn take_apart<'n>(
    reader: &mut Reader,
    mut name: Node<'n>,
    mut value: TermId,
) -> Declarator<'n> {
    let mut parameters = None;
    while name.kind().ends_with("declarator") && name.kind() != "structured_binding_declarator" {
        match name.kind() {
            "function_declarator" => parameters = name.field("parameters"),
            "pointer_declarator" | "array_declarator" => {
                (value, parameters) = (reader.program.add(Term::Literal("*", value)), None)
            }
            _ => {}
        }
        match name.field("declarator").or(name.first()) {
            Some(inner) if !name.kind().starts_with("abstract") => name = inner,
            _ => break,
        }
    }
    Declarator {
        name,
        value,
        parameters,
    }
}

pub fn is_word(node: Node) -> bool {
    matches!(
        node.kind(),
        "identifier" | "field_identifier" | "type_identifier"
    )
}

pub fn function(reader: &Reader, result: TermId, parameters: Node) -> Function {
    let all: Vec<_> = parameters
        .children()
        .filter(|one| reader.text(*one) != "void")
        .collect();
    let count = |kind| all.iter().filter(|one| one.kind() == kind).count();
    let is_variadic = parameters.has_token("...") || count("variadic_parameter_declaration") > 0;
    let shape = |one: &Node| {
        let is_pointer = one
            .field("declarator")
            .is_some_and(|it| it.kind().contains("pointer") || it.kind().contains("array"));
        (
            one.field("type").map(|named| reader.text(named)),
            is_pointer,
        )
    };
    Function {
        arguments: count("parameter_declaration")..=if is_variadic {
            usize::MAX
        } else {
            all.len()
        },
        takes_range: is_variadic
            || matches!(&all[..], [first, second, ..] if shape(first) == shape(second)),
        takes_pointer: all.first().is_some_and(|first| shape(first).1),
        ..Function::giving(result)
    }
}

/// The grammar takes the variable in `vector<int> v(n);` for a function.
pub fn are_arguments(parameters: Node, is_local: bool) -> bool {
    let is_argument = |one: Node| {
        one.first()
            .is_some_and(|first| matches!(first.kind(), "type_identifier" | "qualified_identifier"))
            && one
                .field("declarator")
                .is_none_or(|it| it.kind() != "identifier" && is_local)
    };
    parameters.first().is_some() && parameters.children().all(is_argument)
}
