//! One student's result on one problem.

use serde::{Deserialize, Serialize};

use super::{
    Adjustment, AdjustmentKind, CaseResult, Graded, Id, Judged, Lateness, Mark, Person, Place,
    Points, Question, QuestionKind, Source, TierResult, Verdict,
};

/// How far grading got for one student and problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The score stands.
    Graded,
    /// Nothing was handed in.
    Missing,
    /// A broken archive, or no way to tell which file is meant.
    Unreadable,
    /// A fault of the grader, the checker or the machine.
    Error,
}

impl Status {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Graded => "graded",
            Self::Missing => "missing",
            Self::Unreadable => "unreadable",
            Self::Error => "error",
        }
    }
}

fn version_of(texts: &[&str]) -> String {
    let hash = blake3::hash(texts.join("\0").as_bytes());
    format!("v{}", &hash.to_hex()[..8])
}

/// One student's result on one problem.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StudentResult {
    /// The student's id.
    pub student: String,
    #[serde(flatten)]
    pub(crate) person: Person,
    /// The problem's folder name.
    pub problem: String,
    /// How far grading got.
    pub status: Status,
    /// The score after overrides and late penalties; `None` where it is unknown.
    pub score: Option<Points>,
    /// The points of the selected tiers, and in a batch those of the rubric.
    pub max_score: Points,
    /// The points before late penalties and overrides.
    #[serde(default)]
    pub(crate) raw_score: Option<Points>,
    #[serde(flatten)]
    pub(crate) graded: Graded,
    /// The doubts that keep the score from being given, and those that were answered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) questions: Vec<Question>,
    #[serde(flatten)]
    pub(crate) judged: Judged,
    /// The selected tiers; empty where nothing was run.
    #[serde(default)]
    pub tiers: Vec<TierResult>,
}

impl StudentResult {
    /// A result with no score and the status of a fault, which grading then fills in. One that is left unfilled cannot
    /// pass for a grade.
    pub(crate) fn new(student: String, person: Person, problem: &str, max_score: Points) -> Self {
        Self {
            student,
            person,
            problem: problem.to_owned(),
            status: Status::Error,
            score: None,
            max_score,
            raw_score: None,
            graded: Graded::default(),
            questions: Vec::new(),
            judged: Judged::default(),
            tiers: Vec::new(),
        }
    }

    /// Withholds the score until the staff answer. The raw score stays, as what the result earns if the doubt is unfounded.
    pub(crate) fn ask(&mut self, kind: QuestionKind, text: impl Into<String>) {
        self.add_question(Question::new(kind, text));
    }

    /// As [`Self::ask`], for a question that has a subject or a condition.
    pub(crate) fn add_question(&mut self, question: Question) {
        self.questions.push(question);
        self.score = None;
    }

    /// The questions that the score waits for.
    pub(crate) fn open_questions(&self) -> impl Iterator<Item = &Question> {
        self.questions
            .iter()
            .filter(|question| !question.is_answered && question.kind.withholds_score())
    }

    /// All cases, each with its tier's number. The samples come first, under `None`.
    pub(crate) fn cases(&self) -> impl Iterator<Item = (Option<usize>, &CaseResult)> {
        let scored = self
            .tiers
            .iter()
            .flat_map(|tier| tier.cases.iter().map(|case| (Some(tier.tier), case)));
        self.judged
            .samples
            .iter()
            .map(|case| (None, case))
            .chain(scored)
    }

    /// All the student's ids, starting with the one that reports use.
    pub(crate) fn ids(&self) -> Vec<Id> {
        self.person.ids(&self.student)
    }

    /// The raw score without the rubric.
    pub(crate) fn test_score(&self) -> Option<Points> {
        self.graded
            .rubric
            .as_ref()
            .map_or(self.raw_score, |rubric| rubric.test_score)
    }

    pub(crate) fn max_test_score(&self) -> Points {
        let by_hand: f64 = self.items().iter().map(|item| item.max_score.value()).sum();
        Points::new(self.max_score.value() - by_hand)
    }

    /// The scores on the rubric's items.
    pub(crate) fn items(&self) -> &[super::ItemResult] {
        self.graded
            .rubric
            .as_ref()
            .map_or(&[], |rubric| &rubric.items)
    }

    /// A short hash of the code that a marker reads, which ties a mark or an override to that code. It starts with a
    /// letter, so that a spreadsheet does not turn it into a number.
    pub(crate) fn version(&self) -> String {
        let texts = match (&self.judged.program, &self.graded.hand_in) {
            (Some(program), _) => {
                let files = program.files.iter().chain(program.tests.iter().flatten());
                Vec::from_iter(files.map(|file| &*file.text))
            }
            (None, Some(hash)) if self.status != Status::Missing => vec![hash.as_str()],
            _ => return "none".into(),
        };
        version_of(&texts)
    }

    /// The version that a new mark gets. Until it is known which file is meant, a marker reads all the sources, so the
    /// mark is tied to those and still holds once a file has been named.
    pub(crate) fn version_for_marks(&self) -> String {
        match self.judged.program.is_none() && self.status != Status::Missing {
            true => self.version_of_sources().unwrap_or(self.version()),
            false => self.version(),
        }
    }

    fn version_of_sources(&self) -> Option<String> {
        let texts = Vec::from_iter(self.judged.sources.iter().map(|file| &*file.text));
        (!texts.is_empty()).then(|| version_of(&texts))
    }

    /// Whether a mark is about other work than this.
    pub(crate) fn is_stale(&self, mark: &Mark) -> bool {
        let read = mark.version.as_ref().or(mark.earlier_version.as_ref());
        read.is_some_and(|read| {
            *read != self.version() && Some(read) != self.version_of_sources().as_ref()
        })
    }

    pub(crate) fn has_stale_marks(&self) -> bool {
        self.graded.marks.iter().any(|mark| self.is_stale(mark))
    }

    pub(crate) fn has_stale_override(&self) -> bool {
        let row = self
            .graded
            .override_row
            .as_ref()
            .filter(|row| row.moves_score());
        row.and_then(|row| row.version.as_ref())
            .is_some_and(|version| *version != self.version())
    }

    /// Where there are several attempts, the download of the one that counts.
    pub(crate) fn counting_download(&self) -> Option<&str> {
        Some(
            &self
                .graded
                .attempts
                .iter()
                .find(|attempt| attempt.counts)?
                .download,
        )
    }

    /// The program's files, or else those that could be meant.
    pub(crate) fn code(&self) -> &[Source] {
        self.judged
            .program
            .as_ref()
            .map_or(&self.judged.sources, |program| &program.files)
    }

    /// The marks that have a comment. A comment that two TAs' files both have is listed once.
    pub(crate) fn comments(&self) -> Vec<&Mark> {
        let mut comments: Vec<&Mark> = Vec::new();
        for mark in self
            .graded
            .marks
            .iter()
            .filter(|mark| !mark.comment.is_empty())
        {
            if comments
                .iter()
                .all(|other| other.comment_id() != mark.comment_id())
            {
                comments.push(mark);
            }
        }
        comments
    }

    /// The place in [`Self::code`] that a mark stands at. A mark on an earlier hand-in stands at no line of this one.
    pub(crate) fn place_of(&self, mark: &Mark) -> Option<Place> {
        let line = mark.line?;
        match self.is_stale(mark) {
            true => None,
            false => Place::find(self.code(), &mark.file, line),
        }
    }

    /// The student's id, followed by their name if that is known.
    pub(crate) fn id_and_name(&self) -> String {
        match &self.person.name {
            Some(name) if *name != self.student => format!("{} {name}", self.student),
            _ => self.student.clone(),
        }
    }

    /// Which marks are lacking or in conflict, if the tests have a score and the result has none.
    pub(crate) fn open_marks(&self) -> Option<&str> {
        let rubric = self
            .graded
            .rubric
            .as_ref()
            .filter(|rubric| rubric.test_score.is_some())?;
        match self.score {
            Some(_) => None,
            None => rubric.question.as_deref(),
        }
    }

    /// The files that the student's override names as the work; empty if it names none.
    pub(crate) fn named_file(&self) -> &str {
        self.graded
            .override_row
            .as_ref()
            .map_or("", |by_hand| &by_hand.file)
    }

    /// The final score that an override sets. Reports of the first release hold it only as an adjustment.
    pub(crate) fn final_points(&self) -> Option<Points> {
        match (&self.graded.override_row, &self.graded.adjustment) {
            (Some(by_hand), _) => by_hand.points,
            (
                None,
                Some(Adjustment {
                    kind: AdjustmentKind::Override,
                    score,
                    ..
                }),
            ) => Some(*score),
            (None, _) => None,
        }
    }

    /// How the score came from the raw score, or else how late the work was.
    pub(crate) fn remark(&self) -> Option<String> {
        let adjusted = self
            .graded
            .adjustment
            .as_ref()
            .map(|adjustment| adjustment.reason.clone());
        adjusted
            .or(self.graded.lateness.as_ref().map(Lateness::describe))
            .or(self
                .graded
                .time_is_stated
                .then(|| "stated to be on time".into()))
            .or(self.person.late.then(|| "late".into()))
    }

    /// Why there is no score, where there is none.
    pub(crate) fn cause(&self) -> Option<&str> {
        match &self.graded.lateness {
            Some(Lateness::Unknown { question })
                if self.score.is_none() && self.status == Status::Graded =>
            {
                Some(question)
            }
            _ => {
                let question = self.open_questions().next().map(|question| &*question.text);
                question
                    .or(self.open_marks())
                    .or(self.judged.message.as_deref())
            }
        }
    }

    /// A few words on the rules that the code breaks and what that costs, if it has any breach.
    pub(crate) fn breach_remark(&self) -> Option<String> {
        let is_sure = self
            .judged
            .breaches
            .iter()
            .any(|breach| !breach.is_doubtful);
        match self.judged.rules_penalty {
            Some(lost) => Some(format!("breaks a rule: {} points off", lost.rounded())),
            None if is_sure => Some("breaks a rule".into()),
            None => self
                .judged
                .breaches
                .first()
                .map(|_| "may break a rule".into()),
        }
    }

    /// A few words beside a score in a table, where nothing was adjusted.
    pub(crate) fn short_remark(&self) -> String {
        let is_disputed = self.items().iter().any(|item| item.is_disputed);
        match self.status {
            _ if is_disputed && self.score.is_none() => "marks differ".into(),
            Status::Graded | Status::Missing
                if self
                    .open_questions()
                    .any(|question| question.kind != QuestionKind::Lateness) =>
            {
                "needs an answer".into()
            }
            Status::Graded if self.open_marks().is_some() => "unmarked".into(),
            Status::Graded => self.breach_remark().or(self.remark()).unwrap_or_default(),
            status => status.word().into(),
        }
    }

    /// One line on why the score is as it is, beyond the cases.
    pub(crate) fn note(&self) -> String {
        let (remark, breach) = (self.remark(), self.breach_remark());
        let parts = [
            breach.as_deref(),
            remark.as_deref(),
            self.cause().and_then(|message| message.lines().next()),
            self.judged
                .compile_output
                .as_ref()
                .map(|_| "does not compile"),
            self.graded
                .kept
                .as_ref()
                .map(|_| "kept from an earlier batch after a fault"),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    /// Whether every case passes, with full marks or, after a unit test's bonus, more.
    pub(crate) fn is_flawless(&self) -> bool {
        self.test_score() >= Some(self.max_test_score())
            && self
                .cases()
                .all(|(_, case)| case.verdict == Verdict::Accepted)
    }

    pub(crate) fn tier(&self, number: usize) -> Option<&TierResult> {
        self.tiers.iter().find(|tier| tier.tier == number)
    }
}
