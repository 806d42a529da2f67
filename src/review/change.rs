//! The changes that the page may ask for, and how each is checked and saved.

use serde::Deserialize;

use super::{
    deductions::DeductionEdit,
    labels::{Labels, key_of},
    mask::PLACEHOLDER,
    overrides::{self, TypedOverride, have_the_same_override, override_token},
    parts::{Part, PartKind},
    questions,
    rows::{
        Comment, Line, Row, confirmed, deducting, point_rows, points_given, restoring, taking_off,
    },
    state::{ReviewState, share_a_hand_in},
    view::TabView,
};
use crate::{
    cache::lock_folder,
    class::regrade,
    course::marks::points_for,
    error::{AtPath, Error, Result, usage},
    gradebook::marks::{applied, has_no_work},
    model::{Mark, Override, Place, Points, ProblemInfo, RubricItem, StudentResult},
};

/// Points that were typed for a rubric item.
#[derive(Deserialize)]
pub struct TypedPoints {
    item: String,
    /// Empty to take the points back.
    points: String,
    seen: Vec<Points>,
    #[serde(default)]
    seen_deductions: Vec<String>,
    /// Whether every TA's row for the item gets them, which ends a conflict.
    settles: bool,
}

/// One change from the page. A field `seen` holds what the tab showed before it. If the files now say something else,
/// the change is refused, so that it overwrites nobody's work.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    Points(TypedPoints),
    /// Gives full marks on each item that has no score yet.
    FullMarks,
    /// Applies a deduction or takes it off, at a line or else for the whole hand-in.
    Deduct {
        item: String,
        name: String,
        place: Option<Line>,
        applies: bool,
    },
    Deduction(DeductionEdit),
    Comment(Comment),
    Override(TypedOverride),
    /// Names the files to grade, by their positions among the hand-in's sources. With none, the grader chooses.
    Files {
        files: Vec<usize>,
    },
    /// States when the hand-in came.
    Time {
        time: String,
    },
    /// Confirms that the marks and the override hold for the hand-in as it is now.
    Confirm,
    /// Lets the scores that wait for a question stand, or takes that back.
    Answer {
        question: String,
        is_confirmed: bool,
    },
    /// Leaves the late penalty to the platform.
    NoPenalty,
    /// Grades the class again.
    Batch,
    /// Writes back the rows that the files have lost.
    Restore,
    /// Accepts that those rows are gone.
    Forget,
}

/// Writes rows for some students of one problem, unless the files have changed since they were read.
fn save(review: &mut ReviewState, problem: &str, rows: &[(String, Row)]) -> Result<()> {
    let standing = review.gradebook();
    let info = review.graded.problem(problem).ok_or_else(no_longer_there)?;
    standing.with_rows(info, |_, mut writer| {
        if let Some(marker) = &review.request.marker {
            writer.add_overrides_to_file_of(marker);
        }
        for (student, row) in rows {
            match row {
                Row::Mark(mark) => writer.mark(student, mark)?,
                Row::Override(by_hand) => writer.set_override(student, by_hand)?,
            }
        }
        match review.has_same_files() {
            true => writer.save(),
            false => Err(usage!(
                "another program saved the files just now; try again"
            )),
        }
    })?;
    review.take_in_own_change()
}

fn no_longer_there() -> Error {
    usage!("a batch has taken this hand-in out of the class")
}

fn changed_elsewhere(what: &str) -> Error {
    usage!(
        "{what} was changed in another tab or in the file; this is what it is now, so type yours again if it is to count"
    )
}

/// Writes the lost rows back. It saves one subject at a time, since each may move the rows of the next.
fn restore(review: &mut ReviewState) -> Result<()> {
    let lost = review.watch.lost();
    let lost = Vec::from_iter(lost.map(|(subject, wanted)| (subject.clone(), wanted.clone())));
    for (subject, wanted) in lost {
        let result = review
            .class
            .results_on(&subject.problem)
            .find(|result| result.student == subject.student);
        let rows = restoring(result.ok_or_else(no_longer_there)?, &subject.topic, &wanted);
        let rows = Vec::from_iter(rows.into_iter().map(|row| (subject.student.clone(), row)));
        save(review, &subject.problem, &rows)?;
    }
    Ok(())
}

fn item_called<'p>(info: &'p ProblemInfo, name: &str) -> Result<&'p RubricItem> {
    let item = info.rubric.iter().find(|own| own.name == name);
    item.ok_or_else(|| changed_elsewhere("The rubric"))
}

/// One of the results that a change goes to.
struct Target<'r> {
    /// The result that the tab shows.
    shown: &'r StudentResult,
    /// That same result, or a partner's, or one of an alike set.
    member: &'r StudentResult,
    /// The set through which the change reaches the member, if it does.
    set: Option<&'r Part>,
    label: &'r str,
    info: &'r ProblemInfo,
    sheet: &'r str,
}

impl Target<'_> {
    fn is_shown(&self) -> bool {
        self.member.student == self.shown.student
    }

    /// Whether the member has the very code that the TA is reading.
    fn has_the_same_code(&self) -> bool {
        self.set.is_none_or(|set| set.kind == PartKind::Identical)
    }

    /// The member's line that stands for a line of the code that is shown. In other code, only the line of the shared
    /// mistake has one.
    fn place(&self, line: Option<Line>) -> Option<Place> {
        let place = line?.into();
        match self.set {
            _ if self.member.version() == self.shown.version() => Some(place),
            Some(set) if set.place_in(self.shown) == Some(place) => set.place_in(self.member),
            _ => None,
        }
    }

    /// If another member has marks of their own for the item, those stay. In a set, whose members the page says get
    /// all marks, that is a reason to refuse.
    fn points(&self, typed: &TypedPoints) -> Result<Vec<Mark>> {
        let item = item_called(self.info, &typed.item)?;
        let points = Some(typed.points.trim()).filter(|text| !text.is_empty());
        let points = points.map(|text| points_for(item, text)).transpose();
        let points = points.map_err(Error::Usage)?;
        let given = points_given(self.member, &item.name);
        let deductions = applied(item, &self.member.graded.marks);
        let names = deductions.iter().map(|own| &own.name);
        let is_as_seen = given == typed.seen && names.eq(&typed.seen_deductions);
        let is_unmarked = given.is_empty() && deductions.is_empty();
        if self.is_shown() && !is_as_seen {
            return Err(changed_elsewhere(&item.name));
        } else if !self.has_the_same_code() {
            return Ok(Vec::new());
        } else if !(is_as_seen || is_unmarked) {
            return match self.set.is_none() || given.iter().eq(&points) {
                true => Ok(Vec::new()),
                false => Err(usage!(
                    "{} has other marks for {}; untick them, or take those off first",
                    self.label,
                    item.name
                )),
            };
        }
        Ok(point_rows(
            self.member,
            item,
            points,
            self.sheet,
            typed.settles,
        ))
    }

    /// Another member gets full marks only on the items on which the shown result does.
    fn full_marks(&self) -> Vec<Mark> {
        let [shown, own] = [self.shown, self.member].map(StudentResult::items);
        let mut rows = Vec::new();
        for ((item, shown), own) in self.info.rubric.iter().zip(shown).zip(own) {
            let is_due = self.has_the_same_code()
                && !shown.is_disputed
                && shown.score.is_none_or(|score| score == item.max_score);
            if is_due && own.score.is_none() && !own.is_disputed {
                let points = Some(item.max_score);
                rows.extend(point_rows(self.member, item, points, self.sheet, false));
            }
        }
        rows
    }

    fn deduct(
        &self,
        item: &str,
        name: &str,
        line: Option<Line>,
        applies: bool,
    ) -> Result<Vec<Mark>> {
        let item = item_called(self.info, item)?;
        let deduction = item.deduction(name);
        let deduction = deduction.ok_or_else(|| changed_elsewhere("The deduction"))?;
        let (deduction, place) = ((item, deduction.name.as_str()), self.place(line));
        if !applies {
            return Ok(taking_off(self.member, deduction, place));
        } else if self.is_shown() && has_no_work(item, self.member) {
            return Err(usage!(
                "{} has no answer, so it gets 0; type points to give more",
                item.name
            ));
        }
        match deducting(self.member, deduction, place, self.sheet) {
            Ok(rows) => Ok(rows),
            Err(points) if self.is_shown() => Err(usage!(
                "{} is set to {points}, so no deduction would count; empty its field first",
                item.name
            )),
            Err(points) if self.set.is_some() => Err(usage!(
                "{} has {} set to {points}, so no deduction would count; untick them, or empty that field",
                self.label,
                item.name
            )),
            Err(_) => Ok(Vec::new()),
        }
    }

    fn confirmation(&self) -> Vec<Row> {
        let member = self.member;
        let stale = member
            .graded
            .marks
            .iter()
            .filter(|mark| member.is_stale(mark));
        let marks = stale.map(|mark| Row::Mark(confirmed(mark, member.version_for_marks())));
        let by_hand = member.has_stale_override().then(|| {
            Row::Override(Override {
                version: Some(member.version()),
                ..member.graded.override_row.clone().unwrap_or_default()
            })
        });
        marks.chain(by_hand).collect()
    }

    /// An override is for one student, unless it is partial credit for a set.
    fn by_hand(&self, typed: &TypedOverride) -> Result<Vec<Row>> {
        let (member, label) = (self.member, self.label);
        let new = typed.for_member(self.shown, member)?;
        if self.is_shown() && typed.seen != override_token(member) {
            return Err(changed_elsewhere("The override"));
        } else if self.is_shown() {
            return Ok(vec![Row::Override(new)]);
        } else if self.set.is_none() {
            return Ok(Vec::new());
        }
        let own = member.graded.override_row.as_ref();
        let has_own = own.is_some_and(|own| own.moves_score() || !own.comment.is_empty());
        let items = member
            .items()
            .iter()
            .map(|item| item.score.unwrap_or(item.max_score));
        let sum: Points = items.chain(member.test_score()).chain(new.add).sum();
        let cause = if new.points.is_some() {
            "a final score is for one student; add points instead, or untick the others".into()
        } else if has_own && !have_the_same_override(self.shown, member) {
            format!("{label} has an override of their own; untick them")
        } else if new.add.is_some_and(|add| add.value() > 0.0) && sum > member.max_score {
            format!("that could take {label} past the maximum; add less, or untick them")
        } else {
            return Ok(vec![Row::Override(new)]);
        };
        Err(Error::Usage(cause))
    }

    /// The rows that a change writes for the member.
    fn rows(&self, change: &Change) -> Result<Vec<Row>> {
        let marks = match change {
            Change::Points(typed) => self.points(typed)?,
            Change::FullMarks => self.full_marks(),
            Change::Deduct {
                item,
                name,
                place,
                applies,
            } => self.deduct(item, name, *place, *applies)?,
            Change::Comment(comment) if self.is_shown() || comment.is_for(self.member) => {
                comment.rows(self.member, self.place(comment.place), self.sheet)
            }
            Change::Override(typed) => return self.by_hand(typed),
            Change::Confirm if self.set.is_none() => return Ok(self.confirmation()),
            Change::Files { files } if self.set.is_none() => {
                let sources = files
                    .iter()
                    .filter_map(|&file| self.shown.judged.sources.get(file));
                let names = Vec::from_iter(sources.map(|source| source.name.as_str()));
                return Ok(vec![Row::Override(overrides::naming(self.member, &names))]);
            }
            _ => Vec::new(),
        };
        Ok(marks.into_iter().map(Row::Mark).collect())
    }
}

/// The result that the tab shows, unless a batch has replaced its code since.
fn shown_result<'r>(sight: &TabView, review: &'r ReviewState) -> Result<&'r StudentResult> {
    let shown = sight.result(review).ok_or_else(no_longer_there)?;
    match sight.version == Some(shown.version()) {
        true => Ok(shown),
        false => Err(usage!(
            "a batch has brought in other code for this student; read it first"
        )),
    }
}

/// The shown result, and those of the partners whom the tab's changes also go to.
fn with_partners<'r>(sight: &TabView, review: &'r ReviewState) -> Result<Vec<&'r StudentResult>> {
    let shown = shown_result(sight, review)?;
    let is_meant = |other: &&StudentResult| {
        other.student == shown.student || (!sight.is_alone && share_a_hand_in(shown, other))
    };
    let results = review.class.results.iter();
    Ok(results
        .filter(|other| other.problem == shown.problem)
        .filter(is_meant)
        .collect())
}

impl Change {
    /// Refuses a text from which names were blotted out, since saving it would lose them.
    fn check_texts(&self) -> Result<()> {
        let texts = match self {
            Self::Comment(comment) => vec![&comment.text],
            Self::Override(typed) => typed.reason.iter().chain(&typed.comment).collect(),
            _ => Vec::new(),
        };
        match texts.iter().any(|text| text.contains(PLACEHOLDER)) {
            true => Err(usage!(
                "a name is hidden in this text; show names to edit it"
            )),
            false => Ok(()),
        }
    }

    /// The rows for the shown result, its partners and the ticked members of the tab's set.
    fn rows(&self, sight: &TabView, review: &ReviewState) -> Result<Vec<(String, Row)>> {
        let (shown, partners) = (shown_result(sight, review)?, with_partners(sight, review)?);
        let info = review.graded.problem(&shown.problem);
        let info = info.ok_or_else(no_longer_there)?;
        let set = sight
            .part(review)
            .filter(|part| part.is_alike() && part.has(shown));
        if set.is_none() && !sight.others.is_empty() {
            return Err(usage!("a batch has changed this set; choose it again"));
        }
        let labels = Labels::new(review, sight.hides_names);
        let mut rows = Vec::new();
        for member in review.class.results_on(&shown.problem) {
            let set = set.filter(|set| set.has(member) && sight.others.contains(&key_of(member)));
            let is_partner = partners.iter().any(|own| own.student == member.student);
            if set.is_none() && !is_partner {
                continue;
            }
            // Partial credit for a set reaches a partner who is in it, although an override as such would not.
            let is_credit = matches!(self, Self::Override(_)) && member.student != shown.student;
            let target = Target {
                shown,
                member,
                set: if is_partner && !is_credit { None } else { set },
                label: labels.name(&member.student),
                info,
                sheet: &review.sheet,
            };
            let own = target.rows(self)?.into_iter();
            rows.extend(own.map(|row| (member.student.clone(), row)));
        }
        Ok(rows)
    }

    /// Checks the change against the files as they are now, and saves it under the reports' lock.
    fn save(&self, sight: &TabView, review: &mut ReviewState) -> Result<()> {
        let _lock = lock_folder(&review.course.folder()).writing(&review.course.folder())?;
        review.refresh();
        if let Some(read_error) = &review.read_error {
            return Err(usage!("{read_error}"));
        }
        review.revision += 1;
        self.check_texts()?;
        match self {
            Self::Batch | Self::NoPenalty | Self::Time { .. } => Ok(()),
            Self::Restore => restore(review),
            Self::Forget => {
                review.watch.accept_all();
                review.store_journal()
            }
            Self::Answer {
                question,
                is_confirmed,
            } => questions::confirm(review, question, *is_confirmed),
            Self::Deduction(edit) => {
                let problem = &sight.result(review).ok_or_else(no_longer_there)?.problem;
                let info = review
                    .graded
                    .problem(problem)
                    .ok_or_else(no_longer_there)?
                    .clone();
                edit.save(review, &info.name, item_called(&info, &edit.item)?)
            }
            _ => {
                let problem = shown_result(sight, review)?.problem.clone();
                let rows = self.rows(sight, review)?;
                save(review, &problem, &rows)
            }
        }
    }

    /// Saves the change, and grades again whatever it makes out of date.
    pub fn carry_out(self, sight: &TabView, review: &mut ReviewState) -> Result<()> {
        self.save(sight, review)?;
        match &self {
            Self::NoPenalty => questions::drop_late_penalty(review),
            Self::Batch => questions::run_batch(review),
            Self::Time { time } => {
                let results = Vec::from_iter(with_partners(sight, review)?.into_iter().cloned());
                questions::state_time(review, &results, time)
            }
            Self::Files { .. } => {
                let results = with_partners(sight, review)?.into_iter();
                let students = Vec::from_iter(results.map(|result| result.student.clone()));
                let settings = (review.request.settings)();
                let trial =
                    regrade::grade_again(&review.gradebook(), &students, &review.folder, settings);
                trial
                    .and_then(|trial| review.publish(Some(&trial)))
                    .map_err(|error| {
                        usage!(
                            "the grade, though your choice of files is: {error}; {}",
                            review.gradebook().regrade_advice()
                        )
                    })
            }
            _ => Ok(()),
        }
    }
}
