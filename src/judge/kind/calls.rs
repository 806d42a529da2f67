//! A class or functions that a driver calls.

use super::{Answer, Attempt, Job, Judge, Kind, Prepared, Run, by_method, replies};
use crate::{
    check::{Form, Loose, Rule, answer_lines, diff, loose, values},
    error::{Result, fault},
    judge::attempt::accepted,
    language::{Driver, Mode},
    model::{CaseResult, Verdict},
    problem::{
        Case, Checker, Problem, Script, Worth,
        calls::parse_answers,
        interface::{Interface, Slot},
    },
};

pub struct Calls;

/// One case's answers beside a program's.
pub struct Comparison<'c> {
    pub interface: &'c Interface,
    pub script: &'c Script,
    rule: Rule,
    /// For each answer, its step and where it comes from.
    slots: Vec<(usize, Slot<'c>)>,
    expected: Vec<&'c [u8]>,
    actual: Vec<&'c [u8]>,
}

pub fn parts_of<'c>(problem: &'c Problem, case: &'c Case) -> Result<(&'c Interface, &'c Script)> {
    problem
        .task
        .interface
        .as_ref()
        .zip(case.script.as_deref())
        .ok_or_else(|| fault!("the case {} has no calls", case.name))
}

impl<'c> Comparison<'c> {
    pub fn new(
        problem: &'c Problem,
        case: &'c Case,
        rule: Rule,
        [expected, actual]: [&'c [u8]; 2],
    ) -> Result<Self> {
        let (interface, script) = parts_of(problem, case)?;
        Ok(Self {
            interface,
            script,
            rule,
            slots: script.slots(interface).collect(),
            expected: answer_lines(expected),
            actual: answer_lines(actual),
        })
    }

    fn is_same(&self, index: usize) -> bool {
        let form = match self.slots.get(index) {
            Some((_, Slot::Printed)) => Form::Printed,
            Some((_, slot)) if slot.kind().item().is_some() => Form::Sequence,
            _ => Form::Other,
        };
        let both = self.expected.get(index).zip(self.actual.get(index));
        both.is_some_and(|(wanted, given)| self.rule.accepts_answer(wanted, given, form))
    }

    /// Those that are wrong, lacking or too many.
    fn wrong(&self) -> impl Iterator<Item = usize> {
        (0..self.expected.len().max(self.actual.len())).filter(|&index| !self.is_same(index))
    }

    fn step_of(&self, index: usize) -> Option<usize> {
        self.slots.get(index).map(|&(step, _)| step)
    }

    fn diff(&self, first: usize) -> String {
        let label = |index: usize| Some(self.script.steps[self.step_of(index)?].place());
        diff::of_answers(
            |index| self.is_same(index),
            &self.expected,
            &self.actual,
            first,
            label,
        )
    }

    /// The message and the hint for a wrong answer.
    fn words(&self, index: usize) -> (String, Option<String>) {
        let Some(&(step, slot)) = self.slots.get(index) else {
            return ("there are more answers than calls".into(), None);
        };
        let step = &self.script.steps[step];
        let (method, [wanted, given]) = (
            &self.interface.methods[step.method].name,
            diff::answers_at(&self.expected, &self.actual, index),
        );
        let (did, hint) = match slot {
            Slot::Returned(_) => ("returned".into(), "returned a wrong value".into()),
            Slot::Printed => ("printed".into(), "printed the wrong text".into()),
            Slot::Changed(parameter) => (
                format!("left {} as", parameter.name),
                format!("left a wrong value in {}", parameter.name),
            ),
        };
        (
            format!("{} {did} {given}, expected {wanted}", step.place()),
            Some(format!("{method} {hint}")),
        )
    }

    /// For each method, the first of the finished calls that went wrong, with its message.
    pub fn mistakes(&self, run: &Run) -> Vec<(usize, String)> {
        let mut seen = std::collections::BTreeSet::new();
        let mut is_first =
            |step: usize| step < run.finished_steps && seen.insert(self.script.steps[step].method);
        let wrong = self.wrong().filter_map(|index| {
            Some((
                self.step_of(index).filter(|&step| is_first(step))?,
                self.words(index).0,
            ))
        });
        let mut mistakes = Vec::from_iter(wrong);
        mistakes.extend(
            run.misthrown
                .iter()
                .filter(|(step, _)| is_first(*step))
                .map(|(step, what)| (*step, misthrown(self.script, *step, what))),
        );
        mistakes.sort();
        mistakes
    }
}

fn misthrown(script: &Script, step: usize, what: &str) -> String {
    format!("{}, but it {what}", script.steps[step].place())
}

impl Kind for Calls {
    fn run(&self, job: Job) -> Result<Run> {
        let (interface, script) = parts_of(job.prepared.problem, job.case)?;
        if job.executable.language.driver == Some(Driver::C)
            && script.steps.iter().any(|step| step.throws.is_some())
        {
            return Err(fault!(
                "this case expects an exception, and C has none; leave C out with `languages`, or grade it by hand"
            ));
        }
        let process = job.execute(
            if interface.prints() {
                Mode::Printing
            } else {
                Mode::Calls
            },
            &script.wire,
        )?;
        let replied = replies::read(
            interface,
            script,
            job.reports(&process.finished).unwrap_or_default(),
            &process.finished.stdout,
        );
        let finished = replied.finished_steps;
        let mut run = Run {
            output: replied.output,
            finished_steps: finished,
            misthrown: replied.misthrown,
            ..job.read(process, finished == script.steps.len())?
        };
        run.debug.splice(0..0, replied.debug);
        if let Some((failure, step)) = run.failure.as_mut().zip(script.steps.get(finished))
            && script.flushes_each_call
            && failure.verdict != Verdict::JudgeError
        {
            run.failed_step = Some(finished);
            // Where a limit strikes depends on the machine, and the report must not.
            if failure.verdict == Verdict::RuntimeError
                && (step.line > 0 || interface.class.is_some())
            {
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
        let ((interface, script), answer) = (parts_of(prepared.problem, case)?, case.answer()?);
        let mut wrong = None;
        match case.checker {
            Checker::Program { .. } if run.misthrown.is_empty() => {
                return judge.ask_checkers(prepared, case, run);
            }
            Checker::BuiltIn(rule)
                if *answer != run.output || rule == Rule::Loose(Loose::Regex) =>
            {
                let comparison =
                    Comparison::new(prepared.problem, case, rule, [&answer, &run.output])?;
                wrong = comparison.wrong().next().map(|first| {
                    let (message, hint) = comparison.words(first);
                    (
                        comparison.step_of(first),
                        CaseResult {
                            hint,
                            diff: Some(comparison.diff(first)),
                            ..run.rejected(message)
                        },
                    )
                });
            }
            _ => {}
        }
        let is_first = |(step, _): &&(usize, String)| {
            wrong
                .as_ref()
                .and_then(|(other, _)| *other)
                .is_none_or(|other| *step < other)
        };
        if let Some((step, what)) = run.misthrown.first().filter(is_first) {
            let hint = Some(format!(
                "{} did not throw as it should: it {what}",
                interface.methods[script.steps[*step].method].name
            ));
            wrong = Some((
                Some(*step),
                CaseResult {
                    hint,
                    output_hash: None,
                    ..run.rejected(misthrown(script, *step, what))
                },
            ));
        }
        let result;
        (run.failed_step, result) = wrong.unwrap_or((None, accepted()));
        Ok(result)
    }

    fn attempt(&self, job: Job) -> Result<Attempt> {
        let mut attempt = job
            .judge
            .judge_run(job.prepared, job.case, self.run(job)?)?;
        if job.case.worth == Worth::ByMethod
            && ![Verdict::Accepted, Verdict::JudgeError].contains(&attempt.result.verdict)
        {
            by_method::apportion(job, &mut attempt)?;
        }
        Ok(attempt)
    }

    fn answer(&self, job: Job, run: Run) -> Result<Answer, String> {
        let (interface, script) =
            parts_of(job.prepared.problem, job.case).map_err(|error| error.to_string())?;
        if let Some((step, what)) = run.misthrown.first() {
            return Err(misthrown(script, *step, what));
        }
        let slots = script
            .slots(interface)
            .map(|(step, slot)| (script.steps[step].line, script.steps[step].method, slot));
        let answers = parse_answers(interface, slots, &String::from_utf8_lossy(&run.output))
            .map_err(|errors| errors[0].1.clone())?;
        let is_pattern = |slot: Slot| {
            slot == Slot::Printed && job.case.checker == Checker::BuiltIn(Rule::Loose(Loose::Regex))
        };
        let line = |(answer, (_, slot)): (String, (usize, Slot))| match is_pattern(slot)
            .then(|| values::parse(answer.as_bytes()))
            .flatten()
        {
            Some(serde_json::Value::String(text)) => {
                format!(
                    "{}\n",
                    serde_json::Value::from(String::from_utf8_lossy(&loose::escaped(
                        text.as_bytes()
                    )))
                )
            }
            _ => answer + "\n",
        };
        let text = String::from_iter(answers.into_iter().zip(script.slots(interface)).map(line));
        Ok(Answer {
            text: text.into_bytes(),
            writes: Vec::new(),
        })
    }

    fn difference(
        &self,
        problem: &Problem,
        case: &Case,
        first: &[u8],
        second: &[u8],
    ) -> Option<String> {
        let comparison = Comparison::new(
            problem,
            case,
            case.checker.between_outputs(),
            [first, second],
        )
        .ok()?;
        comparison
            .wrong()
            .next()
            .map(|first| comparison.diff(first))
    }
}
