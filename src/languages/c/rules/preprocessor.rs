//! Rewrites C and C++ so that the grammars can read it, and keeps each token on its line. They stumble over a
//! directive in the middle of a statement and over prose under `#if 0`, and they do not parse a macro's body.
//!
//! No macro is expanded. Each `#include` and `#define` becomes a piece of its own, a macro as a function of the type
//! `__macro`.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;

use super::conditions::{Built, Conditions, JUDGE};
use crate::rules::Code;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"//(?:\\\r?\n|[^\n])*",
        r"/\*(?s:.*?)(?:\*/|\z)",
        r#"(?:u8|[LuU])?R"[^(\s"]*\((?s:.*?)\)[^"\s()]*""#,
        r#""(?:\\\r?\n|\\.|[^"\n])*"?"#,
        r"'(?:\\.|[^'\n])*'?",
        r"[0-9][0-9A-Za-z_.']*",
        r"[0-9A-Za-z_]+",
        r"\\\r?\n",
        r"(?s:.)",
    ];
    Regex::new(&kinds.join("|")).expect("the pattern is valid")
});

fn is_blank(token: &str) -> bool {
    let is_comment = token.starts_with("//") || token.starts_with("/*");
    is_comment
        || token
            .trim_start_matches(['\\', '\u{feff}'])
            .trim()
            .is_empty()
}

/// A line with those that continue it.
struct Line<'t> {
    tokens: Vec<&'t str>,
    /// The tokens that are no space or comment.
    words: Vec<&'t str>,
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let tokens = Vec::from_iter(TOKEN.find_iter(text).map(|token| token.as_str()));
    let lines = tokens
        .split_inclusive(|token| *token == "\n")
        .map(|tokens| Line {
            tokens: tokens.to_vec(),
            words: tokens
                .iter()
                .copied()
                .filter(|token| !is_blank(token))
                .collect(),
        });
    lines.collect()
}

/// A `#define`.
struct Macro<'l, 't> {
    name: &'t str,
    parameters: Option<&'l [&'t str]>,
    body: &'l [&'t str],
}

/// How the uses of a macro must be rewritten to parse as what they are.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Expression,
    /// One word for whole statements or for nothing, as in `FAST_IO sort(a, b);`.
    Statements,
    /// The head of a loop, as in `rep(i, n) puts(s);`. It declares its first argument.
    LoopHead,
    /// Two arguments, as in `sort(all(v))`.
    Pair,
}

impl<'l, 't> Macro<'l, 't> {
    fn read(line: &'l Line<'t>) -> Option<Self> {
        let ["#", "define", name, ..] = line.words[..] else {
            return None;
        };
        let rest = &line.tokens[line.tokens.iter().position(|token| *token == name)? + 1..];
        let close = rest.iter().position(|token| *token == ")");
        Some(match (rest.first(), close) {
            (Some(&"("), Some(close)) => Self {
                name,
                parameters: Some(&rest[1..close]),
                body: &rest[close + 1..],
            },
            _ => Self {
                name,
                parameters: None,
                body: rest,
            },
        })
    }

    fn shape(&self) -> Shape {
        let words = Vec::from_iter(self.body.iter().copied().filter(|token| !is_blank(token)));
        let (mut depth, mut has_comma) = (0, false);
        for word in &words {
            match *word {
                "(" | "{" | "[" | "<" => depth += 1,
                ")" | "}" | "]" | ">" => depth -= 1,
                "," => has_comma |= depth == 0,
                _ => {}
            }
        }
        match (self.parameters, &words[..]) {
            (None, [] | [.., ";"] | ["for" | "while", ..]) => Shape::Statements,
            (Some(_), ["for", ..]) => Shape::LoopHead,
            (Some(_), [_, .., ")"]) if has_comma => Shape::Pair,
            _ => Shape::Expression,
        }
    }

    fn as_function(&self, shapes: &HashMap<&str, Shape>) -> String {
        let names = self
            .parameters
            .unwrap_or_default()
            .iter()
            .filter(|token| is_name(token));
        let parameters = Vec::from_iter(names.map(|name| format!("__macro {name}"))).join(", ");
        let body = self.body.iter().filter(|token| **token != "#");
        let body = rewrite(
            &Vec::from_iter(body.map(|token| token.trim_start_matches('\\'))),
            shapes,
        );
        let end = if body.trim_end().ends_with(';') {
            ""
        } else {
            ";"
        };
        format!(
            "__macro {}({parameters}) {{ {} {end}}}",
            self.name,
            body.trim_end()
        )
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// Joins the tokens, with each use of a macro in a form that parses. Of a comment only its line breaks are kept.
fn rewrite(tokens: &[&str], shapes: &HashMap<&str, Shape>) -> String {
    let (mut text, mut depth, mut loop_depth) = (String::new(), 0, None);
    for (at, &token) in tokens.iter().enumerate() {
        let mut next = tokens[at + 1..]
            .iter()
            .copied()
            .filter(|token| !is_blank(token));
        match shapes.get(token) {
            Some(Shape::Statements) => continue,
            Some(Shape::Pair) if next.next() == Some("(") => text += "__part, ",
            Some(Shape::LoopHead) if next.next() == Some("(") => {
                let variable = next.next().filter(|token| is_name(token));
                text += &variable.map_or("for (; ".into(), |name| format!("for (__macro {name}; "));
                loop_depth = Some(depth);
            }
            _ => {}
        }
        text += &if token.len() > 1 && is_blank(token) {
            " ".to_owned() + &line_breaks(&[token])
        } else {
            token.into()
        };
        depth += i64::from(token == "(") - i64::from(token == ")");
        if token == ")" && loop_depth.take_if(|outer| *outer == depth).is_some() {
            text += ";)";
        }
    }
    text
}

/// A prototype whose parameters are the names that are given to macros, since a macro may declare those.
fn macro_arguments(tokens: &[&str], shapes: &HashMap<&str, Shape>) -> String {
    let words = Vec::from_iter(tokens.iter().copied().filter(|token| !is_blank(token)));
    let lists = words.split_inclusive(|word| matches!(*word, "(" | ")"));
    let lists = lists.clone().zip(lists.skip(1));
    let after_macros =
        lists.filter(|(before, _)| matches!(before, [.., name, "("] if shapes.contains_key(name)));
    let arguments = after_macros.flat_map(|(_, list)| list.split_inclusive(|word| *word == ","));
    let parameters = arguments.filter_map(|argument| match argument {
        [name, "," | ")"] if is_name(name) => Some(format!("__macro {name}")),
        _ => None,
    });
    format!(
        "__macro __arguments({});",
        Vec::from_iter(parameters).join(", ")
    )
}

fn line_breaks(tokens: &[&str]) -> String {
    tokens
        .iter()
        .flat_map(|token| token.matches('\n'))
        .collect()
}

fn file_code(lines: &[Line], mut conditions: Conditions, shapes: &HashMap<&str, Shape>) -> Code {
    let (mut code, mut kept, mut number) = (Code::default(), Vec::new(), 0);
    for line in lines {
        let breaks = line_breaks(&line.tokens).len();
        let is_directive = line.words.first() == Some(&"#");
        if is_directive {
            conditions.follow(&line.words[1..]);
        }
        let built = conditions.built();
        if built == Built::Doubtful {
            code.doubtful_lines.extend(number..number + breaks.max(1));
        }
        if built != Built::No && !is_directive {
            kept.extend(&line.tokens);
        } else {
            kept.extend(std::iter::repeat_n("\n", breaks));
        }
        match (built, Macro::read(line), &line.words[..]) {
            (Built::No, ..) => {}
            (_, Some(defined), _) => code.pieces.push((number, defined.as_function(shapes))),
            (_, _, ["#", "include" | "include_next" | "import", path @ ..]) => {
                code.pieces
                    .push((number, format!("#include {}\n", path.concat())));
            }
            _ => {}
        }
        number += breaks;
    }
    code.pieces.push((0, rewrite(&kept, shapes)));
    code.pieces.push((0, macro_arguments(&kept, shapes)));
    code
}

/// The code of each of a program's files. A macro of one file is taken to be known in all.
pub fn prepare(texts: &[&str]) -> Vec<Code> {
    let files = Vec::from_iter(texts.iter().map(|text| lines(text)));
    let (mut shapes, mut is_zero) = (HashMap::new(), HashMap::new());
    for defined in files.iter().flatten().filter_map(Macro::read) {
        let shape = shapes.entry(defined.name).or_insert(defined.shape());
        if *shape != defined.shape() {
            *shape = Shape::Expression;
        }
        *is_zero.entry(defined.name).or_insert(true) &= defined.body.concat().trim() == "0";
    }
    let undefines_judge =
        |lines: &Vec<Line>| lines.iter().any(|line| line.words == ["#", "undef", JUDGE]);
    let undefining = files.iter().filter(|lines| undefines_judge(lines)).count();
    let code = files.iter().map(|lines| {
        let is_undefined_elsewhere = undefining > usize::from(undefines_judge(lines));
        file_code(
            lines,
            Conditions::new(&is_zero, is_undefined_elsewhere),
            &shapes,
        )
    });
    code.collect()
}
