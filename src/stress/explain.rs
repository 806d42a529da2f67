//! Finds a small failing example for a graded student's feedback.
//!
//! The search has a fixed seed and counts steps instead of time, so the example depends on the program and the problem,
//! and not on the machine's load. It never starts from a hidden case, and never shows one.

use std::{sync::Arc, time::Duration};

use super::{
    CASES_PER_SWEEP, Failure, MAX_EXAMPLE_BYTES, Stress,
    budget::{Budget, steps_in},
    can_shrink, input_size,
    scaled_inputs::Input,
};
use crate::{
    build::{Build, Executable},
    cache::{Key, Memo},
    error::{Result, fault},
    judge::{Finding, Findings, IrrelevantFileName},
    model::{Example, Program, StudentResult, Verdict},
    problem::{Case, Problem},
};

pub(super) const SEED: u64 = 1;

/// Finds examples and growth rates for a whole class on one problem, and keeps the generated inputs that they share.
pub struct Explainer<'s, 'a> {
    pub(super) tools: Stress<'s, 'a>,
    /// The part of the cache key that covers all tools that make, check, answer and draw a case.
    pub(super) key: Key,
    steps: usize,
    generated: Memo<Case>,
    examples: Findings<Option<Example>>,
    /// The inputs for measuring growth, by the generator's arguments.
    pub(super) inputs: Memo<Option<Input>>,
    pub(super) factors: Findings<Option<f64>>,
}

/// The outcome of looking for one student's example.
pub enum Explained {
    /// Nothing went wrong that an example shows, or there are no cases that may be shown.
    NotSearched,
    NoneFound,
    By(Box<Example>),
}

/// Whether students may see the cases of this tier, or with `None` the samples.
fn is_open(problem: &Problem, tier: Option<usize>) -> bool {
    tier.is_none() || problem.judging.show_cases
}

impl<'s, 'a> Explainer<'s, 'a> {
    /// Prepares the searches. `effort` is converted into steps, and no clock is read.
    pub fn new(tools: Stress<'s, 'a>, effort: Duration) -> Result<Self> {
        let (judge, problem) = (tools.judge, tools.prepared.problem);
        let reference = judge.reference_program(problem)?;
        let key = Key::default()
            .with(judge.builder.key(&tools.prepared.target, &reference)?)
            .with_debug(&(&problem.staff_programs.stress, tools.why_not_generated()))
            .with_debug(&(&problem.judging.checker, &problem.judging.ignored_methods))
            .with_debug(&[&tools.generator, &tools.drawer].map(|tool| Some(&tool.as_ref()?.key)))
            .with_debug(&Vec::from_iter(
                tools.validators.iter().map(|tool| &tool.key),
            ));
        Ok(Self {
            tools,
            key,
            steps: steps_in(effort),
            generated: Memo::new(),
            examples: Findings::new("example"),
            inputs: Memo::new(),
            factors: Findings::new("growth"),
        })
    }

    /// Lists the cases on which a student got a wanted verdict, each with its tier.
    pub(super) fn cases_with(
        &self,
        result: &StudentResult,
        is_wanted: impl Fn(Verdict) -> bool,
    ) -> Vec<(Option<usize>, &'a Case)> {
        let has_it = |&(tier, case): &(Option<usize>, &Case)| {
            result
                .cases()
                .any(|(own, ran)| own == tier && ran.name == case.name && is_wanted(ran.verdict))
        };
        self.tools.prepared.problem.cases().filter(has_it).collect()
    }

    pub(super) fn build(&self, program: &Program) -> Result<Arc<Executable<'a>>> {
        let builder = &self.tools.judge.builder;
        match builder.build(&self.tools.prepared.target, program, true)? {
            Build::Ready(executable) => Ok(executable),
            Build::Rejected(compile_output) => Err(fault!(
                "the code built when it was graded, and does not now:\n{compile_output}"
            )),
        }
    }

    /// Shrinks the student's smallest failing open case, or else a generated one. A hidden case is never the start,
    /// because the student's code decides what a shrunk case keeps of it.
    pub fn example(&self, result: &StudentResult) -> Result<Explained> {
        let (judge, prepared) = (self.tools.judge, self.tools.prepared);
        let failed = self.cases_with(result, can_shrink);
        let start = failed
            .iter()
            .filter(|(tier, _)| is_open(prepared.problem, *tier))
            .map(|&(_, case)| case)
            .min_by_key(|case| input_size(case));
        let can_search = start.is_some() || !failed.is_empty() && self.tools.generator().is_ok();
        let (Some(program), true) = (&result.judged.program, can_search) else {
            return Ok(Explained::NotSearched);
        };
        let name = IrrelevantFileName::find(program, prepared.problem);
        // An example must not outlast the day on which it becomes a hidden case.
        let cases = Vec::from_iter(prepared.problem.cases().map(|(_, case)| &case.key));
        let question = (self.steps, start.map(|start| &start.key), cases);
        let question = self.key.clone().with_debug(&question);
        let found = self
            .examples
            .get((judge, prepared), program, question, || {
                let mut found = self.search(&*self.build(program)?, start)?;
                if let Some(example) = &mut found.value {
                    name.hide(&mut example.message);
                }
                Ok(found)
            })?;
        Ok(found.map_or(Explained::NoneFound, |mut example| {
            name.show(&mut example.message);
            Explained::By(example.into())
        }))
    }

    fn search(
        &self,
        executable: &Executable<'a>,
        start: Option<&Case>,
    ) -> Result<Finding<Option<Example>>> {
        // Each part has its own, so that a large case that hardly shrinks leaves the others their chance.
        let budgets = [(); 3].map(|()| Budget::from_steps(self.steps));
        let [for_own, for_search, for_generated] = &budgets;
        let mut found = start.and_then(|start| self.shrink_own(executable, start, for_own));
        if found.is_none() && self.tools.generator().is_ok() {
            found = self
                .first_failure(executable, for_search)?
                .map(|failure| self.tools.shrink(executable, failure, for_generated))
                .filter(|(small, _)| input_size(&small.case) <= MAX_EXAMPLE_BYTES);
        }
        if let Some((small, _)) = &found
            && self.is_hidden(&small.case)?
        {
            found = None;
        }
        Ok(Finding {
            value: found
                .map(|(small, is_done)| self.tools.describe(executable, small, is_done))
                .transpose()?,
            is_lasting: !budgets.iter().any(Budget::is_disturbed),
        })
    }

    /// Shrinks one of the problem's own cases. Returns it if it gets small enough to show, with whether the shrinking
    /// finished.
    fn shrink_own(
        &self,
        executable: &Executable<'a>,
        start: &Case,
        budget: &Budget,
    ) -> Option<(Failure, bool)> {
        let (tools, mut case) = (&self.tools, start.clone());
        case.validator_args.clear();
        let attempt = tools.judge.job(tools.prepared, executable, &case).attempt();
        budget.charge_run(&attempt, false);
        if !can_shrink(attempt.result.verdict) {
            return None;
        }
        let (small, is_done) = tools.shrink(executable, Failure { case, attempt }, budget);
        (input_size(&small.case) <= MAX_EXAMPLE_BYTES).then_some((small, is_done))
    }

    /// Whether a generated case has a hidden one's input, as when both came from the same arguments of the generator.
    fn is_hidden(&self, generated: &Case) -> Result<bool> {
        let problem = self.tools.prepared.problem;
        for (_, case) in problem.cases().filter(|(tier, _)| !is_open(problem, *tier)) {
            if case.openings()[0] == generated.openings()[0]
                && case.input()? == generated.input()?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Finds the first failure among the cases that `grader stress` would try. Each is generated once for the whole
    /// class.
    fn first_failure(
        &self,
        executable: &Executable<'a>,
        budget: &Budget,
    ) -> Result<Option<Failure>> {
        let tools = &self.tools;
        let mut runner = tools.judge.runner(tools.prepared, executable);
        let starts_runtime = executable.language.can_share() && !runner.can_share();
        for number in (0..).take_while(|_| !budget.is_spent()) {
            let make = || tools.generated(SEED, number);
            // Later ones are seldom reached, and would fill the memory.
            let case = match number {
                ..CASES_PER_SWEEP => self.generated.get(&number.to_string(), make),
                _ => make(),
            }?;
            budget.charge_generated(input_size(&case));
            if self.is_hidden(&case)? {
                continue;
            }
            runner.resume_sharing();
            let attempt = runner.attempt(&case);
            budget.charge_run(&attempt, starts_runtime);
            match attempt.result.verdict {
                Verdict::Accepted => {}
                Verdict::JudgeError => return Err(fault!("{}", attempt.result.message)),
                _ => return Ok(Some(Failure { case, attempt })),
            }
        }
        Ok(None)
    }
}
