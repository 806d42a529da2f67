//! Chooses the files of a suite that students get. A file goes out whole or not at all, since no cut can tell what a
//! helper or a table of values gives away.

use std::path::Path;

use super::{SampleTests, Subject, Table, refusal, samples};
use crate::{
    Workspace,
    error::{Error, Result, usage},
    file_name::{base_name, stem},
    grading::{Grading, Settings},
    problem::{
        Case, File, Problem, Tests,
        suite::{IN_FILE, Suite, Test},
    },
    text,
};

/// The files of a suite that hold nothing hidden.
#[derive(Default)]
pub struct SampleFiles {
    /// The files with the sample tests.
    pub tests: Vec<File>,
    /// The framework's own files and settings, and empty sources that mark a package.
    pub support: Vec<File>,
    /// Each sample in the order in which they run, with the index of its file in `tests`.
    pub samples: Vec<(usize, Test)>,
}

impl SampleFiles {
    pub fn all(&self) -> impl Iterator<Item = &File> {
        self.tests.iter().chain(&self.support)
    }
}

fn case_for<'p>(problem: &'p Problem, test: &Test) -> Option<&'p Case> {
    let mut cases = problem.samples.iter();
    cases.find(|case| case.test.as_ref().is_some_and(|(id, _)| *id == test.id))
}

/// The table with which a self-check runs one test of `file`.
pub fn sample(subject: &Subject, file: &File, test: &Test, expectation: Table) -> Option<Table> {
    let (case, about) = (
        case_for(subject.problem, test)?,
        format!("test: samples/{}", file.name),
    );
    Some(samples::sample(case, &about, Vec::new(), &[expectation]))
}

/// The workspace's one problem with its tests, which are known only once the reference has run.
pub fn list_tests(workspace: &Workspace, launcher: &Path) -> Result<Problem> {
    let settings = Settings {
        runs_students: false,
        ..Settings::for_library(launcher)
    };
    let problem = Grading::new(workspace, settings)?.problems.swap_remove(0);
    let suite = problem.task.suite();
    let fault = suite.and_then(|suite| suite.fault.clone());
    fault.map_or(Ok(problem), Err)
}

/// The name of a test in this file that is no sample.
fn other_test(
    problem: &Problem,
    suite: &Suite,
    framework: &dyn SampleTests,
    file: &File,
) -> Option<String> {
    let mut sample_names = Vec::new();
    for test in &suite.tests {
        match framework.name_in(file, test) {
            Some(name) if case_for(problem, test).is_some() => sample_names.push(name),
            Some(_) => return Some(test.name.clone()),
            None => {}
        }
    }
    // A test that the reference skips is not listed, and one that a class inherits is listed elsewhere.
    for name in framework.declared_tests(&text::decode(&file.bytes)) {
        match sample_names.iter().position(|sample| *sample == name) {
            Some(index) => sample_names.swap_remove(index),
            None => return Some(name),
        };
    }
    None
}

/// Why students must not get this file. `samples` are all the files with samples.
fn obstacle(subject: &Subject, suite: &Suite, file: &File, samples: &[File]) -> Option<String> {
    let framework = subject.sample_tests()?;
    let outline = |file: &File| subject.language.outline(&text::decode(&file.bytes));
    let (own, module) = (outline(file), stem(&file.name));
    let uses_file = |other: &&File| {
        let other = outline(other);
        other.imports.contains(module)
            || other.imports.contains(base_name(&file.name))
            || own.find(module).is_some() && other.words.contains(module)
    };
    if let Some(name) = other_test(subject.problem, suite, framework, file) {
        Some(format!(
            "it has samples and also {name}, which is none; move the samples to a file of their own"
        ))
    } else if let Some(cause) = framework.obstacle(&text::decode(&file.bytes)) {
        Some(cause.into())
    } else {
        let hidden = suite.files.iter().filter(|own| !samples.contains(own));
        let user = hidden
            .filter(|own| subject.is_code(&own.name))
            .find(uses_file)?;
        Some(format!(
            "{} uses it, so it may hold the values of hidden tests; move what students may read to lib/",
            user.name
        ))
    }
}

/// Returns no files for a problem without a suite.
pub fn sample_files(subject: &Subject) -> Result<SampleFiles> {
    let (problem, mut files) = (subject.problem, SampleFiles::default());
    let (Some(suite), Some(framework)) = (problem.task.suite(), subject.sample_tests()) else {
        return Ok(files);
    };
    let folder = problem.folder.join("suite");
    for test in suite
        .tests
        .iter()
        .filter(|test| case_for(problem, test).is_some())
    {
        let has_test = |file: &&File| framework.name_in(file, test).is_some();
        let [file] = Vec::from_iter(suite.files.iter().filter(has_test))[..] else {
            return Err(usage!(
                "{}: the sample {} has no one file of tests that could be handed out; move it to one",
                folder.display(),
                test.name
            ));
        };
        let index = files.tests.iter().take_while(|own| *own != file).count();
        if index == files.tests.len() {
            files.tests.push(file.clone());
        }
        files.samples.push((index, test.clone()));
    }
    for file in &suite.files {
        if !files.tests.contains(file) {
            if file.bytes.is_empty() && subject.is_code(&file.name) || framework.is_support(file) {
                files.support.push(file.clone());
            }
        } else if let Some(cause) = obstacle(subject, suite, file, &files.tests) {
            let path = folder.join(&file.name);
            return Err(usage!(
                "{}: this cannot be handed out, since {cause}",
                path.display()
            ));
        }
    }
    Ok(files)
}

/// Runs the reference with only these files of the suite. That shows that the samples need no other file, and that the
/// framework finds no other test in them, such as one that a macro makes. `whole` is the problem with all its tests.
pub fn try_alone(
    mut copy: Workspace,
    launcher: &Path,
    whole: &Problem,
    files: &SampleFiles,
) -> Result<()> {
    let problem = &mut copy.problems[0];
    problem.tiers.truncate(1);
    for tier in &mut problem.tiers {
        (tier.tests, tier.sanitizes, tier.has_own_points) = (Vec::new(), false, false);
    }
    if let Tests::Suite(suite) = &mut problem.task.tests {
        suite.files = files.all().cloned().collect();
        (suite.samples, suite.staff_copies) = (Vec::new(), Vec::new());
    }
    let alone = list_tests(&copy, launcher).map_err(|error| match error {
        Error::Usage(_) => refusal::because(whole, format!(
            "the samples do not work without the other files of suite/, which may give hidden tests away; \
             move what they need into their own file or to lib/. With the samples alone:\n{error}"
        )),
        fault => fault,
    })?;
    // An id starts with its file's name only where the suite has several programs.
    let bare_id = |test: &Test| test.id.rsplit(IN_FILE).next().map(String::from);
    let expected = Vec::from_iter(files.samples.iter().map(|(_, test)| bare_id(test)));
    let found = Vec::from_iter(
        alone
            .task
            .suite()
            .into_iter()
            .flat_map(|suite| &suite.tests),
    );
    let cause = match found.iter().find(|test| !expected.contains(&bare_id(test))) {
        Some(test) => format!("also have {}, which is none", test.name),
        None if found.len() != expected.len() => {
            "do not have just those tests when they run alone".into()
        }
        None => return Ok(()),
    };
    let cause =
        format!("the files of the samples {cause}; move the samples to a file of their own");
    Err(refusal::because(whole, cause))
}
