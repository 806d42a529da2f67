//! A work's tokens without its own names, and the runs of them that are compared.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use super::{Given, LONG_RUN, Work, live};
use crate::syntax::shape::{Atom, Piece, Role, hash};

/// Stands for any name of the student's own.
const OWN_NAME: u32 = 0;
/// What a function that only reads or prints counts for. Students pass those round, and reuse them for years.
const WEIGHT_OF_PLUMBING: f32 = 0.1;
const LARGEST_PLUMBING: usize = 150;

#[derive(Clone, Copy)]
pub struct Token {
    /// The same whatever the student's names are.
    pub kind: u32,
    pub atom: Atom,
}

/// Tokens that follow each other in one piece.
pub struct Stretch {
    pub file: usize,
    pub tokens: Range<usize>,
    weight: f32,
}

#[derive(Default)]
pub struct Tokens {
    pub all: Vec<Token>,
    pub stretches: Vec<Stretch>,
}

pub fn run_hash(kinds: impl Iterator<Item = u32>) -> u64 {
    kinds.fold(0, |hash: u64, kind| {
        (hash.rotate_left(23) ^ u64::from(kind) ^ 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

fn is_plumbing(piece: &Piece) -> bool {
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
    let is_small =
        piece.atoms.len() < LARGEST_PLUMBING && !piece.name.is_empty() && piece.name != "main";
    is_small && piece.atoms.iter().any(|atom| READING.contains(&atom.hash))
        || !piece.is_type && NAME.is_match(&piece.name)
}

/// Tells the student's names from a library's, which cannot be changed and so are kept.
struct Names {
    variables: HashSet<u32>,
    pieces: HashSet<u32>,
}

impl Names {
    fn of(work: &Work) -> Self {
        let pieces = || work.files.iter().flat_map(|file| &file.shape.0);
        let atoms = pieces().flat_map(|piece| &piece.atoms);
        Self {
            variables: atoms
                .filter(|atom| atom.role == Role::Declares)
                .map(|atom| atom.hash)
                .collect(),
            pieces: pieces().map(|piece| hash(&piece.name)).collect(),
        }
    }

    fn token(&self, &atom: &Atom) -> Token {
        let is_own = match atom.role {
            Role::Fixed => false,
            Role::Declares => true,
            // A variable called `size` does not make a list's `size()` the student's.
            Role::Called => self.pieces.contains(&atom.hash),
            Role::Named => self.variables.contains(&atom.hash),
        };
        Token {
            kind: if is_own { OWN_NAME } else { atom.hash },
            atom,
        }
    }
}

/// By their very words, since without names a short run of the starter's is in any code.
fn literal_runs(atoms: &[Atom]) -> impl Iterator<Item = u64> {
    atoms
        .windows(LONG_RUN.min(atoms.len()).max(1))
        .map(|run| run_hash(run.iter().map(|atom| atom.hash)))
}

/// What tells the code that everyone was given.
pub struct Starter {
    literal: HashSet<u64>,
    /// Longer runs, which tell it even where it is renamed.
    renamed: HashSet<u64>,
}

const RENAMED_RUN: usize = 3 * LONG_RUN;

pub fn starter_runs(given: &Given) -> Starter {
    let names = Names::of(&Work {
        files: given.files.clone(),
        ..Work::default()
    });
    let pieces = || given.files.iter().flat_map(|file| &file.shape.0);
    let renamed = |piece: &Piece| {
        let kinds = Vec::from_iter(piece.atoms.iter().map(|atom| names.token(atom).kind));
        Vec::from_iter(
            kinds
                .windows(RENAMED_RUN)
                .map(|run| run_hash(run.iter().copied())),
        )
    };
    Starter {
        literal: pieces()
            .flat_map(|piece| literal_runs(&piece.atoms))
            .collect(),
        renamed: pieces().flat_map(renamed).collect(),
    }
}

impl Starter {
    /// For each token, whether it was given.
    fn covers(&self, piece: &Piece, tokens: &[Token]) -> Vec<bool> {
        let mut is_given = vec![false; tokens.len()];
        if !self.literal.is_empty() {
            for (start, _) in literal_runs(&piece.atoms)
                .enumerate()
                .filter(|(_, run)| self.literal.contains(run))
            {
                is_given[start..tokens.len().min(start + LONG_RUN)].fill(true);
            }
            for (start, run) in tokens.windows(RENAMED_RUN).enumerate() {
                if self
                    .renamed
                    .contains(&run_hash(run.iter().map(|token| token.kind)))
                {
                    is_given[start..start + RENAMED_RUN].fill(true);
                }
            }
        }
        is_given
    }
}

impl Tokens {
    pub fn of(work: &Work, entries: &HashSet<u32>, starter: &Starter) -> Self {
        let (names, mut own) = (Names::of(work), Self::default());
        for (file, piece) in live::pieces(work, entries) {
            let tokens = Vec::from_iter(piece.atoms.iter().map(|atom| names.token(atom)));
            let weight = if is_plumbing(piece) {
                WEIGHT_OF_PLUMBING
            } else {
                1.0
            };
            let mut rest = &tokens[..];
            for part in starter.covers(piece, &tokens).chunk_by(PartialEq::eq) {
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
                }
            }
        }
        own
    }

    /// How many tokens it has, by their weights.
    pub fn mass(&self) -> f32 {
        self.stretches
            .iter()
            .map(|stretch| stretch.tokens.len() as f32 * stretch.weight)
            .sum()
    }

    /// Each distinct run with its weight. With `has_names`, those that hold a name of the student's, as it is written.
    pub fn runs(&self, length: usize, has_names: bool) -> Vec<(u64, f32)> {
        let mut runs = Vec::new();
        for Stretch { tokens, weight, .. } in &self.stretches {
            let windows = self.all[tokens.clone()].windows(length.min(tokens.len()));
            let windows =
                windows.filter(|run| !has_names || run.iter().any(|token| token.kind == OWN_NAME));
            runs.extend(windows.map(|run| {
                (
                    run_hash(run.iter().map(|token| {
                        if has_names {
                            token.atom.hash
                        } else {
                            token.kind
                        }
                    })),
                    *weight,
                )
            }));
        }
        runs.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        runs.dedup_by_key(|run| run.0);
        runs
    }
}
