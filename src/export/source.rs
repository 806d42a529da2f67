//! What an export is made from: a class's standing grades, or one submission's run.

use std::path::{Path, PathBuf};

use super::Request;
use crate::{
    Workspace,
    class::{freshness::Standing, grades::Grades, questions},
    course::{Assignment, Course, problem_name},
    error::{Result, fault, refuse_all, suggest, usage},
    model::{Report, Status},
    problem::Loading,
    report::Store,
    text,
};

fn narrowed(mut report: Report, request: &Request) -> Result<Report> {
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

pub struct Class<'c> {
    pub request: &'c Request,
    pub course: &'c Course,
    pub assignment: &'c Assignment,
    pub report: Report,
    pub folder: PathBuf,
    /// What still needs a person.
    pub warnings: Vec<String>,
}

impl<'c> Class<'c> {
    /// Refuses grades that a new batch might change.
    pub fn read(request: &'c Request, grades: &'c Grades) -> Result<Self> {
        let Grades {
            course,
            assignment,
            folder,
            ..
        } = grades;
        let report = narrowed(grades.standing()?.class.clone(), request)?;
        let standing = grades.with(&report);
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
                    standing.regrade()
                ));
            }
        }
        let freshness = standing.freshness();
        refuse_all(freshness.changes)?;
        if let Some(change) = grades.standing()?.changed_by_hand()? {
            return Err(usage!("{change}"));
        }
        let mut warnings = [questions::notices::about(&report), freshness.unchecked].concat();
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

    pub fn standing(&self) -> Standing<'_> {
        Standing {
            course: self.course,
            assignment: self.assignment,
            class: &self.report,
        }
    }
}

/// Refuses a run without a score, which the other tools would turn into a zero.
pub fn read_run(request: &Request, folder: &Path) -> Result<Report> {
    let report = narrowed(Store::last_run(folder)?, request)?;
    if report.command != "run" {
        return Err(usage!(
            "{}: this is no single submission's report; run `grader run PATH` first",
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
pub fn count_problems(request: &Request) -> Result<usize> {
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
