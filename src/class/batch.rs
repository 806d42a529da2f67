//! `grader batch`: takes one batch from its plan, through the judge, to the gradebook.

use std::{
    fs::{File, TryLockError},
    path::Path,
};

use super::{
    BatchOutcome, BatchRequest, Execution, excerpts, explain, gather,
    plan::Plan,
    shard, slurm,
    tasks::{self, Task},
};
use crate::{
    Workspace,
    cache::{Cache, Key, replace_file},
    course::{Assignment, FILE},
    error::{AtPath, Result, usage},
    gradebook::publish::{self, PublishOptions, Published},
    grading::{Grading, Settings},
    model::{Event, Report, Shard, Topic},
    report::Store,
    submission::Reader,
};

/// Writes a new assignment into `course.toml`. That happens once its files are known to be readable, and before any
/// shard needs it.
fn start_assignment(plan: &Plan, report: &mut Report, grading: &Grading) -> Result<()> {
    let name = &plan.assignment.name;
    if report.partial {
        report.warnings.push(Topic::Trial.warning(format!(
            "a trial writes nothing to {FILE}, so there is no assignment {name} yet"
        )));
        return Ok(());
    }
    grading.emit(Event::Note(plan.course.save(&plan.edits)?));
    let shares = |other: &&Assignment| {
        other.name != plan.assignment.name
            && plan
                .assignment
                .hand_ins
                .iter()
                .any(|path| plan.course.lists(&other.hand_ins, path))
    };
    if let Some(Assignment { name: other, .. }) = plan.course.assignments.iter().find(shares) {
        grading.warn(Topic::WrongDownload.warning(format!("{other} reads the same hand-ins as {name}; keep each assignment's download under a name of its own, or {other} cannot be graded again")));
    }
    Ok(())
}

/// Marks the report as a shard's, with a hash of all that the shards of one batch must agree on.
fn as_shard(
    report: &mut Report,
    (index, count): (usize, usize),
    tasks: &[Task],
    request: &BatchRequest,
    grading: &Grading,
) {
    let key = Key::for_this_build().with_debug(&(
        grading.shard_settings(),
        request.explain.is_some(),
        &report.assignment,
    ));
    report.shard = Some(Shard {
        index,
        count,
        class: tasks::with_tasks(key, tasks).finish(),
        is_partial: report.partial,
    });
    report.partial = true;
}

/// Gathers the class and has it judged, without publishing anything. Returns the report, and the judge's tally if the
/// judging was done here.
pub fn judge_class(
    plan: &Plan,
    request: &BatchRequest,
    grading: &Grading,
) -> Result<(Report, Option<(usize, usize)>)> {
    let (judge, prepared) = (grading.judge()?, grading.prepared());
    let reader = Reader {
        zone: plan.assignment.late.zone.clone(),
        ..grading.reader()?
    };
    grading.keep_from_programs(
        plan.assignment
            .hand_ins
            .iter()
            .chain(&plan.assignment.roster)
            .chain([&plan.out])
            .cloned(),
    )?;
    let gathered = gather::gather(plan, request, grading, &reader)?;
    let mut report = gathered.report.clone();
    if plan.is_first_batch {
        start_assignment(plan, &mut report, grading)?;
    }
    let mut tasks = tasks::tasks(&gathered, grading, &judge, plan.assignment.attempt);
    match &request.execution {
        Execution::Here => {}
        &Execution::Shard { index, count, .. } => {
            as_shard(&mut report, (index, count), &tasks, request, grading);
            tasks.retain(|task| shard::shard_of(&task.student.id, count) == index);
        }
        Execution::Slurm { count, sbatch } => {
            as_shard(&mut report, (0, *count), &tasks, request, grading);
            return Ok((shard::merge(slurm::grade(grading, &report, sbatch)?)?, None));
        }
    }
    report.results = tasks::judge(&judge, &prepared, &tasks, &grading.selector());
    report.excerpts =
        excerpts::of_failed_cases(&report, &grading.problems, &grading.workspace.languages);
    if let Some(time) = request.explain {
        explain::add_examples(grading, time, &judge, &prepared, &mut report.results);
    }
    Ok((report, Some(judge.tally())))
}

/// Waits for any other batch of the same assignment, and returns the plan with the lock. The plan is made again after
/// the wait, so that it starts from what that batch wrote. Shards write no grades, and need no lock.
fn plan_in_turn(
    root: &Path,
    request: &BatchRequest,
    settings: &Settings,
) -> Result<(Plan, Option<File>)> {
    let plan = Plan::new(root, request)?;
    if matches!(request.execution, Execution::Shard { .. }) {
        return Ok((plan, None));
    }
    let name = &plan.assignment.name;
    let path = Cache::open(root)?.root().join(format!("{name}.lock"));
    let lock = File::create(&path).writing(&path)?;
    if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        (settings.events)(Event::Note(format!("Waiting for another batch of {name}.")));
        lock.lock().writing(&path)?;
    }
    Ok((Plan::new(root, request)?, Some(lock)))
}

/// Grades the class of the course at `root`, and publishes the result.
pub fn grade(root: &Path, request: &BatchRequest, mut settings: Settings) -> Result<BatchOutcome> {
    if request.flags.adds && matches!(request.execution, Execution::Shard { into: None, .. }) {
        return Err(usage!(
            "--add: a shard cannot add hand-ins; list the download under `hand_ins` in {FILE}, or name all downloads"
        ));
    }
    let (mut plan, _lock) = plan_in_turn(root, request, &settings)?;
    let is_trial = !(plan.departures.is_empty()
        && request.students.is_empty()
        && settings.options.tiers.is_empty());
    if !is_trial && !request.replaces {
        plan.check_dropped(matches!(
            request.execution,
            Execution::Shard { into: None, .. }
        ))?;
    }
    let workspace =
        Workspace::of_assignment(&plan.course, &plan.assignment, request.flags.time_limit)?;
    settings.accept_outputs = plan.assignment.accept_outputs;
    // With Slurm, students' code runs on the nodes, which check for themselves.
    settings.runs_students = !matches!(request.execution, Execution::Slurm { .. });
    let grading = Grading::new(&workspace, settings)?;
    if let Execution::Shard {
        index,
        into: Some(folder),
        ..
    } = &request.execution
    {
        let (report, _) = judge_class(&plan, request, &grading)?;
        replace_file(
            &folder.join(format!("{index}.json")),
            &serde_json::to_vec(&report).writing(folder)?,
        )?;
        return Ok(BatchOutcome::Delivered {
            has_fault: report.has_fault(),
        });
    }
    // An unwritable folder shows before the grading, not after it.
    Store::open(&plan.out)?;
    if let Some(note) = plan.note_on_rules() {
        grading.emit(Event::Note(note));
    }
    let (report, tally) = judge_class(&plan, request, &grading)?;
    plan.standing = None;
    let published = publish_batch(&plan, request, &grading, report)?;
    Ok(BatchOutcome::Published(Box::new(published), tally))
}

/// Hands a judged batch to the gradebook. Its flags go into `course.toml` only if it comes to count.
fn publish_batch(
    plan: &Plan,
    request: &BatchRequest,
    grading: &Grading,
    report: Report,
) -> Result<Published> {
    let save_edits = || {
        if !plan.is_first_batch && !plan.edits.is_empty() {
            grading.emit(Event::Note(plan.course.save(&plan.edits)?));
        }
        Ok(())
    };
    // `grader merge` has no flags, so the rules must be in the file by then.
    if report.shard.as_ref().is_some_and(|shard| !shard.is_partial) {
        save_edits()?;
    }
    let mut published = publish::publish(
        (&plan.course, &plan.assignment),
        &plan.out,
        report,
        &PublishOptions {
            replaces: request.replaces,
            could_add: plan.could_add,
            before_commit: Some(&save_edits),
        },
    )?;
    published.attention.splice(
        0..0,
        published
            .report
            .warnings
            .iter()
            .skip(grading.warnings.len())
            .cloned(),
    );
    if let Some(note) = published.recorded.take() {
        grading.emit(Event::Note(note));
    }
    if request.flags.adds && published.report.partial {
        published.conclusion.push(
            Topic::WrongDownload
                .warning("the hand-ins were NOT added; once the above is settled, add them again"),
        );
    }
    Ok(published)
}
