//! What a student may be told about a hidden case.
//!
//! A student's code sees the hidden input, and can put it into anything that it prints, throws or exits with. So a
//! [`Hint`] is never cut out of such text. It is put together from a closed list of values:
//!
//! - fixed words, which are `&'static str`;
//! - what the problem tells all students, such as a limit or a method's name;
//! - an [`ExceptionClass`] that the language or the student's source has;
//! - a [`SourceLine`] that exists in the student's files.

use std::{fmt, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::{file_name::base_name, text};

/// Words about a case that cannot quote its input or its answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Hint(String);

/// A line that one of the student's files has.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SourceLine {
    file: String,
    line: usize,
}

/// The name of an exception's class, known from somewhere other than the run that threw it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ExceptionClass(String);

impl Hint {
    /// Words that are made of the problem's settings or the student's source. Nothing that came out of a run, and
    /// nothing of a case, may go into them.
    pub fn known_to_student(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0 += &more.into().0;
        self
    }

    /// Adds " at calc.py:3", where there is a line.
    pub fn at(self, line: Option<SourceLine>) -> Self {
        match line {
            Some(line) => self.and(" at ").and(line),
            None => self,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// For renaming the student's file in it, where identical programs share their results.
    pub fn text_mut(&mut self) -> &mut String {
        &mut self.0
    }
}

impl From<&'static str> for Hint {
    fn from(text: &'static str) -> Self {
        Self(text.into())
    }
}

impl From<SourceLine> for Hint {
    fn from(line: SourceLine) -> Self {
        Self(line.to_string())
    }
}

impl From<ExceptionClass> for Hint {
    fn from(class: ExceptionClass) -> Self {
        Self(class.0)
    }
}

impl SourceLine {
    /// `None` unless a source of that name, in any folder, has that line.
    pub fn new(sources: &[Source], file: &str, line: usize) -> Option<Self> {
        let has_it = |source: &Source| {
            base_name(&source.name) == file && (1..=source.text.lines().count()).contains(&line)
        };
        sources.iter().any(has_it).then(|| Self {
            file: file.to_owned(),
            line,
        })
    }

    /// Each of the sources' lines that a report names as `FILE:LINE`, at most one for each line of the report.
    pub fn all_in(report: &str, sources: &[Source]) -> impl Iterator<Item = Self> {
        report.lines().filter_map(|message| {
            let names = sources.iter().map(|source| base_name(&source.name));
            let (file, line) = text::first_place(message, names)?;
            Self::new(sources, file, line)
        })
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    /// From 1.
    pub fn number(&self) -> usize {
        self.line
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl ExceptionClass {
    /// The first class that the first line of a crash report names. `built_in` are the language's own.
    pub fn first_in(report: &str, built_in: &[String], sources: &[Source]) -> Option<Self> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?-u)(std::)?\w+"));
        let is_students = |name: &str| {
            let is_named_so = ["Error", "Exception"]
                .iter()
                .any(|ending| name.ends_with(ending) && name != *ending);
            let has_it = |source: &Source| text::words(&source.text).any(|word| word == name);
            is_named_so && sources.iter().any(has_it)
        };
        NAME.find_iter(report.lines().next()?)
            .map(|name| name.as_str())
            .find(|name| built_in.iter().any(|own| own == name) || is_students(name))
            .map(|name| Self(name.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources() -> [Source; 1] {
        [Source {
            name: "src/calc.py".into(),
            text: "class OddError(Exception):\n    pass\n".into(),
        }]
    }

    #[test]
    fn only_a_line_that_the_student_has_is_told() {
        for (words, told) in [
            ("at calc.py:2", Some("calc.py:2")),
            ("at calc.py:3", None),
            ("at calc.py:0", None),
            ("at test_calc.py:1", None),
            ("at calc.py:98765\nat f (calc.py:1)", Some("calc.py:1")),
        ] {
            let first = SourceLine::all_in(words, &sources()).next();
            assert_eq!(first.map(|line| line.to_string()).as_deref(), told);
        }
    }

    #[test]
    fn only_a_class_of_the_language_or_the_student_is_told() {
        let built_in = ["KeyError".into(), "std::out_of_range".into()];
        for (report, told) in [
            ("KeyError: 'zebra'", Some("KeyError")),
            ("calc.OddError: KeyError", Some("OddError")),
            (
                "an instance of 'std::out_of_range'",
                Some("std::out_of_range"),
            ),
            ("ZebraError: 1", None),
            ("an instance of 'std::zebra'", None),
            ("zebra\nKeyError", None),
        ] {
            let class = ExceptionClass::first_in(report, &built_in, &sources());
            assert_eq!(class.as_ref().map(ExceptionClass::as_str), told);
        }
    }
}
