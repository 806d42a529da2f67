//! A class's rules. It knows nothing of running.

pub mod late;

use std::path::PathBuf;

/// The rules that a command line states.
#[derive(Debug, Clone, Default)]
pub struct Flags {
    pub hand_ins: PathBuf,
    pub roster: Option<PathBuf>,
    pub overrides: Option<PathBuf>,
    pub late_penalty: Option<late::Rate>,
    pub due: Option<jiff::Timestamp>,
}
