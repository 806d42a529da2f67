//! Tells from a file's name what kind of file it is in any built-in language: a header, a library, a build's output.
//!
//! It serves code that has no workspace at hand, and so knows nothing of a workspace's own languages.

use std::sync::LazyLock;

use super::{BUILT_IN, Language, Languages, built_in::ProjectFiles};
use crate::file_name::{base_name, extension};

static LANGUAGES: LazyLock<Languages> =
    LazyLock::new(|| Languages::with_built_in(Vec::new()).expect("valid built-in definitions"));

/// The built-in language of a source or a header.
pub fn language_of(path: &str) -> Option<&'static Language> {
    LANGUAGES.of_source(path)
}

pub fn is_header(path: &str) -> bool {
    language_of(path).is_some_and(|language| language.accompanies(path))
}

/// Whether a file is imported by the name of its folder, as `__init__.py` is.
pub fn is_folder_file(path: &str) -> bool {
    BUILT_IN
        .iter()
        .any(|language| language.modules().is_folder_file(path))
}

/// Whether it makes its folder a package on a search path.
pub fn is_package_file(path: &str) -> bool {
    let mut all = BUILT_IN.iter().map(|language| language.modules());
    all.any(|modules| modules.search_path.is_some() && modules.is_folder_file(path))
}

/// Joins one list of [`ProjectFiles`] over all built-in languages.
fn listed(
    list: fn(&ProjectFiles) -> &'static [&'static str],
) -> impl Iterator<Item = &'static str> {
    BUILT_IN
        .iter()
        .flat_map(move |language| list(language.project_files()))
        .copied()
}

/// Whether it tells a language's tools how to build or test.
pub fn is_configuration(path: &str) -> bool {
    listed(|files| files.configuration).any(|name| match name.strip_prefix("*.") {
        Some(ending) => ending == extension(path),
        None => name.eq_ignore_ascii_case(base_name(path)),
    })
}

/// Whether a test framework would take it for a plugin or a setting.
pub fn is_plugin(path: &str) -> bool {
    listed(|files| files.plugin_paths).any(|part| path.contains(part))
}

pub fn is_library(path: &str) -> bool {
    listed(|files| files.library_endings).any(|ending| ending == extension(path))
}

/// Whether a compiler makes such a file of a source.
pub fn is_compiled(path: &str) -> bool {
    listed(|files| files.compiled_endings).any(|ending| ending == extension(path))
}

/// Whether it lies in a folder that a language's tools fill.
pub fn is_in_build_folder(path: &str) -> bool {
    let path = format!("/{path}");
    listed(|files| files.build_folders).any(|folder| match folder.starts_with('/') {
        true => path.starts_with(&format!("{folder}/")),
        false => path.contains(&format!("/{folder}/")),
    })
}
