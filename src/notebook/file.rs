//! Reads and writes the JSON of a notebook, in nbformat 4.

use serde_json::{Value, json};

use super::{Cell, CellKind};
use crate::text;

/// The largest notebook that is read. Saved plots make up nearly all of a large one.
pub const MAX_BYTES: u64 = 32 << 20;
const MAX_CELLS: usize = 2000;

/// A notebook's cells, beside the JSON that they were read from.
#[derive(Debug, Clone)]
pub struct Notebook {
    pub cells: Vec<Cell>,
    pub json: Value,
}

/// Reads one of nbformat's texts, which is a string or a list of lines. Returns `None` for anything else.
pub fn joined(text: &Value) -> Option<String> {
    match text {
        Value::String(whole) => Some(whole.clone()),
        _ => text.as_array()?.iter().map(Value::as_str).collect(),
    }
}

fn read_cell(cell: &Value) -> Option<Cell> {
    let metadata = &cell["metadata"];
    let tags = metadata["tags"].as_array().map_or(&[][..], Vec::as_slice);
    // Colab keeps the id among the metadata.
    let id = cell["id"].as_str().or(metadata["id"].as_str());
    let grade_id = metadata["nbgrader"]["grade_id"].as_str();
    Some(Cell {
        kind: serde_json::from_value(cell["cell_type"].clone()).ok()?,
        source: joined(&cell["source"])?
            .replace("\r\n", "\n")
            .replace('\r', "\n"),
        id: id.unwrap_or_default().to_owned(),
        grade_id: grade_id.unwrap_or_default().to_owned(),
        is_ignored: tags.contains(&"otter_ignore".into()) || metadata["otter"]["ignore"] == true,
    })
}

impl Notebook {
    /// Parses a notebook. The error names what is wrong with it, in words that follow the file's name.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(format!(
                "a notebook may be {} MiB at most, so clear its outputs",
                MAX_BYTES >> 20
            ));
        }
        let source = text::decode(bytes);
        let json: Value = serde_json::from_str(&source).map_err(|cause| {
            match source.trim_start().chars().next() {
                None => "the file is empty".into(),
                Some('<') => "it is a web page, not a notebook".into(),
                Some('{') if cause.is_eof() => "the notebook is cut short".into(),
                Some('{') => format!("the notebook's JSON is damaged at line {}", cause.line()),
                Some(_) => "it is not a notebook, which is JSON".to_owned(),
            }
        })?;
        if let Some(version) = json["nbformat"].as_u64().filter(|&version| version != 4) {
            return Err(format!(
                "it is in notebook format {version}, and only 4 is read, so open it in Jupyter and save it"
            ));
        }
        let cells = json["cells"]
            .as_array()
            .ok_or("it has no list of cells, and so is not a notebook")?;
        if cells.len() > MAX_CELLS {
            return Err(format!("a notebook may have {MAX_CELLS} cells at most"));
        }
        let cells = (1..).zip(cells).map(|(number, cell)| {
            read_cell(cell).ok_or_else(|| format!("cell {number} has no known type, or no text"))
        });
        let cells = cells.collect::<Result<_, _>>()?;
        Ok(Self { cells, json })
    }

    /// Makes a notebook of these cells, without outputs.
    pub fn from_cells(cells: Vec<Cell>) -> Self {
        let as_json = |cell: &Cell| {
            let mut json = json!({"cell_type": cell.kind, "metadata": {}, "source": cell.source});
            if !cell.id.is_empty() {
                json["metadata"]["id"] = cell.id.as_str().into();
            }
            if !cell.grade_id.is_empty() {
                json["metadata"]["nbgrader"] = json!({"grade_id": cell.grade_id});
            }
            json
        };
        let list = Vec::from_iter(cells.iter().map(as_json));
        let json = json!({"cells": list, "metadata": {}, "nbformat": 4, "nbformat_minor": 4});
        Self { cells, json }
    }

    /// The language of its kernel, if it states one.
    pub fn language(&self) -> Option<&str> {
        let metadata = &self.json["metadata"];
        let stated = metadata["kernelspec"]["language"].as_str();
        stated.or(metadata["language_info"]["name"].as_str())
    }

    /// The metadata of the cell with this index.
    pub fn metadata(&self, index: usize) -> &Value {
        &self.json["cells"][index]["metadata"]
    }

    /// Writes the notebook with the present text of `cells`, and without any output.
    pub fn without_outputs(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        let list = json["cells"].as_array_mut().into_iter().flatten();
        for (written, cell) in list.zip(&self.cells) {
            written["source"] = Vec::from_iter(cell.source.split_inclusive('\n')).into();
            if cell.kind == CellKind::Code {
                (written["outputs"], written["execution_count"]) = (json!([]), Value::Null);
            }
            // A picture that the text no longer shows may belong to a solution.
            if let Some(pictures) = written
                .get_mut("attachments")
                .and_then(Value::as_object_mut)
            {
                pictures.retain(|name, _| cell.source.contains(&name.replace(' ', "%20")));
            }
        }
        // The saved state of widgets is output too.
        if let Some(metadata) = json["metadata"].as_object_mut() {
            metadata.shift_remove("widgets");
        }
        format!("{json:#}\n").into()
    }
}
