//! The calls of one case, ready for a driver.

mod files;
mod scribe;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{
    content::Content,
    interface::{Interface, Slot},
    wire,
};
use crate::{cache::Key, error::Result, text};

pub(super) use files::read;
pub(super) use scribe::{Source, transcribe};

/// A case's calls and answers in each form that is used, and what is known of them without reading any.
pub(super) struct Transcript {
    outline: Outline,
    /// The input and the answer in their one spelling, the calls as [`wire`] has them, and the steps.
    forms: [Content; 4],
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Outline {
    sorts: Vec<Sort>,
    /// The calls' lines, as runs: the first, and how many follow each other from there.
    lines: Vec<(u32, u32)>,
    /// The first call is a `new` that the input leaves out.
    is_implied: bool,
}

/// What many calls have in common.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Sort {
    method: usize,
    throws: Option<Vec<String>>,
    is_query: bool,
}

/// A step is its line and the index of its sort, each in four bytes.
const STEP_BYTES: usize = 8;

#[derive(Debug)]
pub struct Script {
    pub calls: usize,
    /// The methods that can be right or wrong in it, in the interface's order.
    pub asked: Vec<String>,
    /// Of the input, the answer and the calls' lines. Messages quote those, and a new comment moves them.
    pub(super) key: Key,
    sorts: Vec<Sort>,
    is_implied: bool,
    input: Content,
    wire_head: Vec<u8>,
    wire_calls: Content,
    steps: Content,
}

impl Transcript {
    /// The script, the input and the answer.
    pub(super) fn into_parts(self, interface: &Interface) -> (Script, [Content; 2]) {
        let ([input, answer, wire_calls, steps], outline) = (self.forms, self.outline);
        let calls = steps.digest.length / STEP_BYTES;
        let is_asked = |&(index, _): &(usize, _)| {
            let mut sorts = outline.sorts.iter();
            sorts.any(|sort| sort.method == index && sort.is_query)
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
            sorts: outline.sorts,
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
    pub fn flushes_each_call(&self) -> bool {
        self.calls <= wire::MAX_FLUSHED_CALLS
    }

    pub fn expects_exceptions(&self) -> bool {
        self.sorts.iter().any(|sort| sort.throws.is_some())
    }

    pub fn names_exceptions(&self) -> bool {
        let mut names = self.sorts.iter().flat_map(|sort| &sort.throws);
        names.any(|names| !names.is_empty())
    }

    pub fn wire_length(&self) -> usize {
        self.wire_head.len() + self.wire_calls.digest.length
    }

    /// What a driver reads, part by part.
    pub fn give_wire(&self, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        take(&self.wire_head)?;
        self.wire_calls.each_part(take)
    }

    pub fn wire(&self) -> Result<Vec<u8>> {
        Ok([&self.wire_head[..], &self.wire_calls.bytes()?].concat())
    }

    pub fn steps(&self) -> Result<Steps<'_>> {
        Ok(Steps {
            sorts: &self.sorts,
            bytes: self.steps.bytes()?,
        })
    }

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
    /// `call` is its line of the listing.
    pub fn place(&self, call: &[u8]) -> String {
        let shown = || text::visible_line(text::shorten(&String::from_utf8_lossy(call), 70));
        match self.line {
            0 => "the constructor".into(),
            line => format!("input line {line}: {}", shown()),
        }
    }
}

pub struct Steps<'s> {
    sorts: &'s [Sort],
    bytes: Cow<'s, [u8]>,
}

impl<'s> Steps<'s> {
    /// `index` is under the script's count of calls.
    pub fn at(&self, index: usize) -> Step<'s> {
        let (words, _) = self.bytes[index * STEP_BYTES..].as_chunks();
        let [line, sort] = [words[0], words[1]].map(|word| u32::from_le_bytes(word) as usize);
        let sort = &self.sorts[sort];
        Step {
            line,
            method: sort.method,
            throws: sort.throws.as_deref(),
            is_query: sort.is_query,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Step<'s>> {
        (0..self.bytes.len() / STEP_BYTES).map(|index| self.at(index))
    }

    /// For each line of the answer, the index of its step and where it comes from.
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
    fn calls(&self) -> impl Iterator<Item = &[u8]> {
        let implied = self.is_implied.then_some(&b"new"[..]).into_iter();
        implied.chain(self.input.split(|&byte| byte == b'\n'))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Step<'s>, &[u8])> {
        self.steps.iter().zip(self.calls())
    }

    pub fn place(&self, index: usize) -> String {
        let call = self.calls().nth(index).unwrap_or_default();
        self.steps.at(index).place(call)
    }
}
