//! How late each attempt of a class is, and what is odd about the class's lateness as a whole.

use std::collections::BTreeMap;

use super::{
    attempts::Attempt,
    enrol::{Class, Student},
};
use crate::{
    course::{
        Assignment, FILE, Stated,
        late::{self, Arrival, Extension, LateRules, Rate},
    },
    error::{Result, refuse_all, usage},
    model::{Lateness, Platform},
    roster::Register,
    text,
};

/// A class that is all this far from its deadline has another year's, or another assignment's.
const IMPLAUSIBLE_DAYS: i64 = 60;

pub struct Deadlines<'d> {
    assignment: &'d Assignment,
    class: &'d Class,
    extensions: BTreeMap<String, Extension>,
    handed_in: BTreeMap<String, Arrival>,
    has_marks: bool,
    has_times: bool,
    pub warnings: Vec<String>,
}

/// By each student's own id. Without a roster, a student who is yet to hand in is unknown, and no mistake.
fn by_student<T: Copy>(
    stated: &[Stated<T>],
    students: &Register,
    is_listed: bool,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<String, T>> {
    let (mut found, mut findings) = (BTreeMap::new(), Vec::new());
    for Stated {
        student,
        value,
        place,
    } in stated
    {
        match students.find(student) {
            Err(cause) => findings.push(format!("{place}: {cause}")),
            Ok(None) => if is_listed {
                &mut findings
            } else {
                &mut *warnings
            }
            .push(format!(
                "{place}: there is no student `{student}` in this class; {}",
                students.suggest(student)
            )),
            Ok(Some(index)) => {
                let twice = found.insert(students.own_id(index).to_owned(), *value);
                findings.extend(twice.map(|_| {
                    format!("{place}: `{student}` is in this table under another id too; keep one")
                }));
            }
        }
    }
    refuse_all(findings).map(|()| found)
}

impl<'d> Deadlines<'d> {
    /// `is_listed`: the class holds everyone who may be named.
    pub fn new(
        assignment: &'d Assignment,
        class: &'d Class,
        students: &Register,
        is_listed: bool,
    ) -> Result<Self> {
        let attempts = || class.students.iter().flat_map(|student| &student.attempts);
        let mut warnings = Vec::new();
        Ok(Self {
            assignment,
            class,
            extensions: by_student(&assignment.extensions, students, is_listed, &mut warnings)?,
            handed_in: by_student(&assignment.handed_in, students, is_listed, &mut warnings)?,
            has_marks: attempts().any(|attempt| attempt.platform.is_some_and(Platform::marks_late)),
            has_times: attempts().any(|attempt| attempt.hand_in.person.submitted_at.is_some()),
            warnings,
        })
    }

    /// A time that can be held against a deadline beats the platform's mark.
    fn arrival(&self, rules: &LateRules, student: &Student, position: usize) -> Arrival {
        let Attempt {
            hand_in, platform, ..
        } = &student.attempts[position];
        let stated = self
            .handed_in
            .get(&student.id)
            .filter(|_| position + 1 == student.attempts.len());
        let others_tell = self.has_marks || (self.has_times && rules.due.is_some());
        match (stated, hand_in.person.submitted_at, platform) {
            (Some(&stated), ..) => stated,
            (_, Some(time), _) if rules.due.is_some() => Arrival::At(time),
            _ if hand_in.person.late => Arrival::MarkedLate,
            (_, _, None | Some(Platform::Moodle | Platform::Autolab)) if others_tell => {
                Arrival::Unknown
            }
            _ => Arrival::OnTime,
        }
    }

    /// One for each of the student's attempts.
    pub fn lateness(&self, rules: &LateRules, student: &Student) -> Vec<Option<Lateness>> {
        let fix = match &self.assignment.name {
            Some(name) => format!(
                "say when it came, under [assignment.{name}.handed_in] in {FILE}: \"ID\" = a time, \"late\" or \"on time\""
            ),
            None => "set the final score, less any penalty, in overrides.csv".to_owned(),
        };
        let of = |position| match rules.lateness(
            self.arrival(rules, student, position),
            self.extensions.get(&student.id).copied(),
        )? {
            Lateness::Unknown { question } => Some(Lateness::Unknown {
                question: format!("{question}; {fix}"),
            }),
            known => Some(known),
        };
        (0..student.attempts.len()).map(of).collect()
    }

    /// Those whose last attempt passes the test.
    fn who(&self, test: impl Fn(&Student, usize) -> bool) -> Vec<&str> {
        let fits = |student: &&Student| {
            student
                .attempts
                .len()
                .checked_sub(1)
                .is_some_and(|last| test(student, last))
        };
        self.class
            .students
            .iter()
            .filter(fits)
            .map(|student| student.id.as_str())
            .collect()
    }

    /// How many days after the deadline each attempt with a time came.
    fn days_from_due(&self, rules: &LateRules) -> Vec<i64> {
        let students = self
            .class
            .students
            .iter()
            .filter(|student| !self.extensions.contains_key(&student.id));
        let times = students
            .flat_map(|student| &student.attempts)
            .filter_map(|attempt| attempt.hand_in.person.submitted_at);
        times
            .filter_map(|time| Some((time.as_second() - rules.due?.as_second()) / (24 * 60 * 60)))
            .collect()
    }

    /// Refuses a rule that cannot be this class's.
    pub fn check(&self, rules: &LateRules) -> Result<()> {
        let (at, due) = (self.assignment.at("due"), self.assignment.setting("due"));
        let earliest = self.days_from_due(rules).into_iter().min();
        if matches!(rules.rate, Rate::Daily(_)) && rules.due.is_none() {
            Err(usage!("--late-penalty: a penalty for each day needs --due"))
        } else if rules.due.is_some()
            && rules.rate != Rate::None
            && !self.has_times
            && self.assignment.name.is_none()
        {
            Err(usage!(
                "--due: these hand-ins carry no times; add --assignment NAME, so that {FILE} can state them"
            ))
        } else if let Some(days) =
            earliest.filter(|&days| days > IMPLAUSIBLE_DAYS && rules.rate != Rate::None)
        {
            Err(usage!(
                "{at}the deadline lies {days} days before the first hand-in, so it is not this class's; give this class's deadline as {due}"
            ))
        } else {
            Ok(())
        }
    }

    /// Lateness that would otherwise pass unseen, or rest on the machine's settings.
    pub fn oddities(&self, rules: &LateRules) -> Vec<String> {
        let (assignment, hand_ins) = (self.assignment, |who: &[&str]| {
            text::count(who.len(), "hand-in")
        });
        let (due, penalty) = (
            assignment.setting("due"),
            assignment.setting("late_penalty"),
        );
        let late = self.who(|student, last| {
            matches!(
                self.lateness(rules, student)[last],
                Some(Lateness::Late { .. })
            )
        });
        if rules.rate == Rate::None {
            return Vec::from_iter((!late.is_empty()).then(|| {
                format!(
                    "{} marked late, with no penalty; {penalty} sets one",
                    hand_ins(&late)
                )
            }));
        }
        let is_stated = |student: &Student| self.handed_in.contains_key(&student.id);
        let untimed = self.who(|student, last| {
            !student.attempts[last]
                .platform
                .is_some_and(Platform::marks_late)
                && !is_stated(student)
                && self.arrival(rules, student, last) == Arrival::OnTime
        });
        let marked = self.who(|student, last| {
            !is_stated(student)
                && !self.extensions.contains_key(&student.id)
                && self.arrival(rules, student, last) == Arrival::MarkedLate
        });
        let days = self.days_from_due(rules);
        let mut oddities = Vec::new();
        if rules.due.is_some() && !untimed.is_empty() {
            oddities.push(format!(
                "{} without a time, taken as ON TIME: {}",
                hand_ins(&untimed),
                text::listed(&untimed)
            ));
        } else if rules.due.is_none() && !untimed.is_empty() && late.is_empty() {
            oddities.push(format!("no hand-in is marked late, so the penalty is not used; where hand-ins have times, add {due}"));
        }
        if rules.grace_minutes > 0 && !marked.is_empty() {
            oddities.push(format!("the platform marks these late without a time, so the grace could not be applied: {}", text::listed(&marked)));
        }
        if days
            .iter()
            .max()
            .is_some_and(|&days| days < -IMPLAUSIBLE_DAYS)
        {
            oddities.push(format!(
                "every hand-in came over {IMPLAUSIBLE_DAYS} days before the deadline; check {due}"
            ));
        } else if days.iter().any(|&days| days > IMPLAUSIBLE_DAYS)
            || (late.len() > 2 && late.len() * 2 > self.who(|_, _| true).len())
        {
            oddities.push(format!(
                "{} late, which is most of the class or by months; check the deadline",
                hand_ins(&late)
            ));
        }
        oddities.extend(self.zone_oddity(rules));
        oddities
    }

    fn zone_oddity(&self, rules: &LateRules) -> Option<String> {
        let assignment = self.assignment;
        let due = rules
            .due
            .filter(|_| assignment.name.is_some() && !assignment.has_time_zone && self.has_times)?;
        let mut attempts = self
            .class
            .students
            .iter()
            .flat_map(|student| &student.attempts);
        let what = match (
            attempts.any(|attempt| attempt.platform == Some(Platform::Blackboard)),
            assignment.due_has_offset,
        ) {
            (true, true) => {
                "Blackboard's times name no zone, and were read at the deadline's offset"
            }
            (false, false) => "the deadline names no zone, and was read in this machine's",
            _ => return None,
        };
        Some(format!(
            "{}{what}, {}; state `time_zone` in {FILE}, so that every TA gets the same grades",
            assignment.at("due"),
            late::spell_offset(rules.zone.to_offset(due))
        ))
    }
}
