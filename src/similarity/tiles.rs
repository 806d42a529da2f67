//! The parts of two works that match, by greedy string tiling: the longest match first, and each token in one at most.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    ops::Range,
};

use super::{
    LONG_KGRAM,
    kgrams::{Tokens, kgram_hash},
};

/// The fewest tokens in a tile. Shorter matches are mostly idioms, which would only clutter the page.
const SHORTEST: usize = LONG_KGRAM + LONG_KGRAM / 2;
/// How many occurrences of one k-gram are tried, which bounds the work on a table that repeats one line.
const MAX_OCCURRENCES: usize = 16;

/// A range of bytes in one of a work's files.
#[derive(Debug, Clone, PartialEq)]
pub struct Span {
    pub file: usize,
    pub bytes: Range<usize>,
}

/// A matching part, as its span in each of the two works. Another tile may lie within it, as a method does between its
/// class's fields.
pub type Tile = [Span; 2];

/// Lists each k-gram of a work as its hash, the index of its first token, and the index of its stretch.
fn places(work: &Tokens) -> impl Iterator<Item = (u64, usize, usize)> {
    work.stretches
        .iter()
        .enumerate()
        .flat_map(|(number, stretch)| {
            let kgrams = stretch
                .tokens
                .clone()
                .zip(work.all[stretch.tokens.clone()].windows(SHORTEST));
            kgrams.map(move |(start, kgram)| {
                (
                    kgram_hash(kgram.iter().map(|token| token.kind)),
                    start,
                    number,
                )
            })
        })
}

/// A candidate tile: its length, and its first token and stretch in each work. The longest and earliest is the
/// greatest.
type Match = (usize, Reverse<[(usize, usize); 2]>);

/// Finds the maximal matches, which are those that cannot be extended at either end.
fn matches([first, second]: [&Tokens; 2]) -> BinaryHeap<Match> {
    let mut known: HashMap<u64, Vec<(usize, usize)>> = HashMap::new();
    for (kgram, start, stretch) in places(second) {
        known.entry(kgram).or_default().push((start, stretch));
    }
    let mut found = BinaryHeap::new();
    for (kgram, start, stretch) in places(first) {
        let own = &first.stretches[stretch].tokens;
        for &(other_start, other_stretch) in known
            .get(&kgram)
            .into_iter()
            .flatten()
            .take(MAX_OCCURRENCES)
        {
            let other = &second.stretches[other_stretch].tokens;
            let goes_on = start > own.start
                && other_start > other.start
                && first.all[start - 1].kind == second.all[other_start - 1].kind;
            if !goes_on {
                let both = first.all[start..own.end]
                    .iter()
                    .zip(&second.all[other_start..other.end]);
                let length = both.take_while(|(a, b)| a.kind == b.kind).count();
                found.push((
                    length,
                    Reverse([(start, stretch), (other_start, other_stretch)]),
                ));
            }
        }
    }
    found
}

/// Tiles two works, and returns the tiles with the longest first.
pub fn between(works: [&Tokens; 2]) -> Vec<Tile> {
    let (mut open, mut tiles) = (matches(works), Vec::new());
    let mut is_taken = works.map(|work| vec![false; work.all.len()]);
    while let Some((length, Reverse(starts))) = open.pop() {
        let is_free = Vec::from_iter(
            (0..length).map(|step| (0..2).all(|side| !is_taken[side][starts[side].0 + step])),
        );
        if is_free.contains(&false) {
            // What a longer tile has left of it competes again.
            let mut step = 0;
            for part in is_free.chunk_by(PartialEq::eq) {
                if part[0] && part.len() >= SHORTEST {
                    open.push((
                        part.len(),
                        Reverse(starts.map(|(start, stretch)| (start + step, stretch))),
                    ));
                }
                step += part.len();
            }
        } else if length >= SHORTEST {
            tiles.push([0, 1].map(|side| {
                let ((start, stretch), work) = (starts[side], works[side]);
                is_taken[side][start..start + length].fill(true);
                Span {
                    file: work.stretches[stretch].file,
                    bytes: work.all[start].shape_token.start as usize
                        ..work.all[start + length - 1].shape_token.end as usize,
                }
            }));
        }
    }
    tiles
}
