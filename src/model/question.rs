//! Questions: doubts about a score, which only the staff can settle.
//! They are stored on the result, so that every command, page and export shows the same ones.

use serde::{Deserialize, Serialize};

/// What a question is about. The kind decides which line of the course's files answers it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum QuestionKind {
    /// It is unclear which of the hand-in's files are the work.
    WhichFile,
    /// It is unclear which of a notebook's cells are the answers.
    WhichCell,
    /// The hand-in cannot be read, or it is unclear whose it is.
    Unreadable,
    /// The code may fail only for want of something that the student's own machine or layout has.
    Layout,
    /// The code may have changed how it is tested.
    Tampering,
    /// The tests' own report can be read in more than one way.
    UnclearResults,
    /// One output passes cases that have different answers.
    SameOutput,
    /// A setting of the problem may have cost points that the work deserves.
    ProblemSetting,
    /// A case was a little too slow while the machine was busy.
    BusyMachine,
    /// The syntax does not tell whether the code breaks a rule that costs points.
    MayBreakRule,
    /// Another attempt than the one that counts may be meant as the last.
    WhichAttempt,
    /// The last attempt gets no points, and an earlier one does.
    LastAttemptFails,
    /// The members of a group handed in different work.
    GroupWork,
    /// The downloads are of different assignments on the platform.
    MixedDownloads,
    /// There is a late penalty, and the download has no times.
    NoTimes,
    /// The deadline, its zone or an exception to it may be wrong.
    Deadline,
    /// They have an extension, and no hand-in yet.
    Extension,
    /// Canvas may deduct for lateness too. Only the grade that goes to Canvas waits for the answer.
    CanvasLatePolicy,
    /// There was a hand-in in the last batch, and now there is none.
    HandInGone,
    /// The best attempt counts, and a better one than any of today's was in the last batch.
    BestAttemptGone,
    /// The hand-in has changed since `handed_in` gave its time.
    StatedTime,
    /// Of the files and the time that a Moodle worksheet gives them, only one has changed.
    WorksheetTime,
    /// Other files have taken the place of a hand-in that had points, and they get none.
    NewHandInFails,
    /// The student has handed in again since they were marked, with the same code.
    MarksBeforeAttempt,
    /// A deduction that counted in the last batch is no longer in the files of marks.
    LostMarks,
    /// The same work's score has moved the same way as its override's `add`.
    AdditionBeforeRegrade,
    /// It is unknown how late the hand-in was.
    Lateness,
    /// The marks were given for other work.
    StaleMarks,
    /// The override was written for other work.
    StaleOverride,
    /// The marks were given when their item had another maximum.
    OtherMaximum,
    /// There are rubric points, and no hand-in.
    MarksWithoutWork,
    /// The file that the overrides name may not be the work in the newest attempt.
    NamedFile,
    /// An addition looks like a final score.
    LargeAddition,
    /// With the marks, another attempt would be the best.
    BetterAttempt,
    /// The result is from before the problem or the rules changed.
    Outdated,
    /// A file that seems to be for another problem may be the work on this one.
    OtherProblem,
    /// A hand-in that matches nobody may be this student's.
    Unmatched,
    /// Many hand-ins lack the same thing.
    SharedCause,
    /// Nearly everyone gives the same wrong output.
    SharedOutput,
    /// Nearly everyone breaks the same rule.
    SharedBreach,
    /// Every hand-in in a language gets 0.
    AllZero,
}

/// The step of a batch that asks a kind of question. Each step replaces its own questions, and leaves the others.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// It is asked while the work is chosen and judged.
    Judging,
    /// It is asked while the class's downloads, roster and rules are read.
    Gathering,
    /// It is asked when the batch is compared with the one before.
    History,
    /// It is asked of the finished results, and again after each new mark.
    Report,
}

impl QuestionKind {
    pub fn origin(self) -> Origin {
        use QuestionKind::*;
        match self {
            WhichAttempt | Extension | GroupWork | MixedDownloads | NoTimes | Deadline
            | CanvasLatePolicy => Origin::Gathering,
            HandInGone
            | BestAttemptGone
            | StatedTime
            | WorksheetTime
            | NewHandInFails
            | MarksBeforeAttempt
            | LostMarks
            | AdditionBeforeRegrade => Origin::History,
            Lateness | StaleMarks | OtherMaximum | StaleOverride | MarksWithoutWork | NamedFile
            | LargeAddition | BetterAttempt | Outdated | OtherProblem | Unmatched | SharedCause
            | SharedOutput | SharedBreach | AllZero => Origin::Report,
            _ => Origin::Judging,
        }
    }

    /// Whether the result has no score while a question of this kind is open.
    pub fn withholds_score(self) -> bool {
        self != Self::CanvasLatePolicy
    }

    /// Whether the answer can only move a penalty, and so cannot change a raw score of 0.
    pub fn is_about_penalty(self) -> bool {
        use QuestionKind::*;
        matches!(
            self,
            Lateness
                | NoTimes
                | Deadline
                | CanvasLatePolicy
                | StatedTime
                | WorksheetTime
                | MayBreakRule
        )
    }

    /// Its name in reports and in `confirmed.txt`.
    pub fn word(self) -> String {
        let name = serde_json::to_value(self).unwrap_or_default();
        name.as_str().unwrap_or_default().to_owned()
    }
}

/// A doubt about one result. The result has no score while the question is open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Question {
    pub kind: QuestionKind,
    /// What is in doubt, and what to look at. It is for the staff alone.
    pub text: String,
    /// The doubt alone, where `text` goes on to say which file to edit. The marking page has buttons for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    /// Set if many results have this same question. It tells the question from others of its kind, so that one line can
    /// answer it for all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// What the staff confirm by answering, as in "the deadline is right". Without it, they confirm that the score is
    /// right as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// The instruction that says which file `line` goes into. Only a batch fills in the two, since only a class has
    /// those files.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub answer: String,
    /// The line that answers the question.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub line: String,
    /// Whether the course's files have that line.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_answered: bool,
}

impl Question {
    pub fn new(kind: QuestionKind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            doubt: None,
            subject: None,
            condition: None,
            answer: String::new(),
            line: String::new(),
            is_answered: false,
        }
    }

    /// Adds advice that is of use only away from the marking page, such as which row of which file to edit.
    pub fn with_advice(self, advice: &str) -> Self {
        Self {
            text: format!("{}; {advice}", self.text),
            doubt: Some(self.text),
            ..self
        }
    }

    /// Makes it a question that one line answers for every result with this subject.
    pub fn with_subject(self, subject: impl Into<String>) -> Self {
        Self {
            subject: Some(subject.into()),
            ..self
        }
    }

    /// States what must be true for the score to stand. The TA reads it as "If CONDITION, add to confirmed.txt".
    pub fn confirmed_if(self, condition: &str) -> Self {
        Self {
            condition: Some(condition.into()),
            ..self
        }
    }
}
