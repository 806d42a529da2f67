//! Works out what otter leaves of a solved cell for students, so that an untouched cell can be recognised.

use std::sync::LazyLock;

use regex::Regex;

use super::without_regions;
use crate::text;

/// The ends of the lines that students do not get.
const DROPPED: [&str; 4] = [
    "# SOLUTION NO PROMPT",
    "# BEGIN PROMPT",
    "# END PROMPT",
    "# SEED",
];

/// Removes the lines that a master notebook keeps to itself.
pub(super) fn without_ignored(source: &str) -> Result<String, String> {
    let source = without_regions(source, "IGNORE", "")?.unwrap_or(source.to_owned());
    let lines = source
        .split('\n')
        .filter(|line| !line.trim_end().ends_with("# IGNORE"));
    Ok(Vec::from_iter(lines).join("\n"))
}

/// Replaces the solutions in a code cell with `...`.
pub(super) fn without_solutions(source: &str) -> Result<String, String> {
    static LINE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(\s*)((?:[\w.]+(?:\[.*\])*,?\s*)+=)?.*# ?SOLUTION"));
    let mut lines = Vec::new();
    for line in source.split('\n') {
        if line.contains("# BEGIN SOLUTION") && !line.contains("NO PROMPT") {
            let indent = &line[..line.len() - line.trim_start().len()];
            lines.extend([format!("{indent}..."), line.to_owned()]);
        } else if !DROPPED.iter().any(|end| line.trim_end().ends_with(end)) {
            lines.push(match LINE.captures(line) {
                Some(found) => {
                    let target = found.get(2).map(|target| format!("{} ", target.as_str()));
                    format!("{}{}...", &found[1], target.unwrap_or_default())
                }
                None => line.to_owned(),
            });
        }
    }
    let source = lines.join("\n");
    Ok(without_regions(&source, "SOLUTION", "")?.unwrap_or(source))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solutions_become_dots() {
        for (solved, stub) in [
            ("x, y = f(a=1) # SOLUTION", "x, y = ..."),
            ("def f():\n    return 1 # SOLUTION", "def f():\n    ..."),
            (
                "if a:\n  # BEGIN SOLUTION\n  b\n  # END SOLUTION\nc",
                "if a:\n  ...\nc",
            ),
            (
                "# BEGIN SOLUTION NO PROMPT\nb\n# END SOLUTION\n\"\"\" # BEGIN PROMPT\nb = ...\n\"\"\" # END PROMPT",
                "b = ...",
            ),
        ] {
            assert_eq!(without_solutions(solved).unwrap(), stub);
        }
        assert!(without_solutions("# BEGIN SOLUTION\nx = 1").is_err());
    }
}
