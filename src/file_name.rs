//! The parts of a path that is held as text, with `/` between its folders.

use crate::text;

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn extension(path: &str) -> &str {
    base_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

/// Canvas turns a second `helper.py` into `helper-1.py`, and a browser into `helper (1).py`.
pub fn unnumbered(path: &str) -> String {
    static NUMBER: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        text::pattern(r"(-[0-9]{1,2}|-[0-9a-f]{8}-[0-9a-f-]{27}| ?\([0-9]{1,2}\))(\.[^./]+)$")
    });
    NUMBER.replace(path, "$2").into_owned()
}

pub fn stem(path: &str) -> &str {
    base_name(path)
        .rsplit_once('.')
        .map_or(base_name(path), |(stem, _)| stem)
}
