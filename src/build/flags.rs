//! Merges a problem's `[flags]` into a language's build command.

use std::path::{Path, PathBuf};

/// The compiler options that would hide the warnings which a problem's flags ask for.
const WARNING_SUPPRESSORS: [&str; 3] = ["-w", "-nowarn", "--cap-lints=allow"];

/// Normalises a relative folder, so that `src` and `./src/` are equal.
fn from_here(folder: &str) -> PathBuf {
    Path::new(".").join(folder)
}

/// Lists the folders that `-Ifolder` or `-I folder` names.
fn include_folders(flags: &[String]) -> impl Iterator<Item = PathBuf> {
    let folder = |(index, flag): (usize, &String)| match flag.strip_prefix("-I")? {
        "" => flags.get(index + 1).map(|next| from_here(next)),
        joined => Some(from_here(joined)),
    };
    flags.iter().enumerate().filter_map(folder)
}

/// Appends a problem's flags to a build command, and removes the options that would undo them or be given twice.
pub fn with_flags(mut command: Vec<String>, flags: &[String]) -> Vec<String> {
    let asks_for_warnings = flags.iter().any(|flag| {
        [
            "-W",
            "-pedantic",
            "-Xlint",
            "-Dwarnings",
            "--deny",
            "--forbid",
        ]
        .iter()
        .any(|start| flag.starts_with(start))
            && !flag.starts_with("-Wl,")
            || flag == "-D"
    });
    let has_edition = flags.iter().any(|flag| flag.starts_with("--edition"));
    command.retain(|argument| {
        !(asks_for_warnings && WARNING_SUPPRESSORS.contains(&argument.as_str())
            || has_edition && argument.starts_with("--edition="))
    });
    // GCC ignores -I for a folder that is also to be searched last.
    for folder in include_folders(flags) {
        let is_last = |pair: &[String]| pair[0] == "-idirafter" && from_here(&pair[1]) == folder;
        if let Some(at) = command.windows(2).position(is_last) {
            command.drain(at..at + 2);
        }
    }
    [command, flags.to_vec()].concat()
}
