//! From what a framework told of a test to its verdict, and to the words for staff and for the student.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    events::{Outcome, Told},
    sitting::Ended,
};
use crate::{
    error::Result,
    file_name::stem,
    judge::{Attempt, Job, attempt::Run, job::Process, verdict::memory_refused},
    language::{
        crash::{Crash, exception_name},
        suite::{Harness, Protocol},
    },
    model::{CaseResult, LeaderboardEntry, Verdict},
    problem::suite::Test,
    sandbox::check_process_ceiling,
    text,
};

const MOST_MESSAGE_BYTES: usize = 1500;

fn plainly(verdict: Verdict, words: &str) -> CaseResult {
    CaseResult {
        hint: Some(words.to_owned()),
        ..CaseResult::new("", verdict, words)
    }
}

impl Job<'_, '_> {
    fn explain_error(&self, message: &str) -> Result<CaseResult> {
        // These name only what the student should have written.
        static LACK: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(
                r"^\w+: (cannot import name '\w+' from '[\w.]+'|No module named '[\w.]+'|(module '[\w.]+'|'\w+' object) has no attribute '\w+')",
            )
        });
        self.clear_the_machine(&Crash {
            words: message.to_owned(),
            ..Crash::default()
        })?;
        check_process_ceiling(message.as_bytes())?;
        let what = LACK
            .find(message)
            .map(|lack| lack.as_str())
            .or(exception_name(message))
            .unwrap_or("an exception");
        let place = self.executable.first_place(message);
        let is_syntax = ["SyntaxError", "IndentationError", "TabError"].contains(&what)
            && self
                .executable
                .first_place(message.lines().nth(1).unwrap_or_default())
                .is_some();
        Ok(CaseResult {
            hint: Some(place.map_or(what.to_owned(), |place| format!("{what} at {place}"))),
            ..CaseResult::new(
                "",
                if is_syntax {
                    Verdict::CompileError
                } else {
                    Verdict::RuntimeError
                },
                message,
            )
        })
    }

    /// `printed` stands in for a message that the framework only printed.
    pub(super) fn result_of(
        &self,
        told: &Told,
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
        let message = Some(told.message.trim())
            .filter(|words| !words.is_empty())
            .unwrap_or_else(last_printed);
        let message = text::excerpt(
            COLOUR.replace_all(message, "").as_bytes(),
            MOST_MESSAGE_BYTES,
        );
        let limits = self.limits();
        Ok(match told.outcome {
            Outcome::Pass => CaseResult::new("", Verdict::Accepted, ""),
            Outcome::Fail => CaseResult {
                hint: Some("an assertion failed".into()),
                ..Run::of_output(message.clone().into()).rejected(message)
            },
            Outcome::Error => self.explain_error(&message)?,
            Outcome::Skip => plainly(
                Verdict::WrongAnswer,
                "the test was skipped, so it has not passed",
            ),
            Outcome::Memory => {
                let bound = self.executable.memory_bound(limits);
                plainly(
                    Verdict::MemoryLimit,
                    &memory_refused(limits, bound, peak_bytes),
                )
            }
            Outcome::Timeout => plainly(Verdict::TimeLimit, "took longer than the test allows"),
        })
    }

    /// Its `score` is the test's own, in the units of its weight.
    pub(super) fn attempt_of(
        &self,
        Ended {
            test,
            told,
            process,
        }: Ended,
    ) -> Result<Attempt> {
        let peak_bytes = process.finished.facts.peak_bytes;
        let mut run = self.read(process, true)?;
        run.excuse = run.excuse.or(run.refusals.excuse(told.message.as_bytes()));
        let mut result = match run.failure.take() {
            Some(over_limit) => return Ok(self.judged(run, over_limit)),
            None => self.result_of(&told, &run.debug, peak_bytes)?,
        };
        if let Some(words) = test.error_text.filter(|_| told.outcome != Outcome::Pass) {
            (result.hint, result.for_staff_only) = (Some(text::visible(&words)), true);
        }
        let score = told.score.filter(|_| told.outcome != Outcome::Skip);
        let weight = test.weight.unwrap_or(0.0);
        if let Some(score) = score.filter(|&score| score < weight && told.outcome == Outcome::Pass)
        {
            result = plainly(
                Verdict::WrongAnswer,
                &format!("the test gave {score} of {weight}"),
            );
        }
        let mut attempt = self.judged(run, result);
        if attempt.result.verdict != Verdict::JudgeError {
            attempt.result.score = score;
            attempt.result.leaderboard = test.leaderboard.map(|(name, order)| {
                let value = told.measured;
                Box::new(LeaderboardEntry { name, value, order })
            });
        }
        Ok(attempt)
    }

    /// For the test or tests that a process's end has cost.
    pub(super) fn attempt_of_stop(
        &self,
        harness: &Harness,
        process: Process,
        is_in_test: bool,
    ) -> Result<Attempt> {
        let mut run = self.read(process, false)?;
        let mut result = run
            .failure
            .take()
            .unwrap_or_else(|| plainly(Verdict::RuntimeError, "the tests stopped early"));
        if !is_in_test && !matches!(harness.protocol, Protocol::Printed(_)) {
            for words in result.hint.iter_mut().chain([&mut result.message]) {
                words.insert_str(0, "before the test could start: ");
            }
        }
        // There the log is not this test's alone.
        if !is_in_test || matches!(harness.protocol, Protocol::Printed(_)) {
            result.for_staff_only = true;
        }
        Ok(self.judged(run, result))
    }
}

/// For a test that no process told of.
pub fn absent(harness: &Harness, test: &Test) -> CaseResult {
    let is_its = |file: &str| text::words(&test.id).any(|word| word == stem(file));
    match harness
        .unbuilt
        .iter()
        .find(|unbuilt| is_its(&unbuilt.file))
        .or(harness.unbuilt.first())
    {
        Some(unbuilt) => {
            let told = |words: &str| {
                format!(
                    "the test does not build with this code:\n{}",
                    text::excerpt(words.as_bytes(), MOST_MESSAGE_BYTES)
                )
            };
            CaseResult {
                hint: Some(told(&unbuilt.hint)),
                for_staff_only: true,
                ..CaseResult::new("", Verdict::CompileError, told(&unbuilt.words))
            }
        }
        None => plainly(
            Verdict::WrongAnswer,
            "the test did not run with this code, so it has not passed",
        ),
    }
}

pub fn unreached() -> CaseResult {
    plainly(
        Verdict::RuntimeError,
        "the run ended before this test was reached",
    )
}
