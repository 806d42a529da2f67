//! Writes a failed case's calls as source code that a student can paste into their own `main`.
//!
//! This file has the steps that all languages share. Each language implements [`SnippetSyntax`] in its own folder. A
//! `sketch`, in this file and in those folders, is the interface as students see it, with its type variables not yet filled in.

use std::sync::LazyLock;

use crate::model::{CaseResult, Verdict};
use regex::Regex;
use serde_json::Value;

use crate::problem::{
    calls::Call,
    interface::{Interface, Method, NON_FINITE, Parameter, Slot, Type, key_of},
};

/// Formats each item with `show`, and joins them with commas.
pub fn joined<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(show)).join(", ")
}

/// Writes a string or character literal as C does, with octal escapes for control characters.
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

/// A JSON value on its way to becoming a literal. Its inner values are written out already, and the language adds the
/// brackets or the constructor round them.
pub enum Literal {
    Null,
    /// An index into [`NON_FINITE`].
    NonFinite(usize),
    /// A number, a boolean, a character or a string, as C writes it.
    Plain(String),
    /// A sequence's items, or a record's parts.
    Items(String),
    Entries(Vec<(String, String)>),
}

impl Literal {
    /// Classifies a value of type `kind`. `inner` writes each value inside it.
    pub fn from_json(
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

/// Puts a list of type arguments in angle brackets. An empty list gets none.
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

/// Appends an underscore to a name if it is among the `reserved` words.
pub fn unreserved(name: &str, reserved: &str) -> String {
    if reserved.split_whitespace().any(|word| word == name) {
        format!("{name}_")
    } else {
        name.to_owned()
    }
}

/// One call of a snippet, with all that is needed to write it.
pub struct Line<'l> {
    pub sketch: &'l Interface,
    pub method: &'l Method,
    /// The method's name as the student spells it.
    pub name: &'l str,
    pub call: &'l Call,
    /// The call's position in the case, which makes the names of its variables unique.
    pub number: usize,
    /// The expected answer for each of the call's slots. A slot is one thing that is checked: the return value, the
    /// printed text or an `inout` argument.
    pub answers: &'l [&'l str],
}

impl Line<'_> {
    pub fn arguments(&self) -> impl Iterator<Item = (&Parameter, &Value)> {
        self.method.parameters.iter().zip(&self.call.arguments)
    }

    /// The name of the variable that holds an `inout` argument of this call.
    pub fn variable(&self, parameter: &Parameter) -> String {
        format!("{}_{}", parameter.name.to_lowercase(), self.number)
    }

    /// The comment that gives a slot's expected answer. It is empty if the call has no such slot.
    pub fn expected(&self, slot: Slot) -> String {
        let found = self
            .method
            .slots()
            .zip(self.answers)
            .find(|(other, _)| *other == slot);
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

const JSON_CONSTANTS: [&str; 3] = ["null", "true", "false"];

/// Rewrites the constants in a text about calls, whose values are JSON, as a language spells them. Strings stay as they
/// are.
pub fn with_own_constants(syntax: &dyn SnippetSyntax, text: &str) -> String {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| crate::text::pattern(r#""(?:[^"\\\n]|\\.)*"?|\b(?:null|true|false)\b"#));
    let respelled = TOKEN.replace_all(text, |found: &regex::Captures| {
        let position = JSON_CONSTANTS.iter().position(|word| *word == &found[0]);
        position.map_or(found[0].to_owned(), |index| {
            syntax.constants()[index].into()
        })
    });
    respelled.into_owned()
}

/// Rewrites what a case of calls says of a wrong answer with the constants of the student's language.
pub fn respell_values(language: &super::Language, case: &mut CaseResult) {
    let Some(syntax) = language.calls().map(|calls| calls.snippet_syntax()) else {
        return;
    };
    let losses = case.lost_methods.iter_mut();
    let losses = losses.filter(|loss| loss.verdict == Verdict::WrongAnswer);
    let mut texts = Vec::from_iter(losses.map(|loss| &mut loss.message));
    // Only the grader's own comparison makes a diff. A checker's message stays as it was written.
    if let Some(diff) = &mut case.diff {
        texts.extend([diff, &mut case.message]);
    }
    for text in texts {
        *text = with_own_constants(syntax, text);
    }
}

/// How one language writes the parts of a snippet. The defaults suit languages that look like C.
pub trait SnippetSyntax {
    /// Writes the statements that come before the first call.
    fn opening(&self, _sketch: &Interface) -> String {
        String::new()
    }

    /// Writes a value as the argument for a parameter.
    fn argument(&self, sketch: &Interface, parameter: &Parameter, value: &Value) -> String;

    /// Writes the argument for a parameter whose type has a type variable in it.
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

    /// Returns the statement that puts an `inout` argument in a variable, and the expression that passes it.
    fn hold(&self, line: &Line, parameter: &Parameter, value: &Value) -> (String, String);

    /// Returns the expression that makes the object, and the text that declares a variable for it, such as `auto `.
    fn construct(&self, sketch: &Interface, class: &str, arguments: &str) -> (String, String);

    /// Writes the call of a function, or of a method on the object, which is named `it`.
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

    /// Writes statements that print an expression of type `kind`.
    fn print(&self, line: &Line, expression: &str, kind: &Type) -> String;

    /// Writes statements that print whether the expression throws, and go on either way.
    fn attempt(&self, expression: &str) -> String;

    /// How the language writes `null`, `true` and `false`.
    fn constants(&self) -> [&'static str; 3] {
        JSON_CONSTANTS
    }

    fn trailing_comment(&self, comment: &str) -> String {
        format!("  // {comment}")
    }
}

/// Writes the statements for one call. `has_object` says whether the variable `it` is declared already.
fn statements_for_call(
    snippet_syntax: &dyn SnippetSyntax,
    line: &Line,
    has_object: bool,
) -> Vec<String> {
    let (mut lines, mut passed) = (Vec::new(), Vec::new());
    for ((parameter, value), written) in line
        .arguments()
        .zip(&line.sketch.methods[line.call.method].parameters)
    {
        passed.push(if parameter.is_inout {
            let (statement, argument) = snippet_syntax.hold(line, parameter, value);
            lines.push(statement);
            argument
        } else if written != parameter {
            snippet_syntax.generic_argument(line.sketch, written, value)
        } else {
            snippet_syntax.argument(line.sketch, parameter, value)
        });
    }
    let class = if line.method.is_constructor() {
        line.sketch.class.as_deref()
    } else {
        None
    };
    let made = class.map(|class| snippet_syntax.construct(line.sketch, class, &passed.join(", ")));
    let (expression, declared) = made.unwrap_or_else(|| {
        (
            snippet_syntax.invoke(line, &passed.join(", ")),
            String::new(),
        )
    });
    let mut add = |statement: String, comments: &[String]| {
        let comment = joined(
            comments.iter().filter(|comment| !comment.is_empty()),
            String::clone,
        );
        lines.push(if comment.is_empty() {
            statement
        } else {
            statement + &snippet_syntax.trailing_comment(&comment)
        });
    };
    let printed = line.expected(Slot::Printed);
    match (&line.call.throws, &line.method.returns) {
        (Some(names), _) => add(
            snippet_syntax.attempt(&expression),
            &[format!("should throw {}", names.join(" or "))
                .trim_end()
                .to_owned()],
        ),
        _ if class.is_some() => add(
            snippet_syntax.statement(&format!(
                "{}it = {expression}",
                if has_object { "" } else { &declared }
            )),
            &[],
        ),
        (_, Some(kind)) => add(
            snippet_syntax.print(line, &expression, kind),
            &[printed, line.expected(Slot::Returned(kind))],
        ),
        (_, None) => add(snippet_syntax.statement(&expression), &[printed]),
    }
    for parameter in line
        .method
        .parameters
        .iter()
        .filter(|parameter| parameter.is_inout && line.call.throws.is_none())
    {
        add(
            snippet_syntax.print(line, &line.variable(parameter), &parameter.kind),
            &[line.expected(Slot::Changed(parameter))],
        );
    }
    lines
}

/// Lines for a student's `main` that make the calls and print each result beside the right one.
pub fn calls(
    snippet_syntax: &dyn SnippetSyntax,
    sketch: &Interface,
    names: &[String],
    calls: &[Call],
    mut answers: &[&str],
) -> String {
    let (mut text, mut has_object) = (snippet_syntax.opening(sketch), false);
    for (number, call) in calls
        .iter()
        .enumerate()
        // The calls always begin with `new`. Plain functions have no object to make, so that call is skipped.
        .skip(usize::from(sketch.class.is_none()))
    {
        let method = sketch.methods[call.method].with_kinds(|kind| sketch.concrete(kind));
        let call_answers;
        (call_answers, answers) = answers.split_at(call.slots(sketch).count().min(answers.len()));
        let name = names.get(call.method).unwrap_or(&method.name);
        let line = Line {
            sketch,
            method: &method,
            name,
            call,
            number,
            answers: call_answers,
        };
        text.extend(
            statements_for_call(snippet_syntax, &line, has_object)
                .into_iter()
                .map(|line| line + "\n"),
        );
        has_object |= call.throws.is_none();
    }
    text
}

/// How many pointers a snippet follows when it prints a linked record, such as a list's node. It applies in languages
/// where the code for each level must be written out.
pub const DEEPEST_LINK: usize = 2;
/// The same limit for records that are nested by value.
pub const DEEPEST_RECORD: usize = 5;
