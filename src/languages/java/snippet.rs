//! Writes Java for students to read: the starter, and the calls of a snippet.

use serde_json::Value;

use super::Java;
use crate::{
    languages::{
        snippet::{Line, Literal, SnippetSyntax, angled, indented, joined},
        starter::StarterSpec,
    },
    problem::interface::{Interface, Method, Parameter, Record, Type},
};

/// Writes a type with its package names, since a snippet cannot count on the student's imports.
fn qualified_type(kind: &Type) -> String {
    let inside = |inner: &Type| qualified_type(&inner.clone().boxed());
    match kind.bare() {
        Type::Array(item) => format!("{}[]", qualified_type(item)),
        Type::List(item) => format!("java.util.List<{}>", inside(item)),
        Type::Set(item) => format!("java.util.Set<{}>", inside(item)),
        Type::Map(key, value) => format!("java.util.Map<{}, {}>", inside(key), inside(value)),
        _ => kind.to_string(),
    }
}

/// Writes a value as a Java expression.
fn literal(sketch: &Interface, kind: &Type, value: &Value) -> String {
    let inside = |inner: &Type| qualified_type(&inner.clone().boxed());
    match (
        kind.bare(),
        Literal::from_json(sketch, kind, value, |kind, value| {
            literal(sketch, kind, value)
        }),
    ) {
        (_, Literal::Null) => format!("({}) null", inside(kind)),
        (_, Literal::NonFinite(index)) => [
            "Double.NaN",
            "Double.POSITIVE_INFINITY",
            "Double.NEGATIVE_INFINITY",
        ][index]
            .into(),
        (Type::Long, Literal::Plain(digits)) => digits + "L",
        (_, Literal::Plain(text)) => text,
        (Type::List(item), Literal::Items(items)) => format!(
            "new java.util.ArrayList<>(java.util.Arrays.<{}>asList({items}))",
            inside(item)
        ),
        (Type::Set(item), Literal::Items(items)) => format!(
            "new java.util.HashSet<>(java.util.Arrays.<{}>asList({items}))",
            inside(item)
        ),
        (Type::Record(name), Literal::Items(parts)) => format!("new {name}({parts})"),
        (_, Literal::Items(items)) => {
            // An array of a generic type can only be made raw.
            let name = qualified_type(kind);
            let raw = name
                .split_once('<')
                .zip(name.rsplit_once('>'))
                .map(|((before, _), (_, after))| format!("{before}{after}"));
            format!("new {}{{{items}}}", raw.unwrap_or(name))
        }
        (_, Literal::Entries(entries)) => {
            let puts = String::from_iter(
                entries
                    .iter()
                    .map(|(key, value)| format!(" put({key}, {value});")),
            );
            format!(
                "new {}() {{{{{puts} }}}}",
                qualified_type(kind).replacen("Map", "HashMap", 1)
            )
        }
    }
}

/// Wraps an expression so that it prints its content, which an array does not do by itself.
fn readable(expression: &str, kind: &Type, depth: usize) -> String {
    let has_array = |kind: &Type| kind.has(&|inner| matches!(inner, Type::Array(_)));
    match kind.bare() {
        Type::Array(item) if item.is_primitive() => {
            format!("java.util.Arrays.toString({expression})")
        }
        Type::Array(_) => format!("java.util.Arrays.deepToString({expression})"),
        Type::List(item) | Type::Set(item) if has_array(item) => {
            let each = readable(&format!("item{depth}"), item, depth + 1);
            format!(
                "java.util.Arrays.toString({expression}.stream().map(item{depth} -> {each}).toArray())"
            )
        }
        Type::Map(_, item) if has_array(item) => {
            let each = readable(&format!("item{depth}.getValue()"), item, depth + 1);
            format!(
                "java.util.Arrays.toString({expression}.entrySet().stream().map(item{depth} -> item{depth}.getKey() + \"=\" + {each}).toArray())"
            )
        }
        _ => expression.to_owned(),
    }
}

impl SnippetSyntax for Java {
    fn argument(&self, sketch: &Interface, parameter: &Parameter, value: &Value) -> String {
        literal(sketch, &parameter.kind, value)
    }

    fn hold(&self, line: &Line, parameter: &Parameter, value: &Value) -> (String, String) {
        let name = line.variable(parameter);
        (
            format!(
                "{} {name} = {};",
                qualified_type(&parameter.kind),
                literal(line.sketch, &parameter.kind, value)
            ),
            name,
        )
    }

    fn construct(&self, sketch: &Interface, class: &str, arguments: &str) -> (String, String) {
        let class = format!(
            "{class}{}",
            angled(joined(&sketch.generics, |(_, kind)| qualified_type(
                &kind.clone().boxed()
            )))
        );
        (format!("new {class}({arguments})"), class + " ")
    }

    fn print(&self, _: &Line, expression: &str, kind: &Type) -> String {
        format!("System.out.println({});", readable(expression, kind, 1))
    }

    fn attempt(&self, expression: &str) -> String {
        format!(
            "try {{ {expression}; System.out.println(\"no exception\"); }} catch (Throwable thrown) {{ System.out.println(thrown); }}"
        )
    }
}

fn parameters(all: &[Parameter]) -> String {
    joined(all, |Parameter { name, kind, .. }| format!("{kind} {name}"))
}

/// Writes a record's class, with `equals` and `hashCode` if it is used as a key.
fn record(start: &StarterSpec, record: &Record) -> String {
    let Record { name, parts } = record;
    let each = |line: fn(&Parameter) -> String| String::from_iter(parts.iter().map(line));
    let fields = each(|Parameter { name, kind, .. }| format!("    {kind} {name};\n"));
    let sets = each(|Parameter { name, .. }| format!("        this.{name} = {name};\n"));
    let all = format!(
        "new Object[] {{{}}}",
        joined(parts, |part| part.name.clone())
    );
    let mut overrides = vec![("String toString()", format!("Arrays.deepToString({all})"))];
    if start.is_key(record) {
        overrides.push((
            "boolean equals(Object other)",
            format!("other instanceof {name} && toString().equals(other.toString())"),
        ));
        overrides.push(("int hashCode()", "toString().hashCode()".into()));
    }
    let overrides = overrides.iter().map(|(head, value)| {
        format!("\n    @Override\n    public {head} {{\n        return {value};\n    }}\n")
    });
    format!(
        "\nclass {name} {{\n{fields}\n    {name}({}) {{\n{sets}    }}\n{}}}\n",
        parameters(parts),
        String::from_iter(overrides)
    )
}

/// Writes the starter: a class with an empty body for each method, and the records after it.
pub fn starter(start: &StarterSpec) -> String {
    let class = start.sketch.class.as_deref().unwrap_or("Solution");
    let modifiers = if start.sketch.class.is_some() {
        "public"
    } else {
        "public static"
    };
    let empty = |method: &Method| {
        let name = &method.name;
        let (head, body) = match &method.returns {
            None if method.is_constructor() => (class.to_owned(), "// Your code here.".into()),
            None => (format!("void {name}"), "// Your code here.".into()),
            Some(kind) => (
                format!("{kind} {name}"),
                format!("throw new UnsupportedOperationException(\"{name} is not written yet\");"),
            ),
        };
        format!(
            "{modifiers} {head}({}) {{\n    {body}\n}}\n",
            parameters(&method.parameters)
        )
    };
    let methods = indented(&Vec::from_iter(start.methods().iter().map(empty)).join("\n"));
    let records = String::from_iter(
        start
            .student_records()
            .into_iter()
            .map(|declared| record(start, declared)),
    );
    let has_collections = start
        .sketch
        .uses(|kind| matches!(kind, Type::List(_) | Type::Set(_) | Type::Map(..)));
    let import = if has_collections || !records.is_empty() {
        "import java.util.*;\n\n"
    } else {
        ""
    };
    format!(
        "{import}public class {class}{} {{\n{methods}}}\n{records}",
        angled(start.variables(str::to_owned))
    )
}
