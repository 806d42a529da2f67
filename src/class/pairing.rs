//! One student's standing result beside the new one: what a fault leaves of it, and why its score moved.

use super::{adjust, marks};
use crate::{
    cache::Key,
    model::{
        HAND_IN_GONE, ItemResult, Kept, Lateness, Origin, Override, Person, ProblemInfo, Question,
        QuestionKind, Status, StudentResult,
    },
    platforms::Platform,
};

#[derive(Clone, Copy)]
pub struct Side<'r> {
    pub result: &'r StudentResult,
    pub problem: &'r ProblemInfo,
}

#[derive(Clone, Copy)]
pub struct Pair<'r> {
    pub old: Side<'r>,
    pub new: Side<'r>,
}

pub fn hand_in_gone() -> Question {
    let text = "they had a hand-in in an earlier batch, and now have none; put it back";
    Question::new(QuestionKind::HandInGone, text).unless("the 0 is right")
}

/// A student whose group was in doubt had no score, and no files either.
pub fn has_hand_in(result: &StudentResult) -> bool {
    result.status != Status::Missing && (result.hand_in.is_some() || !result.tiers.is_empty())
}

impl Side<'_> {
    /// All that the raw score rests on, beside the hand-in. Among several attempts, the rules pick one.
    fn basis(&self) -> String {
        let rules = self
            .problem
            .inputs
            .as_ref()
            .and_then(|inputs| inputs.rules.as_deref())
            .filter(|_| !self.result.attempts.is_empty());
        let own = || {
            Key::default()
                .with(&self.problem.fingerprint)
                .with(rules.unwrap_or_default())
                .finish()
        };
        self.result
            .kept
            .as_ref()
            .map_or_else(own, |kept| kept.basis.clone())
    }
}

impl Pair<'_> {
    pub fn is_unchanged(&self) -> bool {
        let (old, new) = (self.old.result, self.new.result);
        match old.hand_in {
            Some(_) => old.hand_in == new.hand_in,
            // The first release stored no hash.
            None => {
                old.program.as_ref().map(|own| (&own.language, &own.files))
                    == new.program.as_ref().map(|own| (&own.language, &own.files))
                    && (old.status == Status::Missing) == (new.status == Status::Missing)
            }
        }
    }

    /// The student handed in something else, and it gets less.
    pub fn is_spoiled(&self) -> bool {
        let (old, new) = (self.old.result, self.new.result);
        new.hand_in.is_some()
            && !self.is_unchanged()
            && old
                .test_score()
                .is_some_and(|before| before.value() > new.test_score().unwrap_or_default().value())
    }

    /// The standing verdicts under today's marks, penalty and override, where a fault kept the same hand-in from being graded.
    pub fn kept(&self) -> Option<StudentResult> {
        let (old, new) = (self.old.result, self.new.result);
        if new.status != Status::Error || old.status != Status::Graded || !self.is_unchanged() {
            return None;
        }
        let basis = self.old.basis();
        let mut kept = StudentResult {
            student: new.student.clone(),
            person: new.person.clone(),
            lateness: new.lateness.clone(),
            time_is_stated: new.time_is_stated,
            by_hand: new.by_hand.clone(),
            hand_in: new.hand_in.clone(),
            upload: new.upload.clone(),
            questions: old
                .questions
                .iter()
                .filter(|own| own.kind.origin() == Origin::Judging)
                .cloned()
                .collect(),
            kept: Some(Kept {
                fault: new.message.clone().unwrap_or_default(),
                is_outdated: basis != self.new.basis(),
                basis,
            }),
            ..old.clone()
        };
        if let Some(attempt) = old
            .attempts
            .iter()
            .position(|attempt| attempt.counts)
            .and_then(|position| new.attempts.get(position))
        {
            kept.lateness = attempt.lateness.clone();
            kept.person = Person {
                late: old.person.late,
                submitted_at: attempt.submitted_at,
                ..kept.person
            };
        }
        let gathered = new
            .questions
            .iter()
            .filter(|own| own.kind.origin() == Origin::Gathering);
        kept.questions.extend(gathered.cloned());
        marks::apply(&mut kept, &self.new.problem.rubric, new.marks.clone());
        Some(kept)
    }

    /// A Moodle upload and its time come in two downloads, and either may be the older one.
    fn is_worksheet_out_of_step(&self) -> bool {
        let (old, new) = (self.old.result, self.new.result);
        let time = |result: &StudentResult| {
            let has_worksheet = Platform::of_upload(result.upload.as_ref()?)?.has_worksheet();
            result
                .person
                .submitted_at
                .filter(|_| has_worksheet && !result.time_is_stated)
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
            (true, false) => !was_asked && has_same_rules && old.lateness != new.lateness,
        }
    }

    fn was_asked(&self, kind: QuestionKind) -> bool {
        self.old.result.questions.iter().any(|own| own.kind == kind)
    }

    /// A row's version covers the code alone, and a mark may be for a report or another file that came later.
    fn marks_before_attempt(&self) -> Option<Question> {
        let (old, new) = (self.old.result, self.new.result);
        let kind = QuestionKind::MarksBeforeAttempt;
        let has_new_attempt = new.attempts.len() > old.attempts.len().max(1);
        let has_lost_points =
            |item: &ItemResult| item.score.is_some_and(|score| score < item.max_score);
        let is_asked = (has_new_attempt || self.was_asked(kind))
            && old.version() == new.version()
            && old.items() == new.items()
            && new.items().iter().any(has_lost_points);
        let text = "they have handed in again since they were marked, with the same code; look at the other files of the new attempt";
        is_asked.then(|| Question::new(kind, text).unless("the marks still hold"))
    }

    /// An `add` may stand for a correction of a case, a mark or a late penalty, and counts twice once that is made.
    fn addition_before_regrade(&self) -> Option<Question> {
        let (old, new) = (self.old.result, self.new.result);
        let kind = QuestionKind::AdditionBeforeRegrade;
        let add = new.by_hand.as_ref()?.add?;
        let has_moved_along = adjust::earned(new)
            .zip(adjust::earned(old))
            .is_some_and(|(now, before)| (now.value() - before.value()) * add.value() > 0.0);
        let was_asked = self.was_asked(kind) && old.by_hand.as_ref()?.add == Some(add);
        let text = format!(
            "the score of the same work has moved the same way as its `add` of {add}; if that stood for this correction, remove it"
        );
        (old.version() == new.version() && (has_moved_along || was_asked))
            .then(|| Question::new(kind, text).unless("both are to count"))
    }

    /// The questions that the change between the two gives cause for. Each stays for as long as its cause does.
    pub fn questions(&self) -> Vec<Question> {
        let (old, new) = (self.old.result, self.new.result);
        let was_asked = |kind| self.was_asked(kind);
        let is_gone = new.status == Status::Missing
            && (has_hand_in(old) || was_asked(QuestionKind::HandInGone));
        let is_same_line =
            old.time_is_stated && new.time_is_stated && old.attempts.len() == new.attempts.len();
        let has_old_time = is_same_line
            && old.lateness == new.lateness
            && self.new.problem.late_policy.is_some()
            && (!self.is_unchanged() || was_asked(QuestionKind::StatedTime));
        let text = "the files have changed since `handed_in` gave their time; correct that line of course.toml";
        let old_time = Question::new(QuestionKind::StatedTime, text).unless("it still holds");
        let is_zero = new.status == Status::Graded
            && new.test_score().is_some_and(|score| score.value() == 0.0);
        let is_asked = |own: &Question| own.kind == QuestionKind::LastAttemptFails;
        let fails = is_zero
            && !new.questions.iter().any(is_asked)
            && old.named_file() == new.named_file()
            && (self.is_spoiled() || was_asked(QuestionKind::NewHandInFails));
        let text = "their earlier files had points, and the new ones get none; check that they are for this assignment";
        let failing = Question::new(QuestionKind::NewHandInFails, text).unless("the 0 is right");
        let text = "of their files and their time in the worksheet, only one has changed; download the hand-ins and the worksheet together";
        let out_of_step = Question::new(QuestionKind::WorksheetTime, text)
            .unless("the time is that of these files");
        let worth = |result: &StudentResult| {
            Some(adjust::less_penalty(
                result.test_score()?,
                result.lateness.as_ref(),
            ))
        };
        let has_lost_best = self.new.problem.takes_best_attempt
            && new.status == Status::Graded
            && match self.is_unchanged() {
                true => was_asked(QuestionKind::BestAttemptGone),
                false => worth(new) < worth(old),
            };
        let text = "an earlier batch had a better attempt than any of these; if a download was saved over another, put that back";
        let best_gone = Question::new(QuestionKind::BestAttemptGone, text)
            .unless("that attempt is not to count");
        let questions = [
            (has_lost_best && !fails, best_gone),
            (is_gone, hand_in_gone()),
            (has_old_time, old_time),
            (fails, failing),
            (self.is_worksheet_out_of_step(), out_of_step),
        ];
        questions
            .into_iter()
            .filter_map(|(is_asked, question)| is_asked.then_some(question))
            .chain(self.marks_before_attempt())
            .chain(self.addition_before_regrade())
            .collect()
    }

    fn cause_in_questions(&self) -> Option<String> {
        let open =
            |side: Side| Vec::from_iter(side.result.open_questions().map(|question| question.kind));
        let (before, now) = (open(self.old), open(self.new));
        match now.iter().find(|kind| !before.contains(kind)) {
            Some(kind) => Some(format!("a question is open: {}", kind.word())),
            None => {
                let kind = before.iter().find(|kind| !now.contains(kind))?;
                let mut asked = self.new.result.questions.iter();
                Some(match asked.any(|question| question.kind == *kind) {
                    true => "a question was answered".into(),
                    false => format!("a question no longer arises: {}", kind.word()),
                })
            }
        }
    }

    fn cause_in_rubric(&self) -> Option<String> {
        let (old, new) = (self.old.result.items(), self.new.result.items());
        if self.old.problem.rubric != self.new.problem.rubric {
            return Some("the rubric changed".into());
        }
        let moved = old
            .iter()
            .zip(new)
            .filter(|(old, new)| old.score != new.score);
        let words = moved.map(|(_, item)| match item.score {
            Some(score) => format!("{} marked {score}", item.name),
            None if item.is_disputed => format!("the marks for {} conflict", item.name),
            None => format!("{} is not marked", item.name),
        });
        Some(Vec::from_iter(words).join(", ")).filter(|words| !words.is_empty())
    }

    fn cause_of_test_score(&self) -> Option<String> {
        let (old, new) = (self.old.result, self.new.result);
        let counting =
            |result: &StudentResult| result.attempts.iter().position(|attempt| attempt.counts);
        let (before, now) = (self.old.problem, self.new.problem);
        Some(
            match new.status {
                Status::Missing if has_hand_in(old) => HAND_IN_GONE,
                Status::Missing if old.status != Status::Missing => {
                    "they are known to have handed in nothing"
                }
                _ if old.status == Status::Missing && new.status != Status::Missing => {
                    "the hand-in arrived"
                }
                _ if !self.is_unchanged() && new.attempts.len() > old.attempts.len() => {
                    "a new attempt"
                }
                _ if old.named_file() != new.named_file() => "the overrides name another file",
                _ if !self.is_unchanged() => "the hand-in changed",
                _ if counting(old).is_some() && counting(old) != counting(new) => {
                    "another attempt counts"
                }
                _ if old.test_score() == new.test_score() => return None,
                _ if before.ignored_methods != now.ignored_methods => "other methods are ignored",
                _ if before.time_limit != now.time_limit => "the time limit changed",
                _ if before.fingerprint != now.fingerprint
                    || old.kept.as_ref().is_some_and(|kept| kept.is_outdated) =>
                {
                    "the problem changed"
                }
                Status::Error => "a fault of the grader",
                // The fault may have lain in the problem's reference, which is no part of its fingerprint.
                _ if old.status == Status::Error => {
                    let fault = old.message.as_deref().unwrap_or_default().lines().next();
                    return Some(format!(
                        "it can now be graded; before, {}",
                        fault.unwrap_or("there was a fault")
                    ));
                }
                _ => "the same hand-in got other verdicts",
            }
            .to_owned(),
        )
    }

    /// Why the score moved.
    pub fn cause(&self) -> String {
        let (old, new) = (self.old.result, self.new.result);
        let moving = |result: &StudentResult| {
            (
                result.final_points(),
                result.by_hand.as_ref().and_then(|by_hand| by_hand.add),
            )
        };
        let words = |by_hand: &Override| by_hand.words(true);
        let overridden = (moving(old) != moving(new)).then(|| {
            new.by_hand
                .as_ref()
                .and_then(words)
                .unwrap_or("the override was removed".into())
        });
        let late = (old.lateness != new.lateness).then(|| {
            new.lateness
                .as_ref()
                .map_or("on time".into(), Lateness::words)
        });
        let causes = [self.cause_of_test_score(), self.cause_in_rubric(), late]
            .into_iter()
            .flatten()
            .filter(|_| new.final_points().is_none());
        let causes: Vec<String> = causes.chain(overridden).collect();
        if causes.is_empty() {
            self.cause_in_questions()
                .unwrap_or("the late penalty changed".into())
        } else {
            causes.join("; ")
        }
    }
}
