//! Grades students' own tests by the bugs that they catch.
//!
//! A student's tests become the suite of a copy of the problem. Those that do not pass on the reference are dropped,
//! and the rest run on each buggy solution. These runs have the solutions within reach, so students read none of their
//! text.

use std::collections::BTreeSet;

use super::{Attempt, Judge, Prepared, attempt::Run};
use crate::{
    build::Build,
    error::{Error, Result, fault},
    file_name::{base_name, stem},
    languages::framework::{mention_of_file, without_brackets},
    model::{CaseResult, Program, Question, QuestionKind, Source, Verdict},
    problem::{Bug, File, Problem, StudentTests},
    submission::language_of,
    text,
};

/// The tests of one student that pass on the reference, as a problem that can be run, and the names of the others.
struct KeptTests {
    problem: Problem,
    dropped: Vec<String>,
    /// Why tests that the student meant to run may be lacking. It matters only if a bug is not caught.
    doubt: Option<String>,
}

/// A question about a student's own tests. `cause` follows the word "since".
fn question(cause: &str) -> Box<Question> {
    let text = format!(
        "their own tests cannot be judged, since {}",
        text::shorten(cause, 600)
    );
    Question::new(QuestionKind::UnclearResults, text::visible_line(text)).into()
}

/// Names the dropped tests for the student. A run could have put anything into a name, so only what their own files
/// spell out is shown.
fn describe_dropped(dropped: &[String], sources: &[Source]) -> Option<String> {
    let is_written = |name: &&str| sources.iter().any(|source| source.text.contains(name));
    let name = |name: &String| {
        let bare = without_brackets(name);
        let last_part = bare.rsplit("::").next().into_iter();
        let written = last_part.chain(text::words(bare).last()).find(is_written);
        text::visible_line(written.unwrap_or("another test"))
    };
    let names = BTreeSet::from_iter(dropped.iter().map(name));
    (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
}

/// Asks about tests that get at the solution's text. They can tell a bug from the reference without running either.
fn doubt_about_reading(settings: &StudentTests, sources: &[Source]) -> Option<Box<Question>> {
    const INTROSPECTION: [&str; 5] = [
        "getsource",
        "getsourcelines",
        "__code__",
        "include_str",
        "include_bytes",
    ];
    let names = Vec::from_iter(
        settings
            .reference
            .iter()
            .map(|file| base_name(&file.name).to_owned()),
    );
    let opens = text::pattern(r"(?i)open|read|path|stream");
    sources.iter().find_map(|source| {
        let reads = |line: &str| {
            opens.is_match(line) && mention_of_file(line, &names).is_some()
                || text::words(line).any(|word| INTROSPECTION.contains(&word))
                || names
                    .iter()
                    .any(|name| line.contains(&format!("{}.__file__", stem(name))))
        };
        let place = format!(
            "{}:{}",
            source.name,
            source.text.lines().position(reads)? + 1
        );
        let text =
            format!("their test at {place} may catch bugs by reading the solution's text; read it");
        Some(Question::new(QuestionKind::Tampering, text::visible_line(text)).into())
    })
}

/// The message of the tier, which sums up its cases for the student.
pub fn summary(cases: &[CaseResult]) -> String {
    let caught = cases
        .iter()
        .filter(|case| case.verdict == Verdict::Accepted);
    let dropped = cases.iter().find_map(|case| case.team_message.as_ref());
    let dropped =
        dropped.map(|names| format!("; dropped, since they fail on a right solution: {names}"));
    format!(
        "your tests catch {} of {}{}",
        caught.count(),
        text::count(cases.len(), "bug"),
        dropped.unwrap_or_default()
    )
}

impl<'a> Judge<'a> {
    /// Makes a solution's files into a program for the suite of `problem`.
    fn solution_program(&self, problem: &Problem, files: &[File]) -> Result<Program> {
        let suite = problem
            .task
            .suite()
            .ok_or_else(|| fault!("the students' tests are no suite"))?;
        let own = files.iter().filter(|file| {
            file.is_text() && suite.files.iter().all(|other| other.name != file.name)
        });
        let sources = own.map(|file| Source {
            name: file.name.clone(),
            text: text::decode(&file.bytes),
        });
        Ok(Program::new(
            &language_of(self.builder.languages, suite),
            sources.collect(),
        ))
    }

    /// Runs every test of `problem` on a solution. The inner error has the compiler's messages.
    fn run_on_solution(
        &self,
        problem: &Problem,
        files: &[File],
    ) -> Result<Result<Vec<Attempt>, String>> {
        let (mut prepared, program) = (
            Prepared::new(problem),
            self.solution_program(problem, files)?,
        );
        prepared.target.is_for_staff = true;
        let executable =
            match self
                .builder
                .build(&prepared.target, &program, self.options.use_cache)?
            {
                Build::Ready(executable) => executable,
                Build::Rejected(errors) => return Ok(Err(errors)),
            };
        let cases = Vec::from_iter(problem.cases().map(|(_, case)| case));
        let attempts = prepared
            .kind
            .attempt_together(self.job(&prepared, &executable, cases[0]), &cases)?;
        match attempts
            .iter()
            .find(|attempt| attempt.result.verdict == Verdict::JudgeError)
        {
            Some(attempt) => Err(fault!("{}", attempt.result.message)),
            None => Ok(Ok(attempts)),
        }
    }

    /// Finds the tests that pass on the reference. They must do so again without the others, since they run on the
    /// bugs that way. The inner error says why it is not known what the tests would earn.
    fn keep_passing(
        &self,
        unlisted: &Problem,
        settings: &StudentTests,
    ) -> Result<Result<KeptTests, String>> {
        let reference = self.solution_program(unlisted, &settings.reference)?;
        let run = match self.try_reference(unlisted, &reference, false) {
            Ok(Ok(run)) => run,
            Ok(Err(errors)) => {
                return Ok(Err(format!(
                    "they do not build with the reference ({})",
                    text::shorten(&errors, 500)
                )));
            }
            Err(Error::Usage(cause)) => return Ok(Err(cause)),
            Err(fault) => return Err(fault),
        };
        let failures = text::shorten(&run.failures.join("; "), 500);
        let unrun = format!("they did not all run on the reference ({failures})");
        if run.is_incomplete {
            return Ok(Err(unrun));
        }
        let doubt = match run.has_unstarted_tests {
            true => Some(unrun),
            false => (run.listing.tests.is_empty())
                .then(|| format!("none passes on the reference ({failures})")),
        };
        let (mut listing, mut dropped) = (run.listing, run.failed_tests);
        for test in &mut listing.tests {
            (test.weight, test.visibility) = (None, None);
        }
        loop {
            let mut problem = unlisted.clone();
            if listing.tests.is_empty() {
                return Ok(Ok(KeptTests {
                    problem,
                    dropped,
                    doubt,
                }));
            }
            problem.take_tests(&listing)?;
            let attempts = self.run_on_solution(&problem, &settings.reference)?;
            let mut attempts = attempts.map_err(|errors| fault!("{errors}"))?.into_iter();
            let has_failed = |_: &mut _| {
                attempts
                    .next()
                    .is_none_or(|attempt| attempt.result.verdict != Verdict::Accepted)
            };
            let unsteady = Vec::from_iter(listing.tests.extract_if(.., has_failed));
            if unsteady.is_empty() {
                return Ok(Ok(KeptTests {
                    problem,
                    dropped,
                    doubt,
                }));
            }
            dropped.extend(unsteady.into_iter().map(|test| test.name));
        }
    }

    /// Runs the kept tests on one bug. The attempt is an AC if one of them fails.
    fn attempt_bug(&self, kept: &KeptTests, name: &str, files: &[File]) -> Result<Attempt> {
        let unbuilt = |errors: &str| {
            fault!(
                "solutions/{name} does not build with tests that build with the reference:\n{errors}"
            )
        };
        let attempts = match kept.problem.cases().next() {
            Some(_) => self
                .run_on_solution(&kept.problem, files)?
                .map_err(|errors| unbuilt(&errors))?,
            None => Vec::new(),
        };
        let tests = kept.problem.cases().map(|(_, case)| &case.name);
        let failed = tests
            .zip(attempts)
            .filter(|(_, attempt)| attempt.result.verdict != Verdict::Accepted);
        // A failure that is beyond doubt comes first.
        let catcher = failed.min_by_key(|(_, attempt)| {
            attempt.run.is_unconfirmed || attempt.result.doubt.is_some()
        });
        Ok(match catcher {
            Some((_, attempt)) if attempt.result.verdict == Verdict::CompileError => {
                return Err(unbuilt(&attempt.result.message));
            }
            Some((test, Attempt { result, run })) => {
                let message = format!("{} catches solutions/{name}", text::visible_line(test));
                let result = CaseResult {
                    doubt: result.doubt,
                    ..CaseResult::new("", Verdict::Accepted, message)
                };
                Attempt { result, run }
            }
            None => Attempt {
                result: CaseResult::hinted(
                    Verdict::WrongAnswer,
                    "none of your tests catches this bug",
                )
                .with_message(format!("no test catches solutions/{name}")),
                run: Run::default(),
            },
        })
    }

    /// Runs a student's tests, and returns one attempt for each of the problem's bugs.
    pub fn attempt_bugs(
        &self,
        problem: &Problem,
        settings: &StudentTests,
        sources: &[Source],
    ) -> Result<Vec<Attempt>> {
        let files = sources.iter().map(|source| File {
            name: source.name.clone(),
            bytes: source.text.clone().into(),
        });
        let for_each_bug = |result: CaseResult| {
            let attempt = |_| Attempt {
                result: result.clone(),
                run: Run::default(),
            };
            Ok(settings.bugs.iter().map(attempt).collect())
        };
        let kept = match settings.problem_with_suite(problem, files.collect()) {
            _ if sources.is_empty() => {
                return for_each_bug(CaseResult::hinted(
                    Verdict::WrongAnswer,
                    "no tests were handed in",
                ));
            }
            Ok(unlisted) => self.keep_passing(&unlisted, settings)?,
            Err(cause) => Err(cause),
        };
        let kept = match kept {
            Ok(kept) => kept,
            Err(cause) => {
                let hint = "your tests could not be run with a right solution";
                return for_each_bug(CaseResult {
                    doubt: Some(question(&cause)),
                    ..CaseResult::hinted(Verdict::RuntimeError, hint)
                });
            }
        };
        let reading = doubt_about_reading(settings, sources);
        let attempt = |bug: &Bug| {
            let mut attempt = self.attempt_bug(&kept, &bug.name, &bug.files)?;
            attempt.result.team_message = describe_dropped(&kept.dropped, sources);
            if attempt.result.verdict != Verdict::Accepted {
                attempt.result.doubt = kept.doubt.as_deref().map(question);
            } else if let Some(doubt) = &reading {
                attempt.result.doubt = Some(doubt.clone());
            }
            Ok(attempt)
        };
        settings.bugs.iter().map(attempt).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_test_is_named_only_as_its_source_spells_it() {
        let text = "def test_add(): pass\nTEST_CASE(\"adds two\")".into();
        let sources = [Source {
            name: "tests".into(),
            text,
        }];
        for (name, shown) in [
            ("test_calc.py::test_add[return a + b]", "test_add"),
            ("test_calc.Calc.test_add", "test_add"),
            ("adds two", "adds two"),
            ("test_calc.py::return_a_plus_b", "another test"),
        ] {
            assert_eq!(describe_dropped(&[name.into()], &sources).unwrap(), shown);
        }
    }
}
