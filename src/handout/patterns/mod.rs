//! The right answers as patterns over bytes, which a few lines in any language can match.
//!
//! A pattern fits at a place and ends at another, and never goes back on a choice. Only a graph tries every way.

mod regex;
#[cfg(test)]
mod tests;
mod text;
pub mod values;

use std::collections::HashMap;

use super::plan::Data;
use crate::check::Tolerance;

/// Its index.
pub type Pattern = i64;

/// In the order in which the programs in `check/` number them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    /// Its letters.
    Text,
    /// Its words are where to look and how far to go on. Its letters tell which bytes fit; the last is for none.
    Byte,
    All,
    First,
    Many,
    /// Its letters, if any, say what is wrong where it fails.
    Not,
    /// Its letters are the lowest and the highest double.
    Number,
    AnyOrder,
    /// Its words are the states, whose own are patterns and states in turn. It leads from 0 to 1, at the text's end.
    Graph,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Node(Kind, Vec<i64>, Vec<u8>);

#[derive(Clone, Default)]
pub struct Patterns {
    nodes: Vec<Node>,
    known: HashMap<Node, Pattern>,
    /// For a byte at the start or the end of a line, what makes that line a mere piece of a word.
    continuations: HashMap<(u8, bool), Pattern>,
}

/// The last double that `accepts` takes on the way from `wanted`, which it takes, to `limit`.
fn furthest_accepted(wanted: f64, limit: f64, accepts: impl Fn(f64) -> bool) -> f64 {
    // It numbers the doubles in their order, and is its own inverse.
    let ordered = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let double = |place: i64| f64::from_bits(ordered(place) as u64);
    let [mut good, mut bad] = [wanted, limit].map(|value| ordered(value.to_bits() as i64));
    while good.abs_diff(bad) > 1 {
        let middle = good.midpoint(bad);
        *(if accepts(double(middle)) {
            &mut good
        } else {
            &mut bad
        }) = middle;
    }
    double(good)
}

impl Patterns {
    fn add(
        &mut self,
        kind: Kind,
        words: impl Into<Vec<i64>>,
        letters: impl Into<Vec<u8>>,
    ) -> Pattern {
        let nodes = &mut self.nodes;
        *self
            .known
            .entry(Node(kind, words.into(), letters.into()))
            .or_insert_with_key(|node| {
                nodes.push(node.clone());
                nodes.len() as Pattern - 1
            })
    }

    pub fn put(&self, data: &mut Data) {
        data.list(&self.nodes, |data, Node(kind, words, letters)| {
            data.word(*kind as u8)
                .list(words.iter().copied(), Data::word)
                .text(letters)
        });
    }

    fn text(&mut self, text: impl AsRef<[u8]>) -> Pattern {
        self.add(Kind::Text, [], text.as_ref())
    }

    fn byte(&mut self, fits: impl Fn(u8) -> bool) -> Pattern {
        self.add(
            Kind::Byte,
            [0, 1],
            Vec::from_iter((0..=255).map(|byte| u8::from(fits(byte))).chain([0])),
        )
    }

    /// It stays where it is. `fits` is given `None` outside the text.
    fn look(&mut self, offset: i64, fits: impl Fn(Option<u8>) -> bool) -> Pattern {
        self.add(
            Kind::Byte,
            [offset, 0],
            Vec::from_iter(
                (0..=255)
                    .map(Some)
                    .chain([None])
                    .map(|byte| u8::from(fits(byte))),
            ),
        )
    }

    pub fn all(&mut self, parts: impl Into<Vec<Pattern>>) -> Pattern {
        self.add(Kind::All, parts, [])
    }

    fn first(&mut self, parts: impl Into<Vec<Pattern>>) -> Pattern {
        self.add(Kind::First, parts, [])
    }

    pub fn not(&mut self, part: Pattern) -> Pattern {
        self.add(Kind::Not, [part], [])
    }

    /// It stays where it is, and says the complaint unless `part` fits there.
    fn or_complain(&mut self, part: Pattern, complaint: String) -> Pattern {
        let lacking = self.not(part);
        self.add(Kind::Not, [lacking], complaint)
    }

    fn run_of(&mut self, fits: impl Fn(u8) -> bool) -> Pattern {
        let byte = self.byte(fits);
        self.add(Kind::Many, [byte], [])
    }

    pub fn rest(&mut self) -> Pattern {
        self.run_of(|_| true)
    }

    /// It stops before the first place where `part` fits, or at the end.
    fn up_to(&mut self, part: Pattern) -> Pattern {
        let step = [self.not(part), self.byte(|_| true)];
        let step = self.all(step);
        self.add(Kind::Many, [step], [])
    }

    /// A whole text in which `part` fits somewhere.
    fn holding(&mut self, part: Pattern) -> Pattern {
        let parts = [self.up_to(part), part, self.rest()];
        self.all(parts)
    }

    pub fn holding_text(&mut self, text: &str) -> Pattern {
        let text = self.text(text);
        self.holding(text)
    }

    /// Source code that has `name(`.
    pub fn holding_function(&mut self, name: &str) -> Pattern {
        let parts = [
            self.look(-1, |byte| {
                byte.is_none_or(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')
            }),
            self.text(name),
            self.run_of(|byte| byte.is_ascii_whitespace()),
            self.byte(|byte| b"(<".contains(&byte)),
        ];
        let function = self.all(parts);
        self.holding(function)
    }

    /// The checker itself is asked for the bounds, so the two cannot differ by a rounding.
    fn number(&mut self, wanted: f64, tolerance: Tolerance) -> Pattern {
        let bound = |limit| {
            furthest_accepted(wanted, limit, |given| tolerance.accepts(wanted, given)).to_le_bytes()
        };
        self.add(
            Kind::Number,
            [],
            [f64::NEG_INFINITY, f64::INFINITY].map(bound).concat(),
        )
    }
}
