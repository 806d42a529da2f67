//! What is known of one entry's cases, while the workers fill in the rest.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use super::{score, twins::OwnName};
use crate::{
    language::Executable,
    model::{CaseResult, Verdict},
    problem::{Case, Tier},
};

/// The samples, or one tier, of one entry.
pub struct Group<'a> {
    pub tier: Option<&'a Tier>,
    pub cases: &'a [Case],
    pub results: Vec<OnceLock<Box<CaseResult>>>,
    pub first_timeout: AtomicUsize,
    pub skips: bool,
}

impl<'a> Group<'a> {
    pub fn new(tier: Option<&'a Tier>, cases: &'a [Case], skips: bool) -> Self {
        Self {
            tier,
            cases,
            results: cases.iter().map(|_| OnceLock::new()).collect(),
            first_timeout: AtomicUsize::new(usize::MAX),
            skips,
        }
    }

    pub fn number(&self) -> Option<usize> {
        self.tier.map(|tier| tier.number)
    }

    pub fn is_open(&self, index: usize) -> bool {
        self.results[index].get().is_none() && index < self.first_timeout.load(Ordering::Relaxed)
    }

    pub fn record(&self, index: usize, result: CaseResult) {
        if self.skips && result.verdict == Verdict::TimeLimit {
            self.first_timeout.fetch_min(index, Ordering::Relaxed);
        }
        let _ = self.results[index].set(Box::new(CaseResult {
            name: self.cases[index].name.clone(),
            ..result
        }));
    }

    pub fn open_cases(&self) -> impl Iterator<Item = usize> {
        (0..self.cases.len()).filter(|&index| self.is_open(index))
    }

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
        if self.skips {
            score::skip_after_timeout(&mut results);
        }
        results
    }
}

#[derive(Default)]
pub struct Plan<'a> {
    pub groups: Vec<Group<'a>>,
    /// Names the entry's results in the cache.
    pub key: String,
    pub name: OwnName,
    /// An earlier entry with the same program, whose results this one takes.
    pub twin: Option<usize>,
    pub executable: OnceLock<Arc<Executable<'a>>>,
    pub compile_output: OnceLock<String>,
    pub fault: OnceLock<String>,
}

impl Plan<'_> {
    pub fn settle_all(&self, verdict: Verdict, message: &str) {
        for group in &self.groups {
            group
                .open_cases()
                .for_each(|index| group.record(index, CaseResult::new("", verdict, message)));
        }
    }

    pub fn fail(&self, error: &crate::Error) {
        self.settle_all(Verdict::JudgeError, "see the result's message");
        let _ = self.fault.set(error.to_string());
    }

    /// Takes what is still open from the plan of the same program.
    pub fn copy(&self, twin: &Self) {
        for (group, done) in self.groups.iter().zip(&twin.groups) {
            for (index, result) in done.results.iter().enumerate() {
                result
                    .get()
                    .into_iter()
                    .for_each(|result| group.record(index, (**result).clone()));
            }
        }
        for (own, done) in [
            (&self.compile_output, &twin.compile_output),
            (&self.fault, &twin.fault),
        ] {
            done.get()
                .into_iter()
                .for_each(|words| drop(own.set(words.clone())));
        }
    }

    pub fn has_open_cases(&self) -> bool {
        self.twin.is_none()
            && self
                .groups
                .iter()
                .any(|group| group.open_cases().next().is_some())
    }
}
