//! Prepares a notebook to run with nbgrader's or otter's tests. It shares the harness of Python's suites.

use std::path::Path;

use super::{Python, harness, suite::ask};
use crate::{
    build::{
        Builder, Reuse,
        compile::CommandContext,
        suite::{InstalledFramework, SuiteBuild, SuiteOutput, notebooks::RELEASED, words},
    },
    error::{Result, fault},
    languages::framework::{ErrorCause, Runner},
    notebook::StaffCell,
    problem::{
        File,
        notebooks::Notebooks,
        suite::{Framework, Suite},
    },
};

/// The [`Runner`] of nbgrader's and otter's assignments.
pub struct NotebookRunner;

const PREPARE: &str = "prepare_notebook.py";

fn has_autotests(notebooks: &Notebooks) -> bool {
    let mut cells = notebooks
        .templates
        .iter()
        .flat_map(|template| &template.cells);
    cells.any(StaffCell::has_autotests)
}

/// The packages that a suite of notebooks needs in order to run.
pub fn packages(suite: &Suite) -> Vec<&'static str> {
    match &suite.notebooks {
        None => Vec::new(),
        Some(notebooks) if notebooks.is_otter() => vec!["ipython", "otter-grader"],
        Some(notebooks) if has_autotests(notebooks) => vec!["ipython", "nbgrader"],
        Some(_) => vec!["ipython"],
    }
}

/// The versions of these installed packages. The error says how to install one that is lacking.
fn versions(builder: &Builder, setting: &CommandContext, packages: &[&str]) -> Result<String> {
    let mut versions = Vec::new();
    for package in packages {
        let code = format!("from importlib.metadata import version; print(version('{package}'))");
        match ask(builder, setting, &code)? {
            version if version.is_empty() => {
                return Err(fault!(
                    "{package} is not installed; install it for the python3 on your PATH (python3 -m pip install {package}), or add it to the problem's `environment` if it has one"
                ));
            }
            version => versions.push(format!("{package} {version}")),
        }
    }
    Ok(versions.join(", "))
}

impl Runner for NotebookRunner {
    fn find(
        &self,
        builder: &Builder,
        setting: &CommandContext,
        framework: &Framework,
        _: &[&File],
    ) -> Result<InstalledFramework> {
        let packages = ["ipython", "otter-grader"];
        Ok(InstalledFramework {
            version: versions(
                builder,
                setting,
                &packages[..1 + usize::from(framework.is("otter"))],
            )?,
            paths: Vec::new(),
        })
    }

    /// Runs the course's tool on the staff's notebook, where the tests do not stand in it as they run.
    fn prepare(&self, suite_build: &mut SuiteBuild) -> Result<()> {
        let suite = suite_build.suite;
        let tool = match &suite.notebooks {
            Some(notebooks) if notebooks.is_master => Some(("otter-master", notebooks)),
            Some(notebooks) if notebooks.is_otter() => Some(("otter", notebooks)),
            Some(notebooks) if has_autotests(notebooks) => Some(("nbgrader", notebooks)),
            _ => None,
        };
        if let Some((tool, notebooks)) = tool {
            let mut files = Vec::from_iter(
                suite_build
                    .staff()
                    .into_iter()
                    .chain(&notebooks.private)
                    .cloned(),
            );
            files.extend(notebooks.students_copy.iter().map(|copy| File {
                name: format!("{RELEASED}/{}", copy.name),
                bytes: copy.bytes.clone(),
            }));
            files.push(File {
                name: PREPARE.into(),
                bytes: include_str!("driver/prepare_notebook.py").into(),
            });
            let mut command = words(["{python}", "-s", "-B", PREPARE, tool]);
            command.extend(
                notebooks
                    .templates
                    .iter()
                    .map(|template| format!("./{}", template.name)),
            );
            let what = format!("the notebook under {}", suite_build.found.version);
            let folder = suite_build.builder.shared_folder(
                &what,
                Reuse::Workspace,
                &suite_build.setting,
                &files,
                &command,
            )?;
            suite_build.prepared = Some(folder);
        }
        Python.prepare(suite_build)
    }

    /// Nothing is checked here, since a cell that does not parse costs only what depends on it.
    fn build(&self, suite_build: &SuiteBuild, _: &Path) -> Result<SuiteOutput> {
        Ok(SuiteOutput {
            launches: vec![harness::launch(suite_build)],
            unbuilt: Vec::new(),
        })
    }

    fn work_files<'f>(&self, suite: &'f Suite, staff: &[&'f File]) -> Vec<(String, &'f File)> {
        Python.work_files(suite, staff)
    }

    /// The staff chose the names for students to read.
    fn public_names(&self, _: &Suite, names: &[&String]) -> Option<Vec<Option<String>>> {
        Some(vec![None; names.len()])
    }

    fn preload(&self, suite_build: &SuiteBuild) -> Vec<String> {
        Python.preload(suite_build)
    }

    fn cause_of_error(&self, class: &str) -> ErrorCause {
        Python.cause_of_error(class)
    }
}
