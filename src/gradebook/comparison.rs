//! Compares a batch with the standing grades as a whole: whether it would do harm, which scores it changes, and what
//! the TA should know of that.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

use super::{
    marks,
    pair::{ResultPair, Side, has_hand_in},
};
use crate::{
    model::{Change, Person, Report, Status, StudentResult, Topic, Warning},
    roster, text,
};

/// Why a batch is held back. Each reason suggests that the TA named the wrong download, and that students would lose
/// points by it.
#[derive(Debug, Clone, PartialEq)]
pub enum HoldReason {
    /// Most students have other files, which score less. That is so for `spoiled` of the `of` students who had points.
    OtherHandIns {
        problem: String,
        spoiled: usize,
        of: usize,
    },
    /// It is from other downloads than the standing grades, and lacks the hand-ins of the students in `lost`.
    PartOfClass { lost: Vec<String> },
    /// The downloads now lack most hand-ins.
    HandInsMissing { lost: Vec<String> },
}

/// Whether two batches with `shared` students in common are of one class. That takes more than half of the smaller one,
/// since a few students repeat a course.
pub fn is_same_class(shared: usize, before: usize, now: usize) -> bool {
    shared * 2 > before.min(now)
}

/// The standing results on the batch's problems, each with the batch's result for the same student.
pub struct Comparison<'r> {
    standing: &'r Report,
    batch: &'r Report,
    /// Each standing result, with the index of the batch's result for the same student and problem.
    results: Vec<(&'r StudentResult, Option<usize>)>,
    students_before: usize,
    pub students_shared: usize,
}

fn people<'r>(results: impl Iterator<Item = &'r StudentResult>) -> Vec<(&'r str, &'r Person)> {
    let mut people: Vec<_> = results
        .map(|result| (result.student.as_str(), &result.person))
        .collect();
    people.dedup_by_key(|(id, _)| *id);
    people
}

impl<'r> Comparison<'r> {
    /// Pairs the results up. A student is recognised by any of their ids, since a new roster may give them another.
    pub fn new(standing: &'r Report, batch: &'r Report) -> Self {
        let results = || {
            standing
                .results
                .iter()
                .filter(|result| batch.problem(&result.problem).is_some())
        };
        let (before, now) = (people(results()), people(batch.results.iter()));
        let found = before.iter().zip(roster::recognise(&now, &before));
        let new_ids: HashMap<&str, &str> = found
            .filter_map(|((id, _), found)| Some((*id, now[found?].0)))
            .collect();
        let places: HashMap<(&str, &str), usize> = batch
            .results
            .iter()
            .enumerate()
            .map(|(index, result)| ((result.student.as_str(), result.problem.as_str()), index))
            .collect();
        let place = |old: &StudentResult| {
            places
                .get(&(*new_ids.get(old.student.as_str())?, old.problem.as_str()))
                .copied()
        };
        Self {
            standing,
            batch,
            results: results().map(|old| (old, place(old))).collect(),
            students_before: before.len(),
            students_shared: new_ids.len(),
        }
    }

    fn pair(&self, old: &'r StudentResult, index: Option<usize>) -> Option<ResultPair<'r>> {
        Some(ResultPair {
            old: Side {
                result: old,
                problem: self.standing.problem(&old.problem)?,
            },
            new: Side {
                result: &self.batch.results[index?],
                problem: self.batch.problem(&old.problem)?,
            },
        })
    }

    /// Each student and problem that both have, with the index of the batch's result.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, ResultPair<'r>)> {
        self.results
            .iter()
            .filter_map(|&(old, index)| Some((index?, self.pair(old, index)?)))
    }

    /// For each of the batch's results that has a standing one, that one's position among the standing results.
    pub fn old_results(&self) -> HashMap<usize, usize> {
        let is_compared =
            |(_, old): &(usize, &StudentResult)| self.batch.problem(&old.problem).is_some();
        let positions = self.standing.results.iter().enumerate().filter(is_compared);
        let pairs = positions.zip(&self.results);
        pairs
            .filter_map(|((position, _), (_, index))| Some(((*index)?, position)))
            .collect()
    }

    fn is_lost(&self, old: &StudentResult, index: Option<usize>) -> bool {
        has_hand_in(old)
            && index.is_none_or(|index| self.batch.results[index].status == Status::Missing)
    }

    /// The students who had a hand-in for one of the problems, and now have none.
    pub fn lost(&self) -> Vec<String> {
        let lost = self
            .results
            .iter()
            .filter(|&&(old, index)| self.is_lost(old, index));
        Vec::from_iter(BTreeSet::from_iter(lost.map(|(old, _)| old.id_and_name())))
    }

    /// Whether the batch is of other students. Only `default` may be used again for the next class in that way.
    pub fn is_another_class(&self) -> bool {
        self.batch.assignment_title().is_none()
            && self.students_before > 0
            && !is_same_class(
                self.students_shared,
                self.students_before,
                self.batch.students().count(),
            )
    }

    /// Two facts about the batch's downloads: whether it leaves out one that the standing grades came from, and whether
    /// it names only those or folders inside them.
    fn downloads(&self) -> (bool, bool) {
        let lists = || {
            self.batch.problems.iter().filter_map(|problem| {
                Some((
                    self.standing.problem(&problem.name)?.downloads(),
                    problem.downloads(),
                ))
            })
        };
        let leaves_out = lists().any(|(before, now)| before.iter().any(|path| !now.contains(path)));
        (
            leaves_out,
            lists().all(|(before, now)| {
                now.iter()
                    .all(|path| before.iter().any(|old| path.starts_with(old)))
            }),
        )
    }

    /// Finds a problem on which at least half of the students with points pass `test`, and at least `fewest`. One
    /// student among several is never enough. It returns the problem, their number, and the number with points.
    fn harmed(
        &self,
        fewest: usize,
        test: impl Fn(&'r StudentResult, Option<usize>) -> bool,
    ) -> Option<(String, usize, usize)> {
        self.batch.problems.iter().find_map(|problem| {
            let has_points = |old: &StudentResult| {
                old.problem == problem.name
                    && old.test_score().is_some_and(|score| score.value() > 0.0)
            };
            let scored = || self.results.iter().filter(|(old, _)| has_points(old));
            let (harmed, of) = (
                scored().filter(|&&(old, index)| test(old, index)).count(),
                scored().count(),
            );
            (harmed >= fewest && harmed * 2 >= of && (harmed > 1 || of == 1))
                .then(|| (problem.name.clone(), harmed, of))
        })
    }

    /// Why the batch must not replace the standing grades, if there is a reason.
    pub fn hold(&self) -> Option<HoldReason> {
        let (lost, (leaves_out, is_within)) = (self.lost(), self.downloads());
        let (is_named, now) = (
            self.batch.assignment_title().is_some(),
            self.batch.students().count(),
        );
        let has_worse_files = |old, index| {
            self.pair(old, index)
                .is_some_and(|pair| pair.has_worse_files())
        };
        let fewest = if leaves_out { 1 } else { 2 };
        if self.is_another_class() {
            let is_a_part = self.students_shared > 0 || is_within || now == 1;
            return match (leaves_out, now * 2 < self.students_before) {
                _ if lost.is_empty() => None,
                (true, is_small) if is_small || is_a_part => Some(HoldReason::PartOfClass { lost }),
                (false, true) => Some(HoldReason::HandInsMissing { lost }),
                _ => None,
            };
        }
        if let Some((problem, spoiled, of)) = self.harmed(fewest, has_worse_files) {
            Some(HoldReason::OtherHandIns {
                problem,
                spoiled,
                of,
            })
        } else if !is_named && leaves_out && (is_within || !lost.is_empty()) {
            Some(HoldReason::PartOfClass { lost })
        } else {
            let harmed = self.harmed(fewest, |old, index| {
                has_worse_files(old, index) || self.is_lost(old, index)
            });
            harmed.map(|_| HoldReason::HandInsMissing { lost })
        }
    }

    /// The entries for the history: each score that is new, has moved or is gone.
    pub fn changes(&self, date: Timestamp) -> Vec<Change> {
        let change = |result: &StudentResult, cause: &str| Change {
            date,
            student: result.student.clone(),
            problem: result.problem.clone(),
            is_first: false,
            from: None,
            to: result.score,
            cause: cause.to_owned(),
        };
        let before: HashMap<usize, ResultPair> = self.pairs().collect();
        let moved = |(index, new): (usize, &StudentResult)| match before.get(&index) {
            None => Some(Change {
                is_first: true,
                ..change(
                    new,
                    format!("first graded; {}", new.note()).trim_end_matches("; "),
                )
            }),
            Some(pair) if pair.old.result.score == new.score => None,
            Some(pair) => {
                let cause = if self.is_another_class() {
                    "another class took the last one's place".into()
                } else {
                    pair.cause()
                };
                Some(Change {
                    from: pair.old.result.score,
                    ..change(new, &cause)
                })
            }
        };
        let gone = self
            .results
            .iter()
            .filter(|(old, index)| index.is_none() && old.score.is_some());
        let gone = gone.map(|(old, _)| Change {
            from: old.score,
            to: None,
            ..change(old, "no longer in the class")
        });
        self.batch
            .results
            .iter()
            .enumerate()
            .filter_map(moved)
            .chain(gone)
            .collect()
    }

    /// Warnings about what the batch has lost: hand-ins, points or marks.
    pub fn notices(&self) -> Vec<Warning> {
        let who = |test: &dyn Fn(&ResultPair) -> bool| {
            BTreeSet::from_iter(
                self.pairs()
                    .filter(|(_, pair)| test(pair))
                    .map(|(_, pair)| pair.new.result.id_and_name()),
            )
        };
        let mut notices = Vec::new();
        let mut warn = |topic: Topic, students: BTreeSet<String>, what: &str| {
            notices.extend(
                (!students.is_empty())
                    .then(|| topic.warning(format!("{what}: {}", text::listed(students)))),
            )
        };
        warn(
            Topic::WrongDownload,
            self.lost().into_iter().collect(),
            "these had a hand-in and now have NONE, and the grades before this batch are kept in class.previous.json",
        );
        if self.is_another_class() {
            let overridden = self
                .batch
                .results
                .iter()
                .filter(|result| result.graded.override_row.is_some());
            warn(
                Topic::WrongDownload,
                overridden.map(StudentResult::id_and_name).collect(),
                "this is another class, so check that the overrides are not the last one's",
            );
        } else {
            warn(
                Topic::WrongDownload,
                who(&|pair| pair.has_worse_files() && pair.new.result.score.is_some()),
                "these now have other files, which score less",
            );
            let gone = Vec::from_iter(
                self.pairs()
                    .flat_map(|(_, pair)| marks::lost_marks(pair.old.result, pair.new.result)),
            );
            warn(
                Topic::MarksFile,
                gone.into_iter().collect(),
                "these marks are GONE from the files, or have other points there; check that no spreadsheet saved an older copy over them",
            );
        }
        notices
    }
}
