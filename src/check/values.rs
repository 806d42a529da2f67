//! Parses and compares the JSON values that calls take and return.
//!
//! A student's code makes some of these values, so they may be very deep or very long. Depth is capped before parsing,
//! and a long array is compared item by item without being held whole.

use std::cmp::Ordering;

use serde::Deserialize;
use serde_json::{Deserializer, Value, de::StrRead, value::RawValue};

use super::Tolerance;
use crate::text::shorten;

/// The deepest nesting that a value may have, which bounds every recursion over one. The drivers stop at the same
/// depth.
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

/// Makes a JSON reader for a text, unless the text is nested too deeply.
pub fn reader(text: &str) -> Option<Deserializer<StrRead<'_>>> {
    let mut reader = Deserializer::from_str(text);
    reader.disable_recursion_limit();
    (!is_too_deep(text)).then_some(reader)
}

/// Parses a text that holds exactly one JSON value.
pub fn parse(text: &[u8]) -> Option<Value> {
    let mut reader = reader(str::from_utf8(text).ok()?)?;
    let value = Value::deserialize(&mut reader).ok()?;
    reader.end().is_ok().then_some(value)
}

/// As [`parse`], for well-formed JSON from a case file. The error tells the staff what to change.
pub fn read(text: &str) -> Result<Value, String> {
    parse(text.as_bytes()).ok_or_else(|| {
        let text = shorten(text, 40);
        format!(
            "`{text}` has a number that is too large or half of a \\u pair; write another value"
        )
    })
}

/// Whether a text is well-formed JSON. It checks the syntax alone, and builds no value.
pub fn is_json(text: &str) -> bool {
    !is_too_deep(text) && serde_json::from_str::<&RawValue>(text).is_ok()
}

/// How many levels of arrays may be taken item by item. Each level costs a pass over the text.
pub const MAX_SPLITS: usize = 32;

/// Whether a value is long enough to be taken item by item. Unit tests use a tiny threshold, to exercise that path.
pub fn is_long(text: &str) -> bool {
    text.len() > if cfg!(test) { 8 } else { 64 << 10 }
}

/// Returns the text of each item of an array, or `None` for any other value. `json` must be well-formed.
pub fn items(json: &str) -> Option<impl Iterator<Item = &str> + Clone> {
    let mut rest = json.strip_prefix('[')?;
    Some(std::iter::from_fn(move || {
        let mut stream = Deserializer::from_str(rest).into_iter::<&RawValue>();
        let item = stream.next()?.ok()?.get();
        rest = rest[stream.byte_offset()..].trim_start().get(1..)?;
        Some(item)
    }))
}

/// A total order on values, for sorting before an unordered comparison. Numbers are ordered by their value.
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

/// As [`are_same`], for values that are still JSON text. Malformed text equals nothing.
pub fn texts_are_same(wanted: &[u8], given: &[u8], tolerance: Tolerance) -> bool {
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
        .is_some_and(|(wanted, given)| within(MAX_SPLITS, wanted, given, tolerance))
}

/// Whether two values are equal. The tolerance applies to doubles alone, so whole numbers and text must be exact.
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
