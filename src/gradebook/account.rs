//! `grader show`: collects one student's results and the history of their scores.

use std::path::Path;

use serde::Serialize;

use super::{
    history::History,
    open::{AssignmentGrades, open_course},
};
use crate::{
    course::{Assignment, AssignmentQuery, is_chosen},
    error::{Result, usage},
    model::{Change, ProblemInfo, Report, StudentResult, Topic, Warning},
    roster::StudentIndex,
};

/// One student's results in one assignment, with all that explains them.
#[derive(Serialize)]
pub struct Account {
    pub assignment: Option<String>,
    pub problems: Vec<ProblemInfo>,
    pub results: Vec<StudentResult>,
    /// The changes of their scores, oldest first.
    pub history: Vec<Change>,
    pub warnings: Vec<Warning>,
}

/// The results of the student with this id. If nobody has it, the inner error suggests other ids.
pub fn results_of<'r>(class: &'r Report, id: &str) -> Result<Result<&'r [StudentResult], String>> {
    let students: Vec<&[StudentResult]> = class.students().collect();
    let register = StudentIndex::new(
        students
            .iter()
            .map(|results| results.iter().flat_map(StudentResult::ids).collect()),
    );
    let found = register.find(id).map_err(|cause| usage!("{cause}"))?;
    Ok(found
        .map(|index| students[index])
        .ok_or_else(|| register.suggest(id)))
}

/// The student's account in one assignment; `None` if that has no grades. The inner error says that the student is not
/// there, which matters only if no other assignment has them.
fn account(
    mut grades: AssignmentGrades,
    id: &str,
    wanted: &AssignmentQuery,
) -> Result<Option<Result<Account>>> {
    let Some(mut class) = grades.class.take() else {
        return Ok(None);
    };
    class.keep_problems(|problem| is_chosen(wanted.problems, problem));
    let results = match results_of(&class, id)? {
        Ok(results) => results.to_vec(),
        Err(suggestion) => {
            return Ok(Some(Err(usage!(
                "{id}: no student of the last batch has this id; {suggestion}"
            ))));
        }
    };
    let standing = grades.gradebook_with(&class);
    let overrides = standing
        .changed_staff_rows()
        .unwrap_or_else(|error| Some(error.to_string()))
        .map(|change| Topic::OutOfDate.warning(change));
    let mut history = History::read(&grades.folder)?.changes;
    history.retain(|change| {
        results
            .iter()
            .any(|result| (&result.student, &result.problem) == (&change.student, &change.problem))
    });
    let warnings = standing.changes().into_iter().chain(overrides).collect();
    Ok(Some(Ok(Account {
        assignment: class.assignment_title().map(Into::into),
        problems: class.problems,
        results,
        history,
        warnings,
    })))
}

/// The student's account in the assignment that the command line names, or else in every one that has grades.
pub fn accounts(
    root: &Path,
    id: &str,
    wanted: &AssignmentQuery,
    out: Option<&Path>,
) -> Result<Vec<Account>> {
    let course = open_course(root, out)?;
    let assignments: Vec<Assignment> = match (wanted.name, wanted.problems, out) {
        (None, [], None) if !course.assignments.is_empty() => course.assignments.clone(),
        _ => vec![course.find(wanted)?],
    };
    let (mut accounts, mut lack) = (Vec::new(), None);
    for assignment in assignments {
        match account(
            AssignmentGrades::load(course.clone(), assignment, out)?,
            id,
            wanted,
        )? {
            Some(Ok(account)) => accounts.push(account),
            Some(Err(error)) => lack = Some(error),
            None => {}
        }
    }
    if accounts.is_empty() {
        return Err(lack.unwrap_or_else(|| {
            usage!("there are no grades to show yet; grade the class with `grader batch`")
        }));
    }
    Ok(accounts)
}
