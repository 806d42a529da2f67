//! A call's answer, in the spelling that the drivers report it in. `problem/wire.rs` has that.

use serde_json::Value;

use super::{Kind, Pattern, Patterns};
use crate::{
    check::{Loose, Rule, Tolerance},
    problem::interface::{Interface, Type, key_of},
};

/// A value as the grader compares it.
enum Piece {
    Text(String),
    Number(f64, Tolerance),
    /// Between brackets, with commas.
    Items {
        is_ordered: bool,
        items: Vec<Piece>,
    },
    /// Of pairs.
    Map(Box<Piece>),
}

fn quoted(text: &str) -> String {
    let escaped = |letter: char| match letter {
        ..' ' | '"' | '\\' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escaped)))
}

/// The value has been admitted by its type.
fn piece(interface: &Interface, kind: &Type, value: &Value, tolerance: Tolerance) -> Piece {
    let inner = |kind: &Type, value: &Value| piece(interface, kind, value, tolerance);
    match (kind.bare(), value) {
        (Type::Double, Value::Number(number)) => {
            Piece::Number(number.as_f64().unwrap_or_default(), tolerance)
        }
        (Type::Array(item) | Type::List(item) | Type::Set(item), Value::Array(items)) => {
            Piece::Items {
                is_ordered: !matches!(kind.bare(), Type::Set(_)),
                items: items.iter().map(|value| inner(item, value)).collect(),
            }
        }
        (Type::Record(_), Value::Array(values)) => Piece::Items {
            is_ordered: true,
            items: interface
                .parts_of(kind)
                .iter()
                .zip(values)
                .map(|(part, value)| inner(&part.kind, value))
                .collect(),
        },
        (Type::Map(key_kind, item), Value::Object(entries)) => {
            let pair = |(key, value): (&String, &Value)| Piece::Items {
                is_ordered: true,
                items: vec![
                    piece(
                        interface,
                        key_kind,
                        &key_of(key_kind, key),
                        Tolerance::default(),
                    ),
                    inner(item, value),
                ],
            };
            Piece::Map(Box::new(Piece::Items {
                is_ordered: false,
                items: entries.iter().map(pair).collect(),
            }))
        }
        (_, Value::String(text)) => Piece::Text(quoted(text)),
        _ => Piece::Text(value.to_string()),
    }
}

impl Piece {
    fn spelled(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number, _) => format!("{number:?}"),
            Self::Items { items, .. } => format!(
                "[{}]",
                Vec::from_iter(items.iter().map(Self::spelled)).join(",")
            ),
            Self::Map(pairs) => format!("{{\"\":{}}}", pairs.spelled()),
        }
    }
}

pub fn as_reported(interface: &Interface, kind: &Type, value: &Value) -> String {
    piece(interface, kind, value, Tolerance::default()).spelled()
}

impl Patterns {
    /// One flat row, so that a long linked list takes no deep recursion to match.
    fn push(&mut self, piece: &Piece, row: &mut Vec<Pattern>) {
        match piece {
            Piece::Text(text) => row.push(self.exactly(text.as_bytes())),
            Piece::Number(number, tolerance) => row.push(self.number(*number, *tolerance)),
            Piece::Map(pairs) => {
                row.push(self.text("{\"\":"));
                self.push(pairs, row);
                row.push(self.text("}"));
            }
            Piece::Items { is_ordered, items } => {
                let ends = [self.text(","), self.look(0, |byte| byte == Some(b']'))];
                let (end, mut each) = (self.first(ends), Vec::new());
                row.push(self.text("["));
                for item in items {
                    let start = row.len();
                    self.push(item, row);
                    row.push(end);
                    each.extend((!is_ordered).then(|| self.all(row.split_off(start))));
                }
                row.extend((!is_ordered).then(|| self.add(Kind::AnyOrder, each, [])));
                row.push(self.text("]"));
            }
        }
    }

    pub fn answer(
        &mut self,
        interface: &Interface,
        rule: Rule,
        kind: &Type,
        value: &Value,
    ) -> Pattern {
        let tolerance = if let Rule::Tokens(tokens) = rule {
            tokens.tolerance
        } else {
            Tolerance::default()
        };
        let (mut whole, mut row) = (piece(interface, kind, value, tolerance), Vec::new());
        if let Piece::Items { is_ordered, .. } = &mut whole {
            *is_ordered &= rule != Rule::Loose(Loose::Unordered) || kind.item().is_none();
        }
        self.push(&whole, &mut row);
        self.all(row)
    }

    /// The report of a call that threw one of these classes; of any, if there are none. A class also goes by its last parts.
    pub fn thrown(&mut self, names: &[String]) -> Pattern {
        let ways = Vec::from_iter(names.iter().map(String::as_str).chain(["*"]).map(|name| {
            let mut parts =
                vec![self.look(-1, |byte| byte.is_some_and(|byte| b"! .:$".contains(&byte)))];
            parts.extend(name.bytes().map(|letter| {
                self.byte(|byte| {
                    byte == letter || [byte, letter].iter().all(|sign| b".$".contains(sign))
                })
            }));
            parts.push(self.look(0, |byte| byte.is_none_or(|byte| byte == b' ')));
            self.all(parts)
        }));
        let named = self.first(ways);
        let parts = [
            self.text("!"),
            if names.is_empty() {
                self.rest()
            } else {
                self.holding(named)
            },
        ];
        self.all(parts)
    }
}
