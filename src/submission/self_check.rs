//! A handout's self-check, which comes back with a student's whole folder. Its seal shows whether they wrote in it.

use super::{HandedFile, State};
use crate::{cache::Key, file_name::base_name};

const OPENING: &str = "Tries your code on the samples: ";

/// Editors change blanks and line ends unasked.
fn seal_of(text: &str) -> String {
    let words = text.split_whitespace().fold(Key::default(), Key::with);
    format!("seal:{}", &words.finish()[..12])
}

/// With a last line that holds its seal. `comment` starts one.
pub fn sealed(check: &str, comment: &str) -> String {
    let text = format!("{check}{comment} ");
    format!("{text}{}\n", seal_of(&text))
}

fn is_as_sealed(text: &str) -> bool {
    let parts = text.trim_end().rsplit_once(' ');
    parts.is_some_and(|(before, seal)| seal == seal_of(before))
}

/// What becomes of the file, if it is a self-check.
pub fn state_of(file: &HandedFile) -> Option<State> {
    if !base_name(&file.name).to_lowercase().starts_with("check") {
        return None;
    }
    match file.source_text()? {
        text if !text.lines().take(20).any(|line| line.contains(OPENING)) => None,
        text if is_as_sealed(&text) => Some(State::Skipped),
        _ => Some(State::EditedCheck(file.path()?.to_owned())),
    }
}
