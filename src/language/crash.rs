//! Reads a failed run's log: what the program printed, and what its runtime said of the crash.

use std::sync::LazyLock;

use regex::Regex;

use super::Executable;
use crate::{
    sandbox::without_own_folders,
    text::{self, pattern},
};

#[derive(Debug, Default)]
pub struct Crash {
    /// The runtime's or the driver's words.
    pub words: String,
    /// The call stack of a C or C++ program, in hexadecimal.
    pub addresses: Vec<String>,
    /// What the program printed before.
    pub debug: String,
    pub out_of_memory: bool,
    /// A line which says that the machine failed, not the program.
    pub machine_fault: Option<String>,
    /// The words are ours, for a sanitizer's report, and quote nothing.
    pub is_sanitizers: bool,
}

impl Executable<'_> {
    pub fn read_crash(&self, log: &[u8]) -> Crash {
        let log = without_own_folders(&String::from_utf8_lossy(log)).into_owned();
        if let Some(crash) = self.read_sanitizers(&log) {
            return crash;
        }
        let (log, frames) = log.rsplit_once("\n[frames]").unwrap_or((&log, ""));
        let line_start = |offset: usize| log[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let runtime_start = self
            .language
            .crash_starts
            .iter()
            .filter_map(|start| log.rfind(start))
            .max()
            .map(line_start);
        let (debug, words) = log
            .rsplit_once("\n[crash]\n")
            .unwrap_or_else(|| log.split_at(runtime_start.unwrap_or(log.len())));
        // Where no runtime spoke by name, its last lines are all there is to go by.
        let last_lines = debug
            .trim_end()
            .rmatch_indices('\n')
            .nth(2)
            .map_or(debug, |(start, _)| &debug[start..]);
        let evidence = if words.is_empty() { last_lines } else { words };
        let has = |line: &str, signs: &[String]| signs.iter().any(|sign| line.contains(sign));
        // Rust names its thread by an id that changes with each run.
        static THREAD: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"thread '[^'\n]*' (\([0-9]+\) )?"));
        let words = THREAD.replace_all(words, "");
        let told = words
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.contains("RUST_BACKTRACE"));
        Crash {
            words: told.collect::<Vec<_>>().join("\n"),
            addresses: frames
                .split_whitespace()
                .filter(|word| u64::from_str_radix(word, 16).is_ok())
                .take(64)
                .map(Into::into)
                .collect(),
            debug: debug.to_owned(),
            is_sanitizers: false,
            out_of_memory: has(evidence, &self.language.out_of_memory),
            machine_fault: log
                .lines()
                .find(|line| has(line, &self.language.machine_faults))
                .map(Into::into),
        }
    }

    /// The first `File.ext:line` in `text` that lies in the student's own files.
    pub fn first_place(&self, text: &str) -> Option<String> {
        let (name, line) = text::first_place(text, self.file_names.iter().map(String::as_str))?;
        Some(format!("{name}:{line}"))
    }
}

/// The exception's name alone: its message might quote a hidden input.
pub fn exception_name(words: &str) -> Option<&str> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?-u)\b[A-Za-z]{1,40}(Error|Exception)\b|SystemExit|StopIteration|std::[a-z_]{1,30}|panicked",
        )
    });
    Some(NAME.find(words.lines().next()?)?.as_str())
}
