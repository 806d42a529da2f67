//! `grader stress --class`: looks for gaps in a problem's tests.
//!
//! It grades the class, searches the hand-ins with full marks for inputs on which they are wrong, and may save those as
//! new cases. The standing grades stay as they are.

mod new_cases;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Serialize;

use super::{BatchRequest, batch::judge_class, plan::Plan, weak_tests::new_cases::CaseSaver};
use crate::{
    Workspace,
    course::{Flags, is_chosen},
    error::{Error, Result, usage},
    gradebook::open::open_course,
    grading::{Grading, Settings},
    model::{Points, REPORT_FORMAT, StudentResult, Topic, Warning},
    stress::{Stress, class::ClassSearch},
};

/// The arguments of `grader stress --class`.
pub struct WeakTestsRequest {
    pub flags: Flags,
    pub seed: u64,
    pub budget: Duration,
    /// Set if `--save` was given, with its folder if it names one. Without a folder, each case goes to the last tier
    /// that takes it.
    pub save: Option<Option<PathBuf>>,
    pub out: Option<PathBuf>,
}

/// A score that the next batch will change, because of the cases that were saved.
#[derive(Serialize)]
pub struct ScoreChange {
    pub student: String,
    pub problem: String,
    pub from: Option<Points>,
    pub to: Option<Points>,
}

/// All that the search found, as `--json` prints it.
#[derive(Serialize)]
pub struct WeakTests {
    format: u32,
    seed: u64,
    pub searches: Vec<ClassSearch>,
    pub moves: Vec<ScoreChange>,
    pub warnings: Vec<Warning>,
    /// Whether some hand-ins could not be graded, and so were not searched.
    #[serde(skip)]
    pub has_fault: bool,
}

impl WeakTestsRequest {
    fn plan(&self, root: &Path) -> Result<(Plan, BatchRequest)> {
        // This starts no assignment.
        open_course(root, self.out.as_deref())?.find(&self.flags.query())?;
        let request = BatchRequest {
            flags: self.flags.clone(),
            out: self.out.clone(),
            ..BatchRequest::default()
        };
        Ok((Plan::new(root, &request)?, request))
    }

    /// Grades and searches the class. If it saves cases, it grades the class once more to show which scores they would
    /// move.
    pub fn run(&self, root: &Path, settings: impl Fn() -> Settings) -> Result<WeakTests> {
        let (plan, request) = self.plan(root)?;
        let open =
            || Workspace::of_assignment(&plan.course, &plan.assignment, self.flags.time_limit);
        let settings = || Settings {
            accept_outputs: plan.assignment.accept_outputs,
            ..settings()
        };
        let workspace = open()?;
        if self.save == Some(None) {
            workspace.refuse_built_in()?;
        }
        let grading = Grading::new(&workspace, settings())?;
        let (before, _) = judge_class(&plan, &request, &grading)?;
        let mut found = WeakTests {
            format: REPORT_FORMAT,
            seed: self.seed,
            searches: Vec::new(),
            moves: Vec::new(),
            warnings: crate::gradebook::questions::unscored(&before),
            has_fault: before.has_fault(),
        };
        let (judge, mut lacks) = (grading.judge()?, Vec::new());
        for prepared in grading
            .prepared()
            .iter()
            .filter(|prepared| is_chosen(&self.flags.problems, &prepared.problem.name))
        {
            let has_full_marks = |result: &&StudentResult| {
                !result.tiers.is_empty()
                    && result
                        .tiers
                        .iter()
                        .all(|tier| tier.score >= Some(tier.max_score))
            };
            let full = Vec::from_iter(
                before
                    .results_on(&prepared.problem.name)
                    .filter(has_full_marks),
            );
            match Stress::new(&judge, prepared)
                .and_then(|tools| tools.generator().map(drop).map(|()| tools))
            {
                Ok(tools) => {
                    if prepared.problem.staff_programs.validators.is_empty() {
                        found.warnings.push(Topic::NewCases.warning(format!("{}: it has no validator, so check that the statement allows each input", prepared.problem.name)));
                    }
                    found
                        .searches
                        .push(tools.search_class(&full, self.seed, self.budget)?)
                }
                Err(Error::Usage(lack)) => lacks.push(lack),
                Err(fault) => return Err(fault),
            }
        }
        if found.searches.is_empty() {
            return Err(usage!("{}", lacks.join("\n")));
        }
        found
            .warnings
            .extend(lacks.into_iter().map(|lack| Topic::NoExample.warning(lack)));
        for search in &found.searches {
            if search.cases.iter().any(|case| {
                crate::gradebook::questions::is_nearly_all(case.catches.len(), search.searched)
            }) {
                found.warnings.push(Topic::HardCase.warning(format!("{}: nearly everyone fails one case; check it and the reference's answer against the statement", search.problem)));
            }
        }
        if let Some(named) = &self.save {
            let saver = CaseSaver {
                plan: &plan,
                problems: &grading.problems,
                named: named.as_deref(),
            };
            found.warnings.extend(saver.save(&mut found.searches)?);
        }
        if found
            .searches
            .iter()
            .flat_map(|search| &search.cases)
            .any(|case| case.saved.is_some())
        {
            let workspace = open()?;
            let (after, _) = judge_class(&plan, &request, &Grading::new(&workspace, settings())?)?;
            let both = before
                .results
                .into_iter()
                .zip(after.results)
                .filter(|(before, after)| before.score != after.score);
            found.moves = both
                .map(|(before, after)| ScoreChange {
                    student: after.student,
                    problem: after.problem,
                    from: before.score,
                    to: after.score,
                })
                .collect();
        }
        Ok(found)
    }
}
