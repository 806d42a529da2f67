//! Turns a work into normalised tokens, and those into the hashed k-grams that are compared.
//!
//! The student's own names are masked, so renaming hides no copy. Starter code is left out, and code that only reads or
//! prints counts for little.

use std::{ops::Range, sync::LazyLock};

use foldhash::HashSet;

use super::{Given, LONG_KGRAM, Span, Work, reachability};
use crate::syntax::shape::{CodeUnit, Role, ShapeToken, hash};

/// Stands for any name of the student's own.
const OWN_NAME: u32 = 0;
/// The weight of a function that only reads or prints. Students pass those round, and reuse them for years.
const IO_BOILERPLATE_WEIGHT: f32 = 0.1;
const MAX_IO_BOILERPLATE_TOKENS: usize = 150;

/// One token of a source, in its normalised form and as it was written.
#[derive(Clone, Copy)]
pub struct Token {
    /// The token's hash, or [`OWN_NAME`] for a name that the student chose.
    pub kind: u32,
    pub shape_token: ShapeToken,
}

/// A range of consecutive tokens in one unit of code. No k-gram crosses from one stretch to the next.
pub struct Stretch {
    pub file: usize,
    pub tokens: Range<usize>,
    weight: f32,
}

/// All tokens of a work that are compared.
#[derive(Default)]
pub struct Tokens {
    pub all: Vec<Token>,
    pub stretches: Vec<Stretch>,
    /// The parts that were left out as starter code.
    pub starter: Vec<Span>,
}

pub fn kgram_hash(kinds: impl Iterator<Item = u32>) -> u64 {
    kinds.fold(0, |hash: u64, kind| {
        (hash.rotate_left(23) ^ u64::from(kind) ^ 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

/// Whether a unit looks like a helper for input or output, by its name or by the library names that it uses.
fn is_io_boilerplate(unit: &CodeUnit) -> bool {
    const READERS: &str = "BufferedReader InputStreamReader StringTokenizer nextToken readLine InputStream DataInputStream IOException \
        OutputStream BufferedWriter OutputStreamWriter parseInt parseLong parseDouble InputMismatchException getchar getchar_unlocked \
        putchar fread fwrite sync_with_stdio readline read_line";
    static READING: LazyLock<HashSet<u32>> =
        LazyLock::new(|| READERS.split(' ').map(hash).collect());
    static NAME: LazyLock<regex::Regex> = LazyLock::new(|| {
        crate::text::pattern(
            r"^(next|read)_?(?i:int|long|line|double|string|char|byte|token|array|intarray|longarray)?$|^(print|println|skip|isSpaceChar|close|flush)$",
        )
    });
    let is_small = unit.tokens.len() < MAX_IO_BOILERPLATE_TOKENS
        && !unit.name.is_empty()
        && unit.name != "main";
    is_small
        && unit
            .tokens
            .iter()
            .any(|shape_token| READING.contains(&shape_token.hash))
        || !unit.is_type && NAME.is_match(&unit.name)
}

/// The names that a work declares. Any other name is a library's, which a copier cannot change, so it is not masked.
struct Names {
    variables: HashSet<u32>,
    units: HashSet<u32>,
}

impl Names {
    fn new(work: &Work) -> Self {
        let units = || work.files.iter().flat_map(|file| &file.shape.0);
        let shape_tokens = units().flat_map(|unit| &unit.tokens);
        Self {
            variables: shape_tokens
                .filter(|shape_token| shape_token.role == Role::Declares)
                .map(|shape_token| shape_token.hash)
                .collect(),
            units: units().map(|unit| hash(&unit.name)).collect(),
        }
    }

    fn token(&self, &shape_token: &ShapeToken) -> Token {
        let is_own = match shape_token.role {
            Role::Fixed => false,
            Role::Declares => true,
            // A variable called `size` does not make a list's `size()` the student's.
            Role::Called => self.units.contains(&shape_token.hash),
            Role::Named => self.variables.contains(&shape_token.hash),
        };
        Token {
            kind: if is_own { OWN_NAME } else { shape_token.hash },
            shape_token,
        }
    }
}

/// Hashes k-grams with their names as written. With names masked, a short k-gram of the starter would match any code.
fn literal_kgrams(shape_tokens: &[ShapeToken]) -> impl Iterator<Item = u64> {
    shape_tokens
        .windows(LONG_KGRAM.min(shape_tokens.len()).max(1))
        .map(|kgram| kgram_hash(kgram.iter().map(|shape_token| shape_token.hash)))
}

/// The k-grams by which the starter code is recognised in a work.
pub struct StarterCode {
    literal: HashSet<u64>,
    /// Longer k-grams with names masked, which recognise the starter even where it was renamed.
    renamed: HashSet<u64>,
}

const RENAMED_KGRAM: usize = 3 * LONG_KGRAM;

pub fn starter_kgrams(given: &Given) -> StarterCode {
    let names = Names::new(&Work {
        files: given.files.clone(),
        ..Work::default()
    });
    let units = || given.files.iter().flat_map(|file| &file.shape.0);
    let renamed = |unit: &CodeUnit| {
        let kinds = Vec::from_iter(
            unit.tokens
                .iter()
                .map(|shape_token| names.token(shape_token).kind),
        );
        Vec::from_iter(
            kinds
                .windows(RENAMED_KGRAM)
                .map(|kgram| kgram_hash(kgram.iter().copied())),
        )
    };
    StarterCode {
        literal: units()
            .flat_map(|unit| literal_kgrams(&unit.tokens))
            .collect(),
        renamed: units().flat_map(renamed).collect(),
    }
}

impl StarterCode {
    /// Says for each token of a unit whether it is starter code.
    fn covers(&self, unit: &CodeUnit, tokens: &[Token]) -> Vec<bool> {
        let mut is_given = vec![false; tokens.len()];
        if !self.literal.is_empty() {
            for (start, _) in literal_kgrams(&unit.tokens)
                .enumerate()
                .filter(|(_, kgram)| self.literal.contains(kgram))
            {
                is_given[start..tokens.len().min(start + LONG_KGRAM)].fill(true);
            }
            for (start, kgram) in tokens.windows(RENAMED_KGRAM).enumerate() {
                if self
                    .renamed
                    .contains(&kgram_hash(kgram.iter().map(|token| token.kind)))
                {
                    is_given[start..start + RENAMED_KGRAM].fill(true);
                }
            }
        }
        is_given
    }
}

impl Tokens {
    pub fn new(work: &Work, entries: &HashSet<u32>, starter: &StarterCode) -> Self {
        let (names, mut own) = (Names::new(work), Self::default());
        for (file, unit) in reachability::units(work, entries) {
            let tokens = Vec::from_iter(
                unit.tokens
                    .iter()
                    .map(|shape_token| names.token(shape_token)),
            );
            let weight = if is_io_boilerplate(unit) {
                IO_BOILERPLATE_WEIGHT
            } else {
                1.0
            };
            let mut rest = &tokens[..];
            for part in starter.covers(unit, &tokens).chunk_by(PartialEq::eq) {
                let (taken, start) = (
                    rest.split_off(..part.len()).unwrap_or_default(),
                    own.all.len(),
                );
                if !part[0] {
                    own.all.extend(taken);
                    own.stretches.push(Stretch {
                        file,
                        tokens: start..own.all.len(),
                        weight,
                    });
                } else if let Some((first, last)) = taken.first().zip(taken.last()) {
                    let bytes = first.shape_token.start as usize..last.shape_token.end as usize;
                    own.starter.push(Span { file, bytes });
                }
            }
        }
        own
    }

    /// The number of tokens, each counted by its weight.
    pub fn weighted_length(&self) -> f32 {
        self.stretches
            .iter()
            .map(|stretch| stretch.tokens.len() as f32 * stretch.weight)
            .sum()
    }

    /// Lists each distinct k-gram with its weight. With `has_names`, it lists only those that hold one of the student's
    /// names, and hashes them as written.
    pub fn kgrams(&self, length: usize, has_names: bool) -> Vec<(u64, f32)> {
        let mut kgrams = Vec::new();
        for Stretch { tokens, weight, .. } in &self.stretches {
            let windows = self.all[tokens.clone()].windows(length.min(tokens.len()));
            let windows = windows
                .filter(|kgram| !has_names || kgram.iter().any(|token| token.kind == OWN_NAME));
            kgrams.extend(windows.map(|kgram| {
                (
                    kgram_hash(kgram.iter().map(|token| {
                        if has_names {
                            token.shape_token.hash
                        } else {
                            token.kind
                        }
                    })),
                    *weight,
                )
            }));
        }
        kgrams.sort_unstable_by_key(|kgram| kgram.0);
        kgrams.dedup_by(|repeat, kept| {
            let is_repeat = repeat.0 == kept.0;
            if is_repeat {
                kept.1 = kept.1.max(repeat.1);
            }
            is_repeat
        });
        kgrams
    }
}
