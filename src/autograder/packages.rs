//! The Ubuntu and Python packages that some problems need.

use std::collections::BTreeSet;

use crate::{
    languages::{BUILT_IN, Language, Languages},
    problem::{
        Problem,
        suite::{CourseChecker, Framework},
    },
};

fn of_language(language: &Language) -> &'static [&'static str] {
    let built_in = BUILT_IN.iter().find(|own| own.grammar().id == language.id);
    built_in.map_or(&[], |own| own.system_packages())
}

fn of_framework(framework: &Framework) -> &'static [&'static str] {
    match framework {
        Framework::BuiltIn(framework) => framework.system_packages,
        Framework::Other(_) | Framework::Checker(_) => &["make", "g++"],
    }
}

/// For the languages that students may use, and those of the staff's own programs. A suite is for its reference's language.
pub fn needed(problems: &[&Problem], languages: &Languages) -> BTreeSet<&'static str> {
    let mut packages = BTreeSet::new();
    for problem in problems {
        let references = problem
            .staff_programs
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
            .filter(|language| problem.task.suite().is_none() && language.is_allowed_in(problem));
        packages.extend(of_staff.chain(of_students).flat_map(of_language));
        packages.extend(
            problem
                .task
                .suite()
                .into_iter()
                .flat_map(|suite| of_framework(&suite.framework)),
        );
        packages.extend(
            BUILT_IN
                .iter()
                .flat_map(|own| own.more_packages(problem).system),
        );
    }
    packages
}

/// The libraries for writing tests that the suites import, unless `lib/` has them.
pub fn from_pypi(problems: &[&Problem]) -> BTreeSet<&'static str> {
    let of_problem = |problem| {
        BUILT_IN
            .iter()
            .flat_map(move |own| own.more_packages(problem).registry)
    };
    let suites = problems.iter().flat_map(|problem| problem.task.suite());
    let mut checkers = suites.flat_map(|suite| suite.framework.course_checker());
    let check50 = checkers
        .any(|checker| *checker == CourseChecker::Check50)
        .then_some("check50");
    problems
        .iter()
        .copied()
        .flat_map(of_problem)
        .chain(check50)
        .collect()
}
