//! For each run, the works that have it. A work meets only those with which it shares one.

use std::ops::Range;

use rayon::prelude::*;

/// Added to every work's weight as if it matched nothing, so that works with next to no rare runs are not alike.
const UNMATCHED_WEIGHT: f32 = 0.5;
/// At 0 a part would match its whole completely, and at 1 extra code would hide a copy.
const WEIGHT_OF_THE_LARGER: f32 = 0.25;

#[derive(Debug, Clone, Copy, Default)]
pub struct Overlap {
    /// From 0 to 1.
    pub share: f32,
    /// How many of the shared runs few others have.
    pub rare: u32,
}

struct Posting {
    kgram: u64,
    work: u32,
    weight: f32,
}

pub struct Index {
    /// By run, then by work.
    holders: Vec<Posting>,
    /// For each work and each run that a later work has too: its own place among the holders, up to the run's end.
    shared: Vec<Vec<(Range<u32>, bool)>>,
    totals: Vec<f32>,
}

/// 1 for a run that at most two works have, and less the more have it.
fn rarity(holders: usize, works: usize) -> f32 {
    // Beyond this a run says nothing, and would make every work meet every other.
    if holders > (works / 4).max(100) {
        return 0.0;
    }
    let inverse_frequency =
        |holders: usize| ((works + 1) as f32 / (holders.max(2) - 1) as f32 + 0.1).ln();
    inverse_frequency(holders) / inverse_frequency(2)
}

/// The most works that can share a run and still be a ring of copies, and not the class's usual way.
fn max_sharers_of_rare_kgram(works: usize) -> usize {
    (works * 2 / 5).clamp(4, (works / 8).max(12))
}

impl Index {
    /// Each work's distinct runs, with their weights.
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

    /// One for each work; nothing for this one and those before it.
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
