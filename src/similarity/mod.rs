//! Finds hand-ins that are suspiciously alike. It knows nothing of running programs, or of who students are.
//!
//! It works in four steps. `reachability` drops dead code. `kgrams` turns the rest into k-grams, which are sequences of
//! k tokens, with the student's own names masked. `index` scores each pair of works by the k-grams that they share, and
//! rare ones count most. `outliers` flags the pairs that stand out from their class. For a pair that is shown, `tiles`
//! finds the matching parts. docs/internals/methods.md describes the method.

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

/// The length of the k-grams that compare programs of an ordinary size.
const LONG_KGRAM: usize = 8;
/// The length of the k-grams that compare very short programs, in which one edit breaks most long k-grams.
const SHORT_KGRAM: usize = 2;
/// As the median number of tokens goes from this to [`ORDINARY_PROGRAM`], short k-grams give way to long ones.
const SHORT_PROGRAM: f32 = 170.0;
const ORDINARY_PROGRAM: f32 = 250.0;
/// The length of the k-grams that keep the student's own names.
const NAMED_KGRAM: usize = 4;
/// How much of the distance to full similarity the use of the same names can make up.
const WEIGHT_OF_NAMES: f32 = 0.5;
/// The number of bars in the histogram of closest matches.
pub const BARS: usize = 20;

/// One source file, with its parsed tokens.
pub struct Text {
    pub name: String,
    pub text: String,
    pub shape: Shape,
}

impl Text {
    /// Parses a file. Without a grammar, it is split into words.
    pub fn new(name: String, text: String, grammar: Option<&'static Grammar>) -> Self {
        let shape = grammar.map_or_else(
            || Shape::from_words(&text),
            |grammar| Shape::parse(grammar, &text),
        );
        Self { name, text, shape }
    }
}

/// One student's or one group's files for one problem.
#[derive(Default)]
pub struct Work<'w> {
    pub files: Vec<&'w Text>,
    /// Whether it comes from an earlier class. Such works are compared only with the current class's.
    pub is_past: bool,
    /// Works of one group are not compared.
    pub group: Option<&'w str>,
}

impl Work<'_> {
    /// Whether the two have the very same texts, whatever their files are called.
    pub fn is_identical_to(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|work| {
            std::collections::BTreeSet::from_iter(work.files.iter().map(|file| &file.text))
        });
        own == others
    }

    fn is_compared_with(&self, other: &Self) -> bool {
        match (self.is_past, other.is_past) {
            (false, false) => self.group.is_none() || self.group != other.group,
            (own, others) => own != others,
        }
    }
}

/// The starter code that everyone was given, which is no evidence of copying.
#[derive(Default)]
pub struct Given<'g> {
    pub files: Vec<&'g Text>,
    /// The functions and classes that the problem calls.
    pub entries: Vec<String>,
}

/// Two works, and how alike they are.
#[derive(Debug, Clone, Copy)]
pub struct Pair {
    /// Indexes into the works; the second may be a past one.
    pub works: [usize; 2],
    /// The score, from 0 to 1.
    pub similarity: f32,
    pub is_flagged: bool,
    /// How many long k-grams they share that few other works have.
    rare_kgrams: u32,
}

/// The result of comparing all works for one problem.
pub struct Comparison {
    /// The pairs that were kept, with the most alike first.
    pub pairs: Vec<Pair>,
    /// A histogram of each current work's similarity to its closest match.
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
    /// Compares all works, and keeps each pair that is flagged or has a similarity of at least `least`.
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

    /// The parts of each of the two works that are starter code.
    pub fn starter_in(&self, pair: &Pair) -> [&[Span]; 2] {
        pair.works.map(|work| &self.tokens[work].starter[..])
    }

    /// The parts of the two works that match, longest first.
    pub fn tiles(&self, pair: &Pair) -> Vec<Tile> {
        tiles::between(pair.works.map(|work| &self.tokens[work]))
    }
}
