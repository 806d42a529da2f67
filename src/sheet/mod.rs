//! Reads CSV files as spreadsheets save them: in any encoding, with any separator, and with titles or empty rows around
//! the table.
//!
//! It knows nothing of what the rows mean.

mod draft;

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    error::{AtPath, Error, Result, refuse_all, usage},
    text,
};

pub use draft::Draft;

const MAX_BYTES: u64 = 16 << 20;
const MAX_ROWS: usize = 100_000;
const MAX_TITLE_ROWS: usize = 30;

/// One row of a sheet.
#[derive(Debug, Clone)]
pub struct Row {
    /// The line of the file that it starts at, from 1.
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// Whether it is a comment, or the fence of a pasted code block.
    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with(['#', '`'])
    }

    /// A cell without the blanks around it; empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }
}

/// A CSV file, with what it takes to write it back in the same form.
#[derive(Debug)]
pub struct Sheet {
    pub path: PathBuf,
    pub separator: u8,
    pub has_bom: bool,
    pub header: Row,
    pub rows: Vec<Row>,
}

/// "Student ID", "student_id" and "STUDENT-ID" are one heading.
pub use crate::text::squashed as heading_key;

/// Turns the full-width characters of an East Asian input method into ASCII: `８７．５` becomes `87.5`.
pub fn half_width(cell: &str) -> String {
    const SHIFT: u32 = '！' as u32 - '!' as u32;
    let narrow = |c: char| char::from_u32(c as u32 - SHIFT).unwrap_or(c);
    cell.chars()
        .map(|c| {
            if ('！'..='～').contains(&c) {
                narrow(c)
            } else {
                c
            }
        })
        .collect()
}

/// An id without the guards that keep a spreadsheet from taking it for a number.
pub fn id_in(cell: &str) -> String {
    let bare = cell
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(cell)
        .trim_start_matches('\'');
    let whole = [".0", ".00"]
        .into_iter()
        .filter_map(|zeros| bare.strip_suffix(zeros))
        .find(|whole| whole.parse::<u64>().is_ok());
    half_width(whole.unwrap_or(bare))
}

/// A cell as it must be written so that no spreadsheet runs it as a formula: with an apostrophe before it, if need be.
pub fn as_text(cell: &str) -> String {
    let is_harmless = cell == "-"
        || cell
            .replace(',', ".")
            .parse::<f64>()
            .is_ok_and(|number| number.is_finite() && number < 0.0);
    let could_run =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if could_run && !is_harmless {
        format!("'{cell}")
    } else {
        cell.to_owned()
    }
}

/// As [`as_text`], for a note in one of the staff's files. A note of digits alone is guarded too, since beside a number
/// it would look like that number's decimals.
pub fn as_note(cell: &str) -> String {
    match !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit()) {
        true => format!("'{cell}"),
        false => as_text(cell),
    }
}

/// Undoes [`as_note`].
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|bare| as_note(bare) == cell)
        .unwrap_or(cell)
}

/// UTF-8's byte order mark. Without it, Excel reads names in the machine's legacy encoding.
pub const BOM: &[u8] = b"\xef\xbb\xbf";

fn split(text: &str, separator: u8, most_rows: usize) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        // The reader counts from before the empty lines that it skipped.
        let start = record.position().map_or((0, 1), |position| {
            (position.byte() as usize, position.line())
        });
        let skipped = text.as_bytes()[start.0..]
            .iter()
            .take_while(|byte| b"\r\n".contains(byte))
            .filter(|&&byte| byte == b'\n')
            .count();
        Row {
            line: start.1 + skipped as u64,
            cells: record.iter().map(Into::into).collect(),
        }
    };
    // Neither an empty row nor a ruler such as `-----` says anything.
    let says_something = |row: &Row| {
        row.cells
            .iter()
            .any(|cell| cell.contains(char::is_alphanumeric))
    };
    reader
        .records()
        .flatten()
        .map(row)
        .filter(says_something)
        .take(most_rows)
        .collect()
}

/// A file as one separator splits it. Each separator is tried, and the best fit wins.
#[derive(Default)]
struct ParsedSheet {
    separator: u8,
    rows: Vec<Row>,
    /// The index of the row that is most like a header.
    header: usize,
    /// How many headings are known, then how many columns there are.
    fit: (usize, usize),
}

impl ParsedSheet {
    fn new(text: &str, separator: u8, most_rows: usize, is_heading: impl Fn(&str) -> bool) -> Self {
        // A blank between a separator and a quote would otherwise make the quote part of the cell.
        let [spaced, tight] = [" ", ""].map(|blank| format!("{}{blank}\"", separator as char));
        let rows = split(
            &if text.contains(&tight) {
                text.into()
            } else {
                text.replace(&spaced, &tight)
            },
            separator,
            most_rows,
        );
        let known = |row: &Row| {
            row.cells
                .iter()
                .filter(|cell| is_heading(&heading_key(cell)))
                .count()
        };
        let early = rows.iter().take(MAX_TITLE_ROWS).map(known).enumerate();
        let (header, known) = early
            .rev()
            .max_by_key(|&(_, known)| known)
            .unwrap_or_default();
        Self {
            separator,
            header,
            fit: (known, rows.get(header).map_or(0, |row| row.cells.len())),
            rows,
        }
    }
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    if path.metadata().reading(path)?.len() > MAX_BYTES {
        return Err(usage!(
            "{}: a sheet may be {} MiB at most; is this the right file?",
            path.display(),
            MAX_BYTES >> 20
        ));
    }
    fs::read(path).reading(path)
}

/// The file's text. Line ends are left as they are, since one inside a cell must go back to the platform as it came.
/// Only a file that has nothing but carriage returns gets line feeds.
fn decoded(bytes: &[u8]) -> String {
    let text = text::decode_exactly(bytes);
    if text.contains('\n') {
        text.into_owned()
    } else {
        text.replace('\r', "\n")
    }
}

impl Sheet {
    /// Reads a file. Its header is the early row with the most headings that `is_heading` knows, and is empty if no row
    /// has any.
    pub fn read(path: &Path, is_heading: impl Fn(&str) -> bool) -> Result<Self> {
        Self::parse(path, &bytes_of(path)?, is_heading)
    }

    fn parse(path: &Path, bytes: &[u8], is_heading: impl Fn(&str) -> bool) -> Result<Self> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(usage!(
                "{}: this is a workbook or an archive; save it as CSV",
                path.display()
            ));
        }
        let text = decoded(bytes);
        if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
            return Err(usage!(
                "{}:{}: a merge conflict starts here; keep the right rows, and remove the lines with <<<<<<<, ======= and >>>>>>>",
                path.display(),
                index + 1
            ));
        }
        // Of equal fits, the last wins.
        let readings = [b'|', b'\t', b';', b',']
            .into_iter()
            .map(|separator| ParsedSheet::new(&text, separator, MAX_TITLE_ROWS, &is_heading));
        let best = readings
            .max_by_key(|reading| reading.fit)
            .unwrap_or_default();
        let ParsedSheet {
            separator,
            mut rows,
            header,
            fit,
        } = ParsedSheet::new(&text, best.separator, MAX_ROWS + 1, &is_heading);
        if rows.len() > MAX_ROWS {
            return Err(usage!(
                "{}: a sheet may have {MAX_ROWS} rows at most; is this the right file?",
                path.display()
            ));
        }
        let header = if fit.0 == 0 {
            None
        } else {
            rows.drain(..=header).next_back()
        };
        let header = header.unwrap_or(Row {
            line: 1,
            cells: Vec::new(),
        });
        rows.retain(|row| row.cells != header.cells);
        let sheet = Self {
            path: path.to_owned(),
            separator,
            has_bom: bytes.starts_with(BOM),
            header,
            rows,
        };
        // An open quote swallows the rows below it, and with them their students.
        match sheet.rows.last().filter(|row| {
            row.cells.last().is_some_and(|cell| cell.ends_with('\n'))
                && text.matches('"').count() % 2 == 1
        }) {
            Some(row) => Err(sheet.error(
                row,
                "a quote opens here and never closes; close it, or remove it",
            )),
            None => Ok(sheet),
        }
    }

    /// The columns with one of these headings, in the order of the headings.
    pub fn columns(&self, headings: &[&str]) -> Vec<usize> {
        let keys: Vec<String> = self
            .header
            .cells
            .iter()
            .map(|cell| heading_key(cell))
            .collect();
        let keys = &keys;
        headings
            .iter()
            .flat_map(|&heading| (0..keys.len()).filter(move |&column| keys[column] == heading))
            .collect()
    }

    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        self.columns(headings).first().copied()
    }

    /// Gives `read` each row that is no comment, and reports every row that it refuses, with its line.
    pub fn read_rows(&self, mut read: impl FnMut(&Row) -> Result<(), String>) -> Result<()> {
        let rows = self.rows.iter().filter(|row| !row.is_comment());
        let finding = |row| Some(self.error(row, read(row).err()?).to_string());
        refuse_all(rows.filter_map(finding).collect())
    }

    /// An error that points to a row's line.
    pub fn error(&self, row: &Row, cause: impl std::fmt::Display) -> Error {
        usage!("{}:{}: {cause}", self.path.display(), row.line)
    }
}
