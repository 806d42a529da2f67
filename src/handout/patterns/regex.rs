//! A regular expression as a graph, since no two languages' own read one alike, and C has none.

use regex_syntax::{
    ParserBuilder,
    hir::{Class, ClassUnicode, Hir, HirKind, Look, Repetition},
    utf8::Utf8Sequences,
};

use super::{Kind, Pattern, Patterns};
use crate::check::loose;

/// Where a character lies, from the place that is matched.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Taken,
    Ahead,
    Behind,
}

struct Graph<'g> {
    patterns: &'g mut Patterns,
    /// For each state, patterns and the states that they lead to, in turn.
    edges: Vec<Vec<i64>>,
    /// A repetition has the same class many times, and one may have a thousand ranges.
    classes: Vec<(ClassUnicode, Side, Pattern)>,
}

fn parse(source: &str) -> Result<Hir, String> {
    let mut parser = ParserBuilder::new().utf8(false).multi_line(true).build();
    parser.parse(source).map_err(|cause| cause.to_string())
}

impl Graph<'_> {
    fn class(&mut self, class: &ClassUnicode, side: Side) -> Pattern {
        if let Some(known) = self
            .classes
            .iter()
            .find(|known| known.0 == *class && known.1 == side)
        {
            return known.2;
        }
        let (patterns, mut narrow, mut wide) = (&mut *self.patterns, [false; 256], Vec::new());
        let mut step = |offset: i64, length: usize, fits: &dyn Fn(u8) -> bool| match side {
            Side::Taken => patterns.byte(fits),
            Side::Ahead => patterns.look(offset, |byte| byte.is_some_and(fits)),
            Side::Behind => patterns.look(offset - length as i64, |byte| byte.is_some_and(fits)),
        };
        for sequence in class
            .iter()
            .flat_map(|range| Utf8Sequences::new(range.start(), range.end()))
        {
            match sequence.as_slice() {
                [only] => narrow[only.start.into()..=only.end.into()].fill(true),
                ranges => wide.push(Vec::from_iter((0..).zip(ranges).map(|(offset, range)| {
                    step(offset, ranges.len(), &|byte| range.matches(byte))
                }))),
            }
        }
        let narrow = step(0, 1, &|byte| narrow[usize::from(byte)]);
        let wide = Vec::from_iter(wide.into_iter().map(|steps| patterns.all(steps)));
        // Most text is ASCII, and is spared the long list.
        let is_wide = patterns.look(-i64::from(side == Side::Behind), |byte| byte > Some(127));
        let wide = [is_wide, patterns.first(wide)];
        let either = [narrow, patterns.all(wide)];
        let pattern = patterns.first(either);
        self.classes.push((class.clone(), side, pattern));
        pattern
    }

    /// `pairs` are what may be so: whether a word's character lies behind, and whether one lies ahead.
    fn word_edge(&mut self, word: &str, pairs: &[(bool, bool)]) -> Result<Pattern, String> {
        let HirKind::Class(Class::Unicode(word)) = parse(word)?.into_kind() else {
            return Err(format!("{word} is no class"));
        };
        let [behind, ahead] = [Side::Behind, Side::Ahead].map(|side| {
            let is_word = self.class(&word, side);
            [self.patterns.not(is_word), is_word]
        });
        let way = |&(is_behind, is_ahead): &(bool, bool)| {
            self.patterns
                .all([behind[usize::from(is_behind)], ahead[usize::from(is_ahead)]])
        };
        let ways = Vec::from_iter(pairs.iter().map(way));
        Ok(self.patterns.first(ways))
    }

    fn line_edge(&mut self, offset: i64, ends: &[u8]) -> Pattern {
        let edge = self
            .patterns
            .look(offset, |byte| byte.is_none_or(|byte| ends.contains(&byte)));
        if ends.len() < 2 {
            return edge;
        }
        let inside_crlf = [(-1, b'\r'), (0, b'\n')]
            .map(|(offset, own)| self.patterns.look(offset, |byte| byte == Some(own)));
        let inside_crlf = self.patterns.all(inside_crlf);
        let both = [edge, self.patterns.not(inside_crlf)];
        self.patterns.all(both)
    }

    fn look(&mut self, look: Look) -> Result<Pattern, String> {
        use Look::*;
        let pairs: &[(bool, bool)] = match look {
            Start => return Ok(self.line_edge(-1, b"")),
            End => return Ok(self.line_edge(0, b"")),
            StartLF => return Ok(self.line_edge(-1, b"\n")),
            EndLF => return Ok(self.line_edge(0, b"\n")),
            StartCRLF => return Ok(self.line_edge(-1, b"\r\n")),
            EndCRLF => return Ok(self.line_edge(0, b"\r\n")),
            WordAscii | WordUnicode => &[(false, true), (true, false)],
            WordAsciiNegate | WordUnicodeNegate => &[(false, false), (true, true)],
            WordStartAscii | WordStartUnicode => &[(false, true)],
            WordEndAscii | WordEndUnicode => &[(true, false)],
            WordStartHalfAscii | WordStartHalfUnicode => &[(false, false), (false, true)],
            WordEndHalfAscii | WordEndHalfUnicode => &[(false, false), (true, false)],
        };
        let is_unicode = regex_syntax::hir::LookSet::singleton(look).contains_word_unicode();
        self.word_edge(if is_unicode { r"\w" } else { "[0-9A-Za-z_]" }, pairs)
    }

    fn state(&mut self) -> usize {
        self.edges.push(Vec::new());
        self.edges.len() - 1
    }

    fn join(&mut self, from: usize, to: usize) {
        let nothing = self.patterns.all([]);
        self.edges[from].extend([nothing, to as i64]);
    }

    fn repeat(&mut self, repetition: &Repetition, from: usize) -> Result<usize, String> {
        let mut at = (0..repetition.min).try_fold(from, |at, _| self.add(&repetition.sub, at))?;
        let end = self.state();
        self.join(at, end);
        if let Some(most) = repetition.max {
            for _ in repetition.min..most {
                at = self.add(&repetition.sub, at)?;
                self.join(at, end);
            }
        } else {
            let after = self.add(&repetition.sub, end)?;
            self.join(after, end);
        }
        Ok(end)
    }

    /// Gives the state in which `hir` has been matched.
    fn add(&mut self, hir: &Hir, from: usize) -> Result<usize, String> {
        let pattern = match hir.kind() {
            HirKind::Empty => return Ok(from),
            HirKind::Capture(group) => return self.add(&group.sub, from),
            HirKind::Concat(parts) => {
                return parts.iter().try_fold(from, |at, part| self.add(part, at));
            }
            HirKind::Repetition(repetition) => return self.repeat(repetition, from),
            HirKind::Alternation(ways) => {
                let end = self.state();
                for way in ways {
                    let after = self.add(way, from)?;
                    self.join(after, end);
                }
                return Ok(end);
            }
            HirKind::Literal(literal) => self.patterns.exactly(&literal.0),
            HirKind::Class(Class::Unicode(class)) => self.class(class, Side::Taken),
            HirKind::Class(Class::Bytes(class)) => self.patterns.byte(|byte| {
                class
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(&byte))
            }),
            HirKind::Look(look) => self.look(*look)?,
        };
        let end = self.state();
        self.edges[from].extend([pattern, end as i64]);
        Ok(end)
    }
}

impl Patterns {
    pub(super) fn regex(&mut self, answer: &[u8]) -> Result<Pattern, String> {
        let hir = parse(loose::pattern(answer)?.as_str())?;
        let mut graph = Graph {
            patterns: self,
            edges: vec![Vec::new(); 2],
            classes: Vec::new(),
        };
        let end = graph.add(&hir, 0)?;
        graph.join(end, 1);
        let edges = graph.edges;
        let states = Vec::from_iter(edges.into_iter().map(|edges| self.all(edges)));
        Ok(self.add(Kind::Graph, states, []))
    }
}
