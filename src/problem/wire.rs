//! A case as the drivers read it, so that none of them needs a JSON parser.
//!
//! Every scalar is 8 bytes, little-endian. A string is its length and its UTF-8; an array is its
//! length and its items. A case is the interface as a string, how many calls may pass between two
//! flushes, the number of calls, and for each its method's index and its arguments. The interface
//! has the class on its first line, then one method a line: name, result, parameter types and
//! signature, separated by tabs.

use serde_json::Value;

use super::{
    calls::Call,
    interface::{Interface, NON_FINITE, Type},
};

/// Up to here each answer is flushed, which tells in which call a killed program was.
pub const MOST_FLUSHED_CALLS: usize = 20_000;

fn put(wire: &mut Vec<u8>, word: i64) {
    wire.extend(word.to_le_bytes());
}

fn put_text(wire: &mut Vec<u8>, text: &str) {
    put(wire, text.len() as i64);
    wire.extend(text.as_bytes());
}

/// The value has been admitted by its type.
fn put_value(wire: &mut Vec<u8>, kind: &Type, value: &Value) {
    match (kind, value) {
        (Type::Array(inner), Value::Array(items)) => {
            put(wire, items.len() as i64);
            items.iter().for_each(|item| put_value(wire, inner, item));
        }
        (Type::String, Value::String(text)) => put_text(wire, text),
        (Type::Char, Value::String(text)) => put(wire, text.bytes().next().map_or(0, i64::from)),
        (Type::Double, _) => {
            let named = || {
                NON_FINITE
                    .iter()
                    .find(|(word, _)| value == word)
                    .map_or(f64::NAN, |(_, number)| *number)
            };
            wire.extend(value.as_f64().unwrap_or_else(named).to_le_bytes());
        }
        _ => put(
            wire,
            value.as_i64().unwrap_or_else(|| i64::from(value == true)),
        ),
    }
}

pub fn encode(interface: &Interface, calls: &[Call]) -> Vec<u8> {
    let mut header = interface.class.clone();
    for method in &interface.methods {
        let returns = method
            .returns
            .as_ref()
            .map_or("void".into(), Type::to_string);
        let kinds: Vec<String> = method
            .parameters
            .iter()
            .map(|parameter| parameter.kind.to_string())
            .collect();
        header += &format!(
            "\n{}\t{returns}\t{}\t{method}",
            method.name,
            kinds.join(",")
        );
    }
    let mut wire = Vec::new();
    put_text(&mut wire, &header);
    put(
        &mut wire,
        if calls.len() <= MOST_FLUSHED_CALLS {
            1
        } else {
            1000
        },
    );
    put(&mut wire, calls.len() as i64);
    for call in calls {
        put(&mut wire, call.method as i64);
        for (parameter, argument) in interface.methods[call.method]
            .parameters
            .iter()
            .zip(&call.arguments)
        {
            put_value(&mut wire, &parameter.kind, argument);
        }
    }
    wire
}
