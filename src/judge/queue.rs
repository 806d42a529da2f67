//! Does the work that many entries' plans still need: first all builds, and then all cases.
//!
//! Each stage is one flat queue over all entries, so that the workers stay busy until its end.

use std::{ops::Range, sync::atomic::Ordering};

use super::{
    Attempt, Entry, Judge, duplicates,
    plan::{Group, Plan},
};
use crate::{
    build::Build,
    model::{Event, Question, QuestionKind, Verdict},
    submission::Work,
};

/// One item of the queue: some cases of one entry and one build, which a single worker runs in order.
struct Unit {
    /// The index of the entry.
    entry: usize,
    sanitizes: bool,
    /// The index of each group, with the range of its cases to run.
    parts: Vec<(usize, Range<usize>)>,
}

/// The values of `sanitizes` for a program's two possible builds. The plain build comes first.
const BUILDS: [bool; 2] = [false, true];

impl<'a> Judge<'a> {
    /// Runs the students' own tests, where those have pending cases. They need no build of the student's program, so
    /// they count even if that fails.
    pub(super) fn run_student_tests(&self, entries: &[Entry<'_, 'a>], plans: &[Plan<'a>]) {
        let pending = entries.iter().zip(plans).filter_map(|(entry, plan)| {
            let problem = entry.prepared.problem;
            let settings = problem.task.student_tests.as_ref()?;
            let mut groups = plan.pending_groups(false).map(|(_, group)| group);
            let group = groups.find(|group| group.number() == Some(settings.tier.number))?;
            let tests = match &entry.work {
                Work::Program(program) => program.tests.as_deref(),
                _ => None,
            };
            Some((problem, settings, tests.unwrap_or_default(), plan, group))
        });
        let pending = Vec::from_iter(pending);
        if pending.is_empty() {
            return;
        }
        self.stage(
            "running students' tests",
            &pending,
            |&(problem, settings, tests, plan, group)| {
                let attempts = self.attempt_bugs(problem, settings, tests);
                let faults = |error| {
                    group
                        .cases
                        .iter()
                        .map(|case| Attempt::fault(case, &error))
                        .collect()
                };
                for (index, attempt) in attempts.unwrap_or_else(faults).into_iter().enumerate() {
                    self.record(plan, group, index, attempt);
                }
            },
        );
    }

    /// Builds each program that has pending cases, and stores the executable, the compiler's errors or a fault in its
    /// plan.
    pub(super) fn build_all(&self, entries: &[Entry<'_, 'a>], plans: &[Plan<'a>]) {
        let needed = entries
            .iter()
            .zip(plans)
            .filter_map(|(entry, plan)| match &entry.work {
                Work::Program(program) if plan.has_pending_cases() => {
                    Some((entry.prepared, program, plan))
                }
                _ => None,
            });
        let needed: Vec<_> = needed.collect();
        let builds = needed
            .iter()
            .map(|&(prepared, program, _)| (&prepared.target, program));
        let ranks = self
            .builder
            .plan_fast_paths(&Vec::from_iter(builds), self.options.jobs);
        let mut ranked = Vec::from_iter(ranks.into_iter().zip(needed));
        ranked.sort_by(|(a, _), (b, _)| a.cmp(b));
        self.stage("building", &ranked, |&(_, (prepared, program, plan))| {
            let checked = |build| match build {
                Build::Rejected(_) => self.check_driver(prepared, program).map(|()| build),
                ready => Ok(ready),
            };
            for sanitizes in BUILDS
                .into_iter()
                .filter(|&sanitizes| plan.pending_groups(sanitizes).next().is_some())
            {
                let built = {
                    let _shared_lock = self.lock_shared();
                    let target = prepared.target_for(sanitizes);
                    let built = self.builder.build(target, program, self.options.use_cache);
                    built.and_then(checked)
                };
                match built {
                    Ok(Build::Ready(executable)) => {
                        drop(plan.executable(sanitizes).set(executable))
                    }
                    Ok(Build::Rejected(mut errors)) => {
                        plan.name.hide(&mut errors);
                        if plan.executable(false).get().is_some() {
                            return plan.fail(&crate::error::fault!(
                                "the code builds, but not with the sanitizers:\n{errors}"
                            ));
                        }
                        plan.record_for_pending(Verdict::CompileError, "");
                        if let Some(for_student) =
                            self.compile_output_for_student(prepared, program, &errors)
                        {
                            let _ = plan.compile_output_for_student.set(for_student);
                        }
                        let _ = plan.compile_output.set(errors);
                    }
                    Err(error) => plan.fail(&error),
                }
            }
        });
        self.builder.stop_fast_paths();
    }

    /// Divides the pending cases into units. A unit is normally one case. A suite, or a program that runs in a shared
    /// process, is one unit as a whole. With fewer programs than workers, a shared process takes one tier at a time.
    fn units(&self, entries: &[Entry<'_, 'a>], plans: &[Plan<'a>]) -> Vec<Unit> {
        let are_few =
            plans.iter().filter(|plan| plan.has_pending_cases()).count() < self.options.jobs;
        let mut units = Vec::new();
        for (entry, (Entry { prepared, .. }, plan)) in entries.iter().zip(plans).enumerate() {
            for sanitizes in BUILDS
                .into_iter()
                .filter(|&sanitizes| plan.pending_groups(sanitizes).next().is_some())
            {
                let (groups, unit) = (plan.pending_groups(sanitizes), |parts| Unit {
                    entry,
                    sanitizes,
                    parts,
                });
                let whole = |(index, group): (usize, &Group)| (index, 0..group.cases.len());
                let shares = plan.executable(sanitizes).get().is_some_and(|executable| {
                    self.uses_shared_process(prepared, executable.language)
                });
                if prepared.kind.runs_together() || shares && !are_few {
                    units.push(unit(groups.map(whole).collect()));
                } else if shares {
                    units.extend(groups.map(|group| unit(vec![whole(group)])));
                } else {
                    units.extend(groups.flat_map(|(index, group)| {
                        group
                            .pending_cases()
                            .map(move |case| unit(vec![(index, case..case + 1)]))
                    }));
                }
            }
        }
        units
    }

    /// Stores an attempt's result in the plan, and also in the cache unless the machine may have caused it.
    fn record(
        &self,
        plan: &Plan,
        group: &Group,
        index: usize,
        Attempt { mut result, run }: Attempt,
    ) {
        duplicates::texts_mut(&mut result).for_each(|text| plan.name.hide(text));
        if run.is_unconfirmed && group.tier.is_some() && result.verdict != Verdict::JudgeError {
            const BUSY: &str = "a case was a little too slow while the machine was busy; grade again when it is quiet";
            result.doubt = Some(Question::new(QuestionKind::BusyMachine, BUSY).into());
        }
        // Outputs that were handed in have no key.
        if !plan.key.is_empty() && result.verdict != Verdict::JudgeError && !run.is_unconfirmed {
            self.cache
                .remember(&plan.key, &group.cases[index].key, &result);
        }
        group.record(index, result);
        self.ran.fetch_add(1, Ordering::Relaxed);
    }

    /// Runs a unit whose kind of test takes all cases at once, as a suite does.
    fn run_together(&self, entry: &Entry<'_, 'a>, plan: &Plan<'a>, unit: &Unit) {
        let groups = unit.parts.iter().map(|(group, _)| &plan.groups[*group]);
        let pending = Vec::from_iter(
            groups.flat_map(|group| group.pending_cases().map(move |index| (group, index))),
        );
        let cases = Vec::from_iter(pending.iter().map(|(group, index)| &group.cases[*index]));
        if let Some((executable, first)) = plan.executable(unit.sanitizes).get().zip(cases.first())
        {
            let attempts = entry
                .prepared
                .kind
                .attempt_together(self.job(entry.prepared, executable, first), &cases);
            let mut attempts: Vec<Attempt> = attempts.unwrap_or_else(|error| {
                cases
                    .iter()
                    .map(|case| Attempt::fault(case, &error))
                    .collect()
            });
            if let Work::Program(program) = &entry.work {
                self.disclose_open_tests(entry.prepared, program, &cases, &mut attempts);
            }
            for ((group, index), attempt) in pending.into_iter().zip(attempts) {
                self.record(plan, group, index, attempt);
            }
        }
        (self.events)(Event::Stepped(
            unit.parts.iter().map(|(_, cases)| cases.len()).sum(),
        ));
    }

    /// Runs a unit's cases one after another.
    fn run_one_by_one(&self, entry: &Entry<'_, 'a>, plan: &Plan<'a>, unit: &Unit) {
        let executable = plan.executable(unit.sanitizes).get();
        let mut runner = executable.map(|executable| self.runner(entry.prepared, executable));
        for (group, cases) in unit
            .parts
            .iter()
            .map(|(group, cases)| (&plan.groups[*group], cases))
        {
            runner.iter_mut().for_each(super::Runner::resume_sharing);
            for index in cases.clone() {
                let case = &group.cases[index];
                let attempt = match (&mut runner, &entry.work) {
                    _ if !group.is_pending(index) => None,
                    (Some(runner), _) => Some(runner.attempt(case)),
                    (None, Work::Outputs(outputs)) => {
                        Some(self.attempt_output(entry.prepared, outputs, group.number(), case))
                    }
                    (None, _) => None,
                };
                if let Some(attempt) = attempt {
                    self.record(plan, group, index, attempt);
                }
                (self.events)(Event::Stepped(1));
            }
        }
    }

    /// Runs the pending cases of all plans, and stores their results.
    pub(super) fn run_all(&self, entries: &[Entry<'_, 'a>], plans: &[Plan<'a>]) {
        let units = self.units(entries, plans);
        let steps = units
            .iter()
            .flat_map(|unit| &unit.parts)
            .map(|(_, cases)| cases.len())
            .sum();
        (self.events)(Event::Started {
            stage: "running",
            steps,
        });
        self.in_parallel(&units, |unit| {
            let (entry, plan) = (&entries[unit.entry], &plans[unit.entry]);
            if entry.prepared.kind.runs_together() {
                self.run_together(entry, plan, unit);
            } else {
                self.run_one_by_one(entry, plan, unit);
            }
        });
        (self.events)(Event::Finished);
    }
}
