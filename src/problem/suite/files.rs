//! Classifies the files in `suite/` and in the reference solution: leftovers of a build, configuration, programs and
//! links.

use std::path::Path;

use crate::{
    file_name::{base_name, extension, stem},
    languages::file_kinds,
    problem::File,
};

/// Whether a file is a compiled program or library.
pub fn is_program(file: &File) -> bool {
    file.bytes.starts_with(b"\x7fELF")
}

/// Whether a file is a leftover from building the staff's solution, with which every student would pass. `sources` are
/// the stems of the suite's and the reference's text files. An executable does not count, since it may be the course's
/// checker.
pub(super) fn is_build_leftover(file: &File, sources: &[&str]) -> bool {
    let name = &file.name;
    let mut folders = name.split('/').rev().skip(1);
    if folders.clone().any(|folder| folder == "node_modules") {
        return false;
    }
    let file_stem = stem(name);
    folders.any(|folder| [".git", "CMakeFiles"].contains(&folder))
        || file_kinds::is_in_build_folder(name)
        || file_kinds::is_compiled(name)
            && sources.contains(&file_stem.split('$').next().unwrap_or(file_stem))
        || match extension(name) {
            "gch" => true,
            "o" | "a" | "so" | "s" | "i" | "ii" => {
                sources.contains(&file_stem)
                    || sources.contains(&file_stem.trim_start_matches("lib"))
            }
            _ => false,
        }
}

/// Whether the suite's code has a file's name at the end of a string.
pub(super) fn is_named_in(suite: &[File], file: &File) -> bool {
    let quoted = ['"', '\''].map(|quote| format!("{}{quote}", base_name(&file.name)));
    let code = suite
        .iter()
        .filter(|suite_file| !is_configuration(&suite_file.name));
    code.flat_map(|suite_file| quoted.iter().map(move |name| (suite_file, name)))
        .any(|(suite_file, name)| {
            memchr::memmem::find(&suite_file.bytes, name.as_bytes()).is_some()
        })
}

/// Marks each relative link within the folder, so that it is recreated as a link in a run. A script that is started
/// through a link, as in `node_modules/.bin`, finds its other files by its real path.
pub(super) fn keep_links(files: &mut [File], folder: &Path) {
    let real = folder.canonicalize().unwrap_or_default();
    for file in files {
        let path = folder.join(&file.name);
        if let Ok(target) = path.read_link()
            && target.is_relative()
            && path
                .canonicalize()
                .is_ok_and(|target| target.starts_with(&real))
        {
            file.name += &format!(".{}", crate::sandbox::LINK_ENDING);
            file.bytes = target.into_os_string().into_encoded_bytes();
        }
    }
}

/// Whether a file is the script of a build tool that serves any language.
pub fn is_build_file(name: &str) -> bool {
    ["makefile", "gnumakefile", "cmakelists.txt"].contains(&&*base_name(name).to_lowercase())
}

/// Whether a file says how to build or test, or is documentation. Such a file is the staff's wherever it lies.
pub fn is_configuration(name: &str) -> bool {
    is_build_file(name)
        || ["md", "mk"].contains(&extension(name))
        || file_kinds::is_configuration(name)
}
