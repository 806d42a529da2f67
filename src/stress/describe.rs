//! Turns a failing case into an example that a student can read: the input, both answers, code to paste and a drawing.

use super::{Failure, MAX_EXAMPLE_BYTES, Stress, budget::Budget};
use crate::{
    build::Executable,
    check::{answer_lines, diff},
    error::Result,
    languages::snippet,
    model::{Example, Verdict},
    problem::calls,
    text,
};

impl<'a> Stress<'_, 'a> {
    /// Shrinks a failure and describes it.
    pub(super) fn example(
        &self,
        executable: &Executable<'a>,
        failure: Failure,
        budget: &Budget,
    ) -> Result<Example> {
        let (failure, fully_shrunk) = self.shrink(executable, failure, budget);
        self.describe(executable, failure, fully_shrunk)
    }

    /// Describes a failure as it is. For a case of calls, it shows the last call's answers alone.
    pub(super) fn describe(
        &self,
        executable: &Executable<'a>,
        failure: Failure,
        fully_shrunk: bool,
    ) -> Result<Example> {
        let Failure { case, attempt } = failure;
        let [input, answer] = [case.input()?, case.answer()?]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let is_small = input.len() <= MAX_EXAMPLE_BYTES;
        let is_wrong = attempt.result.verdict == Verdict::WrongAnswer;
        let (mut expected, mut actual) = (
            (!self.prepared.problem.task.interaction().is_live)
                .then(|| text::excerpt(answer.as_bytes(), 1000)),
            is_wrong.then(|| text::excerpt(&attempt.run.output, 1000)),
        );
        let mut snippet = None;
        if let Some((interface, script)) = self
            .prepared
            .problem
            .task
            .interface()
            .zip(case.script.as_ref())
        {
            let last = answer_lines(answer.as_bytes()).count().saturating_sub(1);
            let [wanted, given] = diff::shown_pair(
                [answer.as_bytes(), &attempt.run.output].map(|text| answer_lines(text).nth(last)),
            );
            let step = script.steps()?.at(script.calls - 1);
            let is_last_query = attempt.run.failed_step == Some(script.calls - 1)
                && step.throws.is_none()
                && interface.methods[step.method].slots().count() == 1;
            (expected, actual) = (
                is_last_query.then_some(wanted),
                (is_last_query && is_wrong).then_some(given),
            );
            let made = calls::parse(interface, &input)
                .ok()
                .zip(executable.language.calls())
                .filter(|_| is_small);
            let sketch = if made.is_some() {
                self.prepared.problem.sketch(Some(&case))?
            } else {
                None
            };
            snippet = made.zip(sketch).map(|((made, driver), sketch)| {
                snippet::calls(
                    driver.snippet_syntax(),
                    &sketch,
                    &executable.spellings,
                    &made,
                    &Vec::from_iter(answer.lines()),
                )
            });
        }
        let drawing = self
            .drawer
            .as_ref()
            .map(|drawer| self.judge.tool_output(drawer, "", input.as_bytes()))
            .transpose()?;
        let mut result = attempt.result;
        if self.prepared.problem.task.interface().is_some() {
            snippet::respell_values(executable.language, &mut result);
        }
        Ok(Example {
            verdict: result.verdict,
            message: result.message_for_student(true).to_owned(),
            drawing: drawing.map(|drawing| text::excerpt(drawing.trim_ascii_end(), 8000)),
            input,
            answer,
            expected,
            actual,
            snippet,
            is_script: executable.language.is_script(),
            fully_shrunk,
        })
    }
}
