//! The judge builds programs, runs them on a problem's cases, checks their outputs and scores them. It knows nothing of
//! terminals or file formats.
//!
//! [`Judge::grade`] is the entry point. `choice` picks each hand-in's main file, `grade` makes a `plan` for each entry,
//! `queue` builds and runs what the cache lacks, and `conclude` and `score` add up the result. One program on one case
//! is a [`Job`], and `kind` holds what differs between the kinds of test.

mod attempt;
mod breaches;
mod cached_json;
mod checker;
mod choice;
mod conclude;
mod crash;
mod disk;
mod duplicates;
mod early_exit;
mod findings;
mod grade;
mod hotspot;
mod job;
mod kind;
mod layout;
mod machine;
mod missing_return;
mod notebooks;
mod outputs;
mod plan;
mod queue;
mod reference;
mod same_output;
mod sampling;
mod sanitizers;
pub(crate) mod score;
mod settings;
mod shared_process;
mod student_tests;
mod test_file_access;
mod tools;
mod verdict;

use std::{
    path::PathBuf,
    sync::{
        OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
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
use kind::suite::open_tests;

pub use attempt::Attempt;
pub use duplicates::IrrelevantFileName;
pub use findings::{Finding, Findings};
pub use grade::Entry;
pub use job::Job;
pub use machine::{OVERHEAD_MIB, default_jobs};
pub use shared_process::Runner;
pub use tools::{BuiltTool, Validity};

/// The settings of a judge, which come from the command line.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// How many runs may be in progress at once.
    pub jobs: usize,
    /// The numbers of the tiers to grade. An empty list selects all of them.
    pub tiers: Vec<usize>,
    /// Whether students' builds and results may be taken from the cache.
    pub use_cache: bool,
    /// Whether to run the rest of an all-or-nothing tier after a timeout has already lost it.
    pub all_cases: bool,
    /// Whether to start a new runtime for every case, and never share or fork one.
    pub strict_isolation: bool,
}

impl Options {
    /// Whether the tier with this number is to be graded. The samples have the number 0.
    pub fn selects(&self, tier: usize) -> bool {
        self.tiers.is_empty() || self.tiers.contains(&tier)
    }
}

/// A problem together with what all runs on it share, so that this is worked out only once.
pub struct Prepared<'a> {
    pub problem: &'a Problem,
    /// How programs are built for this problem.
    pub target: Target<'a>,
    /// The same target, with the sanitizers.
    sanitized: Target<'a>,
    pub kind: &'static dyn kind::Kind,
    /// The part of a result's cache key that comes from the problem.
    rules: Key,
    checkers: OnceLock<Result<Vec<BuiltTool<'a>>>>,
    open_files: OnceLock<Vec<open_tests::OpenFile>>,
    starter_lines: OnceLock<breaches::StarterLines>,
}

impl<'a> Prepared<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        // In these problems the reference is run to judge a student, so its files are part of the cache key.
        let asks_reference = problem.task.interaction().is_live
            || problem
                .tiers
                .iter()
                .any(|tier| tier.scoring == Scoring::Methods);
        let consulted = problem
            .staff_programs
            .solutions
            .iter()
            .filter(|solution| asks_reference && solution.is_reference);
        let target = Target::for_problem(problem);
        let rules = open_tests::with_open_tests(problem.with_rules(Key::default()), problem);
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

    /// Returns the build target with the sanitizers, or the one without.
    pub fn target_for(&self, sanitizes: bool) -> &Target<'a> {
        if sanitizes {
            &self.sanitized
        } else {
            &self.target
        }
    }
}

/// Grades programs. It holds the sandbox, the builder, the cache and the pool of workers that all runs share.
pub struct Judge<'a> {
    pub sandbox: &'a Sandbox,
    cache: &'a Cache,
    pub builder: Builder<'a>,
    pub options: Options,
    pool: ThreadPool,
    /// Builds and runs hold this lock for reading. A run that needs the machine to itself holds it for writing.
    exclusive_run_lock: RwLock<()>,
    /// Receives the progress events.
    events: &'a (dyn Fn(Event) + Sync),
    /// How many cases have been run.
    ran: AtomicUsize,
    /// How many case results have come from the cache.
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
            exclusive_run_lock: RwLock::default(),
            events,
            ran: AtomicUsize::new(0),
            reused: AtomicUsize::new(0),
        })
    }

    /// Waits until no run needs the machine to itself. Other builds and runs may go on while the guard is held.
    fn lock_shared(&self) -> RwLockReadGuard<'_, ()> {
        self.exclusive_run_lock
            .read()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until all other builds and runs have ended, and keeps new ones from starting while the guard is held.
    fn lock_exclusive(&self) -> RwLockWriteGuard<'_, ()> {
        self.exclusive_run_lock
            .write()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns how many cases were run, and how many results came from the cache.
    pub fn tally(&self) -> (usize, usize) {
        (
            self.ran.load(Ordering::Relaxed),
            self.reused.load(Ordering::Relaxed),
        )
    }

    /// Applies `work` to each item on the pool, and returns the results in the items' order. Workers take the items in
    /// order from one queue. `work` must not call this function again.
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

    /// Does the same as [`Self::in_parallel`], and reports progress under the name `stage`, one step for each item.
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
