//! The problems and languages that can have no handout. They are refused, since a check that judged otherwise than the
//! grader would mislead students.

use super::{SelfCheck, Subject, subject::self_checks};
use crate::{
    build::{StaffDriver, stage::is_source},
    error::{Result, suggest, usage},
    file_name::extension,
    languages::{Language, Languages, built_in::Exceptions},
    problem::{Checker, Problem, Tests},
};

pub fn because(problem: &Problem, cause: impl AsRef<str>) -> crate::Error {
    let (name, cause) = (&problem.name, cause.as_ref());
    usage!("{name}: there can be no handout, since {cause}")
}

fn language_obstacle(
    problem: &Problem,
    language: &Language,
    check: &dyn SelfCheck,
) -> Option<String> {
    let (task, name) = (&problem.task, &language.name);
    let mut scripts = problem.cases().flat_map(|(_, case)| &case.script);
    Some(if !language.is_allowed_in(problem) {
        format!("its `languages` leave out {name}; choose one of them")
    } else if let Some(suite) = task.suite() {
        if check.sample_tests(&suite.framework).is_some() {
            return None;
        }
        format!(
            "its tests are for {}, and those cannot be handed out in {name}; choose their language, or give students your sample tests yourself",
            suite.framework.name()
        )
    } else if !task.driver.is_empty() && StaffDriver::in_language(language, &task.driver).is_none()
    {
        format!("its driver/ has no source in {name}; add one, or choose another language")
    } else if language
        .calls()
        .is_some_and(|calls| calls.exceptions() == Exceptions::None)
        && scripts.any(|own| own.expects_exceptions())
    {
        format!("its cases expect exceptions, and {name} has none; choose another language")
    } else {
        let lack = language.cannot_take(task.interface()?)?;
        format!("{lack}; choose another language")
    })
}

/// The language that `wanted` names, if the problem can have a handout in it.
pub fn choose_language<'l>(
    problem: &Problem,
    all: &'l Languages,
    wanted: &String,
) -> Result<(&'l Language, &'static dyn SelfCheck)> {
    let is_wanted = |own: &Language| own.is_called(wanted) || own.extensions.contains(wanted);
    let Some((language, check)) = self_checks(all).find(|(own, _)| is_wanted(own)) else {
        let ids = Vec::from_iter(self_checks(all).map(|(language, _)| &language.id));
        let (name, advice) = match all.all().iter().find(|own| is_wanted(own)) {
            Some(known) => (
                &known.name,
                format!("there are self-checks in {}", crate::text::listed(&ids)),
            ),
            None => (wanted, suggest(wanted, &ids)),
        };
        return Err(usage!(
            "there is no self-check in `{name}`, and so no handout; {advice}"
        ));
    };
    match language_obstacle(problem, language, check) {
        Some(cause) => Err(because(problem, cause)),
        None => Ok((language, check)),
    }
}

/// Refuses a problem that cannot be judged without something hidden, or that needs files built for the grading machine.
pub fn check_problem(subject: &Subject) -> Result<()> {
    const INSTEAD: &str = "give students the statement and `grader starter`";
    let (problem, native) = (subject.problem, subject.check.profile().native_binaries);
    let mut checkers = problem.cases().map(|(_, case)| &case.checker);
    let mut lib = subject.lib.iter().map(|lib| &lib.file.name);
    let included = subject.lib.iter().filter(|lib| lib.include.is_some());
    let mut included = included.map(|lib| &lib.file.name);
    let cause = if matches!(problem.task.tests, Tests::Interactive(_)) {
        format!("a program of yours talks to the student's, and it must stay hidden; {INSTEAD}")
    } else if checkers.any(|checker| matches!(checker, Checker::Program { .. })) {
        format!("a checker program judges it, and that must stay hidden; {INSTEAD}")
    } else if problem
        .task
        .suite()
        .is_some_and(|suite| suite.framework.course_checker().is_some())
    {
        "your own checker judges it, which the grader cannot divide into samples and hidden tests; give students the statement and the files that they may see".into()
    } else if problem.tiers.is_empty() && problem.task.student_tests.is_some() {
        "only students' own tests are graded, on bugs that must stay hidden; give students the statement and starter/".into()
    } else if problem.samples.is_empty() {
        let fix = match problem.task.suite() {
            Some(_) => "name tests under [samples] in problem.toml",
            None if problem.conventions.is_imported => "add a case to data/sample/",
            None => "add a case to samples/",
        };
        format!("it has no samples; {fix}")
    } else if let Some(name) = lib.find(|name| native.contains(&extension(name))) {
        format!("lib/{name} is built for one kind of machine; put its source there instead")
    } else if let Some(name) = included.find(|name| is_source(subject.language, name)) {
        format!("its include/ has {name}, which may be the judge's own code; {INSTEAD}")
    } else {
        return Ok(());
    };
    Err(because(problem, cause))
}
