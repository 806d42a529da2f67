//! Holds one text against the patterns that the grader made of the answers.

use std::collections::HashSet;

pub struct Node {
    pub kind: i64,
    pub words: Vec<i64>,
    pub letters: Vec<u8>,
}

const TEXT: i64 = 0;
const BYTE: i64 = 1;
const ALL: i64 = 2;
const FIRST: i64 = 3;
const MANY: i64 = 4;
const NOT: i64 = 5;
const NUMBER: i64 = 6;
const ANY_ORDER: i64 = 7;

const DROP_CR: i64 = 1;
const TRIM: i64 = 2;
const OR_NEWLINE: i64 = 4;

fn cleaned(given: &[u8], flags: i64) -> Vec<u8> {
    let mut text = Vec::new();
    let trim = |text: &mut Vec<u8>, letters: &[u8]| {
        while flags & TRIM != 0 && matches!(text.last(), Some(last) if letters.contains(last)) {
            text.pop();
        }
    };
    for &byte in given {
        if byte == b'\n' {
            trim(&mut text, b" \t\r");
        }
        if byte != b'\r' || flags & DROP_CR == 0 {
            text.push(byte);
        }
    }
    trim(&mut text, b" \t\r\n");
    text
}

pub struct Mismatch {
    /// As it was matched.
    pub text: Vec<u8>,
    /// How far it fits.
    pub at: usize,
    pub complaint: Option<Vec<u8>>,
}

pub fn mismatch(nodes: &[Node], pattern: i64, flags: i64, given: &[u8]) -> Option<Mismatch> {
    let attempt = |text: Vec<u8>| {
        let mut matcher = Matcher {
            nodes,
            text: &text,
            furthest: 0,
            complaint: None,
        };
        let fits = matcher.end(pattern, 0) == Some(text.len());
        let (at, complaint) = (matcher.furthest, matcher.complaint.map(<[u8]>::to_vec));
        (!fits).then_some(Mismatch {
            text,
            at,
            complaint,
        })
    };
    attempt(cleaned(given, flags)).filter(|first| {
        flags & OR_NEWLINE == 0 || attempt([&first.text[..], b"\n"].concat()).is_some()
    })
}

struct Matcher<'m> {
    nodes: &'m [Node],
    text: &'m [u8],
    furthest: usize,
    complaint: Option<&'m [u8]>,
}

impl Matcher<'_> {
    fn end(&mut self, pattern: i64, mut at: usize) -> Option<usize> {
        let node = &self.nodes[pattern as usize];
        let (words, letters) = (&node.words, &node.letters);
        self.furthest = self.furthest.max(at);
        match node.kind {
            TEXT => Some(at + letters.len()).filter(|_| self.text[at..].starts_with(letters)),
            BYTE => {
                let byte = self.text.get((at as i64 + words[0]) as usize);
                let fits = letters[byte.map_or(256, |&byte| byte as usize)] != 0;
                fits.then_some(at + words[1] as usize)
            }
            ALL => words.iter().try_fold(at, |at, &part| self.end(part, at)),
            FIRST => words.iter().find_map(|&part| self.end(part, at)),
            MANY => {
                while let Some(end) = self.end(words[0], at).filter(|&end| end > at) {
                    at = end;
                }
                Some(at)
            }
            NOT if self.end(words[0], at).is_none() => Some(at),
            NOT => {
                if !letters.is_empty() {
                    self.complaint = Some(letters);
                }
                None
            }
            NUMBER => self.number(letters, at),
            ANY_ORDER => {
                let mut left = words.clone();
                while !left.is_empty() {
                    let mut parts = left.iter().enumerate();
                    let (index, end) =
                        parts.find_map(|(index, &part)| Some((index, self.end(part, at)?)))?;
                    left.remove(index);
                    at = end;
                }
                Some(at)
            }
            _ => self.graph(words, at),
        }
    }

    fn number(&self, bounds: &[u8], at: usize) -> Option<usize> {
        let bound = |from: usize| {
            let mut word = [0; 8];
            word.copy_from_slice(&bounds[from..from + 8]);
            f64::from_le_bytes(word)
        };
        let digits = self.text[at..].iter().map(|&byte| byte as char);
        let digits: String = digits
            .take_while(|&letter| "+-.0123456789eE".contains(letter))
            .collect();
        let value: f64 = digits.parse().ok()?;
        (bound(0) <= value && value <= bound(8)).then_some(at + digits.len())
    }

    fn graph(&mut self, states: &[i64], start: usize) -> Option<usize> {
        let (mut pending, mut seen) = (vec![(0, start)], HashSet::new());
        while let Some((state, at)) = pending.pop() {
            if state == 1 && at == self.text.len() {
                return Some(at);
            }
            for edge in self.nodes[states[state] as usize].words.chunks(2) {
                let step = self.end(edge[0], at).map(|end| (edge[1] as usize, end));
                pending.extend(step.filter(|&step| seen.insert(step)));
            }
        }
        None
    }
}
