//! One submission's run, as Autolab's score line.

use serde_json::{Map, json};

use super::{Format, Make, Run};
use crate::{
    Workspace,
    error::Result,
    model::{Points, ProblemInfo, TierResult, Told},
    problem::Loading,
};

pub const FORMAT: Format = Format {
    name: "autolab",
    about: "The last `grader run`, as Autolab's score line",
    file: "autolab.json",
    make: Make::FromRun(score_line),
};

/// The keys are `tier1` and so on, or `<problem>_tier1`: the same for every student, whichever problems they handed in.
fn score_line(run: &Run, told: &mut Told) -> Result<Vec<u8>> {
    let problems = match run.request.problems.len() {
        0 => Workspace::select(
            &run.request.root,
            &[],
            &Loading {
                without_cases: true,
                ..Loading::default()
            },
        )?
        .claims
        .len(),
        chosen => chosen,
    };
    let names_problems = problems.max(run.report.problems.len()) > 1;
    let score = |(problem, tier): (&ProblemInfo, &TierResult)| {
        // Autolab's parser breaks on a colon.
        let prefix = if names_problems {
            format!("{}_", problem.name.replace(':', "_"))
        } else {
            String::new()
        };
        // Autolab adds the tiers up, so each bears its share of a penalty.
        let kept = run.report.results_on(&problem.name).find_map(|result| {
            let (left, lost) = (result.raw_score?.value(), result.rules_penalty?.value());
            (lost > 0.0).then(|| left / (left + lost))
        });
        let score = tier
            .score
            .map(|score| Points::new(score.value() * kept.unwrap_or(1.0)));
        (format!("{prefix}tier{}", tier.tier), json!(score))
    };
    let line = json!({ "scores": run.report.tiers().map(score).collect::<Map<_, _>>() });
    told.lines.extend(
        run.report
            .problems
            .iter()
            .filter_map(ProblemInfo::rubric_left_out),
    );
    // Autolab reads the last line of the output.
    told.lines.push(line.to_string());
    Ok(format!("{line}\n").into_bytes())
}
