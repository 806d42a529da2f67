//! Support for Python. Its driver loads the student's file as a module, so it needs no generated glue.

mod encoding;
pub mod frameworks;
pub mod handout;
mod harness;
mod magics;
mod notebooks;
mod preloading;
pub mod rules;
mod snippet;
mod stacks;
mod suite;
pub mod syntax;
mod test_names;

use super::{
    Linking, Modules, SearchPath,
    built_in::{BuiltIn, Calls, Exceptions, Packages, ProjectFiles, SupportFiles},
    framework::TestFramework,
    snippet::SnippetSyntax,
    starter::StarterSpec,
};
use crate::{
    build::{stacks::StackReader, stage::Staging},
    file_name::stem,
    handout::SelfCheck,
    problem::{File, Problem},
    rules::Vocabulary,
    syntax::{Grammar, Outline},
};
use syntax::GRAMMAR;

/// The built-in support for Python.
pub struct Python;

static MODULES: Modules = Modules {
    linking: Linking::Imports,
    folder_file: Some("__init__.py"),
    entry_file: Some("__main__.py"),
    loader_words: &[
        "subprocess",
        "os",
        "runpy",
        "exec",
        "open",
        "importlib",
        "multiprocessing",
        "Path",
    ],
    search_path: Some(SearchPath {
        is_standard_module,
        own_folder_as_package: "__path__ = [__file__.rpartition('/')[0] or '.']\n",
        own_file_word: "__file__",
    }),
    imported_file: |source, import| {
        let is_member = source.contains(&format!(".{import} "));
        (!is_standard_module(import) && !is_member).then(|| format!("{import}.py"))
    },
    alias: |path| {
        Some(format!(
            "import sys\nname = __name__[: __name__.rfind('.') + 1] + '{}'\n__import__(name)\nsys.modules[__name__] = sys.modules[name]\n",
            stem(path)
        ))
    },
    not_found: &[r"No module named '([^']+)'"],
    ..Modules::PLAIN
};

impl BuiltIn for Python {
    fn definition(&self) -> &'static str {
        include_str!("definition.toml")
    }

    fn modules(&self) -> &'static Modules {
        &MODULES
    }

    fn system_packages(&self) -> &'static [&'static str] {
        &["python3"]
    }

    fn calls(&self) -> Option<&'static dyn Calls> {
        Some(&Python)
    }

    fn frameworks(&self) -> &'static [TestFramework] {
        &frameworks::FRAMEWORKS
    }

    fn project_files(&self) -> &'static ProjectFiles {
        &ProjectFiles {
            configuration: &[
                "conftest.py",
                "pytest.ini",
                ".pytest.ini",
                "pytest.toml",
                ".pytest.toml",
                "tox.ini",
                "setup.cfg",
                "pyproject.toml",
                "requirements.txt",
            ],
            plugin_paths: &["-info/", "pytest."],
            library_endings: &["whl"],
            compiled_endings: &["pyc"],
            build_folders: &[".venv", "venv", ".pytest_cache"],
        }
    }

    fn stack_reader(&self) -> Option<StackReader> {
        Some(StackReader::Printed(stacks::read))
    }

    fn decode(&self, bytes: &[u8]) -> String {
        encoding::decode(bytes)
    }

    fn cell_as_code(&self, source: &str) -> Vec<String> {
        magics::as_code(source)
    }

    fn obsolete_version(&self, code: Option<&str>, files: &[File]) -> Option<&'static str> {
        (code == Some("python2") || files.iter().any(is_python2)).then_some("Python 2")
    }

    fn unbuffered_environment(&self) -> &'static [&'static str] {
        &["PYTHONUNBUFFERED=1"]
    }

    /// The libraries for writing tests that the suite imports, unless `lib/` has them.
    fn more_packages(&self, problem: &Problem) -> Packages {
        let is_needed = |module: &str| {
            let mut files = problem
                .task
                .suite()
                .into_iter()
                .flat_map(|suite| &suite.files);
            let mut lib = problem.task.lib.iter();
            files.any(|file| frameworks::imports(file, module))
                && !lib.any(|lib| lib.file.name.starts_with(&format!("{module}/")))
        };
        let known = [
            ("gradescope_utils", "gradescope-utils"),
            ("hypothesis", "hypothesis"),
        ];
        let needed = known.into_iter().filter(|(module, _)| is_needed(module));
        let mut registry = Vec::from_iter(needed.map(|(_, package)| package));
        registry.extend(
            problem
                .task
                .suite()
                .into_iter()
                .flat_map(notebooks::packages),
        );
        Packages {
            system: Vec::from_iter((!registry.is_empty()).then_some("python3-pip")),
            registry,
        }
    }

    fn grammar(&self) -> &'static Grammar {
        &GRAMMAR
    }

    fn stdio_starter(&self) -> &'static str {
        "import sys\n\nwords = sys.stdin.read().split()\n"
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        Some(&handout::Check)
    }

    fn without_user_packages(&self) -> &'static [(&'static str, &'static str)] {
        &[("PYTHONNOUSERSITE", "1")]
    }

    fn support_files(&self) -> SupportFiles {
        &[("driver.py", include_str!("driver/driver.py"))]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        for source in &mut staging.sources {
            magics::define_display(&mut source.text);
            declare_utf8(&mut source.text);
        }
        Ok(())
    }

    /// Starts `driver/forks.py` with the same interpreter options as `run`, whatever the definition made them.
    fn parent(&self, run: &[String]) -> Option<Vec<String>> {
        let at = run
            .iter()
            .position(|word| word.ends_with("/driver.pyc") || word.ends_with("/suite.pyc"))?;
        let script = ["-c", include_str!("driver/forks.py")].map(String::from);
        Some([&run[..at], &script, &run[at..=at]].concat())
    }

    fn announces_ready(&self) -> bool {
        true
    }
}

impl Calls for Python {
    fn starter(&self, start: &StarterSpec) -> String {
        snippet::starter(start)
    }

    fn snippet_syntax(&self) -> &'static dyn SnippetSyntax {
        &Python
    }

    fn speed(&self) -> u32 {
        1
    }

    fn exceptions(&self) -> Exceptions {
        Exceptions::Named
    }

    fn forbidden_names(&self) -> &'static str {
        snippet::RESERVED
    }
}

/// Removes a source's `coding:` comment, since the staged copy is UTF-8 whatever the original was.
fn declare_utf8(text: &mut String) {
    let mut lines: Vec<&str> = text.splitn(3, '\n').collect();
    for line in lines.iter_mut().take(2) {
        if line.trim_start().starts_with('#')
            && (line.contains("coding:") || line.contains("coding="))
        {
            *line = "#";
        }
    }
    *text = lines.join("\n");
}

/// Whether Python itself, or a library that courses often use, has a module of this name.
fn is_standard_module(name: &str) -> bool {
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

/// Whether a file is in Python 2, by its first line or by what only that version has.
fn is_python2(file: &File) -> bool {
    let text = String::from_utf8_lossy(&file.bytes);
    let has_old_forms = || {
        let outline = Outline::parse(&GRAMMAR, &text);
        let is_built_in = |name: &&str| {
            outline.words.contains(*name)
                && !text.contains(&format!("{name} ="))
                && !outline.functions.contains(*name)
        };
        outline.is_obsolete || ["raw_input", "xrange"].iter().any(is_built_in)
    };
    match text.lines().next().filter(|line| line.starts_with("#!")) {
        Some(line) if line.contains("python2") => true,
        Some(line) if line.contains("python3") => false,
        _ => file.name.ends_with(".py") && has_old_forms(),
    }
}
