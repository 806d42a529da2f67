//! What the grader knows of a language's syntax: its tree-sitter grammar, its query files, and a few keywords.

use std::{fmt, ops::Range, sync::OnceLock};

use tree_sitter::{Language, Node, Query};

/// One language's syntax. Each language's folder has one as a static.
///
/// The keywords are here, and not in a query, because they must also serve code that does not parse.
pub struct Grammar {
    /// The language's id, which tells its cached outlines from those of other languages.
    pub id: &'static str,
    pub parser: fn() -> Language,
    /// The language's `queries/syntax.scm`. [`super::Capture`] lists the captures that it may use.
    pub structure: LazyQuery,
    /// The highlight query that comes with the grammar.
    pub highlights: LazyQuery,
    pub entry_point: EntryPoint,
    /// Whether braces enclose a class's members. Otherwise every type counts as an outermost one.
    pub has_braces: bool,
    /// The keywords that stand before the name of a type where it is declared.
    pub type_keywords: &'static [&'static str],
    /// In a language that can declare a type ahead: the tokens that follow its name only where it is defined.
    pub type_body_starts: &'static [&'static str],
    /// The keyword that opens a namespace or an inline module.
    pub namespace_keyword: Option<&'static str>,
    /// The names that constructors have by rule or by custom.
    pub constructors: &'static [&'static str],
    /// The names by which its programs read input, beside those that are common to many languages.
    pub input_words: &'static [&'static str],
    /// The names and annotations by which a test framework runs a function before each test.
    pub set_up_words: &'static [&'static str],
    /// For a node that is captured as `@conditional`: the part of it that is not compiled, if there is one.
    pub uncompiled_part: fn(Node, &str) -> Option<Range<usize>>,
}

/// Where a program starts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EntryPoint {
    /// At the first line of its main file.
    Script,
    /// In a function called `main` outside any braces, after this keyword if the language has one.
    Function(Option<&'static str>),
    /// In a method called `main`, after this keyword.
    Method(&'static str),
}

/// A query that is compiled when it is first needed, since that takes longer than parsing a file.
pub struct LazyQuery {
    parts: &'static [&'static str],
    compiled: OnceLock<Query>,
}

impl LazyQuery {
    /// The parts are joined, so that one language can build on the query of another.
    pub const fn new(parts: &'static [&'static str]) -> Self {
        Self {
            parts,
            compiled: OnceLock::new(),
        }
    }

    pub fn compiled(&self, grammar: &'static Grammar) -> &Query {
        self.compiled.get_or_init(|| {
            Query::new(&(grammar.parser)(), &self.parts.join("\n"))
                .unwrap_or_else(|error| panic!("a built-in query of {}: {error}", grammar.id))
        })
    }
}

impl PartialEq for Grammar {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Grammar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}
