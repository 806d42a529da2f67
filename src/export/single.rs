//! One submission's run, as Gradescope and Autolab read it.

use serde_json::{Map, Value, json};

use crate::{
    model::{ProblemInfo, Report, StudentResult, TierResult},
    report::{pages::told_to_student, scores},
};

fn tiers(report: &Report) -> impl Iterator<Item = (&ProblemInfo, &StudentResult, &TierResult)> {
    let with_problem = report
        .results
        .iter()
        .filter_map(|result| Some((report.problem(&result.problem)?, result)));
    with_problem
        .flat_map(|(problem, result)| result.tiers.iter().map(move |tier| (problem, result, tier)))
}

/// Students read this, so it holds no more than their feedback page.
pub fn gradescope(report: &Report) -> Value {
    let test = |(problem, _, tier): (&ProblemInfo, _, &TierResult)| {
        let failures = tier.cases.iter().filter(|case| case.verdict.is_failure());
        let lines = failures.map(|case| {
            format!(
                "{}: {} {}",
                case.name,
                case.verdict,
                told_to_student(case, problem.show_cases)
            )
        });
        json!({
            "name": format!("{}, tier {}", problem.title, tier.tier),
            "score": tier.score,
            "max_score": tier.max_score,
            "status": if tier.score == Some(tier.max_score) { "passed" } else { "failed" },
            "output": tier.message.iter().cloned().chain(lines).collect::<Vec<_>>().join("\n"),
        })
    };
    let compile_errors: Vec<&str> = report
        .results
        .iter()
        .filter_map(|result| result.compile_output.as_deref())
        .collect();
    // The default format would read `vector<int>` as a tag.
    json!({
        "score": scores::total(&report.results),
        "output": compile_errors.join("\n\n"),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": tiers(report).map(test).collect::<Vec<_>>(),
    })
}

/// The keys are `tier1` and so on, or `<problem>_tier1`. Autolab's parser breaks on a colon.
pub fn autolab(report: &Report, names_problems: bool) -> Value {
    let score = |(problem, _, tier): (&ProblemInfo, _, &TierResult)| {
        let prefix = if names_problems {
            format!("{}_", problem.name.replace(':', "_"))
        } else {
            String::new()
        };
        (format!("{prefix}tier{}", tier.tier), json!(tier.score))
    };
    json!({ "scores": tiers(report).map(score).collect::<Map<_, _>>() })
}
