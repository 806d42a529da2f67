//! Generated code that connects a driver to the student's code, with several alternatives for some lines.
//!
//! When the compiler rejects such a line, the build is tried again with the next alternative. The last alternative
//! reports the missing method at run time, so a method that does not fit fails its own cases and not the build.

/// One line of glue, and the ways to write it that have not been rejected yet.
#[derive(Debug)]
struct Choice {
    /// Lines of a lower rank fall back first, since an error there can cause one here.
    rank: usize,
    /// The one in use comes first.
    alternatives: Vec<String>,
}

/// A generated source file whose lines can fall back to alternatives.
#[derive(Debug, Default)]
pub struct Glue {
    /// The file's name, by which the compiler's errors refer to it.
    pub file: &'static str,
    lines: Vec<Choice>,
}

/// Removes a driver header's `#include "…"` lines, so that several headers can be pasted into one file.
pub fn inlined(header: &str) -> String {
    header
        .split_inclusive('\n')
        .filter(|line| !line.starts_with("#include \""))
        .collect()
}

impl Glue {
    pub fn new(file: &'static str) -> Self {
        Self {
            file,
            lines: Vec::new(),
        }
    }

    /// Appends lines that have no alternatives.
    pub fn add(&mut self, text: &str) {
        text.lines()
            .for_each(|line| self.add_choice(0, vec![line.to_owned()]));
    }

    /// Appends one line with these alternatives, the likeliest first.
    pub fn add_choice(&mut self, rank: usize, mut alternatives: Vec<String>) {
        alternatives.dedup();
        self.lines.push(Choice { rank, alternatives });
    }

    /// Lists each line's rank and alternatives.
    pub fn choices(&self) -> impl Iterator<Item = (usize, &[String])> {
        self.lines
            .iter()
            .map(|line| (line.rank, &line.alternatives[..]))
    }

    /// Returns the file's text, with the current alternative of each line.
    pub fn text(&self) -> String {
        self.lines
            .iter()
            .flat_map(|line| [&line.alternatives[0], "\n"])
            .collect()
    }

    /// Moves to the next alternative in the lines of the lowest rank that the compiler's errors point at. Returns false
    /// if none of those lines has one left.
    pub fn fall_back(&mut self, errors: &str) -> bool {
        let place = format!("{}:", self.file);
        let index_at = |(at, _): (usize, &str)| {
            errors[at + place.len()..]
                .split(':')
                .next()?
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
        };
        let mut named = Vec::from_iter(errors.match_indices(&place).filter_map(index_at));
        named.retain(|&index| {
            self.lines
                .get(index)
                .is_some_and(|line| line.alternatives.len() > 1)
        });
        let lowest = named.iter().map(|&index| self.lines[index].rank).min();
        for (index, line) in self.lines.iter_mut().enumerate() {
            if named.contains(&index) && Some(line.rank) == lowest {
                line.alternatives.remove(0);
            }
        }
        lowest.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_lines_of_the_lowest_rank_fall_back() {
        let mut glue = Glue::new("g.h");
        glue.add("head");
        for (rank, alternatives) in [(0, ["a", "A"]), (1, ["b", "B"]), (1, ["c", "C"])] {
            glue.add_choice(rank, alternatives.map(Into::into).into());
        }
        let errors =
            "g.h:1:1: note\ng.h:2:1: error\ng.h:3:1: error\ng.h:3:9: error\nown.c:4:1: error";
        assert!(glue.fall_back(errors));
        assert_eq!(glue.text(), "head\nA\nb\nc\n");
        assert!(glue.fall_back(errors));
        assert!(!glue.fall_back(errors));
        assert_eq!(glue.text(), "head\nA\nB\nc\n");
    }
}
