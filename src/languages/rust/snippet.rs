//! Writes Rust for students to read: an interface's signatures, the starter, and the calls of a snippet.

use serde_json::Value;

use super::Rust;
use crate::{
    file_name::stem,
    languages::{
        snippet::{Line, Literal, SnippetSyntax, angled, indented, joined},
        starter::StarterSpec,
    },
    problem::interface::{Interface, Method, Parameter, Record, Type, snake_case},
};

const KEYWORDS: &str = "as async await box break const continue do dyn else enum extern false final fn for if impl in \
    let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe use virtual \
    where while yield";

/// Makes a name usable as an identifier: a keyword becomes a raw identifier, or gets an underscore if it cannot.
pub fn escaped(name: &str) -> String {
    match name {
        "crate" | "self" | "super" | "_" => format!("{name}_"),
        _ if KEYWORDS.split(' ').any(|keyword| keyword == name) => format!("r#{name}"),
        _ => name.to_owned(),
    }
}

fn usual_name(name: &str) -> String {
    escaped(&snake_case(name))
}

/// Writes the Rust type that owns a value of the interface's type.
pub fn owned_type(sketch: &Interface, kind: &Type) -> String {
    let inner = |kind| owned_type(sketch, kind);
    match kind {
        _ if sketch.is_linked(kind) => format!("Option<Box<{kind}>>"),
        Type::Int => "i32".into(),
        Type::Long => "i64".into(),
        Type::Double => "f64".into(),
        Type::Boolean => "bool".into(),
        Type::Array(item) | Type::List(item) => format!("Vec<{}>", inner(item)),
        Type::Set(item) => format!("HashSet<{}>", inner(item)),
        Type::Map(key, value) => format!("HashMap<{}, {}>", inner(key), inner(value)),
        Type::Optional(held) => format!("Option<{}>", inner(held)),
        Type::Char | Type::String | Type::Record(_) => kind.to_string(),
    }
}

/// Writes a parameter's type, which borrows strings and collections.
fn passed_type(sketch: &Interface, Parameter { kind, is_inout, .. }: &Parameter) -> String {
    match kind {
        _ if *is_inout => format!("&mut {}", owned_type(sketch, kind)),
        Type::String => "&str".into(),
        Type::Array(item) | Type::List(item) if **item == Type::String => "&[&str]".into(),
        Type::Array(item) | Type::List(item) => format!("&[{}]", owned_type(sketch, item)),
        Type::Set(_) | Type::Map(..) => format!("&{}", owned_type(sketch, kind)),
        _ => owned_type(sketch, kind),
    }
}

/// Writes a value as an expression of its [`owned_type`].
fn owned_literal(sketch: &Interface, kind: &Type, value: &Value) -> String {
    let text = match (
        kind.bare(),
        Literal::from_json(sketch, kind, value, |kind, value| {
            owned_literal(sketch, kind, value)
        }),
        value,
    ) {
        (_, Literal::Null, _) => return "None".into(),
        (_, Literal::NonFinite(index), _) => {
            ["f64::NAN", "f64::INFINITY", "f64::NEG_INFINITY"][index].into()
        }
        (Type::Char, _, Value::String(text)) => {
            format!("{:?}", text.chars().next().unwrap_or_default())
        }
        (_, _, Value::String(text)) => format!("{text:?}.to_string()"),
        (Type::Record(name), _, Value::Array(values)) => {
            let field = |(part, value): (&Parameter, &Value)| {
                format!(
                    "{}: {}",
                    usual_name(&part.name),
                    owned_literal(sketch, &part.kind, value)
                )
            };
            format!(
                "{name} {{ {} }}",
                joined(sketch.parts_of(kind).iter().zip(values), field)
            )
        }
        (_, Literal::Plain(text), _) => text,
        (Type::Set(_), Literal::Items(items), _) => {
            format!("std::collections::HashSet::from([{items}])")
        }
        (_, Literal::Items(items), _) => format!("vec![{items}]"),
        (_, Literal::Entries(entries), _) => format!(
            "std::collections::HashMap::from([{}])",
            joined(entries, |(key, value)| format!("({key}, {value})"))
        ),
    };
    match kind {
        _ if sketch.is_linked(kind) => format!("Some(Box::new({text}))"),
        Type::Optional(_) => format!("Some({text})"),
        _ => text,
    }
}

impl SnippetSyntax for Rust {
    fn argument(&self, sketch: &Interface, parameter: &Parameter, value: &Value) -> String {
        let text = owned_literal(sketch, &parameter.kind, value);
        let borrowed = |value: &Value| format!("{:?}", value.as_str().unwrap_or_default());
        match passed_type(sketch, parameter).as_str() {
            "&str" => borrowed(value),
            "&[&str]" => format!(
                "&[{}]",
                joined(value.as_array().into_iter().flatten(), borrowed)
            ),
            passed if passed.starts_with('&') => format!("&{}", text.trim_start_matches("vec!")),
            _ => text,
        }
    }

    fn generic_argument(&self, sketch: &Interface, parameter: &Parameter, value: &Value) -> String {
        match &parameter.kind {
            Type::Array(_) | Type::List(_) | Type::Set(_) | Type::Map(..) => format!(
                "&{}",
                owned_literal(sketch, &sketch.concrete(&parameter.kind), value)
            ),
            kind => owned_literal(sketch, &sketch.concrete(kind), value),
        }
    }

    fn hold(&self, line: &Line, parameter: &Parameter, value: &Value) -> (String, String) {
        let name = line.variable(parameter);
        (
            format!(
                "let mut {name} = {};",
                owned_literal(line.sketch, &parameter.kind, value)
            ),
            format!("&mut {name}"),
        )
    }

    fn construct(&self, sketch: &Interface, class: &str, arguments: &str) -> (String, String) {
        let types = angled(joined(&sketch.generics, |(_, kind)| {
            owned_type(sketch, kind)
        }));
        (
            format!(
                "{class}{}{types}::new({arguments})",
                if types.is_empty() { "" } else { "::" }
            ),
            "let mut ".into(),
        )
    }

    fn invoke(&self, line: &Line, arguments: &str) -> String {
        format!(
            "{}{}({arguments})",
            if line.sketch.class.is_some() {
                "it."
            } else {
                ""
            },
            escaped(line.name)
        )
    }

    fn print(&self, _: &Line, expression: &str, _: &Type) -> String {
        format!("println!(\"{{:?}}\", {expression});")
    }

    fn attempt(&self, expression: &str) -> String {
        format!(
            "println!(\"panicked: {{}}\", std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {{ let _ = {expression}; }})).is_err());"
        )
    }
}

pub fn signature(sketch: &Interface, method: &Method) -> String {
    let receiver =
        (sketch.class.is_some() && !method.is_constructor()).then(|| "&mut self".to_owned());
    let declared = method.parameters.iter().map(|parameter| {
        format!(
            "{}: {}",
            usual_name(&parameter.name),
            passed_type(sketch, parameter)
        )
    });
    let returns = method
        .returns
        .as_ref()
        .map(|kind| owned_type(sketch, kind))
        .or(method.is_constructor().then(|| "Self".into()));
    let parameters = joined(receiver.into_iter().chain(declared), |text| text);
    format!(
        "fn {}({parameters}){}",
        usual_name(&method.name),
        returns
            .map(|kind| format!(" -> {kind}"))
            .unwrap_or_default()
    )
}

/// Writes the starter: the structs, and an empty body for each method.
pub fn starter(start: &StarterSpec) -> String {
    let sketch = start.sketch;
    let record = |record: &Record| {
        let field = |part: &Parameter| {
            format!(
                "    pub {}: {},\n",
                usual_name(&part.name),
                owned_type(sketch, &part.kind)
            )
        };
        let more = if start.is_key(record) {
            ", Eq, Hash"
        } else {
            ""
        };
        format!(
            "#[derive(Debug, Clone, PartialEq{more})]\npub struct {} {{\n{}}}\n\n",
            record.name,
            String::from_iter(record.parts.iter().map(field))
        )
    };
    let variables = angled(start.variables(str::to_owned));
    let empty = |method: &Method| {
        let body = match method.returns {
            None if method.is_constructor() && variables.is_empty() => "Self {}",
            None if method.is_constructor() => "Self { items: Vec::new() }",
            None => "// Your code here.",
            Some(_) => "todo!()",
        };
        format!("pub {} {{\n    {body}\n}}\n", signature(sketch, method))
    };
    let methods = Vec::from_iter(start.methods().iter().map(empty)).join("\n");
    let mut code = String::from_iter(start.student_records().into_iter().map(record));
    code += &sketch.class.as_ref().map_or(methods.clone(), |class| {
        let fields = match sketch.generics.len() {
            0 => String::new(),
            1 => "\n    items: Vec<T>,\n".into(),
            _ => format!("\n    items: Vec<({})>,\n", start.variables(str::to_owned)),
        };
        format!("pub struct {class}{variables} {{{fields}}}\n\nimpl{variables} {class}{variables} {{\n{}}}\n", indented(&methods))
    });
    let mut opening = String::from_iter(
        start
            .given_files()
            .iter()
            .map(|file| format!("mod {};\n", stem(file))),
    );
    opening.extend(
        start
            .given
            .iter()
            .map(|(name, file)| format!("use {}::{name};\n", stem(file))),
    );
    opening.extend(
        ["HashMap", "HashSet"]
            .iter()
            .filter(|name| code.contains(*name))
            .map(|name| format!("use std::collections::{name};\n")),
    );
    format!(
        "{opening}{}{code}",
        if opening.is_empty() { "" } else { "\n" }
    )
}
