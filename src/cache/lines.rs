//! An append-only file of cached values, each a line of JSON behind its checksum.
//!
//! Graders append without a lock and may be killed at any moment, so a reader must be able to tell a damaged line.

use std::{
    fs::{self, OpenOptions},
    io::Write,
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};

use super::eviction;

fn checksum(line: &[u8]) -> String {
    blake3::hash(line).to_hex()[..8].to_owned()
}

/// Reads all values in the file. A damaged line is skipped, and so counts as a cache miss.
pub fn read<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    eviction::mark_used(path);
    let bytes = fs::read(path).unwrap_or_default();
    bytes
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split_at_checked(8))
        .filter(|(sum, line)| *sum == checksum(line).as_bytes())
        .filter_map(|(_, line)| serde_json::from_slice(line).ok())
        .collect()
}

/// Adds a value to the file. A failure only costs time later, so it is not reported.
pub fn append(path: &Path, value: &impl Serialize) {
    let Ok(line) = serde_json::to_string(value) else {
        return;
    };
    let file = OpenOptions::new().create(true).append(true).open(path);
    let _ = file.and_then(|mut file| {
        file.write_all(format!("\n{}{line}", checksum(line.as_bytes())).as_bytes())
    });
}
