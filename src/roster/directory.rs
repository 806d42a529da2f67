//! Finds people by any of their ids, however a spreadsheet spelled it.

use std::collections::HashMap;

use crate::model::Id;

/// The ways of spelling one id, strictest first.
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

/// For each spelling: who has an id that is so spelled, and that id.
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

    pub fn find_one(&self, id: &str) -> Option<usize> {
        if let [person] = self.find(id)[..] {
            Some(person)
        } else {
            None
        }
    }
}

/// Finds the student whom a person means by an id that they typed.
pub struct StudentIndex {
    people: Vec<Vec<String>>,
    by_any_id: IdIndex,
    by_own_id: IdIndex,
}

impl StudentIndex {
    /// Each student's ids, the reports' own first.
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

    pub fn own_id(&self, student: usize) -> &str {
        &self.people[student][0]
    }

    /// `None` for an id that nobody has. One that fits several is never settled by a guess.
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

    pub fn suggest(&self, typed: &str) -> String {
        crate::error::suggest(
            typed,
            &Vec::from_iter(self.people.iter().map(|ids| &ids[0])),
        )
    }
}
