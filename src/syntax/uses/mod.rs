//! What a program takes from outside itself, under full names. It knows nothing of rules.
//!
//! A reader for each language turns the trees into one [`program::Program`] of scopes, bindings and
//! terms. The resolver then works out what each term stands for, and notes those that are a library's.

mod c;
mod c_declarations;
mod c_declarators;
mod directives;
mod java;
mod library;
mod lookup;
mod members;
mod nodes;
mod program;
mod python;
mod python_bindings;
mod reader;
mod resolve;
mod rust;
mod rust_bindings;
mod tokens;

use std::collections::{BTreeSet, HashSet};

pub use library::{
    header_name, is_in_header, is_in_java_base, is_limit, is_python_builtin, is_standard, is_type,
    streams_from, supertypes,
};

use crate::model::Source;
use crate::syntax::legacy::Grammar;

/// A full name that a word may stand for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path<'t> {
    pub parts: Vec<&'t str>,
    /// How many of the parts come from a wildcard import, or from what the language imports unasked.
    pub implied: usize,
    /// The implied parts are one guess of several.
    pub is_guess: bool,
}

#[derive(Debug)]
pub enum Used<'t> {
    Keyword(&'t str),
    /// Something of a library, under each name that it may have.
    Name {
        paths: Vec<Path<'t>>,
        is_macro: bool,
    },
    /// A method that the program does not define for this receiver.
    Method {
        name: &'t str,
        receiver: Receiver<'t>,
    },
    /// A module, type or function of the given files.
    Given(Vec<&'t str>),
    /// A library's module or member, imported or written in full.
    Import {
        parts: Vec<&'t str>,
        is_wildcard: bool,
    },
    Header {
        name: &'t str,
        is_given: bool,
    },
}

#[derive(Debug)]
pub enum Receiver<'t> {
    Known(Vec<Path<'t>>),
    /// With the standard types that have a method of that name.
    Unknown(Vec<Path<'t>>),
}

#[derive(Debug)]
pub struct Use<'t> {
    /// An index into the checked files.
    pub file: usize,
    /// From 1.
    pub line: usize,
    pub used: Used<'t>,
    /// It may be the program's own, or lie in code that is not built.
    pub is_doubtful: bool,
}

#[derive(Debug)]
pub struct Uses<'t> {
    pub all: Vec<Use<'t>>,
    /// The library types of which the program has values.
    pub held_types: BTreeSet<Path<'t>>,
    /// The functions and methods that the checked files define.
    pub own_functions: HashSet<&'t str>,
}

impl<'t> Uses<'t> {
    /// The uses in `files`. The error is the name of a file that takes too much work.
    pub fn of(grammar: Grammar, files: &'t [Source], given: &'t [Source]) -> Result<Self, String> {
        let mut program = program::Program::new(grammar, files, given);
        match grammar {
            Grammar::Python => python::read(&mut program),
            Grammar::Java => java::read(&mut program),
            Grammar::C | Grammar::Cpp => c::read(&mut program),
            Grammar::Rust => rust::read(&mut program),
        }?;
        resolve::uses(program)
    }
}
