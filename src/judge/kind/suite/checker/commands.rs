//! Runs the commands of `[[test]]` tables, and turns each one's exit status or measurement into a result.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Match, Regex};

use super::{CheckerRun, copy_of};
use crate::{
    error::{Result, fault},
    judge::{
        Attempt, Job,
        attempt::{Run, accepted},
    },
    model::{CaseResult, Hint, Question, QuestionKind, Source, Verdict},
    problem::suite::{CommandTest, CourseChecker, Measure, Test},
    text,
};

pub(super) fn listed(test: &CommandTest) -> Test {
    Test {
        id: test.name.clone(),
        name: test.name.clone(),
        weight: test.points,
        ..Test::default()
    }
}

/// The program that a shell, `env` or `make` says is not installed. A name with a slash is a file that the hand-in
/// failed to build, and does not count.
fn missing_program(output: &str) -> Option<&str> {
    static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?m): (?:\d+|line \d+): (?:exec: )?([\w.+-]+): (?:command )?not found$",
            r"|^(?:make(?:\[\d+\])?: |\S*env: ['‘])([\w.+-]+)['’]?: (?:No such file or directory|Command not found)\n(?:.*Error 127|\z)"
        ))
    });
    let found = MESSAGE.captures(output)?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// Whether the text that `measure` captured is a piece of a longer number, as `184` is of `1,184` and `4.29` of `4.29e+09`.
fn is_part_of_number(output: &str, found: Match) -> bool {
    static BEFORE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?:\d[.,']?|\d[eE][+-]?|(?:^|[\s:=(])-)$"));
    static AFTER: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"^(?:[.,']?\d|[eE][+-]?\d)"));
    BEFORE.is_match(&output[..found.start()]) || AFTER.is_match(&output[found.end()..])
}

/// The result if the pattern finds nothing. It is in doubt if the text is there in the middle of a line, since the
/// student's code may have printed something before it.
fn unmeasured(measure: &Measure, output: &str) -> CaseResult {
    let mut result = CaseResult::hinted(Verdict::WrongAnswer, "the test gave no measurement");
    let unanchored = measure.pattern.as_str().strip_prefix('^');
    let unanchored = unanchored.and_then(|rest| Regex::new(&format!("(?m){rest}")).ok());
    if unanchored.is_some_and(|pattern| pattern.is_match(output)) {
        let text = "what `measure` looks for is there, but not at the start of a line; read the test's output";
        result.doubt = Some(Question::new(QuestionKind::UnclearResults, text).into());
    }
    result.with_message(format!(
        "nothing in the output matches `{}`",
        measure.pattern
    ))
}

/// Scores the number in a command's output. `weight` is what the test is worth.
fn measured(measure: &Measure, weight: f64, output: &str, sources: &[Source]) -> CaseResult {
    let found = measure.pattern.captures_iter(output);
    let found = Vec::from_iter(found.filter_map(|found| found.get(1)));
    let texts = Vec::from_iter(found.iter().map(|found| found.as_str().trim()));
    let Some(&last) = texts.last() else {
        return unmeasured(measure, output);
    };
    let shown = text::visible_line(text::shorten(last, 40));
    let number = last.parse::<f64>().ok().filter(|number| number.is_finite());
    let share = number.map_or(0.0, |number| measure.share(number));
    let (full, zero) = (measure.full, measure.zero);
    let message = format!("it measured {shown}, where {full} earns all points and {zero} none");
    let mut result = match share {
        1.0 => accepted(),
        0.0 => CaseResult::hinted(Verdict::WrongAnswer, "the measurement earns no points"),
        _ => CaseResult {
            score: Some(share * weight),
            ..CaseResult::hinted(
                Verdict::WrongAnswer,
                "the measurement earns a part of the points",
            )
        },
    };
    let forger = sources
        .iter()
        .find(|source| measure.pattern.is_match(&source.text));
    let doubt = if number.is_none() {
        Some(format!("`measure` found `{shown}`, which is not a number"))
    } else if found
        .last()
        .is_some_and(|found| is_part_of_number(output, *found))
    {
        Some(format!(
            "`measure` found `{shown}`, which may be a part of a longer number"
        ))
    } else if (zero, full) == (0.0, weight) && number.is_some_and(|number| number > full) {
        // The number is itself the score, so the surplus may be extra credit.
        Some(format!(
            "the script gives {shown}, and the test only {full}; raise `full` and `points` if that is extra credit"
        ))
    } else if texts.iter().any(|other| *other != last) {
        Some("`measure` found different numbers in one output, and took the last".to_owned())
    } else {
        let forger = forger.filter(|source| share > 0.0 && source.text.contains(last));
        forger.map(|source| {
            format!(
                "{} has the text that `measure` looks for, so the code may print it",
                source.name
            )
        })
    };
    result.doubt = doubt.map(|doubt| {
        let text = text::visible_line(format!("{doubt}; read the test's output"));
        Question::new(QuestionKind::UnclearResults, text).into()
    });
    result.with_message(message)
}

impl Job<'_, '_> {
    /// Gives the run an environment fault if it could not start a program. If only the student's code names that program,
    /// the name may be a typing mistake, and so a question is returned instead.
    pub(super) fn note_missing_program(&self, run: &mut Run) -> Option<Question> {
        let output = String::from_utf8_lossy(&run.debug).into_owned() + "\n";
        let program = missing_program(&output)?;
        let names_it = |code: &str| text::mentions_name(code, program);
        let problem = self.prepared.problem;
        let suite_files = problem
            .task
            .suite()
            .into_iter()
            .flat_map(|suite| &suite.files);
        let mut staff_files = suite_files.chain(problem.reference_files());
        let is_the_students = self
            .executable
            .sources
            .iter()
            .any(|source| names_it(&source.text))
            && !staff_files.any(|file| names_it(&String::from_utf8_lossy(&file.bytes)));
        if is_the_students {
            let text = format!("the code starts {program}, which is not installed or out of reach");
            let question = Question::new(QuestionKind::Layout, text)
                .with_subject(format!("program {program}"));
            return Some(question.confirmed_if(&format!("students may not count on {program}")));
        }
        run.environment_fault.get_or_insert(fault!(
            "the tests need {program}, which is not installed or out of reach; install it, or add its folder to `read`"
        ));
        None
    }

    fn attempt_command(&self, checker: &CourseChecker, test: &CommandTest) -> Result<Attempt> {
        let job = Job {
            own_time_limit: test.time_limit,
            ..*self
        };
        let CheckerRun {
            mut run,
            exit_status,
            ..
        } = job.run_checker_command(checker, &test.run)?;
        let output = String::from_utf8_lossy(&run.debug).into_owned() + "\n";
        let mut result = match (run.failure.take(), &test.measure) {
            (Some(killed), _) => killed,
            // A script that prints a total often exits with an error unless the total is full.
            (None, Some(measure)) => {
                let weight = test.points.unwrap_or(1.0);
                measured(measure, weight, &output, &self.executable.sources)
            }
            (None, None) if exit_status == 0 => accepted(),
            (None, None) => CaseResult::hinted(Verdict::WrongAnswer, "the test's command failed")
                .with_message(format!("the command exited with status {exit_status}")),
        };
        if let Some(question) = self.note_missing_program(&mut run)
            && result.verdict != Verdict::Accepted
        {
            result.doubt = Some(question.into());
        }
        Ok(job.judged(run, result))
    }

    /// Runs the tests with these names, and before them those that they need.
    pub(super) fn attempt_commands(
        &self,
        checker: &CourseChecker,
        tests: &[CommandTest],
        names: &[&str],
    ) -> Result<Vec<Attempt>> {
        let mut wanted = names.to_vec();
        for test in tests.iter().rev() {
            if wanted.contains(&&*test.name) {
                wanted.extend(test.needs.iter().map(String::as_str));
            }
        }
        let mut attempts = BTreeMap::<&str, Attempt>::new();
        for test in tests.iter().filter(|test| wanted.contains(&&*test.name)) {
            let mut needed = test.needs.iter().map(|name| (name, &attempts[&**name]));
            let attempt = match needed.find(|(_, need)| need.result.verdict != Verdict::Accepted) {
                Some((_, need)) if need.result.verdict == Verdict::JudgeError => copy_of(need),
                Some((name, need)) => {
                    let hint =
                        Hint::known_to_student(format!("it needs {name}, which did not pass"));
                    let mut result = CaseResult::hinted(Verdict::WrongAnswer, hint);
                    result.doubt = need.result.doubt.clone();
                    let is_unconfirmed = need.run.is_unconfirmed;
                    Attempt {
                        result,
                        run: Run {
                            is_unconfirmed,
                            ..Run::default()
                        },
                    }
                }
                None => self.attempt_command(checker, test)?,
            };
            attempts.insert(&test.name, attempt);
        }
        Ok(names.iter().map(|name| copy_of(&attempts[name])).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_after_the_students_own_text_is_a_question() {
        let measure = Measure {
            pattern: regex::RegexBuilder::new(r"^Total: (\d+)")
                .multi_line(true)
                .build()
                .unwrap(),
            full: 4.0,
            zero: 0.0,
        };
        let is_asked = |output| measured(&measure, 4.0, output, &[]).doubt.is_some();
        let outputs = ["debug 1 Total: 4\n", "debug 1\nTotal: 4\n", "crashed\n"];
        assert_eq!(outputs.map(is_asked), [true, false, false]);
    }

    #[test]
    fn only_an_installed_program_can_be_missing() {
        for (output, program) in [
            ("sh: 1: valgrind: not found\n", Some("valgrind")),
            (
                "./check.sh: line 3: python2: command not found\n",
                Some("python2"),
            ),
            (
                "make: clang++: No such file or directory\nmake: *** [a] Error 127\n",
                Some("clang++"),
            ),
            (
                "/usr/bin/env: ‘ruby’: No such file or directory\n",
                Some("ruby"),
            ),
            ("sh: 1: ./card_tests: not found\n", None),
            (
                "make: Makefile: No such file or directory\nmake: *** No rule\n",
                None,
            ),
            ("lookup: alice: not found\n", None),
        ] {
            assert_eq!(missing_program(output), program, "{output}");
        }
    }

    #[test]
    fn a_total_above_the_tests_points_is_a_question() {
        let measure = Measure {
            pattern: text::pattern(r"(\d+)/"),
            full: 25.0,
            zero: 0.0,
        };
        let is_asked = |weight, output| measured(&measure, weight, output, &[]).doubt.is_some();
        assert!(is_asked(25.0, "26/25") && !is_asked(25.0, "25/25") && !is_asked(10.0, "26/25"));
    }

    #[test]
    fn a_measurement_that_can_be_read_in_two_ways_is_a_question() {
        let pattern = text::pattern(r"Total: ([\d.,]+)");
        let measure = Measure {
            pattern,
            full: 40.0,
            zero: 0.0,
        };
        for (output, source, score, is_asked) in [
            ("Total: 10", "", Some(2.5), false),
            ("Total: 10\nTotal: 10", "", Some(2.5), false),
            ("no total", "", None, false),
            ("Total: 40\nTotal: 10", "", Some(2.5), true),
            ("Total: 1,000", "", None, true),
            ("Total: 4.0e+09", "", Some(1.0), true),
            ("Total: 10'000", "", Some(2.5), true),
            ("Total: 10 of 40", "", Some(2.5), false),
            ("Total: 20", "puts(\"Total: 20\")", Some(5.0), true),
        ] {
            let sources = [Source {
                name: "a.c".into(),
                text: source.into(),
            }];
            let result = measured(&measure, 10.0, output, &sources);
            assert_eq!(result.verdict, Verdict::WrongAnswer, "{output}");
            assert_eq!(
                (result.score, result.doubt.is_some()),
                (score, is_asked),
                "{output}"
            );
        }
    }
}
