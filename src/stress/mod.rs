//! Finds a small input on which a submission fails, and tells it as a student would think of it.

pub mod class;
mod cover;
pub mod search;
mod shrink;

use std::{
    collections::HashSet,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use crate::{
    check::{Loose, Rule, answer_lines, diff},
    error::{Result, fault, usage},
    judge::{Attempt, BuiltTool, Judge, Prepared, Validity},
    language::{Build, Executable, snippet},
    model::{Example, StudentResult, Verdict},
    problem::{Case, Checker, calls, interface::Interface},
    text,
};
use shrink::Shrinker;

const LARGEST_SIZE: usize = 100;
const CASES_OF_EACH_SIZE: usize = 3;
/// Above this, an input is no example that anybody could follow, and may still be most of a hidden case.
pub const MOST_EXAMPLE_BYTES: usize = 2000;

/// One problem's tools, built.
pub struct Stress<'s, 'a> {
    judge: &'s Judge<'a>,
    prepared: &'s Prepared<'a>,
    reference: Arc<Executable<'a>>,
    generator: Option<BuiltTool<'a>>,
    validators: Vec<BuiltTool<'a>>,
    drawer: Option<BuiltTool<'a>>,
}

/// A case with its answer, and how the submission did on it in a process of its own.
pub struct Failure {
    case: Case,
    attempt: Attempt,
}

fn size_of(case: &Case) -> usize {
    case.input().map_or(usize::MAX, |input| input.len())
}

fn can_shrink(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError)
}

impl<'s, 'a> Stress<'s, 'a> {
    pub fn new(judge: &'s Judge<'a>, prepared: &'s Prepared<'a>) -> Result<Self> {
        let problem = prepared.problem;
        let tools: Vec<_> = problem
            .kit
            .generator
            .iter()
            .chain(&problem.kit.drawer)
            .chain(&problem.kit.validators)
            .map(Some)
            .chain([None])
            .collect();
        // Built side by side first; the calls below then find them in the cache.
        judge.in_parallel(&tools, |tool| {
            tool.map_or_else(
                || judge.reference(prepared).is_ok(),
                |tool| judge.tool(tool).is_ok(),
            )
        });
        Ok(Self {
            judge,
            prepared,
            reference: judge.reference(prepared)?,
            generator: problem
                .kit
                .generator
                .as_ref()
                .map(|tool| judge.tool(tool))
                .transpose()?,
            validators: judge.validators(problem)?,
            drawer: problem
                .kit
                .drawer
                .as_ref()
                .map(|tool| judge.tool(tool))
                .transpose()?,
        })
    }

    /// The case with the reference's answer; the inner error is the validator's objection.
    fn answered(&self, case: Case) -> Result<Result<Case, String>> {
        if let Validity::Invalid(cause) =
            self.judge
                .validate(self.prepared.problem, &self.validators, &case)?
        {
            return Ok(Err(cause));
        }
        let answer = self.judge.answer(self.prepared, &self.reference, &case)?;
        Ok(Ok(case.with_answer(answer.text)))
    }

    /// A made-up case would fail right programs.
    fn why_not_generated(&self) -> Option<&'static str> {
        let problem = self.prepared.problem;
        let is_text = problem
            .task
            .interface
            .as_ref()
            .is_none_or(Interface::prints);
        if problem.task.suite.is_some() {
            Some("its cases are unit tests")
        } else if problem.cases().any(|(_, case)| case.setup.may_write) {
            Some("a generator gives no arguments or files")
        } else if is_text
            && matches!(
                problem.judging.checker,
                Checker::BuiltIn(Rule::Loose(Loose::Contains | Loose::Regex))
            )
        {
            Some("the reference's output does not tell what this checker leaves free")
        } else {
            (problem.judging.is_interactive
                && problem.cases().any(|(_, case)| !case.has_empty_answer()))
            .then_some("the interactor's answers are written by hand")
        }
    }

    /// The error says why no new cases can be made.
    pub fn generator(&self) -> Result<&BuiltTool<'a>> {
        let problem = self.prepared.problem;
        let (folder, fix) = (problem.folder.display(), problem.conventions.generator_fix);
        match (&self.generator, self.why_not_generated()) {
            (Some(generator), None) => Ok(generator),
            (None, _) if problem.task.suite.is_none() => Err(usage!(
                "{folder}: there is no generator to make cases with; {fix}"
            )),
            (_, cause) => Err(usage!(
                "{folder}: new cases cannot be made, since {}",
                cause.unwrap_or_default()
            )),
        }
    }

    fn generated(&self, seed: u64, number: usize) -> Result<Case> {
        let (problem, generator) = (self.prepared.problem, self.generator()?);
        // It fits an `int`, whatever the generator is written in.
        let own_seed = seed.wrapping_mul(1_000_003).wrapping_add(number as u64) % (1 << 31);
        let size = number / CASES_OF_EACH_SIZE % LARGEST_SIZE + 1;
        let arguments = problem
            .kit
            .stress
            .replace("{seed}", &own_seed.to_string())
            .replace("{size}", &size.to_string());
        let origin = format!("{} {arguments}", generator.label);
        let case = Case::from_input(
            problem,
            self.judge.tool_output(generator, &arguments, &[])?,
            Path::new(&origin),
        )?;
        self.answered(case)?
            .map_err(|cause| usage!("{origin}: its output is invalid: {cause}"))
    }

    /// The first generated case that fails, whatever the number of workers, and how many were tried.
    pub fn hunt(
        &self,
        executable: &Executable<'a>,
        seed: u64,
        deadline: Instant,
        workers: usize,
    ) -> Result<(Option<Failure>, usize)> {
        let (next, first_failed) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let search = || {
            let mut runner = self.judge.runner(self.prepared, executable);
            while Instant::now() < deadline || next.load(Ordering::SeqCst) == 0 {
                let number = next.fetch_add(1, Ordering::SeqCst);
                if number > first_failed.load(Ordering::SeqCst) {
                    break;
                }
                runner.share_again();
                let outcome = self.generated(seed, number).map(|case| Failure {
                    attempt: runner.attempt(&case),
                    case,
                });
                if !outcome
                    .as_ref()
                    .is_ok_and(|tried| tried.attempt.result.verdict == Verdict::Accepted)
                {
                    first_failed.fetch_min(number, Ordering::SeqCst);
                    return Some((number, outcome));
                }
            }
            None
        };
        let found = if workers == 1 {
            vec![search()]
        } else {
            self.judge.in_parallel(&vec![(); workers], |()| search())
        };
        match found
            .into_iter()
            .flatten()
            .min_by_key(|&(number, _)| number)
        {
            None => Ok((None, next.into_inner())),
            Some((_, Ok(failure))) if failure.attempt.result.verdict == Verdict::JudgeError => {
                Err(fault!("{}", failure.attempt.result.message))
            }
            Some((number, outcome)) => Ok((Some(outcome?), number + 1)),
        }
    }

    /// Also says whether it came to an end. Without a validator, nothing tells a smaller input from an
    /// invalid one, so only the calls after the failure go.
    fn shrink(
        &self,
        executable: &Executable<'a>,
        failure: Failure,
        deadline: Instant,
    ) -> (Failure, bool) {
        let (problem, verdict) = (self.prepared.problem, failure.attempt.result.verdict);
        let Some(interface) = problem
            .task
            .interface
            .as_ref()
            .filter(|_| can_shrink(verdict) && self.why_not_generated().is_none())
        else {
            return (failure, true);
        };
        let Some(mut start) = failure
            .case
            .input()
            .ok()
            .and_then(|input| calls::parse(interface, &text::decode(&input)).ok())
        else {
            return (failure, false);
        };
        start.truncate(
            failure
                .attempt
                .run
                .failed_step
                .map_or(usize::MAX, |step| step + 1),
        );
        let mut runner = self.judge.runner(self.prepared, executable);
        let mut tried = HashSet::new();
        // The hint names the method or the exception, except that a checker's may quote the input.
        let is_checkers_word =
            verdict == Verdict::WrongAnswer && !problem.judging.checker_tools.is_empty();
        let kind = |attempt: &Attempt| {
            (
                attempt.result.verdict,
                attempt.result.hint.clone().filter(|_| !is_checkers_word),
            )
        };
        let mut still_fails = |calls: &[calls::Call]| {
            let case = Case::from_calls(problem, interface, calls);
            tried
                .insert(blake3::hash(&case.input().ok()?))
                .then_some(())?;
            let attempt = runner.probe(&self.answered(case).ok()?.ok()?);
            if verdict == Verdict::WrongAnswer {
                runner.share_again();
            }
            (kind(&attempt) == kind(&failure.attempt))
                .then(|| attempt.run.failed_step.map_or(calls.len(), |step| step + 1))
        };
        let mut shrinker = Shrinker {
            interface,
            calls: start,
            still_fails: &mut still_fails,
            deadline,
        };
        let is_done = !self.validators.is_empty() && shrinker.shrink();
        // Read again, for its line numbers, and confirmed in a process of its own.
        let input = calls::render(interface, &shrinker.calls).into_bytes();
        let case = Case::from_input(problem, input, Path::new(""))
            .and_then(|case| self.answered(case))
            .ok()
            .and_then(Result::ok);
        let confirmed = case.map(|case| Failure {
            attempt: self.judge.job(self.prepared, executable, &case).attempt(),
            case,
        });
        confirmed
            .filter(|small| small.attempt.result.verdict == verdict)
            .map_or((failure, false), |small| (small, is_done))
    }

    pub fn example(
        &self,
        executable: &Executable<'a>,
        failure: Failure,
        deadline: Instant,
    ) -> Result<Example> {
        let (failure, fully_shrunk) = self.shrink(executable, failure, deadline);
        self.describe(executable, failure, fully_shrunk)
    }

    fn describe(
        &self,
        executable: &Executable<'a>,
        failure: Failure,
        fully_shrunk: bool,
    ) -> Result<Example> {
        let Failure { case, attempt } = failure;
        let [input, answer] = [case.input()?, case.answer()?]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let is_small = input.len() <= MOST_EXAMPLE_BYTES;
        let is_wrong = attempt.result.verdict == Verdict::WrongAnswer;
        let (mut expected, mut actual) = (
            Some(text::excerpt(answer.as_bytes(), 1000))
                .filter(|_| !self.prepared.problem.judging.is_interactive),
            is_wrong.then(|| text::excerpt(&attempt.run.output, 1000)),
        );
        let mut snippet = None;
        if let Some((interface, script)) = self
            .prepared
            .problem
            .task
            .interface
            .as_ref()
            .zip(case.script.as_ref())
        {
            let answers = answer_lines(answer.as_bytes());
            let [wanted, given] = diff::answers_at(
                &answers,
                &answer_lines(&attempt.run.output),
                answers.len().saturating_sub(1),
            );
            let is_last_query = attempt.run.failed_step == Some(script.steps.len() - 1)
                && script.steps.last().is_some_and(|step| {
                    step.throws.is_none() && interface.methods[step.method].slots().count() == 1
                });
            (expected, actual) = (
                is_last_query.then_some(wanted),
                (is_last_query && is_wrong).then_some(given),
            );
            let made = calls::parse(interface, &input)
                .ok()
                .zip(executable.language.driver)
                .filter(|_| is_small);
            let sketch = if made.is_some() {
                self.prepared.problem.sketch(Some(&case))?
            } else {
                None
            };
            snippet = made.zip(sketch).map(|((made, driver), sketch)| {
                snippet::calls(
                    driver.dialect().phrases(),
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
        let result = attempt.result;
        Ok(Example {
            verdict: result.verdict,
            message: if result.for_staff_only {
                result.hint.unwrap_or_default()
            } else {
                result.message
            },
            drawing: drawing.map(|drawing| text::excerpt(drawing.trim_ascii_end(), 8000)),
            input,
            answer,
            expected,
            actual,
            snippet,
            fully_shrunk,
        })
    }

    /// An example for a graded student: their smallest failing case, shrunk, or else a generated one.
    /// A stdin/stdout case cannot be shrunk, so there a hidden one is never used.
    pub fn explain(&self, result: &StudentResult, budget: Duration) -> Result<Option<Example>> {
        let problem = self.prepared.problem;
        let has_failed = |tier: Option<usize>, case: &Case| {
            result
                .cases()
                .any(|(own, ran)| own == tier && ran.name == case.name && can_shrink(ran.verdict))
        };
        let failed: Vec<_> = problem
            .cases()
            .filter(|(tier, case)| has_failed(*tier, case))
            .collect();
        let Some(program) = result.program.as_ref().filter(|_| !failed.is_empty()) else {
            return Ok(None);
        };
        let Build::Ready(executable) =
            self.judge
                .builder
                .build(&self.prepared.target, program, true)?
        else {
            return Ok(None);
        };
        let started = Instant::now();
        let is_shrinkable = problem.task.interface.is_some()
            && !self.validators.is_empty()
            && self.why_not_generated().is_none();
        let usable = failed
            .into_iter()
            .filter(|(tier, _)| is_shrinkable || problem.judging.show_cases || tier.is_none());
        if let Some((tier, case)) = usable.min_by_key(|(_, case)| size_of(case)) {
            let mut own = case.clone();
            own.validator_args.clear();
            let failure = Failure {
                attempt: self.judge.job(self.prepared, &executable, &own).attempt(),
                case: own,
            };
            if can_shrink(failure.attempt.result.verdict) {
                // Half of the time is kept for the generator, unless this case is well on its way by then.
                let (mut small, mut is_done) =
                    self.shrink(&executable, failure, started + budget / 2);
                if !is_done
                    && (size_of(&small.case) <= MOST_EXAMPLE_BYTES || self.generator.is_none())
                {
                    (small, is_done) = self.shrink(&executable, small, started + budget);
                }
                // One that did not shrink is still the hidden case itself.
                let (size, before) = (size_of(&small.case), size_of(case));
                let has_shrunk = is_done && size < before || size * 2 < before;
                if size <= MOST_EXAMPLE_BYTES
                    && (has_shrunk || problem.judging.show_cases || tier.is_none())
                {
                    return self.describe(&executable, small, is_done).map(Some);
                }
            }
        }
        if self.generator.is_none() || self.why_not_generated().is_some() {
            return Ok(None);
        }
        let (failure, _) = self.hunt(&executable, 1, started + budget, 1)?;
        let example = failure
            .map(|failure| self.example(&executable, failure, started + budget))
            .transpose()?;
        Ok(example.filter(|example| example.input.len() <= MOST_EXAMPLE_BYTES))
    }
}
