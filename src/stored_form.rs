//! The text that a value is turned into before it goes into a hash that reports store.
//!
//! A later release compares its own hashes with those in `class.json`, to tell whether the grades are up to date. So
//! this text is a part of report format 1, and is spelled out here instead of being derived from the names in the code.
//! A new setting may add to it only where the setting is used. Any other change needs a new report format.

use std::{collections::BTreeMap, fmt::Display, path::PathBuf, time::Duration};

use jiff::Timestamp;

/// A value with a text that stays the same in every release.
pub trait StoredForm {
    fn stored_form(&self) -> String;
}

fn joined(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts).join(", ")
}

/// `Name { field: value, … }`
pub fn record(name: &str, fields: &[(&str, &dyn StoredForm)]) -> String {
    let fields = fields
        .iter()
        .map(|(field, value)| format!("{field}: {}", value.stored_form()));
    format!("{name} {{ {} }}", joined(fields))
}

/// `Name(value, …)`
pub fn variant(name: &str, values: &[&dyn StoredForm]) -> String {
    let values = values.iter().map(|value| value.stored_form());
    format!("{name}({})", joined(values))
}

/// Marks the types whose stored form is their usual spelling.
trait Plain: Display {}
impl Plain for bool {}
impl Plain for u8 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}
impl Plain for i32 {}
impl Plain for Timestamp {}

impl<T: Plain> StoredForm for T {
    fn stored_form(&self) -> String {
        self.to_string()
    }
}

impl StoredForm for f64 {
    fn stored_form(&self) -> String {
        if *self != 0.0 && !(1e-4..1e16).contains(&self.abs()) {
            format!("{self:e}")
        } else if self.fract() == 0.0 {
            format!("{self}.0")
        } else {
            self.to_string()
        }
    }
}

impl StoredForm for Duration {
    fn stored_form(&self) -> String {
        let nanos = self.as_nanos();
        let units = [(9, "s"), (6, "ms"), (3, "µs")];
        let fits = |&(digits, _): &(u32, &str)| nanos >= 10u128.pow(digits);
        let (digits, unit) = units.into_iter().find(fits).unwrap_or((0, "ns"));
        let (whole, rest) = (nanos / 10u128.pow(digits), nanos % 10u128.pow(digits));
        let fraction = format!(".{rest:0width$}", width = digits as usize);
        format!("{whole}{}{unit}", fraction.trim_end_matches(['0', '.']))
    }
}

impl StoredForm for &str {
    fn stored_form(&self) -> String {
        let escaped = self.chars().map(|c| match c {
            '\'' => c.to_string(),
            _ => c.escape_debug().to_string(),
        });
        format!("\"{}\"", String::from_iter(escaped))
    }
}

impl StoredForm for String {
    fn stored_form(&self) -> String {
        self.as_str().stored_form()
    }
}

impl StoredForm for PathBuf {
    fn stored_form(&self) -> String {
        (&*self.to_string_lossy()).stored_form()
    }
}

impl<T: StoredForm> StoredForm for Option<T> {
    fn stored_form(&self) -> String {
        self.as_ref()
            .map_or("None".into(), |value| variant("Some", &[value]))
    }
}

impl<T: StoredForm> StoredForm for Vec<T> {
    fn stored_form(&self) -> String {
        format!("[{}]", joined(self.iter().map(T::stored_form)))
    }
}

impl<T: StoredForm> StoredForm for BTreeMap<String, T> {
    fn stored_form(&self) -> String {
        let entries = self
            .iter()
            .map(|(key, value)| format!("{}: {}", key.stored_form(), value.stored_form()));
        format!("{{{}}}", joined(entries))
    }
}

impl<A: StoredForm, B: StoredForm> StoredForm for (A, B) {
    fn stored_form(&self) -> String {
        tuple(&[&self.0, &self.1])
    }
}

/// `(value, …)`
pub fn tuple(values: &[&dyn StoredForm]) -> String {
    variant("", values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_value_has_its_fixed_text() {
        let map = BTreeMap::from([("java".to_owned(), vec![2.0, 0.25, 1e-9, 0.0])]);
        let times = [2000, 1050, 10_000, 500].map(Duration::from_millis);
        let table: [(&dyn StoredForm, &str); 5] = [
            (&map, r#"{"java": [2.0, 0.25, 1e-9, 0.0]}"#),
            (&times.to_vec(), "[2s, 1.05s, 10s, 500ms]"),
            (&"it's \"é\"\n", r#""it's \"é\"\n""#),
            (&(Some(1u8), None::<bool>), "(Some(1), None)"),
            (&Timestamp::UNIX_EPOCH, "1970-01-01T00:00:00Z"),
        ];
        for (value, text) in table {
            assert_eq!(value.stored_form(), text);
        }
    }
}
