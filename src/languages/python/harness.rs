//! The harness in `driver/` that runs test suites and notebooks: its files, and the command that starts it.

use std::collections::BTreeSet;

use walkdir::WalkDir;

use super::frameworks::has_examples;
use crate::{
    build::suite::{Launch, SuiteBuild, words},
    file_name::{base_name, extension, stem},
    problem::{File, suite::is_program},
};

/// Each module of the harness, under its name in `driver/`.
macro_rules! harness {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("driver/", $name)))),+]
    };
}

/// The name and text of each file of the harness.
pub const HARNESS: [(&str, &str); 18] = harness![
    "suite.py",
    "grader_suite/__init__.py",
    "grader_suite/controls.py",
    "grader_suite/examples.py",
    "grader_suite/files.py",
    "grader_suite/gradescope.py",
    "grader_suite/imports.py",
    "grader_suite/peeking.py",
    "grader_suite/preloading.py",
    "grader_suite/randomness.py",
    "grader_suite/reports.py",
    "grader_suite/session.py",
    "grader_suite/shell.py",
    "grader_suite/with_doctest.py",
    "grader_suite/with_notebook.py",
    "grader_suite/with_otter.py",
    "grader_suite/with_pytest.py",
    "grader_suite/with_unittest.py"
];

/// Python code that compiles the harness to bytecode whose time is never checked. A run cannot write to the harness,
/// and may see its files with other times.
pub const COMPILE_HARNESS: &str = "import compileall, py_compile as p; \
    p.compile('suite.py', 'suite.pyc', doraise=True); \
    assert compileall.compile_dir('grader_suite', quiet=1, invalidation_mode=p.PycInvalidationMode.UNCHECKED_HASH)";

fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

/// Whether a file is code that something may start, and so may be a test runner that we do not know.
fn may_be_runner(file: &File) -> bool {
    let is_script = ["py", "sh"].contains(&extension(&file.name)) || file.bytes.starts_with(b"#!");
    let is_zip_app = extension(&file.name).is_empty() && file.bytes.starts_with(b"PK");
    (is_script || is_zip_app || is_program(file) || base_name(&file.name) == "Makefile")
        && stem(&file.name) != "__init__"
}

/// Lists the harness's `KIND=FILE` arguments, which `driver/grader_suite/files.py` describes.
fn listed_files(suite_build: &SuiteBuild) -> Vec<String> {
    let (suite, staff) = (suite_build.suite, suite_build.staff());
    let data = suite_build.data.iter().flat_map(|data| {
        let work = data.join("work");
        let entries = WalkDir::new(&work).sort_by_file_name().into_iter();
        let files = entries
            .flatten()
            .filter(|entry| !entry.file_type().is_dir());
        files.filter_map(move |entry| {
            Some(entry.path().strip_prefix(&work).ok()?.to_str()?.to_owned())
        })
    });
    let student_files = suite_build
        .own
        .iter()
        .map(|file| file.name.clone())
        .chain(data);
    let student_files = student_files.filter(|name| staff.iter().all(|file| file.name != *name));
    let is_doctest = suite.framework.is("doctest");
    let kind_of = |file: &File| {
        // Beside another framework's tests, the examples in a README are no tests.
        let has_doctests = has_examples(file) && !["md", "rst"].contains(&extension(&file.name));
        if suite.framework.has_tests(file) || has_doctests {
            Some("tests")
        } else {
            (is_doctest && !suite.is_framework_stated && may_be_runner(file)).then_some("program")
        }
    };
    let staff_files = suite.files.iter();
    let staff_files =
        staff_files.filter_map(|file| Some(format!("{}={}", kind_of(file)?, file.name)));
    student_files
        .map(|name| format!("own={name}"))
        .chain(staff_files)
        .collect()
}

/// Writes the command that starts the harness. Its arguments are the framework, the search path for modules, the
/// modules that the student must supply, and then the files.
fn command(suite_build: &SuiteBuild) -> Vec<String> {
    let (suite, mut folders, mut modules) = (suite_build.suite, BTreeSet::from(["."]), Vec::new());
    for file in &suite.expected {
        let folder_of_file = folder_of(&file.name);
        let is_package = |folder: &str| {
            suite
                .expected
                .iter()
                .chain(&suite.files)
                .any(|file| file.name == format!("{folder}/__init__.py"))
        };
        let mut import_root = folder_of_file;
        while is_package(import_root) && import_root != "." {
            import_root = folder_of(import_root);
        }
        folders.insert(import_root);
        modules.extend((import_root == folder_of_file).then(|| stem(&file.name)));
    }
    let wheels = suite_build
        .target
        .lib
        .iter()
        .map(|lib| &lib.file.name)
        .filter(|name| extension(name) == "whl");
    let path = folders
        .into_iter()
        .map(String::from)
        .chain(["{lib}".into()])
        .chain(wheels.map(|name| format!("{{lib}}/{name}")));
    let mut launch = words([
        "{python}",
        "-s",
        "-B",
        "{harness}/suite.pyc",
        suite.framework.name(),
        &Vec::from_iter(path).join(":"),
        &modules.join(":"),
    ]);
    launch.extend(listed_files(suite_build));
    launch
}

/// The one program of a Python suite, which is the harness.
pub fn launch(suite_build: &SuiteBuild) -> Launch {
    Launch {
        file: String::new(),
        words: command(suite_build),
    }
}
