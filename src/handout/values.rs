//! Spells a call's answer for a self-check, so that the check can compare values without knowing their types.
//!
//! The spelling is that of the drivers, which `problem/wire.rs` describes, with three additions. Items that may come
//! in any order stand between `<` and `>`. A double has `~` before it, or `=` if it is a key and so has no tolerance.

use serde_json::Value;

use crate::{
    check::{Loose, Rule, Tolerance},
    problem::interface::{Interface, Type, key_of},
};

/// The three spellings that a value may be wanted in.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// As a driver reports it.
    Reported,
    Pattern,
    KeyPattern,
}

/// Spells the answers of one sample.
pub struct Speller<'s> {
    interface: &'s Interface,
    rule: Rule,
    /// The doubles met so far.
    doubles: Vec<f64>,
    /// Whether a set had doubles so close that pairing its items could give another verdict than sorting them.
    pub is_ambiguous: bool,
}

fn quoted(text: &str) -> String {
    let escaped = |letter: char| match letter {
        ..' ' | '"' | '\\' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}

fn bracketed(items: &[String], is_unordered: bool, style: Style) -> String {
    match is_unordered && style != Style::Reported {
        true => format!("<{}>", items.join(",")),
        false => format!("[{}]", items.join(",")),
    }
}

/// Whether some number could be accepted in place of two of these.
fn overlap(doubles: &mut [f64], tolerance: Tolerance) -> bool {
    let wider = Tolerance {
        absolute: tolerance.absolute.map(|bound| 3.0 * bound),
        relative: tolerance.relative.map(|bound| 3.0 * bound),
    };
    doubles.sort_by(f64::total_cmp);
    let mut pairs = doubles.windows(2);
    pairs.any(|pair| wider.accepts(pair[0], pair[1]) || wider.accepts(pair[1], pair[0]))
}

impl<'s> Speller<'s> {
    pub fn new(interface: &'s Interface, rule: Rule) -> Self {
        Self {
            interface,
            rule,
            doubles: Vec::new(),
            is_ambiguous: false,
        }
    }

    /// The answer as a check compares it, and as a driver would report it.
    pub fn spell_answer(&mut self, kind: &Type, value: &Value) -> [String; 2] {
        let is_unordered = self.rule == Rule::Loose(Loose::Unordered) && kind.item().is_some();
        let mut pattern = self.spell(kind, value, Style::Pattern);
        if is_unordered && pattern.starts_with('[') {
            pattern = format!("<{}>", &pattern[1..pattern.len() - 1]);
        }
        [pattern, self.spell(kind, value, Style::Reported)]
    }

    fn spell(&mut self, kind: &Type, value: &Value, style: Style) -> String {
        let mut items = Vec::new();
        match (kind.bare(), value) {
            (Type::Double, Value::Number(number)) => {
                let number = number.as_f64().unwrap_or_default();
                self.doubles.push(number);
                match style {
                    Style::Reported => format!("{number:?}"),
                    Style::Pattern => format!("~{number:?}"),
                    Style::KeyPattern => format!("={number:?}"),
                }
            }
            (Type::Array(item) | Type::List(item) | Type::Set(item), Value::Array(values)) => {
                let (start, is_set) = (self.doubles.len(), matches!(kind.bare(), Type::Set(_)));
                items.extend(values.iter().map(|value| self.spell(item, value, style)));
                if let Rule::Tokens(tokens) = self.rule
                    && tokens.tolerance != Tolerance::default()
                    && is_set
                    && items.len() > 1
                {
                    self.is_ambiguous |= overlap(&mut self.doubles[start..], tokens.tolerance);
                }
                bracketed(&items, is_set, style)
            }
            (Type::Record(_), Value::Array(values)) => {
                let parts = self.interface.parts_of(kind).iter().zip(values);
                items.extend(parts.map(|(part, value)| self.spell(&part.kind, value, style)));
                bracketed(&items, false, style)
            }
            (Type::Map(key_kind, item), Value::Object(entries)) => {
                let key_style = match style {
                    Style::Reported => style,
                    _ => Style::KeyPattern,
                };
                for (key, value) in entries {
                    let key = self.spell(key_kind, &key_of(key_kind, key), key_style);
                    items.push(format!("[{key},{}]", self.spell(item, value, style)));
                }
                format!("{{\"\":{}}}", bracketed(&items, true, style))
            }
            (_, Value::String(text)) => quoted(text),
            _ => value.to_string(),
        }
    }
}
