//! Finds code that names a file of the suite's tests, from which it could take its answers.
//!
//! A compiler can include such a file, and a suite's own commands run beside it. Python's harness sees the reading
//! itself, in `driver/grader_suite/peeking.py`.

use crate::{
    file_name::{base_name, extension, stem},
    model::Program,
    problem::{Problem, suite::Suite},
    text,
};

/// The names under which the suite's tests can be read: their sources, and Java's classes.
fn test_file_names(suite: &Suite) -> Vec<String> {
    let tests = suite.files.iter().filter(|file| {
        let is_named_so = ["test", "spec"]
            .iter()
            .any(|word| stem(&file.name).to_lowercase().contains(word));
        let is_code = !["", "h", "hpp", "txt", "in", "csv"].contains(&extension(&file.name));
        suite.framework.has_tests(file) || is_named_so && is_code
    });
    let names = tests.flat_map(|file| {
        [
            base_name(&file.name).to_owned(),
            format!("{}.class", stem(&file.name)),
        ]
    });
    let is_the_references = |name: &String| {
        let mut files = suite.expected.iter();
        files.any(|file| String::from_utf8_lossy(&file.bytes).contains(name))
    };
    names.filter(|name| !is_the_references(name)).collect()
}

/// The question for the staff, if a string in the program ends with such a name and the reference has none.
pub fn question(problem: &Problem, program: &Program) -> Option<String> {
    let suite = problem.task.suite.as_ref();
    let names = test_file_names(suite.filter(|suite| !suite.framework.is_for_python())?);
    program.files.iter().find_map(|file| {
        let lines = (1..).zip(file.text.lines().map(str::trim_start));
        let mut code = lines.filter(|(_, line)| !["//", "/*", "* ", "# "].iter().any(|mark| line.starts_with(mark)));
        code.find_map(|(number, line)| {
            let is_quoted = |name: &&String| ['"', '\''].iter().any(|quote| line.contains(&format!("{name}{quote}")));
            let name = names.iter().find(is_quoted)?;
            Some(text::visible_line(format!(
                "{}:{number} names the suite's {name}, so it may take its answers from the tests; read it",
                file.name
            )))
        })
    })
}
