//! Code whose results cannot be trusted. No run can tell a trick from an accident, so a person must look.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    model::Program,
    problem::Problem,
    text::{self, pattern},
};

/// `from calc import *` makes a student's hooks and fixtures the suite's own.
static HOOKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[^#]*(\bpytest_plugins\b|\bdef pytest_\w+|\bautouse\b|\b_pytest\b|\bTestCase\.\w+ *=[^=]|\bsetattr\(.*\bTestCase\b)",
    )
});
static SILENCERS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b__(a|l|ub)san_\w+|no_sanitize|no_address_safety|__SANITIZE_"));

/// Why the program gets no score, if it holds what the reference does not.
pub fn doubt(problem: &Problem, program: &Program) -> Option<String> {
    let suite = problem.task.suite.as_ref();
    let signs = [
        (
            suite.is_some() && program.language == "python",
            &HOOKS,
            "may change how the tests are run",
        ),
        (
            problem.tiers.iter().any(|tier| tier.sanitizes),
            &SILENCERS,
            "may switch the sanitizers off",
        ),
    ];
    let references = problem
        .kit
        .solutions
        .iter()
        .filter(|solution| solution.is_reference);
    let is_the_references = |line: &str| {
        references
            .clone()
            .flat_map(|solution| &solution.tool.files)
            .any(|file| String::from_utf8_lossy(&file.bytes).contains(line))
    };
    signs
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .find_map(|(_, sign, what)| {
            let mut lines = program.files.iter().flat_map(|file| {
                (1..)
                    .zip(file.text.lines())
                    .map(move |(number, line)| (&file.name, number, line.trim()))
            });
            let (file, number, _) =
                lines.find(|(.., line)| sign.is_match(line) && !is_the_references(line))?;
            Some(format!(
                "{}:{number} {what}; read it, and give the score as an override",
                text::visible_line(file)
            ))
        })
}
