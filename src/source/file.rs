//! A parsed source file, and what can be told about it without building it: whether it has a `main`, is a test, or
//! rewrites another file.

use std::collections::BTreeSet;

use crate::{
    cache::{Cache, Key},
    file_name::{base_name, stem, unnumbered},
    languages::{BuiltIn, Language, Languages, Linking, notebooks},
    notebook::is_notebook,
    syntax::{Outline, is_same_code},
    text,
};

/// Whose code a file holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Origin {
    /// The student wrote or changed it.
    Own,
    /// It is not known to be given, but most of the class has the same file.
    Common,
    /// It was handed out, and has come back with at most its layout and comments changed.
    Given,
    /// It has no code.
    Blank,
}

impl Origin {
    /// Whether the file may be the student's work.
    pub fn is_work(self) -> bool {
        matches!(self, Self::Own | Self::Common)
    }
}

/// A source file in a known language, with its text and its outline.
pub struct SourceFile<'a> {
    /// Its path, with `/` between folders.
    pub name: String,
    /// The path without the number that a platform or a browser gives a second copy.
    pub unnumbered: String,
    pub text: String,
    pub language: &'a Language,
    pub outline: Outline,
    /// Whose code it is. This starts as [`Origin::Own`], and is corrected by the caller that knows what was handed out.
    pub origin: Origin,
    /// In a language without a grammar, which has no outline: every word of the text, in lower case.
    pub(super) plain_words: BTreeSet<String>,
}

/// A list of references to source files.
pub type Files<'a> = Vec<&'a SourceFile<'a>>;

/// The folder part of a path, with its closing `/`. It is empty for a bare name.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - base_name(path).len()]
}

/// A file equals only itself, since two files of a hand-in may have both one name and one text.
impl PartialEq for SourceFile<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<'a> SourceFile<'a> {
    /// Decodes and parses a file. Returns `None` if its extension is that of no known language, or if it is a notebook
    /// that cannot be read. The text of a notebook is its script.
    pub fn new(languages: &'a Languages, name: &str, bytes: &[u8]) -> Option<Self> {
        Self::outlined_by(languages, name, bytes, Language::outline)
    }

    /// Like [`Self::new`], but it takes the outline from the cache. Parsing would otherwise be half of a regrade's
    /// work.
    pub fn cached(
        languages: &'a Languages,
        cache: &Cache,
        name: &str,
        bytes: &[u8],
    ) -> Option<Self> {
        Self::outlined_by(languages, name, bytes, |language, text| {
            let key = Key::for_this_build()
                .with_debug(&language.grammar())
                .with(text);
            cache.outline(&key, || language.outline(text))
        })
    }

    fn outlined_by(
        languages: &'a Languages,
        name: &str,
        bytes: &[u8],
        outline: impl FnOnce(&Language, &str) -> Outline,
    ) -> Option<Self> {
        let language = languages.of_source(name)?;
        let text = match language.built_in() {
            _ if is_notebook(name) => notebooks::script_of(name, bytes).ok()?,
            Some(built_in) => built_in.decode(bytes),
            None => text::decode(bytes),
        };
        let (mut outline, mut plain_words) = (outline(language, &text), BTreeSet::new());
        if language.grammar().is_none() {
            plain_words.extend(text::words(&text).map(str::to_lowercase));
            // Without a grammar, any run of the text may be a string.
            text.split(|c: char| c.is_whitespace() || "()<>;,=".contains(c))
                .for_each(|run| outline.add_string(run));
        }
        Some(Self {
            name: name.to_owned(),
            unnumbered: unnumbered(name),
            text,
            language,
            outline,
            origin: Origin::Own,
            plain_words,
        })
    }

    /// The folder that the file lies in, with its closing `/`. It is empty at the top level.
    pub fn folder(&self) -> &str {
        folder_of(&self.name)
    }

    /// The leading folders that it has in common with another file.
    pub fn shared_folder(&self, other: &SourceFile) -> &str {
        let parts = self.folder().split_inclusive('/');
        let shared = parts
            .zip(other.folder().split_inclusive('/'))
            .take_while(|(part, others)| part == others);
        &self.name[..shared.map(|(part, _)| part.len()).sum()]
    }

    /// The name of the folder that it lies in.
    pub fn package(&self) -> &str {
        base_name(self.folder().trim_end_matches('/'))
    }

    /// The name by which other files import it.
    pub fn module(&self) -> &str {
        match self.is_folder_file() {
            true => self.package(),
            false => stem(&self.unnumbered),
        }
    }

    /// Whether the file is imported by the name of its folder, as `__init__.py` and `mod.rs` are.
    pub fn is_folder_file(&self) -> bool {
        self.language.modules().is_folder_file(&self.unnumbered)
    }

    pub fn linking(&self) -> Linking {
        self.language.linking()
    }

    /// Whether its language looks modules up along a path of folders.
    pub fn has_search_path(&self) -> bool {
        self.language.modules().search_path.is_some()
    }

    /// Whether the file only accompanies the sources of its language, as a header does.
    pub fn is_header(&self) -> bool {
        self.language.accompanies(&self.name)
    }

    /// Whether its language joins files with a linker. The other files may then be in any language that does.
    pub fn has_linker(&self) -> bool {
        self.linking() == Linking::Headers
    }

    /// Whether the file defines a type of this name.
    pub fn declares(&self, class: &str) -> bool {
        self.outline.find(class).is_some()
    }

    /// The types that it declares outside any other.
    pub fn outermost_types(&self) -> impl Iterator<Item = &str> {
        let types = self.outline.types.iter();
        types
            .filter(|declared| declared.scopes.is_empty())
            .map(|declared| declared.name.as_str())
    }

    /// Whether the word is an identifier in its code.
    pub fn mentions(&self, word: &str) -> bool {
        self.outline.words.contains(word)
    }

    /// Whether one of its strings is this name of a file or a folder, or a path that has it as a part.
    pub fn quotes(&self, name: &str) -> bool {
        self.outline.quoted.contains(name)
    }

    /// Whether one of its strings could be made into this name, as `"words"` and `"words.%s"` could into `words.txt`.
    pub fn quotes_stem_of(&self, name: &str) -> bool {
        let wanted_stem = stem(name);
        let later = self.outline.quoted.range(wanted_stem.to_owned()..).next();
        self.quotes(name)
            || !wanted_stem.is_empty() && later.is_some_and(|part| part.starts_with(wanted_stem))
    }

    /// Whether this file defines most of the other's functions again, as a later version under another name would.
    pub fn redefines(&self, other: &SourceFile) -> bool {
        let others = &other.outline.functions;
        let shared = self.outline.functions.intersection(others);
        let constructors = self
            .language
            .grammar()
            .map_or(&[][..], |grammar| grammar.constructors);
        let distinctive =
            shared.filter(|name| *name != "main" && !constructors.contains(&name.as_str()));
        self.is_header() == other.is_header() && distinctive.count() * 2 > others.len()
    }

    /// Whether this file redefines the other's functions, and neither imports the other.
    pub fn is_rewrite_of(&self, other: &SourceFile) -> bool {
        self.name != other.name
            && self.redefines(other)
            && !self.imports(other)
            && !other.imports(self)
    }

    /// Whether running it would do nothing: it has no `main` or, as a script, only definitions.
    pub fn lacks_main(&self) -> bool {
        match self.language.grammar() {
            None => self.text.trim().is_empty(),
            Some(_) if self.language.is_script() => !self.outline.runs,
            Some(_) => self.outline.mains.is_empty(),
        }
    }

    /// Whether it looks like a whole program: it has a `main` or, as a script, it reads input.
    pub fn can_start(&self) -> bool {
        if self.language.is_script() {
            self.outline.reads_input
        } else {
            !self.lacks_main()
        }
    }

    /// Whether this file reads no input although `program` does. It then only tries some code out.
    pub fn is_demo_beside(&self, program: &SourceFile) -> bool {
        !self.outline.reads_input && program.outline.reads_input
    }

    /// Whether the file has the same code as this text, ignoring layout. Comments are ignored too if the language has a
    /// grammar.
    pub fn has_the_code_of(&self, text: &str) -> bool {
        let Some(grammar) = self.language.grammar() else {
            return text::differ_only_in_blanks(&self.text, text);
        };
        // The first test spares most files the parser.
        self.outline.words.iter().all(|word| text.contains(word))
            && is_same_code(grammar, &self.text, text)
    }

    pub fn is_called_main(&self) -> bool {
        stem(&self.unnumbered)
            .trim_matches('_')
            .eq_ignore_ascii_case("main")
    }

    /// Whether the file is a test that is written for one of its language's test frameworks.
    pub fn is_framework_test(&self) -> bool {
        let frameworks = self
            .language
            .built_in()
            .map_or(&[][..], BuiltIn::frameworks);
        let mut signs = frameworks
            .iter()
            .flat_map(|framework| framework.telltale_words);
        self.is_named_as_test()
            && signs.any(|sign| self.mentions(sign))
            && !self.outline.reads_input
    }

    /// Whether the file's name follows a convention for tests, such as `test_x` or `XTest`.
    pub fn is_named_as_test(&self) -> bool {
        let name = stem(&self.unnumbered);
        name.to_lowercase().starts_with("test")
            || [
                "Test", "Tests", "Tester", "_test", "_tests", ".test", ".spec",
            ]
            .iter()
            .any(|ending| name.ends_with(ending))
    }

    /// Whether it tests one of the others. A name alone does not tell: many a solution is called `test.py`.
    pub fn is_test(&self, others: &[&SourceFile]) -> bool {
        let name = stem(&self.unnumbered).to_lowercase();
        let is_about = |other: &&SourceFile| {
            self.imports(other)
                && (self.mentions("assert") || name.contains(&other.module().to_lowercase()))
        };
        self.is_named_as_test()
            && (self.is_framework_test()
                || self.mentions("subprocess")
                || others.iter().any(is_about))
    }
}
