//! A case's *script*: its calls, checked against the interface and encoded for a driver.
//!
//! A case may have millions of calls, so they are never held as a list of values. They are kept in compact encodings,
//! which are read on demand.

mod files;
mod writer;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{
    content::Content,
    interface::{Interface, Slot},
    wire,
};
use crate::{cache::Key, error::Result, text};

pub(super) use files::read;
pub(super) use writer::{Source, transcribe};

/// The result of parsing a case: its encoded forms, and a summary that is available without reading them.
pub(super) struct Transcript {
    outline: CallSummary,
    /// The input and the answer in canonical spelling, the calls in the [`wire`] format, and the encoded steps.
    forms: [Content; 4],
}

/// A summary of a case's calls that is small enough to cache.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct CallSummary {
    /// The distinct kinds of call, which each step refers to by index.
    #[serde(rename = "sorts")]
    call_kinds: Vec<CallKind>,
    /// The calls' line numbers, run-length encoded: each pair is a first line and the number of consecutive lines.
    lines: Vec<(u32, u32)>,
    /// The first call is a `new` that the input leaves out.
    is_implied: bool,
}

/// A call without its arguments and its line. Many calls share one kind, so it is stored once.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct CallKind {
    method: usize,
    throws: Option<Vec<String>>,
    is_query: bool,
}

/// The size of an encoded step: its line and the index of its kind, each in four bytes.
const STEP_BYTES: usize = 8;

/// The calls of one case, in the forms that running and judging need.
#[derive(Debug)]
pub struct Script {
    /// The number of calls.
    pub calls: usize,
    /// The methods that can be right or wrong in it, in the interface's order.
    pub asked: Vec<String>,
    /// A hash of the input, the answer and the calls' line numbers. The numbers count because messages quote them, and
    /// a new comment moves them.
    pub(super) key: Key,
    call_kinds: Vec<CallKind>,
    is_implied: bool,
    input: Content,
    wire_head: Vec<u8>,
    wire_calls: Content,
    steps: Content,
}

impl Transcript {
    /// Splits it into the script, and the case's input and answer.
    pub(super) fn into_parts(self, interface: &Interface) -> (Script, [Content; 2]) {
        let ([input, answer, wire_calls, steps], outline) = (self.forms, self.outline);
        let calls = steps.digest.length / STEP_BYTES;
        let is_asked = |&(index, _): &(usize, _)| {
            let mut call_kinds = outline.call_kinds.iter();
            call_kinds.any(|kind| kind.method == index && kind.is_query)
        };
        let asked = interface.methods.iter().enumerate().filter(is_asked);
        let lines = outline.lines.iter();
        let script = Script {
            calls,
            asked: asked.map(|(_, method)| method.name.clone()).collect(),
            key: Key::default()
                .with(input.digest.hash)
                .with(answer.digest.hash)
                .with_numbers(
                    calls,
                    lines.flat_map(|&(first, count)| u64::from(first)..u64::from(first + count)),
                ),
            call_kinds: outline.call_kinds,
            is_implied: outline.is_implied,
            input: input.clone(),
            wire_head: wire::head(interface, calls),
            wire_calls,
            steps,
        };
        (script, [input, answer])
    }
}

impl Script {
    /// Whether the driver flushes its report after every call, which shows in which call a killed program was.
    pub fn flushes_each_call(&self) -> bool {
        self.calls <= wire::MAX_FLUSHED_CALLS
    }

    /// Whether any call must throw.
    pub fn expects_exceptions(&self) -> bool {
        self.call_kinds.iter().any(|kind| kind.throws.is_some())
    }

    /// Whether any call must throw an exception of a particular class.
    pub fn names_exceptions(&self) -> bool {
        let mut names = self.call_kinds.iter().flat_map(|kind| &kind.throws);
        names.any(|names| !names.is_empty())
    }

    pub fn wire_length(&self) -> usize {
        self.wire_head.len() + self.wire_calls.digest.length
    }

    /// Passes the driver's input to `take` in chunks.
    pub fn stream_wire(&self, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        take(&self.wire_head)?;
        self.wire_calls.each_part(take)
    }

    /// The driver's whole input, in the [`wire`] format.
    pub fn wire(&self) -> Result<Vec<u8>> {
        Ok([&self.wire_head[..], &self.wire_calls.bytes()?].concat())
    }

    /// Loads the calls without their arguments.
    pub fn steps(&self) -> Result<Steps<'_>> {
        Ok(Steps {
            call_kinds: &self.call_kinds,
            bytes: self.steps.bytes()?,
        })
    }

    /// Loads the calls together with their text.
    pub fn listing(&self) -> Result<Listing<'_>> {
        Ok(Listing {
            steps: self.steps()?,
            input: self.input.bytes()?,
            is_implied: self.is_implied,
        })
    }
}

/// A call without its arguments.
#[derive(Debug, Clone, Copy)]
pub struct Step<'s> {
    pub line: usize,
    pub method: usize,
    pub throws: Option<&'s [String]>,
    /// It has an answer, or must throw.
    pub is_query: bool,
}

impl Step<'_> {
    /// Describes where this call is, for a message. `call` is its text from the [`Listing`].
    pub fn place(&self, call: &[u8]) -> String {
        let shown = || text::visible_line(text::shorten(&String::from_utf8_lossy(call), 70));
        match self.line {
            0 => "the constructor".into(),
            line => format!("input line {line}: {}", shown()),
        }
    }
}

/// The steps of a script, which are decoded one at a time.
pub struct Steps<'s> {
    call_kinds: &'s [CallKind],
    bytes: Cow<'s, [u8]>,
}

impl<'s> Steps<'s> {
    /// The step at this index, which must be less than the number of calls.
    pub fn at(&self, index: usize) -> Step<'s> {
        let (words, _) = self.bytes[index * STEP_BYTES..].as_chunks();
        let [line, kind] = [words[0], words[1]].map(|word| u32::from_le_bytes(word) as usize);
        let kind = &self.call_kinds[kind];
        Step {
            line,
            method: kind.method,
            throws: kind.throws.as_deref(),
            is_query: kind.is_query,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Step<'s>> {
        (0..self.bytes.len() / STEP_BYTES).map(|index| self.at(index))
    }

    /// For each line of the answer, the index of its step and which of that call's answers it is.
    pub fn slots<'i>(&self, interface: &'i Interface) -> impl Iterator<Item = (usize, Slot<'i>)> {
        let steps = self.iter().enumerate();
        let answering = steps.filter(|(_, step)| step.throws.is_none());
        answering.flat_map(|(index, step)| {
            interface.methods[step.method]
                .slots()
                .map(move |slot| (index, slot))
        })
    }
}

/// The steps, with the text of their calls.
pub struct Listing<'s> {
    pub steps: Steps<'s>,
    input: Cow<'s, [u8]>,
    is_implied: bool,
}

impl<'s> Listing<'s> {
    /// The text of each call, including a `new` that the input leaves out.
    fn calls(&self) -> impl Iterator<Item = &[u8]> {
        let implied = self.is_implied.then_some(&b"new"[..]).into_iter();
        implied.chain(self.input.split(|&byte| byte == b'\n'))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Step<'s>, &[u8])> {
        self.steps.iter().zip(self.calls())
    }

    /// Describes where the call at this index is, for a message.
    pub fn place(&self, index: usize) -> String {
        let call = self.calls().nth(index).unwrap_or_default();
        self.steps.at(index).place(call)
    }
}
