//! Finds people by any of their ids, even where a spreadsheet changed the case or dropped leading zeros.

use std::collections::HashMap;

use crate::model::Id;

/// The ways of normalising an id before it is compared, strictest first.
const SPELLINGS: [fn(&str) -> String; 4] = [
    str::to_owned,
    str::to_lowercase,
    without_zeros,
    without_host,
];

fn without_zeros(id: &str) -> String {
    id.parse::<u128>()
        .map_or_else(|_| id.to_lowercase(), |number| number.to_string())
}

fn without_host(id: &str) -> String {
    id.split('@').next().unwrap_or(id).to_lowercase()
}

/// An index from ids to people, who are known by their positions. It has one table for each of the [`SPELLINGS`], which
/// also keeps each id as it was given.
pub struct IdIndex([HashMap<String, Vec<(usize, String)>>; SPELLINGS.len()]);

impl IdIndex {
    pub fn new(people: Vec<Vec<String>>) -> Self {
        Self(SPELLINGS.map(|spell| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for (person, ids) in people.iter().enumerate() {
                for id in ids.iter().filter(|id| !id.is_empty()) {
                    index
                        .entry(spell(id))
                        .or_default()
                        .push((person, id.clone()));
                }
            }
            index
        }))
    }

    /// Everyone who fits under the strictest spelling that fits anyone.
    pub fn find(&self, id: &str) -> Vec<usize> {
        // Two full addresses with different hosts are two people.
        let is_same_host =
            |own: &str| !(own.contains('@') && id.contains('@')) || own.eq_ignore_ascii_case(id);
        for (spell, index) in SPELLINGS.iter().zip(&self.0) {
            let fitting = index
                .get(&spell(id))
                .into_iter()
                .flatten()
                .filter(|(_, own)| is_same_host(own));
            let mut people: Vec<usize> = fitting.map(|&(person, _)| person).collect();
            people.dedup();
            if !people.is_empty() {
                return people;
            }
        }
        Vec::new()
    }

    /// The person with this id, unless there are none or several.
    pub fn find_one(&self, id: &str) -> Option<usize> {
        if let [person] = self.find(id)[..] {
            Some(person)
        } else {
            None
        }
    }
}

/// Finds the student whom a person means by an id that they typed, on the command line or in one of the staff's files.
pub struct StudentIndex {
    people: Vec<Vec<String>>,
    by_any_id: IdIndex,
    by_own_id: IdIndex,
}

impl StudentIndex {
    /// Takes each student's ids. The first must be the one that reports use.
    pub fn new(people: impl IntoIterator<Item = Vec<Id>>) -> Self {
        let texts = |ids: Vec<Id>| ids.into_iter().map(|id| id.text).collect();
        let people: Vec<Vec<String>> = people.into_iter().map(texts).collect();
        let own = people.iter().map(|ids| ids[..1].to_vec()).collect();
        Self {
            by_any_id: IdIndex::new(people.clone()),
            by_own_id: IdIndex::new(own),
            people,
        }
    }

    /// The id that reports use for the student.
    pub fn own_id(&self, student: usize) -> &str {
        &self.people[student][0]
    }

    /// The student's position, or `None` for an id that nobody has. An id that fits several is an error, which says how
    /// to write it: after `id:`, only the ids that reports use count.
    pub fn find(&self, typed: &str) -> Result<Option<usize>, String> {
        let fitting = match typed.strip_prefix("id:") {
            Some(own) => self.by_own_id.find(own),
            None => self.by_any_id.find(typed),
        };
        let spelled = |&student: &usize| {
            format!(
                "id:{} for {}",
                self.own_id(student),
                self.people[student].join(" / ")
            )
        };
        match fitting[..] {
            [] => Ok(None),
            [student] => Ok(Some(student)),
            _ => Err(format!(
                "`{typed}` fits several students; write {}",
                Vec::from_iter(fitting.iter().map(spelled)).join(", or ")
            )),
        }
    }

    /// Advice on an id that nobody has, with the ids that are most like it.
    pub fn suggest(&self, typed: &str) -> String {
        crate::error::suggest(
            typed,
            &Vec::from_iter(self.people.iter().map(|ids| &ids[0])),
        )
    }
}
