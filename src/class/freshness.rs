//! Whether standing grades still follow from the files.

use std::{path::PathBuf, time::Duration};

use super::gather;
use crate::{
    Workspace,
    course::{Assignment, Course, FILE, Known, overrides::Overrides},
    error::Result,
    model::{Override, ProblemInfo, Report, StudentResult},
    problem::Loading,
    roster::Register,
    text,
};

/// Standing grades, and the files that they should follow from.
pub struct Standing<'s> {
    pub course: &'s Course,
    /// `None` where flags gave the rules, and the report alone knows them.
    pub assignment: Option<&'s Assignment>,
    pub class: &'s Report,
}

impl Standing<'_> {
    /// Only an assignment's command is sure to read the same hand-ins again.
    pub fn regrade(&self) -> String {
        match self
            .assignment
            .and_then(|assignment| assignment.name.as_deref())
        {
            Some(name) => format!(
                "run `grader batch --assignment {}`",
                shlex::try_quote(name).unwrap_or(name.into())
            ),
            None => "run the same `grader batch` command as before".into(),
        }
    }

    fn problem_change(&self, info: &ProblemInfo) -> Result<Option<String>> {
        let loading = Loading {
            ignored_methods: info.ignored_methods.clone(),
            ..Loading::default()
        };
        let mut workspace = Workspace::select(
            &self.course.root,
            std::slice::from_ref(&info.name),
            &loading,
        )?;
        let problem = &mut workspace.problems[0];
        if info.time_limit_given || problem.allowance.derive_time.is_some() {
            problem.allowance.limits.time =
                Duration::try_from_secs_f64(info.time_limit).unwrap_or_default();
        }
        Ok((problem.info(|_| true).fingerprint != info.fingerprint)
            .then(|| format!("the problem {} has changed", info.name)))
    }

    fn input_changes(&self, info: &ProblemInfo) -> Vec<Result<Option<String>>> {
        // The first release stored no hashes.
        let Some(inputs) = &info.inputs else {
            return Vec::new();
        };
        let downloads = self.assignment.map_or_else(
            || info.downloads(),
            |assignment| assignment.hand_ins.clone(),
        );
        let names = text::listed(downloads.iter().map(|path| {
            path.file_name()
                .unwrap_or(path.as_os_str())
                .to_string_lossy()
        }));
        let members = gather::Lists::of(self.assignment, Some(info))
            .read(self.course)
            .map(|roster| roster.map(|roster| roster.digest()));
        vec![
            gather::digest_of(self.course, &downloads).map(|now| {
                (now != inputs.hand_ins).then(|| format!("the hand-ins ({names}) have changed"))
            }),
            members.map(|now| {
                (now != inputs.roster)
                    .then(|| "the students on the roster have changed, or their groups".into())
            }),
            Ok(
                (self.assignment.and_then(Assignment::digest) != inputs.rules)
                    .then(|| format!("the rules in {FILE} have changed")),
            ),
        ]
    }

    pub fn has_other_hand_ins(&self) -> bool {
        let differs = |info: &ProblemInfo| {
            let downloads = self.assignment.map_or_else(
                || info.downloads(),
                |assignment| assignment.hand_ins.clone(),
            );
            info.inputs.as_ref().is_some_and(|inputs| {
                gather::digest_of(self.course, &downloads).is_ok_and(|now| now != inputs.hand_ins)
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

    fn overrides_file(&self, info: &ProblemInfo) -> Option<PathBuf> {
        let named = self
            .assignment
            .map_or(&info.overrides, |assignment| &assignment.overrides);
        gather::overrides_file(self.course, named.clone())
            .filter(|path| self.course.root.join(path).exists())
    }

    /// An overrides file that counted in the batch, and is gone.
    pub fn lost_overrides(&self) -> Vec<String> {
        let lost = |info: &ProblemInfo| {
            let file = info
                .overrides
                .as_ref()
                .filter(|_| self.overrides_file(info).is_none())?;
            Some(format!(
                "{} is gone, but the last batch's overrides on {} still count",
                file.display(),
                info.name
            ))
        };
        self.class.problems.iter().filter_map(lost).collect()
    }

    /// Says so, if the overrides would now give someone another score.
    pub fn changed_overrides(&self) -> Result<Option<String>> {
        for info in &self.class.problems {
            let Some(file) = self.overrides_file(info) else {
                continue;
            };
            let students = Register::new(self.class.results_on(&info.name).map(StudentResult::ids));
            let known = Known {
                course: self.course,
                assignment: self.class.assignment_name(),
                students: &students,
                problems: std::slice::from_ref(info),
                all_problems: None,
                is_whole_class: self.assignment.is_some(),
            };
            let overrides = Overrides::read(&self.course.root.join(&file), &known)?;
            let rest = |by_hand: Option<&Override>| {
                by_hand
                    .map(|by_hand| (by_hand.add, by_hand.file.clone()))
                    .unwrap_or_default()
            };
            let differs = |result: &StudentResult| {
                let now = overrides.of(&result.student, &info.name);
                (now.and_then(|now| now.points), rest(now))
                    != (result.final_points(), rest(result.by_hand.as_ref()))
            };
            if self.class.results_on(&info.name).any(differs) {
                return Ok(Some(format!(
                    "{} has changed since the last batch; {}, which takes moments",
                    file.display(),
                    self.regrade()
                )));
            }
        }
        Ok(None)
    }
}
