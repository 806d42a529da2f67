//! Lists a suite's tests by running it on the reference solution.
//!
//! It also checks that the suite is fit for grading: the reference must pass every test twice, and empty files must
//! fail at least one.

use std::{collections::BTreeSet, path::Path};

use super::process::{StopPoint, TestRequest};
use crate::{
    build::{Build, suite::events::Outcome},
    cache::Key,
    error::{Error, Result, fault, refuse_all, usage},
    file_name::stem,
    judge::{Entry, Judge, Prepared},
    model::{CaseResult, Person, Program, QuestionKind, Status, StudentResult, Verdict},
    problem::{
        Case, Expectation, Problem,
        suite::{IN_FILE, Listing, Test},
    },
    submission::Work,
    text,
};

/// The file in the cache that holds the listing.
const LISTING: &str = "tests.json";
const MAX_TESTS: usize = 5000;
/// How many of the reference's failures an error message shows.
const MAX_FAILURES: usize = 5;

/// Returns the error for a reference that fails its suite. `how` follows the words "the reference".
fn reference_error(problem: &Problem, how: &str, failures: &[String]) -> Error {
    let shown = failures
        .iter()
        .take(MAX_FAILURES)
        .map(|failure| failure.replace('\n', "\n    "));
    usage!(
        "{}: the reference {how}, so nobody is graded; fix it or the suite:\n  {}",
        problem.folder.join("solutions/reference").display(),
        Vec::from_iter(shown).join("\n  ")
    )
}

/// Describes one test that the reference failed. A JE is returned as a fault instead.
pub(super) fn describe_failure(name: &str, result: &CaseResult) -> Result<String> {
    describe(name, result, false)
}

/// As [`describe_failure`]. With `shows_output`, what the test printed is added even if it did not crash.
fn describe(name: &str, result: &CaseResult, shows_output: bool) -> Result<String> {
    let printed = match &result.debug {
        Some(debug) if result.verdict == Verdict::RuntimeError || shows_output => {
            format!("\n{debug}")
        }
        _ => String::new(),
    };
    let description = format!("{name}: {} {}{}", result.verdict, result.message, printed);
    if result.verdict == Verdict::JudgeError {
        Err(fault!("{description}"))
    } else {
        Ok(description)
    }
}

/// Checks the reference's result under a course's own checker. It must get full marks, or else the score that
/// `[solutions]` states for it, since what costs it points may be this machine and would cost everyone the same.
fn check_reference_score(problem: &Problem, result: &StudentResult) -> Result<()> {
    let mut solutions = problem.staff_programs.solutions.iter();
    let reference = solutions.find(|solution| solution.is_reference);
    let score = result.raw_score.unwrap_or_default();
    let is_stated = |expectation: &Expectation| matches!(expectation, Expectation::Total { range, .. } if (range.start() - score.value()).abs() < 0.005);
    let is_expected = score >= result.max_score
        || reference.is_some_and(|solution| solution.expectations.iter().any(is_stated));
    let unclear = result.questions.iter();
    let unclear = unclear.filter(|question| question.kind == QuestionKind::UnclearResults);
    let mut failures = Vec::from_iter(unclear.map(|question| question.text.clone()));
    if failures.is_empty() && is_expected {
        return Ok(());
    }
    for (_, case) in result.cases().filter(|(_, case)| case.has_failed()) {
        failures.push(describe(&case.name, case, true)?);
    }
    if is_expected {
        return Err(reference_error(problem, "has no clear result", &failures));
    }
    let how = format!("gets {score} of {}", result.max_score);
    Err(usage!(
        "{}\nIf that is its true score, write `reference = {score}` under [solutions] in problem.toml.",
        reference_error(problem, &how, &failures)
    ))
}

/// What one run of a whole suite on the reference showed.
#[derive(Default)]
pub struct ReferenceRun {
    /// It has the tests that passed.
    pub listing: Listing,
    /// The names of the tests that failed.
    pub failed_tests: Vec<String>,
    /// A description of each failure, and of all else that went wrong.
    pub failures: Vec<String>,
    /// Whether there may be tests that the run did not reach.
    pub is_incomplete: bool,
    /// Whether a file or a group of tests did not build, load or set up, so that its tests did not run.
    pub has_unstarted_tests: bool,
    /// A remark on what the sandbox refused.
    refused: String,
}

impl<'a> Judge<'a> {
    /// Runs the whole suite on the reference. The inner error has the compiler's messages.
    pub(in crate::judge) fn try_reference(
        &self,
        problem: &'a Problem,
        reference: &Program,
        is_traced: bool,
    ) -> Result<Result<ReferenceRun, String>> {
        let mut prepared = Prepared::new(problem);
        if is_traced {
            prepared.target = prepared.target.traced();
        }
        prepared.target.is_for_staff = true;
        let mut refused = String::new();
        let executable = match self.builder.build(&prepared.target, reference, true)? {
            Build::Ready(executable) => executable,
            Build::Rejected(errors) => return Ok(Err(errors)),
        };
        let (mut listing, mut failures) = (Listing::default(), Vec::new());
        let (mut failed_tests, mut is_incomplete) = (Vec::new(), false);
        let Some(harness) = &executable.harness else {
            return Ok(Ok(ReferenceRun::default()));
        };
        failures.extend(harness.unbuilt.iter().map(|unbuilt| unbuilt.words.clone()));
        let mut has_unstarted_tests = !harness.unbuilt.is_empty();
        let case = Case::from_input(problem, Vec::new(), Path::new(""))?;
        let job = self.job(&prepared, &executable, &case);
        let suite = problem.task.suite();
        if problem.task.notebooks().is_some() {
            return job.list_notebook_tests(harness).map(Ok);
        }
        let is_skipped = |name: &str| suite.is_some_and(|suite| suite.skips(name));
        let mut launches = &harness.launches[..];
        if let Some(checker) = suite.and_then(|suite| suite.framework.course_checker()) {
            (listing.tests, launches) = (job.checker_tests(checker)?, &[]);
        }
        for launch in launches {
            let test_process = job.run_tests(
                harness,
                TestRequest {
                    argv: &launch.words,
                    known: None,
                    wanted: None,
                    ..TestRequest::default()
                },
            )?;
            let folder = problem.folder.join("suite");
            let unusable = test_process.unusable.iter();
            refuse_all(Vec::from_iter(unusable.map(|cause| {
                format!("{}: {}", folder.display(), text::visible_line(cause))
            })))?;
            listing
                .baseline
                .collected
                .extend(test_process.observed.collected);
            listing
                .baseline
                .tampering
                .extend(test_process.observed.tampering);
            let refusals = test_process.last_segment.finished.refusals.clone();
            refused += &refusals.remark();
            let is_empty = test_process.finished_tests.is_empty()
                && test_process.failures_outside_tests.is_empty();
            for finished_test in test_process.finished_tests {
                let mut test = finished_test.test.clone();
                if harness.launches.len() > 1 {
                    test.name = format!("{}::{}", stem(&launch.file), test.name);
                }
                if !launch.file.is_empty() {
                    test.id = format!("{}{IN_FILE}{}", launch.file, test.id);
                }
                match (
                    finished_test.test_outcome.outcome,
                    job.judge_finished_test(finished_test)?.result,
                ) {
                    _ if is_skipped(&test.name) => listing.tests.push(test),
                    (Outcome::Skip, _) => listing.skipped.push(test.name),
                    (_, result) if result.verdict == Verdict::Accepted => listing.tests.push(test),
                    (_, result) => {
                        failures.push(describe_failure(&test.name, &result)?);
                        failed_tests.push(test.name);
                    }
                }
            }
            for (prefix, test_outcome, peak_bytes) in test_process.failures_outside_tests {
                match test_outcome.outcome {
                    Outcome::Skip => listing.skipped.push(prefix),
                    _ => {
                        let name = prefix.trim_end_matches([':', '.']);
                        let result = job.result_from_outcome(&test_outcome, &[], peak_bytes)?;
                        failures.push(describe_failure(name, &result)?);
                        has_unstarted_tests = true;
                    }
                }
            }
            let printed = text::excerpt(&test_process.last_segment.finished.log, 1000);
            is_incomplete |= !test_process.unclear.is_empty() || test_process.stopped_in.is_some();
            let unclear = test_process.unclear.iter();
            failures
                .extend(unclear.map(|cause| format!("{}\n{printed}", text::visible_line(cause))));
            if let Some(stop_point) = test_process.stopped_in {
                let name = match stop_point {
                    StopPoint::Test(test) => test.name,
                    StopPoint::Before(_) => "outside any test".into(),
                };
                failures.push(describe_failure(
                    &name,
                    &job.judge_early_end(harness, test_process.last_segment, true)?
                        .result,
                )?);
            } else if is_empty && harness.launches.len() == 1 {
                failures.push(format!("the run reported no test\n{printed}"));
            }
            if !failures.is_empty()
                && let Some(environment_fault) = refusals.excuse(printed.as_bytes())
            {
                return Err(environment_fault);
            }
        }
        make_names_unique(&mut listing.tests);
        Ok(Ok(ReferenceRun {
            listing,
            failed_tests,
            failures,
            is_incomplete,
            has_unstarted_tests,
            refused,
        }))
    }

    /// Runs the whole suite on the reference, and returns the tests that ran. Any failed test makes this an error.
    pub(super) fn run_reference(
        &self,
        problem: &'a Problem,
        reference: &Program,
        is_traced: bool,
    ) -> Result<Listing> {
        let unbuilt = |errors| reference_error(problem, "does not build with the suite", &[errors]);
        let ReferenceRun {
            listing,
            failures,
            refused,
            ..
        } = self
            .try_reference(problem, reference, is_traced)?
            .map_err(unbuilt)?;
        if !failures.is_empty() {
            return Err(usage!(
                "{}{refused}",
                reference_error(problem, "does not pass", &failures)
            ));
        }
        match listing.tests.len() {
            0 if problem.task.notebooks().is_some() => Err(usage!(
                "{}: its notebooks have no test; add one, even of 0 points",
                problem.folder.join("suite").display()
            )),
            0 => Err(usage!(
                "{}: every test is skipped; switch some on",
                problem.folder.join("suite").display()
            )),
            count if count > MAX_TESTS => Err(usage!(
                "{}: it has {count} tests, and {MAX_TESTS} is the most; split the problem",
                problem.folder.join("suite").display()
            )),
            _ => Ok(listing),
        }
    }

    /// Grades the reference and a hand-in of empty files as if they were students'. It is an error if the reference
    /// fails a test or the empty files pass them all. Returns the names of the tests that the empty files pass.
    fn check_suite(&self, problem: &'a Problem, reference: &Program) -> Result<Vec<String>> {
        let mut prepared = Prepared::new(problem);
        prepared.target.is_for_staff = true;
        let mut empty = reference.clone();
        empty.files.iter_mut().for_each(|file| file.text.clear());
        let is_emptied = |name: &str| reference.files.iter().any(|file| file.name == name);
        empty.data.retain(|file| !is_emptied(&file.name));
        let entry = |program: Program| Entry {
            student: String::new(),
            person: Person::default(),
            prepared: &prepared,
            work: Work::Program(program),
        };
        let results = self.grade(vec![entry(reference.clone()), entry(empty)]);
        // Only the reference's faults count. The empty files are meant to fail, for whatever reason.
        if results[0].status == Status::Error {
            return Err(fault!(
                "{}",
                results[0].judged.message.as_deref().unwrap_or_default()
            ));
        }
        let checker = problem
            .task
            .suite()
            .and_then(|suite| suite.framework.course_checker());
        if checker.is_some() {
            check_reference_score(problem, &results[0])?;
        }
        let lost = results[0]
            .cases()
            .filter(|(_, case)| checker.is_none() && case.has_failed());
        let mut failures = lost
            .map(|(_, case)| describe_failure(&case.name, case))
            .collect::<Result<Vec<_>>>()?;
        failures.extend(results[0].judged.compile_output.clone());
        if !failures.is_empty() {
            let how = match problem.tiers.iter().any(|tier| tier.sanitizes) {
                true => {
                    "passes its tests once, but not again, or not each alone under the sanitizers"
                }
                false => {
                    "passes its tests once, but not again; their names or results change from run to run"
                }
            };
            return Err(reference_error(problem, how, &failures));
        }
        let passed_when_empty = results[1]
            .cases()
            .filter(|(_, case)| case.verdict == Verdict::Accepted);
        let passed_when_empty =
            Vec::from_iter(passed_when_empty.map(|(_, case)| case.name.clone()));
        if passed_when_empty.len() == results[1].cases().count() {
            return Err(usage!(
                "{}: empty files pass every test, so the tests do not use what students hand in; remove any copy of the solution, and any program that was built from it, from suite/ and lib/, and check the names in solutions/reference/",
                problem.folder.display()
            ));
        }
        // A whole checker is taken as it is, and often gives points for a file that exists.
        Ok(match checker {
            Some(checker) if checker.is_whole() => Vec::new(),
            _ => passed_when_empty,
        })
    }

    /// Returns the suite's checked list of tests. The list is cached, so the reference runs again only when the problem
    /// or the machine changes.
    pub fn list_tests(&self, problem: &'a Problem) -> Result<Listing> {
        let reference = self.reference_program(problem)?;
        let prepared = Prepared::new(problem);
        let solutions = problem.staff_programs.solutions.iter();
        let solutions = solutions.filter(|solution| solution.is_reference);
        let key = Key::default()
            .with(self.builder.key(&prepared.target, &reference)?)
            .with(problem.fingerprint())
            .with_debug(&Vec::from_iter(
                solutions.map(|solution| &solution.expectations),
            ));
        self.cached_json(key, LISTING, || {
            // A failure is repeated under tracing, to tell what the sandbox refused.
            let explain = |first| {
                self.run_reference(problem, &reference, true)
                    .err()
                    .unwrap_or(first)
            };
            let mut listing = self
                .run_reference(problem, &reference, false)
                .map_err(explain)?;
            let mut listed = problem.clone();
            listed.take_tests(&listing)?;
            listing.free = self.check_suite(&listed, &reference)?;
            Ok(listing)
        })
    }
}

/// Removes repeats of a test's id, and adds numbers to different tests that have the same name.
fn make_names_unique(tests: &mut Vec<Test>) {
    let (mut ids, mut names) = (BTreeSet::new(), BTreeSet::new());
    tests.retain(|test| ids.insert(test.id.clone()));
    for test in tests {
        let plain = text::visible_line(&test.name);
        let numbered = (2..).map(|number| format!("{plain} #{number}"));
        test.name = [plain.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| names.insert(name.clone()))
            .unwrap_or_default();
    }
}
