//! Which member of the roster a person is.

use std::cmp::Reverse;

use super::{Directory, Member, Roster};

pub struct Matches {
    /// For each person, the one member who is that person.
    pub members: Vec<Option<usize>>,
    /// Which of a member's ids fitted most people.
    pub best_id: usize,
}

impl Roster {
    pub fn directory(&self, key: impl Fn(&Member) -> Option<String>) -> Directory {
        Directory::new(
            self.members
                .iter()
                .map(|member| Vec::from_iter(key(member)))
                .collect(),
        )
    }

    /// With `own_ids_only`, both sides come from one platform, and a like number in another column is chance.
    pub fn identify(&self, people: &[Vec<String>], own_ids_only: bool) -> Matches {
        let by_id = |id: usize| {
            let directory = self.directory(|member| Some(member.ids[id].clone()));
            let member = |ids: &Vec<String>| ids.iter().find_map(|id| directory.find_one(id));
            Matches {
                members: people.iter().map(member).collect(),
                best_id: id,
            }
        };
        let mut readings: Vec<Matches> = (0..if own_ids_only {
            1
        } else {
            self.members[0].ids.len()
        })
            .map(by_id)
            .collect();
        readings.sort_by_key(|reading| Reverse(reading.members.iter().flatten().count()));
        let member = |person: usize| readings.iter().find_map(|reading| reading.members[person]);
        Matches {
            members: (0..people.len()).map(member).collect(),
            best_id: readings[0].best_id,
        }
    }
}
