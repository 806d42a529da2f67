//! Gives students the messages of failed tests and builds without revealing a suite's hidden tests.
//!
//! Every verdict comes from a run of the whole suite. There the student's code can read the hidden tests, or remember
//! their values, so none of that run's text is shown to the student. A failed open test runs once more in a copy from
//! `open_tests`, and the student reads the message of that run. Compiler errors are replaced in the same way.

use super::open_tests::{open_ids, suite_with_hidden_tests};
use crate::{
    build::{Build, suite::hint_for_build},
    error::Result,
    judge::{Attempt, Judge, Prepared},
    model::{CaseResult, Hint, Program, SourceLine, Verdict},
    problem::{Case, Problem},
};

/// Gives a graded result the text of the same test's run without hidden tests, which the student may read.
pub(super) fn take_text(graded: &mut CaseResult, apart: CaseResult) {
    // A test may go wrong in another way without the others, which would not explain its verdict.
    let is_alike = graded.verdict != Verdict::RuntimeError || graded.hint == apart.hint;
    if graded.verdict == apart.verdict && is_alike {
        (graded.message, graded.debug) = (apart.message, apart.debug);
        (graded.time_ms, graded.memory_kib) = (apart.time_ms, apart.memory_kib);
        graded.rerun = apart.rerun;
        graded.ran_without_hidden_tests = true;
    }
}

impl<'a> Judge<'a> {
    /// Builds the program with an open copy of the suite, and returns its results on these cases.
    fn run_on_open_copy(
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
            Build::Rejected(errors) => Ok(vec![
                CaseResult::new("", Verdict::CompileError, errors);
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
        // A notebook's open tests have run apart already.
        if problem.task.notebooks().is_some() {
            return;
        }
        // `@hide_errors` keeps the message from students in any case.
        let results = attempts.iter_mut().map(|attempt| &mut attempt.result);
        let results = cases
            .iter()
            .zip(results)
            .filter(|(_, result)| !result.for_staff_only);
        let Some(suite) = suite_with_hidden_tests(problem) else {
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
            let in_file = failed
                .iter_mut()
                .filter_map(|(case, result)| Some((file.case(case)?, result)));
            let (cases, graded): (Vec<Case>, Vec<_>) = in_file.unzip();
            if cases.is_empty() {
                continue;
            }
            let apart =
                self.run_on_open_copy(&file.problem(problem), program, &Vec::from_iter(&cases));
            for (graded, apart) in graded.into_iter().zip(apart.unwrap_or_default()) {
                take_text(graded, apart);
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
        errors: &str,
    ) -> Option<String> {
        let (problem, use_cache) = (prepared.problem, self.options.use_cache);
        if prepared.target.is_for_staff {
            return None;
        }
        let suite = suite_with_hidden_tests(problem)?;
        let rejection = |build| match build {
            Ok(Build::Rejected(errors)) => Some(errors),
            _ => None,
        };
        let blamed = Vec::from_iter(SourceLine::all_in(errors, &program.files));
        let alone = || {
            let errors = rejection(self.builder.build_without_suite(
                &prepared.target,
                program,
                use_cache,
            ))?;
            // Without the suite the build may fail only for lack of a file, so its first error must be one of the
            // original build's.
            let first = SourceLine::all_in(&errors, &program.files).next()?;
            blamed.contains(&first).then_some(errors)
        };
        let with_open_tests = || {
            self.open_files(prepared, suite).iter().find_map(|file| {
                let copy = file.problem(problem);
                rejection(
                    self.builder
                        .build(&Prepared::new(&copy).target, program, use_cache),
                )
            })
        };
        let for_student = if blamed.is_empty() {
            with_open_tests()
        } else {
            alone().or_else(with_open_tests)
        };
        Some(for_student.unwrap_or_else(|| {
            let mut hint = Hint::from("the code does not build with the tests");
            if let Ok(language) = self.builder.languages.get(&program.language) {
                hint = hint.and(hint_for_build(suite, language, &program.files, errors));
            }
            hint.as_str().to_owned()
        }))
    }
}
