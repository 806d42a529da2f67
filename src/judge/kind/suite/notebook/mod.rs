//! Judges a hand-in of notebooks by nbgrader's or otter's tests.
//!
//! `run` takes one notebook through one reading of its cells. This module grades the first reading, and asks the staff
//! where another would earn more.

mod run;

use std::collections::BTreeMap;

use super::listing::{ReferenceRun, describe_failure};
use crate::{
    build::{
        Build,
        suite::{
            Harness,
            notebooks::{NotebookTest, PreparedNotebooks, released_files},
        },
    },
    error::{Result, fault},
    judge::{Attempt, Job, Judge, Prepared, attempt::Run},
    model::{CaseResult, Hint, Question, QuestionKind, Verdict, Visibility},
    notebook::{Alignment, Role, Step, script::Script},
    problem::{Case, File, Problem, notebooks::Notebooks, suite::Test},
    text,
};
use run::{NotebookRun, Outcomes};

/// With more readings than this, the staff are asked without trying them.
const MAX_READINGS: usize = 12;

/// What an attempt earns of its test's points.
fn earned(test: &NotebookTest, attempt: &Attempt) -> f64 {
    let has_passed = attempt.result.verdict == Verdict::Accepted;
    attempt
        .result
        .score
        .unwrap_or(if has_passed { test.points } else { 0.0 })
}

fn ask(attempt: &mut Attempt, kind: QuestionKind, text: String) {
    let question = Question::new(kind, text::visible_line(text));
    attempt.result.doubt.get_or_insert(question.into());
}

impl NotebookRun<'_, '_, '_> {
    /// The tests that have points and did not earn them all.
    fn lost<'o>(
        &'o self,
        outcomes: &'o Outcomes,
    ) -> impl Iterator<Item = (&'o NotebookTest, &'o Attempt)> {
        let attempts = self
            .tests
            .iter()
            .filter_map(|&test| Some((test, outcomes.attempts.get(&test.name)?)));
        attempts.filter(|(test, attempt)| earned(test, attempt) < test.points)
    }

    /// Looks for another reading of the notebook under which a test earns more. Returns that test, and the question.
    fn better_reading(
        &self,
        alignment: &Alignment,
        outcomes: &Outcomes,
    ) -> Result<Option<(String, String)>> {
        let Some((first_lost, _)) = self.lost(outcomes).next() else {
            return Ok(None);
        };
        let (readings, name) = (alignment.other_readings(), &self.template.name);
        if readings.len() > MAX_READINGS {
            let text = format!(
                "{name} has many copied or moved cells, so it is unclear which are the answers; read it"
            );
            return Ok(Some((first_lost.name.clone(), text)));
        }
        for reading in readings {
            let other = self.run(&reading.steps, outcomes.stopped_cells.clone())?;
            for (test, attempt) in self.lost(outcomes) {
                if other
                    .attempts
                    .get(&test.name)
                    .is_some_and(|better| earned(test, better) > earned(test, attempt))
                {
                    let text = format!(
                        "in {name}, {} earns more if {}; read it, and set the score if that is meant",
                        test.name, reading.condition
                    );
                    return Ok(Some((test.name.clone(), text)));
                }
            }
        }
        Ok(None)
    }

    /// Looks for a failed test whose answer cell is gone. Returns that test, and the question.
    fn missing_answer(
        &self,
        alignment: &Alignment,
        outcomes: &Outcomes,
    ) -> Option<(String, String)> {
        alignment.missing_answers().into_iter().find_map(|answer| {
            let places = self.template.cells[answer..].iter().find_map(|cell| match &cell.role {
                Role::Test(places) => Some(places),
                _ => None,
            })?;
            let (test, _) = self.lost(outcomes).find(|(test, _)| places.contains(&test.place))?;
            let text = format!(
                "{} has no cell where the answer for {} belongs, so that answer may be elsewhere; read it",
                self.template.name, test.place
            );
            Some((test.name.clone(), text))
        })
    }

    /// Gives each failed open test the message of a run that has no hidden test in it.
    fn disclose(&self, steps: &[Step], outcomes: &mut Outcomes) -> Result<()> {
        if self.tests.iter().all(|test| test.is_open)
            || self.job.prepared.problem.judging.show_cases
        {
            let results = outcomes
                .attempts
                .values_mut()
                .map(|attempt| &mut attempt.result);
            results.for_each(|result| result.ran_without_hidden_tests = true);
            return Ok(());
        }
        // A timeout's hint says all that its message does, and would take as long again.
        let verdict = |test: &NotebookTest| {
            outcomes
                .attempts
                .get(&test.name)
                .map(|attempt| attempt.result.verdict)
        };
        let tests = self
            .tests
            .iter()
            .copied()
            .filter(|test| test.alone.is_some() && verdict(test) != Some(Verdict::TimeLimit));
        let mut tests = Vec::from_iter(tests);
        let last = tests
            .iter()
            .rposition(|test| test.is_open && verdict(test) != Some(Verdict::Accepted));
        let Some(last) = last else {
            return Ok(());
        };
        if !self.template.is_otter {
            tests.truncate(last + 1);
        }
        let open_run = NotebookRun {
            tests,
            is_open: true,
            ..*self
        };
        let mut apart = open_run
            .run(steps, outcomes.stopped_cells.clone())?
            .attempts;
        for test in open_run.tests.iter().filter(|test| test.is_open) {
            if let Some((graded, apart)) = outcomes
                .attempts
                .get_mut(&test.name)
                .zip(apart.remove(&test.name))
            {
                super::feedback::take_text(&mut graded.result, apart.result);
            }
        }
        Ok(())
    }

    /// Grades the notebook, and adds the questions about it.
    fn grade(&self) -> Result<Outcomes> {
        let alignment = Alignment::new(self.template, &self.script.cells);
        let steps = alignment.first_reading();
        let mut outcomes = self.run(&steps, BTreeMap::new())?;
        if self.job.prepared.target.is_for_staff {
            return Ok(outcomes);
        }
        let doubt = self.better_reading(&alignment, &outcomes)?;
        if let Some((test, text)) = doubt.or_else(|| self.missing_answer(&alignment, &outcomes))
            && let Some(attempt) = outcomes.attempts.get_mut(&test)
        {
            ask(attempt, QuestionKind::WhichCell, text);
        }
        let suite = self.job.prepared.problem.task.suite();
        let is_new =
            |sign: &&String| suite.is_some_and(|suite| !suite.baseline.tampering.contains(*sign));
        if let Some(sign) = outcomes.tampering.iter().find(is_new) {
            let passed = outcomes
                .attempts
                .values_mut()
                .filter(|attempt| attempt.result.verdict == Verdict::Accepted);
            for attempt in passed {
                ask(
                    attempt,
                    QuestionKind::Tampering,
                    format!("the code may pass tests without being right, since {sign}; read it"),
                );
            }
        }
        self.disclose(&steps, &mut outcomes)?;
        Ok(outcomes)
    }
}

impl Job<'_, '_> {
    /// Grades each notebook of the hand-in. Returns the assignment's tests, and what became of them.
    fn grade_notebooks(&self, harness: &Harness) -> Result<(Vec<NotebookTest>, Outcomes)> {
        let problem = self.prepared.problem;
        let notebooks = problem
            .task
            .notebooks()
            .ok_or_else(|| fault!("{} has no notebooks", problem.name))?;
        let prepared = PreparedNotebooks::read(problem, notebooks, harness.prepared.as_deref())?;
        let mut all = Outcomes::default();
        for (index, template) in prepared.templates.iter().enumerate() {
            let tests = Vec::from_iter(prepared.tests.iter().filter(|test| test.notebook == index));
            let Some(source) = harness
                .program
                .files
                .iter()
                .find(|file| file.name == template.name)
            else {
                let hint = Hint::known_to_student(format!("{} was not handed in", template.name));
                all.attempts.extend(tests.iter().map(|test| {
                    let result = CaseResult::hinted(Verdict::WrongAnswer, hint.clone());
                    (
                        test.name.clone(),
                        Attempt {
                            result,
                            run: Run::default(),
                        },
                    )
                }));
                continue;
            };
            let run = NotebookRun {
                job: *self,
                harness,
                template,
                script: &Script::read(&source.text).unwrap_or_default(),
                settings: &prepared.settings,
                tests,
                is_open: false,
            };
            let outcomes = run.grade()?;
            all.attempts.extend(outcomes.attempts);
            all.tampering.extend(outcomes.tampering);
        }
        Ok((prepared.tests, all))
    }

    /// Runs the notebooks of this job's program, which is the reference, and lists their tests.
    pub(super) fn list_notebook_tests(&self, harness: &Harness) -> Result<ReferenceRun> {
        let (tests, outcomes) = self.grade_notebooks(harness)?;
        let suite = self.prepared.problem.task.suite();
        let mut run = ReferenceRun::default();
        run.listing.baseline.tampering = outcomes.tampering;
        for test in tests {
            let result = outcomes
                .attempts
                .get(&test.name)
                .map(|attempt| &attempt.result);
            let counts = !suite.is_some_and(|suite| suite.skips(&test.name));
            if let Some(result) =
                result.filter(|result| counts && result.verdict != Verdict::Accepted)
            {
                let mut description = describe_failure(&test.name, result)?;
                description.extend(result.doubt.iter().map(|doubt| format!("\n{}", doubt.text)));
                run.failures.push(harness.program.with_cells(&description));
            }
            run.listing.tests.push(Test {
                id: test.name.clone(),
                name: test.name,
                weight: Some(test.points),
                visibility: test.is_open.then_some(Visibility::Visible),
                ..Test::default()
            });
        }
        Ok(run)
    }

    /// Returns one attempt for each case, in the same order. A score is in the units of its test's points.
    pub(super) fn attempt_notebooks(
        &self,
        harness: &Harness,
        cases: &[&Case],
    ) -> Result<Vec<Attempt>> {
        let (_, outcomes) = self.grade_notebooks(harness)?;
        let doubts = outcomes
            .attempts
            .values()
            .filter_map(|attempt| attempt.result.doubt.clone());
        let which_cell = doubts
            .into_iter()
            .find(|doubt| doubt.kind == QuestionKind::WhichCell);
        let attempt = |case: &&Case| {
            let attempt = case
                .test
                .as_ref()
                .and_then(|(id, _)| outcomes.attempts.get(id));
            let mut attempt = attempt
                .map(super::checker::copy_of)
                .ok_or_else(|| fault!("the test {} did not run", case.name))?;
            // The test that raised the question may be a sample or be skipped, while others depend on the same cell.
            attempt.result.doubt = attempt.result.doubt.or(which_cell.clone());
            Ok(attempt)
        };
        cases.iter().map(attempt).collect()
    }
}

impl<'a> Judge<'a> {
    /// The notebooks and the visible tests that students get, as the course's tool makes them.
    pub fn released_notebooks(
        &self,
        problem: &'a Problem,
        notebooks: &Notebooks,
    ) -> Result<Vec<File>> {
        if let Some(fault) = problem.task.suite().and_then(|suite| suite.fault.clone()) {
            return Err(fault);
        }
        let (prepared, reference) = (Prepared::new(problem), self.reference_program(problem)?);
        let folder = match self.builder.build(&prepared.target, &reference, true)? {
            Build::Ready(executable) => executable
                .harness
                .as_ref()
                .and_then(|harness| harness.prepared.clone()),
            Build::Rejected(errors) => return Err(fault!("{errors}")),
        };
        released_files(notebooks, folder.as_deref())
    }
}
