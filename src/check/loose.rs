//! Checkers that leave a part of the output free: its order, its prompts, or what a pattern allows.

use std::collections::HashMap;

use regex::bytes::{Regex, RegexBuilder};

use super::{diff::around, trim_line};

const MAX_SHOWN_LINES: usize = 4;

/// A checker that accepts more than one output for an answer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Loose {
    /// The output must have the expected lines, in any order.
    Unordered,
    /// The output must contain the expected lines in order, and may have other text round them.
    Contains,
    /// The answer is a regular expression, which the whole output must match.
    Regex,
}

/// Splits a text into lines, without blanks at their ends and without the empty lines at the end.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    let text = trim_line(text);
    if text.is_empty() {
        return Vec::new();
    }
    text.split(|&byte| byte == b'\n').map(trim_line).collect()
}

/// Formats the first few lines as lines of a diff, each behind `mark`.
fn diff_lines<'l>(mark: char, lines: impl IntoIterator<Item = &'l &'l [u8]>) -> String {
    lines
        .into_iter()
        .take(MAX_SHOWN_LINES)
        .map(|line| format!("{mark} {}\n", around(line, 0)))
        .collect()
}

/// The lines that are left once each line of `others` has cancelled one equal line.
fn unpaired<'l>(lines: &[&'l [u8]], others: &[&[u8]]) -> Vec<&'l [u8]> {
    let mut left: HashMap<&[u8], isize> = HashMap::new();
    others
        .iter()
        .for_each(|line| *left.entry(line).or_default() += 1);
    let lacks_partner = |line: &&[u8]| {
        left.get_mut(*line).is_none_or(|count| {
            *count -= 1;
            *count < 0
        })
    };
    lines.iter().copied().filter(lacks_partner).collect()
}

fn unordered(expected: &[u8], actual: &[u8]) -> Option<(String, String)> {
    let (expected, actual) = (lines(expected), lines(actual));
    let (lacking, extra) = (unpaired(&expected, &actual), unpaired(&actual, &expected));
    let message = match lacking.first() {
        Some(line) => format!("the output lacks a line \"{}\"", around(line, 0)),
        None => format!(
            "the output has a line too many: \"{}\"",
            around(extra.first()?, 0)
        ),
    };
    Some((
        message,
        diff_lines('-', &lacking) + &diff_lines('+', &extra),
    ))
}

/// Whether `text[start..end]` is no mere piece of a word or a number, as `3` is of `13`, `-3` and `3.5`.
pub fn stands_alone(text: &[u8], start: usize, end: usize) -> bool {
    let at = |index: Option<usize>| {
        index
            .and_then(|index| text.get(index))
            .copied()
            .unwrap_or(b' ')
    };
    let (first, last) = (text[start], text[end - 1]);
    let [before, further_before] = [1, 2].map(|step| at(start.checked_sub(step)));
    let [after, further_after] = [0, 1].map(|step| at(Some(end + step)));
    let is_fraction = |mark: u8, beyond: u8| b".,".contains(&mark) && beyond.is_ascii_digit();
    // What is typed is not echoed, so a prompt may run into the answer: `Your nameHello`.
    let goes_on_before = match first {
        b'0'..=b'9' => {
            before.is_ascii_digit()
                || before == b'-'
                || is_fraction(before, further_before)
                || (before, further_before) == (b'.', b' ')
        }
        b'A'..=b'Z' => before.is_ascii_uppercase(),
        b'a'..=b'z' => before.is_ascii_alphabetic(),
        _ => before == first && first.is_ascii_punctuation(),
    };
    let goes_on_after = match last {
        // A unit may follow a number.
        b'0'..=b'9' => {
            after.is_ascii_digit()
                || is_fraction(after, further_after)
                || b"eE".contains(&after) && !further_after.is_ascii_alphabetic()
        }
        _ if last.is_ascii_alphabetic() => after.is_ascii_alphanumeric(),
        _ => after == last && last.is_ascii_punctuation(),
    };
    !goes_on_before && !goes_on_after
}

/// Finds `wanted` from offset `from` on, where it is not part of a longer word or number. Returns the end of the match.
fn find_alone(text: &[u8], wanted: &[u8], mut from: usize) -> Option<usize> {
    let finder = memchr::memmem::Finder::new(wanted);
    loop {
        let start = from + finder.find(&text[from..])?;
        if stands_alone(text, start, start + wanted.len()) {
            return Some(start + wanted.len());
        }
        from = start + 1;
    }
}

fn contains(expected: &[u8], actual: &[u8]) -> Option<(String, String)> {
    let (mut from, mut found) = (0, None);
    for line in lines(expected).into_iter().filter(|line| !line.is_empty()) {
        let Some(end) = find_alone(actual, line, from) else {
            let place = found
                .map(|found| format!(" after \"{}\"", around(found, 0)))
                .unwrap_or_default();
            let diff = diff_lines('-', [&line])
                + &diff_lines('+', &lines(actual[from..].trim_ascii_start()));
            return Some((
                format!("the output lacks \"{}\"{place}", around(line, 0)),
                diff,
            ));
        };
        (from, found) = (end, Some(line));
    }
    None
}

/// Compiles an answer into a pattern for the whole output. Each line becomes a group of its own where it can, so that a
/// `|` applies only within its line.
pub fn pattern(answer: &[u8]) -> Result<Regex, String> {
    let lines = Vec::from_iter(lines(answer).into_iter().map(String::from_utf8_lossy));
    let whole = lines.join("\n");
    let flags = whole
        .strip_prefix("(?")
        .and_then(|rest| rest.split_once(')'));
    let (flags, body) = flags
        .filter(|(flags, _)| flags.chars().all(|c| c.is_ascii_alphabetic()))
        .unwrap_or(("m", &whole));
    let is_balanced = |line: &str| regex_syntax::ast::parse::Parser::new().parse(line).is_ok();
    let body = if body.split('\n').all(is_balanced) {
        body.replace('\n', ")\n(?:")
    } else {
        body.to_owned()
    };
    let build = |source: &str| {
        RegexBuilder::new(source)
            .multi_line(true)
            .size_limit(64 << 20)
            .build()
    };
    build(&format!(r"(?{flags})\A(?:(?:{body}))\z")).map_err(|cause| {
        let cause = cause.to_string();
        format!(
            "it is not a regular expression ({}); put a \\ before a character that is meant literally",
            cause
                .lines()
                .last()
                .unwrap_or_default()
                .trim_start_matches("error: ")
        )
    })
}

/// The pattern that matches just this output.
pub fn escaped(output: &[u8]) -> Vec<u8> {
    regex::escape(&String::from_utf8_lossy(output)).into_bytes()
}

fn matches(expected: &[u8], actual: &[u8]) -> Option<(String, String)> {
    let (wanted, given) = (lines(expected), lines(actual));
    let fits = |answer: &[u8], text: &[u8]| {
        pattern(answer).is_ok_and(|pattern| {
            pattern.is_match(text) || pattern.is_match(&[text, b"\n"].concat())
        })
    };
    if fits(expected, &given.join(&b'\n')) {
        return None;
    }
    let first = wanted
        .iter()
        .zip(&given)
        .take(200)
        .take_while(|(wanted, given)| fits(wanted, given))
        .count();
    let diff = diff_lines('-', &wanted[first..]) + &diff_lines('+', &given[first..]);
    Some((
        format!(
            "from line {} on, the output does not match the pattern",
            first + 1
        ),
        diff,
    ))
}

impl Loose {
    /// Checks an output. Returns `None` if it is right, and otherwise a one-sentence message and a diff.
    pub fn rejection(self, expected: &[u8], actual: &[u8]) -> Option<(String, String)> {
        match self {
            Self::Unordered => unordered(expected, actual),
            Self::Contains => contains(expected, actual),
            Self::Regex => matches(expected, actual),
        }
    }
}
