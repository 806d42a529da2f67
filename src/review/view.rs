//! Builds the JSON that one tab of the marking page shows.
//!
//! The script inserts all of it as text, except `result_html` and `code_html`, which templates have escaped.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    hand_in::shown_hand_in,
    labels::{Labels, key_of},
    parts::{self, Part},
    questions,
    state::ReviewState,
};
use crate::{
    gradebook::marks::is_to_do,
    model::{Status, StudentResult},
    report::pages::shown,
};

/// What one tab is showing, as it says in each request.
#[derive(Deserialize)]
pub struct TabView {
    /// The key of the open hand-in; `None` asks for the part's first that is still to do.
    hand_in: Option<String>,
    /// The id of the part that the tab is narrowed to. It is empty for the whole class, and `None` asks for the part
    /// that the command line chose.
    part: Option<String>,
    pub hides_names: bool,
    /// The version of the code that the tab shows.
    pub version: Option<String>,
    pub revision: Option<u64>,
    /// Whether a change is for this member of a group alone.
    #[serde(default)]
    pub is_alone: bool,
    /// The keys of the other members of the tab's set whom a change goes to.
    #[serde(default)]
    pub others: Vec<String>,
}

impl TabView {
    pub fn result<'r>(&self, review: &'r ReviewState) -> Option<&'r StudentResult> {
        review
            .results()
            .find(|result| self.hand_in == Some(key_of(result)))
    }

    pub fn part<'r>(&self, review: &'r ReviewState) -> Option<&'r Part> {
        match &self.part {
            Some(id) => review.parts.iter().find(|part| part.id == *id),
            None => parts::first(&review.request, &review.parts),
        }
    }
}

/// A result's entry in the list of hand-ins.
fn entry(result: &StudentResult, part: Option<&Part>, labels: &Labels) -> Value {
    let state = match result.short_remark() {
        _ if result.has_stale_marks() => "changed since it was marked".into(),
        remark if result.score.is_none() || result.status == Status::Missing => remark,
        _ => shown(result.score),
    };
    let ids = labels.mask.is_none().then(|| result.ids());
    json!({
        "key": key_of(result),
        "label": labels.of_result(result),
        "ids": Vec::from_iter(ids.into_iter().flatten().map(|id| id.text)),
        "state": state,
        "is_to_do": is_to_do(result),
        "is_in_part": part.is_none_or(|part| part.has(result)),
    })
}

/// The whole content of a tab.
pub fn state(review: &ReviewState, sight: &TabView) -> Value {
    let (labels, part) = (Labels::new(review, sight.hides_names), sight.part(review));
    let mut results = Vec::from_iter(review.results());
    results.sort_by_key(|result| (&result.problem, labels.position(&result.student)));
    let first = || {
        let mut own = results
            .iter()
            .filter(|result| part.is_none_or(|part| part.has(result)));
        let first = own.clone().find(|result| is_to_do(result)).or(own.next());
        first.or(results.first()).copied()
    };
    let lost = review.watch.lost().map(|(subject, wanted)| {
        format!(
            "{} ({}) {}",
            labels.name(&subject.student),
            subject.problem,
            labels.masked(&review.watch.describe_loss(subject, wanted))
        )
    });
    let shown_part = |part: &Part| {
        let name = match part.is_alike() {
            true => labels.masked(&part.name),
            false => part.name.clone(),
        };
        let progress = parts::progress(review.results(), Some(part));
        json!({"id": part.id, "kind": part.kind, "name": name, "progress": progress})
    };
    let open = sight.result(review).or_else(first);
    let mistake = part.zip(open).and_then(|(part, open)| part.place_in(open));
    json!({
        "revision": review.revision,
        "assignment": review.class.assignment_title(),
        "sheet": review.sheet,
        "trouble": review.read_error.as_ref().map(|text| labels.masked(text)),
        "notices": Vec::from_iter(review.notices().iter().map(|notice| labels.masked(notice.text()))),
        "is_outdated": !review.outdated.is_empty(),
        "undone": Vec::from_iter(lost),
        "questions": questions::of_class(review, &labels),
        "parts": Vec::from_iter(review.parts.iter().map(shown_part)),
        "part": part.map_or("", |part| &part.id),
        "mistake": mistake.map(|place| (place.file, place.line)),
        "progress": parts::progress(review.results(), part),
        "class_progress": parts::progress(review.results(), None),
        "list": Vec::from_iter(results.iter().map(|result| entry(result, part, &labels))),
        "open": open.map(|result| shown_hand_in(review, result, &labels)),
    })
}
