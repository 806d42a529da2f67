//! `confirmed.txt`: one line for each question whose score the staff have checked, and found to be right.

use std::collections::HashSet;

use super::Course;
use crate::{cache::replace_text_file, error::Result, sheet::half_width, text};

pub const FILE: &str = "confirmed.txt";

/// The lines of `confirmed.txt`, normalised.
#[derive(Debug, Default)]
pub struct Confirmed(HashSet<String>);

/// A line in lower case, with single blanks, and without a remark behind ` # `.
fn normalised(line: &str) -> String {
    let line = half_width(line).to_lowercase();
    let words = line.split_whitespace().take_while(|word| *word != "#");
    Vec::from_iter(words).join(" ")
}

impl Confirmed {
    pub fn parse(text: &str) -> Self {
        Self(text.split(['\n', '\r']).map(normalised).collect())
    }

    pub fn read(course: &Course) -> Result<Self> {
        let path = course.root.join(FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        Ok(Self::parse(&text::read(&path)?))
    }

    pub fn has(&self, line: &str) -> bool {
        self.0.contains(&normalised(line))
    }
}

/// Adds a line to the course's `confirmed.txt`, or takes it out. The other lines stay as they are.
pub fn set(course: &Course, line: &str, is_confirmed: bool) -> Result<()> {
    let path = course.root.join(FILE);
    let before = path.exists().then(|| text::read(&path)).transpose()?;
    let others = before.iter().flat_map(|text| text.lines());
    let others = others.filter(|other| normalised(other) != normalised(line));
    let lines = others.chain(is_confirmed.then_some(line));
    replace_text_file(&path, lines.map(|line| format!("{line}\n")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_counts_however_it_was_pasted_and_only_whole() {
        let confirmed = Confirmed::parse(
            "# hw1 all-zero sum\r\n\r\n    HW1  no-times\thw1.zip # asked them\r\n",
        );
        assert!(confirmed.has("hw1 no-times hw1.zip"));
        assert!(!confirmed.has("hw1 no-times"));
        assert!(!confirmed.has("hw1 all-zero sum"));
    }
}
