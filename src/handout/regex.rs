//! Translates an answer of the `regex` checker into the syntax that backtracking engines share.
//!
//! Engines disagree on flags, on classes such as `\w` and on anchors, so all of those are spelled out.

use regex_syntax::{
    ParserBuilder,
    hir::{Class, Hir, HirKind, Look},
};

use crate::check::loose;

fn parse(source: &str) -> Option<Hir> {
    let mut parser = ParserBuilder::new().utf8(false).multi_line(true).build();
    parser.parse(source).ok()
}

fn escaped(letter: char) -> String {
    let backslash = if letter.is_ascii_punctuation() {
        "\\"
    } else {
        ""
    };
    format!("{backslash}{letter}")
}

fn spell_anchor(look: Look) -> Option<String> {
    let word = || spell(&parse(r"\w")?);
    Some(match look {
        Look::Start => r"(?<![\s\S])".into(),
        Look::End => r"(?![\s\S])".into(),
        Look::StartLF => r"(?<![^\n])".into(),
        Look::EndLF => r"(?![^\n])".into(),
        Look::WordUnicode => format!("(?:(?<={0})(?!{0})|(?<!{0})(?={0}))", word()?),
        Look::WordUnicodeNegate => format!("(?!{})", spell_anchor(Look::WordUnicode)?),
        _ => return None,
    })
}

fn spell(pattern: &Hir) -> Option<String> {
    let spell_all = |parts: &[Hir]| parts.iter().map(spell).collect::<Option<Vec<_>>>();
    Some(match pattern.kind() {
        HirKind::Empty => String::new(),
        HirKind::Literal(text) => str::from_utf8(&text.0).ok()?.chars().map(escaped).collect(),
        HirKind::Class(class) if class.is_empty() => "(?!)".into(),
        HirKind::Class(Class::Bytes(class)) => {
            spell(&Hir::class(Class::Unicode(class.to_unicode_class()?)))?
        }
        HirKind::Class(Class::Unicode(class)) => {
            let ranges = class.iter();
            let ranges = ranges.map(|own| escaped(own.start()) + "-" + &escaped(own.end()));
            format!("[{}]", String::from_iter(ranges))
        }
        HirKind::Look(look) => spell_anchor(*look)?,
        HirKind::Repetition(repeat) => {
            let most = repeat.max.map(|most| most.to_string()).unwrap_or_default();
            format!("(?:{}){{{},{most}}}", spell(&repeat.sub)?, repeat.min)
        }
        HirKind::Capture(group) => spell(&group.sub)?,
        HirKind::Concat(parts) => spell_all(parts)?.concat(),
        HirKind::Alternation(parts) => format!("(?:{})", spell_all(parts)?.join("|")),
    })
}

/// Returns `None` for an answer that matches raw bytes or has a rare anchor.
pub fn translate(answer: &[u8]) -> Option<String> {
    spell(&parse(loose::pattern(answer).ok()?.as_str())?)
}
