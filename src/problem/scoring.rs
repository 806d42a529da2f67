//! The ways in which a tier's cases add up to its score.

use crate::model::ScoringRule;

/// How a tier's score is computed from the results of its cases.
#[derive(Debug, Clone, PartialEq)]
pub enum Scoring {
    /// Every case, or nothing.
    All,
    /// An equal share for each case.
    Each,
    /// An equal share for each method that answers, if all its answers are right.
    Methods,
    /// The lowest score that a checker gave.
    Lowest,
    /// The nested groups of a Kattis package.
    Tree(Group),
}

/// A Kattis test group with its scoring rule. Groups nest, and form a tree whose leaves are cases.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    pub children: Vec<Node>,
    pub aggregate: Aggregate,
    /// Children after the first rejected one do not count.
    pub stops_at_rejection: bool,
    /// The group is accepted whatever its children get.
    pub always_accepts: bool,
    /// One accepted child is enough for the group to be accepted.
    pub accepts_if_any: bool,
    /// The score of an accepted case for which the checker gave none.
    pub accept_score: f64,
    /// The score of a rejected case.
    pub reject_score: f64,
}

/// A child of a [`Group`].
#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    /// An index into the tier's cases.
    Case(usize),
    Group(Group),
}

/// How a group's score is computed from its children's scores.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aggregate {
    Sum,
    Average,
    Min,
    Max,
}

impl Aggregate {
    /// Combines the scores into one. An empty list gives 0.
    pub fn combine(self, scores: &[f64]) -> f64 {
        let all = scores.iter().copied();
        match self {
            Self::Sum => all.sum(),
            Self::Average => all.sum::<f64>() / scores.len().max(1) as f64,
            Self::Min => all.reduce(f64::min).unwrap_or(0.0),
            Self::Max => all.reduce(f64::max).unwrap_or(0.0),
        }
    }
}

impl Group {
    /// A group in which every child counts and must be accepted.
    pub fn new(aggregate: Aggregate, accept_score: f64, children: Vec<Node>) -> Self {
        Self {
            children,
            aggregate,
            stops_at_rejection: false,
            always_accepts: false,
            accepts_if_any: false,
            accept_score,
            reject_score: 0.0,
        }
    }

    /// Returns whether the group is accepted, and its score. `case` returns the same for the case at an index, with a
    /// score only if a checker gave one.
    pub fn evaluate(&self, case: &impl Fn(usize) -> (bool, Option<f64>)) -> (bool, f64) {
        let mut outcomes = Vec::new();
        for child in &self.children {
            let (accepted, score) = match child {
                Node::Group(group) => group.evaluate(case),
                Node::Case(index) => match case(*index) {
                    (true, score) => (true, score.unwrap_or(self.accept_score)),
                    (false, _) => (false, self.reject_score),
                },
            };
            outcomes.push((accepted, score));
            if !accepted && self.stops_at_rejection {
                break;
            }
        }
        let score = self
            .aggregate
            .combine(&outcomes.iter().map(|&(_, score)| score).collect::<Vec<_>>());
        let accepted = outcomes.iter().filter(|(accepted, _)| *accepted).count();
        (
            self.always_accepts
                || accepted == outcomes.len()
                || (self.accepts_if_any && accepted > 0),
            score,
        )
    }
}

impl Scoring {
    /// The kind of scoring as reports name it.
    pub fn rule(&self) -> ScoringRule {
        match self {
            Self::All => ScoringRule::All,
            Self::Each => ScoringRule::Each,
            Self::Methods => ScoringRule::Methods,
            Self::Lowest => ScoringRule::Lowest,
            Self::Tree(_) => ScoringRule::Groups,
        }
    }

    /// Whether one failed case settles the tier, so that the cases after a timeout need not run.
    pub fn is_all_or_nothing(&self) -> bool {
        matches!(self, Self::All | Self::Lowest)
    }
}
