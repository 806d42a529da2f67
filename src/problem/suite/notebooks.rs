//! Makes a suite of an assignment of notebooks, so that their tests are listed, run and scored like unit tests.

use std::time::Duration;

use super::{Baseline, CourseChecker, Framework, Suite, SuiteSettings, settings_key};
use crate::{
    error::{Result, usage},
    notebook::is_notebook,
    problem::{File, Problem, files::read_whole_folder, notebooks::Notebooks, with_files},
};

/// The limit for each test, and for each statement of a cell, where the problem states none. nbgrader gives a cell as much.
pub const NOTEBOOK_TIME_LIMIT: Duration = Duration::from_secs(30);

impl Suite {
    /// Reads the suite if it is nbgrader's or otter's, and completes the problem from its notebooks.
    pub fn of_notebooks(problem: &mut Problem, stated: &SuiteSettings) -> Result<Option<Self>> {
        let folder = problem.folder.join("suite");
        let is_stated = stated
            .framework
            .as_ref()
            .is_some_and(|stated| stated.is("nbgrader") || stated.is("otter"));
        let mut reference = problem.reference_files().peekable();
        let takes_notebooks =
            reference.peek().is_none() || reference.any(|file| is_notebook(&file.name));
        drop(reference);
        if !is_stated && (stated.framework.is_some() || !takes_notebooks) {
            return Ok(None);
        }
        let mut files = read_whole_folder(&folder)?;
        if !is_stated && CourseChecker::detect(&files).is_some() {
            return Ok(None);
        }
        let Some(notebooks) = Notebooks::read(problem, &mut files)? else {
            return match is_stated
                || files.iter().any(|file| is_notebook(&file.name))
                    && problem.reference_files().next().is_none()
            {
                true => Err(usage!(
                    "{}: no notebook at its top has nbgrader's points or otter's tests; put nbgrader's source notebook here, or otter's master notebook or its tests/",
                    folder.display()
                )),
                false => Ok(None),
            };
        };
        notebooks.complete(problem);
        // A notebook is known by its cells, whatever it is called.
        problem.task.hand_in.clear();
        let framework = Framework::named(if notebooks.is_otter() {
            "otter"
        } else {
            "nbgrader"
        });
        let mut suite = Self {
            framework: framework.ok_or_else(|| usage!("no language here runs notebooks"))?,
            is_framework_stated: is_stated,
            files,
            expected: problem.reference_files().cloned().collect(),
            staff_copies: Vec::new(),
            samples: stated.samples.clone(),
            skip: stated.skip.clone(),
            notebooks: Some(notebooks),
            tests: Vec::new(),
            baseline: Baseline::default(),
            fault: None,
            key: String::new(),
        };
        let key = settings_key(problem, &suite.framework, &stated.samples, &stated.skip);
        suite.key = with_files(
            key,
            suite
                .files
                .iter()
                .chain(&suite.expected)
                .chain(suite.notebook_files()),
        )
        .finish();
        Ok(Some(suite))
    }

    /// The files that define its notebooks, beside `files` and `expected`.
    pub(super) fn notebook_files(&self) -> impl Iterator<Item = &File> {
        let notebooks = self.notebooks.iter();
        notebooks.flat_map(|notebooks| notebooks.private.iter().chain(&notebooks.students_copy))
    }
}
