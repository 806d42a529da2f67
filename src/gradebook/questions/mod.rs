//! Asks the questions that finished results raise, marks those that the course's files answer, and words the open ones
//! for the TA.

mod answers;
pub mod notices;
mod of_class;
mod of_result;

use std::collections::{BTreeMap, BTreeSet};

use super::adjust;
use crate::{
    model::{Origin, Question, QuestionKind, Report, Status, StudentResult, Topic, Warning},
    text,
};

pub use answers::{Answer, Answers, arrival_key};

/// The student and the problem, as in "101 Ada Lovelace (sum)".
pub fn result_label(result: &StudentResult) -> String {
    format!("{} ({})", result.id_and_name(), result.problem)
}

/// Whether `some` is at least four in five of `all`, and more than one.
pub fn is_nearly_all(some: usize, all: usize) -> bool {
    some >= 2 && some * 5 >= all * 4
}

/// Brings each result's questions and score up to date. Doing it again changes nothing.
pub fn settle(report: &mut Report, answers: &Answers) {
    for result in &mut report.results {
        result
            .questions
            .retain(|question| question.kind.origin() != Origin::Report);
        let more = of_result::questions(result);
        result.questions.extend(more);
    }
    for (index, question) in of_class::questions(report) {
        report.results[index].questions.push(question);
    }
    let assignment = report.assignment_name().to_owned();
    for result in &mut report.results {
        let answered = result
            .questions
            .iter()
            .map(|question| answers.with_answer(&assignment, result, question));
        result.questions = answered.collect();
        adjust::settle(result);
    }
}

/// One message for each distinct question, with its students and the lines that answer it. Each starts with `effect`,
/// such as "NO SCORE".
fn grouped_messages(effect: &str, questions: Vec<(&StudentResult, &Question)>) -> Vec<Warning> {
    let mut entries: BTreeMap<_, (Vec<String>, BTreeSet<&str>)> = BTreeMap::new();
    for (result, question) in questions {
        let (students, lines) = entries
            .entry((&question.text, &question.answer, question.kind))
            .or_default();
        students.push(result_label(result));
        lines.extend((!question.line.is_empty()).then_some(&*question.line));
    }
    let entries = entries
        .into_iter()
        .map(|((cause, answer, kind), (students, lines))| {
            let answer = String::from_iter((!answer.is_empty()).then(|| format!(". {answer}")));
            let lines = String::from_iter(lines.iter().map(|line| format!("\n    {line}")));
            kind.warning(format!(
                "{effect} for {}: {cause}{answer}{lines}",
                text::listed(students)
            ))
        });
    entries.collect()
}

/// The unanswered questions that withhold a score, or else those that do not.
fn unanswered(report: &Report, withholds_score: bool) -> Vec<(&StudentResult, &Question)> {
    let all = report.results.iter().flat_map(|result| {
        result
            .questions
            .iter()
            .map(move |question| (result, question))
    });
    all.filter(|(_, question)| {
        !question.is_answered && question.kind.withholds_score() == withholds_score
    })
    .collect()
}

/// The warnings about results without a score, each with its cause, and about hand-ins that match no student.
pub fn unscored(report: &Report) -> Vec<Warning> {
    let mut by_cause: BTreeMap<(&str, Option<Topic>), Vec<String>> = BTreeMap::new();
    for result in &report.results {
        let is_asked = result.open_questions().next().is_some();
        if (result.score.is_none() && !is_asked) || result.status == Status::Error {
            let fault = result.judged.message.as_deref().unwrap_or_default();
            let cause = match result.open_marks() {
                Some(marks) => (marks, Some(Topic::Unmarked)),
                // An older release stored an unreadable hand-in without a question.
                None if result.status == Status::Unreadable => (fault, None),
                None => (fault, Some(Topic::JudgeError)),
            };
            by_cause
                .entry(cause)
                .or_default()
                .push(result_label(result));
        }
    }
    let others = by_cause.into_iter().map(|((cause, topic), who)| {
        let text = format!("NO SCORE for {}: {cause}", text::listed(who));
        match topic {
            Some(topic) => topic.warning(text),
            None => QuestionKind::Unreadable.warning(text),
        }
    });
    let mut messages =
        Vec::from_iter(others.chain(grouped_messages("NO SCORE", unanswered(report, true))));
    if !report.unmatched.is_empty() {
        messages.push(QuestionKind::Unmatched.warning(format!(
            "these hand-ins match NOBODY on the roster: {}",
            report.unmatched.join(", ")
        )));
    }
    messages
}
