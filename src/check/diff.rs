//! Makes the short diffs that explain a wrong answer.
//!
//! A checker has already found the mismatch, so only a few lines round it are compared, however large the output is.
//! Each line of a diff starts with `-` (expected), `+` (actual) or a blank.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::{Mismatch, common_prefix, trim_line};
use crate::text::visible_line;

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 4;
pub const WIDTH: usize = 100;
/// The width of an answer in a sample's diff. There are few samples, and students need to see them whole.
pub const SAMPLE_WIDTH: usize = 2000;
const DEADLINE: Duration = Duration::from_millis(200);

/// A byte offset in a text, as the start of its line and a column.
struct Position<'a> {
    text: &'a [u8],
    line_start: usize,
    column: usize,
}

impl<'a> Position<'a> {
    fn new(text: &'a [u8], offset: usize) -> Self {
        let line_start = text[..offset]
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |newline| newline + 1);
        Self {
            text,
            line_start,
            column: offset - line_start,
        }
    }

    fn line_number(&self) -> usize {
        self.text[..self.line_start]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count()
            + 1
    }

    fn lines_from_here(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.text[self.line_start..].split_inclusive(|&byte| byte == b'\n')
    }

    fn quoted(&self, exact: bool) -> String {
        let line = self.lines_from_here().next();
        line.map_or("the end of the output".into(), |line| {
            format!("\"{}\"", shown(line, self.column, exact))
        })
    }
}

/// Cuts a long line to the part round `column`, and spells out its invisible characters.
pub fn around(line: &[u8], column: usize) -> String {
    cut_to(WIDTH, line, column)
}

fn cut_to(width: usize, line: &[u8], column: usize) -> String {
    let boundary = |mut at: usize| {
        let floor = at.saturating_sub(3);
        while at > floor && line.get(at).is_some_and(|byte| byte & 0xc0 == 0x80) {
            at -= 1;
        }
        at
    };
    let start = if line.len() <= width {
        0
    } else {
        boundary(column.min(line.len()).saturating_sub(width / 2))
    };
    let end = boundary((start + width).min(line.len()));
    let dots = |cut: bool| if cut { "…" } else { "" };
    format!(
        "{}{}{}",
        dots(start > 0),
        visible_line(&line[start..end]),
        dots(end < line.len())
    )
}

fn shown(line: &[u8], column: usize, exact: bool) -> String {
    around(if exact { line } else { trim_line(line) }, column)
}

fn unified(expected: &[String], actual: &[String]) -> String {
    let [expected, actual] =
        [expected, actual].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let diff = TextDiff::configure()
        .timeout(DEADLINE)
        .diff_slices(&expected, &actual);
    let line = |change: similar::Change<&str>| match change.tag() {
        ChangeTag::Delete => format!("- {}\n", change.value()),
        ChangeTag::Insert => format!("+ {}\n", change.value()),
        ChangeTag::Equal => format!("  {}\n", change.value()),
    };
    diff.iter_all_changes().map(line).collect()
}

/// Returns a one-sentence message and a diff for two texts. `exact` shows line ends, for checkers to which those
/// matter.
pub fn explain_mismatch(
    expected: &[u8],
    actual: &[u8],
    mismatch: Mismatch,
    exact: bool,
) -> (String, String) {
    let (wanted, given) = (
        Position::new(expected, mismatch.expected),
        Position::new(actual, mismatch.actual),
    );
    let message = format!(
        "output line {}: expected {}, got {}",
        given.line_number(),
        wanted.quoted(exact),
        given.quoted(exact)
    );
    let before: Vec<&[u8]> = actual[..given.line_start]
        .split_inclusive(|&byte| byte == b'\n')
        .rev()
        .take(LINES_BEFORE)
        .collect();
    let window = |place: &Position| {
        let context = before.iter().rev().map(|line| shown(line, 0, exact));
        let column = |index| if index == 0 { place.column } else { 0 };
        let rest = place
            .lines_from_here()
            .take(LINES_AFTER)
            .enumerate()
            .map(|(index, line)| shown(line, column(index), exact));
        context.chain(rest).collect::<Vec<_>>()
    };
    (message, unified(&window(&wanted), &window(&given)))
}

/// The expected answer to a call and the actual one. Either may be missing.
pub type Pair<'a> = [Option<&'a [u8]>; 2];

/// Formats both answers for display, each cut to the part where they differ.
pub fn shown_pair(pair: Pair) -> [String; 2] {
    pair_cut_to(WIDTH, pair)
}

fn pair_cut_to(width: usize, pair: Pair) -> [String; 2] {
    let column = common_prefix(pair[0].unwrap_or_default(), pair[1].unwrap_or_default());
    pair.map(|answer| answer.map_or("nothing".into(), |answer| cut_to(width, answer, column)))
}

/// Selects the answers to show round the first wrong one, which has the index `first`.
pub fn window<T>(answers: impl Iterator<Item = T>, first: usize) -> impl Iterator<Item = T> {
    answers
        .take(first + LINES_AFTER - 1)
        .skip(first.saturating_sub(LINES_BEFORE))
}

/// Formats the diff lines for one call. Answers pair up by their calls, so each is shown with its call.
pub fn of_answer(call: Option<String>, pair: Pair, is_same: bool, width: usize) -> String {
    let call = call.unwrap_or("after the last call".into());
    let [wanted, given] = pair_cut_to(width, pair).map(|answer| format!("{call} → {answer}"));
    if is_same {
        format!("  {given}\n")
    } else {
        format!("- {wanted}\n+ {given}\n")
    }
}
