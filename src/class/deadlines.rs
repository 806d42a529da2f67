//! How late each attempt of a class is, and what is odd about the class's lateness as a whole.

use std::collections::BTreeMap;

use super::{
    attempts::Attempt,
    enrol::{Class, Student},
};
use crate::{
    course::{
        Assignment, FILE, Stated,
        late::{self, Arrival, Extension, IMPLAUSIBLE_DAYS, LateRules, Rate},
    },
    error::{Result, refuse_all, usage},
    file_name::base_name,
    model::{Lateness, Platform},
    roster::Register,
    text,
};

pub struct Deadlines<'d> {
    assignment: &'d Assignment,
    class: &'d Class,
    extensions: BTreeMap<String, Extension>,
    /// By student and the attempt's position.
    handed_in: BTreeMap<(String, usize), Arrival>,
    has_marks: bool,
    has_times: bool,
    pub warnings: Vec<String>,
}

/// Finds the students that `course.toml` names, and collects what is wrong.
struct Naming<'n> {
    students: &'n Register,
    /// Without a roster, a student who is yet to hand in is unknown, and no mistake.
    is_listed: bool,
    findings: Vec<String>,
    warnings: Vec<String>,
}

impl Naming<'_> {
    fn find(&mut self, student: &str, place: &str) -> Option<usize> {
        let found = self
            .students
            .find(student)
            .map_err(|cause| self.findings.push(format!("{place}: {cause}")))
            .ok()?;
        if found.is_none() {
            let complaints = if self.is_listed {
                &mut self.findings
            } else {
                &mut self.warnings
            };
            complaints.push(format!("{place}: there is no student `{student}` in this class; {}; if they have left, remove the line", self.students.suggest(student)));
        }
        found
    }

    fn insert<K: Ord, T>(&mut self, table: &mut BTreeMap<K, T>, key: K, value: T, place: &str) {
        if table.insert(key, value).is_some() {
            self.findings.push(format!(
                "{place}: another line of this table is about the same; keep one"
            ));
        }
    }

    fn extensions(&mut self, stated: &[Stated<Extension>]) -> BTreeMap<String, Extension> {
        let mut extensions = BTreeMap::new();
        for Stated {
            student,
            value,
            place,
        } in stated
        {
            if let Some(index) = self.find(student, place) {
                self.insert(
                    &mut extensions,
                    self.students.own_id(index).to_owned(),
                    *value,
                    place,
                );
            }
        }
        extensions
    }

    /// A line is about one attempt, and must not pass to another that arrives later.
    fn handed_in(
        &mut self,
        stated: &[Stated<Arrival>],
        class: &Class,
    ) -> BTreeMap<(String, usize), Arrival> {
        let mut arrivals = BTreeMap::new();
        for Stated {
            student,
            value,
            place,
        } in stated
        {
            let (id, download) = student
                .split_once(" in ")
                .map_or((student.as_str(), None), |(id, download)| {
                    (id, Some(base_name(download.trim_end_matches('/'))))
                });
            let Some(student) = self
                .find(id, place)
                .and_then(|index| class.students.get(index))
            else {
                continue;
            };
            let mut fitting: Vec<(usize, &Attempt)> = student
                .attempts
                .iter()
                .enumerate()
                .filter(|(_, attempt)| download.is_none_or(|name| attempt.download == name))
                .collect();
            if fitting.len() > 1 {
                fitting.retain(|(_, attempt)| {
                    attempt.tells_nothing()
                        || (attempt.hand_in.person.late && matches!(value, Arrival::At(_)))
                });
            }
            match fitting[..] {
                [(position, _)] => self.insert(&mut arrivals, (student.id.clone(), position), *value, place),
                [] => self.warnings.push(format!("{place}: {id} has no attempt whose time this line could give, so it is NOT used; to excuse lateness, give an extension")),
                [(_, first), ..] => self.findings.push(format!("{place}: {id} has several attempts that this could be about; name the download, as in \"{id} in {}\"", first.download)),
            }
        }
        arrivals
    }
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
        let mut naming = Naming {
            students,
            is_listed,
            findings: Vec::new(),
            warnings: Vec::new(),
        };
        let (extensions, handed_in) = (
            naming.extensions(&assignment.extensions),
            naming.handed_in(&assignment.handed_in, class),
        );
        let Naming {
            findings, warnings, ..
        } = naming;
        refuse_all(findings)?;
        Ok(Self {
            assignment,
            class,
            extensions,
            handed_in,
            has_marks: attempts().any(|attempt| attempt.platform.is_some_and(Platform::marks_late)),
            has_times: attempts().any(|attempt| attempt.hand_in.person.submitted_at.is_some()),
            warnings,
        })
    }

    /// A time that can be held against a deadline beats the platform's mark.
    fn arrival(&self, rules: &LateRules, student: &Student, position: usize) -> Arrival {
        let attempt @ Attempt { hand_in, .. } = &student.attempts[position];
        let stated = self.handed_in.get(&(student.id.clone(), position));
        let others_tell = self.has_marks || (self.has_times && rules.due.is_some());
        match (stated, hand_in.person.submitted_at) {
            (Some(&stated), _) => stated,
            (_, Some(time)) if rules.due.is_some() => Arrival::At(time),
            _ if hand_in.person.late => Arrival::MarkedLate,
            _ if others_tell && attempt.tells_nothing() => Arrival::Unknown,
            _ => Arrival::OnTime,
        }
    }

    pub fn is_stated(&self, student: &Student, position: usize) -> bool {
        self.handed_in.contains_key(&(student.id.clone(), position))
    }

    fn how_to_state(&self, download: &str) -> String {
        format!(
            "say when it came, under [assignment.{}.handed_in] in {FILE}: \"ID in {download}\" = a time, \"late\" or \"on time\"",
            self.assignment.name
        )
    }

    /// One for each of the student's attempts.
    pub fn lateness(&self, rules: &LateRules, student: &Student) -> Vec<Option<Lateness>> {
        let extension = self.extensions.get(&student.id).copied();
        let of = |(position, attempt): (usize, &Attempt)| match rules
            .lateness(self.arrival(rules, student, position), extension)?
        {
            Lateness::Unknown { question } => Some(Lateness::Unknown {
                question: format!("{question}; {}", self.how_to_state(&attempt.download)),
            }),
            known => Some(known),
        };
        student.attempts.iter().enumerate().map(of).collect()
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
        if let Some(days) =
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

        let untimed = self.who(|student, last| {
            !student.attempts[last]
                .platform
                .is_some_and(Platform::marks_late)
                && !self.is_stated(student, last)
                && self.arrival(rules, student, last) == Arrival::OnTime
        });
        let marked = self.who(|student, last| {
            !self.is_stated(student, last)
                && !self.extensions.contains_key(&student.id)
                && self.arrival(rules, student, last) == Arrival::MarkedLate
        });
        let days = self.days_from_due(rules);
        let mut oddities = Vec::new();
        let fix = format!("for one that was late, {}", self.how_to_state("DOWNLOAD"));
        if rules.due.is_none() && !untimed.is_empty() && late.is_empty() {
            let fix = if self.has_times {
                format!("add {due}")
            } else {
                fix
            };
            oddities.push(format!(
                "no hand-in is marked late, so the penalty is not used; {fix}"
            ));
        } else if !untimed.is_empty() {
            oddities.push(format!(
                "{} without a time, taken as ON TIME: {}; {fix}",
                hand_ins(&untimed),
                text::listed(&untimed)
            ));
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
        } else if days.iter().any(|&days| days > IMPLAUSIBLE_DAYS) {
            oddities.push(format!("some hand-ins came over {IMPLAUSIBLE_DAYS} days after the deadline; check that they are this class's"));
        } else if !days.is_empty() && late.len() > 2 && late.len() * 2 > self.who(|_, _| true).len()
        {
            oddities.push(format!(
                "most of the class is late; check {due}, and its time zone"
            ));
        }
        oddities.extend(self.zone_oddity(rules));
        oddities
    }

    /// Whether the platform's times name their zone.
    pub fn has_absolute_times(&self) -> bool {
        let mut attempts = self
            .class
            .students
            .iter()
            .flat_map(|student| &student.attempts);
        attempts.any(|attempt| attempt.platform == Some(Platform::Gradescope))
    }

    fn zone_oddity(&self, rules: &LateRules) -> Option<String> {
        let assignment = self.assignment;
        let due = rules
            .due
            .filter(|_| !assignment.has_time_zone && self.has_times)?;
        let what = match (!self.has_absolute_times(), assignment.due_has_offset) {
            (true, true) => {
                "the platform's times name no zone, and were read at the deadline's offset"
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
