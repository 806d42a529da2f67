//! Writes C for students to read: an interface's signatures, the starter, and the calls of a snippet.

use serde_json::Value;

use super::C;
use crate::{
    languages::{
        snippet::{DEEPEST_LINK, Line, Literal, SnippetSyntax, joined, unreserved},
        starter::StarterSpec,
    },
    problem::interface::{Interface, Method, Parameter, Record, Type, snake_case},
};

/// The keywords of C that an interface may use as parameter names.
pub const RESERVED: &str =
    "auto bool extern inline register restrict signed sizeof struct typedef union unsigned";

/// A C type: a base such as `long long`, and how many stars follow it.
#[derive(Debug, Clone, PartialEq)]
pub struct CType {
    pub base: String,
    pub stars: usize,
}

impl CType {
    /// Returns the C type that the starter uses for a type of the interface.
    pub fn usual(interface: &Interface, kind: &Type) -> Self {
        let plain = |base: &str, stars| Self {
            base: base.to_owned(),
            stars,
        };
        match (kind, kind.item()) {
            (_, Some(item)) => Self::usual(interface, item).pointer(),
            _ if interface.is_linked(kind) => plain(&kind.to_string(), 1),
            (Type::Optional(inner), _) if **inner == Type::String => plain("char", 1),
            (Type::Optional(inner), _) => Self::usual(interface, inner).pointer(),
            (Type::Long, _) => plain("long long", 0),
            (Type::Boolean, _) => plain("bool", 0),
            (Type::String, _) => plain("char", 1),
            _ => plain(&kind.to_string(), 0),
        }
    }

    pub fn pointer(self) -> Self {
        Self {
            stars: self.stars + 1,
            ..self
        }
    }

    /// Writes the declaration of `name` with this type.
    pub fn named(&self, name: &str) -> String {
        format!("{} {}{name}", self.base, "*".repeat(self.stars))
    }
}

/// How many lengths go with a value: none, its own, or its own and its rows'.
pub fn dimensions(kind: &Type) -> usize {
    std::iter::successors(kind.item(), |item| item.item()).count()
}

/// Writes a function's prototype. Each array is followed by its lengths, and a result's lengths come last.
pub fn signature(sketch: &Interface, method: &Method) -> String {
    let mut all = Vec::new();
    for Parameter {
        name,
        kind,
        is_inout,
    } in &method.parameters
    {
        let (name, usual) = (
            unreserved(&snake_case(name), RESERVED),
            CType::usual(sketch, kind),
        );
        let usual = if *is_inout && usual.stars == 0 {
            usual.pointer()
        } else {
            usual
        };
        let is_constant = !is_inout && usual.stars == 1 && !sketch.is_linked(kind);
        all.push(format!(
            "{}{}",
            if is_constant { "const " } else { "" },
            usual.named(&name)
        ));
        all.extend(
            [
                format!("int {name}_length"),
                format!("const int *{name}_lengths"),
            ]
            .into_iter()
            .take(dimensions(kind)),
        );
    }
    all.extend(
        ["int *result_length".into(), "int **result_lengths".into()]
            .into_iter()
            .take(method.returns.as_ref().map_or(0, dimensions)),
    );
    let name = snake_case(&method.name);
    let head = method
        .returns
        .as_ref()
        .map_or(format!("void {name}"), |kind| {
            CType::usual(sketch, kind).named(&name)
        });
    format!(
        "{head}({})",
        if all.is_empty() {
            "void".into()
        } else {
            all.join(", ")
        }
    )
}

/// Writes a value as a C expression, with compound literals for arrays and records.
fn literal(sketch: &Interface, kind: &Type, value: &Value) -> String {
    let usual = CType::usual(sketch, kind);
    let text = match Literal::from_json(sketch, kind, value, |kind, value| {
        literal(sketch, kind, value)
    }) {
        Literal::Null | Literal::Entries(_) => return "NULL".into(),
        Literal::NonFinite(index) => ["NAN", "INFINITY", "-INFINITY"][index].into(),
        Literal::Plain(text) if *kind.bare() == Type::String => return text,
        Literal::Plain(text) => text,
        Literal::Items(items) => {
            return match kind.item() {
                Some(_) if items.is_empty() => "NULL".into(),
                Some(item) => format!("({}){{{items}}}", CType::usual(sketch, item).named("[]")),
                None => format!("{}({kind}){{{items}}}", "&".repeat(usual.stars)),
            };
        }
    };
    if usual.stars > 0 {
        format!("&({}){{{text}}}", usual.base)
    } else {
        text
    }
}

/// Writes the length arguments that follow an array argument.
fn lengths(kind: &Type, value: &Value) -> Vec<String> {
    let length = |value: &Value| value.as_array().map_or(0, Vec::len).to_string();
    let rows = joined(value.as_array().into_iter().flatten(), length);
    let rows = if rows.is_empty() {
        "NULL".into()
    } else {
        format!("(int []){{{rows}}}")
    };
    [length(value), rows]
        .into_iter()
        .take(dimensions(kind))
        .collect()
}

/// Statements that print a value. `lengths` name an array's.
fn printed(
    sketch: &Interface,
    value: &str,
    kind: &Type,
    lengths: &[String],
    depth: usize,
) -> String {
    let unless_null = |body: String| format!("if ({value}) {{ {body} }} else printf(\"null \");");
    let parts = |mark: &str| {
        let part = |part: &Parameter| {
            printed(
                sketch,
                &format!("{value}{mark}{}", part.name),
                &part.kind,
                &[],
                depth + 1,
            ) + " "
        };
        format!(
            "printf(\"[ \"); {}printf(\"] \");",
            String::from_iter(sketch.parts_of(kind).iter().map(part))
        )
    };
    if let Some((item, length)) = kind.item().zip(lengths.first()) {
        let rows = Vec::from_iter(lengths.get(1).map(|rows| format!("{rows}[i{depth}]")));
        let each = printed(
            sketch,
            &format!("{value}[i{depth}]"),
            item,
            &rows,
            depth + 1,
        );
        return format!(
            "printf(\"[ \"); for (int i{depth} = 0; i{depth} < {length}; i{depth}++) {{ {each} }} printf(\"] \");"
        );
    }
    match kind {
        _ if sketch.is_linked(kind) && depth > DEEPEST_LINK => {
            unless_null("printf(\"... \");".into())
        }
        _ if sketch.is_linked(kind) => unless_null(parts("->")),
        _ if *kind.bare() == Type::String => unless_null(format!("printf(\"%s \", {value});")),
        Type::Optional(inner) => {
            unless_null(printed(sketch, &format!("(*{value})"), inner, &[], depth))
        }
        Type::Record(_) => parts("."),
        Type::Double => format!("printf(\"%.17g \", {value});"),
        Type::Char => format!("printf(\"%c \", {value});"),
        Type::Boolean => format!("printf({value} ? \"true \" : \"false \");"),
        _ => format!("printf(\"%lld \", (long long) {value});"),
    }
}

/// Names the variables that receive the lengths of a returned array.
fn result_lengths(line: &Line) -> Vec<String> {
    let names = ["length", "lengths"].map(|name| format!("{name}{}", line.number));
    names
        .into_iter()
        .take(line.method.returns.as_ref().map_or(0, dimensions))
        .collect()
}

impl SnippetSyntax for C {
    fn argument(&self, sketch: &Interface, parameter: &Parameter, value: &Value) -> String {
        [
            vec![literal(sketch, &parameter.kind, value)],
            lengths(&parameter.kind, value),
        ]
        .concat()
        .join(", ")
    }

    fn hold(&self, line: &Line, parameter: &Parameter, value: &Value) -> (String, String) {
        let (name, usual) = (
            line.variable(parameter),
            CType::usual(line.sketch, &parameter.kind),
        );
        let passed = vec![format!("{}{name}", if usual.stars == 0 { "&" } else { "" })];
        (
            format!(
                "{} = {};",
                usual.named(&name),
                literal(line.sketch, &parameter.kind, value)
            ),
            [passed, lengths(&parameter.kind, value)]
                .concat()
                .join(", "),
        )
    }

    fn construct(&self, _: &Interface, class: &str, arguments: &str) -> (String, String) {
        (format!("{class}({arguments})"), String::new())
    }

    fn invoke(&self, line: &Line, arguments: &str) -> String {
        let lengths = result_lengths(line)
            .into_iter()
            .map(|name| format!("&{name}"));
        format!(
            "{}({})",
            line.name,
            joined(
                [arguments.to_owned()]
                    .into_iter()
                    .filter(|text| !text.is_empty())
                    .chain(lengths),
                |text| text
            )
        )
    }

    fn print(&self, line: &Line, expression: &str, kind: &Type) -> String {
        if let Some((_, value)) = line
            .arguments()
            .find(|(parameter, _)| line.variable(parameter) == expression)
        {
            let lengths = Vec::from_iter(
                lengths(kind, value)
                    .into_iter()
                    .map(|length| format!("({})", length.replace("NULL", "(int *) NULL"))),
            );
            return format!(
                "{} puts(\"\");",
                printed(line.sketch, expression, kind, &lengths, 1)
            );
        }
        let (name, lengths) = (format!("result{}", line.number), result_lengths(line));
        let declared = String::from_iter(
            lengths
                .iter()
                .zip(["", "*"])
                .map(|(name, star)| format!("int {star}{name} = 0; ")),
        );
        let shown = printed(line.sketch, &name, kind, &lengths, 1);
        format!(
            "{declared}{} = {expression}; {shown} puts(\"\");",
            CType::usual(line.sketch, kind).named(&name)
        )
    }

    fn attempt(&self, expression: &str) -> String {
        format!("{expression};")
    }
}

/// Writes the starter: the structs, and an empty body for each function.
pub fn starter(start: &StarterSpec) -> String {
    let sketch = start.sketch;
    let record = |record: &Record| {
        let field = |part: &Parameter| {
            format!(
                "    {};\n",
                CType::usual(sketch, &part.kind).named(&part.name)
            )
        };
        format!(
            "\nstruct {} {{\n{}}};\n",
            record.name,
            String::from_iter(record.parts.iter().map(field))
        )
    };
    let empty = |method: &Method| {
        let unwritten = format!(
            "fputs(\"{} is not written yet\\n\", stderr);\n    abort();",
            snake_case(&method.name)
        );
        format!(
            "\n{} {{\n    {}\n}}\n",
            signature(sketch, method),
            if method.returns.is_some() {
                &unwritten
            } else {
                "/* Your code here. */"
            }
        )
    };
    let mut code = String::from("#include <stdbool.h>\n#include <stdio.h>\n#include <stdlib.h>\n");
    code.extend(
        start
            .given_files()
            .iter()
            .map(|file| format!("#include \"{file}\"\n")),
    );
    let lacks_typedef = |record: &&Record| {
        let has = |form: &str| {
            crate::text::pattern(&form.replace('#', &record.name)).is_match(&start.given_code)
        };
        start.student_records().contains(record) || has(r"\bstruct\s+#\s*\{") && !has(r"\b#\s*;")
    };
    code.extend(
        sketch
            .records
            .iter()
            .filter(lacks_typedef)
            .map(|record| format!("\ntypedef struct {0} {0};\n", record.name)),
    );
    code.extend(start.student_records().into_iter().map(record));
    code + &String::from_iter(start.methods().iter().map(empty))
}
