//! What a source file declares and uses, read from its syntax tree. Code that does not compile has an
//! outline too. It knows nothing of problems.

pub mod colours;
mod declarations;
mod links;
mod scopes;
pub mod shape;
mod signatures;
#[cfg(test)]
mod tests;
mod tree;
pub mod uses;

use std::{collections::BTreeSet, ops::Range};

use serde::{Deserialize, Serialize};

pub use scopes::{Scope, scopes};
pub use signatures::Signature;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grammar {
    Java,
    Python,
    Cpp,
    C,
    Rust,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// Not those inside a function, except in Python.
    pub types: Vec<Declared>,
    pub mains: Vec<Main>,
    /// Every identifier outside comments and strings.
    pub words: BTreeSet<String>,
    /// Java's package.
    pub package: Vec<String>,
    /// The files that it includes, without their folders, or the modules that it imports.
    pub imports: BTreeSet<String>,
    pub macros: Vec<String>,
    /// The names of its functions and methods.
    pub functions: BTreeSet<String>,
    pub signatures: Vec<Signature>,
    /// The functions that a C or C++ file gives the linker; a method as `Class::name`.
    pub linked_functions: BTreeSet<String>,
    pub linked_variables: BTreeSet<String>,
    /// Python: running the file does more than define things.
    pub runs: bool,
    /// Python: it has statements that only Python 2 has.
    pub is_python2: bool,
    /// The grammar does not take all of it. A compiler may, as where macros stand for syntax.
    pub has_errors: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Declared {
    pub name: String,
    /// The classes, namespaces or modules round it.
    pub scopes: Vec<String>,
    pub is_public: bool,
    pub is_generic: bool,
    /// Of the whole declaration in the source, where braces end it.
    pub span: Range<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Main {
    pub scopes: Vec<String>,
    /// Of the word `main` in the source.
    pub offset: usize,
    pub is_void: bool,
}

impl Outline {
    pub fn of(grammar: Grammar, text: &str) -> Self {
        let Some(tree) = tree::parse(grammar, text) else {
            return Self {
                has_errors: true,
                ..Self::default()
            };
        };
        let mut outline = Self {
            has_errors: tree.root_node().has_error(),
            ..Self::default()
        };
        let tokens = tree::tokens(&tree, text, |place| {
            links::note(&mut outline, grammar, place, text);
            signatures::note(&mut outline, grammar, place, text);
        });
        declarations::note(&mut outline, grammar, &tokens);
        outline
    }

    /// The outermost type of that name.
    pub fn find(&self, name: &str) -> Option<&Declared> {
        self.types
            .iter()
            .filter(|declared| declared.name == name)
            .min_by_key(|declared| declared.scopes.len())
    }
}
