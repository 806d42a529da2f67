//! The questions that one result raises by itself, through its marks, its override and its attempts.

use crate::{
    gradebook::{adjust, versions::UNKNOWN},
    model::{Lateness, Points, Question, QuestionKind, Status, StudentResult},
};

fn lateness(result: &StudentResult) -> Option<Question> {
    match &result.graded.lateness {
        Some(Lateness::Unknown { question }) => {
            Some(Question::new(QuestionKind::Lateness, question))
        }
        _ => None,
    }
}

/// Asks about rubric points that were given for no work, or for other work than this.
fn marks(result: &StudentResult) -> Option<Question> {
    if result.status == Status::Missing {
        let text = "they handed in nothing, but have rubric points";
        let mut items = result.items().iter();
        let has_points = items.any(|item| item.score > Some(Points::default()));
        return has_points.then(|| {
            Question::new(QuestionKind::MarksWithoutWork, text)
                .with_advice("check the ids in the marks")
        });
    }
    let mut marks = result.graded.marks.iter();
    let stale = marks.find(|mark| mark.moves_score() && result.is_stale(mark))?;
    let (text, advice) = match stale.version.as_deref() {
        Some(UNKNOWN) => (
            "the marks may be from before the hand-in was added",
            "check them in `grader review`",
        ),
        _ => (
            "the hand-in has CHANGED since it was marked",
            "mark it again in `grader review`",
        ),
    };
    let question = Question::new(QuestionKind::StaleMarks, text).with_advice(advice);
    Some(question.confirmed_if("the marks still hold"))
}

/// Asks if an item's maximum has changed since it was marked: full marks out of 20 are half marks out of 40. A mark of
/// 0 means the same under any maximum.
fn other_maximum(result: &StudentResult) -> Option<Question> {
    let (mark, before, item) = result.graded.marks.iter().find_map(|mark| {
        let item = result.items().iter().find(|item| item.name == mark.item)?;
        if mark.points? <= Points::default() {
            return None;
        }
        let before = mark.out_of?;
        ((before.value() - item.max_score.value()).abs() > 0.005).then_some((mark, before, item))
    })?;
    let (name, now) = (&item.name, item.max_score);
    let text = format!("{name} was marked out of {before}, and is now out of {now}");
    let advice = format!(
        "mark it again, or correct `points` and `out_of` in {}",
        mark.sheet
    );
    let subject = format!("{} {name} {before} to {now}", result.problem);
    let question = Question::new(QuestionKind::OtherMaximum, text)
        .with_advice(&advice)
        .with_subject(subject);
    Some(question.confirmed_if("the points hold as they are"))
}

/// Asks if the problem's maximum has changed since the override was written: 8 out of 10 is no 8 out of 100.
fn overrides_maximum(result: &StudentResult) -> Option<Question> {
    let row = result.graded.override_row.as_ref()?;
    let (before, now) = (row.out_of?, result.max_score);
    let has_points = row
        .points
        .or(row.add)
        .is_some_and(|points| points.value() != 0.0);
    let text = format!(
        "their override was written when the problem was out of {before}, and it is now out of {now}"
    );
    let question = Question::new(QuestionKind::OtherMaximum, text)
        .with_advice("correct its number and its `out_of`")
        .with_subject(format!("{} overrides {before} to {now}", result.problem));
    (has_points && (before.value() - now.value()).abs() > 0.005)
        .then(|| question.confirmed_if("the numbers hold as they are"))
}

fn stale_override(result: &StudentResult) -> Option<Question> {
    let is_sure = result.graded.override_row.as_ref()?.version.as_deref() != Some(UNKNOWN);
    let was = if is_sure { "was" } else { "may have been" };
    let text = format!("their override {was} written for other work than this hand-in");
    let question = Question::new(QuestionKind::StaleOverride, text)
        .with_advice("remove its row, or change it in `grader review`")
        .confirmed_if("it still holds");
    result.has_stale_override().then_some(question)
}

/// Asks if an override names a file and there are several attempts. A row that was written for one attempt would also
/// pick the old file out of a later one.
fn named_file(result: &StudentResult) -> Option<Question> {
    let is_last = result
        .graded
        .attempts
        .last()
        .is_some_and(|attempt| attempt.counts);
    let may_cost = is_last && result.test_score()? < result.max_test_score();
    (may_cost && !result.named_file().is_empty()).then(|| {
        let text = format!(
            "`{}` was named as the file to grade, and there are several attempts",
            result.named_file()
        );
        Question::new(QuestionKind::NamedFile, text)
            .confirmed_if("that file is still the work in the newest")
    })
}

/// Asks about an `add` that takes the score more than a tenth past the maximum. That is likely a final score in the
/// wrong column, or points for a case that has since been mended. An `add` of half the points or more may not pass the
/// maximum at all.
fn large_addition(result: &StudentResult) -> Option<Question> {
    let (add, most) = (
        result.graded.override_row.as_ref()?.add?.value(),
        result.max_score.value(),
    );
    let allowed = if add * 2.0 >= most {
        most
    } else {
        most * 1.1 + 0.005
    };
    let is_large = add > 0.0 && adjust::earned(result)?.value() + add > allowed;
    let is_asked = |own: &Question| own.kind == QuestionKind::AdditionBeforeRegrade;
    (is_large && !result.questions.iter().any(is_asked)).then(|| {
        let text = format!(
            "adding {add} takes the score far past the maximum"
        );
        Question::new(QuestionKind::LargeAddition, text).with_advice("a final score belongs under `points`, and points for a case that is now corrected should be removed").confirmed_if("the bonus is meant")
    })
}

/// Asks if another attempt would earn more with the same marks. The tests alone choose among attempts, since only one
/// is marked, but a late penalty comes off the marks too.
fn better_attempt(result: &StudentResult) -> Option<Question> {
    let marks: Points = result
        .items()
        .iter()
        .map(|item| item.score)
        .sum::<Option<_>>()?;
    let own = adjust::earned(result)?;
    let others = (1..)
        .zip(&result.graded.attempts)
        .filter(|(_, attempt)| !attempt.counts);
    let with_marks = others.filter_map(|(number, attempt)| {
        let raw = [attempt.raw_score?, marks].into_iter().sum();
        Some((number, adjust::less_penalty(raw, attempt.lateness.as_ref())))
    });
    let (number, score) = with_marks.max_by(|a, b| a.1.value().total_cmp(&b.1.value()))?;
    (marks.value() > 0.0 && score > own).then(|| {
        let text = format!(
            "the attempt that was marked earns {own}, and attempt {number} would earn {score} with the same marks"
        );
        Question::new(QuestionKind::BetterAttempt, text).with_advice("give that as `points` in the overrides").confirmed_if("the marked attempt is to count")
    })
}

/// Asks about a result that was kept through a fault, if the problem or the rules have changed since.
fn outdated(result: &StudentResult) -> Option<Question> {
    let kept = result
        .graded
        .kept
        .as_ref()
        .filter(|kept| kept.is_outdated)?;
    let text = format!(
        "the problem or the rules have changed since it was graded, and a fault kept it from being graded again: {}",
        kept.fault
    );
    Some(Question::new(QuestionKind::Outdated, text).confirmed_if("the earlier score is to stand"))
}

pub fn questions(result: &StudentResult) -> Vec<Question> {
    let rules = [
        lateness,
        marks,
        other_maximum,
        overrides_maximum,
        stale_override,
        named_file,
        large_addition,
        better_attempt,
        outdated,
    ];
    rules.iter().filter_map(|rule| rule(result)).collect()
}
