//! Turns the outcome that a framework reported for a test into a result: a verdict, a message for the staff and a hint
//! for the student.

use std::sync::LazyLock;

use regex::Regex;

use super::process::FinishedTest;
use crate::{
    build::{
        crash::Crash,
        suite::{
            Harness, Protocol,
            events::{Outcome, TestOutcome},
            lacking_name,
        },
    },
    error::Result,
    file_name::{base_name, stem},
    judge::{Attempt, Job, attempt::Run, job::Process, verdict::memory_refused},
    languages::framework::{ErrorCause, Runner},
    model::{CaseResult, Hint, LeaderboardEntry, SourceLine, Verdict},
    problem::suite::Test,
    sandbox::check_process_rlimit,
    syntax::{Scope, scopes},
    text,
};

const MAX_MESSAGE_BYTES: usize = 1500;

impl Job<'_, '_> {
    /// Returns the runner of the suite's framework.
    fn runner(&self) -> Option<&'static dyn Runner> {
        Some(self.prepared.problem.task.suite()?.framework.runner())
    }

    /// Returns advice on how to keep top-level code from running on import, if the error in `message` passed through
    /// such code in a student's file.
    fn advice_on_import(&self, message: &str) -> Option<Hint> {
        let advice = self.runner()?.advice_on_import()?;
        let (language, sources) = (self.executable.language, &self.executable.sources);
        let outermost = SourceLine::all_in(message, sources).last()?;
        let source = sources
            .iter()
            .find(|source| base_name(&source.name) == outermost.file())?;
        let is_in_function =
            |scope: &Scope| scope.function.is_some() && scope.lines.contains(&outermost.number());
        let is_top_level = !scopes(language.grammar()?, &source.text)
            .iter()
            .any(is_in_function);
        is_top_level.then(|| {
            Hint::from(outermost)
                .and(" runs as soon as the tests import the file; ")
                .and(advice)
        })
    }

    /// Returns the result of a test that ended in an uncaught exception: a CE for a syntax error in the student's code,
    /// and otherwise an RE. It returns a fault if the machine may be the cause.
    fn explain_error(&self, message: &str) -> Result<CaseResult> {
        self.rule_out_machine_fault(&Crash {
            words: message.to_owned(),
            ..Crash::default()
        })?;
        check_process_rlimit(message.as_bytes())?;
        let class = self.executable.exception_class(message);
        let cause = match (&class, self.runner()) {
            (Some(class), Some(runner)) => runner.cause_of_error(class.as_str()),
            _ => ErrorCause::Other,
        };
        let second_line = message.lines().nth(1).unwrap_or_default();
        let is_syntax =
            cause == ErrorCause::Syntax && self.executable.first_place(second_line).is_some();
        let advice = if is_syntax || cause == ErrorCause::Import {
            None
        } else {
            self.advice_on_import(message)
        };
        let mut hint = class.map_or("an exception".into(), Hint::from);
        hint = hint.at(self.executable.first_place(message));
        if let Some(suite) = self.prepared.problem.task.suite() {
            let first_line = message.lines().next().unwrap_or_default();
            let (language, sources) = (self.executable.language, &self.executable.sources);
            if let Some(lack) = lacking_name(suite, language, sources, first_line) {
                hint = hint.and("; ").and(lack);
            }
        }
        let mut message = message.to_owned();
        if let Some(advice) = advice {
            message += &format!("\n{}", advice.as_str());
            hint = hint.and("; ").and(advice);
        }
        let verdict = if is_syntax {
            Verdict::CompileError
        } else {
            Verdict::RuntimeError
        };
        Ok(CaseResult::hinted(verdict, hint).with_message(message))
    }

    /// Converts a reported outcome into a result. If the report has no message, one is taken from `printed`, the test's
    /// output.
    pub(super) fn result_from_outcome(
        &self,
        test_outcome: &TestOutcome,
        printed: &[u8],
        peak_bytes: u64,
    ) -> Result<CaseResult> {
        static COLOUR: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"\x1b\[[0-9;]*m"));
        let printed = String::from_utf8_lossy(printed);
        let last_printed = || {
            printed
                .lines()
                .rfind(|line| line.contains("FAIL"))
                .unwrap_or("the test failed")
        };
        let message = Some(test_outcome.message.trim())
            .filter(|message| !message.is_empty())
            .unwrap_or_else(last_printed);
        let message = text::excerpt(
            COLOUR.replace_all(message, "").as_bytes(),
            MAX_MESSAGE_BYTES,
        );
        let limits = self.limits();
        Ok(match test_outcome.outcome {
            Outcome::Pass => CaseResult::new("", Verdict::Accepted, ""),
            Outcome::Fail => CaseResult {
                hint: Some("an assertion failed".into()),
                ..Run::from_output(message.clone().into()).rejected(message)
            },
            Outcome::Error => self.explain_error(&message)?,
            Outcome::Skip => CaseResult::hinted(
                Verdict::WrongAnswer,
                "the test was skipped, so it has not passed",
            ),
            Outcome::Memory => {
                let bound = self.executable.memory_bound(limits);
                memory_refused(limits, bound, peak_bytes)
            }
            Outcome::Timeout => {
                CaseResult::hinted(Verdict::TimeLimit, "took longer than the test allows")
            }
        })
    }

    /// Judges a test that ran to its end, by its limits first and then by its reported outcome. The result's `score` is
    /// the one that the test gave itself, in the units of its weight.
    pub(super) fn judge_finished_test(
        &self,
        FinishedTest {
            test,
            test_outcome,
            process,
        }: FinishedTest,
    ) -> Result<Attempt> {
        let peak_bytes = process.finished.facts.peak_bytes;
        let mut run = self.interpret(process, true)?;
        run.environment_fault = run
            .environment_fault
            .or(run.refusals.excuse(test_outcome.message.as_bytes()));
        let mut result = match run.failure.take() {
            Some(over_limit) => return Ok(self.judged(run, over_limit)),
            None => self.result_from_outcome(&test_outcome, &run.debug, peak_bytes)?,
        };
        if test_outcome.outcome != Outcome::Pass
            && let Some(error_text) = test.error_text
        {
            (result.hint, result.for_staff_only) = (
                Some(Hint::known_to_student(text::visible(&error_text))),
                true,
            );
        }
        let score = if test_outcome.outcome == Outcome::Skip {
            None
        } else {
            test_outcome.score
        };
        let weight = test.weight.unwrap_or(0.0);
        if let Some(score) =
            score.filter(|&score| score < weight && test_outcome.outcome == Outcome::Pass)
        {
            result = CaseResult::hinted(Verdict::WrongAnswer, "the test gave a part of its points")
                .with_message(format!("the test gave {score} of {weight}"));
        }
        let mut attempt = self.judged(run, result);
        if attempt.result.verdict != Verdict::JudgeError {
            attempt.result.score = score;
            attempt.result.leaderboard = test.leaderboard.map(|(name, order)| {
                let value = test_outcome.measured;
                Box::new(LeaderboardEntry { name, value, order })
            });
        }
        Ok(attempt)
    }

    /// Judges a process that ended early. The attempt applies to the test that was running if `is_in_test`, and
    /// otherwise to the tests that could not start.
    pub(super) fn judge_early_end(
        &self,
        harness: &Harness,
        process: Process,
        is_in_test: bool,
    ) -> Result<Attempt> {
        let mut run = self.interpret(process, false)?;
        let mut result = run.failure.take().unwrap_or_else(|| {
            CaseResult::hinted(Verdict::RuntimeError, "the tests stopped early")
        });
        if !is_in_test && !matches!(harness.protocol, Protocol::Printed(_)) {
            const BEFORE: &str = "before the test could start: ";
            result.hint = result.hint.map(|hint| Hint::from(BEFORE).and(hint));
            result.message.insert_str(0, BEFORE);
        }
        Ok(self.judged(run, result))
    }
}

/// Returns the result of a test that no process reported: a CE if some file of tests did not build, and otherwise a WA.
pub fn unreported_result(harness: &Harness, test: &Test) -> CaseResult {
    let contains_test = |file: &str| text::words(&test.id).any(|word| word == stem(file));
    match harness
        .unbuilt
        .iter()
        .find(|unbuilt| contains_test(&unbuilt.file))
        .or(harness.unbuilt.first())
    {
        Some(unbuilt) => {
            const UNBUILT: &str = "the test does not build with this code";
            let errors = text::excerpt(unbuilt.words.as_bytes(), MAX_MESSAGE_BYTES);
            let hint = Hint::from(UNBUILT).and(unbuilt.hint.clone());
            CaseResult::hinted(Verdict::CompileError, hint)
                .with_message(format!("{UNBUILT}:\n{errors}"))
        }
        None => CaseResult::hinted(
            Verdict::WrongAnswer,
            "the test did not run with this code, so it has not passed",
        ),
    }
}

/// Returns the result of a test that comes after the point at which the run ended.
pub fn unreached_result() -> CaseResult {
    CaseResult::hinted(
        Verdict::RuntimeError,
        "the run ended before this test was reached",
    )
}
