//! One submission's run, as Gradescope's `results.json`.

use serde_json::{Value, json};

use super::{Format, Make, Run};
use crate::{
    model::{CaseResult, Points, ProblemInfo, TierResult, Verdict},
    report::{pages::told_to_student, scores},
};

pub const FORMAT: Format = Format {
    name: "gradescope",
    about: "The last `grader run`, as Gradescope's results.json",
    file: "gradescope.json",
    make: Make::FromRun(|run, _| Ok(format!("{:#}\n", results(run)).into_bytes())),
};

fn of_tier(problem: &ProblemInfo, tier: &TierResult) -> Value {
    let failures = tier.cases.iter().filter(|case| case.has_failed());
    let lines = failures.map(|case| {
        let is_open = case.is_open(problem.show_cases);
        format!(
            "{}: {} {}",
            case.name_for_student(is_open),
            case.verdict,
            told_to_student(case, is_open)
        )
    });
    json!({
        "name": format!("{}, tier {}", problem.title, tier.tier),
        "score": tier.score,
        "max_score": tier.max_score,
        "status": if tier.score == Some(tier.max_score) { "passed" } else { "failed" },
        "output": tier.message.iter().cloned().chain(lines).collect::<Vec<_>>().join("\n"),
    })
}

/// `None` for a case that is no unit test. Gradescope itself keeps one back for as long as its `@visibility` says.
fn of_test(problem: &ProblemInfo, case: &CaseResult) -> Option<(f64, Value)> {
    let about = case.test.as_ref()?;
    let (is_open, passes) = (
        about.visibility.is_some() || problem.show_cases,
        case.verdict == Verdict::Accepted,
    );
    let score = case
        .score
        .unwrap_or(if passes { about.points } else { 0.0 });
    let mut test = json!({
        "name": case.name_for_student(is_open),
        "score": Points::new(score),
        "max_score": Points::new(about.points),
        "status": if passes { "passed" } else { "failed" },
        "output": if passes { String::new() } else { format!("{} {}", case.verdict, told_to_student(case, is_open)) },
    });
    if let Some(visibility) = about.visibility {
        test["visibility"] = json!(visibility);
    }
    Some((score, test))
}

/// Unit tests stand by themselves, unless their tier is won or lost as a whole.
fn tests((problem, tier): (&ProblemInfo, &TierResult)) -> Vec<Value> {
    let own: Option<(Vec<f64>, Vec<Value>)> = tier
        .cases
        .iter()
        .map(|case| of_test(problem, case))
        .collect();
    match own {
        Some((scores, tests)) if tier.score == Some(Points::new(scores.iter().sum())) => tests,
        _ => vec![of_tier(problem, tier)],
    }
}

/// Students read this, so it holds no more than their feedback page.
fn results(run: &Run) -> Value {
    let report = &run.report;
    let notes = report.results.iter().flat_map(|result| {
        let breaches =
            String::from_iter(result.breaches.iter().map(|breach| format!("\n{breach}")));
        let broken = result
            .breach_remark()
            .map(|remark| format!("The code {remark}.{breaches}"));
        let left_out = report
            .problem(&result.problem)
            .and_then(ProblemInfo::rubric_left_out);
        broken
            .into_iter()
            .chain(result.compile_output.clone())
            .chain(left_out)
    });
    // The default format would read `vector<int>` as a tag.
    json!({
        "score": scores::total(&report.results),
        "output": Vec::from_iter(notes).join("\n\n"),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": run.tiers().flat_map(tests).collect::<Vec<_>>(),
    })
}
