//! A case as the drivers read it, so that none of them needs a JSON parser, and what they report.
//!
//! Every word is 8 bytes, little-endian, and `null` is the word -1. A primitive is a word. A string is its length and
//! its UTF-8; an array, a list or a set is its length and its items; a map is its length, then key and value in turn. A
//! boxed value or a record is the word 0, then its content.
//!
//! A case is the interface as a string, how many calls may pass between two flushes, the number of calls, and the
//! calls. Each is a word, which is four times its method's index plus 2 if it prints and 1 if it must throw, and its
//! arguments. The interface has the class on its first line, then a line of tab-separated fields for each record (`R`,
//! its name, each part's name and type) and each method (`M`, its spellings, its signature, its result, its parameters).
//!
//! A driver reports one line for each call on descriptor 3: the JSON of each `inout` and a tab, then that of the result;
//! or `!` and the names of the classes of what was thrown, with `*` for any. Round a call that prints, it prints a mark.
//! A zero byte ends the report.

use serde_json::Value;

use super::{
    calls::Call,
    content::ContentWriter,
    interface::{Interface, NON_FINITE, Type, ValuePart, key_of},
};

/// Up to this many calls, the driver flushes after each one, which shows in which call a killed program was.
pub const MAX_FLUSHED_CALLS: usize = 20_000;

/// What a driver prints before and after a call whose output is an answer.
pub const PRINT_MARK: &str = "\u{1}\u{2}\u{1}";

/// Encodes a type in prefix form, which a driver reads letter by letter.
fn type_code(kind: &Type) -> String {
    match kind {
        Type::Int => "i".into(),
        Type::Long => "l".into(),
        Type::Double => "d".into(),
        Type::Boolean => "b".into(),
        Type::Char => "c".into(),
        Type::String => "s".into(),
        Type::Array(item) => format!("[{}", type_code(item)),
        Type::List(item) => format!("L{}", type_code(item)),
        Type::Set(item) => format!("S{}", type_code(item)),
        Type::Map(key, value) => format!("M{}{}", type_code(key), type_code(value)),
        Type::Optional(inner) => format!("?{}", type_code(inner)),
        Type::Record(name) => format!("R{name};"),
    }
}

/// Encodes the interface as the text that a case starts with.
fn header(interface: &Interface) -> String {
    let mut header = interface.class.clone().unwrap_or_default();
    for record in &interface.records {
        header += &format!("\nR\t{}", record.name);
        header.extend(
            record
                .parts
                .iter()
                .map(|part| format!("\t{}\t{}", part.name, type_code(&part.kind))),
        );
    }
    for method in &interface.methods {
        let returns = method.returns.as_ref().map_or("v".into(), type_code);
        header += &format!("\nM\t{}\t{method}\t{returns}", method.spellings().join(" "));
        for parameter in &method.parameters {
            header += &format!(
                "\t{}{}",
                if parameter.is_inout { "&" } else { "" },
                type_code(&parameter.kind)
            );
        }
    }
    header
}

/// Encodes what comes before the calls: the interface, the flush interval and the number of calls.
pub fn head(interface: &Interface, calls: usize) -> Vec<u8> {
    let header = header(interface);
    let flush_every = if calls <= MAX_FLUSHED_CALLS { 1 } else { 1000 };
    let [length, flush_every, calls] =
        [header.len(), flush_every, calls].map(|word| (word as u64).to_le_bytes());
    [&length, header.as_bytes(), &flush_every, &calls].concat()
}

/// Encodes calls in the format that this module describes.
pub struct Wire<'w> {
    interface: &'w Interface,
    pub bytes: ContentWriter<'w>,
}

impl<'w> Wire<'w> {
    pub fn new(interface: &'w Interface, bytes: ContentWriter<'w>) -> Self {
        Self { interface, bytes }
    }

    /// Writes the word that starts a call. Its arguments must follow through [`Self::value_part`].
    pub fn call(&mut self, call: &Call<&str>) {
        let prints = self.interface.methods[call.method].prints;
        self.word(
            call.method as i64 * 4 + i64::from(prints) * 2 + i64::from(call.throws.is_some()),
        );
    }

    /// Writes one part of an argument.
    pub fn value_part(&mut self, value_part: &ValuePart) {
        match *value_part {
            ValuePart::Start(Type::Record(_), _) => self.word(0),
            ValuePart::Start(_, items) => self.word(items as i64),
            ValuePart::Between | ValuePart::End => {}
            ValuePart::Whole(kind, value) => self.value(kind, value),
        }
    }

    fn word(&mut self, word: i64) {
        self.bytes.put(&word.to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.word(text.len() as i64);
        self.bytes.put(text.as_bytes());
    }

    /// Writes a value, which must already have been checked against its type.
    fn value(&mut self, kind: &Type, value: &Value) {
        match (kind, value) {
            (_, Value::Null) => self.word(-1),
            (Type::Optional(inner), _) => {
                self.word(0);
                self.value(inner, value);
            }
            (Type::Array(item) | Type::List(item) | Type::Set(item), Value::Array(items)) => {
                self.word(items.len() as i64);
                items.iter().for_each(|value| self.value(item, value));
            }
            (Type::Map(key_kind, item), Value::Object(entries)) => {
                self.word(entries.len() as i64);
                for (key, value) in entries {
                    self.value(key_kind, &key_of(key_kind, key));
                    self.value(item, value);
                }
            }
            (Type::Record(_), Value::Array(values)) => {
                self.word(0);
                self.interface
                    .parts_of(kind)
                    .iter()
                    .zip(values)
                    .for_each(|(part, value)| self.value(&part.kind, value));
            }
            (Type::String, Value::String(text)) => self.text(text),
            (Type::Char, Value::String(text)) => {
                self.word(text.bytes().next().map_or(0, i64::from))
            }
            (Type::Double, _) => {
                let named = || {
                    NON_FINITE
                        .iter()
                        .find(|(word, _)| value == word)
                        .map_or(f64::NAN, |(_, number)| *number)
                };
                self.bytes
                    .put(&value.as_f64().unwrap_or_else(named).to_le_bytes());
            }
            _ => self.word(value.as_i64().unwrap_or_else(|| i64::from(value == true))),
        }
    }
}
