//! Decides whether a batch replaces the standing grades.
//!
//! [`reconcile`] is a pure function from the standing grades and a batch to the new standing grades, their changes and
//! the notices for the TA. That lets property tests drive it through whole terms.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{
    comparison::{Comparison, HoldReason},
    questions::{self, Answers, notices},
    versions,
};
use crate::model::{Change, Origin, Report, StudentResult, Warning};

/// A batch's report, sorted by whether it may count.
pub enum Batch {
    /// It has every student and tier, under the assignment's own rules.
    Whole(Report),
    /// It is the standing grades under the marking page's changes, which takes marks away only on purpose.
    Marked(Report),
    /// It leaves something out, or was graded under other rules.
    Trial(Report),
    /// It is one share of a class, and has yet to be merged with the others.
    Shard(Report),
}

impl From<Report> for Batch {
    fn from(report: Report) -> Self {
        match (&report.shard, report.partial) {
            (Some(_), _) => Self::Shard(report),
            (None, true) => Self::Trial(report),
            (None, false) => Self::Whole(report),
        }
    }
}

/// What follows from a batch.
pub struct Decision {
    /// The batch's own report, which is marked as partial unless it counts.
    pub report: Report,
    /// The new standing grades; `None` if they stay as they are.
    pub standing: Option<Report>,
    pub hold: Option<HoldReason>,
    pub changes: Vec<Change>,
    /// The old and the new id of each student whom the reports now call by another of their ids.
    pub renamed: HashMap<String, String>,
    /// Whether some standing results are gone or spoiled, so that a copy of the old grades is to be kept.
    pub drops_results: bool,
    /// The notices that come from comparing the batch with the old grades. The report holds the others.
    pub notices: Vec<Warning>,
}

/// The batch, with the standing results on every other problem that still belongs with it.
fn joined(batch: &Report, standing: Option<&Report>) -> Report {
    let mut class = batch.clone();
    let belongs = |name: &str| {
        batch.problem(name).is_none()
            && batch
                .assignment
                .as_ref()
                .is_none_or(|own| own.problems.iter().any(|problem| problem == name))
    };
    if let Some(standing) = standing.filter(|standing| {
        standing
            .problems
            .iter()
            .any(|problem| belongs(&problem.name))
    }) {
        class.add_isolation(&standing.isolation);
        let mut rest = standing.clone();
        rest.keep_problems(belongs);
        class.problems.extend(rest.problems);
        class.results.extend(rest.results);
        class.excerpts.extend(rest.excerpts);
        class.sort();
        class.notices = notices::collect(&class);
    }
    class
}

impl Decision {
    /// The decision that leaves the standing grades as they are.
    fn not_counting(mut report: Report, answers: &Answers, hold: Option<HoldReason>) -> Self {
        report.partial = true;
        if report.shard.is_none() {
            questions::settle(&mut report, answers);
            report.notices = notices::collect(&report);
        }
        Self {
            report,
            standing: None,
            hold,
            changes: Vec::new(),
            renamed: HashMap::new(),
            drops_results: false,
            notices: Vec::new(),
        }
    }
}

/// Gives each of the batch's results what follows from the student's standing one: the old verdicts after a fault, the
/// questions about the change, and the versions of the staff's rows.
fn carry_over(before: &Report, report: &mut Report, is_from_page: bool) {
    let comparison = Comparison::new(before, report);
    let carried = comparison
        .pairs()
        .map(|(index, pair)| (index, (pair.kept(), pair.questions(is_from_page))));
    let mut carried: HashMap<usize, _> = carried.collect();
    let olds = comparison.old_results();
    for (index, result) in report.results.iter_mut().enumerate() {
        let (kept, questions) = carried.remove(&index).unwrap_or_default();
        if let Some(kept) = kept {
            *result = kept;
        }
        result
            .questions
            .retain(|question| question.kind.origin() != Origin::History);
        result.questions.extend(questions);
        versions::add_versions(result, olds.get(&index).map(|&old| &before.results[old]));
    }
}

/// Decides what a batch does to the standing grades. `replaces` lets a whole batch count whatever harm it does. A trial
/// or a shard never counts.
pub fn reconcile(
    standing: Option<&Report>,
    batch: Batch,
    answers: &Answers,
    replaces: bool,
    date: Timestamp,
) -> Decision {
    let nothing = Report::new("batch", Vec::new());
    let before = standing.unwrap_or(&nothing);
    let is_from_page = matches!(batch, Batch::Marked(_));
    let mut report = match batch {
        Batch::Shard(report) => return Decision::not_counting(report, answers, None),
        Batch::Trial(report) => {
            // Of a trial it matters only whether adding its hand-ins would do harm.
            let hold = Comparison::new(before, &report)
                .hold()
                .filter(|hold| matches!(hold, HoldReason::OtherHandIns { .. }));
            return Decision::not_counting(report, answers, hold);
        }
        Batch::Whole(report) | Batch::Marked(report) => report,
    };
    let comparison = Comparison::new(before, &report);
    if let Some(hold) = comparison.hold()
        && !replaces
    {
        return Decision::not_counting(report, answers, Some(hold));
    }
    carry_over(before, &mut report, is_from_page);
    questions::settle(&mut report, answers);
    report.notices = notices::collect(&report);

    let comparison = Comparison::new(before, &report);
    let shares_students = !comparison.is_another_class() || comparison.students_shared > 0;
    let class = joined(&report, if shares_students { standing } else { None });
    let dropped: Vec<&StudentResult> = before
        .results
        .iter()
        .filter(|old| class.problem(&old.problem).is_none())
        .collect();
    let mut changes = comparison.changes(date);
    changes.extend(
        dropped
            .iter()
            .filter(|old| old.score.is_some())
            .map(|old| Change {
                date,
                student: old.student.clone(),
                problem: old.problem.clone(),
                is_first: false,
                from: old.score,
                to: None,
                cause: "the problem is no longer graded here".into(),
            }),
    );
    let ids = comparison.pairs().map(|(_, pair)| {
        (
            pair.old.result.student.clone(),
            pair.new.result.student.clone(),
        )
    });
    Decision {
        standing: Some(class),
        hold: None,
        changes,
        renamed: ids.filter(|(old, new)| old != new).collect(),
        drops_results: replaces
            || !dropped.is_empty()
            || !comparison.lost().is_empty()
            || comparison.pairs().any(|(_, pair)| pair.has_worse_files()),
        notices: comparison.notices(),
        report,
    }
}
