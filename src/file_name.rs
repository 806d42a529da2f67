//! Splits file names that are held as text, with `/` between folders, as those in hand-ins and archives are.

use crate::text;

/// The part after the last `/`.
pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The part of the base name after its last dot, which is empty if there is no dot.
pub fn extension(path: &str) -> &str {
    base_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

/// Removes the suffix that a repeated upload or download adds. Canvas turns a second `helper.py` into `helper-1.py`,
/// and a browser turns it into `helper (1).py`.
pub fn unnumbered(path: &str) -> String {
    static NUMBER: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        text::pattern(r"(-[0-9]{1,2}|-[0-9a-f]{8}-[0-9a-f-]{27}| ?\([0-9]{1,2}\))(\.[^./]+)$")
    });
    NUMBER.replace(path, "$2").into_owned()
}

/// The base name without its extension.
pub fn stem(path: &str) -> &str {
    base_name(path)
        .rsplit_once('.')
        .map_or(base_name(path), |(stem, _)| stem)
}
