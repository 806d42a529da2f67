//! Checks JSON values against an interface's types, and puts them in canonical form, so that equal values have equal
//! text.

use serde_json::{Map, Value};

use super::{Interface, Type};
use crate::{check::values::order, text::shorten};

/// The numbers that JSON cannot express, with the strings that stand for them.
pub const NON_FINITE: [(&str, f64); 3] = [
    ("NaN", f64::NAN),
    ("Infinity", f64::INFINITY),
    ("-Infinity", f64::NEG_INFINITY),
];

fn is_text(kind: &Type) -> bool {
    matches!(kind.bare(), Type::String | Type::Char)
}

/// Converts a JSON object's key into the map key that it stands for: the text itself for a text type, and otherwise the
/// JSON in it.
pub fn key_of(kind: &Type, key: &str) -> Value {
    if is_text(kind) {
        return key.into();
    }
    serde_json::from_str(key).unwrap_or_else(|_| key.into())
}

/// The reverse of [`key_of`]: spells a map key as the key of a JSON object.
fn key_text(kind: &Type, key: &Value) -> String {
    match key {
        Value::String(text) if is_text(kind) => text.clone(),
        _ if is_text(kind) => format!("<{key}, which is not text>"),
        _ => key.to_string(),
    }
}

impl Interface {
    /// Checks that a value has this type, and puts it in canonical form: sets and maps are sorted, and doubles become
    /// floats.
    pub fn admit(&self, kind: &Type, value: &mut Value) -> Result<(), String> {
        let (fits, wanted) = match (kind, &mut *value) {
            (_, Value::Null) if !kind.is_primitive() => return Ok(()),
            (Type::Optional(inner), _) => return self.admit(inner, value),
            (Type::Array(item) | Type::List(item), Value::Array(items)) => {
                return items
                    .iter_mut()
                    .try_for_each(|value| self.admit(item, value));
            }
            (Type::Set(item), Value::Array(items)) => {
                items
                    .iter_mut()
                    .try_for_each(|value| self.admit(item, value))?;
                items.sort_by(order);
                (
                    items
                        .windows(2)
                        .all(|pair| order(&pair[0], &pair[1]).is_ne()),
                    "each item once",
                )
            }
            (Type::Array(_) | Type::List(_) | Type::Set(_), _) => {
                (false, "an array such as [] or [1,2]")
            }
            (Type::Map(key_kind, item), Value::Object(entries)) => {
                let mut pairs = Vec::new();
                for (key, mut value) in std::mem::take(entries) {
                    let mut key = key_of(key_kind, &key);
                    self.admit(key_kind, &mut key)
                        .map_err(|cause| format!("as a key, {cause}"))?;
                    self.admit(item, &mut value)?;
                    pairs.push((key, value));
                }
                let count = pairs.len();
                *entries = object(key_kind, pairs);
                (entries.len() == count, "each key once")
            }
            (Type::Map(..), _) => (false, "an object such as {} or {\"1\":2}"),
            (Type::Record(_), Value::Array(values))
                if values.len() == self.parts_of(kind).len() =>
            {
                return self
                    .parts_of(kind)
                    .iter()
                    .zip(values)
                    .try_for_each(|(part, value)| self.admit(&part.kind, value));
            }
            (Type::Record(_), _) => {
                let names =
                    Vec::from_iter(self.parts_of(kind).iter().map(|part| part.name.as_str()));
                return Err(misfit(
                    kind,
                    value,
                    &format!("the array of its parts, [{}]", names.join(",")),
                ));
            }
            (Type::Int, _) => (
                value.as_i64().is_some_and(|n| i32::try_from(n).is_ok()),
                "a whole number of 32 bits",
            ),
            (Type::Long, _) => (value.is_i64(), "a whole number of 64 bits"),
            (Type::Double, Value::Number(number)) => {
                *value = number.as_f64().into();
                return Ok(());
            }
            (Type::Double, _) => (
                NON_FINITE.iter().any(|(word, _)| value == word),
                "a number such as 0.5",
            ),
            (Type::Boolean, _) => (value.is_boolean(), "true or false"),
            (Type::Char, _) => (
                value.as_str().is_some_and(|text| text.len() == 1),
                "one ASCII character in double quotes",
            ),
            (Type::String, _) => (value.is_string(), "text in double quotes"),
        };
        if fits {
            Ok(())
        } else {
            Err(misfit(kind, value, wanted))
        }
    }

    /// Whether values of this type contain a set or a map, which a driver reports in no fixed order.
    pub fn has_unordered_parts(&self, kind: &Type) -> bool {
        self.reaches(kind, &|inner| matches!(inner, Type::Set(_) | Type::Map(..)))
    }

    /// Puts a value that a driver reported in the canonical form of an `.ans` file. Parts that do not fit the type are
    /// left as they are.
    pub fn tidy(&self, kind: &Type, value: &mut Value) {
        match (kind.bare(), &mut *value) {
            (Type::Double, Value::Number(number)) => *value = number.as_f64().into(),
            (Type::Array(item) | Type::List(item) | Type::Set(item), Value::Array(items)) => {
                items.iter_mut().for_each(|value| self.tidy(item, value));
                if let Type::Set(_) = kind.bare() {
                    items.sort_by(order);
                }
            }
            (Type::Record(_), Value::Array(values)) => {
                self.parts_of(kind)
                    .iter()
                    .zip(values)
                    .for_each(|(part, value)| self.tidy(&part.kind, value));
            }
            // A driver reports a map as `{"":[[key,value],…]}`.
            (Type::Map(key_kind, item), Value::Object(entries)) => {
                let pair = |pair: &mut Value| {
                    let [key, value] = &mut pair.as_array_mut()?[..] else {
                        return None;
                    };
                    self.tidy(key_kind, key);
                    self.tidy(item, value);
                    Some((key.take(), value.take()))
                };
                let reported = entries
                    .get_mut("")
                    .and_then(Value::as_array_mut)
                    .into_iter()
                    .flatten();
                let pairs = Vec::from_iter(reported.filter_map(pair));
                let count = pairs.len();
                *entries = object(key_kind, pairs);
                if entries.len() != count {
                    *value = "<a map with a repeated key>".into();
                }
            }
            _ => {}
        }
    }
}

/// Makes a JSON object of a map's entries, sorted by key.
fn object(key_kind: &Type, mut pairs: Vec<(Value, Value)>) -> Map<String, Value> {
    pairs.sort_by(|a, b| order(&a.0, &b.0));
    pairs
        .into_iter()
        .map(|(key, value)| (key_text(key_kind, &key), value))
        .collect()
}

/// The message for a value that does not have its type.
fn misfit(kind: &Type, value: &Value, wanted: &str) -> String {
    format!(
        "{} is no {kind}; write {wanted}",
        shorten(&value.to_string(), 40)
    )
}
