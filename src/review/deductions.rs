//! Adds, edits and removes the deductions of a rubric from the marking page. They are kept in `problem.toml`.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{labels::Labels, state::ReviewState};
use crate::{
    course::{marks::with_renamed_deduction, overrides},
    error::{Error, Result, usage},
    model::{Deduction, Points, RubricItem, StudentResult},
    problem::rubric,
    sheet::Draft,
};

/// A deduction as it was typed.
#[derive(Deserialize)]
pub struct TypedDeduction {
    pub name: String,
    points: String,
}

/// A change to one of an item's deductions.
#[derive(Deserialize)]
pub struct DeductionEdit {
    pub item: String,
    /// The deduction as the tab showed it; `None` to add one.
    pub was: Option<Deduction>,
    /// `None` to remove it.
    pub now: Option<TypedDeduction>,
}

impl TypedDeduction {
    /// `item` has the other deductions, whose names are taken.
    fn read(&self, item: &RubricItem) -> Result<Deduction> {
        let name = self.name.trim();
        rubric::check_deduction_name(item, name).map_err(Error::Usage)?;
        // People write the points with a minus sign as often as without one.
        let number = overrides::addition(self.points.trim(), item.max_score).ok();
        let points = number.map(|number| Points::new(number.value().abs()));
        match points {
            Some(points) if points <= item.max_score => Ok(Deduction {
                name: name.into(),
                points,
            }),
            _ => Err(usage!(
                "write the points that it takes off {}, from 0 to {}",
                item.name,
                item.max_score
            )),
        }
    }
}

impl DeductionEdit {
    /// Writes the change into `problem.toml`, and a new name into every row that has the old one.
    pub fn save(&self, review: &mut ReviewState, problem: &str, item: &RubricItem) -> Result<()> {
        let folder = review.problem_folders.get(problem);
        let folder = folder.ok_or_else(|| usage!("the folder of {problem} cannot be read"))?;
        let mut others = item.clone();
        others
            .deductions
            .retain(|own| Some(own) != self.was.as_ref());
        if self.was.is_some() && others == *item {
            return Err(usage!(
                "this deduction was changed in another tab or in the file; open it again"
            ));
        }
        let new = self.now.as_ref().map(|now| now.read(&others)).transpose()?;
        let new_name = new.as_ref().map_or("", |new| &new.name);
        let drafts = match self.was.as_ref().filter(|old| old.name != new_name) {
            Some(old) => with_renamed_deduction(&review.course, (problem, item), old, new_name)?,
            None => Vec::new(),
        };
        if new.is_none() && !drafts.is_empty() {
            return Err(usage!("it is in use; take it off those hand-ins first"));
        }
        drafts.iter().try_for_each(Draft::check_writable)?;
        let old_name = self.was.as_ref().map(|old| old.name.as_str());
        rubric::replace_deduction(folder, item, old_name, new.as_ref())?;
        drafts.iter().try_for_each(Draft::save)?;
        review.take_in_own_change()
    }
}

/// Each of an item's deductions, with where `result` has it and which hand-ins do.
pub fn shown(
    review: &ReviewState,
    result: &StudentResult,
    item: &RubricItem,
    labels: &Labels,
) -> Vec<Value> {
    let entry = |Deduction { name, points }: &Deduction| {
        let has_it = |other: &&StudentResult| {
            let mut marks = other.graded.marks.iter();
            marks.any(|mark| mark.applies(&item.name, name))
        };
        let mut users = Vec::from_iter(review.class.results_on(&result.problem).filter(has_it));
        users.sort_by_key(|user| labels.position(&user.student));
        let marks = result.graded.marks.iter();
        let marks = marks.filter(|mark| mark.applies(&item.name, name));
        let sheets = marks.clone().map(|mark| &mark.sheet);
        let other_sheets = BTreeSet::from_iter(sheets.filter(|sheet| **sheet != review.sheet));
        let mut places = Vec::from_iter(marks.filter_map(|mark| result.place_of(mark)));
        places.sort();
        places.dedup();
        json!({
            "item": item.name,
            "name": name,
            "points": points,
            "digit": review.number_keys.digit(&result.problem, &item.name, name),
            "is_applied": has_it(&result),
            "other_sheets": other_sheets,
            "places": Vec::from_iter(places.iter().map(|place| (place.file, place.line))),
            "users": Vec::from_iter(users.into_iter().map(|user| labels.link(user))),
        })
    };
    item.deductions.iter().map(entry).collect()
}
