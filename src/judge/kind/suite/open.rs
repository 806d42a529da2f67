//! Runs the tests that students may see, the *open* ones, apart from the hidden ones.
//!
//! Every verdict comes from a run of the whole suite. There the student's code can read the hidden tests, or remember
//! their values, so none of that run's text is for the student. An open test that failed runs once more, in a copy of
//! the suite with only one file of open tests, and the student reads what it says there. The reference proves each such
//! copy: the framework must find no other test in it, and all must pass.

use std::{collections::BTreeSet, fs};

use serde::{Deserialize, Serialize};

use crate::{
    build::{Build, suite::hint_for_build},
    cache::{Key, write_file},
    error::{AtPath, Error, Result},
    file_name::{base_name, extension, stem},
    judge::{Attempt, Judge, Prepared},
    languages::file_kinds,
    model::{CaseResult, Hint, Program, SourceLine, Verdict},
    problem::{
        Case, File, Problem, Tests,
        suite::{Framework, IN_FILE, Suite, Test},
    },
    syntax::with_only_tests,
    text,
};

/// The file in the cache that holds a suite's [`OpenFile`]s.
const COPIES: &str = "open.json";

/// One of the suite's files with every hidden test removed. It serves as a small suite of its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OpenFile {
    name: String,
    text: String,
    /// Each test's id in the whole suite, with the test as the framework finds it in this copy.
    tests: Vec<(String, Test)>,
}

/// Returns the ids of the tests that students may see.
fn open_ids(problem: &Problem) -> BTreeSet<&str> {
    let open = problem.cases().filter_map(|(tier, case)| {
        let (id, about) = case.test.as_ref()?;
        let is_open = about.is_open(tier.is_none() || problem.judging.show_cases);
        is_open.then_some(id.as_str())
    });
    open.collect()
}

/// Returns the problem's suite, if it has a test that students may not see.
fn suite_with_secrets(problem: &Problem) -> Option<&Suite> {
    let (suite, open) = (problem.task.suite()?, open_ids(problem));
    let has_hidden = suite.tests.iter().any(|test| !open.contains(&*test.id));
    has_hidden.then_some(suite)
}

/// Adds the ids of the open tests to a cache key, since they decide what a cached result may show.
pub fn with_open_tests(key: Key, problem: &Problem) -> Key {
    open_ids(problem).into_iter().fold(key, Key::with)
}

/// Returns the names that a test may have in its source: the last word before its parameters, its whole name, and the
/// last part of that name.
fn source_names(test: &Test) -> impl Iterator<Item = &str> {
    let bare = test.name.split('[').next().unwrap_or_default();
    text::words(bare)
        .last()
        .into_iter()
        .chain([&*test.name])
        .chain(test.name.rsplit("::").next())
}

/// Whether a file of the suite belongs to its framework, and so holds no test's values.
fn is_support(framework: &Framework, file: &File) -> bool {
    file.bytes.is_empty()
        || matches!(framework, Framework::BuiltIn(own) if (own.is_support_file)(base_name(&file.name)))
}

impl OpenFile {
    /// Returns a copy of the `whole` problem in which this is the suite's only file of tests.
    fn problem(&self, whole: &Problem) -> Problem {
        let mut problem = whole.clone();
        if let Tests::Suite(suite) = &mut problem.task.tests {
            // A header is starter code. Any other stand-in is there for the examples in its docstrings.
            let is_header = |file: &File| file_kinds::is_header(&file.name);
            suite
                .files
                .retain(|file| is_support(&suite.framework, file) || file.name == self.name);
            suite
                .stand_ins
                .retain(|file| is_header(file) || file.name == self.name);
            let files = suite.files.iter_mut().chain(&mut suite.stand_ins);
            files
                .filter(|file| file.name == self.name)
                .for_each(|file| file.bytes = self.text.clone().into());
            suite.tests = Vec::from_iter(self.tests.iter().map(|(_, test)| test.clone()));
        }
        problem
    }

    /// Returns a case of the whole suite with the id that its test has in this copy, or `None` if this copy lacks the
    /// test.
    fn case(&self, whole: &Case) -> Option<Case> {
        let (id, about) = whole.test.clone()?;
        let (_, test) = self.tests.iter().find(|(own, _)| *own == id)?;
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
        let names = BTreeSet::from_iter(shown.iter().flat_map(|test| source_names(test)));
        let language = self.builder.languages.of_source(&file.name);
        let cut = language.and_then(|own| with_only_tests(own.grammar()?, &source, &names));
        let has_open_test =
            cut.is_some() || shown.iter().any(|test| test.id.starts_with(&file.name));

        let words = BTreeSet::from_iter(text::words(&source));
        let has_hidden_test = hidden
            .iter()
            .flat_map(|test| source_names(test))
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
    fn prove_open(&self, problem: &Problem, mut file: OpenFile) -> Result<Option<OpenFile>> {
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
        for file in suite.files.iter().chain(&suite.stand_ins) {
            if !file.is_text() || is_support(&suite.framework, file) {
                continue;
            }
            for text in self.versions_to_try(problem, suite, file) {
                let (name, tests) = (file.name.clone(), Vec::new());
                if let Some(proven) = self.prove_open(problem, OpenFile { name, text, tests })? {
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
    fn open_files<'p>(&self, prepared: &'p Prepared<'a>, suite: &Suite) -> &'p [OpenFile] {
        let problem = prepared.problem;
        let find = || -> Result<Vec<OpenFile>> {
            let reference = self.reference_program(problem)?;
            let key = with_open_tests(Key::for_this_build().with(COPIES), problem)
                .with(self.builder.key(&prepared.target, &reference)?);
            let folder = self.cache.folder(&key.finish(), true, |folder| {
                let found = serde_json::to_vec(&self.find_open_files(problem, suite)?);
                write_file(&folder.join(COPIES), &found.writing(folder)?)
            })?;
            serde_json::from_slice(&fs::read(folder.join(COPIES)).writing(&folder)?)
                .writing(&folder)
        };
        if matches!(suite.framework, Framework::Other(_)) || open_ids(problem).is_empty() {
            return &[];
        }
        prepared
            .open_files
            .get_or_init(|| find().unwrap_or_default())
    }

    /// Returns the names of the open tests that cannot be run apart from the hidden ones.
    pub fn inseparable_tests(&self, prepared: &Prepared<'a>) -> Vec<String> {
        let Some(suite) = suite_with_secrets(prepared.problem) else {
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

    /// Builds the program with an open copy of the suite, and returns its results on these cases.
    fn run_open(
        &self,
        copy: &Problem,
        program: &Program,
        cases: &[&Case],
    ) -> Result<Vec<CaseResult>> {
        let prepared = Prepared::new(copy);
        let target = prepared.target_for(cases[0].sanitizes);
        match self
            .builder
            .build(target, program, self.options.use_cache)?
        {
            Build::Ready(executable) => {
                let job = self.job(&prepared, &executable, cases[0]);
                let attempts = prepared.kind.attempt_together(job, cases)?;
                Ok(attempts.into_iter().map(|attempt| attempt.result).collect())
            }
            Build::Rejected(words) => Ok(vec![
                CaseResult::new("", Verdict::CompileError, words);
                cases.len()
            ]),
        }
    }

    /// Gives each failed open test among `attempts` a message and an output that the student may read, from a second
    /// run without the hidden tests. No verdict changes.
    pub(in crate::judge) fn disclose_open_tests(
        &self,
        prepared: &Prepared<'a>,
        program: &Program,
        cases: &[&Case],
        attempts: &mut [Attempt],
    ) {
        let problem = prepared.problem;
        // `@hide_errors` keeps the message from students in any case.
        let results = attempts.iter_mut().map(|attempt| &mut attempt.result);
        let results = cases
            .iter()
            .zip(results)
            .filter(|(_, result)| !result.for_staff_only);
        let Some(suite) = suite_with_secrets(problem) else {
            return results.for_each(|(_, result)| result.ran_without_hidden_tests = true);
        };
        let open = open_ids(problem);
        // A timeout's hint says all that its message does.
        let mut failed = Vec::from_iter(results.filter(|(case, result)| {
            result.has_failed()
                && result.verdict != Verdict::TimeLimit
                && case
                    .test
                    .as_ref()
                    .is_some_and(|(id, _)| open.contains(id.as_str()))
        }));
        if failed.is_empty() || prepared.target.is_for_staff {
            return;
        }
        for file in self.open_files(prepared, suite) {
            let own = failed
                .iter_mut()
                .filter_map(|(case, result)| Some((file.case(case)?, result)));
            let (cases, graded): (Vec<Case>, Vec<_>) = own.unzip();
            if cases.is_empty() {
                continue;
            }
            let apart = self.run_open(&file.problem(problem), program, &Vec::from_iter(&cases));
            for (graded, apart) in graded.into_iter().zip(apart.unwrap_or_default()) {
                // A test may go wrong in another way without the others, which would not explain its verdict.
                let is_alike = graded.verdict != Verdict::RuntimeError || graded.hint == apart.hint;
                if graded.verdict == apart.verdict && is_alike {
                    (graded.message, graded.debug) = (apart.message, apart.debug);
                    (graded.time_ms, graded.memory_kib) = (apart.time_ms, apart.memory_kib);
                    graded.rerun = apart.rerun;
                    graded.ran_without_hidden_tests = true;
                }
            }
        }
    }

    /// Returns what a student reads instead of the `errors` of a build that included hidden tests. That is the errors
    /// of their code alone, or else of their code with the open tests, or else a hint. `None` means that `errors` need
    /// no hiding.
    pub(in crate::judge) fn compile_output_for_student(
        &self,
        prepared: &Prepared<'a>,
        program: &Program,
        words: &str,
    ) -> Option<String> {
        let (problem, lasting) = (prepared.problem, self.options.use_cache);
        let suite = suite_with_secrets(problem).filter(|_| !prepared.target.is_for_staff)?;
        let rejection = |build| match build {
            Ok(Build::Rejected(words)) => Some(words),
            _ => None,
        };
        let blamed = Vec::from_iter(SourceLine::all_in(words, &program.files));
        let alone = || {
            let words = rejection(self.builder.build_without_suite(
                &prepared.target,
                program,
                lasting,
            ))?;
            // Alone, it may also fail for lack of a file of the suite's.
            let first = SourceLine::all_in(&words, &program.files).next()?;
            blamed.contains(&first).then_some(words)
        };
        let with_open_tests = || {
            self.open_files(prepared, suite).iter().find_map(|file| {
                let copy = file.problem(problem);
                rejection(
                    self.builder
                        .build(&Prepared::new(&copy).target, program, lasting),
                )
            })
        };
        let told = if blamed.is_empty() {
            with_open_tests()
        } else {
            alone().or_else(with_open_tests)
        };
        Some(told.unwrap_or_else(|| {
            let mut hint = Hint::from("the code does not build with the tests");
            if let Ok(language) = self.builder.languages.get(&program.language) {
                hint = hint.and(hint_for_build(suite, language, &program.files, words));
            }
            hint.as_str().to_owned()
        }))
    }
}
