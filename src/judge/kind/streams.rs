//! A program that reads standard input and prints its answer.

use super::{Job, Judge, Kind, Prepared, Run};
use crate::{
    check::{Rule, diff},
    error::Result,
    judge::attempt::accepted,
    language::Mode,
    model::CaseResult,
    problem::{Case, Checker},
};

pub struct Streams;

impl Kind for Streams {
    fn run(&self, job: Job) -> Result<Run> {
        job.read(job.execute(Mode::Stdio, &job.case.input()?)?, true)
    }

    fn check<'a>(
        &self,
        judge: &Judge<'a>,
        prepared: &Prepared<'a>,
        case: &Case,
        run: &mut Run,
    ) -> Result<CaseResult> {
        let Checker::BuiltIn(rule) = &case.checker else {
            return judge.ask_checkers(prepared, case, run);
        };
        let answer = case.answer()?;
        Ok(rule
            .compare(&answer, &run.output)
            .map_or_else(accepted, |mismatch| {
                let (message, diff) =
                    diff::of_text(&answer, &run.output, mismatch, rule.counts_spaces());
                CaseResult {
                    diff: Some(diff),
                    ..run.rejected(message)
                }
            }))
    }

    fn difference(&self, case: &Case, first: &[u8], second: &[u8]) -> Option<String> {
        let rule = case.checker.between_outputs();
        Some(
            diff::of_text(
                first,
                second,
                rule.compare(first, second)?,
                rule == Rule::Exact,
            )
            .1,
        )
    }
}
