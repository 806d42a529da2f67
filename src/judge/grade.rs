//! Grades many submissions through one flat queue: first the builds that are needed, then the cases.

use std::{collections::HashMap, ops::Range, sync::atomic::Ordering};

use super::{
    Attempt, Judge, Prepared,
    plan::{Group, Plan},
    score,
    twins::{self, OwnName},
};
use crate::{
    error::Result,
    language::Build,
    model::{Event, Person, Points, Program, Status, StudentResult, Verdict, case_label},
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

#[derive(Clone, Copy, PartialEq)]
pub enum Cases {
    /// The selected tiers, with the samples.
    Selected,
    /// The samples, or else the first case, whatever is selected. The result has them as its samples.
    Evidence,
}

/// Some cases of one entry, which one worker takes in order: for each group, which of its cases.
type Unit = (usize, Vec<(usize, Range<usize>)>);

impl<'a> Judge<'a> {
    /// The selected tiers and those that they need. Samples run unless tiers were picked.
    fn groups(&self, problem: &'a Problem, cases: Cases) -> Vec<Group<'a>> {
        if cases == Cases::Evidence {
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
        let mut wanted: Vec<usize> = (0..=problem.tiers.len())
            .filter(|&number| self.options.selects(number))
            .collect();
        for tier in problem.tiers.iter().rev() {
            if wanted.contains(&tier.number) {
                wanted.extend(&tier.needs);
            }
        }
        let all = [(None, &problem.samples)]
            .into_iter()
            .chain(problem.tiers.iter().map(|tier| (Some(tier), &tier.cases)));
        let group = |(tier, cases): (Option<&'a Tier>, &'a Vec<Case>)| {
            Group::new(
                tier,
                cases,
                !self.options.all_cases
                    && tier.is_some_and(|tier| tier.scoring.is_all_or_nothing()),
            )
        };
        all.filter(|(tier, _)| wanted.contains(&tier.map_or(0, |tier| tier.number)))
            .map(group)
            .collect()
    }

    fn results_key(&self, prepared: &Prepared<'a>, program: &Program) -> Result<String> {
        let shares = self.shares(prepared, self.builder.languages.get(&program.language)?);
        let key = prepared
            .rules
            .clone()
            .with(self.builder.key(&prepared.target, program)?)
            .with_debug(&shares);
        Ok(self
            .checkers(prepared)?
            .iter()
            .fold(key, |key, checker| key.with(&checker.key))
            .finish())
    }

    fn plan(&self, entry: &Entry<'_, 'a>, cases: Cases) -> Plan<'a> {
        let problem = entry.prepared.problem;
        let mut plan = Plan::default();
        if matches!(entry.work, Work::Program(_) | Work::Outputs(_)) {
            plan.groups = self.groups(problem, cases);
        }
        let Work::Program(program) = &entry.work else {
            return plan;
        };
        if let Some(words) = self.refusal(problem, program) {
            plan.settle_all(Verdict::CompileError, "");
            let _ = plan.compile_output.set(words);
            return plan;
        }
        plan.name = OwnName::of(program, !problem.task.lib.is_empty());
        match self.results_key(entry.prepared, &plan.name.nameless(program)) {
            Ok(key) => plan.key = key,
            Err(error) => plan.fail(&error),
        }
        if self.options.use_cache && plan.fault.get().is_none() {
            let known = self.cache.results(&plan.key);
            for group in &plan.groups {
                for (index, result) in group
                    .open_cases()
                    .filter_map(|index| Some((index, known.get(&group.cases[index].key)?)))
                {
                    group.record(index, result.clone());
                    self.reused.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
        plan
    }

    /// The problem's rules on languages and code size.
    fn refusal(&self, problem: &Problem, program: &Program) -> Option<String> {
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

    fn build_all(&self, entries: &[Entry<'_, 'a>], plans: &[Plan<'a>]) {
        let needed = entries
            .iter()
            .zip(plans)
            .filter_map(|(entry, plan)| match &entry.work {
                Work::Program(program) if plan.has_open_cases() => {
                    Some((entry.prepared, program, plan))
                }
                _ => None,
            });
        let needed: Vec<_> = needed.collect();
        self.builder.expect(
            &needed
                .iter()
                .map(|&(_, program, _)| program)
                .collect::<Vec<_>>(),
        );
        self.stage("building", &needed, |&(prepared, program, plan)| {
            let _beside_others = self.floor.read();
            let built = self
                .builder
                .build(&prepared.target, program, self.options.use_cache);
            let checked = |build| match build {
                Build::Rejected(_) => self.check_driver(prepared, program).map(|()| build),
                ready => Ok(ready),
            };
            match built.and_then(checked) {
                Ok(Build::Ready(executable)) => drop(plan.executable.set(executable)),
                Ok(Build::Rejected(mut words)) => {
                    plan.name.hide(&mut words);
                    plan.settle_all(Verdict::CompileError, "");
                    let _ = plan.compile_output.set(words);
                }
                Err(error) => plan.fail(&error),
            }
        });
        self.builder.expect(&[]);
    }

    /// A case each, except that a shared JVM takes a whole student, or a tier where students are few.
    fn units(&self, entries: &[Entry<'_, 'a>], plans: &[Plan<'a>]) -> Vec<Unit> {
        let are_few = plans.iter().filter(|plan| plan.has_open_cases()).count() < self.options.jobs;
        let mut units = Vec::new();
        for (number, (entry, plan)) in entries
            .iter()
            .zip(plans)
            .enumerate()
            .filter(|(_, (_, plan))| plan.has_open_cases())
        {
            let groups = plan
                .groups
                .iter()
                .enumerate()
                .filter(|(_, group)| group.open_cases().next().is_some());
            let whole = |(index, group): (usize, &Group)| (index, 0..group.cases.len());
            match plan
                .executable
                .get()
                .is_some_and(|executable| self.shares(entry.prepared, executable.language))
            {
                true if are_few => units.extend(groups.map(|group| (number, vec![whole(group)]))),
                true => units.push((number, groups.map(whole).collect())),
                false => units.extend(groups.flat_map(|(index, group)| {
                    group
                        .open_cases()
                        .map(move |case| (number, vec![(index, case..case + 1)]))
                })),
            }
        }
        units
    }

    fn run_unit(&self, entry: &Entry<'_, 'a>, plan: &Plan<'a>, parts: &[(usize, Range<usize>)]) {
        let mut runner = plan
            .executable
            .get()
            .map(|executable| self.runner(entry.prepared, executable));
        for (group, cases) in parts
            .iter()
            .map(|(group, cases)| (&plan.groups[*group], cases))
        {
            runner.iter_mut().for_each(super::Runner::share_again);
            for index in cases.clone() {
                let case = &group.cases[index];
                let attempt = match (&mut runner, &entry.work) {
                    _ if !group.is_open(index) => None,
                    (Some(runner), _) => Some(runner.attempt(case)),
                    (None, Work::Outputs(outputs)) => {
                        Some(self.attempt_output(entry.prepared, outputs, group.number(), case))
                    }
                    (None, _) => None,
                };
                if let Some(Attempt { mut result, run }) = attempt {
                    twins::texts_of(&mut result).for_each(|text| plan.name.hide(text));
                    if run.is_unconfirmed && !self.has_warned.swap(true, Ordering::Relaxed) {
                        (self.events)(Event::Warning("the machine was busy while some cases timed out, so they are not confirmed; run the command again when it is quiet".into()));
                    }
                    if runner.is_some()
                        && result.verdict != Verdict::JudgeError
                        && !run.is_unconfirmed
                    {
                        self.cache.remember(&plan.key, &case.key, &result);
                    }
                    group.record(index, result);
                    self.ran.fetch_add(1, Ordering::Relaxed);
                }
                (self.events)(Event::Stepped(1));
            }
        }
    }

    /// One result for each entry, in their order.
    pub(super) fn grade_cases(
        &self,
        entries: Vec<Entry<'_, 'a>>,
        cases: Cases,
    ) -> Vec<StudentResult> {
        if entries.is_empty() {
            return Vec::new();
        }
        let mut plans = self.in_parallel(&entries, |entry| self.plan(entry, cases));
        let mut firsts = HashMap::new();
        for (index, (entry, plan)) in entries
            .iter()
            .zip(&mut plans)
            .enumerate()
            .filter(|(_, (_, plan))| !plan.key.is_empty())
        {
            plan.twin = Some(
                *firsts
                    .entry((&entry.prepared.problem.name, plan.key.clone()))
                    .or_insert(index),
            )
            .filter(|&first| first != index);
        }
        self.build_all(&entries, &plans);
        let units = self.units(&entries, &plans);
        let steps = units
            .iter()
            .flat_map(|(_, parts)| parts)
            .map(|(_, cases)| cases.len())
            .sum();
        (self.events)(Event::Started {
            stage: "running",
            steps,
        });
        self.in_parallel(&units, |(entry, parts)| {
            self.run_unit(&entries[*entry], &plans[*entry], parts)
        });
        (self.events)(Event::Finished);
        plans
            .iter()
            .for_each(|plan| plan.twin.iter().for_each(|&twin| plan.copy(&plans[twin])));
        entries
            .into_iter()
            .zip(plans)
            .map(|(entry, plan)| self.conclude(entry, plan))
            .collect()
    }

    fn conclude(&self, entry: Entry, plan: Plan) -> StudentResult {
        let problem = entry.prepared.problem;
        let max_score = problem
            .tiers
            .iter()
            .filter(|tier| self.options.selects(tier.number))
            .map(|tier| tier.points)
            .sum();
        let mut result = StudentResult::new(
            entry.student,
            entry.person,
            &problem.name,
            Points::new(max_score),
        );
        result.compile_output = plan.compile_output.into_inner();
        result
            .compile_output
            .iter_mut()
            .for_each(|words| plan.name.show(words));
        result.message = plan.fault.into_inner();
        let mut total = Some(0.0);
        let mut failed: Vec<usize> = Vec::new();
        for group in plan.groups {
            let tier = group.tier;
            let mut cases = group.finish();
            cases
                .iter_mut()
                .flat_map(twins::texts_of)
                .for_each(|text| plan.name.show(text));
            // Nobody need hand in the samples' outputs.
            if let (None, Work::Outputs(outputs)) = (tier, &entry.work) {
                cases.retain(|sample| outputs.contains_key(&(None, sample.name.clone())));
            }
            if let Some(fault) = cases
                .iter()
                .find(|case| case.verdict == Verdict::JudgeError)
            {
                result.message.get_or_insert_with(|| {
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
                result.samples = cases;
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
                let (tier_result, points) = score::tier_result(tier, cases, failed_need);
                total = total.zip(points).map(|(total, points)| total + points);
                if points.is_none() && result.message.is_none() {
                    result.message = tier_result.message.clone();
                }
                result.tiers.push(tier_result);
            }
        }
        result.status = if total.is_some() {
            Status::Graded
        } else {
            Status::Error
        };
        match entry.work {
            Work::Program(program) => result.program = Some(program),
            Work::Outputs(_) | Work::Choice(_) => {}
            Work::Missing(remark) => (result.status, result.message) = (Status::Missing, remark),
            Work::Unreadable(cause) | Work::Doubtful(cause) => {
                (result.status, result.message, total) = (Status::Unreadable, Some(cause), None)
            }
        }
        if let Some(message) = result
            .message
            .as_mut()
            .filter(|_| result.status == Status::Error)
        {
            message.extend(
                super::machine::ailment(self.cache.root())
                    .filter(|ailment| !message.contains(ailment))
                    .map(|ailment| format!("; {ailment}")),
            );
        }
        result.raw_score = total.map(Points::new);
        result.score = result.raw_score;
        result
    }
}
