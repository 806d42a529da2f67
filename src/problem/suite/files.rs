//! What a file in `suite/` or in the reference is: a leftover of a build, configuration, or something that we cannot use.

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

/// Whether a file is what a build of the staff's own solution leaves behind, with which every student would pass.
/// `sources` are the names of the suite's and the reference's text files, without their endings. A program is kept,
/// since nothing tells the course's own checker from a leftover.
pub(super) fn is_built(file: &File, sources: &[&str]) -> bool {
    let name = &file.name;
    let mut folders = name.split('/').rev().skip(1);
    if folders.clone().any(|folder| folder == "node_modules") {
        return false;
    }
    let own = stem(name);
    folders.any(|folder| [".git", "CMakeFiles"].contains(&folder))
        || file_kinds::is_in_build_folder(name)
        || file_kinds::is_compiled(name) && sources.contains(&own.split('$').next().unwrap_or(own))
        || match extension(name) {
            "gch" => true,
            "o" | "a" | "so" | "s" | "i" | "ii" => {
                sources.contains(&own) || sources.contains(&own.trim_start_matches("lib"))
            }
            _ => false,
        }
}

/// Whether the suite's code has a file's name at the end of a string.
pub(super) fn is_named_in(suite: &[File], file: &File) -> bool {
    let quoted = ['"', '\''].map(|quote| format!("{}{quote}", base_name(&file.name)));
    let code = suite.iter().filter(|own| !is_configuration(&own.name));
    code.flat_map(|own| quoted.iter().map(move |name| (own, name)))
        .any(|(own, name)| memchr::memmem::find(&own.bytes, name.as_bytes()).is_some())
}

/// Makes each link from one of the folder's files to another a link again in a run. A script that is started
/// through one, as in `node_modules/.bin`, finds its other files by where it really lies.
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

/// A file that tells how to build or test. It is the staff's wherever it lies.
pub fn is_configuration(name: &str) -> bool {
    ["makefile", "gnumakefile", "cmakelists.txt"].contains(&&*base_name(name).to_lowercase())
        || ["md", "mk"].contains(&extension(name))
        || file_kinds::is_configuration(name)
}
