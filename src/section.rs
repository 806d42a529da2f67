//! Reads a TOML file key by key, and collects every mistake with its line number.
//!
//! Deserializing the whole file would stop at the first mistake. Here a bad value is recorded and read as `None`, so a
//! user can fix them all in one round.

use std::{cell::RefCell, fmt::Display, path::Path};

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::error::{Result, suggest, usage};

/// A TOML file that is being read, with the mistakes found in it so far.
pub struct Document<'a> {
    path: &'a Path,
    text: &'a str,
    findings: RefCell<Vec<(usize, String)>>,
}

impl<'a> Document<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        Self {
            path,
            text,
            findings: RefCell::default(),
        }
    }

    fn line(&self, offset: usize) -> usize {
        self.text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
            + 1
    }

    /// Parses the file, and returns its top-level table. Only a syntax error fails here.
    pub fn root(&'a self) -> Result<Section<'a>> {
        let table = DeTable::parse(self.text).map_err(|error| {
            let line = self.line(error.span().map_or(0, |span| span.start));
            let shown = crate::text::shorten(
                self.text.lines().nth(line - 1).unwrap_or_default().trim(),
                80,
            );
            let advice = match error.message().starts_with("duplicate key") {
                true => "it is further up in the file already, so make your change there",
                false => "write `key = value`, with text in straight double quotes",
            };
            usage!(
                "{}:{line}: `{shown}` is not valid TOML: {}; {advice}",
                self.path.display(),
                error.message()
            )
        })?;
        Ok(Section {
            document: self,
            table: table.into_inner(),
            start: 0,
            known: Vec::new(),
        })
    }

    /// Takes the mistakes, each as `FILE:LINE: message`. Drop every [`Section`] first, or its unknown keys are missed.
    pub fn findings(&self) -> Vec<String> {
        let mut findings = self.findings.take();
        findings.sort();
        findings
            .into_iter()
            .map(|(line, cause)| format!("{}:{line}: {cause}", self.path.display()))
            .collect()
    }
}

/// One table of a [`Document`]. Dropping it reports each key that was never asked for as unknown.
pub struct Section<'a> {
    document: &'a Document<'a>,
    table: DeTable<'a>,
    start: usize,
    known: Vec<String>,
}

impl<'a> Section<'a> {
    fn complain_at(&self, offset: usize, cause: impl Display) {
        self.document
            .findings
            .borrow_mut()
            .push((self.document.line(offset), cause.to_string()));
    }

    /// Records a mistake at the key's line, or at the table's if the key is absent.
    pub fn complain(&self, key: &str, cause: impl Display) {
        self.complain_at(
            self.table
                .get(key)
                .map_or(self.start, |value| value.span().start),
            cause,
        );
    }

    /// The key's place, such as `course.toml:7`, for reporting a mistake that shows only beside other files.
    pub fn place(&self, key: &str) -> String {
        let offset = self
            .table
            .get(key)
            .map_or(self.start, |value| value.span().start);
        format!(
            "{}:{}",
            self.document.path.display(),
            self.document.line(offset)
        )
    }

    /// Reads a text, a number or a date, quoted or not, and passes it to `parse`, whose error says what to write
    /// instead.
    pub fn parsed<T>(&mut self, key: &str, parse: impl Fn(&str) -> Result<T, String>) -> Option<T> {
        let value = self.value(key)?;
        let written = match value.get_ref() {
            DeValue::String(text) => text.trim(),
            _ => self.document.text.get(value.span()).unwrap_or_default(),
        };
        let shown = crate::text::shorten(written.lines().next().unwrap_or_default(), 60);
        parse(written)
            .map_err(|fix| self.complain(key, format!("`{key}` cannot be `{shown}`; {fix}")))
            .ok()
    }

    /// Reads a list of texts that are not blank. A single text counts as a list of one.
    pub fn texts(&mut self, key: &str, wanted: &str) -> Option<Vec<String>> {
        let is_filled = |text: &String| !text.trim().is_empty();
        let texts = match self
            .table
            .get(key)
            .is_some_and(|value| value.get_ref().is_str())
        {
            true => vec![self.get_if(key, wanted, is_filled)?],
            false => self.get_if(key, wanted, |texts: &Vec<String>| {
                texts.iter().all(is_filled)
            })?,
        };
        Some(texts.iter().map(|text| text.trim().to_owned()).collect())
    }

    pub fn keys(&self) -> Vec<String> {
        self.table
            .keys()
            .map(|key| key.get_ref().to_string())
            .collect()
    }

    /// The keys in the file's order.
    pub fn keys_as_written(&self) -> Vec<String> {
        let mut keys = Vec::from_iter(self.table.keys());
        keys.sort_by_key(|key| key.span().start);
        keys.iter().map(|key| key.get_ref().to_string()).collect()
    }

    pub fn is_table(&self, key: &str) -> bool {
        self.table
            .get(key)
            .is_some_and(|value| value.get_ref().is_table())
    }

    fn value(&mut self, key: &str) -> Option<Spanned<DeValue<'a>>> {
        self.known.push(key.to_owned());
        self.table.get(key).cloned()
    }

    /// Reads a value. `wanted` describes a right one, and completes the message "`key` must be …".
    pub fn get<T: DeserializeOwned>(&mut self, key: &str, wanted: &str) -> Option<T> {
        self.get_if(key, wanted, |_| true)
    }

    /// As [`Self::get`], for a value that must also pass `is_right`.
    pub fn get_if<T: DeserializeOwned>(
        &mut self,
        key: &str,
        wanted: &str,
        is_right: impl Fn(&T) -> bool,
    ) -> Option<T> {
        let value = T::deserialize(self.value(key)?.into_deserializer())
            .ok()
            .filter(is_right);
        if value.is_none() {
            self.complain(key, format!("`{key}` must be {wanted}"));
        }
        value
    }

    /// Each string of a list, parsed; a bad one is reported at its own line.
    pub fn parsed_list<T>(
        &mut self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Vec<T> {
        let texts: Vec<Spanned<String>> = self.get(key, "a list of strings").unwrap_or_default();
        let parse = |text: &Spanned<String>| {
            parse(text.get_ref()).map_err(|cause| {
                self.complain_at(
                    text.span().start,
                    format!("in `{}`: {cause}", text.get_ref()),
                )
            })
        };
        texts.iter().flat_map(parse).collect()
    }

    fn child(&self, key: &str, value: Spanned<DeValue<'a>>, wanted: &str) -> Option<Self> {
        let start = value.span().start;
        match value.into_inner() {
            DeValue::Table(table) => Some(Self {
                document: self.document,
                table,
                start,
                known: Vec::new(),
            }),
            _ => {
                self.complain(
                    key,
                    format!("`{key}` must be written {wanted}, with its keys below"),
                );
                None
            }
        }
    }

    /// Reads the table `[key]`.
    pub fn table(&mut self, key: &str) -> Option<Self> {
        let value = self.value(key)?;
        self.child(key, value, &format!("[{key}]"))
    }

    /// Reads the array of tables `[[key]]`.
    pub fn tables(&mut self, key: &str) -> Vec<Self> {
        let wanted = format!("[[{key}]]");
        match self.value(key).map(Spanned::into_inner) {
            None => Vec::new(),
            Some(DeValue::Array(items)) => items
                .into_iter()
                .filter_map(|item| self.child(key, item, &wanted))
                .collect(),
            Some(_) => {
                self.complain(
                    key,
                    format!("`{key}` must be written {wanted}, with its keys below"),
                );
                Vec::new()
            }
        }
    }
}

impl Drop for Section<'_> {
    fn drop(&mut self) {
        for key in self
            .table
            .keys()
            .filter(|key| !self.known.iter().any(|known| known == key.get_ref()))
        {
            let name = key.get_ref();
            self.complain_at(
                key.span().start,
                format!("unknown key `{name}`; {}", suggest(name, &self.known)),
            );
        }
    }
}
