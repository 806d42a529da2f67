//! Reads the structure of an otter assignment: from its master notebook, or else from the students' copy or the solved
//! one.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Notebooks, Source,
    otter_stubs::{without_ignored, without_solutions},
};
use crate::{
    error::{Result, usage},
    notebook::{
        Cell, CellKind, Notebook, Role, StaffCell, Template,
        otter_calls::{checks, only_calls_otter},
    },
    problem::File,
    text, yaml,
};

const SETTINGS: &str = "otter_config.json";
const TEXT_STUB: &str = "_Type your answer here, replacing this text._";
/// The tag that `otter assign` puts on the cells of a solution.
const SOLUTION_TAG: &str = "otter_assign_solution_cell";

/// The settings in a `# BEGIN QUESTION` cell that matter here.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    name: Value,
    manual: Value,
    points: Value,
}

impl Question {
    fn name(&self) -> String {
        self.name
            .as_str()
            .map_or(self.name.to_string(), String::from)
    }

    /// Its rubric item, if it is marked by hand. otter reads YAML 1.1, in which `yes` is true.
    fn item(&self) -> Option<String> {
        let word = self.manual.to_string().to_lowercase();
        ["true", "yes", "on"]
            .contains(&word.trim_matches('"'))
            .then(|| self.name())
    }
}

fn is_test_file(file: &File) -> bool {
    file.name.starts_with("tests/") && memchr::memmem::find(&file.bytes, b"OK_FORMAT").is_some()
}

fn has_tests(source: &Source) -> bool {
    let tests = source.notebook.json["metadata"]["otter"]["tests"].as_object();
    tests.is_some_and(|tests| !tests.is_empty())
}

/// The cells of a master notebook, in which each block that Markdown fences as `otter` has become a raw cell.
fn master_cells(notebook: &Notebook) -> Vec<Cell> {
    static FENCE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?ms)^\s*```otter\s*$(.*?)^\s*```\s*$"));
    let mut cells = Vec::new();
    for cell in &notebook.cells {
        if !FENCE.is_match(&cell.source) {
            cells.push(cell.clone());
            continue;
        }
        let mut blocks = FENCE.captures_iter(&cell.source);
        for between in FENCE.split(&cell.source) {
            cells.extend(
                (!between.trim().is_empty()).then(|| Cell::new(CellKind::Markdown, between)),
            );
            cells.extend(
                blocks
                    .next()
                    .map(|block| Cell::new(CellKind::Raw, block[1].trim())),
            );
        }
    }
    cells
}

/// The two words of a raw cell such as `# BEGIN TESTS`, in lower case.
fn boundary(cell: &Cell) -> Option<(String, String)> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"(?i)^#\s+(begin|end|assignment)\s+(question|prompt|solution|tests|config)")
    });
    let words = WORDS
        .captures(&cell.source)
        .filter(|_| cell.kind == CellKind::Raw)?;
    Some((words[1].to_lowercase(), words[2].to_lowercase()))
}

fn is_master(source: &Source) -> bool {
    master_cells(&source.notebook)
        .iter()
        .any(|cell| boundary(cell).is_some())
}

/// Whether the problem's notebooks and the suite's files are otter's.
pub(super) fn is_used(in_suite: &[Source], solved: &[Source], files: &[File]) -> bool {
    in_suite.iter().any(is_master)
        || in_suite.iter().chain(solved).any(has_tests)
        || files.iter().any(is_test_file)
}

/// A cell with the staff's solutions in it, if it has any. `role` is its role otherwise.
fn solved_cell(cell: &Cell, role: Role) -> Result<StaffCell, String> {
    let mut staff_cell = StaffCell::new(cell.clone(), role);
    match cell.kind {
        CellKind::Code => staff_cell.released.source = without_solutions(&cell.source)?,
        _ if staff_cell.role == Role::Answer => staff_cell.released.source = TEXT_STUB.into(),
        _ => {}
    }
    if staff_cell.released.source != cell.source {
        staff_cell.role = Role::Answer;
    }
    Ok(staff_cell)
}

fn check_cell(question: String) -> StaffCell {
    let cell = Cell::new(CellKind::Code, format!("grader.check(\"{question}\")"));
    StaffCell::new(cell, Role::Test(vec![question]))
}

/// Reads a master notebook. It adds each question that is marked by hand to `items`.
fn read_master(source: &Source, items: &mut Vec<(String, f64)>) -> Result<Vec<StaffCell>, String> {
    static IGNORED: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?i)^##?\s*ignore"));
    let name = &source.file.name;
    let start = format!("# Initialize Otter\nimport otter\ngrader = otter.Notebook(\"{name}\")");
    let mut cells = vec![StaffCell::new(
        Cell::new(CellKind::Code, start),
        Role::Locked,
    )];
    let (mut question, mut block, mut has_tests) = (None::<Question>, String::new(), false);
    for mut cell in master_cells(&source.notebook) {
        let place = question
            .as_ref()
            .map(|question| format!("question {}: ", question.name()));
        let in_question = |cause| format!("{}{cause}", place.clone().unwrap_or_default());
        match boundary(&cell)
            .as_ref()
            .map(|(edge, kind)| (&**edge, &**kind))
        {
            _ if IGNORED.is_match(&cell.source) => {}
            Some(("begin", "question")) => {
                let stated: Question = yaml::parse(&cell.source)?;
                items.extend(
                    stated
                        .item()
                        .map(|item| (item, stated.points.as_f64().unwrap_or(0.0))),
                );
                (question, has_tests) = (Some(stated), false);
            }
            Some(("end", "question")) => {
                cells.extend(
                    question
                        .take()
                        .filter(|_| has_tests)
                        .map(|ended| check_cell(ended.name())),
                );
            }
            Some(("begin", kind)) => kind.clone_into(&mut block),
            Some(_) => block.clear(),
            None if block == "tests" => has_tests = true,
            None => {
                cell.source = without_ignored(&cell.source).map_err(in_question)?;
                let mut staff_cell = match &*block {
                    "prompt" => Ok(StaffCell::new(cell, Role::Answer)),
                    "solution" => solved_cell(&cell, Role::Answer),
                    _ if question.is_some() && cell.has_code() => solved_cell(&cell, Role::Locked),
                    _ => solved_cell(&cell, Role::Given),
                }
                .map_err(in_question)?;
                if staff_cell.role == Role::Answer {
                    staff_cell.item = question.as_ref().and_then(Question::item);
                }
                cells.push(staff_cell);
            }
        }
    }
    Ok(cells)
}

fn has_tag(notebook: &Notebook, index: usize, tag: &str) -> bool {
    let tags = notebook.metadata(index)["tags"].as_array();
    tags.is_some_and(|tags| tags.contains(&tag.into()))
}

/// Whether `otter assign` has marked the solutions in a notebook.
fn has_marked_solutions(notebook: &Notebook) -> bool {
    (0..notebook.cells.len()).any(|index| has_tag(notebook, index, SOLUTION_TAG))
}

/// Reads a notebook that is no master. It is the students' copy if `solved` is given, and else the solved one itself.
fn read_plain(notebook: &Notebook, solved: Option<&Notebook>) -> Result<Vec<StaffCell>, String> {
    let mut cells = Vec::new();
    for (index, cell) in notebook
        .cells
        .iter()
        .enumerate()
        .filter(|(_, cell)| !cell.is_ignored)
    {
        let metadata = notebook.metadata(index);
        let mut questions = match cell.kind {
            CellKind::Code => {
                Vec::from_iter(checks(&cell.source).into_iter().map(|check| check.question))
            }
            _ => Vec::new(),
        };
        let stated = metadata["otter"]["tests"].as_array().into_iter().flatten();
        questions.extend(stated.filter_map(Value::as_str).map(String::from));
        if cell.has_code() && only_calls_otter(&cell.source) {
            cells.push(StaffCell::new(cell.clone(), Role::Test(questions)));
            continue;
        }
        let is_kept = |solved: &Notebook| {
            solved
                .cells
                .iter()
                .any(|other| other.source.trim() == cell.source.trim())
        };
        let role = match solved {
            _ if has_tag(notebook, index, SOLUTION_TAG)
                || has_tag(notebook, index, "otter_answer_cell") =>
            {
                Role::Answer
            }
            _ if cell.kind != CellKind::Code => Role::Given,
            Some(solved) if !is_kept(solved) => Role::Answer,
            _ if metadata["editable"] == false => Role::Locked,
            None if !has_marked_solutions(notebook) => Role::Unknown,
            _ => Role::Given,
        };
        cells.push(match solved {
            Some(_) => StaffCell::new(cell.clone(), role),
            None => {
                solved_cell(cell, role).map_err(|cause| format!("cell {}: {cause}", index + 1))?
            }
        });
        if !questions.is_empty() {
            cells.push(StaffCell::new(Cell::default(), Role::Test(questions)));
        }
    }
    // Of several checks of one question, otter counts the last.
    let mut checked = Vec::new();
    for cell in cells.iter_mut().rev() {
        if let Role::Test(questions) = &mut cell.role {
            questions.retain(|question| !checked.contains(question));
            checked.extend_from_slice(questions);
        }
    }
    Ok(cells)
}

/// The students' copy of a notebook whose solutions `otter assign` has marked.
fn without_marked_solutions(source: &Source) -> Result<File, String> {
    let mut notebook = source.notebook.clone();
    for (index, cell) in notebook.cells.iter_mut().enumerate() {
        let is_solution = has_tag(&source.notebook, index, SOLUTION_TAG);
        *cell = solved_cell(
            cell,
            if is_solution {
                Role::Answer
            } else {
                Role::Given
            },
        )?
        .released;
    }
    Ok(File {
        name: source.file.name.clone(),
        bytes: notebook.without_outputs(),
    })
}

/// Reads the assignment from the notebooks in `suite/`, in the reference and in `starter/`.
pub(super) fn read(folder: &Path, found: [Vec<Source>; 3], files: &[File]) -> Result<Notebooks> {
    if let Some(several) = found.iter().find(|sources| sources.len() > 1) {
        let names = text::listed(several.iter().map(|source| &source.file.name));
        return Err(usage!(
            "{}: otter grades one notebook, and there are {names}; keep one in each folder",
            folder.display()
        ));
    }
    let [in_suite, reference, starter] = found.each_ref().map(|sources| sources.first());
    let solved = reference.or(in_suite).ok_or_else(|| {
        usage!(
            "{}: otter's tests need the solved notebook; put it here",
            folder.join("solutions/reference/").display()
        )
    })?;
    let main = in_suite.unwrap_or(solved);
    let in_file = |cause| usage!("{}: {}: {cause}", folder.display(), main.file.name);
    let unsolved =
        in_suite.filter(|source| reference.is_some() && !has_marked_solutions(&source.notebook));
    let is_unsolved = |source: &&Source| source.notebook.cells != solved.notebook.cells;
    let released = starter.or(unsolved).filter(is_unsolved);
    let (mut items, mut students_copy) = (Vec::new(), None);
    let cells = if is_master(main) {
        read_master(main, &mut items)
    } else if let Some(released) = released {
        students_copy = Some(File {
            name: main.file.name.clone(),
            bytes: released.notebook.without_outputs(),
        });
        read_plain(&released.notebook, Some(&solved.notebook))
    } else {
        if has_marked_solutions(&solved.notebook) {
            students_copy = Some(without_marked_solutions(solved).map_err(in_file)?);
        }
        read_plain(&solved.notebook, None)
    };
    let private = files
        .iter()
        .filter(|file| is_test_file(file) || file.name == SETTINGS);
    Ok(Notebooks {
        templates: vec![Template {
            name: main.file.name.clone(),
            cells: cells.map_err(in_file)?,
            is_otter: true,
        }],
        private: [&main.file].into_iter().chain(private).cloned().collect(),
        students_copy,
        is_master: is_master(main),
        items,
    })
}
