//! Writes C++ for students to read: an interface's signatures, the starter, and the calls of a snippet.

use serde_json::Value;

use super::Cpp;
use crate::{
    languages::{
        snippet::{
            DEEPEST_LINK, DEEPEST_RECORD, Line, Literal, SnippetSyntax, angled, indented, joined,
            unreserved,
        },
        starter::StarterSpec,
    },
    problem::interface::{Interface, Method, Parameter, Record, Type},
};

/// The keywords of C++ that an interface might use as names.
pub const RESERVED: &str = "and asm auto bool compl concept constexpr decltype delete explicit export extern friend inline \
    mutable namespace not nullptr operator or register requires signed sizeof struct template typedef typeid typename union \
    unsigned using virtual xor";

/// Writes the usual C++ type for a type of the interface. `record` writes a record's type.
pub fn type_with(kind: &Type, record: &impl Fn(&Type) -> String) -> String {
    match kind {
        Type::Long => "long long".into(),
        Type::Boolean => "bool".into(),
        Type::String => "std::string".into(),
        Type::Array(item) | Type::List(item) => format!("std::vector<{}>", type_with(item, record)),
        Type::Set(item) => format!("std::set<{}>", type_with(item, record)),
        Type::Map(key, value) => format!(
            "std::map<{}, {}>",
            type_with(key, record),
            type_with(value, record)
        ),
        Type::Optional(inner) => match type_with(inner, record) {
            pointer if pointer.ends_with('*') => pointer,
            plain => format!("std::optional<{plain}>"),
        },
        Type::Record(_) => record(kind),
        Type::Int | Type::Double | Type::Char => kind.to_string(),
    }
}

fn type_of(sketch: &Interface, kind: &Type) -> String {
    type_with(kind, &|record| {
        format!(
            "{record}{}",
            if sketch.is_linked(record) { " *" } else { "" }
        )
    })
}

/// Writes the declaration of `name` with the type `kind`.
fn named(kind: &str, name: &str) -> String {
    format!(
        "{kind}{}{name}",
        if kind.ends_with(['*', '&']) { "" } else { " " }
    )
}

/// Writes a value as a C++ expression.
fn literal(sketch: &Interface, kind: &Type, value: &Value) -> String {
    let name = type_of(sketch, kind.bare());
    match Literal::from_json(sketch, kind, value, |kind, value| {
        literal(sketch, kind, value)
    }) {
        Literal::Null => if sketch.is_linked(kind) {
            "nullptr"
        } else {
            "std::nullopt"
        }
        .into(),
        Literal::NonFinite(index) => ["NAN", "INFINITY", "-INFINITY"][index].into(),
        Literal::Plain(text) => text,
        Literal::Items(parts) if sketch.is_linked(kind) => format!("new {kind}{{{parts}}}"),
        Literal::Items(items) => format!("{name}{{{items}}}"),
        Literal::Entries(entries) => format!(
            "{name}{{{}}}",
            joined(entries, |(key, value)| format!("{{{key}, {value}}}"))
        ),
    }
}

/// Statements that print a value. A record inside a record of its own kind is left out.
fn printed(sketch: &Interface, value: &str, kind: &Type, depth: usize) -> String {
    let item = format!("item{depth}");
    let inner = |value: &str, kind: &Type| printed(sketch, value, kind, depth + 1);
    let each = |body: String| {
        format!(
            "std::cout << \"[ \"; for (auto {item} : {value}) {{ {body} std::cout << ' '; }} std::cout << ']';"
        )
    };
    let parts = |mark: &str| {
        let part = |part: &Parameter| {
            inner(&format!("{item}{mark}{}", part.name), &part.kind) + " std::cout << ' '; "
        };
        format!(
            "std::cout << \"[ \"; {}std::cout << ']';",
            String::from_iter(sketch.parts_of(kind).iter().map(part))
        )
    };
    let unless_null = |body: String| {
        format!("if (auto {item} = {value}) {{ {body} }} else std::cout << \"null\";")
    };
    match kind {
        _ if sketch.is_linked(kind) && depth > DEEPEST_LINK => {
            format!("std::cout << ({value} ? \"...\" : \"null\");")
        }
        _ if sketch.is_linked(kind) => unless_null(parts("->")),
        Type::Optional(held) => unless_null(inner(&format!("(*{item})"), held)),
        Type::Array(held) | Type::List(held) | Type::Set(held) => each(inner(&item, held)),
        Type::Map(key, held) => each(format!(
            "{} std::cout << ':'; {}",
            inner(&format!("{item}.first"), key),
            inner(&format!("{item}.second"), held)
        )),
        Type::Record(_) if depth > DEEPEST_RECORD => "std::cout << \"...\";".into(),
        Type::Record(_) => format!("{{ auto {item} = {value}; {} }}", parts(".")),
        _ => format!("std::cout << {value};"),
    }
}

impl SnippetSyntax for Cpp {
    fn opening(&self, sketch: &Interface) -> String {
        let precision = if sketch.uses(|kind| *kind == Type::Double) {
            "std::cout.precision(17);\n"
        } else {
            ""
        };
        format!("std::cout << std::boolalpha;\n{precision}")
    }

    fn argument(&self, sketch: &Interface, parameter: &Parameter, value: &Value) -> String {
        literal(sketch, &parameter.kind, value)
    }

    fn hold(&self, line: &Line, parameter: &Parameter, value: &Value) -> (String, String) {
        let name = line.variable(parameter);
        (
            format!(
                "{} = {};",
                named(&type_of(line.sketch, &parameter.kind), &name),
                literal(line.sketch, &parameter.kind, value)
            ),
            name,
        )
    }

    fn construct(&self, sketch: &Interface, class: &str, arguments: &str) -> (String, String) {
        let types = angled(joined(&sketch.generics, |(_, kind)| type_of(sketch, kind)));
        (format!("{class}{types}({arguments})"), "auto ".into())
    }

    fn print(&self, line: &Line, expression: &str, kind: &Type) -> String {
        format!(
            "{} std::cout << '\\n';",
            printed(line.sketch, expression, kind, 1)
        )
    }

    fn attempt(&self, expression: &str) -> String {
        format!(
            "try {{ (void) {expression}; std::cout << \"no exception\\n\"; }} catch (...) {{ std::cout << \"an exception\\n\"; }}"
        )
    }
}

/// Writes a method's signature as it stands in the class, or a function's as it stands in the file.
pub fn signature(sketch: &Interface, method: &Method) -> String {
    let declared = |Parameter {
                        name,
                        kind,
                        is_inout,
                    }: &Parameter| {
        let plain = type_of(sketch, kind);
        let passed = match (
            kind.bare().is_primitive() || sketch.is_linked(kind),
            is_inout,
        ) {
            (true, _) => plain,
            (_, true) => format!("{plain} &"),
            _ => format!("const {plain} &"),
        };
        named(&passed, &unreserved(name, RESERVED))
    };
    let head = match (&sketch.class, &method.returns) {
        (Some(class), _) if method.is_constructor() => class.clone(),
        (_, returns) => named(
            &returns
                .as_ref()
                .map_or("void".into(), |kind| type_of(sketch, kind)),
            &method.name,
        ),
    };
    format!("{head}({})", joined(&method.parameters, declared))
}

/// Writes a record's struct, with `operator<` if it is used as a key.
fn record(start: &StarterSpec, record: &Record) -> String {
    let name = &record.name;
    let field = |part: &Parameter| {
        format!(
            "    {};\n",
            named(&type_of(start.sketch, &part.kind), &part.name)
        )
    };
    let mut body = String::from_iter(record.parts.iter().map(field));
    if start.is_key(record) {
        let [this, other] = ["", "other."]
            .map(|owner| joined(&record.parts, |part| format!("{owner}{}", part.name)));
        body += &format!(
            "\n    bool operator<(const {name} &other) const {{\n        return std::tie({this}) < std::tie({other});\n    }}\n"
        );
    }
    format!("struct {name} {{\n{body}}};\n\n")
}

/// Writes the starter: the includes, the structs, and an empty body for each method.
pub fn starter(start: &StarterSpec) -> String {
    let sketch = start.sketch;
    let empty = |method: &Method| {
        let unwritten = format!(
            "throw std::logic_error(\"{} is not written yet\");",
            method.name
        );
        format!(
            "{} {{\n    {}\n}}\n",
            signature(sketch, method),
            if method.returns.is_some() {
                &unwritten
            } else {
                "// Your code here."
            }
        )
    };
    let methods = Vec::from_iter(start.methods().iter().map(empty)).join("\n");
    let records = start.student_records();
    let mut code = String::from_iter(
        records
            .iter()
            .filter(|record| records.len() > 1 && sketch.is_linked(&record.kind()))
            .map(|record| format!("struct {};\n\n", record.name)),
    );
    code.extend(records.into_iter().map(|declared| record(start, declared)));
    if !sketch.generics.is_empty() {
        code += &format!(
            "template <{}>\n",
            start.variables(|name| format!("class {name}"))
        );
    }
    code += &sketch.class.as_ref().map_or(methods.clone(), |class| {
        format!("class {class} {{\npublic:\n{}}};\n", indented(&methods))
    });
    let is_needed = |(header, sign): &(&str, &str)| {
        *header != "iostream" && code.contains(sign) || *header == "iostream" && sketch.prints()
    };
    let headers = [
        ("iostream", ""),
        ("map", "std::map"),
        ("optional", "std::optional"),
        ("set", "std::set"),
        ("stdexcept", ""),
        ("string", ""),
        ("tuple", "std::tie"),
        ("vector", ""),
    ];
    let mut includes = String::from_iter(
        headers
            .into_iter()
            .filter(is_needed)
            .map(|(header, _)| format!("#include <{header}>\n")),
    );
    includes.extend(
        start
            .given_files()
            .iter()
            .map(|file| format!("#include \"{file}\"\n")),
    );
    format!("{includes}\n{code}")
}
