//! The grader's error type, and helpers that word its messages.
//!
//! A command can fail through a user's mistake or through a fault of the machine. A student's failing program is
//! neither: it gets a verdict, and is never an [`Error`].

use std::{fmt::Display, path::Path};

/// Why the grader could not do its job. The text names the file, the cause and the fix.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Wrong usage or a broken problem: exit status 2.
    #[error("{0}")]
    Usage(String),
    /// A fault of the grader or the machine: exit status 3.
    #[error("{0}")]
    Fault(String),
}

/// A result whose error is an [`Error`] unless another is named.
pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! usage {
    ($($text:tt)*) => { $crate::error::Error::Usage(format!($($text)*)) };
}
macro_rules! fault {
    ($($text:tt)*) => { $crate::error::Error::Fault(format!($($text)*)) };
}
pub(crate) use {fault, usage};

/// Converts an I/O error into an [`Error`] that names the file.
pub(crate) trait AtPath<T> {
    /// Reports a usage error, for a file that the user supplied.
    fn reading(self, path: &Path) -> Result<T>;
    /// Reports a fault, for a file that the grader makes.
    fn writing(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> AtPath<T> for Result<T, E> {
    fn reading(self, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            usage!(
                "{}: cannot read it: {cause}; check the path and its permissions",
                path.display()
            )
        })
    }

    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            fault!(
                "{}: cannot write it: {cause}; check the free space and the folder's permissions",
                path.display()
            )
        })
    }
}

/// Fails with every finding in one go, so that a user mends them all in one round.
pub(crate) fn refuse_all(findings: Vec<String>) -> Result<()> {
    if findings.is_empty() {
        Ok(())
    } else {
        Err(Error::Usage(findings.join("\n")))
    }
}

/// Words the advice for a mistyped name. It lists the choices, after "did you mean" if one is close.
pub(crate) fn suggest<S: AsRef<str>>(typed: &str, choices: &[S]) -> String {
    let choices: Vec<&str> = choices.iter().map(AsRef::as_ref).collect();
    let likeness =
        |choice: &str| strsim::jaro_winkler(&typed.to_lowercase(), &choice.to_lowercase());
    let mut listed = choices[..choices.len().min(12)].join(", ");
    if choices.len() > 12 {
        listed.push_str(", …");
    }
    match choices
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        Some(best) if likeness(best) > 0.85 => {
            format!("did you mean {best}? The choices are: {listed}")
        }
        Some(_) => format!("the choices are: {listed}"),
        None => "there are none".into(),
    }
}
