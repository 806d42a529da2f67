//! The JSON values that calls take and give.

use std::cmp::Ordering;

use serde::Deserialize;
use serde_json::{Deserializer, Value, de::StrRead, value::RawValue};

use super::Tolerance;
use crate::text::shorten;

/// It bounds every recursion over a value. The drivers stop at the same depth.
pub const MAX_DEPTH: usize = 1000;

pub fn is_too_deep(text: &str) -> bool {
    let (mut depth, mut is_quoted, mut is_escaped) = (0usize, false, false);
    text.len() > MAX_DEPTH
        && text.bytes().any(|byte| {
            match byte {
                b'"' if !is_escaped => is_quoted = !is_quoted,
                b'[' | b'{' if !is_quoted => depth += 1,
                b']' | b'}' if !is_quoted => depth = depth.saturating_sub(1),
                _ => {}
            }
            is_escaped = byte == b'\\' && !is_escaped;
            depth > MAX_DEPTH
        })
}

/// `None` where the text is too deep.
pub fn reader(text: &str) -> Option<Deserializer<StrRead<'_>>> {
    let mut reader = Deserializer::from_str(text);
    reader.disable_recursion_limit();
    (!is_too_deep(text)).then_some(reader)
}

pub fn parse(text: &[u8]) -> Option<Value> {
    let mut reader = reader(str::from_utf8(text).ok()?)?;
    let value = Value::deserialize(&mut reader).ok()?;
    reader.end().is_ok().then_some(value)
}

pub fn read(text: &str) -> Result<Value, String> {
    parse(text.as_bytes()).ok_or_else(|| {
        let text = shorten(text, 40);
        format!(
            "`{text}` has a number that is too large or half of a \\u pair; write another value"
        )
    })
}

/// By its form alone, and without holding its value.
pub fn is_json(text: &str) -> bool {
    !is_too_deep(text) && serde_json::from_str::<&RawValue>(text).is_ok()
}

/// Each level that is taken item by item costs a pass over the text.
pub const MOST_SPLITS: usize = 32;

/// Whether a value is to be taken item by item. Unit tests take nearly all so.
pub fn is_long(text: &str) -> bool {
    text.len() > if cfg!(test) { 8 } else { 64 << 10 }
}

/// The texts of an array's items. `json` is known to be sound.
pub fn items(json: &str) -> Option<impl Iterator<Item = &str> + Clone> {
    let mut rest = json.strip_prefix('[')?;
    Some(std::iter::from_fn(move || {
        let mut stream = Deserializer::from_str(rest).into_iter::<&RawValue>();
        let item = stream.next()?.ok()?.get();
        rest = rest[stream.byte_offset()..].trim_start().get(1..)?;
        Some(item)
    }))
}

/// A total order, in which numbers go by their size.
pub fn order(a: &Value, b: &Value) -> Ordering {
    let rank = |value: &Value| {
        [
            value.is_boolean(),
            value.is_number(),
            value.is_string(),
            value.is_array(),
            value.is_object(),
        ]
    };
    match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Number(a), Value::Number(b)) => {
            // Adding zero makes -0.0 a plain one.
            let size = |number: &serde_json::Number| number.as_f64().unwrap_or_default() + 0.0;
            size(a)
                .total_cmp(&size(b))
                .then(a.as_i64().cmp(&b.as_i64()))
        }
        (Value::String(a), Value::String(b)) => a.cmp(b),
        (Value::Array(a), Value::Array(b)) => a
            .iter()
            .zip(b)
            .map(|(a, b)| order(a, b))
            .find(|order| order.is_ne())
            .unwrap_or(a.len().cmp(&b.len())),
        (Value::Object(_), Value::Object(_)) => a.to_string().cmp(&b.to_string()),
        _ => rank(a).cmp(&rank(b)),
    }
}

/// As [`are_same`], for texts.
pub fn read_the_same(wanted: &[u8], given: &[u8], tolerance: Tolerance) -> bool {
    fn within(splits: usize, wanted: &str, given: &str, tolerance: Tolerance) -> bool {
        let may_split = splits > 0 && (is_long(wanted) || is_long(given));
        match (items(wanted), items(given)) {
            _ if wanted == given => true,
            (Some(mut wanted), Some(mut given)) if may_split => {
                let is_met = |wanted| {
                    let given = given.next();
                    given.is_some_and(|given| within(splits - 1, wanted, given, tolerance))
                };
                wanted.all(is_met) && given.next().is_none()
            }
            (Some(_), None) | (None, Some(_)) => false,
            _ => parse(wanted.as_bytes())
                .zip(parse(given.as_bytes()))
                .is_some_and(|(wanted, given)| are_same(&wanted, &given, tolerance)),
        }
    }
    let [wanted, given] = [wanted, given].map(|text| {
        str::from_utf8(text.trim_ascii())
            .ok()
            .filter(|text| is_json(text))
    });
    wanted
        .zip(given)
        .is_some_and(|(wanted, given)| within(MOST_SPLITS, wanted, given, tolerance))
}

/// The tolerance applies to doubles alone: whole numbers and text are exact.
pub fn are_same(wanted: &Value, given: &Value, tolerance: Tolerance) -> bool {
    match (wanted, given) {
        (Value::Array(wanted), Value::Array(given)) => {
            wanted.len() == given.len()
                && wanted
                    .iter()
                    .zip(given)
                    .all(|(wanted, given)| are_same(wanted, given, tolerance))
        }
        (Value::Object(wanted), Value::Object(given)) => {
            wanted.len() == given.len()
                && wanted.iter().all(|(key, wanted)| {
                    given
                        .get(key)
                        .is_some_and(|given| are_same(wanted, given, tolerance))
                })
        }
        (Value::Number(wanted), Value::Number(given)) if wanted.is_f64() => wanted
            .as_f64()
            .zip(given.as_f64())
            .is_some_and(|(wanted, given)| tolerance.accepts(wanted, given)),
        _ => wanted == given,
    }
}
