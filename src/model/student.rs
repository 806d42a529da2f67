//! Who a result belongs to: a student's ids and name, and their upload on a platform.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What is known of a student besides the id.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Person {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Student numbers, logins and emails from the platform or the roster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_ids: Vec<String>,
    /// Those of the student's ids whose kind is known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub id_kinds: Vec<Id>,
    /// The group whose hand-ins count for the student.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Whether the platform marks the hand-in as late.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub late: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted_at: Option<Timestamp>,
}

/// What a platform knows a hand-in by, and takes feedback back under.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Upload {
    /// The name of the platform, such as "canvas".
    pub platform: String,
    /// Canvas's numbers for the student and the file, Moodle's for the participant, or the hand-in's folder.
    pub name: String,
    /// Whether `name` is known to be one participant's number, and not a team's. The two come from one range.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_participants: bool,
}

impl Person {
    /// All the student's ids with their kinds, starting with `own`.
    pub fn ids(&self, own: &str) -> Vec<Id> {
        let mut ids = Vec::new();
        for text in [own]
            .into_iter()
            .chain(self.other_ids.iter().map(String::as_str))
        {
            let before = ids.len();
            ids.extend(self.id_kinds.iter().filter(|id| id.text == text).cloned());
            if ids.len() == before {
                ids.push(Id::new(IdKind::Unstated, text));
            }
        }
        ids
    }

    /// Adds another id of the student whose own id is `own`. A second id on the same platform is ignored, since it must
    /// be from another course or assignment.
    pub fn add_id(&mut self, own: &str, id: Id) {
        let is_taken = |known: &Id| {
            known.kind == id.kind && known.kind.is_assigned_by_platform() && known.text != id.text
        };
        if id.text.is_empty() || self.id_kinds.iter().any(is_taken) {
            return;
        }
        if id.text != own && !self.other_ids.contains(&id.text) {
            self.other_ids.push(id.text.clone());
        }
        if id.kind != IdKind::Unstated && !self.id_kinds.contains(&id) {
            self.id_kinds.push(id);
        }
    }
}

/// What kind of id a text is. Only ids of compatible kinds are compared, since two numbers of different kinds may be
/// equal by chance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum IdKind {
    Canvas,
    /// Canvas's stand-in for a student under anonymous grading.
    Anonymous,
    /// A participant's number, which holds for one assignment only.
    Moodle,
    /// Brightspace's own number, which its gradebook export lacks.
    Brightspace,
    /// The student's number at the university.
    Number,
    Login,
    Email,
    /// A folder's name, or a column that is only headed "id".
    Unstated,
}

impl IdKind {
    /// Whether a platform assigns it by itself, so that it equals an id of any other kind only by chance.
    pub fn is_assigned_by_platform(self) -> bool {
        matches!(
            self,
            Self::Canvas | Self::Anonymous | Self::Moodle | Self::Brightspace
        )
    }

    /// Whether the platform counts it out anew for each assignment. It numbers teams from the same range, so a team's
    /// number may be some student's too.
    pub fn is_per_assignment(self) -> bool {
        self == Self::Moodle
    }

    /// Whether the platform's download and its sheets all have it, so that two different ones are two people.
    pub fn is_in_all_platform_files(self) -> bool {
        self == Self::Canvas
    }

    /// Whether the platform's download has it, and none of its sheets.
    pub fn is_in_download_only(self) -> bool {
        self == Self::Brightspace
    }

    /// Whether ids of the two kinds may be compared. A login is often the student's number or email.
    pub fn may_be(self, other: Self) -> bool {
        self == other
            || [self, other].contains(&Self::Unstated)
            || !(self.is_assigned_by_platform() || other.is_assigned_by_platform())
    }
}

/// One id of a student, with its kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Id {
    pub kind: IdKind,
    #[serde(rename = "id")]
    pub text: String,
}

impl Id {
    pub fn new(kind: IdKind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
        }
    }

    /// Whether this id, if it equals one of `kind`, shows the same person. Two numbers of different kinds can be equal
    /// by chance; two logins or emails hardly can.
    pub fn is_surely(&self, kind: IdKind) -> bool {
        (self.kind == kind && kind != IdKind::Unstated)
            || !self.text.bytes().all(|byte| byte.is_ascii_digit())
    }
}
