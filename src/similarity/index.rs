//! An inverted index from each k-gram to the works that have it.
//!
//! With it, scoring a work costs time only for the works with which it shares a k-gram.

use std::ops::Range;

use rayon::prelude::*;

/// A weight that is added to every work and matches nothing, so that works with almost no rare k-grams are not alike.
const UNMATCHED_WEIGHT: f32 = 0.5;
/// How much the larger work's size counts in a pair's score. At 0 a part would match its whole completely, and at 1
/// extra code would hide a copy.
const WEIGHT_OF_THE_LARGER: f32 = 0.25;

/// What two works have in common.
#[derive(Debug, Clone, Copy, Default)]
pub struct Overlap {
    /// The weighted share of their k-grams that both have, from 0 to 1.
    pub share: f32,
    /// How many of the shared k-grams few other works have.
    pub rare: u32,
}

/// An entry of the index, which says that a work has a k-gram.
struct Posting {
    kgram: u64,
    work: u32,
    weight: f32,
}

/// The k-grams of one length in all works, weighted by their rarity.
pub struct Index {
    /// All postings, sorted by k-gram and then by work.
    holders: Vec<Posting>,
    /// For each work, the k-grams that a later work has too. Each is the range of postings from the work's own to the
    /// k-gram's last, and whether the k-gram is rare.
    shared: Vec<Vec<(Range<u32>, bool)>>,
    /// The total weight of each work.
    totals: Vec<f32>,
}

/// The weight of a k-gram that `holders` works have. It is 1 for at most two works, and falls as more have it.
fn rarity(holders: usize, works: usize) -> f32 {
    // A k-gram that is this common says nothing, and would make every work overlap with every other.
    if holders > (works / 4).max(100) {
        return 0.0;
    }
    let inverse_frequency =
        |holders: usize| ((works + 1) as f32 / (holders.max(2) - 1) as f32 + 0.1).ln();
    inverse_frequency(holders) / inverse_frequency(2)
}

/// The most works that can share a k-gram and still be a ring of copies, and not the class's usual solution.
fn max_sharers_of_rare_kgram(works: usize) -> usize {
    (works * 2 / 5).clamp(4, (works / 8).max(12))
}

impl Index {
    /// Builds the index from each work's distinct k-grams and their weights.
    pub fn new(kgrams: Vec<Vec<(u64, f32)>>) -> Self {
        let works = kgrams.len();
        let mut holders = Vec::with_capacity(kgrams.iter().map(Vec::len).sum());
        for (work, kgrams) in (0..).zip(kgrams) {
            holders.extend(kgrams.into_iter().map(|(kgram, weight)| Posting {
                kgram,
                work,
                weight,
            }));
        }
        holders.par_sort_unstable_by_key(|posting| (posting.kgram, posting.work));
        let (mut shared, mut totals, mut end) =
            (vec![Vec::new(); works], vec![UNMATCHED_WEIGHT; works], 0);
        for alike in holders.chunk_by_mut(|a, b| a.kgram == b.kgram) {
            let (rarity, is_rare, start) = (
                rarity(alike.len(), works),
                alike.len() <= max_sharers_of_rare_kgram(works),
                end,
            );
            end += alike.len() as u32;
            for (place, posting) in (start..).zip(alike) {
                let is_rare = is_rare && posting.weight == 1.0;
                posting.weight *= rarity;
                totals[posting.work as usize] += posting.weight;
                if rarity > 0.0 && place + 1 < end {
                    shared[posting.work as usize].push((place..end, is_rare));
                }
            }
        }
        Self {
            holders,
            shared,
            totals,
        }
    }

    /// The overlap of one work with every work. Only the entries for later works are filled in, so each pair is done
    /// once.
    pub fn row(&self, work: usize) -> Vec<Overlap> {
        let mut row = vec![Overlap::default(); self.totals.len()];
        for (places, is_rare) in &self.shared[work] {
            let own = &self.holders[places.start as usize];
            for other in &self.holders[places.start as usize + 1..places.end as usize] {
                let overlap = &mut row[other.work as usize];
                overlap.share += own.weight.min(other.weight);
                overlap.rare += u32::from(*is_rare);
            }
        }
        for (overlap, &other) in row
            .iter_mut()
            .zip(&self.totals)
            .filter(|(overlap, _)| overlap.share > 0.0)
        {
            let (smaller, larger) = (other.min(self.totals[work]), other.max(self.totals[work]));
            overlap.share /= smaller * (larger / smaller).powf(WEIGHT_OF_THE_LARGER);
        }
        row
    }
}
