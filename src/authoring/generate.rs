//! Rebuilds generated cases, and fills in missing answers from the reference.

use std::{fs, path::PathBuf};

use crate::{
    cache::replace_file,
    error::{AtPath, Error, Result, usage},
    judge::{Judge, Prepared, Validity},
    problem::{Case, Problem, Setup, cases_without_answers},
};

/// A case that needs its answer, and with `arguments` its input too.
struct Order<'p> {
    input: PathBuf,
    tier: Option<usize>,
    arguments: Option<&'p str>,
}

/// Answers that people wrote are never replaced: `grader verify` holds them against the reference.
fn orders<'p>(problem: &'p Problem, judge: &Judge) -> Vec<Order<'p>> {
    let mut orders = Vec::new();
    let mut folders = vec![(None, problem.folder.join("samples"))];
    for tier in problem
        .tiers
        .iter()
        .filter(|tier| judge.options.selects(tier.number))
    {
        let folder = problem.folder.join(format!("tier{}", tier.number));
        let order = |(name, arguments): (&String, &'p String)| Order {
            input: folder.join(format!("{name}.in")),
            tier: Some(tier.number),
            arguments: Some(arguments),
        };
        orders.extend(tier.generate.iter().map(order));
        folders.push((Some(tier.number), folder));
    }
    for (tier, folder) in folders {
        for input in cases_without_answers(&folder) {
            if orders.iter().all(|order| order.input != input) {
                orders.push(Order {
                    input,
                    tier,
                    arguments: None,
                });
            }
        }
    }
    orders
}

/// The files that differ from what is on disk, which it writes unless only checking.
fn fulfil<'a>(
    only_checks: bool,
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    orders: &[Order],
) -> Result<Vec<Result<Vec<PathBuf>>>> {
    let problem = prepared.problem;
    let (reference, validators) = (judge.reference(prepared)?, judge.validators(problem)?);
    let generator = problem
        .kit
        .generator
        .as_ref()
        .filter(|_| orders.iter().any(|order| order.arguments.is_some()))
        .map(|tool| judge.tool(tool))
        .transpose()?;
    Ok(judge.stage("generating", orders, |order| {
        let place = order.input.display();
        let input = match (order.arguments, &generator) {
            (Some(arguments), Some(generator)) => judge.tool_output(generator, arguments, &[])?,
            (Some(_), None) => {
                return Err(usage!(
                    "{place}: there is no generator to make it with; add tools/generator.<ext>"
                ));
            }
            (None, _) if order.input.exists() => fs::read(&order.input).reading(&order.input)?,
            (None, _) => Vec::new(),
        };
        let mut case = Case::from_input(problem, input.clone(), &order.input)?;
        case.setup = Setup::read(&order.input)?;
        case.validator_args
            .extend(order.tier.map(|tier| tier.to_string()));
        if let Validity::Invalid(cause) = judge.validate(problem, &validators, &case)? {
            return Err(usage!("{place} is invalid: {cause}"));
        }
        let answer = judge
            .answer(prepared, &reference, &case)
            .map_err(|error| match error {
                Error::Usage(cause) => usage!("{place}: {cause}"),
                fault => fault,
            })?;
        let writes = order.input.with_extension("writes");
        let written = answer
            .writes
            .into_iter()
            .filter(|_| order.arguments.is_some() || !writes.exists());
        let mut files = Vec::from_iter(written.map(|file| (writes.join(file.name), file.bytes)));
        files.extend(
            (!problem.judging.is_interactive)
                .then(|| (order.input.with_extension("ans"), answer.text)),
        );
        files.extend(order.arguments.map(|_| (order.input.clone(), input)));
        let changed = files
            .into_iter()
            .filter(|(path, bytes)| fs::read(path).ok().as_ref() != Some(bytes));
        changed
            .map(|(path, bytes)| {
                if only_checks {
                    Ok(path)
                } else {
                    replace_file(&path, &bytes).map(|()| path)
                }
            })
            .collect()
    }))
}

#[derive(Default)]
pub struct Generated {
    pub cases: usize,
    pub changed: Vec<PathBuf>,
    /// What is wrong with the problem's own programs or inputs.
    pub findings: Vec<String>,
}

pub fn generate<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    only_checks: bool,
) -> Result<Generated> {
    let orders = orders(prepared.problem, judge);
    let mut generated = Generated {
        cases: orders.len(),
        ..Generated::default()
    };
    if orders.is_empty() {
        return Ok(generated);
    }
    for outcome in fulfil(only_checks, judge, prepared, &orders)? {
        match outcome {
            Ok(files) => generated.changed.extend(files),
            Err(Error::Usage(finding)) => generated.findings.push(finding),
            Err(fault) => return Err(fault),
        }
    }
    Ok(generated)
}
