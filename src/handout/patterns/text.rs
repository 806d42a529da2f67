//! The built-in checkers, for an output, a file or what a call prints.

use std::collections::BTreeMap;

use super::{Kind, Pattern, Patterns};
use crate::{
    check::{Loose, Rule, Tokens, is_space, loose},
    handout::plan::{Demand, flag::*},
    text,
};

/// Each line that a message may name costs a pass over the output.
const MOST_NAMED_LINES: usize = 100;

fn quoted(line: &[u8]) -> String {
    format!("\"{}\"", text::shorten(&text::visible_line(line), 80))
}

impl Patterns {
    /// In pieces, so that a check can tell how far it fits.
    pub(super) fn exactly(&mut self, text: &[u8]) -> Pattern {
        let pieces = text
            .split_inclusive(|&byte| byte == b'\n')
            .flat_map(|line| line.chunks(40));
        let pieces = Vec::from_iter(pieces.map(|piece| self.text(piece)));
        self.all(pieces)
    }

    fn tokens(&mut self, rule: Tokens, expected: &[u8]) -> Pattern {
        let (blanks, word_end) = (
            self.run_of(is_space),
            self.look(0, |byte| byte.is_none_or(is_space)),
        );
        let mut parts = Vec::new();
        for run in expected.chunk_by(|&a, &b| is_space(a) == is_space(b)) {
            if is_space(run[0]) {
                parts.extend(rule.exact_spaces.then(|| self.text(run)));
                continue;
            }
            parts.extend((!rule.exact_spaces).then_some(blanks));
            match rule.tolerant_number(run) {
                Some(number) => parts.push(self.number(number, rule.tolerance)),
                None if rule.ignore_case => parts.extend(
                    run.iter()
                        .map(|letter| self.byte(|byte| byte.eq_ignore_ascii_case(letter))),
                ),
                None => parts.push(self.text(run)),
            }
            parts.push(word_end);
        }
        parts.extend((!rule.exact_spaces).then_some(blanks));
        self.all(parts)
    }

    fn unordered(&mut self, lines: &[&[u8]]) -> Pattern {
        let ends = [self.text("\n"), self.look(0, |byte| byte.is_none())];
        let (end, start) = (
            self.first(ends),
            self.look(-1, |byte| byte.is_none_or(|byte| byte == b'\n')),
        );
        let (mut parts, mut each) = (Vec::new(), Vec::new());
        for line in lines {
            // An empty line is never the last.
            let whole = [
                start,
                self.text(line),
                if line.is_empty() { ends[0] } else { end },
            ];
            let whole = self.all(whole);
            each.push(whole);
            if lines.len() <= MOST_NAMED_LINES {
                let somewhere = self.holding(whole);
                parts.push(self.or_complain(somewhere, format!(" lacks a line {}", quoted(line))));
            }
        }
        parts.push(self.add(Kind::AnyOrder, each, []));
        self.all(parts)
    }

    /// The two bytes beyond a line's edge that go on with it. The checker is asked about every pair.
    pub(super) fn continuation(&mut self, edge: u8, is_end: bool) -> Pattern {
        if let Some(&known) = self.continuations.get(&(edge, is_end)) {
            return known;
        }
        let goes_on = |next, beyond| match is_end {
            true => !loose::stands_alone(&[edge, next, beyond], 0, 1),
            false => !loose::stands_alone(&[beyond, next, edge], 2, 3),
        };
        let mut by_beyond: BTreeMap<Vec<bool>, Vec<u8>> = BTreeMap::new();
        for next in 0..=255 {
            by_beyond
                .entry(Vec::from_iter(
                    (0..=255).map(|beyond| goes_on(next, beyond)),
                ))
                .or_default()
                .push(next);
        }
        let [near, far] = if is_end { [0, 1] } else { [-1, -2] };
        let ways = Vec::from_iter(by_beyond.iter().map(|(beyond, nexts)| {
            let both = [
                self.look(near, |byte| nexts.contains(&byte.unwrap_or(b' '))),
                self.look(far, |byte| beyond[usize::from(byte.unwrap_or(b' '))]),
            ];
            self.all(both)
        }));
        let pattern = self.first(ways);
        self.continuations.insert((edge, is_end), pattern);
        pattern
    }

    fn contains(&mut self, lines: &[&[u8]]) -> Pattern {
        let (mut parts, mut after) = (Vec::new(), String::new());
        for line in lines.iter().filter(|line| !line.is_empty()) {
            let [before, behind] =
                [(line[0], false), (line[line.len() - 1], true)].map(|(edge, is_end)| {
                    let continuation = self.continuation(edge, is_end);
                    self.not(continuation)
                });
            let alone = [before, self.text(line), behind];
            let alone = self.all(alone);
            parts.extend([
                self.up_to(alone),
                self.or_complain(alone, format!(" lacks {}{after}", quoted(line))),
                alone,
            ]);
            after = format!(" after {}", quoted(line));
        }
        parts.push(self.rest());
        self.all(parts)
    }

    /// Its origin and its place are left to the caller. `Err` is what is wrong with a regular expression.
    pub fn demand_text(&mut self, rule: Rule, expected: &[u8]) -> Result<Demand, String> {
        let mut shown = expected.to_vec();
        if rule == Rule::Lines {
            shown.retain(|&byte| byte != b'\r');
        }
        let counts_blanks = matches!(
            rule,
            Rule::Exact
                | Rule::Tokens(Tokens {
                    exact_spaces: true,
                    ..
                })
        );
        if !counts_blanks {
            shown = loose::lines(&shown).join(&b'\n');
        }
        let lines = loose::lines(expected);
        let (pattern, flags, complaint) = match rule {
            Rule::Lines => (self.exactly(&shown), DROP_CR | TRIM | LOCATE, " is wrong"),
            Rule::Exact => (self.exactly(expected), LOCATE, " is wrong"),
            Rule::Tokens(tokens) if counts_blanks => {
                (self.tokens(tokens, expected), LOCATE, " is wrong")
            }
            Rule::Tokens(tokens) => (self.tokens(tokens, expected), TRIM | LOCATE, " is wrong"),
            Rule::Loose(Loose::Unordered) => (
                self.unordered(&lines),
                TRIM,
                " has a line too many or too few, in whatever order",
            ),
            Rule::Loose(Loose::Contains) => (self.contains(&lines), 0, " is wrong"),
            Rule::Loose(Loose::Regex) => (
                self.regex(expected)?,
                TRIM | OR_NEWLINE | LOCATE,
                " does not match the pattern",
            ),
        };
        Ok(Demand {
            pattern,
            flags: flags | IS_TEXT | SHOW,
            complaint: complaint.into(),
            expected: shown,
            legible: if counts_blanks {
                &[("\r", "\\r"), ("\t", "\\t"), ("\n", "\\n\n")]
            } else {
                &[("\r", "\\r")]
            },
            ..Demand::default()
        })
    }
}
