//! Gives every member of one of the roster's groups that group's hand-ins.
//!
//! Where there are signs of groups that nobody has stated, a student without a hand-in gets a question in place of a 0.

use std::collections::{BTreeMap, BTreeSet};

use super::Student;
use crate::{
    class::attempts::Attempt,
    model::{Question, QuestionKind, Warning},
    roster::{Grouping, IdIndex, NO_GROUPS, Roster},
    text,
};

/// The signs of group work that the downloads show.
#[derive(Default)]
pub struct GroupEvidence<'r> {
    /// The roster's groups that hand-ins are named after, each with its attempts that name no member.
    pub named: BTreeMap<&'r str, Vec<Attempt>>,
    /// Names of hand-ins that look like those of groups which the roster does not have.
    pub unknown: Vec<String>,
    /// Names on members' hand-ins that are not those members', and so may be groups'.
    pub other_names: Vec<String>,
}

/// The advice on how to state the groups.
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
            .entry(attempt.download_index)
            .or_default()
            .insert(attempt.hand_in.digest());
    }
    works.values().any(|works| works.len() > 1)
}

/// Gives each member the attempts of all, and the group's `own` ones. It asks instead if nothing tells which is the
/// group's work.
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
        ask_members(members, &question, group, students);
        return;
    }
    let mut all = Vec::from_iter(
        members
            .iter()
            .flat_map(|&member| students[member].attempts.clone())
            .chain(own),
    );
    all.sort_by_key(|attempt| attempt.download_index);
    for &member in members {
        students[member].attempts = all.clone();
        students[member].person.group = Some(group.to_owned());
    }
}

/// Handles a sheet that gives each student's partner in place of a group's name. If one of the two has handed in, the
/// other gets no 0 for lacking a hand-in.
fn doubt_about_partners(roster: &Roster, students: &mut [Student]) {
    let ids = IdIndex::new(roster.members.iter().map(|own| own.ids.clone()).collect());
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

/// The roster's groups by name, each with the positions of its members.
type Groups<'r> = BTreeMap<&'r str, Vec<usize>>;

/// How many different hand-ins the members' last attempts are.
fn count_works(members: &[usize], students: &[Student]) -> usize {
    let digests = members
        .iter()
        .filter_map(|&member| Some(students[member].attempts.last()?.hand_in.digest()));
    BTreeSet::from_iter(digests).len()
}

fn set_doubt(members: &[usize], doubt: &str, students: &mut [Student]) {
    for &member in members {
        students[member].doubt = Some(doubt.to_owned());
    }
}

/// Withholds the scores of all the members, with or without a hand-in, until one line confirms `subject`.
fn ask_members(members: &[usize], text: &str, subject: &str, students: &mut [Student]) {
    let question = Question::new(QuestionKind::GroupWork, text)
        .with_subject(subject)
        .confirmed_if("each is to be graded on their own");
    for &member in members {
        students[member].questions.push(question.clone());
    }
    set_doubt(members, text, students);
}

/// What the groups of a class look like as a whole. It tells teams, which hand in as one, from tutorial groups.
struct GroupPattern {
    are_teams: bool,
    /// At least as many groups handed in one work as handed in several.
    may_be_teams: bool,
    /// The median size, leaving out the largest group.
    usual_size: Option<usize>,
    largest_size: Option<usize>,
}

impl GroupPattern {
    fn new(roster: &Roster, groups: &Groups, students: &[Student]) -> Self {
        let mut sizes = Vec::from_iter(groups.values().map(Vec::len));
        sizes.sort_unstable();
        let of_several = groups.values().filter(|members| members.len() > 1);
        let works = Vec::from_iter(of_several.map(|members| count_works(members, students)));
        let with_one_work = works.iter().filter(|&&count| count == 1).count();
        let with_several_works = works.iter().filter(|&&count| count > 1).count();
        Self {
            are_teams: match roster.grouping {
                Grouping::CalledTeams => with_several_works == 0,
                grouping => grouping == Grouping::Teams,
            },
            may_be_teams: with_one_work >= with_several_works,
            usual_size: sizes.len().checked_sub(2).map(|others| sizes[others / 2]),
            largest_size: sizes.last().copied(),
        }
    }
}

/// Shares one group's hand-ins among its members, or notes why that is in doubt. `named` has the attempts that bear the
/// group's name, if a download does name it. Returns a warning.
fn apply_to_group(
    roster: &Roster,
    pattern: &GroupPattern,
    (group, members): (&str, &[usize]),
    named: Option<Vec<Attempt>>,
    students: &mut [Student],
) -> Option<Warning> {
    let works = count_works(members, students);
    if named.is_none()
        && pattern.are_teams
        && let Some(cause) = roster.doubt_about(group, members, pattern.usual_size, works > 1)
    {
        let doubt = format!(
            "{group} may not be one team, since {cause}; give each team a name of its own in a file of groups, and those who work alone none"
        );
        set_doubt(members, &doubt, students);
        return Some(
            QuestionKind::GroupWork
                .warning(format!("{doubt}. For now each is graded on their own")),
        );
    }
    if named.is_some() || pattern.are_teams {
        if members.len() == 1 && !roster.is_worksheet() {
            let doubt = format!(
                "nobody else is in the group {group}; correct its spelling, or leave it out if they work alone"
            );
            set_doubt(members, &doubt, students);
        }
        share(group, members, named.unwrap_or_default(), students);
    } else if roster.grouping == Grouping::CalledTeams && works > 0 {
        let text = format!(
            "the roster has teams, but some members handed in different work, so this may not be group work; {} (the roster itself will do as that file)",
            how_to_state()
        );
        ask_members(members, &text, "roster", students);
    } else if pattern.may_be_teams && works > 0 {
        let doubt = format!(
            "another member of the group {group} handed in, perhaps for all; {} (the roster itself will do as that file)",
            how_to_state()
        );
        set_doubt(members, &doubt, students);
    }
    None
}

/// Keeps a 0 from those who may belong to a group that the grader does not know. `unknown` has such groups' names.
fn doubt_about_ungrouped(
    roster: &Roster,
    are_teams: bool,
    unknown: &[String],
    students: &mut [Student],
) {
    for (student, member) in students.iter_mut().zip(&roster.members) {
        if student.person.group.is_some() && !student.attempts.is_empty() {
            continue;
        }
        if member.is_unlisted {
            student.doubt = Some("the file of groups has no row for this student; add one, without a group if they work alone".into());
        } else if !unknown.is_empty() && roster.grouping != Grouping::Alone {
            let fix = if are_teams {
                "name the groups as the download does".into()
            } else {
                how_to_state()
            };
            student.doubt.get_or_insert(format!(
                "the download seems to have groups ({}), and this student may be in one; {fix}",
                text::listed(unknown)
            ));
        }
    }
}

/// Applies the roster's groups to `students`, which has one entry for each member of the roster. Returns warnings.
pub fn apply(
    roster: &Roster,
    mut evidence: GroupEvidence,
    students: &mut [Student],
) -> Vec<Warning> {
    let mut groups = Groups::new();
    for (index, member) in roster.members.iter().enumerate() {
        if let Some(group) = &member.group {
            groups.entry(group).or_default().push(index);
        }
    }
    let pattern = GroupPattern::new(roster, &groups, students);
    // With far more odd names than there are students to fill such groups, the sheet only spells names in another way.
    let without_hand_in = students
        .iter()
        .filter(|student| student.attempts.is_empty())
        .count();
    if evidence.other_names.len() <= 4 * without_hand_in {
        evidence.unknown.append(&mut evidence.other_names);
    }

    let mut warnings = Vec::new();
    for (group, members) in groups {
        let named = evidence.named.remove(group);
        warnings.extend(apply_to_group(
            roster,
            &pattern,
            (group, &members),
            named,
            students,
        ));
    }
    doubt_about_partners(roster, students);
    // A spreadsheet saves a cell that spans a team's rows into the first of them alone.
    if roster.grouping == Grouping::Teams
        && pattern.largest_size == Some(1)
        && !roster.is_worksheet()
    {
        for student in students.iter_mut() {
            student.doubt.get_or_insert(
                "no group has two members; write each member's group in their own row".into(),
            );
        }
    }
    doubt_about_ungrouped(roster, pattern.are_teams, &evidence.unknown, students);
    warnings
}
