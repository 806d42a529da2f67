//! What no self-check could judge as the grader does.

use super::Subject;
use crate::{
    build::{StaffDriver, stage::is_source},
    error::{Result, suggest, usage},
    file_name::extension,
    languages::{Driver, Language, Languages},
    problem::{Checker, Problem},
};

pub fn because(problem: &Problem, cause: impl AsRef<str>) -> crate::Error {
    usage!(
        "{}: there can be no handout, since {}",
        problem.name,
        cause.as_ref()
    )
}

fn against_language(problem: &Problem, language: &Language) -> Option<String> {
    let (task, name) = (&problem.task, &language.name);
    let mut scripts = problem.cases().flat_map(|(_, case)| &case.script);
    if !language.is_allowed_in(problem) {
        Some(format!(
            "its `languages` leave out {name}; choose one of them"
        ))
    } else if let Some(suite) = &task.suite {
        let framework = suite.framework.name();
        let own = match &suite.framework {
            own if own.is("unittest") || own.is("doctest") => Driver::Python,
            own if own.is("rust") => Driver::Rust,
            _ => {
                return Some(format!(
                    "its tests need {framework}, which does not come with a language as unittest, doctest and Rust's #[test] do; give students your sample tests yourself"
                ));
            }
        };
        (language.driver != Some(own)).then(|| {
            format!("its tests are for {framework}, and not in {name}; choose their language")
        })
    } else if !task.driver.is_empty() && StaffDriver::of(language, &task.driver).is_none() {
        Some(format!(
            "its driver/ has no source in {name}; add one, or choose another language"
        ))
    } else if language.driver == Some(Driver::C)
        && scripts.any(|script| script.expects_exceptions())
    {
        Some("its cases expect exceptions, and C has none; choose another language".into())
    } else {
        let lack = language.cannot_take(task.interface.as_ref()?)?;
        Some(format!("{lack}; choose another language"))
    }
}

pub fn language<'l>(
    problem: &Problem,
    all: &'l Languages,
    wanted: &String,
) -> Result<(&'l Language, Driver)> {
    let built_in = || {
        all.all()
            .iter()
            .filter_map(|language| Some((language, language.driver?)))
    };
    let named = built_in()
        .find(|(language, _)| language.is_called(wanted) || language.extensions.contains(wanted));
    let (language, driver) = named.ok_or_else(|| {
        let ids = Vec::from_iter(built_in().map(|(language, _)| &language.id));
        usage!(
            "there is no self-check in `{wanted}`; {}",
            suggest(wanted, &ids)
        )
    })?;
    against_language(problem, language)
        .map_or(Ok((language, driver)), |cause| Err(because(problem, cause)))
}

fn against_problem(subject: &Subject) -> Option<String> {
    const INSTEAD: &str = "give students the statement and `grader starter`";
    let (problem, lib) = (subject.problem, || subject.lib.iter());
    let is_compiled =
        |name: &str| ["o", "a", "so", "rlib", "whl", "pyc"].contains(&extension(name));
    if problem.judging.is_interactive || problem.judging.most_passes > 1 {
        Some(format!(
            "a program of yours talks to the student's, and it must stay hidden; {INSTEAD}"
        ))
    } else if problem
        .cases()
        .any(|(_, case)| matches!(case.checker, Checker::Program { .. }))
    {
        Some(format!(
            "a checker program judges it, and that must stay hidden; {INSTEAD}"
        ))
    } else if problem.samples.is_empty() {
        let fix = match problem.task.suite {
            Some(_) => "name tests under [samples] in problem.toml",
            None if problem.conventions.is_borrowed => "add a case to data/sample/",
            None => "add a case to samples/",
        };
        Some(format!("it has no samples; {fix}"))
    } else if let Some(lib) = lib().find(|lib| is_compiled(&lib.file.name)) {
        Some(format!(
            "lib/{} is built for one kind of machine; put its source there instead",
            lib.file.name
        ))
    } else {
        let included = lib()
            .find(|lib| lib.include.is_some() && is_source(subject.language, &lib.file.name))?;
        Some(format!(
            "its include/ has {}, which may be the judge's own code; {INSTEAD}",
            included.file.name
        ))
    }
}

pub fn check(subject: &Subject) -> Result<()> {
    against_problem(subject).map_or(Ok(()), |cause| Err(because(subject.problem, cause)))
}
