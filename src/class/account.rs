//! `grader show`: how one student's scores came about.

use std::path::Path;

use serde::Serialize;

use super::{
    grades::{Grades, open_course},
    lookup,
};
use crate::{
    course::{Assignment, Wanted, is_chosen},
    error::{Result, usage},
    model::{Change, ProblemInfo, StudentResult},
    report::history::History,
};

/// One student in one assignment.
#[derive(Serialize)]
pub struct Account {
    pub assignment: Option<String>,
    pub problems: Vec<ProblemInfo>,
    pub results: Vec<StudentResult>,
    /// Oldest first.
    pub history: Vec<Change>,
    pub warnings: Vec<String>,
}

/// The inner error says that the student is not there, which is no error while another assignment has them.
fn account(mut grades: Grades, id: &str, wanted: &Wanted) -> Result<Option<Result<Account>>> {
    let Some(mut class) = grades.class.take() else {
        return Ok(None);
    };
    class.keep_problems(|problem| is_chosen(wanted.problems, problem));
    let results = match lookup::results_of(&class, id)? {
        Ok(results) => results.to_vec(),
        Err(suggestion) => {
            return Ok(Some(Err(usage!(
                "{id}: no student of the last batch has this id; {suggestion}"
            ))));
        }
    };
    let standing = grades.with(&class);
    let overrides = standing
        .changed_by_hand()
        .unwrap_or_else(|error| Some(error.to_string()));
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

/// In every assignment that has grades, unless one is named.
pub fn accounts(
    root: &Path,
    id: &str,
    wanted: &Wanted,
    out: Option<&Path>,
) -> Result<Vec<Account>> {
    let course = open_course(root, out)?;
    let assignments: Vec<Assignment> = match (wanted.name, wanted.problems, out) {
        (None, [], None) if !course.assignments.is_empty() => course.assignments.clone(),
        _ => vec![course.find(wanted)?],
    };
    let (mut accounts, mut lack) = (Vec::new(), None);
    for assignment in assignments {
        match account(Grades::of(course.clone(), assignment, out)?, id, wanted)? {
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
