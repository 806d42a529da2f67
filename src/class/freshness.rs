//! Whether standing grades still follow from the files.

use std::time::Duration;

use super::inputs;
use crate::{
    Workspace,
    course::{Assignment, Course, FILE},
    error::Result,
    model::{ProblemInfo, Report},
    problem::{Loading, Problem},
    text,
};

/// Standing grades, and the files that they should follow from.
pub struct Standing<'s> {
    pub course: &'s Course,
    pub assignment: &'s Assignment,
    pub class: &'s Report,
}

impl Standing<'_> {
    /// The advice that brings the grades up to date.
    pub fn regrade(&self) -> String {
        let name = &self.assignment.name;
        if self.assignment.is_default()
            && self.course.assignments.iter().all(Assignment::is_default)
        {
            return "run `grader batch`".into();
        }
        let name = shlex::try_quote(name).unwrap_or(name.into());
        format!("run `grader batch --assignment {name}`")
    }

    /// The problem as its files have it now, under the batch's flags.
    fn problem_now(&self, info: &ProblemInfo) -> Result<Problem> {
        let loading = Loading {
            ignored_methods: info.ignored_methods.clone(),
            ..Loading::default()
        };
        let mut workspace = Workspace::select(
            &self.course.root,
            std::slice::from_ref(&info.name),
            &loading,
        )?;
        let mut problem = workspace.problems.swap_remove(0);
        if info.time_limit_given || problem.allowance.derive_time.is_some() {
            problem.allowance.limits.time =
                Duration::try_from_secs_f64(info.time_limit).unwrap_or_default();
        }
        Ok(problem)
    }

    pub fn has_other_rubric(&self, info: &ProblemInfo) -> bool {
        self.problem_now(info)
            .is_ok_and(|problem| problem.rubric != info.rubric)
    }

    fn problem_change(&self, info: &ProblemInfo) -> Result<Option<String>> {
        let problem = self.problem_now(info)?;
        Ok(
            (problem.fingerprint() != info.fingerprint || problem.rubric != info.rubric)
                .then(|| format!("the problem {} has changed", info.name)),
        )
    }

    fn input_changes(&self, info: &ProblemInfo) -> Vec<Result<Option<String>>> {
        // The first release stored no hashes.
        let Some(inputs) = &info.inputs else {
            return Vec::new();
        };
        let downloads = &self.assignment.hand_ins;
        let names = text::listed(downloads.iter().map(|path| {
            path.file_name()
                .unwrap_or(path.as_os_str())
                .to_string_lossy()
        }));
        let members = inputs::read_roster(self.course, self.assignment)
            .map(|roster| roster.map(|roster| roster.digest()));
        vec![
            inputs::digest_of(self.course, downloads).map(|now| {
                (now != inputs.hand_ins).then(|| format!("the hand-ins ({names}) have changed"))
            }),
            members.map(|now| {
                (now != inputs.roster)
                    .then(|| "the students on the roster have changed, or their groups".into())
            }),
            Ok((Some(self.assignment.digest()) != inputs.rules)
                .then(|| format!("the rules in {FILE} have changed"))),
        ]
    }

    pub fn has_other_hand_ins(&self) -> bool {
        let differs = |info: &ProblemInfo| {
            let downloads = &self.assignment.hand_ins;
            info.inputs.as_ref().is_some_and(|inputs| {
                inputs::digest_of(self.course, downloads).is_ok_and(|now| now != inputs.hand_ins)
            })
        };
        self.class.problems.iter().any(differs)
    }

    /// A warning for each file that has changed since the batch, or that cannot be checked.
    pub fn changes(&self) -> Vec<String> {
        let mut checks = Vec::new();
        for (index, info) in self.class.problems.iter().enumerate() {
            checks.push(self.problem_change(info));
            let is_like = |other: &ProblemInfo| {
                (&other.inputs, other.downloads()) == (&info.inputs, info.downloads())
            };
            if !self.class.problems[..index].iter().any(is_like) {
                checks.extend(self.input_changes(info));
            }
        }
        let warning = |check: Result<Option<String>>| match check {
            Ok(change) => Some(format!(
                "{} since the last batch, so THESE GRADES MAY BE OUT OF DATE; {}",
                change?,
                self.regrade()
            )),
            Err(error) => Some(format!(
                "cannot tell whether these grades are up to date: {error}"
            )),
        };
        checks.into_iter().filter_map(warning).collect()
    }
}
