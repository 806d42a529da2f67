//! The parts of a result: its tiers, and their cases.

use serde::{Deserialize, Serialize};

use super::{Hint, Points, Question, Verdict};

/// A case's name with its folder, as in "tier3/ring-01" or "samples/example-1".
pub(crate) fn case_label(tier: Option<usize>, name: &str) -> String {
    tier.map_or_else(
        || format!("samples/{name}"),
        |tier| format!("tier{tier}/{name}"),
    )
}

/// One tier's part of a result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TierResult {
    /// Counted from 1.
    pub tier: usize,
    /// `None` where a case is a JE.
    pub score: Option<Points>,
    /// The tier's points.
    pub max_score: Points,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) message: Option<String>,
    /// Ordered bytewise by path.
    pub cases: Vec<CaseResult>,
}

impl TierResult {
    /// The case that explains the tier: a JE if there is one, else the first that did not pass.
    pub(crate) fn first_failure(&self) -> Option<&CaseResult> {
        let first =
            |wanted: fn(Verdict) -> bool| self.cases.iter().find(|case| wanted(case.verdict));
        first(|verdict| verdict == Verdict::JudgeError)
            .or_else(|| first(|verdict| verdict != Verdict::Accepted))
    }
}

/// One case's part of a result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseResult {
    /// The path under the tier's folder, without its ending; or a unit test's name.
    pub name: String,
    /// The outcome of the case.
    pub verdict: Verdict,
    /// The time charged; `None` where nothing ran.
    pub time_ms: Option<u64>,
    /// The peak resident size; `None` where nothing ran.
    pub memory_kib: Option<u64>,
    /// What went wrong, for staff. It may quote hidden input.
    #[serde(default)]
    pub message: String,
    /// What a student may be told even of a hidden case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) hint: Option<Hint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<String>,
    /// The last lines that passed between the program and the interactor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) talk: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) debug: Option<String>,
    /// What the sandbox refused a run that failed. It is for staff, since the program chose the paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) refused: Vec<String>,
    /// A hash of the output if that is wrong, so that identical wrong outputs can be grouped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) output_hash: Option<String>,
    /// Under a checker that leaves a part of the output free: equal for passes whose outputs it cannot tell apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) passing_output: Option<String>,
    /// Points that a checker gave, where it gave any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) score: Option<f64>,
    /// The message is a checker's note to staff, which no student sees even of an open case.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) for_staff_only: bool,
    /// A checker's note to the student, which they read of an open case in place of a note to staff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) team_message: Option<String>,
    /// For a unit test: its message and output come from a run that had no hidden test within reach.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) ran_without_hidden_tests: bool,
    /// It ended just over the limit, and this is its second run, alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) rerun: bool,
    /// Where each method has a share of the points, those that this case costs; all of the case's, if none is named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) lost_methods: Vec<MethodLoss>,
    /// More about the case, if it is a unit test.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) test: Option<Box<AboutTest>>,
    /// What a `@leaderboard` test measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) leaderboard: Option<Box<LeaderboardEntry>>,
    /// Why the verdict may be wrong. It is cached with the case, and moves to the result's questions when that is made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) doubt: Option<Box<Question>>,
}

/// What a unit test has beyond an ordinary case: its own points, and what students may see of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct AboutTest {
    /// Its share of its tier's points.
    pub points: f64,
    /// The points for each unit of a score that the test gives itself. Only grading needs it.
    #[serde(skip)]
    pub scale: f64,
    /// What students see in place of a name that would tell too much.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub public_name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Visibility>,
}

/// One column of Gradescope's leaderboard, as `results.json` has it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct LeaderboardEntry {
    pub name: String,
    /// A number or a text; `null` where the test set none.
    pub value: serde_json::Value,
    /// "asc" or "desc".
    pub order: String,
}

impl AboutTest {
    /// Whether students may see all of the test. `others` says whether they may see the other cases of its tier, which
    /// decides unless the test states its own visibility.
    pub fn is_open(&self, others: bool) -> bool {
        match self.visibility {
            Some(Visibility::Visible) => true,
            Some(Visibility::Hidden) => false,
            _ => others,
        }
    }
}

/// When students may see a unit test's result, as Gradescope's `@visibility` states it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Visibility {
    Visible,
    Hidden,
    AfterDueDate,
    AfterPublished,
}

impl Visibility {
    pub fn word(self) -> &'static str {
        match self {
            Self::Visible => "visible",
            Self::Hidden => "hidden",
            Self::AfterDueDate => "after_due_date",
            Self::AfterPublished => "after_published",
        }
    }
}

/// How one method failed in one case.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MethodLoss {
    pub method: String,
    pub verdict: Verdict,
    /// For staff. It may quote hidden input.
    pub message: String,
    /// It may have failed only because another's calls were left out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_doubtful: bool,
}

impl CaseResult {
    pub(crate) fn new(name: &str, verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            verdict,
            time_ms: None,
            memory_kib: None,
            message: message.into(),
            hint: None,
            diff: None,
            talk: None,
            debug: None,
            refused: Vec::new(),
            output_hash: None,
            passing_output: None,
            score: None,
            for_staff_only: false,
            team_message: None,
            ran_without_hidden_tests: false,
            rerun: false,
            lost_methods: Vec::new(),
            test: None,
            leaderboard: None,
            doubt: None,
        }
    }

    /// A result, not yet named, whose message is the same for the staff and for the student.
    pub(crate) fn hinted(verdict: Verdict, hint: impl Into<Hint>) -> Self {
        let hint = hint.into();
        Self {
            hint: Some(hint.clone()),
            ..Self::new("", verdict, hint.as_str())
        }
    }

    /// Replaces the message that the staff read, and that students read of an open case. The hint stays.
    pub(crate) fn with_message(self, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..self
        }
    }

    /// Whether the submission failed this case for a reason that is worth showing with it. A compile error counts only
    /// if it is this case's own, as when one unit test does not build.
    pub(crate) fn has_failed(&self) -> bool {
        self.verdict.is_failure()
            || self.verdict == Verdict::CompileError && !self.message.is_empty()
    }

    /// Whether students may see all of the case. `others` says whether they may see the other cases of its tier.
    pub(crate) fn is_open(&self, others: bool) -> bool {
        self.test
            .as_ref()
            .map_or(others, |test| test.is_open(others))
    }

    pub(super) fn name_for_student(&self, is_open: bool) -> &str {
        let public = self
            .test
            .as_ref()
            .and_then(|test| test.public_name.as_deref());
        match public {
            Some(public) if !is_open => public,
            _ => &self.name,
        }
    }
}
