//! The part of a result that follows from the course's files: lateness, attempts, marks and overrides.

use serde::{Deserialize, Serialize};

use super::{Adjustment, Attempt, Kept, Lateness, Mark, Override, RubricResult, Upload};

/// What a batch adds to a judged result. It can change without any program being run again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Graded {
    /// How the score came from the raw score, where the two differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
    /// `None` is plainly on time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lateness: Option<Lateness>,
    /// `handed_in` in `course.toml` gave the time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub time_is_stated: bool,
    /// The student's row in the overrides.
    #[serde(rename = "override", skip_serializing_if = "Option::is_none")]
    pub override_row: Option<Override>,
    /// The points that are marked by hand, where the problem has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rubric: Option<RubricResult>,
    /// The student's rows in the marks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// A hash of the work that was graded; `None` for a student who handed in no file at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hand_in: Option<String>,
    /// The newest that came through a platform.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upload: Option<Upload>,
    /// The download that has the attempt that counts, unless that is the assignment's first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added_in: Option<String>,
    /// An earlier batch graded other work of the student's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_replacement: bool,
    /// Oldest first, where there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<Attempt>,
    /// Set where a fault kept the hand-in from being judged again, so that its earlier verdicts stand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept: Option<Kept>,
}
