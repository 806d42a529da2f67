//! One submission's run, as Gradescope's `results.json`.

use serde_json::{Value, json};

use super::{Format, Make};
use crate::{
    model::{
        CaseResult, Points, ProblemInfo, Report, Status, StudentResult, TierResult, Verdict,
        Visibility,
    },
    report::scores,
};

pub const FORMAT: Format = Format {
    name: "gradescope",
    about: "The last `grader run`, as Gradescope's results.json",
    file: "gradescope.json",
    make: Make::FromRun(|run, _| {
        Ok(format!("{:#}\n", results(&run.report.for_students())).into_bytes())
    }),
};

fn of_tier(problem: &ProblemInfo, tier: &TierResult) -> Value {
    let failures = tier.cases.iter().filter(|case| case.has_failed());
    let lines = failures.map(|case| format!("{}: {} {}", case.name, case.verdict, case.message));
    json!({
        "name": format!("{}, tier {}", problem.title, tier.tier),
        "score": tier.score,
        "max_score": tier.max_score,
        "status": if tier.score >= Some(tier.max_score) { "passed" } else { "failed" },
        "output": tier.message.iter().cloned().chain(lines).collect::<Vec<_>>().join("\n"),
    })
}

/// `None` for a case that is no unit test. Gradescope itself keeps one back for as long as its `@visibility` says.
fn of_test(case: &CaseResult) -> Option<(f64, Value)> {
    let about = case.test.as_ref()?;
    let passes = case.verdict == Verdict::Accepted;
    let score = case
        .score
        .unwrap_or(if passes { about.points } else { 0.0 });
    let mut test = json!({
        "name": case.name,
        "score": Points::new(score),
        "max_score": Points::new(about.points),
        "status": if passes { "passed" } else { "failed" },
        "output": if passes { String::new() } else { format!("{} {}", case.verdict, case.message) },
    });
    if let Some(visibility) = about.visibility {
        test["visibility"] = json!(visibility);
    }
    Some((score, test))
}

/// Unit tests stand by themselves, unless their tier is won or lost as a whole.
fn tests((problem, tier): (&ProblemInfo, &TierResult)) -> Vec<Value> {
    let own: Option<(Vec<f64>, Vec<Value>)> = tier.cases.iter().map(of_test).collect();
    match own {
        Some((scores, tests)) if tier.score == Some(Points::new(scores.iter().sum())) => tests,
        _ => vec![of_tier(problem, tier)],
    }
}

/// Students read this, so `report` must be one that [`Report::for_students`] made.
fn results(report: &Report) -> Value {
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
    let cases = report.tiers().flat_map(|(_, tier)| &tier.cases);
    let leaderboard = Vec::from_iter(cases.filter_map(|case| case.leaderboard.as_ref()));
    // The default format would read `vector<int>` as a tag.
    let mut all = json!({
        "score": scores::total(&report.results),
        "output": Vec::from_iter(notes).join("\n\n"),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": report.tiers().flat_map(tests).collect::<Vec<_>>(),
    });
    if !leaderboard.is_empty() {
        all["leaderboard"] = json!(leaderboard);
    }
    all
}

/// A sample has a status and no score.
fn of_sample(problem: &ProblemInfo, case: &CaseResult) -> Value {
    let details = [&case.diff, &case.talk, &case.debug].into_iter().flatten();
    let told = format!("{} {}", case.verdict, case.message);
    json!({
        "name": format!("{}, sample {}", problem.title, case.name),
        "status": if case.verdict == Verdict::Accepted { "passed" } else { "failed" },
        "output": Vec::from_iter([told].into_iter().chain(details.cloned())).join("\n").trim_end(),
        "visibility": Visibility::Visible,
    })
}

/// What students can always see of a problem: whether it was found and builds, and its samples.
fn checks(problem: &ProblemInfo, result: &StudentResult) -> Vec<Value> {
    let failed = |what: &str, output: &str| json!({"name": format!("{}: {what}", problem.title), "status": "failed", "output": output, "visibility": Visibility::Visible});
    match &result.compile_output {
        _ if result.status == Status::Missing => {
            let mut missing = failed(
                "no file was found",
                &format!("Nothing was handed in for {}.", problem.name),
            );
            (missing["score"], missing["max_score"]) = (0.into(), json!(result.max_score));
            vec![missing]
        }
        Some(words) => vec![failed("the code does not compile", words)],
        None => {
            let is_open = |case: &&CaseResult| case.is_open(true);
            result
                .samples
                .iter()
                .filter(is_open)
                .map(|case| of_sample(problem, case))
                .collect()
        }
    }
}

/// `visibility` is for the scored tests that state none of their own.
pub fn for_autograder(report: &Report, visibility: Visibility) -> Value {
    let report = &report.for_students();
    let mut all = results(report);
    let of_result = |result: &StudentResult| Some(checks(report.problem(&result.problem)?, result));
    if let Some(tests) = all["tests"].as_array_mut() {
        for test in tests
            .iter_mut()
            .filter(|test| test.get("visibility").is_none())
        {
            test["visibility"] = json!(visibility);
        }
        tests.splice(0..0, report.results.iter().filter_map(of_result).flatten());
    }
    all["stdout_visibility"] = json!(Visibility::Hidden);
    all
}
