//! Builds the JSON that one tab of the marking page shows.
//!
//! The script inserts all of it as text, except `result_html` and `code_html`, which templates have escaped.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    mask::NameMask,
    state::{ReviewState, share_a_hand_in},
};
use crate::{
    cache::Key,
    gradebook::marks::{is_to_do, scored},
    model::{ItemResult, Mark, Source, Status, StudentResult},
    report::pages::{
        code::{CodeView, File},
        result::{Audience, ResultView},
        shown,
    },
    syntax::colours::colours,
    text,
};

const MAX_OFFERED_COMMENTS: usize = 500;

/// What one tab is showing, as it says in each request.
#[derive(Deserialize)]
pub struct TabView {
    /// The key of the open hand-in; `None` asks for the first that is still to do.
    hand_in: Option<String>,
    hides_names: bool,
    /// The version of the code that the tab shows.
    pub version: Option<String>,
    pub revision: Option<u64>,
    /// Whether a change is for this member of a group alone.
    #[serde(default)]
    pub is_alone: bool,
}

fn token(parts: &impl std::fmt::Debug) -> String {
    Key::default().with_debug(parts).finish()[..16].to_owned()
}

/// The key by which the page knows a result. It names nobody, and stays the same across batches.
fn key_of(result: &StudentResult) -> String {
    token(&(&result.student, &result.problem))
}

/// A hash of the result's override, which the page sends back to show what it had seen.
pub fn override_token(result: &StudentResult) -> String {
    token(&result.graded.override_row)
}

impl TabView {
    pub fn result<'d>(&self, review: &'d ReviewState) -> Option<&'d StudentResult> {
        review
            .results()
            .find(|result| self.hand_in == Some(key_of(result)))
    }
}

/// Each student's position in the list, and their label. With names hidden, the order is shuffled too, so that it tells
/// nothing.
struct Labels<'d>(HashMap<&'d str, (usize, String)>);

impl<'d> Labels<'d> {
    fn new(review: &'d ReviewState, hides_names: bool) -> Self {
        let mut students = Vec::from_iter(review.class.students().map(|results| &results[0]));
        if hides_names {
            students.sort_by_cached_key(|result| {
                token(&(&result.student, review.class.assignment_title()))
            });
        }
        let label = |(index, result): (usize, &'d StudentResult)| {
            let label = match (hides_names, &result.person.name) {
                (true, _) => format!("Student {}", index + 1),
                (false, Some(name)) => format!("{} {name}", result.student),
                (false, None) => result.student.clone(),
            };
            (result.student.as_str(), (index, text::visible_line(label)))
        };
        Self(students.into_iter().enumerate().map(label).collect())
    }

    fn place(&self, student: &str) -> usize {
        self.0.get(student).map_or(0, |(place, _)| *place)
    }

    fn name(&self, student: &str) -> &str {
        self.0.get(student).map_or("", |(_, name)| name)
    }
}

/// The comments written so far, for reuse. This problem's come first, and of those the most used.
fn suggested_comments(review: &ReviewState, problem: &str) -> Vec<Value> {
    let mut uses: HashMap<&str, (usize, usize, &str)> = HashMap::new();
    for result in &review.class.results {
        for mark in result.comments() {
            let (here, anywhere, item) = uses.entry(&mark.comment).or_default();
            *anywhere += 1;
            if result.problem == problem {
                (*here, *item) = (*here + 1, &mark.item);
            }
        }
    }
    let mut uses = Vec::from_iter(uses);
    uses.sort_by_key(|&(text, (here, anywhere, _))| (std::cmp::Reverse((here, anywhere)), text));
    let offers = uses.into_iter().take(MAX_OFFERED_COMMENTS);
    offers
        .map(|(text, (_, uses, item))| json!({"text": text, "uses": uses, "item": item}))
        .collect()
}

fn code<'r>(review: &ReviewState, view: &ResultView<'r>, mask: Option<&NameMask>) -> String {
    let file = |(index, source): (usize, &'r Source)| {
        let Source { name, text } = source;
        let grammar = review
            .languages
            .of_file(name)
            .and_then(|language| language.grammar());
        let mut file = File::coloured(
            index,
            source,
            &grammar
                .map(|grammar| colours(grammar, text))
                .unwrap_or_default(),
        );
        if let Some(mask) = mask {
            file.rewrite(|piece, is_prose| {
                if is_prose || grammar.is_none() {
                    mask.prose(piece)
                } else {
                    mask.code(piece)
                }
            });
        }
        let mut templates = review
            .templates
            .get(&view.result.problem)
            .into_iter()
            .flatten();
        let template = templates.find(|template| template.name == *name);
        super::notebook::decorate(&mut file, source, template, &review.course.root, mask);
        file
    };
    let files = view.result.code().iter().enumerate().map(file).collect();
    CodeView { files }.with_notes(view.faults()).to_string()
}

fn comment(
    result: &StudentResult,
    mark: &Mark,
    members: &[&StudentResult],
    mask: Option<&NameMask>,
) -> Value {
    let in_sources = || {
        let file = result
            .judged
            .sources
            .iter()
            .position(|source| source.name == mark.file)?;
        Some((
            file,
            mark.line
                .filter(|&line| line <= result.judged.sources[file].text.lines().count())?,
        ))
    };
    let place = match &result.judged.program {
        Some(program) => program.place_of(mark).map(|place| (place.file, place.line)),
        None => in_sources(),
    };
    json!({
        "id": mark.comment_id(),
        "text": mark.comment,
        "item": mark.item,
        "place": if mark.is_stale(&result.version()) { None } else { place },
        "is_own": members.iter().any(|member| member.comments().iter().all(|other| other.comment_id() != mark.comment_id())),
        "about": mask.map_or(mark.place(), |mask| mask.prose(&mark.place())),
        "sheet": mark.sheet,
        "is_stale": mark.is_stale(&result.version()),
    })
}

/// All that the page shows of the open hand-in.
fn hand_in(
    review: &ReviewState,
    result: &StudentResult,
    labels: &Labels,
    hides_names: bool,
) -> Value {
    let is_member =
        |other: &&StudentResult| other.student == result.student || share_a_hand_in(result, other);
    let members = Vec::from_iter(review.class.results_on(&result.problem).filter(is_member));
    let mask = hides_names.then(|| NameMask::new(&members));
    let masked = mask.as_ref().and_then(|mask| mask.result(result));
    let view = ResultView::new(
        &review.class,
        masked.as_ref().unwrap_or(result),
        Audience::Marker,
    );
    let item = |item: &ItemResult| {
        let given = scored(&item.name, &result.graded.marks)
            .map(|(points, mark)| json!({"points": points, "sheet": mark.sheet}));
        let apart = members.iter().filter_map(|member| {
            let own = member.items().iter().find(|own| own.name == item.name)?;
            (own.score != item.score)
                .then(|| format!("{} has {}", labels.name(&member.student), shown(own.score)))
        });
        json!({"name": item.name, "most": item.max_score, "apart": Vec::from_iter(apart), "is_disputed": item.is_disputed, "given": Vec::from_iter(given)})
    };
    let named = Vec::from_iter(result.named_file().split(';').map(str::trim));
    let file = |(source, shown): (&Source, &Source)| json!({"name": shown.name, "is_named": named.contains(&source.name.as_str())});
    let partners = members
        .iter()
        .filter(|other| other.student != result.student);
    json!({
        "key": key_of(result),
        "label": labels.name(&result.student),
        "version": result.version(),
        "partners": Vec::from_iter(partners.map(|other| labels.name(&other.student))),
        "score": format!("{} / {}", shown(result.score), result.max_score),
        "is_over": result.score > Some(result.max_score) && result.score > result.raw_score,
        "is_stale": result.has_stale_marks() || result.has_stale_override(),
        "items": Vec::from_iter(result.items().iter().map(item)),
        "comments": Vec::from_iter(result.comments().into_iter().map(|mark| comment(result, mark, &members, mask.as_ref()))),
        "override": result.graded.override_row,
        "override_token": override_token(result),
        "files": Vec::from_iter(result.judged.sources.iter().zip(&view.result.judged.sources).map(file)),
        "asks_for_file": result.status == Status::Unreadable && !result.judged.sources.is_empty(),
        "offered": suggested_comments(review, &result.problem),
        "result_html": view.to_string(),
        "code_html": code(review, &view, mask.as_ref()),
    })
}

/// The whole content of a tab.
pub fn state(review: &ReviewState, sight: &TabView) -> Value {
    let labels = Labels::new(review, sight.hides_names);
    let mut results = Vec::from_iter(review.results());
    results.sort_by_key(|result| (&result.problem, labels.place(&result.student)));
    let has_problems =
        results.first().map(|first| &first.problem) != results.last().map(|last| &last.problem);
    let entry = |result: &&StudentResult| {
        let problem = if has_problems {
            format!("{}: ", result.problem)
        } else {
            String::new()
        };
        let state = match result.short_remark() {
            _ if result.has_stale_marks() => "changed since it was marked".into(),
            remark if result.score.is_none() || result.status == Status::Missing => remark,
            _ => shown(result.score),
        };
        json!({"key": key_of(result), "label": format!("{problem}{} ({state})", labels.name(&result.student)), "is_to_do": is_to_do(result)})
    };
    let first = || {
        results
            .iter()
            .find(|result| is_to_do(result))
            .or(results.first())
            .copied()
    };
    let lost = review.watch.lost().map(|(subject, wanted)| {
        format!(
            "{} ({}) {}",
            labels.name(&subject.student),
            subject.problem,
            review.watch.describe_loss(subject, wanted)
        )
    });
    json!({
        "revision": review.revision,
        "assignment": review.class.assignment_title(),
        "sheet": review.sheet,
        "trouble": review.read_error,
        "notices": review.notices(),
        "undone": Vec::from_iter(lost),
        "progress": review.progress(),
        "list": Vec::from_iter(results.iter().map(entry)),
        "open": sight.result(review).or_else(first).map(|result| hand_in(review, result, &labels, sight.hides_names)),
    })
}
