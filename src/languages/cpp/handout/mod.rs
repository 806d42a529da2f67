//! C++'s handouts. The self-check is C's, so only the driver, the glue and the test frameworks differ.

mod suite;

use std::collections::BTreeSet;

use super::Cpp;
use crate::{
    build::stage::Staged,
    error::Result,
    handout::{Profile, SampleTests, SelfCheck, Subject, Table, glue},
    languages::{built_in::BuiltIn, c::handout as c},
    model::Source,
    problem::{File, suite::Framework},
    text,
};

const GLUE_FILE: &str = "grader_driver.hpp";

/// C++'s self-check.
pub struct Check;

/// Any word of the glue may be a macro of the student's, as in `#define int long long`, so it first undefines them all.
fn glue_without_macros(_: &Subject, staged: &Staged, _: &[Source]) -> Vec<glue::Line> {
    let glue = String::from_utf8_lossy(staged.files.get(GLUE_FILE).map_or(&[], Vec::as_slice));
    let no_code = text::pattern(r#"//.*|/\*(?s:.*?)\*/|"(?:[^"\\]|\\.)*"|(?m:^#.*)"#);
    let code = no_code.replace_all(&glue, " ");
    let words = text::words(&code).filter(|word| word.starts_with(char::is_alphabetic));
    let words = BTreeSet::from_iter(words.chain(["min", "max", "float", "short", "signed"]));
    let undefined = String::from_iter(words.iter().map(|word| format!("#undef {word}\n")));
    // Each line has only one way, so the lines need not keep their numbers.
    let lines = [&*undefined].into_iter().chain(glue.lines());
    lines.map(|line| (0, vec![line.into()])).collect()
}

impl SelfCheck for Check {
    fn profile(&self) -> &'static Profile {
        &Profile {
            commands: &["g++ check.cpp -o check", "./check"],
            ..c::PROFILE
        }
    }

    fn program(&self) -> File {
        c::program("check.cpp")
    }

    fn build(&self, subject: &Subject, own: &[Source]) -> Result<Table> {
        let dialect = c::Dialect {
            driver: Cpp.support_files(),
            driver_arguments: ["-std=gnu++11", "../support/calls.cpp"],
            glue_file: GLUE_FILE,
            read_glue: glue_without_macros,
            leniency: "",
        };
        c::build(subject, own, &dialect)
    }

    fn sample_tests(&self, framework: &Framework) -> Option<&'static dyn SampleTests> {
        match framework {
            _ if framework.is("catch2") => Some(&suite::Catch2),
            _ if framework.is("gtest") => Some(&suite::GoogleTest),
            _ => None,
        }
    }
}
