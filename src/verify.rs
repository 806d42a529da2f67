//! Checks the problems themselves: inputs, answers, and what each solution scores.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    check::{Loose, Rule, answer_lines},
    error::{Error, Result},
    judge::{Entry, Judge, Prepared, Validity},
    language::{Driver, Language},
    model::{CaseResult, Finding, Person, Points, Status, StudentResult, Verdict, case_label},
    problem::{
        Checker, Exit, Expectation, Problem, Solution, Tier, Tool, glob_matches,
        interface::{Interface, Method, Slot, Type},
    },
    submission::Work,
};

/// What `constant_answers` calls the output of a stdin/stdout problem.
const WHOLE_OUTPUT: &str = "output";

struct Findings<'p> {
    problem: &'p Problem,
    found: Vec<Finding>,
}

impl Findings<'_> {
    fn add(&mut self, fails: bool, message: String) {
        self.found.push(Finding {
            problem: self.problem.name.clone(),
            fails,
            message,
        });
    }

    /// A broken tool is a finding; a fault of the machine ends the command.
    fn unless_broken<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(Error::Usage(message)) => {
                self.add(true, message);
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

/// Each solution's result, under its file's name, and all that is wrong.
pub fn verify<'a>(
    judge: &Judge<'a>,
    prepared: &Prepared<'a>,
) -> Result<(Vec<StudentResult>, Vec<Finding>)> {
    let problem = prepared.problem;
    let mut findings = Findings {
        problem,
        found: Vec::new(),
    };
    check_inputs(judge, &mut findings)?;
    for tier in problem
        .tiers
        .iter()
        .filter(|tier| judge.options.selects(tier.number))
    {
        check_variety(tier, &mut findings)?;
    }
    let has_double = |own: &Interface| {
        own.methods
            .iter()
            .flat_map(Method::slots)
            .any(|slot| own.reaches(slot.kind(), &|kind| *kind == Type::Double))
    };
    let returns_double = problem.task.interface.as_ref().is_some_and(has_double);
    if returns_double && problem.judging.checker == Checker::BuiltIn(Rule::Lines) {
        findings.add(
            false,
            "a method returns a double, which is compared to the last bit; add checker = \"float\""
                .into(),
        );
    }
    check_method_names(&mut findings);
    check_order(&mut findings);
    if let Some(lack) = &problem.kit.unfinished {
        findings.add(
            false,
            format!("only the samples were run, and no student can be graded yet: {lack}"),
        );
    }
    for name in &problem.kit.lost_solutions {
        findings.add(
            true,
            format!(
                "[solutions] lists {name}, which is not in solutions/; add it, or remove the line"
            ),
        );
    }
    problem
        .kit
        .skipped_programs
        .iter()
        .for_each(|cause| findings.add(false, format!("{cause}, and was not run")));
    findings.unless_broken(judge.reference_program(problem))?;

    let mut runnable = Vec::new();
    for solution in &problem.kit.solutions {
        match judge.program_of(problem, solution) {
            Ok(program) => runnable.push((solution, program)),
            Err(error) => findings.add(!problem.conventions.is_borrowed, error.to_string()),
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
    check_exceptions(judge, &results, &mut findings);
    results.retain(|result| !is_skipped(problem, result));
    Ok((results, findings.found))
}

/// The checker is the whole problem's, so one that is meant for one method frees the order of all.
fn check_order(findings: &mut Findings) {
    let problem = findings.problem;
    let methods = problem
        .task
        .interface
        .iter()
        .flat_map(|interface| &interface.methods);
    let is_listed = |slot: Slot| matches!(slot.kind(), Type::Array(_) | Type::List(_));
    let freed = Vec::from_iter(methods.filter(|method| method.slots().any(is_listed)));
    let changes = |method: &&Method| method.parameters.iter().any(|parameter| parameter.is_inout);
    if problem.judging.checker == Checker::BuiltIn(Rule::Loose(Loose::Unordered))
        && (freed.len() > 1 || freed.iter().any(changes))
    {
        let names = crate::text::listed(freed.iter().map(|method| &method.name));
        findings.add(false, format!("\"unordered\" takes any order from each of {names}; to free only one answer, declare it as a Set"));
    }
}

/// Each language has its own names for exceptions, and only a right solution shows that a case has one of them.
fn check_exceptions(judge: &Judge, results: &[StudentResult], findings: &mut Findings) {
    let problem = findings.problem;
    let mut steps = problem
        .cases()
        .flat_map(|(_, case)| &case.script)
        .flat_map(|script| &script.steps);
    let is_unproven = |language: &&Language| {
        let is_right_in_it = |result: &StudentResult| {
            result.is_flawless()
                && result
                    .program
                    .as_ref()
                    .is_some_and(|program| program.language == language.id)
        };
        matches!(
            language.driver,
            Some(Driver::Java | Driver::Python | Driver::Cpp)
        ) && language.is_allowed_in(problem)
            && !results.iter().any(is_right_in_it)
    };
    let unproven = Vec::from_iter(
        judge
            .builder
            .languages
            .all()
            .iter()
            .filter(is_unproven)
            .map(|language| &language.name),
    );
    if !unproven.is_empty()
        && steps.any(|step| step.throws.as_ref().is_some_and(|names| !names.is_empty()))
    {
        findings.add(false, format!(
            "the cases name exceptions, and no solution shows that those suit {}; check that each `throws` has a name for these, or leave them out with `languages`",
            crate::text::listed(unproven)
        ));
    }
}

/// Rust is no matter here, since it can escape a reserved word.
fn check_method_names(findings: &mut Findings) {
    for method in findings
        .problem
        .task
        .interface
        .iter()
        .flat_map(|interface| &interface.methods)
    {
        let name = &method.name;
        let languages = [("Python", Driver::Python), ("C++", Driver::Cpp)];
        for (language, _) in languages.into_iter().filter(|&(_, driver)| {
            driver
                .dialect()
                .reserved_words()
                .split_whitespace()
                .any(|word| word == name)
        }) {
            findings.add(
                false,
                format!("`{name}` is a reserved word in {language}, so no hand-in in it can pass; rename the method"),
            );
        }
    }
}

fn check_inputs(judge: &Judge, findings: &mut Findings) -> Result<()> {
    let problem = findings.problem;
    if problem.kit.validators.is_empty() {
        findings.add(
            false,
            "there is no input validator, so the inputs are unchecked; add one".into(),
        );
    }
    let (known, unknown): (Vec<&Tool>, _) = problem
        .kit
        .validators
        .iter()
        .partition(|tool| !problem.conventions.is_borrowed || judge.knows_language_of(tool));
    for tool in unknown {
        findings.add(
            false,
            format!(
                "{} is in no language that this workspace knows, and was not run",
                tool.path.display()
            ),
        );
    }
    let validators: Result<Vec<_>> = known.into_iter().map(|tool| judge.tool(tool)).collect();
    let Some(validators) = findings.unless_broken(validators)? else {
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

/// A tier in which an answer never changes gives its points to a program that always says so.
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
        match problem.task.interface.as_ref().zip(case.script.as_ref()) {
            Some((interface, script)) => {
                let mut lines = answer_lines(&answer).into_iter();
                for step in script.steps.iter().filter(|step| step.is_query) {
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
        let or_say_so = if problem.conventions.is_borrowed {
            String::new()
        } else {
            format!(", or say that it is meant: constant_answers = [\"{name}\"]")
        };
        findings.add(
            !problem.conventions.is_borrowed,
            format!(
                "in tier {}, {name} is always {always}; add a case with another answer{or_say_so}",
                tier.number
            ),
        );
    }
    Ok(())
}

fn first_failure(result: &StudentResult) -> String {
    let failed = result
        .cases()
        .find(|(_, case)| case.verdict != Verdict::Accepted);
    failed.map_or("every case is accepted".into(), |(tier, case)| {
        format!(
            "{} is {}: {}",
            case_label(tier, &case.name),
            case.verdict,
            case.message
        )
    })
}

/// How a result falls short of an expectation, if it does.
fn shortfall(
    problem: &Problem,
    expectation: &Expectation,
    result: &StudentResult,
) -> Option<String> {
    let score = result.raw_score?;
    let is_whole = result.tiers.len() == problem.tiers.len();
    let group_of =
        |tier: Option<usize>| tier.map_or("sample", |tier| &problem.tiers[tier - 1].title);
    let listed = |scores: &mut dyn Iterator<Item = Points>| {
        scores
            .map(|score| score.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let scores = listed(&mut result.tiers.iter().flat_map(|tier| tier.score));
    match expectation {
        Expectation::FullMarks => (!result.is_flawless()).then(|| {
            format!(
                "must get full marks, but gets [{scores}]: {}",
                first_failure(result)
            )
        }),
        Expectation::TierScores(declared) if declared.len() != problem.tiers.len() => {
            Some(format!(
                "is declared with {}, but there are {} tiers",
                crate::text::count(declared.len(), "score"),
                problem.tiers.len()
            ))
        }
        Expectation::TierScores(declared) => {
            let is_off = |tier: &crate::TierResult| {
                tier.score
                    .is_some_and(|score| (score.value() - declared[tier.tier - 1]).abs() > 0.005)
            };
            let wanted = listed(
                &mut result
                    .tiers
                    .iter()
                    .map(|tier| Points::new(declared[tier.tier - 1])),
            );
            result
                .tiers
                .iter()
                .any(is_off)
                .then(|| format!("must get [{wanted}], but gets [{scores}]"))
        }
        Expectation::Total { group, range } => {
            let named = result.tiers.iter().filter(|tier| {
                group
                    .as_ref()
                    .is_none_or(|glob| glob_matches(glob, group_of(Some(tier.tier))))
            });
            let score = named.flat_map(|tier| tier.score).sum::<Points>();
            let wanted = if range.start() == range.end() {
                range.start().to_string()
            } else {
                format!("{} to {}", range.start(), range.end())
            };
            (is_whole && !(range.start() - 0.005..=range.end() + 0.005).contains(&score.value()))
                .then(|| format!("must get {wanted}, but gets {score}"))
        }
        Expectation::Partial => (is_whole && (score.value() <= 0.0 || score >= result.max_score))
            .then(|| format!("must get some points but not all, and gets {score}")),
        Expectation::Verdicts {
            cases,
            permitted,
            required,
        } => {
            let path = |tier, case: &CaseResult| {
                format!("{}/{}", group_of(tier), case.name)
                    .trim_start_matches('/')
                    .to_owned()
            };
            let named: Vec<_> = result
                .cases()
                .filter(|(tier, case)| {
                    cases
                        .as_ref()
                        .is_none_or(|glob| glob_matches(glob, &path(*tier, case)))
                })
                .collect();
            if let Some((tier, case)) = named
                .iter()
                .find(|(_, case)| !permitted.contains(&case.verdict))
            {
                return Some(format!(
                    "may not get {} on {}: {}",
                    case.verdict,
                    path(*tier, case),
                    case.message
                ));
            }
            let is_met = !is_whole
                || named
                    .iter()
                    .any(|(_, case)| required.contains(&case.verdict));
            required.first().filter(|_| !is_met).map(|verdict| {
                format!(
                    "must get {verdict} on some case, but {}",
                    first_failure(result)
                )
            })
        }
    }
}

/// A package may offer libraries that this machine lacks.
fn is_skipped(problem: &Problem, result: &StudentResult) -> bool {
    problem.conventions.is_borrowed
        && result
            .message
            .as_ref()
            .is_some_and(|message| message.contains("were promised"))
}

fn check_solution(solution: &Solution, result: &StudentResult, findings: &mut Findings) {
    let (problem, name) = (findings.problem, &solution.name);

    if result.status == Status::Error {
        return findings.add(
            !is_skipped(problem, result),
            format!(
                "{name} could not be graded: {}",
                result.message.as_deref().unwrap_or_default()
            ),
        );
    } else if let Some(words) = &result.compile_output {
        return findings.add(true, format!("{name} does not build:\n{words}"));
    } else if solution.is_reference
        && !problem.conventions.is_borrowed
        && result.cases().any(|(_, case)| case.verdict.is_failure())
    {
        for (tier, case) in result.cases().filter(|(_, case)| case.verdict.is_failure()) {
            findings.add(
                true,
                format!(
                    "{name} disagrees with {}: {} {}",
                    case_label(tier, &case.name),
                    case.verdict,
                    case.message
                ),
            );
        }
    } else {
        for shortfall in solution
            .expectations
            .iter()
            .filter_map(|expectation| shortfall(problem, expectation, result))
        {
            findings.add(true, format!("{name} {shortfall}"));
        }
    }
    if let Some(program) = result.program.as_ref().filter(|_| result.is_flawless()) {
        let limits = problem.limits_for(&program.language);
        let slowest = result
            .cases()
            .filter_map(|(_, case)| case.time_ms)
            .max()
            .unwrap_or(0);
        let peak = result
            .cases()
            .filter_map(|(_, case)| case.memory_kib)
            .max()
            .unwrap_or(0)
            / 1024;
        for (used, limit, unit) in [
            (slowest, limits.time.as_millis() as u64, "ms"),
            (peak, limits.memory_mib, "MiB"),
        ] {
            if used * 2 > limit {
                findings.add(
                    false,
                    format!(
                        "{name} is right, and uses over half of a limit: {used} of {limit} {unit}"
                    ),
                );
            }
        }
    }
}
