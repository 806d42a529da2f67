//! Runs a checker that decides all of its tests in one run, and matches its report with the reference's.

use std::fs;

use super::{CheckerRun, check50, copy_of, gradescope};
use crate::{
    build::suite::checker::REPORT,
    error::{Result, usage},
    judge::{
        Attempt, Job,
        attempt::{Run, accepted},
    },
    model::{CaseResult, Hint, Question, QuestionKind, Verdict, Visibility},
    problem::suite::{CourseChecker, Test},
    text,
};

/// The id of the test that carries a total which the checker's own tests do not add up to.
const TOTAL: &str = "\0total";
/// A total may differ from the sum of the tests by this much, since checkers round it.
const ROUNDING: f64 = 0.0051;
const MAX_MESSAGE_BYTES: usize = 1500;

/// What a whole checker says of one hand-in.
#[derive(Debug)]
pub struct Report {
    pub tests: Vec<ReportedTest>,
    /// The checker's own total, if it gives one.
    pub total: Option<f64>,
    /// What it says of the hand-in as a whole.
    pub output: String,
}

/// One test of a [`Report`].
#[derive(Debug)]
pub struct ReportedTest {
    /// Only the reference's report decides the test's weight and visibility.
    pub test: Test,
    pub has_passed: bool,
    pub score: Option<f64>,
    pub output: String,
    /// The id of a test that had to pass first, and did not.
    pub unmet_need: Option<String>,
    /// Whether the checker itself broke down in this test.
    pub is_broken: bool,
}

impl Report {
    fn sum(&self, counts: impl Fn(&Test) -> bool) -> f64 {
        let tests = self.tests.iter().filter(|reported| counts(&reported.test));
        tests.flat_map(|reported| reported.score).sum()
    }

    /// The suite's tests, given that this is the reference's report. If the total does not follow from the tests, it
    /// alone carries the points.
    fn into_tests(self) -> Vec<Test> {
        let sum = self.sum(|_| true);
        let mut tests = Vec::from_iter(self.tests.into_iter().map(|reported| reported.test));
        if let Some(total) = self.total.filter(|total| (total - sum).abs() > ROUNDING) {
            tests.iter_mut().for_each(|test| test.weight = Some(0.0));
            tests.push(Test {
                id: TOTAL.into(),
                name: "total".into(),
                weight: Some(total),
                ..Test::default()
            });
        }
        tests
    }

    /// What the checker says outside the suite's tests, which are `all`. A failed import, for one, is reported as a
    /// test that the reference does not have. The text becomes the message of `shown_in`, so if students may read
    /// that test, it leaves out those that they may not.
    fn other_output(&self, shown_in: &Test, all: &[Test]) -> String {
        let is_visible = |test: &Test| matches!(test.visibility, None | Some(Visibility::Visible));
        let is_other = |own: &&ReportedTest| {
            all.iter().all(|test| test.id != own.test.id)
                && (is_visible(&own.test) || !is_visible(shown_in))
        };
        let others = self
            .tests
            .iter()
            .filter(is_other)
            .map(|own| own.output.trim());
        let text = Vec::from_iter(others.chain([self.output.trim()])).join("\n");
        text::excerpt(text.trim().as_bytes(), MAX_MESSAGE_BYTES)
    }

    /// The result of one of the suite's tests, which are `all`.
    fn result(&self, test: &Test, all: &[Test]) -> CaseResult {
        let failed = |hint| CaseResult::hinted(Verdict::WrongAnswer, hint);
        let weight = test.weight.unwrap_or(0.0);
        if test.id == TOTAL {
            let total = self.total.unwrap_or_else(|| self.sum(|_| true));
            let result = if total < weight {
                failed("the total is not full")
            } else {
                accepted()
            };
            return CaseResult {
                score: Some(total),
                ..result
            };
        }
        let Some(reported) = self.tests.iter().find(|own| own.test.id == test.id) else {
            const NOT_RUN: &str = "the test did not run with this code, so it has not passed";
            return match self.other_output(test, all) {
                cause if cause.is_empty() => failed(NOT_RUN),
                cause => failed(NOT_RUN).with_message(format!("{NOT_RUN}:\n{cause}")),
            };
        };
        let has_total = all.iter().any(|test| test.id == TOTAL);
        let score = (test.weight.is_some() && !has_total).then(|| reported.score.unwrap_or(0.0));
        let need = all
            .iter()
            .find(|need| Some(&need.id) == reported.unmet_need.as_ref());
        let output = text::excerpt(reported.output.trim().as_bytes(), MAX_MESSAGE_BYTES);
        let mut result = if reported.has_passed && score.is_none_or(|score| score >= weight) {
            accepted()
        } else if let Some(need) = need {
            let hint = format!("it needs {}, which did not pass", need.name);
            CaseResult::hinted(Verdict::WrongAnswer, Hint::known_to_student(hint))
        } else if output.is_empty() {
            failed("the test failed")
        } else {
            failed("the test failed").with_message(output)
        };
        result.score = score;
        if reported.is_broken {
            let text = format!(
                "the checker itself failed in `{}`; read its message",
                test.name
            );
            result.doubt = Some(Question::new(QuestionKind::UnclearResults, text).into());
        }
        result
    }

    /// Why the results of the suite's tests may not add up to what the checker gives this hand-in.
    fn doubt(&self, all: &[Test]) -> Option<String> {
        let known = self.sum(|test| all.iter().any(|known| known.id == test.id));
        let total = self.total.unwrap_or_else(|| self.sum(|_| true));
        let has_total = all.iter().any(|test| test.id == TOTAL);
        (!has_total && (total - known).abs() > ROUNDING).then(|| {
            format!("the checker gives {total} in all, and the tests that it has for the reference give {known}; set the score with `points`")
        })
    }
}

impl Job<'_, '_> {
    /// Runs the checker. The inner error says why it left no report.
    fn run_whole(&self, checker: &CourseChecker) -> Result<(Run, Result<Report, String>)> {
        let launches = self
            .executable
            .harness
            .iter()
            .flat_map(|harness| &harness.launches);
        let argv = Vec::from_iter(launches.flat_map(|launch| launch.words.clone()));
        let CheckerRun { run, results, .. } = self.run_checker_command(checker, &argv)?;
        let json = fs::read(results.path().join(REPORT)).map(|bytes| text::decode(&bytes));
        let report = match (&run.failure, json) {
            (Some(killed), _) => Err(format!("was stopped ({})", killed.message)),
            (None, Ok(json)) if !json.trim().is_empty() => match checker {
                CourseChecker::Check50 => check50::read(&json),
                _ => gradescope::read(&json),
            },
            (None, _) => Err(format!("wrote no {REPORT}")),
        };
        Ok((run, report))
    }

    /// Lists the tests that the checker reports for this job's program, the reference.
    pub(super) fn list_whole(&self, checker: &CourseChecker) -> Result<Vec<Test>> {
        let (mut run, report) = self.run_whole(checker)?;
        self.note_missing_program(&mut run);
        let cause = match report.map(Report::into_tests) {
            Ok(tests) if tests.iter().any(|test| test.weight != Some(0.0)) => return Ok(tests),
            Ok(_) => "gave no points".to_owned(),
            Err(cause) => cause,
        };
        let printed = text::excerpt(&run.debug, MAX_MESSAGE_BYTES);
        Err(run.environment_fault.unwrap_or_else(|| {
            usage!(
                "{}: with the reference, the checker {cause}, so nobody is graded; install what it needs, or fix the reference{}\n{printed}",
                self.prepared.problem.folder.join("suite").display(),
                run.refusals.remark()
            )
        }))
    }

    /// Why the checker's score may be no true grade of this hand-in, if the files show a reason.
    fn doubt_about_files(&self, checker: &CourseChecker) -> Option<Question> {
        let problem = self.prepared.problem;
        let suite = problem.task.suite()?;
        let is_forger = |text: &str| text.contains(REPORT) || text.contains("/autograder/");
        let is_usual = suite
            .expected
            .iter()
            .any(|file| is_forger(&String::from_utf8_lossy(&file.bytes)));
        let mut sources = self.executable.sources.iter();
        if !is_usual && let Some(source) = sources.find(|source| is_forger(&source.text)) {
            let text = format!(
                "{} names the checker's own files, so it may read its tests or write its results; read it",
                source.name
            );
            return Some(Question::new(
                QuestionKind::Tampering,
                text::visible_line(text),
            ));
        }
        let reads_metadata =
            |bytes: &[u8]| memchr::memmem::find(bytes, b"submission_metadata").is_some();
        let reader = suite
            .files
            .iter()
            .find(|file| reads_metadata(&file.bytes))?;
        (*checker == CourseChecker::Gradescope).then(|| {
            let text = format!("suite/{} reads submission_metadata.json, which here describes a first submission on time, by a made-up student", reader.name);
            Question::new(QuestionKind::ProblemSetting, text)
                .with_subject(format!("metadata {}", problem.name))
                .confirmed_if("no score depends on who handed in, or when")
        })
    }

    /// Runs the checker, and returns the attempts at the tests with these ids.
    pub(super) fn attempt_whole(
        &self,
        checker: &CourseChecker,
        ids: &[&str],
    ) -> Result<Vec<Attempt>> {
        let all = self
            .prepared
            .problem
            .task
            .suite()
            .map_or(&[][..], |suite| &suite.tests);
        let (mut run, report) = self.run_whole(checker)?;
        let missing = self.note_missing_program(&mut run);
        let report = match report {
            Ok(report) => report,
            Err(cause) => {
                let ended = || {
                    CaseResult::hinted(Verdict::RuntimeError, "the checker ended without results")
                };
                let mut result = run.failure.take().unwrap_or_else(ended);
                let text = format!(
                    "the checker {cause}, so it is not known which tests would pass; read its output"
                );
                result.doubt = Some(
                    Question::new(QuestionKind::UnclearResults, text::visible_line(text)).into(),
                );
                let attempt = self.judged(run, result);
                return Ok(ids.iter().map(|_| copy_of(&attempt)).collect());
            }
        };
        let unclear = report.doubt(all).map(|text| {
            Question::new(QuestionKind::UnclearResults, text)
                .confirmed_if("the sum of those tests is the score that you mean")
        });
        let doubt = unclear.or_else(|| self.doubt_about_files(checker));
        let tests = ids
            .iter()
            .flat_map(|id| all.iter().find(|test| test.id == *id));
        let attempt = |test: &Test| {
            let mut result = report.result(test, all);
            result.doubt = result.doubt.or(doubt.clone().map(Box::new));
            let has_passed = result.verdict == Verdict::Accepted;
            if !has_passed {
                result.doubt = result.doubt.or(missing.clone().map(Box::new));
            }
            let share_of_run = Run {
                // What an autograder prints is for the staff, also on Gradescope.
                debug: if has_passed || test.visibility.is_some() {
                    Vec::new()
                } else {
                    run.debug.clone()
                },
                environment_fault: if has_passed {
                    None
                } else {
                    run.environment_fault.clone()
                },
                ..Run::default()
            };
            share_of_run.judged(self.case, result)
        };
        Ok(tests.map(attempt).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The points that each test of the `reference` report earns in the `student` report, and whether that is in doubt.
    fn graded(reference: &str, student: &str) -> (Vec<f64>, bool) {
        let tests = gradescope::read(reference).unwrap().into_tests();
        let report = gradescope::read(student).unwrap();
        let scores = tests
            .iter()
            .map(|test| report.result(test, &tests).score.unwrap_or(0.0));
        (scores.collect(), report.doubt(&tests).is_some())
    }

    #[test]
    fn a_test_that_did_not_run_has_the_autograders_own_reason() {
        let reference = r#"{"tests": [{"name": "a", "score": 2}]}"#;
        let tests = gradescope::read(reference).unwrap().into_tests();
        for student in [
            r#"{"score": 0, "output": "ImportError"}"#,
            r#"{"tests": [{"name": "_FailedTest", "output": "ImportError"}]}"#,
        ] {
            let result = gradescope::read(student).unwrap().result(&tests[0], &tests);
            assert!(result.message.ends_with(":\nImportError"), "{student}");
            assert!(!format!("{:?}", result.hint).contains("ImportError"));
        }
        let hidden = r#"{"tests": [{"name": "b", "output": "secret", "visibility": "hidden"}]}"#;
        let result = gradescope::read(hidden).unwrap().result(&tests[0], &tests);
        assert!(!result.message.contains("secret"));
    }

    #[test]
    fn the_tests_add_up_to_the_autograders_total_or_there_is_a_question() {
        let two =
            r#"{"tests": [{"name": "a", "score": 2, "max_score": 2}, {"name": "a", "score": 3}]}"#;
        let scaled = r#"{"score": 10, "tests": [{"name": "a", "score": 2, "max_score": 2}]}"#;
        let rows: [(&str, &str, &[f64], bool); 8] = [
            (two, two, &[2.0, 3.0], false),
            (
                two,
                r#"{"tests": [{"name": "a", "score": 0}, {"name": "a", "score": "1.5"}]}"#,
                &[0.0, 1.5],
                false,
            ),
            (
                two,
                r#"{"tests": [{"name": "a", "status": "passed"}]}"#,
                &[0.0, 0.0],
                false,
            ),
            (
                two,
                r#"{"score": 0, "output": "it does not compile"}"#,
                &[0.0, 0.0],
                false,
            ),
            (
                two,
                r#"{"tests": [{"name": "b", "score": 2}]}"#,
                &[0.0, 0.0],
                true,
            ),
            (
                two,
                r#"{"score": 1, "tests": [{"name": "a", "score": 2}]}"#,
                &[2.0, 0.0],
                true,
            ),
            (
                scaled,
                r#"{"score": 5, "tests": [{"name": "a", "score": 1}]}"#,
                &[0.0, 5.0],
                false,
            ),
            (r#"{"score": 10}"#, r#"{"score": 7}"#, &[7.0], false),
        ];
        for (reference, student, scores, is_asked) in rows {
            assert_eq!(
                graded(reference, student),
                (scores.to_vec(), is_asked),
                "{student}"
            );
        }
    }
}
