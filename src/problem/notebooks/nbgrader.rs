//! Reads nbgrader's source notebooks, whose cells' metadata say what each is for.

use std::{collections::BTreeSet, path::Path};

use serde_json::Value;

use super::{Notebooks, Source, without_regions};
use crate::{
    error::{Result, usage},
    file_name::stem,
    notebook::{Cell, CellKind, Notebook, Role, StaffCell, Template},
    problem::File,
};

const CODE_STUB: &str = "# YOUR CODE HERE\nraise NotImplementedError()";
const TEXT_STUB: &str = "YOUR ANSWER HERE";
/// The file from which `AUTOTEST` lines make tests.
const AUTOTESTS: &str = "autotests.yml";

/// Whether any cell has points under nbgrader.
pub(super) fn has_cells(notebook: &Notebook) -> bool {
    (0..notebook.cells.len()).any(|index| {
        let flags = &notebook.metadata(index)["nbgrader"];
        flags["grade"] == true || flags["task"] == true
    })
}

fn read_cell(cell: &Cell, flags: &Value) -> Result<StaffCell, String> {
    let [is_graded, is_answer, is_locked, is_task] =
        ["grade", "solution", "locked", "task"].map(|flag| flags[flag] == true);
    let is_code = cell.kind == CellKind::Code;
    let role = match () {
        () if is_answer => Role::Answer,
        () if is_graded && is_code => Role::Test(vec![cell.grade_id.clone()]),
        () if is_locked && is_code => Role::Locked,
        () => Role::Given,
    };
    let mut staff_cell = StaffCell::new(cell.clone(), role);
    let (released, stub) = (
        &mut staff_cell.released.source,
        if is_code { CODE_STUB } else { TEXT_STUB },
    );
    for (marker, stub, is_allowed, kind) in [
        ("SOLUTION", stub, is_answer, "an answer"),
        ("HIDDEN TESTS", "", is_graded, "a test"),
        ("MARK SCHEME", "", is_task, "a task"),
    ] {
        match without_regions(released, marker, stub)? {
            Some(_) if !is_allowed => {
                return Err(format!(
                    "it has BEGIN {marker}, but its metadata do not make it {kind}"
                ));
            }
            Some(without) => *released = without,
            None if is_answer && !stub.is_empty() => stub.clone_into(released),
            None => {}
        }
    }
    if is_graded || is_task {
        let points = &flags["points"];
        let points = points
            .as_f64()
            .or(points.as_str().and_then(|text| text.parse().ok()));
        staff_cell.points = points
            .filter(|points| (0.0..=1e6).contains(points) && !cell.grade_id.is_empty())
            .ok_or("it needs a grade_id, and points from 0 to 1000000")?;
        if !matches!(staff_cell.role, Role::Test(_)) {
            staff_cell.item = Some(cell.grade_id.clone());
        }
    }
    Ok(staff_cell)
}

/// Reads one source notebook. The error names the cell that is wrong.
pub fn read(name: &str, notebook: &Notebook) -> Result<Template, String> {
    let (mut cells, mut grade_ids) = (Vec::new(), BTreeSet::new());
    for (index, cell) in notebook.cells.iter().enumerate() {
        let in_cell = |cause| format!("cell {}: {cause}", index + 1);
        if !cell.grade_id.is_empty() && !grade_ids.insert(&cell.grade_id) {
            return Err(in_cell(format!(
                "an earlier cell has the grade_id {} too",
                cell.grade_id
            )));
        }
        let flags = &notebook.metadata(index)["nbgrader"];
        // `nbgrader generate_assignment` adds the checksums.
        if flags["solution"] == true
            && flags["checksum"].is_string()
            && cell.source.contains(CODE_STUB)
        {
            return Err(
                "this is the students' copy; put the notebook from nbgrader's source/ folder here"
                    .into(),
            );
        }
        cells.push(read_cell(cell, flags).map_err(in_cell)?);
    }
    Ok(Template {
        name: name.to_owned(),
        cells,
        is_otter: false,
    })
}

/// The students' copy of a source notebook, whose cells are protected as nbgrader protects them.
pub fn released(template: &Template, mut source: Notebook) -> Vec<u8> {
    source.cells = template.released_cells();
    for index in 0..source.cells.len() {
        let flags = source.metadata(index)["nbgrader"].clone();
        let has = |flag: &str| flags[flag] == true;
        let metadata = &mut source.json["cells"][index]["metadata"];
        if has("solution") || has("grade") || has("locked") {
            metadata["deletable"] = false.into();
            if !has("solution") {
                metadata["editable"] = false.into();
            }
        }
    }
    if let Some(metadata) = source.json["metadata"].as_object_mut() {
        metadata.shift_remove("celltoolbar");
    }
    source.without_outputs()
}

/// Reads the assignment. A notebook without points is one of its data files.
pub(super) fn read_all(
    folder: &Path,
    mut sources: Vec<Source>,
    files: &[File],
) -> Result<Notebooks> {
    let has_solution = |source: &Source| {
        let cells = 0..source.notebook.cells.len();
        cells
            .into_iter()
            .any(|index| source.notebook.metadata(index)["nbgrader"]["solution"] == true)
    };
    sources.retain(|source| has_cells(&source.notebook) || has_solution(source));
    let (mut templates, mut items) = (Vec::new(), Vec::new());
    for Source { file, notebook } in &sources {
        let mut template = read(&file.name, notebook)
            .map_err(|cause| usage!("{}: {cause}", folder.join(&file.name).display()))?;
        for cell in &mut template.cells {
            if let Some(item) = &mut cell.item {
                if sources.len() > 1 {
                    *item = format!("{}/{item}", stem(&file.name));
                }
                items.push((item.clone(), cell.points));
            }
        }
        templates.push(template);
    }
    let settings = files.iter().filter(|file| file.name == AUTOTESTS).cloned();
    Ok(Notebooks {
        templates,
        private: sources
            .into_iter()
            .map(|source| source.file)
            .chain(settings)
            .collect(),
        students_copy: None,
        is_master: false,
        items,
    })
}
