//! Reads the `limits` of a package's `problem.yaml`, and its `.timelimit` file.

use std::time::Duration;

use super::config::Config;
use crate::{
    error::{Result, usage},
    problem::{Problem, TimeRule},
    text,
};

const KNOWN_LIMITS: &str = "time_limit time_resolution time_multipliers time_multiplier time_safety_margin memory output code \
    compilation_time compilation_memory validation_time validation_memory validation_output validation_passes";

/// Reads the time, memory, output and code limits. Without a stated time limit, it sets the rule by which one is
/// derived.
pub(super) fn read_limits(problem: &mut Problem, config: &Config, is_legacy: bool) -> Result<()> {
    if config
        .get("limits")
        .is_some_and(|limits| !limits.is_object())
    {
        return Err(usage!(
            "{}: `limits` takes indented `key: value` lines, such as `memory: 512`",
            config.path.display()
        ));
    }
    let limits = config.child("limits");
    problem.warnings.extend(limits.unknown_keys(KNOWN_LIMITS));
    problem.allowance.limits.memory_mib =
        limits.number("memory", 16.0..=65_536.0)?.unwrap_or(2048.0) as u64;
    problem.allowance.limits.output_mib =
        limits.number("output", 1.0..=1024.0)?.unwrap_or(8.0) as u64;
    problem.task.code_limit_kib = limits.number("code", 1.0..=1e6)?.map(|kib| kib as u64);
    let stored = problem.folder.join(".timelimit");
    let seconds = match limits.number("time_limit", 0.01..=3600.0)? {
        None if stored.exists() => {
            let seconds = text::read(&stored)?
                .trim()
                .parse()
                .ok()
                .filter(|seconds| (0.01..=3600.0).contains(seconds));
            Some(seconds.ok_or_else(|| {
                usage!(
                    "{}: write a number of seconds from 0.01 to 3600",
                    stored.display()
                )
            })?)
        }
        given => given,
    };
    let multiplier = limits
        .child("time_multipliers")
        .number("ac_to_time_limit", 1.0..=100.0)?;
    let rule = TimeRule {
        multiplier: multiplier
            .or(limits.number("time_multiplier", 1.0..=100.0)?)
            .unwrap_or(if is_legacy { 5.0 } else { 2.0 }),
        resolution: limits
            .number("time_resolution", 0.01..=60.0)?
            .unwrap_or(1.0),
    };
    match seconds {
        Some(seconds) => problem.allowance.limits.time = Duration::from_secs_f64(seconds),
        None => problem.allowance.derive_time = Some(rule),
    }
    Ok(())
}
