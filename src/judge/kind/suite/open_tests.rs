//! Makes copies of a suite's files that have only the *open* tests, which are the tests that students may see.
//!
//! `feedback` runs students' code against these copies, to get messages that cannot reveal a hidden test. Each copy is
//! verified with the reference: the framework must find only open tests in it, and all of them must pass.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    cache::Key,
    error::{Error, Result},
    file_name::{base_name, extension, stem},
    judge::{Judge, Prepared},
    languages::file_kinds,
    problem::{
        Case, File, Problem, Tests,
        suite::{Framework, IN_FILE, Suite, Test},
    },
    syntax::with_only_chosen_tests,
    text,
};

/// The file in the cache that holds a suite's [`OpenFile`]s.
const OPEN_FILES: &str = "open.json";

/// One of the suite's files with every hidden test removed. It serves as a small suite of its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OpenFile {
    name: String,
    text: String,
    /// Each test's id in the whole suite, with the test as the framework finds it in this copy.
    tests: Vec<(String, Test)>,
}

/// Returns the ids of the tests that students may see.
pub(super) fn open_ids(problem: &Problem) -> BTreeSet<&str> {
    let open = problem.cases().filter_map(|(tier, case)| {
        let (id, about) = case.test.as_ref()?;
        let is_open = about.is_open(tier.is_none() || problem.judging.show_cases);
        is_open.then_some(id.as_str())
    });
    open.collect()
}

/// Returns the problem's suite, if it has a test that students may not see.
pub(super) fn suite_with_hidden_tests(problem: &Problem) -> Option<&Suite> {
    let (suite, open) = (problem.task.suite()?, open_ids(problem));
    let has_hidden = suite.tests.iter().any(|test| !open.contains(&*test.id));
    has_hidden.then_some(suite)
}

/// Adds the ids of the open tests to a cache key, since they decide what a cached result may show.
pub fn with_open_tests(key: Key, problem: &Problem) -> Key {
    open_ids(problem).into_iter().fold(key, Key::with)
}

/// Whether a file of the suite belongs to its framework, and so holds no test's values.
fn is_support(framework: &Framework, file: &File) -> bool {
    file.bytes.is_empty()
        || matches!(framework, Framework::BuiltIn(built_in) if (built_in.is_support_file)(base_name(&file.name)))
}

impl OpenFile {
    /// Returns a copy of the `whole` problem in which this is the suite's only file of tests.
    pub(super) fn problem(&self, whole: &Problem) -> Problem {
        let mut problem = whole.clone();
        if let Tests::Suite(suite) = &mut problem.task.tests {
            // A header is starter code. Any other stand-in is there for the examples in its docstrings.
            let is_header = |file: &File| file_kinds::is_header(&file.name);
            suite
                .files
                .retain(|file| is_support(&suite.framework, file) || file.name == self.name);
            suite
                .staff_copies
                .retain(|file| is_header(file) || file.name == self.name);
            let files = suite.files.iter_mut().chain(&mut suite.staff_copies);
            files
                .filter(|file| file.name == self.name)
                .for_each(|file| file.bytes = self.text.clone().into());
            suite.tests = Vec::from_iter(self.tests.iter().map(|(_, test)| test.clone()));
        }
        problem
    }

    /// Returns a case of the whole suite with the id that its test has in this copy, or `None` if this copy lacks the
    /// test.
    pub(super) fn case(&self, whole: &Case) -> Option<Case> {
        let (id, about) = whole.test.clone()?;
        let (_, test) = self.tests.iter().find(|(suite_id, _)| *suite_id == id)?;
        let mut case = whole.clone();
        case.test = Some((test.id.clone(), about));
        Some(case)
    }
}

impl<'a> Judge<'a> {
    /// Returns the versions of a file that may be free of hidden tests: first the whole file, if it seems to have none,
    /// and then the file cut down to its open tests.
    fn versions_to_try(&self, problem: &Problem, suite: &Suite, file: &File) -> Vec<String> {
        let (source, open) = (text::decode(&file.bytes), open_ids(problem));
        let (shown, hidden): (Vec<&Test>, Vec<&Test>) = suite
            .tests
            .iter()
            .partition(|test| open.contains(&*test.id));
        let names = BTreeSet::from_iter(shown.iter().flat_map(|test| test.source_names()));
        let language = self.builder.languages.of_source(&file.name);
        let cut = language
            .and_then(|language| with_only_chosen_tests(language.grammar()?, &source, &names));
        let has_open_test =
            cut.is_some() || shown.iter().any(|test| test.id.starts_with(&file.name));

        let words = BTreeSet::from_iter(text::words(&source));
        let has_hidden_test = hidden
            .iter()
            .flat_map(|test| test.source_names())
            .any(|name| words.contains(name) && !names.contains(name));
        // Another file's tests may be inherited from this one, or take their values from it.
        let is_used_by = |other: &File| {
            other.name != file.name
                && extension(&other.name) == extension(&file.name)
                && text::words(&String::from_utf8_lossy(&other.bytes))
                    .any(|word| word == stem(&file.name))
        };
        let may_stay_whole =
            has_open_test && !has_hidden_test && !suite.files.iter().any(is_used_by);
        may_stay_whole
            .then(|| source.clone())
            .into_iter()
            .chain(cut)
            .collect()
    }

    /// Runs the reference on a copy. Returns the copy with its tests filled in, if all of them pass and all are open.
    fn verify_open_file(&self, problem: &Problem, mut file: OpenFile) -> Result<Option<OpenFile>> {
        let (reference, open) = (self.reference_program(problem)?, open_ids(problem));
        let listing = match self.run_reference(&file.problem(problem), &reference, false) {
            Ok(listing) if listing.skipped.is_empty() => listing,
            Ok(_) | Err(Error::Usage(_)) => return Ok(None),
            Err(fault) => return Err(fault),
        };
        for test in listing.tests {
            // An id names its file only where the suite has several programs.
            let ids = [
                test.id.clone(),
                format!("{}{IN_FILE}{}", file.name, test.id),
            ];
            match ids.into_iter().find(|id| open.contains(id.as_str())) {
                Some(id) => file.tests.push((id, test)),
                None => return Ok(None),
            }
        }
        Ok(Some(file))
    }

    /// Returns the first version of each test file that passes [`Self::verify_open_file`].
    fn find_open_files(&self, problem: &Problem, suite: &Suite) -> Result<Vec<OpenFile>> {
        let mut found = Vec::new();
        for file in suite.files.iter().chain(&suite.staff_copies) {
            if !file.is_text() || is_support(&suite.framework, file) {
                continue;
            }
            for text in self.versions_to_try(problem, suite, file) {
                let (name, tests) = (file.name.clone(), Vec::new());
                if let Some(proven) =
                    self.verify_open_file(problem, OpenFile { name, text, tests })?
                {
                    found.push(proven);
                    break;
                }
            }
        }
        Ok(found)
    }

    /// Returns the suite's open copies, which are made on first use and cached. After a fault there are none, which
    /// only makes the feedback shorter. A suite with its own commands has none either, since those may use any of its
    /// files.
    pub(super) fn open_files<'p>(
        &self,
        prepared: &'p Prepared<'a>,
        suite: &Suite,
    ) -> &'p [OpenFile] {
        let problem = prepared.problem;
        let find = || -> Result<Vec<OpenFile>> {
            let reference = self.reference_program(problem)?;
            let key = with_open_tests(Key::for_this_build().with(OPEN_FILES), problem)
                .with(self.builder.key(&prepared.target, &reference)?);
            self.cached_json(key, OPEN_FILES, || self.find_open_files(problem, suite))
        };
        if !suite.framework.is_built_in() || open_ids(problem).is_empty() {
            return &[];
        }
        prepared
            .open_files
            .get_or_init(|| find().unwrap_or_default())
    }

    /// Returns the names of the open tests that cannot be run apart from the hidden ones.
    pub fn inseparable_tests(&self, prepared: &Prepared<'a>) -> Vec<String> {
        let Some(suite) =
            suite_with_hidden_tests(prepared.problem).filter(|suite| suite.notebooks.is_none())
        else {
            return Vec::new();
        };
        let mut left = open_ids(prepared.problem);
        for (id, _) in self
            .open_files(prepared, suite)
            .iter()
            .flat_map(|file| &file.tests)
        {
            left.remove(id.as_str());
        }
        let tests = suite.tests.iter().filter(|test| left.contains(&*test.id));
        tests.map(|test| test.name.clone()).collect()
    }
}
