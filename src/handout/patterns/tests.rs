//! The patterns against the checkers, through the matcher of the Rust check.

#[rustfmt::skip]
#[path = "../check/rust/patterns.rs"]
mod matcher;

use proptest::{collection::vec, prelude::*, sample::select};

use super::{Node, Pattern, Patterns};
use crate::check::{Loose, Rule, Tokens, Tolerance, loose};

fn mismatch(
    patterns: &Patterns,
    pattern: Pattern,
    flags: u8,
    given: &str,
) -> Option<matcher::Mismatch> {
    let node = |Node(kind, words, letters): &Node| matcher::Node {
        kind: *kind as i64,
        words: words.clone(),
        letters: letters.clone(),
    };
    matcher::mismatch(
        &Vec::from_iter(patterns.nodes.iter().map(node)),
        pattern,
        flags.into(),
        given.as_bytes(),
    )
}

/// With few edits, so that many outputs are right.
fn edited(pieces: &[&str], edits: &[(usize, u8, &str)]) -> String {
    let mut pieces = pieces.to_vec();
    for &(place, how, piece) in edits {
        let (at, last) = (place % (pieces.len() + 1), pieces.len().saturating_sub(1));
        match how {
            _ if how == 0 || pieces.is_empty() => pieces.insert(at, piece),
            1 => pieces[at.min(last)] = piece,
            _ => pieces.rotate_left(at),
        }
    }
    pieces.concat()
}

const PIECES: &[&str] = &[
    " ", "\n", "\n", "\r", "\t", "\x0b", "a", "A", "e", "1", "1.0", "1.05", "-", ".", ",", "é",
    "inf",
];
const SIGNS: &[&str] = &[
    "a", "b", "1", "é", " ", "\n", ".", "*", "+", "?", "|", "{1,2}", "(a|b )", "(ab*)", "[^a]",
    r"\d", r"\s", r"\b", r"\B", "^", "$", "(?i:A)",
];

#[test]
fn a_pattern_takes_what_its_checker_takes() {
    let tokens = |ignore_case, exact_spaces, absolute| {
        Rule::Tokens(Tokens {
            ignore_case,
            exact_spaces,
            tolerance: Tolerance {
                absolute,
                relative: None,
            },
        })
    };
    let rules = [
        Rule::Lines,
        Rule::Exact,
        tokens(false, false, None),
        tokens(true, true, None),
        tokens(true, false, Some(0.05)),
        Rule::Loose(Loose::Unordered),
        Rule::Loose(Loose::Contains),
    ];
    let mut start = Patterns::default();
    for edge in PIECES.concat().bytes() {
        start.continuation(edge, false);
        start.continuation(edge, true);
    }
    proptest!(crate::seeded(), |(pieces in vec(select(PIECES), 0..7), edits in vec((0..99usize, 0..3u8, select(PIECES)), 0..3))| {
        let (expected, given, mut patterns) = (pieces.concat(), edited(&pieces, &edits), start.clone());
        for rule in rules {
            let demand = patterns.demand_text(rule, expected.as_bytes()).unwrap();
            let is_right = rule.objection(expected.as_bytes(), given.as_bytes()).is_none();
            prop_assert_eq!(mismatch(&patterns, demand.pattern, demand.flags, &given).is_none(), is_right, "{:?}: {:?} for {:?}", rule, given, expected);
        }
    });
}

#[test]
fn a_graph_takes_what_its_regular_expression_takes() {
    let (rule, config) = (
        Rule::Loose(Loose::Regex),
        ProptestConfig {
            cases: 80,
            ..crate::seeded()
        },
    );
    proptest!(config, |(signs in vec(select(SIGNS), 0..4), outputs in vec(vec(select(&SIGNS[..6]), 0..3), 6))| {
        let (expected, mut patterns) = (signs.concat(), Patterns::default());
        prop_assume!(loose::pattern(expected.as_bytes()).is_ok());
        let demand = patterns.demand_text(rule, expected.as_bytes()).unwrap();
        let letters = String::from_iter(signs.iter().copied().filter(|sign| SIGNS[..6].contains(sign)));
        for given in outputs.iter().map(|letters| letters.concat()).chain([letters]) {
            let is_right = rule.objection(expected.as_bytes(), given.as_bytes()).is_none();
            prop_assert_eq!(mismatch(&patterns, demand.pattern, demand.flags, &given).is_none(), is_right, "{:?} for {:?}", given, expected);
        }
    });
}

#[test]
fn a_mismatch_has_its_place_or_its_complaint() {
    let mut patterns = Patterns::default();
    let mut wrong = |rule, given| {
        let demand = patterns.demand_text(rule, b"one\ntwo\n").unwrap();
        mismatch(&patterns, demand.pattern, demand.flags, given).unwrap()
    };
    let second = wrong(Rule::Lines, "one \r\ntoo\n");
    assert_eq!(&second.text[second.at..], b"too");
    assert_eq!(
        wrong(Rule::Loose(Loose::Contains), "two one")
            .complaint
            .unwrap(),
        br#" lacks "two" after "one""#
    );
}
