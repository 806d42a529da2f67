//! Turns the case results in one entry's finished [`Plan`] into its [`StudentResult`], with a status, a score and any
//! questions for the staff.

use super::{
    Entry, Judge, duplicates, early_exit, plan::Plan, same_output, sanitizers, score,
    student_tests, test_file_access,
};
use crate::{
    model::{Breach, Points, Program, QuestionKind, Status, StudentResult, Verdict, case_label},
    problem::Problem,
    submission::Work,
};

/// Records the program's breaches in `result`, and returns `total` less the penalty for them. It also asks about signs
/// of tampering, but only if the program earned points, since no answer could change a 0.
fn apply_rules(
    problem: &Problem,
    program: &Program,
    breaches: Result<Vec<Breach>, String>,
    total: Option<f64>,
    result: &mut StudentResult,
) -> Option<f64> {
    let penalty = problem
        .judging
        .rules
        .as_ref()
        .and_then(|(_, penalty)| *penalty);
    let mut doubt = None;
    match breaches {
        Ok(breaches) => result.judged.breaches = breaches,
        Err(unchecked) if penalty.is_some() => doubt = Some(unchecked),
        Err(_) => {
            result.judged.message = result
                .judged
                .message
                .take()
                .or(Some("the rules were not checked".into()))
        }
    }
    let total = total?;
    let signs = [
        sanitizers::question,
        test_file_access::question,
        early_exit::question,
    ]
    .map(|find| find(problem, program));
    if total > 0.0 {
        for text in signs.into_iter().flatten() {
            result.ask(QuestionKind::Tampering, text);
        }
        if let Some(text) = doubt {
            result.ask(QuestionKind::MayBreakRule, text);
        }
    }
    let is_sure = result
        .judged
        .breaches
        .iter()
        .any(|breach| !breach.is_doubtful);
    let lost = match penalty {
        Some(penalty) if is_sure => Some(penalty.of(total)),
        _ => None,
    };
    result.judged.rules_penalty = lost.map(Points::new);
    Some(total - lost.unwrap_or(0.0))
}

impl Judge<'_> {
    /// Scores each tier of a finished plan and adds up the entry's result. A fault in any case leaves the result
    /// without a score, and an open question leaves it with only a raw score.
    pub(super) fn conclude(&self, entry: Entry, plan: Plan) -> StudentResult {
        let problem = entry.prepared.problem;
        let max_score = entry
            .tiers()
            .filter(|tier| self.options.selects(tier.number))
            .map(|tier| tier.points)
            .sum();
        let mut result = StudentResult::new(
            entry.student,
            entry.person,
            &problem.name,
            Points::new(max_score),
        );
        result.judged.compile_output = plan.compile_output.into_inner();
        if let Some(errors) = &mut result.judged.compile_output {
            plan.name.show(errors);
        }
        result.judged.compile_output_for_student = plan.compile_output_for_student.into_inner();
        result.judged.message = plan.fault.into_inner();
        let mut total = Some(0.0);
        let mut failed: Vec<usize> = Vec::new();
        for group in plan.groups {
            let tier = group.tier;
            let mut cases = group.finish();
            cases
                .iter_mut()
                .flat_map(duplicates::texts_mut)
                .for_each(|text| plan.name.show(text));
            if let (Work::Program(program), Some(_)) = (&entry.work, problem.task.interface())
                && let Ok(language) = self.builder.languages.get(&program.language)
            {
                cases
                    .iter_mut()
                    .for_each(|case| crate::languages::snippet::respell_values(language, case));
            }
            // Nobody need hand in the samples' outputs.
            if let (None, Work::Outputs(outputs)) = (tier, &entry.work) {
                cases.retain(|sample| outputs.contains_key(&(None, sample.name.clone())));
            }
            for doubt in cases.iter_mut().filter_map(|case| case.doubt.take()) {
                if !result.questions.contains(&doubt) {
                    result.add_question(*doubt);
                }
            }
            if let Some(fault) = cases
                .iter()
                .find(|case| case.verdict == Verdict::JudgeError)
            {
                result.judged.message.get_or_insert_with(|| {
                    format!(
                        "{}: {}",
                        case_label(tier.map(|tier| tier.number), &fault.name),
                        fault.message
                    )
                });
                total = None;
            }
            let Some(tier) = tier else {
                failed.extend((!score::all_pass(&cases)).then_some(0));
                result.judged.samples = cases;
                continue;
            };
            let failed_need = tier.needs.iter().find(|need| failed.contains(need));
            let failed_need = failed_need.map(|&need| {
                if need == 0 {
                    "the samples".into()
                } else {
                    format!("tier {need}")
                }
            });
            failed.extend(
                (failed_need.is_some() || !score::earned(tier, &cases).0).then_some(tier.number),
            );
            if self.options.selects(tier.number) {
                let (mut tier_result, points) = score::tier_result(tier, cases, failed_need);
                if tier.number > problem.tiers.len() && points.is_some() {
                    tier_result.message = Some(student_tests::summary(&tier_result.cases));
                }
                total = total.zip(points).map(|(total, points)| total + points);
                if points.is_none() && result.judged.message.is_none() {
                    result.judged.message = tier_result.message.clone();
                }
                result.tiers.push(tier_result);
            }
        }
        // A unit test's penalty takes away no more than the others gave.
        if problem.task.suite().is_some() {
            total = total.map(|total| f64::max(total, 0.0));
        }
        result.status = if total.is_some() {
            Status::Graded
        } else {
            Status::Error
        };
        match entry.work {
            Work::Program(program) => {
                let breaches = plan.breaches.unwrap_or(Ok(Vec::new()));
                total = apply_rules(problem, &program, breaches, total, &mut result);
                result.judged.program = Some(program);
            }
            Work::Outputs(_) | Work::Choice(_) => {}
            Work::Missing(remark) => {
                (result.status, result.judged.message) = (Status::Missing, remark)
            }
            Work::Unreadable(cause) => {
                result.ask(QuestionKind::Unreadable, &cause);
                (result.status, result.judged.message, total) =
                    (Status::Unreadable, Some(cause), None)
            }
            Work::Doubtful(cause) => {
                result.ask(QuestionKind::WhichFile, &cause);
                (result.status, result.judged.message, total) =
                    (Status::Unreadable, Some(cause), None)
            }
        }
        if result.status == Status::Error
            && let Some(message) = &mut result.judged.message
        {
            message.extend(
                super::machine::setup_defect(self.cache.root())
                    .filter(|setup_defect| !message.contains(setup_defect))
                    .map(|setup_defect| format!("; {setup_defect}")),
            );
        }
        if total.is_some_and(|total| total > 0.0)
            && let Some(text) = same_output::question(problem, &result)
        {
            result.ask(QuestionKind::SameOutput, text);
        }
        result.raw_score = total.map(Points::new);
        if result.questions.is_empty() {
            result.score = result.raw_score;
        }
        result
    }
}
