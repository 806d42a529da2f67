//! The things that turn a raw score into the score: lateness, penalties and overrides. It also has the records of
//! attempts and of changed scores.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Points;

/// An amount to take off a score.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Penalty {
    /// A share of the raw score.
    Percent(f64),
    Points(f64),
}

impl Penalty {
    /// Reads "10%", "10" or "10points", which must be in lower case and without blanks.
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

/// An assignment's late penalty and deadline, as a report stores them.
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

/// What moved the score. It is `Override` if both did.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AdjustmentKind {
    Late,
    Override,
}

/// How late an attempt was. One that was plainly on time has none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Lateness {
    /// It came after the deadline, and within the student's extension.
    Excused,
    /// It is late. `days` is set if the penalty is for each day, and `penalty` is for all the days together.
    Late {
        /// Where the penalty is for each day.
        days: Option<u32>,
        /// For all the days together.
        penalty: Option<Penalty>,
    },
    /// The files do not say, and the score depends on it.
    Unknown { question: String },
}

/// A row of the overrides file, with which the staff set or move a score, or name the file to grade.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Override {
    /// The final score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<Points>,
    /// Points to add after any penalty. They may be negative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add: Option<Points>,
    /// A note for the staff alone.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The files of the hand-in that are meant.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub file: String,
    /// A comment for the student.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// The version of the work that it was written for, where the row states one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The problem's maximum when the row was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of: Option<Points>,
    /// Whether the row may have been written for earlier work than this machine has. That is so if it states no version
    /// and is in one TA's own file, since that TA may have worked in an older copy of the course.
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
    /// Whether the result is this attempt's.
    pub counts: bool,
}

/// Marks a result as an earlier batch's. It was kept because a fault stopped the last batch from grading the same
/// hand-in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub fault: String,
    /// A hash of the problem and the rules that it was graded under.
    pub basis: String,
    /// Whether the problem or the rules have changed since, so that grading may give another score.
    pub is_outdated: bool,
}

impl Lateness {
    /// A few words that a student may read too, such as "2 days late: 20% off".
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

    /// A few words on what it does to the score; `None` for a row that does not move it.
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

/// The cause that the history gives when a hand-in has disappeared. The 0 that follows may be the TA's slip.
pub(crate) const HAND_IN_GONE: &str = "the hand-in is gone";

/// One change of a standing score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub date: Timestamp,
    pub student: String,
    pub problem: String,
    /// Whether there was no result before, so that `from` means nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_first: bool,
    pub from: Option<Points>,
    pub to: Option<Points>,
    pub cause: String,
}
