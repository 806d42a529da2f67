//! One source file of a hand-in, and what can be told of it without building it.

use crate::{
    cache::{Cache, Key},
    file_name::{base_name, stem, unnumbered},
    language::{Driver, Language, Languages, is_standard_module},
    problem::interface::{Wanted, spellings},
    syntax::{Outline, colours::without_comments},
    text::{self, words},
};

pub struct Candidate<'a> {
    pub name: String,
    /// Without the number that a platform or a browser gives a second copy.
    pub unnumbered: String,
    pub text: String,
    pub language: &'a Language,
    pub outline: Outline,
}

fn reads_input(outline: &Outline) -> bool {
    const SIGNS: [&str; 15] = [
        "input",
        "raw_input",
        "stdin",
        "fileinput",
        "open",
        "Scanner",
        "BufferedReader",
        "readln",
        "cin",
        "scanf",
        "getchar",
        "gets",
        "getline",
        "read",
        "read_line",
    ];
    SIGNS.iter().any(|sign| outline.words.contains(*sign))
}

fn is_program_in(language: &Language, text: &str) -> bool {
    let outline = language.outline(text);
    !outline.has_errors
        && (!outline.mains.is_empty()
            || !outline.types.is_empty()
            || (outline.runs && reads_input(&outline)))
}

pub fn is_code(languages: &Languages, text: &str) -> bool {
    // Spares the parsers a file of data.
    text.contains('(')
        && languages
            .all()
            .iter()
            .any(|language| is_program_in(language, text))
}

impl<'a> Candidate<'a> {
    pub fn new(languages: &'a Languages, name: &str, bytes: &[u8]) -> Option<Self> {
        Self::outlined_by(languages, name, bytes, Language::outline)
    }

    /// Parsing the hand-ins would be half of a regrade's work.
    pub fn cached(
        languages: &'a Languages,
        cache: &Cache,
        name: &str,
        bytes: &[u8],
    ) -> Option<Self> {
        Self::outlined_by(languages, name, bytes, |language, text| {
            let key = Key::of_this_build()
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
        let text = if language.driver == Some(Driver::Python) {
            text::decode_python(bytes)
        } else {
            text::decode(bytes)
        };
        Some(Self {
            name: name.to_owned(),
            unnumbered: unnumbered(name),
            outline: outline(language, &text),
            text,
            language,
        })
    }

    /// The language that its content fits, where its ending may be wrong: Windows ignores the case of `.C`,
    /// and Autolab gives every hand-in one name.
    pub fn other_language(&self, languages: &'a Languages) -> Option<&'a Language> {
        let with_driver = |driver| {
            languages
                .all()
                .iter()
                .find(|language| language.driver == Some(driver))
        };
        let includes_cpp = self
            .outline
            .imports
            .iter()
            .any(|header| !header.contains('.') || header == "stdc++.h");
        let fits = |language: &&Language| is_program_in(language, &self.text);
        match self.language.driver? {
            Driver::Cpp if self.name.ends_with(".C") && !includes_cpp => with_driver(Driver::C),
            Driver::C if includes_cpp => with_driver(Driver::Cpp),
            _ if !self.outline.has_errors || self.is_header() => None,
            _ => {
                let others: &[Driver] = if self.is_c_family() {
                    &[Driver::Java, Driver::Rust, Driver::Python]
                } else {
                    &[Driver::Java, Driver::Rust, Driver::Cpp, Driver::Python]
                };
                let found = others
                    .iter()
                    .filter_map(|&driver| with_driver(driver))
                    .filter(|language| language.id != self.language.id)
                    .find(fits)?;
                let is_plain_c = found.driver == Some(Driver::Cpp)
                    && found
                        .outline(&self.text)
                        .imports
                        .iter()
                        .all(|header| header.ends_with(".h") && header != "stdc++.h");
                if is_plain_c {
                    with_driver(Driver::C)
                } else {
                    Some(found)
                }
            }
        }
    }

    /// With its closing `/`, or empty.
    pub fn folder(&self) -> &str {
        &self.name[..self.name.len() - base_name(&self.name).len()]
    }

    pub fn is_header(&self) -> bool {
        self.language.accompanies(&self.name)
    }

    pub fn is_c_family(&self) -> bool {
        matches!(self.language.driver, Some(Driver::C | Driver::Cpp))
    }

    pub fn declares(&self, class: &str) -> bool {
        self.outline.find(class).is_some()
    }

    /// Whether it defines a function or a method under any spelling of that name.
    pub fn defines(&self, function: &str) -> bool {
        let names = spellings(function);
        self.outline
            .signatures
            .iter()
            .any(|own| own.has_body && names.contains(&own.name))
    }

    /// Whether it holds the class, or one of the functions.
    pub fn provides(&self, wanted: &Wanted) -> bool {
        wanted.class().is_some_and(|class| self.declares(class))
            || wanted.functions().iter().any(|name| self.defines(name))
    }

    /// Whether it defines most of the other's functions again, as a later version under another name does.
    pub fn is_rewrite_of(&self, other: &Self) -> bool {
        let (own, others) = (&self.outline.functions, &other.outline.functions);
        self.name != other.name
            && self.is_header() == other.is_header()
            && !self.uses(other)
            && !other.uses(self)
            && own
                .intersection(others)
                .filter(|name| !["main", "new", "__init__"].contains(&name.as_str()))
                .count()
                * 2
                > others.len()
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.outline.words.contains(word)
    }

    fn module(&self) -> &str {
        match stem(&self.unnumbered) {
            "__init__" | "mod" => base_name(self.folder().trim_end_matches('/')),
            module => module,
        }
    }

    /// Whether it names the other in a string, as code does that runs a script or a class in a second process.
    fn starts(&self, other: &Self) -> bool {
        match self.language.driver {
            Some(Driver::Java) => {
                !other.lacks_main()
                    && !self.declares(other.module())
                    && self.mentions("ProcessBuilder")
                    && text::quotes(&self.text, other.module())
            }
            _ => {
                let name = base_name(&other.unnumbered);
                name != base_name(&self.unnumbered) && text::quotes(&self.text, name)
            }
        }
    }

    /// Whether this file imports, includes or names what `other` holds.
    pub fn uses(&self, other: &Self) -> bool {
        match self.language.driver {
            _ if self.name == other.name => false,
            Some(Driver::C | Driver::Cpp) => [&other.name, &other.unnumbered]
                .iter()
                .any(|name| self.outline.imports.contains(base_name(name))),
            _ if self.language.id != other.language.id => false,
            _ if self.starts(other) => true,
            Some(Driver::Java) => {
                let mut outermost = other
                    .outline
                    .types
                    .iter()
                    .filter(|declared| declared.scopes.is_empty());
                outermost
                    .any(|declared| self.mentions(&declared.name) && !self.declares(&declared.name))
            }
            Some(Driver::Python | Driver::Rust) => {
                let package = base_name(other.folder().trim_end_matches('/'));
                self.outline.imports.contains(other.module())
                    || self.outline.imports.contains(package) && self.mentions(other.module())
            }
            None => self.text.contains(other.module()),
        }
    }

    /// A Python module that `users` import by its bare name, as if an IDE had put its folder on the path.
    pub fn is_loose_module(&self, users: &[&Self]) -> bool {
        let package = base_name(self.folder().trim_end_matches('/'));
        self.language.driver == Some(Driver::Python)
            && stem(&self.name) != "__init__"
            && !is_standard_module(self.module())
            && users.iter().all(|user| {
                // A string may name it with its folder, as a module to load or a script to start.
                let is_in_a_string = |quote: &char| {
                    !package.is_empty()
                        && user.is_dynamic()
                        && user.text.contains(&format!("{quote}{package}"))
                };
                !user.outline.imports.contains(package)
                    && !user.text.contains("from .")
                    && !['"', '\''].iter().any(is_in_a_string)
            })
    }

    /// Whether it loads modules or starts programs by names that are strings.
    fn is_dynamic(&self) -> bool {
        [
            "import_module",
            "__import__",
            "exec",
            "subprocess",
            "system",
        ]
        .iter()
        .any(|word| self.mentions(word))
    }

    /// Wider than [`Self::uses`] for Python, which has many ways to import and ignores a spare file.
    pub fn may_need(&self, other: &Self) -> bool {
        let are_python = [self, other]
            .iter()
            .all(|file| file.language.driver == Some(Driver::Python));
        let package = base_name(
            other
                .folder()
                .strip_prefix(self.folder())
                .unwrap_or_default()
                .trim_end_matches('/'),
        );
        let is_loaded = || {
            ["import_module", "__import__", "exec"]
                .iter()
                .any(|word| self.mentions(word))
                && words(&self.text).any(|word| word == other.module() || word == package)
        };
        let is_listed = || self.text.contains("from .") && self.mentions(other.module());
        self.uses(other) || are_python && (is_listed() || is_loaded())
    }

    /// Whether running it would do nothing: it has no `main` or, in Python, only definitions.
    pub fn lacks_main(&self) -> bool {
        match self.language.driver {
            None => self.text.trim().is_empty(),
            Some(Driver::Python) => !self.outline.runs,
            Some(_) => self.outline.mains.is_empty(),
        }
    }

    pub fn reads_input(&self) -> bool {
        reads_input(&self.outline)
    }

    /// Whether it looks like a whole program: it has a `main` or, in Python, it reads input.
    pub fn can_start(&self) -> bool {
        if self.language.driver == Some(Driver::Python) {
            self.reads_input()
        } else {
            !self.lacks_main()
        }
    }

    /// Whatever its blanks, and its comments where it has a grammar.
    pub fn has_the_code_of(&self, text: &str) -> bool {
        let code = |text: &str| match self.language.grammar() {
            Some(grammar) => without_comments(grammar, text),
            None => text.to_owned(),
        };
        // The first test spares most files the parser.
        self.outline.words.iter().all(|word| text.contains(word))
            && text::differ_only_in_blanks(&code(&self.text), &code(text))
    }

    pub fn is_called_main(&self) -> bool {
        stem(&self.unnumbered)
            .trim_matches('_')
            .eq_ignore_ascii_case("main")
    }

    /// Whether it is written for a framework, which no solution is.
    pub fn is_framework_test(&self) -> bool {
        const SIGNS: [&str; 6] = ["unittest", "pytest", "junit", "gtest", "TEST", "TEST_CASE"];
        self.is_named_as_test()
            && SIGNS.iter().any(|sign| self.mentions(sign))
            && !self.reads_input()
    }

    pub fn is_named_as_test(&self) -> bool {
        let name = stem(&self.unnumbered);
        name.to_lowercase().starts_with("test")
            || ["Test", "Tests", "Tester", "_test", "_tests"]
                .iter()
                .any(|ending| name.ends_with(ending))
    }

    /// A name alone does not tell: many a solution is called `test.py`.
    pub fn is_test(&self, others: &[&Self]) -> bool {
        let name = stem(&self.unnumbered).to_lowercase();
        let is_about = |other: &&Self| {
            self.uses(other)
                && (self.mentions("assert") || name.contains(&other.module().to_lowercase()))
        };
        self.is_named_as_test()
            && (self.is_framework_test()
                || self.mentions("subprocess")
                || others.iter().any(is_about))
    }
}
