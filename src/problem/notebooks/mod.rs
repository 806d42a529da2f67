//! An assignment of notebooks, as nbgrader or otter has it.
//!
//! This module finds the staff's notebooks among a problem's files, and reads their structure. It is enough to choose a
//! student's notebook and to know the rubric. What needs the tools themselves, such as otter's tests, is left to the
//! build.

mod nbgrader;
mod otter;
mod otter_stubs;

use std::path::Path;

use super::{Expectation, File, Problem, Solution, Tool, files::read_whole_folder};
use crate::{
    error::{Result, usage},
    file_name::{base_name, extension},
    languages::notebooks::{check_kernel, script_of_cells},
    model::{Points, RubricItem, Topic},
    notebook::{Notebook, Role, Template, is_notebook},
    text,
};

pub use nbgrader::{read as read_nbgrader, released as released_by_nbgrader};

/// The notebooks of one problem.
#[derive(Debug, Clone)]
pub struct Notebooks {
    /// One for each notebook that students hand in.
    pub templates: Vec<Template>,
    /// The files that only the staff may read: first each template's notebook, and then otter's tests, and the tools' settings.
    pub private: Vec<File>,
    /// The students' copy of otter's notebook, if the problem has it or it follows from the solved one.
    pub students_copy: Option<File>,
    /// Whether the notebook is otter's master, from which `otter assign` makes the rest.
    pub is_master: bool,
    /// The parts that are marked by hand, with their points.
    items: Vec<(String, f64)>,
}

/// One of the staff's notebooks.
struct Source {
    file: File,
    notebook: Notebook,
}

/// Reads the notebooks at the top of a folder's files.
fn notebooks_in<'f>(
    folder: &Path,
    files: impl IntoIterator<Item = &'f File>,
) -> Result<Vec<Source>> {
    let at_top = files
        .into_iter()
        .filter(|file| is_notebook(&file.name) && !file.name.contains('/'));
    let read = |file: &File| {
        let notebook = Notebook::read(&file.bytes)
            .and_then(|notebook| check_kernel(&file.name, &notebook).map(|()| notebook))
            .map_err(|cause| usage!("{}: {cause}", folder.join(&file.name).display()))?;
        Ok(Source {
            file: file.clone(),
            notebook,
        })
    };
    at_top.map(read).collect()
}

/// Whether a file of the suite is left over from working on it. It may hold solutions, and no test needs it.
fn is_leftover(file: &File) -> bool {
    let mut folders = file.name.split('/').rev().skip(1);
    folders.any(|folder| folder == ".ipynb_checkpoints")
        || file.name.starts_with("dist/")
        || file.name.ends_with("-sol.pdf")
        || file.name.contains("autograder") && extension(&file.name) == "zip"
        || base_name(&file.name) == ".OTTER_LOG"
}

impl Notebooks {
    /// Reads the assignment, if the suite's `files` are nbgrader's or otter's, and takes its private files out of them.
    pub fn read(problem: &Problem, files: &mut Vec<File>) -> Result<Option<Self>> {
        let folder = problem.folder.join("suite");
        let in_suite = notebooks_in(&folder, files.iter())?;
        let found = if in_suite
            .iter()
            .any(|source| nbgrader::has_cells(&source.notebook))
        {
            Some(nbgrader::read_all(&folder, in_suite, files)?)
        } else {
            let solved = notebooks_in(
                &problem.folder.join("solutions/reference"),
                problem.reference_files(),
            )?;
            let starter = problem.folder.join("starter");
            let is_otter = otter::is_used(&in_suite, &solved, files);
            match is_otter {
                true => {
                    let starters = notebooks_in(&starter, &read_whole_folder(&starter)?)?;
                    Some(otter::read(
                        &problem.folder,
                        [in_suite, solved, starters],
                        files,
                    )?)
                }
                false => None,
            }
        };
        let Some(notebooks) = found else {
            return Ok(None);
        };
        files.retain(|file| {
            let is_private = notebooks
                .private
                .iter()
                .any(|other| other.name == file.name);
            !(is_private || is_leftover(file) || is_notebook(&file.name) && notebooks.is_otter())
        });
        Ok(Some(notebooks))
    }

    pub fn is_otter(&self) -> bool {
        self.templates.iter().any(|template| template.is_otter)
    }

    /// The script of each notebook as students got it, without any cell that may hold the staff's answer.
    pub fn released_scripts(&self) -> Vec<File> {
        let script = |template: &Template| {
            let known = template
                .cells
                .iter()
                .filter(|cell| cell.role != Role::Unknown);
            let cells = Vec::from_iter(known.map(|cell| cell.released.clone()));
            File {
                name: template.name.clone(),
                bytes: script_of_cells(&template.name, "", &cells).into(),
            }
        };
        self.templates.iter().map(script).collect()
    }

    /// Gives the problem what follows from its notebooks: the rubric items that `problem.toml` does not state, and a
    /// reference if it has none.
    pub fn complete(&self, problem: &mut Problem) {
        let mut without_points = Vec::new();
        for (name, points) in &self.items {
            let stated = problem.rubric.iter().position(|item| item.is_called(name));
            let mut item = stated.map_or_else(
                || RubricItem {
                    name: name.clone(),
                    max_score: Points::default(),
                    deductions: Vec::new(),
                },
                |index| problem.rubric.remove(index),
            );
            if item.max_score == Points::default() {
                item.max_score = Points::new(*points);
            }
            // The items keep the notebook's order, whichever of them `problem.toml` names.
            match item.max_score.value() > 0.0 || stated.is_some() {
                true => problem.rubric.push(item),
                false => without_points.push(name),
            }
        }
        if !without_points.is_empty() {
            problem.warnings.push(Topic::TestPoints.warning(format!(
                "{}: these parts are marked by hand and have no points, so they do not count; state their points in the notebook, or as a [[rubric]] of the same name: {}",
                problem.name,
                text::listed(without_points)
            )));
        }
        if problem.reference_files().next().is_none() {
            let solved = |template: &Template| File {
                name: template.name.clone(),
                bytes: template.solved().without_outputs(),
            };
            let tool = Tool {
                path: problem.folder.join("suite"),
                files: self.templates.iter().map(solved).collect(),
            };
            problem.staff_programs.solutions.insert(
                0,
                Solution {
                    name: "reference".into(),
                    is_reference: true,
                    sets_time_limit: false,
                    entry: None,
                    tool,
                    expectations: vec![Expectation::FullMarks],
                },
            );
        }
    }
}

/// Removes the lines from each `BEGIN <marker>` to its `END <marker>`. `stub` takes the place of each such part, with
/// the marker's indentation. Returns `None` if there is no such part, and an error if a marker lacks its partner.
fn without_regions(source: &str, marker: &str, stub: &str) -> Result<Option<String>, String> {
    let (begin, end) = (format!("BEGIN {marker}"), format!("END {marker}"));
    let (mut kept, mut is_inside, mut has_region) = (Vec::new(), false, false);
    for line in source.split('\n') {
        if line.contains(&begin) && !is_inside {
            let indent = &line[..line.len() - line.trim_start().len()];
            kept.extend(stub.lines().map(|stub_line| format!("{indent}{stub_line}")));
            (is_inside, has_region) = (true, true);
        } else if line.contains(&begin) {
            break;
        } else if line.contains(&end) && !is_inside {
            return Err(format!("it has {end} without {begin}"));
        } else if line.contains(&end) {
            is_inside = false;
        } else if !is_inside {
            kept.push(line.to_owned());
        }
    }
    match is_inside {
        true => Err(format!("it has {begin} without {end}")),
        false => Ok(has_region.then(|| kept.join("\n"))),
    }
}
