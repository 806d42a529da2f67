//! Calls to an interface, written out for a student to paste. Each language gives its own words.

use serde_json::Value;

use crate::problem::{
    calls::Call,
    interface::{Interface, Method, NON_FINITE, Parameter, Record, Slot, Type, key_of},
};

pub fn joined<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(show)).join(", ")
}

/// With octal escapes, which all but Rust take.
pub fn quoted(text: &str, quote: char) -> String {
    let escape = |c: char| match c {
        '\\' | '\n' | '\t' | '\r' => c.escape_default().to_string(),
        _ if c == quote => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", c as u32),
        _ => c.to_string(),
    };
    format!(
        "{quote}{}{quote}",
        String::from_iter(text.chars().map(escape))
    )
}

/// A value with what lies in it already written out.
pub enum Written {
    Null,
    /// An index into [`NON_FINITE`].
    NonFinite(usize),
    /// A number, a boolean, a character or a string, as C writes it.
    Plain(String),
    /// A sequence's items, or a record's parts.
    Items(String),
    Entries(Vec<(String, String)>),
}

impl Written {
    pub fn of(
        sketch: &Interface,
        kind: &Type,
        value: &Value,
        inner: impl Fn(&Type, &Value) -> String,
    ) -> Self {
        match (kind.bare(), value) {
            (_, Value::Null) => Self::Null,
            (Type::Double, Value::String(word)) => Self::NonFinite(
                NON_FINITE
                    .iter()
                    .position(|(known, _)| known == word)
                    .unwrap_or(0),
            ),
            (Type::Char, Value::String(text)) => Self::Plain(quoted(text, '\'')),
            (_, Value::String(text)) => Self::Plain(quoted(text, '"')),
            (Type::Array(item) | Type::List(item) | Type::Set(item), Value::Array(items)) => {
                Self::Items(joined(items, |value| inner(item, value)))
            }
            (_, Value::Array(values)) => Self::Items(joined(
                sketch.parts_of(kind).iter().zip(values),
                |(part, value)| inner(&part.kind, value),
            )),
            (Type::Map(key_kind, item), Value::Object(entries)) => Self::Entries(
                entries
                    .iter()
                    .map(|(key, value)| {
                        (inner(key_kind, &key_of(key_kind, key)), inner(item, value))
                    })
                    .collect(),
            ),
            _ => Self::Plain(value.to_string()),
        }
    }
}

/// What a starter is written from.
pub struct Start<'s> {
    pub sketch: &'s Interface,
    /// The records that the problem's `lib/` has in this language, each with its file.
    pub given: Vec<(&'s str, &'s str)>,
    /// The text of those files.
    pub given_code: String,
}

impl Start<'_> {
    /// Those that the student writes, each after those that it holds.
    pub fn own_records(&self) -> Vec<&Record> {
        let mut own = Vec::from_iter(
            self.sketch
                .records
                .iter()
                .filter(|record| self.given.iter().all(|(name, _)| *name != record.name)),
        );
        let holds = |record: &Record, other: &Record| {
            self.sketch
                .reaches(&record.kind(), &|inner| *inner == other.kind())
        };
        own.sort_by_key(|record| {
            self.sketch
                .records
                .iter()
                .filter(|other| holds(record, other))
                .count()
        });
        own
    }

    pub fn given_files(&self) -> Vec<&str> {
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            self.given.iter().map(|(_, file)| *file),
        ))
    }

    /// Without the constructor that functions lack.
    pub fn methods(&self) -> &[Method] {
        &self.sketch.methods[usize::from(self.sketch.class.is_none())..]
    }

    /// Whether it lies in a set, or is a map's key.
    pub fn is_key(&self, record: &Record) -> bool {
        self.sketch.uses(|kind| match kind {
            Type::Set(key) | Type::Map(key, _) => {
                self.sketch.reaches(key, &|inner| *inner == record.kind())
            }
            _ => false,
        })
    }

    /// `T` or `K, V`.
    pub fn variables(&self, show: impl Fn(&str) -> String) -> String {
        joined(&self.sketch.generics, |(name, _)| show(name))
    }
}

/// `<T>`, or nothing for an empty list.
pub fn angled(list: String) -> String {
    if list.is_empty() {
        list
    } else {
        format!("<{list}>")
    }
}

pub fn indented(text: &str) -> String {
    text.split_inclusive('\n')
        .flat_map(|line| [if line == "\n" { "" } else { "    " }, line])
        .collect()
}

/// A name that the language reserves gets an underscore.
pub fn unreserved(name: &str, reserved: &str) -> String {
    if reserved.split_whitespace().any(|word| word == name) {
        format!("{name}_")
    } else {
        name.to_owned()
    }
}

/// One call of a snippet.
pub struct Line<'l> {
    pub sketch: &'l Interface,
    pub method: &'l Method,
    /// As the student spells it.
    pub name: &'l str,
    pub call: &'l Call,
    /// Makes its variables' names its own.
    pub number: usize,
    pub answers: &'l [&'l str],
}

impl Line<'_> {
    pub fn arguments(&self) -> impl Iterator<Item = (&Parameter, &Value)> {
        self.method.parameters.iter().zip(&self.call.arguments)
    }

    pub fn variable(&self, parameter: &Parameter) -> String {
        format!("{}_{}", parameter.name.to_lowercase(), self.number)
    }

    /// The remark for a slot that this call has.
    pub fn expected(&self, slot: Slot) -> String {
        let found = self
            .method
            .slots()
            .zip(self.answers)
            .find(|(own, _)| *own == slot);
        let verb = if slot == Slot::Printed {
            "should print"
        } else {
            "expected"
        };
        found
            .map(|(_, answer)| format!("{verb} {answer}"))
            .unwrap_or_default()
    }
}

/// A language's words for a snippet.
pub trait Phrases {
    /// What comes before the calls.
    fn opening(&self, _sketch: &Interface) -> String {
        String::new()
    }

    fn argument(&self, sketch: &Interface, parameter: &Parameter, value: &Value) -> String;

    /// For a parameter whose type has a type variable in it.
    fn generic_argument(&self, sketch: &Interface, parameter: &Parameter, value: &Value) -> String {
        self.argument(
            sketch,
            &Parameter {
                kind: sketch.concrete(&parameter.kind),
                ..parameter.clone()
            },
            value,
        )
    }

    /// The statement that puts an `inout` in a variable, and how that is passed.
    fn hold(&self, line: &Line, parameter: &Parameter, value: &Value) -> (String, String);

    /// The expression that makes the object, and what stands before the first variable that holds it.
    fn construct(&self, sketch: &Interface, class: &str, arguments: &str) -> (String, String);

    fn invoke(&self, line: &Line, arguments: &str) -> String {
        format!(
            "{}{}({arguments})",
            if line.sketch.class.is_some() {
                "it."
            } else {
                ""
            },
            line.name
        )
    }

    fn statement(&self, expression: &str) -> String {
        format!("{expression};")
    }

    fn print(&self, line: &Line, expression: &str, kind: &Type) -> String;

    /// Says whether the expression throws, and goes on either way.
    fn attempt(&self, expression: &str) -> String;

    fn remark(&self, words: &str) -> String {
        format!("  // {words}")
    }
}

fn lines_of(phrases: &dyn Phrases, line: &Line, has_object: bool) -> Vec<String> {
    let (mut lines, mut passed) = (Vec::new(), Vec::new());
    for ((parameter, value), written) in line
        .arguments()
        .zip(&line.sketch.methods[line.call.method].parameters)
    {
        passed.push(if parameter.is_inout {
            let (statement, argument) = phrases.hold(line, parameter, value);
            lines.push(statement);
            argument
        } else if written != parameter {
            phrases.generic_argument(line.sketch, written, value)
        } else {
            phrases.argument(line.sketch, parameter, value)
        });
    }
    let class = line
        .sketch
        .class
        .as_deref()
        .filter(|_| line.method.is_constructor());
    let made = class.map(|class| phrases.construct(line.sketch, class, &passed.join(", ")));
    let (expression, declared) =
        made.unwrap_or_else(|| (phrases.invoke(line, &passed.join(", ")), String::new()));
    let mut add = |statement: String, remarks: &[String]| {
        let words = joined(
            remarks.iter().filter(|words| !words.is_empty()),
            String::clone,
        );
        lines.push(if words.is_empty() {
            statement
        } else {
            statement + &phrases.remark(&words)
        });
    };
    let printed = line.expected(Slot::Printed);
    match (&line.call.throws, &line.method.returns) {
        (Some(names), _) => add(
            phrases.attempt(&expression),
            &[format!("should throw {}", names.join(" or "))
                .trim_end()
                .to_owned()],
        ),
        _ if class.is_some() => add(
            phrases.statement(&format!(
                "{}it = {expression}",
                if has_object { "" } else { &declared }
            )),
            &[],
        ),
        (_, Some(kind)) => add(
            phrases.print(line, &expression, kind),
            &[printed, line.expected(Slot::Returned(kind))],
        ),
        (_, None) => add(phrases.statement(&expression), &[printed]),
    }
    for parameter in line
        .method
        .parameters
        .iter()
        .filter(|parameter| parameter.is_inout && line.call.throws.is_none())
    {
        add(
            phrases.print(line, &line.variable(parameter), &parameter.kind),
            &[line.expected(Slot::Changed(parameter))],
        );
    }
    lines
}

/// Lines for a student's `main` that make the calls and print each result beside the right one.
pub fn calls(
    phrases: &dyn Phrases,
    sketch: &Interface,
    names: &[String],
    calls: &[Call],
    mut answers: &[&str],
) -> String {
    let (mut text, mut has_object) = (phrases.opening(sketch), false);
    for (number, call) in calls
        .iter()
        .enumerate()
        .skip(usize::from(sketch.class.is_none()))
    {
        let method = sketch.methods[call.method].with_kinds(|kind| sketch.concrete(kind));
        let own;
        (own, answers) = answers.split_at(call.slots(sketch).count().min(answers.len()));
        let name = names.get(call.method).unwrap_or(&method.name);
        let line = Line {
            sketch,
            method: &method,
            name,
            call,
            number,
            answers: own,
        };
        text.extend(
            lines_of(phrases, &line, has_object)
                .into_iter()
                .map(|line| line + "\n"),
        );
        has_object |= call.throws.is_none();
    }
    text
}

/// How far a C or C++ snippet follows linked and other records when it prints, since each level is written out.
pub const DEEPEST_LINK: usize = 2;
pub const DEEPEST_RECORD: usize = 5;
