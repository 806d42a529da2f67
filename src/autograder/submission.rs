//! Grades the one submission of a run on Gradescope, and writes `results.json`.

use std::path::Path;

use serde_json::{Value, json};

use super::test_list;
use crate::{
    Workspace,
    cache::replace_file,
    error::{Result, fault},
    gradebook::questions,
    grading::{Grading, Settings},
    judge::Entry,
    model::{Person, Report, Status, Visibility, Warning},
    platforms::gradescope,
    submission::read_one,
};

const OUR_FAULT: &str = "The autograder could not finish. That is not your fault, and this is not your score. Please tell the staff.";

/// Writes a message alone. Gradescope takes a file with neither a score nor tests for a run that failed, not for a 0.
fn write_without_score(path: &Path, message: &str) -> Result<()> {
    write(
        path,
        &json!({"output": message, "output_format": "text", "stdout_visibility": "hidden"}),
    )
}

fn write(path: &Path, results: &Value) -> Result<()> {
    replace_file(path, format!("{results:#}\n").as_bytes())
}

/// Fails unless this machine finds the same unit tests as the one that made the zip.
pub fn check_tests(workspace: &Workspace, settings: Settings) -> Result<()> {
    test_list::check(
        &workspace.root,
        &Grading::new(workspace, settings)?.problems,
    )
}

/// Unlike a plain run, this gives a result for a problem without a file too, so that the maximum is the same for
/// everyone.
fn grade_hand_in(workspace: &Workspace, settings: Settings, hand_in: &Path) -> Result<Report> {
    let grading = Grading::new(workspace, settings)?;
    test_list::check(&workspace.root, &grading.problems)?;
    let (judge, reader, prepared) = (grading.judge()?, grading.reader()?, grading.prepared());
    let handed = grading.select_work(&read_one(&reader, hand_in)?);
    let entry = |(prepared, work)| Entry {
        student: handed.student.clone(),
        person: Person::default(),
        prepared,
        work,
    };
    let entries = prepared
        .iter()
        .zip(handed.works.clone())
        .map(entry)
        .collect();
    Ok(grading.report("run", judge.grade(entries)))
}

/// Grades the hand-in into the file `results`. That file first says that there is no score, so that a crash or a kill
/// cannot leave a wrong one. A returned error goes to the staff's log.
pub fn grade(
    workspace: impl FnOnce() -> Result<Workspace>,
    settings: Settings,
    hand_in: &Path,
    results: &Path,
    visibility: Visibility,
) -> Result<()> {
    write_without_score(results, OUR_FAULT)?;
    let report = grade_hand_in(&workspace()?, settings, hand_in)?;
    if report.results.iter().all(|result| result.score.is_some()) {
        return write(results, &gradescope::for_autograder(&report, visibility));
    }
    // The student can mend an unclear hand-in, and needs no word that is meant for the staff.
    let unclear = report
        .results
        .iter()
        .filter(|result| result.status == Status::Unreadable && result.judged.program.is_none());
    let titles = Vec::from_iter(
        unclear
            .filter_map(|result| report.problem(&result.problem))
            .map(|problem| problem.name.as_str()),
    );
    if !report.has_fault() && !titles.is_empty() {
        write_without_score(
            results,
            &format!(
                "There is no score yet: the autograder could not open your files, or tell which is your work on {}. Hand in again, with only your own source files, and one program named after each problem.",
                titles.join(" and ")
            ),
        )?;
    }
    Err(fault!("{}", Warning::joined(&questions::unscored(&report))))
}
