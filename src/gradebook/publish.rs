//! Writes a batch's reports, and the new standing grades if it counts, all in one commit. It also words the reason why
//! a batch does not count.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use super::{
    Gradebook,
    comparison::HoldReason,
    history::{self, History},
    open::no_class,
    questions::{self, Answers},
    reconcile::{Batch, Decision, reconcile},
    upgrade,
};
use crate::{
    course::{Assignment, Course, FILE},
    error::Result,
    model::{Change, Report, Topic, Warning},
    report::Store,
    text,
};

/// What was written for a batch, and what the TA is to be told of it.
pub struct Published {
    pub report: Report,
    pub folder: PathBuf,
    /// The scores that had another value before.
    pub moved: Vec<Change>,
    /// What was added to `course.toml` for the next TA.
    pub recorded: Option<String>,
    /// The warnings about what needs a person, with the most serious last.
    pub attention: Vec<Warning>,
    /// Why the batch does not count, if it does not. It is printed last.
    pub conclusion: Vec<Warning>,
    /// Whether the batch was meant to count, and was held back because most students would have lost points.
    pub is_refused: bool,
}

const ADD: &str = "to add them to the class, run the same command with --add";

/// Why a batch was held back, and what to do about it.
fn explain_hold(hold: &HoldReason, report: &Report) -> String {
    let downloads = report
        .problems
        .first()
        .map(|problem| problem.downloads())
        .unwrap_or_default();
    let these = text::listed(downloads.iter().map(|path| {
        path.file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy()
    }));
    match hold {
        HoldReason::OtherHandIns {
            problem,
            spoiled,
            of,
        } => format!(
            "{spoiled} of the {of} students with points on {problem} have other files in {these}, and would lose points. This looks like another assignment's download: check it, and grade each assignment under an --assignment NAME of its own"
        ),
        HoldReason::PartOfClass { lost } if lost.is_empty() => format!(
            "they come from more downloads than {these}; to grade the class again, run the same command with --add"
        ),
        HoldReason::PartOfClass { lost } => format!(
            "they have hand-ins that {these} lacks ({}). If these are late hand-ins for the same problems: {ADD}",
            text::listed(lost)
        ),
        HoldReason::HandInsMissing { lost } => {
            format!(
                "most students with points would lose them, since {these} lacks their hand-ins ({}). If it took the place of an earlier download, put that back, give the new one a name of its own, and list both under `hand_ins` in {FILE}",
                text::listed(lost)
            )
        }
    }
}

/// The message for a batch that is a trial or was held back.
fn why_it_does_not_count(decision: &Decision, could_add: bool) -> Option<Warning> {
    let report = &decision.report;
    let held = decision
        .hold
        .as_ref()
        .map(|hold| explain_hold(hold, report));
    if report.trial.is_empty() {
        return held.map(|why| {
            Topic::WrongDownload.warning(format!(
                "THIS BATCH DOES NOT COUNT, and the grades stay as they were: {why}"
            ))
        });
    }
    let advice = held.or(could_add.then(|| format!("If they are to take the place of its hand-ins, change `hand_ins` there; if they are late hand-ins: {ADD}")));
    Some(Topic::Trial.warning(format!(
        "this is a TRIAL, which changes no grade: {}{}",
        report.trial.join("; "),
        advice
            .map(|advice| format!(". {advice}"))
            .unwrap_or_default()
    )))
}

/// The command's choices about publishing a batch.
#[derive(Default)]
pub struct PublishOptions<'m> {
    /// Whether `--replace-class` was given, which lets a batch count whatever harm it does.
    pub replaces: bool,
    /// Whether a trial's hand-ins would count if only `--add` were given.
    pub could_add: bool,
    /// A step to take once the batch is known to count, before its files are put in place.
    pub before_commit: Option<&'m dyn Fn() -> Result<()>>,
}

fn now() -> Timestamp {
    let now = Timestamp::now();
    now.round(jiff::Unit::Second).unwrap_or(now)
}

/// Drafts `class.json`, its pages and the history. Returns the scores that had another value before.
fn add_class(
    store: &mut Store,
    folder: &Path,
    class: &Report,
    renamed: &HashMap<String, String>,
    changes: Vec<Change>,
) -> Result<Vec<Change>> {
    let mut history = History::read(folder)?;
    let recorded = history.record(renamed, changes).iter();
    let moved = recorded
        .filter(|change| !change.is_first)
        .cloned()
        .collect();
    store.add_json(history::FILE, &history)?;
    store.add_json("class.json", class)?;
    store.add_pages("", class)?;
    Ok(moved)
}

/// Changes the standing grades without a batch, as the marking page does. `change` runs under the folder's lock.
/// Returns whether a score moved.
pub fn amend(
    (course, assignment): (&Course, &Assignment),
    folder: &Path,
    change: impl FnOnce(&Report) -> Result<Report>,
) -> Result<bool> {
    let mut store = Store::open(folder)?;
    let standing = upgrade::read_class(course, folder)?.ok_or_else(|| no_class(folder))?;
    let decision = reconcile(
        Some(&standing),
        Batch::Marked(change(&standing)?),
        &Answers::read(course, assignment)?,
        true,
        now(),
    );
    let class = decision.standing.unwrap_or(standing);
    Gradebook {
        course,
        assignment,
        class: &class,
    }
    .record_in_course_files()?;
    let moved = add_class(
        &mut store,
        folder,
        &class,
        &decision.renamed,
        decision.changes,
    )?;
    store.commit().map(|()| !moved.is_empty())
}

/// Reconciles a batch with the standing grades in `folder`, and writes the outcome.
pub fn publish(
    (course, assignment): (&Course, &Assignment),
    folder: &Path,
    report: Report,
    options: &PublishOptions,
) -> Result<Published> {
    let mut store = Store::open(folder)?;
    let standing = upgrade::read_class(course, folder)?;
    let answers = Answers::read(course, assignment)?;
    let decision = reconcile(
        standing.as_ref(),
        report.into(),
        &answers,
        options.replaces,
        now(),
    );
    let verdict = why_it_does_not_count(&decision, options.could_add);
    let Decision {
        report,
        standing: class,
        hold,
        changes,
        renamed,
        drops_results,
        notices,
    } = decision;

    let (mut moved, mut recorded) = (Vec::new(), None);
    store.add_report(&report)?;
    if let Some(shard) = &report.shard {
        store.add_json(
            &format!("shards/{}-of-{}.json", shard.index, shard.count),
            &report,
        )?;
    }
    if let Some(class) = &class {
        moved = add_class(&mut store, folder, class, &renamed, changes)?;
        if let Some(previous) = standing
            && drops_results
        {
            store.add_json("class.previous.json", &previous)?;
        }
        options.before_commit.map_or(Ok(()), |step| step())?;
        recorded = Gradebook {
            course,
            assignment,
            class: &report,
        }
        .record_in_course_files()?;
    } else {
        store.add_pages("partial/", &report)?;
    }
    store.commit()?;

    let attention = [&report.notices[..], &notices, &questions::unscored(&report)].concat();

    let is_refused = report.trial.is_empty()
        && matches!(
            hold,
            Some(HoldReason::OtherHandIns { .. } | HoldReason::HandInsMissing { .. })
        );
    Ok(Published {
        report,
        folder: folder.to_owned(),
        moved,
        recorded,
        attention,
        conclusion: Vec::from_iter(verdict),
        is_refused,
    })
}
