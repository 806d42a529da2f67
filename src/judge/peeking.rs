//! Finds code that names a file of the suite's tests, from which it could take its answers.
//!
//! A compiler can include such a file, and a suite's own commands run beside it. Python's harness sees a file being
//! read, in `driver/grader_suite/peeking.py`, but not the import of a module that is loaded already.

use crate::{
    file_name::{base_name, extension, stem},
    model::Program,
    problem::{
        Problem,
        suite::{Framework, Suite},
    },
    text,
};

/// The names under which the suite's tests can be read: their sources, and Java's classes.
fn test_file_names(suite: &Suite) -> Vec<String> {
    let tests = suite.files.iter().filter(|file| {
        let is_named_so = ["test", "spec"]
            .iter()
            .any(|word| stem(&file.name).to_lowercase().contains(word));
        let is_code = !["", "h", "hpp", "txt", "in", "csv"].contains(&extension(&file.name));
        suite.framework.has_tests(file)
            || matches!(suite.framework, Framework::Other(_)) && is_named_so && is_code
    });
    let names = tests.flat_map(|file| {
        [
            base_name(&file.name).to_owned(),
            format!("{}.class", stem(&file.name)),
        ]
    });
    let is_the_references = |name: &String| {
        let mut files = suite.expected.iter();
        files.any(|file| {
            let text = String::from_utf8_lossy(&file.bytes);
            let names = std::slice::from_ref(name);
            import_of_tests(&text, names)
                .or(mention_of_tests(&text, names))
                .is_some()
        })
    };
    names.filter(|name| !is_the_references(name)).collect()
}

/// The first line of Python that imports a module of tests, or has its name as a string. Code under the `__main__`
/// guard does not run with the suite.
fn import_of_tests<'n>(source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
    let lines = (1..).zip(source.lines());
    let mut running = lines.take_while(|(_, line)| !line.starts_with("if __name__"));
    running.find_map(|(number, line)| {
        let code = line.split('#').next()?;
        let is_import = ["import ", "from "]
            .iter()
            .any(|word| code.trim_start().starts_with(word));
        let is_named = |name: &&String| {
            let module = stem(name);
            // A string with only `test` or `tests` in it is too common to mean the module.
            let is_string =
                module.contains('_') && code.split(['"', '\'']).skip(1).any(|part| part == module);
            extension(name) == "py"
                && (is_string || is_import && text::words(code).any(|word| word == module))
        };
        Some((number, names.iter().find(is_named)?))
    })
}

/// The first line outside a comment with a string that ends in one of the names.
fn mention_of_tests<'n>(source: &str, names: &'n [String]) -> Option<(usize, &'n String)> {
    let lines = (1..).zip(source.lines().map(str::trim_start));
    let mut code = lines.filter(|(_, line)| {
        !["//", "/*", "* ", "# "]
            .iter()
            .any(|mark| line.starts_with(mark))
    });
    code.find_map(|(number, line)| {
        let is_quoted = |name: &&String| {
            ['"', '\'']
                .iter()
                .any(|quote| line.contains(&format!("{name}{quote}")))
        };
        Some((number, names.iter().find(is_quoted)?))
    })
}

/// The question for the staff, if the program names a file of tests and the reference does not.
pub fn question(problem: &Problem, program: &Program) -> Option<String> {
    let suite = problem.task.suite.as_ref()?;
    let names = test_file_names(suite);
    program.files.iter().find_map(|file| {
        let (number, name) = if suite.framework.is_for_python() {
            import_of_tests(&file.text, &names)?
        } else {
            mention_of_tests(&file.text, &names)?
        };
        Some(text::visible_line(format!(
            "{}:{number} names the suite's {name}, so it may take its answers from the tests; read it",
            file.name
        )))
    })
}
