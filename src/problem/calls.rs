//! Parses and writes the `.in` file of a problem with an `[interface]`.
//!
//! Each line is one call: a method's name, its arguments as JSON values, and optionally `throws` with the names of
//! exceptions. A first `new` without arguments may be left out.

use serde_json::{Value, value::RawValue};

use super::interface::{Interface, Method, Parameter, Slot, ValuePart};
use crate::{
    check::values::{self, MAX_DEPTH},
    text::count,
};

/// One call of a method or a function. `A` is the type of the arguments: parsed values, or text that is still to be
/// checked.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Call<A = Value> {
    /// Its line in the `.in` file, or 0 for a `new` that the file leaves out.
    pub line: usize,
    /// An index into the interface's methods.
    pub method: usize,
    pub arguments: Vec<A>,
    /// If set, the call must throw one of these exceptions, or any exception if the list is empty.
    pub throws: Option<Vec<String>>,
}

/// A line's number, and what is wrong on that line.
pub type LineError = (usize, String);

/// A file with so many bad lines is read no further.
pub(super) const MAX_ERRORS: usize = 1000;
const THROWS: &str = "throws";

pub(super) fn too_deep() -> String {
    format!("a value may be {MAX_DEPTH} deep at most; make it smaller")
}

/// Parses what follows `throws` on a line.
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

fn check_count(method: &Method, arguments: usize) -> Result<(), String> {
    let wanted = method.parameters.len();
    (arguments == wanted).then_some(()).ok_or_else(|| {
        let wanted = count(wanted, "argument");
        format!("`{method}` takes {wanted}, not {arguments}")
    })
}

fn in_parameter(method: &Method, parameter: &Parameter, cause: String) -> String {
    format!("in {} of `{method}`, {cause}", parameter.name)
}

impl<A> Call<A> {
    /// The answers that this call has, each of which is a line of the `.ans` file. A call that must throw has none.
    pub fn slots<'i>(
        &self,
        interface: &'i Interface,
    ) -> impl Iterator<Item = Slot<'i>> + use<'i, A> {
        let method = &interface.methods[self.method];
        let slots = self.throws.is_none().then(|| method.slots());
        slots.into_iter().flatten()
    }

    /// Whether the call can be right or wrong, because it has an answer or must throw.
    pub fn is_query(&self, interface: &Interface) -> bool {
        self.throws.is_some() || interface.methods[self.method].answers()
    }

    /// Whether the call has no arguments and need not throw. A first `new` of this kind is left out of the input,
    /// unless another `new` follows.
    pub(super) fn is_bare(&self) -> bool {
        self.arguments.is_empty() && self.throws.is_none()
    }

    /// The `throws` clause as it is written after the arguments, or an empty string.
    pub(super) fn ending(&self) -> String {
        self.throws.as_ref().map_or_else(String::new, |names| {
            format!(" {THROWS} {}", names.join(" ")).trim_end().into()
        })
    }
}

impl<'t> Call<&'t str> {
    /// Splits a line into its method, the texts of its arguments and its `throws` clause. The arguments' types are not
    /// checked yet.
    fn split(interface: &Interface, line: usize, text: &'t str) -> Result<Self, String> {
        let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let method = interface.find(name)?;
        let declared = &interface.methods[method];
        let mut stream = values::reader(rest).ok_or_else(too_deep)?.into_iter();
        let (mut arguments, mut found) = (Vec::new(), 0);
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
            let argument: &RawValue = argument.map_err(|cause| format!(
                "the arguments are not JSON near column {}; for `{declared}`, write JSON values separated by blanks, with text in straight double quotes",
                name.len() + 1 + cause.column(),
            ))?;
            found += 1;
            arguments.extend((found <= declared.parameters.len()).then(|| argument.get()));
        };
        check_count(declared, found).map(|()| Self {
            line,
            method,
            arguments,
            throws,
        })
    }

    /// Checks one argument against its parameter's type, and passes its parts to `take`.
    pub(super) fn admit_argument(
        &self,
        interface: &Interface,
        index: usize,
        take: &mut impl FnMut(ValuePart),
    ) -> Result<(), String> {
        let method = &interface.methods[self.method];
        let parameter = &method.parameters[index];
        interface
            .admit_text(&parameter.kind, self.arguments[index], take)
            .map_err(|cause| in_parameter(method, parameter, cause))
    }
}

impl Call {
    /// Makes a call after checking the arguments' number and types.
    pub fn new(
        interface: &Interface,
        line: usize,
        method: usize,
        mut arguments: Vec<Value>,
    ) -> Result<Self, String> {
        let declared = &interface.methods[method];
        check_count(declared, arguments.len())?;
        for (argument, parameter) in arguments.iter_mut().zip(&declared.parameters) {
            interface
                .admit(&parameter.kind, argument)
                .map_err(|cause| in_parameter(declared, parameter, cause))?;
        }
        Ok(Self {
            line,
            method,
            arguments,
            throws: None,
        })
    }

    /// The call as a line of an `.in` file, without the line's end.
    pub fn render(&self, interface: &Interface) -> String {
        let mut text = interface.methods[self.method].name.clone();
        for argument in &self.arguments {
            text.push(' ');
            text.push_str(&argument.to_string());
        }
        text + &self.ending()
    }
}

/// The lines that are neither blank nor comments, trimmed and with their numbers.
pub(super) fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// Checks the order of a case's calls: an object must be constructed before any method is called.
#[derive(Default)]
struct CallOrder {
    has_begun: bool,
    has_object: bool,
    error: Option<LineError>,
}

impl CallOrder {
    /// Records the next call. Returns whether a `new` that the file leaves out must be inserted before it.
    fn lacks_new<A>(&mut self, interface: &Interface, call: &Call<A>) -> bool {
        let constructor = &interface.methods[0];
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let lacks_new = is_first && call.method != 0 && constructor.parameters.is_empty();
        self.has_object |= lacks_new || call.method == 0 && call.throws.is_none();
        if call.method != 0 && !self.has_object {
            self.error.get_or_insert_with(|| {
                let cause = match is_first {
                    true => format!("the first call must be `{constructor}`; add it above"),
                    false => {
                        "there is no object yet, since `new` has thrown; add one that does not"
                            .into()
                    }
                };
                (call.line, cause)
            });
        }
        lacks_new
    }

    fn finish(self) -> Result<(), LineError> {
        let cause = "there is no call; write one a line, the method's name and then its arguments";
        let lack = (!self.has_begun).then(|| (1, cause.into()));
        self.error.or(lack).map_or(Ok(()), Err)
    }
}

/// Inserts the first `new` if it was left out, and checks that every method is called on an object.
pub fn with_constructor(interface: &Interface, calls: Vec<Call>) -> Result<Vec<Call>, LineError> {
    let (mut order, mut all) = (CallOrder::default(), Vec::new());
    for call in calls {
        all.extend(order.lacks_new(interface, &call).then(Call::default));
        all.push(call);
    }
    order.finish().map(|()| all)
}

/// Splits each line into a call and passes it to `take`, which is to check the arguments. A `new` that the file leaves
/// out is passed first. Returns the errors of all lines.
pub(super) fn each<'t>(
    interface: &Interface,
    text: &'t str,
    mut take: impl FnMut(Call<&'t str>) -> Result<(), String>,
) -> Result<(), Vec<LineError>> {
    let mut order = CallOrder::default();
    let mut take_line = |line, text| {
        let call = Call::split(interface, line, text)?;
        if order.lacks_new(interface, &call) {
            take(Call::default())?;
        }
        take(call)
    };
    let errors =
        content_lines(text).filter_map(|(line, text)| Some((line, take_line(line, text).err()?)));
    match Vec::from_iter(errors.take(MAX_ERRORS)) {
        errors if errors.is_empty() => order.finish().map_err(|error| vec![error]),
        errors => Err(errors),
    }
}

/// Parses and checks a whole `.in` file.
pub fn parse(interface: &Interface, text: &str) -> Result<Vec<Call>, Vec<LineError>> {
    let mut calls = Vec::new();
    each(interface, text, |call| {
        let arguments = call.arguments.into_iter().map(values::read);
        let arguments = arguments.collect::<Result<_, _>>()?;
        calls.push(Call {
            throws: call.throws,
            ..Call::new(interface, call.line, call.method, arguments)?
        });
        Ok(())
    })?;
    Ok(calls)
}

/// Writes calls in the canonical form that tools read: without comments, in compact JSON, and without a `new` that may
/// be left out.
pub fn render(interface: &Interface, calls: &[Call]) -> String {
    let is_implied = matches!(calls, [first, second, ..] if first.is_bare() && second.method != 0);
    calls[usize::from(is_implied)..]
        .iter()
        .map(|call| call.render(interface) + "\n")
        .collect()
}
