//! The text of one submission's scores and failures, and of a small failing example.

use std::collections::BTreeMap;

use console::style;

use super::{coloured, diff, indented, score, table};
use crate::{
    model::{CaseResult, Example, Report, Status, StudentResult, TierResult, Verdict, case_label},
    stress::MAX_EXAMPLE_BYTES,
    text::{self, visible_line},
};

/// The longest time and the most memory of the cases, as two cells.
fn usage_of(cases: &[CaseResult]) -> [String; 2] {
    let time = cases
        .iter()
        .filter_map(|case| case.time_ms)
        .max()
        .map(|ms| format!("{ms} ms"));
    let memory = cases
        .iter()
        .filter_map(|case| case.memory_kib)
        .max()
        .map(|kib| format!("{} MiB", kib.div_ceil(1024)));
    [time, memory].map(Option::unwrap_or_default)
}

/// The number of cases with each verdict, as in "8 AC, 2 WA".
fn tally(cases: &[CaseResult]) -> String {
    let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
    cases
        .iter()
        .for_each(|case| *counts.entry(case.verdict).or_default() += 1);
    counts
        .iter()
        .map(|(verdict, count)| format!("{count} {verdict}"))
        .collect::<Vec<_>>()
        .join(", ")
}

fn failure(tier: Option<usize>, case: &CaseResult) -> String {
    let mut lines = vec![
        format!(
            "{} {}",
            style(case.verdict).red().bold(),
            visible_line(case_label(tier, &case.name))
        ),
        indented(&case.message, 4),
    ];
    lines.extend(
        case.diff
            .as_ref()
            .map(|text| diff(text, ["expected", "actual"], 4)),
    );
    let others = case
        .lost_methods
        .iter()
        .filter(|loss| loss.message != case.message);
    lines.extend(others.map(|loss| {
        indented(
            &format!("also {} in {}: {}", loss.verdict, loss.method, loss.message),
            4,
        )
    }));
    lines.extend(
        case.refused
            .iter()
            .map(|what| indented(&format!("the sandbox refused {what}"), 4)),
    );
    lines.extend(case.talk.as_ref().map(|talk| {
        format!(
            "    {}\n{}",
            style("the last lines that they exchanged:").dim(),
            indented(talk.trim_end(), 4)
        )
    }));
    lines.extend(case.debug.as_ref().map(|debug| {
        format!(
            "    {}\n{}",
            style("it printed:").dim(),
            indented(&text::excerpt(debug.as_bytes(), 400), 6)
        )
    }));
    lines.join("\n")
}

/// A row for the samples and for each tier, and with `every_case` one for each of their cases too.
fn tier_rows(
    report: &Report,
    result: &StudentResult,
    groups: &[(Option<&TierResult>, &Vec<CaseResult>)],
    every_case: bool,
) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for &(tier, cases) in groups {
        let title = |tier: &TierResult| {
            format!(
                "{} {}",
                tier.tier,
                visible_line(
                    report
                        .problem(&result.problem)
                        .map_or("", |problem| problem.tier_title(tier.tier))
                )
            )
        };
        let points = tier.map(|tier| {
            coloured(
                format!("{} / {}", score(tier.score), tier.max_score),
                tier.score,
                tier.max_score,
            )
        });
        let [time, memory] = usage_of(cases);
        rows.push(vec![
            tier.map_or("samples".into(), title),
            tally(cases),
            time,
            memory,
            points.unwrap_or_default(),
        ]);
        if !every_case {
            continue;
        }
        for case in cases {
            let [time, memory] = usage_of(std::slice::from_ref(case));
            rows.push(vec![
                format!("  {}", visible_line(&case.name)),
                case.verdict.to_string(),
                time,
                memory,
            ]);
        }
    }
    rows
}

/// A table of tiers, then each tier's first failure; with `every_case`, all cases and all failures.
pub fn submission(report: &Report, result: &StudentResult, every_case: bool) -> String {
    let total = coloured(
        format!("{} / {}", score(result.score), result.max_score),
        result.score,
        result.max_score,
    );
    let mut parts = vec![format!(
        "{}  {}  {total}",
        style(visible_line(&result.problem)).bold(),
        visible_line(&result.student)
    )];
    let left_out = report
        .problem(&result.problem)
        .and_then(|problem| problem.rubric_left_out());
    parts.extend(left_out.map(visible_line));
    parts.extend(result.judged.message.as_ref().map(|message| {
        format!(
            "{}:\n{}",
            style(result.status.word()).magenta().bold(),
            indented(message, 4)
        )
    }));
    if result.status == Status::Graded {
        parts.extend(result.open_questions().map(|question| {
            let (name, text) = (question.kind.word(), visible_line(&question.text));
            format!("No score: [{name}] {text}")
        }));
    }
    parts.extend(
        result
            .breach_remark()
            .map(|remark| format!("The code {remark}.")),
    );
    parts.extend(
        result
            .judged
            .breaches
            .iter()
            .map(|breach| indented(&breach.to_string(), 4)),
    );
    if let Some(output) = &result.judged.compile_output {
        return format!(
            "{}\n{} the code does not compile\n{}\n",
            parts.join("\n"),
            style("CE").red().bold(),
            indented(output, 4)
        );
    }
    let samples = (!result.judged.samples.is_empty()).then_some((None, &result.judged.samples));
    let groups: Vec<(Option<&TierResult>, _)> = samples
        .into_iter()
        .chain(result.tiers.iter().map(|tier| (Some(tier), &tier.cases)))
        .collect();
    let rows = tier_rows(report, result, &groups, every_case);
    if !rows.is_empty() {
        parts.push(table(
            ["tier", "cases", "slowest", "memory", "score"]
                .map(Into::into)
                .into(),
            rows,
            2..5,
        ));
    }
    for (tier, cases) in groups {
        let number = tier.map(|tier| tier.tier);
        parts.extend(
            tier.and_then(|tier| Some(format!("tier {}: {}", tier.tier, tier.message.as_ref()?))),
        );
        let failed = cases
            .iter()
            .filter(|case| case.has_failed())
            .take(if every_case { usize::MAX } else { 1 });
        parts.extend(failed.map(|case| format!("\n{}", failure(number, case))));
        let rerun = cases.iter().filter(|case| case.rerun);
        parts.extend(rerun.map(|case| {
            format!(
                "{} was close to the time limit, and ran again alone",
                visible_line(case_label(number, &case.name))
            )
        }));
    }
    parts.join("\n") + "\n"
}

pub fn example(example: &Example) -> String {
    let mut parts = vec![format!(
        "{} {}",
        style(example.verdict).red().bold(),
        text::visible(&example.message)
    )];
    let mut part = |title: &str, body: Option<&str>| {
        parts.extend(body.map(|body| format!("{}\n{}", style(title).bold(), indented(body, 4))))
    };
    part("Picture", example.drawing.as_deref());
    part(
        "Input",
        Some(&text::excerpt(example.input.as_bytes(), MAX_EXAMPLE_BYTES)),
    );
    part("Expected", example.expected.as_deref());
    part("Actual", example.actual.as_deref());
    part(
        "To see it, paste this into your main",
        example.snippet.as_deref(),
    );
    parts.join("\n\n")
}
