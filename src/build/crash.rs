//! Splits the log of a failed run into the program's own output and the runtime's crash report.

use super::{Executable, outlines::Code};
use crate::{
    model::{ExceptionClass, Hint, SourceLine},
    problem::interface::Interface,
    sandbox::without_own_folders,
    text,
};

/// What the log of a failed run says about the failure.
#[derive(Debug, Default)]
pub struct Crash {
    /// The crash report of the runtime or the driver.
    pub words: String,
    /// The call stack of a native program, as hexadecimal addresses.
    pub addresses: Vec<String>,
    /// What the program printed before it crashed.
    pub debug: String,
    pub out_of_memory: bool,
    /// A line which says that the machine failed, not the program.
    pub machine_fault: Option<String>,
    /// Whether a sanitizer stopped the program. The report is then a fixed sentence and lines of the student's files.
    pub is_sanitizer_report: bool,
}

impl Executable<'_> {
    /// Parses a failed run's log. The report starts at the driver's `[crash]` line, or else at the last of the
    /// language's `crash_starts`.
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
        let (debug, report) = log
            .rsplit_once("\n[crash]\n")
            .unwrap_or_else(|| log.split_at(runtime_start.unwrap_or(log.len())));
        // Without a crash report, only the last lines of the log can show that memory ran out.
        let last_lines = debug
            .trim_end()
            .rmatch_indices('\n')
            .nth(2)
            .map_or(debug, |(start, _)| &debug[start..]);
        let evidence = if report.is_empty() {
            last_lines
        } else {
            report
        };
        let has = |line: &str, signs: &[String]| signs.iter().any(|sign| line.contains(sign));
        let report = match self.language.built_in() {
            Some(built_in) => built_in.tidy_crash_report(report),
            None => report.to_owned(),
        };
        let report_lines = report
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty());
        Crash {
            words: report_lines.collect::<Vec<_>>().join("\n"),
            addresses: frames
                .split_whitespace()
                .filter(|word| u64::from_str_radix(word, 16).is_ok())
                .take(64)
                .map(Into::into)
                .collect(),
            debug: debug.to_owned(),
            is_sanitizer_report: false,
            out_of_memory: has(evidence, &self.language.out_of_memory),
            machine_fault: log
                .lines()
                .find(|line| has(line, &self.language.machine_faults))
                .map(Into::into),
        }
    }

    /// The first `File.ext:line` in `text` that the student's own files have.
    pub fn first_place(&self, text: &str) -> Option<SourceLine> {
        SourceLine::all_in(text, &self.sources).next()
    }

    /// The class of the exception that a crash report starts with.
    pub fn exception_class(&self, report: &str) -> Option<ExceptionClass> {
        ExceptionClass::first_in(report, &self.language.exceptions, &self.sources)
    }

    /// Turns a driver's report of a missing class or method into a hint that says what the code has instead. The report
    /// is used only to pick the method, since the student's code can forge one.
    pub fn missing_part(&self, interface: &Interface, report: &str) -> Option<Hint> {
        let (kind, complaint) = report.lines().next()?.split_once(": ")?;
        if !["missing method", "missing function", "missing class"].contains(&kind) {
            return None;
        }
        let wanted = complaint.split("; ").next()?;
        let called = wanted
            .split_once('(')
            .and_then(|(head, _)| text::words(head).last());
        let method = interface.methods.iter().find(|method| {
            let name = match &interface.class {
                Some(class) if method.is_constructor() => class,
                _ => &method.name,
            };
            called.is_some_and(|called| text::squashed(called) == text::squashed(name))
        });
        let Some((method, grammar)) = method.zip(self.language.grammar()) else {
            return Some(
                "missing part: a class, a constructor or a field is not as the task declares it"
                    .into(),
            );
        };
        let files = self.sources.iter().map(|file| (&*file.name, &*file.text));
        let message =
            Code::parse(grammar, files).describe_missing(interface, method, &method.to_string());
        Some(Hint::known_to_student(text::visible_line(message)))
    }
}
