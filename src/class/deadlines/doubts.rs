//! The questions about lateness. Each is asked where a penalty, or the lack of one, would rest on something that nobody
//! stated.

use std::collections::BTreeMap;

use jiff::SignedDuration;

use super::Deadlines;
use crate::{
    cache::Key,
    class::{attempts::Attempt, enrol::Student},
    course::{
        AttemptPolicy, FILE,
        late::{self, Arrival, Extension, IMPLAUSIBLE_DAYS, LateRules, Rate},
    },
    model::{Lateness, Question, QuestionKind},
};

/// The most that a time can be off by if it is read in the wrong zone.
const ZONE_ERROR: SignedDuration = SignedDuration::from_hours(14);
/// The most that a worksheet's Status can be off by, since it rounds how late a hand-in was.
const STATUS_ERROR: SignedDuration = SignedDuration::from_mins(62);
/// It takes this many late hand-ins to doubt the deadline, since most of a small class may well be late.
const FEWEST_LATE: usize = 5;

/// Asks the questions about each attempt's lateness, using facts about the whole class that it works out once.
pub struct LatenessDoubts<'d> {
    deadlines: &'d Deadlines<'d>,
    rules: &'d LateRules,
    /// Whether every hand-in came implausibly long before the deadline.
    is_all_early: bool,
    is_most_late: bool,
    /// For each download, a hash of its hand-ins without a time. An answer about those does not cover later work.
    hashes: BTreeMap<&'d String, String>,
}

/// One attempt, and what is known of its lateness.
struct TimedAttempt<'t> {
    student: &'t Student,
    position: usize,
    arrival: Arrival,
    extension: Option<Extension>,
    is_late: bool,
}

impl<'d> LatenessDoubts<'d> {
    pub fn new(deadlines: &'d Deadlines<'d>, rules: &'d LateRules) -> Self {
        let (days, late) = (
            deadlines.days_from_due(rules),
            deadlines.late_students(rules).len(),
        );
        let handed_in = deadlines
            .class
            .students
            .iter()
            .filter(|student| !student.attempts.is_empty());
        let mut keys = BTreeMap::<_, Key>::new();
        for student in &deadlines.class.students {
            let may_be_asked = |own: &&Attempt| {
                rules.rate != Rate::None
                    && !own.tells_if_late()
                    && (own.time().is_none() || rules.due.is_none())
            };
            for attempt in student.attempts.iter().filter(may_be_asked) {
                let key = keys.entry(&attempt.download).or_default();
                *key = std::mem::take(key)
                    .with(&attempt.hand_in.id)
                    .with(attempt.hand_in.digest());
            }
        }
        Self {
            deadlines,
            rules,
            hashes: keys
                .into_iter()
                .map(|(download, key)| (download, key.finish()))
                .collect(),
            is_all_early: days
                .iter()
                .max()
                .is_some_and(|&days| days < -IMPLAUSIBLE_DAYS),
            is_most_late: !days.is_empty() && late >= FEWEST_LATE && late * 2 > handed_in.count(),
        }
    }

    /// Asks about an attempt that counts as on time only because nothing says otherwise.
    fn without_time(&self, timed: &TimedAttempt) -> Option<Question> {
        let (attempt, assignment) = (
            &timed.student.attempts[timed.position],
            self.deadlines.assignment,
        );
        if timed.arrival != Arrival::OnTime || attempt.tells_if_late() {
            return None;
        }
        let download = &attempt.download;
        let question = if attempt.time().is_some() {
            let text = format!(
                "there is a late penalty, and no deadline for the times in {download}; add {}",
                assignment.setting("due")
            );
            Question::new(QuestionKind::NoTimes, text)
        } else {
            let text = format!(
                "there is a late penalty, and {download} does not say when its hand-ins came"
            );
            let advice = format!(
                "list the late ones under [assignment.{}.handed_in] in {FILE}, as in \"ID\" = {}",
                assignment.name,
                if self.rules.due.is_some() {
                    late::EXAMPLE_TIME
                } else {
                    "\"late\""
                }
            );
            Question::new(QuestionKind::NoTimes, text).with_advice(&advice)
        };
        Some(
            question
                .with_subject(format!("{download} {}", &self.hashes.get(download)?[..8]))
                .confirmed_if("the others were on time"),
        )
    }

    /// Asks about an attempt that is marked late without a time, since it may have come within the grace period.
    fn grace(&self, timed: &TimedAttempt) -> Option<Question> {
        let applies = self.rules.grace_minutes > 0
            && timed.arrival == Arrival::MarkedLate
            && timed.extension.is_none();
        let text = "the platform marks it late without a time, so the grace cannot be applied";
        let advice = format!(
            "list those within it under [assignment.{}.handed_in] in {FILE}, as in \"ID\" = \"on time\"",
            self.deadlines.assignment.name
        );
        applies.then(|| {
            Question::new(QuestionKind::Deadline, text)
                .with_advice(&advice)
                .with_subject("grace")
                .confirmed_if("the others came after it")
        })
    }

    /// Asks if the hand-ins' times make the deadline look wrong.
    fn odd_deadline(&self, timed: &TimedAttempt) -> Option<Question> {
        let (Arrival::At(time), Some(due), None) = (timed.arrival, self.rules.due, timed.extension)
        else {
            return None;
        };
        let oddity = if self.is_all_early {
            format!("every hand-in came over {IMPLAUSIBLE_DAYS} days before the deadline")
        } else if time.duration_since(due).as_hours() / 24 > IMPLAUSIBLE_DAYS {
            format!("it came over {IMPLAUSIBLE_DAYS} days after the deadline")
        } else if self.is_most_late && timed.is_late {
            "most of the class is late".into()
        } else {
            return None;
        };
        let text = format!(
            "{oddity}; check {}, and its time zone",
            self.deadlines.assignment.setting("due")
        );
        Some(
            Question::new(QuestionKind::Deadline, text)
                .with_subject(due.to_string())
                .confirmed_if("the deadline is right"),
        )
    }

    /// Asks if a time zone had to be assumed, but only about the hand-ins that another zone would make more or less
    /// late.
    fn unstated_zone(&self, timed: &TimedAttempt) -> Option<Question> {
        let (assignment, rules) = (self.deadlines.assignment, self.rules);
        let (Arrival::At(time), Some(due), false) =
            (timed.arrival, rules.due, assignment.has_time_zone)
        else {
            return None;
        };
        let has_zone = timed.student.attempts[timed.position]
            .habits()
            .times_have_zone;
        let what = match (has_zone, assignment.due_has_offset) {
            (false, true) => {
                "the platform's times name no zone, and were read at the deadline's offset"
            }
            (true, false) => "the deadline names no zone, and was read in this machine's",
            _ => return None,
        };
        let lateness = |shift| {
            rules.lateness(
                Arrival::At(time.checked_add(shift).unwrap_or(time)),
                timed.extension,
            )
        };
        let offset = late::spell_offset(rules.zone.to_offset(due));
        let text = format!("{what}, {offset}; state the class's as `time_zone` in {FILE}");
        let question =
            Question::new(QuestionKind::Deadline, text).with_subject(format!("zone {offset}"));
        (lateness(ZONE_ERROR) != lateness(-ZONE_ERROR))
            .then(|| question.confirmed_if("that is the class's zone"))
    }

    /// Asks if the worksheet disagrees with `due`. The platform knows of extensions and of students' own deadlines,
    /// which `course.toml` may lack.
    fn other_status(&self, timed: &TimedAttempt) -> Option<Question> {
        let entry = timed.student.attempts[timed.position].worksheet?;
        let (status, is_late) = (entry.is_late.unwrap_or(false), timed.is_late);
        let since_due = match (timed.arrival, self.rules.due) {
            (Arrival::At(time), Some(due)) => Some(time.duration_since(due)),
            _ => None,
        };
        let has_other_deadline = entry.has_extension
            || since_due
                .zip(entry.late_by)
                .is_some_and(|(ours, its)| (ours - its).abs() > STATUS_ERROR);
        let (says, difference) = match (status, is_late) {
            _ if timed.extension.is_some() => return None,
            (true, false) => ("late", "calls it late, but by `due` it is on time"),
            (false, true) => ("on time", "does not call it late, but by `due` it is"),
            (true, true) if has_other_deadline => ("later", "shows another deadline than `due`"),
            _ => return None,
        };
        let text =
            format!("the worksheet's Status {difference}; correct `due`, or give an extension");
        let question =
            Question::new(QuestionKind::Deadline, text).with_subject(format!("status {says}"));
        Some(question.confirmed_if("`due` is to decide"))
    }

    /// Asks if a time under `handed_in` contradicts the platform's late mark, since that time or `due` may be mistyped.
    /// A late mark within the grace or an extension is no contradiction, since the platform need not know of those.
    fn contradicted_mark(&self, timed: &TimedAttempt) -> Option<Question> {
        let attempt = &timed.student.attempts[timed.position];
        let (Arrival::At(time) | Arrival::OnDay(_, time)) = timed.arrival else {
            return None;
        };
        let due = self.rules.due?;
        let (mark, side) = match attempt.is_marked_late() {
            true if time <= due && timed.extension.is_none() => ("late", "before"),
            false if attempt.habits().marks_late && timed.is_late => ("on time", "after"),
            _ => return None,
        };
        let text = format!(
            "{} has it as {mark}, but its time under `handed_in` is {side} `due`; check both in {FILE}",
            attempt.platform?.title
        );
        let subject = format!("{time} {due}");
        let question = Question::new(QuestionKind::Deadline, text).with_subject(subject);
        Some(question.confirmed_if("both are right"))
    }

    /// Asks about a late student whose partner has an extension, which may have been meant for the whole group.
    fn partners_extension(&self, timed: &TimedAttempt) -> Option<Question> {
        let deadlines = self.deadlines;
        if !timed.is_late || timed.extension.is_some() {
            return None;
        }
        let partner = deadlines
            .partners(timed.student)
            .find(|own| deadlines.extensions.contains_key(&own.id))?;
        let text = format!(
            "it is late, and their partner {} has an extension; give them one too",
            partner.id
        );
        let question = Question::new(QuestionKind::Deadline, text)
            .with_subject(format!("extension {}", partner.id));
        Some(question.confirmed_if("it is not for the group"))
    }

    /// Asks about a late attempt that has the same files as the one before, since the student has not worked any
    /// longer.
    fn same_work_earlier(&self, timed: &TimedAttempt) -> Option<Question> {
        let (student, position) = (timed.student, timed.position);
        if !timed.is_late
            || position == 0
            || self.deadlines.assignment.attempt == AttemptPolicy::Best
        {
            return None;
        }
        let (lateness, attempts) = (
            self.deadlines.lateness(self.rules, student),
            &student.attempts,
        );
        let is_same = attempts[position]
            .hand_in
            .contents()
            .is_subset(&attempts[position - 1].hand_in.contents());
        let text = "their last attempt is late, and has the same files as the one before; to count that one's time, give an extension";
        let question =
            Question::new(QuestionKind::Deadline, text).confirmed_if("the penalty is right");
        (is_same && lateness[position - 1] != lateness[position]).then_some(question)
    }

    /// Asks about a late student while a line of `course.toml` fits nobody, since that may be a mistyped line for this
    /// student.
    fn unused_line(&self, timed: &TimedAttempt) -> Option<Question> {
        let unused = &self.deadlines.unused;
        let text = format!(
            "it is late, and a line for {} in {FILE} fits no hand-in; correct that line, or remove it",
            crate::text::listed(unused)
        );
        let hash = unused.iter().fold(Key::default(), Key::with).finish();
        let question = Question::new(QuestionKind::Deadline, text)
            .with_subject(format!("unused {}", &hash[..8]));
        (timed.is_late && !unused.is_empty())
            .then(|| question.confirmed_if("it is not meant for any of these"))
    }

    /// A platform may apply the course's late policy to an imported grade too, and its files do not show whether there
    /// is one.
    fn platform_policy(&self, timed: &TimedAttempt) -> Option<Question> {
        let attempt = &timed.student.attempts[timed.position];
        let platform = attempt.platform?.title;
        let text = format!("a late policy of the {platform} course would deduct a second time");
        let question = Question::new(QuestionKind::CanvasLatePolicy, text)
            .with_advice("if it has one, set `late_penalty = \"none\"`")
            .confirmed_if(&format!("{platform} has no late policy"));
        (timed.is_late && attempt.hand_in.person.late && attempt.habits().may_deduct_for_lateness)
            .then_some(question)
    }

    /// Asks if the times under `handed_in` put the attempts in another order. They were sorted before those times were
    /// known.
    pub fn about_order(&self, student: &Student) -> Option<Question> {
        let (last, earlier) = student.attempts.split_last()?;
        let arrival = |position| self.deadlines.arrival(self.rules, student, position);
        let time = |position: usize| match arrival(position) {
            Arrival::At(time) | Arrival::OnDay(_, time) => Some(time),
            _ => student.attempts[position].time(),
        };
        let is_stated = |position| self.deadlines.is_stated(student, position);
        let is_later = |&position: &usize| {
            let times = time(position).zip(time(earlier.len()));
            (is_stated(position) || is_stated(earlier.len()))
                && times.is_some_and(|(own, last)| own > last)
        };
        let later = &earlier[(0..earlier.len()).find(is_later)?];
        let text = format!(
            "the attempt in {} is graded, but by `handed_in` that in {} came later; list the downloads in their order under `hand_ins`",
            last.download, later.download
        );
        Some(Question::new(QuestionKind::Deadline, text).confirmed_if("the graded one is to count"))
    }

    /// Asks about a student who has an extension and no hand-in, since they may still be working.
    pub fn about_lacking_hand_in(&self, student: &Student) -> Option<Question> {
        let has_extension = student.has_extension_on_platform
            || self.deadlines.extensions.contains_key(&student.id);
        let text = "they have an extension, and have handed in nothing so far; add their work when it comes";
        let question =
            Question::new(QuestionKind::Extension, text).confirmed_if("the extension is over");
        (has_extension && student.attempts.is_empty()).then_some(question)
    }

    /// All the questions about the lateness of one of the student's attempts.
    pub fn about(&self, student: &Student, position: usize) -> Vec<Question> {
        let (deadlines, rules) = (self.deadlines, self.rules);
        let (arrival, extension) = (
            deadlines.arrival(rules, student, position),
            deadlines.extensions.get(&student.id).copied(),
        );
        if rules.rate == Rate::None || extension == Some(Extension::NeverLate) {
            return Vec::new();
        }
        let is_late = matches!(
            rules.lateness(arrival, extension),
            Some(Lateness::Late { .. })
        );
        let timed = TimedAttempt {
            student,
            position,
            arrival,
            extension,
            is_late,
        };
        let mut questions = Vec::from_iter(self.platform_policy(&timed));
        questions.extend(self.partners_extension(&timed));
        if deadlines.is_stated(student, position) {
            questions.extend(self.contradicted_mark(&timed));
        } else {
            let rules = [
                Self::without_time,
                Self::grace,
                Self::odd_deadline,
                Self::unstated_zone,
                Self::other_status,
                Self::same_work_earlier,
                Self::unused_line,
            ];
            questions.extend(rules.iter().filter_map(|rule| rule(self, &timed)));
        }
        questions
    }
}
