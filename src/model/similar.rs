//! What `grader similar` found: what `similar.json` holds, and what only its page shows.

use jiff::Timestamp;
use serde::Serialize;

use super::Warning;

use super::Source;

/// All that `grader similar` found.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Similar {
    pub format: u32,
    pub problems: Vec<SimilarOn>,
    /// The most alike first.
    pub pairs: Vec<SimilarPair>,
    pub warnings: Vec<Warning>,
    /// Each student's id and name, by their id.
    #[serde(skip)]
    pub labels: std::collections::HashMap<String, String>,
}

/// The summary of the comparison on one problem.
#[derive(Debug, Serialize)]
pub(crate) struct SimilarOn {
    /// `None` for files that were compared without a problem.
    pub problem: Option<String>,
    pub hand_ins: usize,
    pub past_hand_ins: usize,
    pub threshold: f64,
    /// How many hand-ins have their closest match in each twentieth from 0 to 1.
    pub closest: Vec<usize>,
    /// The students that flagged pairs join.
    pub clusters: Vec<Vec<String>>,
}

/// Two hand-ins that are alike on one problem.
#[derive(Debug, Serialize)]
pub(crate) struct SimilarPair {
    pub problem: Option<String>,
    /// The second may be of an earlier class, and then has its download's name before it.
    pub students: [String; 2],
    pub similarity: f64,
    /// Whether the pair stands out from the class enough to be worth reading.
    pub flagged: bool,
    /// Set for the pairs that the page shows side by side.
    #[serde(flatten)]
    pub evidence: Option<Box<Evidence>>,
}

/// What helps a person judge a pair, beyond its similarity.
#[derive(Debug, Serialize)]
pub(crate) struct Evidence {
    /// The one of the two who handed in first, where that is known.
    pub first: Option<String>,
    pub shared_mistakes: Vec<RareMistake>,
    #[serde(skip)]
    pub sides: [Side; 2],
    /// Whether the two handed in the very same texts.
    #[serde(skip)]
    pub is_identical: bool,
}

impl Evidence {
    pub fn has_starter(&self) -> bool {
        let mut files = self.sides.iter().flat_map(|side| &side.files);
        files.any(|file| !file.starter.is_empty())
    }
}

/// Wrong outputs that both students of a pair give, and few others do.
#[derive(Debug, Serialize)]
pub(crate) struct RareMistake {
    pub cases: Vec<String>,
    pub message: String,
    /// How many other students have them.
    pub others: usize,
}

/// One hand-in of a pair, as the page shows it.
#[derive(Debug)]
pub(crate) struct Side {
    /// The student's id, name and partners.
    pub title: String,
    pub submitted_at: Option<Timestamp>,
    pub files: Vec<MarkedFile>,
}

/// A source file, with the parts that match the other side.
#[derive(Debug)]
pub(crate) struct MarkedFile {
    pub source: Source,
    /// The bytes of each part that matches, with a number that its counterpart has too.
    pub marks: Vec<(std::ops::Range<usize>, usize)>,
    /// The bytes of each part that is code which everyone was given.
    pub starter: Vec<std::ops::Range<usize>>,
}
