//! What a name in a download says of whose hand-in it is.

use std::collections::{BTreeSet, HashMap};

use super::{Member, Roster};
use crate::{model::IdKind, platforms::sheets::name_words, sheet::heading_key};

const GROUP_WORDS: &[&str] = &[
    "team", "group", "grp", "grupp", "grupo", "groep", "equip", "équip", "组", "組",
];

/// Whether it has a word such as "team" that the student's own name lacks.
pub fn sounds_like_a_group(name: &str, own: Option<&str>) -> bool {
    let (name, own) = (heading_key(name), heading_key(own.unwrap_or_default()));
    GROUP_WORDS
        .iter()
        .any(|word| name.contains(word) && !own.contains(word))
}

impl Roster {
    /// Whether a platform's name for a hand-in, whose id is of this kind, is not this member's.
    pub fn is_other_name(&self, member: &Member, kind: IdKind, name: &str) -> bool {
        let own = member.name.as_deref();
        sounds_like_a_group(name, own)
            || self
                .format()
                .and_then(|format| format.own_id.as_ref())
                .is_some_and(|id| {
                    id.kind == kind && (id.is_other_name)(&self.sheet.rows[member.row], own, name)
                })
    }

    /// For each name, the members who have it: its words in any order, with or without one of their ids.
    pub fn namesakes(&self, names: &[&str]) -> Vec<BTreeSet<usize>> {
        let mut index: HashMap<String, BTreeSet<usize>> = HashMap::new();
        for (position, member) in self.members.iter().enumerate() {
            let Some(name) = &member.name else { continue };
            let with_ids = member
                .ids
                .iter()
                .map(|id| name_words(&format!("{id} {name}")).join(" "));
            for key in with_ids.chain([name_words(name).join(" "), heading_key(name)]) {
                index.entry(key).or_default().insert(position);
            }
        }
        let find = |name: &str| {
            index
                .get(&name_words(name).join(" "))
                .or(index.get(&heading_key(name)))
                .cloned()
        };
        // Brightspace may put a group's name before that of who handed in.
        names
            .iter()
            .map(|name| {
                find(name)
                    .or_else(|| name.split(" - ").find_map(find))
                    .unwrap_or_default()
            })
            .collect()
    }

    /// A name that two members have, or two of `names`, matches nobody.
    pub fn identify_by_name(&self, names: &[&str]) -> Vec<Option<usize>> {
        let namesakes = self.namesakes(names);
        let mut claims = vec![0; self.members.len()];
        namesakes
            .iter()
            .flatten()
            .for_each(|&member| claims[member] += 1);
        namesakes
            .iter()
            .map(|members| {
                members
                    .first()
                    .copied()
                    .filter(|&member| members.len() == 1 && claims[member] == 1)
            })
            .collect()
    }
}
