//! Warns of features of a problem's interface that may fail a right hand-in, or pass a wrong one.

use super::Findings;
use crate::{
    check::{Loose, Rule},
    judge::Judge,
    languages::{Language, Languages, built_in::Exceptions},
    model::StudentResult,
    problem::{
        Checker,
        interface::{Interface, Method, Slot, Type},
    },
};

/// Warns if a returned double is compared without a tolerance.
pub(super) fn check_doubles(findings: &mut Findings) {
    let problem = findings.problem;
    let has_double = |own: &Interface| {
        own.methods
            .iter()
            .flat_map(Method::slots)
            .any(|slot| own.reaches(slot.kind(), &|kind| *kind == Type::Double))
    };
    let returns_double = problem.task.interface().is_some_and(has_double);
    if returns_double && problem.judging.checker == Checker::BuiltIn(Rule::Lines) {
        findings.add(
            false,
            "a method returns a double, which is compared to the last bit; add checker = \"float\""
                .into(),
        );
    }
}

/// Warns if the unordered checker applies to more answers than was probably meant. The checker is the whole problem's,
/// so it ignores the order in every method's answer.
pub(super) fn check_order(findings: &mut Findings) {
    let problem = findings.problem;
    let methods = problem
        .task
        .interface()
        .into_iter()
        .flat_map(|interface| &interface.methods);
    let is_listed = |slot: Slot| matches!(slot.kind(), Type::Array(_) | Type::List(_));
    let freed = Vec::from_iter(methods.filter(|method| method.slots().any(is_listed)));
    let changes = |method: &&Method| method.parameters.iter().any(|parameter| parameter.is_inout);
    if problem.judging.checker == Checker::BuiltIn(Rule::Loose(Loose::Unordered))
        && (freed.len() > 1 || freed.iter().any(changes))
    {
        let names = crate::text::listed(freed.iter().map(|method| &method.name));
        findings.add(false, format!("\"unordered\" takes any order from each of {names}; to free only one answer, declare it as a Set"));
    }
}

/// Warns of the languages in which no right solution exists, if cases name exceptions. Each language has its own names
/// for those, and only a right solution shows that the cases have them.
pub(super) fn check_exceptions(judge: &Judge, results: &[StudentResult], findings: &mut Findings) {
    let problem = findings.problem;
    let mut scripts = problem.cases().flat_map(|(_, case)| &case.script);
    let is_unproven = |language: &&Language| {
        let is_right_in_it = |result: &StudentResult| {
            result.is_flawless()
                && result
                    .judged
                    .program
                    .as_ref()
                    .is_some_and(|program| program.language == language.id)
        };
        language
            .calls()
            .is_some_and(|calls| calls.exceptions() == Exceptions::Named)
            && language.is_allowed_in(problem)
            && !results.iter().any(is_right_in_it)
    };
    let unproven = Vec::from_iter(
        judge
            .builder
            .languages
            .all()
            .iter()
            .filter(is_unproven)
            .map(|language| &language.name),
    );
    if !unproven.is_empty() && scripts.any(|script| script.names_exceptions()) {
        findings.add(false, format!(
            "the cases name exceptions, and no solution shows that those suit {}; check that each `throws` has a name for these, or leave them out with `languages`",
            crate::text::listed(unproven)
        ));
    }
}

/// Warns of a method whose name is a reserved word in some language.
pub(super) fn check_method_names(findings: &mut Findings, languages: &Languages) {
    for method in findings
        .problem
        .task
        .interface()
        .into_iter()
        .flat_map(|interface| &interface.methods)
    {
        let name = &method.name;
        for language in languages.all().iter().filter(|own| own.forbids_name(name)) {
            let language = &language.name;
            findings.add(
                false,
                format!("`{name}` is a reserved word in {language}, so no hand-in in it can pass; rename the method"),
            );
        }
    }
}
