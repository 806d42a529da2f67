//! Path arithmetic for problems that are graded by a suite.
//!
//! The suite expects files where the reference solution has them, but students use folders of their own. This module
//! compares a hand-in's paths with the reference's, and decides where each helper file goes.

use crate::{
    file_name::{base_name, extension},
    languages::file_kinds,
    source::{Files, SourceFile, folder_of},
};

/// A file of the hand-in, with the path that it gets in the program.
pub type Placed<'p> = (&'p SourceFile<'p>, String);

/// How closely a hand-in's path matches a path of the reference. A greater value is a better match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathMatch {
    /// How many trailing components the two paths have in common.
    parts: usize,
    /// Whether the common components make up the reference's whole path.
    pub is_whole: bool,
}

impl PathMatch {
    pub fn new(name: &str, expected: &str) -> Self {
        let [name, expected] = [name, expected].map(|path| as_module(path).to_lowercase());
        let pairs = name.rsplit('/').zip(expected.rsplit('/'));
        let parts = pairs.take_while(|(part, other)| part == other).count();
        let is_whole = parts == expected.split('/').count();
        Self { parts, is_whole }
    }

    /// The better match of the file's path as it is and without an upload number such as `-1`.
    pub fn between(file: &SourceFile, expected: &SourceFile) -> Self {
        Self::new(&file.name, &expected.name).max(Self::new(&file.unnumbered, &expected.name))
    }
}

/// Turns the path of a package's own file into that of a single module, as `calc/__init__.py` into `calc.py`. Any other
/// path is returned unchanged.
pub fn as_module(path: &str) -> String {
    match path.rsplit_once('/') {
        Some((folder, name)) if file_kinds::is_package_file(name) => {
            format!("{folder}.{}", extension(name))
        }
        _ => path.to_owned(),
    }
}

/// The folder in which the language resolves a bare import made by the file at `place`. That is the nearest folder
/// above the file that is not one of the reference's packages.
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

/// The path in the program for the hand-in's file `name`, such that it keeps its position relative to `user`, which is
/// put at `place`.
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

/// The path in the program for a helper file. The helper keeps its position relative to the file that needs it, unless
/// it is a module that a bare import would not find there.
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
    let users = Vec::from_iter(
        program
            .iter()
            .copied()
            .filter(|source| source.refers_to(file)),
    );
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
        let adds_folder = |source: &&SourceFile| {
            search_path.is_some_and(|path| source.mentions(path.own_file_word))
                && source.quotes(file.package())
        };
        program.iter().any(adds_folder)
    };
    match is_found {
        true => kept,
        false => format!("{}{}", import_root(users_place, expected), base_name(name)),
    }
}
