//! A class's grades: gathers the hand-ins, has them judged, adjusts the scores, and decides what stands.
//! It knows nothing of terminals.

pub mod account;
mod adjust;
mod attempts;
pub mod by_hand;
mod comparison;
mod deadlines;
mod enrol;
mod excerpts;
mod explain;
mod first_batch;
pub mod freshness;
mod gather;
pub mod grades;
mod groups;
mod inputs;
pub mod lookup;
pub mod marks;
mod new_cases;
mod owners;
mod pairing;
mod plan;
mod publish;
pub mod questions;
mod reconcile;
mod second_look;
mod shard;
pub mod similar;
mod slurm;
mod tasks;
#[cfg(test)]
mod tests;
mod upgrade;
mod versions;
pub mod weak_tests;

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    Report, Workspace,
    cache::{Cache, Key, replace_file},
    course::{Assignment, Course, FILE, Flags},
    error::{AtPath, Result, usage},
    grading::{Grading, Settings},
    model::{Event, Shard},
    problem::Loading,
    report::Store,
    submission::Reader,
};
use grades::Grades;
use plan::Plan;
use publish::Manner;
use tasks::Task;

pub use publish::{Published, amend, outdated_exports};

#[derive(Default)]
pub struct Request {
    pub flags: Flags,
    /// All, if empty.
    pub students: Vec<String>,
    /// How long to search for each student's example.
    pub explain: Option<Duration>,
    /// Lets the batch stand whatever it does to the standing grades.
    pub replaces: bool,
    pub spread: Spread,
    pub out: Option<PathBuf>,
}

/// Where the grading happens.
#[derive(Default)]
pub enum Spread {
    #[default]
    Here,
    /// A Slurm task's report goes `into` a folder, and nowhere else.
    Shard {
        index: usize,
        count: usize,
        into: Option<PathBuf>,
    },
    Slurm {
        count: usize,
        sbatch: Vec<String>,
    },
}

pub enum Graded {
    /// With how many cases ran here, and how many results came from the cache.
    Published(Box<Published>, Option<(usize, usize)>),
    /// A Slurm task's shard, which the submitting command publishes.
    Delivered { has_fault: bool },
}

pub fn workspace_of(
    course: &Course,
    assignment: &Assignment,
    time_limit: Option<Duration>,
) -> Result<Workspace> {
    let loading = Loading {
        without_cases: false,
        ignored_methods: assignment.ignore_methods.clone(),
        time_limit,
        problems_at: assignment.at("problems"),
        ignored_at: assignment.at("ignore_methods"),
    };
    let mut workspace = Workspace::select(&course.root, &assignment.problems, &loading)?;
    if assignment.problems.is_empty() {
        let own = course.unassigned(
            workspace
                .problems
                .iter()
                .map(|problem| problem.name.clone()),
        );
        workspace
            .problems
            .retain(|problem| own.contains(&problem.name));
    }
    Ok(workspace)
}

/// A new assignment is written once its files are known to be readable, and before any shard needs it.
fn start_assignment(plan: &Plan, report: &mut Report, grading: &Grading) -> Result<()> {
    let name = &plan.assignment.name;
    if report.partial {
        report.warnings.push(format!(
            "a trial writes nothing to {FILE}, so there is no assignment {name} yet"
        ));
        return Ok(());
    }
    grading.tell(Event::Note(plan.course.save(&plan.edits)?));
    let shares = |other: &&Assignment| {
        other.name != plan.assignment.name
            && plan
                .assignment
                .hand_ins
                .iter()
                .any(|path| plan.course.lists(&other.hand_ins, path))
    };
    if let Some(Assignment { name: other, .. }) = plan.course.assignments.iter().find(shares) {
        grading.warn(format!("{other} reads the same hand-ins as {name}; keep each assignment's download under a name of its own, or {other} cannot be graded again"));
    }
    Ok(())
}

fn as_shard(
    report: &mut Report,
    (index, count): (usize, usize),
    tasks: &[Task],
    request: &Request,
    grading: &Grading,
) {
    let key = Key::of_this_build().with_debug(&(
        grading.manner(),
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

/// The batch's report, and the judge's tally where the judging was done here.
fn judged(
    plan: &Plan,
    request: &Request,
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
    match &request.spread {
        Spread::Here => {}
        &Spread::Shard { index, count, .. } => {
            as_shard(&mut report, (index, count), &tasks, request, grading);
            tasks.retain(|task| shard::shard_of(&task.student.id, count) == index);
        }
        Spread::Slurm { count, sbatch } => {
            as_shard(&mut report, (0, *count), &tasks, request, grading);
            return Ok((shard::merge(slurm::grade(grading, &report, sbatch)?)?, None));
        }
    }
    report.results = tasks::judge(&judge, &prepared, &tasks, &grading.selector());
    report.excerpts = excerpts::of(&report, &grading.problems);
    if let Some(time) = request.explain {
        explain::add_examples(grading, time, &judge, &prepared, &mut report.results);
    }
    Ok((report, Some(judge.tally())))
}

/// Batches of one assignment take turns, so that each starts from what the one before wrote. Shards write no grades.
fn plan_in_turn(
    root: &Path,
    request: &Request,
    settings: &Settings,
) -> Result<(Plan, Option<File>)> {
    let plan = Plan::of(root, request)?;
    if matches!(request.spread, Spread::Shard { .. }) {
        return Ok((plan, None));
    }
    let name = &plan.assignment.name;
    let path = Cache::open(root)?.root().join(format!("{name}.lock"));
    let lock = File::create(&path).writing(&path)?;
    if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        (settings.events)(Event::Note(format!("Waiting for another batch of {name}.")));
        lock.lock().writing(&path)?;
    }
    Ok((Plan::of(root, request)?, Some(lock)))
}

pub fn grade(root: &Path, request: &Request, mut settings: Settings) -> Result<Graded> {
    if request.flags.adds && matches!(request.spread, Spread::Shard { into: None, .. }) {
        return Err(usage!(
            "--add: a shard cannot add hand-ins; list the download under `hand_ins` in {FILE}, or name all downloads"
        ));
    }
    let (mut plan, _lock) = plan_in_turn(root, request, &settings)?;
    let is_trial = !(plan.departures.is_empty()
        && request.students.is_empty()
        && settings.options.tiers.is_empty());
    if !is_trial && !request.replaces {
        plan.check_dropped(matches!(request.spread, Spread::Shard { into: None, .. }))?;
    }
    let workspace = workspace_of(&plan.course, &plan.assignment, request.flags.time_limit)?;
    settings.accept_outputs = plan.assignment.accept_outputs;
    // With Slurm, students' code runs on the nodes, which check for themselves.
    settings.runs_students = !matches!(request.spread, Spread::Slurm { .. });
    let grading = Grading::new(&workspace, settings)?;
    if let Spread::Shard {
        index,
        into: Some(folder),
        ..
    } = &request.spread
    {
        let (report, _) = judged(&plan, request, &grading)?;
        replace_file(
            &folder.join(format!("{index}.json")),
            &serde_json::to_vec(&report).writing(folder)?,
        )?;
        return Ok(Graded::Delivered {
            has_fault: report.has_fault(),
        });
    }
    // An unwritable folder shows before the grading, not after it.
    Store::open(&plan.out)?;
    if let Some(note) = plan.note_on_rules() {
        grading.tell(Event::Note(note));
    }
    let (report, tally) = judged(&plan, request, &grading)?;
    plan.standing = None;
    let save_edits = || {
        if !plan.is_first_batch && !plan.edits.is_empty() {
            grading.tell(Event::Note(plan.course.save(&plan.edits)?));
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
        &Manner {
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
        grading.tell(Event::Note(note));
    }
    if request.flags.adds && published.report.partial {
        published
            .attention
            .push("the hand-ins were NOT added; once the above is settled, add them again".into());
    }
    Ok(Graded::Published(Box::new(published), tally))
}

/// Joins shards, and publishes them as the batch of one machine would be.
pub fn merge(
    root: &Path,
    shards: Vec<PathBuf>,
    name: Option<&str>,
    out: Option<&Path>,
    replaces: bool,
) -> Result<Published> {
    let read = |path: PathBuf| Report::read(&path).map(|report| (path, report));
    let merged = shard::merge(shards.into_iter().map(read).collect::<Result<_>>()?)?;
    let own = merged.assignment_name();
    if let Some(name) = name.filter(|&name| own != name) {
        return Err(usage!(
            "--assignment {name}: these are the shards of {own}; name {name}'s own"
        ));
    }
    let course = grades::open_course(root, out)?;
    // Shards from elsewhere are of files that this machine need not have, unless it holds the assignment.
    let is_stated = course.named(own).is_some();
    let assignment = course.assignment(own).unwrap_or_else(|_| {
        let mut unknown = course.blank_default();
        unknown.name = own.to_owned();
        unknown
    });
    let grades = Grades::of(course, assignment, out)?;
    let changes = (is_stated && !merged.partial).then(|| grades.with(&merged).changes());
    let mut published = publish::publish(
        (&grades.course, &grades.assignment),
        &grades.folder,
        merged,
        &Manner {
            replaces,
            ..Manner::default()
        },
    )?;
    published.attention.splice(
        0..0,
        published
            .report
            .warnings
            .iter()
            .cloned()
            .chain(changes.into_iter().flatten()),
    );
    Ok(published)
}

impl Workspace {
    /// Grades a class and writes its reports, as `grader batch --assignment NAME` does. Without a name, it
    /// takes the only assignment of `course.toml`, or else `default`. A batch that does not stand is
    /// an error. `launcher` is as for [`Workspace::grade`].
    pub fn grade_class(&self, assignment: Option<&str>, launcher: &Path) -> Result<Report> {
        let request = Request {
            flags: Flags {
                assignment: assignment.map(Into::into),
                ..Flags::default()
            },
            ..Request::default()
        };
        grades::open_course(&self.root, None)?.find(&request.flags.wanted())?;
        match grade(&self.root, &request, Settings::of_library(launcher))? {
            Graded::Published(published, _) if !published.report.partial => Ok(published.report),
            Graded::Published(published, _) => Err(usage!("{}", published.attention.join("\n"))),
            Graded::Delivered { .. } => Err(usage!("a shard is no class")),
        }
    }
}
