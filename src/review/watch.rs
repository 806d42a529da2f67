//! Notices when the staff's files lose marks or overrides, as they do when a spreadsheet saves an older copy over them.
//! The page can then offer to restore those. What it takes to tell a loss from an edit outlasts a restart.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::model::{Mark, Override, Report, StudentResult};

/// What a statement about a hand-in is about: one rubric item's points, one deduction, the comments at one
/// place, or the override.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Topic {
    Points { item: String },
    Deduction { item: String, name: String },
    Comments { file: String, line: Option<usize> },
    Override,
}

/// One topic of one student's result.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Subject {
    pub student: String,
    pub problem: String,
    pub topic: Topic,
}

/// One thing that the staff have said of a hand-in.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Statement {
    /// A mark's points, its deduction or its comment, and only one of them.
    Mark(Mark),
    Override(Override),
}

/// The statements on one subject, by their descriptions. Those are equal for statements that say the same.
pub type Statements = BTreeMap<String, Statement>;

/// What the page has done to the files. It is stored beside the reports, for the next start.
#[derive(Default, Serialize, Deserialize)]
pub struct Journal {
    /// The subjects that the page has changed.
    own: HashSet<Subject>,
    /// The statements that the page has taken out. If one comes back, an older copy was saved.
    replaced: HashSet<(Subject, String)>,
    /// The statements that the page has saved since the reports were last written.
    unpublished: Vec<(Subject, Statements)>,
}

/// Compares each reading of the files with the one before, and tells losses from edits.
#[derive(Default)]
pub struct LossWatch {
    /// The statements in the last reading.
    seen: BTreeMap<Subject, Statements>,
    pub journal: Journal,
    /// Whether the files have been read once. In the first reading, a changed value that a page once saved may be an
    /// edit or an older copy, and counts as a loss.
    has_looked: bool,
    /// What each subject had before its loss.
    lost: BTreeMap<Subject, Statements>,
}

/// Splits a row into its points, its deduction and its comment, each with its topic and its description.
pub fn parts_of(mark: &Mark) -> impl Iterator<Item = (Topic, String, Mark)> {
    let version = mark.version.clone().or(mark.earlier_version.clone());
    let bare = Mark {
        item: mark.item.clone(),
        sheet: mark.sheet.clone(),
        version,
        ..Mark::default()
    };
    let points = mark.points.map(|points| {
        (
            Topic::Points {
                item: mark.item.clone(),
            },
            format!("{} {points}", mark.item),
            Mark {
                points: Some(points),
                ..bare.clone()
            },
        )
    });
    let (file, line) = (mark.file.clone(), mark.line);
    let deduction = (!mark.deduction.is_empty()).then(|| {
        let (item, name) = (mark.item.clone(), mark.deduction.clone());
        let at = line.map(|line| format!(" at line {line}"));
        let part = Mark {
            deduction: name.clone(),
            file: file.clone(),
            line,
            ..bare.clone()
        };
        let description = format!("the deduction “{name}”{}", at.unwrap_or_default());
        (Topic::Deduction { item, name }, description, part)
    });
    let comment = (!mark.comment.is_empty()).then(|| {
        (
            Topic::Comments {
                file: file.clone(),
                line,
            },
            format!("“{}”", mark.comment),
            Mark {
                comment: mark.comment.clone(),
                file,
                line,
                ..bare
            },
        )
    });
    points.into_iter().chain(deduction).chain(comment)
}

fn describe_override(by_hand: &Override) -> String {
    let filled = |name: &str, text: &str| (!text.is_empty()).then(|| format!("{name} “{text}”"));
    let parts = [
        by_hand.points.map(|points| format!("final score {points}")),
        by_hand.add.map(|add| format!("add {add}")),
        filled("file", &by_hand.file),
        filled("reason", &by_hand.reason),
        filled("comment", &by_hand.comment),
    ];
    format!(
        "override with {}",
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    )
}

fn statements(class: &Report) -> BTreeMap<Subject, Statements> {
    let mut all: BTreeMap<Subject, Statements> = BTreeMap::new();
    for StudentResult {
        student,
        problem,
        graded,
        ..
    } in &class.results
    {
        let (marks, by_hand) = (&graded.marks, &graded.override_row);
        let marks = marks
            .iter()
            .flat_map(parts_of)
            .map(|(topic, description, mark)| (topic, description, Statement::Mark(mark)));
        let by_hand = by_hand.iter().map(|by_hand| {
            (
                Topic::Override,
                describe_override(by_hand),
                Statement::Override(by_hand.clone()),
            )
        });
        for (topic, description, statement) in marks.chain(by_hand) {
            let subject = Subject {
                student: student.clone(),
                problem: problem.clone(),
                topic,
            };
            all.entry(subject)
                .or_default()
                .insert(description, statement);
        }
    }
    all
}

impl LossWatch {
    /// Starts from the standing grades, and from what an earlier page saved after they were written.
    pub fn new(class: &Report, journal: Journal) -> Self {
        let mut seen = statements(class);
        seen.extend(journal.unpublished.iter().cloned());
        Self {
            seen,
            journal,
            ..Self::default()
        }
    }

    /// Notes that the reports have all that the page has saved.
    pub fn note_published(&mut self) {
        self.journal.unpublished.clear();
    }

    /// Whether another program's change to a subject is a loss. A new value in an old one's place is an edit. So is
    /// taking out one of two marks that others gave.
    fn is_loss(&self, subject: &Subject, now: &Statements, before: &Statements) -> bool {
        let new = Vec::from_iter(
            now.keys()
                .filter(|description| !before.contains_key(*description)),
        );
        let settles = matches!(subject.topic, Topic::Points { .. })
            && !now.is_empty()
            && !self.journal.own.contains(subject);
        let may_be_the_pages = |(description, old): (&String, &Statement)| {
            !now.contains_key(description)
                && !matches!(old, Statement::Mark(Mark { version: None, .. }))
        };
        (!self.has_looked && !new.is_empty() && before.iter().any(may_be_the_pages))
            || (new.is_empty() && !settles)
            || new.iter().any(|&description| {
                self.journal
                    .replaced
                    .contains(&(subject.clone(), description.clone()))
            })
    }

    /// Whether the result of `subject` has lost a deduction of this item.
    fn has_lost_deduction(&self, subject: &Subject, item: &str) -> bool {
        self.lost.keys().any(|other| {
            (&other.student, &other.problem) == (&subject.student, &subject.problem)
                && matches!(&other.topic, Topic::Deduction { item: own, .. } if own == item)
        })
    }

    /// Brings what is to be restored in line with a change that the page has made. Stated points cancel an item's
    /// deductions, so a restore must not leave one of the two from before the loss and the other from after it.
    fn update_losses(&mut self, subject: &Subject, old: &Statements, new: &Statements) {
        match &subject.topic {
            // One more comment on a line answers nothing about those that it has lost.
            Topic::Comments { .. } => {
                if let Some(wanted) = self.lost.get_mut(subject) {
                    let added = new.clone().into_iter();
                    wanted.extend(added.filter(|(description, _)| !old.contains_key(description)));
                }
            }
            Topic::Points { item } if self.has_lost_deduction(subject, item) => {
                self.lost.entry(subject.clone()).or_insert(old.clone());
            }
            Topic::Deduction { item, .. } => {
                self.lost.remove(subject);
                self.lost.remove(&Subject {
                    topic: Topic::Points { item: item.clone() },
                    ..subject.clone()
                });
            }
            Topic::Points { .. } | Topic::Override => drop(self.lost.remove(subject)),
        }
    }

    /// Takes in a new reading of the files. `is_own` says that the page itself made the change.
    pub fn observe(&mut self, class: &Report, is_own: bool) {
        let (now, nothing) = (statements(class), Statements::new());
        let before = std::mem::take(&mut self.seen);
        for subject in BTreeSet::from_iter(before.keys().chain(now.keys())) {
            let [old, new] = [&before, &now].map(|all| all.get(subject).unwrap_or(&nothing));
            if old.keys().eq(new.keys()) {
                continue;
            }
            if is_own {
                let taken_out = old
                    .keys()
                    .filter(|description| !new.contains_key(*description));
                self.journal
                    .replaced
                    .extend(taken_out.map(|description| (subject.clone(), description.clone())));
                self.journal.own.insert(subject.clone());
                let unpublished = &mut self.journal.unpublished;
                unpublished.retain(|(other, _)| other != subject);
                unpublished.push((subject.clone(), new.clone()));
                self.update_losses(subject, old, new);
            } else if self.is_loss(subject, new, old) {
                self.lost.entry(subject.clone()).or_insert(old.clone());
            }
        }
        let students: HashSet<_> = class
            .results
            .iter()
            .map(|result| (&result.student, &result.problem))
            .collect();
        // Another TA's page may have renamed a deduction.
        let can_be_restored = |subject: &Subject| match &subject.topic {
            Topic::Deduction { item, name } => {
                let mut items = class
                    .problem(&subject.problem)
                    .into_iter()
                    .flat_map(|info| &info.rubric);
                items.any(|own| own.name == *item && own.deduction(name).is_some())
            }
            _ => true,
        };
        self.lost.retain(|subject, wanted| {
            students.contains(&(&subject.student, &subject.problem))
                && can_be_restored(subject)
                && !now
                    .get(subject)
                    .unwrap_or(&nothing)
                    .keys()
                    .eq(wanted.keys())
        });
        (self.seen, self.has_looked) = (now, true);
    }

    pub fn lost(&self) -> impl Iterator<Item = (&Subject, &Statements)> {
        self.lost.iter()
    }

    /// A description such as "had Style 15, and now has Style 10 there".
    pub fn describe_loss(&self, subject: &Subject, wanted: &Statements) -> String {
        let listed =
            |statements: Option<&Statements>| match statements.filter(|some| !some.is_empty()) {
                Some(some) => Vec::from_iter(
                    some.keys()
                        .map(|description| crate::text::shorten(description, 120)),
                )
                .join(" and "),
                None => "nothing".into(),
            };
        format!(
            "had {}, and now has {} there",
            listed(Some(wanted)),
            listed(self.seen.get(subject))
        )
    }

    /// Forgets the losses on subjects that this page has not changed. It is called when the standing grades were
    /// replaced: a batch has then reported those losses, or another page made them on purpose.
    pub fn accept_others(&mut self) {
        self.lost
            .retain(|subject, _| self.journal.own.contains(subject));
    }

    pub fn accept_all(&mut self) {
        let unpublished = &mut self.journal.unpublished;
        unpublished.retain(|(subject, _)| !self.lost.contains_key(subject));
        self.lost.clear();
    }
}
