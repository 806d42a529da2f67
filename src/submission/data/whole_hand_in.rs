//! Gives a whole checker the hand-in as it was handed in: with its Makefile, its subfolders and its own line endings.
//!
//! Such a checker takes what it wants from the student's folder, so the grader cannot know which files matter. The
//! reference shows which kinds of file do.

use std::fs;

use super::{MAX_DATA_BYTES, MAX_FILES, may_be_data, paths_clash, size_of};
use crate::{
    file_name::{base_name, extension},
    languages::file_kinds,
    model::Program,
    problem::{File, suite::Suite},
    submission::{HandedFile, archive::Kind, choose::Search},
};

fn is_binary(file: &HandedFile) -> bool {
    let opened = file.stored_at().and_then(|path| fs::File::open(path).ok());
    opened.is_some_and(|opened| Kind::detect(&opened) == Kind::Binary)
}

impl Search<'_> {
    /// Whether the reference has a file of this name, or of this extension.
    fn is_like_reference(&self, name: &str) -> bool {
        self.problem.reference_files().any(|file| {
            base_name(&file.name) == base_name(name)
                || !extension(name).is_empty() && extension(&file.name) == extension(name)
        })
    }

    /// Whether the file stays out because it could take the place of one of the checker's, or of a build's product.
    fn is_kept_from_checker(&self, suite: &Suite, file: &HandedFile) -> bool {
        let is_namesake = |other: &File| base_name(&other.name) == base_name(&file.name);
        let is_the_checkers =
            suite.files.iter().any(is_namesake) || file_kinds::is_plugin(&file.name);
        let is_product =
            !may_be_data(&file.name) || extension(&file.name).is_empty() && is_binary(file);
        !self.problem.reference_files().any(is_namesake) && is_the_checkers
            || is_product && suite.expected.iter().all(|other| !is_namesake(other))
    }

    /// Adds every file of the program's folder to it as data. Returns a message if one that may matter is missing.
    pub(super) fn add_whole_hand_in(&self, suite: &Suite, program: &mut Program) -> Option<String> {
        let root = self.root_of(program)?;
        let (mut room, mut shortfall) = (MAX_DATA_BYTES, None);
        let files = self.contents.hand_in.files.iter();
        for file in files.filter(|file| !self.is_kept_from_checker(suite, file)) {
            let Some(name) = file.name.strip_prefix(root) else {
                let is_lacking = |wanted: &File| {
                    base_name(&wanted.name) == base_name(&file.name)
                        && program
                            .files
                            .iter()
                            .all(|source| source.name != wanted.name)
                        && (self.contents.hand_in.files.iter())
                            .all(|other| other.name.strip_prefix(root) != Some(&wanted.name))
                };
                if !self.names_other_problem(&file.name)
                    && self.problem.reference_files().any(is_lacking)
                {
                    shortfall = Some(format!(
                        "{} is not in {root}, which the checker gets",
                        file.name
                    ));
                }
                continue;
            };
            // Another version of this file may have been chosen.
            let mut sources = program
                .files
                .iter()
                .filter(|source| paths_clash(&source.name, name));
            let text = || {
                file.stored_at()
                    .and_then(|path| crate::text::read(path).ok())
            };
            if sources.any(|source| source.name != name || Some(&source.text) != text().as_ref())
                || program
                    .data
                    .iter()
                    .any(|data| paths_clash(&data.name, name))
            {
                continue;
            }
            match (program.data.len() < MAX_FILES)
                .then(|| file.as_data(name, room))
                .flatten()
            {
                Some(data) => {
                    room = room.saturating_sub(data.path.as_deref().map_or(0, size_of));
                    program.data.push(data);
                }
                None if self.is_like_reference(name) || file.stored_at().is_some() => {
                    shortfall = Some(format!("{} could not be given to the checker", file.name));
                }
                None => {}
            }
        }
        shortfall
    }
}
