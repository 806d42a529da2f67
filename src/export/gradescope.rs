//! One submission's run, as Gradescope's `results.json`.

use serde_json::{Value, json};

use super::{Format, Make, Run};
use crate::{
    model::{ProblemInfo, TierResult},
    report::{pages::told_to_student, scores},
};

pub const FORMAT: Format = Format {
    name: "gradescope",
    about: "The last `grader run`, as Gradescope's results.json",
    file: "gradescope.json",
    make: Make::FromRun(|run, _| Ok(format!("{:#}\n", results(run)).into_bytes())),
};

/// Students read this, so it holds no more than their feedback page.
fn results(run: &Run) -> Value {
    let report = &run.report;
    let test = |(problem, tier): (&ProblemInfo, &TierResult)| {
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
        "tests": run.tiers().map(test).collect::<Vec<_>>(),
    })
}
