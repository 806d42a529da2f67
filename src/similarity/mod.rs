//! Finds hand-ins that are alike, by the runs of tokens that they share. It knows nothing of running, or of who
//! students are. docs/similar.md has the method.

mod index;
mod kgrams;
mod outliers;
mod reachability;
#[cfg(test)]
mod tests;
mod tiles;

use rayon::prelude::*;

use crate::{
    similarity::kgrams::Tokens,
    syntax::{Grammar, shape::Shape},
};
use index::Index;

pub use crate::similarity::outliers::clusters;
pub use tiles::{Span, Tile};

/// A token's run in code of an ordinary length.
const LONG_KGRAM: usize = 8;
/// In a very short program one edit breaks most long runs, so there these count too.
const SHORT_KGRAM: usize = 2;
/// The median numbers of tokens between which short runs give way to long ones.
const SHORT_PROGRAM: f32 = 170.0;
const ORDINARY_PROGRAM: f32 = 250.0;
/// A run with the student's own names in it.
const NAMED_KGRAM: usize = 4;
/// How much of what is left to 1 the same names can add.
const WEIGHT_OF_NAMES: f32 = 0.5;
pub const BARS: usize = 20;

pub struct Text {
    pub name: String,
    pub text: String,
    pub shape: Shape,
}

impl Text {
    /// Without a grammar it is read by words.
    pub fn new(name: String, text: String, grammar: Option<Grammar>) -> Self {
        let shape = grammar.map_or_else(
            || Shape::of_words(&text),
            |grammar| Shape::of(grammar, &text),
        );
        Self { name, text, shape }
    }
}

/// One student's or one group's files for one problem.
#[derive(Default)]
pub struct Work<'w> {
    pub files: Vec<&'w Text>,
    /// It is an earlier class's, and is compared only with this one's.
    pub is_past: bool,
    /// Works of one group are not compared.
    pub group: Option<&'w str>,
}

impl Work<'_> {
    fn is_compared_with(&self, other: &Self) -> bool {
        match (self.is_past, other.is_past) {
            (false, false) => self.group.is_none() || self.group != other.group,
            (own, others) => own != others,
        }
    }
}

/// What everyone was given.
#[derive(Default)]
pub struct Given<'g> {
    pub files: Vec<&'g Text>,
    /// The functions and classes that the problem calls.
    pub entries: Vec<String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Pair {
    /// Indexes into the works; the second may be a past one.
    pub works: [usize; 2],
    pub similarity: f32,
    pub is_flagged: bool,
    /// How many long runs they share that few others have.
    rare_kgrams: u32,
}

pub struct Comparison {
    /// The most alike first.
    pub pairs: Vec<Pair>,
    /// How many of this class's works have their closest match in each twentieth.
    pub closest: [usize; BARS],
    /// The similarity from which a pair stands out.
    pub threshold: f32,
    tokens: Vec<Tokens>,
}

fn median(mut values: Vec<f32>) -> f32 {
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

impl Comparison {
    /// It keeps every pair that is flagged or has at least `least`.
    pub fn of(works: &[Work], given: &Given, least: f32) -> Self {
        let (entries, starter) = (
            reachability::entries(works, given),
            kgrams::starter_kgrams(given),
        );
        let tokens: Vec<Tokens> = works
            .par_iter()
            .map(|work| Tokens::new(work, &entries, &starter))
            .collect();
        let typical = median(
            tokens
                .iter()
                .map(Tokens::weighted_length)
                .filter(|&weighted_length| weighted_length > 0.0)
                .collect(),
        );
        let shortness =
            ((ORDINARY_PROGRAM - typical) / (ORDINARY_PROGRAM - SHORT_PROGRAM)).clamp(0.0, 1.0);
        let index = |length, has_names| {
            Index::new(
                tokens
                    .par_iter()
                    .map(|own| own.kgrams(length, has_names))
                    .collect(),
            )
        };
        let (long, named) = (
            index(LONG_KGRAM, false),
            (shortness < 1.0).then(|| index(NAMED_KGRAM, true)),
        );
        let short = (shortness > 0.0).then(|| index(SHORT_KGRAM, false));
        let row = |first: usize| {
            let [long, named, short] = [Some(&long), named.as_ref(), short.as_ref()]
                .map(|index| index.map(|index| index.row(first)).unwrap_or_default());
            let pair = |second: usize| {
                let [long, named, short] =
                    [&long, &named, &short].map(|row| row.get(second).copied().unwrap_or_default());
                let ordinary = long.share + (1.0 - long.share) * WEIGHT_OF_NAMES * named.share;
                let similarity = shortness * short.share + (1.0 - shortness) * ordinary;
                let works = if works[first].is_past {
                    [second, first]
                } else {
                    [first, second]
                };
                Pair {
                    works,
                    similarity,
                    is_flagged: false,
                    rare_kgrams: long.rare,
                }
            };
            let others = (first + 1..works.len())
                .filter(|&second| works[first].is_compared_with(&works[second]));
            Vec::from_iter(others.map(pair))
        };
        let mut collector = outliers::PairCollector::new(works, least);
        // A few rows at a time, so that the pairs of a large class are never all in memory.
        for firsts in Vec::from_iter(0..works.len()).chunks(64) {
            let rows: Vec<Vec<Pair>> = firsts.par_iter().map(|&first| row(first)).collect();
            rows.into_iter()
                .flatten()
                .for_each(|pair| collector.add(pair));
        }
        let (pairs, closest, threshold) = collector.finish();
        Self {
            pairs,
            closest,
            threshold,
            tokens,
        }
    }

    /// Whether most works of a class have a match of 70% or more.
    pub fn is_mostly_alike(&self) -> bool {
        let [all, alike] =
            [0, BARS * 7 / 10].map(|from| self.closest[from..].iter().sum::<usize>());
        all > 3 && alike * 2 > all
    }

    /// The parts of the two works that match, longest first.
    pub fn tiles(&self, pair: &Pair) -> Vec<Tile> {
        tiles::between(pair.works.map(|work| &self.tokens[work]))
    }
}
