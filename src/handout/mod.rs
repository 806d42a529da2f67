//! What students get: the statement, the starter, the samples and a self-check.
//!
//! A self-check is a fixed program from `check/` and a plan, `check.data`. The plan holds the grader's own driver, and
//! each answer as a pattern, so no self-check knows a checker, a type or JSON.

mod build;
mod folder;
mod papers;
mod patterns;
mod plan;
mod program;
mod refusal;
mod samples;
mod solution;
mod start;
mod suite;

use std::path::{Path, PathBuf};

use crate::{
    Workspace,
    build::Target,
    error::Result,
    grading::{Grading, Settings},
    languages::{Driver, Language, Languages},
    model::{Source, Told},
    problem::{File, LibFile, Loading, Problem},
    text::{count, listed},
};
use patterns::Patterns;

pub struct Request {
    pub problem: String,
    pub language: String,
    pub out: PathBuf,
    pub may_replace: bool,
    /// The binary that starts the runs which list a suite's tests.
    pub launcher: PathBuf,
}

/// One language's self-check.
pub trait SelfCheck {
    /// What students type to run it.
    fn commands(&self) -> &'static [&'static str];

    /// What they must have installed, in a sentence for them.
    fn needs(&self) -> &'static str;
}

/// One problem in one language.
struct Subject<'s> {
    problem: &'s Problem,
    languages: &'s Languages,
    language: &'s Language,
    driver: Driver,
    /// The problem's files for this language.
    lib: Vec<LibFile>,
    staff_driver: Vec<File>,
}

impl Subject<'_> {
    fn target(&self) -> Target<'_> {
        let mut target = Target::of(self.problem);
        (target.lib, target.driver) = (&self.lib, &self.staff_driver);
        target
    }
}

fn file(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> File {
    File {
        name: name.into(),
        bytes: bytes.into(),
    }
}

fn under<'f>(folder: &str, files: impl IntoIterator<Item = &'f File>) -> Vec<File> {
    let moved = |own: &File| file(format!("{folder}/{}", own.name), own.bytes.clone());
    files.into_iter().map(moved).collect()
}

fn files_of(subject: &Subject, told: &mut Told) -> Result<Vec<File>> {
    let (own, mut patterns) = (start::own_files(subject, told)?, Patterns::default());
    let tests = suite::sample_files(subject)?;
    let samples = match subject.problem.task.suite {
        Some(_) => suite::samples(subject, &tests, &mut patterns),
        None => samples::of_cases(subject, &mut patterns)?,
    };
    let build = build::of(subject, &own, &tests, &mut patterns)?;
    let lib = start::library(subject);
    let staffs = [lib, under("driver", &subject.staff_driver)].concat();
    if !staffs.is_empty() {
        let names = listed(staffs.iter().map(|file| &file.name));
        told.lines
            .push(format!("Students can read these files of yours: {names}"));
    }
    let as_file = |source: &Source| file(&source.name, source.text.as_bytes());
    let mut files = [
        papers::statement(subject.problem, told)?,
        own.iter().map(as_file).collect(),
        staffs,
        papers::sample_files(subject.problem)?,
        under("samples", &tests),
    ]
    .concat();
    let mut data = subject.problem.starter_files()?;
    data.retain(|file| {
        let is_opened = own.iter().any(|source| source.text.contains(&file.name))
            || subject.problem.is_in_reference(&file.name);
        subject.languages.of_source(&file.name).is_none()
            && is_opened
            && files.iter().all(|other| other.name != file.name)
    });
    files.extend(data);
    if let Some(cause) = solution::among(subject, &files, &tests) {
        return Err(refusal::because(subject.problem, cause));
    }
    files.extend([
        papers::readme(subject, &own),
        program::of(subject.driver),
        file(
            "check.data",
            plan::encode(subject, &own, &patterns, &build, &samples),
        ),
    ]);
    Ok(files)
}

/// A suite's samples are known only once its reference has run.
fn with_tests_listed(workspace: &Workspace, launcher: &Path) -> Result<Problem> {
    let settings = Settings {
        runs_students: false,
        ..Settings::of_library(launcher)
    };
    let problem = Grading::new(workspace, settings)?.problems.swap_remove(0);
    let fault = problem
        .task
        .suite
        .as_ref()
        .and_then(|suite| suite.fault.clone());
    fault.map_or(Ok(problem), Err)
}

pub fn write(request: &Request) -> Result<Told> {
    let names = std::slice::from_ref(&request.problem);
    let workspace = Workspace::select(Path::new(""), names, &Loading::default())?;
    let (mut problem, languages) = (&workspace.problems[0], &workspace.languages);
    let (language, driver) = refusal::language(problem, languages, &request.language)?;
    let with_tests;
    if problem.task.suite.is_some() {
        with_tests = with_tests_listed(&workspace, &request.launcher)?;
        problem = &with_tests;
    }
    let subject = start::subject(problem, languages, language, driver);
    refusal::check(&subject)?;
    let mut told = Told::default();
    let files = files_of(&subject, &mut told)?;
    folder::write(&request.out, &files, request.may_replace, &mut told)?;
    told.lines.push(format!(
        "Wrote {} ({}, {}). In it, students run: {}",
        request.out.display(),
        count(files.len(), "file"),
        count(problem.samples.len(), "sample"),
        program::commands(driver).join(" && ")
    ));
    Ok(told)
}
