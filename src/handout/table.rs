//! The format of `check.data`. It is as simple as it is because C and Rust have no parser for JSON or zip built in.
//!
//! A list is its items in a row, each as its size in decimal, a colon, its bytes and a zero byte. A table is a list of
//! keys and values in turn. A value may be a list or a table itself, and a key that is absent reads as empty.

use std::fmt::Display;

use crate::problem::File;

/// An encoded table.
#[derive(Default, Clone)]
pub struct Table(Vec<u8>);

fn encode_list(items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let encode = |item: &[u8]| [format!("{}:", item.len()).as_bytes(), item, b"\0"].concat();
    let items = items.into_iter();
    items.flat_map(|item| encode(item.as_ref())).collect()
}

impl Table {
    pub fn with(mut self, key: &str, value: impl AsRef<[u8]>) -> Self {
        self.0.extend(encode_list([key.as_bytes(), value.as_ref()]));
        self
    }

    pub fn with_number(self, key: &str, number: impl Display) -> Self {
        self.with(key, number.to_string())
    }

    /// A flag is set if its value is not empty.
    pub fn with_flag(self, key: &str, is_set: bool) -> Self {
        self.with(key, if is_set { "yes" } else { "" })
    }

    pub fn with_list(self, key: &str, items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        self.with(key, encode_list(items))
    }

    /// Adds a table from the files' names to their contents.
    pub fn with_files(self, key: &str, files: &[File]) -> Self {
        let files = files.iter();
        self.with_list(key, files.flat_map(|own| [own.name.as_bytes(), &own.bytes]))
    }
}

impl AsRef<[u8]> for Table {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
