//! What a person should look at before a report's grades leave.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use regex::Regex;

use super::{adjust, marks};
use crate::{
    model::{ProblemInfo, Report, Status, StudentResult, Verdict},
    report::statistics,
    text::{self, pattern},
};

/// Results without a score, and hand-ins without a student. Students with one cause share a line.
pub fn unscored(report: &Report) -> Vec<String> {
    let mut by_cause: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for result in report
        .results
        .iter()
        .filter(|result| result.score.is_none() || result.status == Status::Error)
    {
        by_cause
            .entry(result.cause().unwrap_or_default())
            .or_default()
            .push(who(result));
    }
    let mut lines: Vec<String> = by_cause
        .into_iter()
        .map(|(cause, who)| format!("NO SCORE for {}: {cause}", text::listed(who)))
        .collect();
    if !report.unmatched.is_empty() {
        lines.push(format!(
            "these hand-ins match NOBODY on the roster, and may belong to a missing student: {}",
            report.unmatched.join(", ")
        ));
    }
    lines
}

pub fn who(result: &StudentResult) -> String {
    format!("{} ({})", result.student, result.problem)
}

/// Four in five.
pub fn is_nearly_all(some: usize, all: usize) -> bool {
    some >= 2 && some * 5 >= all * 4
}

fn cases_that_nearly_all_fail(report: &Report, problem: &ProblemInfo) -> Option<String> {
    let hard = statistics::hardest_cases(report)
        .into_iter()
        .filter(|case| case.problem == problem.name && is_nearly_all(case.failed, case.ran));
    let cases: Vec<String> = hard
        .map(|case| format!("{} ({} of {})", case.case, case.failed, case.ran))
        .collect();
    (!cases.is_empty()).then(|| format!("{0}: nearly everyone fails {1}; check the case and its .ans against the statement, and run `grader verify --problem {0}`", problem.name, text::listed(cases)))
}

/// What a hand-in lacks, or else the compiler's first complaint, in words that are the same for all who share it.
fn causes(result: &StudentResult) -> BTreeSet<String> {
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
        .chain(&result.compile_output)
        .filter_map(|words| LACK.find(words));
    let mut causes: BTreeSet<String> = lacks
        .map(|found| text::shorten(found.as_str(), 200))
        .collect();
    if let Some(found) = result
        .compile_output
        .as_ref()
        .and_then(|words| COMPLAINT.captures(words))
        .filter(|_| causes.is_empty())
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

/// A quarter of one language's hand-ins is many, and so are ten.
fn shared_causes(report: &Report, problem: &ProblemInfo) -> Vec<String> {
    let mut by_language: BTreeMap<&str, Vec<&StudentResult>> = BTreeMap::new();
    for result in report
        .results_on(&problem.name)
        .filter(|result| result.status == Status::Graded)
    {
        by_language
            .entry(
                result
                    .program
                    .as_ref()
                    .map_or("output", |program| &program.language),
            )
            .or_default()
            .push(result);
    }
    let mut questions = Vec::new();
    for (language, results) in by_language {
        let mut by_cause: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for result in &results {
            causes(result)
                .into_iter()
                .for_each(|cause| by_cause.entry(cause).or_default().push(&result.student));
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
            questions.push(format!("{}: all {} {language} hand-ins get 0; check that the download and the problem belong together", problem.name, results.len()));
        }
        questions.extend(by_cause.into_iter().map(|(cause, students)| format!(
            "{}: {} of {} {language} hand-ins fail for one cause, `{cause}`; check what students were told and given: {}", problem.name, students.len(), results.len(), text::listed(&students))));
    }
    questions
}

/// A breach that is in doubt, and one that nearly everyone shares, such as a starter's import.
fn about_breaches(report: &Report, problem: &ProblemInfo) -> Vec<String> {
    let results = Vec::from_iter(
        report
            .results_on(&problem.name)
            .filter(|result| result.program.is_some()),
    );
    let (mut questions, mut breakers) = (Vec::new(), BTreeMap::<&str, BTreeSet<&str>>::new());
    for result in &results {
        for breach in result.breaches.iter().filter(|breach| !breach.is_doubtful) {
            breakers
                .entry(&breach.message)
                .or_default()
                .insert(&result.student);
        }
        if let Some(breach) = result
            .breaches
            .first()
            .filter(|_| result.breaches.iter().all(|breach| breach.is_doubtful))
        {
            questions.push(format!(
                "{} may break a rule, and has lost nothing for it; read {breach}",
                who(result)
            ));
        }
    }
    let shared = breakers
        .into_iter()
        .filter(|(_, students)| is_nearly_all(students.len(), results.len()));
    questions.extend(shared.map(|(message, students)| format!("{}: nearly everyone {message} ({} of {}); check the rule against what students were told and given", problem.name, students.len(), results.len())));
    questions
}

fn costly_override(result: &StudentResult) -> Option<String> {
    let (points, earned) = (result.by_hand.as_ref()?.points?, adjust::earned(result)?);
    (points < earned).then(|| format!("the override for {} sets {points}, but the hand-in earns {earned}; remove its row, unless it is meant to cost points", who(result)))
}

/// A row that was written for one attempt also picks the old file out of a later one.
fn named_file_among_attempts(result: &StudentResult) -> Option<String> {
    let file = &result.by_hand.as_ref()?.file;
    let may_cost = result.attempts.len() > 1 && result.test_score()? < result.max_test_score();
    (may_cost && !file.is_empty()).then(|| format!("the overrides name `{file}` for {}, who has several attempts; check that it is still the work in the newest", who(result)))
}

fn kept_scores(report: &Report) -> Vec<String> {
    let mut by_fault: BTreeMap<(&str, bool), Vec<String>> = BTreeMap::new();
    for (result, kept) in report
        .results
        .iter()
        .filter_map(|result| Some((result, result.kept.as_ref()?)))
    {
        by_fault
            .entry((&kept.fault, kept.is_outdated))
            .or_default()
            .push(who(result));
    }
    let line = |((fault, is_outdated), who): ((&str, bool), Vec<String>)| {
        let since = if is_outdated {
            ", though the problem or the rules have changed since"
        } else {
            ""
        };
        format!(
            "{} could not be graded again, and keep their earlier scores{since}: {fault}",
            text::listed(who)
        )
    };
    by_fault.into_iter().map(line).collect()
}

/// Those who get 0 although they handed in files.
fn files_for_no_problem(report: &Report) -> Option<String> {
    let has_only_other_files = |results: &&[StudentResult]| {
        results.iter().all(|result| {
            result.status == Status::Missing
                && result.hand_in.is_some()
                && result.score == result.raw_score
        })
    };
    let students: Vec<&str> = report
        .students()
        .filter(has_only_other_files)
        .map(|results| results[0].student.as_str())
        .collect();
    (!students.is_empty()).then(|| format!("these handed in files, but only for other problems, and get 0; look at what the files hold: {}", text::listed(students)))
}

/// All but [`unscored`], which the pages show in their own way.
pub fn about(report: &Report) -> Vec<String> {
    let mut questions = Vec::new();
    for problem in &report.problems {
        questions.extend(cases_that_nearly_all_fail(report, problem));
        questions.extend(shared_causes(report, problem));
        questions.extend(about_breaches(report, problem));
    }
    questions.extend(files_for_no_problem(report));
    questions.extend(report.results.iter().filter_map(costly_override));
    questions.extend(report.results.iter().filter_map(named_file_among_attempts));
    let is_over =
        |result: &&StudentResult| result.score.is_some_and(|score| score > result.max_score);
    let over: Vec<String> = report.results.iter().filter(is_over).map(who).collect();
    questions.extend((!over.is_empty()).then(|| {
        format!(
            "`add` takes these past the maximum; check that it is not meant as `points`: {}",
            text::listed(over)
        )
    }));
    questions.extend(kept_scores(report));
    questions.extend(marks::questions(report));
    questions
}
