//! Shows one result on a page, with as much as its audience may see.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use super::{
    causes::Cause,
    code::{CodeView, Note, NoteKind},
    losses::{self, Loss, Reason},
    out_of, score_class,
    sections::Section,
};
use crate::model::{
    Excerpt, ItemResult, Mark, Place, Points, Report, Status, StudentResult, Verdict,
};

/// Whom a result is shown to.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// Its student. The result must be one that [`StudentResult::for_student`] made.
    Student,
    Staff,
    /// A TA on the marking page, which shows the marks and the code in places of their own.
    Marker,
}

/// The template of one result.
#[derive(Template)]
#[template(path = "result.html")]
pub struct ResultView<'r> {
    pub result: &'r StudentResult,
    pub title: &'r str,
    sections: Vec<Section<'r>>,
    losses: Vec<Loss<'r>>,
    excerpts: &'r [Excerpt],
    for_staff: bool,
    shows_marks: bool,
}

impl askama::filters::HtmlSafe for ResultView<'_> {}

impl<'r> ResultView<'r> {
    pub fn new(report: &'r Report, result: &'r StudentResult, audience: Audience) -> Self {
        let (problem, for_staff) = (
            report.problem(&result.problem),
            audience != Audience::Student,
        );
        let mut sections = Section::all(problem, result, for_staff);
        if result.judged.compile_output.is_some() {
            sections.clear();
        }
        let has_remarks = |item: &ItemResult| {
            let mut marks = result.graded.marks.iter();
            marks.any(|mark| {
                mark.item == item.name && !(mark.comment.is_empty() && mark.deduction.is_empty())
            })
        };
        let mut losses = losses::losses(result, &sections, for_staff, has_remarks);
        losses
            .retain(|loss| audience != Audience::Marker || !matches!(loss.reason, Reason::Item(_)));
        Self {
            result,
            title: problem.map_or(&result.problem, |problem| &problem.title),
            losses,
            excerpts: &report.excerpts,
            sections,
            for_staff,
            shows_marks: audience != Audience::Marker,
        }
    }

    fn causes(&self) -> impl Iterator<Item = &Cause<'r>> {
        self.losses.iter().filter_map(|loss| match &loss.reason {
            Reason::Cases(cause) => Some(cause),
            _ => None,
        })
    }

    /// The points lost in all, if there are any.
    fn lost(&self) -> Option<Points> {
        let hundredths = losses::total(self.result)?;
        (hundredths > 0 && self.shows_marks).then(|| Points::new(hundredths as f64 / 100.0))
    }

    /// The input and the answer of the cause's first case, if that is a sample. A unit test's source is never shown,
    /// since it may hold more than the sample.
    fn sample_of(&self, cause: &Cause) -> Option<&'r Excerpt> {
        let view = cause.in_sight()?;
        let is_its =
            |own: &&Excerpt| own.problem == self.result.problem && own.case == view.label();
        match (view.tier, &view.case.test) {
            (None, None) => self.excerpts.iter().find(is_its),
            _ => None,
        }
    }

    /// Whether to say that `--explain` found no small example. A sample that fails is one.
    fn lacks_example(&self) -> bool {
        let judged = &self.result.judged;
        judged.lacks_example && judged.samples.iter().all(|sample| !sample.has_failed())
    }

    fn growth_under(&self, cause: &Cause) -> Option<String> {
        match cause.verdict {
            Verdict::TimeLimit => self.result.judged.growth.map(|growth| growth.describe()),
            _ => None,
        }
    }

    /// Notes for the lines at which the program crashes, is slow, breaks a rule or does not compile.
    pub fn faults(&self) -> Vec<Note> {
        let Some(program) = &self.result.judged.program else {
            return Vec::new();
        };
        let of_cause = |cause: &Cause| {
            Some((
                cause.place?,
                format!("{}: {}", cause.title(), cause.message),
            ))
        };
        let complaints = self
            .result
            .judged
            .compile_output
            .iter()
            .flat_map(|message| message.lines());
        let complaint = complaints
            .filter(|line| line.to_lowercase().contains("error"))
            .map(String::from)
            .take(5);
        let breaches = self.result.judged.breaches.iter().map(ToString::to_string);
        let named = complaint
            .chain(breaches)
            .filter_map(|message| Some((program.place_in(&message)?, message)));
        let all = self.causes().filter_map(of_cause).chain(named);
        all.map(|(place, message)| Note {
            place,
            kind: NoteKind::Fault,
            message,
        })
        .collect()
    }

    /// The comments on a rubric item. With `""`, those that are on no item and at no line.
    fn comments_on(&self, item: &str) -> Vec<String> {
        let is_wanted = |mark: &&Mark| {
            mark.item == item && (!item.is_empty() || self.result.place_of(mark).is_none())
        };
        let comments = self.result.comments().into_iter().filter(is_wanted);
        comments
            .map(|mark| mark.comment_with_place(self.result.is_stale(mark)))
            .collect()
    }

    /// Each deduction that was applied to an item, with its points if they count, and its places.
    fn deductions_on(&self, item: &ItemResult) -> Vec<String> {
        let marks = self.result.graded.marks.iter();
        let marks = marks.filter(|mark| mark.item == item.name && !mark.deduction.is_empty());
        let mut places: BTreeMap<&str, BTreeSet<_>> = BTreeMap::new();
        for mark in marks {
            places
                .entry(&mark.deduction)
                .or_default()
                .extend(self.result.place_of(mark));
        }
        let describe = |(name, places): (&str, BTreeSet<Place>)| {
            let counted = item.deductions.iter().find(|own| own.name == name);
            let cost = counted.map(|own| format!(": {} off", own.points.rounded()));
            let places = places.iter().map(|place| {
                let at = format!("{}:{}", self.result.code()[place.file].name, place.line);
                let program = self.result.judged.program.as_ref();
                program.map_or(at.clone(), |program| program.with_cells(&at))
            });
            match (cost.unwrap_or_default(), Vec::from_iter(places).join(", ")) {
                (cost, places) if places.is_empty() => format!("{name}{cost}"),
                (cost, places) => format!("{name}{cost} ({places})"),
            }
        };
        let mut lines = Vec::from_iter(places.into_iter().map(describe));
        let sum: Points = item.deductions.iter().map(|own| own.points).sum();
        lines.extend(
            (sum > item.max_score)
                .then(|| format!("{} cannot lose more than its points.", item.name)),
        );
        lines
    }

    /// The code to show. Students know their own code, so they get back only the files with comments.
    fn code(&self) -> CodeView<'r> {
        let at_line = |mark: &Mark| {
            Some(Note {
                place: self.result.place_of(mark)?,
                kind: NoteKind::Comment,
                message: mark.comment.clone(),
            })
        };
        let marks = self.result.graded.marks.iter();
        let deductions = marks.filter(|mark| !mark.deduction.is_empty());
        let deductions =
            deductions.filter_map(|mark| Some((self.result.place_of(mark)?, &mark.deduction)));
        let deductions = BTreeSet::from_iter(deductions)
            .into_iter()
            .map(|(place, name)| Note {
                place,
                kind: NoteKind::Deduction,
                message: name.clone(),
            });
        let comments = self.result.comments().into_iter().filter_map(at_line);
        let comments = Vec::from_iter(deductions.chain(comments));
        if !self.shows_marks || (comments.is_empty() && !self.for_staff) {
            return CodeView::plain(&[]);
        }
        let mut code = CodeView::plain(self.result.code())
            .with_notes(self.faults().into_iter().chain(comments));
        if self.for_staff {
            return code.shortened();
        }
        code.files.retain(|file| file.has_comments());
        code
    }

    fn comment(&self) -> Option<&str> {
        self.result
            .graded
            .override_row
            .as_ref()
            .map(|by_hand| by_hand.comment.as_str())
            .filter(|comment| !comment.is_empty())
    }

    fn counted_attempt(&self) -> Option<String> {
        let attempts = &self.result.graded.attempts;
        let position = attempts.iter().position(|attempt| attempt.counts)?;
        Some(format!(
            "Attempt {} of {} counts.",
            position + 1,
            attempts.len()
        ))
    }

    fn status_line(&self) -> Option<&str> {
        match self.result.status {
            // The losses say that nothing was handed in.
            Status::Missing if !self.for_staff && self.result.score.is_some() => None,
            _ if !self.for_staff => self.result.judged.message.as_deref(),
            // The marking page shows the marks and the questions in places of their own.
            _ if !self.shows_marks
                && (self.result.open_marks().is_some()
                    || self.result.open_questions().next().is_some()) =>
            {
                None
            }
            _ => self.result.cause(),
        }
    }
}

/// Whether a line of a drawing is a sentence. That may wrap on a narrow screen, while a row of the picture must not.
fn is_caption(line: &str) -> bool {
    let is_word = |word: &&str| word.len() > 2 && word.chars().all(char::is_lowercase);
    line.split(' ').filter(is_word).count() > 1 && !line.contains("  ")
}
