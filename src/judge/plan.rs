//! What is known of one entry's cases, while the workers fill in the rest.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use super::{duplicates::OwnName, score};
use crate::{
    build::Executable,
    model::{Breach, CaseResult, Verdict},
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
        for (result, case) in results.iter_mut().zip(self.cases) {
            result.test = case.test.as_ref().map(|(_, about)| Box::new(about.clone()));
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
    /// The plain build, and the one with the sanitizers.
    executables: [OnceLock<Arc<Executable<'a>>>; 2],
    /// Its language has the sanitizers.
    pub can_sanitize: bool,
    pub compile_output: OnceLock<String>,
    pub compile_output_for_student: OnceLock<String>,
    pub fault: OnceLock<String>,
    /// The program's breaches of the rules, or why they are not known.
    pub breaches: Option<Result<Vec<Breach>, String>>,
}

impl<'a> Plan<'a> {
    pub fn sanitizes(&self, group: &Group) -> bool {
        self.can_sanitize && group.cases.first().is_some_and(|case| case.sanitizes)
    }

    pub fn executable(&self, sanitizes: bool) -> &OnceLock<Arc<Executable<'a>>> {
        &self.executables[usize::from(sanitizes)]
    }

    /// Those that have cases left to run, with the sanitizers or without, each with its index.
    pub fn open_groups(&self, sanitizes: bool) -> impl Iterator<Item = (usize, &Group<'a>)> {
        let groups = self.groups.iter().enumerate();
        groups.filter(move |(_, group)| {
            self.twin.is_none()
                && self.sanitizes(group) == sanitizes
                && group.open_cases().next().is_some()
        })
    }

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
            (
                &self.compile_output_for_student,
                &twin.compile_output_for_student,
            ),
            (&self.fault, &twin.fault),
        ] {
            done.get()
                .into_iter()
                .for_each(|words| drop(own.set(words.clone())));
        }
    }

    pub fn has_open_cases(&self) -> bool {
        self.open_groups(false)
            .chain(self.open_groups(true))
            .next()
            .is_some()
    }
}
