//! `grader generate`

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::Args;

use super::{Outcome, options::Shared};
use crate::{
    Workspace,
    cache::replace_file,
    error::{AtPath, Error, Result, usage},
    judge::{Judge, Prepared, Validity},
    problem::{Case, Loading, Problem, inputs_without_answers},
    text::count,
    ui,
};

/// Rebuild the generated cases, and fill in missing answers from the reference
#[derive(Args, Default)]
#[command(after_help = "Examples:
  grader generate
  grader generate --problem boardgame --check")]
pub struct Generate {
    /// Only this problem (repeatable; all by default)
    #[arg(long = "problem", short, value_name = "NAME")]
    pub problems: Vec<String>,
    /// Only this tier (repeatable; also a range such as 1-3)
    #[arg(long = "tier", short, value_name = "N", value_parser = super::options::parse_tiers)]
    pub tiers: Vec<super::options::Tiers>,
    /// Write nothing, and exit with 1 if anything would change
    #[arg(long)]
    pub check: bool,
    /// How many programs run at once
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    pub jobs: Option<u16>,
    /// Run the problem's programs unconfined
    #[arg(long)]
    pub no_sandbox: bool,
}

/// A case that needs its answer, and with `arguments` its input too.
struct Order<'p> {
    input: PathBuf,
    tier: Option<usize>,
    arguments: Option<&'p str>,
}

/// Answers that people wrote are never replaced: `grader verify` holds them against the reference.
fn orders<'p>(problem: &'p Problem, judge: &Judge) -> Result<Vec<Order<'p>>> {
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
        for input in inputs_without_answers(&folder)? {
            if orders.iter().all(|order| order.input != input) {
                orders.push(Order {
                    input,
                    tier,
                    arguments: None,
                });
            }
        }
    }
    Ok(orders)
}

impl Generate {
    /// The files that differ from what is on disk, which it writes unless only checking.
    fn fulfil<'a>(
        &self,
        judge: &Judge<'a>,
        prepared: &Prepared<'a>,
        orders: &[Order],
    ) -> Result<Vec<Result<Vec<PathBuf>>>> {
        let problem = prepared.problem;
        let (reference, validators) = (judge.reference(prepared)?, judge.validators(problem)?);
        let generator = problem
            .generator
            .as_ref()
            .filter(|_| orders.iter().any(|order| order.arguments.is_some()))
            .map(|tool| judge.tool(tool))
            .transpose()?;
        Ok(judge.stage("generating", orders, |order| {
            let place = order.input.display();
            let input = match (order.arguments, &generator) {
                (Some(arguments), Some(generator)) => {
                    judge.tool_output(generator, arguments, &[])?
                }
                (Some(_), None) => {
                    return Err(usage!(
                        "{place}: there is no generator to make it with; add tools/generator.<ext>"
                    ));
                }
                (None, _) => fs::read(&order.input).reading(&order.input)?,
            };
            let mut case = Case::from_input(problem, input.clone(), &order.input)?;
            case.validator_args
                .extend(order.tier.map(|tier| tier.to_string()));
            if let Validity::Invalid(cause) = judge.validate(problem, &validators, &case)? {
                return Err(usage!("{place} is invalid: {cause}"));
            }
            let answer =
                judge
                    .answer(prepared, &reference, &case)
                    .map_err(|error| match error {
                        Error::Usage(cause) => usage!("{place}: {cause}"),
                        fault => fault,
                    })?;
            let files = [
                (order.input.with_extension("ans"), answer),
                (order.input.clone(), input),
            ];
            let changed = files
                .into_iter()
                .filter(|(path, bytes)| fs::read(path).ok().as_ref() != Some(bytes));
            changed
                .map(|(path, bytes)| {
                    if self.check {
                        Ok(path)
                    } else {
                        replace_file(&path, &bytes).map(|()| path)
                    }
                })
                .collect()
        }))
    }

    pub fn execute(self) -> Result<Outcome> {
        let mut workspace = Workspace::select(
            Path::new(""),
            &self.problems,
            &Loading {
                without_cases: true,
                ..Loading::default()
            },
        )?;
        for package in workspace
            .problems
            .extract_if(.., |problem| problem.is_package)
        {
            ui::say(format!(
                "{}: a Kattis package, which is left as it is",
                package.name
            ));
        }
        if !self.check {
            workspace.refuse_built_in()?;
        }
        let shared = Shared {
            tiers: self.tiers.clone(),
            jobs: self.jobs,
            no_sandbox: self.no_sandbox,
            ..Shared::default()
        };
        let grading = shared.grading(&workspace, false)?;
        let judge = grading.judge()?;
        let (mut findings, mut has_changes) = (Vec::new(), false);
        for prepared in grading.prepared() {
            let orders = orders(prepared.problem, &judge)?;
            let mut changed = Vec::new();
            for outcome in if orders.is_empty() {
                Vec::new()
            } else {
                self.fulfil(&judge, &prepared, &orders)?
            } {
                match outcome {
                    Ok(files) => changed.extend(files),
                    Err(Error::Usage(finding)) => findings.push(finding),
                    Err(fault) => return Err(fault),
                }
            }
            changed.iter().filter(|_| self.check).for_each(|path| {
                ui::say(crate::text::visible_line(format!(
                    "{} would change",
                    path.display()
                )))
            });
            let verb = if self.check {
                "would change"
            } else {
                "written"
            };
            ui::say(format!(
                "{}: {} made, {} {verb}",
                prepared.problem.name,
                count(orders.len(), "case"),
                count(changed.len(), "file")
            ));
            has_changes |= !changed.is_empty();
        }
        findings.dedup();
        crate::error::refuse_all(findings)?;
        Ok(Outcome::of(false, self.check && has_changes))
    }
}
