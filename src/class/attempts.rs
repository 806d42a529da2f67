//! Puts a student's attempts in order, and decides which of them are graded and which one counts.

use std::fs;

use jiff::{Timestamp, tz::TimeZone};

use super::gather::GradingTerms;
use crate::{
    cache::Key,
    course::AttemptPolicy,
    gradebook::adjust,
    model::{self, Lateness, Question, QuestionKind, Status, StudentResult},
    platforms::{Habits, Platform, sheets::WorksheetEntry},
    submission::{Condition, Download, HandIn, Named, RequiredResult, Selector, Work},
};

/// One hand-in of a student, with the download that it came in.
#[derive(Debug, Clone, Default)]
pub struct Attempt {
    pub hand_in: HandIn,
    /// The name of that download.
    pub download: String,
    /// The download's position among the assignment's.
    pub download_index: usize,
    pub platform: Option<&'static Platform>,
    /// What the roster says of it, if that is a platform's worksheet.
    pub worksheet: Option<WorksheetEntry>,
    /// Whether a later download has this same attempt and marks it as late, although its own download does not.
    pub is_late_in_later_copy: bool,
}

impl Attempt {
    /// The attempts that a hand-in holds, oldest first. An empty folder is no attempt.
    pub fn from_hand_in(
        mut newest: HandIn,
        (download_index, download): (usize, &Download),
    ) -> Vec<Self> {
        let mut hand_ins = std::mem::take(&mut newest.earlier);
        hand_ins.push(newest);
        hand_ins.retain(|hand_in| !hand_in.files.is_empty());
        let attempt = |hand_in| Self {
            hand_in,
            download: download.name.clone(),
            download_index,
            platform: download.platform,
            worksheet: None,
            is_late_in_later_copy: false,
        };
        hand_ins.into_iter().map(attempt).collect()
    }

    pub fn habits(&self) -> Habits {
        Habits::of_platform(self.platform)
    }

    /// What its platform knows it by, for handing feedback back.
    pub fn upload(&self) -> Option<model::Upload> {
        Some(model::Upload {
            platform: self.platform?.name.into(),
            name: self.hand_in.address.clone()?,
            is_participants: self.hand_in.ids()[0].kind.is_per_assignment(),
        })
    }

    /// Takes the worksheet's time, if it has none of its own. `zone` is the one that the worksheet is read in.
    pub fn take_worksheet_time(&mut self, zone: &TimeZone) {
        let listed = || zone.to_timestamp(self.worksheet?.time?).ok();
        self.hand_in.person.submitted_at = self.time().or_else(listed);
    }

    pub fn time(&self) -> Option<Timestamp> {
        self.hand_in.person.submitted_at
    }

    pub fn is_marked_late(&self) -> bool {
        self.hand_in.person.late
            || self
                .worksheet
                .is_some_and(|entry| entry.is_late == Some(true))
    }

    /// Whether it is known to be late or not, even without a deadline.
    pub fn tells_if_late(&self) -> bool {
        self.habits().marks_late || self.is_marked_late()
    }

    /// Whether neither its download nor a worksheet can say when it came, or whether it was late.
    pub fn has_no_time_or_mark(&self) -> bool {
        !self.habits().marks_late && !self.habits().gives_times && self.worksheet.is_none()
    }

    /// Whether the two are one attempt that is in two downloads.
    fn is_copy_of(&self, other: &Self) -> bool {
        (self.platform, self.hand_in.number) == (other.platform, other.hand_in.number)
            && self.hand_in.digest() == other.hand_in.digest()
    }
}

/// Drops the copies among the attempts, and sorts the rest from oldest to newest: by their times, or else by the
/// platform's numbers, or else as the downloads are listed.
pub fn put_in_order(attempts: &mut Vec<Attempt>) {
    let mut distinct: Vec<Attempt> = Vec::new();
    for attempt in attempts.drain(..) {
        match distinct
            .iter()
            .position(|earlier| earlier.is_copy_of(&attempt))
        {
            // A platform withdraws its mark when the deadline moves. A mark that is new may come from a corrected deadline,
            // or from a download that is listed out of order.
            Some(index) if attempt.hand_in.number > 0 => {
                let (known, is_late) = (&mut distinct[index], attempt.hand_in.person.late);
                known.is_late_in_later_copy = is_late && !known.hand_in.person.late;
                known.hand_in.person.late &= is_late;
            }
            Some(index) if index + 1 == distinct.len() => {}
            _ => distinct.push(attempt),
        }
    }
    let is_numbered =
        |attempt: &Attempt| attempt.hand_in.number > 0 && attempt.platform == distinct[0].platform;
    // A file that is handed in again keeps its old number, so a late mark in the last download outweighs it.
    let only_last_is_late = distinct
        .iter()
        .position(|attempt| attempt.hand_in.person.late)
        .is_some_and(|first| first + 1 == distinct.len());
    if distinct
        .iter()
        .all(|attempt| attempt.hand_in.person.submitted_at.is_some())
    {
        distinct.sort_by_key(|attempt| attempt.hand_in.person.submitted_at);
    } else if distinct.iter().all(is_numbered) && !only_last_is_late {
        distinct.sort_by_key(|attempt| attempt.hand_in.number);
    }
    *attempts = distinct;
}

/// Asks about an attempt that a TA may expect to be the last, and that is not. It may be in a download that is listed
/// later, or in a folder that was added by hand, or be followed only by a copy of an older attempt.
pub fn passed_over(attempts: &[Attempt]) -> Option<Question> {
    let (last, earlier) = attempts.split_last()?;
    let is_copy = earlier.iter().any(|attempt| attempt.is_copy_of(last));
    let is_unexpected = |attempt: &&Attempt| {
        // Other platforms list only the attempt that is in force, which may be an older one.
        let is_listed_in_full = attempt.habits().lists_every_attempt;
        is_copy && !attempt.is_copy_of(last)
            || (attempt.download_index > last.download_index && !is_listed_in_full)
            || (attempt.platform.is_none() && last.platform.is_some())
    };
    let text = format!(
        "the attempt in {} counts as later than that in {}, which is NOT graded; if that is wrong, take out a download that does not belong, or add the right files in a new folder",
        last.download,
        earlier.iter().rfind(is_unexpected)?.download
    );
    Some(Question::new(QuestionKind::WhichAttempt, text).confirmed_if("that order is right"))
}

/// The last attempt's work on each problem.
///
/// That attempt may be only a part of the work: if its platform keeps uploads apart, if another member of the group
/// handed in the one before, or if it needs a file of an earlier one. It then gets a score only if it passes the
/// samples.
pub fn works_in(attempts: &[Attempt], selector: &Selector, named: &[Named]) -> Vec<Work> {
    let Some((last, earlier)) = attempts.split_last() else {
        return Vec::new();
    };
    let is_apart =
        |other: &Attempt| last.habits().keeps_uploads_apart && other.platform == last.platform;
    let uploads = Vec::from_iter(
        earlier
            .iter()
            .filter(|other| is_apart(other))
            .map(|other| &other.hand_in),
    );
    let whole =
        (!uploads.is_empty()).then(|| selector.with_earlier_helpers(&last.hand_in, &uploads));
    let works = selector.select_as_named(whole.as_ref().unwrap_or(&last.hand_in), named);
    let may_be_a_part = earlier.last().is_some_and(|before| {
        (is_apart(before)
            || last.platform.is_some() && before.hand_in.person.name != last.hand_in.person.name)
            && last.hand_in.only_adds_to(&before.hand_in)
    });
    let all_earlier = Vec::from_iter(earlier.iter().map(|other| &other.hand_in));
    let lacks_helper = whole.is_none()
        && !earlier.is_empty()
        && selector
            .with_earlier_helpers(&last.hand_in, &all_earlier)
            .files
            .len()
            > last.hand_in.files.len();
    let cause = match (may_be_a_part, lacks_helper) {
        (true, _) => "the newest upload has none of the files of the one before",
        (false, true) => "the newest attempt needs a file that only an earlier one has",
        (false, false) => return works,
    };
    let held = |(work, problem): (Work, &crate::problem::Problem)| {
        if named
            .iter()
            .any(|named| named.problem == problem.name && named.found_in(&last.hand_in).is_some())
        {
            return work;
        }
        work.only_if(Condition {
            cause: cause.into(),
            proof: RequiredResult::Samples,
        })
    };
    works.into_iter().zip(selector.selected).map(held).collect()
}

fn with_program(key: Key, program: &model::Program) -> Key {
    program
        .files
        .iter()
        .fold(key.with(&program.language), |key, file| {
            key.with(&file.name).with(&file.text)
        })
}

/// A hash of one problem's work in every attempt; `None` where there is no attempt.
pub fn digest(attempts: &[Attempt], works: &[&Work]) -> Option<String> {
    let add = |key: Key, (attempt, work): (&Attempt, &&Work)| match work {
        Work::Program(program) => with_program(key, program),
        Work::Choice(choice) => choice
            .starts
            .iter()
            .fold(key, |key, start| with_program(key, &start.programs[0])),
        Work::Outputs(outputs) => outputs.iter().fold(key, |key, ((tier, case), path)| {
            key.with(model::case_label(*tier, case))
                .with(fs::read(path).unwrap_or_default())
        }),
        _ => key.with(attempt.hand_in.digest()),
    };
    (!attempts.is_empty()).then(|| {
        attempts
            .iter()
            .zip(works)
            .fold(Key::default(), add)
            .finish()
    })
}

/// The attempts to grade on one problem, each with its position. `works` has one entry for each attempt, and is not
/// empty. `named` is the last attempt that has the file which the overrides name.
pub fn to_grade(
    works: &[&Work],
    counting: AttemptPolicy,
    named: Option<usize>,
) -> Vec<(usize, Work)> {
    let has_work = |work: &Work| !matches!(work, Work::Missing(_));
    let last = works.len() - 1;
    let with_work = || works.iter().enumerate().filter(|(_, work)| has_work(work));
    let is_program = |work: &Work| matches!(work, Work::Program(_) | Work::Choice(_));
    match counting {
        AttemptPolicy::Best if with_work().next().is_some() => with_work()
            .map(|(position, &work)| (position, work.clone()))
            .collect(),
        AttemptPolicy::Last if !is_program(works[last]) && named.is_some() => {
            Vec::from_iter(named.map(|position| (position, works[position].clone())))
        }
        AttemptPolicy::Last if !has_work(works[last]) && with_work().next().is_some() => {
            let doubt = "the newest attempt has no file for this problem, but an earlier one has; name that file if it is to count";
            vec![(last, Work::Doubtful(doubt.into()))]
        }
        _ => match works[last] {
            Work::Doubtful(doubt) if works[..last].iter().any(|work| is_program(work)) => {
                let doubt = format!(
                    "{doubt}; an earlier attempt has a program, whose file you may name too"
                );
                vec![(last, Work::Doubtful(doubt))]
            }
            work => vec![(last, work.clone())],
        },
    }
}

/// The index of the result with the highest score, and of equal ones the latest that is not late. A result without a
/// score wins if it could be higher, so that its question is asked.
fn best(graded: &[(usize, StudentResult)]) -> usize {
    let rank = |result: &StudentResult| {
        let at_best = result.score.unwrap_or_else(|| adjust::at_most(result));
        (
            at_best.value(),
            result.score.is_some(),
            !matches!(result.graded.lateness, Some(Lateness::Late { .. })),
        )
    };
    let order = |a: &usize, b: &usize| {
        rank(&graded[*a].1)
            .partial_cmp(&rank(&graded[*b].1))
            .unwrap_or(std::cmp::Ordering::Equal)
    };
    (0..graded.len()).max_by(order).unwrap_or(0)
}

/// Applies each graded attempt's late penalty, and returns the result that counts, with a summary of all the attempts.
/// It has no override yet.
pub fn counting_result(
    attempts: &[Attempt],
    terms: &GradingTerms,
    mut graded: Vec<(usize, StudentResult)>,
) -> StudentResult {
    for (position, result) in &mut graded {
        if let Some(attempt @ Attempt { hand_in, .. }) = attempts.get(*position) {
            result.graded.added_in = (attempt.download_index > 0).then(|| attempt.download.clone());
            (result.person.late, result.person.submitted_at) =
                (hand_in.person.late, hand_in.person.submitted_at);
            result.graded.time_is_stated = terms.stated.contains(position);
            result.graded.lateness = match result.status {
                Status::Missing => None,
                _ => terms.lateness[*position].clone(),
            };
        }
        adjust::settle(result);
    }
    let counting = best(&graded);
    let summary = |(position, attempt): (usize, &Attempt)| {
        let result = graded
            .iter()
            .find(|(own, _)| *own == position)
            .map(|(_, result)| result);
        model::Attempt {
            download: attempt.download.clone(),
            submitted_at: attempt.hand_in.person.submitted_at,
            lateness: terms.lateness[position].clone(),
            raw_score: result.and_then(|result| result.raw_score),
            score: result.and_then(|result| result.score),
            counts: position == graded[counting].0,
        }
    };
    let attempts = match attempts.len() {
        0 | 1 => Vec::new(),
        _ => attempts.iter().enumerate().map(summary).collect(),
    };
    let (_, mut result) = graded.swap_remove(counting);
    result.graded.attempts = attempts;
    result
}
