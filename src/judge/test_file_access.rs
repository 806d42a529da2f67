//! Finds student code that names one of the suite's test files, from which it could read the expected answers.
//!
//! The source is searched because a run does not always show such access. A compiler can include a test file, a suite's
//! own commands run beside it, and a harness may miss the import of a module that is already loaded.

use crate::{
    file_name::{extension, stem},
    languages::{file_kinds, framework::mention_of_file},
    model::Program,
    problem::{Problem, suite::Suite},
    text,
};

/// Returns the names under which code can read the suite's test files, except for names that the reference uses too.
fn test_file_names(suite: &Suite) -> Vec<String> {
    let tests = suite.files.iter().filter(|file| {
        let is_named_so = ["test", "spec"]
            .iter()
            .any(|word| stem(&file.name).to_lowercase().contains(word));
        let is_code = !["", "txt", "in", "csv"].contains(&extension(&file.name))
            && !file_kinds::is_header(&file.name);
        suite.framework.has_tests(file) || !suite.framework.is_built_in() && is_named_so && is_code
    });
    let runner = suite.framework.runner();
    let names = tests.flat_map(|file| runner.readable_names(file));
    let is_used_by_reference = |name: &String| {
        let mut files = suite.expected.iter();
        files.any(|file| {
            let text = String::from_utf8_lossy(&file.bytes);
            let names = std::slice::from_ref(name);
            runner
                .use_of_tests(&text, names)
                .or(mention_of_file(&text, names))
                .is_some()
        })
    };
    names.filter(|name| !is_used_by_reference(name)).collect()
}

/// Returns the text of a question for the staff, if the program names a test file and the reference does not.
pub fn question(problem: &Problem, program: &Program) -> Option<String> {
    let suite = problem.task.suite()?;
    let names = test_file_names(suite);
    program.files.iter().find_map(|file| {
        let (number, name) = suite.framework.runner().use_of_tests(&file.text, &names)?;
        Some(text::visible_line(format!(
            "{}:{number} names the suite's {name}, so it may take its answers from the tests; read it",
            file.name
        )))
    })
}
