//! The text of `grader batch`: a table of the class for each problem, and the scores that moved.

use super::{coloured, score, table};
use crate::{
    model::{Change, Report, Status, StudentResult, TierResult},
    report::statistics,
    text::{self, visible_line},
};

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
        row.push(match &result.graded.adjustment {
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

pub fn summary(report: &Report, moved: &[Change]) -> String {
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
