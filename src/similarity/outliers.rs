//! Flags the pairs whose similarity stands out from their class.
//!
//! No fixed threshold would do, because on a simple problem all honest solutions look alike. So the threshold lies a
//! robust number of standard deviations above the class's typical closest match.

use super::{BARS, Pair, Work, median};

/// No pair under this is flagged, however unlike the rest of the class is.
const MIN_FLAGGED_SIMILARITY: f32 = 0.5;
/// A flagged pair must share this many rare k-grams, which is a few lines' worth. With fewer, there may be no other way
/// to write those lines.
const MIN_RARE_KGRAMS: u32 = 40;
/// In a class smaller than this, one copy would dominate the closest matches, so the threshold comes from all pairs.
const FEW_WORKS: usize = 10;
/// Four standard deviations, in units of the median absolute deviation, which copies do not widen.
const DEVIATIONS: f32 = 4.0 * 1.48;
/// How far from the typical similarity towards 1 the threshold lies, at least and at most.
const THRESHOLD_RANGE: (f32, f32) = (0.4, 0.75);

/// Takes every pair once, and keeps only what the threshold and the report need.
pub struct PairCollector {
    least: f32,
    /// Each work's highest similarity so far. It is `None` for a work of an earlier class.
    closest: Vec<Option<f32>>,
    kept: Vec<Pair>,
}

impl PairCollector {
    pub fn new(works: &[Work], least: f32) -> Self {
        Self {
            least,
            closest: works
                .iter()
                .map(|work| (!work.is_past).then_some(0.0))
                .collect(),
            kept: Vec::new(),
        }
    }

    fn is_small(&self) -> bool {
        self.closest.len() < FEW_WORKS
    }

    pub fn add(&mut self, pair: Pair) {
        for work in pair.works {
            self.closest[work] = self.closest[work].map(|closest| closest.max(pair.similarity));
        }
        if self.is_small() || pair.similarity >= self.least.min(MIN_FLAGGED_SIMILARITY) {
            self.kept.push(pair);
        }
    }

    fn threshold(&self) -> f32 {
        let closest = Vec::from_iter(self.closest.iter().flatten().copied());
        let usual = match self.kept.len() {
            _ if closest.len() >= FEW_WORKS => closest,
            2.. if self.is_small() => self.kept.iter().map(|pair| pair.similarity).collect(),
            _ => Vec::new(),
        };
        let typical = median(usual.clone());
        let spread = median(usual.iter().map(|value| (value - typical).abs()).collect());
        let room = (1.0 - typical).max(0.0);
        (typical + (DEVIATIONS * spread).clamp(THRESHOLD_RANGE.0 * room, THRESHOLD_RANGE.1 * room))
            .max(MIN_FLAGGED_SIMILARITY)
    }

    /// Flags and sorts the pairs. Returns them with the histogram of closest matches and the threshold.
    pub fn finish(mut self) -> (Vec<Pair>, [usize; BARS], f32) {
        let (threshold, mut bars) = (self.threshold(), [0; BARS]);
        for closest in self.closest.iter().flatten() {
            bars[((closest * BARS as f32) as usize).min(BARS - 1)] += 1;
        }
        for pair in &mut self.kept {
            pair.is_flagged = pair.similarity >= threshold && pair.rare_kgrams >= MIN_RARE_KGRAMS;
        }
        self.kept
            .retain(|pair| pair.is_flagged || pair.similarity >= self.least);
        self.kept
            .sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        (self.kept, bars, threshold)
    }
}

/// Groups the works that flagged pairs connect, with the largest group first.
pub fn clusters(pairs: &[Pair]) -> Vec<Vec<usize>> {
    let mut clusters: Vec<Vec<usize>> = Vec::new();
    for pair in pairs.iter().filter(|pair| pair.is_flagged) {
        let touched = clusters.extract_if(.., |cluster| {
            pair.works
                .iter()
                .any(|work| cluster.binary_search(work).is_ok())
        });
        let mut joined = Vec::from_iter(touched.flatten().chain(pair.works));
        joined.sort_unstable();
        joined.dedup();
        clusters.push(joined);
    }
    clusters.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    clusters
}
