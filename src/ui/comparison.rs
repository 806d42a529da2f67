//! The text of `grader compare`, which shows two submissions case by case.

use console::style;

use super::{diff, diff_line, indented, score};
use crate::{
    model::{CaseResult, Difference, Report, StudentResult, Verdict, case_label},
    text::{count, fit, visible, visible_line},
};

/// Lays a diff out in two columns, with each run of `-` lines beside the `+` lines after it.
fn side_by_side(diff: &str, names: [&str; 2], width: usize) -> String {
    let mut columns: [Vec<String>; 2] = [
        vec![format!("- {}", names[0])],
        vec![format!("+ {}", names[1])],
    ];
    let level = |columns: &mut [Vec<String>; 2]| {
        let height = columns[0].len().max(columns[1].len());
        columns
            .iter_mut()
            .for_each(|column| column.resize(height, String::new()));
    };
    for line in visible(diff).lines() {
        match line.bytes().next() {
            Some(b'-') => columns[0].push(line.into()),
            Some(b'+') => columns[1].push(line.into()),
            _ => {
                level(&mut columns);
                columns
                    .iter_mut()
                    .for_each(|column| column.push(line.into()));
            }
        }
    }
    level(&mut columns);
    // Never cut: the difference may lie at a line's end.
    let longest = columns[0]
        .iter()
        .map(|line| console::measure_text_width(line))
        .max()
        .unwrap_or(0);
    let row = |(left, right): (&String, &String)| {
        format!(
            "    {} │ {}",
            diff_line(&fit(left, longest.max(width))),
            diff_line(right)
        )
    };
    columns[0]
        .iter()
        .zip(&columns[1])
        .map(row)
        .collect::<Vec<_>>()
        .join("\n")
}

fn difference(difference: &Difference, names: [&str; 2], is_side_by_side: bool) -> String {
    let [first, second] = difference.verdicts;
    let who = match difference
        .verdicts
        .map(|verdict| verdict == Verdict::Accepted)
    {
        _ if difference.verdicts.contains(&Verdict::JudgeError) => "the grader failed".into(),
        [true, true] => "both are accepted, with different scores".into(),
        [true, false] => format!("{} is right", names[0]),
        [false, true] => format!("{} is right", names[1]),
        [false, false] => "neither is right".into(),
    };
    let place = style(visible_line(format!(
        "{} {}",
        difference.problem, difference.case
    )))
    .bold();
    let mut lines = vec![format!("{place}  {first} against {second}: {who}")];
    match &difference.diff {
        Some(text) if is_side_by_side => lines.push(side_by_side(text, names, 30)),
        Some(text) => lines.push(diff(text, names, 4)),
        None => {
            let told = names
                .iter()
                .zip(&difference.messages)
                .filter(|(_, message)| !message.is_empty());
            lines.extend(told.map(|(name, message)| indented(&format!("{name}: {message}"), 4)));
        }
    }
    lines.join("\n")
}

fn summary(results: [&StudentResult; 2], differences: &[&Difference]) -> String {
    let is_shared = |(tier, case): &(Option<usize>, &CaseResult)| {
        case.verdict != Verdict::Accepted
            && differences
                .iter()
                .all(|one| one.case != case_label(*tier, &case.name))
    };
    let alike = Some(results[0].cases().filter(is_shared).count()).filter(|&alike| alike > 0);
    let scores = results.map(|result| {
        format!(
            "{} gets {} of {}",
            result.student,
            score(result.score),
            result.max_score
        )
    });
    let mut lines = vec![format!(
        "{}: they differ on {} of {}{}; {}.",
        visible_line(&results[0].problem),
        differences.len(),
        count(results[0].cases().count(), "case"),
        alike
            .map(|alike| format!(", and fail alike on {alike}"))
            .unwrap_or_default(),
        scores.join(", ")
    )];
    let not_built = |result: &&StudentResult| {
        Some(format!(
            "{} does not compile:\n{}",
            result.student,
            indented(result.judged.compile_output.as_ref()?, 4)
        ))
    };
    lines.extend(results.iter().filter_map(not_built));
    lines.join("\n")
}

/// Every difference, then a line for each problem.
pub fn all(report: &Report, is_side_by_side: bool) -> String {
    let (mut shown, mut summaries) = (Vec::new(), Vec::new());
    for pair in report.results.chunks(2) {
        let found: Vec<&Difference> = report
            .differences
            .iter()
            .flatten()
            .filter(|one| one.problem == pair[0].problem)
            .collect();
        let names = [pair[0].student.as_str(), pair[1].student.as_str()];
        shown.extend(
            found
                .iter()
                .map(|one| difference(one, names, is_side_by_side) + "\n"),
        );
        summaries.push(summary([&pair[0], &pair[1]], &found));
    }
    shown.extend(summaries);
    shown.join("\n")
}
