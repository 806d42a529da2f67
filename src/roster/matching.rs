//! Matches people by their ids: hand-ins to the roster, and one batch's students to another's.
//!
//! An id is matched with ids of its own kind, since one student's number may by chance be another's id on a platform.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use super::{IdIndex, Member, Roster};
use crate::{
    model::{Id, IdKind, Person},
    sheet::heading_key,
};

/// The outcome of matching some people to the roster.
#[derive(Default)]
pub struct Matches {
    /// For each person, the position of the member who is that person.
    pub members: Vec<Option<usize>>,
    /// The id column that fitted most people.
    pub best_id: usize,
    /// Pairs of a person without a match and a member who may be that person, since some column has the same number.
    pub doubts: Vec<(usize, usize)>,
}

/// A member who has one of a person's ids.
#[derive(Clone, Copy)]
struct Hit {
    member: usize,
    /// False if the two may be equal by chance, as numbers of different kinds may.
    is_sure: bool,
}

/// The member whom one id column gives for each person.
struct ColumnMatches {
    column: usize,
    hits: Vec<Option<Hit>>,
    members_found: usize,
}

impl Roster {
    pub fn directory(&self, key: impl Fn(&Member) -> Option<String>) -> IdIndex {
        IdIndex::new(
            self.members
                .iter()
                .map(|member| Vec::from_iter(key(member)))
                .collect(),
        )
    }

    pub fn ids_of(&self, member: &Member) -> Vec<Id> {
        self.kinds
            .iter()
            .zip(&member.ids)
            .map(|(&kind, text)| Id::new(kind, text))
            .collect()
    }

    fn match_column(&self, column: usize, people: &[Vec<Id>]) -> ColumnMatches {
        let (kind, directory) = (
            self.kinds[column],
            self.directory(|member| Some(member.ids[column].clone())),
        );
        let hit = |ids: &Vec<Id>| {
            let has =
                |kind: IdKind| kind != IdKind::Unstated && ids.iter().any(|id| id.kind == kind);
            // Beside the platform's own id, nothing else has a say.
            if column > 0 && self.kinds[0].is_assigned_by_platform() && has(self.kinds[0]) {
                return None;
            }
            let mut eligible = ids.iter().filter(|id| {
                if has(kind) {
                    id.kind == kind
                } else {
                    id.kind.may_be(kind)
                }
            });
            eligible.find_map(|id| {
                Some(Hit {
                    member: directory.find_one(&id.text)?,
                    is_sure: id.is_surely(kind),
                })
            })
        };
        let hits: Vec<Option<Hit>> = people.iter().map(hit).collect();
        let members_found = BTreeSet::from_iter(hits.iter().flatten().map(|hit| hit.member)).len();
        ColumnMatches {
            column,
            hits,
            members_found,
        }
    }

    /// Matches people, each given by all their ids, to the members. A number of no stated kind is taken to be of the
    /// kind that fits most of the class, and of no other.
    pub fn identify(&self, people: &[Vec<Id>]) -> Matches {
        let mut columns: Vec<ColumnMatches> = (0..self.kinds.len())
            .map(|column| self.match_column(column, people))
            .collect();
        columns.sort_by_key(|matched| Reverse(matched.members_found));
        let mut matches = Matches {
            best_id: columns[0].column,
            ..Matches::default()
        };
        for person in 0..people.len() {
            let hits = || {
                columns
                    .iter()
                    .filter_map(|matched| Some((matched, matched.hits[person]?)))
            };
            let has_rival = |best: Hit| {
                hits().any(|(matched, hit)| {
                    matched.members_found == columns[0].members_found && hit.member != best.member
                })
            };
            let counts = |(matched, hit): &(&ColumnMatches, Hit)| {
                hit.is_sure || (matched.column == matches.best_id && !has_rival(*hit))
            };
            let member = hits().find(counts).map(|(_, hit)| hit.member);
            matches.members.push(member);
            if member.is_none() {
                matches
                    .doubts
                    .extend(hits().map(|(_, hit)| (person, hit.member)));
            }
        }
        matches
    }
}

/// Texts that two records can share only if they are one person.
fn identifying_keys(own: &str, person: &Person) -> Vec<String> {
    let ids = person.ids(own);
    let key = |id: &Id| match id.kind {
        _ if !id.is_surely(id.kind) => None,
        kind if kind.is_assigned_by_platform() || !id.is_surely(IdKind::Unstated) => {
            Some(format!("{kind:?} {}", id.text))
        }
        _ => Some(id.text.to_lowercase()),
    };
    // Moodle numbers its students anew for each assignment, so there the name is all that stays.
    let name = if ids[0].kind.is_per_assignment() {
        person.name.as_ref()
    } else {
        None
    };
    ids.iter()
        .filter_map(key)
        .chain(name.map(|name| format!("name {}", heading_key(name))))
        .collect()
}

/// For each of `people`, the position of the same person in `known`. A record is a person's own id and all else that is
/// known of them.
///
/// Exact own ids are matched first, then other spellings of them, and then any other id that is unique on both sides.
/// Nobody is matched twice.
pub fn recognise(known: &[(&str, &Person)], people: &[(&str, &Person)]) -> Vec<Option<usize>> {
    let by_own_id = IdIndex::new(known.iter().map(|(own, _)| vec![own.to_string()]).collect());
    let mut by_key: HashMap<String, [BTreeSet<usize>; 2]> = HashMap::new();
    for (side, records) in [known, people].into_iter().enumerate() {
        for (index, (own, person)) in records.iter().enumerate() {
            identifying_keys(own, person).into_iter().for_each(|key| {
                by_key.entry(key).or_default()[side].insert(index);
            });
        }
    }
    let kind_of = |(own, person): (&str, &Person)| person.ids(own)[0].kind;
    let by_id = |record: (&str, &Person), is_exact: bool| {
        let (index, kind) = (by_own_id.find_one(record.0)?, kind_of(record));
        // Anonymous ids differ by their case alone.
        let is_spelled_right =
            known[index].0 == record.0 || (!is_exact && kind != IdKind::Anonymous);
        (is_spelled_right && kind.may_be(kind_of(known[index]))).then_some(index)
    };
    let by_keys = |(own, person): (&str, &Person)| {
        let is_unique =
            |holders: &&[BTreeSet<usize>; 2]| holders.iter().all(|side| side.len() == 1);
        let mut holders = identifying_keys(own, person)
            .into_iter()
            .filter_map(|key| by_key.get(&key).filter(is_unique));
        holders.next()?[0].first().copied()
    };
    let (mut found, mut taken) = (vec![None; people.len()], BTreeSet::new());
    for round in 0..3 {
        for (found, &record) in found
            .iter_mut()
            .zip(people)
            .filter(|(found, _)| found.is_none())
        {
            let index = if round < 2 {
                by_id(record, round == 0)
            } else {
                by_keys(record)
            };
            *found = index.filter(|&index| taken.insert(index));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The `ID` of the row that each person is taken for.
    fn rows_of(sheet: &str, people: &[(IdKind, &str)]) -> Vec<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(
            &file,
            format!("Student,ID,SIS User ID,SIS Login ID,Section\n{sheet}"),
        )
        .unwrap();
        let roster = Roster::read(file.path()).unwrap();
        let matches = roster.identify(&Vec::from_iter(
            people.iter().map(|&(kind, id)| vec![Id::new(kind, id)]),
        ));
        matches
            .members
            .iter()
            .map(|member| {
                member.map_or("nobody".into(), |member| {
                    roster.members[member].ids[0].clone()
                })
            })
            .collect()
    }

    #[test]
    fn an_id_matches_its_own_kind() {
        use IdKind::*;
        let sheet =
            "A,102,5,a@uni.example,S\nB,103,101,b@uni.example,S\nC,104,102,c@uni.example,S\n";
        assert_eq!(
            rows_of(sheet, &[(Canvas, "101"), (Canvas, "102")]),
            ["nobody", "102"]
        );
        assert_eq!(
            rows_of(sheet, &[(Number, "102"), (Number, "103")]),
            ["104", "nobody"]
        );
        assert_eq!(
            rows_of(sheet, &[(Moodle, "102"), (Login, "b")]),
            ["nobody", "103"]
        );
        // Of no stated kind, they are of the kind that fits most of them.
        assert_eq!(
            rows_of(
                sheet,
                &[(Unstated, "101"), (Unstated, "103"), (Unstated, "104")]
            ),
            ["nobody", "103", "104"]
        );
        assert_eq!(
            rows_of(
                sheet,
                &[(Unstated, "5"), (Unstated, "102"), (Unstated, "b")]
            ),
            ["102", "104", "103"]
        );
        assert_eq!(rows_of(sheet, &[(Unstated, "102")]), ["nobody"]);
    }
}
