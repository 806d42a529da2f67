//! Decides the verdict from the facts of a process: how it ended, and what time and memory it used.
//!
//! This is the only place that does so. It also decides when a timeout may be the machine's doing, and so earns a
//! rerun.

use std::time::Duration;

use crate::{
    build::crash::Crash,
    model::{CaseResult, Hint, Limits, MIB, Verdict},
    sandbox::{Ending, Facts, MAX_THREADS, Stop},
};

/// A run is stopped at this multiple of its time limit. One that ends between the limit and this is run again, alone.
pub const GRACE: f64 = 1.25;

/// The rerun of a crowded run is stopped at this multiple of its time limit. A busy machine slows a program by less
/// than this, so a program that is stopped here is too slow anywhere.
pub const CROWDED_GRACE: f64 = 2.5;

/// Whether the run waited a long time for a CPU core. Other processes may then also have slowed it through the CPU's
/// caches.
pub fn was_crowded(facts: &Facts) -> bool {
    facts.waited > (facts.time / 4).max(Duration::from_millis(50))
}

/// Whether a run that went over its limit might have kept to it on a quiet machine.
pub fn is_unconfirmed_timeout(facts: &Facts, limit: Duration) -> bool {
    // Only a run that was given `CROWDED_GRACE` is stopped this late.
    let is_slow_anywhere = facts.ending == Ending::Stopped(Stop::Time) && facts.time > limit * 2;
    facts.time > limit && was_crowded(facts) && !is_slow_anywhere
}

/// Everything about an ended process that [`decide`] needs.
pub struct Evidence<'a> {
    pub facts: Facts,
    pub limits: Limits,
    /// The memory limit in bytes, plus what the language's runtime needs.
    pub memory_bound: u64,
    pub crash: &'a Crash,
    /// False if a driver never reached the student's code.
    pub started: bool,
    /// False if the process ended with calls or tests still to run.
    pub completed: bool,
    /// Whether a driver writes out the values that the code returns, which then count as output.
    pub returns_values: bool,
}

/// Whether a timeout may be due to slow memory allocation. A virtual machine can take seconds to hand over memory that
/// its host has not backed yet, and charges that to the program as system time.
pub fn may_have_waited_for_memory(facts: &Facts, limit: Duration) -> bool {
    facts.time > limit
        && facts.peak_bytes > 64 * MIB
        && facts.time.saturating_sub(facts.system_time) <= limit
}

/// Returns how many times a run may be repeated alone, because the machine may have caused the way in which it ended.
pub fn allowed_reruns(facts: &Facts, limit: Duration) -> usize {
    match facts.ending {
        Ending::Stopped(Stop::Starved | Stop::Killed) => 1,
        Ending::Stopped(Stop::Memory | Stop::Output | Stop::Disk | Stop::Threads) => 0,
        _ if facts.time <= limit => 0,
        _ if may_have_waited_for_memory(facts, limit) => 3,
        Ending::Stopped(_) if !was_crowded(facts) => 0,
        _ => 1,
    }
}

/// Returns the RE for a process that this signal killed, with the signal's usual cause.
fn killed_by(signal: i32) -> CaseResult {
    let crashed = |message| CaseResult::hinted(Verdict::RuntimeError, message);
    match signal {
        libc::SIGSEGV | libc::SIGBUS => {
            crashed("segmentation fault: a bad index or pointer, or recursion without end")
        }
        libc::SIGFPE => crashed("arithmetic error: an integer divided by zero"),
        libc::SIGABRT => crashed("aborted"),
        libc::SIGILL | libc::SIGTRAP => {
            crashed("illegal instruction: often a function that ends without its return")
        }
        _ => crashed("killed by a signal").with_message(format!("killed by signal {signal}")),
    }
}

/// Returns a result whose message is also the student's hint. `message` must name only the limit, and nothing that the
/// run used, since that could reveal a hidden case.
fn over_limit(verdict: Verdict, message: String) -> CaseResult {
    CaseResult::hinted(verdict, Hint::known_to_student(message))
}

/// Returns an MLE. In its message, `ending` follows the amount that was used.
fn memory_limit_result(
    limits: Limits,
    memory_bound: u64,
    peak_bytes: u64,
    ending: &str,
) -> CaseResult {
    let (limit, peak) = (limits.memory_mib, peak_bytes.div_ceil(MIB));
    let whose = if memory_bound > limit * MIB {
        " with its runtime"
    } else {
        ""
    };
    let needed = format!("needed more than {limit} MiB of memory");
    let message = format!("{needed}; it used {peak} MiB{whose}{ending}");
    over_limit(Verdict::MemoryLimit, needed).with_message(message)
}

/// Returns the MLE of a run in which an allocation failed.
pub fn memory_refused(limits: Limits, memory_bound: u64, peak_bytes: u64) -> CaseResult {
    let ending = ", and then asked for more than was left";
    memory_limit_result(limits, memory_bound, peak_bytes, ending)
}

/// Returns the result of a process that failed, or `None` if it ended well and its output is to be checked. Limits are
/// checked before signals, since going over a limit ends in a kill.
pub fn decide(evidence: &Evidence) -> Option<CaseResult> {
    let Evidence {
        facts,
        limits,
        crash,
        ..
    } = evidence;
    let failed = facts.ending != Ending::Exited(0);
    let fault = |message: &str| CaseResult::new("", Verdict::JudgeError, message);
    let (bound, peak_bytes) = (evidence.memory_bound, facts.peak_bytes);
    let over_memory = |ending| memory_limit_result(*limits, bound, peak_bytes, ending);
    Some(match facts.ending {
        Ending::Stopped(Stop::Starved | Stop::Asked) => {
            fault("the machine is too busy to time this run; try again, or with fewer --jobs")
        }
        Ending::Stopped(Stop::Killed) => fault(
            "something outside the grader killed this run, perhaps for lack of memory; try fewer --jobs",
        ),
        _ if !evidence.started => fault(
            "the language's runtime did not start within the limits; if the case is large, raise memory_limit, or else run `grader doctor`",
        ),
        _ if failed && crash.machine_fault.is_some() => {
            fault(crash.machine_fault.as_deref().unwrap_or_default())
        }
        Ending::Stopped(Stop::Memory) => over_memory(" before it was stopped"),
        _ if peak_bytes > bound => over_memory(""),
        _ if failed && crash.out_of_memory => memory_refused(*limits, bound, peak_bytes),
        Ending::Stopped(Stop::Output) => {
            let did = if evidence.returns_values {
                "printed or returned"
            } else {
                "printed"
            };
            // A case with a long answer has a higher limit, which would tell that answer's length.
            CaseResult::hinted(Verdict::OutputLimit, Hint::from(did).and(" too much"))
                .with_message(format!("{did} more than {} MiB", limits.output_mib))
        }
        Ending::Stopped(Stop::Disk) => {
            CaseResult::hinted(Verdict::OutputLimit, "wrote too much to files").with_message(
                format!("wrote more than {} MiB of files", limits.disk_mib()),
            )
        }
        Ending::Exited(0) if facts.time > limits.time && facts.waited > facts.time * 2 => fault(
            "this run was too slow, but the machine is too busy to time it; try again when it is quiet",
        ),
        ending if ending == Ending::Stopped(Stop::Time) || facts.time > limits.time => over_limit(
            Verdict::TimeLimit,
            format!("took more than {} s", limits.seconds()),
        ),
        Ending::Stopped(_) => over_limit(
            Verdict::RuntimeError,
            format!("started more than {MAX_THREADS} threads or processes"),
        ),
        Ending::Signalled(signal) => killed_by(signal),
        Ending::Exited(0) if evidence.completed => return None,
        Ending::Exited(0) => CaseResult::hinted(
            Verdict::RuntimeError,
            "the program exited instead of returning",
        ),
        Ending::Exited(status) => {
            CaseResult::hinted(Verdict::RuntimeError, "the program ended with an error")
                .with_message(format!("exit status {status}"))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(ending: Ending, millis: u64, peak_mib: u64, started: bool) -> Option<Verdict> {
        let facts = Facts {
            ending,
            time: Duration::from_millis(millis),
            cpu: Duration::from_millis(millis),
            system_time: Duration::ZERO,
            waited: Duration::ZERO,
            peak_bytes: peak_mib * MIB,
            has_written: false,
        };
        let limits = Limits {
            time: Duration::from_secs(2),
            memory_mib: 64,
            output_mib: 1,
        };
        let evidence = Evidence {
            facts,
            limits,
            memory_bound: 64 * MIB,
            crash: &Crash::default(),
            started,
            completed: true,
            returns_values: false,
        };
        decide(&evidence).map(|result| result.verdict)
    }

    #[test]
    fn limits_come_before_signals() {
        assert_eq!(verdict(Ending::Exited(0), 2000, 64, true), None);
        assert_eq!(
            verdict(Ending::Exited(0), 2001, 1, true),
            Some(Verdict::TimeLimit)
        );
        assert_eq!(
            verdict(Ending::Signalled(libc::SIGSEGV), 1, 65, true),
            Some(Verdict::MemoryLimit)
        );
        assert_eq!(
            verdict(Ending::Exited(137), 1, 1, true),
            Some(Verdict::RuntimeError)
        );
    }

    #[test]
    fn only_doubtful_timeouts_run_again() {
        let chances = |ending, millis, system_millis, peak_mib: u64| {
            let [time, system_time] = [millis, system_millis].map(Duration::from_millis);
            allowed_reruns(
                &Facts {
                    ending,
                    time,
                    cpu: time,
                    system_time,
                    waited: Duration::ZERO,
                    peak_bytes: peak_mib * MIB,
                    has_written: false,
                },
                Duration::from_secs(2),
            )
        };
        assert_eq!(chances(Ending::Exited(0), 1900, 0, 1), 0);
        assert_eq!(chances(Ending::Exited(0), 2200, 0, 1), 1);
        assert_eq!(chances(Ending::Stopped(Stop::Time), 2500, 2000, 1), 0);
        assert_eq!(chances(Ending::Stopped(Stop::Time), 2500, 2000, 700), 3);
        assert_eq!(chances(Ending::Stopped(Stop::Time), 2500, 900, 700), 3);
        assert_eq!(chances(Ending::Stopped(Stop::Time), 2500, 200, 700), 0);
    }

    #[test]
    fn a_timeout_on_a_crowded_machine_is_run_again_and_a_narrow_one_is_no_verdict() {
        let facts = |ending, millis, waited| Facts {
            ending,
            time: Duration::from_millis(millis),
            cpu: Duration::from_millis(millis),
            system_time: Duration::ZERO,
            waited: Duration::from_millis(waited),
            peak_bytes: MIB,
            has_written: false,
        };
        let limits = Limits {
            time: Duration::from_secs(2),
            memory_mib: 64,
            output_mib: 1,
        };
        let verdict = |facts| {
            decide(&Evidence {
                facts,
                limits,
                memory_bound: 64 * MIB,
                crash: &Crash::default(),
                started: true,
                completed: true,
                returns_values: false,
            })
            .unwrap()
            .verdict
        };
        let stopped = Ending::Stopped(Stop::Time);
        for (facts, is_unconfirmed) in [
            (facts(Ending::Exited(0), 3000, 2000), true),
            (facts(stopped, 2500, 2000), true),
            (facts(stopped, 5000, 2000), false),
            (facts(Ending::Exited(0), 3000, 100), false),
            (facts(Ending::Exited(0), 1900, 2000), false),
        ] {
            assert_eq!(is_unconfirmed_timeout(&facts, limits.time), is_unconfirmed);
        }
        assert_eq!(
            [100, 2000].map(|waited| allowed_reruns(&facts(stopped, 2500, waited), limits.time)),
            [0, 1]
        );
        assert_eq!(
            verdict(facts(Ending::Exited(0), 3000, 9000)),
            Verdict::JudgeError
        );
        assert_eq!(
            [
                facts(stopped, 5000, 20_000),
                facts(Ending::Exited(0), 3000, 100)
            ]
            .map(verdict),
            [Verdict::TimeLimit; 2]
        );
    }

    #[test]
    fn the_machines_failures_are_never_the_students() {
        assert_eq!(
            verdict(Ending::Stopped(Stop::Starved), 1, 1, true),
            Some(Verdict::JudgeError)
        );
        assert_eq!(
            verdict(Ending::Stopped(Stop::Killed), 1, 1, true),
            Some(Verdict::JudgeError)
        );
        assert_eq!(
            verdict(Ending::Exited(1), 1, 1, false),
            Some(Verdict::JudgeError)
        );
    }
}
