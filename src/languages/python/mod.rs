//! Python: its driver runs the file as a module.

pub mod handout;
pub mod rules;
mod snippet;
mod suite;

use super::{
    built_in::{BuiltIn, SupportFiles},
    snippet::{Phrases, Start},
};
use crate::{build::stage::Staging, handout::SelfCheck, rules::Vocabulary, syntax::Grammar};

pub struct Python;

impl BuiltIn for Python {
    fn grammar(&self) -> Grammar {
        Grammar::Python
    }

    fn starter(&self, start: &Start) -> String {
        snippet::starter(start)
    }

    fn empty_program(&self) -> &'static str {
        "import sys\n\nwords = sys.stdin.read().split()\n"
    }

    fn phrases(&self) -> &'static dyn Phrases {
        &Python
    }

    fn reserved_words(&self) -> &'static str {
        snippet::RESERVED
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &rules::VOCABULARY
    }

    fn self_check(&self) -> Option<&'static dyn SelfCheck> {
        Some(&handout::Check)
    }

    fn support_files(&self) -> SupportFiles {
        &[("driver.py", include_str!("driver/driver.py"))]
    }

    fn stage(&self, staging: &mut Staging) -> Result<(), String> {
        staging
            .sources
            .iter_mut()
            .for_each(|source| declare_utf8(&mut source.text));
        Ok(())
    }

    /// It has the interpreter's own options, whatever the definition made them.
    fn parent(&self, run: &[String]) -> Option<Vec<String>> {
        let at = run.iter().position(|word| word.ends_with("/driver.pyc"))?;
        let script = ["-c", include_str!("driver/forks.py")].map(String::from);
        Some([&run[..at], &script, &run[at..=at]].concat())
    }

    fn greets(&self) -> bool {
        true
    }
}

/// The copy is UTF-8, whatever the original said of itself.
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

/// Whether the line, counted from 1, lies under a top-level `if __name__ == "__main__":`.
pub fn is_in_main_block(text: &str, line: usize) -> bool {
    let is_top_level =
        |own: &&str| own.starts_with(|letter: char| !letter.is_whitespace() && letter != '#');
    let opening = text.lines().take(line).filter(is_top_level).last();
    opening.is_some_and(|own| own.starts_with("if __name__"))
}
