//! Turns the chosen files of a hand-in into a program, by giving each the path under which the others look for it.

use crate::{
    file_name::base_name,
    model::{Program, Source},
    source::SourceFile,
};

/// The path that `file` gets in the program, which is where the other files look for it. `root` is the length of the
/// folder prefix that all the files share.
fn name_in_program(file: &SourceFile, files: &[&SourceFile], root: usize) -> String {
    let asks_for_plain_name =
        |user: &&SourceFile| user.refers_to(file) && !user.text.contains(base_name(&file.name));
    let name = if files.iter().any(asks_for_plain_name) {
        &file.unnumbered
    } else {
        &file.name
    };
    // `#include "uf.h"` finds a header that the student's IDE kept in another folder.
    let with_folder = format!("/{}\"", base_name(name));
    let is_loose_header =
        file.is_header() && files.iter().all(|user| !user.text.contains(&with_folder));
    if is_loose_header {
        base_name(name).to_owned()
    } else if file.is_loose_module(files) {
        format!("{}{}", &files[0].folder()[root..], base_name(name))
    } else {
        name[root..].to_owned()
    }
}

/// Makes a program of these files, the first of which is the main file. Paths become relative to the folder that the
/// files share, so wrapper folders make no difference.
pub(super) fn make_program(files: &[&SourceFile]) -> Program {
    let root = files
        .iter()
        .map(|file| files[0].shared_folder(file).len())
        .min()
        .unwrap_or(0);
    let source = |file: &&SourceFile| Source {
        name: name_in_program(file, files, root),
        text: file.text.clone(),
    };
    let package = outer_package(files, &files[0].name[..root]);
    let sources = files.iter().map(source).chain(package);
    Program::new(&files[0].language.id, sources.collect())
}

/// Generates a module that stands for the program's root folder, if the code imports that folder as a package. Code in
/// `src/` may import its own files as `src.util`, since an IDE runs it from the folder above.
fn outer_package(files: &[&SourceFile], root: &str) -> Option<Source> {
    let package = base_name(root.trim_end_matches('/'));
    let search_path = files[0].language.modules().search_path.as_ref()?;
    let is_imported = !(search_path.is_standard_module)(package)
        && files
            .iter()
            .any(|file| file.outline.imports.contains(package))
        && files
            .iter()
            .all(|file| !file.name[root.len()..].starts_with(package));
    is_imported.then(|| Source {
        name: format!("{package}.{}", files[0].language.extensions[0]),
        text: search_path.own_folder_as_package.into(),
    })
}
