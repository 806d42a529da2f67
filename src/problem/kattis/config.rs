//! A package's YAML files, and the constants that stand in them and in its programs.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use crate::{
    error::{Result, usage},
    problem::File,
    text, yaml,
};

#[derive(Debug, Clone, Default)]
pub struct Config {
    pub path: PathBuf,
    pub values: Map<String, Value>,
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// A list's items, or a string's words.
pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(plain).collect(),
        other => plain(other).split_whitespace().map(Into::into).collect(),
    }
}

impl Config {
    /// Empty where there is no such file.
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

    pub fn words(&self, key: &str) -> Vec<String> {
        self.get(key).map(words).unwrap_or_default()
    }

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
                plain(value)
                    .parse()
                    .ok()
                    .filter(|number| range.contains(number))
                    .ok_or_else(wrong)
            })
            .transpose()
    }

    pub fn unknown_keys(&self, known: &str) -> Vec<String> {
        let unknown = self
            .values
            .keys()
            .filter(|key| known.split_whitespace().all(|known| known != *key));
        unknown
            .map(|key| {
                format!(
                    "{}: the key `{key}` is unknown, and is ignored",
                    self.path.display()
                )
            })
            .collect()
    }

    /// With the keys of `outer` that this file does not set.
    pub fn inheriting(mut self, outer: &Self) -> Self {
        for (key, value) in &outer.values {
            self.values.entry(key).or_insert_with(|| value.clone());
        }
        self
    }
}

/// Each `{{name}}` or `{{name.variant}}`, with its text.
#[derive(Debug, Default)]
pub struct Constants(Vec<(String, String)>);

impl Constants {
    pub fn of(config: &Config) -> Self {
        let mut all = Vec::new();
        for (name, value) in config.child("constants").values {
            let variants = value
                .as_object()
                .cloned()
                .unwrap_or_else(|| Map::from_iter([("value".into(), value)]));
            all.extend(
                variants
                    .get("value")
                    .map(|value| (format!("{{{{{name}}}}}"), plain(value))),
            );
            all.extend(
                variants
                    .iter()
                    .map(|(variant, value)| (format!("{{{{{name}.{variant}}}}}"), plain(value))),
            );
        }
        Self(all)
    }

    fn fill(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (mark, value)| {
            text.replace(mark, value)
        })
    }

    pub fn fill_file(&self, file: &mut File) {
        if let Ok(text) = str::from_utf8(&file.bytes) {
            file.bytes = self.fill(text).into_bytes();
        }
    }
}
