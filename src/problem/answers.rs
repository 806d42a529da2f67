//! Reads the `.ans` file of a problem with an `[interface]`, which has one JSON value a line.
//!
//! Each answer is checked against the type that its call returns, and is rewritten in a canonical spelling so that it
//! can be compared as text.

use std::io::Write;

use super::{
    calls::{LineError, MAX_ERRORS, content_lines, too_deep},
    interface::{Interface, Slot},
};
use crate::{
    check::values,
    text::{count, shorten},
};

/// A reader that hands out the answers in the order in which the calls need them, and collects the errors.
pub struct Answers<'a> {
    interface: &'a Interface,
    lines: Box<dyn Iterator<Item = (usize, &'a str)> + 'a>,
    last_line: usize,
    /// How many answers have been read so far.
    found: usize,
    /// How many answers the calls have asked for so far.
    needed: usize,
    /// Every answer so far is a return value, which allows a simpler error message.
    are_all_returned: bool,
    errors: Vec<LineError>,
}

impl<'a> Answers<'a> {
    pub fn new(interface: &'a Interface, text: &'a str) -> Self {
        Self {
            interface,
            lines: Box::new(content_lines(text)),
            last_line: 1,
            found: 0,
            needed: 0,
            are_all_returned: true,
            errors: Vec::new(),
        }
    }

    /// Reads the next answer, and writes it to `out` as a line in canonical spelling. It is for `slot` of a call of
    /// `method` on `call_line` of the input.
    pub fn take(&mut self, call_line: usize, method: usize, slot: Slot, out: &mut impl Write) {
        self.needed += 1;
        self.are_all_returned &= matches!(slot, Slot::Returned(_));
        let Some((line, text)) = self.lines.next() else {
            return;
        };
        (self.last_line, self.found) = (line, self.found + 1);
        if self.errors.len() < MAX_ERRORS
            && let Err(cause) = self.spell(slot, text, out)
        {
            let name = &self.interface.methods[method].name;
            self.errors.push((
                line,
                format!("{cause} (the answer to {name} on line {call_line} of the input)"),
            ));
        }
    }

    /// Checks one answer against its slot's type, and writes it in canonical spelling.
    fn spell(&self, slot: Slot, text: &str, out: &mut impl Write) -> Result<(), String> {
        if values::is_too_deep(text) {
            return Err(too_deep());
        } else if !values::is_json(text) {
            return Err(format!(
                "`{}` is not a JSON value; write one {}",
                shorten(text, 40),
                slot.kind()
            ));
        } else if slot == Slot::Printed && text == "null" {
            return Err("what is printed is text; write \"\" for nothing".into());
        }
        self.interface
            .admit_text(slot.kind(), text, &mut |value_part| value_part.spell(out))?;
        out.write_all(b"\n").map_err(|cause| cause.to_string())
    }

    /// Returns the errors, if there were any. A wrong number of answers is reported alone, since the other errors may
    /// only follow from it.
    pub fn finish(mut self) -> Result<(), Vec<LineError>> {
        let extra = self.lines.next();
        let found = self.found + usize::from(extra.is_some()) + self.lines.count();
        if found == self.needed {
            return self.errors.is_empty().then_some(()).ok_or(self.errors);
        }
        let (found, needed) = (count(found, "answer"), self.needed);
        let cause = match self.are_all_returned {
            true => format!(
                "{found} for {} with a result; write one JSON value a line for each",
                count(needed, "call")
            ),
            false => format!(
                "{found} where {needed} are needed; for each call, write a line for each `inout`, for what it prints and for its result, in that order"
            ),
        };
        Err(vec![(
            extra.map_or(self.last_line, |(line, _)| line),
            cause,
        )])
    }
}
