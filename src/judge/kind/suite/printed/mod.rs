//! Runs a suite that has its own commands, and prints its results as TAP or writes them as JUnit XML.
//!
//! Such results are less reliable than those of the grader's own harnesses. They come from the process that the
//! student's code runs in, and the run cannot always go on after a crash. If either leaves a score in doubt, the
//! affected tests carry a question for the staff.

mod fake_results;
mod junit_xml;
mod report;
mod tap;
mod tap_lines;

use std::{path::Path, time::Duration};

use super::{messages::unreached_result, process::TestRequest, runner::SuiteRunner};
use crate::{
    build::suite::{Protocol, events::LoggedEvent, xml_files},
    error::Result,
    model::{Question, QuestionKind},
    problem::suite::Results,
    sandbox::{Ending, SegmentedRun},
    text,
};

/// Parses one run's report into the events that the grader's own harnesses send. `folder` has the files that the run
/// left, and `limit` is the time limit of one test.
pub(super) fn events(
    results: Results,
    run: &SegmentedRun,
    request: TestRequest,
    folder: &Path,
    limit: Duration,
) -> Vec<LoggedEvent> {
    let mut report = match results {
        Results::Tap => tap::read(&run.side, request.known),
        Results::JunitXml => {
            let mut texts = Vec::from_iter(xml_files(folder).flat_map(|path| text::read(&path)));
            if !texts.iter().any(|text| text.contains("<testcase")) {
                texts.push(String::from_utf8_lossy(&run.side).into_owned());
            }
            junit_xml::read(&texts, limit)
        }
    };
    let (is_tap, ending) = (results == Results::Tap, run.facts.ending);
    // Without a plan, only the way in which the reference's run ended shows whether it reached every test. A pipe hides
    // the exit status, but not the error message.
    if request.known.is_none() && !report.has_plan && !report.results.is_empty() {
        let fix = match results {
            Results::Tap => "; if it has none, print a plan such as 1..4",
            Results::JunitXml => "",
        };
        if ending != Ending::Exited(0) {
            (report.flaws).push(format!(
                "the run failed ({ending}), and may have more tests{fix}"
            ));
        } else if is_tap && !run.log.trim_ascii().is_empty() {
            (report.flaws).push(format!(
                "the run wrote to standard error, and may have more tests{fix}"
            ));
        }
    }
    if is_tap {
        let has_ended_well = matches!(ending, Ending::Exited(_)) && request.wanted.is_none();
        report.events(
            request.known,
            request.wanted,
            request.wanted,
            has_ended_well,
        )
    } else {
        // A file says nothing of the test that a run was in.
        let has_results = !report.results.is_empty();
        report.events(request.known, request.wanted, None, has_results)
    }
}

impl SuiteRunner<'_, '_, '_> {
    /// Attaches a question for the staff to the results of these tests.
    fn attach_question(&mut self, indexes: &[usize], kind: QuestionKind, text: &str) {
        for &index in indexes {
            if let Some(result) = &mut self.states[index].result {
                result.doubt = Some(Question::new(kind, text).into());
            }
        }
    }

    /// Attaches a question to the passed tests, if the student's code reports a pass of its own for any of them.
    fn check_for_fake_results(&mut self, wanted: &[usize]) -> Result<()> {
        let mut passed = wanted.to_vec();
        passed.retain(|&index| self.states[index].has_passed());
        if passed.is_empty() || self.job.prepared.target.is_for_staff {
            return Ok(());
        }
        let ids = Vec::from_iter(passed.iter().map(|&index| self.known[index]));
        if let Some(id) = (self.job).find_fake_result(&self.harness.program, &self.known, &ids)? {
            let text = format!(
                "the hand-in's own code reports a pass for `{}`, even where the suite has no such test; read the code",
                text::visible_line(id)
            );
            self.attach_question(&passed, QuestionKind::Tampering, &text);
        }
        Ok(())
    }

    /// Runs each wanted test that lacks a reliable result in a process of its own, by the suite's `run_one` command.
    fn run_the_rest_alone(&mut self, wanted: &[usize]) -> Result<()> {
        for &index in wanted {
            // A report that is written at the end is lost with any test's crash.
            if self.states[index].result.is_none()
                || !self.states[index].has_ended
                    && !matches!(self.harness.protocol, Protocol::Printed(Results::Tap))
            {
                self.states[index].result = None;
                let filled = self.harness.run_one.iter().map(|word| match &**word {
                    "{test}" => self.known[index].to_owned(),
                    _ => word.clone(),
                });
                self.run(&Vec::from_iter(filled), &[index])?;
                if self.states[index].is_skipped {
                    let text = format!(
                        "`run_one` skipped `{}` when it was given that name, so the test might pass; check that command",
                        text::visible_line(self.known[index])
                    );
                    self.attach_question(&[index], QuestionKind::UnclearResults, &text);
                }
            }
        }
        Ok(())
    }

    /// Gives every test a result. The suite's main command runs all tests, and `run_one`, if the suite has it, runs
    /// those that are left.
    pub(super) fn run_printed(&mut self, wanted: &[usize]) -> Result<()> {
        let all = Vec::from_iter(0..self.known.len());
        let can_run_one = !self.harness.run_one.is_empty();
        if !can_run_one || !self.job.executable.is_sanitized {
            self.run(self.argv, &all)?;
        }
        if can_run_one {
            self.run_the_rest_alone(wanted)?;
        }
        for index in self.pending(&all) {
            self.states[index].result = Some(unreached_result());
        }
        // One of them is the test that stopped the run.
        let mut lost = all.clone();
        lost.retain(|&index| !self.states[index].is_reported);
        if lost.len() > 1 && !can_run_one {
            let text = format!(
                "the run ended without a result for {} of its {} tests, and some of those might pass; with `run_one` under [suite], each gets a run of its own",
                lost.len(),
                all.len()
            );
            self.attach_question(&lost, QuestionKind::UnclearResults, &text);
        }
        self.check_for_fake_results(wanted)
    }
}
