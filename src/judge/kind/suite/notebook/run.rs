//! Takes a notebook through one reading of its cells, in as many processes as it takes to give each test a result.
//!
//! If a process ends in a test, that test fails. If it ends in a cell, the cell is cut before that statement. A new
//! process then starts from the top, so a hang or a crash costs only what depends on it.
//!
//! The harness gets a list of steps. A cell has its `code`, the `line` of the script that it follows (0 for the
//! staff's), and the number of `statements` to run if not all. A test has its name as `test`, and nbgrader's `code` or
//! otter's `cases`. The harness enters "STEP STATEMENT" before each statement, and reports a cell's error as a failure
//! outside tests, under "STEP", or "STEP lack" if something that the student's own machine may have is missed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{
    super::process::{StopPoint, TestProcess, TestRequest},
    ask,
};
use crate::{
    build::suite::{Harness, events::Outcome, notebooks::NotebookTest},
    error::Result,
    judge::{Attempt, Job},
    model::{CaseResult, Hint, Question, QuestionKind, Verdict},
    notebook::{Role, Step, Template, script::Script},
    text,
};

/// The exceptions that a test meets for want of a package, a file or the network.
const LACKS: [&str; 3] = ["ModuleNotFoundError", "URLError", "ConnectionError"];

/// A cell in which a process ended.
#[derive(Clone)]
pub struct StoppedCell {
    /// How many of its statements ran before.
    statements: usize,
    result: CaseResult,
}

/// What became of a notebook's tests.
#[derive(Default)]
pub struct Outcomes {
    /// The attempt at each test, by the test's name.
    pub attempts: BTreeMap<String, Attempt>,
    pub stopped_cells: BTreeMap<Step, StoppedCell>,
    pub tampering: BTreeSet<String>,
}

/// One step of a process.
#[derive(Clone, Copy)]
enum Item<'t> {
    Cell(Step),
    Test(&'t NotebookTest),
}

/// A cell that did not run to its end.
struct FailedCell {
    /// Its index among the process's items.
    index: usize,
    step: Step,
    result: CaseResult,
    /// Whether it lacked a package or a file, and a later step uses what it would have made.
    is_lack: bool,
}

/// One student's notebook, with the tests to run in it.
pub struct NotebookRun<'r, 'j, 'a> {
    pub job: Job<'j, 'a>,
    pub harness: &'r Harness,
    pub template: &'r Template,
    pub script: &'r Script,
    pub settings: &'r Value,
    pub tests: Vec<&'r NotebookTest>,
    /// Whether the tests run in the form that has nothing hidden.
    pub is_open: bool,
}

impl<'r> NotebookRun<'r, '_, '_> {
    /// Puts the tests in their places among the cells. Those without a place run at the end.
    fn items(&self, steps: &[Step]) -> Vec<Item<'r>> {
        let (mut items, mut unplaced) = (Vec::new(), self.tests.clone());
        for &step in steps {
            if let Step::Staff(staff) = step
                && let Role::Test(places) = &self.template.cells[staff].role
            {
                items.extend(
                    unplaced
                        .extract_if(.., |test| places.contains(&test.place))
                        .map(Item::Test),
                );
            } else {
                items.push(Item::Cell(step));
            }
        }
        items.extend(unplaced.into_iter().map(Item::Test));
        items
    }

    fn code_of(&self, step: Step) -> &'r str {
        match step {
            Step::Own { cell, start, end } => &self.script.cells[cell].source[start..end],
            Step::Staff(staff) => &self.template.cells[staff].released.source,
        }
    }

    /// How many lines of the script lie before a step's code. It is 0 for the staff's.
    fn lines_before(&self, step: Step) -> usize {
        match step {
            Step::Own { cell, start, .. } => {
                self.script.headers[cell] + self.script.cells[cell].source[..start].lines().count()
            }
            Step::Staff(_) => 0,
        }
    }

    fn plan(&self, items: &[Item], stopped_cells: &BTreeMap<Step, StoppedCell>) -> String {
        let mut place = None;
        let as_json = |item: &Item| match *item {
            Item::Cell(step) => json!({
                "code": self.code_of(step),
                "line": self.lines_before(step),
                "statements": stopped_cells.get(&step).map(|stopped| stopped.statements),
            }),
            Item::Test(test) => {
                let content = if self.is_open {
                    test.alone.as_ref()
                } else {
                    Some(&test.whole)
                };
                let key = if self.template.is_otter {
                    "cases"
                } else {
                    "code"
                };
                let starts_question =
                    place.replace(test.place.clone()).as_ref() != Some(&test.place);
                json!({"test": test.name, key: content, "starts_question": starts_question})
            }
        };
        let steps = Vec::from_iter(items.iter().map(as_json));
        let Template { name, is_otter, .. } = self.template;
        json!({"file": name, "is_otter": is_otter, "settings": self.settings, "steps": steps})
            .to_string()
    }

    /// The cells that raised an error in this process, or that were cut short, in order.
    fn failed_cells(
        &self,
        items: &[Item],
        process: &TestProcess,
        outcomes: &Outcomes,
    ) -> Result<Vec<FailedCell>> {
        let mut failed = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let &Item::Cell(step) = item else {
                continue;
            };
            let is_its = |label: &str| label.split(' ').next() == Some(&index.to_string());
            let error = process
                .failures_outside_tests
                .iter()
                .find(|(label, ..)| is_its(label));
            let result = match (error, outcomes.stopped_cells.get(&step)) {
                (Some((_, outcome, peak_bytes)), _) => {
                    self.job.result_from_outcome(outcome, &[], *peak_bytes)?
                }
                (None, Some(stopped)) => stopped.result.clone(),
                (None, None) => continue,
            };
            let is_lack = error.is_some_and(|(label, ..)| label.ends_with("lack"));
            failed.push(FailedCell {
                index,
                step,
                result,
                is_lack,
            });
        }
        Ok(failed)
    }

    /// Adds to a failed test's result the earlier cell that is its likely cause: the last failed cell that has the name
    /// which the test misses, or else one that failed since the question before. `above` are the items above the test.
    fn blame_cell(
        &self,
        test: &NotebookTest,
        result: &mut CaseResult,
        above: &[Item],
        failed: &[FailedCell],
    ) {
        let missed = result
            .message
            .strip_prefix("NameError: name '")
            .and_then(|rest| rest.split('\'').next());
        let has_missed = |cell: &&FailedCell| {
            text::words(self.code_of(cell.step)).any(|word| Some(word) == missed)
        };
        let last_cell = above
            .iter()
            .rposition(|item| matches!(item, Item::Cell(_)))
            .unwrap_or(0);
        let is_other_question =
            |item: &Item| matches!(item, Item::Test(other) if other.place != test.place);
        let start = above[..last_cell]
            .iter()
            .rposition(is_other_question)
            .unwrap_or(0);
        // The student's code chooses the name in an error, so the choice of a cell tells no more than a line would.
        let Some(cell) = failed
            .iter()
            .rfind(has_missed)
            .or(failed.last().filter(|cell| cell.index >= start))
        else {
            return;
        };
        let before = Hint::known_to_student(match cell.step {
            Step::Own { cell, .. } => format!("before it, cell {} had failed: ", cell + 1),
            Step::Staff(_) => "before it, a cell of the staff's had failed: ".into(),
        });
        result.message += &format!("\n{}{}", before.as_str(), cell.result.message);
        if let Some((hint, cause)) = result.hint.take().zip(cell.result.hint.clone()) {
            result.hint = Some(hint.and("; ").and(before).and(cause));
        }
    }

    /// Records the tests that ran to their end in a process, unless an earlier process has.
    fn record(
        &self,
        items: &[Item],
        process: &mut TestProcess,
        outcomes: &mut Outcomes,
    ) -> Result<()> {
        let failed = self.failed_cells(items, process, outcomes)?;
        for mut finished in std::mem::take(&mut process.finished_tests) {
            let named = items
                .iter()
                .enumerate()
                .find_map(|(index, item)| match item {
                    Item::Test(test) if test.name == finished.test.id => Some((index, *test)),
                    _ => None,
                });
            let Some((index, test)) =
                named.filter(|(_, test)| !outcomes.attempts.contains_key(&test.name))
            else {
                continue;
            };
            finished.test.weight = Some(test.points);
            let outcome = finished.test_outcome.clone();
            let mut attempt = self.job.judge_finished_test(finished)?;
            let failed = &failed[..failed.partition_point(|cell| cell.index < index)];
            if let Some(score) = outcome.score.filter(|&score| score > test.points) {
                let text = format!(
                    "{} gives itself {score} points of {}, at which nbgrader stops; correct the test, or set the score",
                    test.name, test.points
                );
                attempt.result.score = None;
                ask(&mut attempt, QuestionKind::UnclearResults, text);
            }
            if attempt.result.verdict != Verdict::Accepted {
                let is_own_lack = outcome.outcome == Outcome::Error
                    && LACKS.iter().any(|class| outcome.message.starts_with(class));
                let lack = failed
                    .iter()
                    .find(|cell| cell.is_lack)
                    .map(|cell| &cell.result.message);
                if let Some(error) = lack
                    .or(is_own_lack.then_some(&outcome.message))
                    .filter(|_| test.points > 0.0)
                {
                    let error = self
                        .harness
                        .program
                        .with_cells(&Vec::from_iter(error.lines().take(2)).join(" "));
                    let text = format!(
                        "the notebook may lack only what the student's own machine has ({}); install the package or add the file to suite/ if students may use it, or set the score",
                        text::shorten(&error, 300)
                    );
                    let mut question =
                        Question::new(QuestionKind::Layout, text::visible_line(text));
                    // One answer holds for all who lack the same package.
                    if let Some(package) = self
                        .job
                        .executable
                        .language
                        .modules()
                        .missing_import(&error)
                    {
                        question = question.with_subject(format!(
                            "{} {}",
                            self.job.prepared.problem.name,
                            text::visible_line(text::shorten(package, 80))
                        ));
                    }
                    attempt.result.doubt.get_or_insert(question.into());
                }
                self.blame_cell(test, &mut attempt.result, &items[..index], failed);
            }
            outcomes.attempts.insert(test.name.clone(), attempt);
        }
        Ok(())
    }

    /// Records where a process ended early, and takes that test or statement out of the next.
    fn record_stop(
        &self,
        items: &mut Vec<Item>,
        process: TestProcess,
        outcomes: &mut Outcomes,
    ) -> Result<()> {
        let is_in_step =
            !matches!(&process.stopped_in, Some(StopPoint::Before(label)) if label.is_empty());
        let attempt = self
            .job
            .judge_early_end(self.harness, process.last_segment, is_in_step)?;
        let place = match &process.stopped_in {
            Some(StopPoint::Test(stopped)) => {
                let is_it =
                    |item: &Item| matches!(item, Item::Test(test) if test.name == stopped.id);
                items.iter().position(is_it).map(|index| (index, 0))
            }
            Some(StopPoint::Before(label)) => label
                .split_once(' ')
                .and_then(|(index, statement)| index.parse().ok().zip(statement.parse().ok())),
            None => None,
        };
        let place = place.filter(|&(index, _)| {
            index < items.len() && attempt.result.verdict != Verdict::JudgeError
        });
        let lost = match place.map(|(index, statements)| (index, items[index], statements)) {
            Some((index, Item::Cell(step), statements)) => {
                let stopped = StoppedCell {
                    statements,
                    result: attempt.result.clone(),
                };
                // A cell that ends a process although it has been cut there is left out.
                if outcomes
                    .stopped_cells
                    .insert(step, stopped)
                    .is_some_and(|earlier| earlier.statements <= statements)
                {
                    items.remove(index);
                }
                Vec::new()
            }
            Some((index, ..)) => vec![items.remove(index)],
            None => std::mem::take(items),
        };
        for item in lost {
            if let Item::Test(test) = item {
                outcomes
                    .attempts
                    .entry(test.name.clone())
                    .or_insert_with(|| super::super::checker::copy_of(&attempt));
            }
        }
        Ok(())
    }

    /// Runs the steps with the tests among them. `stopped_cells` are known to end a process, and are cut from the start.
    pub fn run(
        &self,
        steps: &[Step],
        stopped_cells: BTreeMap<Step, StoppedCell>,
    ) -> Result<Outcomes> {
        let (mut items, mut outcomes) = (
            self.items(steps),
            Outcomes {
                stopped_cells,
                ..Outcomes::default()
            },
        );
        while let Some(last) = items.iter().rposition(
            |item| matches!(item, Item::Test(test) if !outcomes.attempts.contains_key(&test.name)),
        ) {
            items.truncate(last + 1);
            let request = TestRequest {
                argv: &self.harness.launches[0].words,
                steps: Some(&self.plan(&items, &outcomes.stopped_cells)),
                ..TestRequest::default()
            };
            let mut process = self.job.run_tests(self.harness, request)?;
            outcomes.tampering.append(&mut process.observed.tampering);
            self.record(&items, &mut process, &mut outcomes)?;
            if process.stopped_in.is_some()
                || self
                    .tests
                    .iter()
                    .any(|test| !outcomes.attempts.contains_key(&test.name))
            {
                self.record_stop(&mut items, process, &mut outcomes)?;
            }
        }
        Ok(outcomes)
    }
}
