//! The terminal: text made from reports, and progress made from events.
//!
//! Only `cli/` calls it. Students' text passes through [`visible`], so that it cannot send control codes to the
//! terminal.

pub mod account;
pub mod class;
pub mod comparison;
pub mod progress;
pub mod results;
pub mod similar;
pub mod verification;
pub mod weak_tests;

use std::{
    io::{self, Write},
    sync::Mutex,
};

use comfy_table::{CellAlignment, Table, presets::NOTHING};
use console::style;

use crate::{
    model::{Messages, Points, Warning},
    text::visible,
};

/// Prints a line to standard output. A reader that has gone away, such as `head`, is no error.
pub fn say(text: impl AsRef<str>) {
    let _ = writeln!(io::stdout(), "{}", text.as_ref());
}

/// Prints a line to standard error, so that standard output stays clean for `--json`.
pub fn note(text: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", visible(text.as_ref()));
}

/// The troubleshooting entry that the last warning named.
static LAST_ENTRY: Mutex<Option<String>> = Mutex::new(None);

pub fn warn(warning: &Warning) {
    if let (Some(entry), Ok(mut last)) = (warning.entry(), LAST_ENTRY.lock()) {
        *last = Some(entry.to_owned());
    }
    let _ = writeln!(
        io::stderr(),
        "{} {}",
        style("warning:").yellow().bold().for_stderr(),
        visible(warning.to_string())
    );
}

/// Says how to look a warning up, if the command has printed any.
pub fn point_to_help() {
    if let Some(entry) = LAST_ENTRY.lock().ok().and_then(|mut last| last.take()) {
        note(format!(
            "To look up a name in brackets, run: grader help {entry}"
        ));
    }
}

/// Prints a finished command's lines and warnings.
pub fn print_messages(told: &Messages) {
    told.lines.iter().for_each(|line| say(visible(line)));
    told.warnings.iter().for_each(warn);
}

pub fn error(text: impl AsRef<str>) {
    let _ = writeln!(
        io::stderr(),
        "{} {}",
        style("error:").red().bold().for_stderr(),
        visible(text.as_ref())
    );
}

pub fn indented(text: &str, by: usize) -> String {
    visible(text)
        .lines()
        .map(|line| format!("{:by$}{line}", ""))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Lays out a table without borders. The columns in `numeric` are aligned to the right.
pub fn table(
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    numeric: std::ops::Range<usize>,
) -> String {
    let mut table = Table::new();
    table
        .load_style(NOTHING)
        .set_header(
            header
                .iter()
                .map(|heading| style(heading).dim().to_string()),
        )
        .add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numeric.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// A score as text. An unknown one is a question mark, never a zero.
pub fn score(score: Option<Points>) -> String {
    score.map_or("?".into(), |score| score.to_string())
}

/// Colours a text by how much of the maximum the score is.
fn coloured(text: String, score: Option<Points>, most: Points) -> String {
    match score {
        None => style(text).magenta(),
        Some(score) if score >= most => style(text).green(),
        Some(score) if score.value() > 0.0 => style(text).yellow(),
        Some(_) => style(text).red(),
    }
    .to_string()
}

fn diff_line(line: &str) -> String {
    match line.bytes().next() {
        Some(b'-') => style(line).green().to_string(),
        Some(b'+') => style(line).red().to_string(),
        _ => style(line).dim().to_string(),
    }
}

/// A coloured diff under a legend that names its two sides, indented `by` columns.
fn diff(diff: &str, [first, second]: [&str; 2], by: usize) -> String {
    let legend = format!(
        "{}  {}",
        diff_line(&format!("- {first}")),
        diff_line(&format!("+ {second}"))
    );
    let lines = [legend]
        .into_iter()
        .chain(visible(diff).lines().map(diff_line).collect::<Vec<_>>());
    lines
        .map(|line| format!("{:by$}{line}", ""))
        .collect::<Vec<_>>()
        .join("\n")
}
