//! The text of `grader show`, which explains how one student's scores came about.

use console::style;
use jiff::{Timestamp, tz::TimeZone};

use super::{coloured, indented, score};
use crate::{
    gradebook::account::Account,
    model::{
        Attempt, Change, Growth, Lateness, Mark, ProblemInfo, Status, StudentResult, TierResult,
        Verdict,
    },
    text::{self, visible_line},
};

fn date(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system())
        .strftime("%Y-%m-%d %H:%M %Z")
        .to_string()
}

fn attempt((number, attempt): (usize, &Attempt)) -> (String, String) {
    let parts = [
        Some(attempt.download.clone()),
        attempt.submitted_at.map(date),
        attempt.lateness.as_ref().map(Lateness::describe),
        attempt
            .raw_score
            .map(|raw| format!("raw {raw}, score {}", score(attempt.score))),
        attempt.counts.then(|| "COUNTS".into()),
    ];
    (
        format!("attempt {number}"),
        Vec::from_iter(parts.into_iter().flatten()).join("; "),
    )
}

fn tier(tier: &TierResult) -> (String, String) {
    let passed = tier
        .cases
        .iter()
        .filter(|case| case.verdict == Verdict::Accepted)
        .count();
    let failure = tier.first_failure().map(|case| {
        let message = text::shorten(case.message.lines().next().unwrap_or_default(), 120);
        format!(
            "; {passed} of {} pass, first {} on {} {message}",
            tier.cases.len(),
            case.verdict,
            case.name
        )
    });
    let note = tier.message.as_ref().map(|message| format!("; {message}"));
    (
        format!("tier {}", tier.tier),
        format!(
            "{} / {}{}{}",
            score(tier.score),
            tier.max_score,
            failure.unwrap_or_default(),
            note.unwrap_or_default()
        ),
    )
}

fn mark(mark: &Mark, result: &StudentResult) -> String {
    let parts = [
        Some(format!("{}:{}", mark.sheet, mark.row)),
        mark.points.map(|points| format!("{} {points}", mark.item)),
        (!mark.deduction.is_empty()).then(|| format!("{}: {}", mark.item, mark.deduction)),
        mark.line.map(|line| format!("on {}:{line}", mark.file)),
        Some(mark.comment.clone()).filter(|comment| !comment.is_empty()),
        result
            .is_stale(mark)
            .then(|| "the hand-in has CHANGED since".into()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}

/// Each earlier score, newest first, with the date on which it began to stand and why.
fn history(changes: &[&Change]) -> Vec<(String, String)> {
    let line = |change: &Change| {
        format!(
            "{} since {}: {}",
            score(change.to),
            date(change.date),
            change.cause
        )
    };
    let label = |index| if index == 0 { "now" } else { "earlier" }.to_owned();
    let mut lines: Vec<_> = changes
        .iter()
        .rev()
        .enumerate()
        .map(|(index, change)| (label(index), line(change)))
        .collect();
    let unrecorded = changes.first().filter(|first| !first.is_first);
    lines.extend(unrecorded.map(|first| {
        (
            label(1),
            format!("{}, from before the history began", score(first.from)),
        )
    }));
    lines
}

/// The labelled lines that lead from the hand-in to its score.
fn rows(result: &StudentResult, problem: Option<&ProblemInfo>) -> Vec<(String, String)> {
    let mut rows: Vec<(String, String)> = (1..).zip(&result.graded.attempts).map(attempt).collect();
    let mut row =
        |label: &str, text: Option<String>| rows.extend(text.map(|text| (label.to_owned(), text)));
    row(
        "files",
        result
            .judged
            .program
            .as_ref()
            .map(|program| text::listed(program.files.iter().map(|file| &file.name))),
    );
    row("handed in", result.person.submitted_at.map(date));
    row(
        "due",
        problem
            .and_then(|problem| problem.late_policy.as_ref()?.due)
            .map(date),
    );
    row(
        "status",
        (result.status != Status::Graded).then(|| result.status.word().into()),
    );
    let open = Vec::from_iter(
        result
            .questions
            .iter()
            .filter(|question| !question.is_answered),
    );
    let is_asked = |cause: &&str| open.iter().any(|question| question.text == *cause);
    row(
        "why",
        result
            .cause()
            .filter(|cause| !is_asked(cause))
            .map(Into::into),
    );
    for question in open {
        row(
            "question",
            Some(format!(
                "[{}] {}. {}\n{}",
                question.kind.word(),
                question.text,
                question.answer,
                question.line
            )),
        );
    }
    row("compiler", result.judged.compile_output.clone());
    rows.extend(result.tiers.iter().map(tier));
    let mut row =
        |label: &str, text: Option<String>| rows.extend(text.map(|text| (label.to_owned(), text)));
    row(
        "growth",
        result.judged.growth.as_ref().map(Growth::describe),
    );
    row("rules", result.breach_remark());
    result
        .judged
        .breaches
        .iter()
        .for_each(|breach| row("", Some(breach.to_string())));
    for item in result.items() {
        let deductions = item.deductions.iter();
        let deductions = deductions.map(|own| format!("; {} −{}", own.name, own.points));
        let (name, most, deductions) = (&item.name, item.max_score, String::from_iter(deductions));
        let text = format!("{name}: {} / {most}{deductions}", score(item.score));
        row("rubric", Some(text));
    }
    result
        .graded
        .marks
        .iter()
        .for_each(|one| row("mark", Some(mark(one, result))));
    row("raw score", Some(score(result.raw_score)));
    let is_excused = result.graded.lateness == Some(Lateness::Excused);
    row(
        "lateness",
        (is_excused && result.graded.adjustment.is_some()).then(|| Lateness::Excused.describe()),
    );
    row("then", result.remark());
    row(
        "comment",
        result
            .graded
            .override_row
            .as_ref()
            .map(|by_hand| by_hand.comment.clone())
            .filter(|comment| !comment.is_empty()),
    );
    row(
        "kept",
        result
            .graded
            .kept
            .as_ref()
            .map(|kept| format!("from an earlier batch: {}", kept.fault)),
    );
    row("score", Some(score(result.score)));
    rows
}

pub fn account(account: &Account) -> String {
    let mut lines = Vec::new();
    for result in &account.results {
        let title = account
            .assignment
            .iter()
            .chain([&result.problem])
            .map(visible_line)
            .collect::<Vec<_>>()
            .join(" ");
        let total = coloured(
            format!("{} / {}", score(result.score), result.max_score),
            result.score,
            result.max_score,
        );
        let who = [&result.student]
            .into_iter()
            .chain(&result.person.name)
            .map(visible_line)
            .collect::<Vec<_>>()
            .join(" ");
        lines.push(format!("{}  {who}  {total}", style(title).bold()));
        let changes: Vec<&Change> = account
            .history
            .iter()
            .filter(|change| change.problem == result.problem)
            .collect();
        let problem = account
            .problems
            .iter()
            .find(|problem| problem.name == result.problem);
        for (label, text) in rows(result, problem).into_iter().chain(history(&changes)) {
            lines.push(format!(
                "  {}{}",
                style(format!("{label:11}")).dim(),
                indented(&text, 13).trim()
            ));
        }
        lines.push(String::new());
    }
    lines.join("\n")
}

/// A line with the student's standing score. It goes beside a run of their work, which shows the raw score alone.
pub fn standing(result: &StudentResult) -> String {
    let remark = result
        .remark()
        .map(|remark| format!(" (raw {}; {remark})", score(result.raw_score)))
        .unwrap_or_default();
    visible_line(format!(
        "The current grade of {} on {} is {}{remark}. This run does not change it.",
        result.student,
        result.problem,
        score(result.score)
    ))
}
