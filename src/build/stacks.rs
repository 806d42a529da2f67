//! Reads the call stacks that a runtime prints when it is sampled, to tell a student where a slow program spends its
//! time.
//!
//! A program can print such text too. So none of the text is shown: it only picks lines of the student's own files.

use std::{collections::HashMap, path::Path};

use super::Executable;
use crate::sandbox::{Samples, without_own_folders};

/// A limit that is more than real samples hold, and small enough for a command line.
const MAX_ADDRESSES: usize = 2000;

/// A line that exists in the student's code. `file` is an index into [`Executable::sources`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: usize,
    pub line: usize,
}

/// One frame of a call stack: a path and a line number, as a runtime prints them.
pub type Frame = (String, usize);
/// A call stack, with the innermost frame first.
pub type Stack = Vec<Frame>;

/// How a language's programs tell their call stacks when they get SIGQUIT.
#[derive(Clone, Copy)]
pub enum StackReader {
    /// The runtime prints them, and this function reads them.
    Printed(fn(&Samples) -> Vec<Stack>),
    /// A signal handler of ours prints addresses, which the definition's `locate` turns into lines.
    Addresses,
}

/// The stacks that the signal handler printed. `locate` runs `addr2line` with more arguments.
fn native_stacks(
    log: &str,
    locate: impl FnOnce(&[String]) -> Option<String>,
) -> Option<Vec<Stack>> {
    let address = |word: &str| u64::from_str_radix(word, 16).ok();
    let samples = log.lines().filter_map(|line| line.strip_prefix("[sample]"));
    let samples =
        Vec::from_iter(samples.map(|line| Vec::from_iter(line.split(' ').filter_map(address))));
    let wanted = std::collections::BTreeSet::from_iter(samples.iter().flatten());
    if !(1..=MAX_ADDRESSES).contains(&wanted.len()) {
        return None;
    }
    // With -a, each address heads its own lines: one for each function that was inlined there.
    let arguments = wanted.into_iter().map(|address| format!("{address:x}"));
    let located = locate(&Vec::from_iter(
        ["-a".to_owned()].into_iter().chain(arguments),
    ))?;
    let (mut frames, mut current) = (HashMap::<u64, Stack>::new(), 0);
    for line in located.lines() {
        if let Some(next) = line.strip_prefix("0x").and_then(address) {
            current = next;
        } else if let Some((path, rest)) = line.rsplit_once(':') {
            let number = rest
                .split(' ')
                .next()
                .and_then(|number| number.parse().ok());
            frames
                .entry(current)
                .or_default()
                .push((path.to_owned(), number.unwrap_or(0)));
        }
    }
    let stack = |sample: &Vec<u64>| {
        sample
            .iter()
            .filter_map(|address| frames.get(address))
            .flatten()
            .cloned()
            .collect()
    };
    Some(samples.iter().map(stack).collect())
}

impl Executable<'_> {
    fn stack_reader(&self) -> Option<StackReader> {
        self.language.built_in()?.stack_reader()
    }

    /// Whether it answers SIGQUIT with its call stack.
    pub fn can_be_sampled(&self) -> bool {
        let is_readable = match self.stack_reader() {
            Some(StackReader::Printed(_)) => true,
            Some(StackReader::Addresses) => !self.language.locate.is_empty(),
            None => false,
        };
        is_readable && !self.has_own_commands() && self.to_rebuild.is_none()
    }

    /// The index of the one source that `path` can be.
    fn source_index(&self, path: &str) -> Option<usize> {
        let path = without_own_folders(path);
        let path = Path::new(&*path);
        if path.is_absolute() {
            return None;
        }
        let fits = |index: &usize| {
            let name = Path::new(&self.sources[*index].name);
            path.ends_with(name) || name.ends_with(path)
        };
        match Vec::from_iter((0..self.sources.len()).filter(fits))[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// For each sample, the student's lines in it, the innermost first.
    pub fn sampled_places(
        &self,
        samples: &Samples,
        locate: impl FnOnce(&[String]) -> Option<String>,
    ) -> Vec<Vec<Place>> {
        let stacks = match self.stack_reader() {
            Some(StackReader::Printed(read)) => read(samples),
            _ => native_stacks(&samples.log, locate).unwrap_or_default(),
        };
        let lengths = Vec::from_iter(
            self.sources
                .iter()
                .map(|source| source.text.lines().count()),
        );
        let place = |(path, line): &Frame| {
            let (file, line) = (self.source_index(path)?, *line);
            (1..=lengths[file])
                .contains(&line)
                .then_some(Place { file, line })
        };
        let places = |stack: &Stack| stack.iter().filter_map(place).collect();
        stacks.iter().map(places).collect()
    }
}
