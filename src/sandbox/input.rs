//! A run's standard input.

use std::{
    fs::File,
    io::{self, Seek, Write},
};

use rustix::fs::{SealFlags, fcntl_add_seals};

use super::{memory_file, sandbox_fault};
use crate::error::Result;

/// A sealed file in memory, which no run can change, so it can serve several runs. They share its read position, so it
/// serves only one at a time.
pub struct Input(File);

impl Input {
    /// Makes an input that holds these bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::filled(|take| take(bytes))
    }

    /// Makes an input from the chunks that `give` passes to its argument, so a large one need not be held twice.
    pub fn filled(
        give: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
    ) -> Result<Self> {
        let mut file = memory_file().map_err(sandbox_fault)?;
        give(&mut |part| file.write_all(part).map_err(sandbox_fault))?;
        let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK;
        fcntl_add_seals(&file, seals).map_err(|cause| sandbox_fault(cause.into()))?;
        Ok(Self(file))
    }

    /// Returns the file, positioned at its start.
    pub(super) fn rewound(&self) -> io::Result<&File> {
        (&self.0).rewind().map(|()| &self.0)
    }
}
