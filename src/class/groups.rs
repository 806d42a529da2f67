//! Gives every member of a group its hand-ins. Where groups show but are not known, nobody gets a 0 for lacking one.

use std::collections::{BTreeMap, BTreeSet};

use super::{attempts::Attempt, enrol::Student};
use crate::{
    model::{Question, QuestionKind},
    roster::{Directory, Grouping, NO_GROUPS, Roster},
    text,
};

/// What the downloads say of groups.
#[derive(Default)]
pub struct Signs<'r> {
    /// The groups that hand-ins are named after, with those attempts that no member is named for.
    pub named: BTreeMap<&'r str, Vec<Attempt>>,
    pub unknown: Vec<String>,
    pub other_names: Vec<String>,
}

fn how_to_state() -> String {
    format!(
        "state the groups in a file, with `groups` in course.toml or --groups, or say \"{NO_GROUPS}\" there"
    )
}

/// Whether one download has different work of two members, and does not tell which came last.
fn have_no_order(attempts: &[Attempt]) -> bool {
    let has_place = |attempt: &&Attempt| {
        attempt.hand_in.person.submitted_at.is_some() || attempt.habits().numbers_uploads
    };
    let mut works: BTreeMap<usize, BTreeSet<String>> = BTreeMap::new();
    for attempt in attempts.iter().filter(|attempt| !has_place(attempt)) {
        works
            .entry(attempt.listed)
            .or_default()
            .insert(attempt.hand_in.digest());
    }
    works.values().any(|works| works.len() > 1)
}

/// Gives each member the attempts of all, or asks if nothing tells which is the group's work.
fn share(group: &str, members: &[usize], own: Vec<Attempt>, students: &mut [Student]) {
    for &member in members {
        students[member].team = Some(group.to_owned());
    }
    let newest = members
        .iter()
        .filter_map(|&member| students[member].attempts.last())
        .chain(own.last());
    if have_no_order(&Vec::from_iter(newest.cloned())) {
        let question = format!(
            "members of {group} handed in different work, and nothing tells which is the group's; keep one, or add it in a new folder"
        );
        for &member in members {
            let asked = Question::new(QuestionKind::GroupWork, &question).for_all(group);
            students[member]
                .questions
                .push(asked.unless("each is to be graded on their own"));
            students[member].doubt = Some(question.clone());
        }
        return;
    }
    let mut all = Vec::from_iter(
        members
            .iter()
            .flat_map(|&member| students[member].attempts.clone())
            .chain(own),
    );
    all.sort_by_key(|attempt| attempt.listed);
    for &member in members {
        students[member].attempts = all.clone();
        students[member].person.group = Some(group.to_owned());
    }
}

/// A sheet may give each student's partner in place of a group. Neither of the two then gets a 0 for lacking a hand-in.
fn doubt_about_partners(roster: &Roster, students: &mut [Student]) {
    let ids = Directory::new(roster.members.iter().map(|own| own.ids.clone()).collect());
    for (index, member) in roster.members.iter().enumerate() {
        let partner = member
            .group
            .as_ref()
            .and_then(|name| Some((name, ids.find_one(name)?)));
        let Some((name, partner)) =
            partner.filter(|&(_, partner)| roster.members[partner].group != member.group)
        else {
            continue;
        };
        let question = format!(
            "the group of {} is {name}, which is a student's id; give partners one name for their group",
            students[index].id
        );
        for (own, other) in [(index, partner), (partner, index)] {
            if !students[other].attempts.is_empty() {
                students[own].doubt.get_or_insert(question.clone());
            }
        }
    }
}

/// `students` has one for each member of the roster. Returns warnings.
pub fn apply(roster: &Roster, mut signs: Signs, students: &mut [Student]) -> Vec<String> {
    let mut groups: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, member) in roster.members.iter().enumerate() {
        if let Some(group) = &member.group {
            groups.entry(group).or_default().push(index);
        }
    }
    let mut sizes = Vec::from_iter(groups.values().map(Vec::len));
    sizes.sort_unstable();
    let usual_size = sizes.len().checked_sub(2).map(|others| sizes[others / 2]);
    let works = |members: &[usize], students: &[Student]| {
        BTreeSet::from_iter(
            members
                .iter()
                .filter_map(|&member| Some(students[member].attempts.last()?.hand_in.digest())),
        )
        .len()
    };
    // In tutorials, each hands in for themselves.
    let counts = Vec::from_iter(
        groups
            .values()
            .filter(|members| members.len() > 1)
            .map(|members| works(members, students)),
    );
    let may_be_teams = counts.iter().filter(|&&count| count == 1).count()
        >= counts.iter().filter(|&&count| count > 1).count();
    // Far more of them than there are students to fill such groups: the sheet only spells names in another way.
    if signs.other_names.len()
        <= 4 * students
            .iter()
            .filter(|student| student.attempts.is_empty())
            .count()
    {
        signs.unknown.append(&mut signs.other_names);
    }
    let are_teams = match roster.grouping {
        Grouping::Listed => counts.iter().all(|&count| count <= 1),
        grouping => grouping == Grouping::Teams,
    };
    let mut warnings = Vec::new();
    for (group, members) in groups {
        let own = signs.named.remove(group);
        let doubt = roster
            .doubt_about(group, &members, usual_size, works(&members, students) > 1)
            .filter(|_| own.is_none() && are_teams);
        if let Some(cause) = doubt {
            let question = format!(
                "{group} may not be one team, since {cause}; give each team a name of its own in a file of groups, and those who work alone none"
            );
            members
                .iter()
                .for_each(|&member| students[member].doubt = Some(question.clone()));
            warnings.push(format!("{question}. For now each is graded on their own"));
        } else if own.is_some() || are_teams {
            if let [only] = members[..]
                && !roster.is_worksheet()
            {
                students[only].doubt = Some(format!(
                    "nobody else is in the group {group}; correct its spelling, or leave it out if they work alone"
                ));
            }
            share(group, &members, own.unwrap_or_default(), students);
        } else if roster.grouping == Grouping::Listed && works(&members, students) > 0 {
            let question = format!(
                "the roster has teams, but some members handed in different work, so this may not be group work; {} (the roster itself will do as that file)",
                how_to_state()
            );
            let asked = Question::new(QuestionKind::GroupWork, &question).for_all("roster");
            for &member in &members {
                students[member]
                    .questions
                    .push(asked.clone().unless("each is to be graded on their own"));
                students[member].doubt = Some(question.clone());
            }
        } else if may_be_teams && works(&members, students) > 0 {
            let question = format!(
                "another member of the group {group} handed in, perhaps for all; {} (the roster itself will do as that file)",
                how_to_state()
            );
            members
                .iter()
                .for_each(|&member| students[member].doubt = Some(question.clone()));
        }
    }
    doubt_about_partners(roster, students);
    // A spreadsheet saves a cell that spans a team's rows into the first of them alone.
    if roster.grouping == Grouping::Teams && sizes.last() == Some(&1) && !roster.is_worksheet() {
        for student in students.iter_mut() {
            student.doubt.get_or_insert(
                "no group has two members; write each member's group in their own row".into(),
            );
        }
    }
    for (student, member) in students
        .iter_mut()
        .zip(&roster.members)
        .filter(|(student, _)| student.person.group.is_none() || student.attempts.is_empty())
    {
        if member.is_unlisted {
            student.doubt = Some("the file of groups has no row for this student; add one, without a group if they work alone".into());
        } else if !signs.unknown.is_empty() && roster.grouping != Grouping::Alone {
            let fix = if are_teams {
                "name the groups as the download does".into()
            } else {
                how_to_state()
            };
            student.doubt.get_or_insert(format!(
                "the download seems to have groups ({}), and this student may be in one; {fix}",
                text::listed(&signs.unknown)
            ));
        }
    }
    warnings
}

/// Asks about each student who was in a Gradescope group, if a later export has another of its members and not them.
/// An export lists every member, so they were taken out of the group.
pub fn ask_about_former_members(students: &mut [Student]) {
    fn exports(student: &Student) -> impl DoubleEndedIterator<Item = &Attempt> {
        let attempts = student.attempts.iter();
        attempts.filter(|attempt| attempt.habits().lists_group_members)
    }
    let submission = |attempt: &Attempt| (attempt.listed, attempt.hand_in.address.clone());
    let mut last_export_of_group = BTreeMap::new();
    for student in students.iter() {
        let last = exports(student).next_back();
        let last = last.map(|attempt| (attempt.listed, attempt.download.clone()));
        for attempt in exports(student) {
            let known: &mut Option<_> =
                last_export_of_group.entry(submission(attempt)).or_default();
            *known = known.take().max(last.clone());
        }
    }
    for student in students {
        if let Some(own) = student.attempts.last()
            && let Some(Some((listed, download))) = last_export_of_group.get(&submission(own))
            && *listed > own.listed
        {
            let text = format!(
                "they are in a group in {}, and {download} has that group's other members without them; if they left the group, set their score",
                own.download
            );
            let question = Question::new(QuestionKind::GroupWork, text);
            student
                .questions
                .push(question.unless("the group's work is theirs too"));
        }
    }
}

/// A folder that is added for one member of a Gradescope group is the others' attempt too.
pub fn share_added_folders(students: &mut [Student]) {
    let submission = |student: &Student| {
        let newest = student
            .attempts
            .iter()
            .rfind(|attempt| attempt.habits().lists_group_members)?;
        Some((
            newest.listed,
            newest.hand_in.person.submitted_at?,
            newest.hand_in.digest(),
        ))
    };
    let is_added = |attempt: &&Attempt| attempt.platform.is_none();
    let mut added: BTreeMap<_, Vec<Attempt>> = BTreeMap::new();
    for student in students
        .iter()
        .filter(|student| student.attempts.iter().any(|attempt| is_added(&attempt)))
    {
        if let Some(key) = submission(student) {
            added
                .entry(key)
                .or_default()
                .extend(student.attempts.iter().filter(is_added).cloned());
        }
    }
    for student in students.iter_mut().filter(|_| !added.is_empty()) {
        let shared = submission(student)
            .and_then(|key| added.get(&key))
            .into_iter()
            .flatten();
        let lacks = |attempt: &&Attempt| {
            student
                .attempts
                .iter()
                .all(|own| own.listed != attempt.listed)
        };
        let lacking = Vec::from_iter(shared.filter(lacks).cloned());
        student.attempts.extend(lacking);
        student.attempts.sort_by_key(|attempt| attempt.listed);
    }
}
