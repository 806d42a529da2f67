//! A problem's suite: the unit tests in its `suite/` folder, which serve as its cases.
//!
//! This module sorts the files of the suite and of the reference solution into those that the staff supply and those
//! that students hand in. The tests themselves are listed later, by running them.

mod checker;
mod files;
mod framework;
mod generated_names;
mod listing;
mod notebooks;
mod public_names;
mod settings;
mod timeouts;

use std::path::Path;

use super::{
    File, Problem,
    files::{read_folder, read_whole_folder},
    notebooks::Notebooks,
    with_files,
};
use crate::{
    cache::Key,
    error::{Error, Result, usage},
    file_name::{base_name, extension, stem},
    languages::{Linking, file_kinds},
    stored_form::{StoredForm, tuple},
};
use files::{is_build_leftover, is_named_in, keep_links};

pub use checker::{CommandTest, CourseChecker, Measure, RUN_AUTOGRADER};
pub use files::{is_build_file, is_configuration, is_program};
pub use framework::{Framework, unreported_places};
pub use listing::{Baseline, Listing, Test};
pub use notebooks::NOTEBOOK_TIME_LIMIT;
pub use settings::{SuiteSettings, globs};

/// The separator in a test's id between the file of its test program and the id within that program.
pub const IN_FILE: char = '\u{1f}';

/// A suite of unit tests, with the files that it is built from.
#[derive(Debug, Clone)]
pub struct Suite {
    pub framework: Framework,
    /// Whether `problem.toml` names the framework, so that it was not detected from the files.
    pub is_framework_stated: bool,
    /// The staff's files, without any that students hand in.
    pub files: Vec<File>,
    /// The reference solution's files, of which students hand in their own versions.
    pub expected: Vec<File>,
    /// The suite's copies of expected files that are still needed: headers for a student who has none, and docstrings
    /// with examples.
    pub staff_copies: Vec<File>,
    /// The globs that select the tests which students may see.
    pub samples: Vec<String>,
    /// The globs that select the tests which count for nobody.
    pub skip: Vec<String>,
    /// The staff's notebooks, under nbgrader or otter.
    pub notebooks: Option<Notebooks>,
    /// The tests in the order in which they run. It is empty until the reference has run.
    pub tests: Vec<Test>,
    pub baseline: Baseline,
    /// What keeps the suite from running on this machine.
    pub fault: Option<Error>,
    /// A hash of everything that decides the tests and their points. It stands for the cases in the fingerprint, since
    /// those are not known without a run.
    pub key: String,
}

/// The commands that build and run a suite whose framework is not built in.
#[derive(Debug, Clone, PartialEq)]
pub struct Commands {
    pub build: Vec<String>,
    pub run: Vec<String>,
    /// Runs the one test that `{test}` stands for.
    pub run_one: Vec<String>,
    pub results: Results,
}

/// The format in which a suite's own commands report their results.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Results {
    Tap,
    JunitXml,
}

/// Whether the problem in this folder has a suite. One of `[[test]]` commands needs no files, and so no `suite/`.
pub fn is_in(folder: &Path) -> bool {
    let manifest = || {
        crate::text::read(&folder.join("problem.toml"))
            .ok()?
            .parse()
            .ok()
    };
    let has_commands =
        |manifest: toml::Table| manifest.get("test").is_some_and(toml::Value::is_array);
    folder.join("suite").is_dir() || manifest().is_some_and(has_commands)
}

/// The base names of the files that students hand in for a suite. This works even if the rest of the problem is broken.
pub fn expected_names(folder: &Path) -> Vec<String> {
    let solutions = is_in(folder).then(|| read_folder(&folder.join("solutions/reference")));
    let files = solutions.and_then(Result::ok).unwrap_or_default();
    let handed_in = files
        .iter()
        .filter(|file| !is_configuration(&file.name) && !file_kinds::is_package_file(&file.name));
    handed_in
        .map(|file| base_name(&file.name).to_owned())
        .collect()
}

/// The files of the reference solution, which a suite must have as a folder.
fn reference_files(problem: &Problem) -> Result<Vec<File>> {
    let mut solutions = problem.staff_programs.solutions.iter();
    let reference = solutions.find(|solution| solution.is_reference && solution.tool.path.is_dir());
    reference.map(|solution| solution.tool.files.clone()).ok_or_else(|| {
        usage!(
            "{}: a suite needs a solution to list its tests; put one here, under the file names that students hand in",
            problem.folder.join("solutions/reference/").display()
        )
    })
}

/// What a tier of a suite adds to the problem's fingerprint.
struct TierSettings<'t>(&'t super::Tier);

impl StoredForm for TierSettings<'_> {
    fn stored_form(&self) -> String {
        let tier = self.0;
        tuple(&[
            &tier.points,
            &tier.has_own_points,
            &tier.scoring,
            &tier.tests,
            &tier.sanitizes,
        ])
    }
}

/// Hashes what `problem.toml` says about a suite's tests and their points.
fn settings_key(
    problem: &Problem,
    framework: &Framework,
    samples: &[String],
    skip: &[String],
) -> Key {
    let tiers = Vec::from_iter(problem.tiers.iter().map(TierSettings));
    let key = Key::default().with(tuple(&[framework, &samples.to_vec(), &tiers]));
    skip.iter()
        .fold(key, |key, glob| key.with("skip").with(glob))
}

impl Suite {
    /// Reads the suite, and sorts its files and the reference's. The problem's solutions and tiers must have been read
    /// already.
    pub fn read(problem: &Problem, stated: SuiteSettings) -> Result<Self> {
        let folder = problem.folder.join("suite");
        let (mut files, mut expected) = (read_whole_folder(&folder)?, reference_files(problem)?);
        let all = files.iter().chain(&expected);
        let sources = Vec::from_iter(
            // A course may give a library as a header and an object, without its source.
            all.filter(|file| file.is_text() && !file_kinds::is_header(&file.name))
                .map(|file| stem(&file.name).to_owned()),
        );
        let sources = Vec::from_iter(sources.iter().map(String::as_str));
        files.retain(|file| !is_build_leftover(file, &sources));
        let is_framework_stated = stated.framework.is_some();
        let framework = match stated.framework {
            Some(framework) => framework,
            None => Framework::detect(&files)
                .map_err(|cause| usage!("{}: {cause}", folder.display()))?,
        };
        if !framework.is_built_in() {
            keep_links(&mut files, &folder);
        }
        let runner = framework.runner();
        let is_asked_binary = |file: &File| {
            runner.may_ask_for(file, &files)
                && is_named_in(&files, file)
                && !is_program(file)
                && files
                    .iter()
                    .all(|suite_file| base_name(&suite_file.name) != base_name(&file.name))
        };
        expected.retain(|file| {
            !is_build_leftover(file, &sources)
                && (!file.bytes.contains(&0) || is_asked_binary(file))
        });
        runner.check_files(&mut files, &expected, &folder)?;
        // A test that looks for a README means the student's.
        let is_asked_for = |file: &File| {
            (extension(&file.name) == "md" || runner.may_ask_for(file, &files))
                && is_named_in(&files, file)
        };
        // A whole project may have been copied to both places.
        let is_copied_test = |file: &File| {
            (runner.collects(base_name(&file.name)) || framework.has_tests(file))
                && files
                    .iter()
                    .any(|suite_file| base_name(&suite_file.name) == base_name(&file.name))
                && file.name.to_lowercase().contains("test")
        };
        let staff_files = Vec::from_iter(expected.extract_if(.., |file| {
            (is_configuration(&file.name) || is_copied_test(file)) && !is_asked_for(file)
        }));
        for file in staff_files
            .into_iter()
            // A whole checker gets these with the reference, and a student's with the student's files.
            .filter(|file| is_configuration(&file.name) && !framework.is_whole_checker())
        {
            if files.iter().all(|suite_file| suite_file.name != file.name) {
                files.push(file);
            }
        }
        if expected.is_empty() {
            return Err(usage!(
                "{}: it has only the suite's own files; add those that students hand in",
                problem.folder.join("solutions/reference").display()
            ));
        }
        let is_expected = |file: &File| {
            expected
                .iter()
                .any(|wanted| match file_kinds::is_folder_file(&wanted.name) {
                    true => wanted.name == file.name,
                    false => base_name(&wanted.name) == base_name(&file.name),
                })
        };
        let mut staff_copies = Vec::from_iter(files.extract_if(.., |file| is_expected(file)));
        // A header without a source of its name is the work itself.
        let is_source_of = |source: &File, header: &File| {
            stem(&source.name) == stem(&header.name)
                && file_kinds::language_of(&source.name).is_some_and(|language| {
                    language.linking() == Linking::Headers && !language.accompanies(&source.name)
                })
                && file_kinds::is_header(&header.name)
        };
        staff_copies.retain(|file| {
            expected.iter().any(|source| is_source_of(source, file))
                || runner.tests_staff_copy(&framework, file)
                || framework.is_whole_checker()
        });
        let key = settings_key(problem, &framework, &stated.samples, &stated.skip);
        let suite = Self {
            key: with_files(key, files.iter().chain(&expected).chain(&staff_copies)).finish(),
            framework,
            is_framework_stated,
            files,
            expected,
            staff_copies,
            samples: stated.samples,
            skip: stated.skip,
            notebooks: None,
            tests: Vec::new(),
            baseline: Baseline::default(),
            fault: None,
        };
        Ok(suite)
    }

    /// Adds to the key everything about the suite that can change a test's result.
    pub fn with_content(&self, key: Key) -> Key {
        let files = self
            .files
            .iter()
            .chain(&self.staff_copies)
            .chain(&self.expected)
            .chain(self.notebook_files());
        with_files(key.with(self.framework.stored_form()), files)
    }

    /// The name and the text of each file that has tests in it.
    pub fn test_texts(&self) -> impl Iterator<Item = (&str, std::borrow::Cow<'_, str>)> {
        let tests = self
            .files
            .iter()
            .filter(|file| self.framework.has_tests(file));
        tests.map(|file| (file.name.as_str(), String::from_utf8_lossy(&file.bytes)))
    }
}
