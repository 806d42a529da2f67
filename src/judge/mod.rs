//! Plans, builds, runs, checks and scores. It knows nothing of terminals or file formats.

mod attempt;
mod breaches;
mod checker;
mod choice;
mod conclude;
mod crash;
mod disk;
mod duplicates;
mod findings;
mod grade;
mod hotspot;
mod job;
mod kind;
mod layout;
mod machine;
mod missing_return;
mod outputs;
mod peeking;
mod plan;
mod queue;
mod same_output;
mod sampling;
mod sanitizers;
mod score;
mod settings;
mod shared;
mod tools;
mod verdict;

use std::{
    path::PathBuf,
    sync::{
        OnceLock, RwLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use crate::{
    build::{Builder, Target},
    cache::{Cache, Key},
    error::{Result, fault},
    languages::Languages,
    model::Event,
    problem::{Problem, Scoring, with_files},
    sandbox::Sandbox,
};
use kind::suite::open;

pub use crate::judge::duplicates::OwnName;
pub use attempt::Attempt;
pub use findings::{Finding, Findings};
pub use grade::Entry;
pub use job::Job;
pub use machine::{OVERHEAD_MIB, default_jobs};
pub use shared::Runner;
pub use tools::{BuiltTool, Validity};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub jobs: usize,
    /// All, if empty.
    pub tiers: Vec<usize>,
    pub use_cache: bool,
    pub all_cases: bool,
    pub strict_isolation: bool,
}

impl Options {
    pub fn selects(&self, tier: usize) -> bool {
        self.tiers.is_empty() || self.tiers.contains(&tier)
    }
}

/// A problem with what all its runs share.
pub struct Prepared<'a> {
    pub problem: &'a Problem,
    pub target: Target<'a>,
    sanitized: Target<'a>,
    pub kind: &'static dyn kind::Kind,
    rules: Key,
    checkers: OnceLock<Result<Vec<BuiltTool<'a>>>>,
    open_files: OnceLock<Vec<open::OpenFile>>,
    starter_lines: OnceLock<breaches::StarterLines>,
}

impl<'a> Prepared<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        // There the reference has a say in a student's result.
        let asks_reference = problem.task.interaction().is_live
            || problem
                .tiers
                .iter()
                .any(|tier| tier.scoring == Scoring::Methods);
        let consulted = problem
            .kit
            .solutions
            .iter()
            .filter(|solution| asks_reference && solution.is_reference);
        let target = Target::for_problem(problem);
        let rules = open::with_open_tests(problem.with_rules(Key::default()), problem);
        Self {
            problem,
            sanitized: target.sanitized(),
            target,
            kind: kind::for_problem(problem),
            rules: with_files(
                same_output::with_other_cases(rules, problem),
                consulted.flat_map(|solution| &solution.tool.files),
            ),
            checkers: OnceLock::new(),
            open_files: OnceLock::new(),
            starter_lines: OnceLock::new(),
        }
    }

    pub fn target_for(&self, sanitizes: bool) -> &Target<'a> {
        if sanitizes {
            &self.sanitized
        } else {
            &self.target
        }
    }
}

pub struct Judge<'a> {
    pub sandbox: &'a Sandbox,
    cache: &'a Cache,
    pub builder: Builder<'a>,
    pub options: Options,
    pool: ThreadPool,
    /// Every run shares it; a run that must be alone takes it whole.
    floor: RwLock<()>,
    events: &'a (dyn Fn(Event) + Sync),
    ran: AtomicUsize,
    reused: AtomicUsize,
}

impl<'a> Judge<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        cache: &'a Cache,
        languages: &'a Languages,
        private: Vec<PathBuf>,
        options: Options,
        events: &'a (dyn Fn(Event) + Sync),
    ) -> Result<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(options.jobs).build();
        Ok(Self {
            sandbox,
            cache,
            builder: Builder::new(sandbox, cache, languages, private),
            pool: pool.map_err(|cause| {
                fault!(
                    "cannot start {} workers: {cause}; try fewer --jobs",
                    options.jobs
                )
            })?,
            options,
            floor: RwLock::default(),
            events,
            ran: AtomicUsize::new(0),
            reused: AtomicUsize::new(0),
        })
    }

    /// How many cases ran, and how many results came from the cache.
    pub fn tally(&self) -> (usize, usize) {
        (
            self.ran.load(Ordering::Relaxed),
            self.reused.load(Ordering::Relaxed),
        )
    }

    /// One flat queue, taken in order. `work` must not call this again.
    pub fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let numbered = |(index, item)| (index, work(item));
        let mut results: Vec<(usize, R)> = self.pool.install(|| {
            items
                .iter()
                .enumerate()
                .par_bridge()
                .map(numbered)
                .collect()
        });
        results.sort_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// As [`Self::in_parallel`], with a step of progress for each item.
    pub fn stage<T: Sync, R: Send>(
        &self,
        stage: &'static str,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        (self.events)(Event::Started {
            stage,
            steps: items.len(),
        });
        let results = self.in_parallel(items, |item| {
            (work(item), (self.events)(Event::Stepped(1))).0
        });
        (self.events)(Event::Finished);
        results
    }
}
