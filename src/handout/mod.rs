//! Writes the folder that students get: the statement, the starter, the samples and a way to run them.
//!
//! The way to run them is usually a *self-check*: a fixed program in the student's language, and a file `check.data`
//! with the grader's own driver and the samples. Each language supplies that program through [`SelfCheck`], so nothing
//! here names a language or a test framework.

pub mod expectations;
mod folder;
pub mod glue;
mod leaks;
mod notebooks;
mod readme;
mod refusal;
mod regex;
mod samples;
mod self_check;
pub mod staging;
mod starter;
mod statement;
mod subject;
pub mod suite;
mod table;
mod values;

use std::path::{Path, PathBuf};

use crate::{
    Workspace,
    error::Result,
    model::{MIB, Messages, Source},
    problem::{File, Loading},
    text::{count, listed},
};
pub use readme::quoted_words;
pub use self_check::{Instructions, Profile, Runner, SampleTests, SelfCheck};
pub use subject::Subject;
use suite::SampleFiles;
pub use table::Table;

/// What `grader handout` was asked to write.
pub struct Request {
    pub problem: String,
    pub language: String,
    pub out: PathBuf,
    pub may_replace: bool,
    /// The binary that starts the runs which list a suite's tests.
    pub launcher: PathBuf,
}

pub fn file(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> File {
    File {
        name: name.into(),
        bytes: bytes.into(),
    }
}

/// Copies of the files, named as if they were in `folder`.
pub fn under<'f>(folder: &str, files: impl IntoIterator<Item = &'f File>) -> Vec<File> {
    let moved = |own: &File| file(format!("{folder}/{}", own.name), own.bytes.clone());
    files.into_iter().map(moved).collect()
}

/// The content of `check.data`: a language's `build` settings, and the settings that all self-checks read.
fn check_data(subject: &Subject, own: &[Source], build: Table, not_checked: &str) -> Table {
    let (problem, language) = (subject.problem, subject.language);
    // A student's machine may be slow, so only a run far over the limit is stopped.
    let seconds = (problem.limits_for(&language.id).time * 3).as_secs() + 3;
    let stated_mib = problem.allowance.limits.output_mib;
    let cases = problem.samples.iter();
    let output_mib = cases.fold(stated_mib, |most, case| case.output_mib(most));
    let mut crash_signs = vec!["[crash]"];
    // A failed unit test prints the same words as a crash.
    if problem.task.suite().is_none() {
        crash_signs.extend(language.crash_starts.iter().map(String::as_str));
    }
    let binaries = subject.check.profile().portable_binaries;
    let given = subject.given_files();
    let data = given.filter(|file| !binaries.contains(&crate::file_name::extension(&file.name)));
    let data = build
        .with_list("required", own.iter().map(|own| &own.name))
        .with_files("data_files", &under("work", data))
        .with_number("seconds", seconds)
        .with_number("output_limit", output_mib * MIB)
        .with_list("crash_signs", crash_signs)
        .with("not_checked", not_checked);
    // With this one outer entry, a check notices a file of another version, one cut short, or changed line ends.
    Table::default().with("self-check 2", data)
}

/// The data files in `starter/` that the starter or the reference opens.
fn starter_data(subject: &Subject, own: &[Source]) -> Result<Vec<File>> {
    let mut data = subject.problem.starter_files()?;
    data.retain(|file| {
        let is_opened = own.iter().any(|source| source.text.contains(&file.name))
            || subject.problem.is_in_reference(&file.name);
        is_opened && subject.languages.of_source(&file.name).is_none()
    });
    Ok(data)
}

/// All files of the handout, and the commands that run its samples.
fn contents(
    subject: &Subject,
    tests: &SampleFiles,
    told: &mut Messages,
) -> Result<(Vec<File>, Vec<String>)> {
    let (problem, own) = (subject.problem, starter::own_files(subject, told)?);
    let (runner, left_out) = match subject.sample_tests() {
        Some(framework) => (framework.runner(subject, &own, tests), Vec::new()),
        None => {
            let (samples, left_out) = samples::from_cases(subject, told)?;
            let build = subject.check.build(subject, &own)?;
            let data = build.with_list("samples", samples);
            (Runner::SelfCheck(data), left_out)
        }
    };
    let mut staff_files = subject.check.library(subject);
    staff_files.extend(under("driver", &subject.staff_driver));
    let not_checked = readme::not_checked(subject, &left_out);
    let (instructions, generated) = match runner {
        Runner::SelfCheck(data) => {
            staff_files.extend(under("samples", &tests.tests));
            let data = check_data(subject, &own, data, &not_checked);
            let files = vec![subject.check.program(), file("check.data", data.as_ref())];
            (readme::for_self_check(subject), files)
        }
        Runner::Framework(instructions, files) => {
            staff_files.extend(tests.all().cloned());
            (instructions, files)
        }
    };
    if !staff_files.is_empty() {
        let names = listed(staff_files.iter().map(|file| &file.name));
        let line = format!("Students can read these files of yours: {names}");
        told.lines.push(line);
    }
    let mut files = statement::files(problem, told)?;
    files.extend(own.iter().map(|own| file(&own.name, &*own.text)));
    files.extend(staff_files);
    files.extend(samples::readable_files(problem)?);
    for data in starter_data(subject, &own)? {
        if files.iter().all(|other| other.name != data.name) {
            files.push(data);
        }
    }
    if let Some(cause) = leaks::find(subject, &files, &tests.tests) {
        return Err(refusal::because(problem, cause));
    }
    files.push(readme::file(subject, &own, &instructions, &not_checked));
    files.extend(generated);
    Ok((files, instructions.commands))
}

pub fn write(request: &Request) -> Result<Messages> {
    let names = std::slice::from_ref(&request.problem);
    let select = || Workspace::select(Path::new(""), names, &Loading::default());
    let (workspace, mut told) = (select()?, Messages::default());
    let (mut problem, languages) = (&workspace.problems[0], &workspace.languages);
    if let Some(notebooks) = problem.task.notebooks() {
        let files = notebooks::contents(&workspace, notebooks, &request.launcher, &mut told)?;
        folder::write(&request.out, &files, request.may_replace, &mut told)?;
        told.lines.push(format!(
            "Wrote {} ({}).",
            request.out.display(),
            count(files.len(), "file")
        ));
        return Ok(told);
    }
    let (language, check) = refusal::choose_language(problem, languages, &request.language)?;
    let listed_problem;
    if problem.task.suite().is_some() {
        listed_problem = suite::list_tests(&workspace, &request.launcher)?;
        problem = &listed_problem;
    }
    let subject = Subject::new(problem, languages, language, check);
    refusal::check_problem(&subject)?;
    let tests = suite::sample_files(&subject)?;
    let (files, commands) = contents(&subject, &tests, &mut told)?;
    if problem.task.suite().is_some() {
        suite::try_alone(select()?, &request.launcher, problem, &tests)?;
    }
    folder::write(&request.out, &files, request.may_replace, &mut told)?;
    told.lines.push(format!(
        "Wrote {} ({}, {}). In it, students run: {}",
        request.out.display(),
        count(files.len(), "file"),
        count(problem.samples.len(), "sample"),
        commands.join(" && ")
    ));
    Ok(told)
}
