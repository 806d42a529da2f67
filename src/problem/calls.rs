//! The `.in` and `.ans` files of a class problem: one call, or one answer, a line.

use serde_json::Value;

use super::interface::Interface;
use crate::text::{count, shorten};

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// In the `.in` file; 0 for a `new` that the file leaves out.
    pub line: usize,
    /// An index into the interface's methods.
    pub method: usize,
    pub arguments: Vec<Value>,
}

/// What is wrong, and on which line.
pub type LineError = (usize, String);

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
            parameter
                .kind
                .admit(argument)
                .map_err(|cause| format!("in {} of `{declared}`, {cause}", parameter.name))?;
        }
        Ok(Self {
            line,
            method,
            arguments,
        })
    }

    fn parse(interface: &Interface, line: usize, text: &str) -> Result<Self, String> {
        let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let method = interface.find(name)?;
        let arguments =
            serde_json::Deserializer::from_str(rest).into_iter().collect::<Result<_, _>>().map_err(|cause| {
                format!(
                    "the arguments are no JSON near column {}; for `{}`, write JSON values separated by blanks, with \
                 text in straight double quotes",
                    name.len() + 1 + cause.column(),
                    interface.methods[method]
                )
            })?;
        Self::new(interface, line, method, arguments)
    }

    pub fn render(&self, interface: &Interface) -> String {
        let mut text = interface.methods[self.method].name.clone();
        for argument in &self.arguments {
            text.push(' ');
            text.push_str(&argument.to_string());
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
        Some(_) if constructor.parameters.is_empty() => calls.insert(
            0,
            Call {
                line: 0,
                method: 0,
                arguments: Vec::new(),
            },
        ),
        Some(first) => {
            return Err((
                first.line,
                format!("the first call must be `{constructor}`; add it above"),
            ));
        }
    }
    Ok(calls)
}

pub fn parse(interface: &Interface, text: &str) -> Result<Vec<Call>, Vec<LineError>> {
    let parsed = content_lines(text)
        .map(|(line, text)| Call::parse(interface, line, text).map_err(|cause| (line, cause)));
    with_constructor(interface, gather(parsed)?).map_err(|error| vec![error])
}

/// The form that tools read: no comments, compact JSON, and no `new` that may be left out.
pub fn render(interface: &Interface, calls: &[Call]) -> String {
    let is_implied =
        matches!(calls, [first, second, ..] if first.arguments.is_empty() && second.method != 0);
    calls[usize::from(is_implied)..]
        .iter()
        .map(|call| call.render(interface) + "\n")
        .collect()
}

/// One answer, in its one spelling, for each call that returns something. A call is its line and its method.
pub fn parse_answers(
    interface: &Interface,
    calls: impl Iterator<Item = (usize, usize)>,
    text: &str,
) -> Result<Vec<String>, Vec<LineError>> {
    let queries: Vec<_> = calls
        .filter_map(|call| Some((call, interface.methods[call.1].returns.as_ref()?)))
        .collect();
    let lines: Vec<_> = content_lines(text).collect();
    if lines.len() != queries.len() {
        let line = lines
            .get(queries.len())
            .or(lines.last())
            .map_or(1, |(line, _)| *line);
        let (found, wanted) = (count(lines.len(), "answer"), count(queries.len(), "call"));
        return Err(vec![(
            line,
            format!("{found} for {wanted} with a result; write one JSON value a line for each"),
        )]);
    }
    gather(
        lines
            .into_iter()
            .zip(queries)
            .map(|((line, text), ((call_line, method), kind))| {
                let place = |cause| {
                    let name = &interface.methods[method].name;
                    (
                        line,
                        format!("{cause} (the answer to {name} on line {call_line} of the input)"),
                    )
                };
                let mut value: Value = serde_json::from_str(text).map_err(|_| {
                    place(format!(
                        "`{}` is no JSON value; write one {kind}",
                        shorten(text, 40)
                    ))
                })?;
                kind.admit(&mut value).map_err(place)?;
                Ok(value.to_string())
            }),
    )
}
