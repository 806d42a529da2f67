//! Finds student code that may pass a `[[test]]` command by ending the staff's test program with the status 0.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    file_name::base_name,
    model::Program,
    problem::{Problem, suite::CourseChecker},
    text::{self, pattern},
};

static SUCCESSFUL_EXIT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(\b|_)exit\s*\(\s*(0|EXIT_SUCCESS)?\s*\)"));

/// Returns the text of a question for the staff, if a file that tests call into exits with 0 and the reference's file
/// does not. A file with a `main` is a program of its own, which may end as it likes.
pub fn question(problem: &Problem, program: &Program) -> Option<String> {
    let suite = problem.task.suite()?;
    let CourseChecker::Commands { tests, .. } = suite.framework.course_checker()? else {
        return None;
    };
    if tests.iter().all(|test| test.measure.is_some()) {
        return None;
    }
    program.files.iter().find_map(|file| {
        let mut expected = suite.expected.iter();
        let reference = text::decode(
            &expected
                .find(|own| base_name(&own.name) == base_name(&file.name))?
                .bytes,
        );
        let is_program = text::words(&reference).any(|word| word.trim_matches('_') == "main");
        if is_program || SUCCESSFUL_EXIT.is_match(&reference) {
            return None;
        }
        let index = file
            .text
            .lines()
            .position(|line| SUCCESSFUL_EXIT.is_match(line))?;
        let name = text::visible_line(&file.name);
        Some(format!(
            "{name}:{} exits with 0, which passes a test that has not run to its end; read it",
            index + 1
        ))
    })
}
