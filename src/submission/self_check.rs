//! Recognises a handout's self-check script among a student's files, since students may hand in the whole folder.
//!
//! The script's last line has a checksum of its text. An unchanged script is skipped, while a changed one may hold the
//! student's work.

use super::{HandedFile, State};
use crate::{cache::Key, file_name::base_name};

/// The text by which a self-check is recognised in its first lines.
const OPENING: &str = "Tries your code on the samples: ";

/// The checksum as it is written in the script. It ignores whitespace, since editors change that unasked.
fn checksum_of(text: &str) -> String {
    let words = text.split_whitespace().fold(Key::default(), Key::with);
    format!("seal:{}", &words.finish()[..12])
}

/// Appends the checksum to a self-check script as a comment. `comment` is what starts a comment in the script's
/// language.
pub fn with_checksum(check: &str, comment: &str) -> String {
    let text = format!("{check}{comment} ");
    format!("{text}{}\n", checksum_of(&text))
}

/// Whether the script still matches the checksum at its end.
fn is_unedited(text: &str) -> bool {
    let parts = text.trim_end().rsplit_once(' ');
    parts.is_some_and(|(before, checksum)| checksum == checksum_of(before))
}

/// The state for a file that is a self-check: skipped, unless it was edited. Returns `None` for any other file.
pub fn state_of(file: &HandedFile) -> Option<State> {
    if !base_name(&file.name).to_lowercase().starts_with("check") {
        return None;
    }
    match file.source_text()? {
        text if !text.lines().take(20).any(|line| line.contains(OPENING)) => None,
        text if is_unedited(&text) => Some(State::Skipped),
        _ => Some(State::EditedCheck(file.path()?.to_owned())),
    }
}
