//! What the class's rules say of one result. The score follows from these and the raw score.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Points;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Penalty {
    /// Of the raw score.
    Percent(f64),
    Points(f64),
}

impl Penalty {
    /// "10%", "10" or "10points", in lower case and without blanks.
    pub fn parse(amount: &str) -> Option<Self> {
        let number = |text: &str, most: f64| {
            text.parse()
                .ok()
                .filter(|number| (0.0..=most).contains(number))
        };
        match amount.strip_suffix('%') {
            Some(percent) => number(percent, 100.0).map(Self::Percent),
            None => number(amount.trim_end_matches("points"), 1e6).map(Self::Points),
        }
    }

    /// What to write in place of `text`, if that is a bare 0.1 and so may mean 10%.
    pub fn doubt(self, text: &str) -> Option<String> {
        match self {
            Self::Points(points) if points > 0.0 && points < 1.0 && !text.contains("points") => {
                Some(format!(
                    "write \"{}%\" for a share, or \"{points} points\"",
                    Points::new(points * 100.0)
                ))
            }
            _ => None,
        }
    }

    /// What it takes off a score, which stops at 0.
    pub fn of(self, score: f64) -> f64 {
        match self {
            Self::Percent(percent) => score * percent / 100.0,
            Self::Points(points) => points.min(score.max(0.0)),
        }
    }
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

/// How an attempt that was not simply on time stands to its deadline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Lateness {
    /// On time through an extension.
    Excused,
    Late {
        /// Where the penalty is for each day.
        days: Option<u32>,
        /// For all the days together.
        penalty: Option<Penalty>,
    },
    /// The files do not say, and the score depends on it.
    Unknown { question: String },
}

/// A row of the overrides file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Override {
    /// The final score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<Points>,
    /// Added after any penalty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add: Option<Points>,
    /// For staff only.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The files of the hand-in that are meant.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub file: String,
    /// For the student.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// The version of the work that it was written for, where the row states one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The problem's maximum when the row was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of: Option<Points>,
    /// It states no version, and is in a TA's own file, which they may have written in their copy of the course.
    #[serde(skip)]
    pub may_predate_hand_in: bool,
}

/// One of several times that a student handed in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub download: String,
    pub submitted_at: Option<Timestamp>,
    pub lateness: Option<Lateness>,
    /// `None` where it was not graded, or has no score.
    pub raw_score: Option<Points>,
    /// After its late penalty.
    pub score: Option<Points>,
    pub counts: bool,
}

/// The result is an earlier batch's, since a fault kept the last batch from grading the same hand-in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub fault: String,
    /// A hash of the problem and the rules that it was graded under.
    pub basis: String,
    /// They have changed since, so that grading may give another score.
    pub is_outdated: bool,
}

impl Lateness {
    /// For a student too.
    pub fn describe(&self) -> String {
        let (days, penalty) = match self {
            Self::Excused => return "on time by an extension".into(),
            Self::Unknown { .. } => return "lateness unknown".into(),
            Self::Late { days, penalty } => (days, penalty),
        };
        let late = match days {
            None => "late".into(),
            Some(1) => "1 day late".into(),
            Some(days) => format!("{days} days late"),
        };
        match penalty {
            None => late,
            Some(Penalty::Percent(percent)) => format!("{late}: {}% off", Points::new(*percent)),
            Some(Penalty::Points(points)) => format!("{late}: {} points off", Points::new(*points)),
        }
    }
}

impl Override {
    pub fn moves_score(&self) -> bool {
        self.points.is_some() || self.add.is_some()
    }

    /// `None` for a row that is only a comment.
    pub fn describe(&self, for_staff: bool) -> Option<String> {
        let what = match (self.points, self.add) {
            (Some(_), _) if for_staff => "override".to_owned(),
            (Some(_), _) => "the staff set the final score".to_owned(),
            (None, Some(add)) if add.value() < 0.0 => {
                format!("the staff took off {}", -add.value())
            }
            (None, Some(add)) => format!("the staff added {add}"),
            (None, None) => return None,
        };
        // The reason is a note among staff, and may name another student.
        Some(if for_staff && !self.reason.is_empty() {
            format!("{what}: {}", self.reason)
        } else {
            what
        })
    }
}

/// The cause of a change after which a 0 may be the TA's slip.
pub(crate) const HAND_IN_GONE: &str = "the hand-in is gone";

/// One change of a standing score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub date: Timestamp,
    pub student: String,
    pub problem: String,
    /// There was no result before, so `from` says nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_first: bool,
    pub from: Option<Points>,
    pub to: Option<Points>,
    pub cause: String,
}
