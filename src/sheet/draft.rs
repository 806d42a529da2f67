//! Changes some rows of a sheet that people edit too. All else in the file stays as they left it.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use super::{BOM, Row, Sheet, as_note, as_text, bytes_of, decoded, heading_key};
use crate::{
    error::{AtPath, Result, usage},
    model::Points,
};

const UTF16_BOM: &[u8] = b"\xff\xfe";

/// A sheet with changes that are not saved yet. Rows are known by the lines that they start at.
pub struct Draft {
    path: PathBuf,
    /// The file's bytes when it was opened; `None` if there was no file.
    before: Option<Vec<u8>>,
    text: String,
    /// The sheet as it was read.
    pub sheet: Sheet,
    is_heading: fn(&str) -> bool,
    header: Vec<String>,
    /// The changed and the new rows, by their lines. A row without cells is taken out.
    rows: BTreeMap<u64, Vec<String>>,
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    path.exists().then(|| bytes_of(path)).transpose()
}

impl Draft {
    /// Opens a file for changes. One that is empty, or not there, starts with the line `header`.
    pub fn open(path: &Path, header: &str, is_heading: fn(&str) -> bool) -> Result<Self> {
        let before = read(path)?;
        let mut text = decoded(before.as_deref().unwrap_or_default());
        let mut sheet = Sheet::parse(path, before.as_deref().unwrap_or_default(), is_heading)?;
        if sheet.header.cells.is_empty() {
            if !sheet.rows.iter().all(Row::is_comment) {
                return Err(usage!(
                    "{}: it holds something else; move it away, or start it with the line {header}",
                    path.display()
                ));
            }
            text = format!("{}\n{header}\n", text.trim_end())
                .trim_start()
                .to_owned();
            sheet = Sheet::parse(path, text.as_bytes(), is_heading)?;
        }
        Ok(Self {
            path: path.to_owned(),
            before,
            text,
            header: sheet.header.cells.clone(),
            sheet,
            is_heading,
            rows: BTreeMap::new(),
        })
    }

    fn find(&self, headings: &[&str]) -> Option<usize> {
        let headed = |heading: &&str| {
            self.header
                .iter()
                .position(|cell| heading_key(cell) == *heading)
        };
        headings.iter().find_map(headed)
    }

    /// The column with one of these headings, which is added under the first if there is none.
    pub fn column(&mut self, headings: &[&str]) -> usize {
        self.find(headings).unwrap_or_else(|| {
            // What a row holds past the header must not turn into the new column's value.
            let filled = |row: &Row| row.cells.iter().rposition(|cell| !cell.trim().is_empty());
            let rows = self.sheet.rows.iter().filter(|row| !row.is_comment());
            let widest = rows.filter_map(filled).max().map_or(0, |last| last + 1);
            self.header
                .resize(widest.max(self.header.len()), String::new());
            self.header.push(headings[0].into());
            self.header.len() - 1
        })
    }

    pub fn rename(&mut self, column: usize, heading: &str) {
        self.header[column] = heading.into();
    }

    /// Adds an empty row at the end. Returns a number past the file's last line, which stands for the new row's line.
    pub fn add_row(&mut self) -> u64 {
        let past_the_end = self.text.len() as u64 + 2;
        let line = self
            .rows
            .keys()
            .next_back()
            .map_or(0, |last| last + 1)
            .max(past_the_end);
        self.rows.insert(line, Vec::new());
        line
    }

    pub fn remove_row(&mut self, line: u64) {
        self.rows.insert(line, Vec::new());
    }

    fn read_at(&self, line: u64) -> Option<&Row> {
        self.sheet.rows.iter().find(|row| row.line == line)
    }

    fn put(&mut self, line: u64, headings: &[&str], cell: String) {
        // An empty value needs no column.
        if cell.is_empty() && self.find(headings).is_none() {
            return;
        }
        let column = self.column(headings);
        let old = self.read_at(line).map(|row| row.cells.clone());
        let cells = self.rows.entry(line).or_insert(old.unwrap_or_default());
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = cell;
    }

    pub fn set_text(&mut self, line: u64, headings: &[&str], text: &str) {
        self.put(line, headings, as_text(text));
    }

    pub fn set_note(&mut self, line: u64, headings: &[&str], text: &str) {
        self.put(line, headings, as_note(text));
    }

    /// Writes points, with a decimal comma if `;` separates the cells. A spreadsheet that uses `;` would read 7.5 as a
    /// date.
    pub fn set_points(&mut self, line: u64, headings: &[&str], points: Option<Points>) {
        let mark = if self.sheet.separator == b';' {
            ","
        } else {
            "."
        };
        self.put(
            line,
            headings,
            points
                .map(|points| points.to_string().replace('.', mark))
                .unwrap_or_default(),
        );
    }

    fn written(&self, cells: &[String], line_end: &str) -> String {
        if cells.is_empty() {
            return String::new();
        }
        let mut cells = cells.to_vec();
        cells.resize(cells.len().max(self.header.len()), String::new());
        let mut writer = csv::WriterBuilder::new()
            .delimiter(self.sheet.separator)
            .from_writer(Vec::new());
        let _ = writer.write_record(cells);
        let record = String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned();
        record.strip_suffix('\n').unwrap_or(&record).to_owned() + line_end
    }

    /// The file's text with the changes. Lines that did not change are copied as they are.
    fn new_text(&self) -> String {
        let lines = Vec::from_iter(self.text.split_inclusive('\n'));
        let old_header = &self.sheet.header;
        let header_line = lines
            .get(old_header.line as usize - 1)
            .copied()
            .unwrap_or_default();
        let line_end = if header_line.ends_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let height = |row: &Row| {
            1 + row
                .cells
                .iter()
                .map(|cell| cell.matches('\n').count())
                .sum::<usize>()
        };
        let (mut text, mut next) = (String::new(), 0);
        while let Some(line) = lines.get(next) {
            let number = next as u64 + 1;
            next += match self
                .rows
                .get(&number)
                .and_then(|cells| Some((cells, self.read_at(number)?)))
            {
                Some((cells, old)) => {
                    text += &self.written(cells, line_end);
                    height(old)
                }
                // Files that were joined have their header more than once.
                None if self.header != old_header.cells
                    && line.trim_end() == header_line.trim_end() =>
                {
                    text += &self.written(&self.header, line_end);
                    height(old_header)
                }
                None => {
                    text += line;
                    1
                }
            };
        }
        if !text.ends_with('\n') {
            text += line_end;
        }
        let added = self.rows.range(lines.len() as u64 + 1..);
        text + &String::from_iter(added.map(|(_, cells)| self.written(cells, line_end)))
    }

    /// The new text in the file's encoding. A legacy encoding may lack what was typed, so it becomes UTF-8, with the
    /// mark that Excel needs.
    fn new_bytes(&self) -> Vec<u8> {
        let (text, before) = (self.new_text(), self.before.as_deref().unwrap_or_default());
        if before.starts_with(UTF16_BOM) {
            return UTF16_BOM
                .iter()
                .copied()
                .chain(text.encode_utf16().flat_map(u16::to_le_bytes))
                .collect();
        }
        let was_plain_utf8 =
            !before.is_ascii() && !before.starts_with(BOM) && str::from_utf8(before).is_ok();
        let is_marked = before.starts_with(BOM) || !(text.is_ascii() || was_plain_utf8);
        [if is_marked { BOM } else { &[] }, text.as_bytes()].concat()
    }

    /// The sheet that [`Self::save`] would leave.
    pub fn outcome(&self) -> Result<Sheet> {
        Sheet::parse(&self.path, &self.new_bytes(), self.is_heading)
    }

    /// Fails if the file is read-only.
    pub fn check_writable(&self) -> Result<()> {
        match self.path.metadata() {
            Ok(about) if about.permissions().readonly() => {
                Err("it is read-only").writing(&self.path)
            }
            _ => Ok(()),
        }
    }

    /// Replaces the file in one step. It fails if someone else has saved the file since it was opened.
    pub fn save(&self) -> Result<()> {
        let path = self
            .path
            .canonicalize()
            .unwrap_or(Path::new(".").join(&self.path));
        let permissions = path.metadata().ok().map(|about| about.permissions());
        self.check_writable()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let aside = path.with_file_name(format!(".{name}.draft"));
        let write = || {
            let mut file = fs::File::create(&aside)?;
            // Some file systems have no permissions to keep.
            let _ = permissions.map(|permissions| file.set_permissions(permissions));
            file.write_all(&self.new_bytes())?;
            file.sync_data()
        };
        let saved =
            write()
                .writing(&self.path)
                .and_then(|()| match read(&self.path)? == self.before {
                    true => fs::rename(&aside, &path).writing(&self.path),
                    false => Err(usage!(
                        "{}: another program saved it just now; try again",
                        self.path.display()
                    )),
                });
        saved.inspect_err(|_| drop(fs::remove_file(&aside)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives the row at `line` 7.5 points, and adds a row with a note.
    fn edited(before: &[u8], line: u64) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        fs::write(&path, before).unwrap();
        let mut draft = Draft::open(&path, "id,points", |heading| {
            ["id", "points"].contains(&heading)
        })
        .unwrap();
        draft.set_points(line, &["points"], Some(Points::new(7.5)));
        let new = draft.add_row();
        draft.set_text(new, &["id"], "c");
        draft.set_text(new, &["note"], "=1, \"é\"");
        draft.save().unwrap();
        fs::read(path).unwrap()
    }

    #[test]
    fn all_but_the_changed_rows_stays_as_it_was() {
        let forms: [(&[u8], u64, &str); 4] = [
            (
                b"Title\n\nID,Points\n# mine\n\"a\n1\",1\nb , 2",
                5,
                "\u{feff}Title\n\nID,Points,note\n# mine\n\"a\n1\",7.5,\nb , 2\nc,,\"'=1, \"\"é\"\"\"\n",
            ),
            (
                b"id;points\r\nRen\xe9e Andr\xe9;1\r\n",
                2,
                "\u{feff}id;points;note\r\nRenée André;7,5;\r\nc;;\"'=1, \"\"é\"\"\"\r\n",
            ),
            (
                b"id,points\na,1,stray\nid,points\n\xc3\xa9,2\n",
                4,
                "id,points,,note\na,1,stray\nid,points,,note\né,7.5,,\nc,,,\"'=1, \"\"é\"\"\"\n",
            ),
            (
                b"id,points\ra,1\r",
                2,
                "\u{feff}id,points,note\na,7.5,\nc,,\"'=1, \"\"é\"\"\"\n",
            ),
        ];
        for (before, line, after) in forms {
            assert_eq!(String::from_utf8(edited(before, line)).unwrap(), after);
        }
    }

    #[test]
    fn a_save_by_another_program_is_never_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        let draft = Draft::open(&path, "id", |heading| heading == "id").unwrap();
        fs::write(&path, "id\ntheirs\n").unwrap();
        assert!(draft.save().is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "id\ntheirs\n");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
