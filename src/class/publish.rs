//! `class.json`: the class's standing results, which only a whole batch may change.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use crate::{
    error::Result,
    model::{Points, ProblemInfo, Report, Status, StudentResult},
    report::Store,
    roster::Directory,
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
        let now: Vec<&StudentResult> = new
            .results
            .iter()
            .filter(|result| result.problem == problem.name)
            .collect();
        let directory = Directory::new(now.iter().map(|result| result.ids()).collect());
        for before in earlier
            .results
            .iter()
            .filter(|result| result.problem == problem.name)
        {
            let found = before.ids().iter().find_map(|id| directory.find(id).pop());
            is_same_class |= found.is_some();
            if before.status != Status::Missing
                && found.is_none_or(|index| now[index].status == Status::Missing)
            {
                lost.insert(before.student.as_str());
            }
        }
    }
    (lost, is_same_class)
}

fn moves(earlier: &Report, new: &Report) -> Vec<Moved> {
    let before: HashMap<_, _> = earlier
        .results
        .iter()
        .map(|result| ((&result.student, &result.problem), result.score))
        .collect();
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

/// Whether a batch that lacks earlier hand-ins is only a part of the class. One from the same place is
/// not: there, hand-ins were taken away. Nor is a class of other students.
fn is_subset(earlier: &Report, new: &Report, is_same_class: bool) -> bool {
    let is_part = |problem: &ProblemInfo| {
        let places = earlier
            .problem(&problem.name)
            .and_then(|old| old.hand_ins.as_ref().zip(problem.hand_ins.as_ref()));
        places.is_some_and(|(old, now)| {
            old != now && (is_same_class || now.starts_with(old) || new.students().count() == 1)
        })
    };
    new.problems.iter().any(is_part)
}

/// Writes `class.json` and its pages: the report, and the earlier results on every other problem.
fn add_class(store: &mut Store, report: &Report, earlier: Option<Report>) -> Result<()> {
    let joined = earlier.and_then(|mut class| {
        class
            .problems
            .retain(|problem| report.problem(&problem.name).is_none());
        class
            .results
            .retain(|result| report.problem(&result.problem).is_none());
        (!class.problems.is_empty()).then(|| {
            let mut joined = report.clone();
            joined.add_isolation(&class.isolation);
            joined.problems.extend(class.problems);
            joined.results.extend(class.results);
            joined.sort();
            joined
        })
    });
    let class = joined.as_ref().unwrap_or(report);
    store.add_report("class.json", class)?;
    store.add_pages("", class)
}

/// Writes `report.json` and the pages, and updates `class.json` unless the report is partial.
/// A subset of the class is made partial, unless `replaces`.
pub fn publish(folder: &Path, report: &mut Report, replaces: bool) -> Result<Published> {
    let mut store = Store::open(folder)?;
    let mut published = Published::default();
    let mut earlier = if report.partial {
        None
    } else {
        Store::class(folder)?
    };
    if let Some(before) = &earlier {
        let (lost, is_same_class) = lost_students(before, report);
        let names = text::shorten(&Vec::from_iter(lost.iter().copied()).join(", "), 200);
        if lost.is_empty() {
            published.moved = moves(before, report);
        } else if !replaces && is_subset(before, report, is_same_class) {
            report.partial = true;
            published.notes.push(format!(
                "class.json is unchanged, since it has hand-ins that this batch lacks ({names}); grade all hand-ins \
                 together, or add --replace-class"
            ));
        } else {
            published.moved = moves(before, report);
            store.add_report("class.previous.json", before)?;
            published.notes.push(format!(
                "hand-ins of the last batch are not in this one ({names}); its results are kept in class.previous.json"
            ));
            earlier = earlier.filter(|_| is_same_class);
        }
    }
    store.add_report("report.json", report)?;
    if report.partial {
        store.add_pages("partial/", report)?;
    } else {
        add_class(&mut store, report, earlier)?;
    }
    store.commit()?;
    Ok(published)
}
