//! One student of a class, as the hand-ins, the roster and a worksheet describe them.

use std::collections::BTreeSet;

use crate::{
    class::attempts::Attempt,
    model::{Person, Question, QuestionKind},
    platforms::Platform,
    roster::{Member, Roster},
    submission::{Download, HandIn},
};

/// One student of the class, with their attempts.
#[derive(Debug, Clone, Default)]
pub struct Student {
    pub id: String,
    /// Their name and ids. Times and late marks are on the attempts.
    pub person: Person,
    /// Their attempts, oldest first, including those of their group.
    pub attempts: Vec<Attempt>,
    /// Why they may have handed in even if they have no attempt. With this set, they get no score in place of a 0.
    pub doubt: Option<String>,
    /// The questions that any result of theirs gets, if they have work.
    pub questions: Vec<Question>,
    /// Whether the worksheet names an extension of theirs.
    pub has_extension_on_platform: bool,
    /// Their group, even where its members handed in apart.
    pub team: Option<String>,
}

impl Student {
    /// Their id and all else that is known of them, as [`roster::recognise`] takes it.
    pub fn record(&self) -> (&str, &Person) {
        (&self.id, &self.person)
    }

    /// A file that was taken for the TA's own may be the hand-in of the student whose id is in its name.
    pub(super) fn doubt_about_paperwork(&self, downloads: &[Download]) -> Option<String> {
        if !self.attempts.is_empty() {
            return None;
        }
        let ids = self.person.ids(&self.id);
        let mut files = downloads.iter().flat_map(|download| &download.paperwork);
        let file = files.find(|file| {
            ids.iter()
                .any(|id| crate::submission::names(file, &id.text))
        })?;
        Some(format!(
            "{file} was treated as your own file, but may be this student's hand-in"
        ))
    }

    /// Adds a hand-in's attempts and ids to the student's.
    pub(super) fn take(&mut self, hand_in: HandIn, download: (usize, &Download)) {
        if self.id.is_empty() {
            self.id = hand_in.id.clone();
        }
        self.person.name = self.person.name.take().or(hand_in.person.name.clone());
        hand_in
            .ids()
            .into_iter()
            .for_each(|id| self.person.add_id(&self.id, id));
        self.attempts
            .extend(Attempt::from_hand_in(hand_in, download));
    }

    /// Takes what a worksheet says of the student. Its row has the time of one upload for one assignment, so that time
    /// is used only if the student has one upload, and that is for this assignment.
    pub(super) fn take_worksheet_row(&mut self, roster: &Roster, member: &Member) {
        let is_upload = |attempt: &Attempt| attempt.platform.is_some_and(Platform::has_worksheet);
        let uploads = Vec::from_iter(self.attempts.iter().filter(|attempt| is_upload(attempt)));
        let is_for_this_assignment = uploads.iter().all(|attempt| {
            let id = &attempt.hand_in.ids()[0];
            !id.kind.is_per_assignment()
                || roster.members.iter().any(|member| member.ids[0] == id.text)
        });
        let works = BTreeSet::from_iter(uploads.iter().map(|attempt| attempt.hand_in.digest()));
        if works.len() == 1 && is_for_this_assignment {
            for attempt in self
                .attempts
                .iter_mut()
                .filter(|attempt| is_upload(attempt))
            {
                attempt.worksheet = roster.worksheet_entry(member);
            }
        }
        self.has_extension_on_platform = roster
            .worksheet_entry(member)
            .is_some_and(|entry| entry.has_extension);
        if self.person.group.is_some() && !works.is_empty() && roster.says_no_submission(member) {
            let text = "they would get their group's score, but the worksheet says that they have no submission; if this is not group work, set `groups = \"none\"`";
            self.questions.push(
                Question::new(QuestionKind::GroupWork, text)
                    .confirmed_if("the group's work is theirs too"),
            );
        }
        if self.attempts.is_empty() && roster.says_submitted(member) {
            let doubt = "the worksheet says that they submitted, and the download has nothing of theirs; download the hand-ins again";
            self.doubt.get_or_insert(doubt.into());
        }
    }

    /// Takes the roster's name and ids. `best_id` is the id column that fitted most hand-ins.
    pub(super) fn name_as(&mut self, roster: &Roster, member: &Member, best_id: usize) {
        let mut ids = roster.ids_of(member);
        ids[..=best_id].rotate_right(1);
        ids.retain(|id| !id.text.is_empty());
        // The roster's spelling wins, unless a spreadsheet dropped its leading zeros.
        let is_respelled = |text: &str| {
            self.id.is_empty()
                || text.eq_ignore_ascii_case(&self.id)
                || text.trim_start_matches('0') == self.id
        };
        if let Some(spelled) = ids.iter().find(|id| is_respelled(&id.text)) {
            self.person
                .id_kinds
                .iter_mut()
                .filter(|id| id.text == self.id)
                .for_each(|id| id.text = spelled.text.clone());
            self.person.other_ids.retain(|other| *other != spelled.text);
            self.id = spelled.text.clone();
        }
        self.person.name = member.name.clone().or(self.person.name.take());
        ids.into_iter()
            .for_each(|id| self.person.add_id(&self.id, id));
    }
}
