//! Grades some students again once a person has said, on the marking page, which of their files is meant. All other
//! results stay as they are.

use std::path::Path;

use super::{BatchRequest, batch::judge_class, plan::Plan};
use crate::{
    Workspace,
    course::Flags,
    error::{Result, fault, usage},
    gradebook::Gradebook,
    grading::{Grading, Settings},
    model::{ProblemInfo, Report, Status},
};

/// Grades these students as a trial, under the files as they are now. `folder` holds the standing grades.
pub fn grade_again(
    standing: &Gradebook,
    students: &[String],
    folder: &Path,
    mut settings: Settings,
) -> Result<Report> {
    let request = BatchRequest {
        flags: Flags {
            assignment: Some(standing.assignment.name.clone()),
            problems: standing
                .class
                .problems
                .iter()
                .map(|info| info.name.clone())
                .collect(),
            ..Flags::default()
        },
        students: students.iter().map(|id| format!("id:{id}")).collect(),
        out: Some(folder.to_owned()),
        ..BatchRequest::default()
    };
    let plan = Plan::new(&standing.course.root, &request)?;
    let workspace =
        Workspace::of_assignment(&plan.course, &plan.assignment, request.flags.time_limit)?;
    settings.accept_outputs = plan.assignment.accept_outputs;
    let (trial, _) = judge_class(&plan, &request, &Grading::new(&workspace, settings)?)?;
    match trial
        .results
        .iter()
        .find(|result| result.status == Status::Error)
    {
        Some(failed) => Err(fault!("{}", failed.note())),
        None => Ok(trial),
    }
}

/// The standing grades, with those of the trial's results that are for other files. It fails if the problem, the
/// hand-ins or the rules have changed, since the class would then be graded in two ways.
pub fn with_regraded(standing: &Report, trial: &Report) -> Result<Report> {
    let basis = |info: &ProblemInfo| {
        (
            info.fingerprint.clone(),
            info.tiers
                .iter()
                .map(|tier| tier.max_score)
                .collect::<Vec<_>>(),
            info.rubric.clone(),
            info.inputs.clone(),
            info.late_policy.clone(),
        )
    };
    let mut class = standing.clone();
    for new in &trial.results {
        let mut results = class.results.iter_mut();
        let old = results.find(|old| (&old.student, &old.problem) == (&new.student, &new.problem));
        let is_alike =
            trial.problem(&new.problem).map(basis) == standing.problem(&new.problem).map(basis);
        let (Some(old), true) = (old, is_alike) else {
            return Err(usage!(
                "the problem, the hand-ins or the rules have changed since the last batch"
            ));
        };
        if (old.named_file(), &old.graded.hand_in) != (new.named_file(), &new.graded.hand_in) {
            *old = new.clone();
        }
    }
    class.excerpts.extend_from_slice(&trial.excerpts);
    class.add_isolation(&trial.isolation);
    class.sort();
    Ok(class)
}
