//! Notices: what is worth knowing about a class's results, and withholds no score.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use regex::Regex;

use super::{grouped_messages, is_nearly_all, result_label, unanswered};
use crate::{
    gradebook::{adjust, marks},
    model::{
        Origin, ProblemInfo, QuestionKind, Report, Status, StudentResult, Topic, Verdict, Warning,
    },
    report::statistics,
    text::{self, pattern},
};

/// Such a case may have a wrong answer.
fn cases_that_nearly_all_fail(report: &Report, problem: &ProblemInfo) -> Option<Warning> {
    let hard = statistics::hardest_cases(report)
        .into_iter()
        .filter(|case| case.problem == problem.name && is_nearly_all(case.failed, case.ran));
    let cases: Vec<String> = hard
        .map(|case| format!("{} ({} of {})", case.case, case.failed, case.ran))
        .collect();
    (!cases.is_empty()).then(|| Topic::HardCase.warning(format!("{0}: nearly everyone fails {1}; check that case against the statement, and run `grader verify --problem {0}`", problem.name, text::listed(cases))))
}

/// What a hand-in lacks, such as a module or a method, or else the compiler's first error. The texts are equal for all
/// hand-ins with the same cause, so that they can be counted.
pub fn causes(result: &StudentResult) -> BTreeSet<String> {
    static LACK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"missing (?:method|function|class): [^;\n]*|No module named '[^'\n]*'|cannot import name '[^'\n]*'|package \S+ does not exist|",
            r"\S+: No such file or directory|unresolved import `[^`\n]*`|undefined reference to .*"
        ))
    });
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?:error(?:\[\w+\])?|SyntaxError): .*(?:\n.*\n.*\n *(symbol: .*))?")
    });
    let crashes = result
        .cases()
        .filter(|(_, case)| [Verdict::RuntimeError, Verdict::CompileError].contains(&case.verdict))
        .map(|(_, case)| &case.message);
    let lacks = crashes
        .chain(&result.judged.compile_output)
        .filter_map(|output| LACK.find(output));
    let mut causes: BTreeSet<String> = lacks
        .map(|found| text::shorten(found.as_str(), 200))
        .collect();
    if causes.is_empty()
        && let Some(output) = &result.judged.compile_output
        && let Some(found) = COMPLAINT.captures(output)
    {
        let symbol = found
            .get(1)
            .map(|symbol| format!(" ({})", symbol.as_str()))
            .unwrap_or_default();
        causes.insert(text::shorten(
            &format!("{}{symbol}", found[0].lines().next().unwrap_or_default()),
            200,
        ));
    }
    causes
}

/// Notices of causes that ten of one language's hand-ins share, or a quarter of them, and of a language in which all
/// get 0.
fn shared_causes(report: &Report, problem: &ProblemInfo) -> Vec<Warning> {
    let mut by_language: BTreeMap<&str, Vec<&StudentResult>> = BTreeMap::new();
    for result in report
        .results_on(&problem.name)
        .filter(|result| result.status == Status::Graded)
    {
        by_language
            .entry(
                result
                    .judged
                    .program
                    .as_ref()
                    .map_or("output", |program| &program.language),
            )
            .or_default()
            .push(result);
    }
    let mut questions = Vec::new();
    for (language, results) in by_language {
        let mut by_cause: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for result in &results {
            causes(result).into_iter().for_each(|cause| {
                by_cause
                    .entry(cause)
                    .or_default()
                    .push(result.id_and_name())
            });
        }
        by_cause.retain(|_, students| {
            students.len() >= 10 || (students.len() >= 2 && students.len() * 4 >= results.len())
        });
        if by_cause.is_empty()
            && results.len() > 2
            && results
                .iter()
                .all(|result| result.test_score().unwrap_or_default().value() == 0.0)
        {
            questions.push(QuestionKind::AllZero.warning(format!("{}: all {} {language} hand-ins get 0; check that the download and the problem belong together", problem.name, results.len())));
        }
        questions.extend(by_cause.into_iter().map(|(cause, students)| QuestionKind::SharedCause.warning(format!(
            "{}: {} of {} {language} hand-ins fail for one cause, `{cause}`; check what students were told and given: {}", problem.name, students.len(), results.len(), text::listed(&students)))));
    }
    questions
}

/// Notices of each doubtful breach, and of one that nearly everyone shares, such as an import of the starter's.
fn about_breaches(report: &Report, problem: &ProblemInfo) -> Vec<Warning> {
    let results = Vec::from_iter(
        report
            .results_on(&problem.name)
            .filter(|result| result.judged.program.is_some()),
    );
    let (mut questions, mut breakers) = (Vec::new(), BTreeMap::<&str, BTreeSet<&str>>::new());
    for result in &results {
        for breach in result
            .judged
            .breaches
            .iter()
            .filter(|breach| !breach.is_doubtful)
        {
            breakers
                .entry(&breach.message)
                .or_default()
                .insert(&result.student);
        }
        if let Some(breach) = result.judged.breaches.first()
            && result.questions.is_empty()
            && result
                .judged
                .breaches
                .iter()
                .all(|breach| breach.is_doubtful)
        {
            questions.push(QuestionKind::MayBreakRule.warning(format!(
                "{} may break a rule, and has lost nothing for it; read {breach}",
                result_label(result)
            )));
        }
    }
    let shared = breakers
        .into_iter()
        .filter(|(_, students)| is_nearly_all(students.len(), results.len()));
    questions.extend(shared.map(|(message, students)| QuestionKind::SharedBreach.warning(format!("{}: nearly everyone {message} ({} of {}); check the rule against what students were told and given", problem.name, students.len(), results.len()))));
    questions
}

/// A notice of an override that sets fewer points than the hand-in earns. It may have been left over from before a
/// regrade. One that answers a doubt about the tests' results is meant to differ from those.
fn costly_override(result: &StudentResult) -> Option<Warning> {
    let mut questions = result.questions.iter();
    if questions.any(|question| question.kind.origin() == Origin::Judging) {
        return None;
    }
    let (points, earned) = (
        result.graded.override_row.as_ref()?.points?,
        adjust::earned(result)?,
    );
    (points < earned && result.score.is_some()).then(|| Topic::CostlyOverride.warning(format!("the override for {} sets {points}, but the hand-in earns {earned}; remove its row, unless it is meant to cost points", result_label(result))))
}

/// Notices of the results that were kept from an earlier batch after a fault.
fn kept_scores(report: &Report) -> Vec<Warning> {
    let mut by_fault: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for result in &report.results {
        if let Some(kept) = result.graded.kept.as_ref().filter(|kept| !kept.is_outdated) {
            by_fault
                .entry(&kept.fault)
                .or_default()
                .push(result_label(result));
        }
    }
    let line = |(fault, who): (&str, Vec<String>)| {
        Topic::JudgeError.warning(format!(
            "{} could not be graded again, and keep their earlier scores: {fault}",
            text::listed(who)
        ))
    };
    by_fault.into_iter().map(line).collect()
}

/// All the notices about a report.
pub fn collect(report: &Report) -> Vec<Warning> {
    let mut notices = Vec::new();
    for problem in &report.problems {
        // A question about the whole class says the same, and more.
        let is_asked = |result: &StudentResult| {
            let mut questions = result.questions.iter();
            questions.any(|question| {
                question.kind != QuestionKind::Layout
                    && question
                        .subject
                        .as_ref()
                        .is_some_and(|own| own.starts_with(&format!("{} ", problem.name)))
            })
        };
        if !report.results_on(&problem.name).any(is_asked) {
            notices.extend(cases_that_nearly_all_fail(report, problem));
            notices.extend(shared_causes(report, problem));
            notices.extend(about_breaches(report, problem));
        }
    }
    notices.extend(report.results.iter().filter_map(costly_override));
    notices.extend(kept_scores(report));
    notices.extend(marks::misplaced_comments(report));
    notices.extend(grouped_messages(
        "NO CANVAS GRADE",
        unanswered(report, false),
    ));
    notices
}
