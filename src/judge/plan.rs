//! A [`Plan`] is the work list for one entry: the cases to run, and a slot for each case's result.
//!
//! Workers fill the slots in parallel through shared references, so each slot can be set only once. A case is *pending*
//! while it has no result and has not been skipped.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use super::{duplicates::IrrelevantFileName, score};
use crate::{
    build::Executable,
    model::{Breach, CaseResult, Verdict},
    problem::{Case, Tier},
};

/// The samples or one tier, with one entry's results for those cases.
pub struct Group<'a> {
    /// `None` for the samples.
    pub tier: Option<&'a Tier>,
    pub cases: &'a [Case],
    pub results: Vec<OnceLock<Box<CaseResult>>>,
    /// The index of the first case that timed out, if later cases are to be skipped. Otherwise it is `usize::MAX`.
    pub first_timeout: AtomicUsize,
    /// Whether the cases after a timeout are skipped, since they can no longer change the score.
    pub skips_after_timeout: bool,
}

impl<'a> Group<'a> {
    pub fn new(tier: Option<&'a Tier>, cases: &'a [Case], skips_after_timeout: bool) -> Self {
        Self {
            tier,
            cases,
            results: cases.iter().map(|_| OnceLock::new()).collect(),
            first_timeout: AtomicUsize::new(usize::MAX),
            skips_after_timeout,
        }
    }

    /// Returns the tier's number, or `None` for the samples.
    pub fn number(&self) -> Option<usize> {
        self.tier.map(|tier| tier.number)
    }

    /// Whether the case still has to be run.
    pub fn is_pending(&self, index: usize) -> bool {
        self.results[index].get().is_none() && index < self.first_timeout.load(Ordering::Relaxed)
    }

    /// Stores a case's result, unless the case already has one.
    pub fn record(&self, index: usize, result: CaseResult) {
        if self.skips_after_timeout && result.verdict == Verdict::TimeLimit {
            self.first_timeout.fetch_min(index, Ordering::Relaxed);
        }
        let _ = self.results[index].set(Box::new(CaseResult {
            name: self.cases[index].name.clone(),
            ..result
        }));
    }

    /// Returns the indexes of the cases that still have to be run.
    pub fn pending_cases(&self) -> impl Iterator<Item = usize> {
        (0..self.cases.len()).filter(|&index| self.is_pending(index))
    }

    /// Returns the results in the order of the cases. A case that has none counts as skipped.
    pub fn finish(self) -> Vec<CaseResult> {
        let result = |(result, case): (OnceLock<Box<CaseResult>>, &Case)| {
            result.into_inner().map_or_else(
                || CaseResult::new(&case.name, Verdict::Skipped, ""),
                |result| *result,
            )
        };
        let mut results: Vec<CaseResult> = self
            .results
            .into_iter()
            .zip(self.cases)
            .map(result)
            .collect();
        if self.skips_after_timeout {
            score::skip_after_timeout(&mut results);
        }
        for (result, case) in results.iter_mut().zip(self.cases) {
            result.test = case.test.as_ref().map(|(_, about)| Box::new(about.clone()));
        }
        results
    }
}

/// The state of grading one entry: its groups of cases, its builds, and any error that ended the work early.
#[derive(Default)]
pub struct Plan<'a> {
    pub groups: Vec<Group<'a>>,
    /// The cache key of the entry's results. It is empty if the entry has no program to run.
    pub key: String,
    /// The program's file name, which is hidden in results that other students may share.
    pub name: IrrelevantFileName,
    /// The index of an earlier entry with the same program, whose results this one copies.
    pub duplicate_of: Option<usize>,
    /// The plain build, and the one with the sanitizers.
    executables: [OnceLock<Arc<Executable<'a>>>; 2],
    /// Whether the program's language supports the sanitizers.
    pub can_sanitize: bool,
    /// The compiler's errors, if the program did not build.
    pub compile_output: OnceLock<String>,
    /// What the student reads instead, if those errors could reveal hidden tests.
    pub compile_output_for_student: OnceLock<String>,
    /// The message of a fault that kept the whole entry from being graded.
    pub fault: OnceLock<String>,
    /// The program's breaches of the rules, or why they are not known.
    pub breaches: Option<Result<Vec<Breach>, String>>,
}

impl<'a> Plan<'a> {
    /// Whether this group's cases run on the build with the sanitizers.
    pub fn sanitizes(&self, group: &Group) -> bool {
        self.can_sanitize && group.cases.first().is_some_and(|case| case.sanitizes)
    }

    /// Returns the slot for the build with the sanitizers, or for the one without.
    pub fn executable(&self, sanitizes: bool) -> &OnceLock<Arc<Executable<'a>>> {
        &self.executables[usize::from(sanitizes)]
    }

    /// Returns the groups that have cases left to run on that build, each with its index. A duplicate has none.
    pub fn pending_groups(&self, sanitizes: bool) -> impl Iterator<Item = (usize, &Group<'a>)> {
        let groups = self.groups.iter().enumerate();
        groups.filter(move |(_, group)| {
            self.duplicate_of.is_none()
                && self.sanitizes(group) == sanitizes
                && group.pending_cases().next().is_some()
        })
    }

    /// Gives every pending case this verdict and message.
    pub fn record_for_pending(&self, verdict: Verdict, message: &str) {
        for group in &self.groups {
            group
                .pending_cases()
                .for_each(|index| group.record(index, CaseResult::new("", verdict, message)));
        }
    }

    /// Records a fault, and gives every pending case a JE.
    pub fn fail(&self, error: &crate::Error) {
        self.record_for_pending(Verdict::JudgeError, "see the result's message");
        let _ = self.fault.set(error.to_string());
    }

    /// Copies the results and errors that this plan lacks from the plan of an identical program.
    pub fn copy_from(&self, original: &Self) {
        for (group, done) in self.groups.iter().zip(&original.groups) {
            for (index, result) in done.results.iter().enumerate() {
                if let Some(result) = result.get() {
                    group.record(index, (**result).clone());
                }
            }
        }
        for (slot, done) in [
            (&self.compile_output, &original.compile_output),
            (
                &self.compile_output_for_student,
                &original.compile_output_for_student,
            ),
            (&self.fault, &original.fault),
        ] {
            if let Some(text) = done.get() {
                let _ = slot.set(text.clone());
            }
        }
    }

    pub fn has_pending_cases(&self) -> bool {
        self.pending_groups(false)
            .chain(self.pending_groups(true))
            .next()
            .is_some()
    }
}
