//! Where two graded submissions part, case by case.

use crate::{
    check::{self, Rule, diff},
    error::Result,
    judge::{Judge, Prepared},
    language::Build,
    model::{CaseResult, Difference, StudentResult, Verdict, case_label},
    problem::{Case, Checker},
    submission::Work,
};

fn has_output(case: &CaseResult) -> bool {
    matches!(case.verdict, Verdict::Accepted | Verdict::WrongAnswer)
}

/// Reports keep no outputs, so the few that are shown are made again.
fn output<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    work: &Work,
    tier: Option<usize>,
    case: &Case,
) -> Result<Vec<u8>> {
    Ok(match work {
        Work::Outputs(outputs) => judge.attempt_output(prepared, outputs, tier, case).output,
        Work::Program(program) => match judge.builder.build(&prepared.target, program, true)? {
            Build::Ready(executable) => judge.produce(prepared, &executable, case)?.output,
            Build::Rejected(_) => Vec::new(),
        },
        _ => Vec::new(),
    })
}

fn diff_of(case: &Case, first: &[u8], second: &[u8]) -> Option<String> {
    let rule = if let Checker::BuiltIn(rule) = case.checker {
        rule
    } else {
        Rule::Lines
    };
    match &case.script {
        None => Some(
            diff::of_text(
                first,
                second,
                rule.compare(first, second)?,
                rule == Rule::Exact,
            )
            .1,
        ),
        Some(script) => {
            let (at, labels) = (
                rule.compare_answers(first, second)?,
                script
                    .queries()
                    .map(|step| step.place())
                    .collect::<Vec<_>>(),
            );
            Some(diff::of_answers(
                rule,
                &check::answer_lines(first),
                &check::answer_lines(second),
                at,
                |index| labels.get(index).cloned(),
            ))
        }
    }
}

/// Two right outputs are the same, even where a checker accepts several.
pub fn differences<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    works: [&Work; 2],
    results: [&StudentResult; 2],
) -> Result<Vec<Difference>> {
    let pair_for = |(tier, case): (Option<usize>, &'a Case)| {
        let [first, second] = results.map(|result| {
            result
                .cases()
                .find(|(own, result)| *own == tier && result.name == case.name)
        });
        let pair = [first?.1, second?.1];
        let look = |case: &CaseResult| (case.verdict, case.output_hash.clone(), case.score);
        (look(pair[0]) != look(pair[1])).then_some((tier, case, pair))
    };
    let parting: Vec<_> = prepared.problem.cases().filter_map(pair_for).collect();
    let explain = |&(tier, case, pair): &(Option<usize>, &Case, [&CaseResult; 2])| {
        let mut diff = None;
        let lacks_file = |work: &&Work| matches!(work, Work::Outputs(files) if !files.contains_key(&(tier, case.name.clone())));
        if pair.iter().all(|result| has_output(result)) && !works.iter().any(lacks_file) {
            diff = diff_of(
                case,
                &output(judge, prepared, works[0], tier, case)?,
                &output(judge, prepared, works[1], tier, case)?,
            );
            // The same wrong values in another spelling.
            if diff.is_none()
                && pair[0].verdict == pair[1].verdict
                && pair[0].score == pair[1].score
            {
                return Ok(None);
            }
        }
        let (verdicts, messages) = (
            pair.map(|result| result.verdict),
            pair.map(|result| result.message.clone()),
        );
        Ok(Some(Difference {
            problem: prepared.problem.name.clone(),
            case: case_label(tier, &case.name),
            verdicts,
            messages,
            diff,
        }))
    };
    judge
        .stage("comparing", &parting, explain)
        .into_iter()
        .filter_map(Result::transpose)
        .collect()
}
