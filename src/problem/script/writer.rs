//! Checks a case's calls and answers, and writes all their encoded forms.
//!
//! It makes one pass over the text and holds one call at a time, so a large case needs little memory.

use std::{collections::BTreeMap, io, path::Path};

use super::{CallKind, CallSummary, Transcript};
use crate::{
    cache::Cache,
    error::{Error, Result, usage},
    problem::{
        answers::Answers,
        calls::{self, Call, LineError, MAX_ERRORS},
        content::ContentWriter,
        interface::Interface,
        wire::Wire,
    },
    text,
};

/// The text of an `.in` or an `.ans` file.
#[derive(Clone, Copy)]
pub struct Source<'s> {
    pub text: &'s str,
    /// The path that errors name.
    pub path: &'s Path,
}

impl Source<'_> {
    /// Makes one error of the first few bad lines, each with the file's path and the line's number.
    pub fn located(self, errors: Vec<LineError>) -> Error {
        const MAX_LISTED: usize = 5;
        let path = self.path.display();
        let listed = errors.iter().take(MAX_LISTED);
        let mut lines =
            Vec::from_iter(listed.map(|(line, cause)| format!("{path}:{line}: {cause}")));
        match errors.len() {
            ..=MAX_LISTED => {}
            MAX_ERRORS.. => lines.push(format!("{path}: and many more bad lines")),
            all => lines.push(format!(
                "{path}: and {} more",
                text::count(all - MAX_LISTED, "bad line")
            )),
        }
        usage!("{}", lines.join("\n"))
    }
}

/// Writes each call in three forms at once: as canonical text, in the driver's format, and as a step.
struct TranscriptWriter<'s> {
    interface: &'s Interface,
    input: ContentWriter<'s>,
    wire: Wire<'s>,
    steps: ContentWriter<'s>,
    outline: CallSummary,
    /// The index of each kind of call that has been seen.
    call_kinds: BTreeMap<CallKind, u32>,
    /// The name of a first `new` without arguments. It is held back until the next call shows whether it can be left
    /// out.
    held_back_new: Option<&'s str>,
}

impl TranscriptWriter<'_> {
    /// Writes the `new` that was held back, if there is one.
    fn write_held_back_new(&mut self) {
        if let Some(name) = self.held_back_new.take() {
            self.input.put(format!("{name}\n").as_bytes());
        }
    }

    /// Records the call's line and kind.
    fn write_step(&mut self, call: &Call<&str>) {
        let kind = CallKind {
            method: call.method,
            throws: call.throws.clone(),
            is_query: call.is_query(self.interface),
        };
        let known = &mut self.outline.call_kinds;
        let kind = *self.call_kinds.entry(kind).or_insert_with_key(|kind| {
            known.push(kind.clone());
            known.len() as u32 - 1
        });
        let line = call.line as u32;
        self.steps
            .put([line, kind].map(u32::to_le_bytes).as_flattened());
        match self.outline.lines.last_mut() {
            Some((first, count)) if *first + *count == line => *count += 1,
            _ => self.outline.lines.push((line, 1)),
        }
    }

    /// Checks the call's arguments, and writes it in all three forms.
    fn write(&mut self, call: &Call<&str>) -> Result<(), String> {
        let (interface, is_first) = (self.interface, self.call_kinds.is_empty());
        let name = &interface.methods[call.method].name;
        self.write_step(call);
        self.wire.call(call);
        if is_first && call.is_bare() {
            self.held_back_new = Some(name);
            return Ok(());
        } else if call.method != 0 {
            self.outline.is_implied |= self.held_back_new.take().is_some();
        }
        self.write_held_back_new();
        self.input.put(name.as_bytes());
        for index in 0..call.arguments.len() {
            self.input.put(b" ");
            call.admit_argument(interface, index, &mut |value_part| {
                value_part.spell(&mut self.input);
                self.wire.value_part(&value_part);
            })?;
        }
        self.input.put(call.ending().as_bytes());
        self.input.put(b"\n");
        Ok(())
    }
}

/// Checks every call and answer, and encodes the calls for which `keep` returns true. `keep` may also change a call's
/// line number.
pub fn transcribe(
    interface: &Interface,
    cache: &Cache,
    input: Source,
    answer: Option<Source>,
    mut keep: impl FnMut(&mut Call<&str>) -> bool,
) -> Result<Transcript> {
    let mut writer = TranscriptWriter {
        interface,
        input: ContentWriter::new(cache),
        wire: Wire::new(interface, ContentWriter::new(cache)),
        steps: ContentWriter::new(cache),
        outline: CallSummary::default(),
        call_kinds: BTreeMap::new(),
        held_back_new: None,
    };
    let mut answers = Answers::new(interface, answer.map_or("", |answer| answer.text));
    let mut spelled = ContentWriter::new(cache);
    calls::each(interface, input.text, |mut call| {
        let is_kept = keep(&mut call);
        for slot in call.slots(interface) {
            match is_kept {
                true => answers.take(call.line, call.method, slot, &mut spelled),
                false => answers.take(call.line, call.method, slot, &mut io::sink()),
            }
        }
        match is_kept {
            true => writer.write(&call),
            false => (0..call.arguments.len())
                .try_for_each(|index| call.admit_argument(interface, index, &mut |_| {})),
        }
    })
    .map_err(|errors| input.located(errors))?;
    if let Some(answer) = answer {
        answers.finish().map_err(|errors| answer.located(errors))?;
    }
    writer.write_held_back_new();
    let [mut wire, mut steps] = [writer.wire.bytes.finish()?, writer.steps.finish()?];
    // These two forms are binary, and are never shown.
    (wire.digest.opening, steps.digest.opening) = Default::default();
    Ok(Transcript {
        outline: writer.outline,
        forms: [writer.input.finish()?, spelled.finish()?, wire, steps],
    })
}
