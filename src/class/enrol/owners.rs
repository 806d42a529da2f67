//! Matches the hand-ins of one download to the roster's members and groups.
//!
//! For a hand-in that matches nobody, it notes who may be behind it, so that those students get a question in place of
//! a 0.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    model::{Id, IdKind, Topic, Warning},
    platforms::{Habits, Platform},
    roster::{IdIndex, Roster, sounds_like_a_group},
    submission::{Download, HandIn},
    text,
};

/// Whose one hand-in is. Both fields are `None` if it matches nobody.
#[derive(Debug, Clone, Copy, Default)]
pub struct Owner<'r> {
    /// The position of the member who handed it in.
    pub member: Option<usize>,
    /// The group that it is named after.
    pub group: Option<&'r str>,
}

/// The hand-ins of one download with their owners, and the doubts that matching them left.
#[derive(Default)]
pub struct Owners<'r> {
    pub hand_ins: Vec<(HandIn, Owner<'r>)>,
    /// The id column that fitted most hand-ins, if any was matched.
    pub best_id: Option<usize>,
    /// Members who may be behind a hand-in, each with the question.
    pub doubts: Vec<(usize, String)>,
    /// Members whose id or name is a part of an unmatched hand-in's name, each with that name. It may be a newer
    /// attempt of theirs.
    pub possible_newer_attempts: Vec<(usize, String)>,
    /// Hand-ins that look like those of a group that the roster does not know.
    pub unknown_groups: Vec<String>,
    /// Members' hand-ins under names that are not theirs, which may be groups' names.
    pub other_names: Vec<String>,
    /// A question for each unmatched hand-in that may be any member's.
    pub unplaced: Vec<String>,
    pub warnings: Vec<Warning>,
}

fn name_of(hand_in: &HandIn) -> &str {
    hand_in.person.name.as_deref().unwrap_or(&hand_in.id)
}

/// The prefix that most hand-ins' names share, if more of them fit the roster without it. GitHub Classroom names each
/// clone like `lab3-ann`.
fn shared_start<'h>(roster: &Roster, ids: &IdIndex, hand_ins: &'h [HandIn]) -> Option<&'h str> {
    let mut sharers: BTreeMap<&str, usize> = BTreeMap::new();
    for id in hand_ins.iter().map(|hand_in| &hand_in.id) {
        id.match_indices('-')
            .for_each(|(at, _)| *sharers.entry(&id[..=at]).or_default() += 1);
    }
    let fitting = |start: &str| {
        let rests = hand_ins
            .iter()
            .map(|hand_in| hand_in.id.strip_prefix(start).unwrap_or(&hand_in.id));
        rests
            .filter(|rest| ids.find_one(rest).is_some() || !roster.groups_named(rest).is_empty())
            .count()
    };
    let starts = sharers
        .into_iter()
        .filter(|&(_, count)| count * 2 > hand_ins.len())
        .map(|(start, _)| start);
    // Of equally good ones the last wins: the shortest, or none.
    starts
        .rev()
        .chain([""])
        .max_by_key(|start| fitting(start))
        .filter(|start| !start.is_empty())
}

/// Every run of consecutive words in a name, so that `b01` is found in both `b01.c` and `hw1_b01 (2)`.
fn pieces(name: &str) -> impl Iterator<Item = &str> {
    const MAX_WORDS: usize = 12;
    let breaks = Vec::from_iter(
        name.match_indices(|c: char| !c.is_alphanumeric())
            .take(MAX_WORDS),
    );
    let starts = Vec::from_iter(
        [0].into_iter()
            .chain(breaks.iter().map(|(at, mark)| at + mark.len())),
    );
    let ends = Vec::from_iter(breaks.iter().map(|&(at, _)| at).chain([name.len()]));
    starts.into_iter().flat_map(move |start| {
        ends.clone()
            .into_iter()
            .filter_map(move |end| name.get(start..end))
    })
}

/// Drops each student number that a student typed in and that is a classmate's. The email, which the platform has
/// checked, is left to tell whose the hand-in is.
fn drop_mistyped_numbers(roster: &Roster, hand_ins: &mut [HandIn]) {
    let by_kind = |kind| {
        let only =
            |own: &HandIn| Vec::from_iter(own.ids().into_iter().filter(|id| id.kind == kind));
        roster
            .identify(&Vec::from_iter(hand_ins.iter().map(only)))
            .members
    };
    let (by_number, by_email) = (by_kind(IdKind::Number), by_kind(IdKind::Email));
    let by_name = roster.namesakes(&Vec::from_iter(hand_ins.iter().map(name_of)));
    for (index, hand_in) in hand_ins.iter_mut().enumerate() {
        let is_anothers = by_number[index].is_some_and(|member| match by_email[index] {
            Some(other) => other != member,
            None => !by_name[index].is_empty() && !by_name[index].contains(&member),
        });
        let email = hand_in
            .ids()
            .into_iter()
            .find(|id| id.kind == IdKind::Email);
        if let Some(email) = email
            && is_anothers
        {
            hand_in.id = email.text.clone();
            (hand_in.person.other_ids, hand_in.person.id_kinds) = (Vec::new(), vec![email]);
        }
    }
}

/// Looks for the roster's ids and names inside the names of one download's hand-ins.
struct Search<'s> {
    roster: &'s Roster,
    ids: IdIndex,
    platform: Option<&'static Platform>,
    /// What most names in a plain folder start with, such as `lab3-`.
    shared_start: Option<&'s str>,
}

impl<'s> Search<'s> {
    fn new(roster: &'s Roster, download: &'s Download) -> Self {
        let ids = IdIndex::new(
            roster
                .members
                .iter()
                .map(|member| member.ids.clone())
                .collect(),
        );
        let shared_start = match download.platform {
            None => shared_start(roster, &ids, &download.hand_ins),
            Some(_) => None,
        };
        Self {
            roster,
            ids,
            platform: download.platform,
            shared_start,
        }
    }

    /// Makes `ann` of `lab3-ann`, unless the whole is an id on the roster.
    fn strip_shared_start(&self, hand_in: &mut HandIn) {
        if let Some(rest) = self
            .shared_start
            .and_then(|start| hand_in.id.strip_prefix(start))
            && self.ids.find_one(&hand_in.id).is_none()
        {
            let rest = rest.to_owned();
            let whole = std::mem::replace(&mut hand_in.id, rest);
            hand_in.person.other_ids.push(whole);
        }
    }

    /// The members whose id is in the name of the hand-in or of one of its files, or whose full name is in its name.
    fn members_mentioned_in(&self, hand_in: &HandIn) -> BTreeSet<usize> {
        let mut members = BTreeSet::new();
        if !hand_in.ids()[0].kind.is_assigned_by_platform() && !hand_in.id.contains('@') {
            let stems = hand_in
                .files
                .iter()
                .filter_map(|file| file.name.split(['/', '.']).next());
            members.extend(
                pieces(&hand_in.id)
                    .chain(stems)
                    .flat_map(|piece| self.ids.find(piece)),
            );
        }
        if self.platform.is_none() {
            let id = text::squashed(&hand_in.id);
            let has_their_name = |&member: &usize| {
                let name = self.roster.members[member]
                    .name
                    .as_deref()
                    .unwrap_or_default();
                text::words(name).count() > 1
                    && text::words(name).all(|word| id.contains(&text::squashed(word)))
            };
            members.extend((0..self.roster.members.len()).filter(has_their_name));
        }
        members
    }
}

impl<'r> Owners<'r> {
    /// Matches the hand-ins to members by their ids, or else by their names. Returns each one's member, and the id
    /// column that fitted best.
    fn members(
        &mut self,
        roster: &Roster,
        download: &Download,
        hand_ins: &[HandIn],
    ) -> (Vec<Option<usize>>, usize) {
        let mut matches = roster.identify(&Vec::from_iter(hand_ins.iter().map(HandIn::ids)));
        for &(person, member) in &matches.doubts {
            let id = &hand_ins[person].id;
            self.doubts.push((member, format!("the hand-in {id} may be this student's, or a number of another kind; name it by the id that the other hand-ins have")));
        }
        // Canvas's ids are the same in all its files, so a like name with another id is another person.
        let has_same_ids = roster.kinds[0].is_in_all_platform_files()
            && hand_ins
                .iter()
                .all(|hand_in| hand_in.ids()[0].kind == roster.kinds[0]);
        let has_only_names = Habits::of_platform(download.platform).needs_matching_by_name;
        if !has_only_names && (has_same_ids || matches.members.iter().any(Option::is_some)) {
            return (matches.members, matches.best_id);
        }
        let names = Vec::from_iter(hand_ins.iter().map(name_of));
        let taken = BTreeSet::from_iter(matches.members.iter().flatten().copied());
        for (member, named) in matches
            .members
            .iter_mut()
            .zip(roster.identify_by_name(&names))
        {
            *member = member.or(named.filter(|named| !taken.contains(named)));
        }
        if !has_only_names && matches.members.iter().any(Option::is_some) {
            self.warnings.push(Topic::RosterMatch.warning(format!("the roster has none of the ids in {}, so its hand-ins were matched by full name; check the names in the report", download.name)));
        }
        (matches.members, matches.best_id)
    }

    /// Decides whether a hand-in is a member's or a group's, given the member whose id it has.
    fn owner(
        &mut self,
        roster: &'r Roster,
        hand_in: &mut HandIn,
        member: Option<usize>,
    ) -> Owner<'r> {
        let found = member.map(|member| &roster.members[member]);
        // Moodle may give each member a copy of the team's work, as `Team A-Student B`.
        if let Some(own) = found
            .and_then(|found| found.name.as_ref())
            .filter(|own| name_of(hand_in).ends_with(&format!("-{own}")))
        {
            hand_in.person.name = Some(own.clone());
        }
        let (kind, name) = (hand_in.ids()[0].kind, name_of(hand_in).to_owned());
        let is_own_name = found.is_some_and(|found| {
            hand_in.person.name.is_none() || !roster.is_other_name(found, kind, &name)
        });
        let mut groups = Vec::from_iter(
            [name.as_str()]
                .into_iter()
                .chain(name.split(" - "))
                .map(|part| roster.groups_named(part))
                .find(|groups| !groups.is_empty())
                .unwrap_or_default(),
        );
        if kind.is_per_assignment()
            && !(is_own_name && groups.is_empty())
            && (member.is_some() || sounds_like_a_group(&name, None) || !groups.is_empty())
        {
            // A team's folder has the group's number, which may be some student's too.
            hand_in.id = name.clone();
            hand_in.person.id_kinds = vec![Id::new(IdKind::Unstated, &name)];
            let group = (groups.len() == 1).then(|| groups[0]);
            self.unknown_groups.extend(group.is_none().then_some(name));
            return Owner {
                member: None,
                group,
            };
        } else if let Some(found) = found {
            groups.retain(|group| {
                hand_in.person.name.is_some() && found.group.as_deref() == Some(group)
            });
        }
        let group = (groups.len() == 1).then(|| groups[0]);
        if group.is_none()
            && found.map_or(
                groups.len() > 1 || sounds_like_a_group(&name, None),
                |found| !is_own_name && found.group.is_none(),
            )
        {
            let is_plain = found.is_none() || sounds_like_a_group(&name, None);
            if is_plain {
                &mut self.unknown_groups
            } else {
                &mut self.other_names
            }
            .push(name);
        }
        Owner { member, group }
    }

    /// Notes which members may be behind a hand-in that matches nobody. `namesakes` have its name.
    fn note_unmatched(&mut self, search: &Search, hand_in: &HandIn, namesakes: BTreeSet<usize>) {
        let (kind, platform) = (hand_in.ids()[0].kind, search.platform);
        // If the roster has the same platform's ids, another id is another person, whatever the name.
        let mut alike = match kind == search.roster.kinds[0] && kind.is_assigned_by_platform() {
            true => Vec::new(),
            false => Vec::from_iter(namesakes),
        };
        let mentioned = search.members_mentioned_in(hand_in);
        self.possible_newer_attempts
            .extend(mentioned.iter().map(|&member| (member, hand_in.id.clone())));
        alike.extend(mentioned);

        let (id, fix) = (&hand_in.id, how_to_place(platform));
        if Habits::of_platform(platform).leaves_groups_unnamed && hand_in.person.name.is_none() {
            self.unknown_groups.push(id.clone());
        } else if alike.is_empty() && (search.shared_start.is_some() || kind.is_in_download_only())
        {
            let name = hand_in
                .person
                .name
                .as_deref()
                .unwrap_or("a login or a team");
            self.unplaced.push(format!(
                "the hand-in {id} ({name}) is nobody's on the roster, and may be this student's; {fix}"
            ));
        }
        let or_other = match alike.len() {
            0 | 1 => "",
            _ => {
                " or belong to another student of that name, so look up on the platform whose it is"
            }
        };
        let question = format!("the hand-in {id} may be this student's{or_other}; {fix}");
        self.doubts
            .extend(alike.into_iter().map(|member| (member, question.clone())));
    }

    /// Matches each hand-in of the download to the roster.
    pub fn find(roster: &'r Roster, download: &Download) -> Self {
        let (mut owners, search) = (Self::default(), Search::new(roster, download));
        let mut hand_ins = download.hand_ins.clone();
        hand_ins
            .iter_mut()
            .for_each(|hand_in| search.strip_shared_start(hand_in));
        if Habits::of_platform(download.platform).students_type_their_number {
            drop_mistyped_numbers(roster, &mut hand_ins);
        }
        let (members, best_id) = owners.members(roster, download, &hand_ins);
        let namesakes = roster.namesakes(&Vec::from_iter(hand_ins.iter().map(name_of)));
        for ((mut hand_in, member), namesakes) in hand_ins.into_iter().zip(members).zip(namesakes) {
            let owner = owners.owner(roster, &mut hand_in, member);
            if owner.member.is_some() || owner.group.is_some() {
                owners.best_id = Some(best_id);
            } else {
                owners.note_unmatched(&search, &hand_in, namesakes);
            }
            owners.hand_ins.push((hand_in, owner));
        }
        owners
    }
}

/// The advice on how to give an unmatched hand-in to its student.
fn how_to_place(platform: Option<&Platform>) -> &'static str {
    match platform {
        Some(platform) if platform.habits.needs_matching_by_name => {
            "put that number in its student's row of the roster, in a column headed `user id`"
        }
        Some(_) => "correct the roster, or give the score as an override",
        None => "name it by its student's id, or correct the roster",
    }
}
