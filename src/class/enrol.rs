//! Joins the downloads and the roster into one class: who there is, and what each handed in.

use std::collections::BTreeSet;

use crate::{
    error::{Result, usage},
    model::{IdKind, Person, Platform},
    roster::{self, Matches, Member, Roster},
    sheet::heading_key,
    submission::{Download, HandIn, HandedFile},
};

use super::attempts::{self, Attempt};

#[derive(Debug, Clone, Default)]
pub struct Student {
    pub id: String,
    /// Lateness is each attempt's own.
    pub person: Person,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    /// Why having no attempt may not mean that nothing was handed in.
    pub doubt: Option<String>,
}

#[derive(Debug, Default)]
pub struct Class {
    /// Ordered by id.
    pub students: Vec<Student>,
    /// Those who are not on the roster.
    pub unmatched: Vec<String>,
    pub warnings: Vec<String>,
}

impl Student {
    pub fn record(&self) -> (&str, &Person) {
        (&self.id, &self.person)
    }

    fn take(&mut self, hand_in: HandIn, download: (usize, &Download)) {
        if self.id.is_empty() {
            self.id = hand_in.id.clone();
        }
        self.person.name = self.person.name.take().or(hand_in.person.name.clone());
        hand_in
            .ids()
            .into_iter()
            .for_each(|id| self.person.add_id(&self.id, id));
        self.attempts.extend(Attempt::all_of(hand_in, download));
    }

    /// Takes the roster's name and ids.
    fn name_as(&mut self, roster: &Roster, member: &Member, best_id: usize) {
        let mut ids = roster.ids_of(member);
        ids[..=best_id].rotate_right(1);
        ids.retain(|id| !id.text.is_empty());
        // The roster's spelling wins, unless a spreadsheet dropped its leading zeros.
        let is_respelled = |text: &str| {
            self.id.is_empty()
                || text.eq_ignore_ascii_case(&self.id)
                || text.trim_start_matches('0') == self.id
        };
        if let Some(spelled) = ids.iter().find(|id| is_respelled(&id.text)) {
            self.person
                .id_kinds
                .iter_mut()
                .filter(|id| id.text == self.id)
                .for_each(|id| id.text = spelled.text.clone());
            self.person.other_ids.retain(|other| *other != spelled.text);
            self.id = spelled.text.clone();
        }
        self.person.name = member.name.clone().or(self.person.name.take());
        ids.into_iter()
            .for_each(|id| self.person.add_id(&self.id, id));
    }
}

/// For hand-ins that carry none of the roster's kinds of id. A name that two people share matches nobody.
fn identify_by_name(roster: &Roster, hand_ins: &[HandIn]) -> Vec<Option<usize>> {
    let names: Vec<String> = hand_ins
        .iter()
        .map(|hand_in| heading_key(hand_in.person.name.as_ref().unwrap_or(&hand_in.id)))
        .collect();
    let directory = roster.directory(|member| member.name.as_deref().map(heading_key));
    let is_unique = |name: &String| names.iter().filter(|other| *other == name).count() == 1;
    names
        .iter()
        .map(|name| directory.find_one(name).filter(|_| is_unique(name)))
        .collect()
}

/// A Moodle team's folder has the group's number, which may be some student's too.
fn share_among_teams(roster: &Roster, hand_ins: Vec<HandIn>) -> Vec<HandIn> {
    let groups = roster.directory(|member| member.group.as_deref().map(heading_key));
    let copies = |hand_in: HandIn| {
        let team = hand_in
            .person
            .name
            .as_ref()
            .map(|name| groups.find(&heading_key(name)))
            .unwrap_or_default();
        let copy = |&member: &usize| {
            let own = roster.ids_of(&roster.members[member]).swap_remove(0);
            let mut copy = HandIn {
                id: own.text.clone(),
                ..hand_in.clone()
            };
            copy.person.id_kinds = vec![own];
            copy
        };
        if team.is_empty() {
            vec![hand_in]
        } else {
            team.iter().map(copy).collect()
        }
    };
    hand_ins.into_iter().flat_map(copies).collect()
}

/// Two entries of one download that are one student's are one hand-in. Returns the warning for it.
fn join(first: &mut HandIn, second: HandIn) -> String {
    let apart = |file: HandedFile| HandedFile {
        name: format!("{}/{}", second.id, file.name),
        ..file
    };
    first.files.extend(second.files.into_iter().map(apart));
    first.earlier.extend(second.earlier);
    first.person.late |= second.person.late;
    first.person.submitted_at = first.person.submitted_at.max(second.person.submitted_at);
    format!(
        "{} and {} are one student on the roster, and were graded as one hand-in",
        first.id, second.id
    )
}

/// A class in the making.
#[derive(Default)]
struct Enrolment {
    /// One for each member of the roster; the id is empty until a hand-in gives it.
    members: Vec<Student>,
    strangers: Vec<Student>,
    /// Which of a member's ids names those without a hand-in.
    best_id: Option<usize>,
    /// How many have been added.
    downloads: usize,
    warnings: Vec<String>,
}

impl Enrolment {
    fn identify(&mut self, roster: &Roster, download: &Download, hand_ins: &[HandIn]) -> Matches {
        let mut matches = roster.identify(&Vec::from_iter(hand_ins.iter().map(HandIn::ids)));
        // Canvas's ids are the same in all its files, so a like name with another id is another person.
        let has_same_ids = roster.kinds[0] == IdKind::Canvas
            && hand_ins
                .iter()
                .all(|hand_in| hand_in.ids()[0].kind == IdKind::Canvas);
        if matches.members.iter().all(Option::is_none) && !has_same_ids {
            matches.members = identify_by_name(roster, hand_ins);
            if matches.members.iter().any(Option::is_some) {
                self.warnings.push(format!("the roster has none of the ids in {}, so its hand-ins were matched by full name; check the names in the report", download.name));
            }
        }
        if matches.members.iter().any(Option::is_some) {
            self.best_id.get_or_insert(matches.best_id);
        }
        matches
    }

    /// Returns the hand-ins that match nobody.
    fn add_members(&mut self, roster: &Roster, download: &Download) -> Vec<HandIn> {
        let mut hand_ins = download.hand_ins.clone();
        if [roster.platform, download.platform] == [Some(Platform::Moodle); 2] {
            hand_ins = share_among_teams(roster, hand_ins);
        }
        let matches = self.identify(roster, download, &hand_ins);
        for &(person, member) in &matches.doubts {
            let id = &hand_ins[person].id;
            self.members[member].doubt = Some(format!(
                "the hand-in {id} may be this student's, or a number of another kind; name it by the id that the other hand-ins have"
            ));
        }
        let mut by_member: Vec<Option<HandIn>> = vec![None; self.members.len()];
        let mut strangers = Vec::new();
        for (hand_in, member) in hand_ins.into_iter().zip(matches.members) {
            match member.map(|member| &mut by_member[member]) {
                None => strangers.push(hand_in),
                Some(Some(first)) => self.warnings.push(join(first, hand_in)),
                Some(place) => *place = Some(hand_in),
            }
        }
        for (student, hand_in) in self.members.iter_mut().zip(by_member) {
            hand_in
                .into_iter()
                .for_each(|hand_in| student.take(hand_in, (self.downloads, download)));
        }
        strangers
    }

    fn add_strangers(&mut self, hand_ins: Vec<HandIn>, download: &Download) {
        let known: Vec<_> = self.strangers.iter().map(Student::record).collect();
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
                self.strangers.push(Student::default());
                self.strangers.len() - 1
            });
            self.strangers[index].take(hand_in, (self.downloads, download));
        }
    }

    fn name_members(&mut self, roster: &Roster) -> Result<()> {
        let Some(best_id) = self.best_id else {
            let (theirs, ours) = (
                self.strangers.first().map_or("", |first| &first.id),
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
        Ok(())
    }
}

/// Everyone on the roster is in the class, and so is everyone who handed in.
pub fn enrol(downloads: &[Download], roster: Option<&Roster>) -> Result<Class> {
    let mut enrolment = Enrolment {
        members: vec![Student::default(); roster.map_or(0, |roster| roster.members.len())],
        ..Enrolment::default()
    };
    for download in downloads {
        enrolment.warnings.extend_from_slice(&download.warnings);
        let strangers = match roster {
            Some(roster) => enrolment.add_members(roster, download),
            None => download.hand_ins.clone(),
        };
        enrolment.add_strangers(strangers, download);
        enrolment.downloads += 1;
    }
    let titles: BTreeSet<&String> = downloads
        .iter()
        .flat_map(|download| &download.titles)
        .collect();
    if titles.len() > 1 {
        enrolment.warnings.push(format!("these hand-ins are from DIFFERENT assignments of the platform ({}); check that all belong here", crate::text::listed(titles)));
    }
    let mut unmatched = Vec::new();
    if let Some(roster) = roster {
        enrolment.name_members(roster)?;
        unmatched.extend(
            enrolment
                .strangers
                .iter()
                .map(|stranger| stranger.id.clone()),
        );
    }
    let mut students: Vec<Student> = enrolment
        .members
        .into_iter()
        .chain(enrolment.strangers)
        .collect();
    students
        .iter_mut()
        .for_each(|student| attempts::put_in_order(&mut student.attempts));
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
