//! Reads check.data. It holds tables, and a table is a list of keys and values in turn.

use std::iter::FromIterator;

/// A part of check.data. A key that it lacks reads as empty.
#[derive(Default)]
pub struct Table<'t>(Vec<&'t [u8]>);

impl<'t> Table<'t> {
    /// Each item is written as its size, a colon, its bytes and a zero byte. Damaged data gives an empty table.
    pub fn new(mut data: &'t [u8]) -> Self {
        let mut items = Vec::new();
        while let Some(colon) = data.iter().position(|&byte| byte == b':') {
            let size = text(&data[..colon]).parse().unwrap_or(data.len());
            data = &data[colon + 1..];
            if data.get(size) != Some(&0) {
                return Self::default();
            }
            items.push(&data[..size]);
            data = &data[size + 1..];
        }
        Self(items)
    }

    pub fn bytes(&self, key: &str) -> &'t [u8] {
        let entry = self.0.chunks_exact(2).find(|own| own[0] == key.as_bytes());
        entry.map_or(&[], |entry| entry[1])
    }

    pub fn has(&self, key: &str) -> bool {
        !self.bytes(key).is_empty()
    }

    pub fn text(&self, key: &str) -> &'t str {
        text(self.bytes(key))
    }

    pub fn number<N: std::str::FromStr + Default>(&self, key: &str) -> N {
        self.text(key).parse().unwrap_or_default()
    }

    pub fn texts(&self, key: &str) -> Vec<&'t str> {
        Self::new(self.bytes(key)).0.into_iter().map(text).collect()
    }

    pub fn tables(&self, key: &str) -> Vec<Self> {
        let items = Self::new(self.bytes(key)).0;
        items.into_iter().map(Self::new).collect()
    }

    pub fn pairs(&self, key: &str) -> Vec<(&'t str, &'t [u8])> {
        let items = Self::new(self.bytes(key)).0;
        Vec::from_iter(items.chunks_exact(2).map(|own| (text(own[0]), own[1])))
    }

    /// Makes the table's `replacements` in a text.
    pub fn replace_in(&self, bytes: &[u8]) -> String {
        let mut result = String::from_utf8_lossy(bytes).into_owned();
        for (old, new) in self.pairs("replacements") {
            result = result.replace(old, text(new));
        }
        result
    }
}

/// Bytes that are not UTF-8 give an empty text.
pub fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap_or_default()
}
