//! Reads what an export is made from, a class's grades or one submission's run, and refuses it if it may be wrong.

use std::path::{Path, PathBuf};

use super::ExportRequest;
use crate::{
    Workspace,
    course::{Assignment, Course, problem_name},
    error::{Result, fault, refuse_all, suggest, usage},
    gradebook::{Gradebook, open::AssignmentGrades, questions},
    model::{Report, Status, Warning},
    problem::Loading,
    report::Store,
    text,
};

/// The report with only the problems that `--problem` names.
fn with_chosen_problems(mut report: Report, request: &ExportRequest) -> Result<Report> {
    let names: Vec<&str> = report
        .problems
        .iter()
        .map(|problem| problem.name.as_str())
        .collect();
    let wanted: Vec<&str> = request
        .problems
        .iter()
        .map(|typed| problem_name(typed))
        .collect();
    if let Some(name) = wanted.iter().find(|name| !names.contains(name)) {
        return Err(usage!(
            "--problem {name}: the report has no such problem; {}",
            suggest(name, &names)
        ));
    }
    report.keep_problems(|name| wanted.is_empty() || wanted.contains(&name));
    Ok(report)
}

/// A class's grades, checked to be up to date, with the request to export them.
pub struct ClassExport<'c> {
    pub request: &'c ExportRequest,
    pub course: &'c Course,
    pub assignment: &'c Assignment,
    /// The standing grades on the chosen problems.
    pub report: Report,
    /// The assignment's reports folder.
    pub folder: PathBuf,
    /// What still needs a person.
    pub warnings: Vec<Warning>,
}

impl<'c> ClassExport<'c> {
    /// Fails if a new batch might change the grades, because a file that they follow from has changed.
    pub fn read(request: &'c ExportRequest, grades: &'c AssignmentGrades) -> Result<Self> {
        let AssignmentGrades {
            course,
            assignment,
            folder,
            ..
        } = grades;
        let report = with_chosen_problems(grades.gradebook()?.class.clone(), request)?;
        let standing = grades.gradebook_with(&report);
        if request.problems.is_empty() && !assignment.problems.is_empty() {
            let graded: Vec<&String> = report
                .problems
                .iter()
                .map(|problem| &problem.name)
                .collect();
            if graded.len() != assignment.problems.len()
                || graded
                    .iter()
                    .any(|name| !assignment.problems.contains(name))
            {
                return Err(usage!(
                    "{}the problems are {}, but the grades are for {}; {}",
                    assignment.at("problems"),
                    text::listed(&assignment.problems),
                    text::listed(graded),
                    standing.regrade_advice()
                ));
            }
        }
        let freshness = standing.freshness();
        refuse_all(freshness.changes)?;
        if let Some(change) = grades.gradebook()?.changed_staff_rows()? {
            return Err(usage!("{change}"));
        }
        let mut warnings = [questions::notices::collect(&report), freshness.unchecked].concat();
        warnings.extend(questions::unscored(&report));
        Ok(Self {
            request,
            course,
            assignment,
            report,
            folder: folder.clone(),
            warnings,
        })
    }

    pub fn gradebook(&self) -> Gradebook<'_> {
        Gradebook {
            course: self.course,
            assignment: self.assignment,
            class: &self.report,
        }
    }
}

/// The report of the last `grader run`. It fails if a result has no score, since other tools would turn that into a
/// zero.
pub fn read_run(request: &ExportRequest, folder: &Path) -> Result<Report> {
    let report = with_chosen_problems(Store::last_run(folder)?, request)?;
    if report.command != "run" {
        return Err(usage!(
            "{}: this is not the report of one hand-in; run `grader run PATH` first",
            folder.join("report.json").display()
        ));
    }
    let Some(result) = report.results.iter().find(|result| result.score.is_none()) else {
        return Ok(report);
    };
    let message = format!(
        "{} has no score, so nothing was written: {}",
        result.problem,
        result.note()
    );
    Err(if result.status == Status::Error {
        fault!("{message}")
    } else {
        usage!("{message}")
    })
}

/// How many problems the export is about: those that were chosen, or else all of the workspace.
pub fn count_problems(request: &ExportRequest) -> Result<usize> {
    if !request.problems.is_empty() {
        return Ok(request.problems.len());
    }
    let loading = Loading {
        without_cases: true,
        ..Loading::default()
    };
    Ok(Workspace::select(&request.root, &[], &loading)?
        .claims
        .len())
}
