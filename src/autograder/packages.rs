//! The Ubuntu and Python packages that some problems need.

use std::collections::BTreeSet;

use crate::{
    languages::{Language, Languages},
    problem::{
        Problem,
        suite::{Framework, imports},
    },
};

fn of_language(language: &Language) -> &'static [&'static str] {
    match language.id.as_str() {
        "c" => &["gcc", "libc6-dev"],
        "cpp" => &["g++"],
        "java" => &["default-jdk-headless"],
        "python" => &["python3"],
        "rust" => &["rustc", "gcc", "libc6-dev"],
        _ => &[],
    }
}

fn of_framework(framework: &Framework) -> &'static [&'static str] {
    match framework {
        Framework::Pytest => &["python3-pytest"],
        Framework::Junit => &["junit4", "junit5"],
        Framework::Catch2 => &["catch2"],
        Framework::GoogleTest => &["libgtest-dev", "libgmock-dev"],
        Framework::Other(_) => &["make", "g++"],
        Framework::Unittest | Framework::Doctest | Framework::Unity | Framework::Rust => &[],
    }
}

/// For the languages that students may use, and those of the staff's own programs. A suite is for its reference's language.
pub fn needed(problems: &[&Problem], languages: &Languages) -> BTreeSet<&'static str> {
    let mut packages = BTreeSet::new();
    for problem in problems {
        let references = problem
            .kit
            .solutions
            .iter()
            .filter(|solution| solution.is_reference || solution.sets_time_limit);
        let tools = references
            .map(|solution| &solution.tool)
            .chain(&problem.judging.checker_tools);
        let of_staff = tools
            .flat_map(|tool| &tool.files)
            .filter_map(|file| languages.of_file(&file.name));
        let of_students = languages
            .all()
            .iter()
            .filter(|language| problem.task.suite.is_none() && language.is_allowed_in(problem));
        packages.extend(of_staff.chain(of_students).flat_map(of_language));
        packages.extend(
            problem
                .task
                .suite
                .iter()
                .flat_map(|suite| of_framework(&suite.framework)),
        );
        let promises_json = problem
            .task
            .libraries
            .iter()
            .any(|library| library.package == "org.json.simple");
        packages.extend(promises_json.then_some("libjson-simple-java"));
    }
    packages.extend((!from_pypi(problems).is_empty()).then_some("python3-pip"));
    packages
}

/// The libraries for writing tests that the suites import, unless `lib/` has them.
pub fn from_pypi(problems: &[&Problem]) -> BTreeSet<&'static str> {
    let is_needed = |module: &str, problem: &Problem| {
        let mut files = problem.task.suite.iter().flat_map(|suite| &suite.files);
        let mut lib = problem.task.lib.iter();
        files.any(|file| imports(file, module))
            && !lib.any(|lib| lib.file.name.starts_with(&format!("{module}/")))
    };
    let known = [
        ("gradescope_utils", "gradescope-utils"),
        ("hypothesis", "hypothesis"),
    ];
    let needed = known
        .into_iter()
        .filter(|(module, _)| problems.iter().any(|problem| is_needed(module, problem)));
    needed.map(|(_, package)| package).collect()
}
