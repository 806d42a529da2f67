//! Gathers a timed-out program's call stacks. They are only a help: any failure leaves them out, and no verdict rests on them.

use std::{sync::Arc, time::Duration};

use super::{Job, hotspot::hotspot};
use crate::{
    build::{Build, Executable},
    error::Result,
    model::{Hint, Limits},
    sandbox::{Ending, Finished, Samples, Stop},
};

/// Where a run was at its end says little of the time before. So another is stopped at this part of the limit, and sampled too.
const MIDWAY: f64 = 0.5;
/// At each of the two moments.
const FEWEST_SAMPLES: usize = 8;

const LOCATOR: Limits = Limits {
    time: Duration::from_secs(10),
    memory_mib: 1024,
    output_mib: 16,
};

impl<'a> Job<'_, 'a> {
    pub(super) fn is_sampled(&self) -> bool {
        self.measuring_time.is_none() && self.executable.can_be_sampled()
    }

    /// Where the graded build cannot be sampled, one that can.
    fn rebuilt(&self) -> Option<Arc<Executable<'a>>> {
        let (program, target) = (self.executable.to_rebuild.as_ref()?, &self.prepared.target);
        let _beside_others = self.judge.floor.read();
        match self
            .judge
            .builder
            .build(&target.for_sampling(), program, true)
        {
            Ok(Build::Ready(executable)) => Some(executable),
            _ => None,
        }
    }

    /// Gives a run that was stopped for its time the samples that it lacks. `sample` runs a job up to a part of its limit.
    pub(super) fn complete_samples(
        &self,
        run: &mut Finished,
        sample: impl Fn(Job, f64) -> Result<Vec<Samples>>,
    ) {
        if run.facts.ending != Ending::Stopped(Stop::Time) || self.measuring_time.is_some() {
            return;
        }
        let rebuilt = self.rebuilt();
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

    /// What follows a TLE's own words.
    pub(super) fn describe_time(&self, samples: &[Samples]) -> Option<Hint> {
        let ([late, midway], rebuilt) = (samples.first_chunk()?, self.rebuilt());
        let executable = rebuilt.as_deref().unwrap_or(self.executable);
        let job = Job {
            executable,
            ..*self
        };
        let moments = [late, midway].map(|samples| {
            executable.sampled_places(samples, |addresses| {
                job.locate(LOCATOR, Some(&samples.program), addresses)
            })
        });
        // Both weigh the same, so that neither decides alone.
        let count = moments.iter().map(Vec::len).min()?;
        // A signal cuts C's sleep short, so one sample may be all that there is of a long wait.
        if count < FEWEST_SAMPLES && !(late.was_waiting && midway.was_waiting) {
            return None;
        }
        let stacks = Vec::from_iter(moments.iter().flat_map(|stacks| &stacks[..count]).cloned());
        let place = hotspot(executable.language.grammar()?, &executable.sources, &stacks)?;
        Some(Hint::from("most of the time went to ").and(place))
    }
}
