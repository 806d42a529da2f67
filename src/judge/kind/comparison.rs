//! Compares the answers of a program's calls with the expected ones, and describes the wrong ones in terms of the calls
//! that gave them.

use super::{Run, calls::interface_and_script};
use crate::{
    check::{Form, Rule, Tolerance, answer_lines, diff, values},
    error::Result,
    model::{Hint, Question, QuestionKind},
    problem::{
        Case, Listing, Problem,
        interface::{Interface, Slot, Type},
    },
};

/// The expected answers of one case, paired line by line with the answers that a program gave.
pub struct Comparison<'c> {
    interface: &'c Interface,
    listing: Listing<'c>,
    rule: Rule,
    /// The expected answers and the given ones.
    texts: [&'c [u8]; 2],
    /// How much of a long answer a diff shows.
    width: usize,
}

/// One expected answer, and the answer that was given in its place.
#[derive(Clone, Copy)]
pub struct Line<'c> {
    index: usize,
    /// The index of the call, and which of its results this is. It is `None` if there are more answers than calls.
    pub slot: Option<(usize, Slot<'c>)>,
    answers: diff::Pair<'c>,
}

impl<'c> Comparison<'c> {
    pub fn new(
        problem: &'c Problem,
        case: &'c Case,
        rule: Rule,
        texts: [&'c [u8]; 2],
    ) -> Result<Self> {
        let (interface, script) = interface_and_script(problem, case)?;
        let is_sample = problem.samples.iter().any(|sample| sample.key == case.key);
        Ok(Self {
            interface,
            listing: script.listing()?,
            rule,
            texts,
            width: if is_sample {
                diff::SAMPLE_WIDTH
            } else {
                diff::WIDTH
            },
        })
    }

    /// Returns the pairs of answers in order, until both texts have ended.
    fn lines(&self) -> impl Iterator<Item = Line<'c>> {
        let mut slots = self.listing.steps.slots(self.interface);
        let mut answers = self.texts.map(answer_lines);
        let line = move |index| Line {
            index,
            slot: slots.next(),
            answers: answers.each_mut().map(Iterator::next),
        };
        (0..).map(line).take_while(|line| line.answers != [None; 2])
    }

    /// Whether the checker's rule accepts the given answer in this line.
    fn is_same(&self, line: Line) -> bool {
        let form = match line.slot {
            Some((_, Slot::Printed)) => Form::Printed,
            Some((_, slot)) if slot.kind().item().is_some() => Form::Sequence,
            _ => Form::Other,
        };
        matches!(line.answers, [Some(wanted), Some(given)] if self.rule.accepts_answer(wanted, given, form))
    }

    /// Returns the lines whose given answer is wrong, missing or surplus.
    pub fn wrong(&self) -> impl Iterator<Item = Line<'c>> {
        self.lines().filter(|&line| !self.is_same(line))
    }

    /// Returns a question if every wrong answer is a `double` that differs only in its last digits, and the problem
    /// states no checker.
    pub fn rounding_doubt(&self) -> Option<Box<Question>> {
        const ROUNDING: Tolerance = Tolerance {
            absolute: Some(1e-12),
            relative: Some(1e-12),
        };
        const DOUBT: &str = "a `double` differs from its answer only in the last digits; set checker = \"float\" to accept that, or \"exact\" not to";
        let is_rounded = |line: Line| match (line.slot, line.answers) {
            (Some((_, slot)), [Some(wanted), Some(given)]) => {
                self.interface
                    .reaches(slot.kind(), &|kind| *kind == Type::Double)
                    && values::texts_are_same(wanted, given, ROUNDING)
            }
            _ => false,
        };
        let is_doubtful = self.rule == Rule::Lines && self.wrong().all(is_rounded);
        is_doubtful.then(|| Question::new(QuestionKind::ProblemSetting, DOUBT).into())
    }

    /// Returns a diff of the answers around the `first` wrong one.
    pub fn diff(&self, first: Line) -> String {
        let shown = |line: Line| {
            let call = line.slot.map(|(step, _)| self.listing.place(step));
            diff::of_answer(call, line.answers, self.is_same(line), self.width)
        };
        diff::window(self.lines(), first.index).map(shown).collect()
    }

    /// Returns the message and the student's hint for a wrong answer.
    pub fn describe_wrong_answer(&self, line: Line) -> (String, Option<Hint>) {
        let Some((step, slot)) = line.slot else {
            return ("there are more answers than calls".into(), None);
        };
        let method = &self.interface.methods[self.listing.steps.at(step).method].name;
        let ([wanted, given], place) = (diff::shown_pair(line.answers), self.listing.place(step));
        let (did, hint) = match slot {
            Slot::Returned(_) => ("returned".into(), "returned a wrong value".into()),
            Slot::Printed => ("printed".into(), "printed the wrong text".into()),
            Slot::Changed(parameter) => (
                format!("left {} as", parameter.name),
                format!("left a wrong value in {}", parameter.name),
            ),
        };
        (
            format!("{place} {did} {given}, expected {wanted}"),
            Some(Hint::known_to_student(format!("{method} {hint}"))),
        )
    }

    /// Returns each method's first finished call that went wrong, as the call's index and a message.
    pub fn mistakes(&self, run: &Run) -> Vec<(usize, String)> {
        let mut seen = std::collections::BTreeSet::new();
        let steps = &self.listing.steps;
        let mut is_first =
            |step: usize| step < run.finished_steps && seen.insert(steps.at(step).method);
        let wrong = self.wrong().filter_map(|line| {
            let (step, _) = line.slot.filter(|&(step, _)| is_first(step))?;
            Some((step, self.describe_wrong_answer(line).0))
        });
        let mut mistakes = Vec::from_iter(wrong);
        mistakes.extend(
            run.misthrown
                .iter()
                .filter(|(step, _)| is_first(*step))
                .map(|(step, what)| (*step, misthrown_message(&self.listing, *step, what))),
        );
        mistakes.sort();
        mistakes
    }
}

/// Returns the message for a call that did not throw as expected. `what` says what it did instead.
pub fn misthrown_message(listing: &Listing, step: usize, what: &str) -> String {
    format!("{}, but it {what}", listing.place(step))
}
