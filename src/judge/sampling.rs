//! Samples the call stack of a program that timed out, so that its TLE can say where the time went.
//!
//! The samples only feed a hint. Any failure here leaves the hint out, and no verdict depends on it.

use std::{
    sync::{Arc, PoisonError},
    time::Duration,
};

use super::{Job, hotspot::hotspot};
use crate::{
    build::{Build, Executable},
    error::Result,
    model::{Hint, Limits},
    sandbox::{Ending, Finished, Samples, Stop},
};

/// A second run is stopped and sampled at this fraction of the time limit, since the end of a run says little about the
/// time before.
const MIDWAY: f64 = 0.5;
/// The most runs to midway that are made for one program.
const MAX_EXTRA_RUNS: usize = 3;
/// A hint needs this many samples from each of the two runs.
const FEWEST_SAMPLES: usize = 8;

/// The limits of the command that maps sampled addresses to source lines.
const LOCATE_LIMITS: Limits = Limits {
    time: Duration::from_secs(10),
    memory_mib: 1024,
    output_mib: 16,
};

impl<'a> Job<'_, 'a> {
    /// Whether the sandbox should sample this job's stack if it times out.
    pub(super) fn is_sampled(&self) -> bool {
        self.measuring_time.is_none() && self.executable.can_be_sampled()
    }

    /// Returns a build of the program that can be sampled, if the graded build cannot be.
    fn build_for_sampling(&self) -> Option<Arc<Executable<'a>>> {
        let (program, target) = (self.executable.to_rebuild.as_ref()?, &self.prepared.target);
        let _shared_lock = self.judge.lock_shared();
        match self
            .judge
            .builder
            .build(&target.for_sampling(), program, true)
        {
            Ok(Build::Ready(executable)) => Some(executable),
            _ => None,
        }
    }

    /// Gives a timed-out run both sets of samples: one from the end of the limit, and one from midway. `sample` runs a
    /// job up to the given fraction of its limit.
    ///
    /// Such extra runs are made once for each place where the program is slow, and then serve all its cases.
    pub(super) fn complete_samples(
        &self,
        run: &mut Finished,
        sample: impl Fn(Job, f64) -> Result<Vec<Samples>>,
    ) {
        if run.facts.ending != Ending::Stopped(Stop::Time) || self.measuring_time.is_some() {
            return;
        }
        let rebuilt = self.build_for_sampling();
        let job = Job {
            executable: rebuilt.as_deref().unwrap_or(self.executable),
            ..*self
        };
        // Other cases wait here for the first one's extra runs.
        let mut kept = self
            .executable
            .extra_samples
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if rebuilt.is_some() && job.is_sampled() {
            if kept.is_empty() {
                run.samples = [1.0, MIDWAY]
                    .into_iter()
                    .flat_map(|part| sample(job, part).unwrap_or_default())
                    .collect();
                kept.extend(run.samples.iter().map(|samples| Samples {
                    is_from_other_case: true,
                    ..samples.clone()
                }));
            } else {
                run.samples = kept.clone();
            }
        } else if let [late] = &run.samples[..] {
            let agrees = |midway: &&Samples| self.slow_place(late, midway).is_some();
            if let Some(midway) = kept.iter().find(agrees) {
                run.samples.push(midway.clone());
            } else if kept.is_empty()
                || kept.len() < MAX_EXTRA_RUNS && self.slow_place(late, late).is_some()
            {
                let midway = sample(job, MIDWAY).unwrap_or_default();
                kept.extend_from_slice(&midway);
                run.samples.extend(midway);
            }
        }
    }

    /// Returns the place to which the samples from two moments clearly point, if there is one.
    fn slow_place(&self, late: &Samples, midway: &Samples) -> Option<Hint> {
        let rebuilt = self.build_for_sampling();
        let executable = rebuilt.as_deref().unwrap_or(self.executable);
        let job = Job {
            executable,
            ..*self
        };
        let moments = [late, midway].map(|samples| {
            executable.sampled_places(samples, |addresses| {
                job.locate(LOCATE_LIMITS, Some(&samples.program), addresses)
            })
        });
        // Take equally many samples from both runs, so that neither decides alone.
        let count = moments.iter().map(Vec::len).min()?;
        // Sampling sends a signal, which can cut a sleep short, as in C. So a long wait may give only one sample.
        if count < FEWEST_SAMPLES && !(late.was_waiting && midway.was_waiting) {
            return None;
        }
        let stacks = Vec::from_iter(moments.iter().flat_map(|stacks| &stacks[..count]).cloned());
        hotspot(executable.language.grammar()?, &executable.sources, &stacks)
    }

    /// Returns the hint "most of the time went to …" for a TLE, if the samples point clearly to one place.
    pub(super) fn describe_time(&self, samples: &[Samples]) -> Option<Hint> {
        let [late, midway] = samples.first_chunk()?;
        let hint = Hint::from("most of the time went to ").and(self.slow_place(late, midway)?);
        Some(match late.is_from_other_case {
            true => Hint::from("in another case that timed out, ").and(hint),
            false => hint,
        })
    }
}
