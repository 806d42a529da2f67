//! Finds the staff's cells in a student's notebook.
//!
//! A cell is known by its `grade_id`, by its id, or by having the text that was handed out. An editor may drop the first
//! two, so any one suffices. Of the cells that are known, the *anchors* are as many as lie in the staff's order. The
//! others have been moved or copied.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Cell, CellKind, Role, StaffCell, Template,
    otter_calls::{checks, only_calls_otter},
};
use crate::text;

/// A shorter id is a tool's running number, which another cell has once one is added.
const SHORTEST_ID: usize = 5;

/// A cell's text without what editors and `otter assign` change: blank lines, line ends, and comments and points in
/// Markdown.
fn comparable(kind: CellKind, source: &str) -> String {
    static ADDED: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"<!--.*?-->|_Points:_ .*"));
    let source = match kind {
        CellKind::Code => source.into(),
        _ => ADDED.replace_all(source, ""),
    };
    let lines = source.lines().map(str::trim_end);
    Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n")
}

/// The signs that a student's cell is one of the staff's.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Signs {
    grade_id: bool,
    id: bool,
    /// It has the text that was handed out.
    pub is_unchanged: bool,
}

impl Signs {
    /// Whether its metadata names it, so that it is known whatever its text.
    pub fn is_labelled(self) -> bool {
        self.grade_id || self.id
    }

    /// How much the pair counts as an anchor, which is 0 without any sign. An answer outweighs a heading and a test
    /// together, so that the test is taken to have moved, and follows the answer.
    fn weight(self, staff_cell: &StaffCell) -> u32 {
        let (role, is_as_expected) = match staff_cell.role {
            _ if !self.is_labelled() && !self.is_unchanged => return 0,
            Role::Answer if self.is_labelled() => (80, !self.is_unchanged),
            Role::Locked | Role::Test(_) => (20, self.is_unchanged),
            _ => (40, self.is_unchanged),
        };
        role + 2 * u32::from(is_as_expected) + u32::from(self.id)
    }
}

/// A student's cells, held against the staff's. Cells of both are referred to by their index.
pub struct Alignment<'n> {
    pub(super) template: &'n Template,
    pub(super) cells: &'n [Cell],
    /// The comparable text of each of the student's cells.
    pub(super) texts: Vec<String>,
    /// For each of the student's cells, the signs that it is each of the staff's.
    pub(super) signs: Vec<Vec<Signs>>,
    /// The pairs of a student's cell and a staff's cell that lie in the same order in both notebooks.
    pub(super) anchors: Vec<(usize, usize)>,
    /// For each of the student's cells, the staff's cell that it is, or is a copy of.
    pub(super) originals: Vec<Option<usize>>,
}

impl<'n> Alignment<'n> {
    pub fn new(template: &'n Template, cells: &'n [Cell]) -> Self {
        let texts = Vec::from_iter(cells.iter().map(|cell| comparable(cell.kind, &cell.source)));
        let released = || template.cells.iter().map(|cell| &cell.released);
        let staff_texts =
            Vec::from_iter(released().map(|cell| comparable(cell.kind, &cell.source)));
        let signs_of = |(cell, text): (&Cell, &String)| {
            let is_named =
                |other: &Cell| !cell.grade_id.is_empty() && cell.grade_id == other.grade_id;
            let has_grade_id = released().any(is_named);
            let signs = |(other, other_text): (&Cell, &String)| {
                let may_be_it = is_named(other) || !has_grade_id && cell.kind == other.kind;
                let id = may_be_it && cell.id.len() >= SHORTEST_ID && cell.id == other.id;
                Signs {
                    grade_id: is_named(other),
                    id,
                    is_unchanged: may_be_it
                        && text == other_text
                        && (!text.is_empty() || id || is_named(other)),
                }
            };
            Vec::from_iter(released().zip(&staff_texts).map(signs))
        };
        let signs = Vec::from_iter(cells.iter().zip(&texts).map(signs_of));
        let mut alignment = Self {
            template,
            cells,
            texts,
            signs,
            anchors: Vec::new(),
            originals: Vec::new(),
        };
        alignment.anchors = alignment.anchors_among(|_| true);
        alignment.originals = Vec::from_iter((0..cells.len()).map(|own| alignment.original(own)));
        alignment
    }

    fn weight(&self, own: usize, staff: usize) -> u32 {
        self.signs[own][staff].weight(&self.template.cells[staff])
    }

    /// The heaviest list of pairs that keeps both notebooks' order, among the staff's cells that pass the test.
    pub(super) fn anchors_among(&self, test: impl Fn(&StaffCell) -> bool) -> Vec<(usize, usize)> {
        let (own_count, staff_count) = (self.cells.len(), self.template.cells.len());
        let weight = |own, staff: usize| match test(&self.template.cells[staff]) {
            true => self.weight(own, staff),
            false => 0,
        };
        // Each entry is the most that the cells from there on can weigh.
        let mut most = vec![vec![0; staff_count + 1]; own_count + 1];
        for own in (0..own_count).rev() {
            for staff in (0..staff_count).rev() {
                let paired = most[own + 1][staff + 1] + weight(own, staff);
                most[own][staff] = paired.max(most[own + 1][staff]).max(most[own][staff + 1]);
            }
        }
        let (mut own, mut staff, mut anchors) = (0, 0, Vec::new());
        while own < own_count && staff < staff_count {
            let gain = weight(own, staff);
            if gain > 0 && most[own][staff] == most[own + 1][staff + 1] + gain {
                anchors.push((own, staff));
                (own, staff) = (own + 1, staff + 1);
            } else if most[own][staff] == most[own + 1][staff] {
                own += 1;
            } else {
                staff += 1;
            }
        }
        anchors
    }

    fn original(&self, own: usize) -> Option<usize> {
        let anchor = self.anchors.iter().find(|&&(cell, _)| cell == own);
        let known = (0..self.template.cells.len()).filter(|&staff| self.weight(own, staff) > 0);
        anchor.map(|&(_, staff)| staff).or_else(|| {
            known.max_by_key(|&staff| {
                (
                    self.signs[own][staff].is_labelled(),
                    !self.is_anchored(staff),
                )
            })
        })
    }

    pub(super) fn is_anchored(&self, staff: usize) -> bool {
        self.anchors.iter().any(|&(_, cell)| cell == staff)
    }

    /// The student's cells that are this cell of the staff's, or copies of it.
    pub(super) fn copies_of(&self, staff: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.cells.len()).filter(move |&own| self.originals[own] == Some(staff))
    }

    /// The staff's cell that a student's cell is, and the signs of that.
    pub(super) fn staff_cell(&self, own: usize) -> Option<(usize, &'n StaffCell, Signs)> {
        let staff = self.originals[own]?;
        Some((staff, &self.template.cells[staff], self.signs[own][staff]))
    }

    /// Whether a cell has code that could matter to a test.
    pub(super) fn is_runnable(&self, own: usize) -> bool {
        let cell = &self.cells[own];
        cell.has_code()
            && !(self.template.is_otter && (cell.is_ignored || only_calls_otter(&cell.source)))
    }

    /// Whether a cell has code that the student wrote or changed, and that may run.
    pub fn is_own_code(&self, own: usize) -> bool {
        self.is_runnable(own)
            && self
                .staff_cell(own)
                .is_none_or(|(_, cell, signs)| !signs.is_unchanged || cell.role == Role::Unknown)
    }

    /// Whether the student has written anything, in code or in Markdown.
    pub fn has_work(&self) -> bool {
        let is_written = |own: usize| match self.cells[own].kind {
            CellKind::Code => self.is_own_code(own),
            _ => self
                .staff_cell(own)
                .is_some_and(|(_, cell, signs)| cell.role == Role::Answer && !signs.is_unchanged),
        };
        (0..self.cells.len()).any(is_written)
    }

    /// The share of the staff's cells that the notebook has, from 0 to 1. Those that students or nbgrader rewrite do not count.
    /// Without any other, nothing speaks against the notebook, and the share is 1.
    pub fn likeness(&self) -> f64 {
        let cells = self.template.cells.iter().enumerate();
        let fixed = cells.filter(|(_, cell)| {
            let is_rewritten =
                [Role::Answer, Role::Unknown].contains(&cell.role) || cell.has_autotests();
            !is_rewritten && !cell.released.source.trim().is_empty()
        });
        let has = |staff: usize| self.signs.iter().any(|signs| signs[staff].is_unchanged);
        let found = Vec::from_iter(fixed.map(|(staff, _)| has(staff)));
        match found.len() {
            0 => 1.0,
            count => found.iter().filter(|&&is_found| is_found).count() as f64 / count as f64,
        }
    }

    /// The anchors before and after a cell of the staff's that is no anchor itself, as the range of the student's cells
    /// between them.
    fn gap_around(&self, staff: usize) -> std::ops::Range<usize> {
        let before = self.anchors.iter().rfind(|&&(_, cell)| cell < staff);
        let after = self.anchors.iter().find(|&&(_, cell)| cell > staff);
        before.map_or(0, |&(own, _)| own + 1)..after.map_or(self.cells.len(), |&(own, _)| own)
    }

    /// The staff's answer cells for which the notebook has no cell, and no other code in their place.
    pub fn missing_answers(&self) -> Vec<usize> {
        let is_missing = |&staff: &usize| {
            let cell = &self.template.cells[staff];
            cell.role == Role::Answer
                && cell.holds_own_code()
                && self.copies_of(staff).next().is_none()
                && !self.gap_around(staff).any(|own| self.is_own_code(own))
        };
        Vec::from_iter((0..self.template.cells.len()).filter(is_missing))
    }

    /// The student's cells that may hold what is marked under a cell of the staff's: its copies, or else the unknown
    /// cells in its place.
    pub fn cells_for(&self, staff: usize) -> Vec<usize> {
        let copies = Vec::from_iter(self.copies_of(staff));
        let unknown = self
            .gap_around(staff)
            .filter(|&own| self.originals[own].is_none());
        match copies.is_empty() {
            true => unknown.collect(),
            false => copies,
        }
    }

    /// Whether the student has surely not answered in this cell: it is as they got it, and they have added no cell, and
    /// changed no text, in which the answer could be.
    pub fn is_unanswered(&self, staff: usize) -> bool {
        // otter ends a notebook with locked instructions, and a cell that exports it.
        let exports = |own: usize| {
            let cell = self
                .cells
                .get(own)
                .filter(|_| self.originals[own].is_none());
            self.template.is_otter
                && cell.is_some_and(|cell| {
                    only_calls_otter(&cell.source) && checks(&cell.source).is_empty()
                })
        };
        let is_accounted_for = |own: usize| {
            self.texts[own].is_empty()
                || exports(own)
                || self.texts[own].starts_with("## Submission") && exports(own + 1)
                || self.staff_cell(own).is_some_and(|(original, cell, signs)| {
                    signs.is_unchanged
                        || original != staff
                            && cell.role == Role::Answer
                            && self.copies_of(original).count() == 1
                })
        };
        self.template.cells[staff].role == Role::Answer
            && self.is_anchored(staff)
            && (0..self.cells.len()).all(is_accounted_for)
    }
}
