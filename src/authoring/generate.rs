//! `grader generate` rebuilds the generated cases, and has the reference solution write the missing answers.

use std::{fs, path::PathBuf};

use crate::{
    cache::replace_file,
    error::{AtPath, Error, Result, usage},
    judge::{Judge, Prepared, Validity},
    problem::{Case, Problem, Setup, cases_without_answers},
};

/// A case whose answer is to be written. If it has generator `arguments`, its input is written too.
struct PendingCase<'p> {
    input: PathBuf,
    tier: Option<usize>,
    arguments: Option<&'p str>,
}

/// Lists the generated cases and those without an answer. Answers that people wrote are never replaced, since `grader
/// verify` holds them against the reference.
fn pending_cases<'p>(problem: &'p Problem, judge: &Judge) -> Vec<PendingCase<'p>> {
    let mut pending_cases = Vec::new();
    let mut folders = vec![(None, problem.folder.join("samples"))];
    for tier in problem
        .tiers
        .iter()
        .filter(|tier| judge.options.selects(tier.number))
    {
        let folder = problem.folder.join(format!("tier{}", tier.number));
        let pending = |(name, arguments): (&String, &'p String)| PendingCase {
            input: folder.join(format!("{name}.in")),
            tier: Some(tier.number),
            arguments: Some(arguments),
        };
        pending_cases.extend(tier.generate.iter().map(pending));
        folders.push((Some(tier.number), folder));
    }
    for (tier, folder) in folders {
        for input in cases_without_answers(&folder) {
            if pending_cases.iter().all(|pending| pending.input != input) {
                pending_cases.push(PendingCase {
                    input,
                    tier,
                    arguments: None,
                });
            }
        }
    }
    pending_cases
}

/// Makes each case, and returns its files that differ from those on disk. It writes them, unless `only_checks` is set.
fn generate_files<'a>(
    only_checks: bool,
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    pending_cases: &[PendingCase],
) -> Result<Vec<Result<Vec<PathBuf>>>> {
    let problem = prepared.problem;
    let (reference, validators) = (judge.reference(prepared)?, judge.validators(problem)?);
    let needs_generator = pending_cases
        .iter()
        .any(|pending| pending.arguments.is_some());
    let generator = match &problem.staff_programs.generator {
        Some(tool) if needs_generator => Some(judge.tool(problem, tool)?),
        _ => None,
    };
    Ok(judge.stage("generating", pending_cases, |pending| {
        let place = pending.input.display();
        let input = match (pending.arguments, &generator) {
            (Some(arguments), Some(generator)) => judge.tool_output(generator, arguments, &[])?,
            (Some(_), None) => {
                return Err(usage!(
                    "{place}: there is no generator to make it with; add tools/generator.<ext>"
                ));
            }
            (None, _) if pending.input.exists() => {
                fs::read(&pending.input).reading(&pending.input)?
            }
            (None, _) => Vec::new(),
        };
        let mut case = Case::from_input(problem, input.clone(), &pending.input)?;
        case.setup = Setup::read(&pending.input)?;
        case.validator_args
            .extend(pending.tier.map(|tier| tier.to_string()));
        if let Validity::Invalid(cause) = judge.validate(problem, &validators, &case)? {
            return Err(usage!("{place} is invalid: {cause}"));
        }
        let answer = judge
            .answer(prepared, &reference, &case)
            .map_err(|error| match error {
                Error::Usage(cause) => usage!("{place}: {cause}"),
                fault => fault,
            })?;
        let writes = pending.input.with_extension("writes");
        let written = if pending.arguments.is_some() || !writes.exists() {
            answer.writes
        } else {
            Vec::new()
        };
        let mut files = Vec::from_iter(
            written
                .into_iter()
                .map(|file| (writes.join(file.name), file.bytes)),
        );
        files.extend(
            (!problem.task.interaction().is_live)
                .then(|| (pending.input.with_extension("ans"), answer.text)),
        );
        files.extend(pending.arguments.map(|_| (pending.input.clone(), input)));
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

/// The result of `grader generate` for one problem.
#[derive(Default)]
pub struct Generated {
    pub cases: usize,
    pub changed: Vec<PathBuf>,
    /// What is wrong with the problem's own programs or inputs.
    pub findings: Vec<String>,
}

/// Generates one problem's cases. With `only_checks`, it reports what would change and writes nothing.
pub fn generate<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
    only_checks: bool,
) -> Result<Generated> {
    let pending_cases = pending_cases(prepared.problem, judge);
    let mut generated = Generated {
        cases: pending_cases.len(),
        ..Generated::default()
    };
    if pending_cases.is_empty() {
        return Ok(generated);
    }
    for outcome in generate_files(only_checks, judge, prepared, &pending_cases)? {
        match outcome {
            Ok(files) => generated.changed.extend(files),
            Err(Error::Usage(finding)) => generated.findings.push(finding),
            Err(fault) => return Err(fault),
        }
    }
    Ok(generated)
}
