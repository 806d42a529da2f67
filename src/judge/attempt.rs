//! The record of what one program did on one case: a [`Run`] before it is judged, and an [`Attempt`] afterwards.

use std::time::Duration;

use tempfile::TempDir;

use crate::{
    cache::Key,
    check,
    error::Error,
    model::{CaseResult, Verdict},
    problem::{Case, Worth},
    sandbox::Refusals,
    text,
};

/// The most debug output that a result keeps.
const MAX_DEBUG_BYTES: usize = 2000;
/// A passed case keeps only this much of its debug output, so that programs that print a lot do not swell the report.
const MAX_DEBUG_OF_PASS: usize = 200;

/// The time and memory that a run used, and the conditions under which they were measured.
#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub time: Duration,
    /// The part of `time` that was spent computing and not sleeping.
    pub cpu: Duration,
    pub peak_bytes: u64,
    /// Whether the case was run again alone, because the machine may have disturbed the first run.
    pub is_rerun: bool,
    /// Whether the run waited a long time for a CPU core.
    pub was_crowded: bool,
}

impl Usage {
    /// Combines two usages by taking the larger of each measurement.
    pub fn max_with(self, other: Self) -> Self {
        Self {
            time: self.time.max(other.time),
            cpu: self.cpu.max(other.cpu),
            peak_bytes: self.peak_bytes.max(other.peak_bytes),
            is_rerun: self.is_rerun || other.is_rerun,
            was_crowded: self.was_crowded || other.was_crowded,
        }
    }
}

/// What a program produced on one case, before its output is checked.
#[derive(Debug, Default)]
pub struct Run {
    /// The output to check. In a problem with calls, it has one JSON value a line.
    pub output: Vec<u8>,
    /// Other readings of what a program printed on a terminal, which keep some of the text that `output` lacks as prompts.
    pub with_prompts: Vec<Vec<u8>>,
    /// The output without prompts that end in a line break, if the program may have printed any.
    pub without_prompt_lines: Option<Vec<u8>>,
    /// Whether the program read its input from a terminal without showing any prompt.
    pub lacks_prompts: bool,
    /// The result of a run that failed before any check, such as by a crash or a timeout.
    pub failure: Option<CaseResult>,
    /// `None` if no program ran, because the student handed in the output itself.
    pub usage: Option<Usage>,
    /// Text that is shown but not checked, such as standard error.
    pub debug: Vec<u8>,
    /// The index of the call that went wrong, where that is known.
    pub failed_step: Option<usize>,
    /// Whether this is a timeout that a busy machine may have caused. Such a result is not cached.
    pub is_unconfirmed: bool,
    /// Something that the machine or the sandbox denied the run. If the run fails, this fault replaces its verdict.
    pub environment_fault: Option<Error>,
    /// The operations that the sandbox refused.
    pub refusals: Refusals,
    /// Whether the program wrote to any file.
    pub has_written: bool,
    /// How many of the case's calls returned or threw.
    pub finished_steps: usize,
    /// For each method, the first call that did not throw the expected exception: its index, and what it did instead.
    pub misthrown: Vec<(usize, String)>,
    /// The working folder as the program left it, for a case that checks written files.
    pub folder: Option<TempDir>,
    /// The exit status, for a case that checks it. It is 0 for any other case.
    pub exit_status: i32,
}

/// A judged run: the case's result, together with the run that it came from.
#[derive(Debug)]
pub struct Attempt {
    pub result: CaseResult,
    pub run: Run,
}

impl Run {
    /// Makes a run from an output alone, with no process behind it.
    pub fn from_output(output: Vec<u8>) -> Self {
        Self {
            output,
            ..Self::default()
        }
    }

    /// Returns a WA with this message. It carries a hash of the output, so that reports can group identical wrong
    /// outputs.
    pub fn rejected(&self, message: impl Into<String>) -> CaseResult {
        let lines = self
            .output
            .trim_ascii_end()
            .split(|&byte| byte == b'\n')
            .map(check::trim_line);
        CaseResult {
            output_hash: Some(lines.fold(Key::default(), Key::with).finish()[..16].to_owned()),
            ..CaseResult::new("", Verdict::WrongAnswer, message)
        }
    }

    /// Completes `result` with the case's name and this run's usage and debug output. If the result falls short of full
    /// marks and the run has an environment fault, the result becomes a JE.
    pub fn judged(mut self, case: &Case, mut result: CaseResult) -> Attempt {
        self.folder = None;
        let is_accepted = result.verdict == Verdict::Accepted;
        let is_full =
            |score: f64| matches!(case.worth, Worth::UpTo(max_points) if score >= max_points);
        if !is_accepted || !result.score.is_none_or(is_full) {
            if let Some(environment_fault) = &self.environment_fault {
                result = Attempt::fault(case, environment_fault).result;
            }
            result.refused = self.refusals.list();
        }
        result.name = case.name.clone();
        if let Some(usage) = self.usage {
            result.time_ms = Some(usage.time.as_millis() as u64);
            result.memory_kib = Some(usage.peak_bytes / 1024);
            result.rerun = usage.is_rerun;
        }
        let debug = text::excerpt(self.debug.trim_ascii_end(), MAX_DEBUG_BYTES);
        let debug = if is_accepted {
            text::shorten(&debug, MAX_DEBUG_OF_PASS)
        } else {
            debug
        };
        result.debug = Some(debug).filter(|debug| !debug.is_empty());
        Attempt { result, run: self }
    }
}

/// Returns an AC with no message. The case's name is filled in later.
pub fn accepted() -> CaseResult {
    CaseResult::new("", Verdict::Accepted, "")
}

impl Attempt {
    /// Returns a JE for a case that could not be judged because of `error`.
    pub fn fault(case: &Case, error: &Error) -> Self {
        Self {
            result: CaseResult::new(&case.name, Verdict::JudgeError, error.to_string()),
            run: Run::default(),
        }
    }
}
