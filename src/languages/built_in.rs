//! What a built-in language adds to its definition. Each has a folder, and a line here.

use serde::Deserialize;

use super::{
    c::C,
    cpp::Cpp,
    java::Java,
    python::Python,
    rust::Rust,
    snippet::{Phrases, Start},
};
use crate::{
    build::stage::Staging, handout::SelfCheck, problem::interface::Interface, rules::Vocabulary,
    syntax::Grammar,
};

/// Which of the built-in drivers a language's sources get.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    Java,
    Python,
    Cpp,
    C,
    Rust,
}

impl Driver {
    /// Whether no method in its language can have this name. Only Python and C++ reserve words that Java, in which an
    /// interface is written, does not; Rust can escape its own.
    pub fn forbids_name(self, name: &str) -> bool {
        let mut reserved = self.built_in().reserved_words().split_whitespace();
        matches!(self, Self::Python | Self::Cpp) && reserved.any(|word| word == name)
    }

    pub fn built_in(self) -> &'static dyn BuiltIn {
        match self {
            Self::Java => &Java,
            Self::Python => &Python,
            Self::Cpp => &Cpp,
            Self::C => &C,
            Self::Rust => &Rust,
        }
    }
}

/// Each file's name and text.
pub type SupportFiles = &'static [(&'static str, &'static str)];

pub trait BuiltIn {
    fn grammar(&self) -> Grammar;

    /// What `[rules]` needs to know of it.
    fn vocabulary(&self) -> &'static Vocabulary;

    /// The program that students run to check their work on the samples, if it has one.
    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        None
    }

    /// What all its programs share, which is built once.
    fn support_files(&self) -> SupportFiles;

    /// Fits the sources to the compiler and the driver. `Err` is the student's compile error.
    fn stage(&self, staging: &mut Staging) -> Result<(), String>;

    /// What of the interface this language cannot express, if anything.
    fn cannot_take(&self, _interface: &Interface) -> Option<&'static str> {
        None
    }

    /// The empty class or functions that students start from. It builds as it is.
    fn starter(&self, start: &Start) -> String;

    /// The empty program for a stdin/stdout problem.
    fn empty_program(&self) -> &'static str;

    fn phrases(&self) -> &'static dyn Phrases;

    /// Words that are names in Java, as in an interface, and not here.
    fn reserved_words(&self) -> &'static str {
        ""
    }

    /// From the words that run a program, those that start a parent which forks such runs.
    fn parent(&self, _run: &[String]) -> Option<Vec<String>> {
        None
    }

    /// Whether its driver says "ready" before the student's code runs.
    fn greets(&self) -> bool {
        false
    }
}
