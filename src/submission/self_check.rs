//! Recognises a handout's self-check among a student's files, since they may hand in the whole folder. Its last line is
//! a *seal*, a hash of its text, which shows whether they wrote in it.

use super::{HandedFile, State};
use crate::{cache::Key, file_name::base_name};

const OPENING: &str = "Tries your code on the samples: ";

/// The hash ignores blanks and line ends, since editors change those unasked.
fn seal_of(text: &str) -> String {
    let words = text.split_whitespace().fold(Key::default(), Key::with);
    format!("seal:{}", &words.finish()[..12])
}

/// Appends the seal as a comment. `comment` is what starts a comment in the check's language.
pub fn sealed(check: &str, comment: &str) -> String {
    let text = format!("{check}{comment} ");
    format!("{text}{}\n", seal_of(&text))
}

fn is_as_sealed(text: &str) -> bool {
    let parts = text.trim_end().rsplit_once(' ');
    parts.is_some_and(|(before, seal)| seal == seal_of(before))
}

/// How the file is treated if it is a self-check: it is skipped unless it was edited.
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
