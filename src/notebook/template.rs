//! The staff's notebook, as a list of the cells that students were given and of what each is for.

use super::{Cell, CellKind, Notebook};

/// What one of the staff's cells is for, which decides whose text of it runs.
#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    /// Students may change it, and need not. Their text runs.
    Given,
    /// Students write in it. Their text runs.
    Answer,
    /// It is one of those two, but only the solved notebook is known, which does not tell.
    Unknown,
    /// Code that students must not change. The staff's text runs.
    Locked,
    /// The place where these tests run: nbgrader's test cell, by its `grade_id`, or otter's questions, by name.
    Test(Vec<String>),
}

impl Role {
    /// Whether the staff's copy supplies the cell, whatever the student has made of it.
    pub fn is_supplied(&self) -> bool {
        matches!(self, Self::Locked | Self::Test(_))
    }
}

/// One cell of the staff's notebook.
#[derive(Debug, Clone)]
pub struct StaffCell {
    /// The cell as students got it, without solutions or hidden tests.
    pub released: Cell,
    /// Its text with them.
    pub solved: String,
    pub role: Role,
    /// The points of nbgrader's test cell.
    pub points: f64,
    /// The rubric item under which it is marked by hand.
    pub item: Option<String>,
}

impl StaffCell {
    /// A cell that students get as it is.
    pub fn new(cell: Cell, role: Role) -> Self {
        Self {
            solved: cell.source.clone(),
            released: cell,
            role,
            points: 0.0,
            item: None,
        }
    }

    /// Whether it is a test cell with a line from which nbgrader makes tests.
    pub fn has_autotests(&self) -> bool {
        let is_autotest =
            |line: &str| line.trim_start().starts_with('#') && line.contains("AUTOTEST");
        self.role.is_supplied() && self.solved.lines().any(is_autotest)
    }

    /// Whether it is a code cell whose text is the student's to keep or to write.
    pub fn holds_own_code(&self) -> bool {
        !self.role.is_supplied()
            && self.released.kind == CellKind::Code
            && (self.role == Role::Answer || self.released.has_code())
    }
}

/// One notebook of an assignment.
#[derive(Debug, Clone)]
pub struct Template {
    /// The name of its file.
    pub name: String,
    pub cells: Vec<StaffCell>,
    /// Whether the course uses otter, and not nbgrader.
    pub is_otter: bool,
}

impl Template {
    pub fn released_cells(&self) -> Vec<Cell> {
        Vec::from_iter(self.cells.iter().map(|cell| cell.released.clone()))
    }

    /// The notebook with the staff's answers, as a student with full marks would hand it in.
    pub fn solved(&self) -> Notebook {
        let solved = |cell: &StaffCell| match cell.role {
            Role::Test(_) => cell.released.clone(),
            _ => Cell {
                source: cell.solved.clone(),
                ..cell.released.clone()
            },
        };
        Notebook::from_cells(self.cells.iter().map(solved).collect())
    }
}
