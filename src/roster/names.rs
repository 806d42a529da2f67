//! What a name in a download says of whose hand-in it is.

use std::collections::{BTreeSet, HashMap};

use super::{Member, Roster};
use crate::{
    model::{IdKind, Platform},
    sheet::heading_key,
};

const GROUP_WORDS: &[&str] = &[
    "team", "group", "grp", "grupp", "grupo", "groep", "equip", "équip", "组", "組",
];

fn words(name: &str) -> Vec<String> {
    let mut words = Vec::from_iter(
        name.split([' ', ',', '-', '_'])
            .map(heading_key)
            .filter(|word| !word.is_empty()),
    );
    words.sort();
    words
}

/// Whether it has a word such as "team" that the student's own name lacks.
pub fn sounds_like_a_group(name: &str, own: Option<&str>) -> bool {
    let (name, own) = (heading_key(name), heading_key(own.unwrap_or_default()));
    GROUP_WORDS
        .iter()
        .any(|word| name.contains(word) && !own.contains(word))
}

/// Whether it is `own`, letter for letter, but for accents that it has lost.
fn is_unaccented(name: &str, own: &str) -> bool {
    let fits = |(letter, own): (char, char)| {
        letter == own || (letter.is_ascii_alphabetic() && ('à'..='ɏ').contains(&own))
    };
    name.chars().count() == own.chars().count() && name.chars().zip(own.chars()).all(fits)
}

impl Roster {
    /// Whether a platform's name for a hand-in, whose id is of this kind, is not this member's.
    pub fn is_other_name(&self, member: &Member, kind: IdKind, name: &str) -> bool {
        let own = member.name.as_deref();
        sounds_like_a_group(name, own)
            || match (self.platform, kind) {
                // Canvas runs the words of the sortable name together. A sheet with other names tells nothing.
                (Some(Platform::Canvas), IdKind::Canvas) => own
                    .filter(|own| own.contains(',') || !own.is_ascii())
                    .is_some_and(|own| {
                        let mut letters = heading_key(own);
                        !is_unaccented(&heading_key(name), &letters)
                            && !heading_key(name)
                                .chars()
                                .all(|c| letters.find(c).map(|at| letters.remove(at)).is_some())
                    }),
                // Under blind marking the name is the word in the first column.
                (Some(Platform::Moodle), IdKind::Moodle) => {
                    let row = &self.sheet.rows[member.row];
                    let known = words(&format!(
                        "{} {} {}",
                        row.cell(0).replace(char::is_numeric, ""),
                        row.cell(1),
                        own.unwrap_or_default()
                    ));
                    !words(name).iter().any(|word| known.contains(word))
                }
                _ => false,
            }
    }

    /// For each name, the members who have it: its words in any order, with or without one of their ids.
    pub fn namesakes(&self, names: &[&str]) -> Vec<BTreeSet<usize>> {
        let mut index: HashMap<String, BTreeSet<usize>> = HashMap::new();
        for (position, member) in self.members.iter().enumerate() {
            let Some(name) = &member.name else { continue };
            let with_ids = member
                .ids
                .iter()
                .map(|id| words(&format!("{id} {name}")).join(" "));
            for key in with_ids.chain([words(name).join(" "), heading_key(name)]) {
                index.entry(key).or_default().insert(position);
            }
        }
        let find = |name: &str| {
            index
                .get(&words(name).join(" "))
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

#[cfg(test)]
mod tests {
    #[test]
    fn only_accents_may_differ() {
        let fitting = ["nunezjose", "nunezjos", "gomezjose", "a1"]
            .map(|name| super::is_unaccented(name, "núñezjosé"));
        assert_eq!(fitting, [true, false, false, false]);
    }
}
