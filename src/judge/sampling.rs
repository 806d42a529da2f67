//! Samples the call stack of a program that timed out, so that its TLE can say where the time went.
//!
//! The samples only feed a hint. Any failure here leaves the hint out, and no verdict depends on it.

use std::{sync::Arc, time::Duration};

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
        if rebuilt.is_some() && job.is_sampled() {
            run.samples = sample(job, 1.0).unwrap_or_default();
        }
        if !run.samples.is_empty() {
            run.samples.extend(sample(job, MIDWAY).unwrap_or_default());
        }
    }

    /// Returns the hint "most of the time went to …" for a TLE, if the samples point clearly to one place.
    pub(super) fn describe_time(&self, samples: &[Samples]) -> Option<Hint> {
        let ([late, midway], rebuilt) = (samples.first_chunk()?, self.build_for_sampling());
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
        let place = hotspot(executable.language.grammar()?, &executable.sources, &stacks)?;
        Some(Hint::from("most of the time went to ").and(place))
    }
}
