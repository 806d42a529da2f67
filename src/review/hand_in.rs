//! Builds the JSON of the hand-in that a tab has open: its code, its results and its marks.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{
    deductions,
    labels::{Labels, key_of},
    mask::NameMask,
    overrides::override_token,
    questions,
    state::{ReviewState, share_a_hand_in},
};
use crate::{
    gradebook::marks::{deductions_apart, scored},
    model::{ItemResult, Mark, Override, RubricItem, Source, Status, StudentResult},
    report::pages::{
        code::{CodeView, File},
        out_of,
        result::{Audience, ResultView},
        shown,
    },
    syntax::colours::colours,
};

const MAX_OFFERED_COMMENTS: usize = 500;

/// The comments written so far, for reuse. This problem's come first, and of those the most used. While names are
/// hidden, those that name anyone are left out.
fn suggested_comments(review: &ReviewState, problem: &str, labels: &Labels) -> Vec<Value> {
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
    uses.retain(|(text, _)| labels.masked(text) == *text);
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

/// The open hand-in, with what it takes to show it.
struct OpenHandIn<'r> {
    review: &'r ReviewState,
    result: &'r StudentResult,
    /// The results of all who share the hand-in.
    members: Vec<&'r StudentResult>,
    labels: &'r Labels<'r>,
    /// Their mask, while names are hidden.
    mask: Option<NameMask>,
}

impl OpenHandIn<'_> {
    /// A text of the grader's or the staff's, which may name these students or others.
    fn masked(&self, text: &str) -> String {
        match &self.mask {
            Some(mask) => self.labels.masked(&mask.prose(text)),
            None => text.into(),
        }
    }

    fn masked_override(&self) -> Option<Override> {
        let row = self.result.graded.override_row.as_ref()?;
        Some(Override {
            reason: self.masked(&row.reason),
            comment: self.masked(&row.comment),
            file: self.masked(&row.file),
            ..row.clone()
        })
    }

    /// A copy of the result in which no message names anyone, while names are hidden.
    fn masked_result(&self) -> Option<StudentResult> {
        let mut masked = self.mask.as_ref()?.result(self.result)?;
        masked.judged.message = masked.judged.message.map(|text| self.masked(&text));
        masked.graded.override_row = self.masked_override();
        Some(masked)
    }

    fn comment(&self, mark: &Mark) -> Value {
        let lacks_it = |member: &&StudentResult| {
            let mut others = member.comments().into_iter();
            others.all(|other| other.comment_id() != mark.comment_id())
        };
        json!({
            "id": mark.comment_id(),
            "text": self.masked(&mark.comment),
            "item": mark.item,
            "place": self.result.place_of(mark).map(|place| (place.file, place.line)),
            "is_own": self.members.iter().any(lacks_it),
            "about": self.masked(&mark.place()),
            "sheet": mark.sheet,
            "is_stale": self.result.is_stale(mark),
        })
    }

    fn item(&self, (item, own): (&RubricItem, &ItemResult)) -> Value {
        let marks = &self.result.graded.marks;
        let given = scored(&item.name, marks)
            .map(|(points, mark)| json!({"points": points, "sheet": mark.sheet}));
        let apart = self.members.iter().filter_map(|member| {
            let other = member
                .items()
                .iter()
                .find(|other| other.name == item.name)?;
            let name = self.labels.name(&member.student);
            (other.score != own.score).then(|| format!("{name} has {}", shown(other.score)))
        });
        json!({
            "name": item.name,
            "most": item.max_score,
            "score": own.score,
            "apart": Vec::from_iter(apart),
            "is_disputed": own.is_disputed,
            "has_deductions_apart": !deductions_apart(&item.name, marks).is_empty(),
            "given": Vec::from_iter(given),
            "deductions": deductions::shown(self.review, self.result, item, self.labels),
        })
    }

    fn to_json(&self) -> Value {
        let Self {
            review,
            result,
            labels,
            ..
        } = *self;
        let masked = self.masked_result();
        let view = ResultView::new(
            &review.class,
            masked.as_ref().unwrap_or(result),
            Audience::Marker,
        );
        let named = Vec::from_iter(result.named_file().split(';').map(str::trim));
        let files = result
            .judged
            .sources
            .iter()
            .zip(&view.result.judged.sources);
        let files = files.map(|(source, shown)| {
            json!({"name": shown.name, "is_named": named.contains(&source.name.as_str())})
        });
        let partners = self
            .members
            .iter()
            .filter(|other| other.student != result.student);
        let rubric = review
            .class
            .problem(&result.problem)
            .into_iter()
            .flat_map(|info| &info.rubric);
        json!({
            "key": key_of(result),
            "label": labels.name(&result.student),
            "problem": result.problem,
            "version": result.version(),
            "partners": Vec::from_iter(partners.map(|other| labels.name(&other.student))),
            "score": out_of(result.score, result.max_score),
            "is_over": result.score > Some(result.max_score) && result.score > result.raw_score,
            "is_stale": result.has_stale_marks() || result.has_stale_override(),
            "questions": questions::of_result(review, result, |text| self.masked(text)),
            "items": Vec::from_iter(rubric.zip(result.items()).map(|item| self.item(item))),
            "comments": Vec::from_iter(result.comments().into_iter().map(|mark| self.comment(mark))),
            "override": self.masked_override(),
            "override_token": override_token(result),
            "files": Vec::from_iter(files),
            "asks_for_file": result.status == Status::Unreadable && !result.judged.sources.is_empty(),
            "offered": suggested_comments(review, &result.problem, labels),
            "result_html": view.to_string(),
            "code_html": code(review, &view, self.mask.as_ref()),
        })
    }
}

/// All that the page shows of the open hand-in.
pub fn shown_hand_in(review: &ReviewState, result: &StudentResult, labels: &Labels) -> Value {
    let is_member =
        |other: &&StudentResult| other.student == result.student || share_a_hand_in(result, other);
    let members = Vec::from_iter(review.class.results_on(&result.problem).filter(is_member));
    let open = OpenHandIn {
        review,
        result,
        mask: labels.mask.map(|_| NameMask::new(&members)),
        members,
        labels,
    };
    open.to_json()
}
