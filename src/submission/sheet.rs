//! A CSV file as spreadsheets save it: any encoding or separator, a title above the header, empty rows.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    error::{AtPath, Error, Result, usage},
    text,
};

const MAX_BYTES: u64 = 64 << 20;
const MOST_TITLE_ROWS: usize = 30;

#[derive(Debug, Clone)]
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }
}

#[derive(Debug)]
pub struct Sheet {
    pub path: PathBuf,
    pub separator: u8,
    pub has_bom: bool,
    pub header: Row,
    pub rows: Vec<Row>,
}

/// "Student ID", "student_id" and "STUDENT-ID" are one heading.
pub fn heading_key(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// An id without the guards that keep a spreadsheet from taking it for a number.
pub fn id_in(cell: &str) -> &str {
    let bare =
        cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).trim_start_matches('\'');
    [".0", ".00"]
        .into_iter()
        .filter_map(|zeros| bare.strip_suffix(zeros))
        .find(|whole| whole.parse::<u64>().is_ok())
        .unwrap_or(bare)
}

fn split(text: &str, separator: u8) -> Vec<Row> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        // The reader counts from before the empty lines that it skipped.
        let start = record.position().map_or((0, 1), |position| (position.byte() as usize, position.line()));
        let skipped = text.as_bytes()[start.0..].iter().take_while(|&&byte| byte == b'\n').count();
        Row { line: start.1 + skipped as u64, cells: record.iter().map(Into::into).collect() }
    };
    reader.records().flatten().map(row).filter(|row| row.cells.iter().any(|cell| !cell.trim().is_empty())).collect()
}

impl Sheet {
    /// The header is the early row with the most headings that `is_heading` knows; it is empty if none has any.
    pub fn read(path: &Path, is_heading: impl Fn(&str) -> bool) -> Result<Self> {
        if path.metadata().reading(path)?.len() > MAX_BYTES {
            return Err(usage!(
                "{}: a sheet may be {} MiB at most; is this the right file?",
                path.display(),
                MAX_BYTES >> 20
            ));
        }
        let bytes = fs::read(path).reading(path)?;
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(usage!("{}: this is a workbook or an archive; save it as CSV", path.display()));
        }
        // A blank between a separator and a quote would otherwise make the quote part of the cell.
        let text = text::decode(&bytes);
        let mut best: Option<(usize, u8, usize, Vec<Row>)> = None;
        for separator in [b',', b';', b'\t', b'|'] {
            let spaced = |blank: &str| format!("{}{blank}\"", separator as char);
            let is_spaced = text.contains(&spaced(" ")) && !text.contains(&spaced(""));
            let rows = if is_spaced {
                split(&text.replace(&spaced(" "), &spaced("")), separator)
            } else {
                split(&text, separator)
            };
            let known = |row: &Row| row.cells.iter().filter(|cell| is_heading(&heading_key(cell))).count();
            let scores = rows.iter().take(MOST_TITLE_ROWS).map(known).enumerate();
            let (index, score) = scores.rev().max_by_key(|&(_, score)| score).unwrap_or((0, 0));
            let width = |rows: &[Row], index: usize| rows.get(index).map_or(0, |row| row.cells.len());
            if best.as_ref().is_none_or(|best| (score, width(&rows, index)) > (best.0, width(&best.3, best.2))) {
                best = Some((score, separator, index, rows));
            }
        }
        let (score, separator, index, mut rows) = best.unwrap_or_default();
        let header = if score == 0 { None } else { rows.drain(..=index).next_back() };
        let header = header.unwrap_or(Row { line: 1, cells: Vec::new() });
        rows.retain(|row| row.cells != header.cells);
        let sheet =
            Self { path: path.to_owned(), separator, has_bom: bytes.starts_with(b"\xef\xbb\xbf"), header, rows };
        // An open quote swallows the rows below it, and with them their students.
        match sheet.rows.last().filter(|row| {
            row.cells.last().is_some_and(|cell| cell.ends_with('\n')) && text.matches('"').count() % 2 == 1
        }) {
            Some(row) => Err(sheet.error(row, "a quote opens here and never closes; close it, or remove it")),
            None => Ok(sheet),
        }
    }

    /// The columns with one of these headings, in the order of the headings.
    pub fn columns(&self, headings: &[&str]) -> Vec<usize> {
        let keys: Vec<String> = self.header.cells.iter().map(|cell| heading_key(cell)).collect();
        let keys = &keys;
        headings.iter().flat_map(|&heading| (0..keys.len()).filter(move |&column| keys[column] == heading)).collect()
    }

    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        self.columns(headings).first().copied()
    }

    pub fn error(&self, row: &Row, cause: impl std::fmt::Display) -> Error {
        usage!("{}:{}: {cause}", self.path.display(), row.line)
    }
}
