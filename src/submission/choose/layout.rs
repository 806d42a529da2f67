//! How the paths of a hand-in correspond to the reference's, and where a helper lies in a suite's program.

use crate::{
    file_name::{base_name, extension},
    languages::file_kinds,
    source::{Files, SourceFile},
};

/// A file of the hand-in, and its name in the program.
pub type Placed<'p> = (&'p SourceFile<'p>, String);

/// How much of the reference's path a hand-in's path has. The greater is the better match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathMatch {
    /// How many of the last parts the two have in common.
    parts: usize,
    /// Whether those are all of the reference's path.
    pub is_whole: bool,
}

impl PathMatch {
    pub fn new(name: &str, expected: &str) -> Self {
        let [name, expected] = [name, expected].map(|path| as_module(path).to_lowercase());
        let pairs = name.rsplit('/').zip(expected.rsplit('/'));
        let parts = pairs.take_while(|(own, other)| own == other).count();
        let is_whole = parts == expected.split('/').count();
        Self { parts, is_whole }
    }

    pub fn between(file: &SourceFile, expected: &SourceFile) -> Self {
        Self::new(&file.name, &expected.name).max(Self::new(&file.unnumbered, &expected.name))
    }
}

/// The path that a package would have as a single file. Any other path stays as it is.
pub fn as_module(path: &str) -> String {
    match path.rsplit_once('/') {
        Some((folder, name)) if file_kinds::is_package_file(name) => {
            format!("{folder}.{}", extension(name))
        }
        _ => path.to_owned(),
    }
}

/// With its closing `/`, or empty.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - base_name(path).len()]
}

/// The folder in which the language looks for what the file at `place` imports by a bare name: the nearest one that is no
/// package of the reference's.
pub fn import_root<'n>(place: &'n str, expected: &Files) -> &'n str {
    let is_package = |folder: &str| {
        !folder.is_empty()
            && expected
                .iter()
                .any(|file| file.folder() == folder && file.is_folder_file())
    };
    let mut folder = folder_of(place);
    while is_package(folder) {
        folder = folder_of(folder.trim_end_matches('/'));
    }
    folder
}

/// Where the hand-in's file `name` lies in the program, given that `user` lies at `place`.
pub fn place_beside(name: &str, user: &SourceFile, place: &str) -> String {
    let parts = user
        .folder()
        .split_inclusive('/')
        .zip(name.split_inclusive('/'));
    let shared: usize = parts
        .take_while(|(a, b)| a == b)
        .map(|(part, _)| part.len())
        .sum();
    let folders = Vec::from_iter(folder_of(place).split_inclusive('/'));
    let steps_up = user.folder()[shared..].matches('/').count();
    folders[..folders.len().saturating_sub(steps_up)].concat() + &name[shared..]
}

/// Where a helper lies in the program. It keeps its place relative to the file that needs it, unless it is a
/// module that a bare import would not find there.
pub fn place_of_helper(
    file: &SourceFile,
    (user, users_place): &Placed,
    program: &[&SourceFile],
    expected: &Files,
) -> String {
    let name = match user.text.contains(base_name(&file.name)) {
        true => &file.name,
        false => &file.unnumbered,
    };
    let kept = place_beside(name, user, users_place);
    let users = Vec::from_iter(program.iter().copied().filter(|own| own.refers_to(file)));
    if !file.is_loose_module(&users) || folder_of(&kept).is_empty() {
        return kept;
    }
    let is_found = if file.folder() == user.folder() {
        // A platform may have dropped the folder that the student imports it from.
        let package = base_name(folder_of(users_place).trim_end_matches('/'));
        user.package() == package || user.outline.imports.contains(package)
    } else {
        // The student's code puts the folder on the search path.
        let search_path = file.language.modules().search_path.as_ref();
        let adds_folder = |own: &&SourceFile| {
            search_path.is_some_and(|path| own.mentions(path.own_file_word))
                && own.quotes(file.package())
        };
        program.iter().any(adds_folder)
    };
    match is_found {
        true => kept,
        false => format!("{}{}", import_root(users_place, expected), base_name(name)),
    }
}
