//! Shows one result on a page, with as much as its audience may see.

use askama::Template;

use super::{
    code::{CodeView, Note},
    losses::{self, Cause},
    score_class,
    sections::Section,
    shown,
};
use crate::model::{ItemResult, Lateness, Mark, Place, Report, Status, StudentResult, Verdict};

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
    causes: Vec<Cause<'r>>,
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
        Self {
            result,
            title: problem.map_or(&result.problem, |problem| &problem.title),
            causes: losses::causes(&sections),
            sections,
            for_staff,
            shows_marks: audience != Audience::Marker,
        }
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
        let all = self.causes.iter().filter_map(of_cause).chain(named);
        all.map(|(place, message)| Note {
            place,
            is_fault: true,
            message,
        })
        .collect()
    }

    /// The line that a mark's comment stands at. A comment on an earlier hand-in stands at no line of this one.
    fn line_of(&self, mark: &Mark) -> Option<Place> {
        if mark.is_stale(&self.result.version()) {
            return None;
        }
        self.result.judged.program.as_ref()?.place_of(mark)
    }

    /// The comments on a rubric item. With `""`, those that are on no item and at no line.
    fn comments_on(&self, item: &str) -> Vec<String> {
        let is_wanted =
            |mark: &&Mark| mark.item == item && (!item.is_empty() || self.line_of(mark).is_none());
        let comments = self.result.comments().into_iter().filter(is_wanted);
        comments
            .map(|mark| mark.comment_with_place(mark.is_stale(&self.result.version())))
            .collect()
    }

    /// The items that lose points, or have comments.
    fn items_to_explain(&self) -> Vec<&'r ItemResult> {
        if !self.shows_marks {
            return Vec::new();
        }
        let needs_explaining = |item: &&ItemResult| {
            (item.score.is_some_and(|score| score < item.max_score)
                && self.result.status != Status::Missing)
                || !self.comments_on(&item.name).is_empty()
        };
        self.result
            .items()
            .iter()
            .filter(needs_explaining)
            .collect()
    }

    /// The tiers that lose points although none of their own cases does.
    fn tiers_lost_elsewhere(&self) -> Vec<&Section<'r>> {
        let has_own_cause = |section: &Section| {
            section
                .cases
                .iter()
                .any(|view| view.case.has_failed() || section.is_cut_short(view.case))
        };
        self.sections
            .iter()
            .filter(|section| section.lost().is_some() && !has_own_cause(section))
            .collect()
    }

    /// The code to show. Students know their own code, so they get back only the files with comments.
    fn code(&self) -> CodeView<'r> {
        let at_line = |mark: &Mark| {
            Some(Note {
                place: self.line_of(mark)?,
                is_fault: false,
                message: mark.comment.clone(),
            })
        };
        let comments = Vec::from_iter(self.result.comments().into_iter().filter_map(at_line));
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

    /// How the score came from the raw score.
    fn steps(&self) -> Option<String> {
        let result = self.result;
        let steps = [
            match result.final_points() {
                Some(_) => None,
                None => result.graded.lateness.as_ref().map(Lateness::describe),
            },
            result
                .graded
                .override_row
                .as_ref()
                .and_then(|by_hand| by_hand.describe(self.for_staff)),
        ];
        let steps: Vec<String> = steps.into_iter().flatten().collect();
        if !steps.is_empty() {
            return Some(steps.join("; "));
        }
        // A result that the first release stored has only its adjustment.
        let adjustment = result.graded.adjustment.as_ref()?;
        Some(adjustment.reason.clone())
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
            _ if !self.for_staff => self.result.judged.message.as_deref(),
            Status::Missing if self.result.judged.message.is_none() => {
                Some("Nothing was handed in for this problem.")
            }
            _ if !self.shows_marks && self.result.open_marks().is_some() => None,
            _ => self.result.cause(),
        }
    }
}

/// Whether a line of a drawing is a sentence. That may wrap on a narrow screen, while a row of the picture must not.
fn is_caption(line: &str) -> bool {
    let is_word = |word: &&str| word.len() > 2 && word.chars().all(char::is_lowercase);
    line.split(' ').filter(is_word).count() > 1 && !line.contains("  ")
}
