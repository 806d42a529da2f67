//! Cleans up the names in a folder or an archive: it decodes legacy encodings, and drops clutter such as `__MACOSX` and
//! `node_modules`.

use encoding_rs::Encoding;

use super::{HandedFile, State};
use crate::text;

/// Whether a path component is the metadata of an operating system or a tool, which never holds a student's work.
fn is_metadata(part: &str) -> bool {
    const METADATA: [&str; 10] = [
        "__MACOSX",
        "__pycache__",
        "Thumbs.db",
        "desktop.ini",
        ".DS_Store",
        ".git",
        ".gitignore",
        ".gitkeep",
        ".idea",
        ".vscode",
    ];
    part.starts_with("._") || METADATA.contains(&part)
}

/// Whether the path component `part`, in a folder called `above`, is hidden, a backup, or a part of an installed
/// environment. Names such as `bin`, `out` and `build` do not count, since they may hold the work.
fn is_clutter(above: &str, part: &str) -> bool {
    // In Big5, GBK and Shift-JIS, the second byte of a character may be `~`.
    let is_backup = part.ends_with('~') && part.is_ascii();
    let is_of_an_environment = match part {
        "bin" | "Scripts" => above.ends_with("env"),
        "lib" | "lib64" | "Lib" | "include" | "Include" | "share" => above.ends_with("venv"),
        _ => ["node_modules", "site-packages", "CMakeFiles"].contains(&part),
    };
    (part.starts_with('.') && part != "." && part != "..")
        || is_backup
        || is_of_an_environment
        || is_metadata(part)
}

/// The number of a path's components up to and including the first that is clutter, if any is.
pub(super) fn clutter_in(parts: &[&str]) -> Option<usize> {
    (0..parts.len())
        .find(|&index| {
            is_clutter(
                index.checked_sub(1).map_or("", |above| parts[above]),
                parts[index],
            )
        })
        .map(|index| index + 1)
}

/// Makes a file with a normalised path. A path inside clutter is cut off there and marked as skipped, so that messages
/// can mention it. For metadata such as `.DS_Store` it returns `None`.
pub(super) fn without_clutter(name: &str, state: State) -> Option<HandedFile> {
    let parts: Vec<&str> = name
        .split(['/', '\\'])
        .filter(|part| !["", ".", ".."].contains(part))
        .collect();
    let (parts, state) = clutter_in(&parts).map_or((&parts[..], state), |length| {
        (&parts[..length], State::Skipped)
    });
    let is_kept = parts.last().is_some_and(|last| !is_metadata(last));
    is_kept.then(|| HandedFile {
        name: text::visible_line(parts.join("/")),
        state,
    })
}

/// Decodes a name that is not UTF-8. In Big5, GBK and Shift-JIS the second byte of a character may be `\`, which must
/// not split the name even if the encoding was guessed wrongly.
fn decode_legacy(raw: &[u8], encoding: &'static Encoding) -> String {
    let mut raw = raw.to_vec();
    for index in 1..raw.len() {
        if encoding.is_single_byte() && raw[index] == b'\\' && !raw[index - 1].is_ascii() {
            raw[index] = b'_';
        }
    }
    encoding.decode_without_bom_handling(&raw).0.into_owned()
}

/// Decodes the entries' raw names, drops clutter, sorts the files and merges duplicates. One encoding is guessed for
/// all names, since a single name is too short to tell by.
pub(super) fn with_decoded_names(entries: Vec<(Vec<u8>, State)>) -> Vec<HandedFile> {
    let legacy: Vec<&[u8]> = entries
        .iter()
        .map(|(name, _)| name.as_slice())
        .filter(|name| str::from_utf8(name).is_err())
        .collect();
    let encoding = text::guess_encoding(&legacy.join(&b'\n'));
    let decode = |(raw, state): (Vec<u8>, State)| {
        let name =
            String::from_utf8(raw).unwrap_or_else(|raw| decode_legacy(raw.as_bytes(), encoding));
        without_clutter(
            &name,
            if name.ends_with('\\') {
                State::Folder
            } else {
                state
            },
        )
    };
    let mut files: Vec<HandedFile> = entries.into_iter().filter_map(decode).collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files.dedup_by(|later, kept| {
        let have_one_name = later.name == kept.name;
        if have_one_name {
            kept.state = kept.state.merged_with(&later.state);
        }
        have_one_name
    });
    files
}
