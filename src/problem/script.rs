//! The calls of one case, ready for a driver.

use super::{
    calls::Call,
    interface::{Interface, Slot},
    wire,
};
use crate::text;

#[derive(Debug, Clone)]
pub struct Script {
    pub steps: Vec<Step>,
    pub wire: Vec<u8>,
    pub flushes_each_call: bool,
    /// The methods that can be right or wrong in it, in the interface's order.
    pub asked: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub line: usize,
    pub method: usize,
    /// The call, cut to a length that can be shown.
    pub shown: String,
    pub throws: Option<Vec<String>>,
    /// It has an answer, or must throw.
    pub is_query: bool,
}

impl Script {
    /// `rendered` has a line for each call, but for a `new` that may be left out.
    pub(super) fn new(interface: &Interface, calls: &[Call], rendered: &str) -> Self {
        let rendered = Vec::from_iter(rendered.lines());
        let implied = std::iter::repeat_n("new", calls.len() - rendered.len());
        let step = |(call, shown): (&Call, &str)| Step {
            line: call.line,
            method: call.method,
            shown: text::visible_line(text::shorten(shown, 70)),
            throws: call.throws.clone(),
            is_query: call.is_query(interface),
        };
        let steps = Vec::from_iter(calls.iter().zip(implied.chain(rendered)).map(step));
        let is_asked = |&method: &usize| {
            steps
                .iter()
                .any(|step| step.method == method && step.is_query)
        };
        Self {
            asked: (0..interface.methods.len())
                .filter(is_asked)
                .map(|method| interface.methods[method].name.clone())
                .collect(),
            wire: wire::encode(interface, calls),
            flushes_each_call: calls.len() <= wire::MOST_FLUSHED_CALLS,
            steps,
        }
    }

    /// For each line of the answer, the index of its step and where it comes from.
    pub fn slots<'i>(&self, interface: &'i Interface) -> impl Iterator<Item = (usize, Slot<'i>)> {
        let answering = self
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.throws.is_none());
        answering.flat_map(|(index, step)| {
            interface.methods[step.method]
                .slots()
                .map(move |slot| (index, slot))
        })
    }
}

impl Step {
    pub fn place(&self) -> String {
        match self.line {
            0 => "the constructor".into(),
            line => format!("input line {line}: {}", self.shown),
        }
    }
}
