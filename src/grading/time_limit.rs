//! Derives the time limit of a problem that states none, as Kattis packages may, by timing its accepted solutions.

use std::time::Duration;

use super::Grading;
use crate::{
    error::{Result, fault, usage},
    judge::{Entry, Options, Prepared},
    model::{Person, QuestionKind, Status, StudentResult, Verdict},
    problem::{Problem, Solution, TimeRule},
    submission::Work,
};

/// How long a package's own solutions may take while its time limit is being worked out.
const DERIVING_LIMIT: Duration = Duration::from_secs(60);

impl Grading<'_> {
    /// Works out the time limit of a problem that states none, from the times of its own solutions.
    pub(super) fn settle_time_limit(&mut self, problem: &mut Problem) -> Result<()> {
        if let Some(rule) = problem.allowance.derive_time.take() {
            problem.allowance.limits.time = DERIVING_LIMIT;
            // Loaded without its cases, it has nothing to be timed on.
            if !problem.tiers.is_empty() {
                let (time, left_out) = self.derive_time_limit(problem, rule)?;
                problem.allowance.limits.time = time;
                if !left_out.is_empty() {
                    let doubt = format!(
                        "the time limit of {} s was derived without {}, which cannot be timed here; put the limit in .timelimit",
                        time.as_secs_f64(),
                        left_out.join(", ")
                    );
                    self.warnings.push(
                        QuestionKind::ProblemSetting.warning(format!("{}: {doubt}", problem.name)),
                    );
                    problem.allowance.time_doubt = Some(doubt);
                }
            }
        }
        Ok(())
    }

    /// Returns the limit, and the names of the solutions that should have counted and could not be timed. The runs are
    /// always cached, so that the limit is the same from one command to the next.
    fn derive_time_limit(
        &self,
        problem: &Problem,
        rule: TimeRule,
    ) -> Result<(Duration, Vec<String>)> {
        let options = Options {
            use_cache: true,
            ..self.staff_options()
        };
        let (judge, prepared) = (self.judge_with(options)?, Prepared::new(problem));
        let timed = || {
            problem
                .staff_programs
                .solutions
                .iter()
                .filter(|solution| solution.sets_time_limit)
        };
        let entry = |solution: &Solution| {
            let program = judge
                .program_of(problem, solution)
                .ok()
                .filter(|program| judge.can_run(program))?;
            let (student, work) = (solution.name.clone(), Work::Program(program));
            Some(Entry {
                student,
                person: Person::default(),
                prepared: &prepared,
                work,
            })
        };
        let results = judge.grade(timed().filter_map(entry).collect());
        let (place, fix) = (
            problem.folder.display(),
            "put a number of seconds in .timelimit, or give --time-limit",
        );
        if let Some(failed) = results.iter().find(|result| result.status == Status::Error) {
            return Err(fault!(
                "{place}: the time limit cannot be worked out: {}",
                failed.judged.message.as_deref().unwrap_or_default()
            ));
        } else if !results.iter().any(StudentResult::is_flawless) {
            return Err(usage!(
                "{place}: there is no time limit, and no accepted solution that passes here to derive it from; {fix}"
            ));
        }
        let has_finished = |result: &&StudentResult| {
            result.cases().all(|(_, case)| {
                ![Verdict::TimeLimit, Verdict::CompileError].contains(&case.verdict)
            })
        };
        let finished: Vec<&StudentResult> = results.iter().filter(has_finished).collect();
        let slowest = finished
            .iter()
            .flat_map(|result| result.cases())
            .filter_map(|(_, case)| case.time_ms)
            .max();
        let names = timed().map(|solution| solution.name.clone());
        let left_out = names
            .filter(|name| finished.iter().all(|result| result.student != *name))
            .collect();
        Ok((
            rule.limit_for(Duration::from_millis(slowest.unwrap_or(0))),
            left_out,
        ))
    }
}
