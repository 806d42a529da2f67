//! `grader verify` checks a problem itself before students are graded on it.
//!
//! It validates the inputs, looks for answers that would let a wrong program pass, and grades each of the staff's
//! solutions against what it is declared to score. It collects all findings, so that they can be fixed in one round.

mod interface;
mod solutions;

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    check::{Loose, Rule, answer_lines},
    error::{Error, Result},
    judge::{Attempt, Entry, Judge, Prepared, Validity},
    model::{Finding, Person, Source, StudentResult, Verdict, case_label},
    problem::{Checker, Exit, File, Problem, Solution, Tier, Tool},
    submission::Work,
};
use solutions::{check_solution, is_skipped};

/// What `constant_answers` calls the output of a stdin/stdout problem.
const WHOLE_OUTPUT: &str = "output";

/// The errors and warnings about one problem so far.
struct Findings<'p> {
    problem: &'p Problem,
    found: Vec<Finding>,
}

impl Findings<'_> {
    /// Adds a finding, which is an error if `fails` is set and a warning otherwise.
    fn add(&mut self, fails: bool, message: String) {
        self.found.push(Finding {
            problem: self.problem.name.clone(),
            fails,
            message,
        });
    }

    /// Records a mistake in the problem as a finding, and returns `None`. A fault of the machine still ends the
    /// command.
    fn record_if_broken<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(Error::Usage(message)) => {
                self.add(true, message);
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

/// Verifies one problem. Returns each solution's result, under its file's name, and all findings.
pub fn verify<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
) -> Result<(Vec<StudentResult>, Vec<Finding>)> {
    let problem = prepared.problem;
    let mut findings = Findings {
        problem,
        found: Vec::new(),
    };
    check_student_tests(judge, &mut findings)?;
    if problem.task.student_tests.is_some() && problem.tiers.is_empty() {
        return Ok((Vec::new(), findings.found));
    } else if problem.task.suite().is_none() {
        check_inputs(judge, &mut findings)?;
        check_nested_answers(&mut findings)?;
        for tier in problem
            .tiers
            .iter()
            .filter(|tier| judge.options.selects(tier.number))
        {
            check_variety(tier, &mut findings)?;
        }
    }
    let inseparable = judge.inseparable_tests(prepared);
    if !inseparable.is_empty() {
        findings.add(false, format!(
            "these tests are shown to students, but cannot run without the hidden ones, so students get only a hint of how they fail: {}; give them a file of their own, and move what else they use to lib/",
            crate::text::listed(inseparable)
        ));
    }
    interface::check_doubles(&mut findings);
    interface::check_method_names(&mut findings, judge.builder.languages);
    interface::check_order(&mut findings);
    if let Some(lack) = &problem.staff_programs.unfinished {
        findings.add(false, format!("no student can be graded yet: {lack}"));
    }
    for name in &problem.staff_programs.lost_solutions {
        findings.add(
            true,
            format!(
                "[solutions] lists {name}, which is not in solutions/; add it, or remove the line"
            ),
        );
    }
    problem
        .staff_programs
        .skipped_programs
        .iter()
        .for_each(|cause| findings.add(false, format!("{cause}, and was not run")));
    findings.record_if_broken(judge.reference_program(problem))?;

    let mut runnable = Vec::new();
    for solution in &problem.staff_programs.solutions {
        match judge.program_of(problem, solution) {
            Ok(program) => runnable.push((solution, program)),
            Err(error) => findings.add(!problem.conventions.is_imported, error.to_string()),
        }
    }
    let (solutions, programs): (Vec<&Solution>, Vec<_>) = runnable.into_iter().unzip();
    let entry = |(solution, program): (&&Solution, _)| Entry {
        student: solution.name.clone(),
        person: Person::default(),
        prepared,
        work: Work::Program(program),
    };
    let mut results = judge.grade(solutions.iter().zip(programs).map(entry).collect());
    for (solution, result) in solutions.iter().zip(&results) {
        check_solution(solution, result, &mut findings);
    }
    interface::check_exceptions(judge, &results, &mut findings);
    results.retain(|result| !is_skipped(problem, result));
    Ok((results, findings.found))
}

/// Tries the staff's own tests as a student's, which shows that each bug can be caught.
fn check_student_tests(judge: &Judge, findings: &mut Findings) -> Result<()> {
    let problem = findings.problem;
    let Some(settings) = &problem.task.student_tests else {
        return Ok(());
    };
    if settings.model.is_empty() {
        let message = "nothing shows that the bugs can be caught; put tests of your own into solutions/reference/, under the name that students use";
        findings.add(false, message.into());
        return Ok(());
    }
    let source = |file: &File| Source {
        name: file.name.clone(),
        text: crate::text::decode(&file.bytes),
    };
    let attempts = judge.attempt_bugs(
        problem,
        settings,
        &Vec::from_iter(settings.model.iter().map(source)),
    )?;
    let mut messages = BTreeSet::new();
    for Attempt { result, .. } in attempts {
        messages.extend(
            result
                .team_message
                .map(|names| format!("these fail on the reference: {names}")),
        );
        if result.verdict != Verdict::Accepted {
            messages.insert(result.doubt.map_or(result.message, |doubt| doubt.text));
        }
    }
    for message in messages {
        findings.add(
            true,
            format!("the tests in solutions/reference/: {message}"),
        );
    }
    Ok(())
}

/// Runs the validators on the input of every selected case.
fn check_inputs(judge: &Judge, findings: &mut Findings) -> Result<()> {
    let problem = findings.problem;
    if problem.staff_programs.validators.is_empty() {
        findings.add(
            false,
            "there is no input validator, so the inputs are unchecked; add one".into(),
        );
    }
    let (known, unknown): (Vec<&Tool>, _) = problem
        .staff_programs
        .validators
        .iter()
        .partition(|tool| !problem.conventions.is_imported || judge.knows_language_of(tool));
    for tool in unknown {
        findings.add(
            false,
            format!(
                "{} is in no language that this workspace knows, and was not run",
                tool.path.display()
            ),
        );
    }
    let validators: Result<Vec<_>> = known
        .into_iter()
        .map(|tool| judge.tool(problem, tool))
        .collect();
    let Some(validators) = findings.record_if_broken(validators)? else {
        return Ok(());
    };
    let cases: Vec<_> = problem
        .cases()
        .filter(|(tier, _)| judge.options.selects(tier.unwrap_or(0)))
        .map(|(_, case)| case)
        .collect();
    for (case, validity) in cases.iter().zip(judge.stage("validating", &cases, |case| {
        judge.validate(problem, &validators, case)
    })) {
        if let Validity::Invalid(cause) = validity? {
            findings.add(true, format!("{} is invalid: {cause}", case.path.display()));
        }
    }
    Ok(())
}

/// Under `contains`, an output passes a case if it holds that case's answer. So where one answer lies inside another,
/// a program that prints the longer one for the shorter one's input passes.
fn check_nested_answers(findings: &mut Findings) -> Result<()> {
    const CONTAINS: Rule = Rule::Loose(Loose::Contains);
    /// Each pair is compared, so only this many cases are.
    const MAX_CASES: usize = 200;
    let problem = findings.problem;
    let cases = problem
        .cases()
        .filter(|(_, case)| case.checker == Checker::BuiltIn(CONTAINS) && case.script.is_none())
        .filter(|(_, case)| !case.has_empty_answer())
        .take(MAX_CASES);
    let cases = Vec::from_iter(cases);
    for (tier, case) in cases.iter().filter(|(tier, _)| tier.is_some()) {
        let answer = case.answer()?;
        for (other_tier, other) in &cases {
            let longer = other.answer()?;
            if longer != answer && CONTAINS.rejection(&answer, &longer).is_none() {
                findings.add(false, format!(
                    "the answer of {} lies inside that of {}, so \"contains\" passes a program that prints too much; use checker = \"regex\"",
                    case_label(*tier, &case.name),
                    case_label(*other_tier, &other.name)
                ));
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Reports an answer that never changes within a tier, since a program that always gives it would earn the points.
fn check_variety(tier: &Tier, findings: &mut Findings) -> Result<()> {
    let problem = findings.problem;
    let mut answers: BTreeMap<&str, BTreeSet<Vec<u8>>> = BTreeMap::new();
    let mut see = |name, answer: &[u8]| {
        let seen = answers.entry(name).or_default();
        if seen.len() < 2 {
            seen.insert(answer.to_vec());
        }
    };
    for case in &tier.cases {
        let answer = case.answer()?;
        match problem.task.interface().zip(case.script.as_ref()) {
            Some((interface, script)) => {
                let mut lines = answer_lines(&answer);
                for step in script.steps()?.iter().filter(|step| step.is_query) {
                    let method = &interface.methods[step.method];
                    let own = Vec::from_iter(
                        lines
                            .by_ref()
                            .take(method.slots().count() * usize::from(step.throws.is_none())),
                    );
                    // A method that only ever throws is asked for nothing else.
                    if method.answers() {
                        see(
                            &method.name,
                            &if own.is_empty() {
                                b"an exception".into()
                            } else {
                                own.join(&b' ')
                            },
                        );
                    }
                }
            }
            // A checker's answer files need not be outputs at all.
            None if tier.cases.len() > 1 && matches!(case.checker, Checker::BuiltIn(_)) => {
                let mut whole = answer.trim_ascii().to_vec();
                whole.extend(case.setup.writes.iter().flat_map(|file| &file.bytes));
                if case.setup.exit != Exit::Zero {
                    whole.extend(format!(" (exit {})", case.setup.exit).bytes());
                }
                see(WHOLE_OUTPUT, &whole)
            }
            None => {}
        }
    }
    for (name, seen) in answers.iter().filter(|(name, seen)| {
        seen.len() == 1 && !tier.constant_answers.iter().any(|meant| meant == *name)
    }) {
        let always = crate::check::diff::around(seen.first().map_or(&[], Vec::as_slice), 0);
        let or_say_so = if problem.conventions.is_imported {
            String::new()
        } else {
            format!(", or say that it is meant: constant_answers = [\"{name}\"]")
        };
        findings.add(
            !problem.conventions.is_imported,
            format!(
                "in tier {}, {name} is always {always}; add a case with another answer{or_say_so}",
                tier.number
            ),
        );
    }
    Ok(())
}
