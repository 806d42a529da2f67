//! Generated code with several ways to write a line, of which the compiler takes one.
//!
//! The last way of each is to tell the student what is lacking, so a method that does not fit fails its own cases, not the build.

/// One line.
#[derive(Debug)]
struct Choice {
    /// An error in a line of a lower rank can cause one here.
    rank: usize,
    /// The one in use comes first.
    ways: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Glue {
    pub file: &'static str,
    lines: Vec<Choice>,
}

/// A driver's header, without its own includes, for a file that holds all of them.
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

    pub fn add(&mut self, text: &str) {
        text.lines()
            .for_each(|line| self.add_choice(0, vec![line.to_owned()]));
    }

    pub fn add_choice(&mut self, rank: usize, mut ways: Vec<String>) {
        ways.dedup();
        self.lines.push(Choice { rank, ways });
    }

    /// Each line's rank and ways.
    pub fn choices(&self) -> impl Iterator<Item = (usize, &[String])> {
        self.lines.iter().map(|line| (line.rank, &line.ways[..]))
    }

    pub fn text(&self) -> String {
        self.lines
            .iter()
            .flat_map(|line| [&line.ways[0], "\n"])
            .collect()
    }

    /// Takes the next way for the lines that the compiler's words point at. False where none has one.
    pub fn fall_back(&mut self, words: &str) -> bool {
        let place = format!("{}:", self.file);
        let index_at = |(at, _): (usize, &str)| {
            words[at + place.len()..]
                .split(':')
                .next()?
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
        };
        let mut named = Vec::from_iter(words.match_indices(&place).filter_map(index_at));
        named.retain(|&index| {
            self.lines
                .get(index)
                .is_some_and(|line| line.ways.len() > 1)
        });
        let lowest = named.iter().map(|&index| self.lines[index].rank).min();
        for (index, line) in self.lines.iter_mut().enumerate() {
            if named.contains(&index) && Some(line.rank) == lowest {
                line.ways.remove(0);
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
        for (rank, ways) in [(0, ["a", "A"]), (1, ["b", "B"]), (1, ["c", "C"])] {
            glue.add_choice(rank, ways.map(Into::into).into());
        }
        let words =
            "g.h:1:1: note\ng.h:2:1: error\ng.h:3:1: error\ng.h:3:9: error\nown.c:4:1: error";
        assert!(glue.fall_back(words));
        assert_eq!(glue.text(), "head\nA\nb\nc\n");
        assert!(glue.fall_back(words));
        assert!(!glue.fall_back(words));
        assert_eq!(glue.text(), "head\nA\nB\nc\n");
    }
}
