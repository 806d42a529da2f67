//! Finds student code that may switch the sanitizers off. Doing so leaves no trace in a run, so the source is searched.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    model::Program,
    problem::Problem,
    text::{self, pattern},
};

/// Matches the hooks, attributes and macros with which code can disable or detect the sanitizers.
static SWITCH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b__(a|l|ub)san_\w+|no_sanitize|no_address_safety|__SANITIZE_"));

/// Returns the text of a question for the staff, if the program has a line that may switch the sanitizers off and the
/// reference lacks that line.
pub fn question(problem: &Problem, program: &Program) -> Option<String> {
    if !problem.tiers.iter().any(|tier| tier.sanitizes) {
        return None;
    }
    let is_used_by_reference = |line: &str| {
        let solutions = problem.staff_programs.solutions.iter();
        solutions
            .filter(|solution| solution.is_reference)
            .flat_map(|solution| &solution.tool.files)
            .any(|file| String::from_utf8_lossy(&file.bytes).contains(line))
    };
    program.files.iter().find_map(|file| {
        let mut lines = file.text.lines().map(str::trim);
        let index = lines.position(|line| SWITCH.is_match(line) && !is_used_by_reference(line))?;
        Some(format!(
            "{}:{} may switch the sanitizers off; read it",
            text::visible_line(&file.name),
            index + 1
        ))
    })
}
