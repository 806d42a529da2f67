//! Adds the staff's marks to a result's raw score, and finds marks that are lacking, in conflict, lost or misplaced.

use std::collections::BTreeSet;

use super::{adjust, questions::result_label};
use crate::{
    model::{
        Deduction, ItemResult, Mark, Points, Report, RubricItem, RubricResult, Status,
        StudentResult, Topic, Warning, file_named,
    },
    text,
};

/// The marks that give points for an item, each with its points.
pub fn scored<'m>(item: &'m str, marks: &'m [Mark]) -> impl Iterator<Item = (Points, &'m Mark)> {
    marks
        .iter()
        .filter(move |mark| mark.item == item)
        .filter_map(|mark| Some((mark.points?, mark)))
}

/// The item's deductions that the marks apply. Each counts once, however many rows have it.
pub fn applied<'i>(item: &'i RubricItem, marks: &[Mark]) -> Vec<&'i Deduction> {
    let is_applied = |deduction: &&Deduction| {
        let mut marks = marks.iter();
        marks.any(|mark| mark.applies(&item.name, &deduction.name))
    };
    item.deductions.iter().filter(is_applied).collect()
}

/// The item's maximum less the deductions that the marks apply; `None` if they apply none.
fn less_deductions(item: &RubricItem, marks: &[Mark]) -> Option<Points> {
    let applied = applied(item, marks);
    let lost: Points = applied.iter().map(|deduction| deduction.points).sum();
    (!applied.is_empty()).then(|| Points::new((item.max_score.value() - lost.value()).max(0.0)))
}

/// The rows that apply one of the item's deductions, in files that state no points for it. Their TA has not seen the
/// points that another file may state.
pub fn deductions_apart(item: &str, marks: &[Mark]) -> Vec<Mark> {
    let is_apart = |mark: &&Mark| {
        let mut stated = scored(item, marks);
        mark.item == item
            && !mark.deduction.is_empty()
            && stated.all(|(_, other)| other.sheet != mark.sheet)
    };
    marks.iter().filter(is_apart).cloned().collect()
}

/// Whether there is nothing to mark for the item: no hand-in, or a notebook's cell without an answer.
pub fn has_no_work(item: &RubricItem, result: &StudentResult) -> bool {
    let mut unanswered = result.judged.unanswered.iter();
    result.status == Status::Missing || unanswered.any(|name| item.is_called(name))
}

/// The score on one item: the points that a row states, or else the maximum less the deductions. Rows that agree count
/// as one mark, and never add up. Stated points that would wipe out another TA's deduction are a conflict. Work that
/// was not handed in, or a notebook's cell that was not answered, gets 0 unless points are stated.
fn item_result(item: &RubricItem, result: &StudentResult) -> ItemResult {
    let marks = &result.graded.marks;
    let mut given = scored(&item.name, marks).map(|(points, _)| points);
    let stated = given.next();
    let at_most = less_deductions(item, &deductions_apart(&item.name, marks));
    let is_disputed = given.any(|points| Some(points) != stated)
        || at_most.is_some_and(|most| stated > Some(most));
    let fixed = stated.or(has_no_work(item, result).then(Points::default));
    let score = fixed.or(less_deductions(item, marks));
    ItemResult {
        name: item.name.clone(),
        score: if is_disputed { None } else { score },
        max_score: item.max_score,
        is_disputed,
        deductions: match fixed {
            Some(_) => Vec::new(),
            None => applied(item, marks).into_iter().cloned().collect(),
        },
    }
}

/// Says which items have conflicting marks or none, if any do.
fn question(items: &[ItemResult], marks: &[Mark]) -> Option<String> {
    let dispute = |item: &ItemResult| {
        let points = scored(&item.name, marks)
            .map(|(points, mark)| format!("{points} ({}:{})", mark.sheet, mark.row));
        let deductions = deductions_apart(&item.name, marks).into_iter();
        let deductions =
            deductions.map(|mark| format!("{} ({}:{})", mark.deduction, mark.sheet, mark.row));
        format!(
            "the marks for {} CONFLICT: {}; keep one",
            item.name,
            text::listed(points.chain(deductions))
        )
    };
    let mut parts = Vec::from_iter(items.iter().filter(|item| item.is_disputed).map(dispute));
    let open = Vec::from_iter(
        items
            .iter()
            .filter(|item| item.score.is_none() && !item.is_disputed)
            .map(|item| &item.name),
    );
    parts.extend((!open.is_empty()).then(|| {
        format!(
            "not marked yet: {}; run `grader review`, or add rows to marks.csv",
            text::listed(open)
        )
    }));
    Some(parts.join("; ")).filter(|question| !question.is_empty())
}

/// Makes the marks part of the raw score, in place of any that were, and settles the score.
pub fn apply(result: &mut StudentResult, rubric: &[RubricItem], marks: Vec<Mark>) {
    let (test_score, max_test_score) = (result.test_score(), result.max_test_score());
    result.graded.marks = marks;
    let items = Vec::from_iter(rubric.iter().map(|item| item_result(item, result)));
    result.max_score = items
        .iter()
        .map(|item| item.max_score)
        .chain([max_test_score])
        .sum();
    result.raw_score = items
        .iter()
        .map(|item| item.score)
        .chain([test_score])
        .sum();
    result.graded.rubric = (!items.is_empty()).then(|| RubricResult {
        test_score,
        question: question(&items, &result.graded.marks),
        items,
    });
    adjust::settle(result);
}

/// Notes on each mark that states no version which work it was about, if that is not the new work. Such a row is taken
/// to be about the work that the TA could read when it was written.
pub fn with_earlier_versions(
    mut marks: Vec<Mark>,
    old: &StudentResult,
    new: &StudentResult,
) -> Vec<Mark> {
    for mark in marks.iter_mut().filter(|mark| mark.version.is_none()) {
        let read = match old
            .graded
            .marks
            .iter()
            .find(|known| known.says_the_same(mark))
        {
            Some(known) => known
                .earlier_version
                .clone()
                .or_else(|| Some(old.version_for_marks())),
            None => old.judged.program.as_ref().map(|_| old.version()),
        };
        mark.earlier_version = read.filter(|read| *read != new.version());
    }
    marks
}

/// Describes each of the old result's marks that the new one lacks, and that nothing has replaced.
pub fn lost_marks(old: &StudentResult, new: &StudentResult) -> Vec<String> {
    let comments = |result: &StudentResult| {
        result
            .graded
            .marks
            .iter()
            .filter(|mark| !mark.comment.is_empty())
            .count()
    };
    let describe = |mark: &Mark| {
        // Other points in a row that was typed into the file are an edit there. In one from the page, they may be older ones.
        let is_replaced = |points| {
            scored(&mark.item, &new.graded.marks)
                .any(|(now, _)| now == points || mark.version.is_none())
        };
        let points = mark.points.filter(|&points| !is_replaced(points));
        let is_dropped = comments(new) < comments(old)
            && !mark.comment.is_empty()
            && new
                .graded
                .marks
                .iter()
                .all(|own| own.comment != mark.comment);
        let is_taken_off = !mark.deduction.is_empty() && {
            let mut marks = new.graded.marks.iter();
            marks.all(|own| !own.applies(&mark.item, &mark.deduction))
        };
        let parts = [
            points.map(|points| format!("{} {points}", mark.item)),
            is_taken_off.then(|| format!("{}: {}", mark.item, mark.deduction)),
            is_dropped.then(|| format!("\"{}\"", mark.comment)),
        ];
        parts
            .into_iter()
            .flatten()
            .map(|part| format!("{} {part}", result_label(new)))
    };
    old.graded.marks.iter().flat_map(describe).collect()
}

/// Whether a person has yet to read the hand-in, or to answer a question about it. Where there is no rubric, any comment
/// or override shows that one has read it.
pub fn is_to_do(result: &StudentResult) -> bool {
    let is_unread = match (result.status, result.items()) {
        (Status::Unreadable, _) => true,
        (Status::Graded, []) => {
            result.graded.marks.is_empty() && result.graded.override_row.is_none()
        }
        (_, items) => items.iter().any(|item| item.score.is_none()),
    };
    result.has_stale_marks()
        || result.open_questions().next().is_some()
        || result.has_stale_override()
        || (is_unread && result.final_points().is_none())
}

/// Whether a mark for this very work names a file or a line that the program lacks.
fn names_missing_place(mark: &Mark, result: &StudentResult) -> bool {
    let is_there = match mark.line {
        Some(_) => result.place_of(mark).is_some(),
        None => mark.file.is_empty() || file_named(result.code(), &mark.file).is_some(),
    };
    let is_in_another_source = file_named(&result.judged.sources, &mark.file).is_some()
        && file_named(result.code(), &mark.file).is_none();
    result.judged.program.is_some() && !is_there && !is_in_another_source && !result.is_stale(mark)
}

/// A notice of the comments that name a place which is not there. They may be in the wrong student's row.
pub fn misplaced_comments(report: &Report) -> Option<Warning> {
    let astray = BTreeSet::from_iter(report.results.iter().flat_map(|result| {
        let marks = result
            .graded
            .marks
            .iter()
            .filter(|mark| names_missing_place(mark, result));
        marks.map(|mark| format!("{}:{}", mark.sheet, mark.row))
    }));
    (!astray.is_empty()).then(|| {
        Topic::MarksFile.warning(format!(
            "these comments name a file or a line that the graded program lacks; check their students, and put text that holds a comma in double quotes: {}",
            text::listed(astray)
        ))
    })
}
