//! Handles the groups that a platform's download lists by itself, as Gradescope's does. They need no roster.

use std::collections::BTreeMap;

use super::Student;
use crate::{
    class::attempts::Attempt,
    model::{Question, QuestionKind},
};

/// Asks about each student who was in a group, if a later download has another of its members and not them. A download
/// lists every member, so they were taken out of the group.
pub fn ask_about_former_members(students: &mut [Student]) {
    fn exports(student: &Student) -> impl DoubleEndedIterator<Item = &Attempt> {
        let attempts = student.attempts.iter();
        attempts.filter(|attempt| attempt.habits().lists_group_members)
    }
    let submission = |attempt: &Attempt| (attempt.download_index, attempt.hand_in.address.clone());
    let mut last_export_of_group = BTreeMap::new();
    for student in students.iter() {
        let last = exports(student).next_back();
        let last = last.map(|attempt| (attempt.download_index, attempt.download.clone()));
        for attempt in exports(student) {
            let known: &mut Option<_> =
                last_export_of_group.entry(submission(attempt)).or_default();
            *known = known.take().max(last.clone());
        }
    }
    for student in students {
        if let Some(own) = student.attempts.last()
            && let Some(Some((listed, download))) = last_export_of_group.get(&submission(own))
            && *listed > own.download_index
        {
            let text = format!(
                "they are in a group in {}, and {download} has that group's other members without them; if they left the group, set their score",
                own.download
            );
            let question = Question::new(QuestionKind::GroupWork, text);
            student
                .questions
                .push(question.confirmed_if("the group's work is theirs too"));
        }
    }
}

/// Gives a plain folder that the TA added for one member of a group to the other members too.
pub fn share_added_folders(students: &mut [Student]) {
    let submission = |student: &Student| {
        let newest = student
            .attempts
            .iter()
            .rfind(|attempt| attempt.habits().lists_group_members)?;
        Some((
            newest.download_index,
            newest.hand_in.person.submitted_at?,
            newest.hand_in.digest(),
        ))
    };
    let is_added = |attempt: &&Attempt| attempt.platform.is_none();
    let mut added: BTreeMap<_, Vec<Attempt>> = BTreeMap::new();
    for student in students
        .iter()
        .filter(|student| student.attempts.iter().any(|attempt| is_added(&attempt)))
    {
        if let Some(key) = submission(student) {
            added
                .entry(key)
                .or_default()
                .extend(student.attempts.iter().filter(is_added).cloned());
        }
    }
    if added.is_empty() {
        return;
    }
    for student in students {
        let shared = submission(student)
            .and_then(|key| added.get(&key))
            .into_iter()
            .flatten();
        let lacks = |attempt: &&Attempt| {
            student
                .attempts
                .iter()
                .all(|own| own.download_index != attempt.download_index)
        };
        let lacking = Vec::from_iter(shared.filter(lacks).cloned());
        student.attempts.extend(lacking);
        student
            .attempts
            .sort_by_key(|attempt| attempt.download_index);
    }
}
