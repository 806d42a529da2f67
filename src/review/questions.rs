//! Lists the open questions on the marking page, and writes the answers that are given there into the course's files.

use std::fs;

use serde_json::{Value, json};

use super::{
    labels::{Labels, token},
    state::ReviewState,
};
use crate::{
    cache::replace_file,
    class::{self, BatchOutcome, BatchRequest},
    course::{self, Edit, Flags, confirmed},
    error::{AtPath, Error, Result, usage},
    gradebook::questions::{Answer, arrival_key},
    model::{Question, QuestionKind, StudentResult, Warning},
};

/// A key that is equal for all the results whose question one answer settles.
fn id_of(result: &StudentResult, question: &Question) -> String {
    let is_shared = Answer::to(question.kind, result) == Answer::Confirmation;
    let own = (!is_shared).then_some((&result.student, &result.problem));
    token(&(question.kind, &question.line, own))
}

/// What the page offers beside a question. Each is a button's name in the script.
fn actions(result: &StudentResult, question: &Question) -> Vec<&'static str> {
    use QuestionKind::*;
    let kind = question.kind;
    let is_about_file = matches!(kind, WhichFile | Unreadable | OtherProblem | NamedFile);
    let is_about_time = matches!(
        kind,
        Lateness | NoTimes | Deadline | StatedTime | WorksheetTime
    );
    let is_stale = matches!(kind, StaleMarks | StaleOverride);
    let is_confirmed = Answer::to(kind, result) == Answer::Confirmation;
    let offers = [
        ("hold", is_stale),
        ("confirm", is_confirmed && !is_stale),
        ("file", is_about_file && !result.judged.sources.is_empty()),
        ("time", is_about_time),
        ("batch", matches!(kind, BusyMachine | Outdated)),
        ("no_penalty", kind == CanvasLatePolicy),
        ("score", kind.withholds_score()),
    ];
    let offered = offers.into_iter().filter(|&(_, is_offered)| is_offered);
    offered.map(|(name, _)| name).collect()
}

fn shown(result: &StudentResult, question: &Question, mask: impl Fn(&str) -> String) -> Value {
    json!({
        "id": id_of(result, question),
        "text": mask(question.doubt.as_ref().unwrap_or(&question.text)),
        "condition": question.condition.as_deref().unwrap_or("the score is right as it is"),
        "actions": actions(result, question),
        "is_answered": question.is_answered,
        "is_shared": question.subject.is_some() || question.kind == QuestionKind::CanvasLatePolicy,
    })
}

/// One result's open questions, and those that a confirmation answers, which can be taken back.
pub fn of_result(
    review: &ReviewState,
    result: &StudentResult,
    mask: impl Fn(&str) -> String,
) -> Vec<Value> {
    let confirmed = confirmed::Confirmed::read(&review.course).unwrap_or_default();
    let is_listed =
        |own: &&Question| !own.is_answered || (!own.line.is_empty() && confirmed.has(&own.line));
    let listed = result.questions.iter().filter(is_listed);
    listed.map(|own| shown(result, own, &mask)).collect()
}

/// Every open question, each with the hand-ins that wait for it.
pub fn of_class(review: &ReviewState, labels: &Labels) -> Vec<Value> {
    let mut groups: Vec<(String, Value, Vec<Value>)> = Vec::new();
    for result in review.results() {
        for question in result.questions.iter().filter(|own| !own.is_answered) {
            let id = id_of(result, question);
            match groups.iter_mut().find(|(known, ..)| *known == id) {
                Some((.., hand_ins)) => hand_ins.push(labels.link(result)),
                None => {
                    let entry = shown(result, question, |text| labels.masked_for(result, text));
                    groups.push((id, entry, vec![labels.link(result)]));
                }
            }
        }
    }
    let entry = |(_, mut entry, hand_ins): (String, Value, Vec<Value>)| {
        entry["hand_ins"] = hand_ins.into();
        entry
    };
    groups.into_iter().map(entry).collect()
}

/// Lets the scores that wait for a question stand, or takes that answer back.
pub fn confirm(review: &mut ReviewState, id: &str, is_confirmed: bool) -> Result<()> {
    let line = review.results().find_map(|result| {
        let is_meant = |own: &&Question| {
            id_of(result, own) == id && Answer::to(own.kind, result) == Answer::Confirmation
        };
        Some(&result.questions.iter().find(is_meant)?.line)
    });
    let line = line.ok_or_else(|| usage!("this question is no longer asked"))?;
    confirmed::set(&review.course, line, is_confirmed)?;
    review.take_in_own_change()
}

/// Runs the assignment's batch, which runs only what has changed.
pub fn run_batch(review: &mut ReviewState) -> Result<()> {
    if review.watch.lost().next().is_some() {
        return Err(usage!(
            "say first whether the lost changes are to be put back"
        ));
    }
    let request = BatchRequest {
        flags: Flags {
            assignment: Some(review.assignment.name.clone()),
            ..Flags::default()
        },
        out: Some(review.folder.clone()),
        ..BatchRequest::default()
    };
    let outcome = class::grade(&review.course.root, &request, (review.request.settings)())?;
    review.refresh();
    if let BatchOutcome::Published(published, _) = outcome {
        review.has_moved |= !published.moved.is_empty();
        if !published.conclusion.is_empty() {
            return Err(Error::Usage(Warning::joined(&published.conclusion)));
        }
    }
    Ok(())
}

/// Edits `course.toml`, and grades the class again. If that fails, the edits are taken back.
fn edit_and_grade(review: &mut ReviewState, edits: &[Edit]) -> Result<()> {
    let named = review.course.root.join(course::FILE);
    let path = named.canonicalize().reading(&named)?;
    let before = fs::read(&path).reading(&path)?;
    review.course.save(edits)?;
    run_batch(review).or_else(|error| replace_file(&path, &before).and(Err(error)))
}

/// States when the hand-ins of these results came.
pub fn state_time(review: &mut ReviewState, results: &[StudentResult], time: &str) -> Result<()> {
    course::parse_arrival(time.trim(), &review.assignment.late).map_err(Error::Usage)?;
    let edit = |result| Edit::Arrival {
        name: review.assignment.name.clone(),
        student: arrival_key(result),
        time: time.trim().into(),
    };
    let edits = Vec::from_iter(results.iter().map(edit));
    edit_and_grade(review, &edits)
}

/// Takes the assignment's late penalty away, since the platform deducts for lateness itself.
pub fn drop_late_penalty(review: &mut ReviewState) -> Result<()> {
    let flags = Flags {
        late_penalty: Some(course::late::Rate::None),
        ..Flags::default()
    };
    let edit = review.course.setting(&review.assignment.name, &flags);
    edit_and_grade(review, &[edit])
}
