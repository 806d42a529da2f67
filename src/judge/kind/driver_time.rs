//! Keeps a timeout from costing points when the grader's own driver may have caused it.
//!
//! The driver runs in the student's process, so its work is on the student's clock and cannot be measured apart. It is
//! estimated instead, from the costs that docs/internals/sandbox.md states. The estimate never awards or takes points. It only
//! decides whether a run gets a second try with more time, and a program that is right then gets no verdict.

use std::time::Duration;

use super::{Job, calls::interface_and_script};
use crate::{
    error::{Result, fault},
    languages::Calls,
    model::Verdict,
    problem::Worth,
};

/// This and the next four are the slowest driver's costs for each call and each value. They were measured with Python
/// 3.11 on a Xeon at 2.6 GHz.
const CALL_NANOS: u64 = 1000;
const LIST_NANOS: u64 = 700;
const STRING_NANOS: u64 = 500;
const ITEM_NANOS: u64 = 100;
const RETURNED_FRACTION_NANOS: u64 = 1500;

/// The second try allows this many times the estimate, since another machine may be slower.
const MARGIN: u32 = 2;

/// Estimates the cost of passing the values in a JSON text, by counting its brackets, quotes, commas and decimal
/// points.
fn nanos_for_values(json: &[u8], fraction_nanos: u64) -> u64 {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let cost = |&byte: &u8| match byte {
        _ if std::mem::take(&mut is_escaped) => 0,
        b'"' => {
            is_quoted = !is_quoted;
            STRING_NANOS / 2
        }
        _ if is_quoted => {
            is_escaped = byte == b'\\';
            0
        }
        b'[' | b'{' => LIST_NANOS,
        b',' => ITEM_NANOS,
        b'.' => fraction_nanos,
        _ => 0,
    };
    json.iter().map(cost).sum()
}

/// Estimates the driver's own time on a job's case.
fn estimate_driver_time(job: Job) -> Result<Duration> {
    let calls = interface_and_script(job.prepared.problem, job.case)?
        .1
        .calls;
    let given = nanos_for_values(&job.case.input()?, 0);
    let returned = nanos_for_values(&job.case.answer()?, RETURNED_FRACTION_NANOS);
    let times_quicker = job.executable.language.calls().map_or(1, Calls::speed);
    Ok(Duration::from_nanos(calls as u64 * CALL_NANOS + given + returned) / times_quicker)
}

/// Checks a job that timed out. It returns a fault if the driver takes a good part of the limit, and the program may
/// earn more when it is given that time on top.
pub fn check_timeout(job: Job, worth: Worth) -> Result<()> {
    let (limits, driver_time) = (job.limits(), estimate_driver_time(job)?);
    if driver_time < limits.time / 4 {
        return Ok(());
    }
    let extended_job = Job {
        measuring_time: Some(limits.time + driver_time * MARGIN),
        ..job
    };
    let result = job
        .judge
        .judge_run(job.prepared, job.case, extended_job.run()?)?
        .result;
    let how_good = match result.verdict {
        Verdict::JudgeError => return Err(fault!("{}", result.message)),
        Verdict::TimeLimit => return Ok(()),
        _ if worth == Worth::ByMethod => "may be right in some methods",
        Verdict::Accepted => "is right",
        _ => return Ok(()),
    };
    Err(fault!(
        "it {how_good}, but over the limit of {} s, and the grader's own work on this case's calls takes about {:.2} s in {}; raise time_limit or [time_multiplier], or split the case",
        limits.seconds(),
        driver_time.as_secs_f64(),
        job.executable.language.name
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_string_holds_costs_nothing() {
        assert_eq!(
            nanos_for_values(br#"["..\"[,\\",0.5]"#, 7),
            LIST_NANOS + STRING_NANOS + ITEM_NANOS + 7
        );
    }
}
