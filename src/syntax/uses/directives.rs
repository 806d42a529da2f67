//! Takes the preprocessor's lines out of C and C++. The grammars stumble over one in the middle of a
//! statement, over a comment inside a macro, and over prose under `#if 0`.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::tokens::Token;

/// The languages' definitions pass this macro to the compiler.
const JUDGE: &str = "ONLINE_JUDGE";

/// The length of a string or character up to its closing quote, or else to the end of its line.
fn quoted(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\n' => return at,
            b'\\' => at += 2,
            _ if byte == bytes[0] => return at + 1,
            _ => at += 1,
        }
    }
    bytes.len()
}

/// The length of `"tag( … )tag"`.
fn raw_string(rest: &str) -> Option<usize> {
    let open = rest.bytes().take(18).position(|byte| byte == b'(')?;
    let close = format!("){}\"", &rest[1..open]);
    Some(rest.find(&close).map_or(rest.len(), |at| at + close.len()))
}

fn line_comment(rest: &str) -> usize {
    let mut ends = rest.match_indices('\n').map(|(at, _)| at);
    ends.find(|&at| !rest[..at].trim_end_matches('\r').ends_with('\\'))
        .unwrap_or(rest.len())
}

/// The length of what `rest` starts with, and whether that is a token.
fn next_token(rest: &str) -> (usize, bool) {
    let bytes = rest.as_bytes();
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    match bytes {
        [b'/', b'/', ..] => (line_comment(rest), false),
        [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |at| at + 4), false),
        [b'\\', b'\n', ..] => (2, false),
        [b'\\', b'\r', b'\n', ..] | [0xEF, 0xBB, 0xBF, ..] => (3, false),
        [b'"' | b'\'', ..] => (quoted(bytes), true),
        [b':', b':', ..] | [b'-', b'>', ..] | [b'#', b'#', ..] => (2, true),
        [first, ..] if is_letter(*first) => {
            let goes_on = |byte: u8| {
                is_letter(byte) || first.is_ascii_digit() && matches!(byte, b'\'' | b'.')
            };
            let length = rest.bytes().take_while(|&byte| goes_on(byte)).count();
            let (word, after) = rest.split_at(length);
            let is_raw = matches!(word, "R" | "LR" | "uR" | "UR" | "u8R") && after.starts_with('"');
            (
                length + is_raw.then(|| raw_string(after)).flatten().unwrap_or(0),
                true,
            )
        }
        _ => (
            1,
            !rest.starts_with(|first: char| first.is_ascii_whitespace()),
        ),
    }
}

pub struct Directive<'t> {
    bytes: Range<usize>,
    pub name: &'t str,
    pub tokens: Vec<Token<'t>>,
}

pub fn directives(text: &str) -> Vec<Directive<'_>> {
    let (mut all, mut at) = (Vec::<Directive>::new(), 0);
    let (mut starts_line, mut is_inside) = (true, false);
    while at < text.len() {
        let (length, is_token) = next_token(&text[at..]);
        let (offset, word) = (at, &text[at..at + length]);
        at += length;
        if word == "\n" {
            (starts_line, is_inside) = (true, false);
        } else if is_token && starts_line && word == "#" {
            let (bytes, name, tokens) = (offset..at, "", Vec::new());
            all.push(Directive {
                bytes,
                name,
                tokens,
            });
            is_inside = true;
        } else if let Some(last) = all.last_mut().filter(|_| is_token && is_inside) {
            last.bytes.end = at;
            let is_word = word.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && !word.ends_with('"');
            match last.name {
                "" => last.name = word,
                _ => last.tokens.push(Token {
                    text: word,
                    offset,
                    is_word,
                }),
            }
        }
        starts_line &= !is_token;
    }
    all
}

pub struct Macro<'d, 't> {
    pub name: Token<'t>,
    pub parameters: Option<&'d [Token<'t>]>,
    pub body: &'d [Token<'t>],
}

impl Macro<'_, '_> {
    /// It is one word that stands for statements, a loop's head or nothing, and so needs no `;`.
    pub fn stands_alone(&self) -> bool {
        let ends = self.body.first().zip(self.body.last());
        self.parameters.is_none()
            && ends.is_none_or(|(first, last)| {
                last.text == ";" || matches!(first.text, "for" | "while")
            })
    }
}

impl<'t> Directive<'t> {
    pub fn as_macro(&self) -> Option<Macro<'_, 't>> {
        let (&name, rest) = self
            .tokens
            .split_first()
            .filter(|_| self.name == "define")?;
        let opens =
            |token: &Token| token.text == "(" && token.offset == name.offset + name.text.len();
        let close = rest
            .first()
            .filter(|token| opens(token))
            .and_then(|_| rest.iter().position(|token| token.text == ")"));
        Some(Macro {
            name,
            parameters: close.map(|close| &rest[..close]),
            body: &rest[close.map_or(0, |close| close + 1)..],
        })
    }

    pub fn undefines_judge(&self) -> bool {
        self.name == "undef" && self.tokens.first().is_some_and(|name| name.text == JUDGE)
    }

    /// The header that it includes, and whether that stands in angle brackets.
    pub fn as_include(&self, text: &'t str) -> Option<(&'t str, bool)> {
        let first = self
            .tokens
            .first()
            .filter(|_| matches!(self.name, "include" | "include_next" | "import"))?;
        let rest = text[first.offset..self.bytes.end].strip_prefix(['<', '"'])?;
        Some((rest.split(['>', '"']).next()?.trim(), first.text == "<"))
    }
}

/// Whether code is built. In this order, so that the least of two holds for what lies in both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Built {
    No,
    /// Only if a flag of the compiler defines a macro.
    Doubtful,
    Yes,
}

/// For each macro of the program, whether it is only ever defined as 0.
pub type Defined<'t> = HashMap<&'t str, bool>;

/// What a condition means for its own branch, and for those after it.
fn condition(directive: &Directive, defined: &Defined, has_judge: Option<bool>) -> (Built, Built) {
    let mut words: Vec<_> = directive.tokens.iter().map(|token| token.text).collect();
    words.retain(|word| !matches!(*word, "(" | ")"));
    let is_ours = |name: &str| {
        !name.starts_with("__") && !name.starts_with(|first: char| first.is_ascii_digit())
    };
    let unset = |name| is_ours(name) && !defined.contains_key(name);
    let if_judge = |wanted| match has_judge {
        Some(has) if has == wanted => (Built::Yes, Built::No),
        Some(_) => (Built::No, Built::Yes),
        None => (Built::Doubtful, Built::Doubtful),
    };
    match (directive.name, &words[..]) {
        ("else", _) => (Built::Yes, Built::No),
        (_, ["0" | "false"]) => (Built::No, Built::Yes),
        (_, ["1" | "true"]) => (Built::Yes, Built::No),
        ("ifndef" | "elifndef", [JUDGE]) | (_, ["!", "defined", JUDGE] | ["!", JUDGE]) => {
            if_judge(false)
        }
        (_, [JUDGE] | ["defined", JUDGE]) => if_judge(true),
        ("ifndef" | "elifndef", [name]) | (_, ["!", "defined", name] | ["!", name])
            if unset(name) =>
        {
            (Built::Yes, Built::Doubtful)
        }
        ("ifndef" | "elifndef", _) => (Built::Yes, Built::Yes),
        (_, [name] | ["defined", name]) if unset(name) => (Built::Doubtful, Built::Yes),
        ("if" | "elif", [name]) if defined.get(name) == Some(&true) => {
            (Built::Doubtful, Built::Yes)
        }
        _ => (Built::Yes, Built::Yes),
    }
}

/// Whether [`JUDGE`] is defined after a directive that is built, or if not `is_sure` may be.
fn has_judge_after(directive: &Directive, before: Option<bool>, is_sure: bool) -> Option<bool> {
    let after = match directive.as_macro() {
        // As 0 it holds for `#ifdef`, but not for `#if`.
        Some(Macro { name, body, .. }) if name.text == JUDGE => {
            (!matches!(body, [only] if only.text == "0")).then_some(true)
        }
        _ if directive.undefines_judge() => Some(false),
        _ => return before,
    };
    after.filter(|_| is_sure || after == before)
}

/// The text with spaces for its directives and for what is not built, and the directives that hold.
/// `has_judge` is whether [`JUDGE`] is defined at the start, if that is known.
pub fn apply<'t>(
    text: &str,
    all: Vec<Directive<'t>>,
    defined: &Defined,
    mut has_judge: Option<bool>,
    doubts: &mut [bool],
) -> (String, Vec<Directive<'t>>) {
    let (mut code, mut live) = (text.as_bytes().to_vec(), Vec::new());
    // For each open `#if`: how the code round it is built, and how its later branches can be.
    let mut open = Vec::new();
    let (mut built, mut done) = (Built::Yes, 0);
    // The depth of the outermost open `#if` that may go either way.
    let mut undecided = None;
    for directive in all {
        let Range { start, end } = directive.bytes;
        let blank = if built == Built::No { done } else { start };
        code[blank..end]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
        doubts[done..end].fill(built == Built::Doubtful);
        done = end;
        if matches!(directive.name, "if" | "ifdef" | "ifndef") {
            open.push((built, Built::Yes));
        }
        match directive.name {
            "if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else" => {
                let depth = open.len();
                if let Some((outer, later)) = open.last_mut() {
                    let (own, rest) = condition(&directive, defined, has_judge);
                    if own.min(rest) != Built::No {
                        undecided = undecided.or(Some(depth));
                    }
                    built = own.min(*outer).min(*later);
                    *later = rest.min(*later);
                }
            }
            "endif" => {
                built = open.pop().map_or(built, |(outer, _)| outer);
                undecided = undecided.filter(|&depth| depth <= open.len());
            }
            _ if built != Built::No => {
                has_judge = has_judge_after(&directive, has_judge, undecided.is_none());
                live.push(directive);
            }
            _ => {}
        }
    }
    (String::from_utf8_lossy(&code).into_owned(), live)
}

/// The code with spaces for those words. In `FAST_IO sort(a, b);` the grammar would see a declaration.
pub fn without(code: &str, words: &HashSet<&str>) -> String {
    let (mut kept, mut rest) = (String::with_capacity(code.len()), code);
    while !rest.is_empty() {
        let (token, after) = rest.split_at(next_token(rest).0);
        if words.contains(token) {
            kept += &" ".repeat(token.len());
        } else {
            kept += token;
        }
        rest = after;
    }
    kept
}
