//! The hard limits of the shell that started the grader. No run can go above them, so a run that
//! may have failed on one gives no verdict.

use rustix::process::{Resource, getrlimit};

use super::Bounds;
use crate::error::{Result, fault};

fn check(resource: Resource, option: &str, is_enough: impl Fn(u64) -> bool) -> Result<()> {
    match getrlimit(resource).maximum {
        Some(ceiling) if !is_enough(ceiling) => Err(fault!(
            "this shell's `ulimit {option}` of {} KiB may have stopped the run; grade from a shell without it",
            ceiling / 1024
        )),
        _ => Ok(()),
    }
}

impl Bounds {
    pub fn check_file_ceiling(&self) -> Result<()> {
        check(Resource::Fsize, "-f", |ceiling| ceiling > self.output_bytes)
    }

    /// Each thread's stack takes address space, touched or not; this leaves room for a few.
    pub fn check_memory_ceiling(&self) -> Result<()> {
        let needed = self.memory_bytes + self.stack_bytes * 8;
        check(Resource::As, "-v", |ceiling| ceiling >= needed)?;
        check(Resource::Data, "-d", |ceiling| ceiling >= needed)
    }

    /// A run that never held much has not filled its stack.
    pub fn check_stack_ceiling(&self, peak_bytes: u64) -> Result<()> {
        check(Resource::Stack, "-s", |ceiling| {
            ceiling >= self.stack_bytes || peak_bytes < ceiling / 2
        })
    }
}
