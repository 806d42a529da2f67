//! What a run reads: a file in memory that nobody can change.

use std::{
    fs::File,
    io::{self, Seek, Write},
};

use rustix::fs::{SealFlags, fcntl_add_seals};

use super::{memory_file, sandbox_fault};
use crate::error::Result;

/// For one run at a time.
pub struct Input(File);

impl Input {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        Self::filled(|take| take(bytes))
    }

    /// `give` hands it over part by part.
    pub fn filled(
        give: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
    ) -> Result<Self> {
        let mut file = memory_file().map_err(sandbox_fault)?;
        give(&mut |part| file.write_all(part).map_err(sandbox_fault))?;
        let seals = SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK;
        fcntl_add_seals(&file, seals).map_err(|cause| sandbox_fault(cause.into()))?;
        Ok(Self(file))
    }

    pub(super) fn rewound(&self) -> io::Result<&File> {
        (&self.0).rewind().map(|()| &self.0)
    }
}
