//! One student's result on one problem.

use serde::{Deserialize, Serialize};

use super::{
    Adjustment, AdjustmentKind, Attempt, Breach, CaseResult, Growth, Id, Kept, Lateness, Mark,
    Override, Person, Points, Program, Question, QuestionKind, RubricResult, Source, TierResult,
    Upload, Verdict,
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
    #[serde(default)]
    pub(crate) raw_score: Option<Points>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) adjustment: Option<Adjustment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) lateness: Option<Lateness>,
    /// `handed_in` in `course.toml` gave the time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) time_is_stated: bool,
    #[serde(default, rename = "override", skip_serializing_if = "Option::is_none")]
    pub(crate) by_hand: Option<Override>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rubric: Option<RubricResult>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) marks: Vec<Mark>,
    /// A hash of the work that was graded; `None` for a student who handed in no file at all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) hand_in: Option<String>,
    /// The newest that came through a platform.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) upload: Option<Upload>,
    /// The download that has the attempt that counts, unless that is the assignment's first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) added_in: Option<String>,
    /// An earlier batch graded other work of the student's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_replacement: bool,
    /// Oldest first, where there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) attempts: Vec<Attempt>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) kept: Option<Kept>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) questions: Vec<Question>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) compile_output: Option<String>,
    /// What the student reads instead, where the compiler may have quoted hidden tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) compile_output_for_student: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) breaches: Vec<Breach>,
    /// What they cost. It is off the raw score already, and not off the tiers'.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rules_penalty: Option<Points>,
    /// The selected tiers; empty where nothing was run.
    #[serde(default)]
    pub tiers: Vec<TierResult>,
    #[serde(default)]
    pub(crate) samples: Vec<CaseResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) example: Option<Example>,
    /// One was searched for, and none was found.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) lacks_example: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) growth: Option<Growth>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) program: Option<Program>,
    /// The hand-in's source files, where a person may have to say which is meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) sources: Vec<Source>,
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
            adjustment: None,
            lateness: None,
            time_is_stated: false,
            by_hand: None,
            rubric: None,
            marks: Vec::new(),
            hand_in: None,
            upload: None,
            added_in: None,
            is_replacement: false,
            attempts: Vec::new(),
            kept: None,
            questions: Vec::new(),
            message: None,
            compile_output: None,
            compile_output_for_student: None,
            breaches: Vec::new(),
            rules_penalty: None,
            tiers: Vec::new(),
            samples: Vec::new(),
            example: None,
            lacks_example: false,
            growth: None,
            program: None,
            sources: Vec::new(),
        }
    }

    /// Withholds the score until the staff answer. The raw score stays, as what the result earns if the doubt is unfounded.
    pub(crate) fn ask(&mut self, kind: QuestionKind, text: impl Into<String>) {
        self.questions.push(Question::new(kind, text));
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
        self.samples.iter().map(|case| (None, case)).chain(scored)
    }

    /// All the student's ids, starting with the one that reports use.
    pub(crate) fn ids(&self) -> Vec<Id> {
        self.person.ids(&self.student)
    }

    /// The raw score without the rubric.
    pub(crate) fn test_score(&self) -> Option<Points> {
        self.rubric
            .as_ref()
            .map_or(self.raw_score, |rubric| rubric.test_score)
    }

    pub(crate) fn max_test_score(&self) -> Points {
        let by_hand: f64 = self.items().iter().map(|item| item.max_score.value()).sum();
        Points::new(self.max_score.value() - by_hand)
    }

    /// The scores on the rubric's items.
    pub(crate) fn items(&self) -> &[super::ItemResult] {
        self.rubric.as_ref().map_or(&[], |rubric| &rubric.items)
    }

    /// A short hash of the code that a marker reads, which ties a mark or an override to that code. It starts with a
    /// letter, so that a spreadsheet does not turn it into a number.
    pub(crate) fn version(&self) -> String {
        let texts = match (&self.program, &self.hand_in) {
            (Some(program), _) => Vec::from_iter(program.files.iter().map(|file| &*file.text)),
            (None, Some(hash)) if self.status != Status::Missing => vec![hash.as_str()],
            _ => return "none".into(),
        };
        format!(
            "v{}",
            &blake3::hash(texts.join("\0").as_bytes()).to_hex()[..8]
        )
    }

    pub(crate) fn has_stale_marks(&self) -> bool {
        !self.marks.is_empty() && {
            let version = self.version();
            self.marks.iter().any(|mark| mark.is_stale(&version))
        }
    }

    pub(crate) fn has_stale_override(&self) -> bool {
        let row = self.by_hand.as_ref().filter(|row| row.moves_score());
        row.and_then(|row| row.version.as_ref())
            .is_some_and(|version| *version != self.version())
    }

    /// Where there are several attempts, the download of the one that counts.
    pub(crate) fn counting_download(&self) -> Option<&str> {
        Some(
            &self
                .attempts
                .iter()
                .find(|attempt| attempt.counts)?
                .download,
        )
    }

    /// The program's files, or else those that could be meant.
    pub(crate) fn code(&self) -> &[Source] {
        self.program
            .as_ref()
            .map_or(&self.sources, |program| &program.files)
    }

    /// The marks that have a comment. A comment that two TAs' files both have is listed once.
    pub(crate) fn comments(&self) -> Vec<&Mark> {
        let mut comments: Vec<&Mark> = Vec::new();
        for mark in self.marks.iter().filter(|mark| !mark.comment.is_empty()) {
            if comments
                .iter()
                .all(|other| other.comment_id() != mark.comment_id())
            {
                comments.push(mark);
            }
        }
        comments
    }

    /// Which marks are lacking or in conflict, if the tests have a score and the result has none.
    pub(crate) fn open_marks(&self) -> Option<&str> {
        let rubric = self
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
        self.by_hand.as_ref().map_or("", |by_hand| &by_hand.file)
    }

    /// The final score that an override sets. Reports of the first release hold it only as an adjustment.
    pub(crate) fn final_points(&self) -> Option<Points> {
        match (&self.by_hand, &self.adjustment) {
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
            .adjustment
            .as_ref()
            .map(|adjustment| adjustment.reason.clone());
        adjusted
            .or(self.lateness.as_ref().map(Lateness::describe))
            .or(self.time_is_stated.then(|| "stated to be on time".into()))
            .or(self.person.late.then(|| "late".into()))
    }

    /// Why there is no score, where there is none.
    pub(crate) fn cause(&self) -> Option<&str> {
        match &self.lateness {
            Some(Lateness::Unknown { question })
                if self.score.is_none() && self.status == Status::Graded =>
            {
                Some(question)
            }
            _ => {
                let question = self.open_questions().next().map(|question| &*question.text);
                question.or(self.open_marks()).or(self.message.as_deref())
            }
        }
    }

    /// A few words on the rules that the code breaks and what that costs, if it has any breach.
    pub(crate) fn breach_remark(&self) -> Option<String> {
        let is_sure = self.breaches.iter().any(|breach| !breach.is_doubtful);
        match self.rules_penalty {
            Some(lost) => Some(format!("breaks a rule: {lost} points off")),
            None if is_sure => Some("breaks a rule".into()),
            None => self.breaches.first().map(|_| "may break a rule".into()),
        }
    }

    /// A few words beside a score in a table, where nothing was adjusted.
    pub(crate) fn short_remark(&self) -> String {
        let is_disputed = self.items().iter().any(|item| item.is_disputed);
        match self.status {
            _ if is_disputed && self.score.is_none() => "marks differ".into(),
            Status::Graded if self.open_marks().is_some() => "unmarked".into(),
            Status::Graded | Status::Missing
                if self
                    .open_questions()
                    .any(|question| question.kind != QuestionKind::Lateness) =>
            {
                "needs an answer".into()
            }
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
            self.compile_output.as_ref().map(|_| "does not compile"),
            self.kept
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

/// A small input on which a submission fails.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Example {
    pub verdict: Verdict,
    pub input: String,
    pub answer: String,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub drawing: Option<String>,
    /// Lines in the student's language that make the same calls.
    pub snippet: Option<String>,
    /// False where the search ran out while it was still getting smaller.
    pub fully_shrunk: bool,
}
