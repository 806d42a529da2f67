//! The text of `grader similar`: the flagged pairs, and the first few that are not flagged.

use console::style;

use super::table;
use crate::{
    model::{Similar, SimilarOn, SimilarPair},
    text::{count, visible_line},
};

const MAX_FLAGGED: usize = 30;
const MAX_OTHERS: usize = 3;

fn row(pair: &SimilarPair) -> Vec<String> {
    let mut notes = Vec::from_iter(
        pair.flagged
            .then(|| style("flagged").yellow().bold().to_string()),
    );
    if let Some(evidence) = &pair.evidence {
        notes.extend(
            (!evidence.shared_mistakes.is_empty()).then(|| "same rare wrong output".into()),
        );
        notes.extend(
            evidence
                .first
                .as_ref()
                .map(|first| format!("{} was first", visible_line(first))),
        );
    }
    let [one, other] = pair.students.each_ref().map(visible_line);
    vec![
        one,
        other,
        format!("{:.0}%", pair.similarity * 100.0),
        notes.join("; "),
    ]
}

fn on_problem(found: &Similar, on: &SimilarOn) -> String {
    let pairs = |flagged: bool| {
        found
            .pairs
            .iter()
            .filter(move |pair| pair.problem == on.problem && pair.flagged == flagged)
    };
    let rows = Vec::from_iter(
        pairs(true)
            .take(MAX_FLAGGED)
            .chain(pairs(false).take(MAX_OTHERS))
            .map(row),
    );
    let mut text = format!(
        "{}: {}, {}\n",
        style(visible_line(
            on.problem.as_deref().unwrap_or("whole hand-ins")
        ))
        .bold(),
        count(on.hand_ins, "hand-in"),
        count(pairs(true).count(), "flagged pair")
    );
    if !rows.is_empty() {
        text += &(table(
            ["student", "and", "alike", ""].map(Into::into).into(),
            rows,
            2..3,
        ) + "\n");
    }
    let shown = pairs(true).count().min(MAX_FLAGGED) + pairs(false).count().min(MAX_OTHERS);
    match pairs(true).chain(pairs(false)).count() - shown {
        0 => text,
        more => format!("{text}… and {more} more in the report\n"),
    }
}

pub fn all(found: &Similar) -> String {
    Vec::from_iter(found.problems.iter().map(|on| on_problem(found, on))).join("\n")
}
