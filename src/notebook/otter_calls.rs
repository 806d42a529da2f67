//! Recognises the calls with which a notebook runs otter's tests.

use std::sync::LazyLock;

use regex::Regex;

use crate::{file_name::stem, text};

/// A call that checks one question, as `grader.check("q1")` and the older `grader.check("tests/q1.py")` do.
pub struct Check {
    pub question: String,
    /// The offset of its line, if the call is a statement of its own, at which the cell can be split.
    pub offset: Option<usize>,
}

/// The calls with which a cell checks questions, in order.
pub fn checks(source: &str) -> Vec<Check> {
    static CHECK: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"(?m)^([^#\n]*)\.check\(\s*["']([^"'\n]+)["']"#));
    let check = |call: regex::Captures| {
        let is_statement = call[1]
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_');
        Check {
            question: if call[2].contains('/') {
                stem(&call[2])
            } else {
                &call[2]
            }
            .to_owned(),
            offset: (is_statement && !source.starts_with("%%")).then(|| call.get_match().start()),
        }
    };
    CHECK.captures_iter(source).map(check).collect()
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
