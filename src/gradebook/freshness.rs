//! Checks whether the problems, hand-ins, roster and rules are still those that the standing grades came from.

use std::time::Duration;

use super::{Gradebook, inputs};
use crate::{
    Workspace,
    course::FILE,
    error::Result,
    model::{Inputs, ProblemInfo, Topic, Warning},
    problem::{Loading, Problem},
    text,
};

impl Gradebook<'_> {
    /// The problem as its files have it now.
    pub fn problem_now(&self, info: &ProblemInfo) -> Result<Problem> {
        let loading = Loading {
            ignored_methods: info.ignored_methods.clone(),
            ..Loading::default()
        };
        let names = std::slice::from_ref(&info.name);
        let mut problem = Workspace::select(&self.course.root, names, &loading)?
            .problems
            .swap_remove(0);
        if problem.allowance.derive_time.is_some() && !info.time_limit_given {
            problem.allowance.limits.time =
                Duration::try_from_secs_f64(info.time_limit).unwrap_or_default();
        }
        Ok(problem)
    }

    /// Whether the items of the problem's rubric, or their points, have changed since the batch.
    pub fn has_other_rubric(&self, info: &ProblemInfo) -> bool {
        self.problem_now(info)
            .is_ok_and(|problem| !info.has_the_same_items(&problem.rubric))
    }

    /// Says so if the problem has changed in a way that can move a score.
    fn problem_change(&self, info: &ProblemInfo) -> Result<Option<String>> {
        let problem = self.problem_now(info)?;
        let is_same = problem.fingerprint() == info.fingerprint
            && problem.rubric == info.rubric
            && info
                .starter
                .as_ref()
                .is_none_or(|then| *then == problem.starter_hash());
        Ok((!is_same).then(|| match info.time_limit_given {
            true => format!(
                "--time-limit {} no longer counts, and the problem {} has changed or has another",
                info.time_limit, info.name
            ),
            false => format!("the problem {} has changed", info.name),
        }))
    }

    fn hand_ins_change(&self, info: &ProblemInfo, stored: &Inputs) -> Result<Option<String>> {
        let downloads = &self.assignment.hand_ins;
        let names = downloads.iter().map(|path| {
            path.file_name()
                .unwrap_or(path.as_os_str())
                .to_string_lossy()
        });
        let is_same = match inputs::digest_of(self.course, downloads) {
            Err(_) if *downloads != info.downloads() => false,
            now => now? == stored.hand_ins,
        };
        Ok((!is_same).then(|| format!("the hand-ins ({}) have changed", text::listed(names))))
    }

    /// Checks the hand-ins, the roster and the rules. An error means that one of them cannot be checked.
    fn input_changes(&self, info: &ProblemInfo) -> Vec<Result<Option<String>>> {
        let rules =
            |is_same: bool| Ok((!is_same).then(|| format!("the rules in {FILE} have changed")));
        // The first release stored no hashes.
        let Some(stored) = &info.inputs else {
            return vec![rules(info.late_policy == self.assignment.late.policy())];
        };
        let roster = inputs::read_roster(self.course, self.assignment).map(|roster| {
            let is_same = inputs::roster_digest(roster.as_ref(), self.assignment) == stored.roster;
            (!is_same)
                .then(|| "the students on the roster have changed, or their groups or times".into())
        });
        let has_same_rules = Some(self.assignment.digest()) == stored.rules;
        vec![
            self.hand_ins_change(info, stored),
            roster,
            rules(has_same_rules),
        ]
    }

    /// Whether the downloads are known to have changed since the batch.
    pub fn has_other_hand_ins(&self) -> bool {
        self.class.problems.iter().any(|info| {
            let change = info
                .inputs
                .as_ref()
                .map(|stored| self.hand_ins_change(info, stored));
            matches!(change, Some(Ok(Some(_))))
        })
    }

    /// Compares the files with those that the batch read.
    pub fn freshness(&self) -> Freshness {
        let mut freshness = Freshness::default();
        let mut checks = Vec::new();
        for (index, info) in self.class.problems.iter().enumerate() {
            let is_there = self.course.root.join("problems").join(&info.name).exists();
            checks.push(match self.problem_change(info) {
                Err(error) if is_there => Ok(Some(format!(
                    "the problem {} has broken ({error})",
                    info.name
                ))),
                change => change,
            });
            let is_like = |other: &ProblemInfo| {
                (&other.inputs, other.downloads()) == (&info.inputs, info.downloads())
            };
            if !self.class.problems[..index].iter().any(is_like) {
                checks.extend(self.input_changes(info));
            }
        }
        for check in checks {
            match check {
                Ok(change) => freshness.changes.extend(change.map(|change| {
                    format!(
                        "{change} since the last batch, so THESE GRADES MAY BE OUT OF DATE; {}",
                        self.regrade_advice()
                    )
                })),
                Err(error) => freshness.unchecked.push(Topic::OutOfDate.warning(format!(
                    "cannot tell whether these grades are up to date: {error}"
                ))),
            }
        }
        freshness
    }

    /// A warning for each file that has changed since the batch, or that cannot be checked.
    pub fn changes(&self) -> Vec<Warning> {
        let Freshness { changes, unchecked } = self.freshness();
        let changes = changes
            .into_iter()
            .map(|change| Topic::OutOfDate.warning(change));
        changes.chain(unchecked).collect()
    }
}

/// The outcome of comparing the files with those that the batch read.
#[derive(Default)]
pub struct Freshness {
    /// A message for each file that has changed, so that a new batch may give other grades.
    pub changes: Vec<String>,
    /// A message for each file that is not at hand, so that no new batch can be run here.
    pub unchecked: Vec<Warning>,
}
