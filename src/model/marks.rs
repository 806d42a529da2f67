//! Marks: the rubric points, deductions and comments that the staff give after reading a hand-in.

use serde::{Deserialize, Serialize};

use super::Points;

/// Whether two names of rubric items or of deductions are the same, ignoring case and blanks.
fn is_same_name(one: &str, other: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace(char::is_whitespace, "");
    plain(one) == plain(other)
}

/// A part of a problem's points that is marked by hand.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RubricItem {
    pub name: String,
    pub max_score: Points,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deductions: Vec<Deduction>,
}

impl RubricItem {
    /// Whether a typed name is this item's.
    pub fn is_called(&self, typed: &str) -> bool {
        is_same_name(&self.name, typed)
    }

    /// The deduction that a typed name means.
    pub fn deduction(&self, typed: &str) -> Option<&Deduction> {
        let mut all = self.deductions.iter();
        all.find(|deduction| is_same_name(&deduction.name, typed))
    }
}

/// A fault that costs every student the same points on a rubric item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deduction {
    /// What the student reads, such as "Magic number".
    pub name: String,
    /// The points that it takes off.
    pub points: Points,
}

/// One row of a marks file: points or a deduction for a rubric item, a comment, or several of these.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Mark {
    /// The rubric item's name; empty in a row that is only a comment.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub item: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<Points>,
    /// The item's maximum when the points were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of: Option<Points>,
    /// The name of the item's deduction that the row applies; empty if it applies none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub deduction: String,
    /// A comment for the student.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub comment: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub file: String,
    /// The line of `file` that the comment or the deduction is about, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The name of the marks file.
    pub sheet: String,
    /// The row's line in that file.
    pub row: u64,
    /// The version of the work that was read, as the row states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// For a row that states no version: the version that was current when the row was written, if other work has
    /// replaced it since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_version: Option<String>,
}

impl Mark {
    /// Whether the row has a part in its item's score.
    pub fn moves_score(&self) -> bool {
        self.points.is_some() || !self.deduction.is_empty()
    }

    /// Whether the row says nothing, as one does that waits to be filled in.
    pub fn is_empty(&self) -> bool {
        !self.moves_score() && self.comment.is_empty()
    }

    /// Whether the row applies this deduction of this item.
    pub fn applies(&self, item: &str, deduction: &str) -> bool {
        self.item == item && self.deduction == deduction
    }

    /// Whether the two rows have the same content and are about the same version, wherever they stand.
    pub fn says_the_same(&self, other: &Self) -> bool {
        self.has_the_same_content(other) && self.version == other.version
    }

    /// Whether the two rows say the same, whichever work each is about.
    pub fn has_the_same_content(&self, other: &Self) -> bool {
        (
            &self.item,
            self.points,
            &self.deduction,
            &self.comment,
            &self.file,
            self.line,
        ) == (
            &other.item,
            other.points,
            &other.deduction,
            &other.comment,
            &other.file,
            other.line,
        )
    }

    /// A hash that tells its comment from every other on the same work, wherever its row stands.
    pub fn comment_id(&self) -> String {
        let said = format!("{:?}", (&self.item, &self.comment, &self.file, self.line));
        blake3::hash(said.as_bytes()).to_hex()[..16].to_owned()
    }

    /// The file and the line that it names, as in "sum.py, line 3"; empty if it names neither.
    pub fn place(&self) -> String {
        let file = Some(self.file.clone()).filter(|file| !file.is_empty());
        Vec::from_iter(
            file.into_iter()
                .chain(self.line.map(|line| format!("line {line}"))),
        )
        .join(", ")
    }

    /// Its comment, with the place that it is about in front. This is for a comment that is not shown at its line.
    pub fn comment_with_place(&self, is_stale: bool) -> String {
        let about = [
            if is_stale { "an earlier hand-in" } else { "" }.into(),
            self.place(),
        ];
        match Vec::from_iter(about.into_iter().filter(|part| !part.is_empty())).join(", ") {
            about if about.is_empty() => self.comment.clone(),
            about => format!("On {about}: {}", self.comment),
        }
    }
}

/// The two parts of a raw score, where the problem has a rubric.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RubricResult {
    /// What the cases earn, less any penalty for a broken rule.
    pub test_score: Option<Points>,
    pub items: Vec<ItemResult>,
    /// Why an item has no score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
}

/// One student's score on one rubric item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ItemResult {
    pub name: String,
    /// `None` until it is marked, and while its marks differ.
    pub score: Option<Points>,
    pub max_score: Points,
    /// Whether the rows disagree about the item's score.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_disputed: bool,
    /// The deductions that the score follows from. There are none if a row states the score outright.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deductions: Vec<Deduction>,
}
