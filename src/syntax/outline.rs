//! A source file's outline: a summary of what it declares, imports and mentions.
//!
//! File choice works from outlines alone, and they are cached. Code that does not compile has an outline too.

use std::{collections::BTreeSet, ops::Range};

use serde::{Deserialize, Serialize};

use super::{Capture, Grammar, Parsed, Signature, declarations, links, signatures};

/// The names by which programs in many languages read input.
const INPUT_WORDS: [&str; 7] = [
    "input",
    "stdin",
    "open",
    "read",
    "read_line",
    "readln",
    "getline",
];

/// What a file declares, imports and mentions.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The types that it defines. Where the language has braces, those inside a function are left out.
    pub types: Vec<Declared>,
    /// Its `main` functions and methods.
    pub mains: Vec<Main>,
    /// Every identifier outside comments and strings.
    pub words: BTreeSet<String>,
    /// The parts of the name of its package, where it states one.
    pub package: Vec<String>,
    /// The files that it includes, without their folders, or the modules that it imports.
    pub imports: BTreeSet<String>,
    /// The names that it imports from the standard library.
    pub library_names: BTreeSet<String>,
    /// It has an import that starts from its own package.
    pub has_relative_import: bool,
    /// It imports modules by names that are strings.
    pub imports_at_run_time: bool,
    /// The parts of its strings that could name a file, a folder or a class.
    pub quoted: BTreeSet<String>,
    /// The names of the macros that it defines.
    pub macros: Vec<String>,
    /// The names of its functions and methods.
    pub functions: BTreeSet<String>,
    pub signatures: Vec<Signature>,
    /// The functions that it gives the linker; a method as `Class::name`.
    pub linked_functions: BTreeSet<String>,
    /// The global variables that it gives the linker.
    pub linked_variables: BTreeSet<String>,
    /// It is a script, and running it does more than define things.
    pub runs: bool,
    /// It uses one of the usual ways to read input.
    pub reads_input: bool,
    /// It has statements that only an older version of its language has.
    pub is_obsolete: bool,
    /// It has a mark that keeps it out of its package, so it is built only where it is named.
    pub is_excluded: bool,
    /// The grammar rejects a part of the file. A compiler may still accept it, as where macros stand for syntax.
    pub has_errors: bool,
}

/// A class or another type that a file defines.
#[derive(Debug, Serialize, Deserialize)]
pub struct Declared {
    pub name: String,
    /// The classes, namespaces or modules round it.
    pub scopes: Vec<String>,
    pub is_public: bool,
    pub is_generic: bool,
    /// The bytes of the whole definition in the source. It is empty unless a brace ends the definition.
    pub span: Range<usize>,
}

/// A function or a method called `main`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Main {
    /// The classes, namespaces or modules that enclose it.
    pub scopes: Vec<String>,
    /// The byte offset of the word `main` in the source.
    pub offset: usize,
    pub is_void: bool,
}

impl Outline {
    pub fn parse(grammar: &'static Grammar, text: &str) -> Self {
        let Some(parsed) = Parsed::new(grammar, text) else {
            return Self {
                has_errors: true,
                ..Self::default()
            };
        };
        let mut outline = Self {
            has_errors: parsed.root().has_error(),
            ..Self::default()
        };
        let mut uncompiled = Vec::new();
        let tokens = parsed.walk(|visit| {
            if visit.captures.has(Capture::Conditional) {
                uncompiled.extend((grammar.uncompiled_part)(visit.node, text));
            }
            links::add_to_outline(&mut outline, &parsed, visit);
            outline.signatures.extend(signatures::read(&parsed, visit));
        });
        declarations::add_to_outline(&mut outline, grammar, &tokens);
        let is_compiled = |main: &Main| uncompiled.iter().all(|part| !part.contains(&main.offset));
        outline.mains.retain(is_compiled);
        let mut input_words = INPUT_WORDS.iter().chain(grammar.input_words);
        outline.reads_input = input_words.any(|word| outline.words.contains(*word));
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

    /// The outermost type of that name.
    pub fn find(&self, name: &str) -> Option<&Declared> {
        self.types
            .iter()
            .filter(|declared| declared.name == name)
            .min_by_key(|declared| declared.scopes.len())
    }
}
