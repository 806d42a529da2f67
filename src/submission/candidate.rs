//! One source file of a hand-in, and what can be told of it without building it.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use crate::{
    language::{
        Driver, Language, Languages, base_name,
        outline::{self, Outline, pattern},
        stem,
    },
    text,
};

pub struct Candidate<'a> {
    pub name: String,
    /// Canvas turns a second `helper.py` into `helper-1.py`, and a browser into `helper (1).py`.
    pub unnumbered: String,
    pub text: String,
    pub language: &'a Language,
    pub outline: Outline,
    /// The files that it includes, or the modules that it imports.
    imports: BTreeSet<String>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// What follows `import` in `from itertools import product` is no module.
fn imports(driver: Option<Driver>, text: &str) -> BTreeSet<String> {
    static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+\.+[ \t]*import|from|import)\b([^\n#;]*?)(?:\bimport\b|[#;]|$)",
        )
    });
    static RUST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:\bmod\s|include!|#\[path)([^\n;]*)"));
    let statement = match driver {
        Some(Driver::C | Driver::Cpp) => return outline::includes(text).map(Into::into).collect(),
        Some(Driver::Python) => &PYTHON,
        Some(Driver::Rust) => &RUST,
        Some(Driver::Java) | None => return BTreeSet::new(),
    };
    statement
        .captures_iter(text)
        .filter_map(|found| found.get(1))
        .flat_map(|names| words(names.as_str()))
        .map(Into::into)
        .collect()
}

impl<'a> Candidate<'a> {
    pub fn new(languages: &'a Languages, name: &str, bytes: &[u8]) -> Option<Self> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(-[0-9]{1,2}|-[0-9a-f]{8}-[0-9a-f-]{27}| ?\([0-9]{1,2}\))(\.[^./]+)$")
        });
        let language = languages.of_source(name)?;
        let text = text::decode(bytes);
        Some(Self {
            name: name.to_owned(),
            unnumbered: NUMBER.replace(name, "$2").into_owned(),
            outline: Outline::of(language.driver, &text),
            imports: imports(language.driver, &text),
            text,
            language,
        })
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

    fn mentions(&self, word: &str) -> bool {
        self.outline.words.contains(word)
    }

    fn module(&self) -> &str {
        match stem(&self.unnumbered) {
            "__init__" | "mod" => base_name(self.folder().trim_end_matches('/')),
            module => module,
        }
    }

    /// Whether this file imports, includes or names what `other` holds.
    pub fn uses(&self, other: &Self) -> bool {
        match self.language.driver {
            _ if self.name == other.name => false,
            Some(Driver::C | Driver::Cpp) => [&other.name, &other.unnumbered]
                .iter()
                .any(|name| self.imports.contains(base_name(name))),
            _ if self.language.id != other.language.id => false,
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
                self.imports.contains(other.module())
                    || self.imports.contains(package) && self.mentions(other.module())
            }
            None => self.text.contains(other.module()),
        }
    }

    /// Wider than [`Self::uses`] for Python, which has many ways to import and ignores a spare file.
    pub fn may_need(&self, other: &Self) -> bool {
        let are_python = [self, other]
            .iter()
            .all(|file| file.language.driver == Some(Driver::Python));
        let is_loaded = || {
            ["import_module", "__import__", "exec"]
                .iter()
                .any(|word| self.mentions(word))
                && words(&self.text).any(|word| word == other.module())
        };
        let is_listed = || self.text.contains("from .") && self.mentions(other.module());
        self.uses(other) || are_python && (is_listed() || is_loaded())
    }

    pub fn lacks_main(&self) -> bool {
        match self.language.driver {
            Some(Driver::Python) | None => self.text.trim().is_empty(),
            Some(_) => self.outline.mains.is_empty(),
        }
    }

    /// Whether it looks like a whole program: it has a `main` or, in Python, it reads input.
    pub fn can_start(&self) -> bool {
        match self.language.driver {
            Some(Driver::Python) => ["input", "stdin", "fileinput", "open"]
                .iter()
                .any(|word| self.mentions(word)),
            _ => !self.lacks_main(),
        }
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
        const SIGNS: [&str; 7] = [
            "unittest",
            "pytest",
            "subprocess",
            "junit",
            "gtest",
            "TEST",
            "TEST_CASE",
        ];
        let name = stem(&self.unnumbered).to_lowercase();
        let is_about = |other: &&Self| {
            self.uses(other)
                && (self.mentions("assert") || name.contains(&other.module().to_lowercase()))
        };
        self.is_named_as_test()
            && (SIGNS.iter().any(|sign| self.mentions(sign)) || others.iter().any(is_about))
    }
}
