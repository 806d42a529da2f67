//! Joins the downloads and the roster into one class: who the students are, and what each handed in.

mod groups;
mod owners;
mod platform_groups;
mod student;

use std::collections::BTreeSet;

use super::{
    attempts::{self, Attempt},
    enrol::{groups::GroupEvidence, owners::Owners},
};
use crate::{
    error::{Result, usage},
    model::{IdKind, Question, QuestionKind, Topic, Warning},
    platforms::Platform,
    roster::{self, Roster},
    submission::{Download, HandIn, HandedFile},
};

pub use student::Student;

/// All the students of one assignment.
#[derive(Debug, Default)]
pub struct Class {
    /// The students, ordered by id.
    pub students: Vec<Student>,
    /// The ids of those who handed in and are not on the roster.
    pub unmatched: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// Makes one hand-in of two entries of one download that are the same student's. Returns the warning for it.
fn join(first: &mut HandIn, second: HandIn) -> Warning {
    let apart = |file: HandedFile| HandedFile {
        name: format!("{}/{}", second.id, file.name),
        ..file
    };
    first.files.extend(second.files.into_iter().map(apart));
    first.earlier.extend(second.earlier);
    first.person.late |= second.person.late;
    first.person.submitted_at = first.person.submitted_at.max(second.person.submitted_at);
    Topic::RosterMatch.warning(format!(
        "{} and {} are one student on the roster, and were graded as one hand-in",
        first.id, second.id
    ))
}

/// The state of [`enrol`] while it adds one download after another.
#[derive(Default)]
struct Enrolment<'r> {
    /// One for each member of the roster; the id is empty until a hand-in gives it.
    members: Vec<Student>,
    /// Those who handed in and are not on the roster. Without a roster, that is everyone.
    unmatched_students: Vec<Student>,
    /// The id column that fitted most hand-ins. Members without a hand-in are named by it.
    best_id: Option<usize>,
    /// How many downloads have been added.
    downloads: usize,
    groups: GroupEvidence<'r>,
    /// The question for all who lack a hand-in, if one may be anybody's.
    unplaced: Option<String>,
    warnings: Vec<Warning>,
}

impl<'r> Enrolment<'r> {
    /// Gives a download's hand-ins to the roster's members and groups. Returns those that match nobody.
    fn add_members(&mut self, roster: &'r Roster, download: &Download) -> Vec<HandIn> {
        let mut owners = Owners::find(roster, download);
        self.best_id = self.best_id.or(owners.best_id);
        self.warnings.append(&mut owners.warnings);
        self.groups.unknown.append(&mut owners.unknown_groups);
        self.groups.other_names.append(&mut owners.other_names);
        self.unplaced = self.unplaced.take().or(owners.unplaced.pop());
        for (member, name) in owners.possible_newer_attempts {
            let text = format!(
                "the hand-in {name} matches nobody on the roster, and may be a newer one of theirs; if so, add it under their id"
            );
            let question =
                Question::new(QuestionKind::WhichAttempt, text).confirmed_if("it is not to count");
            self.members[member].questions.push(question);
        }
        for (member, question) in owners.doubts {
            self.members[member].doubt.get_or_insert(question);
        }
        let mut by_member: Vec<Option<HandIn>> = vec![None; self.members.len()];
        let mut unmatched_students = Vec::new();
        for (hand_in, owner) in owners.hand_ins {
            let of_group = owner
                .group
                .map(|group| self.groups.named.entry(group).or_default());
            match (owner.member.map(|member| &mut by_member[member]), of_group) {
                (None, None) => unmatched_students.push(hand_in),
                (None, Some(attempts)) => {
                    attempts.extend(Attempt::from_hand_in(hand_in, (self.downloads, download)))
                }
                (Some(Some(first)), _) => self.warnings.push(join(first, hand_in)),
                (Some(place), _) => *place = Some(hand_in),
            }
        }
        for (student, hand_in) in self.members.iter_mut().zip(by_member) {
            hand_in
                .into_iter()
                .for_each(|hand_in| student.take(hand_in, (self.downloads, download)));
        }
        unmatched_students
    }

    /// Adds hand-ins that match no member. One that is from a student of an earlier download joins their attempts.
    fn add_unmatched(&mut self, hand_ins: Vec<HandIn>, download: &Download) {
        let known: Vec<_> = self
            .unmatched_students
            .iter()
            .map(Student::record)
            .collect();
        let found = roster::recognise(
            &known,
            &Vec::from_iter(
                hand_ins
                    .iter()
                    .map(|hand_in| (hand_in.id.as_str(), &hand_in.person)),
            ),
        );
        for (hand_in, found) in hand_ins.into_iter().zip(found) {
            let index = found.unwrap_or_else(|| {
                self.unmatched_students.push(Student::default());
                self.unmatched_students.len() - 1
            });
            self.unmatched_students[index].take(hand_in, (self.downloads, download));
        }
    }

    /// Completes the members once all downloads are in: their names, their groups and their rows of a worksheet. It
    /// fails if no hand-in matched the roster.
    fn name_members(&mut self, roster: &Roster) -> Result<()> {
        let Some(best_id) = self.best_id else {
            if self
                .unmatched_students
                .iter()
                .any(|stranger| stranger.person.ids(&stranger.id)[0].kind == IdKind::Anonymous)
            {
                return Err(usage!(
                    "{}: {}",
                    roster.sheet.path.display(),
                    roster::ANONYMOUS
                ));
            }
            let (theirs, ours) = (
                self.unmatched_students
                    .first()
                    .map_or("", |first| &first.id),
                roster.members[0].ids.join(", "),
            );
            return Err(usage!(
                "{}: no hand-in matches this roster: hand-ins have ids like {theirs}, the roster like {ours}; check that both are this class's, and use the platform's own export",
                roster.sheet.path.display()
            ));
        };
        for (student, member) in self.members.iter_mut().zip(&roster.members) {
            student.name_as(roster, member, best_id);
        }
        let evidence = std::mem::take(&mut self.groups);
        self.warnings
            .extend(groups::apply(roster, evidence, &mut self.members));
        for (student, member) in self.members.iter_mut().zip(&roster.members) {
            student.doubt = student.doubt.take().or(self.unplaced.clone());
            student.take_worksheet_row(roster, member);
        }
        Ok(())
    }
}

/// The question for the whole class, if the downloads' names show several of the platform's assignments.
fn mixed_downloads(downloads: &[Download]) -> Option<Question> {
    let titles: BTreeSet<&String> = downloads
        .iter()
        .flat_map(|download| &download.titles)
        .collect();
    (titles.len() > 1).then(|| {
        let titles = crate::text::listed(titles);
        let text = format!("the hand-ins are from DIFFERENT assignments of the platform ({titles}); take out a download that does not belong");
        Question::new(QuestionKind::MixedDownloads, text).with_subject(titles).confirmed_if("all belong here")
    })
}

/// Makes the class. It has everyone on the roster, and everyone who handed in.
pub fn enrol(downloads: &[Download], mut roster: Option<&mut Roster>) -> Result<Class> {
    if let Some(roster) = &mut roster {
        let with_worksheet = downloads
            .iter()
            .filter(|download| download.platform.is_some_and(Platform::has_worksheet));
        let hand_ins = with_worksheet.flat_map(|download| &download.hand_ins);
        roster.find_teams_named(&Vec::from_iter(
            hand_ins.filter_map(|hand_in| hand_in.person.name.as_deref()),
        ));
    }
    let roster = roster.as_deref();
    let mut enrolment = Enrolment {
        members: vec![Student::default(); roster.map_or(0, |roster| roster.members.len())],
        ..Enrolment::default()
    };
    for download in downloads {
        if !download.paperwork.is_empty() {
            let names = crate::text::listed(&download.paperwork);
            let warning = Topic::NotAHandIn.warning(format!(
                "these are treated as your own files, not as hand-ins: {names}"
            ));
            enrolment.warnings.push(warning);
        }
        let unmatched_students = match roster {
            Some(roster) => enrolment.add_members(roster, download),
            None => download.hand_ins.clone(),
        };
        enrolment.add_unmatched(unmatched_students, download);
        enrolment.downloads += 1;
    }
    let mixed = mixed_downloads(downloads);
    let mut unmatched = Vec::new();
    if let Some(roster) = roster {
        enrolment.name_members(roster)?;
        unmatched.extend(
            enrolment
                .unmatched_students
                .iter()
                .map(|stranger| stranger.id.clone()),
        );
    }
    let mut students: Vec<Student> = enrolment
        .members
        .into_iter()
        .chain(enrolment.unmatched_students)
        .collect();
    platform_groups::share_added_folders(&mut students);
    platform_groups::ask_about_former_members(&mut students);
    for student in &mut students {
        attempts::put_in_order(&mut student.attempts);
        student.questions.extend(mixed.clone());
        student.doubt = student
            .doubt
            .take()
            .or_else(|| student.doubt_about_paperwork(downloads));
        student.person.name = student
            .person
            .name
            .as_deref()
            .map(crate::text::with_joiners);
    }
    students.sort_by(|a, b| a.id.cmp(&b.id));
    if let Some(pair) = students.windows(2).find(|pair| pair[0].id == pair[1].id) {
        let place = roster
            .map(|roster| format!("{}: ", roster.sheet.path.display()))
            .unwrap_or_default();
        return Err(usage!(
            "{place}the id {} fits two students, in ids of different kinds; give the roster that lists both, and name every hand-in by one kind of id",
            pair[0].id
        ));
    }
    Ok(Class {
        students,
        unmatched,
        warnings: enrolment.warnings,
    })
}
