//! The parts of a class that a tab can be narrowed to: sections, equal shares, and sets of alike hand-ins.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{ReviewRequest, labels::token, state::share_a_hand_in};
use crate::{
    course::is_chosen,
    error::{Result, suggest, usage},
    gradebook::marks::is_to_do,
    model::{Id, Place, Report, Status, StudentResult},
    report::statistics,
    roster::{IdIndex, Roster},
    text,
};

const MAX_SETS_OF_A_KIND: usize = 100;
const MAX_NAME_CHARS: usize = 90;

/// What the hand-ins of a part have in common.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PartKind {
    Section,
    Share,
    /// Their code is identical.
    Identical,
    /// They give the same wrong outputs, or crash at a like line.
    Mistake,
}

/// Some of the class's hand-ins.
pub struct Part {
    /// A key that names nobody.
    pub id: String,
    pub kind: PartKind,
    pub name: String,
    /// The students and problems, each with the line at which it makes the shared mistake, if that is known.
    members: BTreeMap<(String, String), Option<Place>>,
}

fn key(result: &StudentResult) -> (String, String) {
    (result.student.clone(), result.problem.clone())
}

impl Part {
    fn new(
        kind: PartKind,
        name: String,
        members: impl IntoIterator<Item = ((String, String), Option<Place>)>,
    ) -> Self {
        let members = BTreeMap::from_iter(members);
        let id = match kind {
            PartKind::Section | PartKind::Share => token(&(kind, &name)),
            _ => token(&(kind, &name, &members)),
        };
        let name = text::visible_line(text::shorten(&name, MAX_NAME_CHARS));
        Self {
            id,
            kind,
            name,
            members,
        }
    }

    fn of_results<'r>(
        kind: PartKind,
        name: String,
        results: impl IntoIterator<Item = &'r StudentResult>,
    ) -> Self {
        let members = results.into_iter().map(|result| (key(result), None));
        Self::new(kind, name, members)
    }

    pub fn has(&self, result: &StudentResult) -> bool {
        self.members.contains_key(&key(result))
    }

    /// Whether its members may be marked together.
    pub fn is_alike(&self) -> bool {
        matches!(self.kind, PartKind::Identical | PartKind::Mistake)
    }

    /// The line at which a member makes the shared mistake.
    pub fn place_in(&self, result: &StudentResult) -> Option<Place> {
        *self.members.get(&key(result))?
    }
}

/// A part for each section on the roster, and one for the students who are in none.
fn sections(class: &Report, roster: &Roster) -> Vec<Part> {
    let index = IdIndex::new(
        roster
            .members
            .iter()
            .map(|member| member.ids.clone())
            .collect(),
    );
    let section_of = |result: &StudentResult| {
        let member = result.ids().iter().find_map(|id: &Id| {
            let member = &roster.members[index.find_one(&id.text)?];
            let mut own = member.ids.iter().zip(&roster.kinds);
            own.any(|(own, kind)| *own == id.text && kind.may_be(id.kind))
                .then_some(member)
        })?;
        member.listed_section.as_ref().or(member.section.as_ref())
    };
    let mut by_section: BTreeMap<_, Vec<&StudentResult>> = BTreeMap::new();
    for results in class.students() {
        let section = section_of(&results[0]);
        by_section.entry(section).or_default().extend(results);
    }
    if by_section.keys().all(Option::is_none) {
        return Vec::new();
    }
    let part = |(section, results): (Option<&String>, _)| {
        let name = section.map_or("No section", String::as_str);
        Part::of_results(PartKind::Section, name.into(), results)
    };
    by_section.into_iter().map(part).collect()
}

fn share_name(number: usize, count: usize) -> String {
    format!("share {number} of {count}")
}

/// Splits the class into shares that follow the order of the ids, and keeps each group together. Those who handed in
/// with the first download are split by themselves, so that late work moves none of them to another TA.
fn shares(class: &Report, count: usize) -> Vec<Part> {
    let mut groups: Vec<Vec<&StudentResult>> = Vec::new();
    for results in class.students() {
        let is_partner = |other: &&StudentResult| {
            let mut own = results.iter();
            own.any(|own| own.status != Status::Missing && share_a_hand_in(own, other))
        };
        match groups.iter_mut().find(|group| group.iter().any(is_partner)) {
            Some(group) => group.extend(results),
            None => groups.push(results.iter().collect()),
        }
    }
    let first_download = class
        .problems
        .first()
        .and_then(|info| info.hand_ins.as_ref());
    let came_first = |result: &&StudentResult| {
        let is_first = |name: &str| first_download.is_some_and(|path| path.ends_with(name));
        (result.status != Status::Missing && result.graded.added_in.is_none())
            || result
                .graded
                .attempts
                .iter()
                .any(|own| is_first(&own.download))
    };
    let (first, later): (Vec<_>, Vec<_>) = groups
        .into_iter()
        .partition(|group| group.iter().any(came_first));
    let mut shares = vec![Vec::new(); count];
    for (index, group) in first.iter().enumerate() {
        shares[index * count / first.len()].extend(group.iter().copied());
    }
    // The first shares may have one more of the others, so these start from the last.
    for (index, group) in later.iter().enumerate() {
        shares[count - 1 - index * count / later.len()].extend(group.iter().copied());
    }
    let part =
        |(number, results)| Part::of_results(PartKind::Share, share_name(number, count), results);
    (1..).zip(shares).map(part).collect()
}

/// The sets of results whose code is identical, largest first. The members of one group are no set.
fn identical(class: &Report) -> Vec<Part> {
    let mut by_code: BTreeMap<_, Vec<&StudentResult>> = BTreeMap::new();
    for result in &class.results {
        if let Some(program) = &result.judged.program {
            let texts = Vec::from_iter(program.files.iter().map(|file| &file.text));
            let code = (&result.problem, result.version(), texts);
            by_code.entry(code).or_default().push(result);
        }
    }
    let is_a_set = |results: &Vec<&StudentResult>| {
        let mut others = results[1..].iter();
        others.any(|other| !share_a_hand_in(results[0], other))
    };
    let sets = by_code.into_values().filter(is_a_set).map(|results| {
        let name = format!("{}: identical code", results[0].problem);
        Part::of_results(PartKind::Identical, name, results)
    });
    largest_first(sets)
}

/// The sets of results that share a mistake, as the class's page lists them.
fn mistakes(class: &Report) -> Vec<Part> {
    let member = |student: &str, problem: &str, place| ((student.into(), problem.into()), place);
    let crashes = statistics::shared_crashes(class).into_iter().map(|crash| {
        let members = crash.members.iter();
        let members = members.map(|&(student, place)| member(student, crash.problem, Some(place)));
        let name = format!("{}: {} at {}", crash.problem, crash.what, crash.line);
        Part::new(PartKind::Mistake, name, members)
    });
    let outputs = statistics::shared_mistakes(class)
        .into_iter()
        .map(|shared| {
            let members = shared.students.iter();
            let members = members.map(|student| member(student, shared.problem, None));
            let cases = shared.cases.join(", ");
            let name = format!("{}: the same wrong output on {cases}", shared.problem);
            Part::new(PartKind::Mistake, name, members)
        });
    largest_first(crashes.chain(outputs))
}

fn largest_first(sets: impl Iterator<Item = Part>) -> Vec<Part> {
    let mut sets = Vec::from_iter(sets);
    sets.sort_by_key(|set| std::cmp::Reverse(set.members.len()));
    sets.truncate(MAX_SETS_OF_A_KIND);
    sets
}

/// All the parts that have a result on one of the chosen problems. Every share is kept, even an empty one.
pub fn all(class: &Report, roster: Option<&Roster>, request: &ReviewRequest) -> Vec<Part> {
    let mut parts = Vec::from_iter(
        roster
            .into_iter()
            .flat_map(|roster| sections(class, roster)),
    );
    parts.extend(identical(class).into_iter().chain(mistakes(class)));
    parts.retain(|part| {
        let mut members = part.members.keys();
        members.any(|(_, problem)| is_chosen(&request.problems, problem))
    });
    let shares = request
        .share
        .into_iter()
        .flat_map(|(_, count)| shares(class, count));
    shares.chain(parts).collect()
}

/// The part that the command line chose, with which each tab starts.
pub fn first<'p>(request: &ReviewRequest, parts: &'p [Part]) -> Option<&'p Part> {
    let (kind, name) = match (request.share, &request.section) {
        (Some((number, count)), _) => (PartKind::Share, share_name(number, count)),
        (None, section) => (PartKind::Section, section.clone()?),
    };
    let named = |is_meant: &dyn Fn(&str) -> bool| {
        parts
            .iter()
            .find(|part| part.kind == kind && is_meant(&part.name))
    };
    named(&|own| own == name).or_else(|| named(&|own| text::squashed(own) == text::squashed(&name)))
}

/// Refuses a `--section` that the roster does not have.
pub fn check_request(request: &ReviewRequest, parts: &[Part]) -> Result<()> {
    let sections = parts.iter().filter(|part| part.kind == PartKind::Section);
    let names = Vec::from_iter(BTreeSet::from_iter(sections.map(|part| &part.name)));
    match (&request.section, first(request, parts)) {
        (Some(typed), None) if names.is_empty() => Err(usage!(
            "--section {typed}: the assignment has no roster with a column headed Section; add one, or split the class with --share"
        )),
        (Some(typed), None) => Err(usage!(
            "--section {typed}: the roster has no such section; {}",
            suggest(typed, &names)
        )),
        _ => Ok(()),
    }
}

/// How many of the part's hand-ins are marked, and how many there are to mark. Without a part, it counts all `results`.
pub fn progress<'r>(
    results: impl Iterator<Item = &'r StudentResult>,
    part: Option<&Part>,
) -> (usize, usize) {
    let (mut done, mut all) = (0, 0);
    for result in results.filter(|result| part.is_none_or(|part| part.has(result))) {
        match (is_to_do(result), result.status) {
            (false, Status::Missing) => {}
            (is_to_do, _) => (done, all) = (done + usize::from(!is_to_do), all + 1),
        }
    }
    (done, all)
}
