//! Who a result belongs to, and the class's rules that change a raw score.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Points;

/// What is known of a student besides the id.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Person {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Student numbers, logins and emails from the platform or the roster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_ids: Vec<String>,
    /// The platform's own mark.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Penalty {
    /// Of the raw score.
    Percent(f64),
    Points(f64),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct LatePolicy {
    pub penalty: Penalty,
    pub per_day: bool,
    pub due: Option<Timestamp>,
}

/// Why `score` differs from `raw_score`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Adjustment {
    pub kind: AdjustmentKind,
    /// The score after it.
    pub score: Points,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AdjustmentKind {
    Late,
    Override,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Platform {
    Canvas,
    Moodle,
    Blackboard,
    Autolab,
    Gradescope,
}
