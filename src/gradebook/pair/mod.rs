//! Compares one student's standing result, which is the one in `class.json` that counts now, with their new one on the
//! same problem.
//!
//! This file tells whether the work is the same, and keeps the old verdicts if a fault stopped it from being graded
//! again.

mod cause;
mod questions;

use super::marks;
use crate::{
    cache::Key,
    model::{Graded, Kept, Origin, Person, ProblemInfo, Status, StudentResult},
};

pub use questions::hand_in_gone;

/// A result, with its problem as it was when that result was graded.
#[derive(Clone, Copy)]
pub struct Side<'r> {
    pub result: &'r StudentResult,
    pub problem: &'r ProblemInfo,
}

/// One student's standing result and their new one, on one problem.
#[derive(Clone, Copy)]
pub struct ResultPair<'r> {
    pub old: Side<'r>,
    pub new: Side<'r>,
}

/// Whether the student had handed anything in. The status alone does not tell, since one whose group is in doubt is not
/// missing and has no files either.
pub fn has_hand_in(result: &StudentResult) -> bool {
    result.status != Status::Missing
        && (result.graded.hand_in.is_some() || !result.tiers.is_empty())
}

impl Side<'_> {
    /// Hashes everything but the hand-in that the raw score depends on. If there are several attempts, that includes the
    /// assignment's settings, such as its deadline, since they decide which attempt counts.
    fn basis(&self) -> String {
        let rules = match &self.problem.inputs {
            Some(inputs) if !self.result.graded.attempts.is_empty() => inputs.rules.as_deref(),
            _ => None,
        };
        let own = || {
            Key::default()
                .with(&self.problem.fingerprint)
                .with(rules.unwrap_or_default())
                .finish()
        };
        self.result
            .graded
            .kept
            .as_ref()
            .map_or_else(own, |kept| kept.basis.clone())
    }
}

impl ResultPair<'_> {
    /// Whether both results are for the same work.
    pub fn is_unchanged(&self) -> bool {
        let (old, new) = (self.old.result, self.new.result);
        match old.graded.hand_in {
            Some(_) => old.graded.hand_in == new.graded.hand_in,
            // The first release stored no hash.
            None => {
                old.judged
                    .program
                    .as_ref()
                    .map(|own| (&own.language, &own.files))
                    == new
                        .judged
                        .program
                        .as_ref()
                        .map(|own| (&own.language, &own.files))
                    && (old.status == Status::Missing) == (new.status == Status::Missing)
            }
        }
    }

    /// Whether the student now has other files, which get fewer points in the tests.
    pub fn has_worse_files(&self) -> bool {
        let (old, new) = (self.old.result, self.new.result);
        new.graded.hand_in.is_some()
            && !self.is_unchanged()
            && old
                .test_score()
                .is_some_and(|before| before.value() > new.test_score().unwrap_or_default().value())
    }

    /// The result to use if a fault stopped the same hand-in from being graded again: the standing verdicts, under
    /// today's marks, penalty and override.
    pub fn kept(&self) -> Option<StudentResult> {
        let (old, new) = (self.old.result, self.new.result);
        if new.status != Status::Error || old.status != Status::Graded || !self.is_unchanged() {
            return None;
        }
        let basis = self.old.basis();
        let mut kept = StudentResult {
            student: new.student.clone(),
            person: new.person.clone(),
            graded: Graded {
                lateness: new.graded.lateness.clone(),
                time_is_stated: new.graded.time_is_stated,
                override_row: new.graded.override_row.clone(),
                hand_in: new.graded.hand_in.clone(),
                upload: new.graded.upload.clone(),
                kept: Some(Kept {
                    fault: new.judged.message.clone().unwrap_or_default(),
                    is_outdated: basis != self.new.basis(),
                    basis,
                }),
                ..old.graded.clone()
            },
            questions: old
                .questions
                .iter()
                .filter(|own| own.kind.origin() == Origin::Judging)
                .cloned()
                .collect(),
            ..old.clone()
        };
        if let Some(attempt) = old
            .graded
            .attempts
            .iter()
            .position(|attempt| attempt.counts)
            .and_then(|position| new.graded.attempts.get(position))
        {
            kept.graded.lateness = attempt.lateness.clone();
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
        marks::apply(
            &mut kept,
            &self.new.problem.rubric,
            new.graded.marks.clone(),
        );
        Some(kept)
    }
}
