//! Reads a Kattis package's YAML files, and substitutes the package's `{{constants}}` in them and in its programs.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use crate::{
    error::{Result, usage},
    model::{Topic, Warning},
    problem::File,
    text, yaml,
};

/// A YAML mapping, with the path of its file for error messages.
#[derive(Debug, Clone, Default)]
pub struct Config {
    pub path: PathBuf,
    pub values: Map<String, Value>,
}

/// A value as text, without quotes around a string.
fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// Reads a value as a list of strings: a list's items, or a string split at whitespace.
pub fn string_list(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(as_text).collect(),
        other => as_text(other).split_whitespace().map(Into::into).collect(),
    }
}

impl Config {
    /// Reads a YAML file after substituting the constants. A missing file counts as empty.
    pub fn read(path: &Path, constants: &Constants) -> Result<Self> {
        let source = if path.exists() {
            constants.fill(&text::read(path)?)
        } else {
            String::new()
        };
        let values =
            match yaml::parse(&source).map_err(|cause| usage!("{}: {cause}", path.display()))? {
                Value::Object(values) => values,
                Value::Null => Map::new(),
                _ => return Err(usage!("{}: write `key: value` lines", path.display())),
            };
        Ok(Self {
            path: path.to_owned(),
            values,
        })
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key).filter(|value| !value.is_null())
    }

    pub fn string_list(&self, key: &str) -> Vec<String> {
        self.get(key).map(string_list).unwrap_or_default()
    }

    /// The mapping under `key`, which is empty if there is none.
    pub fn child(&self, key: &str) -> Self {
        Self {
            path: self.path.clone(),
            values: self
                .get(key)
                .and_then(Value::as_object)
                .cloned()
                .unwrap_or_default(),
        }
    }

    /// The number under `key`, if the key is set. It is an error if that is no number in the range.
    pub fn number(&self, key: &str, range: RangeInclusive<f64>) -> Result<Option<f64>> {
        let wrong = || {
            usage!(
                "{}: `{key}` must be a number from {} to {}",
                self.path.display(),
                range.start(),
                range.end()
            )
        };
        self.get(key)
            .map(|value| {
                as_text(value)
                    .parse()
                    .ok()
                    .filter(|number| range.contains(number))
                    .ok_or_else(wrong)
            })
            .transpose()
    }

    /// A warning for each key that is not in `known`, a list separated by whitespace.
    pub fn unknown_keys(&self, known: &str) -> Vec<Warning> {
        let unknown = self
            .values
            .keys()
            .filter(|key| known.split_whitespace().all(|known| known != *key));
        unknown
            .map(|key| {
                Topic::ProblemFiles.warning(format!(
                    "{}: the key `{key}` is unknown, and is ignored",
                    self.path.display()
                ))
            })
            .collect()
    }

    /// Adds the keys of `outer` that this mapping does not set.
    pub fn inheriting(mut self, outer: &Self) -> Self {
        for (key, value) in &outer.values {
            self.values.entry(key).or_insert_with(|| value.clone());
        }
        self
    }
}

/// A package's constants: each `{{name}}` or `{{name.variant}}` with the text that replaces it.
#[derive(Debug, Default)]
pub struct Constants(Vec<(String, String)>);

impl Constants {
    /// Reads the `constants` of `problem.yaml`.
    pub fn from_config(config: &Config) -> Self {
        let mut all = Vec::new();
        for (name, value) in config.child("constants").values {
            let variants = value
                .as_object()
                .cloned()
                .unwrap_or_else(|| Map::from_iter([("value".into(), value)]));
            all.extend(
                variants
                    .get("value")
                    .map(|value| (format!("{{{{{name}}}}}"), as_text(value))),
            );
            all.extend(
                variants
                    .iter()
                    .map(|(variant, value)| (format!("{{{{{name}.{variant}}}}}"), as_text(value))),
            );
        }
        Self(all)
    }

    fn fill(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (mark, value)| {
            text.replace(mark, value)
        })
    }

    /// Substitutes the constants in a file, unless it is binary.
    pub fn fill_file(&self, file: &mut File) {
        if let Ok(text) = str::from_utf8(&file.bytes) {
            file.bytes = self.fill(text).into_bytes();
        }
    }
}
