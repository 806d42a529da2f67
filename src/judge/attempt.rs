//! What one program did on one case, before and after it is judged.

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

const MAX_DEBUG_BYTES: usize = 2000;
/// A pass keeps only the start of what it printed, so that a chatty class does not swell the report.
const DEBUG_OF_A_PASS: usize = 200;

#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub time: Duration,
    /// The part of it that is no sleep.
    pub cpu: Duration,
    pub peak_bytes: u64,
    pub is_rerun: bool,
    /// It waited for a core for long.
    pub was_crowded: bool,
}

impl Usage {
    pub fn at_least(self, other: Self) -> Self {
        Self {
            time: self.time.max(other.time),
            cpu: self.cpu.max(other.cpu),
            peak_bytes: self.peak_bytes.max(other.peak_bytes),
            is_rerun: self.is_rerun || other.is_rerun,
            was_crowded: self.was_crowded || other.was_crowded,
        }
    }
}

/// It has no verdict yet, unless it failed.
#[derive(Debug, Default)]
pub struct Run {
    /// For a class, one JSON value a line.
    pub output: Vec<u8>,
    pub failure: Option<CaseResult>,
    /// `None` for an output that was handed in.
    pub usage: Option<Usage>,
    pub debug: Vec<u8>,
    /// The index of the call that went wrong, where that is known.
    pub failed_step: Option<usize>,
    /// A timeout that a busy machine may have had a part in, which is not to be remembered.
    pub is_unconfirmed: bool,
    /// What the machine lacked during the run, so that a failure is not the student's.
    pub excuse: Option<Error>,
    pub refusals: Refusals,
    pub has_written: bool,
    /// How many calls it finished.
    pub finished_steps: usize,
    /// Each method's first call that should have thrown and did not, or not the right class, with what it did.
    pub misthrown: Vec<(usize, String)>,
    /// What it left in its working folder, for a case that looks at that.
    pub folder: Option<TempDir>,
    pub exit_status: i32,
}

#[derive(Debug)]
pub struct Attempt {
    pub result: CaseResult,
    pub run: Run,
}

impl Run {
    pub fn of_output(output: Vec<u8>) -> Self {
        Self {
            output,
            ..Self::default()
        }
    }

    /// With what is known of its output, so that identical wrong ones can be grouped.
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

    pub fn judged(mut self, case: &Case, mut result: CaseResult) -> Attempt {
        self.folder = None;
        let is_accepted = result.verdict == Verdict::Accepted;
        let is_full = |score: f64| matches!(case.worth, Worth::UpTo(most) if score >= most);
        if !is_accepted || !result.score.is_none_or(is_full) {
            if let Some(excuse) = &self.excuse {
                result = Attempt::fault(case, excuse).result;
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
            text::shorten(&debug, DEBUG_OF_A_PASS)
        } else {
            debug
        };
        result.debug = Some(debug).filter(|debug| !debug.is_empty());
        Attempt { result, run: self }
    }
}

pub fn accepted() -> CaseResult {
    CaseResult::new("", Verdict::Accepted, "")
}

impl Attempt {
    pub fn fault(case: &Case, error: &Error) -> Self {
        Self {
            result: CaseResult::new(&case.name, Verdict::JudgeError, error.to_string()),
            run: Run::default(),
        }
    }
}
