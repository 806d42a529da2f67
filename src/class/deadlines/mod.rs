//! Works out how late each attempt of a class is, from the downloads, the worksheet and `course.toml`.

mod doubts;

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{
    attempts::Attempt,
    enrol::{Class, Student},
};
use crate::{
    course::{
        Assignment, StudentSetting,
        late::{Arrival, Extension, IMPLAUSIBLE_DAYS, LateRules, Rate},
    },
    error::{Result, refuse_all, usage},
    file_name::base_name,
    model::{Lateness, QuestionKind, Topic, Warning},
    roster::StudentIndex,
    text,
};

pub use doubts::LatenessDoubts;

/// What is known of when each student handed in, and of their extensions.
pub struct Deadlines<'d> {
    assignment: &'d Assignment,
    class: &'d Class,
    /// The extensions, by the student's id.
    extensions: BTreeMap<String, Extension>,
    /// The times that `course.toml` states, by the student's id and the attempt's position.
    handed_in: BTreeMap<(String, usize), Arrival>,
    /// Whether some download marks its late hand-ins.
    has_marks: bool,
    /// Whether some attempt has a time.
    has_times: bool,
    /// The students whose lines in `course.toml` fit no hand-in.
    unused: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// Finds the students that the lines of `course.toml` name, and collects what is wrong with those lines.
struct StudentResolver<'n> {
    students: &'n StudentIndex,
    /// Without a roster, an unknown id may be that of a student who is yet to hand in, and so is only warned of.
    has_roster: bool,
    findings: Vec<String>,
    unused: Vec<String>,
    warnings: Vec<Warning>,
}

impl StudentResolver<'_> {
    fn find(&mut self, student: &str, place: &str) -> Option<usize> {
        let found = self
            .students
            .find(student)
            .map_err(|cause| self.findings.push(format!("{place}: {cause}")))
            .ok()?;
        if found.is_none() {
            self.unused.push(student.to_owned());
            let complaint = format!(
                "{place}: there is no student `{student}` in this class; {}; if they have left, remove the line",
                self.students.suggest(student)
            );
            if self.has_roster {
                self.findings.push(complaint);
            } else {
                self.warnings
                    .push(QuestionKind::Deadline.warning(complaint));
            }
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

    fn extensions(&mut self, stated: &[StudentSetting<Extension>]) -> BTreeMap<String, Extension> {
        let mut extensions = BTreeMap::new();
        for StudentSetting {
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

    /// Finds the attempt that each line under `handed_in` is about. A line that fits several is refused, so that it
    /// cannot pass to an attempt that arrives later.
    fn handed_in(
        &mut self,
        stated: &[StudentSetting<Arrival>],
        class: &Class,
        due: Option<Timestamp>,
    ) -> BTreeMap<(String, usize), Arrival> {
        let mut arrivals = BTreeMap::new();
        for StudentSetting {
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
            let has_several = fitting.len() > 1;
            // The line may have been written to excuse a late attempt, before the one without a time came.
            let is_late = |attempt: &Attempt| {
                attempt.is_marked_late() || due.is_some() && attempt.time() > due
            };
            let may_excuse = download.is_none()
                && fitting.iter().any(|(_, own)| is_late(own))
                && fitting.iter().any(|(_, own)| own.has_no_time_or_mark());
            if has_several && !may_excuse {
                fitting.retain(|(_, attempt)| {
                    attempt.has_no_time_or_mark()
                        || (attempt.is_marked_late()
                            && matches!(value, Arrival::At(_) | Arrival::OnDay(..)))
                });
            }
            match fitting[..] {
                [(position, _)] => self.insert(&mut arrivals, (student.id.clone(), position), *value, place),
                [] if has_several => self.findings.push(format!("{place}: {id} has several attempts, each with a time of its own; name the download, as in \"{id} in {}\", or give an extension in place of this line", student.attempts[0].download)),
                [] => self.warnings.push(QuestionKind::Deadline.warning(format!("{place}: {id} has no attempt whose time this line could give, so it is NOT used; to excuse lateness, give an extension"))),
                [(_, first), ..] => self.findings.push(format!("{place}: {id} has several attempts that this could be about; name the download, as in \"{id} in {}\"", first.download)),
            }
        }
        arrivals
    }
}

impl<'d> Deadlines<'d> {
    /// Fails if a line of `course.toml` is ambiguous, or names someone who is not on the roster.
    pub fn new(
        assignment: &'d Assignment,
        class: &'d Class,
        students: &StudentIndex,
        has_roster: bool,
    ) -> Result<Self> {
        let attempts = || class.students.iter().flat_map(|student| &student.attempts);
        let mut resolver = StudentResolver {
            students,
            has_roster,
            findings: Vec::new(),
            unused: Vec::new(),
            warnings: Vec::new(),
        };
        let (extensions, handed_in) = (
            resolver.extensions(&assignment.extensions),
            resolver.handed_in(&assignment.handed_in, class, assignment.late.due),
        );
        let StudentResolver {
            findings,
            unused,
            warnings,
            ..
        } = resolver;
        refuse_all(findings)?;
        Ok(Self {
            assignment,
            class,
            extensions,
            handed_in,
            has_marks: attempts().any(|attempt| attempt.habits().marks_late),
            has_times: attempts().any(|attempt| attempt.time().is_some()),
            unused,
            warnings,
        })
    }

    /// When an attempt came. A line of `course.toml` wins over the platform's time, and a time that can be held against
    /// a deadline wins over the platform's mark.
    fn arrival(&self, rules: &LateRules, student: &Student, position: usize) -> Arrival {
        let attempt = &student.attempts[position];
        let stated = self.handed_in.get(&(student.id.clone(), position));
        let others_tell = self.has_marks || (self.has_times && rules.due.is_some());
        match (stated, attempt.time()) {
            (Some(&stated), _) => stated,
            (_, Some(time)) if rules.due.is_some() => Arrival::At(time),
            _ if attempt.is_marked_late() => Arrival::MarkedLate,
            _ if attempt.is_late_in_later_copy => Arrival::Unknown,
            _ if attempt.has_no_time_or_mark()
                && (others_tell || self.has_partners_time(student, attempt)) =>
            {
                Arrival::Unknown
            }
            _ => Arrival::OnTime,
        }
    }

    /// The other members of the student's group, as the course states it or as the platform's one submission shows it.
    fn partners(&self, student: &Student) -> impl Iterator<Item = &Student> {
        let submission = |student: &Student| {
            let last = student.attempts.last()?;
            if last.habits().lists_group_members {
                last.hand_in.address.clone()
            } else {
                last.habits()
                    .numbers_uploads
                    .then(|| last.hand_in.number.to_string())
            }
        };
        let (group, own) = (&student.person.group, submission(student));
        self.class.students.iter().filter(move |other| {
            let is_in_group = group.is_some() && other.person.group == *group;
            other.id != student.id && (is_in_group || own.is_some() && submission(other) == own)
        })
    }

    /// Whether `course.toml` gives this attempt a time for another member of the group, which may hold for all.
    fn has_partners_time(&self, student: &Student, attempt: &Attempt) -> bool {
        self.partners(student).any(|partner| {
            let mut attempts = partner.attempts.iter().enumerate();
            attempts.any(|(position, own)| {
                own.download_index == attempt.download_index && self.is_stated(partner, position)
            })
        })
    }

    /// Whether `course.toml` gives this attempt's time.
    pub fn is_stated(&self, student: &Student, position: usize) -> bool {
        self.handed_in.contains_key(&(student.id.clone(), position))
    }

    /// How late each of the student's attempts is.
    pub fn lateness(&self, rules: &LateRules, student: &Student) -> Vec<Option<Lateness>> {
        let extension = self.extensions.get(&student.id).copied();
        let of_attempt =
            |position| rules.lateness(self.arrival(rules, student, position), extension);
        (0..student.attempts.len()).map(of_attempt).collect()
    }

    /// The students whose last attempt is late.
    fn late_students(&self, rules: &LateRules) -> Vec<&Student> {
        let is_late = |student: &&Student| {
            matches!(
                self.lateness(rules, student).pop(),
                Some(Some(Lateness::Late { .. }))
            )
        };
        self.class.students.iter().filter(is_late).collect()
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
            .filter_map(|attempt| attempt.time());
        times
            .filter_map(|time| Some((time.as_second() - rules.due?.as_second()) / (24 * 60 * 60)))
            .collect()
    }

    /// Refuses a deadline that lies so long before every hand-in that it must be another class's.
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

    /// A warning if some hand-ins are late and the assignment has no penalty, which the TA may have forgotten.
    pub fn unpenalised(&self, rules: &LateRules) -> Option<Warning> {
        let late = self.late_students(rules).len();
        (rules.rate == Rate::None && late > 0).then(|| {
            let penalty = self.assignment.setting("late_penalty");
            Topic::NoPenalty.warning(format!(
                "{} marked late, with no penalty; {penalty} sets one",
                text::count(late, "hand-in")
            ))
        })
    }
}
