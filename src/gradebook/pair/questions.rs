//! The questions that arise from a change between a student's standing result and their new one.

use super::{ResultPair, has_hand_in};
use crate::{
    gradebook::adjust,
    model::{Deduction, ItemResult, Question, QuestionKind, Status, StudentResult},
    platforms::Platform,
};

/// The question for a student whose hand-in has disappeared. The TA may have moved it by mistake.
pub fn hand_in_gone() -> Question {
    let text = "they had a hand-in in an earlier batch, and now have none; put it back";
    Question::new(QuestionKind::HandInGone, text).confirmed_if("the 0 is right")
}

impl ResultPair<'_> {
    /// Whether only one of the files and their time has changed. The files come in the download and the time in the
    /// worksheet, so the TA may have fetched one anew and not the other.
    fn is_worksheet_out_of_step(&self) -> bool {
        let (old, new) = (self.old.result, self.new.result);
        let time = |result: &StudentResult| {
            let has_worksheet =
                Platform::of_upload(result.graded.upload.as_ref()?)?.has_worksheet();
            if has_worksheet && !result.graded.time_is_stated {
                result.person.submitted_at
            } else {
                None
            }
        };
        let (Some(before), Some(now), Some(policy)) =
            (time(old), time(new), &self.new.problem.late_policy)
        else {
            return false;
        };
        let was_asked = self.was_asked(QuestionKind::WorksheetTime);
        let has_same_rules = self.old.problem.inputs.as_ref().map(|own| &own.rules)
            == self.new.problem.inputs.as_ref().map(|own| &own.rules);
        match (self.is_unchanged(), before == now) {
            (true, true) => was_asked,
            (false, false) => false,
            (false, true) => {
                !was_asked && policy.due.is_some() && old.named_file() == new.named_file()
            }
            (true, false) => {
                !was_asked && has_same_rules && old.graded.lateness != new.graded.lateness
            }
        }
    }

    /// Whether the standing result has a question of this kind.
    fn was_asked(&self, kind: QuestionKind) -> bool {
        self.old.result.questions.iter().any(|own| own.kind == kind)
    }

    /// Asks if a student who lost rubric points has handed in the same code again. A mark's version covers the code
    /// alone, and the new attempt may add a report or another file that the mark was about.
    fn marks_before_attempt(&self) -> Option<Question> {
        let (old, new) = (self.old.result, self.new.result);
        let kind = QuestionKind::MarksBeforeAttempt;
        let has_new_attempt = new.graded.attempts.len() > old.graded.attempts.len().max(1);
        let has_lost_points =
            |item: &ItemResult| item.score.is_some_and(|score| score < item.max_score);
        let is_asked = (has_new_attempt || self.was_asked(kind))
            && old.version() == new.version()
            && old.items() == new.items()
            && new.items().iter().any(has_lost_points);
        let text = "they have handed in again since they were marked, with the same code; look at the other files of the new attempt";
        is_asked.then(|| Question::new(kind, text).confirmed_if("the marks still hold"))
    }

    /// Asks if a rubric item has gained points because a deduction's row is gone, as when one TA's file is left behind.
    /// An item that has lost all its marks needs no question, since it has no score.
    fn lost_deduction(&self, is_from_page: bool) -> Option<Question> {
        let (old, new, kind) = (self.old.result, self.new.result, QuestionKind::LostMarks);
        let has_gained = |before: &ItemResult| {
            let now = new.items().iter().find(|item| item.name == before.name);
            let is_gone = |deduction: &Deduction| {
                let mut marks = new.graded.marks.iter();
                !marks.any(|mark| mark.applies(&before.name, &deduction.name))
            };
            now.is_some_and(|now| now.score > before.score) && before.deductions.iter().any(is_gone)
        };
        let is_asked = old.version() == new.version()
            && match old.items() == new.items() {
                true => self.was_asked(kind),
                false => !is_from_page && old.items().iter().any(has_gained),
            };
        let text = "a deduction that they had is no longer in the files of marks; put it back";
        is_asked.then(|| Question::new(kind, text).confirmed_if("it was taken off on purpose"))
    }

    /// Asks if the score has moved the same way as the override's `add`. The `add` may have made up for a wrong case,
    /// mark or late penalty, and would count twice once that is corrected.
    fn addition_before_regrade(&self) -> Option<Question> {
        let (old, new) = (self.old.result, self.new.result);
        let kind = QuestionKind::AdditionBeforeRegrade;
        let add = new.graded.override_row.as_ref()?.add?;
        let has_moved_along = adjust::earned(new)
            .zip(adjust::earned(old))
            .is_some_and(|(now, before)| (now.value() - before.value()) * add.value() > 0.0);
        let was_asked = self.was_asked(kind) && old.graded.override_row.as_ref()?.add == Some(add);
        let text = format!(
            "their override adds {add}, and now a regrade has changed their score too; if the override made up for the same mistake, remove it"
        );
        (old.version() == new.version() && (has_moved_along || was_asked))
            .then(|| Question::new(kind, text).confirmed_if("both are to count"))
    }

    /// A time under `handed_in` was written for the files of that day, and may not hold for new ones.
    fn outdated_stated_time(&self) -> Option<Question> {
        let (old, new, kind) = (self.old.result, self.new.result, QuestionKind::StatedTime);
        let is_same_line = old.graded.time_is_stated
            && new.graded.time_is_stated
            && old.graded.attempts.len() == new.graded.attempts.len();
        let is_asked = is_same_line
            && old.graded.lateness == new.graded.lateness
            && self.new.problem.late_policy.is_some()
            && (!self.is_unchanged() || self.was_asked(kind));
        let text = "the files have changed since their time was stated";
        is_asked.then(|| {
            Question::new(kind, text)
                .with_advice("correct its line under `handed_in` in course.toml")
                .confirmed_if("the time still holds")
        })
    }

    /// New files that get nothing, in place of files that had points, may be from another assignment's download.
    fn new_hand_in_fails(&self) -> Option<Question> {
        let (old, new, kind) = (
            self.old.result,
            self.new.result,
            QuestionKind::NewHandInFails,
        );
        let is_zero = new.status == Status::Graded
            && new.test_score().is_some_and(|score| score.value() == 0.0);
        let says_the_same = |own: &Question| own.kind == QuestionKind::LastAttemptFails;
        let is_asked = is_zero
            && !new.questions.iter().any(says_the_same)
            && old.named_file() == new.named_file()
            && (self.has_worse_files() || self.was_asked(kind));
        let text = "their earlier files had points, and the new ones get none; check that they are for this assignment";
        is_asked.then(|| Question::new(kind, text).confirmed_if("the 0 is right"))
    }

    /// Where the best attempt counts, more attempts cannot lower a score. If it falls, an attempt has gone missing.
    fn best_attempt_gone(&self) -> Option<Question> {
        let (old, new, kind) = (
            self.old.result,
            self.new.result,
            QuestionKind::BestAttemptGone,
        );
        let worth = |result: &StudentResult| {
            Some(adjust::less_penalty(
                result.test_score()?,
                result.graded.lateness.as_ref(),
            ))
        };
        let is_asked = self.new.problem.takes_best_attempt
            && new.status == Status::Graded
            && match self.is_unchanged() {
                true => self.was_asked(kind),
                false => worth(new) < worth(old),
            };
        let text = "an earlier batch had a better attempt than any of these; if a download was saved over another, put that back";
        is_asked.then(|| Question::new(kind, text).confirmed_if("that attempt is not to count"))
    }

    /// The questions that the change between the two results raises. Each stays for as long as its cause does.
    pub fn questions(&self, is_from_page: bool) -> Vec<Question> {
        let is_gone = self.new.result.status == Status::Missing
            && (has_hand_in(self.old.result) || self.was_asked(QuestionKind::HandInGone));
        let failing = self.new_hand_in_fails();
        let best_gone = if failing.is_none() {
            self.best_attempt_gone()
        } else {
            None
        };
        let text = "of their files and their time in the worksheet, only one has changed; download the hand-ins and the worksheet together";
        let out_of_step = self.is_worksheet_out_of_step().then(|| {
            Question::new(QuestionKind::WorksheetTime, text)
                .confirmed_if("the time is that of these files")
        });
        let questions = [
            best_gone,
            is_gone.then(hand_in_gone),
            self.outdated_stated_time(),
            failing,
            out_of_step,
            self.marks_before_attempt(),
            self.lost_deduction(is_from_page),
            self.addition_before_regrade(),
        ];
        questions.into_iter().flatten().collect()
    }
}
