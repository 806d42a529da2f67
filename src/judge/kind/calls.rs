//! A class whose methods a driver calls.

use super::{Job, Judge, Kind, Prepared, Run};
use crate::{
    check::{self, diff},
    error::{Result, fault},
    judge::attempt::accepted,
    language::Mode,
    model::{CaseResult, Verdict},
    problem::{Case, Checker, Script, calls::parse_answers},
};

pub struct Calls;

/// The answers among a driver's lines, and how many calls it finished.
pub fn answers_in(script: &Script, lines: &[u8]) -> (Vec<u8>, usize) {
    let finished = || {
        lines
            .split_inclusive(|&byte| byte == b'\n')
            .filter(|line| line.ends_with(b"\n"))
    };
    let answers = finished()
        .zip(&script.steps)
        .filter(|(_, step)| step.returns)
        .flat_map(|(line, _)| line);
    (answers.copied().collect(), finished().count())
}

fn script_of(case: &Case) -> Result<&Script> {
    case.script
        .as_deref()
        .ok_or_else(|| fault!("the case {} has no calls", case.name))
}

impl Kind for Calls {
    fn run(&self, job: Job) -> Result<Run> {
        let script = script_of(job.case)?;
        let process = job.execute(Mode::Calls, &script.wire)?;
        let (output, finished_calls) =
            answers_in(script, job.reports(&process.finished).unwrap_or_default());
        let mut run = Run {
            output,
            ..job.read(process, finished_calls >= script.steps.len())?
        };
        if let Some((failure, step)) = run.failure.as_mut().zip(script.steps.get(finished_calls))
            && script.flushes_each_call
            && failure.verdict != Verdict::JudgeError
        {
            run.failed_step = Some(finished_calls);
            // Where a limit strikes depends on the machine, and the report must not.
            if failure.verdict == Verdict::RuntimeError {
                failure.message = format!("{}: {}", step.place(), failure.message);
            }
        }
        Ok(run)
    }

    fn check<'a>(
        &self,
        judge: &Judge<'a>,
        prepared: &Prepared<'a>,
        case: &Case,
        run: &mut Run,
    ) -> Result<CaseResult> {
        let Checker::BuiltIn(rule) = case.checker else {
            return judge.ask_checkers(prepared, case, run);
        };
        let (script, answer) = (script_of(case)?, case.answer()?);
        let Some(first) = rule.compare_answers(&answer, &run.output) else {
            return Ok(accepted());
        };
        let (expected, actual) = (
            check::answer_lines(&answer),
            check::answer_lines(&run.output),
        );
        let queries: Vec<_> = script
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.returns)
            .collect();
        let label = |index: usize| queries.get(index).map(|(_, step)| step.place());
        let [wanted, given] = diff::answers_at(&expected, &actual, first);
        let method = queries
            .get(first)
            .and_then(|(_, step)| step.shown.split(' ').next());
        let message =
            label(first).map(|call| format!("{call} returned {given}, expected {wanted}"));
        run.failed_step = queries.get(first).map(|&(step, _)| step);
        Ok(CaseResult {
            hint: method.map(|method| format!("{method} returned a wrong value")),
            diff: Some(diff::of_answers(rule, &expected, &actual, first, label)),
            ..run.rejected(message.unwrap_or("there are more answers than calls".into()))
        })
    }

    fn answer(&self, job: Job, run: Run) -> Result<Vec<u8>, String> {
        let Some((interface, script)) = job
            .prepared
            .problem
            .task
            .interface
            .as_ref()
            .zip(job.case.script.as_ref())
        else {
            return Ok(run.output);
        };
        let queries = script.queries().map(|step| (step.line, step.method));
        let answers = parse_answers(interface, queries, &String::from_utf8_lossy(&run.output))
            .map_err(|errors| errors[0].1.clone())?;
        Ok(answers
            .into_iter()
            .flat_map(|line| (line + "\n").into_bytes())
            .collect())
    }

    fn difference(&self, case: &Case, first: &[u8], second: &[u8]) -> Option<String> {
        let rule = case.checker.between_outputs();
        let labels = Vec::from_iter(case.script.as_ref()?.queries().map(|step| step.place()));
        let at = rule.compare_answers(first, second)?;
        Some(diff::of_answers(
            rule,
            &check::answer_lines(first),
            &check::answer_lines(second),
            at,
            |index| labels.get(index).cloned(),
        ))
    }
}
