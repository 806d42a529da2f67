//! Grades a list of entries whose programs are already chosen.
//!
//! It makes a [`Plan`] for each entry, fills in the results that the cache has, passes the rest to the queue, and
//! concludes each entry's result.

use std::{collections::HashMap, sync::atomic::Ordering};

use super::{
    Judge, Prepared,
    duplicates::IrrelevantFileName,
    layout, missing_return, notebooks,
    plan::{Group, Plan},
    settings,
};
use crate::{
    error::Result,
    model::{CaseResult, Person, Program, StudentResult, Verdict},
    problem::{Case, Problem, Tier},
    submission::Work,
};

/// One student's work on one problem.
pub struct Entry<'e, 'a> {
    pub student: String,
    pub person: Person,
    pub prepared: &'e Prepared<'a>,
    pub work: Work,
}

/// Which of a problem's cases to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Cases {
    /// The selected tiers, with the samples.
    Selected,
    /// The cases for a trial of possible main files: the samples, or else the first case, whatever tiers are selected.
    /// The result lists them as its samples.
    Trial,
}

impl<'a> Entry<'_, 'a> {
    /// The tiers that this work is scored on. A solution of the staff's comes with no tests of its own.
    pub(super) fn tiers(&self) -> impl Iterator<Item = &'a Tier> + use<'a> {
        let problem = self.prepared.problem;
        let count = match &self.work {
            Work::Program(Program { tests: None, .. }) => problem.tiers.len(),
            _ => usize::MAX,
        };
        problem.scored_tiers().take(count)
    }
}

impl<'a> Judge<'a> {
    /// Returns the groups of cases to run: the selected tiers and the tiers that they need. The samples are included if
    /// all tiers are selected, or if a selected tier needs them.
    fn groups(&self, entry: &Entry<'_, 'a>, cases: Cases) -> Vec<Group<'a>> {
        let problem = entry.prepared.problem;
        if cases == Cases::Trial {
            let first = problem
                .tiers
                .first()
                .and_then(|tier| tier.cases.get(..1))
                .unwrap_or_default();
            return vec![Group::new(
                None,
                if problem.samples.is_empty() {
                    first
                } else {
                    &problem.samples
                },
                !self.options.all_cases,
            )];
        }
        let mut wanted: Vec<usize> = (0..=entry.tiers().count())
            .filter(|&number| self.options.selects(number))
            .collect();
        for tier in problem.tiers.iter().rev() {
            if wanted.contains(&tier.number) {
                wanted.extend(&tier.needs);
            }
        }
        let all = [(None, &problem.samples)]
            .into_iter()
            .chain(entry.tiers().map(|tier| (Some(tier), &tier.cases)));
        let group = |(tier, cases): (Option<&'a Tier>, &'a Vec<Case>)| {
            Group::new(
                tier,
                cases,
                !self.options.all_cases
                    && problem.task.suite().is_none()
                    && tier.is_some_and(|tier| tier.scoring.is_all_or_nothing()),
            )
        };
        all.filter(|(tier, _)| wanted.contains(&tier.map_or(0, |tier| tier.number)))
            .map(group)
            .collect()
    }

    /// Returns the cache key of a program's case results. It covers the problem's rules, the build, whether processes
    /// are reused, and the checkers.
    pub(super) fn results_key(&self, prepared: &Prepared<'a>, program: &Program) -> Result<String> {
        let language = self.builder.languages.get(&program.language)?;
        let reuses_processes =
            self.uses_shared_process(prepared, language) || self.uses_fork_server(language);
        let key = prepared
            .rules
            .clone()
            .with(self.builder.key(&prepared.target, program)?)
            .with_debug(&(reuses_processes, &program.tests));
        Ok(self
            .checkers(prepared)?
            .iter()
            .fold(key, |key, checker| key.with(&checker.key))
            .finish())
    }

    /// Makes an entry's plan, with every result that is known without running: from the cache, from a fault, or because
    /// the problem does not accept the program.
    fn plan(&self, entry: &Entry<'_, 'a>, cases: Cases) -> Plan<'a> {
        let problem = entry.prepared.problem;
        let mut plan = Plan::default();
        if matches!(entry.work, Work::Program(_) | Work::Outputs(_)) {
            plan.groups = self.groups(entry, cases);
        }
        let Work::Program(program) = &entry.work else {
            return plan;
        };
        if let Some(fault) = problem.task.suite().and_then(|suite| suite.fault.as_ref()) {
            plan.fail(fault);
            return plan;
        }
        plan.breaches = (cases == Cases::Selected).then(|| self.breaches(entry.prepared, program));
        if let Some(reason) = self.reason_to_reject(problem, program) {
            plan.record_for_pending(Verdict::CompileError, "");
            let _ = plan.compile_output.set(reason);
            return plan;
        }
        plan.name = IrrelevantFileName::find(program, problem);
        let language = self.builder.languages.get(&program.language);
        plan.can_sanitize =
            language.is_ok_and(|language| entry.prepared.target_for(true).sanitizes(language));
        match self.results_key(entry.prepared, &plan.name.with_placeholder(program)) {
            Ok(key) => plan.key = key,
            Err(error) => plan.fail(&error),
        }
        if self.options.use_cache && plan.fault.get().is_none() {
            let known = self.cache.results::<CaseResult>(&plan.key);
            for group in &plan.groups {
                for (index, result) in group
                    .pending_cases()
                    .filter_map(|index| Some((index, known.get(&group.cases[index].key)?)))
                {
                    group.record(index, result.clone());
                    self.reused.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
        plan
    }

    /// Returns the reason why the problem does not accept this program, if its language is not allowed or its code is
    /// too large.
    fn reason_to_reject(&self, problem: &Problem, program: &Program) -> Option<String> {
        let language = self.builder.languages.get(&program.language).ok()?;
        let size: usize = program.files.iter().map(|file| file.text.len()).sum();
        if !language.is_allowed_in(problem) {
            return Some(format!(
                "this problem takes {}, not {}",
                problem.task.languages.join(", "),
                language.name
            ));
        }
        problem
            .task
            .code_limit_kib
            .filter(|kib| size as u64 > kib * 1024)
            .map(|kib| format!("the code is over this problem's limit of {kib} KiB"))
    }

    /// Builds and runs the entries on these cases, and returns one result for each, in the same order.
    pub(super) fn grade_cases(
        &self,
        entries: Vec<Entry<'_, 'a>>,
        cases: Cases,
    ) -> Vec<StudentResult> {
        if entries.is_empty() {
            return Vec::new();
        }
        let mut plans = self.in_parallel(&entries, |entry| self.plan(entry, cases));
        let mut first_with_key = HashMap::new();
        for (index, (entry, plan)) in entries
            .iter()
            .zip(&mut plans)
            .enumerate()
            .filter(|(_, (_, plan))| !plan.key.is_empty())
        {
            plan.duplicate_of = Some(
                *first_with_key
                    .entry((&entry.prepared.problem.name, plan.key.clone()))
                    .or_insert(index),
            )
            .filter(|&first| first != index);
        }
        self.run_student_tests(&entries, &plans);
        self.build_all(&entries, &plans);
        self.run_all(&entries, &plans);
        for plan in &plans {
            if let Some(original) = plan.duplicate_of {
                plan.copy_from(&plans[original]);
            }
        }
        let problems = Vec::from_iter(entries.iter().map(|entry| entry.prepared));
        let mut results: Vec<StudentResult> = entries
            .into_iter()
            .zip(plans)
            .map(|(entry, plan)| {
                let problem = entry.prepared.problem;
                let mut result = self.conclude(entry, plan);
                let program = result.judged.program.as_ref();
                let language =
                    program.and_then(|program| self.builder.languages.get(&program.language).ok());
                if let Some(question) =
                    language.and_then(|language| layout::question(problem, &result, language))
                {
                    result.add_question(question);
                }
                settings::ask_about(problem, language, &mut result);
                notebooks::finish(problem, &mut result);
                result
            })
            .collect();
        if cases == Cases::Selected {
            let graded = Vec::from_iter(problems.into_iter().zip(&results));
            let lines = self.in_parallel(&graded, |(problem, result)| {
                self.missing_return(problem, result)
            });
            for (result, line) in results.iter_mut().zip(lines) {
                if let Some(line) = line {
                    missing_return::explain(result, line);
                }
            }
        }
        results
    }
}
