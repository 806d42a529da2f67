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
mod groups;
mod inputs;
pub mod lookup;
pub mod marks;
mod new_cases;
mod owners;
mod pairing;
pub mod plan;
mod publish;
pub mod questions;
mod reconcile;
mod remembered;
mod second_look;
mod shard;
pub mod similar;
mod slurm;
mod tasks;
#[cfg(test)]
mod tests;
pub mod weak_tests;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    Report, Workspace,
    cache::{Key, replace_file},
    course::{Assignment, Course, Edit, FILE, Flags},
    error::{AtPath, Result, usage},
    grading::{Grading, Settings},
    model::{Event, Shard},
    problem::Loading,
    report::Store,
    submission::Reader,
};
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
    Workspace::select(&course.root, &assignment.problems, &loading)
}

/// A new assignment is written once its files are known to be readable, and before any shard needs it.
fn start_assignment(plan: &Plan, report: &mut Report, grading: &Grading) -> Result<()> {
    let Some(edit @ Edit::NewAssignment { name, .. }) = &plan.edit else {
        return Ok(());
    };
    if report.partial {
        report.warnings.push(format!(
            "a trial writes nothing to {FILE}, so there is no assignment {name} yet"
        ));
        return Ok(());
    }
    grading.tell(Event::Note(plan.course.save(edit)?));
    let shares = |other: &&Assignment| {
        other.name != plan.assignment.name
            && plan
                .assignment
                .hand_ins
                .iter()
                .any(|path| plan.course.lists(&other.hand_ins, path))
    };
    if let Some(other) = plan
        .course
        .assignments
        .iter()
        .find(shares)
        .and_then(|other| other.name.as_ref())
    {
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
    start_assignment(plan, &mut report, grading)?;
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

pub fn grade(root: &Path, request: &Request, mut settings: Settings) -> Result<Graded> {
    if request.flags.adds && matches!(request.spread, Spread::Shard { into: None, .. }) {
        return Err(usage!(
            "--add: a shard cannot add hand-ins; list the download under `hand_ins` in {FILE}, or name all downloads"
        ));
    }
    let mut plan = Plan::of(root, request)?;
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
    let (report, tally) = judged(&plan, request, &grading)?;
    plan.standing = None;
    let add_hand_ins = || match &plan.edit {
        Some(edit @ Edit::MoreHandIns { .. }) => plan
            .course
            .save(edit)
            .map(|words| grading.tell(Event::Note(words))),
        _ => Ok(()),
    };
    let mut published = publish::publish(
        &plan.out,
        report,
        &Manner {
            replaces: request.replaces,
            could_add: plan.could_add,
            before_commit: Some(&add_hand_ins),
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
    if request.flags.adds && published.report.partial {
        published
            .attention
            .push("the hand-ins were NOT added; once the above is settled, add them again".into());
    }
    if plan.assignment.name.is_none()
        && request.flags.late_penalty.is_some()
        && !published.report.partial
    {
        grading.tell(Event::Note(format!("Only class.json remembers the late penalty. Add --assignment NAME to keep it in {FILE}, for you and any other TA.")));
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
    if let Some(name) = name.filter(|&name| own != Some(name)) {
        return Err(usage!(
            "--assignment {name}: these are the shards of {}; name {name}'s own",
            own.unwrap_or("a batch without an assignment")
        ));
    }
    let course = Course::read(root)?;
    let (folder, _) = plan::standing(&course, own, out)?;
    let assignment = own.and_then(|name| course.named(name));
    // Shards from elsewhere are of files that this machine need not have, unless it holds the assignment.
    let changes = assignment.filter(|_| !merged.partial).map(|_| {
        freshness::Standing {
            course: &course,
            assignment,
            class: &merged,
        }
        .changes()
    });
    let mut published = publish::publish(
        &folder,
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
    /// takes the only assignment of `course.toml`, or else `submissions/`. A batch that does not stand is
    /// an error. `launcher` is as for [`Workspace::grade`].
    pub fn grade_class(&self, assignment: Option<&str>, launcher: &Path) -> Result<Report> {
        let request = Request {
            flags: Flags {
                assignment: assignment.map(Into::into),
                ..Flags::default()
            },
            ..Request::default()
        };
        Course::read(&self.root)?.find(&request.flags.wanted())?;
        match grade(&self.root, &request, Settings::of_library(launcher))? {
            Graded::Published(published, _) if !published.report.partial => Ok(published.report),
            Graded::Published(published, _) => Err(usage!("{}", published.attention.join("\n"))),
            Graded::Delivered { .. } => Err(usage!("a shard is no class")),
        }
    }
}
