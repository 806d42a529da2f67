//! The part of a result that its student may see.
//!
//! Every page, mail and export for students is made from [`StudentResult::for_student`], and never from the result
//! itself. That copy starts empty and takes only the fields that are named here, so a new field is private until it is
//! added.

use super::{
    Adjustment, AdjustmentKind, Attempt, CaseResult, Hint, Lateness, Mark, Override, ProblemInfo,
    Report, RubricResult, Status, StudentResult, TierResult, Verdict,
};

impl CaseResult {
    /// What a student reads about the case. `is_open` says that they may see its input and its answer.
    pub(crate) fn message_for_student(&self, is_open: bool) -> &str {
        let hint = self.hint.as_ref().map_or("", Hint::as_str);
        match self.verdict {
            Verdict::JudgeError => "",
            Verdict::Skipped => &self.message,
            _ if !self.shows_output(is_open) => hint,
            _ if self.for_staff_only => self.team_message.as_deref().unwrap_or(hint),
            _ => &self.message,
        }
    }

    /// Whether its run had nothing hidden within reach. Unit tests share a process and a folder, so an open one may have.
    fn shows_output(&self, is_open: bool) -> bool {
        is_open && (self.test.is_none() || self.ran_without_hidden_tests)
    }

    /// `shows_cases` says whether the others of its tier are open.
    fn for_student(&self, shows_cases: bool) -> Self {
        let is_open = self.is_open(shows_cases);
        let name = self.name_for_student(is_open);
        let mut shown = Self::new(name, self.verdict, self.message_for_student(is_open));
        shown.score = self.score;
        shown.test = self.test.clone();
        shown.leaderboard = self.leaderboard.clone();
        if self.verdict == Verdict::JudgeError {
            return shown;
        }
        shown.hint = self.hint.clone();
        // A program chooses how much time and memory it uses, so those figures can spell out its input too.
        if self.shows_output(is_open) {
            (shown.time_ms, shown.memory_kib) = (self.time_ms, self.memory_kib);
            shown.rerun = self.rerun;
            shown.diff = self.diff.clone();
            shown.talk = self.talk.clone();
            shown.debug = self.debug.clone();
            shown.lost_methods = self.lost_methods.clone();
        }
        shown
    }
}

impl TierResult {
    fn for_student(&self, shows_cases: bool) -> Self {
        let cases = self.cases.iter().map(|case| case.for_student(shows_cases));
        Self {
            tier: self.tier,
            score: self.score,
            max_score: self.max_score,
            // Without a score, the message tells the staff what to mend.
            message: self.score.and(self.message.clone()),
            cases: cases.collect(),
        }
    }
}

impl StudentResult {
    /// Why there is no score, or nothing to score, in words for the student.
    fn notice_for_student(&self) -> Option<&'static str> {
        let is_lateness_unknown = matches!(self.graded.lateness, Some(Lateness::Unknown { .. }));
        Some(match self.status {
            Status::Error => {
                "The grader could not finish. That is not your fault, and the staff will look at it."
            }
            Status::Unreadable if self.judged.program.is_none() => {
                "The grader could not open your hand-in, or tell which file to grade. The staff will look at it."
            }
            Status::Missing if self.score.is_some() => "Nothing was handed in for this problem.",
            _ if self.score.is_some() => return None,
            _ if self.open_marks().is_some() => {
                "The staff have yet to finish marking this by hand."
            }
            _ if is_lateness_unknown => "The staff have yet to settle whether this was late.",
            _ => "The staff have yet to settle this score.",
        })
    }

    /// A copy with nothing that is hidden, or meant for the staff.
    pub(crate) fn for_student(&self, problem: Option<&ProblemInfo>) -> Self {
        let shows_cases = problem.is_some_and(|problem| problem.show_cases);
        let (student, person) = (self.student.clone(), self.person.clone());
        let mut shown = Self::new(student, person, &self.problem, self.max_score);
        shown.status = self.status;
        shown.judged.message = self.notice_for_student().map(Into::into);
        (shown.score, shown.raw_score) = (self.score, self.raw_score);
        shown.graded.adjustment = self
            .graded
            .adjustment
            .as_ref()
            .map(|adjustment| Adjustment {
                kind: adjustment.kind,
                score: adjustment.score,
                reason: match adjustment.kind {
                    AdjustmentKind::Late => adjustment.reason.clone(),
                    AdjustmentKind::Override => "the staff set the final score".into(),
                },
            });
        shown.graded.lateness = self
            .graded
            .lateness
            .as_ref()
            .map(|lateness| match lateness {
                Lateness::Unknown { .. } => Lateness::Unknown {
                    question: String::new(),
                },
                known => known.clone(),
            });
        shown.graded.override_row = self.graded.override_row.as_ref().map(|by_hand| Override {
            points: by_hand.points,
            add: by_hand.add,
            comment: by_hand.comment.clone(),
            ..Override::default()
        });
        shown.graded.rubric = self.graded.rubric.as_ref().map(|rubric| RubricResult {
            test_score: rubric.test_score,
            items: rubric.items.clone(),
            question: None,
        });
        // The copy lacks the sources that some marks' versions refer to, so a mark keeps its version only if it is stale.
        let marks = self.graded.marks.iter().cloned();
        shown.graded.marks = Vec::from_iter(marks.map(|mark| match self.is_stale(&mark) {
            true => mark,
            false => Mark {
                version: None,
                earlier_version: None,
                ..mark
            },
        }));
        shown.graded.hand_in = self.graded.hand_in.clone();
        let attempts = self.graded.attempts.iter().cloned();
        shown.graded.attempts = Vec::from_iter(attempts.map(|attempt| Attempt {
            lateness: None,
            ..attempt
        }));
        shown.judged.compile_output = self
            .judged
            .compile_output_for_student
            .clone()
            .or(self.judged.compile_output.clone());
        shown.judged.breaches = self.judged.breaches.clone();
        shown.judged.rules_penalty = self.judged.rules_penalty;
        shown.judged.samples = Vec::from_iter(
            self.judged
                .samples
                .iter()
                .map(|case| case.for_student(true)),
        );
        shown.tiers = Vec::from_iter(self.tiers.iter().map(|tier| tier.for_student(shows_cases)));
        shown.judged.example = self.judged.example.clone();
        shown.judged.lacks_example = self.judged.lacks_example;
        shown.judged.growth = self.judged.growth;
        shown.judged.program = self.judged.program.clone();
        shown
    }
}

impl Report {
    /// The problems, and each result as its student may see it.
    pub(crate) fn for_students(&self) -> Self {
        let shown = |result: &StudentResult| result.for_student(self.problem(&result.problem));
        let mut report = Self::new(&self.command, self.results.iter().map(shown).collect());
        report.problems = self.problems.clone();
        report
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Person, Points, QuestionKind};

    #[test]
    fn no_word_for_the_staff_is_in_the_students_copy() {
        const PRIVATE: &str = "copied from b";
        let mut result = StudentResult::new("a".into(), Person::default(), "sum", Points::new(9.0));
        result.ask(QuestionKind::Tampering, PRIVATE);
        result.judged.message = Some(PRIVATE.into());
        result.graded.lateness = Some(Lateness::Unknown {
            question: PRIVATE.into(),
        });
        result.graded.override_row = Some(Override {
            reason: PRIVATE.into(),
            ..Override::default()
        });
        result.graded.adjustment = Some(Adjustment {
            kind: AdjustmentKind::Override,
            score: Points::new(1.0),
            reason: PRIVATE.into(),
        });
        result.graded.rubric = Some(RubricResult {
            test_score: None,
            items: Vec::new(),
            question: Some(PRIVATE.into()),
        });
        let mut refused = CaseResult::new("b", Verdict::RuntimeError, "");
        refused.refused.push(PRIVATE.into());
        result.judged.samples = vec![CaseResult::new("a", Verdict::JudgeError, PRIVATE), refused];
        result.tiers.push(TierResult {
            tier: 1,
            score: None,
            max_score: Points::new(9.0),
            message: Some(PRIVATE.into()),
            cases: Vec::new(),
        });
        for status in [
            Status::Graded,
            Status::Missing,
            Status::Unreadable,
            Status::Error,
        ] {
            for score in [None, Some(Points::new(1.0))] {
                (result.status, result.score) = (status, score);
                let shown = serde_json::to_string(&result.for_student(None)).unwrap();
                assert!(!shown.contains(PRIVATE), "{shown}");
            }
        }
    }
}
