//! Scores and failures, for one submission and for a class.

use std::collections::BTreeMap;

use console::style;

use super::{coloured, diff, indented, score, table};
use crate::{
    model::{
        CaseResult, Change, Example, Report, Status, StudentResult, TierResult, Verdict, case_label,
    },
    report::statistics,
    stress::MOST_EXAMPLE_BYTES,
    text::{self, visible_line},
};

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

/// "8 AC, 2 WA"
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
            style("the talk ended with:").dim(),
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
    parts.extend(result.message.as_ref().map(|message| {
        format!(
            "{}:\n{}",
            style(result.status.word()).magenta().bold(),
            indented(message, 4)
        )
    }));
    parts.extend(
        result
            .breach_remark()
            .map(|remark| format!("The code {remark}.")),
    );
    parts.extend(
        result
            .breaches
            .iter()
            .map(|breach| indented(&breach.to_string(), 4)),
    );
    if let Some(words) = &result.compile_output {
        return format!(
            "{}\n{} the code does not compile\n{}\n",
            parts.join("\n"),
            style("CE").red().bold(),
            indented(words, 4)
        );
    }
    let samples = (!result.samples.is_empty()).then_some((None, &result.samples));
    let groups: Vec<(Option<&TierResult>, _)> = samples
        .into_iter()
        .chain(result.tiers.iter().map(|tier| (Some(tier), &tier.cases)))
        .collect();
    let mut rows = Vec::new();
    for &(tier, cases) in &groups {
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
        for case in cases.iter().filter(|_| every_case) {
            let [time, memory] = usage_of(std::slice::from_ref(case));
            rows.push(vec![
                format!("  {}", visible_line(&case.name)),
                case.verdict.to_string(),
                time,
                memory,
            ]);
        }
    }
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

fn class_table(report: &Report, problem: &crate::model::ProblemInfo) -> String {
    let results: Vec<&StudentResult> = report
        .results
        .iter()
        .filter(|result| result.problem == problem.name)
        .collect();
    let tier_cell = |tier: &TierResult| {
        let verdict = tier
            .first_failure()
            .map(|case| format!("{} ", case.verdict))
            .unwrap_or_default();
        coloured(
            format!("{verdict}{}", score(tier.score)),
            tier.score,
            tier.max_score,
        )
    };
    let row = |result: &&StudentResult| {
        let name = result
            .person
            .name
            .as_ref()
            .map(|name| format!(" {name}"))
            .unwrap_or_default();
        let mut row = vec![text::shorten(
            &visible_line(format!("{}{name}", result.student)),
            40,
        )];
        row.extend(
            problem
                .tiers
                .iter()
                .map(|tier| result.tier(tier.tier).map(tier_cell).unwrap_or_default()),
        );
        row.extend(
            result
                .items()
                .iter()
                .map(|item| coloured(score(item.score), item.score, item.max_score)),
        );
        row.push(coloured(
            score(result.score),
            result.score,
            result.max_score,
        ));
        row.push(match &result.adjustment {
            Some(adjustment) => text::shorten(
                &visible_line(format!(
                    "raw {}; {}",
                    score(result.raw_score),
                    adjustment.reason
                )),
                50,
            ),
            None => result.short_remark(),
        });
        row
    };
    let tiers = problem
        .tiers
        .iter()
        .map(|tier| format!("tier {}", tier.tier));
    let header = [visible_line(&problem.name)]
        .into_iter()
        .chain(tiers)
        .chain(problem.rubric.iter().map(|item| visible_line(&item.name)))
        .chain(["score".into(), String::new()])
        .collect();
    table(
        header,
        results.iter().map(row).collect(),
        1..problem.tiers.len() + problem.rubric.len() + 2,
    )
}

pub fn class(report: &Report, moved: &[Change]) -> String {
    let mut parts: Vec<String> = report
        .problems
        .iter()
        .map(|problem| class_table(report, problem) + "\n")
        .collect();
    let count = |status: Status| {
        Some(
            report
                .results
                .iter()
                .filter(|result| result.status == status)
                .count(),
        )
        .filter(|&count| count > 0)
    };
    let counts = [
        Status::Graded,
        Status::Missing,
        Status::Unreadable,
        Status::Error,
    ]
    .into_iter()
    .filter_map(|status| Some(format!("{} {}", count(status)?, status.word())));
    parts.push(format!(
        "{}; results: {}.",
        text::count(report.students().count(), "student"),
        counts.collect::<Vec<_>>().join(", ")
    ));
    let shared = statistics::shared_mistakes(report).len();
    parts.extend((shared > 0).then(|| {
        format!(
            "Identical wrong outputs: {}, listed in index.html.",
            text::count(shared, "group")
        )
    }));
    if !moved.is_empty() {
        parts.push(format!("{} moved:", text::count(moved.len(), "score")));
        parts.extend(moved.iter().map(|one| {
            format!(
                "  {} {}: {} → {} ({})",
                visible_line(&one.student),
                visible_line(&one.problem),
                score(one.from),
                score(one.to),
                visible_line(&one.cause)
            )
        }));
    }
    parts.join("\n")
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
        Some(&text::excerpt(example.input.as_bytes(), MOST_EXAMPLE_BYTES)),
    );
    part("Expected", example.expected.as_deref());
    part("Actual", example.actual.as_deref());
    part(
        "To see it, paste this into your main",
        example.snippet.as_deref(),
    );
    parts.join("\n\n")
}
