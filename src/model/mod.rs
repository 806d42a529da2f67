//! The plain data that the other modules exchange, and that reports store: verdicts, scores, results and questions.
//!
//! It does no I/O, and uses none of those modules. A serialised name is part of the stored format, and must not change.

mod breach;
mod case;
mod for_student;
mod graded;
mod growth;
mod hint;
mod judged;
mod marks;
mod program;
mod question;
mod report;
mod result;
mod similar;
mod student;
mod terms;
mod warning;

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

pub(crate) use breach::*;
pub use case::*;
pub(crate) use graded::*;
pub(crate) use growth::*;
pub(crate) use hint::*;
pub(crate) use judged::*;
pub(crate) use marks::*;
pub(crate) use program::*;
pub(crate) use question::*;
pub use report::*;
pub use result::*;
pub(crate) use similar::*;
pub(crate) use student::*;
pub(crate) use terms::*;
pub(crate) use warning::*;

/// The outcome of one case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Verdict {
    /// The output is right and the limits held.
    #[serde(rename = "AC")]
    Accepted,
    /// The output is wrong.
    #[serde(rename = "WA")]
    WrongAnswer,
    /// Over the time limit.
    #[serde(rename = "TLE")]
    TimeLimit,
    /// Over the memory limit.
    #[serde(rename = "MLE")]
    MemoryLimit,
    /// Over the output limit.
    #[serde(rename = "OLE")]
    OutputLimit,
    /// The program crashed or ended early.
    #[serde(rename = "RE")]
    RuntimeError,
    /// The submission does not build.
    #[serde(rename = "CE")]
    CompileError,
    /// Not run, since its tier was already lost to a timeout.
    #[serde(rename = "SKIPPED")]
    Skipped,
    /// A fault of the grader, the checker or the machine; never the student's.
    #[serde(rename = "JE")]
    JudgeError,
}

impl Verdict {
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Accepted => ("AC", "accepted"),
            Self::WrongAnswer => ("WA", "wrong answer"),
            Self::TimeLimit => ("TLE", "time limit exceeded"),
            Self::MemoryLimit => ("MLE", "memory limit exceeded"),
            Self::OutputLimit => ("OLE", "output limit exceeded"),
            Self::RuntimeError => ("RE", "runtime error"),
            Self::CompileError => ("CE", "compile error"),
            Self::Skipped => ("SKIPPED", "skipped after a timeout"),
            Self::JudgeError => ("JE", "fault of the grader"),
        }
    }

    /// The verdict in words, such as "wrong answer".
    pub(crate) fn meaning(self) -> &'static str {
        self.names().1
    }

    /// Whether the case ran and went wrong through the submission's own doing.
    pub(crate) fn is_failure(self) -> bool {
        !matches!(
            self,
            Self::Accepted | Self::Skipped | Self::CompileError | Self::JudgeError
        )
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names().0)
    }
}

/// A score, kept to four decimals. Whole numbers are written without a fraction.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Deserialize)]
#[serde(transparent)]
pub struct Points(f64);

impl Points {
    pub(crate) fn new(points: f64) -> Self {
        // Adding zero turns -0, which an empty sum gives, into 0.
        Self((points * 1e4).round() / 1e4 + 0.0)
    }

    /// The score in hundredths of a point, rounded as the gradebook exports round it.
    pub(crate) fn hundredths(self) -> i64 {
        let digits = format!("{:.2}", self.0).replace('.', "");
        digits.parse().unwrap_or_default()
    }

    /// The score to two decimals, as pages show it.
    pub(crate) fn rounded(self) -> Self {
        Self::new(self.hundredths() as f64 / 100.0)
    }

    /// The score as a number.
    pub fn value(self) -> f64 {
        self.0
    }
}

impl std::iter::Sum for Points {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        Self::new(points.map(Self::value).sum())
    }
}

impl Serialize for Points {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 && self.0.abs() < 1e15 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub(crate) const MIB: u64 = 1 << 20;

/// The time, memory and output that one run may use.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Limits {
    pub time: Duration,
    pub memory_mib: u64,
    pub output_mib: u64,
}

impl Limits {
    /// The time as messages give it: to the millisecond.
    pub fn seconds(self) -> f64 {
        self.time.as_millis() as f64 / 1000.0
    }

    /// How much a run may write to files, in all.
    pub fn disk_mib(self) -> u64 {
        self.output_mib.max(256)
    }
}

/// A message from a running command to its display.
#[derive(Debug, Clone)]
pub(crate) enum Event {
    Note(String),
    Warning(Warning),
    /// A stage with this many steps has begun.
    Started {
        stage: &'static str,
        steps: usize,
    },
    /// This many more steps are done.
    Stepped(usize),
    Finished,
}

/// The messages of a finished command: lines for standard output, and warnings.
#[derive(Debug, Default)]
pub(crate) struct Messages {
    pub lines: Vec<String>,
    pub warnings: Vec<Warning>,
}
