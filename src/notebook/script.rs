//! The *script* of a notebook: one source text with all of its cells, which the rest of the grader parses, runs and
//! stores like any other source.
//!
//! Its first line has the hash of the notebook's file. Each cell follows under a header comment, with as many lines as
//! the cell has. Markdown becomes comments. Where a line is not code as it stands, such as a magic, the script has a
//! substitute and the header keeps the original. So the cells can be read back exactly.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::{Cell, CellKind};

const FIRST_LINE: &str = "# %% notebook ";
const HEADER: &str = "# %% ";
const COMMENT: &str = "# ";
/// A longer line of Markdown is cut. It holds a pasted picture, which would make the script too large.
const MAX_MARKDOWN_LINE: usize = 4000;

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    cell: Cell,
    lines: usize,
    /// The original of each line that has a substitute, by its index.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    originals: BTreeMap<String, String>,
}

/// A line as a notebook's reader finds it. Both numbers count from 1, and Markdown cells count too.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CellLine {
    pub cell: usize,
    pub line: usize,
}

impl fmt::Display for CellLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cell {}, line {}", self.cell, self.line)
    }
}

/// A script that has been read back into cells.
#[derive(Debug, Default)]
pub struct Script {
    /// The hash of the notebook's file.
    pub hash: String,
    pub cells: Vec<Cell>,
    /// For each cell, the number of the script's line that is its header.
    pub headers: Vec<usize>,
}

/// Writes the script of these cells. `as_code` gives one line of plain code for each line of a code cell.
pub fn write(hash: &str, cells: &[Cell], as_code: impl Fn(&str) -> Vec<String>) -> String {
    let mut script = format!("{FIRST_LINE}{hash}\n");
    for cell in cells {
        let mut originals = BTreeMap::new();
        let lines = if cell.kind == CellKind::Code {
            let lines = as_code(&cell.source);
            for (index, (line, original)) in lines.iter().zip(cell.source.split('\n')).enumerate() {
                if line != original {
                    originals.insert(index.to_string(), original.to_owned());
                }
            }
            lines
        } else {
            let comment = |line: &str| {
                let kept = line.chars().filter(|&letter| letter != '\0');
                String::from_iter(COMMENT.chars().chain(kept.take(MAX_MARKDOWN_LINE)))
            };
            Vec::from_iter(cell.source.split('\n').map(comment))
        };
        let header = Header {
            cell: cell.clone(),
            lines: lines.len(),
            originals,
        };
        let header = serde_json::to_string(&header).unwrap_or_default();
        script += &format!("{HEADER}{header}\n{}\n", lines.join("\n"));
    }
    script
}

impl Script {
    /// Reads the cells back. Returns `None` if the text is no notebook's script.
    pub fn read(text: &str) -> Option<Self> {
        let mut lines = (1..).zip(text.strip_prefix(FIRST_LINE)?.split_terminator('\n'));
        let mut script = Self {
            hash: lines.next()?.1.to_owned(),
            ..Self::default()
        };
        while let Some((number, header)) = lines.next() {
            let mut header: Header = serde_json::from_str(header.strip_prefix(HEADER)?).ok()?;
            let mut source = Vec::new();
            for index in 0..header.lines {
                let (_, line) = lines.next()?;
                source.push(match header.originals.get(&index.to_string()) {
                    Some(original) => original.as_str(),
                    None if header.cell.kind == CellKind::Code => line,
                    None => line.strip_prefix(COMMENT)?,
                });
            }
            header.cell.source = source.join("\n");
            script.cells.push(header.cell);
            script.headers.push(number);
        }
        Some(script)
    }

    /// Where a line of the script lies in the notebook. A header counts as its cell's first line.
    pub fn cell_line(&self, line: usize) -> Option<CellLine> {
        let index = self.headers.iter().rposition(|&header| header <= line)?;
        let line = (line - self.headers[index]).max(1);
        let has_line = line <= self.cells[index].source.split('\n').count();
        has_line.then_some(CellLine {
            cell: index + 1,
            line,
        })
    }

    /// The line of the script that stands for a line of the notebook.
    pub fn line_of(&self, place: CellLine) -> Option<usize> {
        Some(self.headers.get(place.cell.checked_sub(1)?)? + place.line)
    }

    /// Rewrites each `NAME:LINE` in a message, and each place in a stack trace, as "NAME, cell 4, line 2".
    pub fn with_cells(&self, name: &str, message: &str) -> String {
        let form = format!(r#"\b({}"?)(?::|, line )(\d+)"#, regex::escape(name));
        let in_cell = |found: &regex::Captures| {
            let place = found[2].parse().ok().and_then(|line| self.cell_line(line));
            place.map_or(found[0].to_owned(), |place| {
                format!("{}, {place}", &found[1])
            })
        };
        crate::text::pattern(&form)
            .replace_all(message, in_cell)
            .into_owned()
    }

    /// The line of the script for the first place that [`Self::with_cells`] has written into a message.
    pub fn line_named_in(&self, name: &str, message: &str) -> Option<usize> {
        let (_, rest) = message.split_once(&format!("{name}, cell "))?;
        let (cell, rest) = rest.split_once(", line ")?;
        let line = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        self.line_of(CellLine {
            cell: cell.parse().ok()?,
            line: line.parse::<u16>().ok()?.into(),
        })
    }
}
