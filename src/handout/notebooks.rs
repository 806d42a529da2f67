//! Makes the handout of an assignment of notebooks: the students' copy of each, the visible tests, and the data.
//!
//! Students run the visible tests in the notebook itself, so there is no self-check.

use std::path::Path;

use super::{refusal, statement};
use crate::{
    Workspace,
    error::Result,
    grading::{Grading, Settings},
    model::Messages,
    notebook::is_notebook,
    problem::{File, notebooks::Notebooks},
    text::listed,
};

/// The comments that mark what students must not get.
const MARKERS: [&str; 5] = [
    "BEGIN SOLUTION",
    "# SOLUTION",
    "BEGIN HIDDEN TESTS",
    "BEGIN MARK SCHEME",
    "# BEGIN TESTS",
];

/// All files of the handout of the workspace's one problem, whose reference must pass its tests.
pub fn contents(
    workspace: &Workspace,
    notebooks: &Notebooks,
    launcher: &Path,
    told: &mut Messages,
) -> Result<Vec<File>> {
    let settings = Settings {
        runs_students: false,
        ..Settings::for_library(launcher)
    };
    let grading = Grading::new(workspace, settings)?;
    let problem = &grading.problems[0];
    let mut files = grading.judge()?.released_notebooks(problem, notebooks)?;
    if files.is_empty() {
        let cause = "the students' copy cannot be made: put their notebook in starter/, and keep whatever a hidden test needs inside its own function";
        return Err(refusal::because(problem, cause));
    }
    // otter's master names the files that go out. Otherwise all data does, as under nbgrader.
    let suite = problem.task.suite().filter(|_| !notebooks.is_master);
    let of_suite = suite.into_iter().flat_map(|suite| &suite.files);
    let of_suite =
        of_suite.filter(|file| !(notebooks.is_otter() && file.name.starts_with("tests/")));
    let lib = problem.task.lib.iter().map(|lib| &lib.file);
    let (mut data, made) = (Vec::from_iter(of_suite.chain(lib).cloned()), files.len());
    data.extend(
        problem
            .starter_files()?
            .into_iter()
            .filter(|file| !is_notebook(&file.name) && !file.name.starts_with("tests/")),
    );
    for file in data {
        if files.iter().all(|other| other.name != file.name) {
            files.push(file);
        }
    }
    for file in &files {
        let is_in_file =
            |marker: &&str| memchr::memmem::find(&file.bytes, marker.as_bytes()).is_some();
        if let Some(marker) = MARKERS.into_iter().find(is_in_file) {
            let cause = format!(
                "{} has a part that is marked {marker}; take that out",
                file.name
            );
            return Err(refusal::because(problem, cause));
        }
    }
    if files.len() > made {
        let names = listed(files[made..].iter().map(|file| &file.name));
        told.lines
            .push(format!("Students can read these files of yours: {names}"));
    }
    if problem.folder.join("statement.md").exists() {
        files.extend(statement::files(problem, told)?);
    }
    Ok(files)
}
