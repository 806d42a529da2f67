//! Turns what is typed into the marking page's dialogs into a student's override.

use serde::Deserialize;

use super::labels::token;
use crate::{
    course::overrides::{addition, final_score},
    error::{Result, usage},
    model::{Override, Points, StudentResult},
};

/// The fields of the override's dialog. A note that was not touched is `None`, since the tab may have it only masked.
#[derive(Deserialize)]
pub struct TypedOverride {
    points: String,
    add: String,
    pub reason: Option<String>,
    pub comment: Option<String>,
    /// The [`override_token`] when the dialog was filled in.
    pub seen: String,
}

/// A hash of the result's override, which the page sends back to show what it had seen.
pub fn override_token(result: &StudentResult) -> String {
    token(&result.graded.override_row)
}

/// Whether two results' overrides say the same, whichever work and file each is for.
pub fn have_the_same_override(one: &StudentResult, other: &StudentResult) -> bool {
    let [one, other] = [one, other].map(|result| {
        let row = result.graded.override_row.clone().unwrap_or_default();
        (row.points, row.add, row.reason, row.comment)
    });
    one == other
}

impl TypedOverride {
    /// The final score and the addition.
    fn numbers(&self, most: Points) -> Result<(Option<Points>, Option<Points>)> {
        let [points, add] = [&self.points, &self.add].map(|text| text.trim());
        let points = (!points.is_empty()).then(|| {
            final_score(points, most).map_err(|_| {
                usage!("“{points}” is not a final score; write a number from 0 to {most}")
            })
        });
        let add = (!add.is_empty()).then(|| {
            addition(add, most).map_err(|_| {
                usage!("“{add}” is not a number to add; write points, such as 5 or -2.5")
            })
        });
        match (points.transpose()?, add.transpose()?) {
            (Some(_), Some(add)) if add.value() != 0.0 => Err(usage!(
                "nothing can be added to a final score; fill in one of the two"
            )),
            numbers => Ok(numbers),
        }
    }

    /// The override that `member` gets. Its untouched notes are those of `shown`. It is empty if it is taken back.
    pub fn for_member(&self, shown: &StudentResult, member: &StudentResult) -> Result<Override> {
        let (points, add) = self.numbers(member.max_score)?;
        let before = shown.graded.override_row.clone().unwrap_or_default();
        let note =
            |typed: &Option<String>, old| typed.as_deref().map_or(old, |new| new.trim().into());
        let new = Override {
            points,
            add,
            comment: note(&self.comment, before.comment),
            file: member.named_file().into(),
            ..Override::default()
        };
        let has_new_reason = self
            .reason
            .as_ref()
            .is_some_and(|own| !own.trim().is_empty());
        if !new.moves_score() && has_new_reason && new.comment.is_empty() {
            return Err(usage!(
                "a reason alone changes nothing; fill in points to add, a final score or a comment too"
            ));
        } else if new == Override::default() {
            return Ok(new);
        }
        let reason = note(&self.reason, before.reason);
        if !new.moves_score() && reason.parse::<f64>().is_ok() {
            return Err(usage!(
                "the reason is {reason}, and there are no points; move the number to one of the fields above it"
            ));
        }
        Ok(Override {
            version: new.moves_score().then(|| member.version()),
            out_of: new.moves_score().then_some(member.max_score),
            reason,
            ..new
        })
    }
}

/// The member's override with these files named as the work. With none, the grader chooses.
pub fn naming(member: &StudentResult, files: &[&str]) -> Override {
    let new = Override {
        file: files.join(";"),
        ..member.graded.override_row.clone().unwrap_or_default()
    };
    match new.moves_score() || !new.file.is_empty() || !new.comment.is_empty() {
        true => new,
        false => Override::default(),
    }
}
