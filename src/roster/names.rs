//! Compares the names in a download with those on the roster, where ids do not tell whose a hand-in is.

use std::collections::{BTreeSet, HashMap};

use super::{Member, Roster};
use crate::{model::IdKind, platforms::sheets::name_words, sheet::heading_key};

/// Parts of the words for "team" and "group" in some languages.
const GROUP_WORDS: &[&str] = &[
    "team", "group", "grp", "grupp", "grupo", "groep", "equip", "équip", "组", "組",
];

/// Whether a name has a word such as "team" that the student's own name lacks.
///
/// This is a guess, which catches group work that the TA has not stated. Without it, the members who did not upload
/// would get a 0 for handing in nothing.
pub fn sounds_like_a_group(name: &str, own: Option<&str>) -> bool {
    let (name, own) = (heading_key(name), heading_key(own.unwrap_or_default()));
    GROUP_WORDS
        .iter()
        .any(|word| name.contains(word) && !own.contains(word))
}

impl Roster {
    /// Whether the name on a hand-in is not this member's, although its id, which is of this kind, is theirs.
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

    /// For each name, the member who has it. A name that fits two members matches nobody, and neither do two names that
    /// fit one.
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
