//! What a file in `suite/` or in the reference is: a leftover of a build, configuration, or something that we cannot use.

use std::path::Path;

use super::imports;
use crate::{
    error::{Result, usage},
    file_name::{base_name, extension, stem},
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
    const BUILD_FOLDERS: [&str; 6] = [
        ".git",
        ".gradle",
        ".venv",
        "venv",
        ".pytest_cache",
        "CMakeFiles",
    ];
    let name = &file.name;
    let mut folders = name.split('/').rev().skip(1);
    if folders.clone().any(|folder| folder == "node_modules") {
        return false;
    }
    let own = stem(name);
    folders.any(|folder| BUILD_FOLDERS.contains(&folder))
        || name.starts_with("target/")
        || match extension(name) {
            "gch" => true,
            "class" | "pyc" => sources.contains(&own.split('$').next().unwrap_or(own)),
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

/// A built-in framework builds from sources alone. So a class file is dropped where a source declares that class, and
/// is an error otherwise.
pub(super) fn drop_classes(files: &mut Vec<File>, expected: &[File], folder: &Path) -> Result<()> {
    let classes = Vec::from_iter(files.extract_if(.., |file| extension(&file.name) == "class"));
    let sources = files.iter().chain(expected);
    let sources = sources.filter(|file| extension(&file.name) == "java");
    let texts = Vec::from_iter(sources.map(|file| String::from_utf8_lossy(&file.bytes)));
    let is_declared = |class: &File| {
        let name = stem(&class.name).split('$').next().unwrap_or_default();
        let declaration = crate::text::pattern(&format!(
            r"\b(class|interface|enum|record)\s+{}\b",
            regex::escape(name)
        ));
        texts.iter().any(|text| declaration.is_match(text))
    };
    match classes.iter().find(|class| !is_declared(class)) {
        Some(class) => Err(usage!(
            "{}: a compiled class cannot be used here; add its source, put it into a jar in lib/, or remove it",
            folder.join(&class.name).display()
        )),
        None => Ok(()),
    }
}

/// A script that starts gradescope-utils's runner is not run, so whatever it does to the scores would be lost.
pub(super) fn refuse_post_processor(files: &[File], folder: &Path) -> Result<()> {
    let changes_scores = |file: &&File| {
        imports(file, "gradescope_utils")
            && memchr::memmem::find(&file.bytes, b"post_processor").is_some()
    };
    match files.iter().find(changes_scores) {
        Some(file) => Err(usage!(
            "{}: its post_processor is not run, so the scores would differ from Gradescope's; remove it, and state a late penalty in course.toml",
            folder.join(&file.name).display()
        )),
        None => Ok(()),
    }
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
    const NAMES: [&str; 18] = [
        "makefile",
        "gnumakefile",
        "cmakelists.txt",
        "cargo.toml",
        "cargo.lock",
        "pom.xml",
        "build.gradle",
        "settings.gradle",
        "conftest.py",
        "pytest.ini",
        ".pytest.ini",
        "pytest.toml",
        ".pytest.toml",
        "tox.ini",
        "setup.cfg",
        "pyproject.toml",
        "requirements.txt",
        "junit-platform.properties",
    ];
    NAMES.contains(&&*base_name(name).to_lowercase())
        || ["md", "jar", "mk"].contains(&extension(name))
}
