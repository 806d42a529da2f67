//! Writes a case's forms in one pass over its text, holding one call at a time.

use std::{collections::BTreeMap, io, path::Path};

use super::{Outline, Sort, Transcript};
use crate::{
    cache::Cache,
    error::{Error, Result, usage},
    problem::{
        answers::Answers,
        calls::{self, Call, LineError, MAX_ERRORS},
        content::Draft,
        interface::Interface,
        wire::Wire,
    },
    text,
};

#[derive(Clone, Copy)]
pub struct Source<'s> {
    pub text: &'s str,
    /// Names it in errors.
    pub path: &'s Path,
}

impl Source<'_> {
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

struct Scribe<'s> {
    interface: &'s Interface,
    input: Draft<'s>,
    wire: Wire<'s>,
    steps: Draft<'s>,
    outline: Outline,
    sorts: BTreeMap<Sort, u32>,
    /// The first call, until the next tells whether it is left out.
    undecided: Option<&'s str>,
}

impl Scribe<'_> {
    fn write_undecided(&mut self) {
        if let Some(name) = self.undecided.take() {
            self.input.put(format!("{name}\n").as_bytes());
        }
    }

    fn write_step(&mut self, call: &Call<&str>) {
        let sort = Sort {
            method: call.method,
            throws: call.throws.clone(),
            is_query: call.is_query(self.interface),
        };
        let known = &mut self.outline.sorts;
        let sort = *self.sorts.entry(sort).or_insert_with_key(|sort| {
            known.push(sort.clone());
            known.len() as u32 - 1
        });
        let line = call.line as u32;
        self.steps
            .put([line, sort].map(u32::to_le_bytes).as_flattened());
        match self.outline.lines.last_mut() {
            Some((first, count)) if *first + *count == line => *count += 1,
            _ => self.outline.lines.push((line, 1)),
        }
    }

    fn write(&mut self, call: &Call<&str>) -> Result<(), String> {
        let (interface, is_first) = (self.interface, self.sorts.is_empty());
        let name = &interface.methods[call.method].name;
        self.write_step(call);
        self.wire.call(call);
        if is_first && call.is_bare() {
            self.undecided = Some(name);
            return Ok(());
        } else if call.method != 0 {
            self.outline.is_implied |= self.undecided.take().is_some();
        }
        self.write_undecided();
        self.input.put(name.as_bytes());
        for index in 0..call.arguments.len() {
            self.input.put(b" ");
            call.admit_argument(interface, index, &mut |piece| {
                piece.spell(&mut self.input);
                self.wire.piece(&piece);
            })?;
        }
        self.input.put(call.ending().as_bytes());
        self.input.put(b"\n");
        Ok(())
    }
}

/// Checks every call and answer, and writes those for which `keep` says so. It may also move a call to another line.
pub fn transcribe(
    interface: &Interface,
    cache: &Cache,
    input: Source,
    answer: Option<Source>,
    mut keep: impl FnMut(&mut Call<&str>) -> bool,
) -> Result<Transcript> {
    let mut scribe = Scribe {
        interface,
        input: Draft::new(cache),
        wire: Wire::new(interface, Draft::new(cache)),
        steps: Draft::new(cache),
        outline: Outline::default(),
        sorts: BTreeMap::new(),
        undecided: None,
    };
    let mut answers = Answers::new(interface, answer.map_or("", |answer| answer.text));
    let mut spelled = Draft::new(cache);
    calls::each(interface, input.text, |mut call| {
        let is_kept = keep(&mut call);
        for slot in call.slots(interface) {
            match is_kept {
                true => answers.take(call.line, call.method, slot, &mut spelled),
                false => answers.take(call.line, call.method, slot, &mut io::sink()),
            }
        }
        match is_kept {
            true => scribe.write(&call),
            false => (0..call.arguments.len())
                .try_for_each(|index| call.admit_argument(interface, index, &mut |_| {})),
        }
    })
    .map_err(|errors| input.located(errors))?;
    if let Some(answer) = answer {
        answers.finish().map_err(|errors| answer.located(errors))?;
    }
    scribe.write_undecided();
    let [mut wire, mut steps] = [scribe.wire.bytes.finish()?, scribe.steps.finish()?];
    // They are no text, and are never shown.
    (wire.digest.opening, steps.digest.opening) = Default::default();
    Ok(Transcript {
        outline: scribe.outline,
        forms: [scribe.input.finish()?, spelled.finish()?, wire, steps],
    })
}
