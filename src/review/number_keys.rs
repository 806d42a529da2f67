//! Keeps each deduction under the same number key, in every tab and after a restart. A TA presses those keys without
//! looking, so a deduction that another TA adds or removes must move none of them.

use std::{collections::BTreeMap, fs, path::Path};

use serde::{Deserialize, Serialize};

use crate::{
    cache::replace_file,
    error::{AtPath, Result},
    model::ProblemInfo,
};

/// A rubric item's name and the name of one of its deductions.
type DeductionId = (String, String);

/// For each problem, the deduction under each key in turn; `None` for a key that has become free.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NumberKeys(BTreeMap<String, Vec<Option<DeductionId>>>);

impl NumberKeys {
    /// Reads the keys that were stored at `path`, fits them to today's deductions, and stores them if that changed any.
    pub fn refreshed(path: &Path, problems: &[ProblemInfo]) -> Result<Self> {
        let stored: Self =
            serde_json::from_slice(&fs::read(path).unwrap_or_default()).unwrap_or_default();
        let mut keys = stored.clone();
        problems.iter().for_each(|info| keys.fit_to(info));
        keys.0.retain(|_, slots| !slots.is_empty());
        if keys != stored {
            replace_file(path, &serde_json::to_vec(&keys).writing(path)?)?;
        }
        Ok(keys)
    }

    /// A new deduction takes the key of one that has just gone, so that a renamed one keeps its key. Otherwise it takes
    /// the first free key.
    fn fit_to(&mut self, info: &ProblemInfo) {
        let ids = Vec::from_iter(info.rubric.iter().flat_map(|item| {
            let deductions = item.deductions.iter();
            deductions.map(|deduction| Some((item.name.clone(), deduction.name.clone())))
        }));
        let slots = self.0.entry(info.name.clone()).or_default();
        let new = Vec::from_iter(ids.iter().filter(|id| !slots.contains(id)).cloned());
        let mut new = new.into_iter();
        for slot in slots.iter_mut() {
            if slot.is_some() && !ids.contains(slot) {
                *slot = new.next().flatten();
            }
        }
        for slot in slots.iter_mut().filter(|slot| slot.is_none()) {
            *slot = new.next().flatten();
        }
        slots.extend(new);
    }

    /// The digit that applies a deduction. There are ten, from 1 to 9 and then 0.
    pub fn digit(&self, problem: &str, item: &str, name: &str) -> Option<char> {
        let id = Some((item.to_owned(), name.to_owned()));
        let position = self.0.get(problem)?.iter().position(|slot| *slot == id)?;
        "1234567890".chars().nth(position)
    }
}
