//! The tests of an assignment of notebooks, as they run.
//!
//! nbgrader's test cells are in the staff's notebook. otter's tests, and those that nbgrader's `AUTOTEST` lines stand
//! for, are in the folder that the course's tool has *prepared*. No run of a student's code can read that folder.

use std::{collections::BTreeSet, fs, path::Path};

use serde::Deserialize;
use serde_json::Value;

use crate::{
    error::{AtPath, Result, usage},
    file_name::stem,
    notebook::{Notebook, Role, Template},
    problem::{
        File, Problem,
        notebooks::{Notebooks, read_nbgrader, released_by_nbgrader},
        read_whole_folder,
    },
};

/// The folder, within the prepared one, that has the students' files under otter.
pub const RELEASED: &str = "released";

/// One test of a notebook.
#[derive(Debug, Deserialize)]
pub struct NotebookTest {
    /// Its name, which no other test of the problem has.
    pub name: String,
    /// The index of its notebook.
    #[serde(default)]
    pub notebook: usize,
    /// The name by which a [`Role::Test`] says where it runs.
    pub place: String,
    pub points: f64,
    /// Whether students have all of it.
    pub is_open: bool,
    /// What the harness runs: the code of nbgrader's cell, or otter's cases.
    pub whole: Value,
    /// The same for a run without hidden tests, if there can be one.
    pub alone: Option<Value>,
}

/// An assignment's notebooks with their tests.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct PreparedNotebooks {
    #[serde(skip)]
    pub templates: Vec<Template>,
    pub tests: Vec<NotebookTest>,
    /// otter's settings for seeding.
    pub settings: Value,
    /// Why the tool could not read the assignment.
    error: Option<String>,
}

/// One of nbgrader's source notebooks, with its `AUTOTEST` lines replaced if there is a prepared folder.
fn nbgrader_source(file: &File, folder: Option<&Path>) -> Result<(Template, Notebook)> {
    let prepared = folder
        .map(|folder| fs::read(folder.join(&file.name)).reading(folder))
        .transpose()?;
    let read = Notebook::read(prepared.as_ref().unwrap_or(&file.bytes))
        .and_then(|notebook| Ok((read_nbgrader(&file.name, &notebook)?, notebook)));
    read.map_err(|cause| usage!("{}: {cause}", file.name))
}

fn nbgrader_tests(templates: &[Template]) -> Vec<NotebookTest> {
    let mut tests = Vec::new();
    for (notebook, template) in templates.iter().enumerate() {
        for cell in template
            .cells
            .iter()
            .filter(|cell| matches!(cell.role, Role::Test(_)))
        {
            let (grade_id, is_open) =
                (&cell.released.grade_id, cell.released.source == cell.solved);
            tests.push(NotebookTest {
                name: match templates.len() {
                    1 => grade_id.clone(),
                    _ => format!("{}/{grade_id}", stem(&template.name)),
                },
                notebook,
                place: grade_id.clone(),
                points: cell.points,
                is_open,
                whole: cell.solved.as_str().into(),
                // Its visible part may set something up for the next test.
                alone: Some(cell.released.source.as_str().into()),
            });
        }
    }
    tests
}

impl PreparedNotebooks {
    /// Reads the tests. `folder` is the prepared folder, if the assignment needs one.
    pub fn read(problem: &Problem, notebooks: &Notebooks, folder: Option<&Path>) -> Result<Self> {
        let mut prepared = Self::default();
        if let Some(path) = folder.map(|folder| folder.join("prepared.json")) {
            prepared = serde_json::from_slice(&fs::read(&path).reading(&path)?).writing(&path)?;
        }
        if let Some(error) = &prepared.error {
            return Err(usage!(
                "{}: {error}",
                problem.folder.join("suite").display()
            ));
        }
        prepared.templates = notebooks.templates.clone();
        if !notebooks.is_otter() {
            for (template, file) in prepared
                .templates
                .iter_mut()
                .zip(&notebooks.private)
                .filter(|_| folder.is_some())
            {
                (*template, _) = nbgrader_source(file, folder)?;
            }
            prepared.tests = nbgrader_tests(&prepared.templates);
        }
        let mut names = BTreeSet::new();
        for test in &mut prepared.tests {
            let plain = crate::text::visible_line(&test.name);
            let numbered = (2..).map(|number| format!("{plain} #{number}"));
            let mut candidates = [plain.clone()].into_iter().chain(numbered);
            test.name = candidates
                .find(|name| names.insert(name.clone()))
                .unwrap_or_default();
        }
        Ok(prepared)
    }
}

/// The notebooks and the visible tests that students get. The list is empty if otter's students' copy is not known.
pub fn released_files(notebooks: &Notebooks, folder: Option<&Path>) -> Result<Vec<File>> {
    if notebooks.is_otter() {
        return folder.map_or(Ok(Vec::new()), |folder| {
            read_whole_folder(&folder.join(RELEASED))
        });
    }
    let released = |file: &File| {
        let (template, notebook) = nbgrader_source(file, folder)?;
        Ok(File {
            name: file.name.clone(),
            bytes: released_by_nbgrader(&template, notebook),
        })
    };
    notebooks.private[..notebooks.templates.len()]
        .iter()
        .map(released)
        .collect()
}
