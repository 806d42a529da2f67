//! Recognises the calls with which a notebook runs otter's tests.

use std::sync::LazyLock;

use regex::Regex;

use crate::{file_name::stem, text};

/// The questions that a cell checks, as `grader.check("q1")` and the older `grader.check("tests/q1.py")` do.
pub fn checked_questions(source: &str) -> Vec<String> {
    static CHECK: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"(?m)^[^#\n]*\.check\(\s*["']([^"'\n]+)["']"#));
    let question = |path: &str| match path.contains('/') {
        true => stem(path).to_owned(),
        false => path.to_owned(),
    };
    Vec::from_iter(CHECK.captures_iter(source).map(|call| question(&call[1])))
}

/// Whether a cell does nothing but check or export the work.
pub fn only_calls_otter(source: &str) -> bool {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"^grader\.(check|check_all|export|to_pdf)\([^()]*\);?\s*(#.*)?$")
    });
    let mut lines = source.lines().map(str::trim);
    lines.clone().any(|line| CALL.is_match(line))
        && lines.all(|line| line.is_empty() || line.starts_with('#') || CALL.is_match(line))
}
