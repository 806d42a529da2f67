//! Languages as data, and how a program in one becomes something to run. It knows nothing of scores.

mod build;
mod compile;
pub mod crash;
mod dispatch;
mod executable;
mod java;
mod libraries;

mod script;
pub mod snippet;
mod stage;
mod support;
mod target;
mod template;
mod toolchain;

use std::{collections::BTreeMap, fs, path::Path};

use serde::Deserialize;

use crate::{
    error::{Result, fault, usage},
    syntax::{Grammar, Outline},
    text,
};

pub use build::{Build, Builder};
pub use executable::{Executable, Mode};
pub use target::Target;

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
    pub fn grammar(self) -> Grammar {
        match self {
            Self::Java => Grammar::Java,
            Self::Python => Grammar::Python,
            Self::Cpp => Grammar::Cpp,
            Self::C => Grammar::C,
            Self::Rust => Grammar::Rust,
        }
    }

    fn support_files(self) -> &'static [(&'static str, &'static str)] {
        const CRASH: (&str, &str) = ("crash.c", include_str!("drivers/crash.c"));
        match self {
            Self::Java => &[
                ("Driver.java", include_str!("drivers/Driver.java")),
                ("Calls.java", include_str!("drivers/Calls.java")),
                ("Compiler.java", include_str!("drivers/Compiler.java")),
            ],
            Self::Python => &[("driver.py", include_str!("drivers/driver.py"))],
            Self::Cpp => &[CRASH, ("calls.cpp", include_str!("drivers/calls.cpp"))],
            Self::C => &[CRASH],
            Self::Rust => &[],
        }
    }
}

/// One TOML file; docs/languages.md describes the keys.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub id: String,
    pub name: String,
    pub extensions: Vec<String>,
    pub companions: Vec<String>,
    pub install: String,
    pub driver: Option<Driver>,
    program: Option<String>,
    probe: Option<String>,
    read: Vec<String>,
    support: Vec<String>,
    build: Vec<String>,
    warm_build: Vec<String>,
    run: Vec<String>,
    shared_run: Vec<String>,
    locate: Vec<String>,
    env: BTreeMap<String, String>,
    lists: BTreeMap<String, Vec<String>>,
    stack: Option<u64>,
    pub memory_overhead: u64,
    out_of_memory: Vec<String>,
    machine_faults: Vec<String>,
    crash_starts: Vec<String>,
    precompile: Option<Precompile>,
    self_test: Option<SelfTest>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Precompile {
    header: String,
    build: Vec<String>,
}

/// A program that prints the word that it reads.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct SelfTest {
    file: String,
    source: String,
}

impl Language {
    fn parse(id: &str, source: &str, origin: &Path) -> Result<Self> {
        let place = origin.display();
        let mut language: Self =
            toml::from_str(source).map_err(|error| usage!("{place}: {error}"))?;
        language.id = id.to_owned();
        if language.name.is_empty() {
            language.name = id.to_owned();
        }
        for extension in language
            .extensions
            .iter_mut()
            .chain(&mut language.companions)
        {
            *extension = extension.trim_start_matches('.').to_owned();
        }
        // A run with a scratch folder starts there, and not among the program's files.
        for word in language
            .run
            .iter_mut()
            .filter(|word| *word == "{main}" || word.starts_with("./"))
        {
            *word = format!("{{dir}}/{}", word.trim_start_matches("./"));
        }
        if language.extensions.is_empty() || language.run.is_empty() {
            return Err(usage!(
                "{place}: a language needs `extensions` and `run`, such as [\"rb\"] and [\"ruby\", \"{{main}}\"]"
            ));
        }
        if language.memory_overhead.max(language.stack.unwrap_or(0)) > 65_536 {
            return Err(usage!(
                "{place}: `stack` and `memory_overhead` are in MiB, 65536 at most"
            ));
        }
        Ok(language)
    }

    /// Empty for a language without a grammar.
    pub fn outline(&self, text: &str) -> Outline {
        self.driver
            .map(|driver| Outline::of(driver.grammar(), text))
            .unwrap_or_default()
    }

    pub fn is_installed(&self) -> bool {
        toolchain::probe(self).is_ok()
    }

    pub fn has_self_test(&self) -> bool {
        self.self_test.is_some()
    }

    pub fn can_share(&self) -> bool {
        self.driver == Some(Driver::Java) && !self.shared_run.is_empty()
    }

    pub fn takes_classes(&self) -> bool {
        self.driver.is_some_and(|driver| driver != Driver::C)
    }

    /// Whether its driver says "ready" before the student's code runs.
    pub fn greets(&self) -> bool {
        matches!(self.driver, Some(Driver::Java | Driver::Python))
    }

    /// The names that a Kattis package may know it by; some name a library too.
    pub fn is_called(&self, code: &str) -> bool {
        let code = ["numpy", "algs4", "gmp"]
            .into_iter()
            .find_map(|library| code.strip_suffix(library))
            .unwrap_or(code);
        code.eq_ignore_ascii_case(&self.id)
            || code.eq_ignore_ascii_case(&self.name)
            || code == format!("{}3", self.id)
    }

    pub fn accompanies(&self, file_name: &str) -> bool {
        self.companions
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension(file_name)))
    }
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn extension(path: &str) -> &str {
    base_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

/// Canvas turns a second `helper.py` into `helper-1.py`, and a browser into `helper (1).py`.
pub fn unnumbered(path: &str) -> String {
    static NUMBER: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        text::pattern(r"(-[0-9]{1,2}|-[0-9a-f]{8}-[0-9a-f-]{27}| ?\([0-9]{1,2}\))(\.[^./]+)$")
    });
    NUMBER.replace(path, "$2").into_owned()
}

pub fn stem(path: &str) -> &str {
    base_name(path)
        .rsplit_once('.')
        .map_or(base_name(path), |(stem, _)| stem)
}

const BUILT_IN: [(&str, &str); 5] = [
    ("java", include_str!("definitions/java.toml")),
    ("python", include_str!("definitions/python.toml")),
    ("cpp", include_str!("definitions/cpp.toml")),
    ("c", include_str!("definitions/c.toml")),
    ("rust", include_str!("definitions/rust.toml")),
];

/// A workspace's own languages come first, and replace built-in ones of the same id.
#[derive(Debug)]
pub struct Languages(Vec<Language>);

impl Languages {
    pub fn load(folder: &Path) -> Result<Self> {
        let mut paths: Vec<_> = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        paths.sort();
        let mut languages = Vec::new();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if let Some(id) = name.strip_suffix(".toml").filter(|id| !id.starts_with('.')) {
                languages.push(Language::parse(id, &text::read(&path)?, &path)?);
            }
        }
        for (id, source) in BUILT_IN {
            if languages.iter().all(|own| own.id != id) {
                languages.push(Language::parse(id, source, Path::new(id))?);
            }
        }
        Ok(Self(languages))
    }

    pub fn all(&self) -> &[Language] {
        &self.0
    }

    pub fn get(&self, id: &str) -> Result<&Language> {
        let found = self.0.iter().find(|language| language.id == id);
        found
            .ok_or_else(|| fault!("the language {id} is not defined here; add languages/{id}.toml"))
    }

    /// An exact ending wins, since `.C` is C++; then any letter case will do.
    pub fn of_file(&self, name: &str) -> Option<&Language> {
        let find = |same: fn(&str, &str) -> bool| {
            self.0.iter().find(|language| {
                language
                    .extensions
                    .iter()
                    .any(|known| same(known, extension(name)))
            })
        };
        find(|known, given| known == given).or_else(|| find(str::eq_ignore_ascii_case))
    }

    /// As [`Self::of_file`], but a header counts as its language's.
    pub fn of_source(&self, name: &str) -> Option<&Language> {
        self.of_file(name)
            .or_else(|| self.0.iter().find(|language| language.accompanies(name)))
    }
}

/// Whether Python itself, or a library that courses often use, has a module of this name.
pub fn is_standard_module(name: &str) -> bool {
    const MODULES: &str = "__future__ abc argparse array ast asyncio atexit base64 binascii bisect builtins calendar cmath cmd \
        code codecs collections concurrent configparser contextlib copy csv ctypes dataclasses datetime decimal difflib dis \
        doctest email enum errno faulthandler fileinput fnmatch fractions functools gc getopt glob graphlib gzip hashlib heapq \
        html http importlib inspect io itertools json keyword locale logging math matplotlib mmap multiprocessing networkx \
        numbers numpy operator os pandas pathlib pdb pickle platform pprint pytest queue random re resource runpy scipy secrets \
        select shlex shutil signal site socket sortedcontainers sqlite3 stat statistics string struct subprocess sympy sys \
        tempfile textwrap threading time timeit token tokenize traceback tracemalloc turtle types typing unicodedata unittest \
        urllib uuid warnings weakref xml zipfile zlib";
    MODULES.split(' ').any(|module| module == name)
}
