//! What a source file declares and uses, read from its syntax tree. Code that does not compile has an
//! outline too. It knows nothing of problems.

pub mod colours;
mod cut;
mod declarations;
mod layout;
mod links;
mod returns;
mod scopes;
pub mod shape;
mod signatures;
#[cfg(test)]
mod tests;
mod tree;
pub mod uses;

use std::{collections::BTreeSet, ops::Range};

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

pub use cut::with_only_tests;
pub use layout::is_same_code;
pub use returns::may_lack_return;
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
    /// Python: it has an import such as `from . import util`.
    pub has_relative_import: bool,
    /// Python: it imports modules by names that are strings.
    pub imports_at_run_time: bool,
    /// The parts of its strings that could name a file, a folder or a class.
    pub quoted: BTreeSet<String>,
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

/// The part of a C or C++ `#if` that is built only with a macro of the student's own, as in `#ifdef TEST`, or never.
fn switched_off_part(node: Node, text: &str) -> Option<Range<usize>> {
    let field = match node.kind() {
        "preproc_if" => "condition",
        "preproc_ifdef" if node.child(0)?.kind() == "#ifdef" => "name",
        _ => return None,
    };
    let condition = tree::text_of(node.child_by_field_name(field)?, text);
    let mut words = crate::text::words(condition).filter(|word| *word != "defined");
    let name = words
        .next()
        .filter(|_| words.next().is_none() && !condition.contains('!'))?;
    let is_set = name == "1"
        || name == "ONLINE_JUDGE"
        || name.starts_with('_')
        || text.contains(&format!("define {name}"));
    let end = node
        .child_by_field_name("alternative")
        .map_or(node.end_byte(), |own| own.start_byte());
    (!is_set).then(|| node.start_byte()..end)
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
        let mut switched_off = Vec::new();
        let tokens = tree::tokens(&tree, text, |place| {
            switched_off.extend(switched_off_part(place.node, text));
            links::note(&mut outline, grammar, place, text);
            signatures::note(&mut outline, grammar, place, text);
        });
        declarations::note(&mut outline, grammar, &tokens);
        let is_built = |main: &Main| switched_off.iter().all(|part| !part.contains(&main.offset));
        outline.mains.retain(is_built);
        outline
    }

    /// Adds the parts of a string, which may be a path or a command line, to [`Self::quoted`].
    pub fn add_string(&mut self, string: &str) {
        const LONGEST_NAME: usize = 255;
        for part in string.split(['/', '\\', '"', '\'']) {
            let file_names = part.split_whitespace().filter(|word| word.contains('.'));
            let names = file_names.chain([part]);
            let names = names.filter(|name| (1..=LONGEST_NAME).contains(&name.len()));
            self.quoted.extend(names.map(Into::into));
        }
    }

    /// Whether it uses one of the ways in which the built-in languages read input.
    pub fn reads_input(&self) -> bool {
        const READERS: &str = "input raw_input stdin fileinput open Scanner BufferedReader readln cin scanf getchar gets getline read read_line";
        READERS.split(' ').any(|name| self.words.contains(name))
    }

    /// The outermost type of that name.
    pub fn find(&self, name: &str) -> Option<&Declared> {
        self.types
            .iter()
            .filter(|declared| declared.name == name)
            .min_by_key(|declared| declared.scopes.len())
    }
}
