//! Reads each hand-in's files as texts to compare, and sorts them by problem. A group's hand-in is there once, so that
//! it does not match itself.

use std::collections::BTreeSet;

use jiff::Timestamp;
use rayon::prelude::*;

use crate::{
    class::{attempts::Attempt, enrol::Student},
    file_name::extension,
    model::{Topic, Warning},
    notebook::is_notebook,
    similarity::Text,
    submission::{HandedFile, MAX_SOURCE_BYTES, MAX_SOURCES, Reader, Selector, State},
    text,
};

/// One student, or one group under its first member's id.
pub struct Author {
    pub id: String,
    pub name: Option<String>,
    pub partners: Vec<String>,
    /// Whether it is from an earlier class.
    pub is_past: bool,
    /// Their group, which matters if its members handed in apart.
    pub group: Option<String>,
    /// The times of the first attempt and the last.
    pub times: Option<[Timestamp; 2]>,
    /// The numbers of the first upload and the last, from a platform that numbers uploads in order and gives no times.
    pub uploads: Option<[i128; 2]>,
    files: Files,
}

/// A hand-in's texts, each with the problems that it is for.
type Files = Vec<(Text, Vec<String>)>;

/// The files for those problems, with their helpers.
fn only_for(mut wanted: BTreeSet<String>, mut files: Files) -> Files {
    wanted.retain(|name| files.iter().any(|(_, problems)| problems.contains(name)));
    files.retain_mut(|(_, problems)| {
        if problems.is_empty() {
            problems.extend(wanted.iter().cloned());
        }
        problems.retain(|name| wanted.contains(name));
        !problems.is_empty()
    });
    files
}

/// Reads one file as a text to compare; `None` for a kind of file that is not compared. The error says why a file that
/// should be compared cannot be.
pub fn read(file: &HandedFile, reader: &Reader) -> Result<Option<Text>, String> {
    let name = file.name.strip_suffix(".txt").unwrap_or(&file.name);
    let language = reader.languages.of_source(name);
    let is_document =
        ["pdf", "doc", "docx", "odt"].contains(&extension(name).to_lowercase().as_str());
    if is_document && reader.reads_any_text {
        return Err(format!("{name} is not plain text"));
    }
    let path = match &file.state {
        State::Damaged(cause) => return Err(format!("{}: {cause}", file.name)),
        State::At(_) if is_notebook(&file.name) => {
            let script = file
                .script()
                .map_err(|cause| format!("{}: {cause}", file.name))?;
            let grammar = language.and_then(|language| language.grammar());
            return Ok(Some(Text::new(file.name.clone(), script, grammar)));
        }
        State::At(path) if language.is_some() || reader.reads_any_text => path,
        _ => return Ok(None),
    };
    if path
        .metadata()
        .is_ok_and(|about| about.len() > MAX_SOURCE_BYTES)
    {
        return language.map_or(Ok(None), |_| Err(format!("{} is too large", file.name)));
    }
    let bytes = std::fs::read(path).map_err(|cause| format!("{}: {cause}", file.name))?;
    let text =
        Some(text::decode(&bytes)).filter(|text| !text.contains('\0') && !text.starts_with("%PDF"));
    Ok(text.map(|text| {
        Text::new(
            file.name.clone(),
            text,
            language.and_then(|language| language.grammar()),
        )
    }))
}

/// A text that is equal for the members of one group: its name, or else the submission that the platform lists them on.
fn team(student: &Student) -> Option<String> {
    let last = student.attempts.last()?;
    let number = last
        .habits()
        .lists_group_members
        .then(|| format!("\0{} {}", last.hand_in.number, last.hand_in.digest()));
    student.person.group.clone().or(number)
}

impl Author {
    /// The id, followed by the name if that is known.
    pub fn label(&self) -> String {
        Vec::from_iter([&self.id].into_iter().chain(&self.name).cloned()).join(" ")
    }

    /// Reads a student's last attempt, and what the earlier ones add to it. Also returns why some files could not be
    /// read.
    fn read(
        student: &Student,
        reader: &Reader,
        selector: &Selector,
    ) -> Option<(Self, Vec<String>)> {
        let last = student.attempts.last()?;
        let (mut files, mut errors, mut seen) = (Files::new(), Vec::new(), BTreeSet::new());
        for (age, attempt) in student.attempts.iter().rev().enumerate() {
            let hand_in = &attempt.hand_in;
            let is_lacking =
                |name: &String| files.iter().all(|(_, problems)| !problems.contains(name));
            let lacking = BTreeSet::from_iter(
                selector
                    .selected
                    .iter()
                    .map(|problem| problem.name.clone())
                    .filter(is_lacking),
            );
            // Unless uploads are kept apart, an earlier attempt only fills in a problem that the later ones lack.
            let is_part = age == 0 || attempt.habits().keeps_uploads_apart;
            if !is_part && lacking.is_empty() {
                continue;
            }
            let mut own = Files::new();
            for file in hand_in
                .files
                .iter()
                .filter(|file| !is_part || seen.insert(&file.name))
            {
                match read(file, reader) {
                    _ if files.len() + own.len() == MAX_SOURCES => {
                        errors.push(format!("more than {MAX_SOURCES} files"));
                        break;
                    }
                    Ok(text) => own.extend(text.map(|text| {
                        let problems = selector.problems_of(
                            &hand_in.context,
                            &text.name,
                            &text.shape.outline(),
                        );
                        (text, problems.into_iter().map(String::from).collect())
                    })),
                    Err(trouble) => errors.push(trouble),
                }
            }
            files.extend(if is_part { own } else { only_for(lacking, own) });
        }
        let ends = [student.attempts.first()?, last];
        let [first_time, last_time] = ends.map(|attempt| attempt.hand_in.person.submitted_at);
        let is_numbered =
            |attempt: &&Attempt| attempt.hand_in.number > 0 && attempt.habits().numbers_uploads;
        let author = Self {
            id: student.id.clone(),
            name: student.person.name.clone(),
            partners: Vec::new(),
            is_past: false,
            group: student.team.clone(),
            times: first_time.zip(last_time).map(Into::into),
            uploads: ends
                .iter()
                .all(is_numbered)
                .then(|| ends.map(|attempt| attempt.hand_in.number)),
            files,
        };
        Some((author, errors))
    }

    /// Reads a class's hand-ins, once for each group. `past` is the download's name if the class is an earlier one.
    pub fn read_all(
        students: Vec<Student>,
        past: Option<&str>,
        reader: &Reader,
        selector: &Selector,
        warnings: &mut Vec<Warning>,
    ) -> Vec<Self> {
        let mut teams: Vec<(Option<String>, Student, Vec<String>)> = Vec::new();
        for student in students {
            let team = team(&student);
            match teams
                .iter_mut()
                .find(|(known, ..)| team.is_some() && *known == team)
            {
                Some((.., partners)) => partners.push(student.id),
                None => teams.push((team, student, Vec::new())),
            }
        }
        let read: Vec<_> = teams
            .into_par_iter()
            .filter_map(|(_, student, partners)| {
                Some((Self::read(&student, reader, selector)?, partners))
            })
            .collect();
        let (mut authors, mut empty, mut partly) = (Vec::new(), Vec::new(), Vec::new());
        for ((mut author, errors), partners) in read {
            author.id.insert_str(
                0,
                &past
                    .map(|download| format!("{download}/"))
                    .unwrap_or_default(),
            );
            partly.extend(
                errors
                    .first()
                    .map(|trouble| format!("{} ({trouble})", author.id)),
            );
            empty.extend((author.files.is_empty() && errors.is_empty()).then(|| author.id.clone()));
            authors.push(Self {
                partners,
                is_past: past.is_some(),
                ..author
            });
        }
        warnings.extend((!partly.is_empty()).then(|| {
            Topic::NotCompared.warning(format!(
                "a part of these hand-ins was not compared: {}",
                text::listed(partly)
            ))
        }));
        warnings.extend((!empty.is_empty()).then(|| {
            Topic::NotCompared.warning(format!(
                "these hand-ins have no file that can be compared: {}",
                text::listed(empty)
            ))
        }));
        authors
    }

    /// The files to compare on a problem. A file that names no problem is a helper for all that the hand-in has. With
    /// `None`, it gives the files of a hand-in that is for no problem at all.
    pub fn files_for(&self, problem: Option<&str>) -> Vec<&Text> {
        let is_for = |problems: &[String]| problems.iter().any(|own| Some(own.as_str()) == problem);
        let has_work = match problem {
            Some(_) => self.files.iter().any(|(_, problems)| is_for(problems)),
            None => self.files.iter().all(|(_, problems)| problems.is_empty()),
        };
        let own = self
            .files
            .iter()
            .filter(|(_, problems)| has_work && (problems.is_empty() || is_for(problems)));
        own.map(|(text, _)| text).collect()
    }
}
