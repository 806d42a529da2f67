//! Reads the call stacks that a runtime prints when it is sampled.
//!
//! A program can print such text too. So no word is taken from it: only which of the student's own lines it points at.

use std::{collections::HashMap, path::Path, sync::LazyLock};

use regex::Regex;

use super::Executable;
use crate::{
    languages::Driver,
    sandbox::{Samples, without_own_folders},
    text::pattern,
};

/// More than the samples can hold, and few enough for a command line.
const MOST_ADDRESSES: usize = 2000;

/// A line that exists, in one of [`Executable::sources`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: usize,
    pub line: usize,
}

/// A path and a line, as a runtime gives them.
type Frame = (String, usize);
/// The innermost frame first.
type Stack = Vec<Frame>;

/// `faulthandler`'s, which spells out all that is not ASCII.
fn python_stacks(log: &str) -> Vec<Stack> {
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)^  File "(/.*)", line ([0-9]+) in "#));
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})"));
    let letter = |escape: &regex::Captures| {
        String::from_iter(
            u32::from_str_radix(&escape[1][1..], 16)
                .ok()
                .and_then(char::from_u32),
        )
    };
    let frame = |found: regex::Captures| {
        Some((
            ESCAPE.replace_all(&found[1], letter).into_owned(),
            found[2].parse().ok()?,
        ))
    };
    let stacks = log.split("Stack (most recent call first):").skip(1);
    stacks
        .map(|stack| FRAME.captures_iter(stack).filter_map(frame).collect())
        .collect()
}

/// The JVM's thread dumps. They have all threads, of which only those count that did what took the time.
fn java_stacks(samples: &Samples) -> Vec<Stack> {
    // The JDK's own frames have a module, and so a slash, before the file.
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^\tat ([^(\n]+)\(([^/:\n]+):([0-9]+)\)"));
    let frame = |found: regex::Captures| {
        let line = found[3]
            .parse()
            .ok()
            .filter(|_| !found[1].starts_with("grader."))?;
        Some((found[2].to_owned(), line))
    };
    let (mut stacks, mut joining) = (Vec::new(), Vec::new());
    for thread in samples.log.split("\n\"").skip(1) {
        let stack = Stack::from_iter(FRAME.captures_iter(thread).filter_map(frame));
        let is_daemon = thread
            .lines()
            .next()
            .is_some_and(|head| head.contains(" daemon "));
        if !samples.was_waiting {
            let is_running = thread.contains("Thread.State: RUNNABLE\n\tat ");
            stacks.extend((is_running && !(is_daemon && stack.is_empty())).then_some(stack));
        } else if thread.contains("\tat java.lang.Thread.join(") {
            joining.extend((!stack.is_empty()).then_some(stack));
        } else {
            stacks.extend((!stack.is_empty()).then_some(stack));
        }
    }
    if stacks.is_empty() { joining } else { stacks }
}

/// Those of `crash.c`. `locate` runs `addr2line` with more arguments.
fn native_stacks(
    log: &str,
    locate: impl FnOnce(&[String]) -> Option<String>,
) -> Option<Vec<Stack>> {
    let address = |word: &str| u64::from_str_radix(word, 16).ok();
    let samples = log.lines().filter_map(|line| line.strip_prefix("[sample]"));
    let samples =
        Vec::from_iter(samples.map(|line| Vec::from_iter(line.split(' ').filter_map(address))));
    let wanted = std::collections::BTreeSet::from_iter(samples.iter().flatten());
    if !(1..=MOST_ADDRESSES).contains(&wanted.len()) {
        return None;
    }
    // With -a, each address heads its own lines: one for each function that was inlined there.
    let words = wanted.into_iter().map(|address| format!("{address:x}"));
    let located = locate(&Vec::from_iter(["-a".to_owned()].into_iter().chain(words)))?;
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
    /// Whether it answers SIGQUIT with its call stack.
    pub fn can_be_sampled(&self) -> bool {
        let is_readable = match self.language.driver {
            Some(Driver::Java | Driver::Python) => true,
            Some(Driver::C | Driver::Cpp | Driver::Rust) => !self.language.locate.is_empty(),
            None => false,
        };
        is_readable && !self.has_own_commands() && self.to_rebuild.is_none()
    }

    /// The index of the one source that `path` can be.
    fn own_file(&self, path: &str) -> Option<usize> {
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
        let stacks = match self.language.driver {
            Some(Driver::Python) => python_stacks(&samples.log),
            Some(Driver::Java) => java_stacks(samples),
            _ => native_stacks(&samples.log, locate).unwrap_or_default(),
        };
        let lengths = Vec::from_iter(
            self.sources
                .iter()
                .map(|source| source.text.lines().count()),
        );
        let place = |(path, line): &Frame| {
            let (file, line) = (self.own_file(path)?, *line);
            (1..=lengths[file])
                .contains(&line)
                .then_some(Place { file, line })
        };
        let places = |stack: &Stack| stack.iter().filter_map(place).collect();
        stacks.iter().map(places).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pythons_escapes_are_read_and_its_drivers_frames_are_not() {
        let log = "1\nStack (most recent call first):\n  File \"/w/\\u4f5c\\xe9.py\", line 3 in f\n  File \"driver.py\", line 9 in main\n";
        assert_eq!(python_stacks(log), [[("/w/作é.py".to_owned(), 3)]]);
    }

    #[test]
    fn a_java_thread_counts_if_it_did_what_took_the_time() {
        let thread = |head: &str, state: &str, library: &str, line: usize| {
            format!(
                "\n\"t\" #1 {head}\n   java.lang.Thread.State: {state}\n\tat java.lang.{library}(java.base@17/A.java:1)\n\tat A.f(A.java:{line})\n\tat grader.Driver.run(Driver.java:7)\n"
            )
        };
        let lines = |log: &str, was_waiting| {
            let stacks = java_stacks(&Samples {
                program: "java".into(),
                log: log.into(),
                was_waiting,
            });
            Vec::from_iter(stacks.into_iter().flatten().map(|(_, line)| line))
        };
        let joining = thread("", "WAITING", "Thread.join", 2);
        let waiting = joining.clone() + &thread("", "TIMED_WAITING", "Thread.sleep", 3);
        assert_eq!(lines(&joining, true), [2]);
        assert_eq!(lines(&waiting, true), [3]);
        assert_eq!(
            lines(
                &(waiting + &thread("daemon ", "RUNNABLE", "String.concat", 4)),
                false
            ),
            [4]
        );
    }
}
