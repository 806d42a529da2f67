//! `class.json`: the class's standing results, which only a whole batch may change.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use super::Store;
use crate::{
    error::Result,
    model::{Points, Report, Status, StudentResult},
    submission::roster::Directory,
    text,
};

pub struct Moved {
    pub student: String,
    pub problem: String,
    pub from: Option<Points>,
    pub to: Option<Points>,
}

#[derive(Default)]
pub struct Published {
    pub moved: Vec<Moved>,
    pub notes: Vec<String>,
}

/// The students who had a hand-in for one of these problems and now have none, and whether the two
/// reports are of one class at all.
fn lost_students<'e>(earlier: &'e Report, new: &Report) -> (BTreeSet<&'e str>, bool) {
    let (mut lost, mut is_same_class) = (BTreeSet::new(), false);
    for problem in &new.problems {
        let now: Vec<&StudentResult> = new.results.iter().filter(|result| result.problem == problem.name).collect();
        let directory = Directory::new(now.iter().map(|result| result.ids()).collect());
        for before in earlier.results.iter().filter(|result| result.problem == problem.name) {
            let found = before.ids().iter().find_map(|id| directory.find(id).pop());
            is_same_class |= found.is_some();
            if before.status != Status::Missing && found.is_none_or(|index| now[index].status == Status::Missing) {
                lost.insert(before.student.as_str());
            }
        }
    }
    (lost, is_same_class)
}

fn moves(earlier: &Report, new: &Report) -> Vec<Moved> {
    let before: HashMap<_, _> =
        earlier.results.iter().map(|result| ((&result.student, &result.problem), result.score)).collect();
    let moved = |result: &StudentResult| {
        let from = *before.get(&(&result.student, &result.problem))?;
        (from != result.score).then(|| Moved {
            student: result.student.clone(),
            problem: result.problem.clone(),
            from,
            to: result.score,
        })
    };
    new.results.iter().filter_map(moved).collect()
}

/// Writes `report.json` and the pages, and updates `class.json` unless the report is partial.
/// A batch from another place that lacks earlier hand-ins is taken for a subset, unless `replaces`.
pub fn publish(folder: &Path, report: &mut Report, replaces: bool) -> Result<Published> {
    let mut store = Store::open(folder)?;
    let mut published = Published::default();
    let mut earlier = if report.partial { None } else { Store::class(folder)? };
    if let Some(before) = &earlier {
        let (lost, is_same_class) = lost_students(before, report);
        let names = text::shorten(&Vec::from_iter(lost.iter().copied()).join(", "), 200);
        let is_from_elsewhere = |new: &crate::model::ProblemInfo| {
            before.problems.iter().any(|old| old.name == new.name && old.hand_ins != new.hand_ins)
        };
        if !lost.is_empty() && is_same_class && !replaces && report.problems.iter().any(is_from_elsewhere) {
            report.partial = true;
            published.notes.push(format!(
                "class.json is unchanged, since it has hand-ins that this batch lacks ({names}); grade all hand-ins together, or add --replace-class"
            ));
        } else if !lost.is_empty() {
            store.add_report("class.previous.json", before)?;
            published.notes.push(format!(
                "hand-ins of the last batch are not in this one ({names}); its results are kept in class.previous.json"
            ));
        }
        published.moved = moves(before, report);
        if !is_same_class && !report.partial && !lost.is_empty() {
            earlier = None;
        }
    }
    store.add_report("report.json", report)?;
    if report.partial {
        published.moved.clear();
        store.add_pages("partial/", report)?;
    } else {
        // The other problems' results join the report for as long as it takes to write them.
        let own: Vec<String> = report.problems.iter().map(|problem| problem.name.clone()).collect();
        let own_isolation = report.isolation.clone();
        if let Some(before) =
            earlier.filter(|before| before.problems.iter().any(|problem| !own.contains(&problem.name)))
        {
            report.problems.extend(before.problems.into_iter().filter(|problem| !own.contains(&problem.name)));
            report.results.extend(before.results.into_iter().filter(|result| !own.contains(&result.problem)));
            report.add_isolation(&before.isolation);
            report.sort();
        }
        store.add_report("class.json", report)?;
        store.add_pages("", report)?;
        report.problems.retain(|problem| own.contains(&problem.name));
        report.results.retain(|result| own.contains(&result.problem));
        report.isolation = own_isolation;
    }
    store.commit()?;
    Ok(published)
}
