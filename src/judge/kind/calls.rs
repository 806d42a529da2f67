//! The kind of test in which a driver calls the student's class or functions.
//!
//! A case is a script of calls. The driver reports what each call returned, printed or threw, and those reports are
//! compared with the case's answers.

use serde_json::Value;

use super::{
    Answer, Attempt, Job, Judge, Kind, Prepared, Run, by_method,
    comparison::{Comparison, misthrown_message},
    driver_time, replies,
};
use crate::{
    build::Mode,
    check::{Loose, Rule, loose, values},
    error::{Result, fault},
    judge::attempt::accepted,
    languages::{Language, built_in::Exceptions},
    model::{CaseResult, Hint, Question, QuestionKind, Verdict},
    problem::{
        Case, Checker, Problem, Script, Worth,
        answers::Answers,
        interface::{Interface, Slot},
    },
    sandbox::Input,
};

/// The [`Kind`] of a problem with an interface.
pub struct Calls;

/// Returns the problem's interface and the case's script of calls, or a fault if either is missing.
pub fn interface_and_script<'c>(
    problem: &'c Problem,
    case: &'c Case,
) -> Result<(&'c Interface, &'c Script)> {
    problem
        .task
        .interface()
        .zip(case.script.as_deref())
        .ok_or_else(|| fault!("the case {} has no calls", case.name))
}

/// Returns a question if a call threw the wrong exception, and all the exceptions that the case allows belong to other
/// languages.
fn foreign_exception_doubt(job: Job, run: &Run) -> Result<Option<Box<Question>>> {
    let (_, script) = interface_and_script(job.prepared.problem, job.case)?;
    let (language, languages) = (job.executable.language, job.judge.builder.languages);
    let last_part = |class: &str| class.rsplit(['.', ':']).next().map(str::to_owned);
    let has = |language: &Language, name: &str| {
        language
            .exceptions
            .iter()
            .any(|exception| last_part(exception) == last_part(name))
    };
    let is_foreign = |name: &String| {
        !has(language, name) && languages.all().iter().any(|other| has(other, name))
    };
    for (step, _) in run
        .misthrown
        .iter()
        .filter(|(_, what)| what != replies::THREW_NOTHING)
    {
        let steps = script.steps()?;
        let names = steps.at(*step).throws.unwrap_or_default();
        if !names.is_empty() && names.iter().all(is_foreign) {
            let text = format!(
                "a call must throw {}, which {} does not have; add its own class after `throws`, or leave it out with `languages`",
                names.join(" or "),
                language.name
            );
            return Ok(Some(
                Question::new(QuestionKind::ProblemSetting, text).into(),
            ));
        }
    }
    Ok(None)
}

impl Kind for Calls {
    fn run(&self, job: Job) -> Result<Run> {
        let (interface, script) = interface_and_script(job.prepared.problem, job.case)?;
        let language = job.executable.language;
        if language
            .calls()
            .is_some_and(|calls| calls.exceptions() == Exceptions::None)
            && script.expects_exceptions()
        {
            return Err(fault!(
                "this case expects an exception, and {0} has none; leave {0} out with `languages`, or grade it by hand",
                language.name
            ));
        }
        let process = job.execute(
            if interface.prints() {
                Mode::Printing
            } else {
                Mode::Calls
            },
            Input::filled(|take| script.stream_wire(take))?,
        )?;
        let replied = replies::read(
            interface,
            &script.steps()?,
            job.reports(&process.finished).unwrap_or_default(),
            &process.finished.stdout,
        );
        let finished = replied.finished_steps;
        let mut run = Run {
            output: replied.output,
            finished_steps: finished,
            misthrown: replied.misthrown,
            ..job.interpret(process, finished == script.calls)?
        };
        run.debug.splice(0..0, replied.debug);
        if let Some(failure) = &mut run.failure
            && finished < script.calls
            && script.flushes_each_call()
            && failure.verdict != Verdict::JudgeError
        {
            run.failed_step = Some(finished);
            // Where a limit strikes depends on the machine, and the report must not.
            if failure.verdict == Verdict::RuntimeError {
                let listing = script.listing()?;
                if listing.steps.at(finished).line > 0 || interface.class.is_some() {
                    failure.message = format!("{}: {}", listing.place(finished), failure.message);
                }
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
        let ((interface, script), answer) = (
            interface_and_script(prepared.problem, case)?,
            case.answer()?,
        );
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
                    let (message, hint) = comparison.describe_wrong_answer(first);
                    (
                        first.slot.map(|(step, _)| step),
                        CaseResult {
                            hint,
                            diff: Some(comparison.diff(first)),
                            doubt: comparison.rounding_doubt(),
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
            let listing = script.listing()?;
            let method = &interface.methods[listing.steps.at(*step).method].name;
            let hint = Some(Hint::known_to_student(method).and(" did not throw as it should"));
            wrong = Some((
                Some(*step),
                CaseResult {
                    hint,
                    output_hash: None,
                    ..run.rejected(misthrown_message(&listing, *step, what))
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
        if attempt.result.verdict == Verdict::WrongAnswer && attempt.result.doubt.is_none() {
            attempt.result.doubt = foreign_exception_doubt(job, &attempt.run)?;
        }
        if attempt.result.verdict == Verdict::TimeLimit {
            driver_time::check_timeout(job, job.case.worth)?;
        }
        if job.case.worth == Worth::ByMethod
            && ![Verdict::Accepted, Verdict::JudgeError].contains(&attempt.result.verdict)
        {
            by_method::blame_methods(job, &mut attempt)?;
        }
        Ok(attempt)
    }

    fn answer(&self, job: Job, run: Run) -> Result<Answer, String> {
        let (interface, script) = interface_and_script(job.prepared.problem, job.case)
            .map_err(|error| error.to_string())?;
        let listing = script.listing().map_err(|error| error.to_string())?;
        if let Some((step, what)) = run.misthrown.first() {
            return Err(misthrown_message(&listing, *step, what));
        }
        let (output, mut text) = (String::from_utf8_lossy(&run.output), Vec::new());
        let mut answers = Answers::new(interface, &output);
        let are_patterns = job.case.checker == Checker::BuiltIn(Rule::Loose(Loose::Regex));
        for (step, slot) in listing.steps.slots(interface) {
            let (step, start) = (listing.steps.at(step), text.len());
            answers.take(step.line, step.method, slot, &mut text);
            if are_patterns
                && slot == Slot::Printed
                && let Some(Value::String(printed)) = values::parse(&text[start..])
            {
                let pattern = loose::escaped(printed.as_bytes());
                let line = format!("{}\n", Value::from(String::from_utf8_lossy(&pattern)));
                text.splice(start.., line.bytes());
            }
        }
        answers.finish().map_err(|errors| errors[0].1.clone())?;
        Ok(Answer {
            text,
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
