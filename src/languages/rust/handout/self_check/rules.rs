//! Compares a text with the expected one, as the grader's checkers do.

use std::iter::FromIterator;

use crate::table::{text, Table};

pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split(|&byte| byte == b'\n').collect()
}

pub fn find(text: &[u8], wanted: &[u8], from: usize) -> Option<usize> {
    (from..text.len()).find(|&at| text[at..].starts_with(wanted))
}

fn is_close(rule: &Table, expected: &[u8], got: &[u8]) -> bool {
    let [wanted, given] = [expected, got].map(|own| text(own).parse().unwrap_or(f64::NAN));
    let bound = f64::max(
        rule.number("absolute"),
        rule.number::<f64>("relative") * wanted.abs(),
    );
    let error = (wanted - given).abs();
    let rounding = wanted.abs().max(given.abs()) * f64::EPSILON;
    let is_within = error <= bound || bound > 0.0 && error - rounding <= bound * (1.0 + 1e-12);
    wanted.is_finite() && is_within
}

fn same_tokens(rule: &Table, expected: &[u8], got: &[u8]) -> bool {
    let is_space = |byte: &u8| matches!(byte, b' ' | b'\t'..=b'\r');
    let [wanted, given] = [expected, got].map(|text| {
        let runs = text.chunk_by(|a, b| is_space(a) == is_space(b));
        Vec::from_iter(runs.filter(|run| !is_space(&run[0]) || rule.has("exact_spaces")))
    });
    let is_same = |(a, b): (&&[u8], &&[u8])| {
        a == b
            || rule.has("ignores_case") && a.eq_ignore_ascii_case(b)
            || rule.has("has_tolerance") && is_close(rule, a, b)
    };
    wanted.len() == given.len() && wanted.iter().zip(&given).all(is_same)
}

/// Whether the byte at an end of a match is part of a longer word or number. `step` is -1 at the start, 1 at the end.
fn continues(text: &[u8], at: usize, step: isize) -> bool {
    let byte = |steps: isize| {
        *text
            .get(at.wrapping_add_signed(steps * step))
            .unwrap_or(&b' ')
    };
    match (byte(0), byte(1), byte(2)) {
        (b'0'..=b'9', b'0'..=b'9', _) | (b'0'..=b'9', b'.' | b',', b'0'..=b'9') => true,
        (b'0'..=b'9', b'-', _) | (b'0'..=b'9', b'.', b' ') => step < 0,
        (b'0'..=b'9', b'e' | b'E', beyond) => step > 0 && !beyond.is_ascii_alphabetic(),
        (b'A'..=b'Z' | b'a'..=b'z', next, _) if step > 0 => next.is_ascii_alphanumeric(),
        (b'A'..=b'Z', next, _) => next.is_ascii_uppercase(),
        (b'a'..=b'z', next, _) => next.is_ascii_alphabetic(),
        (edge, next, _) => next == edge && edge.is_ascii_punctuation(),
    }
}

fn contains(expected: &[u8], got: &[u8]) -> bool {
    let mut wanted = lines(expected).into_iter().filter(|line| !line.is_empty());
    let find_line = |from: usize, line: &[u8]| {
        let mut starts = (from..got.len()).filter(|&at| got[at..].starts_with(line));
        let stands_alone =
            |&at: &usize| !continues(got, at, -1) && !continues(got, at + line.len() - 1, 1);
        Some(starts.find(stands_alone)? + line.len())
    };
    wanted.try_fold(0, find_line).is_some()
}

fn items(value: &[u8]) -> Vec<&[u8]> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_separator = |&sign: &u8| {
        is_quoted ^= sign == b'"';
        if !is_quoted {
            depth += i32::from(b"[<".contains(&sign)) - i32::from(b"]>".contains(&sign));
        }
        sign == b',' && depth == 0 && !is_quoted
    };
    let inside = value.get(1..value.len() - 1).unwrap_or_default();
    Vec::from_iter(inside.split(is_separator).filter(|item| !item.is_empty()))
}

/// In `expected`, `<>` holds items in any order, `~` marks a double, and `=` marks one without a tolerance.
fn same_value(rule: &Table, expected: &[u8], got: &[u8]) -> bool {
    match (expected, got) {
        _ if expected == got => true,
        ([b'~', number @ ..], _) => is_close(rule, number, got),
        ([b'=', number @ ..], _) => is_close(&Table::default(), number, got),
        ([b'{', _, _, _, wanted @ .., _], [b'{', _, _, _, given @ .., _]) => {
            same_value(rule, wanted, given)
        }
        ([mark @ (b'[' | b'<'), ..], [b'[', ..]) => {
            let mut left = std::collections::VecDeque::from(items(got));
            let take_partner = |item: &&[u8]| {
                let mut candidates = left.iter().take(if *mark == b'<' { left.len() } else { 1 });
                let index = candidates.position(|own| same_value(rule, item, own));
                index.and_then(|index| left.remove(index)).is_some()
            };
            items(expected).iter().all(take_partner) && left.is_empty()
        }
        _ => false,
    }
}

pub fn accepts(rule: &Table, expected: &[u8], got: &[u8]) -> bool {
    match rule.text("rule") {
        "any" => true,
        "tokens" => same_tokens(rule, expected, got),
        "unordered" => {
            let (mut wanted, mut given) = (lines(expected), lines(got));
            wanted.sort();
            given.sort();
            wanted == given
        }
        "contains" => contains(expected, got),
        "value" => same_value(rule, expected, got),
        // A panic has no class, so it stands for any exception.
        "throws" => got.starts_with(b"!"),
        _ => expected == got,
    }
}
