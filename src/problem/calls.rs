//! The `.in` and `.ans` files of a class problem: one call, or one answer, a line.

use serde_json::Value;

use super::interface::{Interface, Slot};
use crate::{
    check::values::{self, MAX_DEPTH},
    text::{count, shorten},
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Call {
    /// In the `.in` file; 0 for a `new` that the file leaves out.
    pub line: usize,
    /// An index into the interface's methods.
    pub method: usize,
    pub arguments: Vec<Value>,
    /// It must throw one of these classes, or anything if none is named.
    pub throws: Option<Vec<String>>,
}

/// What is wrong, and on which line.
pub type LineError = (usize, String);

const THROWS: &str = "throws";

fn too_deep() -> String {
    format!("a value may be {MAX_DEPTH} deep at most; make it smaller")
}

fn exception_names(text: &str) -> Result<Vec<String>, String> {
    let names = Vec::from_iter(
        text.split([' ', '\t', ','])
            .filter(|name| !name.is_empty())
            .map(String::from),
    );
    let is_name = |name: &String| {
        name.starts_with(char::is_alphabetic)
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_.:$".contains(c))
    };
    if text.starts_with(char::is_alphanumeric) || !names.iter().all(is_name) {
        return Err("only the names of exceptions follow `throws`, as in `pop throws NoSuchElementException IndexError`".into());
    }
    Ok(names)
}

impl Call {
    pub fn new(
        interface: &Interface,
        line: usize,
        method: usize,
        mut arguments: Vec<Value>,
    ) -> Result<Self, String> {
        let declared = &interface.methods[method];
        if arguments.len() != declared.parameters.len() {
            let wanted = count(declared.parameters.len(), "argument");
            return Err(format!(
                "`{declared}` takes {wanted}, not {}",
                arguments.len()
            ));
        }
        for (argument, parameter) in arguments.iter_mut().zip(&declared.parameters) {
            interface
                .admit(&parameter.kind, argument)
                .map_err(|cause| format!("in {} of `{declared}`, {cause}", parameter.name))?;
        }
        Ok(Self {
            line,
            method,
            arguments,
            throws: None,
        })
    }

    fn parse(interface: &Interface, line: usize, text: &str) -> Result<Self, String> {
        let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let method = interface.find(name)?;
        let mut stream = values::reader(rest).ok_or_else(too_deep)?.into_iter();
        let mut arguments = Vec::new();
        let throws = loop {
            if let Some(names) = rest[stream.byte_offset()..]
                .trim_start()
                .strip_prefix(THROWS)
            {
                break Some(exception_names(names)?);
            }
            let Some(argument) = stream.next() else {
                break None;
            };
            arguments.push(argument.map_err(|cause| format!(
                "the arguments are no JSON near column {}; for `{}`, write JSON values separated by blanks, with text in straight double quotes",
                name.len() + 1 + cause.column(),
                interface.methods[method]
            ))?);
        };
        Ok(Self {
            throws,
            ..Self::new(interface, line, method, arguments)?
        })
    }

    /// Its lines of the `.ans` file.
    pub fn slots<'i>(&self, interface: &'i Interface) -> impl Iterator<Item = Slot<'i>> + use<'i> {
        let answers = self.throws.is_none();
        interface.methods[self.method]
            .slots()
            .filter(move |_| answers)
    }

    /// Whether it can be right or wrong.
    pub fn is_query(&self, interface: &Interface) -> bool {
        self.throws.is_some() || interface.methods[self.method].answers()
    }

    pub fn render(&self, interface: &Interface) -> String {
        let mut text = interface.methods[self.method].name.clone();
        for argument in &self.arguments {
            text.push(' ');
            text.push_str(&argument.to_string());
        }
        if let Some(names) = &self.throws {
            text += format!(" {THROWS} {}", names.join(" ")).trim_end();
        }
        text
    }
}

fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn gather<T>(parsed: impl Iterator<Item = Result<T, LineError>>) -> Result<Vec<T>, Vec<LineError>> {
    let (mut items, mut errors) = (Vec::new(), Vec::new());
    for item in parsed {
        match item {
            Ok(item) => items.push(item),
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() {
        Ok(items)
    } else {
        Err(errors)
    }
}

/// Puts in the `new` that may be left out.
pub fn with_constructor(
    interface: &Interface,
    mut calls: Vec<Call>,
) -> Result<Vec<Call>, LineError> {
    let constructor = &interface.methods[0];
    match calls.first() {
        None => {
            return Err((
                1,
                "there is no call; write one a line, the method's name and then its arguments"
                    .into(),
            ));
        }
        Some(first) if first.method == 0 => {}
        Some(_) if constructor.parameters.is_empty() => calls.insert(0, Call::default()),
        Some(first) => {
            return Err((
                first.line,
                format!("the first call must be `{constructor}`; add it above"),
            ));
        }
    }
    match calls
        .iter()
        .find(|call| call.method != 0 || call.throws.is_none())
    {
        Some(call) if call.method != 0 => Err((
            call.line,
            "there is no object yet, since `new` has thrown; add one that does not".into(),
        )),
        _ => Ok(calls),
    }
}

pub fn parse(interface: &Interface, text: &str) -> Result<Vec<Call>, Vec<LineError>> {
    let parsed = content_lines(text)
        .map(|(line, text)| Call::parse(interface, line, text).map_err(|cause| (line, cause)));
    with_constructor(interface, gather(parsed)?).map_err(|error| vec![error])
}

/// The form that tools read: no comments, compact JSON, and no `new` that may be left out.
pub fn render(interface: &Interface, calls: &[Call]) -> String {
    let is_implied = matches!(calls, [first, second, ..] if first.arguments.is_empty() && first.throws.is_none() && second.method != 0);
    calls[usize::from(is_implied)..]
        .iter()
        .map(|call| call.render(interface) + "\n")
        .collect()
}

/// The answers, each in its one spelling. `slots` has for each the line and the method of its call.
pub fn parse_answers<'i>(
    interface: &Interface,
    slots: impl Iterator<Item = (usize, usize, Slot<'i>)>,
    text: &str,
) -> Result<Vec<String>, Vec<LineError>> {
    let (slots, lines) = (Vec::from_iter(slots), Vec::from_iter(content_lines(text)));
    if lines.len() != slots.len() {
        let line = lines
            .get(slots.len())
            .or(lines.last())
            .map_or(1, |(line, _)| *line);
        let found = count(lines.len(), "answer");
        let cause = if slots
            .iter()
            .all(|(.., slot)| matches!(slot, Slot::Returned(_)))
        {
            format!(
                "{found} for {} with a result; write one JSON value a line for each",
                count(slots.len(), "call")
            )
        } else {
            format!(
                "{found} where {} are needed; for each call, write a line for each `inout`, for what it prints and for its result, in that order",
                slots.len()
            )
        };
        return Err(vec![(line, cause)]);
    }
    let answer =
        |((line, text), (call_line, method, slot)): ((usize, &str), (usize, usize, Slot))| {
            let name = &interface.methods[method].name;
            let place = |cause| {
                (
                    line,
                    format!("{cause} (the answer to {name} on line {call_line} of the input)"),
                )
            };
            let mut value =
                values::parse(text.as_bytes()).ok_or_else(|| match values::is_too_deep(text) {
                    true => place(too_deep()),
                    false => place(format!(
                        "`{}` is no JSON value; write one {}",
                        shorten(text, 40),
                        slot.kind()
                    )),
                })?;
            if slot == Slot::Printed && value.is_null() {
                return Err(place(
                    "what is printed is text; write \"\" for nothing".into(),
                ));
            }
            interface.admit(slot.kind(), &mut value).map_err(place)?;
            Ok(value.to_string())
        };
    gather(lines.into_iter().zip(slots).map(answer))
}

/// As [`parse_answers`] takes them.
pub fn slots_of<'i>(
    interface: &'i Interface,
    calls: &[Call],
) -> impl Iterator<Item = (usize, usize, Slot<'i>)> {
    calls.iter().flat_map(move |call| {
        call.slots(interface)
            .map(|slot| (call.line, call.method, slot))
    })
}
