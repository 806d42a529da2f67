//! `grader stress --class` finds the inputs on which hand-ins with full marks are wrong, which shows gaps in the tests.
//!
//! It searches each distinct program, tries every case that it found on all of them, groups the students by the cases
//! that they fail, and proposes the fewest cases that catch them all.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use serde::Serialize;

use super::{CASES_PER_SWEEP, Failure, Stress, budget::Budget, input_size, set_cover};
use crate::{
    build::{Build, Executable},
    error::{Result, fault},
    judge::Validity,
    model::{Example, Program, StudentResult, Verdict},
    problem::Case,
};

/// A group of students who probably share one bug, since they fail the same cases with the same verdicts.
#[derive(Serialize)]
pub struct Cause {
    pub students: Vec<String>,
    /// The smallest of those cases.
    pub example: Example,
}

/// A case that is proposed for the tests, with the students whom it catches.
#[derive(Serialize)]
pub struct Catch {
    pub catches: Vec<String>,
    pub input: String,
    pub answer: String,
    /// The tiers whose validators accept it. The list is empty where the problem has no validator.
    pub tiers: Vec<usize>,
    pub saved: Option<PathBuf>,
}

/// The result of searching a class on one problem.
#[derive(Serialize)]
pub struct ClassSearch {
    pub problem: String,
    /// How many hand-ins have full marks.
    pub searched: usize,
    /// The fewest cases that any hand-in without a failure was tried on.
    pub cases_tried: Option<usize>,
    /// The groups of students, with the largest first.
    pub causes: Vec<Cause>,
    pub cases: Vec<Catch>,
    /// The students whose program failed once, and then passed the same case.
    pub unsteady: Vec<String>,
}

/// One distinct program to search, with all the students who handed it in.
struct Candidate<'a> {
    students: Vec<String>,
    executable: Arc<Executable<'a>>,
}

/// Turns a judge error into a fault, so that it is not taken for a student's bug.
fn unless_fault(failure: Failure) -> Result<Failure> {
    match failure.attempt.result.verdict {
        Verdict::JudgeError => Err(fault!("{}", failure.attempt.result.message)),
        _ => Ok(failure),
    }
}

impl<'a> Stress<'_, 'a> {
    /// Groups the results by their program, and builds each program.
    fn candidates(&self, results: &[&StudentResult]) -> Result<Vec<Candidate<'a>>> {
        let mut programs: Vec<(&Program, Vec<String>)> = Vec::new();
        for (program, student) in results
            .iter()
            .filter_map(|result| Some((result.judged.program.as_ref()?, result.student.clone())))
        {
            match programs.iter_mut().find(|(known, _)| *known == program) {
                Some((_, students)) => students.push(student),
                None => programs.push((program, vec![student])),
            }
        }
        let candidate = |(program, students): &(&Program, Vec<String>)| match self
            .judge
            .builder
            .build(&self.prepared.target, program, true)?
        {
            Build::Ready(executable) => Ok(Candidate {
                students: students.clone(),
                executable,
            }),
            Build::Rejected(compile_output) => Err(fault!(
                "{}'s code built when it was graded, and does not now:\n{compile_output}",
                students[0]
            )),
        };
        self.judge
            .stage("building", &programs, candidate)
            .into_iter()
            .collect()
    }

    /// Searches one program. Returns its first failure, shrunk, and whether the shrinking finished; or else the number
    /// of cases that it passed. Each of `cases` is generated once, for the whole class.
    fn search(
        &self,
        candidate: &Candidate<'a>,
        cases: &[OnceLock<Result<Case>>],
        seed: u64,
        budget: Duration,
    ) -> Result<Result<(Failure, bool), usize>> {
        let (mut runner, mut spent) = (
            self.judge.runner(self.prepared, &candidate.executable),
            Duration::ZERO,
        );
        for (number, case) in cases.iter().enumerate() {
            if spent >= budget {
                return Ok(Err(number));
            }
            let case = case
                .get_or_init(|| self.generated(seed, number))
                .as_ref()
                .map_err(Clone::clone)?;
            let started = Instant::now();
            runner.resume_sharing();
            let attempt = runner.attempt(case);
            if attempt.result.verdict != Verdict::Accepted {
                let failure = unless_fault(Failure {
                    case: case.clone(),
                    attempt,
                })?;
                return Ok(Ok(self.shrink(
                    &candidate.executable,
                    failure,
                    &Budget::from_time(budget),
                )));
            }
            spent += started.elapsed();
        }
        Ok(Err(cases.len()))
    }

    fn tiers_for(&self, case: &Case) -> Result<Vec<usize>> {
        let (problem, mut case, mut tiers) = (self.prepared.problem, case.clone(), Vec::new());
        if self.validators.is_empty() {
            return Ok(tiers);
        }
        for tier in &problem.tiers {
            case.validator_args = vec![tier.number.to_string()];
            if let Validity::Valid = self.judge.validate(problem, &self.validators, &case)? {
                tiers.push(tier.number);
            }
        }
        Ok(tiers)
    }

    /// Searches the hand-ins in `results`, which all have full marks. Each gets `budget` for its runs, and as much
    /// again for shrinking its case.
    pub fn search_class(
        &self,
        results: &[&StudentResult],
        seed: u64,
        budget: Duration,
    ) -> Result<ClassSearch> {
        let (judge, candidates) = (self.judge, self.candidates(results)?);
        let generated = Vec::from_iter((0..CASES_PER_SWEEP).map(|_| OnceLock::new()));
        let searched = judge.stage("searching", &candidates, |candidate| {
            self.search(candidate, &generated, seed, budget)
        });
        let (mut found, mut passed) = (Vec::new(), Vec::new());
        for (candidate, outcome) in candidates.iter().zip(searched) {
            match outcome? {
                Ok((failure, is_smallest)) => found.push((candidate, failure.case, is_smallest)),
                Err(count) => passed.push((candidate, count)),
            }
        }
        let mut cases = Vec::from_iter(
            found
                .iter()
                .map(|(_, case, is_smallest)| (case, *is_smallest)),
        );
        cases.sort_by_cached_key(|(case, _)| (input_size(case), case.input().ok()));
        cases.dedup_by(|a, b| a.0.input().ok() == b.0.input().ok());
        // A case that one hand-in's mistake made may catch another that the generator did not.
        let tried = judge.stage("comparing", &candidates, |candidate| {
            let mut runner = judge.runner(self.prepared, &candidate.executable);
            let attempt = |(case, _): &(&Case, bool)| {
                runner.resume_sharing();
                unless_fault(Failure {
                    attempt: runner.attempt(case),
                    case: (*case).clone(),
                })
            };
            cases.iter().map(attempt).collect::<Result<Vec<Failure>>>()
        });

        let (mut by_cause, mut caught, mut unsteady) = (
            BTreeMap::new(),
            vec![BTreeSet::new(); cases.len()],
            Vec::new(),
        );
        for (index, (candidate, tried)) in candidates.iter().zip(tried).enumerate() {
            let mut failed = Vec::from_iter(
                tried?
                    .into_iter()
                    .enumerate()
                    .filter(|(_, tried)| tried.attempt.result.verdict != Verdict::Accepted),
            );
            failed
                .iter()
                .for_each(|(case, _)| caught[*case].extend([index]));
            if failed.is_empty() {
                let has_failed_once = found.iter().any(|(own, ..)| std::ptr::eq(*own, candidate));
                if has_failed_once {
                    unsteady.extend(candidate.students.iter().cloned());
                }
                continue;
            }
            passed.retain(|(own, _)| !std::ptr::eq(*own, candidate));
            let signature = Vec::from_iter(
                failed
                    .iter()
                    .map(|(case, tried)| (*case, tried.attempt.result.verdict)),
            );
            let (_, _, students) = by_cause
                .entry(signature)
                .or_insert_with(|| (candidate, failed.swap_remove(0), Vec::new()));
            students.extend(candidate.students.clone());
        }
        let cause = |(candidate, (case, failure), students): (
            &Candidate<'a>,
            (usize, Failure),
            Vec<String>,
        )| {
            Ok(Cause {
                students,
                example: self.describe(&candidate.executable, failure, cases[case].1)?,
            })
        };
        let mut causes = by_cause
            .into_values()
            .map(cause)
            .collect::<Result<Vec<_>>>()?;
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.students.len()));
        let catch = |index: usize| {
            let case = cases[index].0;
            let [input, answer] = [case.input()?, case.answer()?]
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            let catches = caught[index]
                .iter()
                .flat_map(|&candidate: &usize| candidates[candidate].students.clone())
                .collect();
            Ok(Catch {
                catches,
                input,
                answer,
                tiers: self.tiers_for(case)?,
                saved: None,
            })
        };
        Ok(ClassSearch {
            problem: self.prepared.problem.name.clone(),
            searched: candidates
                .iter()
                .map(|candidate| candidate.students.len())
                .sum(),
            cases_tried: passed.iter().map(|(_, count)| *count).min(),
            causes,
            cases: set_cover::smallest_cover(&caught)
                .into_iter()
                .map(catch)
                .collect::<Result<_>>()?,
            unsteady,
        })
    }
}
