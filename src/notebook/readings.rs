//! Decides which cells run, and in which order.
//!
//! The student's code runs from top to bottom, and the staff's copy supplies the tests and the locked cells. A notebook
//! in which cells were copied, moved or deleted can be meant in other ways too. Each way is a *reading*. The first is
//! graded, and the judge asks the staff if another would earn more.

use super::{Alignment, Role, otter_calls::checks};

/// One cell to run, by its index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// The part of a student's cell between two offsets. That is all of it, unless it checks a question on the way.
    Own {
        cell: usize,
        start: usize,
        end: usize,
    },
    Staff(usize),
}

/// One order in which to run a notebook.
#[derive(Debug, Clone)]
pub struct Reading {
    pub steps: Vec<Step>,
    /// How it differs from the first reading, in words that follow "if".
    pub condition: String,
}

/// How a reading departs from the notebook as it stands.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Variation {
    None,
    /// Of the copies of an answer cell, only this one runs.
    OnlyCopy(usize),
    /// What the student made of locked cells and tests runs too, and so does an answer that has become Markdown.
    WithEdits,
    /// A cell that repeats the one before it does not run, nor does an untouched answer cell.
    WithoutRepeats,
    /// Moved cells go back to their places, and deleted ones that were given return.
    Restored,
    /// A deleted test goes before the cells that the student added at its place, and a deleted locked cell after them.
    OtherPlaces,
    /// Each test waits for the cells that the student added after it.
    LateTests,
    /// Each test runs where the notebook last has or calls it.
    LastChecks,
    /// The student's cells run twice, and the tests last.
    TestsLast,
}

impl Alignment<'_> {
    fn whole(&self, cell: usize) -> Step {
        let end = self.cells[cell].source.len();
        Step::Own {
            cell,
            start: 0,
            end,
        }
    }

    /// The copies of an answer or a given cell that have the same metadata, without those that add nothing: an
    /// untouched one beside a changed one, and a second with the same text.
    fn versions_of(&self, staff: usize) -> Vec<usize> {
        let signs = |own: usize| self.signs[own][staff];
        let mut copies = Vec::from_iter(
            self.copies_of(staff)
                .filter(|&own| signs(own).is_labelled()),
        );
        if self.template.cells[staff].role == Role::Answer
            && copies.iter().any(|&own| self.is_own_code(own))
        {
            copies.retain(|&own| self.is_own_code(own));
        }
        copies.sort_by_key(|&own| !self.anchors.contains(&(own, staff)));
        let mut versions = Vec::<usize>::new();
        for own in copies {
            if versions
                .iter()
                .all(|&other| self.texts[other] != self.texts[own])
            {
                versions.push(own);
            }
        }
        versions
    }

    /// Whether the notebook has more code cells of the student's than the staff's has places for.
    fn has_added_code(&self) -> bool {
        let is_supplied = |own| {
            self.staff_cell(own)
                .is_some_and(|(_, cell, _)| cell.role.is_supplied())
        };
        let own = (0..self.cells.len()).filter(|&own| self.is_runnable(own) && !is_supplied(own));
        own.count()
            > self
                .template
                .cells
                .iter()
                .filter(|cell| cell.holds_own_code())
                .count()
    }

    /// Whether the student's text of this cell runs.
    fn runs(&self, own: usize, variation: Variation) -> bool {
        let Some((staff, cell, signs)) = self.staff_cell(own) else {
            let before = (0..own).rfind(|&other| self.cells[other].has_code());
            let is_repeat = before.is_some_and(|other| self.texts[other] == self.texts[own]);
            return self.is_runnable(own) && !(is_repeat && variation == Variation::WithoutRepeats);
        };
        let is_anchor = self.anchors.contains(&(own, staff));
        if !self.is_runnable(own) {
            let is_retyped = cell.holds_own_code() && self.cells[own].kind != cell.released.kind;
            is_retyped && variation == Variation::WithEdits
        } else if cell.role.is_supplied() {
            // A changed copy beside the original is a cell of the student's own.
            let is_own_cell = !is_anchor && !signs.is_unchanged && self.is_anchored(staff);
            let is_edit = !signs.is_unchanged || !is_anchor && cell.role == Role::Locked;
            is_own_cell || is_edit && variation == Variation::WithEdits
        } else if variation == Variation::WithoutRepeats && signs.is_unchanged {
            match cell.role {
                Role::Answer => !self.has_added_code(),
                _ => is_anchor || !self.is_anchored(staff),
            }
        } else if let Variation::OnlyCopy(chosen) = variation
            && self.originals[chosen] == Some(staff)
        {
            own == chosen
        } else {
            !signs.is_labelled() || self.versions_of(staff).contains(&own)
        }
    }

    /// Whether a cell runs when the notebook is graded, with code that the student wrote or changed.
    pub fn runs_as_own_code(&self, own: usize) -> bool {
        self.is_own_code(own) && self.runs(own, Variation::None)
    }

    /// The steps between two anchors. `own` are the student's cells there, and `absent` the staff's cells that belong
    /// there and are no anchors.
    fn steps_in_gap(&self, own: Vec<usize>, absent: &[usize], variation: Variation) -> Vec<Step> {
        // A cell that the student has rewritten beyond recognition still takes up a place among `own`.
        let places = |cells: &[usize]| {
            let is_rewritten = |&&staff: &&usize| {
                self.template.cells[staff].holds_own_code()
                    && self.copies_of(staff).next().is_none()
            };
            cells.iter().filter(is_rewritten).count().min(own.len())
        };
        let (mut steps, mut done) = (Vec::new(), 0);
        for (index, &staff) in absent.iter().enumerate() {
            let cell = &self.template.cells[staff];
            let mut inserted = vec![Step::Staff(staff)];
            if !cell.role.is_supplied() {
                let moved = self
                    .copies_of(staff)
                    .filter(|&own| self.runs(own, variation));
                match cell.role {
                    _ if variation != Variation::Restored || !cell.holds_own_code() => continue,
                    Role::Given if self.copies_of(staff).next().is_none() => {}
                    _ => inserted = moved.map(|own| self.whole(own)).collect(),
                }
            }
            let ends = [
                places(&absent[..index]),
                own.len() - places(&absent[index + 1..]),
            ];
            let is_late =
                matches!(cell.role, Role::Test(_)) != (variation == Variation::OtherPlaces);
            let place = if is_late {
                ends[0].max(ends[1])
            } else {
                ends[0].min(ends[1])
            };
            steps.extend(
                own[done..place.max(done)]
                    .iter()
                    .copied()
                    .map(|own| self.whole(own)),
            );
            done = place.max(done);
            steps.extend(inserted);
        }
        steps.extend(own[done..].iter().copied().map(|own| self.whole(own)));
        steps
    }

    fn steps(&self, variation: Variation) -> Vec<Step> {
        let cells = &self.template.cells;
        let anchors = match variation {
            Variation::LateTests => self.anchors_among(|cell| !matches!(cell.role, Role::Test(_))),
            _ => self.anchors.clone(),
        };
        let has_moved = |own: usize| {
            let original = self.staff_cell(own);
            original
                .is_some_and(|(staff, cell, _)| cell.holds_own_code() && !self.is_anchored(staff))
        };
        let stays = |&own: &usize| {
            self.runs(own, variation) && !(variation == Variation::Restored && has_moved(own))
        };
        let (mut steps, mut start) = (Vec::new(), (0, 0));
        for (own, staff) in anchors.into_iter().chain([(self.cells.len(), cells.len())]) {
            let (between, absent) = ((start.0..own).filter(stays), Vec::from_iter(start.1..staff));
            steps.extend(self.steps_in_gap(between.collect(), &absent, variation));
            if let Some(cell) = cells.get(staff) {
                steps.extend(stays(&own).then(|| self.whole(own)));
                steps.extend(cell.role.is_supplied().then_some(Step::Staff(staff)));
            }
            start = (own + 1, staff + 1);
        }
        match variation {
            Variation::LateTests => {}
            Variation::TestsLast => {
                let tests = Vec::from_iter(steps.extract_if(.., |step| self.is_test(*step)));
                steps = [steps.clone(), steps, tests].concat();
            }
            _ => self.follow_checks(&mut steps, variation == Variation::LastChecks),
        }
        steps
    }

    fn is_test(&self, step: Step) -> bool {
        matches!(step, Step::Staff(staff) if matches!(self.template.cells[staff].role, Role::Test(_)))
    }

    /// Moves each test that has no cell of its own to the student's last call of it, as otter would. With `takes_copies`,
    /// every test goes down to its last call or its last copy.
    fn follow_checks(&self, steps: &mut Vec<Step>, takes_copies: bool) {
        let calls = Vec::from_iter(self.cells.iter().map(|cell| checks(&cell.source)));
        for (staff, cell) in self.template.cells.iter().enumerate() {
            let Role::Test(names) = &cell.role else {
                continue;
            };
            let call_in = |own: usize| {
                calls[own]
                    .iter()
                    .rfind(|call| self.template.is_otter && names.contains(&call.question))
            };
            let has_test = |&own: &usize| match takes_copies {
                true => self.originals[own] == Some(staff) || call_in(own).is_some(),
                false => {
                    !self.is_anchored(staff)
                        && call_in(own).is_some()
                        && self.runs(own, Variation::None)
                }
            };
            let Some(last) = (0..self.cells.len()).rfind(has_test) else {
                continue;
            };
            let offset = call_in(last)
                .and_then(|call| call.offset)
                .unwrap_or(usize::MAX);
            let is_above = |step: &Step| matches!(*step, Step::Own { cell, start, .. } if (cell, start) <= (last, offset));
            let from = steps.iter().position(|step| *step == Step::Staff(staff));
            let Some((from, above)) = from.zip(steps.iter().rposition(is_above)) else {
                continue;
            };
            let is_in_cell = matches!(steps[above], Step::Own { cell, .. } if cell == last);
            if from > above && !is_in_cell {
                continue;
            }
            let mut inserted = vec![Step::Staff(staff)];
            if let Step::Own { cell, end, .. } = &mut steps[above]
                && *cell == last
                && offset < *end
            {
                inserted.push(Step::Own {
                    cell: last,
                    start: offset,
                    end: std::mem::replace(end, offset),
                });
            }
            let shift = if from > above { inserted.len() } else { 0 };
            steps.splice(above + 1..above + 1, inserted);
            steps.remove(from + shift);
        }
    }

    /// Whether some answer is known only by its place, while the cells do not fill the places one by one. That answer may
    /// then be anywhere.
    fn has_unplaced_answer(&self, steps: &[Step]) -> bool {
        let cells = self.template.cells.iter().enumerate();
        let is_unrecognised = cells.clone().any(|(staff, cell)| {
            cell.holds_own_code()
                && cell.role != Role::Given
                && self.copies_of(staff).next().is_none()
        });
        let expected = cells.filter(|(_, cell)| cell.role.is_supplied() || cell.holds_own_code());
        let expected = expected.map(|(_, cell)| cell.role.is_supplied());
        let whole = steps
            .iter()
            .filter(|step| !matches!(step, Step::Own { start: 1.., .. }));
        let is_supplied = whole.map(|step| matches!(step, Step::Staff(_)));
        is_unrecognised && !expected.eq(is_supplied)
    }

    /// The reading that is graded.
    pub fn first_reading(&self) -> Vec<Step> {
        self.steps(Variation::None)
    }

    /// The other readings, each with steps of its own. A notebook that is as it was handed out has none.
    pub fn other_readings(&self) -> Vec<Reading> {
        let mut variations = Vec::new();
        for (staff, cell) in self.template.cells.iter().enumerate() {
            let versions = self.versions_of(staff);
            if cell.holds_own_code() && versions.len() > 1 {
                let numbers = crate::text::listed(versions.iter().map(|own| (own + 1).to_string()));
                variations.extend(versions.iter().map(|&own| {
                    let condition = format!("of cells {numbers}, which are copies of one cell, only cell {} is the answer", own + 1);
                    (Variation::OnlyCopy(own), condition)
                }));
            }
        }
        let first = self.first_reading();
        let others = [
            (
                Variation::WithEdits,
                "what the student wrote in locked cells, tests or Markdown runs too",
            ),
            (
                Variation::WithoutRepeats,
                "repeated and untouched cells do not run",
            ),
            (Variation::Restored, "moved and deleted cells are put back"),
            (
                Variation::OtherPlaces,
                "deleted tests and locked cells go back on the other side of the student's own cells",
            ),
            (
                Variation::LateTests,
                "each test runs after the student's cells that follow it",
            ),
            (
                Variation::LastChecks,
                "each test runs where the student last has it",
            ),
            (
                Variation::TestsLast,
                "the cells run twice, and the tests last",
            ),
        ];
        let applies = |&(variation, _): &(Variation, &str)| {
            variation != Variation::TestsLast || self.has_unplaced_answer(&first)
        };
        let others = others.into_iter().filter(applies);
        variations.extend(others.map(|(variation, condition)| (variation, condition.to_owned())));
        // What follows the last test cannot matter, except under otter, where further tests may run at the end.
        let trimmed = |mut steps: Vec<Step>| {
            if !self.template.is_otter {
                steps.truncate(
                    steps
                        .iter()
                        .rposition(|&step| self.is_test(step))
                        .map_or(0, |last| last + 1),
                );
            }
            steps
        };
        let (first, mut readings) = (trimmed(first), Vec::<Reading>::new());
        for (variation, condition) in variations {
            let steps = trimmed(self.steps(variation));
            if steps != first && readings.iter().all(|reading| reading.steps != steps) {
                readings.push(Reading { steps, condition });
            }
        }
        readings
    }
}
