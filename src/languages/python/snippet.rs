//! Writes Python for students to read: the starter, and the calls of a snippet.

use serde_json::Value;

use super::Python;
use crate::{
    file_name::stem,
    languages::{
        snippet::{Line, Literal, SnippetSyntax, indented, joined, unreserved, with_own_constants},
        starter::StarterSpec,
    },
    problem::interface::{Interface, Method, Parameter, Record, Type},
};

/// The keywords of Python that an interface might use as names.
pub const RESERVED: &str = "False None True and as async await def del elif except from global in is lambda nonlocal not or pass \
    raise self with yield";

/// Writes a value as a Python expression. With `is_key` it is in a set or is a map's key, and so must be hashable.
fn literal(sketch: &Interface, kind: &Type, value: &Value, is_key: bool) -> String {
    let inner = |inner: &Type, value: &Value| {
        let holds_keys = matches!(kind.bare(), Type::Set(key) | Type::Map(key, _) if std::ptr::eq(&**key, inner));
        literal(sketch, inner, value, holds_keys || is_key)
    };
    match (kind.bare(), Literal::from_json(sketch, kind, value, inner)) {
        (_, Literal::Null) => "None".into(),
        (_, Literal::NonFinite(index)) => format!("float(\"{}\")", ["nan", "inf", "-inf"][index]),
        (Type::Boolean, _) => if value == true { "True" } else { "False" }.into(),
        (_, Literal::Plain(text)) => text,
        (Type::Record(name), Literal::Items(parts)) => format!("{name}({parts})"),
        (Type::Set(_), Literal::Items(items)) => {
            format!("{}set([{items}])", if is_key { "frozen" } else { "" })
        }
        (_, Literal::Items(items)) if is_key => format!("tuple([{items}])"),
        (_, Literal::Items(items)) => format!("[{items}]"),
        (_, Literal::Entries(entries)) => format!(
            "{{{}}}",
            joined(entries, |(key, value)| format!("{key}: {value}"))
        ),
    }
}

impl SnippetSyntax for Python {
    fn argument(&self, sketch: &Interface, parameter: &Parameter, value: &Value) -> String {
        literal(sketch, &parameter.kind, value, false)
    }

    fn hold(&self, line: &Line, parameter: &Parameter, value: &Value) -> (String, String) {
        let name = line.variable(parameter);
        (
            format!("{name} = {}", self.argument(line.sketch, parameter, value)),
            name,
        )
    }

    fn construct(&self, _: &Interface, class: &str, arguments: &str) -> (String, String) {
        (format!("{class}({arguments})"), String::new())
    }

    fn statement(&self, expression: &str) -> String {
        expression.to_owned()
    }

    fn print(&self, _: &Line, expression: &str, _: &Type) -> String {
        format!("print({expression})")
    }

    fn attempt(&self, expression: &str) -> String {
        format!(
            "try:\n    {expression}\n    print(\"no exception\")\nexcept Exception as thrown:\n    print(repr(thrown))"
        )
    }

    fn constants(&self) -> [&'static str; 3] {
        ["None", "True", "False"]
    }

    fn trailing_comment(&self, comment: &str) -> String {
        format!("  # {}", with_own_constants(self, comment))
    }
}

fn type_hint(kind: &Type) -> String {
    match kind {
        Type::Int | Type::Long => "int".into(),
        Type::Double => "float".into(),
        Type::Boolean => "bool".into(),
        Type::Char | Type::String => "str".into(),
        Type::Array(item) | Type::List(item) => format!("list[{}]", type_hint(item)),
        Type::Set(item) => format!("set[{}]", type_hint(item)),
        Type::Map(key, value) => format!("dict[{}, {}]", type_hint(key), type_hint(value)),
        Type::Optional(inner) => format!("{} | None", type_hint(inner)),
        Type::Record(name) => name.clone(),
    }
}

fn annotated(Parameter { name, kind, .. }: &Parameter) -> String {
    format!("{}: {}", unreserved(name, RESERVED), type_hint(kind))
}

fn empty_method(method: &Method, has_class: bool) -> String {
    let name = if method.is_constructor() {
        "__init__"
    } else {
        &method.name
    };
    let parameters = has_class
        .then(|| "self".to_owned())
        .into_iter()
        .chain(method.parameters.iter().map(annotated));
    let (returns, body) = match &method.returns {
        Some(kind) => (
            type_hint(kind),
            format!("raise NotImplementedError(\"{name} is not written yet\")"),
        ),
        None => ("None".into(), "pass".into()),
    };
    format!(
        "def {name}({}) -> {returns}:\n    {body}\n",
        joined(parameters, |text| text)
    )
}

/// Writes the starter: a dataclass for each record, and an empty body for each method.
pub fn starter(start: &StarterSpec) -> String {
    let record = |record: &Record| {
        let parts = String::from_iter(
            record
                .parts
                .iter()
                .map(|part| format!("    {}\n", annotated(part))),
        );
        format!(
            "@dataclass{}\nclass {}:\n{parts}",
            if start.is_key(record) {
                "(frozen=True)"
            } else {
                ""
            },
            record.name
        )
    };
    let mut blocks = Vec::from_iter(start.student_records().into_iter().map(record));
    let mut imports = String::from(if blocks.is_empty() {
        ""
    } else {
        "from dataclasses import dataclass\n"
    });
    if !start.sketch.generics.is_empty() {
        imports += "from typing import Generic, TypeVar\n";
        blocks.push(
            start
                .sketch
                .generics
                .iter()
                .map(|(name, _)| format!("{name} = TypeVar(\"{name}\")\n"))
                .collect(),
        );
    }
    imports.extend(
        start
            .given
            .iter()
            .map(|(name, file)| format!("from {} import {name}\n", stem(file))),
    );
    let methods = Vec::from_iter(
        start
            .methods()
            .iter()
            .map(|method| empty_method(method, start.sketch.class.is_some())),
    );
    match (&start.sketch.class, start.variables(str::to_owned)) {
        (None, _) => blocks.extend(methods),
        (Some(class), variables) => {
            let base = if variables.is_empty() {
                variables
            } else {
                format!("(Generic[{variables}])")
            };
            blocks.push(format!(
                "class {class}{base}:\n{}",
                indented(&methods.join("\n"))
            ));
        }
    }
    let gap = if imports.is_empty() { "" } else { "\n" };
    format!(
        "from __future__ import annotations\n{gap}{imports}\n\n{}",
        blocks.join("\n\n")
    )
}
